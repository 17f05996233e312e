"""The provers and the model finder, at the effort that one step of a paper is given."""

from collections.abc import Sequence
from functools import cached_property

from bounds.algebra import decide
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
        model = self.search.run(SEARCH_EFFORT)
        return model and described(self.claim.goal, model, flat(model, defaults=False))

    @property
    def evidence(self) -> Evidence | None:
        """None if no model of the givens was met."""
        return evidence(self.search) if self.search.examples else None

    @cached_property
    def proof(self) -> Result | None:
        """Only if the givens have a model."""
        claim = self.claim
        if self.counterexample:
            return None
        if claim.is_scalar:
            *_, result = decide.stages(claim, Options(seed=self.seed), PROOF_EFFORT)
            return result if result.verdict is Verdict.PROVED else None
        if find(claim.assumptions, effort=SEARCH_EFFORT, seed=self.seed) is None:
            return None
        return prove_claim(claim, PROOF_EFFORT)


def survivors(claim: Claim, candidates: Sequence[Term], seed: int) -> list[int]:
    """The positions of those that fail in no small model of the givens."""
    goals = [*map(claim.inline, candidates)]
    left = set(unrefuted(claim.assumptions, goals, seed))
    return [at for at, goal in enumerate(goals) if goal in left]
