"""Models of one extent, in floats: how they are scored, improved and made plain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from bounds.models.extents import Extents, integers_in
from bounds.models.floats import ModelBatch, ModelCell, ModelExtent, TooLong, least_eigenvalue
from bounds.models.moves import simplified
from bounds.models.placing import is_simple, placed, rounded
from bounds.models.plans import Construction
from bounds.models.wishes import Wishes
from bounds.numerics.floats import Array
from bounds.terms import (
    ENTRIES,
    ONE,
    ZERO,
    Apply,
    Sort,
    Symbol,
    Term,
    all_of,
    children,
    conjuncts,
    heads,
    is_a,
    replace,
    subterms,
)

MOST_MODELS, FEWEST_MODELS = 192, 24  # In a batch.
MOST_NUMBERS = 8000  # In a model.
CHILDREN = 8
UNMET, UNDEFINED = 10.0, 1e6  # Scores. A model of the givens has its goal's margin, at most 1.
DIGITS = np.array([2, 3, 4, 6, 9])


def _flags(formula: Term) -> set[Term]:
    """The tables whose entries are only ever compared with 1 and 0, as those of events are."""
    parts = [x for x in subterms(formula) if isinstance(x, Apply)]
    tests = {x for x in parts if x.head == "=" and x.args[1] == ONE and is_a(x.args[0], *ENTRIES)}
    others = (y for x in parts if x not in tests and not _is_a_sign(x) for y in x.args)
    return {children(x.args[0])[0] for x in tests} - {
        children(x)[0] for x in others if is_a(x, *ENTRIES)
    }


def _is_a_sign(term: Apply) -> bool:
    return term.head == ">=" and term.args[1] == ZERO


class ModelProblem:
    """The givens and the goal as floats read them, and a count of the work done on them."""

    def __init__(
        self, given: Sequence[Term], goal: Term, seed: int, beside: Sequence[Term] = ()
    ) -> None:
        """The models also have the cells that the formulas `beside` the goal read."""
        self.rng = np.random.default_rng(seed)
        self.extents = Extents(given, all_of([goal, *beside]), self.rng)
        integers = (x for x in integers_in(given) if not x.arity)
        self.integers = {
            x: Symbol(x.name, Sort.INT) for x in integers if x.name not in self.extents.names
        }
        given, self.goal = conjuncts(self.typed(all_of(given))), self.typed(goal)
        self.declarations = [x for x in given if "in" in heads(x)]
        self.definite = all_of(self.declarations).names
        self.given = [x for x in given if x not in (*self.declarations, *self.extents.given)]
        self.beside, self.work = self.typed(all_of(beside)), 0.0
        self.flags = _flags(self.extents.whole)

    def typed(self, term: Term) -> Term:
        """With the integer sort for each integer that is no size, so that it gets rounded."""
        return replace(term, self.integers) if self.integers else term

    def plan(self, extent: ModelExtent, most_work: int) -> Construction:
        """An equation never holds by chance, so one that the goal denies is built in too."""
        denied = simplified(~self.goal)
        wanted = [denied] if "=" in heads(denied) and self.rng.random() < 0.8 else []
        others = all_of([self.goal, self.beside, *self.declarations])
        plan = Construction([*self.given, *wanted], others, extent, self.rng, most_work)
        self.work += 2 * plan.survey.work
        if sum(extent.dimension**cell.rank for cell in plan.cells) > MOST_NUMBERS:
            raise TooLong(0)
        return plan

    def shortfall(self, batch: ModelBatch) -> Array:
        """0 where the givens hold."""
        batch.applications, total = {}, np.float64(0)
        for given in self.given:
            total = total + np.maximum(-batch.margin(given), 0)
        for cell, x in batch.cells.items():
            if cell.name.name in self.definite:
                total = total + ~(least_eigenvalue(x) > 0)
        return total


class Population:
    """Wishes for one plan, a column each, with the values that they came to and their scores.

    A score is negative for a counterexample.
    """

    def __init__(self, problem: ModelProblem, plan: Construction) -> None:
        self.problem, self.plan, before = problem, plan, problem.work
        self.wishes = Wishes(plan.cells, plan.extent.dimension, problem.rng, problem.flags)
        count = int(np.clip(20_000 / (self.wishes.height + 1), FEWEST_MODELS, MOST_MODELS))
        self.columns = self.wishes.draw(count - count % CHILDREN)
        self.values, self.scores = self.scored(self.columns)
        self.examples = int((self.scores < UNMET).sum())
        self.cost, self.visits = problem.work - before, 0

    @property
    def has_counterexample(self) -> bool:
        return bool(self.scores.min() < 0)

    @property
    def priority(self) -> float:
        """Least for one that is cheap, near to failing and seldom tried."""
        return float((1 + self.visits) * self.cost**0.5 * (0.1 + self.scores.min().clip(0, 1)))

    def batch(self, columns: Array, digits: Array = None) -> ModelBatch:
        return placed(self.plan, self.wishes.cells(columns), self.problem.definite, digits)

    def scored(self, columns: Array, digits: Array = None) -> tuple[Array, Array]:
        problem, count, batch = self.problem, columns.shape[1], self.batch(columns, digits)
        shortfall, margin = problem.shortfall(batch), batch.margin(problem.goal)
        values = self.wishes.joined(batch.cells, count)
        margin = np.where((margin >= 0) & (margin < 1e-7), 0.5, margin)  # A tie leads nowhere.
        scores = np.where(shortfall == 0, margin, UNMET + shortfall) + 0 * values.sum(axis=0)
        weight = 1 + count * self.plan.extent.dimension**problem.extents.rank / 3000
        problem.work += 30 + batch.work * weight + values.size / 300
        return values, np.nan_to_num(scores, nan=UNDEFINED)

    def keep(self, chosen: Array) -> None:
        self.columns, self.values = self.columns[:, chosen], self.values[:, chosen]
        self.scores = self.scores[chosen]

    def thin(self) -> None:
        """Down to the parents: the best, and a spread of the rest."""
        count = len(self.scores)
        ranks = np.linspace(0, 1, count // CHILDREN) ** 2 * count / 2
        self.keep(np.argsort(self.scores)[ranks.astype(int)])

    def breed(self, fresh: Array) -> None:
        """Each parent gives way to its best child, unless that is worse."""
        count = len(self.scores)
        columns, values = (np.repeat(x, CHILDREN, axis=1) for x in (self.columns, self.values))
        columns = self.wishes.varied(columns, values, fresh)
        values, scores = self.scored(columns)
        self.examples += int((scores < UNMET).sum())
        best = np.arange(count) * CHILDREN + scores.reshape(count, CHILDREN).argmin(axis=1)
        chosen = np.where(scores[best] <= self.scores, count + best, np.arange(count))
        self.columns, self.values = np.c_[self.columns, columns], np.c_[self.values, values]
        self.scores = np.r_[self.scores, scores]
        self.keep(chosen)

    def seek_models(self, count: int, generations: int = 6) -> None:
        """Where chance seldom meets the givens, as with a function that is to be convex."""
        if self.examples < count and self.wishes.height:
            self.thin()
            for _ in range(generations):
                self.breed(self.wishes.draw(len(self.scores) * CHILDREN))
                if (self.scores < UNMET).sum() >= count:
                    return

    def counterexamples(self, rounds: int) -> Iterator[dict[ModelCell, Array]]:
        """One model, as it is if its values are plain, and else to ever more digits."""
        column = self._plainest(rounds)
        columns = np.where(is_simple(column), column, rounded(column, DIGITS))
        (values, _), (shorter, scores) = self.scored(column), self.scored(columns, DIGITS)
        candidates = list(shorter.T[scores < 0])[:2]
        candidates.insert(0 if is_simple(values).all() else 2, values[:, 0])
        for candidate in candidates:
            yield {cell: x[..., 0] for cell, x in self.wishes.cells(candidate[:, None]).items()}

    def _plainest(self, rounds: int) -> Array:
        columns, values, scores = self.columns, self.values, self.scores
        least, column = np.inf, None
        for left in range(rounds, -1, -1):
            intricacy = np.where(scores < 0, _intricacy(values) + 5 * (scores > -1e-6), np.inf)
            if intricacy[best := intricacy.argmin()] >= least:
                break
            least, column = intricacy[best], columns[:, [best]]
            if not left or not self.wishes.height or least <= 2 * len(column):
                break
            columns = self.wishes.plainer(column, values[:, [best]], MOST_MODELS // 2)
            values, scores = self.scored(columns)
        return column


def _intricacy(values: Array) -> Array:
    """About how long each model is in print."""
    size = abs(np.log10(np.where(values == 0, 1, abs(values))))
    kinds = [values == 0, values % 1 == 0, 4 * values % 1 == 0, is_simple(values)]
    digits = np.select(kinds, [0.5, 1, 2, 3 + (60 * values % 1 != 0)], 7)
    return (digits + 2 * size + 0.3 * (values < 0)).sum(axis=0)
