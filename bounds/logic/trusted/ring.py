"""A normal form: arithmetic multiplied out, and each finite sum split by linearity.

It uses only identities that need no condition. So `1/x` is an atom, which nothing cancels.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import reduce

from bounds.language.sorts import is_number, small_power
from bounds.logic.trusted.syntax import body_at
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    cached,
    call,
    is_infinite,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused

Factors = frozenset[tuple[Term, int]]  # Atoms, each with its positive power.
Monomials = Mapping[Factors, Fraction]  # No coefficient is 0.
Bound = tuple[Symbol, ...]  # The indices bound around a term, innermost first.

CONSTANT: Factors = frozenset()
MOST_PRODUCTS = 4000
LONGEST_WRITTEN_OUT = 8


@cached
def normal(term: Term, bound: Bound = ()) -> Term:
    """A term or formula that has the same value at every outcome."""
    if not isinstance(term, Apply) or term.head == "~" or is_infinite(term):
        return term
    if is_number(term):
        return written(expansion(term, bound), bound)
    listed = _written_out(term, bound)
    return _with_normal_parts(term, bound) if listed is None else normal(listed, bound)


@cached
def expansion(term: Term, bound: Bound = ()) -> Monomials:
    """A number as a polynomial in atoms whose own parts are normal."""
    if (listed := _written_out(term, bound)) is not None:
        return expansion(listed, bound)
    match term:
        case Number(value):
            return _collected([(CONSTANT, value)])
        case Apply("+", (a, b)):
            return _collected([*expansion(a, bound).items(), *expansion(b, bound).items()])
        case Apply("-", (a, b)):
            return expansion(a + -b, bound)
        case Apply("neg", (a,)):
            return {factors: -c for factors, c in expansion(a, bound).items()}
        case Apply("*", (a, b)):
            return _product(expansion(a, bound), expansion(b, bound))
        case Apply("/", (a, b)):
            bottom = normal(b, bound)
            if isinstance(bottom, Number) and bottom.value:
                return expansion(a * (1 / bottom.value), bound)
            return _product(expansion(a, bound), _atom(1 / bottom))
        case Apply("^", (a, b)) if (power := small_power(normal(b, bound))) is not None:
            return reduce(_product, [expansion(a, bound)] * power, expansion(ONE))
        case Binder(head="sum") if not any(map(is_infinite, term.limits)):
            return _split_by_linearity(term, bound)
        case Apply():
            return _atom(_with_normal_parts(term, bound))
    return _atom(term)


def _with_normal_parts(term: Apply, bound: Bound) -> Term:
    if not isinstance(term, Binder):
        return term.rebuilt(normal(arg, bound) for arg in term.args)
    limits = (normal(limit, bound) for limit in term.limits)
    return term.rebuilt((normal(term.body, (term.index, *bound)), term.index, *limits))


def _written_out(term: Term, bound: Bound) -> Term | None:
    """A fold of a few terms, as those terms joined."""
    if not (isinstance(term, Binder) and term.limits and BINDERS[term.head].over_integers):
        return None
    low, high = term.limits
    if is_infinite(low) or is_infinite(high):
        return None
    count = normal(high - low + 1, bound)
    if not (isinstance(count, Number) and 1 <= count.value <= LONGEST_WRITTEN_OUT):
        return None
    values = (body_at(term, low + step) for step in range(int(count.value)))
    return reduce(lambda a, b: call(BINDERS[term.head].join, a, b), values)


def _split_by_linearity(total: Binder, bound: Bound) -> Monomials:
    inner = (total.index, *bound)
    low, high = (normal(limit, bound) for limit in total.limits)
    pieces: list[tuple[Factors, Fraction]] = []
    for factors, c in expansion(total.body, inner).items():
        inside = frozenset(factor for factor in factors if total.index in symbols(factor[0]))
        piece = Binder("sum", (written({inside: Fraction(1)}, inner), total.index, low, high))
        pieces += _product({factors - inside: c}, _atom(piece)).items()
    return _collected(pieces)


def _atom(term: Term) -> Monomials:
    return {frozenset([(term, 1)]): Fraction(1)}


def _collected(terms: Iterable[tuple[Factors, Fraction]]) -> Monomials:
    total: dict[Factors, Fraction] = {}
    for factors, c in terms:
        total[factors] = total[factors] + c if factors in total else c
    return {factors: c for factors, c in total.items() if c}


def _product(first: Monomials, second: Monomials) -> Monomials:
    if len(first) * len(second) > MOST_PRODUCTS:
        raise Refused("the product is too long to multiply out")
    return _collected(
        (frozenset((Counter(dict(m)) + Counter(dict(n))).items()) if m and n else m | n, a * b)
        for m, a in first.items()
        for n, b in second.items()
    )


def written(polynomial: Monomials, bound: Bound = ()) -> Term:
    """In one order, with what is subtracted after what is added."""

    def place(factors: Factors) -> tuple[bool, bool, list[tuple[str, int]]]:
        atoms = sorted((rank(atom, bound), power) for atom, power in factors)
        return polynomial[factors] < 0, not factors, atoms

    total: Term | None = None
    for factors in sorted(polynomial, key=place):
        c = polynomial[factors]
        if total is None:
            total = _monomial(c, factors, bound)
        else:
            total = call("+" if c > 0 else "-", total, _monomial(abs(c), factors, bound))
    return ZERO if total is None else total


def _monomial(c: Fraction, factors: Factors, bound: Bound) -> Term:
    above: list[Term] = [] if abs(c.numerator) == 1 else [Number(abs(c.numerator))]
    below: list[Term] = [] if c.denominator == 1 else [Number(c.denominator)]
    for atom, power in sorted(factors, key=lambda factor: rank(factor[0], bound)):
        match atom:
            case Apply("/", (_, bottom)):
                below += [bottom] * power
            case _ if small_power(Number(power)) is None:
                above += [atom] * power
            case _:
                above.append(atom if power == 1 else atom**power)
    if not factors:
        return Number(c)
    top = reduce(lambda a, b: a * b, above) if above else ONE
    return reduce(lambda a, b: a / b, below, top if c > 0 else -top)


@cached
def rank(term: Term, bound: Bound = ()) -> str:
    """For an order of terms that does not depend on the names of indices."""
    match term:
        case Symbol():
            return f"#{bound.index(term)}" if term in bound else f"${term.name}"
        case Binder():
            parts = (rank(term.body, (term.index, *bound)), *(rank(x, bound) for x in term.limits))
            return f"~{term.head}({' '.join(parts)})"
        case Apply(head, args):
            return f"{head}({' '.join(rank(arg, bound) for arg in args)})"
    return str(term)
