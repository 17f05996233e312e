"""How close a claim is to breaking at one setting."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import inf, isfinite, isnan, nan
from typing import TypeAlias

from bounds.language.claims import QUANTITIES
from bounds.numerics.rigorous import Value, ball
from bounds.terms import Apply, Term, heads, is_a

Extent: TypeAlias = tuple[Value, Value]  # The least and the most that a quantity could be.

SLIGHT = 0.01
FAR_APART = 50.0  # No score is larger in size.


class Comparison:
    """The two sides of a relation. A simulated side is at its point estimate.

    Build it at the precision of the sides, which a probability near 1 needs.
    """

    def __init__(self, link: Apply, left: Value, right: Value, extent: Extent | None) -> None:
        self.link, self.sides = link, (left, right)
        self.bounded = bounded_side(link)
        self.excess, self.size = self._excess(extent)
        self.tightness = self._tightness()
        self.is_trivial = self._is_trivial(extent)

    @property
    def is_upper_bound(self) -> bool:
        return self.link.head[0] == "<>"[self.bounded]

    def _is_trivial(self, extent: Extent | None) -> bool:
        """Whether the bound says next to nothing here, however tight it is."""
        bound = float(ball(self.sides[1 - self.bounded]))
        if extent is None:
            is_mgf = "exp" in heads(self.link.args[self.bounded])
            return bound == 0 == float(ball(self.sides[self.bounded])) or (
                is_mgf and abs(bound - 1) < SLIGHT
            )
        low, high = (float(ball(end)) for end in extent)
        if self.is_upper_bound:
            return bound == 0 or bound >= high - SLIGHT * (high - low)
        return bound <= 0 or low == high

    def _excess(self, extent: Extent | None) -> tuple[float, float]:
        """By how much the relation fails on a log scale, and the size of the bound on that scale.

        Within a known extent, the scale is the logit and the excess is relative to the bound's. So
        all tails look alike, and the fixed cost of a policy's opening hides nothing.
        """
        left, right = self.sides
        if extent:
            low, high = map(ball, extent)
            x, y = (_log(ball(side) - low) - _log(high - ball(side)) for side in self.sides)
        else:
            x, y = (-_log(-side) if left < 0 and right < 0 else _log(side) for side in self.sides)
        size = (y, x)[self.bounded]
        gap = (x - y) / (1 + abs(size) if extent and isfinite(size) else 1)
        return {"<": gap, ">": -gap, "=": abs(gap), "!": -abs(gap)}[self.link.head[0]], size

    def _tightness(self) -> float:
        """The smaller side over the larger. For a likely event it compares the complements."""
        small, large = map(ball, self.sides)
        relation = self.link.head[0]
        if small == large or self.sides[0] == self.sides[1]:
            return 1.0
        if relation == ">" or (relation in "=!" and abs(small) > abs(large)):
            small, large = large, small
        if relation in "<>" and _is_probability(self.link.args[relation == "<"]) and small >= 0.5:
            small, large = 1 - large, 1 - small
        if relation in "<>" and small < 0 and large < 0:
            small, large = large, small
        ratio = float(small / large)
        return max(0.0, ratio) if isfinite(ratio) else 0.0


@dataclass(frozen=True)
class Assessment:
    """The part of a claim that decides it at a setting."""

    link: Term
    broken: bool  # At the point estimates.
    certain: bool  # Whether `broken` is right all over the intervals, and all premises hold.
    comparison: Comparison | None = None  # None if the link has no quantity in it.

    @property
    def refutes(self) -> bool:
        return self.broken and self.certain

    @property
    def is_equation(self) -> bool:
        """One that holds is always tight, and so tells nothing."""
        return isinstance(self.link, Apply) and self.link.head == "="

    @cached_property
    def score(self) -> float:
        """It rises to 0 as the link gets tight, and past 0 as it breaks."""
        excess = self.comparison.excess if self.comparison else nan
        if isnan(excess):
            return FAR_APART if self.broken else -FAR_APART
        low, high = (0, FAR_APART) if self.broken else (-FAR_APART, 0)
        return max(low, min(excess, high))


@lru_cache(256)
def bounded_side(link: Apply) -> int:
    """The index of the side that is a quantity. The other is its bound."""
    left, right = link.args
    is_bare = isinstance(right, Apply) and right.head in QUANTITIES
    return int(
        not heads(left) & QUANTITIES or (is_bare and getattr(left, "head", "") not in QUANTITIES)
    )


def _is_probability(side: Term) -> bool:
    return is_a(side, "P")


def _log(x: Value) -> float:
    return float(ball(x).log()) if x > 0 else -inf if x <= 0 else nan
