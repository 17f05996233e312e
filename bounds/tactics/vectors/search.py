"""Proves one formula about vectors and matrices: by expanding, then by ever more inequalities."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from bounds.logic.matching import is_a, parts
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Abs, Sum, unequal, within
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import Entry, body_at, is_fixed, sort_of
from bounds.logic.trusted.vectors import (
    definite,
    dot,
    fact,
    norm,
    semidefinite,
    symmetric,
    transpose,
)
from bounds.logic.trusted.words import Product, has_vectors, normal_forms, written
from bounds.tactics.vectors import lemmas, matrices, sums
from bounds.tactics.vectors.equations import by_equals, restated
from bounds.tactics.vectors.inequalities import InequalitySearch
from bounds.tactics.vectors.knowledge import (
    SIDE_EFFORT,
    Knowledge,
    Metric,
    by_numbers,
    by_solver,
    is_matrix,
    is_vector,
    relates_vectors,
    values_in,
)
from bounds.tactics.vectors.lemmas import at, for_every, part, split
from bounds.terms import (
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    children,
    equal,
    heads,
)
from bounds.terms.errors import Refused

MOST_DEPTH = 6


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
                return self.supposing(condition, lambda inner: inner.prove(consequence))
            case Binder(head="forall"):
                index = self.fresh(goal.index, goal)
                found = self.prove(body_at(goal, index))
                return found and for_every(index, found)
            case Apply("in", (matrix, _)):
                return self._noted(
                    self.definite(matrix, self.effort), "its quadratic form is positive"
                )
            case Apply("<=", (low, high)) | Apply(">=", (high, low)) if is_matrix(low):
                found = self.semidefinite(high - low, self.effort)
                return self._noted(found and restated(found, goal), "by its quadratic form")
            case Apply("=", (left, right)):
                found = self._noted(self._identity(left, right), "expanding")
                if found or relates_vectors(goal):
                    return found or self._by_length(left, right)
        return self._compare(goal) or self._by_least_bound(goal)

    def _noted(self, theorem: Theorem | None, reason: str) -> Theorem | None:
        if theorem:
            self.note(theorem.conclusion, reason)
        return theorem

    def aside(self, effort: float = SIDE_EFFORT) -> VectorSearch:
        other = self.copy()
        other.effort, other.depth = min(effort, self.effort), self.depth + 1
        return other

    def supposing(
        self, condition: Term, show: Callable[[VectorSearch], Theorem | None]
    ) -> Theorem | None:
        inner = self.aside(self.effort)
        inner.learn([kernel.assume(condition)])
        if not (found := show(inner)):
            return None
        self.steps += inner.steps
        return kernel.discharge(condition, found)

    def _compare(self, goal: Term) -> Theorem | None:
        if self.depth > MOST_DEPTH:
            return None
        if not has_vectors(goal) and self.effort <= SIDE_EFFORT:
            plain = [x.theorem for x in self.numbers if not has_vectors(x.theorem.conclusion)]
            return by_numbers(goal, plain, SIDE_EFFORT)
        return InequalitySearch(self, goal).prove()

    def nonzero(self, number: Term) -> Theorem | None:
        return self.remembered(unequal(number, 0), lambda: self.aside().prove(unequal(number, 0)))

    def absolute(self, number: Term) -> Theorem | None:
        for value in (number, -number):
            plain = [x.theorem for x in self.numbers if not has_vectors(x.theorem.conclusion)]
            formula = equal(Abs(number), value)
            found = self.remembered(formula, lambda: by_solver(formula, plain, Theory.POLYNOMIAL))  # noqa: B023
            if found:
                return found
        return None

    def equality(self, left: Term, right: Term) -> Theorem | None:
        """If they differ only by coefficients that vanish."""
        form = self.form(left - right)
        if not form:
            return self.rules.expand(left, right)
        groups: dict[Product, dict[Product, Fraction]] = {}
        for (numbers, word), c in form.items():
            is_scalar = not relates_vectors(equal(left, right))
            kept = tuple(
                x for x in numbers if is_scalar and has_vectors(x) and not is_a(x, "/", "dim")
            )
            rest = Product(tuple(x for x in numbers if x not in kept))
            groups.setdefault(Product(kept, word), {})[rest] = c
        factors = [written(group, Sort.REAL) for group in groups.values()]
        if any(
            isinstance(x, Number) or len(self.form(x)) == 1 and not self._is_constrained(x)
            for x in factors
        ):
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

        vanishes = by_equals(total, lambda *_: 0 * left, *zeros)
        return self.rules.restated(vanishes, equal(left, right))

    def _is_constrained(self, number: Term) -> bool:
        """Whether some equation between numbers speaks of it."""
        equations = (x.theorem.conclusion for x in self.numbers)
        return any(is_a(x, "=") and x.names & number.names for x in equations)

    def _identity(self, left: Term, right: Term) -> Theorem | None:
        if found := self.equality(left, right):
            return found
        self.deepen()
        if found := self.equality(left, right):
            return found
        return None

    def deepen(self) -> None:
        """Look at the facts' own terms, and draw out what the rules imply together."""
        if self.effort <= SIDE_EFFORT:
            return
        for each_fact in list(self.given):
            self.prepare(each_fact)
        matrices.relate_inverses(self)
        for _ in range(3):
            if not self.rules.complete():
                break

    def _by_length(self, left: Term, right: Term) -> Theorem | None:
        gap = left - right
        if is_vector(gap) and (small := self._compare(dot(gap, gap) <= 0)):
            return restated(at(fact("zero vector"), small, x=gap), equal(left, right))
        return None

    def _by_least_bound(self, goal: Term) -> Theorem | None:
        match goal:
            case Apply("<=", (Apply("norm", (matrix,)), bound)) | Apply(
                ">=", (bound, Apply("norm", (matrix,)))
            ) if is_matrix(matrix) and is_fixed(goal):
                z = self.fresh(lemmas.z, goal)
                found = self.supposing(
                    equal(norm(z), 1), lambda x: x.prove(norm(matrix * z) <= bound)
                )
                if found:
                    theorem = at(fact("least bound"), for_every(z, found), M=matrix, c=bound)
                    return self._noted(
                        kernel.smt(goal, [theorem], Theory.QUICK), "the operator norm"
                    )
        return None

    def definite(self, matrix: Term, effort: float = SIDE_EFFORT) -> Theorem | None:
        for metric in self.metrics:
            if metric.is_definite and self.same(metric.matrix, matrix):
                return self.rules.restated(metric.is_definite, definite(matrix))

        def positive(inner: VectorSearch, z: Symbol) -> Theorem | None:
            for own, _, is_definite in self.metrics:
                if is_definite:
                    strict = part(at(fact("positive definite"), is_definite, A=own, x=z), 4)
                    inner.learn([at(strict, kernel.assume(dot(z, z) > 0))])
            return inner.prove(dot(z, matrix * z) > 0)

        def test() -> Theorem | None:
            z = self.fresh(lemmas.z, matrix)
            if not (
                is_fixed(matrix) and (is_symmetric := self.equality(transpose(matrix), matrix))
            ):
                return None
            found = self.aside(effort).supposing(dot(z, z) > 0, lambda inner: positive(inner, z))
            return found and at(
                fact("test of definiteness"), is_symmetric, for_every(z, found), M=matrix
            )

        return self.remembered(definite(matrix), test, effort)

    def semidefinite(self, matrix: Term, effort: float = SIDE_EFFORT) -> Theorem | None:
        for metric in self.metrics:
            if self.same(metric.matrix, matrix):
                return self.rules.restated(metric.order, semidefinite(matrix))

        def test() -> Theorem | None:
            z = self.fresh(lemmas.z, matrix)
            if not (
                is_fixed(matrix) and (is_symmetric := self.equality(transpose(matrix), matrix))
            ):
                return None
            inner = self.aside(effort)
            if not (found := inner.prove(dot(z, matrix * z) >= 0)):
                return None
            if effort > SIDE_EFFORT:
                self.steps += inner.steps
            return at(fact("test of semidefiniteness"), is_symmetric, for_every(z, found), M=matrix)

        return self.remembered(semidefinite(matrix), test, effort)

    def prepare(self, term: Term) -> None:
        """Learn what there is to know of each new part."""
        for x in values_in(term):
            if x in self.terms:
                continue
            self.terms[x] = None
            self.names |= x.names
            match x:
                case Apply("at") if is_matrix(x):
                    self.instantiate(x, lambda universal: "in" in heads(universal))
                case Apply("inverse", (matrix,)):
                    matrices.learn_inverse(self, matrix)
                case Apply("det", (matrix,)):
                    matrices.learn_determinant(self, matrix)
                case Apply("norm_by", (vector, matrix)):
                    if positive := self.aside().prove(dot(vector, matrix * vector) >= 0):
                        self._learn_root(at(fact("weighted norm"), positive, x=vector, A=matrix))
                        if not any(self.same(matrix, y.matrix) for y in self.metrics) and (
                            order := self.semidefinite(matrix)
                        ):
                            self.add_metric(Metric(matrix, order))
                case Apply("sqrt", (number,)) if "dot" in heads(self.normal(number)):
                    if positive := self.aside().prove(number >= 0):
                        self._learn_root(at(lemmas.root(), positive, a=number))
                case Binder() if sums.is_finite_sum(x) and is_fixed(x):
                    if self.splits_sums or is_vector(x) or is_matrix(x):
                        self._learn_sum(x)

    def _learn_root(self, theorem: Theorem) -> None:
        sign, law = split(theorem)
        size = children(sign.conclusion)[0]
        self.roots[size] = theorem
        self.learn([sign])
        normal, value = self.normal(size), children(law.conclusion)[1]
        if len(self.form(size**2)) == 1 and self.normal(size**2) == normal**2:
            self.rules.define(self.rules.restated(law, equal(normal**2, value)))

    def _learn_sum(self, total: Binder, is_split: bool = False) -> None:
        index = self.fresh(total.index, total)
        body, (low, high) = body_at(total, index), total.limits
        model, inside = Sum(body, index, low, high), within(index, low, high)
        inner = self.aside()
        inner.learn([kernel.assume(inside)])
        inner.instantiate(body, lambda _: True)
        inner.prepare(body)
        if is_matrix(total) and (order := inner.semidefinite(body)):
            everywhere = for_every(index, kernel.discharge(inside, order))
            values = {"F": Entry((index,), body), "low": low, "high": high}
            self.add_metric(Metric(total, at(sums.sum_is_semidefinite(), everywhere, **values)))
        elif is_matrix(total) and self.same(transpose(body), body):
            with suppress(Refused):
                self.rules.add(sums.termwise(model, lambda of, _: symmetric(of(body))))
        if is_split:
            return
        for equation, _ in inner.numbers:
            match equation.conclusion:
                case Apply("=", (Apply("at") as entry, _)) if (
                    entry in parts(body) and sort_of(entry) == Sort.REAL
                ):
                    inner.rules.define(equation)
        form, sort = inner.form(body), sort_of(body)
        plain = [x.theorem for x in self.numbers if not has_vectors(x.theorem.conclusion)]
        is_forward = by_solver(high >= low - 1, plain, Theory.QUICK)

        def pieces(of: sums.Summation, length: Term) -> Term:
            counted = length if is_forward else None
            return sums.pulled_out(form, sort, index, of, counted) if form else 0 * total

        value = pieces(lambda x: Sum(x, index, low, high), high - low + 1)
        if normal_forms().form(value - total):
            each_term = kernel.discharge(inside, inner.rules.expand(body, written(form, sort)))
            equation = sums.termwise(
                model, lambda of, n: equal(of(body), pieces(of, n)), each_term, is_forward
            )
            if relates_vectors(equation.conclusion):
                self.rules.add(equation, eliminate=True)
            else:
                self.rules.define(
                    self.rules.restated(equation, equal(normal_forms().term(total), value))
                )
            self.note(equal(total, self.normal(value)), "linearity")
            for piece in values_in(value):
                if isinstance(piece, Binder) and is_matrix(piece) and piece not in self.terms:
                    self.terms[piece] = None
                    self._learn_sum(piece, is_split=True)
                elif isinstance(piece, Binder):
                    self.terms[piece] = None
