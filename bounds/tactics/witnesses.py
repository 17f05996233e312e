"""Values and laws that meet givens about probabilities, so that a proof is never vacuous."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from bounds.algebra.points import meets, points
from bounds.language.claims import Claim
from bounds.logic.failures import Unproved
from bounds.logic.trusted.distributions import LawModel
from bounds.tactics.claims import first_case, prove_claim, with_stated
from bounds.tactics.context import GLANCE
from bounds.terms import Apply, Symbol, Term, all_of, call, substitute
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS, validity

MOST_CHOICES = 4  # Of the laws, and for each of the values.


def _discrete(values: list[Term], chances: list[Term | int]) -> Apply:
    return call("Discrete", call("list", *values), call("list", *chances))


def _members(law: Apply) -> Iterator[Apply]:
    """Named laws of the class, wherever their own parameters are valid."""
    match law:
        case Apply("FiniteVariance" | "SubGaussian", (mu, sigma)):
            yield call("Normal", mu, sigma)
        case Apply("Bounded", (a, b, mu)):
            yield _discrete([a, b], [(b - mu) / (b - a), (mu - a) / (b - a)])
        case Apply("NonNegative", (mu,)):
            yield call("Exponential", 1 / mu)
    if not LAWS[law.head].is_class:
        yield law
    elif law.head != "FiniteVariance":
        yield _discrete([law.args[-1 if law.head == "Bounded" else 0]], [1])


def setting_for(claim: Claim) -> dict[str, Term] | None:
    """A value for each parameter and a law for each variable, proved to meet all the givens."""
    if not all(map(claim.is_plain, claim.variables.values())):
        return None  # A declaration would assume the very validity that is in question.
    if LawModel(claim).quantities:
        return None  # No setting is sought for a given about bandits.
    plain = [given for given in claim.assumptions if claim.is_plain(given)]
    others = [given for given in claim.assumptions if not claim.is_plain(given)]
    for laws in islice(product(*map(_members, claim.variables.values())), MOST_CHOICES):
        chosen = dict(zip(claim.variables, laws, strict=True))
        declared = [call("~", Symbol(name), law) for name, law in chosen.items()]
        named = Claim(
            (*(call("and", x) for x in plain), *declared, *(call("and", x) for x in others)),
            claim.goal,
        )
        with suppress(Unproved, Refused):
            needed = with_stated(first_case(LawModel(named), GLANCE)).context.plain_given
            for point in islice(points(needed, claim.parameters, wild=0), MOST_CHOICES):
                closed = tuple(substitute(x, point) for x in declared)
                is_valid = meets([*plain, *map(validity, laws)], point)
                if is_valid and prove_claim(
                    Claim(closed, substitute(all_of(others), point)), GLANCE
                ):
                    return {**point, **{x: substitute(law, point) for x, law in chosen.items()}}
    return None


def can_be_met(claim: Claim) -> bool:
    """For a claim whose plain givens `vet` has found a point for."""
    return all(map(claim.is_plain, claim.assumptions)) or setting_for(claim) is not None
