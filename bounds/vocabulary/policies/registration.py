"""How users add a policy of their own."""

import inspect
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from uuid import uuid4

from bounds.terms.errors import BoundsError
from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.policies import POLICIES, Policy, once, steps
from bounds.vocabulary.policies.steps import History, Random
from bounds.vocabulary.registering import free_head

MOST_MEMORY = 10_000
Step = Callable[..., Any]


def register_policy(
    name: str,
    index: Callable[..., float] | None = None,
    *,
    choose: Step | None = None,
    update: Step | None = None,
    start: Step | None = None,
    memory: int = 1,
) -> None:
    """Add a policy, by its index or by its steps. Numba compiles them if it can.

    `index(mean, pulls, t)` takes an arm's empirical mean, its pulls so far and the round. The
    policy pulls each arm once, and then the first arm with the largest index.

    `choose(history, t, random)` names the arm of round t, from 0. `update(history, arm, reward,
    random)` follows it, and `start(history)` opens a run. `history.memory` is theirs: `memory` rows
    of zeros, with a column for each arm.

    Any further arguments, the same for each function, become the policy's parameters.
    """
    head = free_head(name, "policy", LAWS)
    if index and not (choose or update or start):
        record = _by_index(index, _parameters(name, "index", index, "mean, pulls, t"))
    elif choose and not index:
        record = _by_steps(name, start, choose, update, memory)
    else:
        raise BoundsError(f"{name} needs either an index, or `choose` with the other steps")
    functions = tuple(filter(None, (index, choose, update, start)))
    POLICIES[head] = replace(record, functions=functions, registration=uuid4().hex)


def _parameters(name: str, role: str, function: Step, fixed: str) -> tuple[str, ...]:
    arguments, count = tuple(inspect.signature(function).parameters), len(fixed.split(","))
    if len(arguments) < count:
        raise BoundsError(f"the {role} of {name} must take ({fixed}), then any parameters")
    return arguments[count:]


def _by_index(index: Callable[..., float], parameters: tuple[str, ...]) -> Policy:
    def choose(history: History, t: float, random: Random) -> int:
        if t > len(history.pulls):
            for arm in range(len(history.pulls)):
                mean = history.totals[arm] / history.pulls[arm] / history.unit + history.origin
                history.memory[0, arm] = index(mean, history.pulls[arm], t, *history.constants)
                if math.isnan(history.memory[0, arm]):
                    return -1
        return steps.largest_index(history, t, random)

    return Policy(
        parameters=parameters,
        start=steps.clear_indices,
        choose=choose,
        update=steps.index_by_mean,
        turns=once,
    )


def _by_steps(
    name: str, start: Step | None, choose: Step, update: Step | None, memory: int
) -> Policy:
    parameters = _parameters(name, "`choose`", choose, "history, t, random")
    others = [("`start`", start, "history"), ("`update`", update, "history, arm, reward, random")]
    for role, step, fixed in others:
        if step and len(_parameters(name, role, step, fixed)) != len(parameters):
            raise BoundsError(f"the {role} of {name} must take the same parameters as its `choose`")
    if not (isinstance(memory, int) and 0 <= memory <= MOST_MEMORY):
        raise BoundsError(f"the memory of {name} must be from 0 to {MOST_MEMORY:,} numbers an arm")
    starting, updating = start or steps.do_nothing, update or steps.do_nothing

    def start_run(history: History) -> None:
        starting(history, *history.constants)

    def choose_arm(history: History, t: float, random: Random) -> int:
        arm = choose(history, t, random, *history.constants)
        return int(arm) if arm % 1 == 0 else -1

    def take_reward(history: History, arm: int, reward: float, random: Random) -> None:
        updating(history, arm, reward, random, *history.constants)

    return Policy(
        parameters=parameters,
        raw_rewards=True,
        memory=memory,
        start=start_run,
        choose=choose_arm,
        update=take_reward,
    )
