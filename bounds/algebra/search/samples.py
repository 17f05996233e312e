"""Floats at points that meet the facts. They steer the search, and prove nothing."""

from __future__ import annotations

import math
import zlib
from functools import lru_cache
from typing import Any

import numpy as np

from bounds.algebra.trusted.polynomials import BINDING, CONVERGENCE, Atom, Fact, Poly, variable
from bounds.algebra.trusted.problems import Problem, bounds_on
from bounds.algebra.trusted.ranges import Ranges
from bounds.algebra.trusted.signs import Signs, signs_under
from bounds.numerics.floats import Array
from bounds.numerics.quadrature import accumulate
from bounds.numerics.rounding import Rounded
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.functions.record import log_gamma

DRAWS = 400
LONGEST_SUM = 48
MOST_LIMITS = 12  # Points at which a series or an integral is estimated.
MARGIN = 300  # A point drawn on a computed bound carries the rounding of that bound.
ROUNDING, TINY = 1e-14, 1e-300
EXP_LIKE = ("exp", *(head for head, function in FUNCTIONS.items() if function.log_array))
_JOINS = {"sum": np.add, "prod": np.multiply, "greatest": np.maximum, "exists": np.maximum}
_erfc = np.vectorize(math.erfc, otypes=[float])


class Cloud:
    def __init__(self, columns: dict[str, Array], size: int) -> None:
        self.columns, self.size = columns, size
        self._atoms: dict[Atom, Rounded] = {}
        self._polys: dict[Poly, Rounded] = {}

    def where(self, mask: Array) -> Cloud:
        return Cloud({name: x[mask] for name, x in self.columns.items()}, int(mask.sum()))

    def values(self, poly: Poly) -> Array:
        return self.rounded(poly)[0]

    def rounded(self, poly: Poly) -> Rounded:
        if poly not in self._polys:
            value, error = np.zeros(self.size), np.zeros(self.size)
            for monomial, c in poly.items:
                term, relative, exponent = _float(c), ROUNDING, None
                lost: Array = 0.0
                for atom, e in monomial:
                    x, dx = self._atom(atom)
                    if atom.head in EXP_LIKE:
                        exponent = float(e) * x + (0 if exponent is None else exponent)
                        relative = relative + abs(float(e)) * dx
                    else:
                        term = term * (x if e == 1 else x ** float(e))
                        if atom.head != "name":
                            relative = relative + abs(float(e)) * dx / (abs(x) + TINY)
                            lost = lost + np.where(abs(x) < dx, np.inf, 0)
                if exponent is not None:
                    lost = lost + abs(term) * TINY
                    term = term * np.exp(exponent)
                value, error = value + term, error + abs(term) * relative + lost
            self._polys[poly] = value, error
        return self._polys[poly]

    def _atom(self, atom: Atom) -> Rounded:
        """Of a function that soon overflows, the logarithm."""
        if atom not in self._atoms:
            self._atoms[atom] = (self._binder if atom.head in BINDING else self._function)(atom)
        return self._atoms[atom]

    def _function(self, atom: Atom) -> Rounded:
        args = [self.rounded(arg) for arg in atom.args]
        match atom.head, args:
            case "name", _:
                return self.columns.get(atom.label, np.full(self.size, np.nan)), 0.0
            case "pi", _:
                return np.full(self.size, math.pi), np.zeros(self.size)
            case "base" | "exp", [u]:
                return u
            case "abs", [(x, dx)]:
                return abs(x), dx
            case "indicator", [(x, dx)]:
                return np.where(np.isnan(x), np.nan, x > 0), 1.0 * (abs(x) < dx)
            case "max", [(x, dx), (y, dy)]:
                return np.maximum(x, y), dx + dy
            case "log", [(x, dx)]:
                return np.log(x), dx / abs(x)
            case "ceil", [(x, dx)]:
                return np.ceil(x), np.ceil(x + dx) - np.ceil(x - dx)
            case "Phi", [(x, dx)]:  # Its record would load SciPy, as would the next.
                value = _erfc(-x / math.sqrt(2)) / 2
                return value, value * (1 + abs(x)) * (dx + ROUNDING) + TINY
            case "binomial", [(n, _), (k, _)]:
                logs = log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1)
                value = np.where((k < 0) | (k > n), 0, np.exp(logs))
                return value, 1e-9 * value
            case "^", [(x, _), (y, _)]:
                value = x**y
                return value, 1e-9 * abs(value) + TINY * (x != 0)
        function = FUNCTIONS[atom.head].log_array or FUNCTIONS[atom.head].array
        value = function(*(x for x, _ in args))
        if FUNCTIONS[atom.head].integer_valued:
            return value, ROUNDING * abs(value)
        above, below = (function(*(x + side * dx for x, dx in args)) for side in (1, -1))
        return value, np.fmax(abs(above - value), abs(below - value)) + ROUNDING * abs(value)

    def _binder(self, atom: Atom) -> Rounded:
        if not atom.names and (found := _enclosed(atom)):
            return np.full(self.size, found[0]), np.full(self.size, found[1])
        if atom.head in CONVERGENCE:
            return self._limit(atom)
        if atom.head in _JOINS and len(atom.operands) == 2:
            return self._fold(atom)
        return np.full(self.size, np.nan), np.zeros(self.size)

    def _fold(self, atom: Atom) -> Rounded:
        body, low, high = atom.args
        counts = np.maximum(np.round(self.values(high - low)) + 1, 0)
        short = counts <= LONGEST_SUM
        counts = np.where(short, counts, 0).astype(int)
        rows = np.repeat(np.arange(self.size), counts)
        offsets = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        columns = {name: x[rows] for name, x in self.columns.items()}
        inside = Cloud({**columns, atom.label: self.values(low)[rows] + offsets}, len(rows))
        terms, errors = inside.rounded(body)
        value = np.full(self.size, {"prod": 1.0, "greatest": -np.inf}.get(atom.head, 0.0))
        _JOINS[atom.head].at(value, rows, terms)
        if atom.head == "prod":
            errors = errors * abs(value[rows] / terms)
        return np.where(short, value, np.nan), np.bincount(rows, errors, self.size)

    def _limit(self, atom: Atom) -> Rounded:
        """It is slow, and may miss a peak or a jump, so only a few moderate points get a value."""
        sizes = (abs(np.log10(abs(self.values(variable(x))) + 0.02)) for x in atom.names)
        is_moderate = np.all([np.ones(self.size), *(size < 1.7 for size in sizes)], axis=0)
        rows = np.flatnonzero(is_moderate)[: MOST_LIMITS if atom.names else 1]

        def body(points: Array, indices: Array) -> Array:
            owners = np.repeat(rows[points], indices.shape[1])
            columns = {name: x[owners] for name, x in self.columns.items()}
            inside = Cloud({**columns, atom.label: indices.ravel()}, indices.size)
            return inside.values(atom.args[0]).reshape(indices.shape)

        low, high, *_ = *map(self.values, atom.operands), np.full(self.size, np.inf)
        value, error = np.full((2, self.size), np.nan)
        filled = rows if atom.names else slice(None)
        if len(rows) and all(a.head not in ("indicator", "ceil") for a in atom.args[0].all_atoms):
            is_integral = atom.head == "integral"
            value[filled], error[filled] = accumulate(
                body, low[rows], high[rows], is_integral=is_integral
            )
        # `MARGIN` is for errors of rounding, which are less cautious.
        return value, error / 100 + 1e-7 * abs(value)

    def signs(self, poly: Poly) -> Array:
        """1 or -1 where rounding leaves no doubt, else 0."""
        value, error = self.rounded(poly)
        return (value > error).astype(int) - (value < -error)

    def sign(self, poly: Poly) -> int:
        """1 or -1 if that sign is seen and the other is not, else 0."""
        value, error = self.rounded(poly)
        return int((value > error).any()) - int((value < -error).any())

    def fails(self, fact: Fact) -> Array:
        value, error = self.rounded(fact.poly)
        if fact.is_integrality:
            return (abs(value - np.round(value)) > error) == (fact.relation == "integer")
        if fact.relation == "!=":
            return (value == 0) & (error == 0)
        if fact.relation == "=":
            return abs(value) > MARGIN**2 * error
        return value <= -MARGIN * error if fact.relation == ">" else value < -MARGIN * error

    def admits(self, fact: Fact) -> bool:
        return not self.fails(fact).any()

    def meets(self, fact: Fact) -> Array:
        value, error = self.rounded(fact.poly)
        if fact.relation in (">", "!="):
            return (value if fact.relation == ">" else abs(value)) > error
        holds = value >= -error if fact.relation == ">=" else ~self.fails(fact)
        return holds & np.isfinite(value) & (error < 1e-3 * (1 + abs(value)))


def _enclosed(atom: Atom) -> tuple[float, float] | None:
    """The centre and the radius of a narrow enclosure."""
    low, high = Ranges({}).of_atom(atom).floats
    return ((low + high) / 2, high - low) if high - low < 1e-6 * (1 + abs(low)) < np.inf else None


def along(poly: Poly, name: str, points: Array) -> Array:
    """The values of an expression in one name."""
    return Cloud({name: points}, len(points)).values(poly)


def _float(c: Any) -> float:
    return float(c) if c.height_bits() < 1000 else float(min(max(c, -(10**308)), 10**308))


@lru_cache(maxsize=256)
def _noise(name: str, size: int) -> tuple[Array, Array, Array]:
    """Fractions of a bounded range, distances from a lone end, and signs."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    kind, u, signs = random.random(size), random.random(size), random.choice([-1, 1], size)
    near = np.where(kind < 0.06, 0, 10 ** (-np.where(kind < 0.15, 7, 2.5) * u))
    fractions = np.where(kind < 0.5, np.where(signs > 0, near, 1 - near), u)
    spread = np.select([kind < 0.15, kind < 0.4], [7, 2.5], 1)
    return fractions, np.where(kind < 0.06, 0, 10 ** (spread * (2 * u - 1))), signs


def _draw(name: str, cloud: Cloud, signs: Signs) -> Array:
    low, high = (np.full(cloud.size, float(end)) for end in signs.range(variable(name)))
    for side, value, relation in bounds_on(name, signs):
        if value.names <= cloud.columns.keys():
            if relation == "=":
                return cloud.values(value)
            if side > 0:
                low = np.maximum(low, cloud.values(value))
            else:
                high = np.minimum(high, cloud.values(value))
    fractions, distances, sides = _noise(name, cloud.size)
    if is_integer := signs.is_integer(variable(name)):
        low, high, distances = np.ceil(low), np.floor(high), 3 * distances
    far = high - low > 1e3
    x = np.select(
        [
            (far & (distances < high - low) & (abs(low) < abs(high))),
            far & np.isinf(low) & np.isfinite(high),
            np.isinf(low),
        ],
        [low + distances, high - distances, sides * distances],
        low + fractions * (high - low),
    )
    return np.round(x) if is_integer else x


@lru_cache(maxsize=1 << 10)
def _cloud(facts: tuple[Fact, ...], names: frozenset[str]) -> Cloud:
    signs = signs_under(facts)

    def unsolved(name: str) -> int:
        mentions = [fact for fact in facts if name in fact.poly.names and fact.relation != "!="]
        solved = bounds_on(name, signs)
        return len(mentions) - len(solved) - 3 * any(bound.relation == "=" for bound in solved)

    # A name for which every fact can be solved comes last, and is drawn within its bounds.
    order = sorted(sorted(names), key=unsolved, reverse=True)
    found = []
    for size, attempt in ((DRAWS, order), (DRAWS, order[::-1]), (10 * DRAWS, order)):
        cloud = Cloud({}, size if names else 1)
        for name in attempt:
            cloud.columns[name] = _draw(name, cloud, signs)
        mask = np.ones(cloud.size, bool)
        for fact in facts:
            mask &= cloud.meets(fact)
        found.append(cloud.where(mask))
        if mask.sum() >= DRAWS / 4 or not names:
            break
    return max(found, key=lambda cloud: cloud.size)


def cloud_of(problem: Problem) -> Cloud:
    return _cloud(problem.facts, problem.names)


def looks_true(problem: Problem) -> bool:
    return cloud_of(problem).admits(problem.goal)
