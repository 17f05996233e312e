"""Policies whose index depends on an arm's own pulls alone, without playing the rounds.

At any moment each arm has been pulled until its
index first fell below a common level, and the leader has the other rounds. We bisect on that level.
"""

import math
from typing import Any

import numpy as np

from bounds.sampling.bandits.bridges import open_cursor, pull_until_below
from bounds.sampling.bandits.compiling import Floats, Seeds, inlined, kernel
from bounds.sampling.bandits.indices import (
    PULLS,
    TOTAL,
    Width,
    copy,
    smaller,
    top_two,
    upper_index,
    weight_at,
)
from bounds.sampling.bandits.variates import State, stream
from bounds.sampling.bandits.walks import Walk, walk_of


@kernel
def play_by_level(
    seeds: Seeds,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    cursors: Floats,
    order: Any,
    guesses: Floats,
    width: Width,
) -> None:
    """`guesses[mark]` is the likely level and its likely error. `order` has the best arms first."""
    indices, settled, trial = work[0], cursors[0], cursors[1]
    for run in range(len(seeds)):
        for arm in range(len(walks)):
            open_cursor(stream(seeds[run], arm), walk_of(walks, arm), settled[arm])
            indices[arm] = _index(settled[arm], width)
        played = float(len(walks))
        for mark in range(len(times)):
            level, step = guesses[mark, 0], guesses[mark, 1]
            too_low, bracketed, misses = -math.inf, False, 0
            leader, rival = top_two(indices)
            while True:
                # Bisection cannot part arms that tie, so after a few misses the leader goes alone.
                alone = level >= rival or (bracketed and misses > 4)
                if alone:
                    level = rival
                    for arm in range(np.int64(leader)):
                        level = np.nextafter(rival, math.inf) if indices[arm] == rival else level

                left = times[mark] - played
                for arm in order:
                    if left >= 0 and (arm == leader if alone else indices[arm] >= level):
                        cursor, most = trial[arm], settled[arm, PULLS] + left
                        copy(cursor, settled[arm])
                        key, walk = stream(seeds[run], arm), walk_of(walks, arm)
                        fell = _falls_below(key, walk, cursor, width, level, most)
                        left = most - cursor[PULLS] if fell else -1.0
                if left >= 0:
                    for arm in order:
                        if arm == leader if alone else indices[arm] >= level:
                            copy(settled[arm], trial[arm])
                            indices[arm] = _index(trial[arm], width)
                    played, bracketed, misses = times[mark] - left, True, 0
                    leader, rival = top_two(indices)
                elif alone:
                    break
                else:
                    too_low, misses = level, misses + 1

                # Move away from the guess in doubling steps until the level is bracketed.
                if too_low == -math.inf:
                    level = rival - step
                else:
                    bracketed = bracketed or too_low + 2 * step >= rival
                    level = (too_low + rival) / 2 if bracketed else too_low + step
                step *= 2
            copy(pulls[run, mark], settled[:, PULLS])
            pulls[run, mark, leader] += times[mark] - played


@inlined
def _index(cursor: Floats, width: Width) -> float:
    return upper_index(cursor[TOTAL], cursor[PULLS], weight_at(width, cursor[PULLS]))


@inlined
def _falls_below(
    key: State, walk: Walk, cursor: Floats, width: Width, level: float, most: float
) -> bool:
    """The bar is convex on each side of the budget, so the pull across it is made alone."""
    for last in (np.floor(width.budget), np.floor(width.budget) + 1, most):
        if cursor[PULLS] < last and pull_until_below(
            key, walk, cursor, _bar, (width, level), smaller(last, most)
        ):
            return True
    return False


@inlined
def _bar(settings: tuple[Width, float], pulls: float) -> tuple[float, float]:
    return weight_at(settings[0], pulls), settings[1]
