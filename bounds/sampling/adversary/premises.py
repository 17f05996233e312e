"""Rewrites the givens that speak of quantities, so that random settings can meet them."""

from __future__ import annotations

from dataclasses import replace

from bounds import terms
from bounds.language.claims import QUANTITIES, Claim
from bounds.terms import Apply, Symbol, Term, as_term, call, heads, is_a, substitute
from bounds.vocabulary.laws import LAWS


def solvable(claim: Claim) -> Claim:
    """An equivalent claim."""
    return _without_pinned_names(_with_declared_moments(claim))


def _with_declared_moments(claim: Claim) -> Claim:
    """`E(X)` and `Var(X)` become what the declaration of X says, where they surely exist."""
    known: dict[Term, Term] = {}
    givens = []
    for given in claim.given:
        givens.append(terms.replace(given, known))
        match givens[-1]:
            case Apply("~", (variable, Apply(head, args))) if not LAWS[head].moments_below:
                facts = {"E": LAWS[head].mean, "Var": LAWS[head].variance}
                known |= {call(x, variable): as_term(f(*args)) for x, f in facts.items() if f}
    return replace(claim, given=tuple(givens))


def _without_pinned_names(claim: Claim) -> Claim:
    """A given such as `E(X^2) = v` puts its quantity in place of the parameter."""
    in_laws = {name for law in claim.variables.values() for name in law.names}
    for given in claim.assumptions:
        if is_a(given, "="):
            for pinned, quantity in (given.args, given.args[::-1]):
                free = isinstance(pinned, Symbol) and not pinned.names & (in_laws | quantity.names)
                if free and heads(quantity) & QUANTITIES:
                    pin = dict.fromkeys(pinned.names, quantity)
                    givens = tuple(substitute(formula, pin) for formula in claim.given)
                    rewritten = replace(claim, given=givens, show=substitute(claim.show, pin))
                    return _without_pinned_names(rewritten)
    return claim
