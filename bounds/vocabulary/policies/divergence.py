"""The steps of a policy whose index is the largest mean within a divergence of the empirical one.

An index q is kept as -log(1 - q), so that those near 1 stay apart. That is concave in log(t), so an
arm's last tangent bounds it from above, and only the highest bounds need solving.
"""

import math

from bounds.vocabulary.policies.steps import History, Random, next_in_turn

INDEX, SLOPE, SOLVED = range(3)  # The rows of the memory. The last is the log(t) of the tangent.


def solve_index(mean: float, divergence: float) -> tuple[float, float]:
    """The index at that divergence from the mean, and its derivative in the divergence."""
    if mean >= 1 - 1e-14:  # Rescaled rewards of 1 are off by a rounding.
        return math.inf, 0.0
    if mean <= 1e-100:
        return divergence, 1.0
    # Halley's method on log((1 - mean)/(1 - q)), in which the divergence is convex.
    target, odds = divergence / (1 - mean), (1 - mean) / mean
    rise = math.sqrt(2 * mean * target) + target * (2 - mean) / 3
    while True:
        gain = -math.expm1(-rise)
        slope = (mean + (1 - mean) * gain) / gain
        step = (rise - math.log1p(odds * gain) / odds - target) * slope
        rise -= step / max(1 - step * (1 - gain) * mean / (2 * gain * gain * slope), 0.5)
        if not abs(step) > 1e-4 * rise:
            return rise - math.log1p(-mean), slope / (1 - mean)


def tangent(history: History, arm: int, level: float) -> float:
    memory = history.memory
    return float(memory[INDEX, arm] + memory[SLOPE, arm] * (level - memory[SOLVED, arm]))


def renew(history: History, arm: int, level: float) -> None:
    memory, pulls = history.memory, history.pulls[arm]
    mean = history.totals[arm] / pulls / history.unit + history.origin
    memory[INDEX, arm], slope = solve_index(mean, level / pulls)
    memory[SLOPE, arm], memory[SOLVED, arm] = 1.001 * slope / pulls, level


def largest_plausible_mean(history: History, t: float, random: Random) -> int:
    if t <= len(history.pulls):
        return next_in_turn(history, t, random)
    return first_leader(history, math.log(t))[0]


def first_leader(history: History, level: float) -> tuple[int, float]:
    """With a bound on the other arms' indices."""
    totals, pulls, memory = history.totals, history.pulls, history.memory
    while True:
        leader, best, rival = 0, -math.inf, -math.inf
        for arm in range(len(pulls)):
            bound = tangent(history, arm, level)
            leader, loser = (arm, best) if bound > best else (leader, bound)
            best, rival = bound if bound > best else best, loser if loser > rival else rival
        is_solved = memory[SOLVED, leader] == level
        if not is_solved:
            renew(history, leader, level)
        if memory[INDEX, leader] > rival * (1 + 1e-9):
            return leader, rival
        if is_solved:
            break
    for arm in range(leader):  # The rounding of a tangent must not break a tie.
        if totals[arm] == totals[leader] and pulls[arm] == pulls[leader]:
            return arm, best
    return leader, rival


def forget_index(history: History, arm: int, reward: float, random: Random) -> None:
    history.memory[INDEX, arm], history.memory[SOLVED, arm] = math.inf, 0.0


SHARED = (solve_index, tangent, renew, first_leader, forget_index)
