"""Proofs about tables: sums, products, extremes, quantifiers and recurrences, of any length."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from bounds.language.claims import Claim
from bounds.logic.failures import Unproved
from bounds.logic.proof import Proof
from bounds.logic.sums import termwise
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.statements import check_claim, prerequisites
from bounds.results import Result, Step, Verdict
from bounds.terms import Term
from bounds.terms.errors import Refused


def show(goal: Term, facts: Sequence[Theorem], effort: float = 1.0) -> Theorem | None:
    """A theorem with exactly this conclusion, which assumes no more than the facts do."""
    for reasons in ([], [termwise]):
        proof = Proof(effort=effort / 4)
        proof.assumed += facts
        with suppress(Unproved, Refused):
            return proof.show(goal, reasons)
    return None


def prove_claim(claim: Claim, effort: float = 1.0) -> Result | None:
    """The claim as `proved`. It is for the caller to show that the givens can be met."""
    theorems = []
    with suppress(Refused):
        for model in map(ClaimModel, [*prerequisites(claim), claim]):
            theorem = show(model.goal, [*map(kernel.assume, model.hypotheses)], effort)
            if theorem is None:
                return None
            theorems.append(theorem)
        check_claim(claim, theorems[-1], theorems[:-1])
        return Result.of(claim, Verdict.PROVED, proof=(Step(claim.show, "algebra"),))
    return None
