"""Proofs about tables: sums, products, extremes, quantifiers and recurrences, of any length."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from bounds.language.claims import Claim
from bounds.logic.lemmas import Proved
from bounds.logic.trusted import kernel
from bounds.logic.trusted.equality import at_each_outcome
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.statements import check_claim, prerequisites
from bounds.results import Result, Step, Verdict
from bounds.tactics.sequences.knowledge import Facts, assumed, discharged
from bounds.tactics.sequences.narration import shown
from bounds.tactics.sequences.outcomes import Freezer
from bounds.tactics.sequences.scope import Leeway, OutOfWork, Work
from bounds.tactics.sequences.search import search
from bounds.tactics.sequences.worlds import Worlds
from bounds.terms import Term, all_of, conjuncts, symbols
from bounds.terms.errors import Refused

FULL_WORK = 4000


def show(goal: Term, facts: Sequence[Theorem], effort: float = 1.0) -> Theorem | None:
    """A theorem with exactly this conclusion. It has the hypotheses of the facts that it used."""
    proved = explain(goal, facts, effort)
    return proved and proved.theorem


def explain(goal: Term, facts: Sequence[Theorem], effort: float = 1.0) -> Proved | None:
    """As `show`, with the steps for a reader. An effort of 1 is a few seconds at most."""
    frozen = Freezer(symbols(all_of([goal, *(fact.conclusion for fact in facts)])))
    with suppress(OutOfWork, Refused, RecursionError):  # A long polynomial is a deep term.
        given = {frozen(fact.conclusion): fact for fact in facts}
        worlds = cache(lambda: Worlds([x for fact in given for x in conjuncts(fact)]))
        scope = Leeway(search, worlds, Work(FULL_WORK * effort), effort)
        if proved := search(frozen(goal), Facts().plus(map(assumed, given)), scope):
            theorem, used = discharged(proved.theorem), proved.theorem.hypotheses
            if frozen.meanings:
                theorem = at_each_outcome(theorem, frozen.meanings)
            theorem = kernel.detach(goal, [theorem, *(given[x] for x in used)])
            return Proved(theorem, tuple(map(frozen.thawed, proved.steps)))
    return None


def prove_claim(claim: Claim, effort: float = 1.0) -> Result | None:
    """The claim as `proved`. It is for the caller to show that the givens can be met."""
    found = prove_from(claim, effort)
    return found and found[0]


def prove_from(claim: Claim, effort: float = 1.0) -> tuple[Result, list[Term]] | None:
    """As `prove_claim`, with those of `claim.given` that the proof of the goal assumes."""
    with suppress(Refused):
        model = ClaimModel(claim)
        if (proved := _of_model(model, effort)) is None:
            return None
        earlier = []
        for prerequisite in prerequisites(claim):
            if (defined := _of_model(ClaimModel(prerequisite), effort)) is None:
                return None
            earlier.append(defined.theorem)
        check_claim(claim, proved.theorem, earlier)
        hypotheses = set(proved.theorem.hypotheses)
        used = [x for x in claim.given if hypotheses & set(map(model.term, claim.assumed(x)))]
        steps = proved.steps
        if not steps or steps[-1].depth or steps[-1].formula != shown(model.term(claim.goal)):
            steps += (Step(claim.show, "the above" if steps else "the givens"),)
        return Result.of(claim, Verdict.PROVED, proof=steps), used
    return None


def _of_model(model: ClaimModel, effort: float) -> Proved | None:
    return explain(model.goal, [*map(kernel.assume, model.hypotheses)], effort)
