"""Searches for a finite model of some givens in which a goal fails: small ones first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from bounds.algebra.prover import ExplainedCertificate, prove
from bounds.algebra.refutation.points import TIE_EFFORT
from bounds.algebra.trusted.finite import FiniteModel
from bounds.algebra.trusted.models import is_model
from bounds.models.floats import ModelExtent, TooLong
from bounds.models.populations import CHILDREN, UNDEFINED, ModelProblem, Population
from bounds.models.rationals import ExactCells
from bounds.terms import FALSE, Term, cached, heads
from bounds.terms.errors import Undecided, Undefined

FULL_EFFORT = 100_000  # About as many entries are read, in a batch each.
SHORT, MIDDLE, LONG = (1, 2, 0, 3, -2), (5, 8, 16), (32, 64, 150, 400, 1100)  # Lengths.
GENERATIONS, SIMPLIFICATIONS, SHRINKINGS = 10, 7, 8
STEP, CONFIRMING = 20, 300  # The work that is counted for these, beside that on entries.

_cached_proof = cached(prove)


def tie_prover(given: Sequence[Term], goal: Term) -> ExplainedCertificate | None:
    """For what is left of a formula when a model's values are put in."""
    return _cached_proof(tuple(given), goal, TIE_EFFORT)


class ModelSearch:
    """With the goal `FALSE`, any model of the givens will do."""

    def __init__(self, given: Sequence[Term], goal: Term = FALSE, seed: int = 0) -> None:
        self.formulas, self.seed = [*given, ~goal], seed
        self.problem = ModelProblem(given, goal, seed)
        self.extents = self.problem.extents
        self.populations: list[Population] = []
        self.found: FiniteModel | None = None
        self._allowed, self._was_misled = 0.0, False
        self._steps = self._schedule()

    @property
    def examples(self) -> int:
        """How many models of the givens it has tried."""
        return sum(population.examples for population in self.populations)

    def run(self, effort: float) -> FiniteModel | None:
        """Goes on until this much has been spent in all. An effort of 1 takes a second or two."""
        self._allowed = effort * FULL_EFFORT
        with np.errstate(all="ignore"):
            while self.found is None and self.problem.work < self._allowed:
                self.found = next(self._steps)
                self.problem.work += STEP
        return self.found

    def _schedule(self) -> Iterator[FiniteModel | None]:
        for scales in (SHORT, MIDDLE, LONG):
            for scale in scales:
                yield from map(self._sample, self.extents.of_scale(scale, formulas=False))
            for _ in range(3):
                yield from self._descend()
                if self._needs_formulas():
                    for scale in (0, 1, 2):
                        yield from map(self._sample, self.extents.of_scale(scale, formulas=True))
        while True:
            yield from self._descend()
            self.extents.seen.clear()
            scale = int(self.problem.rng.choice([1, 2, 2, 3, 3, 4, 6, 10, 20]))
            yield from map(
                self._sample, self.extents.of_scale(scale, formulas=self._needs_formulas())
            )

    def _needs_formulas(self) -> bool:
        """A table that ends in zeros is the easiest to check. But its series always converge."""
        ends_in_zeros = any(x.examples and not x.plan.extent.defaults for x in self.populations)
        is_series = "converges" in heads(self.problem.goal)
        return bool(self.extents.endless) and (is_series or not ends_in_zeros or self._is_witness)

    @property
    def _is_witness(self) -> bool:
        return self.problem.goal == FALSE

    def drawn(self, extent: ModelExtent) -> Population | None:
        try:
            most_work = int(np.clip(self._allowed, FULL_EFFORT / 50, FULL_EFFORT) / 5)
            return Population(self.problem, self.problem.plan(extent, most_work))
        except TooLong as overrun:
            self.problem.work += overrun.args[0]
            return None

    def _sample(self, extent: ModelExtent) -> FiniteModel | None:
        if (population := self.drawn(extent)) is None:
            return None
        found = self._smallest(population)
        population.thin()
        self.populations.append(population)
        return found

    def _descend(self) -> Iterator[FiniteModel | None]:
        yield None
        if not (varying := [x for x in self.populations if x.wishes.height]):
            return
        population = min(varying, key=lambda x: x.priority)
        population.visits += 1
        fresh = population.wishes.draw(len(population.scores) * CHILDREN)
        for _ in range(GENERATIONS):
            population.breed(self.problem.rng.permutation(fresh, axis=1))
            yield self._smallest(population)

    def _smallest(self, population: Population) -> FiniteModel | None:
        """A confirmed counterexample, in a smaller extent if one is soon found."""
        if not population.has_counterexample:
            return None
        # A long model is slow to confirm, but it is as slow to shrink what was only rounding.
        first = self._confirmed(population) if self._was_misled else None
        if self._was_misled and first is None:
            return None
        least, tried = population, list[ModelExtent]()
        for _ in range(0 if self._is_witness else SHRINKINGS):
            extents = (x for x in self.extents.smaller(least.plan.extent) if x not in tried)
            if (extent := next(extents, None)) is None:
                break
            tried.append(extent)
            if (smaller := self.drawn(extent)) and smaller.has_counterexample:
                least = smaller
        found = None if least is population else self._confirmed(least)
        return found or first or self._confirmed(population)

    def _confirmed(self, population: Population) -> FiniteModel | None:
        for floats in population.counterexamples(0 if self._is_witness else SIMPLIFICATIONS):
            self.problem.work += CONFIRMING + 2 * population.plan.survey.work
            with suppress(Undecided, Undefined, RecursionError, TooLong):
                model = ExactCells(self.problem, population.plan, floats, tie_prover).model()
                if is_model(model, self.formulas, tie_prover):
                    return model
        population.scores[population.scores < 0] = UNDEFINED  # That was only rounding.
        self._was_misled = True
        return None


def find(
    given: Sequence[Term], goal: Term = FALSE, effort: float = 1.0, seed: int = 0
) -> FiniteModel | None:
    """A confirmed model in which every given is true and the goal is false."""
    return ModelSearch(given, goal, seed).run(effort)
