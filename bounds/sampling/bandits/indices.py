"""Small pieces that the compiled loops share."""

import math
from typing import Any, NamedTuple

from bounds.sampling.bandits.compiling import Floats, inlined
from bounds.sampling.bandits.variates import u64
from bounds.vocabulary.policies import divergence, steps
from bounds.vocabulary.policies.steps import shrinking_weight
from bounds.vocabulary.policies.steps import upper_index as upper_index

TOTAL, PULLS, MEAN, WIDTH = range(4)  # The rows of a kernel's `work`, with a column for each arm.
ROUNDING = 1e-14  # A leader that is ahead by less than this share is compared afresh.


for shared in (*steps.SHARED, *divergence.SHARED):
    inlined(shared)


class Width(NamedTuple):
    """The weight in an index. With a budget of pulls, it shrinks to 0 there."""

    weight: float
    budget: float


@inlined
def weight_at(width: Width, pulls: float) -> float:
    return shrinking_weight(width.weight, width.budget, pulls) if width.budget else width.weight


@inlined
def stays_above(total: float, pulls: float, weight: float, level: float) -> bool:
    """Whether `upper_index` is above the level, up to a rounding, with no root or division."""
    shortfall = level * pulls - total
    return shortfall * abs(shortfall) < weight * pulls


@inlined
def larger(a: Any, b: Any) -> Any:
    """One instruction, where `max` would look for NaN."""
    return a if a > b else b


@inlined
def smaller(a: Any, b: Any) -> Any:
    return a if a < b else b


@inlined
def top_two(values: Floats) -> tuple[Any, float]:
    """The first place that holds the largest value, and the largest of the other values."""
    leader, best, rival = u64(0), values[0], -math.inf
    for place in range(u64(1), u64(len(values))):
        value = values[place]
        leader = place if value > best else leader
        best, rival = larger(value, best), larger(smaller(best, value), rival)
    return leader, rival


@inlined
def copy(target: Floats, source: Floats) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@inlined
def record(work: Floats, arm: Any, total: float, pulls: float, root: float, unit: float) -> None:
    """UCB1's index is the mean plus the width times sqrt(2*log(t)). `root` is 1/sqrt(pulls).

    Arms can tie only if their pulls and totals are the same, so the rounding breaks no tie.
    """
    work[TOTAL, arm], work[PULLS, arm] = total, pulls
    work[MEAN, arm], work[WIDTH, arm] = total * (root * root), unit * root
