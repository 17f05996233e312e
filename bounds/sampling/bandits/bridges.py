"""An arm's walk, fixed by a key but drawn only where it matters.

The totals are drawn first at powers of 2, and then at the midpoint of any stretch in which the
index might fall below a bar. Each draw is seeded by its position, so a search can be undone by
going back to a copy of the cursor. A cursor holds the pulls, the total, and for each j the total at
the next drawn position with j trailing zeros.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from bounds.sampling.bandits.compiling import Floats, helper, inlined
from bounds.sampling.bandits.indices import PULLS, TOTAL, upper_index
from bounds.sampling.bandits.variates import State, first_half, normal, stream, u64
from bounds.sampling.bandits.walks import NEGLIGIBLE, Walk, reward, rewards

AHEAD = 2
CURSOR = AHEAD + 44  # Enough for the longest horizon.

# Takes its settings and an arm's pulls. Gives the weight in the arm's index, and a level for it.
Bar = Callable[[Any, float], tuple[float, float]]


@helper
def open_cursor(key: State, walk: Walk, cursor: Floats) -> None:
    """Put the cursor at the first pull."""
    cursor[PULLS], cursor[TOTAL] = 1, reward(stream(key, 1), walk)[1]
    cursor[AHEAD + 1] = cursor[TOTAL] + reward(stream(key, 2), walk)[1]


@inlined
def _slot(position: int) -> Any:
    """Where a cursor keeps the total at that position."""
    exponent = np.float64(position & -position).view(np.uint64) >> u64(52)
    return exponent - u64(1023 - AHEAD)


@helper
def pull_until_below(
    key: State, walk: Walk, cursor: Floats, bar: Bar, settings: Any, most: float
) -> bool:
    """Move the cursor on until the index is below the bar, and say so, or else to `most` pulls.

    The total at which the index meets the bar must be convex in the pulls, so below its chords.
    """
    position, last, total = int(cursor[PULLS]), int(most), cursor[TOTAL]
    weight, level = bar(settings, cursor[PULLS])
    room = total + math.sqrt(weight * position) - level * position
    noise = NEGLIGIBLE * walk.spread * walk.spread * (0.5 if walk.probability < 0 else 0.125)
    per_head, length, below = 1 / walk.spread, position & -position, False
    while position < last and not below:
        end = position + length
        end_total = cursor[_slot(end)]
        weight, level = bar(settings, float(end))
        end_room = end_total + math.sqrt(weight * end) - level * end
        falls = end_room < walk.spread and upper_index(end_total, float(end), weight) < level
        # A bridge meets a line with probability at most exp(-2*room*end_room/(variance*length)).
        # For coins, Serfling's martingale gives this with a variance of 1/4 and one toss less room.
        if walk.probability < 0:
            heads, clear = 0, room * end_room > noise * length
        else:
            heads = int((end_total - total - walk.base * length) * per_head + 0.5)
            loss = walk.spread * heads - (
                end_room - room
            )  # The room that `length` tails would cost.
            clear = (
                (room * (end_room - walk.spread) > noise * length)
                | (room * length >= (length - heads + 0.01) * loss)
                | (heads == length)
            )
        if (length == 1) | (clear & (end <= last) & (not falls)):
            position, total, room, length, below = end, end_total, end_room, end & -end, falls
            if length == position:
                _, gain = rewards(stream(key, 2 * position), walk, float(position))
                cursor[_slot(2 * position)] = total + gain
        else:
            length >>= 1
            state = stream(key, position + length)
            if walk.probability < 0:
                _, z = normal(state)
                middle = (total + end_total) / 2 + walk.spread * math.sqrt(length / 2) * z
            else:
                heads = first_half(state, 2 * length, heads)
                middle = total + walk.base * length + walk.spread * heads
            cursor[_slot(position + length)] = middle
    cursor[PULLS], cursor[TOTAL] = position, total
    return below
