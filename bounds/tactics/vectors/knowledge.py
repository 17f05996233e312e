"""What is known at one step: rules of rewriting, semidefinite matrices, and facts about numbers."""

from __future__ import annotations

import copy
import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Self

from bounds.logic.matching import instances, parts, quantifiers
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Abs
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import sort_of
from bounds.logic.trusted.vectors import dot, fact, semidefinite
from bounds.logic.trusted.words import IDENTITY, Form, has_vectors
from bounds.results import SUPPOSE, Step
from bounds.tactics.vectors.equations import Rules, restated
from bounds.tactics.vectors.lemmas import at, identity_is_semidefinite, part, split, symmetry
from bounds.tactics.vectors.numbers import by_solver
from bounds.terms import (
    ENTRIES,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    cached,
    children,
    equal,
    fresh,
    is_a,
)
from bounds.terms.errors import Refused, Undecided

SIDE_EFFORT = 0.05  # For a condition met on the way.
LEAST_WORK, FULL_WORK = 100, 1000


class Reasoned(NamedTuple):
    """A fact, with the reason that a reader is given. Some are proved only once they are used."""

    formula: Term
    reason: str
    prove: Callable[[], Theorem]

    @property
    def theorem(self) -> Theorem:
        return self.prove()


def reasoned(theorem: Theorem, reason: str = "") -> Reasoned:
    return Reasoned(theorem.conclusion, reason, lambda: theorem)


@dataclasses.dataclass
class Tally:
    """The work that a search and all its asides have done, in units of a few milliseconds."""

    most: float
    done: float = 0


class Metric(NamedTuple):
    """A semidefinite matrix, and so an inner product."""

    matrix: Term
    order: Theorem
    is_definite: Theorem | None = None


def is_vector(term: Term) -> bool:
    return sort_of(term) == Sort.VECTOR


def is_matrix(term: Term) -> bool:
    return sort_of(term) == Sort.MATRIX


def relates_vectors(formula: Term) -> bool:
    """Whether it compares vectors or matrices, not numbers."""
    if not is_a(formula, "=", "<=", ">=", "in"):
        return False
    first = children(formula)[0]
    return is_vector(first) or is_matrix(first)


@cached
def values_in(term: Term) -> tuple[Term, ...]:
    """Its parts that have vectors and a value, innermost first, outside the bodies of binders."""
    if not has_vectors(term) or is_a(term, "E", "L1", "Indep", "~", "converges", "forall"):
        return ()
    inner = (
        children(term)[1:] if isinstance(term, Binder) or is_a(term, *ENTRIES) else children(term)
    )
    return tuple(dict.fromkeys((*(x for child in inner for x in values_in(child)), term)))


class Knowledge(ABC):
    def __init__(self, effort: float) -> None:
        self.effort, self.tally = effort, Tally(LEAST_WORK + effort * FULL_WORK)
        self.rules = Rules(self.nonzero)
        self.numbers: list[Reasoned] = []  # The facts that compare numbers.
        self.universals: list[Theorem] = []
        self.metrics = [Metric(IDENTITY, identity_is_semidefinite())]
        self.terms: dict[Term, None] = {}  # Those that have been looked at, as they were written.
        self.steps: list[Step] = []
        self.inverses: dict[Term, list[Theorem]] = {}  # That each cancels, on either side.
        self.roots: dict[Term, Theorem] = {}  # That each is a nonnegative square root.
        self.names: frozenset[str] = frozenset()
        self.given: dict[Term, None] = {}
        self.cases: set[Term] = set()
        self.depth, self.splits_sums = 0, False
        self._tried: dict[tuple[Term, float], Theorem | None] = {}

    @abstractmethod
    def prove(self, goal: Term) -> Theorem | None: ...

    def aside(self, effort: float = SIDE_EFFORT) -> Self:
        """A copy, for a side condition. What it learns is not kept."""
        other = copy.copy(self)
        for name, value in vars(self).items():
            setattr(other, name, copy.copy(value))
        other.rules, other.tally = self.rules.copy(other.nonzero), self.tally
        other.effort, other.depth, other.steps = min(effort, self.effort), self.depth + 1, []
        return other

    def spend(self, units: float) -> None:
        self.tally.done += units
        if self.tally.done > self.tally.most:
            raise Undecided("the search about vectors has run out of work")

    def assuming(self, condition: Term, effort: float = SIDE_EFFORT) -> Self:
        other = self.aside(effort)
        other.cases.add(condition)
        if effort > SIDE_EFFORT:
            other._tried = {key: found for key, found in self._tried.items() if found}
        other.learn([kernel.assume(condition)])
        return other

    def form(self, term: Term) -> Form:
        return self.rules.normal.form(term)

    def normal(self, term: Term) -> Term:
        return self.rules.normal.term(term)

    def same(self, left: Term, right: Term) -> bool:
        return not self.form(left - right)

    def simplified(self, theorem: Theorem) -> Theorem:
        if not has_vectors(theorem.conclusion):
            return theorem
        return self.rules.restated(theorem, self.normal(theorem.conclusion))

    @property
    def plain(self) -> list[Theorem]:
        """The facts that have no vector or matrix in them."""
        return [x.theorem for x in self.numbers if not has_vectors(x.formula)]

    def note(self, formula: Term, reason: str) -> None:
        self.steps.append(Step(formula, reason))

    def adopt_steps(self, inner: Knowledge, condition: Term) -> None:
        self.note(condition, SUPPOSE)
        self.steps += [dataclasses.replace(step, depth=step.depth + 1) for step in inner.steps]

    def fresh(self, symbol: Symbol, term: Term) -> Symbol:
        """A symbol like this one that is in neither the term nor anything known."""
        return symbol.renamed(fresh(symbol.name, self.names | term.names).name)

    def cached(
        self, formula: Term, show: Callable[[], Theorem | None], effort: float = SIDE_EFFORT
    ) -> Theorem | None:
        """A side condition is tried once, and never while it is being tried."""
        if (key := (formula, effort)) not in self._tried:
            self._tried[key] = None
            self._tried[key] = show()
        return self._tried[key]

    def absolute(self, number: Term) -> Theorem | None:
        """`abs(number)` is the number, or its negative."""
        formulas = (equal(Abs(number), value) for value in (number, -number))
        found = (
            self.cached(x, partial(by_solver, x, self.plain, Theory.POLYNOMIAL)) for x in formulas
        )
        return next(filter(None, found), None)

    @abstractmethod
    def prepare(self, term: Term) -> None: ...

    @abstractmethod
    def deepen(self) -> None: ...

    @abstractmethod
    def nonzero(self, number: Term) -> Theorem | None: ...

    @abstractmethod
    def equality(self, left: Term, right: Term) -> Theorem | None: ...

    @abstractmethod
    def definite(self, matrix: Term) -> Theorem | None: ...

    @abstractmethod
    def semidefinite(self, matrix: Term) -> Theorem | None: ...

    def learn(self, facts: Iterable[Theorem], reason: str = "") -> None:
        """Sort the facts by what they are good for. Equations come first, for they rewrite."""
        new = {x.conclusion: x for each in facts for x in split(each)}
        pending = [each for formula, each in new.items() if formula not in self.given]
        self.given |= dict.fromkeys(new)
        self.names = self.names.union(
            *(x.names for each in pending for x in (each.conclusion, *each.hypotheses))
        )
        implications = []
        for each in sorted(pending, key=lambda x: not is_a(x.conclusion, "=")):
            if is_a(each.conclusion, "implies"):
                implications.append(each)
            elif quantifiers(each.conclusion):
                self.universals.append(each)
            elif relates_vectors(each.conclusion):
                self._learn_relation(each)
            else:
                self.numbers.append(reasoned(each, reason))
                self._learn_value(each)
        consequences = []
        for each in implications:
            self.spend(1)
            condition, consequence = children(each.conclusion)
            if met := by_solver(condition, [x.theorem for x in self.numbers], Theory.QUICK):
                consequences.append(kernel.detach(consequence, [each, met]))
            elif not quantifiers(each.conclusion):
                self.numbers.append(reasoned(each, reason))
        if consequences:
            self.learn(consequences, reason)

    def _learn_relation(self, theorem: Theorem) -> None:
        match theorem.conclusion:
            case Apply("="):
                self.rules.add(theorem, eliminate=True)
            case Apply("in", (matrix, _)):
                self.add_definite(matrix, theorem)
            case Apply("<=", (low, high)) | Apply(">=", (high, low)):
                self.add_metric(Metric(high - low, restated(theorem, semidefinite(high - low))))

    def _learn_value(self, theorem: Theorem) -> None:
        match theorem.conclusion:
            case Apply("=" | "<=", (Apply("norm", (x,)) as size, Number(0))) if is_vector(x):
                sign = at(fact("Euclidean norm"), x=x)
                small = kernel.smt(size**2 <= 0, [theorem, sign], Theory.POLYNOMIAL)
                zero = at(fact("zero vector"), restated(small, dot(x, x) <= 0), x=x)
                self.rules.add(zero, eliminate=True)
            case Apply("=", (Binder() as total, Number())) if not has_vectors(total):
                self.rules.define(theorem)  # Such as the total of some weights.

    def add_metric(self, metric: Metric) -> None:
        self.metrics.append(metric)
        self.rules.add(symmetry(metric.order, metric.matrix))

    def add_definite(self, matrix: Term, theorem: Theorem) -> None:
        order = part(at(fact("positive definite"), theorem, A=matrix), 0)
        self.add_metric(Metric(matrix, order, theorem))

    def instantiate(self, term: Term, is_wanted: Callable[[Term], bool]) -> None:
        """Learn what the universal facts say of the entries of tables in the term."""
        targets = [x for x in parts(term) if is_a(x, "at")]
        found = []
        for universal in filter(lambda x: is_wanted(x.conclusion), self.universals):
            known = [universal, *instances(universal.conclusion, targets)]
            for instance in known[1:]:
                with suppress(Refused):
                    found.append(kernel.detach(children(instance.conclusion)[1], known))
        self.learn(found)
