"""Guesses at closed forms of integrals and sums. The checker tests each step of a guess."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import factor
from bounds.algebra.trusted.normal import HALF, divide, rewrite
from bounds.algebra.trusted.polynomials import (
    ONE,
    ZERO,
    Poly,
    exponent_of,
    product_of,
    separate,
    total,
    variable,
)
from bounds.algebra.trusted.signs import Signs
from bounds.terms.errors import Refused


def _guesses(term: Poly, name: str, signs: Signs) -> Iterator[Poly]:
    k, powers = variable(name), term.items[0][0]
    yield term
    yield term * k
    atoms = [atom for atom, _ in powers if atom.head in ("base", "name")]
    yield from (product_of((*powers, (atom, 1))) for atom in atoms)
    bases = [atom.poly for atom in atoms]
    logs = [atom.poly for atom, _ in powers if atom.head == "log"]
    for inner in (*logs, *bases):
        yield normal.log(inner, signs)
        yield from (term * inner * base for base in bases if inner in logs)
        yield from (divide(term, inner) * base for base in (k, *bases) if inner in logs)
    exponent = exponent_of(powers)
    if exponent != ZERO:
        yield from map(normal.exp, (exponent, *exponent.parts))
        yield divide(term, derivative(exponent, name), signs)
        curvature = -derivative(derivative(exponent, name), name)
        if name not in curvature.names and signs.shows(curvature > 0):
            scale = normal.power(curvature, -HALF, signs)
            yield normal.apply("Phi", [-derivative(exponent, name) * scale], signs)


def _constant_ratio(top: Poly, bottom: Poly, name: str, signs: Signs) -> Poly | None:
    number, factors = factor(divide(top, bottom, signs))
    if any(name in part.names for part, _ in factors):
        return None
    return normal.product(factors, signs).scaled(number)


def _steps(
    poly: Poly, name: str, operator: Callable[[Poly], Poly], signs: Signs
) -> Iterator[tuple[Poly, Poly]]:
    """Parts of an answer that each account for one term, and what each leaves."""
    for monomial, coefficient in separate(poly, name).items():
        term = product_of(monomial)
        for guess in _guesses(term, name, signs) if monomial else [variable(name)]:
            with suppress(Refused):
                image = operator(guess)
                ratio = _constant_ratio(poly, image, name, signs)
                if ratio is not None:
                    yield guess * ratio, ZERO
                elif monomial in (groups := separate(image, name)):
                    ratio = divide(coefficient, groups[monomial], signs)
                    left = separate(poly - image * ratio, name).items()
                    rest = total(product_of(m) * normal.cancel(c, signs) for m, c in left)
                    yield guess * ratio, rest


def _weight(poly: Poly, name: str) -> list[float]:
    """Falls as the highest terms are accounted for."""
    monomials = separate(poly, name)
    sizes = (
        sum(abs(float(e)) * (9 if a.head == "log" else 1) for a, e in m if a.head != "exp")
        for m in monomials
    )
    return sorted(sizes, reverse=True)


def _invert(poly: Poly, name: str, operator: Callable[[Poly], Poly], signs: Signs) -> Poly | None:
    found = ZERO
    for _ in range(8):
        options = []
        with suppress(Refused):
            for option in _steps(poly, name, operator, signs):
                if option[1] == ZERO:
                    return found + option[0]
                options.append(option)
        best = min(options, key=lambda option: _weight(option[1], name), default=None)
        if best is None or (_weight(best[1], name) >= _weight(poly, name) and found != ZERO):
            break
        found, poly = found + best[0], best[1]
    return None


def integral(poly: Poly, name: str, signs: Signs) -> Poly | None:
    return _invert(poly, name, lambda guess: derivative(guess, name), signs)


def partial_sum(poly: Poly, name: str, signs: Signs) -> Poly | None:
    before = {name: variable(name) - ONE}
    return _invert(poly, name, lambda guess: guess - rewrite(guess, before, signs), signs)
