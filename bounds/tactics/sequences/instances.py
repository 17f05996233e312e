"""The instances of universal facts that speak of what a goal speaks of, and witnesses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from bounds.language.sorts import is_number, sort_of
from bounds.logic.lemmas import Proved
from bounds.logic.matching import match, parts
from bounds.logic.trusted import kernel
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import body_at, implies
from bounds.tactics.sequences.knowledge import Deduction, by_rule
from bounds.tactics.sequences.polynomials import coefficient, constant, is_unknown
from bounds.terms import (
    CONNECTIVES,
    ENTRIES,
    RELATIONS,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    cached,
    children,
    is_a,
    is_formula,
    is_infinite,
    subterms,
    symbols,
)

Slot = tuple[object, int]  # A table, function or kind of fold, and a place among its arguments.
MOST_VALUES = 8
_PLAIN = ("+", "-", "*", "/", "neg", "ite", "forall", *RELATIONS, *CONNECTIVES)


@cached
def quantifiers(formula: Term, truth: bool) -> tuple[tuple[Binder, bool], ...]:
    """The outermost universal formulas, each with the truth that makes the whole have `truth`."""
    match formula:
        case Binder(head="forall"):
            return ((formula, truth),)
        case Apply("not", (inner,)):
            return quantifiers(inner, not truth)
        case Apply("implies", (condition, consequence)):
            return quantifiers(condition, not truth) + quantifiers(consequence, truth)
        case Apply("and" | "or", members):
            return tuple(found for member in members for found in quantifiers(member, truth))
        case Apply(_, args) if not is_unknown(formula):
            both = (True, False)
            return tuple(found for arg in args for way in both for found in quantifiers(arg, way))
    return ()


def _slots(term: Term) -> Iterator[tuple[Slot, Term]]:
    if isinstance(term, Binder):
        owner = (term.head, frozenset(x for x in symbols(term.body) if x.arity))
        yield from (((owner, i), end) for i, end in enumerate(term.limits) if not is_infinite(end))
    elif isinstance(term, Apply) and term.head in ENTRIES:
        yield from (((term.args[0], i), arg) for i, arg in enumerate(term.args[1:]))
    elif isinstance(term, Apply) and term.head not in _PLAIN:
        yield from (((term.head, i), arg) for i, arg in enumerate(term.args))


@cached
def _filled_slots(term: Term) -> tuple[tuple[Slot, Term], ...]:
    """Also under a binder, if the argument does not mention its index."""
    inner = [found for child in children(term) for found in _filled_slots(child)]
    if isinstance(term, Binder):
        inner = [(slot, x) for slot, x in inner if term.index not in symbols(x)]
    return tuple(dict.fromkeys((*_slots(term), *inner)))


class Targets:
    """The terms of which instances are wanted."""

    def __init__(self) -> None:
        self.arguments: dict[Slot, dict[Term, None]] = {}
        self.terms: dict[Term, None] = {}

    def copied(self) -> Targets:
        other = Targets()
        other.terms = dict(self.terms)
        other.arguments = {slot: dict(found) for slot, found in self.arguments.items()}
        return other

    def add(self, formulas: Iterable[Term]) -> None:
        for formula in formulas:
            self.terms.update(dict.fromkeys(parts(normal(formula))))
            for slot, argument in _filled_slots(normal(formula)):
                self.arguments.setdefault(slot, {})[argument] = None

    def values(self, universal: Binder) -> list[Term]:
        return list(islice(dict.fromkeys(self._values(universal)), MOST_VALUES))

    def _values(self, universal: Binder) -> Iterator[Term]:
        index, solvable, patterns = _triggers(universal)
        for slot, slope, rest in solvable:
            for argument in self.arguments.get(slot, ()):
                if rest is None:
                    value = argument
                elif is_number(argument):
                    value = normal((argument - rest) / slope)
                else:
                    continue
                if sort_of(value) == index.sort or (index.sort == Sort.REAL and is_number(value)):
                    yield value
        for pattern, variables in patterns:
            for term in self.terms:
                found = match(pattern, term, variables) if is_a(term, pattern.head) else None
                if found and isinstance(matched := found.get(index), Term):
                    yield matched


_Solvable = tuple[Slot, Term, Term | None]  # The argument there is `slope*index + rest`.


@cached
def _triggers(
    universal: Binder,
) -> tuple[Symbol, list[_Solvable], list[tuple[Apply, frozenset[Symbol]]]]:
    """The arguments that can be solved for the index, and else whole terms to be matched."""
    index, body = universal.index, normal(universal.body)
    inner = {x.index for x in subterms(body) if isinstance(x, Binder)} - {index}
    holders = [x for x in subterms(body) if isinstance(x, Apply) and index in symbols(x)]
    tables = [x for x in holders if is_unknown(x) and not is_formula(x)]
    solvable: list[_Solvable] = []
    for holder in tables or holders:
        for slot, argument in _slots(holder):
            if argument == index:
                solvable.append((slot, index, None))
            elif index in symbols(argument) and symbols(argument).isdisjoint(inner):
                line = coefficient(argument, index) if is_number(argument) else None
                if line and constant(line[0]):
                    solvable.append((slot, *line))
    if solvable and index.sort == Sort.INT:
        return index, list(dict.fromkeys(solvable)), []
    patterns = [x for x in holders if x.head not in _PLAIN and index not in children(x)]
    return index, solvable, [(x, frozenset({index, *inner})) for x in patterns]


def instance(universal: Deduction, value: Term) -> Deduction:
    formula = universal.formula
    assert isinstance(formula, Binder)
    return by_rule(body_at(formula, value), lambda: kernel.specialize(formula, value), [universal])


def specialized(universal: Binder, value: Term) -> Deduction:
    """Of a quantifier that is only part of a fact."""
    formula = implies(universal, body_at(universal, value))
    return Deduction(formula, lambda: Proved(kernel.specialize(universal, value)))


def hardest_case(universal: Binder, witness: Symbol) -> Term:
    """That the formula holds everywhere if it does at the witness. Some value is like that."""
    return implies(body_at(universal, witness), universal)


def without_witness(universal: Binder, witness: Symbol, proved: Proved) -> Proved:
    """Drops the hypothesis `hardest_case`. Nothing else may speak of the witness."""
    case, goal = hardest_case(universal, witness), proved.theorem.conclusion
    if case not in proved.theorem.hypotheses:
        return proved
    conditional = kernel.discharge(case, proved.theorem)
    there = kernel.smt(implies(~goal, body_at(universal, witness)), [conditional], Theory.LINEAR)
    premises = [conditional, kernel.generalize(witness, there)]
    return proved._replace(theorem=kernel.smt(goal, premises, Theory.LINEAR))
