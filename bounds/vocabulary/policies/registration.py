"""How users add a policy of their own."""

import inspect
import math
from collections.abc import Callable
from uuid import uuid4

from bounds.terms.errors import BoundsError
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.policies import POLICIES, Policy, once, steps


def register_policy(name: str, index: Callable[..., float]) -> None:
    """Add a policy that pulls each arm once, and then the first arm with the largest index.

    `index(mean, pulls, t)` takes an arm's empirical mean, its pulls so far and the round. Any
    further arguments become the policy's parameters. Numba compiles the function if it can.
    """
    taken = name in LAWS or name in FUNCTIONS or (name in POLICIES and not POLICIES[name].index)
    if taken or not (name.isascii() and name.isidentifier()):
        raise BoundsError(f"{name!r} cannot name a policy: it is taken, or it is not a name")
    arguments = tuple(inspect.signature(index).parameters)
    if len(arguments) < 3:
        raise BoundsError(f"the index of {name} must take (mean, pulls, t), then any parameters")

    def choose(history: steps.History, t: float, random: steps.Random) -> int:
        if t > len(history.pulls):
            for arm in range(len(history.pulls)):
                mean = history.totals[arm] / history.pulls[arm] / history.unit + history.origin
                history.memory[0, arm] = index(mean, history.pulls[arm], t, *history.constants)
                if math.isnan(history.memory[0, arm]):
                    return -1
        return steps.largest_index(history, t, random)

    POLICIES[name] = Policy(
        parameters=arguments[3:],
        start=steps.clear_indices,
        choose=choose,
        update=steps.index_by_mean,
        turns=once,
        index=index,
        registration=uuid4().hex,
    )
