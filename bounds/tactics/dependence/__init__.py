"""Proofs about random sequences, martingales and variables that are tied in any way."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from bounds.language.claims import Claim
from bounds.logic.explanation import explained
from bounds.logic.lemmas import Lemma, Proved
from bounds.logic.proof import pruned
from bounds.logic.trusted import kernel
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.statements import check_claim, prerequisites
from bounds.numerics.simplify import folded
from bounds.results import SUPPOSE, Result, Step
from bounds.tactics.dependence.search import Inquiry
from bounds.tactics.dependence.setting import FAILURES, TooManyFailures
from bounds.terms import Apply, Binder, Phrase, Term, conjuncts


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
    steps = _without_idle_suppositions(proof.steps)
    if (last := pruned(displayed(model.term(model.claim.goal)))) not in (
        x.formula for x in steps[-1:]
    ):
        steps.append(Step(last, "the above" if steps else "algebra"))
    steps = [x if x.formula is None else replace(x, formula=_readable(x.formula)) for x in steps]
    lemmas = (method for method in proof.methods if isinstance(method, Lemma))
    return Proved(theorem, tuple(steps), tuple(x for x in lemmas if x.name != "integrable"))


def _without_idle_suppositions(steps: list[Step]) -> list[Step]:
    kept: list[Step] = []
    for step in reversed(steps):
        if step.reason != SUPPOSE or (kept and kept[-1].depth > step.depth):
            kept.append(step)
    return kept[::-1]


def _readable(formula: Term) -> Term:
    """Without weights of 1 and means of 0, and with "for some" in place of two negations."""
    if not isinstance(formula, Apply):
        return formula
    match formula := folded(formula.rebuilt(map(_readable, formula.args))):
        case Apply("not", (Binder(head="forall", body=Apply("not", (body,)), index=index),)):
            return Phrase("for some {}: {}", [index, body])
        case Apply("not", (Apply("not", (inner,)),)):
            return inner
    return formula
