"""Induction on an integer of the goal, up or down, with a stronger hypothesis where need be."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.trusted import kernel
from bounds.logic.trusted.ring import expansion, normal, rank
from bounds.logic.trusted.syntax import ForAll, implies, substitute
from bounds.tactics.sequences.instances import instance, quantifiers
from bounds.tactics.sequences.knowledge import (
    Deduction,
    Facts,
    by_logic,
    by_rule,
    generalized,
    held,
    supposing,
)
from bounds.tactics.sequences.polynomials import (
    added,
    coefficient,
    constant,
    entries,
    excess,
    folds,
    is_index,
    is_integer,
    range_of,
    sums,
    unknowns,
)
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.terms import (
    ENTRIES,
    ZERO,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    cached,
    call,
    children,
    is_a,
    subterms,
    symbols,
)
from bounds.vocabulary.functions import FUNCTIONS

MOST_MONOMIALS = 4  # Under a sum, a longer goal is a trial that only algebra could settle.


def induction(goal: Term, known: Facts, scope: Leeway) -> Proved | None:
    if not scope.may_induct or scope.depth <= 1:
        return None
    said = excess(goal)
    if scope.focus is not None and said and len(expansion(said.term)) > MOST_MONOMIALS:
        return None
    inner = replace(scope, may_induct=False, focus=None)
    for n, direction in _variables(goal, known):
        if (start := _start(n, direction, known)) is None:
            continue
        for invariant in _invariants(goal, n, direction, known):
            if not _may_hold(invariant, n, direction, start, known, scope):
                continue
            lemma = _inductively(invariant, n, direction, start, known, inner)
            if invariant == goal and lemma.proved:
                return lemma.proved
            if lemma.proved and (found := inner.prove(goal, known.plus([lemma], is_local=True))):
                return found
    return None


def is_recursive(situation: Situation) -> bool:
    """Whether the goal has a product or a running sum, or is the end of a recurrence."""
    own = folds(situation.goal)
    inner = ((x, y) for x in own for y in subterms(x.body) if isinstance(y, Binder))
    if any(x.index in symbols(all_of(y.limits)) for x, y in inner):
        return True
    tables = {x.args[0] for x in unknowns(situation.goal) if isinstance(x, Apply) and x.args}
    if any(x.head == "prod" for x in own):
        return True
    is_recurrent = not tables.isdisjoint(recurrences(situation.given))
    return is_recurrent and (not own or is_a(situation.goal, "="))


def _may_hold(
    formula: Term, n: Symbol, direction: int, start: Term, known: Facts, scope: Leeway
) -> bool:
    k = known.fresh(Symbol("k", Sort.INT), formula)
    between = (direction * k >= direction * start) & (direction * k <= direction * n)
    return not scope.doubts(implies(between, substitute(formula, {n: k})), known)


def _variables(goal: Term, known: Facts) -> list[tuple[Symbol, int]]:
    """The integers that end a fold, or at which a recurrent table is read. Down is -1."""
    found: list[tuple[Term, int]] = []
    for part in subterms(goal):
        if isinstance(part, Binder) and part.limits:
            found += [(part.limits[1], 1), (part.limits[0], -1)]
        elif isinstance(part, Binder) and (own := range_of(part)) is not None:
            found.append((own.limits[1], 1))
    recurrent = recurrences(known)
    for part in subterms(goal):
        if isinstance(part, Apply) and part.head in ENTRIES and part.args[0] in recurrent:
            found += [(place, way) for place in part.args[1:] for way in (1, -1)]
    free = symbols(goal)
    pairs = ((x, way) for place, way in found for x in sorted(symbols(place), key=rank))
    return [
        (x, way)
        for x, way in dict.fromkeys(pairs)
        if x in free and x.sort == Sort.INT and not x.arity
    ][:4]


def recurrences(known: Facts) -> frozenset[Term]:
    return frozenset[Term]().union(*map(_recurrent, known.facts.keys() - known.guesses))


@cached
def _recurrent(fact: Term) -> frozenset[Term]:
    """The tables that a universal fact reads at its index and somewhere else."""
    if not (isinstance(fact, Binder) and fact.head == "forall"):
        return frozenset()
    read = set(entries(fact.body, fact.index))
    for inner in subterms(fact.body):
        if isinstance(inner, Binder) and fact.index in symbols(all_of(inner.limits)):
            read.update(entries(inner.body, inner.index))
    moving = {(x.args[0], *(y for y in x.args[1:] if fact.index in symbols(y))) for x in read}
    tables = [table for table, *_ in moving]
    return frozenset(x for x in tables if tables.count(x) > 1) | _recurrent(_conclusion(fact.body))


def _conclusion(formula: Term) -> Term:
    return formula.args[1] if is_a(formula, "implies") else formula


def _start(n: Symbol, direction: int, known: Facts) -> Term | None:
    """The nearest known bound on n, on the side that the induction comes from."""
    best = None
    for fact in (x for x in known.facts if known.witnesses.isdisjoint(symbols(x) - {n})):
        found = excess(fact)
        line = found and is_integer(found.term) and coefficient(found.term, n)
        if found and line and constant(line[0]) == direction and found.relation != "=":
            bound = normal(direction * (int(found.relation == ">") - line[1]))
            if best is None or known.evident(direction * bound >= direction * best):
                best = bound
    return best


def _invariants(goal: Term, n: Symbol, direction: int, known: Facts) -> Iterator[Term]:
    found = excess(goal)
    if direction > 0 and found and found.relation != "=":
        ahead = _looking_ahead(found.term, n)
        if ahead != ZERO:
            yield call(found.relation, found.term - ahead, 0)
    ground = (x for x in known.facts if n in symbols(x) and not quantifiers(x, True))
    stated = (x for x in ground if x not in known.guesses and not known.witnesses & symbols(x))
    premises = [x for x in stated if not all(map(is_index, unknowns(x)))]
    inner = {x.args[0] for x in subterms(goal) if isinstance(x, Apply) and x.head in FUNCTIONS}
    if domains := [x for x in premises if not inner.isdisjoint(children(x))]:
        yield all_of([*domains, goal])  # The step may need that the goal is defined before it.
    yield goal
    if premises:
        yield implies(all_of(premises), goal)


def _looking_ahead(term: Term, n: Symbol) -> Term:
    """What the last terms of its sums say of the next index: the next terms will need that."""
    found = []
    for total in sums(term):
        if (line := coefficient(term, total)) and constant(total.limits[1] - n) is not None:
            read = entries(total.body, total.index)
            places = (place for entry in read for place in entry.args[1:] if is_number(place))
            if any((constant(place - total.index) or 0) > 0 for place in places):
                found.append(line[0] * total.at(total.limits[1]))
    return added(found)


def _inductively(
    formula: Term, n: Symbol, direction: int, start: Term, known: Facts, scope: Leeway
) -> Deduction:
    """The formula at k steps from the start, for as long as that has not passed n."""
    k = known.fresh(Symbol("k", Sort.INT), formula)
    first, last = normal(direction * start), normal(direction * n)

    def at(value: Term) -> Term:
        return substitute(formula, {n: normal(direction * value)})

    def claim(value: Term) -> Term:
        return implies(value <= last, substitute(formula, {n: value if direction > 0 else -value}))

    def step() -> Proved | None:
        hypothesis = all_of([k >= first, k + 1 <= last, at(k)])
        if (proved := scope.prove(at(k + 1), known.assuming(hypothesis), share=0.8)) is None:
            return None
        onward = implies(k >= first, implies(claim(k), claim(k + 1)))
        shown = by_logic(onward, held(supposing(hypothesis, proved))).proved
        return shown and generalized(k, shown)

    base = by_logic(claim(first), scope.guess(at(first), known))
    onward = Deduction(ForAll(k, implies(k >= first, implies(claim(k), claim(k + 1)))), step)
    result = ForAll(k, implies(k >= first, claim(k)))
    always = by_rule(result, lambda: kernel.induct(k, first, claim(k)), [base, onward])
    # The start may have been read off a guess that has failed.
    reached = known.evident(last >= first) or scope.guess(last >= first, known)
    return by_logic(formula, instance(always, last), reached).told(f"induction on {n}")
