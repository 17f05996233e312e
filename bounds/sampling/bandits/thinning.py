"""Posterior sampling without drawing most of the scores.

Fix a level between the leader and the other arms. The leader is pulled in any round in which no
score is on the wrong side of it. Each arm's such rounds are rare, so they are found by thinning a
process of a constant rate. The leader's rate holds while its mean stays above a fence.
"""

import math
from typing import Any

import numpy as np

from bounds.sampling.bandits.compiling import Floats, Seeds, borrowed, helper, inlined, kernel
from bounds.sampling.bandits.indices import PULLS, TOTAL, copy, larger, smaller, top_two
from bounds.sampling.bandits.posteriors import (
    ROWS,
    Posteriors,
    deviation,
    draw_on_side,
    normal_draw,
    odds_draw,
    record,
    tail_bound,
    tail_draw,
)
from bounds.sampling.bandits.strides import coast
from bounds.sampling.bandits.variates import State, exponential, u64
from bounds.sampling.bandits.walks import reward, walk_of

RATE, NEXT = ROWS, ROWS + 1  # The last rows of `work`: of an arm's rare rounds, and the next one.
SLACK = 0.3  # The fence is under the leader's mean by this share of its way on to the level.
HIGHEST_RATE = 0.5


@kernel
def play_by_thinning(
    seeds: Seeds,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    strides: Floats,
    is_beta: bool,
    unit: float,
) -> None:
    walks, strides = borrowed(walks), borrowed(strides)
    laws = Posteriors(borrowed(work), is_beta, unit)
    for run in range(len(seeds)):
        state, opening = seeds[run], 0.0 if is_beta else 1.0
        for arm in range(len(walks)):
            state, gain = reward(state, walk_of(walks, arm))
            record(laws, arm, gain * opening, opening)
        played = opening * len(walks)
        for mark in range(len(times)):
            while played < times[mark]:
                leader, level, fence = _plan(laws)
                if level < fence:
                    end = smaller(np.floor(1.25 * played) + 64, times[mark])
                    state, played = _skip(
                        state, laws, walks, strides[leader], leader, level, fence, played, end
                    )
                else:
                    rounds = smaller(np.floor(played / 8) + 64, times[mark] - played)
                    state, played = _play_rounds(state, laws, walks, int(rounds)), played + rounds
            copy(pulls[run, mark], work[PULLS])


@helper
def _play_rounds(state: State, laws: Posteriors, walks: Floats, rounds: int) -> State:
    state, luck = exponential(state)
    for _ in range(rounds):
        chosen, best = u64(0), -math.inf
        if laws.is_beta:
            for arm in range(u64(len(walks))):
                state, odds, luck = odds_draw(state, laws.work, arm, luck)
                chosen, best = arm if odds > best else chosen, larger(odds, best)
        else:
            for arm in range(u64(len(walks))):
                state, score = normal_draw(state, laws.work, arm)
                chosen, best = arm if score > best else chosen, larger(score, best)
        state = _pull(state, laws, walks, chosen)
    return state


@inlined
def _pull(state: State, laws: Posteriors, walks: Floats, arm: Any) -> State:
    state, gain = reward(state, walk_of(walks, arm))
    record(laws, arm, laws.work[TOTAL, arm] + gain, laws.work[PULLS, arm] + 1)
    return state


@helper
def _plan(laws: Posteriors) -> tuple[Any, float, float]:
    """The leader, the level and the fence, with the rates set. They are NaN if it would not pay."""
    work, arms = laws.work, u64(laws.work.shape[1])
    leader = top_two(work[PULLS])[0]
    pulls, spread = work[PULLS, leader], deviation(laws, leader)
    mean, z = work[TOTAL, leader] / pulls, 8.0  # The deviations from the fence to the level.
    for arm in range(arms):
        gap = mean - work[TOTAL, arm] / work[PULLS, arm]
        apart = gap / ((1 + SLACK) * spread + deviation(laws, arm))
        if arm != leader:
            if not apart > 1:
                return leader, math.nan, math.nan
            z = smaller(apart, z)
    fence, level = mean - SLACK * z * spread, mean - (1 + SLACK) * z * spread
    if not (laws.is_beta <= pulls * (fence - level) and fence < mean):
        return leader, math.nan, math.nan
    for arm in range(arms):
        centre = fence if arm == leader else work[TOTAL, arm] / work[PULLS, arm]
        work[RATE, arm] = tail_bound(laws, centre, work[PULLS, arm], level)
    worthwhile = arms / (30 if laws.is_beta else 40)  # A rare round costs about so many scores.
    pays = work[RATE].sum() < worthwhile and work[RATE].max() < HIGHEST_RATE
    return leader, level if pays else math.nan, fence


@inlined
def _schedule(state: State, work: Floats, arm: Any, played: float) -> State:
    state, calm = exponential(state)
    work[NEXT, arm] = played + 1 + np.floor(calm / -math.log1p(-work[RATE, arm] - 1e-300))
    return state


@helper
def _skip(
    state: State,
    laws: Posteriors,
    walks: Floats,
    strides: Floats,
    leader: Any,
    level: float,
    fence: float,
    played: float,
    end: float,
) -> tuple[State, float]:
    """Play until `end`, or until a rate no longer holds. Returns the rounds played."""
    work, walk = laws.work, walk_of(walks, leader)
    for arm in range(len(walks)):
        state = _schedule(state, work, arm, played)
    while played < end:
        total, pulls = work[TOTAL, leader], work[PULLS, leader]
        room, calm = total - fence * pulls, smaller(work[NEXT].min() - 1, end) - played
        if not room > 0:
            break
        if calm > 0:
            state, steps, gain = coast(state, walk, strides, room, fence, calm)
            record(laws, leader, total + gain, pulls + steps)
            played += steps
            continue
        played += 1
        state, arm = _rare_round(state, laws, leader, level, played)
        state = _pull(state, laws, walks, arm)
        if arm != leader:
            mean = work[TOTAL, arm] / work[PULLS, arm]
            work[RATE, arm] = tail_bound(laws, mean, work[PULLS, arm], level)
            if not (mean < level and work[RATE, arm] < HIGHEST_RATE):
                break
            state = _schedule(state, work, arm, played)
    return state, played


@inlined
def _rare_round(
    state: State, laws: Posteriors, leader: Any, level: float, t: float
) -> tuple[State, Any]:
    """The arm of a round in which some score may be on the wrong side."""
    work, arms = laws.work, u64(laws.work.shape[1])
    rival, best, own = leader, -math.inf, math.nan
    for arm in range(arms):
        if work[NEXT, arm] == t:
            state, score = tail_draw(state, laws, arm, level, work[RATE, arm])
            state = _schedule(state, work, arm, t)
            if arm == leader:
                own = score
            elif score > best:
                rival, best = arm, score
    if rival != leader and math.isnan(own):
        state, own = draw_on_side(state, laws, leader, level, True)
    elif rival == leader and not math.isnan(own):
        for arm in range(arms):
            if arm != leader:
                state, score = draw_on_side(state, laws, arm, level, False)
                rival, best = arm if score > best else rival, larger(score, best)
    return state, rival if best > own else leader
