"""Closed intervals with exact ends, which may be infinite. Arb does all the rounding.

Each result holds the operation's value at every point of the operands where it is defined.
"""

from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

from flint import arb, fmpq

from bounds.algebra.trusted.polynomials import Atom, Exponent, Monomial, Poly, Rational
from bounds.vocabulary.functions import FUNCTIONS, Ball

Interval: TypeAlias = tuple[Ball, Ball]
INFINITY, NOUGHT, UNIT = arb.pos_inf(), arb(0), arb(1)
EVERYTHING, NONNEGATIVE = (-INFINITY, INFINITY), (NOUGHT, INFINITY)


def down(x: Ball) -> Ball:
    return x.lower() if x.is_finite() else -INFINITY


def up(x: Ball) -> Ball:
    return x.upper() if x.is_finite() else INFINITY


def around(x: Ball | Rational) -> Interval:
    ball = arb(x)
    return down(ball), up(ball)


def meet(a: Interval, b: Interval) -> Interval:
    return max(a[0], b[0]), min(a[1], b[1])


def add(a: Interval, b: Interval) -> Interval:
    return down(a[0] + b[0]), up(a[1] + b[1])


def negate(a: Interval) -> Interval:
    return down(-a[1]), up(-a[0])


def multiply(a: Interval, b: Interval) -> Interval:
    if a[0] >= NOUGHT and b[0] >= NOUGHT:
        vanishes = a[1].is_zero() or b[1].is_zero()
        return down(a[0] * b[0]), NOUGHT if vanishes else up(a[1] * b[1])
    if a[0] < NOUGHT and a[1] <= NOUGHT:
        return negate(multiply(negate(a), b))
    if b[0] < NOUGHT and b[1] <= NOUGHT:
        return negate(multiply(a, negate(b)))
    if a[0] >= NOUGHT:
        a, b = b, a
    left, right = multiply((a[0], NOUGHT), b), multiply((NOUGHT, a[1]), b)
    return min(left[0], right[0]), max(left[1], right[1])


def magnitude(a: Interval) -> Interval:
    b = negate(a)
    return max(a[0], b[0], NOUGHT), max(a[1], b[1])


def increasing(function: Callable[[Ball], Ball], a: Interval, image: Interval) -> Interval:
    """The image of `a` under an increasing function, all of whose values lie in `image`."""
    low = down(function(a[0])) if a[0].is_finite() else image[0]
    high = up(function(a[1])) if a[1].is_finite() else image[1]
    return meet((low, high), image)


def whole_numbers(a: Interval) -> Interval:
    """The least interval around the integers of `a`."""
    return down(a[0].ceil()), up(a[1].floor())


def _reciprocal(a: Interval) -> Interval:
    if a[0] >= NOUGHT:
        return down(1 / a[1]) if a[1] > NOUGHT else NOUGHT, up(1 / a[0])
    return negate(_reciprocal(negate(a))) if a[1] <= NOUGHT else EVERYTHING


def power(a: Interval, e: Exponent) -> Interval:
    if e == 1:
        return a
    if e < 0:
        return _reciprocal(power(a, -e))
    if e.denominator > 1:
        exponent = arb(fmpq(e.numerator, e.denominator))
        return increasing(lambda x: x**exponent if x > 0 else NOUGHT, a, NONNEGATIVE)
    if e % 2:
        return increasing(lambda x: x**e, a, EVERYTHING)
    return increasing(lambda x: x**e, magnitude(a), NONNEGATIVE)


def _exp(a: Interval) -> Interval:
    return increasing(arb.exp, a, NONNEGATIVE)


def _log(a: Interval) -> Interval:
    return increasing(arb.log, a, EVERYTHING)


def apply(head: str, args: list[Interval]) -> Interval:
    match head, args:
        case "pi", []:
            return around(arb.pi())
        case "base", [a]:
            return a
        case "exp", [a]:
            return _exp(a)
        case "log", [a]:
            return _log(a)
        case "Phi", [a]:
            return increasing(FUNCTIONS["Phi"].ball, a, (NOUGHT, UNIT))
        case "abs", [a]:
            return magnitude(a)
        case "max", [a, b]:
            return max(a[0], b[0]), max(a[1], b[1])
        case "ceil", [a]:
            return increasing(arb.ceil, a, EVERYTHING)
        case "factorial", [a]:
            return increasing(lambda n: (max(n, UNIT) + 1).gamma(), a, (UNIT, INFINITY))
        case "binomial", _:
            return NONNEGATIVE
        case "^", [a, b] if a[0] >= NOUGHT:
            return _exp(multiply(b, _log(a)))
        case "^", [a, b]:
            largest = apply("^", [magnitude(a), b])[1]
            return down(-largest), largest
    return EVERYTHING


class Ranges:
    """The ranges of expressions, on a box that bounds some atoms."""

    def __init__(self, box: dict[Atom, Interval]) -> None:
        self.box = box
        self._atoms: dict[Atom, Interval] = {}
        self._monomials: dict[Monomial, Interval] = {(): (UNIT, UNIT)}

    def of(self, poly: Poly) -> Interval:
        low = high = NOUGHT
        for monomial, c in poly.terms.items():
            a = self._monomials.get(monomial) or self._of_monomial(monomial)
            low, high = (
                (low + a[0] * c, high + a[1] * c) if c > 0 else (low + a[1] * c, high + a[0] * c)
            )
        return down(low), up(high)

    def _of_monomial(self, monomial: Monomial) -> Interval:
        powers = [power(self.of_atom(atom), e) for atom, e in monomial]
        return self._monomials.setdefault(monomial, reduce(multiply, powers))

    def of_atom(self, atom: Atom) -> Interval:
        if atom not in self._atoms:
            args = [] if atom.head == "sum" else [self.of(arg) for arg in atom.args]
            self._atoms[atom] = meet(apply(atom.head, args), self.box.get(atom, EVERYTHING))
        return self._atoms[atom]


def as_rational(end: Ball) -> Rational:
    """A finite end, exactly."""
    mantissa, exponent = end.man_exp()
    return mantissa * fmpq(2) ** int(exponent)
