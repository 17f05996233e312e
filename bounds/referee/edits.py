"""The neighbours of a step: what it may have been before one slip of the pen."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from bounds.language.sorts import is_number, sort_of
from bounds.referee.matching import shifted
from bounds.terms import (
    MIRRORED,
    ONE,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    call,
    is_formula,
    is_infinite,
    symbols,
)
from bounds.terms.errors import Refused

MOST_FACTORS = 6
_OPPOSITES = {"+": "-", "-": "+", "min": "max", "max": "min", "ceil": "floor", "floor": "ceil"}
_OPPOSITES |= {"greatest": "least", "least": "greatest"}
_IN_A_PRODUCT = ("*", "/", "neg")


class Edit(NamedTuple):
    cost: int  # The lower, the likelier the slip.
    old: Term
    new: Term
    whole: Term  # What the step, or the part of it in hand, becomes.


def neighbours(link: Apply) -> list[Edit]:
    """The likeliest first. None has the same term on both sides, which would show nothing."""
    left, right = link.args
    found = []
    if link.head not in ("=", "!="):
        turned = Apply(MIRRORED[link.head], link.args)
        found.append(Edit(2, link, turned, turned))
    for side, other in ((right, left), (left, right)):
        factors = [*dict.fromkeys((*_factors(other), *_factors(side)))][:MOST_FACTORS]
        for edit in _edits(side, "=" if link.head == "=" else "<=", factors, link.names):
            sides = (other, edit.whole) if side is right else (edit.whole, other)
            with suppress(Refused):
                if edit.whole != other and sort_of(whole := link.rebuilt(sides)) is Sort.BOOL:
                    found.append(edit._replace(whole=whole))
    found.sort(key=lambda edit: edit.cost)
    return [*{edit.whole: edit for edit in reversed(found)}.values()][::-1]


def _factors(term: Term) -> Iterator[Term]:
    """Those of each summand, which one side may have lost or gained."""
    match term:
        case Apply("+" | "-" | "*" | "/" | "neg" | "exp" | "sqrt" | "E", parts):
            for part in parts:
                yield from _factors(part)
        case Binder():
            yield from _factors(term.body)
        case Apply("^", (base, Number())):
            yield from (term, base)
        case _ if term.names and not is_formula(term):
            yield term


def _edits(
    term: Term, parent: str, factors: Sequence[Term], free: frozenset[str]
) -> Iterator[Edit]:
    if not is_formula(term):
        usable = [factor for factor in factors if factor.names <= free]
        for cost, new in _changes(term, parent, usable):
            yield Edit(cost, term, new, new)
    if not isinstance(term, Apply):
        return
    first_index = 1 if term.head == "apply" else 2 if isinstance(term, Binder) else len(term.args)
    inside = free | term.index.names if isinstance(term, Binder) else free
    for at, arg in enumerate(term.args):
        is_a_name = (at, term.head) == (0, "apply") or (at == 1 and isinstance(term, Binder))
        if is_a_name or (at and term.head in ("with", "E|")):
            continue
        if at < first_index:
            edits = _edits(arg, term.head, factors, inside)
        elif is_number(arg) and not is_infinite(arg):
            edits = (Edit(1, arg, shifted(arg, by), shifted(arg, by)) for by in (1, -1))
        else:
            continue
        for edit in edits:
            whole = term.rebuilt((*term.args[:at], edit.whole, *term.args[at + 1 :]))
            is_bare = at >= first_index or (isinstance(edit.old, Number) and edit.old is arg)
            yield Edit(edit.cost, term, whole, whole) if is_bare else edit._replace(whole=whole)


def _changes(term: Term, parent: str, factors: Sequence[Term]) -> Iterator[tuple[int, Term]]:
    """What may have been meant in the place of `term` itself."""
    match term:
        case Number(value):
            near = (value + 1, value - 1, 2 * value, value / 2, 4 * value, value / 4)
            yield from ((1, Number(new)) for new in near if new > 0)
        case Apply("neg" | "sqrt" | "inverse" | "transpose", (inner,)):
            yield 0, inner
        case Apply("*", (left, right)):
            yield from ((2 * bool(right.names), left), (2 * bool(left.names), right))
        case Apply("/", (top, bottom)):
            yield from ((2 * bool(bottom.names), top), (2, bottom / top))
        case Apply("^", (base, _)):
            yield 1, base
    if isinstance(term, Apply) and term.head in _OPPOSITES:
        yield 0, Apply(_OPPOSITES[term.head], term.args)
    if sort_of(term) is Sort.MATRIX and isinstance(term, Symbol):
        yield 2, call("inverse", term)
    is_a_product = isinstance(term, Apply) and term.head in _IN_A_PRODUCT
    if symbols(term) and is_number(term) and not is_a_product and parent != "^":
        yield 2, term**2
    if parent not in _IN_A_PRODUCT:
        yield from ((1, 2 * term), (1, term / 2), (2, 4 * term), (2, term / 4))
        if parent not in ("+", "-", "<="):
            yield 1, -term
        for factor in (factor for factor in factors if is_number(factor) and factor != term):
            yield from ((3, factor if term == ONE else factor * term), (3, term / factor))
