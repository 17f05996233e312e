"""Limits, by expansion in powers, iterated logs and exponentials of `t`, which grows without end.

An expansion is an identity for all large `t`. Each remainder in it carries a new name that stands
for some bounded function of `t`, so no two remainders cancel.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeVar

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.polynomials import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Poly,
    exponent_of,
    product_of,
    separate,
    total,
    variable,
)
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS, Signs
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS

T = "#t"
_T = Atom("name", label=T)
_LOG_T = Atom("log", _T.poly)
_LOG_LOG_T = Atom("log", _LOG_T.poly)
_REMAINDER = "#remainder"
Answer = TypeVar("Answer")


class Limit(NamedTuple):
    """The limit is `value`, or if `infinite`, `value` times infinity provided that is not 0."""

    value: Poly
    infinite: bool


class UnknownSign(Refused):
    """The answer depends on the sign of `poly`, which the facts do not show at a glance."""

    def __init__(self, poly: Poly) -> None:
        self.poly = poly


class _TooShort(Refused):
    """A remainder is as large as the leading term."""


@lru_cache(maxsize=1 << 10)
def limit(poly: Poly, name: str, end: Poly | None, side: int, signs: Signs) -> Limit:
    """The limit as the name falls (`side` 1) or rises (-1) to `end`, or without bound.

    `poly` must be defined near that end.
    """

    def value(series: _Asymptotics) -> Limit:
        coefficient, scale = series.leading(series.select(series.expand(poly), 0, 1))
        return Limit(coefficient, scale != ONE)

    return _at_some_order(value, name, end, side, signs)


@lru_cache(maxsize=1 << 10)
def is_integrable(poly: Poly, name: str, end: Poly | None, side: int, signs: Signs) -> bool:
    """Whether its size has a finite integral near that end, and so at infinity a finite sum.

    In Bertrand's scale, `1/(t*log(t)*log(log(t))^p)` has one if `p` is 2, and not if it is 1.
    """
    border = product_of([(_T, 1 if end is None else -1), (_LOG_T, 1), (_LOG_LOG_T, 1)])

    def compared(series: _Asymptotics) -> bool:
        ratio = series.expand(poly) * border
        if series.select(ratio * _LOG_LOG_T.poly, 1) == ZERO:
            return True
        coefficient, scale = series.leading(ratio)
        if series.signs.sign(coefficient) & NULL:
            raise UnknownSign(coefficient)
        if series.growth(scale) < 0:
            raise Refused("the growth is too near the border")
        return False

    return _at_some_order(compared, name, end, side, signs)


def _at_some_order(
    question: Callable[[_Asymptotics], Answer], name: str, end: Poly | None, side: int, signs: Signs
) -> Answer:
    path = -side * _T.poly if end is None else end + side * normal.power(_T.poly, -1)
    for order in (1, 2, 4):
        with suppress(_TooShort):
            return question(_Asymptotics(name, path, signs.assuming([_T.poly > 16]), order))
    raise Refused("the limit is out of reach")


def _depth(atom: Atom) -> int | None:
    """How many logs of `t` it is, if it is an iterated log."""
    if atom.head != "log":
        return 0 if atom is _T else None
    inner = _depth(atom.args[0].as_atom)
    return None if inner is None else inner + 1


def _is_exact(poly: Poly) -> bool:
    return not any(name.startswith(_REMAINDER) for name in poly.names)


class _Asymptotics:
    def __init__(self, name: str, path: Poly, signs: Signs, order: int) -> None:
        self.name, self.path, self.signs, self.order = name, path, signs, order
        self.remainders = 0

    def remainder(self, size: Poly) -> Poly:
        self.remainders += 1
        return variable(f"{_REMAINDER}{self.remainders}") * size

    def strict_sign(self, poly: Poly) -> int:
        if self.signs.sign(poly) not in (PLUS, MINUS):
            raise UnknownSign(poly)
        return 1 if self.signs.sign(poly) == PLUS else -1

    def growth(self, scale: Poly) -> int:
        """1, 0 or -1 as a product of iterated logs and growing exponentials grows or not."""
        [(monomial, _)] = self.plain(scale).items
        logs = sorted((_depth(atom) or 0, e, atom) for atom, e in monomial if atom.head != "exp")
        if len(logs) == len(monomial):
            return 0 if not logs else 1 if logs[0][1] > 0 else -1
        exponent = exponent_of(monomial) + total(Atom("log", a.poly).poly * e for _, e, a in logs)
        return self.strict_sign(self.leading(exponent)[0])

    def select(self, poly: Poly, *growths: int) -> Poly:
        groups = separate(poly, T).items()
        return total(product_of(m) * c for m, c in groups if self.growth(product_of(m)) in growths)

    def largest(self, poly: Poly) -> Monomial:
        best, *others = separate(poly, T)
        for other in others:
            if self.growth(normal.divide(product_of(other), product_of(best))) > 0:
                best = other
        return best

    def leading(self, poly: Poly) -> tuple[Poly, Poly]:
        if poly == ZERO:
            return ZERO, ONE
        best = self.largest(poly)
        if not _is_exact(coefficient := separate(poly, T)[best]):
            raise _TooShort
        return coefficient, product_of(best)

    def split(self, poly: Poly) -> tuple[Poly, Poly]:
        """`lead` and `small` with `poly = lead*(1 + small)`."""
        coefficient, scale = self.leading(poly)
        self.strict_sign(coefficient)
        lead = coefficient * scale
        return lead, normal.divide(poly - lead, lead, self.signs)

    def taylor(self, small: Poly, coefficient: Callable[[int], Fraction | Poly]) -> Poly:
        """An analytic function, given by its coefficients, of something that tends to 0."""
        terms = total(small**k * coefficient(k) for k in range(self.order + 1))
        if small == ZERO:
            return terms
        size = product_of(self.largest(small)) ** (self.order + 1)
        groups = separate(terms, T).items()
        kept = (
            product_of(m) * c
            for m, c in groups
            if self.growth(normal.divide(product_of(m), size)) > 0
        )
        return total(kept) + self.remainder(size)

    def expand(self, poly: Poly) -> Poly:
        terms = []
        for monomial, result in separate(poly, self.name).items():
            exponent = exponent_of(monomial)
            others = [self.power(self.atom(atom), e) for atom, e in monomial if atom.head != "exp"]
            growing = ONE if exponent == ZERO else self.exp(self.expand(exponent))
            terms.append(math.prod(others, start=result * growing))
        return total(terms)

    def atom(self, atom: Atom) -> Poly:
        match atom.head, atom.args:
            case "name", _:
                return self.path
            case "base", (u,):
                return self.expand(u)
            case "log", (u,):
                lead, small = self.split(self.expand(u))
                result = normal.log(lead, self.signs)
                return self.plain(result) + self.taylor(
                    small, lambda k: Fraction(-((-1) ** k), k) if k else Fraction(0)
                )
            case "^", (u, _) if u == -ONE:
                return self.remainder(ONE)
            case "abs", (u,):
                inner = self.expand(u)
                return inner if inner == ZERO else inner * self.strict_sign(self.leading(inner)[0])
            case "max", (u, v):
                gap = self.leading(self.expand(u - v))[0]
                return self.expand(u if gap == ZERO or self.strict_sign(gap) > 0 else v)
            case "indicator", (u,):
                sign = self.leading(self.expand(u))[0]
                return ONE if sign != ZERO and self.strict_sign(sign) > 0 else ZERO
            case "ceil", (u,):
                return self.expand(u) + self.remainder(ONE)
            case head, (u,) if normal.is_recorded(atom):
                inner = self.expand(u)
                coefficient, scale = self.leading(self.select(inner, 0, 1))
                if scale == ONE:
                    return self.near(head, coefficient, inner - coefficient)
                return self.far(head, u, self.strict_sign(coefficient))
        raise Refused(f"no limit is known for {atom.head}")

    def plain(self, poly: Poly) -> Poly:
        if any(_depth(a) is None and a.head != "exp" for a in poly.atoms if T in a.names):
            raise Refused("the growth is out of reach")
        return poly

    def power(self, poly: Poly, e: Exponent) -> Poly:
        if e.denominator == 1 and 0 < e <= 16:
            return poly ** int(e)
        lead, small = self.split(poly)
        return self.plain(normal.power(lead, e, self.signs)) * self.taylor(
            small,
            lambda k: math.prod((Fraction(e - i, i + 1) for i in range(k)), start=Fraction(1)),
        )

    def exp(self, poly: Poly) -> Poly:
        large = self.select(poly, 0, 1)
        if not _is_exact(large):
            raise _TooShort
        series = self.taylor(poly - large, lambda k: Fraction(1, math.factorial(k)))
        return self.plain(normal.exp(large)) * series

    def near(self, head: str, centre: Poly, small: Poly) -> Poly:
        """A function at `centre + small`, by its Taylor series."""
        if not all(self.signs.shows(need.strictly) for need in normal.domain(head, [centre])):
            raise Refused(f"the limit may be at the edge of the domain of {head}")
        derivatives = [Atom(head, _T.poly).poly]
        for _ in range(self.order):
            derivatives.append(derivative(derivatives[-1], T))
        values = [normal.rewrite(poly, {T: centre}, self.signs) for poly in derivatives]
        return self.taylor(small, lambda k: values[k] / math.factorial(k))

    def far(self, head: str, u: Poly, side: int) -> Poly:
        """A function of something that tends to `side` times infinity."""
        function = FUNCTIONS[head]
        if side < 0 and function.reflection:
            return function.reflection.offset + function.reflection.sign * self.far(head, -u, 1)
        if side < 0 or not function.asymptote:
            raise Refused(f"no limit is known for {head}")
        terms = normal.template(function.asymptote, 1)
        approximation, error = (self.expand(normal.fill(term, [u])) for term in terms)
        return approximation + self.remainder(product_of(self.largest(error)))
