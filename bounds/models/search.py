"""Searches for a finite model of some givens in which a goal fails: small ones first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from bounds.algebra.prover import prove
from bounds.algebra.refutation.points import TIE_EFFORT
from bounds.algebra.trusted.finite import FiniteModel
from bounds.algebra.trusted.models import is_model
from bounds.models.extents import Extents, integers_in
from bounds.models.floats import ModelBatch, ModelExtent, TooLong, least_eigenvalue
from bounds.models.moves import simplified
from bounds.models.placing import is_simple, placed, rounded
from bounds.models.plans import Construction
from bounds.models.rationals import exact_model
from bounds.models.wishes import Wishes
from bounds.numerics.floats import Array
from bounds.terms import FALSE, Apply, Sort, Symbol, Term, all_of, conjuncts, heads, replace
from bounds.terms.errors import Undecided, Undefined

FULL_EFFORT = 100_000  # About as many entries are read, in a batch each.
SHORT, MIDDLE, LONG = (1, 2, 0, 3, -2), (5, 8, 16), (32, 64, 150, 400, 1100)
MOST_MODELS, FEWEST_MODELS, MOST_NUMBERS = 192, 24, 200_000  # In a batch.
CHILDREN, GENERATIONS = 8, 10
UNMET, UNDEFINED = 10.0, 1e6  # Scores. A model of the givens has its goal's margin, at most 1.
DIGITS = np.array([2, 3, 4, 6, 9])
CONFIRMING = 300  # The work that is counted for it, beside that on its entries.

tie_prover = partial(prove, effort=TIE_EFFORT)


@dataclass
class Population:
    """The best wishes so far for one plan, and the values that they came to."""

    plan: Construction
    wishes: Wishes
    columns: Array
    values: Array
    scores: Array
    cost: float  # Of one batch.
    visits: int = 0


class ModelSearch:
    """With the goal `FALSE`, any model of the givens will do."""

    def __init__(self, given: Sequence[Term], goal: Term = FALSE, seed: int = 0) -> None:
        self.seed, self.rng = seed, np.random.default_rng(seed)
        self.formulas = [*given, ~goal]
        self.extents = Extents(given, goal, self.rng)
        integers = {
            x: Symbol(x.name, Sort.INT)
            for x in integers_in(given)
            if not x.arity and x.name not in self.extents.names
        }
        given, self.goal = (
            [replace(x, integers) for x in conjuncts(all_of(given))],
            replace(goal, integers),
        )
        self.typed = [*given, ~self.goal]
        self.declarations = [x for x in given if "in" in heads(x)]
        self.definite = all_of(self.declarations).names
        self.given = [x for x in given if "in" not in heads(x) and x not in self.extents.given]
        self.work = self.allowed = 0.0
        self.examples = 0
        self.populations: list[Population] = []
        self.found: FiniteModel | None = None
        self._steps = self._schedule()

    def run(self, effort: float) -> FiniteModel | None:
        """Goes on until this much has been spent in all. An effort of 1 takes a second or two."""
        self.allowed = effort * FULL_EFFORT
        with np.errstate(all="ignore"):
            while self.found is None and self.work < self.allowed:
                self.found = next(self._steps)
                self.work += 20
        return self.found

    def _schedule(self) -> Iterator[FiniteModel | None]:
        for scales in (SHORT, MIDDLE, LONG):
            for scale in scales:
                for extent in self.extents.of_scale(scale, formulas=False):
                    yield self._smallest(extent, self._sample(extent))
                if self.extents.endless and not self.examples and scale != 1:
                    yield from self._with_formulas()
            for _ in range(3 if scales is not LONG else 0):
                yield from self._descend()
        while True:
            yield from self._descend()
            self.extents.seen.clear()
            scale = int(self.rng.choice([1, 2, 2, 3, 3, 4, 6, 10, 20]))
            is_needed = any(x.plan.extent.defaults for x in self.populations)
            yield from map(self._sample, self.extents.of_scale(scale, formulas=is_needed))

    def _with_formulas(self) -> Iterator[FiniteModel | None]:
        """Only if no table that ends in zeros seems to meet the givens."""
        for scale in (0, 1, 2, 3):
            yield from map(self._sample, self.extents.of_scale(scale, formulas=True))

    def _smallest(self, extent: ModelExtent, found: FiniteModel | None) -> FiniteModel | None:
        if found is None or self.goal == FALSE:
            return found
        return next(filter(None, map(self._sample, self.extents.smaller(extent))), found)

    def plan(self, extent: ModelExtent, others: Term) -> Construction:
        """An equation never holds by chance, so one that the goal denies is built in too."""
        denied = simplified(~self.goal)
        wanted = [denied] if "=" in heads(denied) and self.rng.random() < 0.8 else []
        most_work = int(min(max(self.allowed, 2000), FULL_EFFORT) / 5)
        plan = Construction([*self.given, *wanted], others, extent, self.rng, most_work)
        self.work += 2 * plan.survey.work
        return plan

    def _sample(self, extent: ModelExtent) -> FiniteModel | None:
        try:
            plan = self.plan(extent, all_of([self.goal, *self.declarations]))
        except TooLong as overrun:
            self.work += overrun.args[0]
            return None
        if sum(extent.dimension**cell.rank for cell in plan.cells) > MOST_NUMBERS / FEWEST_MODELS:
            return None
        wishes, before = Wishes(plan.cells, extent.dimension, self.rng), self.work
        count = np.clip(MOST_NUMBERS / 10 / (wishes.height + 1), FEWEST_MODELS, MOST_MODELS)
        columns = wishes.draw(int(count) // CHILDREN * CHILDREN)
        values, scores = self._scored(plan, wishes, columns)
        cost = self.work - before
        if found := self._confirmed(plan, wishes, columns, values, scores):
            return found
        best = np.argsort(scores)[
            (np.linspace(0, 1, len(scores) // CHILDREN) ** 2 * len(scores) / 2).astype(int)
        ]
        if wishes.height:
            population = Population(
                plan, wishes, columns[:, best], values[:, best], scores[best], cost
            )
            self.populations.append(population)
        return None

    def shortfall(self, batch: ModelBatch) -> Array:
        """0 where the givens hold."""
        batch.applications, total = {}, np.float64(0)
        for given in self.given:
            batch.bulk = 0.0
            total = total + np.maximum(-batch.values().margin(given), 0)
        for cell, x in batch.cells.items():
            if cell.name.name in self.definite:
                total = total + ~(least_eigenvalue(x) > 0)
        batch.bulk = 0.0
        return total

    def _scored(
        self, plan: Construction, wishes: Wishes, columns: Array, digits: Array = None
    ) -> tuple[Array, Array]:
        """The values of the cells, and a score that is negative for a counterexample."""
        count = columns.shape[1]
        batch = placed(plan, wishes.cells(columns), self.definite, digits)
        shortfall, margin = self.shortfall(batch), batch.values().margin(self.goal)
        values = wishes.joined(batch.cells, count)
        margin = np.where((margin >= 0) & (margin < 1e-7), 0.5, margin)  # A tie leads nowhere.
        scores = np.where(shortfall == 0, margin, UNMET + shortfall) + 0 * values.sum(axis=0)
        scores = np.nan_to_num(scores, nan=UNDEFINED)
        self.examples += int((scores < UNMET).sum())
        weight = 1 + count * plan.extent.dimension**self.extents.rank / 3000
        self.work += 30 + batch.work * weight + values.size / 300
        return values, scores

    def _descend(self) -> Iterator[FiniteModel | None]:
        """Each parent of the most promising population gives way to its best child."""
        if not self.populations:
            yield None
            return
        p = min(
            self.populations,
            key=lambda p: (1 + p.visits) * p.cost**0.5 * (0.1 + np.clip(p.scores.min(), 0, 1)),
        )
        p.visits += 1
        parents = np.arange(len(p.scores))
        fresh = p.wishes.draw(len(parents) * CHILDREN)
        for _ in range(GENERATIONS):
            columns, values = (np.repeat(x, CHILDREN, axis=1) for x in (p.columns, p.values))
            values = np.where(p.wishes.is_matrix, columns, values)
            columns = p.wishes.varied(columns, values, self.rng.permutation(fresh, axis=1))
            values, scores = self._scored(p.plan, p.wishes, columns)
            yield self._confirmed(p.plan, p.wishes, columns, values, scores)
            scores = np.where(scores < 0, UNDEFINED, scores)  # That was only rounding.
            best = parents * CHILDREN + scores.reshape(-1, CHILDREN).argmin(axis=1)
            better = scores[best] <= p.scores
            p.columns[:, better], p.values[:, better] = (
                columns[:, best[better]],
                values[:, best[better]],
            )
            p.scores[better] = scores[best[better]]

    def _confirmed(
        self, plan: Construction, wishes: Wishes, columns: Array, values: Array, scores: Array
    ) -> FiniteModel | None:
        if not (scores < 0).any():
            return None
        examples, column = self.examples, self._simplest(plan, wishes, columns, values, scores)
        try:
            for candidate in self._roundings(plan, wishes, column):
                self.work += CONFIRMING + 2 * plan.survey.work
                floats = {cell: x[..., 0] for cell, x in wishes.cells(candidate[:, None]).items()}
                with suppress(Undecided, Undefined, RecursionError):
                    model = exact_model(plan, floats, self.typed, self.definite, tie_prover)
                    if is_model(model, self.formulas, tie_prover):
                        return model
            return None
        finally:
            self.examples = examples

    def _simplest(
        self, plan: Construction, wishes: Wishes, columns: Array, values: Array, scores: Array
    ) -> Array:
        """A wish that fails the goal, with values as plain as can soon be found."""
        least, column = np.inf, None
        for _ in range(1 if self.goal == FALSE else 8):
            intricacy = np.where(scores < 0, _intricacy(values) + 5 * (scores > -1e-6), np.inf)
            if intricacy.min() >= least:
                break
            least, column = intricacy.min(), columns[:, [intricacy.argmin()]]
            value = np.where(wishes.is_matrix, column, values[:, [intricacy.argmin()]])
            if least <= 2 * len(value) or self.goal == FALSE:
                break
            columns = wishes.plainer(column, value, len(scores))
            values, scores = self._scored(plan, wishes, columns)
        return column

    def _roundings(self, plan: Construction, wishes: Wishes, column: Array) -> Iterator[Array]:
        """The values as they are if they are plain, and then to ever more digits."""
        values, _ = self._scored(plan, wishes, column)
        if is_plain := is_simple(values).all():
            yield values[:, 0]
        columns = np.where(is_simple(column), column, rounded(column, DIGITS))
        shorter, scores = self._scored(plan, wishes, columns, DIGITS)
        yield from list(shorter.T[scores < 0])[:2]
        if not is_plain:
            yield values[:, 0]


def _intricacy(values: Array) -> Array:
    """About how long each model is in print."""
    size = abs(np.log10(np.where(values == 0, 1, abs(values))))
    lengths = [values == 0, values % 1 == 0, 4 * values % 1 == 0, is_simple(values)]
    digits = np.select(lengths, [0.5, 1, 2, 3 + (60 * values % 1 != 0)], 7)
    return (digits + 2 * size + 0.3 * (values < 0)).sum(axis=0)


def find(
    given: Sequence[Term], goal: Term = FALSE, effort: float = 1.0, seed: int = 0
) -> FiniteModel | None:
    """A confirmed model in which every given is true and the goal is false."""
    return ModelSearch(given, goal, seed).run(effort)


def unrefuted(given: Sequence[Term], candidates: Sequence[Term], seed: int = 0) -> list[Term]:
    """Those that fail in none of some hundreds of small models of the givens. Floats judge."""
    search, left = ModelSearch(given, Apply("or", candidates), seed), list(candidates)
    typed = dict(zip(candidates, search.goal.args, strict=True))  # type: ignore[attr-defined]
    search.goal, search.allowed = FALSE, FULL_EFFORT
    extents = (
        x for scale in (1, 2, 3) for x in list(search.extents.of_scale(scale, formulas=False))[:2]
    )
    for extent in extents:
        with np.errstate(all="ignore"), suppress(TooLong):
            plan = search.plan(extent, Apply("or", map(typed.__getitem__, left)))
            wishes = Wishes(plan.cells, extent.dimension, search.rng)
            batch = placed(plan, wishes.cells(wishes.draw(MOST_MODELS)), search.definite)
            is_met, values = search.shortfall(batch) == 0, batch.values()
            left = [x for x in left if not (is_met & (values.margin(typed[x]) < -1e-6)).any()]
    return left
