"""Confidence intervals. `error` is the probability that an interval misses: 1 - confidence."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf, log, sqrt

import numpy as np
from numpy.typing import ArrayLike

ROUNDING = 1e-12  # Each limit moves outwards by this share, which covers the floats' own error.
STAKES = 0.9 / 2.0 ** np.arange(20)  # The shares of its wealth that each gambler risks.


@dataclass(frozen=True)
class Summary:
    """What an interval needs of a sample. Adding two summaries pools their samples."""

    count: int
    mean: float
    squares: float  # The sum of squared deviations from the mean.

    @staticmethod
    def of(sample: ArrayLike) -> Summary:
        values = np.asarray(sample, dtype=float)
        mean = float(values.mean())
        return Summary(values.size, mean, float(np.square(values - mean).sum()))

    def __add__(self, other: Summary) -> Summary:
        count, shift = self.count + other.count, other.mean - self.mean
        between = shift * shift * self.count * other.count / count
        mean = self.mean + shift * other.count / count
        return Summary(count, mean, self.squares + other.squares + between)

    @property
    def deviation(self) -> float:
        return sqrt(self.squares / (self.count - 1)) if self.count > 1 else inf


def clopper_pearson(hits: int, trials: int, error: float) -> tuple[float, float]:
    """The exact interval for a probability, from a number of trials that was fixed beforehand."""
    from scipy.special import betainccinv, betaincinv

    # The complementary inverse, since 1 - error/2 rounds to 1 when the error is tiny. Both go
    # wrong at a shape of exactly 1000, so the shapes move a little, which widens the interval.
    less, more = 1 - ROUNDING, 1 + ROUNDING
    low = betaincinv(hits * less, (trials - hits + 1) * more, error / 2) if hits > 0 else 0.0
    high = (
        betainccinv((hits + 1) * more, (trials - hits) * less, error / 2) if hits < trials else 1.0
    )
    return float(low) * less, min(1.0, float(high) * more)


def lower_limit(summary: Summary, floor: float, error: float) -> float:
    """A lower limit for the mean of draws never below `floor`, at all sample sizes at once.

    No upper range is needed, nor a finite variance. If the tail is heavy, cap the draws at a level
    chosen beforehand: that only lowers their mean, and it tightens the limit.

    With the floor at 0, a gambler who stakes the share c against the mean m multiplies their wealth
    by 1 + c*(x/m - 1) at each draw. By Ville's inequality the true mean is rejected, by a wealth of
    1/error, with probability at most `error`. The summary bounds the wealth from below through
    log(1 + c*y) >= c*y - (-log(1 - c) - c)*y^2 for y >= -1, which is quadratic in y = mean/m - 1.
    """
    excess = summary.mean - floor
    if not 0 < excess < inf:
        return floor
    spread = summary.squares / summary.count / excess / excess
    needed = log(len(STAKES) / error) / summary.count
    penalty = -np.log1p(-STAKES) - STAKES
    slope, offset = STAKES - 2 * penalty * spread, penalty * spread + needed
    discriminant = slope**2 - 4 * penalty * (1 + spread) * offset
    wins = (slope > 0) & (discriminant >= 0)
    if not wins.any():
        return floor
    root = float(np.min(2 * offset[wins] / (slope[wins] + np.sqrt(discriminant[wins]))))
    return max(floor, summary.mean - excess * root / (1 + root) - ROUNDING * abs(summary.mean))


def betting(summary: Summary, floor: float, ceiling: float, error: float) -> tuple[float, float]:
    """An interval for the mean of draws in [floor, ceiling], at all sample sizes at once.

    So sampling may stop as soon as the interval is narrow enough.
    """
    mirrored = Summary(summary.count, -summary.mean, summary.squares)
    return lower_limit(summary, floor, error / 2), 0.0 - lower_limit(mirrored, -ceiling, error / 2)


def asymptotic(summary: Summary, error: float) -> tuple[float, float]:
    """Student's interval. It promises nothing at a finite sample size, so mark each use."""
    from scipy.special import stdtrit

    if summary.count < 2:
        return -inf, inf
    radius = -float(stdtrit(summary.count - 1, error / 2)) * summary.deviation / sqrt(summary.count)
    return summary.mean - radius, summary.mean + radius
