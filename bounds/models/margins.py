"""By how much formulas hold in small models. Floats judge, so this only sets candidates aside."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice

import numpy as np

from bounds.models.floats import FloatValues, TooLong, magnitude
from bounds.models.populations import ModelProblem, Population
from bounds.models.search import FULL_EFFORT
from bounds.numerics.floats import Array
from bounds.terms import FALSE, Apply, Term, children, conjuncts

FEWEST_MODELS = 12
CLEAR_MARGIN = 1e-6
CLEAR_GAP = 1e-8  # Sides that are nearer may differ only by the rounding that the givens allow.


def clear_margin(formula: Term, values: FloatValues) -> Array:
    """Near 0, sides that are far apart in proportion may yet tie."""
    margin = values.margin(formula)
    match formula:
        case Apply("<=" | ">=" | "=", (left, right)) if (margin < 0).any():
            return np.where(magnitude(values(left) - values(right)) <= CLEAR_GAP, 0.0, margin)
    return margin


def are_moderate(models: Array) -> Array:
    """Among huge and tiny numbers, rounding can look like failure."""
    return ((abs(models) < 1e5) & ((abs(models) > 1e-5) | (models == 0))).all(axis=0)


def _least_margin(formula: Term, values: FloatValues) -> Array:
    return reduce(np.minimum, (clear_margin(part, values) for part in conjuncts(formula)))


def difference(relation: Term, values: FloatValues) -> Array:
    left, right = map(values, children(relation))
    return left - right


def margins_in_models(
    given: Sequence[Term],
    formulas: Sequence[Term],
    scale: int,
    seed: int,
    batches: int = 1,
    margin: Callable[[Term, FloatValues], Array] = _least_margin,
) -> Iterator[list[Array]]:
    """Those of each formula, in each batch of models of the givens."""
    problem = ModelProblem(given, FALSE, seed + scale, beside=formulas)
    for extent in islice(problem.extents.of_scale(scale, formulas=False), batches):
        with np.errstate(all="ignore"), suppress(TooLong):
            population = Population(problem, problem.plan(extent, FULL_EFFORT // 5))
            population.seek_models(FEWEST_MODELS)
            batch = population.batch(population.columns)
            is_met = (problem.shortfall(batch) == 0) & are_moderate(population.values)
            values, found = batch.values(), []
            for formula in formulas:
                batch.bulk = 0.0
                found.append(np.broadcast_to(margin(problem.typed(formula), values), is_met.shape))
            yield [each[is_met] for each in found]


def unrefuted(given: Sequence[Term], candidates: Sequence[Term], seed: int = 0) -> list[Term]:
    """Those that fail in none of some hundreds of small models of the givens."""
    left = [*candidates]
    for scale in (1, 2, 3):
        found = (zip(left, x, strict=True) for x in margins_in_models(given, left, scale, seed, 2))
        failing = {x for batch in found for x, margin in batch if (margin < -CLEAR_MARGIN).any()}
        left = [x for x in left if x not in failing]
    return left
