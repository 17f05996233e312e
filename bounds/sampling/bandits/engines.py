"""The ways to simulate a play, and the choice of the quickest.

Each fills `pulls[run, mark, arm]` with the pulls after `times[mark]` rounds, all past the opening.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bounds.sampling.bandits.arms import arms_of, coins_of
from bounds.sampling.bandits.bridges import CURSOR
from bounds.sampling.bandits.compiling import Floats, Seeds
from bounds.sampling.bandits.greedy import play_greedy
from bounds.sampling.bandits.indices import Width
from bounds.sampling.bandits.leaders import EARLY, play_leaders
from bounds.sampling.bandits.levels import play_by_level
from bounds.sampling.bandits.lockstep import LANES, Indexing, play_in_lockstep
from bounds.sampling.bandits.plain import play_rounds
from bounds.sampling.bandits.plays import Play
from bounds.sampling.bandits.streaks import play_streaks
from bounds.sampling.bandits.strides import coin_strides
from bounds.sampling.bandits.tangents import ENTROPIES, play_by_tangent
from bounds.sampling.bandits.thinning import NEXT, play_by_thinning
from bounds.sampling.bandits.tournament import play_tournament
from bounds.sampling.bandits.windows import play_by_window
from bounds.vocabulary.policies import FastPath, Selection

MOST_STRIDE_TABLES = 256
# In a round of the plain loop.
_SECONDS_AN_ARM: dict[Selection | None, float] = {
    Selection.DIVERGENCE: 5e-8,
    Selection.BETA_DRAWS: 5e-8,
    Selection.NORMAL_DRAWS: 1e-8,
    Selection.EXPONENTIAL_WEIGHTS: 1.5e-8,
}


class Engine(NamedTuple):
    fill: Callable[[Play, Floats, Generator, Floats], None]
    seconds: float  # A rough cost of one run. It is never measured, or seeds would not repeat.
    batch: int = 1  # It is that quick only with so many runs at once.


def engine_for(play: Play, marks: int = 1) -> Engine:
    path, arms = play.record.fast_path, len(play.arms)
    if path is FastPath.TOTALS:
        draws = sum(arm.law.total(play.turns).cost for arm in play.arms if arm.law)
        return Engine(by_totals, 1e-7 * arms + 1e-8 * draws)
    walks = coins_of(play.arms) if play.record.unit_rewards else arms_of(play.arms).walks
    if path is None or walks is None or _loses_heads(walks, play.horizon):
        per_arm = 1e-9 if play.rule and not play.rule.anytime else 5e-9
        per_arm = _SECONDS_AN_ARM.get(play.record.selection, per_arm)
        return Engine(play_rounds, (2.5e-8 + per_arm * arms) * play.horizon)
    engine, abreast = _ENGINES[path](play, walks, marks), (3.6e-9 + 2.4e-10 * arms) * play.horizon
    if play.rule or path is FastPath.LEVELS:
        return (
            Engine(by_lockstep, abreast, LANES) if abreast < min(engine.seconds, 0.01) else engine
        )
    return engine


def _loses_heads(walks: Floats, horizon: int) -> bool:
    """The bridges count a coin's heads from its total, which rounding must leave possible."""
    return any(p > 0 and abs(base) * horizon > 2**50 * spread for base, spread, p in walks.tolist())


def _greedy_engine(play: Play, walks: Floats, marks: int) -> Engine:
    arms, horizon, (eps, c) = len(play.arms), play.horizon, play.constants
    if eps == 0:
        return _level_engine(play, walks, marks)
    exploring = min(eps * horizon, c * math.log(horizon))
    seconds = 1e-8 * min(exploring, 1e3 * arms * math.sqrt(exploring / arms))
    return Engine(by_fences, seconds + 3.5e-9 * min(horizon, 20 * arms * math.sqrt(horizon)))


def _level_engine(play: Play, walks: Floats, marks: int) -> Engine:
    arms, horizon, width = len(play.arms), play.horizon, _width(play)
    weight = width.weight / arms_of(play.arms).unit ** 2
    if weight == 0:
        looping, bisecting = 3e-9 * horizon + 1e-7 * arms, 2e-6 * arms * math.sqrt(marks)
    else:
        looping = 3e-9 * horizon + 1e-8 * min(horizon, 5 * math.sqrt(weight * horizon * arms))
        bisecting = (7e-6 if walks[0, 2] < 0 else 5e-6) * arms * marks
    if bisecting < looping:
        return Engine(by_level, bisecting * max(1, math.log10(horizon) - 3))
    return Engine(by_tournament, looping)


def _ucb1_engine(play: Play, walks: Floats, marks: int) -> Engine:
    arms, horizon, weight = len(play.arms), play.horizon, play.weight
    shares = [
        weight / max(gap * gap, weight * arms / horizon) for gap in sorted(play.float_gaps)[1:]
    ]
    # Noise lengthens a leader's runs: without it, the lead changes at every pull.
    _, spreads, probabilities = walks.T
    deviations = spreads * np.sqrt(
        np.where(probabilities < 0, 1, probabilities * (1 - probabilities))
    )
    noise = max(1e-9, min(0.5, deviations.max() / arms_of(play.arms).unit))
    switches = sum(min(share, 2 * math.sqrt(weight * share) / noise) for share in shares)
    following = (2e-8 + 6e-10 * arms) * switches + 1e-9 * min(horizon, 2000 * arms)
    following *= 0.6 if probabilities.max() < 0 else 1
    skipping = 4e-6 + 2e-6 * marks + 4e-9 * sum(shares)
    # Windows need a favourite: a clear best arm, which is not so noisy that it could be starved.
    clear = sum(shares) < horizon / 20 and walks[:, 1].max() <= 2 * arms_of(play.arms).unit
    if clear and walks[:, 2].min() >= 0 and skipping < following:
        return Engine(by_windows, skipping)
    return Engine(by_leaders, following)


def _contested_rounds(play: Play, weight: float) -> float:
    """About the pulls of all arms but one, if an arm with a gap needs weight/gap^2 of them."""
    share = play.horizon / len(play.arms)
    return sum(weight / max(gap * gap, weight / share) for gap in sorted(play.float_gaps)[1:])


def _tangent_engine(play: Play, walks: Floats, marks: int) -> Engine:
    arms, contested = len(play.arms), _contested_rounds(play, math.log(play.horizon) / 2)
    switches = min(contested, 10 * math.sqrt(contested * arms * math.log(play.horizon)))
    return Engine(by_tangents, (1e-7 + 3e-9 * arms) * (switches + marks) + 1e-11 * play.horizon)


def _thinning_engine(play: Play, walks: Floats, marks: int) -> Engine:
    arms, is_beta = len(play.arms), play.record.selection is Selection.BETA_DRAWS
    contested = _contested_rounds(play, math.log(play.horizon) * (0.5 if is_beta else 2))
    drawn = min(play.horizon, 4 * contested)
    return Engine(by_thinning, (8e-9 if is_beta else 3e-9) * (arms + 1) * (drawn + 100 * marks))


def _streak_engine(play: Play, walks: Floats, marks: int) -> Engine:
    return Engine(by_streaks, (5e-9 + 4e-9 * math.log2(len(play.arms))) * play.horizon)


_ENGINES = {
    FastPath.TANGENTS: _tangent_engine,
    FastPath.THINNING: _thinning_engine,
    FastPath.STREAKS: _streak_engine,
    FastPath.LEVELS: _level_engine,
    FastPath.LEADERS: _ucb1_engine,
    FastPath.FENCES: _greedy_engine,
}


def by_totals(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    """ETC needs only each arm's total at the end of exploration."""
    arms, runs, turns = arms_of(play.arms), len(pulls), play.turns
    if runs:
        totals = [arms.totals(arm, turns, random, runs) for arm in range(len(play.arms))]
        pulls[:] = turns
        pulls[np.arange(runs), :, np.argmax(totals, axis=0)] += times - play.opening


def by_tournament(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    tree = np.full(2 << (len(play.arms) - 1).bit_length(), np.iinfo(np.int64).min)
    weights = _weights(_width(play), np.arange(_width(play).budget + 2).clip(1))
    play_tournament(*_common(play, times, random, pulls), tree, weights)


def by_lockstep(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    counts, rule = np.arange(play.horizon + 1.0).clip(1), play.rule
    if rule and rule.anytime:
        indexing = Indexing(0 * counts, 2 * arms_of(play.arms).unit ** 2, 0.0, 0.0)
    else:
        eps, c = play.constants if play.record.fast_path is FastPath.FENCES else (0.0, 0.0)
        indexing = Indexing(np.sqrt(_weights(_width(play), counts) * counts), 0.0, eps, c)
    work, leaders = np.empty((4, len(play.arms), LANES)), np.empty((2, LANES))
    play_in_lockstep(*_common(play, times, random, pulls)[:-1], work, leaders, indexing)


def by_level(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    cursors, order = (
        np.empty((2, len(play.arms), CURSOR)),
        np.argsort(play.float_gaps, kind="stable"),
    )
    guesses = _likely_levels(play, times)
    play_by_level(*_common(play, times, random, pulls), cursors, order, guesses, _width(play))


def by_leaders(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    strides, arms = _strides(play), arms_of(play.arms)
    seasoned = 4096.0 if strides.size else math.inf  # From so many pulls on, coasting pays.
    seasoned, unit = (
        512.0 + 32 * len(play.arms) if _walks(play)[:, 2].max() < 0 else seasoned,
        arms.unit,
    )
    play_leaders(*_common(play, times, random, pulls), strides, EARLY, seasoned, unit)


def by_windows(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    trial, cursors = np.empty((4, len(play.arms))), np.empty((2, CURSOR))
    favourite, unit = play.float_gaps.index(0), arms_of(play.arms).unit
    play_by_window(*_common(play, times, random, pulls), trial, cursors, favourite, unit)


def by_fences(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    play_greedy(*_common(play, times, random, pulls), *play.constants)


def by_tangents(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    memory = np.empty((play.record.memory, len(play.arms)))
    play_by_tangent(*_common(play, times, random, pulls), memory, _strides(play), ENTROPIES)


def by_thinning(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    is_beta, unit = play.record.selection is Selection.BETA_DRAWS, arms_of(play.arms).unit
    play_by_thinning(*_common(play, times, random, pulls, NEXT + 1), _strides(play), is_beta, unit)


def by_streaks(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    trees = np.zeros((8, 2 << (len(play.arms) - 1).bit_length()))
    works, clocks = np.empty((len(trees), 2, len(play.arms))), np.empty(len(trees))
    play_streaks(*_common(play, times, random, pulls)[:-1], works, trees, clocks, *play.constants)


def _common(
    play: Play, times: Floats, random: Generator, pulls: Floats, rows: int = 4
) -> tuple[Seeds, Floats, Floats, Floats, Floats]:
    """What every kernel takes first: a seed for each run, the walks, and space to work in."""
    seeds = random.bit_generator.random_raw(len(pulls))
    return seeds, _walks(play), times, pulls, np.empty((rows, len(play.arms)))


def _walks(play: Play) -> Floats:
    walks = coins_of(play.arms) if play.record.unit_rewards else arms_of(play.arms).walks
    if walks is None:
        raise ValueError("the fast paths need arms that are normal or take two values")
    return walks


def _width(play: Play) -> Width:
    unit = arms_of(play.arms).unit
    if play.record.selection is Selection.SHRINKING_WIDTH:
        return Width(play.constants[0] * unit**2, play.horizon / len(play.arms))
    return Width(play.weight * unit**2, 0.0)


def _weights(width: Width, pulls: Floats) -> Floats:
    shares = np.log(width.budget / pulls).clip(0) if width.budget else np.ones_like(pulls)
    return np.asarray(width.weight * shares)


def _strides(play: Play) -> Floats:
    """For each arm, the table that a coin needs to coast. They are empty where none would pay."""
    probabilities = _walks(play)[:, 2]
    if probabilities.max() < 0 or play.horizon < 10_000 or len(probabilities) > MOST_STRIDE_TABLES:
        return np.empty((len(probabilities), 0, 5))
    return _stride_tables(tuple(probabilities.clip(0)))


@lru_cache(2)
def _stride_tables(probabilities: tuple[float, ...]) -> Floats:
    tables = {probability: coin_strides(probability) for probability in set(probabilities)}
    return np.array([tables[probability] for probability in probabilities])


def _likely_levels(play: Play, times: Floats) -> Floats:
    """The level at each time if there were no noise, and the noise in the leader's index."""
    (bases, spreads, probabilities), width = _walks(play).T, _width(play)
    means = bases + spreads * probabilities.clip(0)
    gaps, leading = (means.max() - means)[:, None], times
    for _ in range(8):
        weight = _weights(width, leading)
        with np.errstate(over="ignore"):
            shares = 1 / (1 + gaps * np.sqrt(leading / weight.clip(1e-200))) ** 2
        leading = times / shares.sum(axis=0)
    noise = np.where(probabilities < 0, spreads / 2, spreads / 5).max() / np.sqrt(leading)
    return np.column_stack([means.max() + np.sqrt(weight / leading), noise])
