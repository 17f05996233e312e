r"""Finds the sum or product that `a_1 + \dots + a_n` stands for."""

from collections.abc import Sequence

from bounds.readers.entries import all_names
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    call,
    fresh,
    heads,
    replace,
    subterms,
)


def continued(head: str, first: Sequence[Term], last: Term) -> Term | None:
    """The fold whose terms start with `first` and end with `last`, if only one does."""
    if (fold := _rising(head, first, last)) is not None or head != "sum":
        return fold  # The order of factors may matter.
    if isinstance(fold := _rising(head, [last], first[0]), Binder):
        terms = (fold.at(fold.limits[1] - step) for step in range(len(first)))
        return fold if [*map(_simplified, terms)] == [*map(_simplified, first)] else None
    return None


def _rising(head: str, first: Sequence[Term], last: Term) -> Term | None:
    index = fresh("k", all_names([*first, last]))
    found = set()
    for high in (x for x in subterms(last) if not (isinstance(x, Symbol) and x.arity)):
        body = replace(last, {high: index})
        for low in {ZERO, ONE, *(x for x in subterms(first[0]) if _may_count(x))}:
            terms = (replace(body, {index: low + step}) for step in range(len(first)))
            if _may_count(high) and [*map(_simplified, terms)] == [*map(_simplified, first)]:
                is_shown = len(first) > 1 or "apply" in heads(body) or low == ONE
                found |= {call(head, body, index, low, high)} if is_shown else set()
    counts = {
        _simplified(x.args[3] - x.args[2]).names for x in found
    }  # Shifts of one another agree.
    return min(found, key=lambda x: (len(str(x)), str(x))) if len(counts) == 1 else None


def _may_count(term: Term) -> bool:
    is_whole = not isinstance(term, Number) or term.value.denominator == 1
    is_a_table = isinstance(term, Symbol) and term.arity > 0
    return is_whole and not is_a_table and heads(term) <= {"+", "-"}


def _simplified(term: Term) -> Term:
    if not isinstance(term, Apply):
        return term
    match term := term.rebuilt(map(_simplified, term.args)):
        case Apply("+", (Number(a), Number(b))):
            return Number(a + b)
        case Apply("*", (Number(a), Number(b))):
            return Number(a * b)
        case Apply("^", (Number(a), Number(2))):
            return Number(a * a)
        case Apply("-", (Number(a), Number(b))):
            return Number(a - b)
        case Apply("-", (Apply("-", (x, Number(a))), Number(b))):
            return x - Number(a + b)
        case Apply("^", (_, Number(0))) | Apply("^", (Number(1), _)) | Apply("sqrt", (Number(1),)):
            return ONE
        case Apply("+" | "-", (x, Number(0))) | Apply("^" | "/" | "*", (x, Number(1))):
            return x
        case Apply("*", (Number(1), x)):
            return x
    return term
