"""The provers and the model finder, at the effort that one step of a paper is given."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np

from bounds.algebra import decide
from bounds.algebra.refutation.refute import refute, witness
from bounds.algebra.trusted.finite import FiniteModel
from bounds.language.claims import Claim
from bounds.models.floats import TooLong
from bounds.models.populations import ModelProblem, Population
from bounds.models.reports import described, evidence, flat
from bounds.models.search import FULL_EFFORT, ModelSearch, find
from bounds.numerics.floats import Array
from bounds.results import Counterexample, Evidence, Options, Result, Verdict
from bounds.tactics.sequences import prove_from
from bounds.terms import Apply, Term
from bounds.terms.errors import BoundsError

GLANCE, SEARCH, PROOF = 0.012, 0.04, 0.15  # Efforts.
CLEAR_MARGIN, FEWEST_EXAMPLES = 1e-6, 10
# Papers have terms that no method foresaw. That costs a claim its finding, and no more.
FAILURES = (ArithmeticError, AssertionError, LookupError, RecursionError, TypeError, ValueError)
T = TypeVar("T")


def _found(method: Callable[[], T]) -> T | None:
    with suppress(BoundsError, *FAILURES):
        return method()
    return None


class FloatSearch(ModelSearch):
    """Takes floats at their word, which is enough to set a claim aside."""

    @property
    def has_rich_models(self) -> bool:
        """Where every sum has one term, much that is false holds."""
        rich = (x for x in self.populations if min(x.plan.extent.sizes.values(), default=2) > 1)
        return sum(population.examples for population in rich) >= FEWEST_EXAMPLES

    def _smallest(self, population: Population) -> FiniteModel | None:
        fails = (population.scores < -CLEAR_MARGIN) & _are_moderate(population.values)
        return FiniteModel({}) if fails.any() else None


def _are_moderate(models: Array) -> Array:
    """Among huge and tiny numbers, rounding can look like failure."""
    return ((abs(models) < 1e5) & ((abs(models) > 1e-5) | (models == 0))).all(axis=0)


class ClaimTrial:
    """What is found of one claim. Each search runs at most once."""

    def __init__(self, claim: Claim, seed: int) -> None:
        self.claim, self.seed = claim, seed

    @cached_property
    def search(self) -> FloatSearch:
        return FloatSearch(self.claim.assumptions, self.claim.goal, self.seed)

    @cached_property
    def point(self) -> Counterexample | None:
        claim = self.claim
        given, names = claim.assumptions, claim.parameters
        return _found(lambda: refute(given, claim.goal, SEARCH, self.seed, names))

    def model(self, effort: float) -> FiniteModel | None:
        return _found(lambda: self.search.run(effort))

    def fails(self, effort: float = GLANCE) -> bool:
        return (self.point if self.claim.is_scalar else self.model(effort)) is not None

    @cached_property
    def counterexample(self) -> Counterexample | None:
        if self.claim.is_scalar:
            return self.point
        claim = self.claim
        model = _found(lambda: find(claim.assumptions, claim.goal, SEARCH, self.seed))
        return model and described(self.claim.goal, model, flat(model, defaults=False))

    @property
    def has_models(self) -> bool:
        """As far as floats tell."""
        return self.claim.is_scalar or (
            not self.fails(SEARCH) and bool(_found(lambda: self.search.examples))
        )

    @cached_property
    def is_satisfiable(self) -> bool:
        if self.claim.is_scalar:
            return witness(self.claim.assumptions, effort=SEARCH) is not None
        return (
            _found(lambda: find(self.claim.assumptions, effort=SEARCH, seed=self.seed)) is not None
        )

    @cached_property
    def evidence(self) -> Evidence | None:
        """None unless it survives a longer search, in models that are not all degenerate."""
        if self.claim.is_scalar:
            return self.scalar_result.evidence
        if self.fails(SEARCH) or not _found(lambda: self.search.has_rich_models):
            return None
        return evidence(self.search)

    @cached_property
    def scalar_result(self) -> Result:
        return [*decide.stages(self.claim, Options(seed=self.seed), PROOF)][-1]

    @cached_property
    def proof(self) -> tuple[Result, list[Term]] | None:
        """With the givens that it may have used. Whether they have a model is left open."""
        if not self.claim.is_scalar:
            return _found(lambda: prove_from(self.claim, PROOF))
        result = self.scalar_result
        return (result, [*self.claim.given]) if result.verdict is Verdict.PROVED else None


def slacks(claim: Claim, candidates: Sequence[Term], seed: int) -> dict[int, float]:
    """The positions of those that fail in no small model of the givens, with their usual margins."""
    left = {at: claim.inline(candidate) for at, candidate in enumerate(candidates)}
    margins: dict[int, float] = {}
    for scale in (2, 3, 1):
        # Within an indicator, the candidates are read and no equation of theirs is built in.
        read = Apply("indicator", [Apply("or", left.values())])
        problem = ModelProblem(claim.assumptions, read, seed + scale)
        for extent in islice(problem.extents.of_scale(scale, formulas=False), bool(left)):
            with np.errstate(all="ignore"), suppress(TooLong):
                population = Population(problem, problem.plan(extent, FULL_EFFORT // 5))
                batch = population.batch(population.columns)
                is_met, values = (
                    (problem.shortfall(batch) == 0) & _are_moderate(population.values),
                    batch.values(),
                )
                for at, candidate in [*left.items()]:
                    margin = np.atleast_1d(
                        np.where(is_met, values.margin(problem.typed(candidate)), np.nan)
                    )
                    if (margin < -CLEAR_MARGIN).any():
                        del left[at]
                    elif (defined := margin[~np.isnan(margin)]).size:
                        margins.setdefault(at, float(defined.mean()))
    return {at: margins[at] for at in left if at in margins}
