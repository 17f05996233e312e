"""Where terms are defined."""

from collections.abc import Iterator
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.terms import (
    TRUE,
    Apply,
    Chain,
    Number,
    Symbol,
    Term,
    all_of,
    any_of,
    call,
    conjuncts,
    equal,
    fresh,
    replace,
)
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.laws import LAWS, items, validity
from bounds.vocabulary.policies import POLICIES, is_count


class Obligation(NamedTuple):
    """`term` is defined if `condition` holds wherever everything in `given` does.

    Under a sum, the index is a free name that `given` confines to its range.
    """

    given: tuple[Term, ...]
    condition: Term
    term: Term


def literal(term: Term) -> Number | None:
    """The term as one number, if it is written as a signed fraction."""
    match term:
        case Number():
            return term
        case Apply("neg", (inner,)) if (number := literal(inner)) is not None:
            return Number(-number.value)
        case Apply("/", (top, Number(bottom))) if bottom and (number := literal(top)) is not None:
            return Number(number.value / bottom)
    return None


def _power_condition(base: Term, exponent: Term) -> Term:
    if (number := literal(exponent)) is not None:
        if number.value.denominator == 1:
            return TRUE if number.value >= 0 else call("!=", base, 0)
        return base >= 0 if number.value > 0 else base > 0
    at_zero = equal(base, 0) & (exponent >= 0)
    return any_of([base > 0, at_zero, (base < 0) & call("integer", exponent)])


def condition(term: Apply) -> Term:
    """What the outermost operation needs, given that its arguments are defined."""
    match term:
        case Apply("/", (_, Number(bottom))) if bottom:
            return TRUE
        case Apply("/", (_, bottom)):
            return call("!=", bottom, 0)
        case Apply("^", (base, exponent)):
            return _power_condition(base, exponent)
        case Apply("sum", (_, _, low, high)):
            return call("integer", low) & call("integer", high)
        case Apply("total", (_, count)):
            return call("integer", count) & (count >= 0)
        case Apply("mean" | "maximum", (_, count)) | Apply("regret", (_, _, count)):
            return is_count(count)
        case Apply("pulls", (_, arms, count, arm)):
            return all_of([is_count(count), is_count(arm), arm <= len(items(arms))])
        case Apply(head, args) if head in FUNCTIONS:
            return FUNCTIONS[head].domain(*args)
        case Apply(head, args) if head in POLICIES:
            return POLICIES[head].valid(*args)
        case Apply(head) if head in LAWS:
            return validity(term)
    return TRUE


def conditions(term: Term, given: tuple[Term, ...] = ()) -> Iterator[Obligation]:
    """All that makes `term` defined, innermost first, so each may rely on those before it."""
    match term:
        case Apply("~", (_, Apply(_, parameters))):  # A declaration assumes its validity.
            for parameter in parameters:
                yield from conditions(parameter, given)
        case Apply("and" | "or" as head, parts) if not isinstance(term, Chain):
            for part in parts:
                yield from conditions(part, given)
                given += tuple(conjuncts(part)) if head == "and" else (~part,)
        case Apply("sum", (body, Symbol(stem) as index, low, high)):
            yield from conditions(low, given)
            yield from conditions(high, given)
            yield from (Obligation(given, part, term) for part in conjuncts(condition(term)))
            free = fresh(stem, term.names.union(*(formula.names for formula in given)))
            in_range = (call("integer", free), low <= free, free <= high)
            yield from conditions(replace(body, {index: free}), given + in_range)
        case Apply(_, args):
            for arg in args:
                yield from conditions(arg, given)
            yield from (Obligation(given, part, term) for part in conjuncts(condition(term)))


def domain(term: Term) -> Term:
    """A formula, itself defined everywhere, that holds just where `term` is defined.

    It uses `forall` if the body of a sum can be undefined.
    """
    parts = []
    for given, needed, _ in dict.fromkeys(conditions(term)):
        part = any_of([*(~guard for guard in given), needed])
        for index in sorted(part.names - term.names):
            part = call("forall", part, Symbol(index))
        parts.append(part)
    return all_of(dict.fromkeys(parts))


def obligations(claim: Claim) -> list[Obligation]:
    """All that makes a claim defined, each under the givens before it, with no defined names.

    Some speak of random variables: see `Claim.is_plain`. Whether moments exist is not among them.
    """
    found: dict[Term, list[Obligation]] = {}
    ordered, given = [], tuple[Term, ...]()
    for formula in (*claim.given, claim.show):
        for new in conditions(claim.inline(formula), given):
            earlier = found.setdefault(new.condition, [])
            if not any(set(old.given) <= set(new.given) for old in earlier):
                earlier.append(new)
                ordered.append(new)
        given += tuple(claim.assumed(formula))
    return ordered
