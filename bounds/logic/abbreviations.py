"""Puts a claim's defined names back into a proof, which has them written out."""

from __future__ import annotations

from dataclasses import replace

from bounds.language.claims import Claim
from bounds.logic.trusted.notation import displayed
from bounds.results import Result
from bounds.terms import Apply, Binder, Symbol, Term, call, heads, subterms

_WORTH_A_NAME = {"sum", "prod", "greatest", "least", "outer", "dim"}


def abbreviated(result: Result) -> Result:
    if (claim := result.claim) is None or claim.is_scalar:
        return result
    steps = (
        x if x.formula is None else replace(x, formula=_named(x.formula, claim))
        for x in result.proof
    )
    return replace(result, proof=tuple(steps))


def _named(term: Term, claim: Claim) -> Term:
    if not isinstance(term, Apply) or heads(term).isdisjoint(_WORTH_A_NAME):
        return term
    for name, value in claim.definitions.items():
        if displayed(value) == term:
            return Symbol(name)
    for name, table in claim.defined_tables.items():
        if (
            len(table.parameters) == 1
            and isinstance(table.body, Apply)
            and table.body.head == term.head
        ):
            for end in (end for x in subterms(term) if isinstance(x, Binder) for end in x.limits):
                if displayed(table(end)) == term:
                    return call("at", Symbol(name), end)
    return term.rebuilt(_named(arg, claim) for arg in term.args)
