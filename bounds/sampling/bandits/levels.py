"""UCB(delta) and Greedy without playing the rounds.

An arm's index depends on its own pulls alone. So at any moment each arm has been pulled until its
index first fell below a common level, and the leader has the other rounds. We bisect on that level.
"""

import math
from typing import Any

import numpy as np

from bounds.sampling.bandits.bridges import open_cursor, pull_until_below
from bounds.sampling.bandits.compiling import Floats, Seeds, inlined, kernel
from bounds.sampling.bandits.indices import PULLS, TOTAL, copy, top_two, upper_index
from bounds.sampling.bandits.variates import stream
from bounds.sampling.bandits.walks import walk_of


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
    weight: float,
) -> None:
    """`guesses[mark]` is the likely level and its likely error. `order` has the best arms first."""
    indices, settled, trial = work[0], cursors[0], cursors[1]
    for run in range(len(seeds)):
        for arm in range(len(walks)):
            open_cursor(stream(seeds[run], arm), walk_of(walks, arm), settled[arm])
            indices[arm] = upper_index(settled[arm, TOTAL], 1.0, weight)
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
                        fell = pull_until_below(key, walk, cursor, _fixed, (weight, level), most)
                        left = most - cursor[PULLS] if fell else -1.0
                if left >= 0:
                    for arm in order:
                        if arm == leader if alone else indices[arm] >= level:
                            copy(settled[arm], trial[arm])
                            indices[arm] = upper_index(trial[arm, TOTAL], trial[arm, PULLS], weight)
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
def _fixed(settings: tuple[float, float], _pulls: float) -> tuple[float, float]:
    return settings
