"""Proofs about random sequences, martingales and variables that are tied in any way."""

from __future__ import annotations

from contextlib import suppress

from bounds.language.claims import Claim
from bounds.logic.explanation import explained
from bounds.logic.lemmas import Lemma, Proved
from bounds.logic.proof import pruned
from bounds.logic.trusted import kernel
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.statements import check_claim, prerequisites
from bounds.results import Result, Step
from bounds.tactics.dependence.search import Inquiry
from bounds.tactics.dependence.setting import FAILURES, TooManyFailures
from bounds.terms import conjuncts


def prove_claim(claim: Claim, effort: float = 1.0) -> Result | None:
    """The claim as `proved`. It is for the caller to show that the givens can be met."""
    with suppress(TooManyFailures, *FAILURES):
        model = ClaimModel(claim)
        proved = _prove(model, effort)
        earlier = [_prove(ClaimModel(need), effort).theorem for need in prerequisites(claim)]
        check_claim(claim, proved.theorem, earlier)
        return explained(claim, proved, model.facts | model.dependence, ())
    return None


def _prove(model: ClaimModel, effort: float) -> Proved:
    proof = Inquiry(model, effort)
    theorem = kernel.detach(model.goal, [proof.show(part) for part in conjuncts(model.goal)])
    steps = proof.steps
    if (last := pruned(displayed(model.term(model.claim.goal)))) not in (
        x.formula for x in steps[-1:]
    ):
        steps.append(Step(last, "the above" if steps else "algebra"))
    lemmas = (method for method in proof.methods if isinstance(method, Lemma))
    return Proved(theorem, tuple(steps), tuple(x for x in lemmas if x.name != "integrable"))
