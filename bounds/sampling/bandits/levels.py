"""UCB(delta) and Greedy without playing the rounds.

An arm's index depends on its own pulls alone. So at any moment each arm has been pulled until its
index first fell below a common level, and the leader has the other rounds. We bisect on that level.

Each arm's walk is fixed by the seed but drawn lazily: first at powers of 2, then at the midpoint of
any stretch in which the index might fall below the level. A row of `cursors` holds an arm's pulls,
total and index, and then for each j the total at the next drawn point with j trailing zeros.
"""

import math
from typing import Any

import numpy as np

from bounds.sampling.bandits.compiling import Floats, helper, inlined, kernel
from bounds.sampling.bandits.draws import State, first_half, normal, u64, word
from bounds.sampling.bandits.indices import upper_index
from bounds.sampling.bandits.leaders import record, top_two
from bounds.sampling.bandits.walks import NEGLIGIBLE, Walk, mean_of, rewards, walk_of

PULLS, TOTAL, INDEX, AHEAD = range(4)
CURSOR = AHEAD + 54


@kernel
def play_by_level(
    seeds: Any,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    cursors: Floats,
    guesses: Floats,
    weight: float,
) -> None:
    """`guesses[mark]` is a level that is likely at that time, and how far off it may be."""
    arms, indices = len(walks), work[0]
    settled, trial = cursors[0], cursors[1]
    for run in range(len(seeds)):
        for arm in range(arms):
            key, walk = _key(seeds[run], arm), walk_of(walks, arm)
            _, total = rewards(_key(key, 1), walk, 1.0)
            _, second = rewards(_key(key, 2), walk, 1.0)
            cursor = settled[arm]
            cursor[PULLS], cursor[TOTAL], cursor[AHEAD + 1] = 1, total, total + second
            cursor[INDEX] = indices[arm] = upper_index(total, 1.0, weight)
        played = float(arms)
        for mark in range(len(times)):
            level, step = guesses[mark, 0], guesses[mark, 1]
            too_low, fitted, misses = -math.inf, False, 0
            while True:
                leader, rival = top_two(indices)
                # Once the bisection has little to gain, the leader alone takes a turn.
                alone = level >= rival or (misses > 4 and fitted)
                if alone:
                    level = rival
                    for arm in range(leader):
                        level = np.nextafter(rival, math.inf) if indices[arm] == rival else level
                left = times[mark] - played
                for turn in range(arms):
                    arm = np.int64(leader) if alone else np.int64(work[1, turn])
                    if indices[arm] >= level and left >= 0 and (turn == 0 or not alone):
                        record(trial[arm], settled[arm])
                        key, walk = _key(seeds[run], arm), walk_of(walks, arm)
                        left -= _pull_until_below(key, walk, trial[arm], weight, level, left)
                if left >= 0:
                    for arm in range(arms):
                        if (arm == leader) if alone else indices[arm] >= level:
                            record(settled[arm], trial[arm])
                            indices[arm] = settled[arm, INDEX]
                    played, fitted, misses = times[mark] - left, True, 0
                elif alone:
                    break
                else:
                    too_low, misses = level, misses + 1
                _, rival = top_two(indices)
                halfway = (too_low + rival) / 2
                if too_low == -math.inf:
                    level = (level if level < rival else rival) - step
                elif fitted or halfway < too_low + step:
                    level = halfway
                else:
                    level = too_low + step
                step *= 2
            for arm in range(arms):
                pulls[run, mark, arm] = settled[arm, PULLS]
            pulls[run, mark, leader] += times[mark] - played


@inlined
def _key(parent: State, number: int) -> State:
    """The seed of a stream of its own for each number."""
    return word(parent + u64(number) * u64(0x9E3779B97F4A7C15))[1]


@inlined
def _slot(position: int) -> Any:
    """Where a cursor keeps the total at that position."""
    exponent = np.float64(position & -position).view(np.uint64) >> u64(52)
    return exponent - u64(1023 - AHEAD)


@helper
def _pull_until_below(
    key: State, walk: Walk, cursor: Floats, weight: float, level: float, budget: float
) -> float:
    """Move the cursor to the first pull whose index is below `level`, and count the pulls.

    The count is only known to be above `budget` if it is.
    """
    start, total = cursor[PULLS], cursor[TOTAL]
    position, last = int(start), int(start + budget)
    length = position & -position
    # The total at which the index equals the level is convex in the pulls, so below its chords.
    room = total + math.sqrt(weight * start) - level * start
    rounding = 1e-13 * (abs(level) * last + math.sqrt(weight * last))
    noise = NEGLIGIBLE * walk.spread * walk.spread * (0.5 if walk.chance < 0 else 0.125)
    per_head = 1 / walk.spread
    while position < last:
        end = position + length
        end_total = cursor[_slot(end)]
        end_room = end_total + math.sqrt(weight * end) - level * end
        below = end_room <= rounding and upper_index(end_total, float(end), weight) < level
        if walk.chance < 0:
            heads, clear = 0, room * end_room > noise * length
        else:
            heads = int((end_total - total - walk.base * length) * per_head + 0.5)
            clear = (
                (room * (end_room - walk.spread) > noise * length)
                | (room >= (length - heads + 0.01) * (level - walk.base) + rounding * (level != 0))
                | (heads == length)
            )
        if (length == 1) | (clear & (not below)):
            position, total, room, length = end, end_total, end_room, end & -end
            if length == position:
                _, gain = rewards(_key(key, 2 * position), walk, float(position))
                cursor[_slot(2 * position)] = total + gain
            if below:
                cursor[PULLS], cursor[TOTAL] = position, total
                cursor[INDEX] = upper_index(total, float(position), weight)
                return float(position - start)
        else:
            length >>= 1
            state = _key(key, position + length)
            if walk.chance < 0:
                _, z = normal(state)
                middle = (total + end_total) / 2 + walk.spread * math.sqrt(length / 2) * z
            else:
                heads = first_half(state, 2 * length, heads)
                middle = total + walk.base * length + walk.spread * heads
            cursor[_slot(position + length)] = middle
    return budget + 1
