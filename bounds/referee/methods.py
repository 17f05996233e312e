"""The provers and the model finder, at the effort that one step of a paper is given."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np

from bounds.algebra import decide
from bounds.algebra.prover import prove
from bounds.algebra.refutation.refute import refute, witness
from bounds.algebra.trusted.finite import FiniteModel
from bounds.language.claims import Claim
from bounds.models.floats import magnitude
from bounds.models.margins import (
    CLEAR_MARGIN,
    are_moderate,
    clear_margin,
    difference,
    margins_in_models,
)
from bounds.models.populations import UNMET, Population
from bounds.models.reports import described, evidence, flat
from bounds.models.search import ModelSearch, find
from bounds.numerics.floats import Array
from bounds.numerics.simplify import size
from bounds.results import Counterexample, Evidence, Options, Result, Verdict
from bounds.tactics.sequences import prove_from
from bounds.terms import RELATIONS, ZERO, Binder, Term, cached, children, heads, is_a
from bounds.terms.errors import BUGS, BoundsError

GLANCE, SEARCH, PROOF, IDENTITY = 0.012, 0.04, 0.15, 0.4  # Efforts.
SHORT_CLAIM, LONG_CLAIM = 70, 250  # Nodes. A short one is given the full effort.
WIDE_MARGIN, FEWEST_EXAMPLES, FEWEST_TELLING = 1e-5, 40, 10
T = TypeVar("T")


def _found(method: Callable[[], T]) -> T | None:
    with suppress(BoundsError, *BUGS):
        return method()
    return None


class FloatSearch(ModelSearch):
    """Takes floats at their word, which is enough to set a claim aside."""

    @property
    def has_rich_models(self) -> bool:
        """Where every sum has one term, much that is false holds."""
        rich = (x for x in self.populations if min(x.plan.extent.sizes.values(), default=2) > 1)
        return sum(population.examples for population in rich) >= FEWEST_EXAMPLES

    @property
    def is_degenerate(self) -> bool:
        """Whether its models only tell that `0 = 0`, as where each event is empty."""
        goal, telling = self.problem.goal, 0
        if not is_a(goal, *RELATIONS) or ZERO in children(goal):
            return False
        for population in self.populations:
            with np.errstate(all="ignore"):
                left, right = map(population.batch(population.columns).values(), children(goal))
            size = magnitude(left) + magnitude(right)
            telling += int(((population.scores < UNMET) & (size > WIDE_MARGIN)).sum())
        return telling < FEWEST_TELLING

    def _smallest(self, population: Population) -> FiniteModel | None:
        fails = (population.scores < -CLEAR_MARGIN) & are_moderate(population.values)
        if fails.any():
            values = population.batch(population.columns).values()
            fails &= clear_margin(population.problem.goal, values) < 0
        return FiniteModel({}) if fails.any() else None


@cached
def bulk(term: Term) -> int:
    """About how many operations it takes to evaluate in a small model."""
    return (1 + sum(map(bulk, children(term)))) * (2 if isinstance(term, Binder) else 1)


class ClaimTrial:
    """What is found of one claim. Each search runs at most once."""

    def __init__(self, claim: Claim, seed: int) -> None:
        self.claim, self.seed, self.is_broken = claim, seed, False

    @cached_property
    def search(self) -> FloatSearch:
        return FloatSearch(self.claim.assumptions, self.claim.goal, self.seed)

    @cached_property
    def point(self) -> Counterexample | None:
        claim = self.claim
        given, names = claim.assumptions, claim.parameters
        return _found(lambda: refute(given, claim.goal, SEARCH, self.seed, names))

    def model(self, effort: float) -> FiniteModel | None:
        if not self.is_broken:
            self.is_broken = True  # A search that has raised cannot go on.
            with suppress(BoundsError, *BUGS):
                found, self.is_broken = self.search.run(effort), False
                return found
        return None

    def fails(self, effort: float = GLANCE) -> bool:
        return (self.point if self.claim.is_scalar else self.model(effort)) is not None

    @cached_property
    def counterexample(self) -> Counterexample | None:
        if self.claim.is_scalar:
            return self.point
        claim = self.claim
        model = _found(lambda: find(claim.assumptions, claim.goal, SEARCH, self.seed))
        return described(claim.goal, model, flat(model, defaults=False)) if model else None

    @property
    def has_models(self) -> bool:
        """As far as floats tell."""
        return self.claim.is_scalar or (
            not self.fails(SEARCH) and not self.is_broken and self.search.examples > 0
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
        if self.fails(SEARCH) or self.is_broken or not self.search.has_rich_models:
            return None
        return None if self.search.is_degenerate else evidence(self.search)

    @cached_property
    def scalar_result(self) -> Result:
        return [*decide.stages(self.claim, Options(seed=self.seed), PROOF)][-1]

    @property
    def effort(self) -> float:
        """A long claim that is proved at all is proved at once, as is one that has few models."""
        length = size(self.claim.formula)
        if length > LONG_CLAIM or not self.search.has_rich_models:
            return max(min(SHORT_CLAIM / length, 1) ** 2, SEARCH)
        return min(max(SHORT_CLAIM / length, IDENTITY * ("=" in heads(self.claim.show))), 1)

    @cached_property
    def proof(self) -> tuple[Result, list[Term]] | None:
        """With the givens that it may have used. Whether they have a model is left open."""
        if not self.claim.is_scalar:
            return _found(lambda: prove_from(self.claim, self.effort))
        if prove(self.claim.assumptions, self.claim.goal, PROOF) is None:
            return None  # This spares the long search for a counterexample.
        result = self.scalar_result
        return (result, [*self.claim.given]) if result.verdict is Verdict.PROVED else None


class Slack(NamedTuple):
    """The gap between a relation's sides, in proportion to them."""

    least: float
    usual: float


def slacks(claim: Claim, seed: int) -> dict[int, Slack]:
    """The conclusion lists a step and its rivals. Gives those that hold in models."""
    step, *rivals = children(claim.goal)
    margins: dict[int, list[float]] = {at: [] for at in range(len(rivals))}
    for scale in (2, 3, 1, 6):
        formulas = [step, *(rivals[at] for at in margins)]
        for own, *found in (
            margins_in_models(claim.assumptions, formulas, scale, seed) if margins else ()
        ):
            for at, margin in zip([*margins], found, strict=True):
                margin = margin[~np.isnan(own)]
                is_undefined = np.isnan(margin)
                if (
                    margin < -WIDE_MARGIN
                ).sum() > margin.size / 50 or is_undefined.sum() > margin.size / 4:
                    del margins[at]
                else:
                    margins[at] += margin[~is_undefined].tolist()
    return {at: Slack(min(found), median(found)) for at, found in margins.items() if found}


def differences(claim: Claim, seed: int) -> Array:
    """Those of the sides of each rival, in a row, with a column for each model."""
    rivals = children(claim.goal)[1:]
    found = (margins_in_models(claim.assumptions, rivals, x, seed, 1, difference) for x in (2, 3))
    return np.hstack([np.empty((len(rivals), 0)), *(np.array(y) for x in found for y in x)])
