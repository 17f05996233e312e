"""Values and laws that meet givens about probabilities, so that a proof is never vacuous."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice, product

from bounds.algebra.refutation.points import meets, points
from bounds.language.claims import Claim
from bounds.logic.failures import Unproved
from bounds.logic.trusted.statements import members, witness_claims
from bounds.tactics.claims import first_case, prove_claim, with_stated
from bounds.tactics.context import GLANCE
from bounds.tactics.law_facts import LawModel
from bounds.terms import Symbol, Term, call, substitute
from bounds.terms.errors import Refused

MOST_CHOICES = 4  # Of the laws, and for each of the values.


def setting_for(claim: Claim) -> dict[str, Term] | None:
    """A value for each parameter and a law for each variable, proved to meet all the givens."""
    if not all(map(claim.is_plain, claim.variables.values())):
        return None  # A declaration would assume the very validity that is in question.
    if LawModel(claim).quantities:
        return None  # No setting is sought for a given about bandits.
    plain = [given for given in claim.assumptions if claim.is_plain(given)]
    others = [given for given in claim.assumptions if not claim.is_plain(given)]
    for laws in islice(product(*map(members, claim.variables.values())), MOST_CHOICES):
        chosen = dict(zip(claim.variables, laws, strict=True))
        declared = [call("~", Symbol(name), law) for name, law in chosen.items()]
        named = Claim(
            (*(call("and", x) for x in plain), *declared, *(call("and", x) for x in others)),
            claim.goal,
        )
        with suppress(Unproved, Refused):
            needed = with_stated(first_case(LawModel(named), GLANCE)).context.plain_given
            for point in islice(points(needed, claim.parameters, wild=0), MOST_CHOICES):
                valid, met = witness_claims(claim, chosen, point)
                if meets([valid.show], {}) and all(prove_claim(x, GLANCE) for x in (met, valid)):
                    return {**point, **{x: substitute(law, point) for x, law in chosen.items()}}
    return None


def can_be_met(claim: Claim) -> bool:
    """For a claim whose plain givens `vet` has found a point for."""
    return all(map(claim.is_plain, claim.assumptions)) or setting_for(claim) is not None
