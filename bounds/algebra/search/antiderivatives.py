"""Guesses at closed forms of integrals and sums. The checker tests each step of a guess."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import permutations

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import factor
from bounds.algebra.trusted.normal import HALF, divide, rewrite
from bounds.algebra.trusted.polynomials import (
    ONE,
    ZERO,
    Monomial,
    Poly,
    exponent_of,
    product_of,
    separate,
    total,
    variable,
)
from bounds.algebra.trusted.signs import Signs
from bounds.terms import Symbol, heads
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS

MOST_STEPS = 8
_ALGEBRAIC_SLOPES = [
    head
    for head, function in FUNCTIONS.items()
    if function.derivative
    and not function.definition
    and head != "log"
    and heads(function.derivative(Symbol("x"))) & FUNCTIONS.keys() <= {"sqrt"}
]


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
    for atom, _ in powers:
        if atom.head == "base":
            yield from _inverse_functions(atom.poly, name, signs)
        elif normal.is_recorded(atom) and FUNCTIONS[atom.head].derivative:
            [u] = atom.args
            yield divide(term * derivative(atom.poly, name), atom.poly, signs)
            yield divide(term * u, derivative(u, name), signs)


def _inverse_functions(quadratic: Poly, name: str, signs: Signs) -> Iterator[Poly]:
    """With the quadratic as a multiple of `1 + u^2` or `1 - u^2`, functions of `u`."""
    slope = derivative(quadratic, name)
    curvature = derivative(slope, name)
    discriminant = slope * slope - 2 * quadratic * curvature
    for side in (1, -1) if name not in curvature.names and curvature != ZERO else ():
        if signs.shows(discriminant * side > 0):
            u = slope * normal.power(discriminant * side, -HALF, signs)
            yield from (normal.apply(head, [u], signs) for head in _ALGEBRAIC_SLOPES)
            yield normal.log(slope + normal.power(2 * quadratic * curvature, HALF, signs), signs)


def _partial_fractions(poly: Poly, name: str, signs: Signs) -> Poly:
    """If a combination of two factors of a term is constant, it trades one for the other."""
    for _ in range(MOST_STEPS):
        groups = separate(poly, name).items()
        parts = [c * _traded(monomial, name, signs) for monomial, c in groups]
        if (traded := total(parts)) == poly:
            break
        poly = traded
    return poly


def _traded(monomial: Monomial, name: str, signs: Signs) -> Poly:
    factors = [(atom, e) for atom, e in monomial if atom.head in ("name", "base")]
    for (u, d), (v, e) in permutations(factors, 2):
        if v.head == "base" and (e < 0 or e.denominator > 1) and d.denominator == 1:
            for degree in (1, 2) if u.head == "name" and abs(d) > 1 else (1,):
                slope = _constant_ratio(
                    *(derivative(x, name) for x in (v.poly, u.poly**degree)), name, signs
                )
                if slope is None:
                    continue
                rest = normal.cancel(v.poly - slope * u.poly**degree, signs)
                if d > 0:
                    lower = (*monomial, (u, -degree))
                    return divide(product_of((*lower, (v, 1))) - rest * product_of(lower), slope)
                if e < 0 and e.denominator == 1 and rest != ZERO:
                    first, second = (product_of((*monomial, x)) for x in ((v, 1), (u, degree)))
                    return divide(first - slope * second, rest, signs)
    return product_of(monomial)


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


def _reduced(
    poly: Poly, name: str, operator: Callable[[Poly], Poly], signs: Signs
) -> tuple[Poly, Poly]:
    """`found` and a simple `rest`, with `poly = operator(found) + rest`."""
    found = ZERO
    simplest = found, poly
    for _ in range(MOST_STEPS):
        options = []
        with suppress(Refused):
            for option in _steps(poly, name, operator, signs):
                if option[1] == ZERO:
                    return found + option[0], ZERO
                options.append(option)
        best = min(options, key=lambda option: _weight(option[1], name), default=None)
        if best is None or (_weight(best[1], name) >= _weight(poly, name) and found != ZERO):
            break
        found, poly = found + best[0], best[1]
        simplest = min(simplest, (found, poly), key=lambda pair: _weight(pair[1], name))
    return simplest


def _invert(poly: Poly, name: str, operator: Callable[[Poly], Poly], signs: Signs) -> Poly | None:
    found, rest = _reduced(poly, name, operator, signs)
    with suppress(Refused):
        if rest != ZERO and (split := _partial_fractions(poly, name, signs)) != poly:
            found, rest = _reduced(split, name, operator, signs)
    return found if rest == ZERO else None


@lru_cache(maxsize=256)
def integral(poly: Poly, name: str, signs: Signs) -> Poly | None:
    return _invert(poly, name, lambda guess: derivative(guess, name), signs)


def partial_sum(poly: Poly, name: str, signs: Signs) -> Poly | None:
    before = {name: variable(name) - ONE}
    return _invert(poly, name, lambda guess: guess - rewrite(guess, before, signs), signs)


def _fall(name: str, signs: Signs) -> Callable[[Poly], Poly]:
    return lambda guess: guess - rewrite(guess, {name: variable(name) + ONE}, signs)


def tail_sum(poly: Poly, name: str, signs: Signs) -> Poly | None:
    """The sum of the terms from `name` on, but for a constant."""
    return _invert(poly, name, _fall(name, signs), signs)


def irreducible_part(poly: Poly, name: str, signs: Signs) -> Poly:
    """What is left of a term, once what has a `tail_sum` is taken from it."""
    return _reduced(poly, name, _fall(name, signs), signs)[1]
