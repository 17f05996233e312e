"""The provers and the model finder, at the effort that one step of a paper is given."""

from collections.abc import Sequence
from functools import cached_property

from bounds.algebra import decide
from bounds.algebra.refutation.refute import refute, witness
from bounds.language.claims import Claim
from bounds.models.reports import described, evidence, flat
from bounds.models.search import ModelSearch, find, unrefuted
from bounds.results import Counterexample, Evidence, Options, Result, Verdict
from bounds.tactics.sequences import prove_claim
from bounds.terms import Term

SEARCH_EFFORT, PROOF_EFFORT = 0.03, 0.1


class Trial:
    """What is found of one claim. Each search runs at most once."""

    def __init__(self, claim: Claim, seed: int) -> None:
        self.claim, self.seed = claim, seed

    @cached_property
    def search(self) -> ModelSearch:
        return ModelSearch(self.claim.assumptions, self.claim.goal, self.seed)

    @cached_property
    def counterexample(self) -> Counterexample | None:
        if self.claim.is_scalar:
            claim = self.claim
            return refute(claim.assumptions, claim.goal, SEARCH_EFFORT, self.seed, claim.parameters)
        model = self.search.run(SEARCH_EFFORT)
        return model and described(self.claim.goal, model, flat(model, defaults=False))

    @cached_property
    def is_satisfiable(self) -> bool:
        if self.claim.is_scalar:
            return witness(self.claim.assumptions, effort=SEARCH_EFFORT) is not None
        return find(self.claim.assumptions, effort=SEARCH_EFFORT, seed=self.seed) is not None

    @property
    def evidence(self) -> Evidence | None:
        """None unless it survives a longer search, in which the givens are met."""
        is_refuted = self.search.run(2 * SEARCH_EFFORT) is not None
        return evidence(self.search) if self.search.examples and not is_refuted else None

    @cached_property
    def proof(self) -> Result | None:
        """Only if the givens have a model."""
        claim = self.claim
        if self.counterexample:
            return None
        if claim.is_scalar:
            *_, result = decide.stages(claim, Options(seed=self.seed), PROOF_EFFORT)
            return result if result.verdict is Verdict.PROVED else None
        return prove_claim(claim, PROOF_EFFORT) if self.is_satisfiable else None


def survivors(claim: Claim, candidates: Sequence[Term], seed: int) -> list[int]:
    """The positions of those that fail in no small model of the givens."""
    goals = [*map(claim.inline, candidates)]
    left = set(unrefuted(claim.assumptions, goals, seed))
    return [at for at, goal in enumerate(goals) if goal in left]
