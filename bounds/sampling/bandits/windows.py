"""UCB1 when one arm takes nearly every round.

While the other arms have fewer pulls than that favourite, time raises their indices faster than its
own. So the order of their pulls between two of its pulls does not matter: each is pulled until its
index is below the favourite's. Take a window of the favourite's pulls, and let the others catch up
at its end alone. Those pulls are all certain, and they are the only ones if, with them made, the
favourite leads throughout the window. If it does not, cut the window short there and try again.
"""

import math
from typing import NamedTuple

from bounds.sampling.bandits.bridges import open_cursor, pull_until_below
from bounds.sampling.bandits.compiling import Floats, Seeds, borrowed, helper, inlined, kernel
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
    upper_index,
)
from bounds.sampling.bandits.variates import State, stream, u64
from bounds.sampling.bandits.walks import reward, walk_of

HEAD_START = 32.0  # Until the favourite has such a lead in pulls, the rounds are played one by one.


class Run(NamedTuple):
    """Each reward is seeded by its arm and its number, so it is the same at every attempt."""

    seed: State
    walks: Floats
    favourite: int
    unit: float


@kernel
def play_by_window(
    seeds: Seeds,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    trial: Floats,
    cursors: Floats,
    favourite: int,
    unit: float,
) -> None:
    walks, work, trial = borrowed(walks), borrowed(work), borrowed(trial)
    cursor, ahead = borrowed(cursors[0]), borrowed(cursors[1])
    for number in range(len(seeds)):
        run = Run(seeds[number], walks, favourite, unit)
        for arm in range(len(walks)):
            _record(work, arm, _reward(run, arm, 1.0), 1.0, unit)
        open_cursor(stream(run.seed, favourite), walk_of(walks, favourite), cursor)
        played, stretch = float(len(walks)), HEAD_START
        for mark in range(len(times)):
            while played < times[mark]:
                start, runner_up = cursor[PULLS], 0.0
                for arm in range(len(walks)):
                    runner_up = larger(runner_up, work[PULLS, arm] * (arm != favourite))
                reached = 0.0
                if start > 1.25 * runner_up + HEAD_START:
                    end = start + smaller(stretch, times[mark] - played)
                    reached = _play_window(run, work, trial, cursor, ahead, end, times[mark])
                    stretch = larger(8 * (cursor[PULLS] - start), 4 * start)
                if reached == 0:
                    _play_round(run, work, cursor, played + 1)
                played = larger(reached, played + 1)
            copy(pulls[number, mark], work[PULLS])


@helper
def _play_round(run: Run, work: Floats, cursor: Floats, t: float) -> None:
    leader, best, scale = 0, -math.inf, math.sqrt(2 * math.log(t))
    for arm in range(len(run.walks)):
        index = work[MEAN, arm] + scale * work[WIDTH, arm]
        leader, best = arm if index > best else leader, larger(index, best)
    count = work[PULLS, leader] + 1
    if leader == run.favourite:
        _falls_behind(run, cursor, work, 0.0, count)
        _record(work, leader, cursor[TOTAL], count, run.unit)
    else:
        _record(work, leader, work[TOTAL, leader] + _reward(run, leader, count), count, run.unit)


@helper
def _play_window(
    run: Run, work: Floats, trial: Floats, cursor: Floats, ahead: Floats, end: float, limit: float
) -> float:
    """Play on until the favourite has `end` pulls, or fewer. Returns the round reached, or 0."""
    start = cursor[PULLS]
    while end > start:
        copy(ahead, cursor)
        _falls_behind(run, ahead, trial, 0.0, end)
        total = ahead[TOTAL]
        others = _catch_up(run, work, trial, total, end, start)
        if others == math.inf:
            end = start + (end - start) // 4
            continue
        if end + others > limit:
            end = limit - others
            continue
        weight, level = _bar((trial, others, run.unit), start)
        if upper_index(cursor[TOTAL], start, weight) < level:
            break
        copy(ahead, cursor)
        if _falls_behind(run, ahead, trial, others, end - 1):
            end = ahead[PULLS]
            continue
        _falls_behind(run, ahead, trial, 0.0, end)
        copy(cursor, ahead)
        _record(trial, run.favourite, total, end, run.unit)
        for row in range(len(work)):
            copy(work[row], trial[row])
        return end + others
    return 0.0


@helper
def _catch_up(
    run: Run, work: Floats, trial: Floats, lead: float, pulls: float, most: float
) -> float:
    """Fill `trial` by pulling the others until all are behind a favourite with the total `lead`.

    Returns their pulls in all, or infinity if one of them reaches `most`.
    """
    before, others = 0.0, -work[PULLS, run.favourite]
    for arm in range(len(run.walks)):
        others += work[PULLS, arm]
        trial[TOTAL, arm], trial[PULLS, arm] = work[TOTAL, arm], work[PULLS, arm]
    while others > before:
        before, weight = others, 2 * math.log(others + pulls + 1) * run.unit * run.unit
        level = upper_index(lead, pulls, weight)
        for arm in range(len(run.walks)):
            total, count = trial[TOTAL, arm], trial[PULLS, arm]
            while arm != run.favourite and stays_above(total, count, weight, level):
                count, others = count + 1, others + 1
                total += _reward(run, arm, count)
                if count >= most:
                    return math.inf
            _record(trial, arm, total, count, run.unit)
    trial[MEAN, run.favourite] = -math.inf  # It is no rival to itself.
    return float(others)


@inlined
def _falls_behind(run: Run, cursor: Floats, rivals: Floats, others: float, most: float) -> bool:
    """Pull the favourite up to `most` pulls, unless it falls behind rivals with `others` pulls.

    If `others` is 0, nothing stops it.
    """
    key, walk = stream(run.seed, run.favourite), walk_of(run.walks, run.favourite)
    return pull_until_below(key, walk, cursor, _bar, (rivals, others, run.unit), most)


@inlined
def _bar(settings: tuple[Floats, float, float], pulls: float) -> tuple[float, float]:
    rivals, others, unit = settings
    if others == 0:
        return 0.0, -1e120
    log = 2 * math.log(others + pulls + 1)
    level, scale = -math.inf, math.sqrt(log)
    for arm in range(u64(rivals.shape[1])):
        level = larger(rivals[MEAN, arm] + scale * rivals[WIDTH, arm], level)
    return log * unit * unit, level + ROUNDING * (abs(level) + unit)


@inlined
def _record(work: Floats, arm: int, total: float, pulls: float, unit: float) -> None:
    record(work, arm, total, pulls, 1 / math.sqrt(pulls), unit)


@inlined
def _reward(run: Run, arm: int, number: float) -> float:
    return reward(stream(stream(run.seed, arm), int(number)), walk_of(run.walks, arm))[1]
