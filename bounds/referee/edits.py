"""The neighbours of a step: what it may have been before one slip of the pen."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from bounds.numerics.simplify import folded, size
from bounds.readers.entries import is_an_extreme
from bounds.referee import arrangements
from bounds.referee.matching import offset, shifted, sort_or_none
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    call,
    children,
    is_a,
    is_formula,
    is_infinite,
    subterms,
    symbols,
)

MOST_FACTORS = 8
_OPPOSITES = {"+": "-", "-": "+", "min": "max", "max": "min", "ceil": "floor", "floor": "ceil"}
_OPPOSITES |= {"greatest": "least", "least": "greatest"}
_IN_A_PRODUCT = ("*", "/", "neg")
_FOLDING, _CURVED = {"sum", "E"}, {"sqrt", "log", "exp", "abs", "^"}


class Edit(NamedTuple):
    cost: int  # The lower, the likelier the slip.
    old: Term
    new: Term
    whole: Term  # What the step, or the part of it in hand, becomes.


class Palette(NamedTuple):
    """What an edit of one side may draw on."""

    factors: Sequence[Term]  # Which it may have lost or gained.
    numbers: Sequence[Term]
    shared: Set[Term]  # The parts of the other side, in which a slip is unlikely.


def neighbours(link: Apply, nearby: Sequence[Term] = ()) -> Iterator[Edit]:
    """The likeliest first. A side may have lost a factor of the other, or of a `nearby` formula."""
    left, right = link.args
    others = [side for formula in nearby for side in children(formula)]
    free = link.names.union(*(formula.names for formula in nearby))
    found: list[tuple[Edit, Term | None]] = []  # With the side that stays.
    if link.head not in ("=", "!="):
        found.append((Edit(2, link, turned(link), turned(link)), None))
    for side, other in ((right, left), (left, right)):
        factors = (x for term in (other, side, *others) for x in _factors(term) if x != other)
        numbers = (x for term in (other, *others) for x in subterms(term) if isinstance(x, Number))
        palette = Palette([*dict.fromkeys(factors)], [*dict.fromkeys(numbers)], {*subterms(other)})
        edits = _edits(side, "=" if link.head == "=" else "<=", palette, free)
        found += ((edit, other) for edit in edits)
    seen = set()
    for edit, kept in sorted(found, key=lambda pair: pair[0].cost):
        whole = edit.whole
        if kept is not None:
            is_worked_out = link.head == "=" and size(whole) < size(kept)
            if whole.names == kept.names and not is_worked_out and folded(whole) == folded(kept):
                continue
            whole = link.rebuilt((kept, whole) if kept is left else (whole, kept))
        if whole not in seen and sort_or_none(whole) is Sort.BOOL:
            seen.add(whole)
            yield edit._replace(whole=whole)


def turned(inequality: Apply) -> Apply:
    return Apply(">=" if "<" in inequality.head else "<=", inequality.args)


def _factors(term: Term) -> Iterator[Term]:
    """Those of each summand."""
    match term:
        case Apply("+" | "-" | "*" | "/" | "neg" | "exp" | "sqrt" | "log" | "E", parts):
            for part in parts:
                yield from _factors(part)
        case Binder():
            yield from _factors(term.body)
            yield from (end for end in term.limits if isinstance(end, Symbol))
        case Apply("dot" | "trace", parts):
            yield from (x for part in parts for x in _factors(part))
        case _ if term.names and _is_a_stroke(term):
            yield from (term, *children(term)[:1]) if is_a(term, "^") else (term,)
        case Apply("^", (base, Number())):
            yield from _factors(base)


def _is_a_stroke(term: Term) -> bool:
    """Small enough for a pen to lose: a number, a letter with its indices, or a power of one.

    With more, an edit could copy one side into the other, and mend any step.
    """
    match term:
        case Apply("^", (base, Number())) | Apply("sqrt" | "inverse" | "neg", (base,)):
            return _is_a_stroke(base)
        case Apply("apply", (_, *indices)):
            bases = (offset(index)[0] for index in indices)
            return all(base is None or _is_a_stroke(base) for base in bases)
    return isinstance(term, Symbol) or not term.names


def _edits(term: Term, parent: str, palette: Palette, free: frozenset[str]) -> Iterator[Edit]:
    if ZERO in (term, *children(term)[:1]):  # The zero vector is written `0*x`.
        return
    if is_a(term, "not") or (is_a(term, "=") and term.args[1] == ONE and parent != "not"):
        other = term.args[0] if term.head == "not" else ~term
        yield Edit(2, term, other, other)
    if is_a(term, "="):  # It names an event or a member.
        return
    if parent == "/" and is_a(term, "log") and not term.names:  # The base of the logarithms.
        return
    if not is_formula(term) and (sort := sort_or_none(term)):
        factors = [x for x in palette.factors if x.names <= free and x != term]
        changes = (*_changes(term, parent, palette), *_scalings(term, sort, parent, factors))
        yield from (Edit(cost, term, new, new) for cost, new in changes)
    if not isinstance(term, Apply) or is_an_extreme(term):
        return
    first_index = 1 if term.head == "apply" else 2 if isinstance(term, Binder) else len(term.args)
    inside = free | term.index.names if isinstance(term, Binder) else free
    extra = 2 * (term in palette.shared and parent not in _IN_A_PRODUCT)
    for at, arg in enumerate(term.args):
        is_a_name = (at, term.head) == (0, "apply") or (at == 1 and isinstance(term, Binder))
        if is_a_name or is_infinite(arg) or (at and term.head in ("with", "E|")):
            continue
        edits: list[Edit] = []
        if at < first_index or (
            term.head == "apply" and offset(arg)[0] not in (None, *symbols(arg))
        ):
            edits += _edits(arg, term.head, palette, inside)
        is_an_exponent = (term.head, at) == ("^", 1) and arg.names
        if (at >= first_index or is_an_exponent) and sort_or_none(arg) is Sort.REAL:
            edits += (Edit(1, arg, shifted(arg, by), shifted(arg, by)) for by in (1, -1))
        if term.head == "apply" and str(term.args[0]).endswith("(#)"):
            edits.append(Edit(1, arg, -arg, -arg))
        for cost, old, new, part in edits:
            whole = term.rebuilt((*term.args[:at], part, *term.args[at + 1 :]))
            is_bare = old is arg and (at >= first_index or not isinstance(old, Apply))
            yield Edit(cost + extra, *((term, whole) if is_bare else (old, new)), whole)


def _changes(term: Term, parent: str, palette: Palette) -> Iterator[tuple[int, Term]]:
    """What may have been meant in the place of `term` itself."""
    match term:
        case Number(value):
            near = (value + 1, value - 1, 2 * value, value / 2, 4 * value, value / 4)
            is_a_power = parent == "^" and value.denominator == 1
            yield from (
                (0, Number(x)) for x in near if x > 0 and (x.denominator == 1 or not is_a_power)
            )
            yield from ((2, number) for number in palette.numbers[:MOST_FACTORS] if number != ZERO)
        case Apply("neg" | "sqrt" | "inverse" | "transpose", (inner,)):
            yield 1, inner
        case Apply("*", (Number(2), Apply("*", (a, b)))) | Apply(
            "*", (Apply("*", (Number(2), a)), b)
        ) if sort_or_none(a) is sort_or_none(b) is Sort.MATRIX:
            yield 1, a * b + b * a
        case Apply("*", (left, right)):
            if sort_or_none(left) is sort_or_none(right) is Sort.MATRIX:
                yield 1, right * left
            for kept, gained in ((left, right), (right, left)):
                yield from [(1 + bool(gained.names), kept)] * _is_a_stroke(gained)
        case Apply("/", (top, bottom)):
            yield from [(1 + bool(bottom.names), top)] * _is_a_stroke(bottom)
            yield 2, bottom / top
        case Apply("^", (base, _)):
            yield 1, base
        case Apply("-", (left, right)):
            yield 1, right - left
    yield from ((3, other) for other in _regrouped(term) if other.names == term.names)
    if isinstance(term, Apply) and term.head in _OPPOSITES:
        yield 1, Apply(_OPPOSITES[term.head], term.args)
    if parent not in (*_IN_A_PRODUCT, "+", "-", "<="):
        yield 2, -term


def _regrouped(term: Term) -> Iterator[Term]:
    """With a pair of brackets in another place: `(a - b)*c` for `a - b*c`, or `sqrt` in a sum."""
    if not isinstance(term, Apply):
        return
    for at, inner in enumerate(term.args[:2]):
        heads = {term.head, inner.head} if isinstance(inner, Apply) else set()
        if not isinstance(inner, Apply) or len(heads) == 1:
            continue
        if not at and heads & _FOLDING and heads & _CURVED:
            yield inner.rebuilt((term.rebuilt((inner.args[0], *term.args[1:])), *inner.args[1:]))
        elif heads & {"+", "-"} and heads & {"*", "/"}:
            (left, right), other = inner.args, term.args[1 - at]
            pair = term.rebuilt((other, left) if at else (right, other))
            yield inner.rebuilt((pair, right) if at else (left, pair))


def _scalings(
    term: Term, sort: Sort, parent: str, factors: Sequence[Term]
) -> Iterator[tuple[int, Term]]:
    """With a power, a factor or a letter that may have been lost."""
    is_a_product = isinstance(term, Apply) and term.head in _IN_A_PRODUCT
    is_a_leaf = isinstance(term, Symbol) or is_a(term, "apply")
    alike, numbers, matrices = (
        [x for x in factors if sort_or_none(x) is kind][:MOST_FACTORS]
        for kind in (sort, Sort.REAL, Sort.MATRIX)
    )
    if sort is Sort.MATRIX and not is_a_product:
        yield 2, call("inverse", term)
    if sort is Sort.REAL and term.names and (not is_a_product or parent == "/") and parent != "^":
        yield from ((2, term**2), *[(3, call("sqrt", term))] * is_a_leaf)
    if is_a_leaf:
        others = (x for x in alike if len(children(x)) <= len(children(term)) + 1)
        yield from ((4, other) for other in others if _is_a_stroke(term))
        yield from ((5, term + by) for by in (1, -1) if isinstance(term, Symbol) and alike)
    if sort is not Sort.REAL and is_a_leaf:
        yield from ((3, x * term) for x in matrices)
        yield from ((3, term * x) for x in matrices if sort is Sort.MATRIX)
    if parent not in _IN_A_PRODUCT and (term.names or parent != "^"):
        yield from ((2, 2 * term), (2, term / 2), (3, 4 * term), (3, term / 4))
        if parent in ("=", "<="):
            yield 3, call("sqrt", 2) * term
        cost = 3 if parent in ("+", "-", "=", "<=", "sum", "E") else 4
        for factor in numbers:
            yield cost, factor if term == ONE else factor * term
            if all(factor != own for _, own in arrangements.factors(term)):
                yield cost, term / factor
