"""Terms and relations read as polynomials in their atoms."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from bounds.language.sorts import is_number, sort_of
from bounds.logic.matching import parts
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.ring import Monomials, expansion, normal, rank, written
from bounds.logic.trusted.syntax import is_opaque
from bounds.terms import (
    ENTRIES,
    ONE,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    cached,
    children,
    conjuncts,
    is_a,
    subterms,
    symbols,
)

FOLDS = ("sum", "prod", "greatest", "least")


class Excess(NamedTuple):
    """A relation as `term >= 0`, `term > 0` or `term = 0`."""

    term: Term
    relation: str


@cached
def excess(formula: Term) -> Excess | None:
    match formula:
        case Apply("<" | "<=" | ">" | ">=" | "=" as head, (left, right)) if is_number(left):
            if head in ("<", "<="):
                left, right = right, left
            return Excess(normal(left - right), head.replace("<", ">"))
    return None


def constant(term: Term) -> Fraction | None:
    value = normal(term)
    return value.value if isinstance(value, Number) else None


def monomials(term: Term) -> list[Term]:
    """With their coefficients."""
    return [written({factors: c}) for factors, c in expansion(term).items()]


def added(terms: Iterable[Term]) -> Term:
    return normal(sum(terms, Number(0)))


def factors_of(polynomial: Monomials) -> list[Term]:
    return sorted({atom for factors in polynomial for atom, _ in factors}, key=rank)


@cached
def coefficient(term: Term, atom: Term) -> tuple[Term, Term] | None:
    """The slope and the rest, if the term is affine in the atom."""
    slope, rest = {}, {}
    for factors, c in expansion(term).items():
        if (atom, 1) in factors:
            slope[factors - {(atom, 1)}] = c
        else:
            rest[factors] = c
    found = written(slope), written(rest)
    return None if not slope or any(atom in parts(x) for x in found) else found


@cached
def is_unknown(term: Term) -> bool:
    """Whether algebra takes it as a name."""
    return isinstance(term, Symbol) or is_a(term, *ENTRIES) or is_opaque(term)


@cached
def outer_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that algebra sees, parents first."""
    inner = () if is_unknown(term) else children(term)
    return tuple(dict.fromkeys((term, *(part for arg in inner for part in outer_parts(arg)))))


@cached
def unknowns(term: Term) -> tuple[Term, ...]:
    return tuple(filter(is_unknown, outer_parts(term)))


@cached
def folds(term: Term) -> tuple[Binder, ...]:
    """The outermost sums, series, products and extremes."""
    return tuple(x for x in unknowns(term) if isinstance(x, Binder) and x.head in FOLDS)


def sums(term: Term) -> list[Binder]:
    """The outermost finite sums of numbers."""
    return [x for x in folds(term) if x.head == "sum" and is_number(x) and not is_series(x)]


def length(fold: Binder) -> Term:
    low, high = fold.limits
    return normal(high - low + 1)


def range_of(universal: Term) -> Binder | None:
    """A fold over the indices of which it speaks."""
    match universal:
        case Binder(head="forall", index=index, body=Apply("implies", (condition, _))):
            match conjuncts(condition):
                case [Apply(">=", (i, low)), Apply("<=", (j, high))] if index == i == j:
                    if index.sort == Sort.INT and index not in symbols(low + high):
                        return Binder("sum", (ONE, index, low, high))
    return None


def is_index(term: Term) -> bool:
    return isinstance(term, Symbol) and term.sort == Sort.INT


def is_integer(term: Term) -> bool:
    return sort_of(term) == Sort.INT


@cached
def entries(term: Term, index: Symbol) -> tuple[Apply, ...]:
    """The entries of tables that are read at a place that depends on the index."""
    found = (x for x in subterms(term) if isinstance(x, Apply) and x.head in ENTRIES)
    return tuple(x for x in found if index in symbols(x))
