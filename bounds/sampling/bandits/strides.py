"""Moves a walk to where it first falls to a line, in a few strides and with the exact law."""

import math

import numpy as np

from bounds.sampling.bandits.compiling import Floats, helper, inlined, kernel
from bounds.sampling.bandits.indices import larger, smaller
from bounds.sampling.bandits.variates import State, normal, u64, uniform, word
from bounds.sampling.bandits.walks import Walk, mean_of, reward, rewards, safe_pulls

STRIDE_SIZES = 10  # A coin's strides are up to 1, 3, 7, ... 1023 tosses long.
# A stride ends early below a line that starts this many deviations of its length under the mean
# path, and joins that path at the end.
STRIDE_DIP = 0.6
SHORTEST_STRIDE = 6


@inlined
def coast(
    state: State, walk: Walk, strides: Floats, room: float, cost: float, limit: float
) -> tuple[State, float, float]:
    """Pull until `room`, which gains each reward less `cost`, is gone, or `limit` times.

    Returns the number of pulls, which is at least 1, and the sum of their rewards. A coin with no
    `strides` is tossed singly.
    """
    pulls = total = 0.0
    drift = mean_of(walk) - cost
    while True:
        left = limit - pulls
        is_near = room <= walk.spread if walk.probability < 0 else room <= 0 or len(strides) == 0
        if left < SHORTEST_STRIDE or is_near:
            steps = 1.0
            state, gain = reward(state, walk)
        elif walk.probability < 0:
            state, steps, change = _normal_stride(state, room, drift, walk.spread, left)
            gain = change + cost * steps
        else:
            state, steps, gain = _coin_stride(state, walk, strides, room, drift, left)
        pulls, total, room = pulls + steps, total + gain, room + (gain - cost * steps)
        if room <= 0 or pulls >= limit:
            return state, pulls, total


@helper
def _normal_stride(
    state: State, room: float, drift: float, deviation: float, limit: float
) -> tuple[State, float, float]:
    """Follow a Brownian motion through the walk, up to the first integer time after it hits 0."""
    variance = deviation * deviation * limit
    state, z = normal(state)
    end = room + drift * limit + math.sqrt(variance) * z
    if end > 0:
        state, u = uniform(state)
        if u >= math.exp(-2 * room * end / variance):
            return state, limit, end - room
    # The time after the hit, over the time before it, is the reciprocal of an inverse Gaussian.
    state, z = normal(state)
    ratio, excess = abs(end) / room, z * z * variance / (2 * room * room)
    root = ratio + excess + math.sqrt(excess * (excess + 2 * ratio))
    state, u = uniform(state)
    hit = limit / (1 + (root if u * (root + ratio) <= root else ratio * ratio / root))
    steps = np.ceil(hit)
    state, z = normal(state)
    return state, steps, drift * (steps - hit) + deviation * math.sqrt(steps - hit) * z - room


@inlined
def _coin_stride(
    state: State, walk: Walk, strides: Floats, room: float, drift: float, limit: float
) -> tuple[State, float, float]:
    """Take the longest stride that cannot use up `room` before its last toss."""
    noise = (STRIDE_DIP * walk.spread) ** 2 * walk.probability * (1 - walk.probability)
    falling = room * (-1 / drift if drift < 0 else math.inf)
    length = smaller(smaller(room * room * (1 / noise), falling), limit)
    if length > 8 << STRIDE_SIZES:
        steps = np.floor(smaller(safe_pulls(walk, room, drift), limit))
        if steps > 4 << STRIDE_SIZES:
            state, gain = rewards(state, walk, steps)
            return state, steps, gain
    size = (np.float64(length + 1).view(np.int64) >> 52) - 1023  # The floor of its log2.
    size = u64(smaller(larger(size, 1), STRIDE_SIZES))
    state, bits = word(state)
    slot = u64(1) << size | bits & (u64(1) << size) - u64(1)
    column = u64(1) + u64(2) * u64(np.int64(bits >> u64(11)) * 2.0**-53 >= strides[slot, 0])
    steps = strides[slot, column]
    return state, steps, walk.base * steps + walk.spread * strides[slot, column + u64(1)]


def coin_strides(probability: float) -> Floats:
    """Alias tables for the ends of a coin's strides.

    Rows 2^j to 2^(j + 1) - 1 serve the stride of at most 2^j - 1 tosses, which has 2^j ends. A row
    holds the probability to keep its own end, that end's tosses and heads, and those of its alias.
    """
    table = np.zeros((2 << STRIDE_SIZES, 5))
    for size in range(1, STRIDE_SIZES + 1):
        _tabulate(table[1 << size : 2 << size], probability, np.zeros(2 << size))
    return table


@kernel
def _tabulate(table: Floats, probability: float, masses: Floats) -> None:
    ends = len(table)
    dip = STRIDE_DIP * math.sqrt(probability * (1 - probability) * (ends - 1))
    masses[0], fewest = 1.0, 0  # Walks with fewer heads than this have stopped.
    for tosses in range(1, ends):
        for heads in range(tosses, fewest, -1):
            mass = masses[heads] * (1 - probability) + masses[heads - 1] * probability
            masses[heads] = mass if mass > 1e-100 else 0.0
        masses[fewest] *= 1 - probability
        if fewest - probability * tosses < -dip * (1 - tosses / (ends - 1)):
            table[fewest, 1] = tosses
            fewest += 1
    for heads in range(ends):
        table[heads, 0], table[heads, 2] = masses[heads] * ends, heads
        if heads >= fewest:
            table[heads, 1] = ends - 1
        table[heads, 3], table[heads, 4] = table[heads, 1], heads

    # Fill each row that is short from one that is full, which may leave that one short in turn.
    full = 0
    for first in range(ends):
        short = first
        while table[short, 0] < 1 and short <= first and table[short, 4] == short:
            while full < ends and table[full, 0] < 1:
                full += 1
            if full == ends:
                return
            table[short, 3], table[short, 4] = table[full, 1], full
            table[full, 0] -= 1 - table[short, 0]
            short = full
