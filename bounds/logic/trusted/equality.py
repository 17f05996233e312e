"""Rules that put equals in place of equals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from bounds.logic.trusted.kernel import Theorem, _theorem
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.syntax import Value, implies, require_fixed, sort_of, substitute
from bounds.terms import Apply, Symbol, Term, call, replace, subterms
from bounds.terms.errors import Refused


def normalize(formula: Term) -> Theorem:
    """The formula and its normal form imply each other."""
    sort_of(formula)
    return _theorem(implies(formula, normal(formula)) & implies(normal(formula), formula))


def rewrite(formula: Term, equations: Sequence[Theorem]) -> Theorem:
    """The formula is equivalent to itself with each left side replaced by its right side."""
    sides: dict[Term, Term] = {}
    for equation in equations:
        match equation.conclusion:
            case Apply("=", (left, right)):
                require_fixed(left, right)
                sides[left] = right
            case other:
                raise Refused(f"cannot rewrite by {other}: it is not an equation")
    if not {call("converges", left) for left in sides}.isdisjoint(subterms(formula)):
        raise Refused("whether a series converges does not depend on its value alone")
    result = replace(formula, sides)
    return _theorem(implies(formula, result) & implies(result, formula), equations)


def at_each_outcome(premise: Theorem, values: Mapping[Symbol, Value]) -> Theorem:
    """What is true of all numbers and tables is true of those that an outcome gives.

    `substitute` refuses a symbol under a closing node, which would see more than that outcome.
    """
    if premise.hypotheses:
        raise Refused(f"{premise} is not true of all values")
    require_fixed(premise.conclusion, *values)
    return _theorem(substitute(premise.conclusion, values), (premise,))
