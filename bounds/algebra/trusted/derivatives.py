"""Derivatives of normal forms."""

from functools import lru_cache

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.polynomials import (
    ONE,
    Atom,
    Fact,
    Poly,
    Refused,
    as_poly,
    powers_in,
    product_of,
    total,
)


def density(u: Poly) -> Poly:
    """The derivative of `Phi`."""
    return normal.exp(-u * u / 2) * normal.power(2 * normal.PI, -normal.HALF)


@lru_cache(maxsize=1 << 13)
def derivative(poly: Poly, name: str) -> Poly:
    """Right, and defined, on any open segment where `poly` is defined and `smoothness` holds."""
    terms = []
    for monomial, c in poly.terms.items():
        for atom, e in monomial:
            if name in atom.names:
                lowered = monomial if atom.head == "exp" else (*monomial, (atom, -1))
                terms.append(product_of(lowered) * as_poly(c) * e * _inner(atom, name))
    return total(terms)


def _inner(atom: Atom, name: str) -> Poly:
    match atom.head, atom.args:
        case "name", _:
            return ONE
        case "base" | "exp", (u,):
            return derivative(u, name)
        case "log", (u,):
            return normal.divide(derivative(u, name), u)
        case "Phi", (u,):
            return derivative(u, name) * density(u)
    raise Refused(f"{atom.head} is not smooth")


def smoothness(poly: Poly, name: str) -> list[Fact]:
    """A root has no derivative at 0."""
    roots = (atom for atom, e in powers_in(poly) if e.denominator > 1 and name in atom.names)
    return [atom.poly > 0 for atom in dict.fromkeys(roots) if atom.head != "exp"]
