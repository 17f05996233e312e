"""Where terms are defined."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Chain,
    Number,
    Symbol,
    Term,
    all_of,
    any_of,
    call,
    conjuncts,
    equal,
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


def is_function(term: Apply) -> bool:
    """A law may have the name of a function, with another number of arguments."""
    return term.head in FUNCTIONS and FUNCTIONS[term.head].arity in (None, len(term.args))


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
        case Apply(head, args) if is_function(term):
            return FUNCTIONS[head].domain(*args)
        case Apply(head, args) if head in POLICIES:
            return POLICIES[head].valid(*args)
        case Apply(head) if head in LAWS:
            return validity(term)
    return TRUE


def conditions(
    term: Term, given: tuple[Term, ...] = (), taken: Iterable[str] = ()
) -> Iterator[Obligation]:
    """All that makes `term` defined, innermost first, so each may rely on those before it.

    An index is freed under a name that is not in the term, the givens or `taken`.
    """
    return _conditions(term, given, term.names.union(taken, *(g.names for g in given)))


def _conditions(term: Term, given: tuple[Term, ...], taken: frozenset[str]) -> Iterator[Obligation]:
    match term:
        case Apply("~", (_, Apply(_, parameters))):  # A declaration assumes its validity.
            for parameter in parameters:
                yield from _conditions(parameter, given, taken)
        case Apply("and" | "or" as head, parts) if not isinstance(term, Chain):
            for part in parts:
                yield from _conditions(part, given, taken)
                given += tuple(conjuncts(part)) if head == "and" else (~part,)
        case Binder(limits=(low, high)):
            yield from _conditions(low, given, taken)
            yield from _conditions(high, given, taken)
            yield from (Obligation(given, part, term) for part in conjuncts(condition(term)))
            index, body = term.opened(taken)
            in_range = (call("integer", index), low <= index, index <= high)
            yield from _conditions(body, given + in_range, taken | index.names)
        case Apply(_, args):
            for arg in args:
                yield from _conditions(arg, given, taken)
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
        for new in conditions(claim.inline(formula), given, claim.names):
            earlier = found.setdefault(new.condition, [])
            if not any(set(old.given) <= set(new.given) for old in earlier):
                earlier.append(new)
                ordered.append(new)
        given += tuple(claim.assumed(formula))
    return ordered
