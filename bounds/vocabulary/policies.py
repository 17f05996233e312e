"""The bandit policies of the claim language, with the range of each parameter."""

from collections.abc import Callable
from dataclasses import dataclass

from bounds.terms import TRUE, Term, call


@dataclass(frozen=True)
class Policy:
    parameters: tuple[str, ...] = ()
    valid: Callable[..., Term] = lambda *_: TRUE


def is_count(n: Term) -> Term:
    return call("integer", n) & (n >= 1)


POLICIES: dict[str, Policy] = {
    "RoundRobin": Policy(),
    "Greedy": Policy(),
    "EpsilonGreedy": Policy(("eps",), lambda eps: (eps >= 0) & (eps <= 1)),
    "DecayingGreedy": Policy(("c",), lambda c: c > 0),
    "ETC": Policy(("m",), is_count),
    "UCB": Policy(("delta",), lambda delta: (delta > 0) & (delta <= 1)),
    "UCB1": Policy(),
}
