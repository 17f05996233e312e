"""UCB1 by runs of the leader: the arms are compared only when it may have lost the lead."""

import math
from typing import Any, NamedTuple

import numpy as np

from bounds.sampling.bandits.compiling import (
    Floats,
    Seeds,
    borrowed,
    helper,
    inlined,
    kernel,
    likely,
)
from bounds.sampling.bandits.indices import (
    MEAN,
    PULLS,
    ROUNDING,
    TOTAL,
    WIDTH,
    copy,
    larger,
    record,
    smaller,
    stays_above,
    top_two,
)
from bounds.sampling.bandits.strides import coast
from bounds.sampling.bandits.variates import State, u64
from bounds.sampling.bandits.walks import Walk, mean_of, reward, walk_of

_COUNTS = np.arange(1 << 16).clip(1)
EARLY = np.array([np.sqrt(2 * np.log(_COUNTS)), 1 / np.sqrt(_COUNTS)])  # Tables, for speed.


class Lead(NamedTuple):
    arm: Any
    room: float  # By how much its total is more than it needs.
    rival: float  # A little more than the largest index of the other arms.
    scale: float  # sqrt(2*log(t)).
    growth: float  # The scale grows by less than this in a round.


@kernel
def play_leaders(
    seeds: Seeds,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    strides: Floats,
    early: Floats,
    seasoned: float,
    unit: float,
) -> None:
    """A leader may coast once it has `seasoned` pulls. A coin then needs its row of `strides`."""
    arms, work, strides = u64(len(walks)), borrowed(work), borrowed(strides)
    walks, early = borrowed(walks), borrowed(early)
    patience = 24.0 + arms  # Single pulls that cost about as much as setting out to coast.
    for run in range(len(seeds)):
        state, played, persistent = seeds[run], float(arms), arms
        for arm in range(arms):
            state, gain = reward(state, walk_of(walks, arm))
            record(work, arm, gain, 1.0, 1.0, unit)
        widest, stale_from = unit, 0.0  # Widths only shrink, so an old maximum is still a bound.
        for mark in range(len(times)):
            while played < times[mark]:
                if played > stale_from:
                    widest, stale_from = work[WIDTH, top_two(work[WIDTH])[0]], 1.25 * played
                lead = _lead(work, played, early, unit)
                walk = walk_of(walks, lead.arm)
                total, count = work[TOTAL, lead.arm], work[PULLS, lead.arm]
                others, left = played - count, times[mark] - played
                if likely(count < seasoned) or (
                    lead.arm != persistent and lead.room < 4 * walk.spread
                ):
                    stop = smaller(larger(count + patience, seasoned), count + left)
                    weight, rival = (lead.scale * unit) ** 2, lead.rival
                    while True:
                        state, gain = reward(state, walk)
                        total, count = total + gain, count + 1
                        rival += lead.growth * widest
                        if not stays_above(total, count, weight, rival) or count >= stop:
                            break
                    persistent = lead.arm if count >= stop else arms
                else:
                    state, steps, gain = _coast(state, walk, strides[lead.arm], work, lead, left)
                    total, count, persistent = total + gain, count + steps, lead.arm
                record(work, lead.arm, total, count, _inverse_root(count, early), unit)
                played = others + count
            copy(pulls[run, mark], work[PULLS])


@inlined
def _inverse_root(count: float, early: Floats) -> Any:
    return early[1, u64(np.int64(count))] if count < early.shape[1] else 1 / math.sqrt(count)


@inlined
def _lead(work: Floats, played: float, early: Floats, unit: float) -> Lead:
    t = played + 1
    scale = early[0, u64(np.int64(t))] if t < early.shape[1] else math.sqrt(2 * math.log(t))
    leader, best, rival = u64(0), -math.inf, -math.inf
    for arm in range(u64(work.shape[1])):
        index = work[MEAN, arm] + scale * work[WIDTH, arm]
        leader = arm if index > best else leader
        best, rival = larger(index, best), larger(smaller(best, index), rival)
    rival += ROUNDING * (abs(rival) + scale * unit)
    room = (best - rival) * work[PULLS, leader]
    return Lead(leader, room, rival, scale, 1 / (played * scale))


@helper
def _coast(
    state: State, walk: Walk, strides: Floats, work: Floats, lead: Lead, limit: float
) -> tuple[State, float, float]:
    """Pull the leader while its total stays above a line, below which it may lose the lead.

    Over a stretch of rounds, the total that it needs is at most a convex function of time. The
    line is the chord of that function.
    """
    count, rival = work[PULLS, lead.arm], lead.rival
    expected = (lead.room + 2 * walk.spread) / abs(rival - mean_of(walk))
    stretch = np.ceil(smaller(smaller(larger(4 * expected, 1.0), count / 16), limit))
    scale = lead.scale + lead.growth * stretch
    for arm in range(u64(work.shape[1])):
        index = work[MEAN, arm] + scale * work[WIDTH, arm]
        rival = larger(index if arm != lead.arm else rival, rival)
    bonus = lead.scale * work[WIDTH, lead.arm] * math.sqrt(count * (count + stretch))
    needed_now, needed_later = work[TOTAL, lead.arm] - lead.room, rival * (count + stretch) - bonus
    return coast(state, walk, strides, lead.room, (needed_later - needed_now) / stretch, stretch)
