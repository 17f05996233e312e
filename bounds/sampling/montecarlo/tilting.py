"""Importance sampling for rare events.

The event is covered by regions. Each has a change of measure under which, inside the region, the
likelihood ratio is at most a known bound: Chernoff's, for an exponential tilt. Draws come from the
mixture in proportion to the bounds, so no hit weighs more than their total. That known range
makes the interval valid at a finite sample size. A poor cover costs width, never validity.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import product
from math import exp, inf, isfinite, log
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bounds.numerics.constants import floor, plus
from bounds.numerics.floats import Array
from bounds.numerics.rigorous import approximate
from bounds.sampling.exact.events import is_integer_valued, normal
from bounds.sampling.exact.linear import linear
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.laws.base import TINY, Distribution, Sum
from bounds.sampling.laws.discrete import SURE
from bounds.terms import ZERO, Apply, Symbol, Term, call, substitute
from bounds.terms.errors import Undecided

MOST_REGIONS = 200
MOST_JUMPS = 50  # The longest heavy-tailed sum that is taken apart to find its one large draw.
SLACK = 1e-12  # Each region is enlarged by this share, for rounding.
COMMON = 1e-3  # Plain draws will do for such a tail, if its quantiles cannot be trusted.
ROUNDING = 1e-14  # Of a cumulant: this share of its size, and this much for each draw that it adds.
SWEEPS = 8  # Of coordinate descent, where a region has several faces.


class Tilt(NamedTuple):
    """The density times exp(rate*x), rescaled."""

    rate: float = 0.0

    def draw(self, law: Distribution, rng: Generator, size: int) -> Array:
        return law.draw(rng, size, self.rate)

    def log_ratio(self, law: Distribution, x: Array) -> Array:
        return self.rate * x - law.cgf(self.rate)


class Beyond(NamedTuple):
    """The law given that it passes `edge`, for laws that cannot be tilted."""

    upper: bool
    edge: float
    mass: float

    def draw(self, law: Distribution, rng: Generator, size: int) -> Array:
        return law.quantile(self.mass * (1 - rng.random(size)), self.upper)

    def log_ratio(self, law: Distribution, x: Array) -> Array:
        return np.where(x >= self.edge if self.upper else x <= self.edge, -log(self.mass), -inf)


@dataclass(frozen=True)
class Region:
    changes: Mapping[str, Tilt | Beyond]
    log_bound: float


class Face(NamedTuple):
    """The half-space in which the sum of coefficient*name is at least `level`."""

    coefficients: dict[str, float]
    level: float


def log_bound(regions: list[Region]) -> float:
    return float(np.logaddexp.reduce([region.log_bound for region in regions]))


def weights(regions: list[Region], model: BlockModel, draws: Mapping[str, Array]) -> Array:
    """The likelihood ratio of each draw from the mixture, as a share of the total bound."""
    inverse: Array = 0.0
    with np.errstate(all="ignore"):
        for region in regions:
            changes = region.changes.items()
            ratio = sum(change.log_ratio(model.laws[x], draws[x]) for x, change in changes)
            inverse = inverse + np.exp(region.log_bound + ratio)
    return 1 / np.maximum(inverse, 1.0)


def jumps_apart(event: Term, model: BlockModel) -> tuple[Term, BlockModel]:
    """The same event, with a name for each draw in a short sum that cannot be tilted."""
    laws, sums = dict(model.laws), {}
    for name, law in model.laws.items():
        short = isinstance(law, Sum) and law.count <= MOST_JUMPS
        if short and not _tiltable(law) and name not in model.totals.values():
            base, count = laws.pop(name).summands
            names = [f"{name} {k}" for k in range(count)]
            laws.update(dict.fromkeys(names, base))
            sums[name] = reduce(plus, map(Symbol, names), ZERO)
    return substitute(event, sums), BlockModel(laws, model.totals)


def cover(event: Term, model: BlockModel) -> list[Region]:
    """Regions whose union holds a normal event."""
    return [_region(faces, model) for faces in _polyhedra(event, model)]


def _tiltable(law: Distribution) -> bool:
    return isfinite(law.cgf(-1e-3))


def _polyhedra(event: Term, model: BlockModel) -> list[list[Face]]:
    match event:
        case Apply("or", parts):
            union = [faces for part in parts for faces in _polyhedra(part, model)]
            return union if len(union) <= MOST_REGIONS else [[]]
        case Apply("and", parts):
            found: list[list[Face]] = [[]]
            for options in (_polyhedra(part, model) for part in parts):
                if len(found) * len(options) <= MOST_REGIONS:
                    found = [a + b for a, b in product(found, options)]
            return found
        case Apply(relation, (subject, level)) if relation in SURE and isfinite(approximate(level)):
            form = linear(subject)
            if not all(TINY < abs(approximate(c)) < 1 / TINY for c in form.parts.values()):
                return [[]]
            tiltable = all(_tiltable(model.laws[name]) for name in subject.names)
            if form.is_plain and (tiltable or len(form.parts) == 1):
                return [[_face(relation, subject, level, model)]]
            if len(form.parts) > 1:  # Some part must reach its share of the level.
                share = level / len(form.parts)
                cuts = (call(relation, factor * atom, share) for atom, factor in form.parts.items())
                with suppress(Undecided):
                    return _polyhedra(normal(Apply("or", cuts), model), model)
    return [[]]


def _face(relation: str, subject: Term, level: Term, model: BlockModel) -> Face:
    way = 1 if relation[0] == ">" else -1
    if is_integer_valued(subject, model):
        least = float(-floor(-way * level) if "=" in relation else floor(way * level) + 1)
    else:
        least = way * approximate(level)
    parts = linear(subject).parts.items()
    coefficients = {min(atom.names): way * approximate(factor) for atom, factor in parts}
    return Face(coefficients, least - SLACK * abs(least) - TINY)


def _region(faces: list[Face], model: BlockModel) -> Region:
    def is_smooth(face: Face) -> bool:
        laws = [model.laws[name] for name in face.coefficients]
        return all(map(_tiltable, laws)) and not (len(laws) == 1 and laws[0].tilts_poorly)

    smooth = list(filter(is_smooth, faces))
    tilts, bound = _chernoff(smooth, model)
    tails: dict[str, Beyond] = {}
    for face in faces:
        (name, way), *_ = face.coefficients.items()
        if face not in smooth and name not in {*model.totals, *model.totals.values(), *tilts}:
            with suppress(Undecided):
                law, edge = model.laws[name], face.level * way
                mass = law.rough_probability(">=" if way > 0 else "<=", edge)
                if 0 < mass < (tails[name].mass if name in tails else 1 / 2):
                    law.quantile(max(mass, COMMON) * np.array([1e-3, 1]), way > 0)
                    tails[name] = Beyond(way > 0, edge, mass)
    bound += sum(log(tail.mass) for tail in tails.values())
    return Region({**{name: Tilt(rate) for name, rate in tilts.items()}, **tails}, bound)


def _chernoff(faces: list[Face], model: BlockModel) -> tuple[dict[str, float], float]:
    """Tilts, and the log of the bound that they give on the meet of the faces."""
    multipliers = [0.0] * len(faces)
    names = {name for face in faces for name in face.coefficients}
    draws = sum(model.laws[name].summands[1] for name in names)

    def tilts() -> dict[str, float]:
        rates: dict[str, float] = {}
        for multiplier, face in zip(multipliers, faces, strict=True):
            for name, coefficient in face.coefficients.items():
                rates[name] = rates.get(name, 0.0) + multiplier * coefficient
        return rates

    def bound() -> float:
        gain = sum(m * face.level for m, face in zip(multipliers, faces, strict=True))
        cumulants = [model.laws[name].cgf(rate) for name, rate in tilts().items()]
        return sum(cumulants) - gain + ROUNDING * (sum(map(abs, cumulants)) + abs(gain) + draws)

    for index in list(range(len(faces))) * (SWEEPS if len(faces) > 1 else 1):

        def moved(multiplier: float, index: int = index) -> float:
            multipliers[index] = multiplier
            return bound()

        current = multipliers[index]
        multipliers[index] = min((0.0, current, _minimiser(moved)), key=moved)
    return tilts(), bound()


def _minimiser(convex: Callable[[float], float]) -> float:
    """A golden-section search over positive numbers of any size. Ties go to the smaller."""
    golden, low, high = (5**0.5 - 1) / 2, -50.0, 100.0
    inner = high - golden * (high - low)
    least = convex(exp(inner))
    for _ in range(45):
        probe = inner + (1 - golden) * ((low if inner - low > high - inner else high) - inner)
        found = convex(exp(probe))
        if found < least or (found == least and probe < inner):
            low, high = (low, inner) if probe < inner else (inner, high)
            inner, least = probe, found
        else:
            low, high = (probe, high) if probe < inner else (low, probe)
    return exp(inner)
