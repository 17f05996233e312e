"""Floats at which some facts hold, from the model finder. They spare the search false goals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np

from bounds.language.sorts import is_number
from bounds.logic.matching import parts
from bounds.logic.trusted.solvers import Abstraction
from bounds.models.extents import DIMENSION
from bounds.models.floats import NOISE, ModelBatch, ModelCell, TooLong, least_eigenvalue, unit
from bounds.models.populations import ModelProblem, Population
from bounds.numerics.floats import Array
from bounds.terms import (
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    heads,
    is_a,
    subterms,
    symbols,
)

SHAPES = ((1, 5), (2, 3), (3, 2))  # For each batch, the dimension and the greatest length.
MOST_WORK, GENERATIONS = 2000, 4
LARGEST = 30  # With larger values, rounding would pass for a gap.
SLACK = 1e-3  # A side that should be 0 may be the root of what rounding left.
FEWEST = 12  # Points, below which a guess is not worth trying.


def calls_for_linearity(goal: Term, facts: Iterable[Term]) -> bool:
    """Whether sums of numbers should be split, and related to sums of vectors."""
    found = (x for formula in (goal, *facts) for x in parts(formula) if is_a(x, "sum"))
    double = (x for x in parts(goal) if isinstance(x, Binder))
    is_gram = any("sum" in heads(x.body) and "dot" in heads(x.body) for x in double)
    return is_a(goal, "=") or is_gram or not all(map(is_number, found))


def may_follow(goal: Term, facts: Sequence[Term]) -> bool:
    """By real arithmetic alone, which takes each norm and inner product for any number."""
    plain = Abstraction()
    goal, *given = map(plain, (goal, *facts))
    return not VectorSamples([*given, *plain.facts], goal).break_goal()


class _GrowingBatch(ModelBatch):
    """The models of a population. What no fact speaks of is drawn when it is first read."""

    def __init__(self, population: Population) -> None:
        batch, problem = population.batch(population.columns), population.problem
        super().__init__(batch.extent, batch.cells)
        is_modest = (abs(population.values) < LARGEST).all(axis=0)
        for cell, x in batch.cells.items():
            if cell.name.name in problem.definite:
                is_modest &= least_eigenvalue(x) > 1 / LARGEST
        self.valid, self.rng = is_modest & (problem.shortfall(batch) == 0), problem.rng

    def default(self, cell: ModelCell) -> Array:
        size = self.extent.dimension
        drawn = self.rng.normal(size=(*[size] * (cell.rank % 2), len(self.valid)))
        if cell.rank == 2:  # It may have been declared positive definite.
            drawn = np.exp(drawn) * unit(2, size)
        return self.cells.setdefault(cell, drawn)

    def fails(self, formula: Term) -> Array:
        """1 where it clearly does, 0 where it does not, and NaN where it is undefined."""
        close = self.margin(formula)
        self.bulk = SLACK / NOISE
        return np.heaviside(-np.maximum(close, self.values().margin(formula)), 0)


class VectorSamples:
    """A sum of numbers is an unknown of its own. A sum of vectors has its terms."""

    def __init__(self, facts: Sequence[Term], goal: Term) -> None:
        self._names: dict[Term, Symbol] = {}
        given = [self._plain(x) for x in facts if heads(x).isdisjoint({"in", "forall"})]
        given += dict.fromkeys(x for fact in facts for x in _declarations(fact))
        self._goal = self._plain(goal)
        names = sorted(symbols(all_of([*given, self._goal])), key=str)
        given += [call("integer", x) for x in names if x.sort == Sort.INT and not x.arity]
        # Within an indicator, no equation that the goal denies is built in.
        goal = self._goal if "=" not in heads(goal) else call("indicator", self._goal) > 0
        problem, self._populations = ModelProblem(given, goal, seed=0), list[Population]()
        self._typed = problem.typed
        for dimension, longest in SHAPES if problem.extents.rank else SHAPES[:2]:
            sizes = problem.extents.names
            lengths = {x: int(problem.rng.integers(longest // 2, longest + 1)) for x in sizes}
            if extent := problem.extents.near({**lengths, DIMENSION: dimension}, {}):
                with np.errstate(all="ignore"), suppress(TooLong):
                    self._populations.append(Population(problem, problem.plan(extent, MOST_WORK)))
        with np.errstate(all="ignore"):
            self._batches = [*map(_GrowingBatch, self._populations)]

    def _plain(self, term: Term) -> Term:
        """In the words of a claim."""
        match term:
            case Apply("implies", (condition, consequence)):
                return ~self._plain(condition) | self._plain(consequence)
            case Binder(head="forall"):
                return Apply("in", ())  # Floats have no value for it.
            case Binder() if is_number(term):
                return self._names.setdefault(term, Symbol(f"#{len(self._names)}"))
            case Apply() if not isinstance(term, Binder):
                return term.rebuilt(map(self._plain, term.args))
        return term

    def _gathered(self, term: Term, evaluate: Callable[[_GrowingBatch, Term], Array]) -> Array:
        found, plain = [np.empty(0)], self._typed(self._plain(term))
        for batch in self._batches:
            values = np.nan
            with np.errstate(all="ignore"), suppress(TooLong):
                values = evaluate(batch, plain)
            found.append(np.broadcast_to(values, len(batch.valid))[batch.valid])
        return np.concatenate(found)

    def of(self, term: Term) -> Array:
        """Its values at the points that meet the facts."""
        return self._gathered(term, lambda batch, x: batch.values()(x))

    def refute(self, formula: Term) -> bool:
        return bool((self._gathered(formula, _GrowingBatch.fails) == 1).any())

    def support(self, formula: Term) -> bool:
        failures = self._gathered(formula, _GrowingBatch.fails)
        return int((failures == 0).sum()) >= FEWEST and not (failures == 1).any()

    def break_goal(self) -> bool:
        """As `refute`, after a short descent towards where the goal fails."""
        if self.refute(self._goal):
            return True
        while self._populations:
            population = self._populations.pop()
            if population.wishes.height:
                with np.errstate(all="ignore"):
                    fresh = population.columns
                    population.thin()
                    for _ in range(GENERATIONS):
                        population.breed(fresh)
                    self._batches.append(_GrowingBatch(population))
        return self.refute(self._goal)


def _declarations(fact: Term) -> list[Term]:
    """That a name or a table is positive definite."""
    found: list[Term] = []
    for part in subterms(fact):
        match part:
            case Apply("in", (Symbol() as name, home) | (Apply("at", (name, *_)), home)):
                found.append(call("in", name, home))
    return found
