"""The ways to simulate a play, and the choice of the quickest.

Each fills `pulls[run, mark, arm]` with the pulls after `times[mark]` rounds, all past the opening.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from bounds.sampling.bandits.arms import arms_of
from bounds.sampling.bandits.bridges import CURSOR
from bounds.sampling.bandits.compiling import Floats
from bounds.sampling.bandits.greedy import play_greedy
from bounds.sampling.bandits.leaders import EARLY, play_leaders
from bounds.sampling.bandits.levels import play_by_level
from bounds.sampling.bandits.plain import play_rounds
from bounds.sampling.bandits.plays import Play
from bounds.sampling.bandits.strides import coin_strides
from bounds.sampling.bandits.tournament import play_tournament
from bounds.sampling.bandits.windows import play_by_window

MOST_STRIDE_TABLES = 256


class Engine(NamedTuple):
    fill: Callable[[Play, Floats, Generator, Floats], None]
    seconds: float  # A rough cost of one run. It is never measured, or seeds would not repeat.


def engine_for(play: Play, marks: int = 1) -> Engine:
    rule, arms, horizon = play.rule, len(play.arms), play.horizon
    if rule.commits:
        draws = sum(arm.law.total(int(rule.turns)).cost for arm in play.arms if arm.law)
        return Engine(by_totals, 1e-7 * arms + 1e-8 * draws)
    walks = arms_of(play.arms).walks
    if play.index or walks is None:
        per_arm = 5e-9 if play.index or rule.is_ucb1 else 1e-9
        return Engine(play_rounds, (2.5e-8 + per_arm * arms) * horizon)
    if rule.eps > 0:
        exploring = min(rule.eps * horizon, rule.c * math.log(horizon))
        seconds = 2e-8 * min(exploring, 1e3 * arms * math.sqrt(exploring / arms))
        return Engine(by_fences, seconds + 8e-9 * min(horizon, 20 * arms * math.sqrt(horizon)))
    if rule.is_ucb1:
        return _ucb1_engine(play, walks, marks)
    if rule.weight == 0:
        looping, bisecting = 3e-9 * horizon + 1e-7 * arms, 2e-6 * arms * math.sqrt(marks)
    else:
        switches = min(horizon, 5 * math.sqrt(rule.weight * horizon * arms))
        looping = 3e-9 * horizon + 1e-8 * switches
        bisecting = (7e-6 if walks[0, 2] < 0 else 5e-6) * arms * marks
    if bisecting < looping:
        return Engine(by_level, bisecting * max(1, math.log10(horizon) - 3))
    return Engine(by_tournament, looping)


def _ucb1_engine(play: Play, walks: Floats, marks: int) -> Engine:
    arms, horizon, weight = len(play.arms), play.horizon, 2 * math.log(play.horizon)
    shares = [weight / max(gap * gap, weight * arms / horizon) for gap in sorted(play.gaps)[1:]]
    # Noise lengthens a leader's runs: without it, the lead changes at every pull.
    _, spreads, chances = walks.T
    deviations = spreads * np.sqrt(np.where(chances < 0, 1, chances * (1 - chances)))
    noise = max(1e-9, min(0.5, deviations.max() / arms_of(play.arms).unit))
    switches = sum(min(share, 2 * math.sqrt(weight * share) / noise) for share in shares)
    following = (1e-7 + 3e-9 * arms) * switches + 4e-9 * min(horizon, 2000 * arms)
    skipping = 2e-5 + 1e-5 * marks + 2e-8 * sum(shares)
    # Windows need a favourite: a clear best arm, which is not so noisy that it could be starved.
    clear = sum(shares) < horizon / 20 and walks[:, 1].max() <= 2 * arms_of(play.arms).unit
    if clear and walks[:, 2].min() >= 0 and skipping < following:
        return Engine(by_windows, skipping)
    return Engine(by_leaders, following)


def by_totals(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    """ETC needs only each arm's total at the end of exploration."""
    arms, runs, turns = arms_of(play.arms), len(pulls), int(play.rule.turns)
    if runs:
        totals = [arms.totals(arm, turns, random, runs) for arm in range(len(play.arms))]
        pulls[:] = turns
        pulls[np.arange(runs), :, np.argmax(totals, axis=0)] += times - play.opening


def by_tournament(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    tree = np.full(2 << (len(play.arms) - 1).bit_length(), np.iinfo(np.int64).min)
    play_tournament(*_common(play, times, random, pulls), tree, _weight(play))


def by_level(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    cursors, order = np.empty((2, len(play.arms), CURSOR)), np.argsort(play.gaps, kind="stable")
    guesses = _likely_levels(play, times)
    play_by_level(*_common(play, times, random, pulls), cursors, order, guesses, _weight(play))


def by_leaders(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    unit, (seasoned, strides) = arms_of(play.arms).unit, _coasting(play)
    play_leaders(*_common(play, times, random, pulls), strides, EARLY, seasoned, unit)


def by_windows(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    trial, cursors = np.empty((4, len(play.arms))), np.empty((2, CURSOR))
    favourite, unit = play.gaps.index(0), arms_of(play.arms).unit
    play_by_window(*_common(play, times, random, pulls), trial, cursors, favourite, unit)


def by_fences(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    play_greedy(*_common(play, times, random, pulls), play.rule.eps, play.rule.c)


def _common(
    play: Play, times: Floats, random: Generator, pulls: Floats
) -> tuple[Any, Floats, Floats, Floats, Floats]:
    """What every kernel takes first: a seed for each run, the walks, and space to work in."""
    seeds = random.bit_generator.random_raw(len(pulls))
    return seeds, _walks(play), times, pulls, np.empty((4, len(play.arms)))


def _walks(play: Play) -> Floats:
    walks = arms_of(play.arms).walks
    if walks is None:
        raise ValueError("the fast paths need arms that are normal or take two values")
    return walks


def _weight(play: Play) -> float:
    return play.rule.weight * arms_of(play.arms).unit ** 2


@lru_cache(2)
def _coasting(play: Play) -> tuple[float, Floats]:
    """From how many pulls on it pays a leader to coast, and the tables that coins need for it."""
    chances = _walks(play)[:, 2]
    no_tables = np.empty((len(chances), 0, 5))
    if chances.max() < 0:
        return 512.0 + 32 * len(chances), no_tables
    if play.horizon < 10_000 or len(chances) > MOST_STRIDE_TABLES:
        return math.inf, no_tables
    tables = {chance: coin_strides(chance) for chance in set(chances.clip(0))}
    return 4096.0, np.array([tables[chance] for chance in chances.clip(0)])


def _likely_levels(play: Play, times: Floats) -> Floats:
    """The level at each time if there were no noise, and the noise in the leader's index."""
    (bases, spreads, chances), weight = _walks(play).T, _weight(play)
    means = bases + spreads * chances.clip(0)
    gaps, leading = (means.max() - means)[:, None], times
    for _ in range(8):
        with np.errstate(over="ignore"):
            shares = 1 / (1 + gaps * np.sqrt(leading / max(weight, 1e-200))) ** 2
        leading = times / shares.sum(axis=0)
    noise = np.where(chances < 0, spreads / 2, spreads / 5).max() / np.sqrt(leading)
    return np.column_stack([means.max() + np.sqrt(weight / leading), noise])
