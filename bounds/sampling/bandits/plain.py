"""The plain loop: every round of any policy on any laws. Each fast path is tested against it."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from bounds.sampling.bandits.arms import arms_of
from bounds.sampling.bandits.compiling import Floats, kernel, uncached_kernel
from bounds.sampling.bandits.indices import upper_index
from bounds.sampling.bandits.plays import Play
from bounds.sampling.bandits.policies import Index, Rule
from bounds.terms.errors import BoundsError

FINISHED, NOT_A_NUMBER = -1, -2


def play_rounds(play: Play, times: Floats, random: np.random.Generator, pulls: Floats) -> None:
    """Fill `pulls[run, mark, arm]` with the pulls after `times[mark]` rounds.

    The loop takes its random numbers from buffers, a row for each arm and one for exploring, and
    returns here whenever a row is used up. So it needs to know nothing of the laws.
    """
    arms, count = arms_of(play.arms), len(play.arms)
    size = min(len(pulls) * play.horizon // count + 1, max(64, 2**18 // count), 2**14)
    buffers, unused = np.empty((count + 1, size)), np.zeros(count + 1, np.int64)
    clock, work = np.zeros(3, np.int64), np.zeros((3, count))
    loop, index = _loop_for(play.index, len(play.parameters))
    settings = (play.rule, index, play.parameters, arms.origin, arms.unit)
    while (row := loop(*settings, buffers, unused, clock, work, times, pulls)) != FINISHED:
        if row == NOT_A_NUMBER:
            raise BoundsError(f"an index is not a number in round {clock[2] + 1}")
        buffers[row] = arms.totals(row, 1, random, size) if row < count else random.random(size)
        unused[row] = size


@lru_cache(64)
def _loop_for(index: Index | None, parameters: int) -> tuple[Callable[..., int], Index | None]:
    if index is None:
        return _compiled_loop, None
    compiled: Any = uncached_kernel(getattr(index, "py_func", index))
    try:
        compiled(1.0, 1.0, 2.0, *[1.0] * parameters)
    except (NumbaError, TypeError):
        return _loop, index
    return uncached_kernel(_loop), compiled


def _loop(
    rule: Rule,
    index: Index | None,
    parameters: tuple[float, ...],
    origin: float,
    unit: float,
    buffers: Floats,
    unused: Any,
    clock: Any,
    work: Floats,
    times: Floats,
    pulls: Floats,
) -> int:
    """Play on from `clock`, and return the row of `buffers` that ran out."""
    totals, counts, indices = work[0], work[1], work[2]
    arms = len(totals)
    run, mark, played = clock[0], clock[1], clock[2]
    while run < len(pulls):
        if played == times[mark]:
            for arm in range(arms):
                pulls[run, mark, arm] = counts[arm]
            mark += 1
            if mark == len(times):
                run, mark, played = run + 1, 0, 0
                for arm in range(arms):
                    totals[arm] = counts[arm] = 0
            continue

        t, row = played + 1.0, arms
        opening = t <= rule.turns * arms
        rate = 0.0 if opening else rule.eps if rule.eps < rule.c / t else rule.c / t
        if rate == 0 or unused[row] > 0:
            if opening:
                row = played % arms
            elif rate > 0 and buffers[arms, unused[arms] - 1] < rate:
                row = int(buffers[arms, unused[arms] - 1] / rate * arms)
            else:
                row, weight = 0, 2 * math.log(t) * unit * unit if rule.is_ucb1 else 0.0
                for arm in range(arms):
                    if index is not None:
                        mean = totals[arm] / counts[arm] / unit + origin
                        indices[arm] = index(mean, counts[arm], t, *parameters)
                        if math.isnan(indices[arm]):
                            clock[2] = played
                            return NOT_A_NUMBER
                    elif rule.is_ucb1:
                        indices[arm] = upper_index(totals[arm], counts[arm], weight)
                    if indices[arm] > indices[row]:
                        row = arm
        if unused[row] == 0:
            clock[0], clock[1], clock[2] = run, mark, played
            return int(row)

        unused[arms] -= rate > 0
        unused[row] -= 1
        totals[row] += buffers[row, unused[row]]
        counts[row] += 1
        if opening or not rule.commits:
            indices[row] = upper_index(totals[row], counts[row], rule.weight * unit * unit)
        played += 1
    return FINISHED


_compiled_loop = kernel(_loop)
