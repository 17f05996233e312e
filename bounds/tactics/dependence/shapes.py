"""Ways to read a term. What they give is only ever a guess, which the kernel then checks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction

from bounds.language.calculus import derivative
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.notation import exp, floor, ite
from bounds.logic.trusted.ring import Factors, expansion, normal, rank, written
from bounds.logic.trusted.syntax import is_closing, is_opaque, sort_of
from bounds.numerics.simplify import folded, simplified
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    cached,
    children,
    is_a,
    replace,
    subterms,
    symbols,
)

Predicate = Callable[[Term], bool]


def gap(relation: Term) -> Term | None:
    """What an inequality or equation says is not negative."""
    match relation:
        case Apply("<" | "<=", (small, large)) | Apply(">" | ">=" | "=", (large, small)):
            return large if small == ZERO else large - small
    return None


def outermost(term: Term, is_wanted: Predicate) -> list[Term]:
    """The wanted parts that no other holds, and that lie under no binder or expectation."""
    if is_wanted(term):
        return [term]
    inner = () if is_opaque(term) else children(term)
    return list(dict.fromkeys(x for part in inner for x in outermost(part, is_wanted)))


def expectations(term: Term) -> list[Term]:
    """The variables under them."""
    return [children(x)[0] for x in outermost(term, lambda x: is_a(x, "E"))]


def event_of(variable: Term) -> Term | None:
    match variable:
        case Apply("ite", (event, Number(1), Number(0))):
            return event
    return None


def is_indicator(variable: Term) -> bool:
    return event_of(variable) is not None


def events_in(term: Term) -> list[Term]:
    """Those whose probabilities it holds."""
    return [event for U in expectations(term) if (event := event_of(U)) is not None]


def product(factors: Factors, c: Fraction = Fraction(1)) -> Term:
    return written({factors: c})


def atoms(factors: Factors) -> list[tuple[Term, int]]:
    return sorted(factors, key=lambda factor: rank(factor[0]))


def split(term: Term, varies: Predicate) -> Iterator[tuple[Term, Factors]]:
    """Each product of atoms that vary, with its coefficient."""
    grouped: dict[Factors, dict[Factors, Fraction]] = {}
    for factors, c in expansion(term).items():
        inside = frozenset(factor for factor in factors if varies(factor[0]))
        grouped.setdefault(inside, {})[factors - inside] = c
    for inside in sorted(grouped, key=lambda factors: rank(product(factors))):
        yield written(grouped[inside]), inside


def powers(term: Term, atom: Term) -> dict[int, Term] | None:
    """The coefficient of each power of the atom, if the term is a polynomial in it."""
    found = {dict(x).get(atom, 0): c for c, x in split(term, lambda part: part == atom)}
    return None if any(atom in _outside_means(c) for c in found.values()) else found


def _outside_means(term: Term) -> Iterator[Term]:
    yield term
    for part in () if is_closing(term) else children(term):
        yield from _outside_means(part)


def in_place(term: Term, old: Term, new: Term) -> Term:
    """With the new term in place of the old, but not under an expectation."""
    hidden = {x: x for x in subterms(term) if is_closing(x)}
    return replace(term, {**hidden, old: new})


def slope(term: Term, name: Symbol) -> Term:
    """The derivative. At a corner, that of one side."""
    for corner in outermost(term, lambda x: is_a(x, "abs", "min", "max") and name in symbols(x)):
        assert isinstance(corner, Apply)
        first, *others = corner.args
        second = corner.rebuilt(others) if others[1:] else others[0] if others else -first
        test = first <= second if corner.head == "min" else first >= second
        return ite(test, *(slope(replace(term, {corner: x}), name) for x in (first, second)))
    return derivative(term, name.name)


def line(term: Term, atom: Term) -> tuple[Term, Term] | None:
    """The slope and the rest."""
    found = powers(term, atom)
    return (found[1], found.get(0, ZERO)) if found and max(found) == 1 else None


def added(terms: Iterator[Term] | list[Term]) -> Term:
    first, *others = [*terms] or [ZERO]
    total: Term = sum(others, first)
    return total


def count(low: Term, high: Term) -> Term:
    return normal(high - low + 1)


def counted(term: Term) -> Term:
    """In normal form, with the length of its range for each sum of ones."""
    ones = outermost(normal(term), lambda x: isinstance(x, Binder) and x.head == "sum")
    finite = (x for x in ones if isinstance(x, Binder) and not is_series(x))
    return normal(replace(normal(term), {x: count(*x.limits) for x in finite if x.body == ONE}))


@cached
def reduced(term: Term) -> Term:
    """With fractions cancelled, and the squares of roots taken."""
    term = counted(term)
    hidden = outermost(term, lambda x: is_opaque(x) or is_a(x, "at", "ite"))
    names = {atom: Symbol(f"#{place}") for place, atom in enumerate(hidden)}
    return replace(simplified(replace(term, names)), {name: x for x, name in names.items()})


def decay(exponent: Term) -> Term:
    """`exp(-exponent)`, with each logarithm taken out as a power."""
    result, rest = ONE, []
    for c, factors in split(reduced(exponent), lambda x: is_a(x, "log")):
        logarithm = product(factors)
        if is_a(logarithm, "log") and isinstance(c, Number):
            base = logarithm.args[0]
            result = result / base**c if c.value > 0 else result * base ** Number(-c.value)
        else:
            rest.append(c * logarithm)
    return reduced(folded(result * exp(-added(rest))) if rest else folded(result))


def whole(term: Term) -> Term:
    return term if sort_of(term) == Sort.INT else floor(term)
