"""The sum of an arm's rewards as a random walk, and how to move it many pulls at a time.

The fast paths serve arms that are normal or take at most two values.
"""

import math
from typing import NamedTuple

import numpy as np

from bounds.sampling.bandits.compiling import Floats, helper, inlined, kernel
from bounds.sampling.bandits.draws import State, binomial, exponential, normal, u64, uniform, word

# A stretch is skipped if the chance that anything happens in it is below exp(-NEGLIGIBLE).
NEGLIGIBLE = 42.0

STRIDE_SIZES = 10  # A coin's strides are up to 1, 3, 7, ... 1023 tosses long.
STRIDE_DIP = 1.0  # A stride ends early at a dip of this many deviations of its whole length.
SHORTEST_STRIDE = 6


class Walk(NamedTuple):
    """A reward is `base + spread*x`, with x standard normal or else Bernoulli(chance)."""

    base: float
    spread: float
    chance: float  # Negative for a normal arm.


@inlined
def walk_of(walks: Floats, arm: int) -> Walk:
    return Walk(walks[u64(arm), 0], walks[u64(arm), 1], walks[u64(arm), 2])


@inlined
def mean_of(walk: Walk) -> float:
    return walk.base if walk.chance < 0 else walk.base + walk.spread * walk.chance


@inlined
def reward(state: State, walk: Walk) -> tuple[State, float]:
    if walk.chance < 0:
        state, x = normal(state)
    else:
        state, u = uniform(state)
        x = 1.0 * (u < walk.chance)
    return state, walk.base + walk.spread * x


@helper
def rewards(state: State, walk: Walk, pulls: float) -> tuple[State, float]:
    """The sum of that many rewards."""
    if walk.chance < 0:
        state, x = normal(state)
        x *= math.sqrt(pulls)
    else:
        state, x = binomial(state, pulls, walk.chance)
    return state, walk.base * pulls + walk.spread * x


@inlined
def steps_within(room: float, noise: float, fall: float) -> float:
    """A number of steps s for which sqrt(noise*s) + fall*s is less than `room`."""
    return room * room / (noise + (2 * fall * room if fall > 0 else 0.0))


@inlined
def safe_pulls(walk: Walk, room: float, drift: float) -> float:
    """For how many pulls the walk, with that drift, is all but certain not to lose `room`."""
    proxy = walk.spread * walk.spread * (1.0 if walk.chance < 0 else 0.25)  # Hoeffding's lemma.
    if 2 * room * drift >= NEGLIGIBLE * proxy:
        return math.inf
    return steps_within(room, 2 * NEGLIGIBLE * proxy, -drift)


@inlined
def coast(
    state: State, walk: Walk, strides: Floats, room: float, cost: float, limit: float
) -> tuple[State, float, float]:
    """Pull until `room`, which gains each reward less `cost`, is gone, or `limit` times.

    Returns the number of pulls, which is at least 1, and the sum of their rewards.
    """
    pulls = total = 0.0
    drift = mean_of(walk) - cost
    while True:
        left = limit - pulls
        if left < SHORTEST_STRIDE or room <= (walk.spread if walk.chance < 0 else 0.0):
            steps = 1.0
            state, gain = reward(state, walk)
        elif walk.chance < 0:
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
    """Follow a Brownian motion through the walk, up to the first whole time after it hits 0."""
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
    noise = (STRIDE_DIP * walk.spread) ** 2 * walk.chance * (1 - walk.chance)
    length = steps_within(room, noise, -drift)
    length = length if length < limit else limit
    if length > 4 << STRIDE_SIZES or len(strides) == 0:
        steps = safe_pulls(walk, room, drift)
        steps = np.floor(steps) if steps < limit else limit
        if steps > 4 * (len(strides) + SHORTEST_STRIDE):
            state, gain = rewards(state, walk, steps)
            return state, steps, gain
        if len(strides) == 0:
            state, gain = reward(state, walk)
            return state, 1.0, gain
    size = np.float64(length + 1).view(np.int64) // 2**52 - 1023  # The floor of its log2.
    size = u64(1 if size < 1 else size if size < STRIDE_SIZES else STRIDE_SIZES)
    state, bits = word(state)
    slot = u64(1) << size | bits & (u64(1) << size) - u64(1)
    column = u64(1) + u64(2) * u64(np.int64(bits >> u64(11)) * 2.0**-53 >= strides[slot, 0])
    steps = strides[slot, column]
    return state, steps, walk.base * steps + walk.spread * strides[slot, column + u64(1)]


def coin_strides(chance: float) -> Floats:
    """Alias tables for the ends of a coin's strides.

    Rows 2^j to 2^(j + 1) - 1 serve the stride of at most 2^j - 1 tosses, which has 2^j ends. A row
    holds the chance to keep its own end, that end's tosses and heads, and those of its alias.
    """
    table = np.zeros((2 << STRIDE_SIZES, 5))
    for size in range(1, STRIDE_SIZES + 1):
        _tabulate(table[1 << size : 2 << size], chance, np.zeros(2 << size))
    return table


@kernel
def _tabulate(table: Floats, chance: float, masses: Floats) -> None:
    ends = len(table)
    dip = STRIDE_DIP * math.sqrt(chance * (1 - chance) * (ends - 1))
    masses[0], fewest = 1.0, 0  # Walks with fewer heads than this have stopped.
    for tosses in range(1, ends):
        for heads in range(tosses, fewest, -1):
            mass = masses[heads] * (1 - chance) + masses[heads - 1] * chance
            masses[heads] = mass if mass > 1e-100 else 0.0
        masses[fewest] *= 1 - chance
        if fewest - chance * tosses < -dip:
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
