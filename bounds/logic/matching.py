"""Finds the instance of a general fact that a goal needs. The kernel checks whatever is found."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from bounds.logic.trusted.kernel import Theorem, specialize
from bounds.logic.trusted.syntax import (
    Entry,
    Value,
    body_at,
    is_closing,
    is_fixed,
    keeps_fixed,
    substitute,
)
from bounds.terms import Apply, Binder, Symbol, Term, cached, children, is_a, symbols
from bounds.terms.errors import Refused

Bindings = dict[Symbol, Value]
_Indices = Mapping[Term, Symbol]  # Each index bound in the pattern, and its twin in the term.


def match(
    pattern: Term, term: Term, variables: Collection[Symbol], known: Mapping[Symbol, Value] = {}
) -> Bindings | None:
    """Values of the variables that turn the pattern into the term, extending those known."""
    found = dict(known)
    if not variables:
        return found if pattern == term else None

    def bind(variable: Symbol, value: Value, bound: _Indices) -> bool:
        if keeps_fixed(variable, value) and symbols(value).isdisjoint(bound.values()):
            found.setdefault(variable, value)
        return variable in found

    def visit(pattern: Term, term: Term, bound: _Indices) -> bool:
        """A quick look, which may pass what the final comparison does not."""
        match pattern:
            case Symbol() if pattern in bound:
                return bound[pattern] == term
            case Symbol() if pattern in variables:
                return bind(pattern, term, bound) and found[pattern] == term
            case Apply("at", (Symbol() as table, *indices)) if table in variables:
                parameters = tuple(bound[index] for index in indices if index in bound)
                is_general = len(set(parameters)) == len(indices)
                return not is_general or bind(table, Entry(parameters, term), bound)
            case Binder() if isinstance(term, Binder):
                return (
                    pattern.head == term.head
                    and visit_all(pattern.limits, term.limits, bound)
                    and visit(pattern.body, term.body, {**bound, pattern.index: term.index})
                )
            case Apply(head, args) if isinstance(term, Apply):
                return head == term.head and visit_all(args, term.args, bound)
        return pattern == term

    def visit_all(patterns: tuple[Term, ...], terms: tuple[Term, ...], bound: _Indices) -> bool:
        pairs = zip(patterns, terms, strict=False)
        return len(patterns) == len(terms) and all(visit(*pair, bound) for pair in pairs)

    try:
        return found if visit(pattern, term, {}) and substitute(pattern, found) == term else None
    except Refused:  # A value has the wrong sort.
        return None


@cached
def parts(term: Term) -> tuple[Term, ...]:
    """The subterms that mention no index bound around them, parents first."""
    if isinstance(term, Binder):
        inner = [part for part in parts(term.body) if term.index not in symbols(part)]
        inner += [part for limit in term.limits for part in parts(limit)]
    else:
        inner = [part for child in children(term) for part in parts(child)]
    return tuple(dict.fromkeys((term, *inner)))


def is_atom(term: Term) -> bool:
    """Whether algebra treats the term as a name of its own, although it has parts."""
    return isinstance(term, Binder) or is_closing(term) or is_a(term, "at")


def named(term: Term, names: Mapping[Term, Term]) -> Term:
    """With a name in place of each of these random parts, outside any other atom."""
    if term in names or is_fixed(term) or is_atom(term) or not isinstance(term, Apply):
        return names.get(term, term)
    return term.rebuilt(named(arg, names) for arg in term.args)


class Route(NamedTuple):
    """A consequence of a formula, behind these quantifiers and conditions."""

    gates: tuple[tuple[Symbol | None, Term], ...]  # An index and its quantifier, or a condition.
    end: Term

    @property
    def variables(self) -> list[Symbol]:
        return [index for index, _ in self.gates if index is not None]

    def follow(self, values: Mapping[Symbol, Value]) -> tuple[list[Theorem], list[Term]]:
        """The instances of the quantifiers on the way, and the conditions to be met."""
        instances, conditions, passed = [], [], Bindings()
        for index, formula in self.gates:
            if index is None:
                conditions.append(substitute(formula, passed))
            elif isinstance(value := values.get(index, index), Term):
                instances.append(specialize(substitute(formula, passed), value))
                passed[index] = value
        return instances, conditions


@cached
def routes(formula: Term) -> tuple[Route, ...]:
    gate: tuple[Symbol | None, Term]
    match formula:
        case Apply("and", members):
            return tuple(route for member in members for route in routes(member))
        case Apply("implies", (condition, inner)):
            gate = (None, condition)
        case Binder(head="forall", body=inner):
            gate = (formula.index, formula)
        case _:
            return (Route((), formula),)
    return (Route((), formula), *(Route((gate, *gates), end) for gates, end in routes(inner)))


@cached
def quantifiers(formula: Term) -> tuple[Binder, ...]:
    """The outermost universal formulas in it."""
    if isinstance(formula, Binder) and formula.head == "forall":
        return (formula,)
    if not isinstance(formula, Apply) or is_atom(formula):
        return ()
    return tuple(found for arg in formula.args for found in quantifiers(arg))


@cached
def _triggers(universal: Binder) -> tuple[tuple[Term, tuple[Symbol, ...]], ...]:
    """The atoms that tell which value of the index is wanted, each with its variables."""
    found = []
    for route in routes(universal)[1:]:
        for formula in (route.end, *(gate for index, gate in route.gates if index is None)):
            atoms = (part for part in parts(formula) if is_atom(part) and not is_a(part, "forall"))
            variables = tuple(route.variables)
            found += [(atom, variables) for atom in atoms if universal.index in symbols(atom)]
    return tuple(dict.fromkeys(found))


def instances(formula: Term, targets: Iterable[Term]) -> Iterator[Theorem]:
    """Instances of the formula's quantifiers that speak of the target atoms."""
    targets = tuple(targets)
    for universal in quantifiers(formula):
        matches = (
            match(trigger, target, variables)
            for trigger, variables in _triggers(universal)
            for target in targets
        )
        for value in dict.fromkeys(found[universal.index] for found in matches if found):
            try:
                assert isinstance(value, Term)
                yield specialize(universal, value)
            except Refused:  # It is random, and a closing node holds the index.
                continue
            yield from instances(body_at(universal, value), targets)
