"""Limits, by expansion in powers of `t`, `log(t)` and exponentials as `t` grows without bound.

An expansion is an identity for all large `t`. Each remainder in it carries a new name that stands
for some bounded function of `t`, so no two remainders cancel.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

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
from bounds.algebra.trusted.signs import MINUS, PLUS, Signs
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS

T = "#t"
_T = Atom("name", label=T)
_LOG_T = Atom("log", _T.poly)
_REMAINDER = "#remainder"


class Limit(NamedTuple):
    """The limit is `value`, or if `infinite`, `value` times infinity provided that is not 0."""

    value: Poly
    infinite: bool


class _TooShort(Refused):
    """A remainder is as large as the leading term."""


@lru_cache(maxsize=1 << 10)
def limit(poly: Poly, name: str, end: Poly | None, side: int, signs: Signs) -> Limit:
    """The limit as the name falls (`side` 1) or rises (-1) to `end`, or without bound.

    `poly` must be defined near that end.
    """
    path = -side * _T.poly if end is None else end + side * normal.power(_T.poly, -1)
    for order in (1, 2, 4):
        try:
            series = _Asymptotics(name, path, signs.assuming([_T.poly > 1]), order)
            terms = series.select(series.expand(poly), 0, 1)
            if terms == ZERO:
                return Limit(ZERO, False)
            coefficient, scale = series.leading(terms)
            return Limit(coefficient, scale != ONE)
        except _TooShort:
            continue
    raise Refused("the limit is out of reach")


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
            raise Refused("the limit depends on a sign that is not known")
        return 1 if self.signs.sign(poly) == PLUS else -1

    def growth(self, scale: Poly) -> int:
        """1, 0 or -1 as a product of powers of `t`, `log(t)` and exponentials grows or not."""
        powers = dict(scale.items[0][0])
        logs = powers.pop(_LOG_T, 0)
        exponent = _LOG_T.poly * powers.pop(_T, 0) + total(a.args[0] * e for a, e in powers.items())
        if exponent == ZERO:
            return 1 if logs > 0 else -1 if logs < 0 else 0
        groups = {(dict(m).get(_T, 0), dict(m).get(_LOG_T, 0)): m for m in separate(exponent, T)}
        if max(groups) < (0, 1) or any(
            a not in (_T, _LOG_T) for a in exponent.atoms if T in a.names
        ):
            raise Refused("the growth is out of reach")
        return self.strict_sign(separate(exponent, T)[groups[max(groups)]])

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
            case head, (u,) if normal.is_recorded(atom):
                inner = self.expand(u)
                coefficient, scale = self.leading(self.select(inner, 0, 1))
                if scale == ONE:
                    return self.near(head, coefficient, inner - coefficient)
                return self.far(head, u, self.strict_sign(coefficient))
        raise Refused(f"no limit is known for {atom.head}")

    def plain(self, poly: Poly) -> Poly:
        if any(a not in (_T, _LOG_T) and a.head != "exp" for a in poly.atoms if T in a.names):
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
