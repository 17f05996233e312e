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
from bounds.sampling.bandits.variates import u64
from bounds.sampling.bandits.walks import reward, walk_of
from bounds.vocabulary.policies.divergence import INDEX, SLOPE, first_leader, forget_index, tangent
from bounds.vocabulary.policies.steps import History


@kernel
def play_by_tangent(
    seeds: Seeds,
    coins: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    memory: Floats,
    strides: Floats,
) -> None:
    coins, work, strides = borrowed(coins), borrowed(work), borrowed(strides)
    history = History(work[TOTAL], work[PULLS], borrowed(memory), (), 0.0, 0.0, 1.0)
    for run in range(len(seeds)):
        state, played = seeds[run], float(len(coins))
        for arm in range(len(coins)):
            state, work[TOTAL, arm] = reward(state, walk_of(coins, arm))
            work[PULLS, arm], memory[SLOPE, arm] = 1, 0
            forget_index(history, arm, 0.0, None)
        for mark in range(len(times)):
            while played < times[mark]:
                level = math.log(played + 1)
                leader = first_leader(history, level)
                room, cost, stretch = _lead(history, leader, level, played + 1)
                limit = smaller(stretch, times[mark] - played)
                walk = walk_of(coins, leader)
                state, steps, gain = coast(state, walk, strides[u64(leader)], room, cost, limit)
                work[TOTAL, leader] += gain
                work[PULLS, leader] += steps
                forget_index(history, leader, 0.0, None)
                played += steps
            copy(pulls[run, mark], work[PULLS])


@inlined
def _lead(history: History, leader: int, level: float, t: float) -> tuple[float, float, float]:
    """The leader's room, the cost of a pull, and the rounds for which these hold."""
    index = history.memory[INDEX, leader]
    if index == math.inf:  # It leads until its first failure.
        return 0.5, 1.0, math.inf
    span = 0.5  # A rise of log(t) in which no rival gains more than half of the lead.
    for arm in range(len(history.pulls)):
        lead, slope = index - tangent(history, arm, level), 2 * history.memory[SLOPE, arm]
        if arm != leader and span * slope > lead:
            span = lead / slope
    rival = 0.0
    for arm in range(len(history.pulls)):
        rival = larger(tangent(history, arm, level + span) if arm != leader else 0.0, rival)
    rival *= 1 + ROUNDING
    if not rival < index:
        return 0.0, 1.0, 1.0
    cost = -math.expm1(-rival)
    ahead = (cost - 1) * math.expm1(rival - index)
    return history.totals[leader] * ahead / (cost + ahead), cost, 1 + np.floor(span * t)
