"""Proves one formula about vectors and matrices, by its shape, and learns about its terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from bounds.logic.trusted import kernel
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import unequal
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import body_at, is_fixed, sort_of
from bounds.logic.trusted.vectors import definite, dot, fact, inverse, norm, semidefinite, transpose
from bounds.logic.trusted.words import IDENTITY, Product, has_vectors, written
from bounds.tactics.vectors import lemmas, matrices, sums
from bounds.tactics.vectors.equations import by_equals, mapped, replaced, restated
from bounds.tactics.vectors.inequalities import InequalitySearch
from bounds.tactics.vectors.knowledge import (
    SIDE_EFFORT,
    Knowledge,
    Metric,
    is_matrix,
    is_vector,
    relates_vectors,
    values_in,
)
from bounds.tactics.vectors.lemmas import at, for_every, part, split
from bounds.tactics.vectors.numbers import by_numbers, by_solver, negation, oriented
from bounds.terms import ONE, Apply, Binder, Number, Sort, Term, children, equal, heads, is_a

MOST_DEPTH = 6
MOST_SPLITS = 2
COMPLETION_ROUNDS = 3


class VectorSearch(Knowledge):
    def prove(self, goal: Term) -> Theorem | None:
        self.prepare(goal)
        match goal:
            case Apply("and", links):
                shown = []
                for link in links:
                    if not (found := self.prove(link)):
                        return None
                    shown.append(found)
                return kernel.detach(goal, shown)
            case Apply("implies", (condition, consequence)) if is_fixed(condition):
                return self._supposing(condition, lambda inner: inner.prove(consequence))
            case Binder(head="forall"):
                index = self.fresh(goal.index, goal)
                found = self.prove(body_at(goal, index))
                return found and for_every(index, found)
            case Apply("in", (matrix, _)):
                return self._noted(self.definite(matrix, self.effort), "its quadratic form")
            case Apply("<=", (low, high)) | Apply(">=", (high, low)) if is_matrix(low):
                found = self.semidefinite(high - low, self.effort)
                return self._noted(found and restated(found, goal), "its quadratic form")
            case Apply("=", (left, right)):
                if found := self._identity(left, right):
                    return self._noted(found, "expanding")
                if relates_vectors(goal):
                    return self._by_cancelling(left, right) or self._by_length(left, right)
        return self._compare(goal) or self._by_least_bound(goal) or self._by_cases(goal)

    def _noted(self, theorem: Theorem | None, reason: str) -> Theorem | None:
        if theorem:
            self.note(theorem.conclusion, reason)
        return theorem

    def _supposing(
        self, condition: Term, show: Callable[[VectorSearch], Theorem | None]
    ) -> Theorem | None:
        inner = self.assuming(condition, self.effort)
        if not (found := show(inner)):
            return None
        self.adopt_steps(inner, condition)
        return kernel.discharge(condition, found)

    def _compare(self, goal: Term) -> Theorem | None:
        if self.depth > MOST_DEPTH:
            return None
        if not has_vectors(goal) and self.effort <= SIDE_EFFORT:
            return by_numbers(goal, self.plain, SIDE_EFFORT)
        return InequalitySearch(self, goal).prove()

    def _cases(self, goal: Term) -> Iterator[tuple[Term, Term]]:
        """Two formulas of which one holds."""
        for x in values_in(goal):
            match x:
                case Apply("abs", (u,)):
                    yield (u >= 0) & equal(x, u), (u <= 0) & equal(x, -u)
                case Apply("max", (u, v)):
                    yield (u >= v) & equal(x, u), (u <= v) & equal(x, v)
                case Apply("min", (u, v)):
                    yield (u <= v) & equal(x, u), (u >= v) & equal(x, v)
                case Apply("ite", (test, u, v)):
                    yield test & equal(x, u), negation(test) & equal(x, v)
                case Apply("or", (first, _)):
                    yield first, negation(first)
        for formula, *_ in self.numbers:
            match formula:
                case Apply("or", (first, second)) if has_vectors(formula):
                    yield first, second
                case Apply("implies", (test, consequence)) if has_vectors(consequence):
                    yield negation(test), test & consequence

    def _by_cases(self, goal: Term) -> Theorem | None:
        if self.effort <= SIDE_EFFORT or self.depth >= MOST_SPLITS:
            return None
        for cases in self._cases(goal):
            if all(map(is_fixed, cases)) and not any(x in self.cases for x in cases):
                shown = [x.theorem for x in self.numbers]
                for case in cases:
                    if not (found := self._supposing(case, lambda inner: inner.prove(goal))):
                        return None
                    shown.append(found)
                return by_solver(goal, shown, Theory.QUICK)
        return None

    def nonzero(self, number: Term) -> Theorem | None:
        return self.cached(unequal(number, 0), lambda: self.aside().prove(unequal(number, 0)))

    def equality(self, left: Term, right: Term) -> Theorem | None:
        """If they differ only by coefficients that vanish."""
        form, is_number = self.form(left - right), not relates_vectors(equal(left, right))
        if not form:
            return self.rules.expand(left, right)
        groups: dict[Product, dict[Product, Fraction]] = {}
        for (numbers, word), c in form.items():
            kept = [x for x in numbers if is_number and has_vectors(x) and not is_a(x, "/", "dim")]
            rest = Product(tuple(x for x in numbers if x not in kept))
            groups.setdefault(Product(tuple(kept), word), {})[rest] = c
        factors = [written(group, Sort.REAL) for group in groups.values()]
        if not all(map(self._may_vanish, factors)):
            return None
        zeros = []
        for factor in factors:
            if not (zero := self.aside()._compare(equal(factor, 0))):
                return None
            zeros.append(zero)
        terms = [written({product: Fraction(1)}, sort_of(left)) for product in groups]

        def total(*factors: Term) -> Term:
            first, *rest = (x * y for x, y in zip(factors, terms, strict=True))
            return sum(rest, first)

        return self.rules.restated(
            by_equals(total, lambda *_: 0 * left, *zeros), equal(left, right)
        )

    def _may_vanish(self, number: Term) -> bool:
        """A polynomial does only if some equation between numbers speaks of it."""
        atoms = [x for product in self.form(number) for x in product.numbers]
        formulas = (x.formula for x in self.numbers)
        return any(is_a(x, "/", "sqrt", "^", "abs") for x in atoms) or any(
            is_a(x, "=") and x.names & number.names for x in formulas
        )

    def _identity(self, left: Term, right: Term) -> Theorem | None:
        if found := self.equality(left, right):
            return found
        rules = self.rules.theorems
        self.deepen()
        return None if self.rules.theorems == rules else self.equality(left, right)

    def _by_cancelling(self, left: Term, right: Term) -> Theorem | None:
        """Both sides are multiplied by a regular matrix."""
        if self.effort <= SIDE_EFFORT:
            return None
        for matrix in self.inverses:
            products: list[Callable[[Term, Term], Term]] = [lambda factor, x: factor * x]
            if is_matrix(left):
                products.append(lambda factor, x: x * factor)
            for times in products:
                if same := self.equality(times(matrix, left), times(matrix, right)):
                    undone = mapped(same, partial(times, inverse(matrix)))
                    # Bracketed so that the two cancel before they meet anything else.
                    unit = self.inverses[matrix][1 if times is products[0] else 0]
                    whole = children(unit.conclusion)[0]
                    undone = restated(undone, equal(times(whole, left), times(whole, right)))
                    found = replaced(undone, unit, lambda x: equal(times(x, left), times(x, right)))  # noqa: B023
                    self.note(same.conclusion, "expanding")
                    return self._noted(restated(found, equal(left, right)), "cancelling")
        return None

    def _by_length(self, left: Term, right: Term) -> Theorem | None:
        gap = left - right
        if is_vector(gap) and (small := self._compare(dot(gap, gap) <= 0)):
            return restated(at(fact("zero vector"), small, x=gap), equal(left, right))
        return None

    def _by_least_bound(self, goal: Term) -> Theorem | None:
        match oriented(goal):
            case ">=", bound, Apply("norm", (matrix,)) if is_matrix(matrix) and is_fixed(goal):
                found = self._by_order(matrix, bound) or self._on_unit_vectors(matrix, bound)
                return found and restated(found, goal)
            case ">=", bound, Apply("norm", (image,)) | Apply("^", (Apply("norm", (image,)), _)):
                return self._by_contraction(goal, image, bound) if is_vector(image) else None
        return None

    def _by_order(self, matrix: Term, bound: Term) -> Theorem | None:
        orders = []
        for side in (matrix, -matrix):
            if not (order := self.semidefinite(bound * IDENTITY - side, self.effort)):
                return None
            orders.append(restated(order, side <= bound * IDENTITY))
        theorem = at(fact("norm and order"), *orders, A=matrix, a=bound)
        return self._noted(theorem, "the norm of a symmetric matrix")

    def _on_unit_vectors(self, matrix: Term, bound: Term) -> Theorem | None:
        z = self.fresh(lemmas.z, matrix * bound)
        found = self._supposing(equal(norm(z), 1), lambda x: x.prove(norm(matrix * z) <= bound))
        theorem = found and at(fact("least bound"), for_every(z, found), M=matrix, c=bound)
        return self._noted(theorem, "the operator norm")

    def _by_contraction(self, goal: Term, image: Term, bound: Term) -> Theorem | None:
        """The goal is `norm(M*u) <= c*norm(u)`, or its square, and M is between -c and c."""
        match bound:
            case Apply("*", (factor, Apply("norm", (u,)))) | Apply(
                "*", (Apply("^", (factor, Number(2))), Apply("^", (Apply("norm", (u,)), Number(2))))
            ) if is_vector(u):
                pass
            case Apply("norm", (u,)) | Apply("^", (Apply("norm", (u,)), _)) if is_vector(u):
                factor = ONE
            case _:
                return None
        if (matrix := matrices.quotient(self, image, u)) is None:
            return None
        if not (small := self._by_order(matrix, factor)):
            return None
        if not (same := self.equality(matrix * u, image)):
            return None
        general = part(at(fact("operator norm"), A=matrix, x=u), 2)
        step = replaced(general, same, lambda x: norm(x) <= norm(matrix) * norm(u))
        signs = [at(fact("Euclidean norm"), x=x) for x in (u, image)]
        return self._noted(
            by_solver(goal, [small, step, *signs], Theory.POLYNOMIAL), "the operator norm"
        )

    def _symmetry(self, matrix: Term) -> Theorem | None:
        return self.equality(transpose(matrix), matrix) if is_fixed(matrix) else None

    def definite(self, matrix: Term, effort: float = SIDE_EFFORT) -> Theorem | None:
        for metric in self.metrics:
            if metric.is_definite and self.same(metric.matrix, matrix):
                return self.rules.restated(metric.is_definite, definite(matrix))

        def test() -> Theorem | None:
            if not (symmetry := self._symmetry(matrix)):
                return None
            z = self.fresh(lemmas.z, matrix)
            is_nonzero = kernel.assume(dot(z, z) > 0)
            inner = self.assuming(is_nonzero.conclusion, effort)
            for own, _, is_definite in self.metrics:
                if is_definite:
                    strict = part(at(fact("positive definite"), is_definite, A=own, x=z), 4)
                    inner.learn([at(strict, is_nonzero)])
            if not (found := inner.prove(dot(z, matrix * z) > 0)):
                return None
            everywhere = for_every(z, kernel.discharge(is_nonzero.conclusion, found))
            return at(fact("test of definiteness"), symmetry, everywhere, M=matrix)

        return self.cached(definite(matrix), test, effort)

    def semidefinite(self, matrix: Term, effort: float = SIDE_EFFORT) -> Theorem | None:
        for metric in self.metrics:
            if self.same(metric.matrix, matrix):
                return self.rules.restated(metric.order, semidefinite(matrix))

        def test() -> Theorem | None:
            if effort > SIDE_EFFORT:
                self.deepen()
            if not (symmetry := self._symmetry(matrix)):
                return None
            z, inner = self.fresh(lemmas.z, matrix), self.aside(effort)
            if not (found := inner.prove(dot(z, matrix * z) >= 0)):
                return None
            if effort > SIDE_EFFORT:
                self.steps += inner.steps
            return at(fact("test of semidefiniteness"), symmetry, for_every(z, found), M=matrix)

        return self.cached(semidefinite(matrix), test, effort)

    def deepen(self) -> None:
        """Look at the facts' own terms, and draw out what the rules imply together."""
        if self.effort <= SIDE_EFFORT:
            return
        for formula in list(self.given):
            self.prepare(formula)
        matrices.relate_inverses(self)
        for _ in range(COMPLETION_ROUNDS):
            if not self.rules.complete():
                break

    def prepare(self, term: Term) -> None:
        """Learn what there is to know of each new part."""
        self.names |= term.names
        for x in values_in(term):
            if x in self.terms:
                continue
            self.terms[x] = None
            match x:
                case Apply("at") if is_matrix(x):
                    self.instantiate(x, lambda universal: "in" in heads(universal))
                case Apply("inverse", (matrix,)):
                    matrices.learn_inverse(self, matrix)
                case Apply("det", (matrix,)):
                    matrices.learn_determinant(self, matrix)
                case Apply("norm_by", (vector, matrix)):
                    self._learn_weighted_norm(vector, matrix)
                case Apply("sqrt", (number,)) if heads(self.normal(number)) & {
                    "dot",
                    "trace",
                    "dim",
                }:
                    if positive := self.aside().prove(number >= 0):
                        self._learn_root(at(lemmas.root(), positive, a=number))
                case Binder(head="sum") if not is_series(x) and is_fixed(x):
                    if self.splits_sums or is_vector(x) or is_matrix(x):
                        sums.learn_sum(self, x)

    def _learn_weighted_norm(self, vector: Term, matrix: Term) -> None:
        if order := self.semidefinite(matrix):
            if not any(self.same(matrix, x.matrix) for x in self.metrics):
                self.add_metric(Metric(matrix, order))
            positive: Theorem | None = lemmas.square(order, matrix, vector)
        else:
            positive = self.aside().prove(dot(vector, matrix * vector) >= 0)
        if positive:
            self._learn_root(at(fact("weighted norm"), positive, x=vector, A=matrix))

    def _learn_root(self, theorem: Theorem) -> None:
        sign, law = split(theorem)
        self.roots[children(sign.conclusion)[0]] = theorem
        self.learn([sign])
        self.rules.define_number(law)
