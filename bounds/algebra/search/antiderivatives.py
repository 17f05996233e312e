"""Guesses at closed forms of integrals and sums. The checker tests each step of a guess."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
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
    powers_in,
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
LARGEST_IMAGE = 200
_WAVES = sorted(head for head, function in FUNCTIONS.items() if function.is_wave)  # Two.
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
    for root in (k, *(product_of([(a, HALF)]) for a, e in powers if e.denominator == 2)):
        yield from _gaussian(term, root, name, signs)
    for atom, _ in powers:
        if atom.head == "base":
            yield from _inverse_functions(atom.poly, name, signs)
        elif normal.is_recorded(atom) and FUNCTIONS[atom.head].derivative:
            [u] = atom.args
            yield divide(term * derivative(atom.poly, name), atom.poly, signs)
            yield divide(term * u, derivative(u, name), signs)


def _gaussian(term: Poly, u: Poly, name: str, signs: Signs) -> Iterator[Poly]:
    """If in the variable `u` the term is the exponential of a concave quadratic."""
    if not any(atom.head in ("exp", "log") for atom in term.all_atoms):
        return
    with suppress(Refused):
        inverse = normal.power(derivative(u, name), -1, signs)
        density = term * inverse
        slope = divide(derivative(density, name), density, signs) * inverse
        curvature = _constant_ratio(-derivative(slope, name) * inverse, ONE, name, signs)
        if curvature is not None and signs.shows(curvature > 0):
            yield normal.apply("Phi", [-slope * normal.power(curvature, -HALF, signs)], signs)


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
            for degree in (1, 2) if u.head == "name" and abs(int(d)) > 1 else (1,):
                rise, run = derivative(v.poly, name), derivative(u.poly**degree, name)
                slope = _constant_ratio(rise, run, name, signs)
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


def _weight(monomial: Monomial) -> tuple[float, Monomial]:
    """The heaviest terms are accounted for first."""
    sizes = (abs(float(e)) * (9 if a.head == "log" else 1) for a, e in monomial if a.head != "exp")
    return sum(sizes), monomial


def _is_coupled(monomial: Monomial) -> bool:
    """Whether a lighter term may come of it: a wave, or an exponential of a root."""
    powers = (
        pair for atom, _ in monomial if atom.head == "exp" for pair in powers_in(atom.args[0])
    )
    is_wave = any(atom.head in _WAVES for atom, _ in monomial)
    return is_wave or any(atom.names and e == HALF for atom, e in powers)


def _canonical(poly: Poly, name: str, signs: Signs) -> Poly:
    """With each coefficient in lowest terms, and no square of a cosine."""
    terms = []
    for monomial, c in separate(poly, name).items():
        term = product_of(monomial)
        for atom, e in monomial:
            if atom.head == _WAVES[0] and isinstance(e, int) and e > 1:
                square = 1 - normal.apply(_WAVES[1], atom.args) ** 2
                term = divide(term, atom.poly ** (e - e % 2)) * square ** (e // 2)
        terms.append(term * normal.cancel(c, signs))
    return total(terms)


class _Elimination:
    """Guesses with their images under a linear operator, each with its own heaviest term."""

    def __init__(self, name: str, signs: Signs) -> None:
        self.name, self.signs = name, signs
        self.rows: dict[Monomial, tuple[Poly, Poly]] = {}

    def reduced(self, guess: Poly, image: Poly) -> tuple[Poly, Poly]:
        for lead in sorted(self.rows, key=_weight, reverse=True):
            if (c := separate(image, self.name).get(lead)) is not None:
                guess = guess - c * self.rows[lead][0]
                image = _canonical(image - c * self.rows[lead][1], self.name, self.signs)
        return guess, image

    def add(self, guess: Poly, image: Poly) -> None:
        guess, image = self.reduced(guess, _canonical(image, self.name, self.signs))
        if 0 < image.size <= LARGEST_IMAGE:
            lead = max(groups := separate(image, self.name), key=_weight)
            inverse = normal.power(groups[lead], -1, self.signs)
            self.rows[lead] = guess * inverse, _canonical(image * inverse, self.name, self.signs)


def _reduced(
    poly: Poly, name: str, operator: Callable[[Poly], Poly], signs: Signs
) -> tuple[Poly, Poly]:
    """`found` and a simple `rest`, with `poly = operator(found) + rest`."""
    system, tried = _Elimination(name, signs), set[Monomial]()
    owed, rest = ZERO, _canonical(poly, name, signs)
    with suppress(Refused):
        for _ in range(MOST_STEPS):
            terms = separate(rest, name).keys() - tried
            coupled = set(filter(_is_coupled, system.rows))
            if rest == ZERO or not (terms or coupled - tried):
                break
            monomial = max(terms, key=_weight) if terms else min(coupled - tried, key=_weight)
            tried.add(monomial)
            guesses = _guesses(product_of(monomial), name, signs) if monomial else [variable(name)]
            for guess in dict.fromkeys(_until_refused(guesses)):
                with suppress(Refused):
                    image = operator(guess)
                    if (ratio := _constant_ratio(rest, image, name, signs)) is not None:
                        owed, rest = owed - guess * ratio, ZERO
                        break
                    system.add(guess, image)
            owed, rest = system.reduced(owed, rest)
    return total(
        product_of(m) * normal.cancel(-c, signs) for m, c in separate(owed, name).items()
    ), rest


def _until_refused(guesses: Iterable[Poly]) -> Iterator[Poly]:
    with suppress(Refused):
        yield from guesses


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
    def fall(guess: Poly) -> Poly:
        following = rewrite(guess, {name: variable(name) + ONE}, signs)
        return guess - normal.cancel(following, signs)

    return fall


def tail_sum(poly: Poly, name: str, signs: Signs) -> Poly | None:
    """The sum of the terms from `name` on, but for a constant."""
    return _invert(poly, name, _fall(name, signs), signs)


def irreducible_part(poly: Poly, name: str, signs: Signs) -> Poly | None:
    """What is left of a term once what has a `tail_sum` is taken from it, if that is lighter."""
    rest = _reduced(poly, name, _fall(name, signs), signs)[1]
    before, after = (sorted(_weight(m)[0] for m in separate(x, name))[::-1] for x in (poly, rest))
    return rest if after and after < before else None
