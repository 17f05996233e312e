"""What finite trees show of a claim: that its givens can be met, or that it is false."""

from __future__ import annotations

from collections.abc import Iterator

from bounds.language.claims import Claim, unconditional
from bounds.results import Evidence, Result, Verdict
from bounds.sampling.trees.description import counterexample, values
from bounds.sampling.trees.search import EFFORT, TreeSearch
from bounds.sampling.trees.trusted.tree import law_at
from bounds.terms import FALSE, ONE, Apply, Term, subterms
from bounds.vocabulary.laws import LAWS

WITNESS_SHAPES = 8


def witness(claim: Claim, seed: int) -> dict[str, Term] | None:
    """Values on a tree that meet the givens. A sequence that they do not read may have any law."""
    found = TreeSearch(claim, claim.assumptions, FALSE, seed).first(EFFORT, WITNESS_SHAPES)
    return None if found is None or _may_lack_moments(claim) else values(found)


def _may_lack_moments(claim: Claim) -> bool:
    """The moments of a term with a `Random` name are assumed, which a heavy tail may forbid."""
    laws = {name: LAWS[unconditional(law_at(claim, name, ONE)).head] for name in claim.drawn}
    heavy = {name for name, law in laws.items() if law.moments_below}
    parts = (x for x in subterms(claim.goal) if isinstance(x, Apply))
    moments = (x for x in parts if x.head in ("E", "Var", "E|"))
    return any(x.names & heavy and x.names & claim.declared("Random") for x in moments)


def first_pass(search: TreeSearch) -> Iterator[Result]:
    """A result for each shape, with the evidence that it adds."""
    for shape in search.shapes:
        before = search.examples
        search.attempt(shape, EFFORT)
        yield result_of(search, before)


def another_pass(search: TreeSearch, effort: float) -> Iterator[Result]:
    """The shapes share this effort."""
    for started in search.started:
        before = search.examples
        search.resume(*started, effort / len(search.started))
        yield result_of(search, before)


def result_of(search: TreeSearch, before: int = 0) -> Result:
    claim = search.claim
    if search.found:
        return Result.of(claim, Verdict.REFUTED, counterexample=counterexample(search.found))
    if not (examples := search.examples - before):
        return Result.of(claim, Verdict.UNKNOWN, reason="found no tree to test it on")
    return Result.of(claim, Verdict.SUPPORTED, evidence=Evidence(examples, 0, search.seed))
