"""Fast paths that follow the leader for as long as it surely leads, and only then compare arms.

Each kernel fills `pulls[run, mark, arm]` with the pulls after `times[mark]` rounds, none of which
is within the opening pulls. `work` is scratch space, with a column for each arm.
"""

import math
from typing import Any

import numpy as np

from bounds.sampling.bandits.compiling import Floats, helper, inlined, kernel
from bounds.sampling.bandits.draws import State, binomial, exponential, u64, uniform
from bounds.sampling.bandits.indices import SCALES, upper_index
from bounds.sampling.bandits.walks import (
    NEGLIGIBLE,
    coast,
    mean_of,
    reward,
    rewards,
    safe_pulls,
    walk_of,
)

ROUNDING = 1e-14  # A leader that is ahead by less than this share is compared afresh.
SEASONED = 256  # From this many pulls on, the boundary of a UCB1 leader is nearly straight.


@inlined
def top_two(values: Floats) -> tuple[Any, float]:
    """The first place that holds the largest value, and the largest of the other values."""
    leader, best, rival = u64(0), values[0], -math.inf
    for arm in range(u64(1), u64(len(values))):
        value = values[arm]
        leader = arm if value > best else leader
        lesser = best if best < value else value
        rival = lesser if lesser > rival else rival
        best = value if value > best else best
    return leader, rival


@inlined
def record(target: Floats, source: Floats) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@kernel
def play_ucb(
    seeds: Any, walks: Floats, times: Floats, pulls: Floats, work: Floats, weight: float
) -> None:
    """UCB with the bonus sqrt(weight/pulls). A weight of 0 gives Greedy."""
    totals, counts, indices = work[0], work[1], work[2]
    for run in range(len(seeds)):
        state, played = seeds[run], float(len(walks))
        for arm in range(len(walks)):
            state, totals[arm] = reward(state, walk_of(walks, arm))
            counts[arm], indices[arm] = 1, upper_index(totals[arm], 1.0, weight)
        for mark in range(len(times)):
            while played < times[mark]:
                leader, rival = top_two(indices)
                walk, total, count = walk_of(walks, leader), totals[leader], counts[leader]
                others = played - count
                most = times[mark] - others
                while True:
                    state, gain = reward(state, walk)
                    total, count = total + gain, count + 1
                    index = upper_index(total, count, weight)
                    if index <= rival or count >= most:
                        break
                totals[leader], counts[leader], indices[leader] = total, count, index
                played = others + count
            record(pulls[run, mark], counts)


@inlined
def _scale(played: float, scales: Floats) -> float:
    """sqrt(2*log(t)) in the next round."""
    return scales[u64(played)] if played < len(scales) else math.sqrt(2 * math.log(played + 1))


@kernel
def play_ucb1(
    seeds: Any,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    strides: Floats,
    scales: Floats,
    unit: float,
) -> None:
    totals, counts, means, widths, indices = work[0], work[1], work[2], work[3], work[4]
    for run in range(len(seeds)):
        state, played, widest = seeds[run], float(len(walks)), unit
        for arm in range(len(walks)):
            state, totals[arm] = reward(state, walk_of(walks, arm))
            counts[arm], means[arm], widths[arm] = 1, totals[arm], unit
        for mark in range(len(times)):
            while played < times[mark]:
                scale = _scale(played, scales)
                leader, best, rival = u64(0), -math.inf, -math.inf
                for arm in range(u64(len(walks))):
                    value = means[arm] + scale * widths[arm]
                    leader = arm if value > best else leader
                    lesser = best if best < value else value
                    rival = lesser if lesser > rival else rival
                    best = value if value > best else best
                walk, total, count = walk_of(walks, leader), totals[leader], counts[leader]
                others = played - count
                most = times[mark] - others
                rise = 1 / (played * scale)  # The scale grows by less than this in a round.
                rival += ROUNDING * (abs(rival) + scale * unit)
                if count < SEASONED:
                    while True:
                        state, gain = reward(state, walk)
                        total, count, rival = total + gain, count + 1, rival + rise * widest
                        if (
                            total + scale * unit * math.sqrt(count) <= rival * count
                            or count >= most
                        ):
                            break
                else:
                    room = (best - rival) * count
                    fall = abs(rival - mean_of(walk))
                    span = np.floor(count / 16)
                    guess = np.floor(2 * (room + 2 * walk.spread) / fall) + 1
                    span = guess if guess < span else span
                    span = most - count if most - count < span else span
                    later, far = rival, scale + rise * span
                    for arm in range(u64(len(walks))):
                        value = means[arm] + far * widths[arm] if arm != leader else later
                        later = value if value > later else later
                    # The total at which the leader falls behind is convex in time: use its chord.
                    needed = later * (count + span) - scale * unit * math.sqrt(count + span)
                    cost = (needed - (total - room)) / span
                    state, steps, gain = coast(state, walk, strides[leader], room, cost, span)
                    total, count = total + gain, count + steps
                totals[leader], counts[leader], played = total, count, others + count
                means[leader], widths[leader] = total / count, unit / math.sqrt(count)
            record(pulls[run, mark], counts)


@kernel
def play_greedy(
    seeds: Any,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    strides: Floats,
    eps: float,
    c: float,
) -> None:
    """Explore with probability min(eps, c/t) in round t, and else pull the best mean."""
    totals, counts, means = work[0], work[1], work[2]
    arms = len(walks)
    wait = -1 / math.log1p(-eps)
    for run in range(len(seeds)):
        state, played = seeds[run], float(arms)
        for arm in range(arms):
            state, totals[arm] = reward(state, walk_of(walks, arm))
            counts[arm], means[arm] = 1, totals[arm]
        leader, rival = top_two(means)  # From here on `rival` is at least every other mean.
        next_leap = 256.0 * arms if c == math.inf else math.inf
        for mark in range(len(times)):
            while played < times[mark]:
                if played >= next_leap:
                    state, rounds = _leap(state, walks, work, eps, times[mark] - played)
                    played += rounds
                    next_leap = played if rounds else played * 1.02 + 64 * arms
                    leader, rival = top_two(means)
                    continue
                # Wait for a round that would explore at today's rate, and thin those as it decays.
                rate = eps
                if c < eps * (played + 1):
                    rate = c / (played + 1)
                state, calm = exponential(state)
                calm *= wait if rate == eps else -1 / math.log1p(-rate)
                until = played + np.floor(calm)
                explores = until < times[mark]
                until = until if explores else times[mark]
                state, u = uniform(state)
                if explores and c < rate * (until + 1):
                    u *= rate * (until + 1) / c
                    explores = u < 1
                    until += not explores
                while played < until:
                    if means[leader] <= rival:
                        leader, rival = top_two(means)
                    total, count = totals[leader], counts[leader]
                    cost = rival + ROUNDING * abs(rival)
                    state, steps, gain = coast(
                        state,
                        walk_of(walks, leader),
                        strides[leader],
                        total - cost * count,
                        cost,
                        until - played,
                    )
                    totals[leader], counts[leader] = total + gain, count + steps
                    means[leader], played = (total + gain) / (count + steps), played + steps
                if explores:
                    chosen = u64(np.int64(u * arms))
                    state, gain = reward(state, walk_of(walks, chosen))
                    totals[chosen] += gain
                    counts[chosen] += 1
                    means[chosen], played = totals[chosen] / counts[chosen], played + 1
                    mean = means[chosen] if chosen != leader else rival
                    rival = mean if mean > rival else rival
            record(pulls[run, mark], counts)


@helper
def _leap(
    state: State, walks: Floats, work: Floats, eps: float, limit: float
) -> tuple[State, float]:
    """Play a block of rounds at once, if the lead is all but certain not to change in it."""
    totals, counts, means = work[0], work[1], work[2]
    arms = len(walks)
    leader, rival = top_two(means)
    # The leader has the most pulls and so the steadiest mean: put the fence near it.
    share = math.sqrt(eps / arms)
    fence = means[leader] - (means[leader] - rival) * share / (1 + share)
    rounds = limit
    for arm in range(u64(arms)):
        walk, side = walk_of(walks, arm), 1.0 if arm == leader else -1.0
        room = side * (means[arm] - fence) * counts[arm]
        safe = safe_pulls(walk, room, side * (mean_of(walk) - fence)) if room > 0 else 0.0
        if arm != leader:  # By Bernstein's inequality, it gets fewer pulls in this many rounds.
            root = math.sqrt(safe) - math.sqrt(NEGLIGIBLE)
            safe = root * root * arms / eps if root > 0 else 0.0
        rounds = np.floor(safe) if safe < rounds else rounds
    if rounds < 32 * arms:
        return state, 0.0
    state, exploring = binomial(state, rounds, eps)
    greedy = rounds - exploring
    for arm in range(u64(arms)):
        state, steps = binomial(state, exploring, 1 / (arms - np.int64(arm)))
        exploring -= steps
        steps += greedy if arm == leader else 0.0
        state, gain = rewards(state, walk_of(walks, arm), steps)
        totals[arm] += gain
        counts[arm] += steps
        means[arm] = totals[arm] / counts[arm]
    return state, rounds
