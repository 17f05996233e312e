"""What finite trees show of a claim: its givens can be met, it is undefined, or it is false."""

from __future__ import annotations

from collections.abc import Iterator

from bounds.algebra.prover import prove
from bounds.language.claims import QUANTITIES, Claim, random_part, unconditional
from bounds.language.domains import Obligation, obligations
from bounds.results import Counterexample, Evidence, Result, Verdict
from bounds.sampling.trees.description import counterexample, method, values
from bounds.sampling.trees.search import TreeSearch
from bounds.sampling.trees.tree import law_at
from bounds.terms import (
    FALSE,
    ONE,
    Apply,
    Sort,
    Term,
    all_of,
    any_of,
    heads,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.vocabulary.laws import LAWS

EFFORT, PROOF_EFFORT = 0.04, 0.005  # For one shape, and for one obligation.
UNDEFINED_SHAPES, WITNESS_SHAPES = 3, 8
UNDECIDED = "found neither a proof nor a counterexample"


def witness(claim: Claim, seed: int) -> dict[str, Term] | None:
    """Values on a tree that meet the givens. A sequence that they do not read may have any law."""
    found = TreeSearch(claim, claim.assumptions, FALSE, seed).first(EFFORT, WITNESS_SHAPES)
    return None if found is None or _may_lack_moments(claim) else values(found)


def _may_lack_moments(claim: Claim) -> bool:
    """The moments of a term with a `Random` name are assumed, which a heavy tail may forbid."""
    heavy = {
        x
        for x in (*claim.variables, *claim.sequences)
        if LAWS[unconditional(law_at(claim, x, ONE)).head].moments_below
    }
    moments = (
        x for x in subterms(claim.goal) if isinstance(x, Apply) and x.head in ("E", "Var", "E|")
    )
    return any(x.names & heavy and x.names & claim.declared("Random") for x in moments)


def on_trees(claim: Claim, seed: int) -> Iterator[Result]:
    """A result for each shape. A refutation is the last."""
    search = TreeSearch(claim, claim.assumptions, claim.goal, seed)
    for shape in search.shapes:
        search.attempt(shape, EFFORT)
        yield result_of(search)
        if search.found:
            return


def result_of(search: TreeSearch) -> Result:
    claim = search.claim
    if search.found:
        return Result.of(claim, Verdict.REFUTED, counterexample=counterexample(search.found))
    if not search.examples:
        return Result.of(claim, Verdict.UNKNOWN, reason="found no proof, and no tree to test it on")
    evidence = Evidence(search.examples, 0, search.seed)
    return Result.of(claim, Verdict.SUPPORTED, reason=UNDECIDED, evidence=evidence)


def undefined(claim: Claim, seed: int) -> Result | None:
    for need in obligations(claim):
        if _is_plainly_met(need, claim):
            continue
        givens = [x for x in need.given if x in claim.assumptions or claim.is_plain(x)]
        goal = any_of([*(~x for x in need.given if x not in givens), need.condition])
        shapes = 0 if claim.is_plain(all_of([*givens, goal])) else UNDEFINED_SHAPES
        if found := TreeSearch(claim, givens, goal, seed).first(EFFORT / 2, shapes):
            reason = f"{need.term} is undefined"
            if random_part(need.condition, claim.random_names):
                reason += " with positive probability"
            where = Counterexample(values(found), need.term, method=method(found))
            return Result.of(claim, Verdict.INVALID, reason=reason, counterexample=where)
    return None


def _is_plainly_met(need: Obligation, claim: Claim) -> bool:
    def is_scalar(term: Term) -> bool:
        is_flat = heads(term).isdisjoint({*BINDERS, *QUANTITIES, "E|"})
        return is_flat and all(x.sort == Sort.REAL and not x.arity for x in symbols(term))

    if need.condition in need.given:
        return True
    scalars = tuple(filter(is_scalar, need.given))
    return is_scalar(need.condition) and prove(scalars, need.condition, PROOF_EFFORT) is not None
