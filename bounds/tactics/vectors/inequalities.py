"""Compares two numbers that depend on vectors: the cheapest method first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from bounds.logic.matching import is_a
from bounds.logic.routine import by_prover
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.words import Product, has_vectors, written
from bounds.numerics.simplify import simplified
from bounds.tactics.vectors import lemmas, matrices
from bounds.tactics.vectors.combinations import (
    Parameters,
    Row,
    combinations,
    is_geometric,
    is_size,
    with_products,
)
from bounds.tactics.vectors.instances import Instances
from bounds.tactics.vectors.knowledge import (
    SIDE_EFFORT,
    Knowledge,
    Reasoned,
    by_numbers,
    by_solver,
    is_algebraic,
    linked,
    unknowns,
)
from bounds.tactics.vectors.lemmas import at, part
from bounds.tactics.vectors.squares import completed
from bounds.terms import MIRRORED, Apply, Sort, Term, call, children, symbols
from bounds.terms.errors import Refused

FULL_EFFORT = 0.2  # From which the slow methods are tried.
MOST_GIVEN_ROWS = 10


def _oriented(formula: Term) -> tuple[str, Term, Term] | None:
    """The relation `> >= =`, the larger side and the smaller."""
    match formula:
        case Apply(">" | ">=" | "=" as head, (large, small)):
            return head, large, small
        case Apply("<" | "<=" as head, (small, large)):
            return MIRRORED[head], large, small
    return None


class InequalitySearch:
    def __init__(self, known: Knowledge, goal: Term) -> None:
        self.known, self.goal = known, goal

    def prove(self) -> Theorem | None:
        known = self.known
        known.deepen()
        self._survey()
        if found := self._by_solver(self.facts, Theory.QUICK):
            return found
        if known.effort <= SIDE_EFFORT:
            return self._by_solver(self.facts, Theory.POLYNOMIAL) or self._by_prover(self.facts)
        if found := self._by_squares(self.goal, self.facts):
            return found
        matrices.order_inverses(known)
        self._survey()
        self.facts += matrices.relate_determinants(known, list(self.instances.atoms))
        self.facts += matrices.determinants_and_traces(known, list(self.instances.atoms))
        return self._by_inequalities() or self._by_cases()

    def _survey(self) -> None:
        known = self.known
        given = {x.theorem: x for x in known.numbers}
        near = linked(
            known.normal(self.goal) & self.goal, given, lambda x: symbols(x & known.normal(x))
        )
        self.given = [given[x] for x in near]
        self.instances = Instances(known, [self.goal, *(x.conclusion for x in near)])
        self.facts = [*self.given, *self.instances.signs(), *self._extremes()]

    def _extremes(self) -> Iterator[Reasoned]:
        """An absolute value, a maximum or a minimum bounds its arguments."""
        for atom in self.instances.atoms:
            match atom:
                case Apply("abs", (x,)):
                    bounds = [atom >= x, atom >= -x]
                case Apply("max" | "min" as head, args):
                    bounds = [atom >= x if head == "max" else atom <= x for x in args]
                case _:
                    continue
            yield from map(
                Reasoned, lemmas.split(kernel.smt(call("and", *bounds), [], Theory.QUICK))
            )

    def _in_normal_form(self, facts: Iterable[Reasoned]) -> list[Theorem]:
        rules = self.known.rules
        theorems = (x.theorem for x in facts)
        return [rules.simplified(x) if has_vectors(x.conclusion) else x for x in theorems]

    def _concluded(self, theorem: Theorem | None, facts: Iterable[Reasoned]) -> Theorem | None:
        if theorem is None:
            return None
        for each in facts:
            if each.reason and each.reason != "a square":
                self.known.note(each.theorem.conclusion, each.reason)
        self.known.note(self.goal, "algebra")
        return self.known.rules.restated(theorem, self.goal)

    def _by_solver(
        self, facts: Sequence[Reasoned], *theories: Theory, roots: Sequence[Theorem] = ()
    ) -> Theorem | None:
        premises = [*self._in_normal_form(facts), *roots]
        return self._concluded(by_solver(self.known.normal(self.goal), premises, *theories), facts)

    def _by_prover(
        self, facts: Sequence[Reasoned], roots: Sequence[Theorem] = ()
    ) -> Theorem | None:
        goal = self.known.normal(self.goal)
        premises = linked(goal, [*self._in_normal_form(facts), *roots])
        if all(map(is_algebraic, (goal, *(x.conclusion for x in premises)))):
            return None
        with suppress(Refused):
            return self._concluded(by_prover(goal, premises, self.known.effort / 2), facts)
        return None

    def _row(self, formula: Term, source: Reasoned | None = None) -> Row | None:
        if (sides := _oriented(formula)) and (form := self.known.form(sides[1] - sides[2])):
            return Row(form, sides[0], source)
        return None

    def _rows(self, facts: Iterable[Reasoned]) -> list[Row]:
        rows = (self._row(x.theorem.conclusion, x) for x in facts)
        return list({(frozenset(x.form.items()), x.relation): x for x in rows if x}.values())

    def _parameters(self, rows: Sequence[Row]) -> Parameters:
        return Parameters(rows, [x.theorem.conclusion for x in self.facts])

    def _by_squares(self, goal: Term, facts: Sequence[Reasoned]) -> Theorem | None:
        """The goal as a combination of the facts and of squares."""
        if not (target := self._row(goal)):
            return None
        if target.relation == "=":
            left, right = children(goal)
            below = self._by_squares(left <= right, facts)
            above = below and self._by_squares(left >= right, facts)
            return below and above and kernel.smt(goal, [below, above], Theory.QUICK)
        rows = self._rows(facts)
        parameters = self._parameters([target, *rows])
        rows = [row for row in rows if any(parameters.coefficients(row))]
        if found := self._combined(goal, target, rows, parameters):
            return found
        given = [row for row in rows if row.source and row.source.reason != "a square"]
        grams = self.instances.grams()
        choices = completed(target, given[:MOST_GIVEN_ROWS], grams, parameters) if grams else ()
        for _, (used, vectors) in zip(range(3), choices, strict=False):
            squares = self._rows(self.instances.square(*x) for x in vectors)
            if found := self._combined(goal, target, [*used, *squares], parameters):
                return found
        return None

    def _combined(
        self, goal: Term, target: Row, rows: Sequence[Row], parameters: Parameters
    ) -> Theorem | None:
        for combination in combinations(target, rows, parameters):
            if found := self._certified(goal, target, combination):
                for _, row in combination:
                    if row.source and row.source.reason:
                        self.known.note(row.source.theorem.conclusion, row.source.reason)
                is_sum = sum(row.source is not None for _, row in combination) > 1
                self.known.note(goal, "a weighted sum of the above" if is_sum else "algebra")
                return found
        return None

    def _sign(self, formula: Term) -> Theorem | None:
        """Of a multiplier or a norm."""

        def show() -> Theorem | None:
            plain = [x.theorem for x in self.facts if not is_geometric(x.theorem.conclusion)]
            if found := by_numbers(formula, plain, SIDE_EFFORT):
                return found
            everything = self._in_normal_form(self.facts)
            names = [x for x in unknowns(formula) if not getattr(x, "arity", 0)]
            signs = [x for name in names if (x := by_solver(name >= 0, everything, Theory.QUICK))]
            return by_numbers(formula, [*plain, *signs], SIDE_EFFORT) if signs else None

        return self.known.remembered(formula, show)

    def _certified(
        self, goal: Term, target: Row, combination: Sequence[tuple[Term, Row]]
    ) -> Theorem | None:
        rules, signs, terms = self.known.rules, [], []
        for multiplier, row in combination:
            term = written(row.form, Sort.REAL)
            formula = call(row.relation, term, 0)
            if row.source:
                theorem = rules.restated(row.source.theorem, formula)
            elif row.relation == "=":
                continue  # It expands to 0.
            else:
                theorem = kernel.smt(formula, [], Theory.QUICK)
            relation = row.relation
            for factor in (*row.factors, simplified(multiplier)):
                if relation == "=":
                    theorem = at(lemmas.product_sign("", "="), theorem, a=factor, b=term)
                else:
                    is_strict = relation == target.relation == ">"
                    sign = (is_strict and self._sign(factor > 0)) or self._sign(factor >= 0)
                    if not isinstance(sign, Theorem):
                        return None
                    assert isinstance(sign.conclusion, Apply)
                    lemma = lemmas.product_sign(sign.conclusion.head, relation)
                    theorem = at(lemma, sign, theorem, a=factor, b=term)
                    assert isinstance(theorem.conclusion, Apply)
                    relation = theorem.conclusion.head
                term = factor * term
            signs.append(theorem)
            terms.append(term)
        _, large, small = _oriented(goal) or ("", goal, goal)
        if not terms or not (same := self.known.equality(large - small, sum(terms[1:], terms[0]))):
            return None
        with suppress(Refused):
            return kernel.smt(goal, [same, *signs], Theory.QUICK)
        return None

    def _squared(self, facts: Sequence[Reasoned]) -> Iterator[Reasoned]:
        """Each bound on a norm, with both sides squared."""
        for each in facts:
            sides = _oriented(each.theorem.conclusion)
            if sides and any(is_size(x) for p in self.known.form(sides[2]) for x in p.numbers):
                relation, large, small = sides
                if sign := by_solver(
                    small >= 0,
                    [x.theorem for x in self.facts if x not in self.given] + self._plain(),
                    Theory.POLYNOMIAL,
                ):
                    ordered = kernel.smt(call(relation, large, small), [each.theorem], Theory.QUICK)
                    theorem = at(lemmas.squares_compare(relation), ordered, sign, a=large, b=small)
                    yield Reasoned(theorem, "squaring")

    def _plain(self) -> list[Theorem]:
        return [x.theorem for x in self.given if not is_geometric(x.theorem.conclusion)]

    def _by_inequalities(self) -> Theorem | None:
        known, instances = self.known, self.instances
        pairings = [*instances.cauchy_schwarz(), *instances.comparisons()]
        triangles = list(instances.triangles())
        lengths = [x for _, own in instances.lengths for x in own]
        sizes = [Reasoned(part(x.theorem, 0)) for x in lengths]
        self.facts += [
            *sizes,
            *Instances(known, [x.theorem.conclusion for x in (*pairings, *triangles)]).norms(),
        ]
        squared = list(self._squared(self.given))
        facts = [*self.facts, *pairings, *triangles]
        roots = [
            known.rules.expand(known.normal(x.size) ** 2, known.normal(x.size**2)) for x in lengths
        ]

        def linear(goal: Term) -> Theorem | None:
            if not (target := self._row(goal)):
                return None
            if squared or goal != self.goal:
                if found := self._by_squares(goal, [*self.facts, *squared]):
                    return found
            if target.relation == "=":
                left, right = children(goal)
                below = linear(left <= right)
                above = below and linear(left >= right)
                return below and above and kernel.smt(goal, [below, above], Theory.QUICK)
            rows = self._rows([*facts, *squared])
            for size in dict.fromkeys(known.normal(x.size) for x in lengths):
                if is_size(size) and known.normal(size**2) != size**2:
                    rows.append(
                        Row({**known.form(-(size**2)), Product((size, size)): Fraction(1)}, "=")
                    )
            parameters = self._parameters([target, *rows])
            rows = [row for row in rows if any(parameters.coefficients(row))]
            return self._combined(goal, target, rows, parameters) or self._combined(
                goal, target, with_products(rows, [target], parameters), parameters
            )

        if found := linear(self.goal):
            return found
        if (sides := _oriented(self.goal)) and sides[0] != "=":
            relation, large, small = sides
            has_root = any(
                is_size(x) or is_a(x, "sqrt") for p in known.form(large - small) for x in p.numbers
            )
            if has_root and (both := linear(call(relation, large**2, small**2))):
                if sign := self._sign(large >= 0):
                    theorem = at(lemmas.roots_compare(relation), both, sign, a=large, b=small)
                    known.note(self.goal, "taking square roots")
                    return kernel.smt(self.goal, [theorem], Theory.QUICK)
        if known.effort < FULL_EFFORT:
            return self._by_prover(self.facts)
        return (
            self._by_solver(self.facts, Theory.POLYNOMIAL)
            or self._by_prover(self.facts)
            or self._by_solver(
                [*self.facts, *pairings], Theory.POLYNOMIAL, Theory.GROUND, roots=roots
            )
            or (self._by_solver(facts, Theory.GROUND, roots=roots) if triangles else None)
            or (self._by_prover(facts, roots) if pairings or triangles else None)
        )

    def _by_cases(self) -> Theorem | None:
        return None
