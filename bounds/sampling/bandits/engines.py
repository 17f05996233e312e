"""The ways to simulate a play, and the choice of the quickest."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bounds.sampling.bandits import leaders, levels
from bounds.sampling.bandits.arms import arms_of
from bounds.sampling.bandits.compiling import Floats
from bounds.sampling.bandits.indices import SCALES
from bounds.sampling.bandits.plain import play_rounds
from bounds.sampling.bandits.plays import Play
from bounds.sampling.bandits.walks import coin_strides

# Fills `pulls[run, mark, arm]` with the pulls after `times[mark]` rounds, all past the opening.
Fill = Callable[[Play, Floats, Generator, Floats], None]

STRIDES_PAY_FROM = 5000  # Rounds for each arm.


class Engine(NamedTuple):
    fill: Fill
    seconds: float  # A rough cost of one run. It is never measured, or seeds would not repeat.


def engine_for(play: Play, marks: int = 1) -> Engine:
    rule, arms, horizon = play.rule, len(play.arms), play.horizon
    walks = arms_of(play.arms).walks
    if rule.commits:
        draws = sum(arm.law.total(int(rule.turns)).cost for arm in play.arms if arm.law)
        return Engine(commit, 1e-7 * arms + 1e-8 * draws)
    if play.index or walks is None:
        scan = 5e-9 if play.index or rule.is_ucb1 else 1e-9
        return Engine(play_rounds, (1.5e-8 + scan * arms) * horizon)
    loop = 4e-9 * horizon + 1e-9 * arms * min(horizon, 20 * arms * math.sqrt(horizon / arms))
    if rule.is_ucb1:
        return Engine(follow_ucb1, min(loop, 2e-7 * (20 + arms) * math.sqrt(horizon * arms)))
    if rule.eps > 0:
        exploring = min(rule.eps * horizon, rule.c * math.log(horizon), 1e5 * arms)
        return Engine(follow_greedy, min(loop, 1e-4) + 3e-8 * exploring)
    by_level = (1e-5 if walks[0, 2] < 0 else 4e-5) * arms * marks
    return Engine(bisect_level, by_level) if by_level < loop else Engine(follow_ucb, loop)


def commit(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    """ETC needs only each arm's total at the end of exploration."""
    arms, runs, turns = arms_of(play.arms), len(pulls), int(play.rule.turns)
    if runs == 0:
        return
    totals = [arms.totals(arm, turns, random, runs) for arm in range(len(play.arms))]
    pulls[:] = turns
    pulls[np.arange(runs), :, np.argmax(totals, axis=0)] += times - play.opening


def follow_ucb(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    leaders.play_ucb(*_common(play, times, random, pulls), _weight(play))


def follow_ucb1(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    unit = arms_of(play.arms).unit
    leaders.play_ucb1(*_common(play, times, random, pulls), _strides(play), SCALES, unit)


def follow_greedy(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    rule = play.rule
    leaders.play_greedy(*_common(play, times, random, pulls), _strides(play), rule.eps, rule.c)


def bisect_level(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    seeds, walks, _, _, work = _common(play, times, random, pulls)
    work[1] = np.argsort(-_means(walks), kind="stable")
    cursors = np.empty((2, len(walks), levels.CURSOR))
    guesses = _likely_levels(play, tuple(times))
    levels.play_by_level(seeds, walks, times, pulls, work, cursors, guesses, _weight(play))


def _walks(play: Play) -> Floats:
    walks = arms_of(play.arms).walks
    if walks is None:
        raise ValueError("the fast paths need arms that are normal or take two values")
    return walks


def _means(walks: Floats) -> Floats:
    return walks[:, 0] + walks[:, 1] * walks[:, 2].clip(0)


def _weight(play: Play) -> float:
    return play.rule.weight * arms_of(play.arms).unit ** 2


def _common(
    play: Play, times: Floats, random: Generator, pulls: Floats
) -> tuple[np.ndarray, Floats, Floats, Floats, Floats]:
    seeds = random.bit_generator.random_raw(len(pulls))
    return seeds, _walks(play), times, pulls, np.empty((5, len(play.arms)))


@lru_cache(2)
def _strides(play: Play) -> Floats:
    chances = _walks(play)[:, 2]
    if chances.max() < 0 or play.horizon < STRIDES_PAY_FROM * len(chances) or len(chances) > 256:
        return np.empty((len(chances), 0, 5))
    tables = {chance: coin_strides(chance) for chance in set(chances.clip(0))}
    return np.array([tables[chance] for chance in chances.clip(0)])


@lru_cache(2)
def _likely_levels(play: Play, times: tuple[float, ...]) -> Floats:
    """The level at each time if there were no noise, and the noise in the leader's index."""
    walks, rounds = _walks(play), np.array(times)
    means, weight = _means(walks), _weight(play)
    gaps, leading = means.max() - means, rounds
    for _ in range(12):
        shares = 1 / (1 + gaps[:, None] * np.sqrt(leading / (weight or 1e-300))) ** 2
        leading = rounds / shares.sum(axis=0)
    noise = walks[:, 1].max() * (0.5 if walks[0, 2] < 0 else 0.2) / np.sqrt(leading)
    return np.column_stack([means.max() + np.sqrt(weight / leading), noise])
