"""Index policies where the lead changes too often to skip anything: many runs, a round at a time.

A single run would wait on each comparison and mispredict each change of leader. Side by side, the
runs are compared in vector registers, with no branch. The last axis of `work` is the run.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bounds.sampling.bandits.compiling import Floats, Seeds, borrowed, inlined, kernel
from bounds.sampling.bandits.indices import MEAN, PULLS, TOTAL, WIDTH, larger, smaller
from bounds.sampling.bandits.variates import u64, uniform
from bounds.sampling.bandits.walks import reward, walk_of

LANES = 64


class Indexing(NamedTuple):
    """An index is (total + bonuses[pulls])/pulls + sqrt(growth*log(t)/pulls).

    Round t pulls an arm at random with probability min(eps, c/t).
    """

    bonuses: Floats
    growth: float
    eps: float
    c: float


@kernel
def play_in_lockstep(
    seeds: Seeds,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    leaders: Floats,
    rule: Indexing,
) -> None:
    arms, walks, work, bonuses = len(walks), borrowed(walks), borrowed(work), borrowed(rule.bonuses)
    best, chosen = borrowed(leaders[0]), borrowed(leaders[1])
    for first in range(0, len(seeds), LANES):
        state, lanes, t = seeds[first], u64(min(LANES, len(seeds) - first)), 0
        work[:] = 0
        for mark in range(len(times)):
            while t < times[mark]:
                t += 1
                rate = smaller(rule.eps, rule.c / t) if t > arms else 0.0
                if t > arms:
                    _compare(work, math.sqrt(rule.growth * math.log(t)), best, chosen, lanes)
                else:
                    chosen[:] = t - 1
                for lane in range(lanes if rate else u64(0)):
                    state, u = uniform(state)
                    drawn = smaller(np.floor(u * (arms / rate)), arms - 1.0)
                    chosen[lane] = drawn if u < rate else chosen[lane]
                for lane in range(lanes):
                    arm = u64(np.int64(chosen[lane]))
                    state, gain = reward(state, walk_of(walks, arm))
                    total, count = work[TOTAL, arm, lane] + gain, work[PULLS, arm, lane] + 1
                    work[TOTAL, arm, lane], work[PULLS, arm, lane] = total, count
                    work[MEAN, arm, lane] = (total + bonuses[u64(np.int64(count))]) / count
                    if rule.growth:
                        work[WIDTH, arm, lane] = 1 / math.sqrt(count)
            for lane in range(np.int64(lanes)):
                for arm in range(arms):
                    pulls[first + lane, mark, arm] = work[PULLS, arm, lane]


@inlined
def _compare(work: Floats, scale: float, best: Floats, chosen: Floats, lanes: Any) -> None:
    for lane in range(lanes):
        best[lane], chosen[lane] = -math.inf, 0.0
    for arm in range(u64(work.shape[1])):
        for lane in range(lanes):
            index = work[MEAN, arm, lane] + scale * work[WIDTH, arm, lane]
            chosen[lane] = larger(float(arm) if index > best[lane] else 0.0, chosen[lane])
            best[lane] = larger(index, best[lane])
