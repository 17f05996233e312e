"""Hands a formula about numbers to z3 or to the prover, with only the facts that bear on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

from bounds.language.sorts import is_number, small_power
from bounds.logic.routine import by_prover
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import is_opaque
from bounds.terms import (
    CONNECTIVES,
    ENTRIES,
    MIRRORED,
    OPPOSITE,
    RELATIONS,
    Apply,
    Symbol,
    Term,
    all_of,
    cached,
    children,
    is_a,
)
from bounds.terms.errors import Refused

MOST_UNKNOWNS = 10  # With more of them, and more facts, the complete method can take seconds.
_ALGEBRAIC = {"+", "-", "*", "/", "neg", "abs", "min", "max", "ite", *CONNECTIVES, *RELATIONS}


class Sides(NamedTuple):
    relation: str  # One of `> >= =`.
    large: Term
    small: Term


def oriented(formula: Term) -> Sides | None:
    match formula:
        case Apply(">" | ">=" | "=" as head, (large, small)):
            return Sides(head, large, small)
        case Apply("<" | "<=" as head, (small, large)):
            return Sides(MIRRORED[head], large, small)
    return None


def negation(formula: Term) -> Term:
    if isinstance(formula, Apply) and formula.head in OPPOSITE and is_number(formula.args[0]):
        return Apply(OPPOSITE[formula.head], formula.args)
    return ~formula


@cached
def unknowns(term: Term) -> frozenset[Term]:
    """The names, tables and opaque terms that a solver sees."""
    if isinstance(term, Symbol) or is_opaque(term):
        return frozenset([term])
    return frozenset[Term]().union(*map(unknowns, children(term)))


@cached
def is_algebraic(term: Term) -> bool:
    """Whether z3 knows all its functions."""
    if not isinstance(term, Apply) or is_opaque(term) or is_a(term, *ENTRIES):
        return True
    is_known = term.head in _ALGEBRAIC or (term.head == "^" and small_power(term.args[1]))
    return bool(is_known) and all(map(is_algebraic, term.args))


def linked(
    goal: Term, facts: Iterable[Theorem], seen: Callable[[Term], frozenset[Hashable]] = unknowns
) -> list[Theorem]:
    """The facts that a chain of shared unknowns joins to the goal, nearest first."""
    pending, reached = {fact: seen(fact.conclusion) for fact in facts}, set(seen(goal))
    found: list[Theorem] = []
    while near := [fact for fact, own in pending.items() if own & reached or not own]:
        for fact in near:
            reached |= pending.pop(fact)
        found += near
    return found


def layers(goal: Term, facts: Sequence[Theorem]) -> Iterator[list[Theorem]]:
    """Ever more of the linked facts: first those that speak only of the goal's own unknowns."""
    reached, size = set(unknowns(goal)), -1
    spoken = {fact: unknowns(fact.conclusion) for fact in facts}
    while size < len(reached):
        size = len(reached)
        near = [fact for fact in facts if spoken[fact] <= reached]
        uses = Counter(x for own in (unknowns(goal), *map(spoken.get, near)) for x in own or ())
        yield [x for x in near if all(uses[y] > 1 for y in spoken[x] & _bounded(x.conclusion))]
        reached = reached.union(*(own for own in spoken.values() if own & reached))


def _bounded(formula: Term) -> set[Term]:
    """The sides that a relation bounds or names. If nothing else speaks of one, it says nothing."""
    if not (sides := oriented(formula)):
        return set()
    return {x for x, y in permutations([sides.large, sides.small]) if x not in unknowns(y)}


def by_solver(goal: Term, facts: Iterable[Theorem], *theories: Theory) -> Theorem | None:
    facts = linked(goal, facts)
    count = len(unknowns(all_of([goal, *(fact.conclusion for fact in facts)])))
    for theory in theories:
        if theory is Theory.POLYNOMIAL and count > MOST_UNKNOWNS and len(facts) > MOST_UNKNOWNS:
            continue
        with suppress(Refused):
            return kernel.smt(goal, facts, theory)
    return None


def by_analysis(goal: Term, facts: Iterable[Theorem], effort: float) -> Theorem | None:
    """By the prover of real inequalities, if there is a function that z3 does not know."""
    facts = linked(goal, facts)
    if not all(map(is_algebraic, (goal, *(fact.conclusion for fact in facts)))):
        with suppress(Refused):
            return by_prover(goal, facts, effort)
    return None


def by_numbers(goal: Term, facts: Iterable[Theorem], effort: float) -> Theorem | None:
    facts = list(facts)
    found = by_solver(goal, facts, Theory.QUICK, Theory.POLYNOMIAL)
    return found or (None if is_algebraic(goal) else by_analysis(goal, facts, effort))
