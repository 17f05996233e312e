"""The ways to make a relation hold by changing one name or entry, or a whole table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from bounds.language.sorts import is_number, sort_of
from bounds.numerics.constants import minus, over, plus, times
from bounds.numerics.simplify import folded
from bounds.terms import (
    ENTRIES,
    MIRRORED,
    ONE,
    OPPOSITE,
    RELATIONS,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    any_of,
    cached,
    call,
    children,
    subterms,
    symbols,
)
from bounds.vocabulary.functions import FUNCTIONS

K = TypeVar("K")
V = TypeVar("V", bound=Any)

_NORMS = ("norm", "norm_1", "norm_inf", "norm_by", "abs")
_DUALS = {"and": "or", "or": "and", "forall": "exists", "exists": "forall"}


class Solution(NamedTuple):
    """`slope*(target - root)` is at most 0, below 0 or 0, as the relation is `<=`, `<` or `=`."""

    target: Term
    slope: Term
    root: Term


class Slide(NamedTuple):
    """The target moves on the line from `anchor` through itself, until the two sides meet.

    A table moves as a whole: it is scaled, or with an anchor of 1 shifted.
    """

    target: Term
    anchor: Term

    @property
    def is_of_table(self) -> bool:
        return isinstance(self.target, Symbol) and self.target.arity > 0

    def anchors(self, start: Mapping[K, V], evaluate: Callable[[Term], V]) -> dict[K, V]:
        """For the cells that move from these values, in any number type."""
        if not self.is_of_table:
            return dict.fromkeys(start, evaluate(self.anchor))
        return {cell: x * 0 if self.anchor == ZERO else x - 1 for cell, x in start.items()}


class Projection(NamedTuple):
    """All the cells of a name move at once, to meet several equations that are linear in it."""

    target: Term


Move = Solution | Slide | Projection


@cached
def simplified(formula: Term) -> Term:
    """With no `not`, `>` or `>=` outside its relations, and those split where that is plain."""
    match formula:
        case Apply("not", (Apply("not", (part,)),)):
            return simplified(part)
        case Apply("not", (Apply("and" | "or" as head, parts),)):
            return simplified(Apply(_DUALS[head], (~part for part in parts)))
        case Apply("not", (Binder() as binder,)):
            return simplified(Binder(_DUALS[binder.head], (~binder.body, *binder.args[1:])))
        case Apply("not", (Apply(head, sides),)) if head in RELATIONS and is_number(sides[0]):
            return simplified(Apply(OPPOSITE[head], sides))
        case Apply("and" | "or" as head, parts):
            return (all_of if head == "and" else any_of)(map(simplified, parts))
        case Binder():
            return formula.over(simplified(formula.body))
        case Apply(">" | ">=" as head, (a, b)):
            return simplified(call(MIRRORED[head], b, a))
        case Apply("<" | "<=" as head, (a, b)):
            return _split(head, a, b)
        case Apply("=", (Apply(head, (x,)), Number(0))) if head in _NORMS and not is_number(x):
            return call("=", x, ZERO)  # As in `affine`, it stands for a vector or a matrix.
    return formula


def _split(head: str, small: Term, large: Term) -> Term:
    match small, large:
        case Apply("abs", (x,)), _:
            return all_of([_split(head, x, large), _split(head, -large, x)])
        case Apply("max", parts), _:
            return all_of(_split(head, part, large) for part in parts)
        case _, Apply("min", parts):
            return all_of(_split(head, small, part) for part in parts)
        case Binder(head="greatest") as most, _ if most.index.name not in large.names:
            return Binder("forall", (_split(head, most.body, large), *most.args[1:]))
        case _, Binder(head="least") as least if least.index.name not in small.names:
            return Binder("forall", (_split(head, small, least.body), *least.args[1:]))
    return call(head, small, large)


def _unknowns(term: Term) -> Iterator[Term]:
    """Its names and entries, but for those in indices and under binders."""
    if isinstance(term, Symbol) or (isinstance(term, Apply) and term.head in ENTRIES):
        yield term
    elif not isinstance(term, Binder):
        for child in children(term):
            yield from _unknowns(child)


@cached
def _holds(term: Term, part: Term) -> bool:
    return term == part or any(_holds(child, part) for child in children(term))


def affine(term: Term, x: Term) -> tuple[Term, Term] | None:
    """A number `slope` and a `rest`, both free of x, for which the term is `slope*x + rest`.

    A rest of `ZERO` may stand for a vector or a matrix.
    """
    if term == x:
        return ONE, ZERO
    if not _holds(term, x):
        return ZERO, term
    match term:
        case Apply("neg", (inner,)):
            return affine(Number(-1) * inner, x)
        case Apply("+" | "-" as head, (a, b)):
            if (first := affine(a, x)) and (second := affine(b, x)):
                join = plus if head == "+" else minus
                return join(first[0], second[0]), join(first[1], second[1])
        case Apply("*" | "/" as head, (a, b)):
            if head == "*" and _holds(b, x):
                a, b = b, a
            if is_number(b) and b != ZERO and not _holds(b, x) and (line := affine(a, x)):
                join = times if head == "*" else over
                return join(line[0], b), join(line[1], b)
    return None


def _solved(small: Term, large: Term, x: Term) -> tuple[Term, Term] | None:
    """The slope of `small - large` in x, or a term of the same sign, and where that is 0."""
    if small == x and not _holds(large, x):
        return ONE, large
    if large == x and not _holds(small, x):
        return Number(-1), small
    for part in (x, *(part for part in subterms(small - large) if _holds(part, x))):
        line = affine(small - large, part)
        if not line or line[0] == ZERO or _holds(line[0] + line[1], x):
            continue
        slope, level = line[0], over(times(Number(-1), line[1]), line[0])
        if part == x:
            return slope, level
        if (undone := _undone(part, x, level)) and (found := _solved(undone[0], undone[1], x)):
            return times(times(slope, undone[2]), found[0]), found[1]
    return None


def _undone(term: Term, x: Term, level: Term) -> tuple[Term, Term, Term] | None:
    """The argument that holds x, its value at that level of the term, and the slope's sign."""
    match term:
        case Apply("/", (top, bottom)) if is_number(top) and not _holds(top, x):
            return bottom, top / level, -top
        case Apply(head, (inner,)) if head in FUNCTIONS:
            function = FUNCTIONS[head]
            if function.inverse and len(function.monotone) == 1:
                return inner, function.inverse(level)[0], Number(function.monotone[0].direction)
    return None


def _anchor(relation: Apply, x: Term) -> Term:
    """The centre of a ball, a step along the normal of a half-space, or else the origin."""
    for part in subterms(relation):
        match part:
            case Apply(head, (inner, *_)) if head in (*_NORMS, "^") and _holds(inner, x):
                if (line := affine(inner, x)) and ZERO not in line:
                    return over(times(Number(-1), line[1]), line[0])
                return 0 * x
    for part in subterms(relation):
        match part:
            case Apply("dot", (a, b)) if sort_of(x) == Sort.VECTOR and _holds(a, x) != _holds(b, x):
                return x - (b if _holds(a, x) else a)
    return 0 * x


@cached
def moves(relation: Apply) -> tuple[Move, ...]:
    """One for each name or entry that may be moved."""
    small, large = relation.args
    found: list[Move] = []
    for x in dict.fromkeys(_unknowns(relation)):
        is_alike = is_number(x) if is_number(small) else sort_of(x) == sort_of(small)
        if is_alike and (solved := _solved(small, large, x)):
            slope, root = solved
            found.append(
                Solution(x, folded(slope), 0 * x if root == ZERO and not is_number(x) else root)
            )
        elif is_number(small):
            found.append(Slide(x, _anchor(relation, x)))
    return tuple(found)


@cached
def table_moves(relation: Apply) -> tuple[Slide, ...]:
    """One for each table that it sums."""
    if not is_number(relation.args[0]):
        return ()
    sums = (x for x in subterms(relation) if isinstance(x, Binder) and x.head == "sum")
    tables = {table for binder in sums for table in symbols(binder.body) if table.arity}
    anchor = ONE if relation.head == "=" and ZERO in relation.args else ZERO
    return tuple(Slide(table, anchor) for table in sorted(tables, key=str))
