"""Builds normal forms: logs of products split, exponents merged, settled cases resolved.

Each result is defined and has the right value wherever the facts behind `signs` hold and the
operation is defined.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpz

from bounds.algebra.trusted.factors import factor, primitive
from bounds.algebra.trusted.polynomials import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Fact,
    Poly,
    Rational,
    Refused,
    as_exponent,
    as_poly,
    number_power,
    product_of,
    total,
    variable,
)
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS, Signs, signs_under
from bounds.terms import fresh

BLIND = signs_under(())
PI = Atom("pi").poly
HALF = Fraction(1, 2)
LONGEST_EXPANSION = 64


def _primes(number: Rational) -> list[tuple[Poly, int]]:
    """The small prime factors of a positive number, and what is left of it."""
    return [
        (as_poly(int(prime)), side * int(count))
        for whole, side in ((number.p, 1), (number.q, -1))
        for prime, count in (whole.factor_smooth(12) if whole.bit_length() < 99 else [(whole, 1)])
    ]


def _as_atom(poly: Poly) -> Atom:
    match poly.items:
        case [(((atom, 1),), c)] if c == 1:
            return atom
    return Atom("base", poly)


def _whole_power(poly: Poly, e: int, signs: Signs) -> Poly:
    if len(poly.terms) == 1:
        [(monomial, c)] = poly.items
        return product_of((atom, d * e) for atom, d in monomial).scaled(number_power(c, e))
    if e > 0:
        return product_of([(Atom("base", poly), e)])
    number, factors = factor(poly)
    if not number:
        raise Refused("division by zero")
    powers = []
    for part, d in factors:
        if isinstance(d, int) and len(part.terms) > 1 and not signs.sign(part) & PLUS:
            part, number = -part, -number if d % 2 else number
        powers.append((_as_atom(part), d * e))
    return product_of(powers).scaled(number_power(number, e))


def _nonnegative_factors(poly: Poly, signs: Signs, nonzero: bool) -> list[tuple[Poly, Exponent]]:
    """Powers of nonnegative factors whose product is `poly`, given that it is nonnegative."""
    number, factors = factor(poly)
    if not number:
        return [(ZERO, 1)]
    known: list[tuple[Poly, Exponent]] = []
    vanishing: list[tuple[Poly, Exponent]] = []
    unknown = []
    for part, e in factors:
        s = signs.sign(part) & ~MINUS if e.denominator > 1 else signs.sign(part)
        if s & MINUS and s & PLUS:
            if e % 2:
                unknown.append(power(part, e, signs))
                continue
            part = absolute(part, signs)
        elif s & MINUS:
            part, number = -part, -number if e % 2 else number
        (vanishing if s & NULL and e > 0 and not nonzero else known).append((part, e))
    if unknown or number < 0:
        # Beside a factor that can vanish, the others need not have a nonnegative product.
        rest = math.prod([*unknown, *(power(part, e, signs) for part, e in vanishing)], start=ONE)
        vanishing = [(rest if number > 0 else -rest, 1)]
    return [*_primes(abs(number)), *known, *vanishing]


def power(poly: Poly, e: Exponent, signs: Signs = BLIND) -> Poly:
    if e in (0, 1):
        return poly if e else ONE
    if e.denominator == 1:
        return _whole_power(poly, int(e), signs)
    factors = _nonnegative_factors(poly, signs, nonzero=e < 0)
    if any(part.is_number and part.constant <= 0 for part, _ in factors):
        if e > 0 and factors == [(ZERO, 1)]:
            return ZERO
        raise Refused("a power is undefined")
    return product_of((_as_atom(part), d * e) for part, d in factors)


def divide(top: Poly, bottom: Poly, signs: Signs = BLIND) -> Poly:
    return top * power(bottom, -1, signs)


@lru_cache(maxsize=1 << 12)
def cancel(poly: Poly, signs: Signs = BLIND) -> Poly:
    """Over one denominator, in lowest terms."""
    if not any(atom.head == "base" and atom.names for atom in poly.atoms):
        return poly
    number, factors = factor(poly)
    powers = [
        power(part, e, signs) if isinstance(e, int) else product_of([(_as_atom(part), e)])
        for part, e in sorted(factors, key=lambda pair: -pair[1])
    ]
    return min(poly, math.prod(powers, start=as_poly(number)), key=lambda form: form.size)


def log(poly: Poly, signs: Signs = BLIND) -> Poly:
    logs = []
    for part, e in _nonnegative_factors(poly, signs, nonzero=True):
        if part.is_number and part.constant <= 0:
            raise Refused("a logarithm is undefined")
        atom = _as_atom(part)
        logs.append((atom.args[0] if atom.head == "exp" else Atom("log", part).poly) * e)
    return total(logs)


def exp(poly: Poly, signs: Signs = BLIND) -> Poly:
    powers = []
    for monomial, c in cancel(poly, signs).items:
        match monomial:
            case ((atom, 1),) if atom.head == "log":
                powers.append((_as_atom(atom.args[0]), as_exponent(c)))
            case _:
                powers.append((Atom("exp", Poly({monomial: fmpq(1)})), as_exponent(c)))
    return product_of(powers)


def real_power(base: Poly, exponent: Poly, signs: Signs = BLIND) -> Poly:
    exponent = cancel(exponent, signs)
    if exponent.is_number:
        return power(base, as_exponent(exponent.constant), signs)
    if signs.sign(base) == PLUS:
        return exp(exponent * log(base, signs), signs)
    if signs.sign(base) == NULL and not signs.sign(exponent) & NULL:
        return ZERO
    if signs.sign(base) == MINUS and base != -ONE:
        return real_power(-ONE, exponent, signs) * real_power(-base, exponent, signs)
    if base == -ONE and (shift := exponent.constant).q == 1:
        stem = exponent - shift
        sign = ONE if signs.is_integer(stem / 2) else Atom("^", base, stem).poly
        return -sign if shift.p % 2 else sign
    return Atom("^", base, exponent).poly


def absolute(poly: Poly, signs: Signs = BLIND) -> Poly:
    s = signs.sign(poly)
    if not (s & MINUS and s & PLUS):
        return -poly if s & MINUS else poly
    number, factors = factor(poly)
    result = as_poly(abs(number))
    for part, e in factors:
        s = signs.sign(part)
        if e.denominator == 1 and e % 2 and s & MINUS:
            part = (
                Atom("abs", primitive(part)[1]).poly * abs(primitive(part)[0])
                if s & PLUS
                else -part
            )
        result *= power(part, e, signs)
    return result


def maximum(left: Poly, right: Poly, signs: Signs = BLIND) -> Poly:
    s = signs.sign(left - right)
    if not (s & MINUS and s & PLUS):
        return right if s & MINUS else left
    return Atom("max", *sorted((left, right), key=lambda arg: arg.key)).poly


def ceiling(poly: Poly, signs: Signs = BLIND) -> Poly:
    if signs.is_integer(poly):
        return poly
    if poly.is_number:
        return as_poly(poly.constant.ceil())
    whole = total(part for part in poly.parts if signs.is_integer(part))
    atom = Atom("ceil", poly - whole)
    low, high = signs.range(atom.poly)
    return whole + (as_poly(low.unique_fmpz()) if low == high and abs(low) < 1e15 else atom.poly)


def normal_cdf(poly: Poly, signs: Signs = BLIND) -> Poly:
    """`Phi`, in terms of its lower tail where the side is known."""
    poly = cancel(poly, signs)
    if poly == ZERO:
        return as_poly(HALF)
    s = signs.sign(poly)
    upper = poly.items[0][1] > 0 if s & MINUS and s & PLUS else s & PLUS
    return 1 - Atom("Phi", -poly).poly if upper else Atom("Phi", poly).poly


def factorial(poly: Poly, signs: Signs = BLIND) -> Poly:
    shift = poly.constant
    if poly.is_number and (shift < 0 or shift.q != 1):
        raise Refused("a factorial is undefined")
    if poly.is_number and shift <= 2000:
        return as_poly(fmpz.fac_ui(int(shift)))
    stem = poly - shift
    if shift.q == 1 and 0 < abs(shift) <= 4 and signs.shows(stem >= 0):
        steps = range(min(int(shift), 0) + 1, max(int(shift), 0) + 1)
        factors = [power(stem + step, 1 if shift > 0 else -1, signs) for step in steps]
        return math.prod(factors, start=Atom("factorial", stem).poly)
    return Atom("factorial", poly).poly


def binomial(n: Poly, k: Poly, signs: Signs = BLIND) -> Poly:
    if signs.shows(k < 0) or signs.shows(k > n):
        return ZERO
    for small in (k, n - k):
        if small.is_number and small.constant in range(9):
            count = int(small.constant)
            return math.prod([n - i for i in range(count)], start=ONE) / math.factorial(count)
    if signs.shows(k >= 0) and signs.shows(k <= n):
        below = [power(factorial(part, signs), -1, signs) for part in (k, n - k)]
        return factorial(n, signs) * below[0] * below[1]
    return Atom("binomial", n, k).poly


def in_range(index: Poly, low: Poly, high: Poly) -> tuple[Fact, ...]:
    return Fact(index, "integer"), index >= low, index <= high


def opened(atom: Atom, taken: frozenset[str]) -> tuple[str, Poly]:
    """A new name for the index of a sum, and the body in terms of it."""
    index = fresh("k", taken | atom.names).name
    return index, rewrite(atom.args[0], {atom.label: variable(index)})


def _nesting(poly: Poly) -> int:
    depths = ((atom.head == "sum") + _nesting(arg) for atom in poly.atoms for arg in atom.args)
    return max(depths, default=0)


def summation(body: Poly, index: str, low: Poly, high: Poly, signs: Signs = BLIND) -> Poly:
    """The sum over `index`, a name that the limits and `signs` do not mention."""
    if signs.shows(high < low):
        return ZERO
    length = high - low
    if length.is_number and length.constant < LONGEST_EXPANSION:
        count = int(length.constant.floor()) + 1
        return total(rewrite(body, {index: low + i}, signs) for i in range(count))
    if signs.shows(length >= 0) and index not in body.names:
        return body * (length + 1)
    body = rewrite(body, {}, signs.assuming(in_range(variable(index), low, high)))
    label = f"#{_nesting(body)}"  # Unlike any name, and any index inside.
    return Atom("sum", rewrite(body, {index: variable(label)}), low, high, label=label).poly


BUILDERS: dict[str, Callable[..., Poly]] = {
    "log": log,
    "^": real_power,
    "abs": absolute,
    "max": maximum,
    "ceil": ceiling,
    "Phi": normal_cdf,
    "factorial": factorial,
    "binomial": binomial,
}


def rewrite(poly: Poly, values: Mapping[str, Poly] = {}, signs: Signs = BLIND) -> Poly:
    """Put values in place of names, all at once, and normalise afresh."""
    present = tuple(
        (Atom("name", label=name), values[name]) for name in values if name in poly.names
    )
    return replace(poly, present, signs) if present or signs is not BLIND else poly


Replacements = tuple[tuple[Atom, Poly], ...]


@lru_cache(maxsize=1 << 15)
def replace(poly: Poly, values: Replacements, signs: Signs = BLIND) -> Poly:
    """Put values in place of atoms, and normalise afresh."""
    terms = []
    for monomial, c in poly.items:
        exponents, result = [], as_poly(c)
        for atom, e in monomial:
            if atom.head == "exp" and all(atom is not old for old, _ in values):
                exponents.append(replace(atom.args[0], values, signs) * e)
            else:
                result *= _replace_power(atom, e, values, signs)
        terms.append(result * exp(total(exponents), signs) if exponents else result)
    return total(terms)


@lru_cache(maxsize=1 << 15)
def _replace_power(atom: Atom, e: Exponent, values: Replacements, signs: Signs) -> Poly:
    new = dict(values).get(atom)
    if new is None and atom.head in ("name", "pi"):
        return product_of([(atom, e)])
    if new is None and atom.head == "sum":
        taken = signs.names.union(*(old.names | value.names for old, value in values))
        index, body = opened(atom, taken)
        low, high = (replace(limit, values, signs) for limit in atom.args[1:])
        new = summation(replace(body, values), index, low, high, signs)
    elif new is None:
        args = [replace(arg, values, signs) for arg in atom.args]
        new = args[0] if atom.head == "base" else BUILDERS[atom.head](*args, signs)
    return power(new, e, signs)
