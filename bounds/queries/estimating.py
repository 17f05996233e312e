"""Reduces a request for an estimate to named laws and numbers."""

from bounds.language.domains import obligations
from bounds.language.wellformed import make_claim
from bounds.numerics.rigorous import holds
from bounds.results import Estimate, Options
from bounds.sampling.estimate import estimate as estimate_closed
from bounds.terms import Apply, Term, is_formula
from bounds.terms.errors import BoundsError, Undefined


def estimate(expression: Term, given: list[Term], options: Options) -> Estimate:
    if is_formula(expression):
        raise BoundsError(f"`{expression}` is a relation: estimate P({expression}), or prove it")
    # With ranges put last, `n in Integers` does not stop a later `n = 100` from defining n.
    ordered = sorted(given, key=lambda g: not (isinstance(g, Apply) and g.head in ("=", "~")))
    claim = make_claim(ordered, expression >= 0)
    if claim.parameters:
        name = claim.parameters[0]
        raise BoundsError(
            f"`{name}` has no value: define it first, with a given such as {name} = 1"
        )
    for assumption in filter(claim.is_plain, claim.assumptions):
        if not holds(assumption):
            raise BoundsError(f"the givens need {assumption}, which is false")
    for guards, condition, term in obligations(claim):
        parts = (*guards, condition)
        is_closed = all(claim.is_plain(part) and not part.names for part in parts)
        if is_closed and all(map(holds, guards)) and not holds(condition):
            raise Undefined(f"{term} is undefined: it needs {condition}")
    return estimate_closed(claim.inline(expression), claim.variables, options)
