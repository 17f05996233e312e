"""What each policy does, in numbers, and how users add an index policy of their own."""

import inspect
import math
from collections.abc import Callable
from typing import NamedTuple

from bounds.numerics.rigorous import approximate
from bounds.terms import Apply, call
from bounds.terms.errors import BoundsError
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.policies import POLICIES, Policy

Index = Callable[..., float]

INDICES: dict[str, Index] = {}


class Rule(NamedTuple):
    """The arms take `turns` turns each. Then round t explores with probability min(eps, c/t), and
    otherwise pulls the largest mean + sqrt(weight/pulls), where UCB1's weight is 2*log(t).
    """

    turns: float = 1.0
    commits: bool = False  # The means are frozen after the turns.
    weight: float = 0.0
    is_ucb1: bool = False
    eps: float = 0.0
    c: float = math.inf


def rule_of(policy: Apply) -> Rule:
    match policy:
        case Apply("RoundRobin"):
            return Rule(turns=math.inf)
        case Apply("ETC", (m,)):
            return Rule(turns=approximate(m), commits=True)
        case Apply("EpsilonGreedy", (eps,)):
            return Rule(eps=approximate(eps))
        case Apply("DecayingGreedy", (c,)):
            return Rule(eps=1.0, c=approximate(c))
        case Apply("UCB", (delta,)):
            return Rule(weight=abs(approximate(2 * call("log", delta))))
        case Apply("UCB1"):
            return Rule(is_ucb1=True)
    return Rule()  # Greedy, and the opening pulls of a user's policy.


def register_policy(name: str, index: Index) -> None:
    """Add a policy that pulls each arm once, and then the first arm with the largest index.

    `index(mean, pulls, t)` takes an arm's empirical mean, its pulls so far and the round. Any
    further arguments become the policy's parameters. Numba compiles the function if it can.
    """
    taken = name in LAWS or name in FUNCTIONS or (name in POLICIES and name not in INDICES)
    if taken or not (name.isascii() and name.isidentifier()):
        raise BoundsError(f"{name!r} cannot name a policy: it is taken, or it is not a name")
    arguments = tuple(inspect.signature(index).parameters)
    if len(arguments) < 3:
        raise BoundsError(f"the index of {name} must take (mean, pulls, t), then any parameters")
    POLICIES[name], INDICES[name] = Policy(arguments[3:]), index
