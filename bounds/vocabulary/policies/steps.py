"""The steps of the policies, in Python that Numba can compile. An arm's index is its memory."""

import math
from typing import Any, NamedTuple, TypeAlias

Array: TypeAlias = Any  # Of NumPy's floats.
Random: TypeAlias = Any  # A NumPy `Generator`, which the seed fixes.


class History(NamedTuple):
    """What a policy sees. Rewards come as `(reward - origin)*unit`, which can keep ties exact."""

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


def shrinking_weight(weight: float, budget: float, pulls: float) -> float:
    """It reaches 0 once an arm has had its budget of pulls."""
    return weight * math.log(budget / pulls) if pulls < budget else 0.0


def do_nothing(*arguments: object) -> None:
    """For a step that a policy has no use for."""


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


def index_by_mean(history: History, arm: int, reward: float, random: Random) -> None:
    history.memory[0, arm] = history.totals[arm] / history.pulls[arm]


def index_by_upper_bound(history: History, arm: int, reward: float, random: Random) -> None:
    weight = history.constants[0] * history.unit * history.unit
    history.memory[0, arm] = upper_index(history.totals[arm], history.pulls[arm], weight)


def index_by_shrinking_bound(history: History, arm: int, reward: float, random: Random) -> None:
    weight, budget = history.constants[0] * history.unit**2, history.horizon / len(history.pulls)
    total, pulls = history.totals[arm], history.pulls[arm]
    history.memory[0, arm] = upper_index(total, pulls, shrinking_weight(weight, budget, pulls))


def index_while_exploring(history: History, arm: int, reward: float, random: Random) -> None:
    if history.pulls[arm] <= history.constants[0]:
        history.memory[0, arm] = history.totals[arm]


def largest_beta_draw(history: History, t: float, random: Random) -> int:
    for arm in range(len(history.pulls)):
        successes = history.memory[1, arm]
        history.memory[0, arm] = random.beta(1 + successes, 1 + history.pulls[arm] - successes)
    return largest_index(history, t, random)


def count_success(history: History, arm: int, reward: float, random: Random) -> None:
    history.memory[1, arm] += random.random() < reward


def largest_normal_draw(history: History, t: float, random: Random) -> int:
    if t > len(history.pulls):
        for arm in range(len(history.pulls)):
            noise = random.standard_normal() * history.unit * math.sqrt(history.pulls[arm])
            history.memory[0, arm] = (history.totals[arm] + noise) / history.pulls[arm]
    return largest_index(history, t, random)


def draw_by_weight(history: History, t: float, random: Random) -> int:
    """The rows of the memory are the estimated losses and the probabilities."""
    losses, least, mass = history.memory[0], history.memory[0].min(), 0.0
    for arm in range(len(losses)):
        history.memory[1, arm] = math.exp(history.constants[0] * (least - losses[arm]))
        mass += history.memory[1, arm]
    point, chosen = random.random(), 0
    for arm in range(len(losses)):
        history.memory[1, arm] /= mass
        if point >= 0 and history.memory[1, arm] > 0:
            point, chosen = point - history.memory[1, arm], arm
    return chosen


def add_loss(history: History, arm: int, reward: float, random: Random) -> None:
    history.memory[0, arm] += (1 - reward) / history.memory[1, arm]


# Other steps call these.
SHARED = (do_nothing, upper_index, shrinking_weight, next_in_turn, largest_index)
