"""How far above its usual size the quantity can be, so that an upper limit needs few runs.

A run may lose `horizon*gap`, and no sample can rule out that this happens once in a while. With
subgaussian arms the textbook argument can.
"""

import math
from typing import NamedTuple

from bounds.numerics.rigorous import approximate
from bounds.sampling.bandits.plays import Play, turn_counts
from bounds.sampling.laws.continuous import Normal
from bounds.sampling.laws.standard import Standard
from bounds.terms import ZERO


class Extent(NamedTuple):
    """Every run is in [floor, ceiling], and on average is above `cap` by at most `excess`."""

    floor: float
    ceiling: float
    cap: float
    excess: float


def extent_of(play: Play) -> Extent:
    scores, opening = play.float_scores, turn_counts(play.opening, len(play.arms))
    fixed = math.fsum(score * count for score, count in zip(scores, opening, strict=True))
    free = play.horizon - play.opening
    floor, ceiling = fixed + free * min(scores), fixed + free * max(scores)
    limits = [_pulls_limit(play, arm) for arm in range(len(play.arms))]
    cap, excess = (
        math.fsum(score * part for score, part in zip(scores, parts, strict=True))
        for parts in zip(*limits, strict=True)
    )
    return Extent(floor, ceiling, min(cap, ceiling), excess)


def _variance_proxy(arm: Standard) -> float:
    if arm.law is None:
        return 1e-300
    low, high = (-1, 1) if isinstance(arm.law, Normal) else arm.law.support.floats
    deviation = approximate(arm.scale) * (high - low) / 2
    return deviation * deviation


def _pulls_limit(play: Play, arm: int) -> tuple[float, float]:
    """A number of pulls u of the arm, and a bound on the expected pulls beyond u."""
    rule, n, weight, gaps = play.rule, play.horizon, play.weight, play.float_gaps
    gap = gaps[arm]
    if rule is None or rule.eps != ZERO:
        return n, 0
    if not (gap > 1e-100 and play.float_scores[arm] and (rule.commits or weight)):
        return n, 0
    own, best = _variance_proxy(play.arms[arm]), _variance_proxy(play.arms[gaps.index(0)])
    if rule.commits:
        limit = float(play.turns)
        beyond = n * math.exp(-limit * gap * gap / (2 * (own + best)))
        return (limit, beyond) if beyond < limit / 50 else (n, 0)

    # A pull beyond the limit needs the arm's index above the midpoint of the two means, or the best
    # arm's below it. For the first, the arm's mean must be a quarter of the gap too high.
    limit = 16 * (weight + 20 * own) / (gap * gap) + 2
    if not (limit < n and best < 1e100):
        return n, 0
    rate = gap * gap / (32 * own)
    too_high = math.exp(-(limit - 1) * rate) / -math.expm1(-rate)
    # For the second, sum the subgaussian tail over the best arm's pulls, and then over the rounds.
    if rule.anytime:
        weight = 2 * math.log(limit - 1)
        power = 1 - 1 / best
        rounds = math.log(n / (limit - 1)) * (n if power > 0 else limit - 1) ** power
    else:
        rounds = n * math.exp(-weight / (2 * best))
    beyond = too_high + rounds * 8 * best * min(1, best / weight) / (gap * gap)
    return (limit, beyond) if beyond < limit / 50 else (n, 0)
