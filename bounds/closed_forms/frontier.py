"""How far, along one name, the points that fail a claim extend."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any

import numpy as np

from bounds.algebra.refutation.descent import descend
from bounds.algebra.refutation.margins import negation
from bounds.algebra.refutation.space import Genes, Space, decimal_number
from bounds.algebra.refutation.ties import closed_forms
from bounds.numerics.rigorous import approximate
from bounds.terms import ZERO, Number, Term, conjuncts

ENDLESS = 1e15
NOISE = 1e-12
_OUTSIDE = 1000.0  # More than the score of any failing point.


@dataclass(frozen=True)
class Frontier:
    """The last failing value found in a direction: 1 for upwards, -1 for downwards."""

    value: float
    direction: int
    point: dict[str, float]  # Where it fails.

    def decimal(self, digits: int) -> Term:
        """The nearest decimal past the frontier."""
        rounding = ROUND_CEILING if self.direction > 0 else ROUND_FLOOR
        past = Decimal(math.nextafter(self.value, self.direction * math.inf))
        return decimal_number(float(Context(digits, rounding).plus(past)))

    @property
    def next_integer(self) -> Term:
        return Number(int(self.value) + self.direction)

    def failing(self, digits: int, integer: bool) -> Term:
        """A short value just inside the frontier."""
        inward = replace(self, direction=-self.direction)
        return Number(int(self.value)) if integer else inward.decimal(digits)

    def excess(self, x: Term) -> float:
        """How far `x` is past the frontier, relative to its size."""
        return self.direction * (approximate(x) - self.value) / (abs(self.value) or 1)

    def closed_forms(self) -> list[Term]:
        """What it may stand for. One that is only approached in a limit is known to few digits."""
        forms = (
            x for tolerance in (1e-10, 1e-7, 1e-4) for x in closed_forms(self.value, tolerance)
        )
        past = (x for x in forms if self.excess(x) > -NOISE)
        return list(dict.fromkeys(past))[:3]

    def values(self, digits: Iterable[int], forms: Iterable[Term]) -> list[Term]:
        """Decimals and closed forms past the frontier: the closest first, or else the shortest."""
        if abs(self.value) < NOISE:
            return [ZERO]
        candidates = sorted([*forms, *map(self.decimal, digits)], key=lambda x: len(str(x)))
        by_excess = {round(self.excess(x), 12): x for x in reversed(candidates)}
        return [x for excess, x in sorted(by_excess.items()) if excess >= -NOISE]


def frontier(
    given: Sequence[Term], goal: Term, name: str, direction: int, rounds: int = 150
) -> Frontier | None:
    """None if nothing fails. Floats find it, so whatever is built on it needs a proof."""
    found = [
        _extreme(Space([*given, negation(link)], [name], last=name), name, direction, rounds)
        for link in conjuncts(goal)
    ]
    return max(filter(None, found), key=lambda f: direction * f.value, default=None)


def _extreme(space: Space, name: str, direction: int, rounds: int) -> Frontier | None:
    def score(genes: Genes) -> Any:
        env = space.place(genes)
        shortfall = space.shortfall(env)
        reach = np.arcsinh(
            direction * env[name].clip(-1e99, 1e99) * 1e6
        )  # Tells small values apart too.
        return np.where(shortfall == 0, -reach, _OUTSIDE + np.nan_to_num(shortfall, nan=99))

    rng = np.random.default_rng(0)
    sample = space.draw(2048, rng)
    starts = sample[:, :, np.argsort(score(sample))[np.geomspace(1, 500, 16).astype(int) - 1]]
    genes, scores = next(
        (genes, scores)
        for done, (genes, scores) in enumerate(descend(space, starts, score, 16, rng))
        if done == rounds or scores.min() < -np.arcsinh(ENDLESS * 1e6)
    )
    if scores.min() >= _OUTSIDE:
        return None
    env = space.place(genes[:, :, [scores.argmin()]])
    point = {other: float(env[other][0]) for other in space.names}
    return Frontier(point[name], direction, point)
