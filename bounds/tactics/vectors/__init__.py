"""Proves steps about vectors and matrices, in every dimension. None of it is trusted."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from bounds.logic.lemmas import Proved
from bounds.logic.matching import is_a
from bounds.logic.proof import Method, Proof, Reason, tactic
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.words import has_vectors
from bounds.tactics.vectors import sums
from bounds.tactics.vectors.instances import Instances
from bounds.tactics.vectors.knowledge import is_matrix, is_vector, values_in
from bounds.tactics.vectors.search import VectorSearch
from bounds.terms import Term, all_of
from bounds.terms.errors import Refused, Undecided

__all__ = ["has_vectors", "linear_algebra", "prove", "scalar_facts", "show"]


def prove(goal: Term, facts: Sequence[Theorem], effort: float = 1.0) -> Proved | None:
    """The goal from the facts. Universal facts are used only under sums, and for definiteness."""
    with suppress(Refused, Undecided):
        search = VectorSearch(effort)
        parts = values_in(all_of([goal, *(fact.conclusion for fact in facts)]))
        has_vector_sums = any(is_a(x, "sum") and (is_vector(x) or is_matrix(x)) for x in parts)
        search.splits_sums = has_vector_sums or is_a(goal, "=")
        search.learn(facts)
        if theorem := search.prove(goal):
            return Proved(theorem, tuple(dict.fromkeys(search.steps)))
    return None


def show(goal: Term, facts: Sequence[Theorem], effort: float = 1.0) -> Theorem | None:
    found = prove(goal, facts, effort)
    return found.theorem if found else None


def scalar_facts(terms: Sequence[Term], facts: Sequence[Theorem]) -> list[Theorem]:
    """Signs of the norms in the terms, and their inner products with the sums moved outside."""
    found: list[Theorem] = []
    with suppress(Refused):
        found += [x.theorem for x in Instances(VectorSearch(0), terms).norms()]
        for atom in dict.fromkeys(x for term in terms for x in values_in(term)):
            if is_a(atom, "dot", "trace"):
                found += sums.moved_outside(atom)
    return found


@tactic("linear algebra")
def linear_algebra(proof: Proof, goal: Term, by: Sequence[Reason]) -> list[Theorem]:
    """For a written proof. It is given what is assumed, and what its reasons supply."""
    cited = [reason for reason in by if isinstance(reason, Theorem)]
    for method in by:
        if isinstance(method, Method):
            cited += method.facts(proof, goal, cited)
    found = show(goal, [*cited, *proof.assumed], proof.effort)
    return [found] if found else []
