"""Puts a claim's folds in the form that a finite model can read."""

from __future__ import annotations

from collections.abc import Set

from bounds.language.wellformed import STATISTICS
from bounds.numerics.simplify import folded
from bounds.terms import (
    INFINITY,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    as_term,
    call,
    fresh,
    heads,
)
from bounds.terms.binders import BINDERS
from bounds.vocabulary.laws import added, multiplied

LONGEST_UNROLLED = 8
# For each head, whether it rises or falls with each argument. The last sign repeats.
_MONOTONE = {
    **dict.fromkeys(("and", "or", "P", "E", "indicator", "+", "min", "max"), (1,)),
    **dict.fromkeys(("not", "neg"), (-1,)),
    **dict.fromkeys(("-", ">", ">="), (1, -1)),
    **dict.fromkeys(("<", "<="), (-1, 1)),
}


def integer(term: Term) -> int | None:
    """Its value, if it is plain arithmetic that comes to an integer."""
    number = term if term.names else folded(term)
    return int(number.value) if isinstance(number, Number) and number.value % 1 == 0 else None


def with_entries(term: Term, variables: Set[str]) -> Term:
    """With each bare variable as its first term, and `mean`, `total` and `maximum` as folds."""
    match term:
        case Symbol(name) if name in variables:
            return Symbol(name, arity=1)(1)
        case Apply("at", (table, *indices)):
            return call("at", table, *(with_entries(x, variables) for x in indices))
        case Apply(head, (Symbol(name), size)) if head in STATISTICS:
            index, size = fresh("j", term.names | variables), with_entries(size, variables)
            body = Symbol(name, arity=1)(index)
            fold = call("greatest" if head == "maximum" else "sum", body, index, 1, size)
            return fold / size if head == "mean" else fold
        case Binder():
            index, body = term.opened(variables)
            limits = (with_entries(end, variables) for end in term.limits)
            return term.rebuilt((with_entries(body, variables), index, *limits))
        case Apply(_, args):
            return term.rebuilt(with_entries(arg, variables) for arg in args)
    return term


def unrolled(term: Term, horizon: int) -> Term:
    """With short folds written out, and endless quantifiers as far as the horizon."""
    match term:
        case Apply("at", (table, *indices)):
            indices = [unrolled(index, horizon) for index in indices]
            return call("at", table, *(x if (k := integer(x)) is None else k for x in indices))
        case Binder(limits=(low, high)) if BINDERS[term.head].over_integers:
            first, last, fold = integer(low), integer(high), BINDERS[term.head]
            rest = []
            if first is not None and high == INFINITY and fold.is_quantifier:
                last = max(horizon, first - 1)
                rest = [term.between(Number(last + 1), high)]
            if first is not None and last is not None and last - first < LONGEST_UNROLLED:
                parts = [unrolled(term.at(k), horizon) for k in range(first, last + 1)]
                # An empty fold may be undefined, or a zero vector.
                if parts or fold.is_quantifier:
                    return _joined(fold.join, parts + rest)
    if isinstance(term, Apply):
        return term.rebuilt(unrolled(arg, horizon) for arg in term.args)
    return term


def _joined(join: str, parts: list[Term]) -> Term:
    if len(parts) == 1:
        return parts[0]
    return added(parts) if join == "+" else multiplied(parts) if join == "*" else Apply(join, parts)


def weakened(term: Term, horizon: int | Term, random: Set[str], sign: int = 1) -> Term:
    """A formula that this one implies, with endless random folds cut short where that is so.

    In general a term that is at least this one, or at most if the sign is negative.
    """
    if not (isinstance(term, Apply) and "inf" in heads(term) and term.names & random):
        return term
    if isinstance(term, Binder):
        if not (term.limits and BINDERS[term.head].over_integers) or term.head == "prod":
            return term
        grows = term.head == "exists" or (term.head == "sum" and _is_nonnegative(term.body))
        low, high = term.limits
        if high == INFINITY and (grows if sign < 0 else term.head == "forall"):
            term = term.between(low, as_term(horizon))
        if term.head == "sum" and term.limits[1] == INFINITY:
            return term  # Other terms might not converge.
        return term.over(weakened(term.body, horizon, random, sign))
    if (signs := _MONOTONE.get(term.head)) is None:
        return term
    return term.rebuilt(
        weakened(arg, horizon, random, sign * signs[min(k, len(signs) - 1)])
        for k, arg in enumerate(term.args)
    )


def _is_nonnegative(term: Term) -> bool:
    match term:
        case Apply("P" | "indicator" | "abs" | "exp" | "Var") | Apply("^", (_, Number(2))):
            return True
        case Apply("E" | "*" | "+", args):
            return all(map(_is_nonnegative, args))
    return False
