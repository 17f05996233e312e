"""Proves steps about vectors and matrices, in every dimension. None of it is trusted."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from bounds.logic.lemmas import Proved
from bounds.logic.matching import is_a
from bounds.logic.proof import Method, Proof, Reason, tactic
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.words import has_vectors
from bounds.tactics.vectors.samples import has_vector_sums
from bounds.tactics.vectors.search import VectorSearch
from bounds.terms import Term
from bounds.terms.errors import Refused, Undecided

__all__ = ["has_vectors", "linear_algebra", "prove", "show"]


def prove(goal: Term, facts: Sequence[Theorem], effort: float = 1.0) -> Proved | None:
    """The goal from the facts. Universal facts are used only under sums, and for definiteness."""
    with suppress(Refused, Undecided):
        search = VectorSearch(effort)
        ground = [x.conclusion for x in facts if not is_a(x.conclusion, "forall")]
        search.splits_sums = is_a(goal, "=") or any(map(has_vector_sums, (goal, *ground)))
        search.learn(facts)
        if theorem := search.prove(goal):
            return Proved(theorem, tuple(dict.fromkeys(search.steps)))
    return None


def show(goal: Term, facts: Sequence[Theorem], effort: float = 1.0) -> Theorem | None:
    found = prove(goal, facts, effort)
    return found.theorem if found else None


@tactic("linear algebra")
def linear_algebra(proof: Proof, goal: Term, by: Sequence[Reason]) -> list[Theorem]:
    """For a written proof. It is given what is assumed, and what its reasons supply."""
    cited = [reason for reason in by if isinstance(reason, Theorem)]
    for method in by:
        if isinstance(method, Method):
            cited += method.facts(proof, goal, cited)
    found = show(goal, [*cited, *proof.assumed], proof.effort)
    return [found] if found else []
