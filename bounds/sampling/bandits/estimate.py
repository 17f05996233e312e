"""The value of a closed `regret(...)` or `pulls(...)` term, with an interval."""

from __future__ import annotations

import math
import operator
import time
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import ctx

from bounds.numerics.rigorous import ball
from bounds.results import Estimate, Options
from bounds.sampling.bandits.exact import enclose_play
from bounds.sampling.bandits.plays import Play, play_of
from bounds.sampling.bandits.tails import Range, range_of
from bounds.sampling.montecarlo.chunks import INTERRUPTED, gather
from bounds.sampling.montecarlo.confidence import Summary, asymptotic, betting, lower_limit
from bounds.terms import Apply
from bounds.terms.errors import Undecided

EXACT_STEPS = 500_000
TOLERANCE = 0.04  # By default, runs go on until both ends are within this share of the value.
FEWEST_RUNS = 30
RUNS_FOR_NORMALITY = 2000


@dataclass(frozen=True)
class Runs:
    whole: Summary
    capped: Summary

    def __add__(self, other: Runs) -> Runs:
        return Runs(self.whole + other.whole, self.capped + other.capped)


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
    from bounds.sampling.bandits.arms import has_false_ties
    from bounds.sampling.bandits.simulation import plan

    if rigorous and has_false_ties(play.arms, math.sqrt(play.rule.weight + play.rule.is_ucb1)):
        raise Undecided("floats cannot tell the rewards of an arm apart")
    seconds_per_run, chunk = plan(play, 1, options.samples)
    start = time.perf_counter()
    limits, error = range_of(play), 1 - options.confidence
    affordable = max(FEWEST_RUNS, int(min(options.timeout, 600) / 2 / seconds_per_run))
    may_approximate = not (rigorous or _can_lock_on(play))

    def will_do(runs: Runs) -> bool:
        summary = runs.whole
        (low, high), tolerance = _interval(runs, limits, error), TOLERANCE * summary.mean
        if summary.mean - low > tolerance:
            return False
        hopeless = (high - summary.mean) * summary.count > 2 * tolerance * affordable
        settled = may_approximate and summary.count >= RUNS_FOR_NORMALITY
        return high - summary.mean <= tolerance or (hopeless and settled)

    gathered = gather(
        partial(_run_chunk, play, limits.cap),
        operator.add,
        affordable if options.samples is None else options.samples,
        chunk,
        options,
        until=lambda runs: options.samples is None and will_do(runs),
    )
    summary = gathered.total.whole
    low, high = _interval(gathered.total, limits, error)
    seconds = time.perf_counter() - start
    useful = summary.mean * (1.05 if options.samples is None else 2)
    approximate = may_approximate and high > useful and summary.count >= FEWEST_RUNS
    if approximate:
        high = min(high, asymptotic(summary, error)[1])
    method = "simulation, asymptotic upper end" if approximate else "simulation"
    method += INTERRUPTED if gathered.interrupted else ""
    value = min(max(summary.mean, low), high)
    return Estimate(value, low, high, method, summary.count, seconds, approximate)


def _run_chunk(play: Play, cap: float, seed: np.random.SeedSequence, size: int) -> Runs:
    from bounds.sampling.bandits.simulation import run

    values = np.einsum("ra,a->r", run(play, [play.horizon], seed, size)[:, 0], play.scores)
    whole = Summary.of(values)
    return Runs(whole, Summary.of(values.clip(max=cap)) if values.max() > cap else whole)


def _interval(runs: Runs, limits: Range, error: float) -> tuple[float, float]:
    floor, ceiling, cap, excess = limits
    if cap == ceiling:
        low, high = betting(runs.whole, floor, ceiling, error)
    else:
        low = lower_limit(runs.whole, floor, error / 2)
        by_cap = betting(runs.capped, floor, cap, error / 2)[1] + excess
        high = min(by_cap, betting(runs.whole, floor, ceiling, error / 2)[1])
    return low * (1 - 1e-12), high * (1 + 1e-12)  # The scores are rounded.


def _can_lock_on(play: Play) -> bool:
    """Whether rare runs stay on a bad arm for good. A normal interval misses their share."""
    rule = play.rule
    explores = play.index or rule.is_ucb1 or rule.eps > 0
    return not explores and rule.weight < 2 * math.log(play.horizon)
