"""Random terms multiplied out. A proof must still show that the two forms are equal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from bounds.logic.trusted.syntax import is_fixed
from bounds.numerics.ratios import integer_exponent
from bounds.numerics.simplify import simplified, size
from bounds.terms import ONE, ZERO, Apply, Number, Symbol, Term, cached, call
from bounds.vocabulary.laws import multiplied

Monomial: TypeAlias = tuple[tuple[Term, int], ...]  # Random atoms, each with its power.
Polynomial: TypeAlias = dict[Monomial, Term]  # The coefficients are fixed.


def quotient(top: Term, bottom: Term) -> Term:
    return simplified(simplified(1 / bottom) * simplified(top))


def logarithm(term: Term) -> Term:
    """The log of a positive term, with its exponentials undone."""
    match term:
        case Apply("exp", (exponent,)):
            return exponent
        case Apply("^", (base, exponent)) if not isinstance(exponent, Number):
            return exponent * logarithm(base)
        case Apply("/", (Apply("exp", (exponent,)), bottom)):
            return exponent - logarithm(bottom)
    return call("log", term)


def polynomial(term: Term, meanings: Mapping[Term, Polynomial] = {}) -> Polynomial:
    """The term multiplied out, with each of these atoms replaced by its meaning."""

    def times(first: Polynomial, second: Polynomial) -> Polynomial:
        pairs = ((_merged(m, n), a * b) for m, a in first.items() for n, b in second.items())
        return _collected(list(pairs))

    def read(part: Term) -> Polynomial:
        if is_fixed(part):
            return {(): part}
        match part:
            case Apply("+", (left, right)):
                return _collected([*read(left).items(), *read(right).items()])
            case Apply("-", (left, right)):
                return read(left + -right)
            case Apply("neg", (inner,)):
                return {monomial: -c for monomial, c in read(inner).items()}
            case Apply("*", (left, right)):
                return times(read(left), read(right))
            case Apply("/", (top, bottom)) if is_fixed(bottom):
                return {monomial: c / bottom for monomial, c in read(top).items()}
            case Apply("^", (base, _)) if (power := integer_exponent(part) or 0) > 0:
                return read(base) if power == 1 else times(read(base), read(base ** (power - 1)))
        return meanings.get(part, {((part, 1),): ONE})

    terms = read(term)
    ordered = sorted(terms, key=lambda monomial: [(_rank(x), power) for x, power in monomial])
    return {monomial: c for monomial in ordered if (c := simplified(terms[monomial])) != ZERO}


@cached
def _rank(term: Term) -> tuple[object, ...]:
    """For an order of terms that is the same in every run."""
    match term:
        case Symbol(name):
            return "name", name
        case Number(value):
            return "number", value
    assert isinstance(term, Apply)
    return term.head, *map(_rank, term.args)


def _collected(terms: list[tuple[Monomial, Term]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, c in terms:
        total[monomial] = simplified(total[monomial] + c if monomial in total else c)
    return total


def _merged(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for atom, power in second:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items(), key=lambda entry: _rank(entry[0])))


def product_of(monomial: Monomial) -> Term:
    return multiplied(atom if power == 1 else atom**power for atom, power in monomial)


def written(terms: Polynomial) -> Term:
    """The polynomial as a term, with its constant last."""
    total: Term | None = None
    for monomial, c in sorted(terms.items(), key=lambda entry: not entry[0]):
        if total is not None and size(opposite := simplified(-c)) < size(c) + _is_negative(c):
            total -= _weighted(opposite, monomial)
        else:
            total = _weighted(c, monomial) if total is None else total + _weighted(c, monomial)
    return ZERO if total is None else total


def _is_negative(term: Term) -> bool:
    return isinstance(term, Number) and term.value < 0


def _weighted(c: Term, monomial: Monomial) -> Term:
    if not monomial:
        return c
    return product_of(monomial) if c == ONE else c * product_of(monomial)
