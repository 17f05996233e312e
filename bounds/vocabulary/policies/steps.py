"""The steps of the policies, in Python that Numba can compile. An arm's index is its memory."""

import math
from typing import Any, NamedTuple, TypeAlias

Array: TypeAlias = Any  # Of NumPy's floats.
Random: TypeAlias = Any  # A NumPy `Generator`, which the seed fixes.


class History(NamedTuple):
    """What a policy sees. Rewards come as `(reward - origin)*unit`, which keeps ties exact."""

    totals: Array
    pulls: Array
    memory: Array  # The policy's own, with a column for each arm.
    constants: tuple[float, ...]
    horizon: float
    origin: float
    unit: float


def likely(condition: bool) -> bool:
    """A hint to the compiler, which then keeps the rare branch out of a hot loop's way."""
    return condition


def upper_index(total: float, pulls: float, weight: float) -> float:
    """mean + sqrt(weight/pulls). One division makes equal rationals equal floats."""
    return (total + math.sqrt(weight * pulls)) / pulls


def clear_indices(history: History) -> None:
    """An arm that was never pulled comes first."""
    for arm in range(len(history.pulls)):
        history.memory[0, arm] = math.inf


def next_in_turn(history: History, t: float, random: Random) -> int:
    return int(t - 1) % len(history.pulls)


def largest_index(history: History, t: float, random: Random) -> int:
    leader, best = 0, history.memory[0, 0]
    for arm in range(1, len(history.pulls)):
        if not likely(history.memory[0, arm] <= best):
            leader, best = arm, history.memory[0, arm]
    return leader


def largest_anytime_bound(history: History, t: float, random: Random) -> int:
    if t > len(history.pulls):
        weight = 2 * math.log(t) * history.unit * history.unit
        for arm in range(len(history.pulls)):
            history.memory[0, arm] = upper_index(history.totals[arm], history.pulls[arm], weight)
    return largest_index(history, t, random)


def explore_or_exploit(history: History, t: float, random: Random) -> int:
    eps, c = history.constants
    if t > len(history.pulls) and random.random() < min(eps, c / t):
        return int(random.random() * len(history.pulls))
    return largest_index(history, t, random)


def explore_then_commit(history: History, t: float, random: Random) -> int:
    if t <= history.constants[0] * len(history.pulls):
        return next_in_turn(history, t, random)
    return largest_index(history, t, random)


def index_by_mean(history: History, arm: int, reward: float) -> None:
    history.memory[0, arm] = history.totals[arm] / history.pulls[arm]


def index_by_upper_bound(history: History, arm: int, reward: float) -> None:
    weight = history.constants[0] * history.unit * history.unit
    history.memory[0, arm] = upper_index(history.totals[arm], history.pulls[arm], weight)


def index_while_exploring(history: History, arm: int, reward: float) -> None:
    if history.pulls[arm] <= history.constants[0]:
        history.memory[0, arm] = history.totals[arm]


SHARED = (upper_index, next_in_turn, largest_index)  # Other steps call these.
