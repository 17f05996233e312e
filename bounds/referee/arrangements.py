"""Takes sums and products apart, and puts them together again with the same value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice

from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Symbol,
    Term,
    call,
    fresh,
    is_a,
    is_infinite,
    subterms,
    symbols,
)

Signed = list[tuple[int, Term]]  # Summands with their signs, or factors with their exponents.


def summands(term: Term, sign: int = 1) -> Signed:
    match term:
        case Apply("+" | "-" as head, (left, right)):
            return summands(left, sign) + summands(right, sign if head == "+" else -sign)
        case Apply("neg", (inner,)):
            return summands(inner, -sign)
    return [(sign, term)]


def factors(term: Term, power: int = 1) -> Signed:
    match term:
        case Apply("*" | "/" as head, (left, right)):
            return factors(left, power) + factors(right, power if head == "*" else -power)
        case Apply("neg", (inner,)):
            return [(1, -ONE), *factors(inner, power)]
    return [] if term == ONE else [(power, term)]


def apart(left: Signed, right: Signed) -> tuple[Signed, Signed, Signed]:
    """What only the left has, what only the right has, and what they share."""
    own, others, shared = list(left), list(right), []
    for part in left:
        if part in others and part[1] != -ONE:
            own.remove(part)
            others.remove(part)
            shared.append(part)
    return own, others, shared


def added(parts: Sequence[tuple[int, Term]]) -> Term:
    total = ZERO if not parts else parts[0][1] if parts[0][0] > 0 else -parts[0][1]
    for sign, part in islice(parts, 1, None):
        total = total + part if sign > 0 else total - part
    return total


def multiplied(parts: Sequence[tuple[int, Term]]) -> Term:
    top, bottom = ([x for power, x in parts if power == side] or [ONE] for side in (1, -1))
    if -ONE in top:
        at = parts.index((1, -ONE))
        return -multiplied([*parts[:at], *parts[at + 1 :]])
    above, below = reduce(Term.__mul__, top), reduce(Term.__mul__, bottom)
    return above if below == ONE else above / below


def as_one_sum(term: Term) -> Term:
    """A combination of multiples of sums over one range, as a single sum. Another term stays."""
    return next((total for total, _ in as_sums(term, term)), term)


def as_sums(left: Term, right: Term) -> Iterator[tuple[Binder, Binder]]:
    """Both as single sums over one range."""
    parts = [*subterms(Apply("list", (left, right)))]
    index = fresh("k", (x.name for x in parts if isinstance(x, Symbol)))
    for ends in dict.fromkeys(x.args[2:] for x in parts if isinstance(x, Binder) and x.limits):
        a, b = (_summed(side, index, ends) for side in (left, right))
        if a is not None and b is not None:
            yield Binder("sum", (a, index, *ends)), Binder("sum", (b, index, *ends))


def with_counts_as_sums(relation: Term) -> tuple[Term, list[Term]]:
    """With a sum of ones for a factor `n` beside sums up to `n`, and what that needs."""
    sums = (x for x in subterms(relation) if isinstance(x, Binder) and x.head == "sum")
    counts = {x.limits[1] for x in sums if x.limits[0] == ONE}
    needed: dict[Term, None] = {}

    def counted(term: Term) -> Term:
        if term in counts and isinstance(term, Symbol):
            needed[term >= 0] = None
            return call("sum", ONE, fresh("k", term.names), ONE, term)
        if is_a(term, "/"):
            return counted(term.args[0]) / term.args[1]
        return (
            term.rebuilt(map(counted, term.args))
            if is_a(term, *"+-*=", "neg", "<=", ">=")
            else term
        )

    return counted(relation), [*needed]


def _summed(term: Term, index: Symbol, ends: tuple[Term, ...]) -> Term | None:
    """What adds up to the term between these ends. Finite sums may be taken in any order."""
    match term:
        case Binder(head="sum") if term.limits == ends:
            return term.at(index)
        case Binder(head="sum", limits=(_, _)):
            is_finite = not any(map(is_infinite, (*ends, *term.limits)))
            is_apart = is_finite and not any(term.index in symbols(end) for end in ends)
            body = _summed(term.body, index, ends) if is_apart else None
            return None if body is None else term.over(body)
        case Apply("+" | "-" | "neg", args):
            parts = [x for arg in args if (x := _summed(arg, index, ends)) is not None]
            return term.rebuilt(parts) if len(parts) == len(args) else None
        case Apply("*" | "/" as head, args):
            for at in (1, 0) if head == "*" else (0,):
                if (inner := _summed(args[at], index, ends)) is not None:
                    return term.rebuilt((*args[:at], inner, *args[at + 1 :]))
    return None
