"""The value of a closed `regret(...)` or `pulls(...)` term, with an interval."""

from __future__ import annotations

import math
import operator
import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from flint import ctx
from numpy.typing import NDArray

from bounds.numerics.constants import sign
from bounds.numerics.rigorous import ball
from bounds.results import Estimate, Options
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.plays import Play, play_of
from bounds.sampling.bandits.tails import Extent, extent_of
from bounds.sampling.montecarlo.chunks import gather
from bounds.sampling.montecarlo.confidence import Summary, asymptotic, betting, lower_limit
from bounds.terms import Apply

EXACT_STEPS = 500_000
TOLERANCE = 0.04  # By default, runs go on until both ends are within this share of the value.
FEWEST_RUNS = 30
RUNS_FOR_NORMALITY = 2000


@dataclass(frozen=True)
class Runs:
    uncapped: Summary
    capped: Summary

    @staticmethod
    def of(values: NDArray[np.float64], cap: float) -> Runs:
        summary = Summary.of(values)
        return Runs(summary, Summary.of(values.clip(max=cap)) if values.max() > cap else summary)

    def __add__(self, other: Runs) -> Runs:
        return Runs(self.uncapped + other.uncapped, self.capped + other.capped)


def estimate_play(term: Apply, options: Options, rigorous: bool = False) -> Estimate:
    """The exact value if it is within reach, and else a simulation.

    The lower end is always valid at the sample size used. So is the upper end, unless the estimate
    is marked `asymptotic`, which `rigorous` forbids.
    """
    start = time.perf_counter()
    with ctx.workprec(64):
        exact = None if options.simulate else enclose_play(term, EXACT_STEPS)
        if exact is not None and (enclosure := ball(exact)).rad() <= abs(enclosure.mid()) * 1e-6:
            low = max(0.0, math.nextafter(float(enclosure.lower()), -math.inf))
            high = math.nextafter(float(enclosure.upper()), math.inf) if exact else 0.0
            return Estimate(float(enclosure), low, high, "exact", 0, time.perf_counter() - start)
    return _simulated(play_of(term), options, rigorous)


def _simulated(play: Play, options: Options, rigorous: bool) -> Estimate:
    from bounds.sampling.bandits.plain import is_interpreted
    from bounds.sampling.bandits.simulation import plan

    seconds_per_run, chunk = plan(play, 1, options.samples, rigorous)
    start = time.perf_counter()
    extent, error = extent_of(play), 1 - options.confidence
    affordable = max(FEWEST_RUNS, int(min(options.timeout, 600) / 2 / seconds_per_run))
    may_approximate = not (rigorous or _can_lock_on(play))
    if is_interpreted(play):
        # A thread that ran ahead would go on seeding the caller's generators after the return.
        options = replace(options, jobs=1)

    def will_do(runs: Runs) -> bool:
        summary = runs.uncapped
        (low, high), tolerance = interval(play, extent, runs, error), TOLERANCE * summary.mean
        if summary.mean - low > tolerance:
            return False
        hopeless = (high - summary.mean) * summary.count > 2 * tolerance * affordable
        settled = may_approximate and summary.count >= RUNS_FOR_NORMALITY
        return high - summary.mean <= tolerance or (hopeless and settled)

    gathered = gather(
        partial(_run_chunk, play, extent.cap),
        operator.add,
        affordable if options.samples is None else options.samples,
        chunk,
        options,
        until=lambda runs: options.samples is None and will_do(runs),
    )
    summary = gathered.total.uncapped
    useful = math.inf if rigorous else 1.05 if options.samples is None else 2
    low, high, approximate = useful_interval(play, extent, gathered.total, error, useful)
    seconds = time.perf_counter() - start
    method = "simulation, asymptotic upper end" if approximate else "simulation"
    value = min(max(summary.mean, low), high)
    return Estimate(
        value,
        low,
        high,
        method,
        summary.count,
        seconds,
        approximate,
        interrupted=gathered.interrupted,
    )


def _run_chunk(play: Play, cap: float, seed: np.random.SeedSequence, size: int) -> Runs:
    from bounds.sampling.bandits.simulation import run

    values = np.einsum("ra,a->r", run(play, [play.horizon], seed, size)[:, 0], play.float_scores)
    return Runs.of(values, cap)


def interval(play: Play, extent: Extent, runs: Runs, error: float) -> tuple[float, float]:
    floor, ceiling, cap, excess = extent
    if cap == ceiling:
        low, high = betting(runs.uncapped, floor, ceiling, error)
    else:
        low = lower_limit(runs.uncapped, floor, error / 2)
        by_cap = betting(runs.capped, floor, cap, error / 2)[1] + excess
        high = min(by_cap, betting(runs.uncapped, floor, ceiling, error / 2)[1])
    slack = play.score_error * play.horizon
    return max(0.0, low * (1 - 1e-12) - slack), high * (1 + 1e-12) + slack  # Scores are rounded.


def useful_interval(
    play: Play, extent: Extent, runs: Runs, error: float, ratio: float
) -> tuple[float, float, bool]:
    """Also whether the upper end is Student's, as it may be if the valid one passes ratio*mean."""
    (low, high), summary = interval(play, extent, runs, error), runs.uncapped
    if _can_lock_on(play) or summary.count < FEWEST_RUNS or not high > ratio * summary.mean:
        return low, high, False
    return low, min(high, asymptotic(summary, error)[1]), True


def _can_lock_on(play: Play) -> bool:
    """Whether rare runs stay on a bad arm for good. A normal interval misses their share."""
    if play.rule is None or play.rule.anytime or sign(play.rule.eps):
        return False
    return play.weight < 2 * math.log(play.horizon)
