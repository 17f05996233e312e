"""Derivatives of normal forms."""

from functools import lru_cache

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.polynomials import (
    ONE,
    Atom,
    Fact,
    Poly,
    as_poly,
    powers_in,
    product_of,
    total,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS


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
        case head, (u,) if head in FUNCTIONS and (outer := FUNCTIONS[head].derivative):
            if FUNCTIONS[head].continuous:
                return derivative(u, name) * normal.instantiate(outer, [u])
    raise Refused(f"{atom.head} is not smooth")


def smoothness(poly: Poly, name: str) -> list[Fact]:
    """A root has no derivative at 0, and a function need have none at the edge of its domain."""
    needs = []
    for atom, e in powers_in(poly):
        if name in atom.names and e.denominator > 1 and atom.head != "exp":
            needs.append(atom.poly > 0)
        if name in atom.names and normal.is_recorded(atom):
            needs += [need.strictly for need in normal.domain(atom.head, atom.args)]
    return list(dict.fromkeys(needs))


def is_locally_bounded(poly: Poly, name: str) -> bool:
    """Whether it is bounded on any closed segment of the name on which it is defined."""
    return all(atom.head == "indicator" or _is_continuous(atom.poly, name) for atom in poly.atoms)


def _is_continuous(poly: Poly, name: str) -> bool:
    for atom in poly.all_atoms:
        if name not in atom.names or atom.head in ("name", "base"):
            continue
        if atom.head in ("^", "sum") and all(name not in arg.names for arg in atom.args[1:]):
            if not _is_continuous(atom.args[0], name):
                return False
        elif not (atom.head in FUNCTIONS and FUNCTIONS[atom.head].continuous):
            return False
    return True
