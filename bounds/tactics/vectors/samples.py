"""Floats at which some facts about vectors hold. They spare the search false goals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from bounds.language.sorts import is_number
from bounds.logic.trusted.syntax import sort_of
from bounds.models.extents import DIMENSION
from bounds.models.floats import NOISE, ModelBatch, ModelCell, TooLong, unit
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
    subterms,
    symbols,
)

DIMENSIONS = (1, 2, 3)  # A batch for each.
MOST_WORK = 2000
LARGEST = 1e3  # With larger values, rounding would pass for a gap.
SLACK = 1e-4
MARGIN = 1e-7  # A formula is taken to fail only by more than this.
FEWEST = 12  # Points, below which a guess is not worth trying.


def has_vector_sums(term: Term) -> bool:
    """Outside the sums of numbers."""
    if isinstance(term, Binder):
        return sort_of(term) in (Sort.VECTOR, Sort.MATRIX)
    return isinstance(term, Apply) and any(map(has_vector_sums, term.args))


class _GrowingBatch(ModelBatch):
    """What no fact speaks of is drawn when it is first read."""

    def __init__(self, batch: ModelBatch, count: int, rng: np.random.Generator) -> None:
        super().__init__(batch.extent, batch.cells)
        self.count, self.rng = count, rng

    def default(self, cell: ModelCell) -> Array:
        size = self.extent.dimension
        drawn = self.rng.normal(size=(*[size] * (cell.rank % 2), self.count))
        if cell.rank == 2:  # It may have been declared positive definite.
            drawn = np.exp(drawn) * unit(2, size)
        return self.cells.setdefault(cell, drawn)


class VectorSamples:
    """A sum of numbers is an unknown of its own. A sum of vectors has its terms."""

    def __init__(self, facts: Sequence[Term], goal: Term) -> None:
        self._names: dict[Term, Symbol] = {}
        self._batches: list[tuple[ModelBatch, Array]] = []
        ground = [x for x in facts if "forall" not in heads(x)]
        if any(map(has_vector_sums, (goal, *ground))):
            ground += [x for x in map(_bounded, facts) if x is not None]
        given = [self._plain(x) for x in ground if "in" not in heads(x)]
        given += dict.fromkeys(x for fact in facts for x in _declarations(fact))
        mention = call("indicator", self._plain(goal)) >= 0
        names = sorted(symbols(all_of([*given, mention])), key=str)
        given += [call("integer", x) for x in names if x.sort == Sort.INT and not x.arity]
        problem = ModelProblem(given, mention, seed=0)
        for dimension in DIMENSIONS:
            with np.errstate(all="ignore"), suppress(TooLong):
                self._draw(problem, dimension)

    def _draw(self, problem: ModelProblem, dimension: int) -> None:
        lengths = {x: int(problem.rng.integers(1, 5)) for x in problem.extents.names}
        if extent := problem.extents.near({**lengths, DIMENSION: dimension}, {}):
            population = Population(problem, problem.plan(extent, MOST_WORK))
            batch = population.batch(population.columns)
            is_modest = (abs(population.values) < LARGEST).all(axis=0)
            valid = is_modest & (problem.shortfall(batch) == 0)
            self._batches.append((_GrowingBatch(batch, len(valid), problem.rng), valid))

    def _plain(self, term: Term) -> Term:
        """In the words of a claim."""
        match term:
            case Apply("implies", (condition, consequence)):
                return ~self._plain(condition) | self._plain(consequence)
            case Binder(head="forall", limits=()):
                return Apply("in", ())  # Floats have no value for it.
            case Binder() if is_number(term):
                return self._names.setdefault(term, Symbol(f"#{len(self._names)}"))
            case Binder(head="forall"):
                return term.over(self._plain(term.body)) if "sum" not in heads(term) else term
            case Apply() if not isinstance(term, Binder):
                return term.rebuilt(map(self._plain, term.args))
        return term

    def _gathered(self, term: Term, evaluate: Callable[[ModelBatch, Term], Array]) -> Array:
        found, plain = [np.empty(0)], self._plain(term)
        for batch, valid in self._batches:
            values = np.nan
            with np.errstate(all="ignore"), suppress(TooLong):
                values = evaluate(batch, plain)
            found.append(np.broadcast_to(values, len(valid))[valid])
        return np.concatenate(found)

    def of(self, term: Term) -> Array:
        """Its values at the points that meet the facts."""
        return self._gathered(term, lambda batch, x: batch.values()(x))

    def refute(self, formula: Term) -> bool:
        return bool((self._gathered(formula, _margin) < -MARGIN).any())

    def support(self, formula: Term) -> bool:
        margins = self._gathered(formula, _margin)
        return np.count_nonzero(margins >= 0) >= FEWEST and not (margins < -MARGIN).any()


def _margin(batch: ModelBatch, formula: Term) -> Array:
    """A side that should be 0 may be the root of what rounding left."""
    close = batch.margin(formula)
    batch.bulk = SLACK / NOISE
    return np.maximum(close, batch.values().margin(formula))


def _bounded(universal: Term) -> Term | None:
    """With its range for its limits."""
    match universal:
        case Binder(
            body=Apply(
                "implies", (Apply("and", (Apply(">=", (i, low)), Apply("<=", (j, high)))), body)
            )
        ) if i == j == universal.index and "forall" not in heads(body):
            return Binder("forall", (body, i, low, high))
    return None


def _declarations(fact: Term) -> list[Term]:
    """That a name or a table is positive definite."""
    found = []
    for part in subterms(fact):
        match part:
            case Apply("in", (Symbol() as name, home)) | Apply(
                "in", (Apply("at", (name, *_)), home)
            ):
                found.append(call("in", name, home))
    return found
