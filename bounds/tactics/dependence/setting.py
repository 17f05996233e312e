"""A proof in progress within a claim's model, with the algebra that all methods end in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import TypeVar

from bounds.logic.failures import Unproved, WrongStep
from bounds.logic.matching import Route, parts, quantifiers, routes
from bounds.logic.proof import Proof
from bounds.logic.quantifiers import by_logic
from bounds.logic.routine import by_algebra, is_algebraic
from bounds.logic.trusted import equality, folds, kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.solvers import is_closed_form
from bounds.logic.trusted.syntax import is_fixed, substitute, unused
from bounds.tactics import sequences
from bounds.terms import (
    ONE,
    RELATIONS,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    heads,
    is_a,
    subterms,
    symbols,
)
from bounds.terms.errors import Refused, Undecided

FAILURES = (Unproved, WrongStep, Refused, Undecided)
Found = TypeVar("Found")


class TooManyFailures(Exception):
    """The table prover has failed as often as the effort allows."""


class ModelProof(Proof):
    def __init__(self, model: ClaimModel, effort: float) -> None:
        facts = model.facts | model.dependence
        super().__init__(dict.fromkeys([*model.assumptions, *facts]), effort=0.1 + effort / 4)
        self.model, self.failures_left = model, 8 + 100 * effort
        self.tables = {
            model.variable(Symbol(x)) for x in (*model.claim.variables, *model.claim.sequences)
        }
        self._of_laws = {fact for fact in facts if heads(fact) & {"E", "L1"}}
        self._failed: set[tuple[Term, frozenset[Term]]] = set()
        self._of_all_terms = [fact for given in self.assumed for fact in self._of_any_term(given)]

    def _of_any_term(self, given: Theorem) -> Iterator[Theorem]:
        """What a sequence's law says of a parameter with no index, such as `sigma > 0`."""
        for route in routes(given.conclusion):
            is_general = len(route.variables) == 1 and route.variables[0] not in symbols(route.end)
            if is_general and is_a(route.end, *RELATIONS, "integer") and symbols(route.end):
                instances, conditions = route.follow({route.variables[0]: ONE})
                with suppress(Refused):
                    yield kernel.detach(
                        route.end, [given, *instances, by_logic(all_of(conditions))]
                    )

    @property
    def facts(self) -> list[Theorem]:
        """The assumptions that algebra can use."""
        usable = (x for x in self.assumed if is_algebraic(x) and x.conclusion not in self._of_laws)
        return [*usable, *self._of_all_terms]

    def fresh(self, stem: str, *others: Term, sort: Sort = Sort.INT) -> Symbol:
        formulas = [self.model.goal, *others, *(fact.conclusion for fact in self.assumed)]
        return unused(Symbol(stem, sort), frozenset[Symbol]().union(*map(symbols, formulas)))

    def algebra(self, goal: Term, *cited: Theorem) -> Theorem:
        """At one outcome, with each expectation as an unknown."""
        cited = tuple(filter(is_algebraic, cited))
        facts = self.facts
        key = goal, frozenset(fact.conclusion for fact in (*cited, *facts))
        if key in self._failed:
            raise Unproved(goal)
        read = symbols(all_of([goal, *(fact.conclusion for fact in cited)]))
        universal = [x for x in facts if quantifiers(x.conclusion) and not is_fixed(x.conclusion)]
        universal = [x for x in universal if symbols(x.conclusion) & read]
        with suppress(Unproved):
            return by_algebra(goal, [*cited, *universal], facts, effort=0)
        if self.effort:
            instances = self.stated(goal, [x for x in facts if is_a(x.conclusion, "forall")])
            if found := self._in_earnest(goal, [*cited, *self.signs(goal), *instances], facts):
                return found
            self._failed.add(key)
            self.failures_left -= 1
            if self.failures_left < 0:
                raise TooManyFailures
        raise Unproved(goal)

    def _multiplied_out(self, goal: Term, cited: list[Theorem], facts: list[Theorem]) -> Theorem:
        """With each finite sum split into its simplest ones."""
        same = [equality.normalize(x) for x in (goal, *(fact.conclusion for fact in cited))]
        known = [kernel.detach(normal(x.conclusion), [x, *same]) for x in cited]
        return kernel.detach(goal, [by_algebra(normal(goal), known, facts, effort=0), same[0]])

    def _in_earnest(self, goal: Term, cited: list[Theorem], facts: list[Theorem]) -> Theorem | None:
        if "sum" in heads(goal) and (found := self.tried(self._multiplied_out, goal, cited, facts)):
            return found
        if found := sequences.show(goal, [*cited, *facts], self.effort):
            return found
        is_closed = any(map(is_closed_form, subterms(goal)))
        if is_fixed(goal) and "E" not in heads(goal) and (is_closed or is_a(goal, "=")):
            with suppress(Unproved):
                return by_algebra(goal, cited, facts, self.effort)
        return None

    def signs(self, goal: Term) -> Iterator[Theorem]:
        """Of its sums whose terms are evidently not negative, and perhaps positive."""
        for total in parts(goal):
            if isinstance(total, Binder) and total.head == "sum" and not folds.is_series(total):
                index, (low, high) = self.fresh("i", total), total.limits
                if is_fixed(low + high) and (
                    each := self.attempt(folds.everywhere(total, index, total.at(index) >= 0))
                ):
                    rule = folds.positive(total)
                    facts = [
                        each,
                        rule,
                        kernel.specialize(conjuncts(children(rule.conclusion)[1])[1], low),
                    ]
                    first = self.evident((low <= high) & (total.at(low) > 0))
                    yield (
                        by_logic(total > 0, first, *facts)
                        if first
                        else by_logic(total >= 0, *facts)
                    )

    def evident(self, goal: Term, *cited: Theorem) -> Theorem | None:
        """By z3 alone."""
        effort, self.effort = self.effort, 0.0
        try:
            return self.tried(lambda: self.algebra(goal, *cited))
        finally:
            self.effort = effort

    def tried(self, way: Callable[..., Found], *arguments: object) -> Found | None:
        """If the way fails, its steps are struck out."""
        steps, methods, depth = len(self.steps), dict(self.methods), self._depth
        try:
            return way(*arguments)
        except FAILURES:
            del self.steps[steps:]
            self.methods, self._depth = methods, depth
        return None

    def first(self, way: Callable[[Found], Theorem], choices: Iterable[Found]) -> Theorem:
        for choice in choices:
            if found := self.tried(way, choice):
                return found
        raise Refused("no choice leads to a proof")

    def any_of(self, *ways: Callable[[], Theorem]) -> Theorem:
        return self.first(lambda way: way(), ways)

    def stated(self, term: Term, facts: Sequence[Theorem]) -> Iterator[Theorem]:
        """What the facts say of the term's symbols, at the indices where it reads its tables."""
        names = {x for x in symbols(term) if x.sort != Sort.INT or not is_fixed(x)}
        for fact in facts:
            for route in routes(fact.conclusion):
                if is_a(route.end, "forall", "implies") or names.isdisjoint(symbols(route.end)):
                    continue
                for values in _indices(route, term):
                    with suppress(Refused):
                        instances, conditions = route.follow(values)
                        if met := self.attempt(call("and", *conditions)):
                            end = substitute(route.end, values)
                            yield kernel.detach(end, [fact, *instances, met])


def _indices(route: Route, term: Term) -> Iterator[dict[Symbol, Term]]:
    def places(entries: Iterable[Term]) -> list[tuple[tuple[Term, int], Term]]:
        tables = (x.args for x in entries if is_a(x, "at"))
        return [((args[0], i), index) for args in tables for i, index in enumerate(args) if i]

    wanted, free = places(subterms(route.end)), symbols(term)
    read = [(place, index) for place, index in places(subterms(term)) if symbols(index) <= free]
    counts = sorted((x for x in free if x.sort == Sort.INT and is_fixed(x)), key=str)

    def choices(variable: Symbol) -> Iterable[Term]:
        if all(index != variable for _, index in wanted):
            return [x for x in counts if not x.arity]
        return dict.fromkeys(index for place, index in read if (place, variable) in wanted)

    for values in product(*map(choices, route.variables)):
        yield dict(zip(route.variables, values, strict=True))
