"""Runs of a play, and the regret curve that they give."""

from __future__ import annotations

import operator
import time
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bounds.language.parser import parse
from bounds.results import Options
from bounds.sampling.bandits.compiling import Floats
from bounds.sampling.bandits.engines import engine_for
from bounds.sampling.bandits.faithful import check_faithful
from bounds.sampling.bandits.plays import Play, play_of, turn_counts
from bounds.sampling.bandits.regrets import Runs, useful_interval
from bounds.sampling.bandits.tails import extent_of
from bounds.sampling.montecarlo.chunks import gather
from bounds.sampling.montecarlo.confidence import Summary
from bounds.terms import Apply, Term, is_a
from bounds.terms.errors import BoundsError, Undecided
from bounds.vocabulary.policies import POLICIES, FastPath

RUNS = 1000
LONGEST_HORIZON = 10**12
LONGEST_RUN = 600  # Seconds.
CHUNK_SECONDS = 0.05
SHORTEST_CHUNK = 0.01  # Seconds. Above this, a few runs are still split so that threads share them.
CHUNK_NUMBERS = 2**18
# The spread over runs is kept as a histogram. Its bins are 1% wide, down from the largest regret.
BIN_RATIO, BINS = 1.01, 3000


@dataclass(frozen=True)
class Curves:
    """The regret after each of `times` rounds, over a number of runs."""

    times: NDArray[np.int64]
    regret: Floats  # The mean over runs.
    deviation: Floats  # The standard deviation over runs.
    pulls: Floats  # The mean pulls, by time and arm.
    runs: int
    seconds: float
    histogram: NDArray[np.int64]  # The runs, by time and bin.
    bins: Floats  # The regret in the middle of each bin.

    def quantile(self, share: float) -> Floats:
        """At each time, the regret that this share of the runs stay within, to half a percent."""
        if not 0 <= share <= 1:
            raise BoundsError("a quantile needs a share from 0 to 1")
        reached = self.histogram.cumsum(axis=1) >= max(1, share * self.runs)
        return np.asarray(self.bins[reached.argmax(axis=1)])


@dataclass(frozen=True)
class _Tally:
    regrets: list[Summary]
    pulls: Floats
    histogram: NDArray[np.int64]

    def __add__(self, other: _Tally) -> _Tally:
        regrets = list(map(operator.add, self.regrets, other.regrets))
        return _Tally(regrets, self.pulls + other.pulls, self.histogram + other.histogram)


def simulate(
    policy: str | Term,
    arms: Sequence[str | Term],
    horizon: int,
    runs: int | None = None,
    times: int | Sequence[int] = 100,
    options: Options = Options(),  # noqa: B008
    **settings: Any,
) -> Curves:
    """Play the policy `runs` times. `times` lists the rounds to record, or counts even steps.

    Further keywords, such as `seed`, are fields of `Options`.
    """
    options = replace(options, **settings)
    runs = (options.samples or RUNS) if runs is None else runs
    play = play_of(regret_term(policy, arms, horizon))
    if isinstance(times, int):
        times = [-(-play.horizon * step // times) for step in range(1, times + 1)]
    marks = sorted(set(map(int, times)))
    if not (marks and marks[0] >= 1 and marks[-1] <= play.horizon):
        raise BoundsError(f"the times to record must be rounds from 1 to {play.horizon}")
    _, chunk = plan(play, len(marks), runs)
    start = time.perf_counter()
    top = max(play.float_scores) * play.horizon or 1.0
    gathered = gather(partial(_tally, play, marks, top), operator.add, runs, chunk, options)
    if gathered.interrupted:
        raise KeyboardInterrupt
    tally = gathered.total
    return Curves(
        times=np.array(marks),
        regret=np.array([summary.mean for summary in tally.regrets]),
        deviation=np.array([summary.deviation for summary in tally.regrets]),
        pulls=tally.pulls / gathered.samples,
        runs=gathered.samples,
        seconds=time.perf_counter() - start,
        histogram=tally.histogram,
        bins=np.append(0, top * BIN_RATIO ** np.arange(2 - BINS, 1)),
    )


def intervals(
    play: Play, curves: Curves, error: float, ratio: float = 1.05
) -> tuple[Floats, Floats, bool]:
    """The ends for the expected regret at each time, and whether any is Student's."""
    found, largest = [], curves.quantile(1) * BIN_RATIO
    for mark, rounds in enumerate(curves.times.tolist()):
        so_far, share = replace(play, horizon=rounds), error
        squares = curves.deviation[mark] ** 2 * (curves.runs - 1) if curves.runs > 1 else 0.0
        extent, summary = extent_of(so_far), Summary(curves.runs, curves.regret[mark], squares)
        if largest[mark] > extent.cap:  # The capped runs were not kept.
            extent, share = extent._replace(cap=extent.ceiling), error / 2
        found.append(useful_interval(so_far, extent, Runs(summary, summary), share, ratio))
    low, high, approximate = np.array(found).T
    return low, high, bool(approximate.any())


def _tally(
    play: Play, times: list[int], top: float, seed: np.random.SeedSequence, size: int
) -> _Tally:
    pulls = run(play, times, seed, size)
    regrets = np.einsum("rta,a->tr", pulls, play.float_scores)
    depth = np.log((regrets / top).clip(BIN_RATIO ** (1 - BINS), 1)) / np.log(BIN_RATIO)
    places = np.rint(depth).astype(int) + BINS * np.arange(1, len(times) + 1)[:, None] - 1
    histogram = np.bincount(places.ravel(), minlength=len(times) * BINS).reshape(-1, BINS)
    return _Tally([Summary.of(row) for row in regrets], pulls.sum(axis=0), histogram)


def run(play: Play, times: Sequence[int], seed: np.random.SeedSequence, size: int) -> Floats:
    """The pulls after each of the rising `times`, by run, time and arm."""
    arms = len(play.arms)
    early = [turn_counts(rounds, arms) for rounds in times if rounds <= play.opening]
    late = np.array(times[len(early) :], float)
    pulls = np.empty((size, len(late), arms))
    if len(late):
        engine_for(play, len(times)).fill(play, late, np.random.default_rng(seed), pulls)
    if early:
        return np.concatenate([np.broadcast_to(early, (size, len(early), arms)), pulls], axis=1)
    return pulls


def plan(
    play: Play, marks: int, runs: int | None = None, rigorous: bool = False
) -> tuple[float, int]:
    """Compile what the play needs. Returns the rough seconds of a run, and the runs in a chunk."""
    if play.horizon > LONGEST_HORIZON:
        raise Undecided(f"a simulation is limited to {LONGEST_HORIZON:.0e} rounds")
    seconds, batch = 1e-8 * marks * len(play.arms), 1
    check_faithful(play, rigorous)
    if play.opening < play.horizon:
        engine = engine_for(play, marks)
        seconds, batch = seconds + engine.seconds, engine.batch
        engine.fill(play, np.ones(1), np.random.default_rng(0), np.empty((0, 1, len(play.arms))))
    if seconds > LONGEST_RUN:
        raise Undecided(f"one run of {play.horizon:,} rounds would take about {seconds:,.0f} s")
    overhead = marks**0.5 * (1 + len(play.arms) / 20)
    chunk = min(CHUNK_SECONDS * overhead / seconds, CHUNK_NUMBERS / (marks * len(play.arms)))
    if runs is not None:
        chunk = min(chunk, max((runs + 3) // 4, SHORTEST_CHUNK * overhead / seconds))
    return seconds, max(1, int(chunk / batch)) * batch


def warm_up(policies: Container[str] = POLICIES) -> None:
    """Compile or load what these policies may need."""
    for name, policy in POLICIES.items():
        if name in policies and policy.fast_path not in (None, FastPath.TOTALS):
            _warm_up(f"{name}({', '.join('0.1' for _ in policy.parameters)})")


@cache
def _warm_up(policy: str) -> None:
    for law, horizon in [("Uniform(0, 1)", 10), ("Bernoulli(0)", 10), ("Bernoulli(0.4)", 10**9)]:
        play = play_of(regret_term(policy, ["Bernoulli(0.5)", law], horizon))
        plan(play, 1)


def regret_term(policy: str | Term, arms: Sequence[str | Term], horizon: int | str) -> Apply:
    term = parse(text := f"regret({policy}, [{', '.join(map(str, arms))}], {horizon})")
    if not is_a(term, "regret"):
        raise BoundsError(f"{text} is not a policy with a list of laws")
    return term
