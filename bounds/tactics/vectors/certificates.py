"""Finds and proves that an inequality is a weighted sum of facts, their multiples and squares."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice, product

from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.words import written
from bounds.numerics.simplify import simplified
from bounds.tactics.vectors import lemmas
from bounds.tactics.vectors.combinations import (
    Parameters,
    Row,
    combinations,
    is_geometric,
    with_products,
)
from bounds.tactics.vectors.equations import replaced, restated
from bounds.tactics.vectors.instances import SQUARE, Instances
from bounds.tactics.vectors.knowledge import SIDE_EFFORT, Knowledge, Reasoned
from bounds.tactics.vectors.lemmas import at
from bounds.tactics.vectors.numbers import by_numbers, by_solver, oriented, unknowns
from bounds.tactics.vectors.squares import completed, factors
from bounds.terms import Sort, Symbol, Term, call, children, equal
from bounds.terms.errors import Refused

MOST_GIVEN_ROWS = 10  # Among which to complete squares.


class WeightedSums:
    def __init__(
        self, known: Knowledge, facts: Sequence[Reasoned], more: Sequence[Row] = ()
    ) -> None:
        self.known, self.facts = known, facts
        self.rows = [*self._rows(facts), *more]

    def _row(self, formula: Term, source: Reasoned | None = None) -> Row | None:
        if (sides := oriented(formula)) and (form := self.known.form(sides.large - sides.small)):
            return Row(form, sides.relation, source)
        return None

    def _rows(self, facts: Iterable[Reasoned]) -> list[Row]:
        rows = (self._row(x.formula, x) for x in facts)
        return list({(frozenset(x.form.items()), x.relation): x for x in rows if x}.values())

    def prove(self, goal: Term, squares: Instances | None = None) -> Theorem | None:
        """With squares of vectors that are still to be found, or else with products of norms."""
        if not (sides := oriented(goal)):
            return None
        if not (target := self._row(goal)):
            return by_solver(
                goal, [self.known.rules.expand(sides.large, sides.small)], Theory.QUICK
            )
        if sides.relation == "=":
            above = self.prove(sides.large >= sides.small, squares)
            below = above and self.prove(sides.large <= sides.small, squares)
            return above and below and kernel.smt(goal, [above, below], Theory.QUICK)
        self.known.spend(5 + len(self.rows) / 2)
        parameters = Parameters([target, *self.rows], [x.formula for x in self.facts])
        rows = [row for row in self.rows if any(parameters.coefficients(row))]

        def attempt(rows: Sequence[Row]) -> Theorem | None:
            for combination in combinations(target, rows, parameters):
                with suppress(Refused):  # The rules may lead to two normal forms.
                    if found := self._certified(goal, combination):
                        return found
            return None

        if found := attempt(rows):
            return found
        if squares is None:
            return attempt(with_products(rows, [target], parameters))
        given = [row for row in rows if row.source and row.source.reason != SQUARE]
        given, grams = given[:MOST_GIVEN_ROWS], squares.grams()
        for used, vectors in islice(completed(target, given, grams, parameters), 3):
            if found := attempt([*used, *self._rows(squares.square(*x) for x in vectors)]):
                return found
        tight = [
            squares.square(gram.metric, vector)
            for row, gram in product([target, *given], grams)
            for vector in factors(row, gram, parameters)
        ]
        return attempt([*rows, *self._rows(tight)]) if tight else None

    def sign(self, formula: Term) -> Theorem | None:
        """Of a multiplier or a norm. What bounds a norm is nonnegative, though no given says so."""

        def show() -> Theorem | None:
            plain = [x.theorem for x in self.facts if not is_geometric(x.formula)]
            if found := by_numbers(formula, plain, SIDE_EFFORT):
                return found
            basic = (x.theorem for x in self.facts if x.reason in ("", SQUARE))
            normal = [*map(self.known.simplified, basic)]
            names = (x for x in unknowns(formula) if not (isinstance(x, Symbol) and x.arity))
            signs = [y for x in sorted(names, key=str) if (y := self._is_nonnegative(x, normal))]
            return by_numbers(formula, [*plain, *signs], SIDE_EFFORT) if signs else None

        return self.known.cached(formula, show)

    def _is_nonnegative(self, number: Term, facts: Sequence[Theorem]) -> Theorem | None:
        found = by_solver(self.known.normal(number) >= 0, facts, Theory.QUICK)
        return found and self.known.rules.restated(found, number >= 0)

    def _multiple(self, multiplier: Term, row: Row, is_strict: bool) -> Theorem | None:
        """How the row times its multiplier compares with 0."""
        term, relation = written(row.form, Sort.REAL), row.relation
        if row.source:
            theorem = self.known.rules.restated(row.source.theorem, call(relation, term, 0))
        else:
            theorem = kernel.smt(call(relation, term, 0), [], Theory.QUICK)
        for factor in (*row.factors, simplified(multiplier)):
            if relation == "=":
                theorem = at(lemmas.product_sign("=", "="), theorem, a=factor, b=term)
            elif is_strict and relation == ">" and (sign := self.sign(factor > 0)):
                theorem = at(lemmas.product_sign(">", ">"), sign, theorem, a=factor, b=term)
            elif sign := self.sign(factor >= 0):
                theorem = at(lemmas.product_sign(">=", relation), sign, theorem, a=factor, b=term)
                relation = ">="
            else:
                return None
            term = factor * term
        return theorem

    def _certified(self, goal: Term, combination: Sequence[tuple[Term, Row]]) -> Theorem | None:
        sides = oriented(goal)
        assert sides
        signs = []
        for multiplier, row in combination:
            if row.source or row.relation != "=":  # An equation with no source expands to 0.
                if not (sign := self._multiple(multiplier, row, sides.relation == ">")):
                    return None
                signs.append(sign)
        total = reduce(lemmas.sign_of_sum, signs, kernel.smt(equal(0, 0), [], Theory.QUICK))
        value, gap = children(total.conclusion)[0], sides.large - sides.small
        if not (same := self.known.equality(value, gap)):
            return None
        relation = lemmas.relation_of(total)
        if sides.relation == ">" != relation:
            return None
        if relation != sides.relation:
            total = at(lemmas.weakening(relation), total, a=value)
        found = replaced(total, same, lambda x: call(sides.relation, x, 0))
        sources = [row.source for _, row in combination if row.source]
        for source in dict.fromkeys(sources):
            self.known.note(source.formula, source.reason or "known")
        self.known.note(goal, "a weighted sum of the above" if sources else "algebra")
        return restated(found, goal)
