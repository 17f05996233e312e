"""Proves steps about vectors and matrices, in every dimension. None of it is trusted."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from bounds.logic.lemmas import Proved
from bounds.logic.proof import Method, Proof, Reason, tactic
from bounds.logic.trusted.kernel import Theorem
from bounds.tactics.vectors.samples import calls_for_linearity
from bounds.tactics.vectors.search import VectorSearch
from bounds.tactics.vectors.wording import worded
from bounds.terms import Term, is_a
from bounds.terms.errors import Refused, Undecided


def prove(goal: Term, facts: Sequence[Theorem], effort: float = 1.0) -> tuple[Proved | None, float]:
    """A proof, and the work done. Universal facts serve only under sums, and for definiteness."""
    search, proved = VectorSearch(effort), None
    with suppress(Refused, Undecided):
        ground = [x.conclusion for x in facts if not is_a(x.conclusion, "forall")]
        search.splits_sums = calls_for_linearity(goal, ground)
        search.learn(facts)
        if theorem := search.prove(goal):
            proved = Proved(theorem, worded(search.steps, [goal, *theorem.hypotheses]))
    return proved, search.tally.done


@tactic("linear algebra")
def linear_algebra(proof: Proof, goal: Term, by: Sequence[Reason]) -> list[Theorem]:
    """For a written proof. It is given what is assumed, and what its reasons supply."""
    cited = [reason for reason in by if isinstance(reason, Theorem)]
    for method in by:
        if isinstance(method, Method):
            cited += method.facts(proof, goal, cited)
    proved, _ = prove(goal, [*cited, *proof.assumed], proof.effort)
    return [proved.theorem] if proved else []
