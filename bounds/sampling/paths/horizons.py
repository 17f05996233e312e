"""Puts a claim's folds in the form that a finite model can read."""

from __future__ import annotations

from collections.abc import Collection, Set

from bounds.language.sorts import is_number
from bounds.language.wellformed import STATISTICS
from bounds.numerics.simplify import folded
from bounds.terms import (
    INFINITY,
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    as_term,
    call,
    fresh,
    heads,
    is_a,
    subterms,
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


def with_entries(term: Term, variables: Collection[str]) -> Term:
    """With each bare variable as its first term, and `mean`, `total` and `maximum` as folds."""
    match term:
        case Symbol(name) if name in variables:
            return Symbol(name, arity=1)(1)
        case Apply("at", (table, *indices)):
            return call("at", table, *(with_entries(x, variables) for x in indices))
        case Apply(head, (Symbol(name), size)) if head in STATISTICS:
            index, size = fresh("j", term.names.union(variables)), with_entries(size, variables)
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


def unrolled(term: Term, horizon: int = 0, longest: int = LONGEST_UNROLLED) -> Term:
    """With short folds written out, and endless quantifiers as far as the horizon."""
    if isinstance(term, Binder) and (written := written_out(term, horizon, longest)) is not term:
        return unrolled(written, horizon, longest)
    if not isinstance(term, Apply):
        return term
    args = [unrolled(arg, horizon, longest) for arg in term.args]
    if term.head == "at":
        args[1:] = (x if (k := integer(x)) is None else Number(k) for x in args[1:])
    return term.rebuilt(args)


def written_out(binder: Binder, horizon: int, longest: int) -> Term:
    """Only the outermost fold. It is left as it is if it is long, or has an end that is unknown."""
    fold = BINDERS[binder.head]
    if not (binder.limits and fold.over_integers):
        return binder
    low, high = binder.limits
    first, last, rest = integer(low), integer(high), []
    if first is not None and first <= horizon and high == INFINITY and fold.is_quantifier:
        last, rest = horizon, [binder.between(Number(horizon + 1), high)]
    if first is None or last is None or last - first >= longest:
        return binder
    parts = [*(binder.at(k) for k in range(first, last + 1)), *rest]
    if not (parts or fold.is_quantifier):  # It may be undefined, or a zero vector.
        return ZERO if binder.head == "sum" and is_number(binder) else binder
    if fold.join in ("+", "*"):
        return added(parts) if fold.join == "+" else multiplied(parts)
    if len(parts) == 1:
        return parts[0]
    return Apply(fold.join, parts)


def entries(term: Term) -> dict[Term, Symbol]:
    """A name of its own for each entry that is read at fixed indices."""
    found = (x for x in subterms(term) if is_a(x, "at"))
    return {x: Symbol(str(x)) for x in found if all(isinstance(k, Number) for k in x.args[1:])}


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
