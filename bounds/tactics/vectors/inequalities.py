"""Compares two numbers that depend on vectors: the cheapest method first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice

from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Theory, z3_core
from bounds.logic.trusted.words import Product, has_vectors
from bounds.tactics.vectors import lemmas, matrices
from bounds.tactics.vectors.certificates import WeightedSums
from bounds.tactics.vectors.combinations import Row, is_size
from bounds.tactics.vectors.instances import SQUARE, Instances
from bounds.tactics.vectors.knowledge import SIDE_EFFORT, Knowledge, Reasoned, reasoned
from bounds.tactics.vectors.lemmas import at, part
from bounds.tactics.vectors.numbers import (
    by_numbers,
    by_solver,
    is_algebraic,
    layers,
    linked,
    oriented,
)
from bounds.tactics.vectors.samples import may_follow
from bounds.terms import ZERO, Term, call, is_a, symbols
from bounds.terms.errors import Refused

FULL_EFFORT = 0.2  # From which the slow solvers are tried.
SLOW_COST = 20
MOST_INSTANCES = 40  # For the solvers, which take them all at once.

_Solved = tuple[Theorem, list[Theorem]] | None  # With the facts that it took.
_Solver = Callable[[Term, Sequence[Theorem]], _Solved]


def _z3(*theories: Theory) -> _Solver:
    """A reader is shown only the facts that are needed, and no others need a proof."""

    def solve(goal: Term, facts: Sequence[Theorem]) -> _Solved:
        facts = linked(goal, facts)
        formulas = [x.conclusion for x in facts]
        if theories[0] is not Theory.QUICK and not may_follow(goal, formulas):
            return None
        for theory in theories:
            if found := by_solver(goal, facts, theory):
                core = z3_core(goal, formulas, theory)
                needed = facts if core is None else [facts[k] for k in core]
                if len(needed) < len(facts) and (shorter := by_solver(goal, needed, theory)):
                    return shorter, needed
                return found, facts
        return None

    return solve


def _analysis(goal: Term, facts: Sequence[Theorem], effort: float) -> _Solved:
    """From the nearest facts that samples say may be enough."""
    if all(is_algebraic(x) for x in (goal, *(x.conclusion for x in linked(goal, facts)))):
        return None
    likely = (x for x in layers(goal, facts) if may_follow(goal, [y.conclusion for y in x]))
    for near in islice(likely, 2):
        if found := by_numbers(goal, near, effort):
            return found, near
    return None


def _glance(goal: Term, facts: Sequence[Theorem]) -> _Solved:
    found = by_numbers(goal, facts, SIDE_EFFORT)
    return found and (found, list(facts))


class InequalitySearch:
    def __init__(self, known: Knowledge, goal: Term) -> None:
        self.known, self.goal = known, goal
        self._analysis: _Solver = partial(_analysis, effort=known.effort / 2)

    def prove(self) -> Theorem | None:
        known = self.known
        known.deepen()
        self._survey()
        if found := self._solved(_z3(Theory.QUICK), self.facts):
            return found
        if known.effort <= SIDE_EFFORT:
            return self._solved(_glance, self.facts)
        if found := WeightedSums(known, self.facts).prove(self.goal, self.instances):
            return found
        matrices.compare_matrices(known)
        self._survey()
        if links := list(self.instances.linking_squares()):
            self._survey(links)
        self.facts += matrices.relate_determinants(known, self.instances)
        return self._by_inequalities()

    def _survey(self, more: Sequence[Reasoned] = ()) -> None:
        known = self.known
        given = {x.theorem: x for x in known.numbers}
        near = linked(self.goal, given, lambda x: symbols(x) | symbols(known.normal(x)))
        self.given = [given[x] for x in near]
        formulas = (x.formula for x in (*self.given, *more))
        self.instances = Instances(known, [self.goal, *formulas])
        self.facts = [*self.given, *more, *self.instances.signs()]

    def _solved(
        self, solver: _Solver, facts: Sequence[Reasoned], roots: Sequence[Theorem] = ()
    ) -> Theorem | None:
        known, goal = self.known, self.known.normal(self.goal)
        known.spend(1 + len(facts) / 10)
        formulas = {
            known.normal(x.formula) if has_vectors(x.formula) else x.formula: x for x in facts
        }
        normal = {kernel.assume(formula): x for formula, x in formulas.items()}
        if not (solved := solver(goal, [*normal, *roots])):
            return None
        found, used = solved
        for fact in (normal[x] for x in used if x in normal):
            found = kernel.cut(known.simplified(fact.theorem), found)
            if fact.reason not in ("", SQUARE):
                known.note(fact.formula, fact.reason)
        known.note(self.goal, "expanding, and algebra")
        return known.rules.restated(found, self.goal)

    def _has_root(self, number: Term) -> bool:
        atoms = (x for product in self.known.form(number) for x in product.numbers)
        return any(is_size(x) or is_a(x, "sqrt") for x in atoms)

    def _squared_givens(self) -> Iterator[Reasoned]:
        signs = WeightedSums(self.known, self.facts)
        for fact in self.given:
            if (sides := oriented(fact.formula)) and self._has_root(sides.large - sides.small):
                relation, large, small = sides
                if small != ZERO and (sign := signs.sign(small >= 0)):
                    ordered = kernel.smt(call(relation, large, small), [fact.theorem], Theory.QUICK)
                    squared = at(lemmas.squares_compare(relation), ordered, sign, a=large, b=small)
                    yield reasoned(squared, "squaring a given")

    def _by_inequalities(self) -> Theorem | None:
        known, instances, goal = self.known, self.instances, self.goal
        pairings = [
            *instances.cauchy_schwarz(),
            *instances.comparisons(),
            *instances.weighted_lengths(),
        ]
        triangles = list(instances.triangles())
        lengths = [x for _, own in instances.lengths for x in own]
        formulas = [x.formula for x in (*pairings, *triangles)]
        self.facts += [reasoned(part(x.theorem, 0)) for x in lengths]
        self.facts += Instances(known, formulas).norms()
        squared = list(self._squared_givens())
        everything = [*self.facts, *pairings, *triangles]
        # The normal form has no square of a length, but the solvers must be told what one is.
        sizes = [
            x
            for x in dict.fromkeys(known.normal(x.size) for x in lengths)
            if len(known.form(x)) == 1
        ]
        roots = [known.rules.expand(x**2, known.normal(x**2)) for x in sizes]
        laws = [
            Row({**known.form(-(x**2)), Product((x, x)): Fraction(1)}, "=")
            for x in sizes
            if is_size(x)
        ]
        by_squares = WeightedSums(known, [*self.facts, *squared])
        by_products = WeightedSums(known, [*everything, *squared], laws)

        if found := by_squares.prove(goal, instances) or by_products.prove(goal):
            return found
        if (sides := oriented(goal)) and self._has_root(sides.large - sides.small):
            relation, large, small = sides
            needed = [large >= 0, small >= 0] if relation == "=" else [large >= 0]
            signs = [sign for x in needed if (sign := by_squares.sign(x))]
            both = call(relation, large**2, small**2)
            if len(signs) == len(needed) and (
                found := by_squares.prove(both, instances) or by_products.prove(both)
            ):
                known.note(goal, "taking square roots")
                theorem = at(lemmas.roots_compare(relation), found, *signs, a=large, b=small)
                return kernel.smt(goal, [theorem], Theory.QUICK)
        attempts: list[tuple[_Solver, Sequence[Reasoned], Sequence[Theorem]]] = [
            (_z3(Theory.POLYNOMIAL), self.facts, ()),
            (self._analysis, self.facts, ()),
        ]
        if known.effort >= FULL_EFFORT and roots:
            attempts.append(
                (_z3(Theory.POLYNOMIAL, Theory.GROUND), [*self.facts, *pairings], roots)
            )
        if known.effort >= FULL_EFFORT and 0 < len(formulas) <= MOST_INSTANCES:
            attempts += [
                (_z3(Theory.GROUND), everything, roots),
                (self._analysis, everything, roots),
            ]
        for attempt in attempts:
            known.spend(SLOW_COST + len(attempt[1]))
            with suppress(Refused):
                if found := self._solved(*attempt):
                    return found
        return None
