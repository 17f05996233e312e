"""The law from which posterior sampling draws an arm's score: a Beta law, or else a normal one.

Both are log-concave, so beyond a level the density lies under an exponential that touches it.
"""

import math
from typing import Any, NamedTuple

from bounds.sampling.bandits.compiling import Floats, helper, inlined, likely
from bounds.sampling.bandits.indices import MEAN, PULLS, TOTAL, WIDTH, smaller
from bounds.sampling.bandits.variates import State, exponential, normal, stirling_error, uniform

# Further rows of `work`, for the gamma variates of the successes and of the failures: the shape
# less 1/3, and then 1/sqrt(9*that).
SUCCESSES, FAILURES, ROWS = 4, 6, 8


class Posteriors(NamedTuple):
    work: Floats
    is_beta: bool
    unit: float


@inlined
def record(laws: Posteriors, arm: Any, total: float, pulls: float) -> None:
    work = laws.work
    work[TOTAL, arm], work[PULLS, arm] = total, pulls
    if laws.is_beta:
        for row, count in ((SUCCESSES, total), (FAILURES, pulls - total)):
            work[row, arm], work[row + 1, arm] = count + 2 / 3, 1 / math.sqrt(9 * count + 6)
    else:
        work[MEAN, arm], work[WIDTH, arm] = total / pulls, laws.unit / math.sqrt(pulls)


@inlined
def deviation(laws: Posteriors, arm: Any) -> Any:
    if not laws.is_beta:
        return laws.work[WIDTH, arm]
    total, pulls = laws.work[TOTAL, arm], laws.work[PULLS, arm]
    return math.sqrt((total + 1) * (pulls - total + 1) / (pulls + 3)) / (pulls + 2)


@inlined
def normal_draw(state: State, work: Floats, arm: Any) -> tuple[State, float]:
    state, z = normal(state)
    return state, work[MEAN, arm] + work[WIDTH, arm] * z


@inlined
def odds_draw(state: State, work: Floats, arm: Any, luck: float) -> tuple[State, float, float]:
    """The odds of a Beta variate. `luck` is an exponential variate, as is what remains of it."""
    state, top, luck = _gamma(state, work[SUCCESSES, arm], work[SUCCESSES + 1, arm], luck)
    state, bottom, luck = _gamma(state, work[FAILURES, arm], work[FAILURES + 1, arm], luck)
    return state, top / bottom, luck


@inlined
def _gamma(state: State, d: float, c: float, luck: float) -> tuple[State, float, float]:
    """Marsaglia and Tsang's method, with one exponential to outlast many hazards of rejection."""
    while True:
        state, z = normal(state)
        y = c * z
        cube, hazard = (1 + y) * (1 + y) * (1 + y), 1.5 * d * (y * y) * (y * y)
        if likely(hazard < luck) and likely(y > -0.5):  # Then that is more than the true hazard.
            return state, d * cube, luck - hazard
        if y > -1:
            accepted = luck > -z * z / 2 - d * (1 - cube + math.log(cube))
            state, luck = exponential(state)
            if accepted:
                return state, d * cube, luck


@helper
def draw_on_side(
    state: State, laws: Posteriors, arm: Any, level: float, above: bool
) -> tuple[State, float]:
    while True:
        if laws.is_beta:
            state, luck = exponential(state)
            state, odds, _ = odds_draw(state, laws.work, arm, luck)
            score = odds / (1 + odds)
        else:
            state, score = normal_draw(state, laws.work, arm)
        if (score > level) == above:
            return state, score


@inlined
def _divergence(p: float, q: float) -> float:
    heads = p * math.log1p((p - q) / q) if p > 0 else 0.0
    return heads + ((1 - p) * math.log1p((q - p) / (1 - q)) if p < 1 else 0.0)


@inlined
def _decay(laws: Posteriors, mean: float, pulls: float, level: float) -> float:
    """How fast the logarithm of the density falls at the level."""
    variance = level * (1 - level) if laws.is_beta else laws.unit * laws.unit
    return pulls * (level - mean) / variance


@helper
def tail_bound(laws: Posteriors, mean: float, pulls: float, level: float) -> float:
    """At least the mass of the exponential, also after more pulls or with the mean further away."""
    decay = _decay(laws, mean, pulls, level)
    if laws.is_beta:
        peak = (pulls + 1) * smaller(1 / math.sqrt(math.tau * pulls * mean * (1 - mean)), 1.0)
        return float(peak * math.exp(-pulls * _divergence(mean, level)) / abs(decay))
    square = decay * (level - mean)
    return math.exp(-square / 2) / math.sqrt(math.tau * square)


@helper
def tail_draw(
    state: State, laws: Posteriors, arm: Any, level: float, rate: float
) -> tuple[State, float]:
    """For a round that came up with probability `rate`: a score beyond the level, or else NaN."""
    total, pulls = laws.work[TOTAL, arm], laws.work[PULLS, arm]
    mean = total / pulls
    decay = _decay(laws, mean, pulls, level)
    state, depth = exponential(state)
    score = level + depth / decay
    if not laws.is_beta:
        z = (score - mean) / laws.work[WIDTH, arm]
        peak, fall = 1 / (math.sqrt(math.tau) * laws.work[WIDTH, arm]), z * z / 2
    elif 0 < score < 1:
        peak, fall = pulls + 1, pulls * _divergence(mean, score)
        if 0 < total < pulls:
            peak /= math.sqrt(math.tau * total * (1 - mean))
            fall += stirling_error(total) + stirling_error(pulls - total) - stirling_error(pulls)
    else:
        return state, math.nan
    state, u = uniform(state)
    return state, score if u * rate * abs(decay) < peak * math.exp(depth - fall) else math.nan
