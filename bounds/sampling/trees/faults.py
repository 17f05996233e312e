"""What makes a claim on random sequences invalid: an undefined term, or givens that clash."""

from __future__ import annotations

from collections.abc import Iterator

from bounds.algebra.divergence import divergence
from bounds.algebra.prover import prove
from bounds.language.claims import Claim, random_part
from bounds.language.domains import Obligation, obligations
from bounds.results import Counterexample, Result, Verdict
from bounds.sampling.trees.description import method, values
from bounds.sampling.trees.search import EFFORT, TreeSearch
from bounds.sampling.trees.trusted.confirmation import TreeModel
from bounds.terms import (
    FALSE,
    INFINITY,
    Binder,
    Symbol,
    Term,
    all_of,
    any_of,
    call,
    conjuncts,
    equal,
    fresh,
    heads,
    is_infinite,
    symbols,
)

GLANCE, PROOF_EFFORT = 0.005, 0.1
UNDEFINED_SHAPES = 5
FAR = 10**6


def open_obligations(claim: Claim) -> Iterator[Obligation]:
    """Those that a glance does not discharge."""
    for need in obligations(claim):
        scalars = tuple(x for x in need.given if _is_scalar(x, claim))
        is_shown = _is_scalar(need.condition, claim) and prove(scalars, need.condition, GLANCE)
        if not (is_shown or need.condition in need.given):
            yield need


def _is_scalar(term: Term, claim: Claim) -> bool:
    return claim.is_plain(term) and Claim((), term).is_scalar


def undefined(claim: Claim, seed: int) -> Result | None:
    for need in open_obligations(claim):
        if found := _failure(claim, need, seed):
            reason = f"{need.term} is undefined"
            if random_part(need.condition, claim.random_names):
                reason += " with positive probability"
            elif "converges" in heads(need.condition):
                reason += ": it does not converge absolutely"
            where = Counterexample(values(found), need.term, method=method(found))
            return Result.of(claim, Verdict.INVALID, reason=reason, counterexample=where)
    return None


def _failure(claim: Claim, need: Obligation, seed: int) -> TreeModel | None:
    """A given holds at every outcome, and a random guard need hold at only one."""
    givens = [x for x in need.given if x in claim.assumptions or claim.is_plain(x)]
    condition, fold = need.condition, need.term
    is_limit = isinstance(fold, Binder) and condition == call("converges", fold)
    if isinstance(fold, Binder) and is_limit and _is_scalar(fold, claim):
        scalars = [x for x in givens if _is_scalar(x, claim)]
        if (found := divergence(scalars, fold, PROOF_EFFORT)) is None:
            return None
        givens += [equal(Symbol(name), x) for name, x in found[0].items()]
        condition = FALSE
    goal = any_of([*(~x for x in need.given if x not in givens), condition])
    shapes = 0 if claim.is_plain(all_of([*givens, goal])) else UNDEFINED_SHAPES
    return TreeSearch(claim, givens, goal, seed).first(EFFORT / 2, shapes)


def fail_far_out(claim: Claim) -> bool:
    """Whether the givens cannot all hold, as the first index and a far one show."""
    far = fresh("far", claim.names)
    parts = [call("integer", far), far >= FAR]
    for given in claim.assumptions:
        match given:
            case Binder(head="forall", limits=(low, high)) if high == INFINITY:
                starts = [] if is_infinite(low) else [low]
                parts += [given.at(far), *map(given.at, starts), *(far >= x for x in starts)]
            case _:
                parts.append(given)
    scalars = [x for x in conjuncts(all_of(parts)) if _is_scalar(x, claim)]
    for x in sorted(symbols(all_of(scalars)) - {far}, key=str):  # Any large enough index will do.
        scalars += [far >= FAR * x**2, equal(x, 0) | (far * x**2 >= FAR)]
    return prove(tuple(scalars), FALSE, PROOF_EFFORT) is not None
