"""An index by divergence on coins, by runs of the leader.

Over a stretch of rounds, the tangents keep every other index below a level. The pairs (p, q) within
a divergence form a convex set that holds (0, 0). So a leader with the index q at the mean p stays
above the level while its mean is above p*level/q, and more pulls only ease that.
"""

import math

import numpy as np

from bounds.sampling.bandits.compiling import Floats, Seeds, borrowed, inlined, kernel
from bounds.sampling.bandits.indices import PULLS, ROUNDING, TOTAL, copy, larger, smaller
from bounds.sampling.bandits.strides import coast
from bounds.sampling.bandits.variates import State, toss, u64
from bounds.sampling.bandits.walks import Walk, reward, walk_of
from bounds.vocabulary.policies.divergence import (
    INDEX,
    SLOPE,
    first_leader,
    forget_index,
    renew,
    tangent,
)
from bounds.vocabulary.policies.steps import History

FEW = 16.0  # With room for fewer tails than this, an exact test beats the straight line.
_COUNTS = np.arange(1 << 16).clip(1)
ENTROPIES = -_COUNTS * np.log(_COUNTS)


@kernel
def play_by_tangent(
    seeds: Seeds,
    coins: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    memory: Floats,
    strides: Floats,
    entropies: Floats,
) -> None:
    entropies = borrowed(entropies)
    coins, work, strides = borrowed(coins), borrowed(work), borrowed(strides)
    history = History(work[TOTAL], work[PULLS], borrowed(memory), (), 0.0, 0.0, 1.0)
    for run in range(len(seeds)):
        state, played, leader = seeds[run], float(len(coins)), 0
        for arm in range(len(coins)):
            state, work[TOTAL, arm] = reward(state, walk_of(coins, arm))
            work[PULLS, arm], memory[SLOPE, arm] = 1, 0
            forget_index(history, arm, 0.0, None)
        for mark in range(len(times)):
            while played < times[mark]:
                level = math.log(played + 1)
                renew(history, leader, level)
                leader, rival = first_leader(history, level)
                room, cost, stretch = _lead(history, leader, rival, level, played + 1)
                limit = smaller(stretch, times[mark] - played)
                walk = walk_of(coins, leader)
                total, count = work[TOTAL, leader], work[PULLS, leader]
                if room < FEW and count + limit < len(entropies) and 0 < cost < 1:
                    state, steps, gain = _pull_singly(
                        state, walk, entropies, total, count, cost, level, limit
                    )
                else:
                    state, steps, gain = coast(state, walk, strides[u64(leader)], room, cost, limit)
                work[TOTAL, leader] += gain
                work[PULLS, leader] += steps
                played += steps
            copy(pulls[run, mark], work[PULLS])


@inlined
def _pull_singly(
    state: State,
    walk: Walk,
    entropies: Floats,
    total: float,
    count: float,
    rival: float,
    level: float,
    limit: float,
) -> tuple[State, float, float]:
    """Pull while the divergence from the leader's mean to the rival's index is under the level."""
    per_head, per_tail = -math.log(rival), -math.log(1 - rival)
    heads, tosses, last = np.int64(total), np.int64(count), np.int64(count + limit)
    while True:
        state, is_head = toss(state, walk.probability)
        heads, tosses = heads + is_head, tosses + 1
        entropy = entropies[u64(heads)] + entropies[u64(tosses - heads)] - entropies[u64(tosses)]
        divergence = heads * per_head + (tosses - heads) * per_tail - entropy
        if ((divergence >= level - 1e-9) & (heads < rival * tosses)) | (tosses >= last):
            return state, tosses - count, heads - total


@inlined
def _lead(
    history: History, leader: int, rival: float, level: float, t: float
) -> tuple[float, float, float]:
    """The leader's room, the cost of a pull, and the rounds for which these hold."""
    index = history.memory[INDEX, leader]
    if index == math.inf:  # It leads until its first failure.
        return 0.5, 1.0, math.inf
    if not rival < index:
        return 0.0, 1.0, 1.0
    span = 0.5  # A rise of log(t) in which no rival gains more than half of the lead.
    for arm in range(len(history.pulls)):
        lead, slope = index - tangent(history, arm, level), 2 * history.memory[SLOPE, arm]
        if arm != leader and span * slope > lead:
            span = lead / slope
    for arm in range(len(history.pulls) if span * t >= 1 else 0):
        rival = larger(tangent(history, arm, level + span) if arm != leader else 0.0, rival)
    rival *= 1 + ROUNDING
    if not rival < index:
        return 0.0, 1.0, 1.0
    cost = -math.expm1(-rival)
    ahead = (cost - 1) * math.expm1(rival - index)
    return history.totals[leader] * ahead / (cost + ahead), cost, 1 + np.floor(span * t)
