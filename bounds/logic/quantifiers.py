"""Opens and closes quantifiers over the integers, at an index that the author has named."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from bounds.logic.proof import Proof, discharged
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import ForAll, body_at, implies
from bounds.terms import TRUE, Binder, Symbol, Term, children
from bounds.terms.errors import Refused


def exists(index: Symbol, inside: Term, formula: Term) -> Term:
    return ~ForAll(index, implies(inside, ~formula))


def by_logic(goal: Term, *facts: Theorem) -> Theorem:
    """By propositional logic and linear arithmetic, from these facts alone."""
    with suppress(Refused):  # The quick method may give up when it sees a product.
        return kernel.smt(goal, facts, Theory.QUICK)
    return kernel.smt(goal, facts, Theory.GROUND)


def supposing(proof: Proof, condition: Term, derive: Callable[[], Theorem]) -> Theorem:
    """What is derived under a fixed condition, as an implication."""
    with proof.assuming(condition):
        theorem = derive()
    return discharged(condition, theorem)


def for_all(proof: Proof, index: Symbol, inside: Term, derive: Callable[[], Theorem]) -> Theorem:
    """What is derived of an index that meets the condition holds of all that do."""
    general = kernel.generalize(index, kernel.discharge(TRUE, supposing(proof, inside, derive)))
    return kernel.detach(children(general.conclusion)[1], [general])


def whichever(universal: Binder, index: Symbol, result: Term, *facts: Theorem) -> Theorem:
    """`not universal -> result`, if by the facts a failure at the index gives the result."""
    there = by_logic(implies(~result, body_at(universal, index)), *facts)
    return by_logic(implies(~universal, result), kernel.generalize(index, there))
