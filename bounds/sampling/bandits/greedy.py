"""EpsilonGreedy and DecayingGreedy, which explore with probability min(eps, c/t) in round t.

Put a fence between the leader's mean and the others. While the leader is all but certain to stay
above it, only the exploring rounds need playing. While the others are as certain to stay below it,
not even those do.
"""

import math
from typing import Any

import numpy as np

from bounds.sampling.bandits.compiling import Floats, Seeds, borrowed, helper, inlined, kernel
from bounds.sampling.bandits.indices import (
    MEAN,
    PULLS,
    ROUNDING,
    TOTAL,
    copy,
    larger,
    smaller,
    top_two,
)
from bounds.sampling.bandits.variates import State, binomial, exponential, u64, uniform
from bounds.sampling.bandits.walks import NEGLIGIBLE, mean_of, reward, rewards, safe_pulls, walk_of


@kernel
def play_greedy(
    seeds: Seeds, walks: Floats, times: Floats, pulls: Floats, work: Floats, eps: float, c: float
) -> None:
    arms, walks, work = len(walks), borrowed(walks), borrowed(work)
    for run in range(len(seeds)):
        state, played = seeds[run], float(arms)
        for arm in range(u64(arms)):
            state, gain = reward(state, walk_of(walks, arm))
            work[TOTAL, arm], work[PULLS, arm], work[MEAN, arm] = gain, 1, gain
        for mark in range(len(times)):
            while played < times[mark]:
                left = times[mark] - played
                leader, rival = top_two(work[MEAN])
                lead = work[MEAN, leader] - rival
                fence = rival + lead / 3
                safe = _stays_on_side(walks, work, leader, fence, 1.0) if rival < fence else 0.0
                quiet = (
                    _quiet(walks, work, leader, lead, eps) if safe > 64 and c == math.inf else 0.0
                )
                if quiet > 0:
                    rounds = _floor(quiet, left)
                    state, played = _leap(state, walks, work, leader, eps, rounds), played + rounds
                elif safe < 16 + arms:
                    end = played + _floor(32 + 4 * arms + played / 4096, left)
                    state, played = _play_rounds(state, walks, work, eps, c, played, end), end
                else:
                    end = played + _floor(safe, smaller(left, played))
                    state, played = _explore(state, walks, work, leader, fence, eps, c, played, end)
            copy(pulls[run, mark], work[PULLS])


@inlined
def _floor(rounds: float, limit: float) -> float:
    return float(np.floor(smaller(rounds, limit)))


@inlined
def _credit(work: Floats, arm: Any, pulls: float, gain: float) -> float:
    total, count = work[TOTAL, arm] + gain, work[PULLS, arm] + pulls
    work[TOTAL, arm], work[PULLS, arm], work[MEAN, arm] = total, count, total / count
    return float(total / count)


@helper
def _play_rounds(
    state: State, walks: Floats, work: Floats, eps: float, c: float, played: float, end: float
) -> State:
    leader, rival = top_two(work[MEAN])  # From here on, `rival` is at least every other mean.
    while played < end:
        if work[MEAN, leader] <= rival:
            leader, rival = top_two(work[MEAN])
        walk, cost = walk_of(walks, leader), rival + ROUNDING * abs(rival)
        room, steps, gained = work[TOTAL, leader] - cost * work[PULLS, leader], 0.0, 0.0
        while True:
            played += 1
            state, u = uniform(state)
            explores = u < eps and u * played < c
            if explores:
                break
            state, gain = reward(state, walk)
            steps, gained = steps + 1, gained + gain
            if room + gained <= cost * steps or played >= end:
                break
        _credit(work, leader, steps, gained)
        if explores:
            state, u = uniform(state)
            chosen = u64(np.int64(u * len(walks)))
            state, gain = reward(state, walk_of(walks, chosen))
            mean = _credit(work, chosen, 1.0, gain)
            rival = larger(mean if chosen != leader else rival, rival)
    return state


@helper
def _explore(
    state: State,
    walks: Floats,
    work: Floats,
    leader: Any,
    fence: float,
    eps: float,
    c: float,
    played: float,
    end: float,
) -> tuple[State, float]:
    """Play the rounds that pull other arms until one reaches the fence, then settle the leader."""
    rate = smaller(eps, c / (played + 1))
    others = len(walks) - 1
    wait = -1 / math.log1p(-rate * others / len(walks))
    owed = -played
    while True:
        state, calm = exponential(state)
        played += np.floor(calm * wait) + 1
        if not played <= end:
            played = end
            break
        state, u = uniform(state)
        if rate * played > c:  # The rate has decayed since, so thin these rounds out.
            u *= rate * played / c
            if u >= 1:
                continue
        chosen = u64(np.int64(u * others))
        chosen += u64(chosen >= leader)
        state, gain = reward(state, walk_of(walks, chosen))
        owed -= 1
        if _credit(work, chosen, 1.0, gain) >= fence:
            break
    state, gain = rewards(state, walk_of(walks, leader), owed + played)
    _credit(work, leader, owed + played, gain)
    return state, played


@inlined
def _stays_on_side(walks: Floats, work: Floats, arm: Any, fence: float, side: float) -> float:
    """For how many pulls an arm's mean stays above the fence, or with a side of -1 below it."""
    walk, room = walk_of(walks, arm), side * (work[MEAN, arm] - fence) * work[PULLS, arm]
    return safe_pulls(walk, room, side * (mean_of(walk) - fence)) if room > 0 else 0.0


@inlined
def _quiet(walks: Floats, work: Floats, leader: Any, lead: float, eps: float) -> float:
    """For how many rounds no arm crosses a fence, or 0 if they are too few to be worth a leap."""
    share = math.sqrt(eps / len(walks))  # The leader has the steadiest mean, so needs least room.
    fence = work[MEAN, leader] - lead * share / (1 + share)
    fewest = math.inf
    for arm in range(u64(len(walks))):
        safe = math.inf if arm == leader else _stays_on_side(walks, work, arm, fence, -1.0)
        if safe < 2 * NEGLIGIBLE:
            return 0.0
        fewest = smaller(safe, fewest)
    # By Bernstein's inequality, a count with mean x is below (sqrt(x) + sqrt(NEGLIGIBLE))^2.
    explored = (math.sqrt(fewest) - math.sqrt(NEGLIGIBLE)) ** 2
    rounds = _floor(explored * len(walks) / eps, _stays_on_side(walks, work, leader, fence, 1.0))
    return rounds if rounds * eps > 8 * len(walks) else 0.0


@inlined
def _leap(
    state: State, walks: Floats, work: Floats, leader: Any, eps: float, rounds: float
) -> State:
    """Play rounds in which the lead does not change, all at once."""
    state, exploring = binomial(state, rounds, eps)
    greedy = rounds - exploring
    for arm in range(u64(len(walks))):
        state, steps = binomial(state, exploring, 1 / (len(walks) - np.int64(arm)))
        exploring -= steps
        steps += greedy if arm == leader else 0.0
        state, gain = rewards(state, walk_of(walks, arm), steps)
        _credit(work, arm, steps, gain)
    return state
