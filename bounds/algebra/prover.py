"""Proves real inequalities: a search proposes the steps, and the checker alone accepts them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from flint import ctx

from bounds.algebra.search.engine import Search
from bounds.algebra.search.strategies import STRATEGIES
from bounds.algebra.trusted.checker import Proof, check, problems
from bounds.algebra.trusted.polynomials import Refused
from bounds.language.errors import Undecided, Undefined
from bounds.language.exact import holds
from bounds.language.terms import Term
from bounds.results import Step

FULL_EFFORT = 4000
PRECISION = 96


@dataclass(frozen=True)
class Certificate:
    """Wherever every given is defined and true, so is the goal. Making one checks that."""

    given: tuple[Term, ...]
    goal: Term
    proofs: tuple[Proof, ...] | None  # None if the goal has no names and is just evaluated.
    by_cases: bool = False

    def __post_init__(self) -> None:
        if self.proofs is not None:
            check(problems(self.given, self.goal, self.by_cases), self.proofs)
        elif self.goal.names or not holds(self.goal):
            raise Refused("the goal does not evaluate to true")

    @property
    def steps(self) -> tuple[Step, ...]:
        return (Step(self.goal, "by the prover"),)


def prove(given: Sequence[Term], goal: Term, effort: float = 1.0) -> Certificate | None:
    """A proof, if one is found. Effort is counted, not timed: 1 is a few seconds at most."""
    given = tuple(given)
    with ctx.workprec(PRECISION), np.errstate(all="ignore"):
        search, tried = Search(STRATEGIES, effort * FULL_EFFORT), None
        for by_cases in (False, True):
            with suppress(Refused):
                if (needed := problems(given, goal, by_cases)) == tried:
                    break
                tried, proofs = needed, []
                for problem in needed:
                    if not (proof := search.prove(problem)):
                        break
                    proofs.append(proof)
                else:
                    return Certificate(given, goal, tuple(proofs), by_cases)
    with suppress(Refused, Undecided, Undefined):
        return Certificate(given, goal, None)
    return None
