"""Factorisation, with each root of an atom taken as an indeterminate."""

import math
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mpoly_ctx

from bounds.algebra.trusted.polynomials import (
    Atom,
    Exponent,
    Poly,
    Rational,
    as_exponent,
    product_of,
    total,
)
from bounds.terms.errors import Refused

Factors = tuple[tuple[Poly, Exponent], ...]
HIGHEST_DEGREE = 40
MOST_TERMS = 400
LONGEST_QUOTIENT = 3000


def content(poly: Poly) -> list[tuple[Atom, Exponent]]:
    """Each atom's lowest exponent, where that is not 0."""
    monomials = [dict(monomial) for monomial in poly.terms]
    lowest = [(atom, min([m.get(atom, 0) for m in monomials])) for atom in poly.atoms]
    return [(atom, e) for atom, e in lowest if e]


def _length_of_quotient(poly: Poly, powers: list[tuple[Atom, Exponent]]) -> int:
    """At most how many terms come of multiplying out the denominators."""
    bases = [
        (atom, len(atom.poly.terms), -e) for atom, e in powers if e < 0 and atom.head == "base"
    ]
    return sum(
        math.prod(
            math.comb(length - 1 + max(0, math.floor(e + exponents.get(atom, 0))), length - 1)
            for atom, length, e in bases
        )
        for exponents in map(dict, poly.terms)
    )


def divided(poly: Poly, powers: list[tuple[Atom, Exponent]]) -> Poly:
    """The quotient by powers whose exponents are nowhere above those in `poly`."""
    inverse = tuple((atom, -e) for atom, e in powers)
    if _length_of_quotient(poly, powers) > LONGEST_QUOTIENT:
        raise Refused("the quotient is too long")
    return total(product_of(monomial + inverse).scaled(c) for monomial, c in poly.terms.items())


@lru_cache(maxsize=1 << 14)
def factor(poly: Poly) -> tuple[Rational, Factors]:
    """A number and powers whose product is `poly`. Each power is defined wherever `poly` is."""
    found: list[tuple[Poly, Exponent]] = []
    for _ in range(8):  # Multiplying out a base can bring new content.
        common = content(poly)
        if not common:
            break
        try:
            poly = divided(poly, common)
        except Refused:
            break
        found += [(atom.poly, e) for atom, e in common]
    if poly.is_number:
        number = poly.constant
    else:
        number, irreducible = _irreducible_factors(poly)
        found += irreducible
    merged: dict[Poly, Exponent] = {}
    for part, e in sorted(found, key=lambda pair: isinstance(pair[1], int)):
        if isinstance(e, int) and len(part.terms) > 1 and merged and -part in merged:
            part, number = -part, -number if e % 2 else number
        merged[part] = merged.get(part, 0) + e
    return number, tuple((part, as_exponent(e)) for part, e in merged.items() if e and number)


@lru_cache(maxsize=1 << 14)
def primitive(poly: Poly) -> tuple[Rational, Poly]:
    """A number and a polynomial with coprime integer coefficients, the first of them positive."""
    coefficients = [c for _, c in poly.items]
    if not coefficients:
        return fmpq(1), poly
    top = math.gcd(*[int(c.p) for c in coefficients])
    bottom = math.lcm(*[int(c.q) for c in coefficients])
    number = fmpq(top if coefficients[0] > 0 else -top, bottom)
    return number, poly if number == 1 else poly.scaled(1 / number)


def _unit(exponents: list[Exponent]) -> Exponent:
    """The power of an atom to take as the indeterminate."""
    bottom = math.lcm(*[e.denominator for e in exponents])
    top = 1 if max(exponents) * bottom <= 8 else math.gcd(*[e.numerator for e in exponents])
    return top if bottom == 1 else Fraction(top, bottom)


def _irreducible_factors(poly: Poly) -> tuple[Rational, list[tuple[Poly, Exponent]]]:
    monomials = [dict(monomial) for monomial in poly.terms]
    units = [(atom, _unit([m.get(atom, 0) for m in monomials])) for atom in poly.atoms]
    degrees = [tuple([m.get(atom, 0) // unit for atom, unit in units]) for m in monomials]
    fits = len(degrees) <= MOST_TERMS and all(0 <= d <= HIGHEST_DEGREE for r in degrees for d in r)
    number, pieces = fmpq(1), [(poly, 1)]
    if fits and max(map(sum, degrees)) > 1:
        ring = fmpq_mpoly_ctx.get(("x", len(units)))
        scale, found = ring.from_dict(dict(zip(degrees, poly.terms.values(), strict=True))).factor()
        if sum(count for _, count in found) > 1:
            number = scale
            pieces = [(_from_flint(piece, units), int(count)) for piece, count in found]
    result: list[tuple[Poly, Exponent]] = []
    for piece, count in pieces:
        scale, piece = primitive(piece)
        number *= scale**count
        result.append((piece, count))
    return number, sorted(result, key=lambda pair: pair[0].key)


def _from_flint(piece: Rational, units: list[tuple[Atom, Exponent]]) -> Poly:
    return total(
        product_of(
            (atom, int(d) * unit) for (atom, unit), d in zip(units, degrees, strict=True) if d
        ).scaled(c)
        for degrees, c in piece.terms()
    )
