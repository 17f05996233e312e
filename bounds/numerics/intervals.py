"""Closed intervals with exact ends, which may be infinite. Arb does all the rounding.

Each result holds the operation's value at every point of the operands where it is defined.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, reduce
from math import inf, nextafter
from typing import NamedTuple

from flint import arb, ctx, fmpq

from bounds.numerics.evaluator import Evaluator, compared_with_zero
from bounds.numerics.rigorous import ball, value
from bounds.terms import Apply, Operand, Term, as_term, is_formula
from bounds.vocabulary.functions import FUNCTIONS, Ball


class Interval(NamedTuple):
    low: Ball
    high: Ball

    @property
    def floats(self) -> tuple[float, float]:
        """The ends, rounded outwards."""
        low, high = map(float, self)
        low = low if arb(low) <= self.low else nextafter(low, -inf)
        return low, high if arb(high) >= self.high else nextafter(high, inf)


INFINITY, NOUGHT, UNIT = arb.pos_inf(), arb(0), arb(1)
EVERYTHING, NONNEGATIVE = Interval(-INFINITY, INFINITY), Interval(NOUGHT, INFINITY)
_TRUTHS = {
    True: Interval(UNIT, UNIT),
    False: Interval(NOUGHT, NOUGHT),
    None: Interval(NOUGHT, UNIT),
}


def between(low: Ball, high: Ball) -> Interval:
    """From the least point of one ball to the greatest of another."""
    return Interval(
        low.lower() if low.is_finite() else EVERYTHING.low,
        high.upper() if high.is_finite() else EVERYTHING.high,
    )


def around(x: Ball) -> Interval:
    return between(x, x)


def meet(a: Interval, b: Interval) -> Interval:
    return Interval(max(a.low, b.low), min(a.high, b.high))


def hull(a: Interval, b: Interval) -> Interval:
    return Interval(min(a.low, b.low), max(a.high, b.high))


def add(a: Interval, b: Interval) -> Interval:
    return between(a.low + b.low, a.high + b.high)


def negate(a: Interval) -> Interval:
    return between(-a.high, -a.low)


def multiply(a: Interval, b: Interval) -> Interval:
    if a.low >= NOUGHT and b.low >= NOUGHT:
        vanishes = a.high.is_zero() or b.high.is_zero()
        return between(a.low * b.low, NOUGHT if vanishes else a.high * b.high)
    if a.low < NOUGHT and a.high <= NOUGHT:
        return negate(multiply(negate(a), b))
    if b.low < NOUGHT and b.high <= NOUGHT:
        return negate(multiply(a, negate(b)))
    if a.low >= NOUGHT:
        a, b = b, a
    return hull(multiply(Interval(a.low, NOUGHT), b), multiply(Interval(NOUGHT, a.high), b))


def reciprocal(a: Interval) -> Interval:
    if a.low >= NOUGHT:
        return between(1 / a.high if a.high > NOUGHT else NOUGHT, 1 / a.low)
    return negate(reciprocal(negate(a))) if a.high <= NOUGHT else EVERYTHING


def magnitude(a: Interval) -> Interval:
    b = negate(a)
    return Interval(max(a.low, b.low, NOUGHT), max(a.high, b.high))


def integers(a: Interval) -> Interval:
    """The least interval around the integers of `a`."""
    return between(a.low.ceil(), a.high.floor())


def _monotone(function: Callable[[Ball], Ball], a: Interval, direction: int = 1) -> Interval:
    """The image under a function that rises or falls. An infinite end gives no bound."""
    first = function(a.low) if a.low.is_finite() else INFINITY
    last = function(a.high) if a.high.is_finite() else INFINITY
    return between(first, last) if direction > 0 else between(last, first)


def power(a: Interval, exponent: int | Fraction | fmpq) -> Interval:
    if exponent == 1:
        return a
    if exponent < 0:
        return reciprocal(power(a, -exponent))
    top, bottom = int(exponent.numerator), int(exponent.denominator)
    if bottom > 1:
        fraction = arb(fmpq(top, bottom))
        return meet(_monotone(lambda x: x**fraction if x > 0 else NOUGHT, a), NONNEGATIVE)
    if top % 2:
        return _monotone(lambda x: x**top, a)
    return meet(_monotone(lambda x: x**top, magnitude(a)), NONNEGATIVE)


def real_power(base: Interval, exponent: Interval) -> Interval:
    size = image("exp", [multiply(exponent, image("log", [magnitude(base)]))])
    return size if base.low >= NOUGHT else hull(size, negate(size))


def image(head: str, args: list[Interval]) -> Interval:
    """Under a function of the vocabulary."""
    if head in ("min", "max"):
        best = min if head == "min" else max
        return Interval(best(a.low for a in args), best(a.high for a in args))
    values, pieces = _shape(head)
    found = _by_pieces(head, args[0], pieces) if pieces else _by_ball(head, *args)
    return meet(found, values)


def _by_ball(head: str, *args: Interval) -> Interval:
    if not all(end.is_finite() for a in args for end in a):
        return EVERYTHING
    return around(FUNCTIONS[head].ball(*(a.low.union(a.high) for a in args)))


def _by_pieces(head: str, a: Interval, pieces: list[tuple[Interval, int]]) -> Interval:
    """From left to right: by the ends on each monotone piece, and by a ball on each gap."""
    parts, reached = [], a.low
    for piece, direction in pieces:
        part = meet(a, piece)
        if part.low <= part.high:
            if reached < part.low:
                parts.append(_by_ball(head, Interval(reached, part.low)))
            parts.append(_monotone(FUNCTIONS[head].ball, part, direction))
            reached = max(reached, part.high)
    if reached < a.high or not parts:
        parts.append(_by_ball(head, Interval(reached, a.high)))
    return reduce(hull, parts)


@cache
def _shape(head: str) -> tuple[Interval, list[tuple[Interval, int]]]:
    """A function's range, rounded outwards, and its monotone pieces, rounded inwards."""

    def end(x: Operand | None) -> Interval:
        return EVERYTHING if x is None else around(ball(value(as_term(x))))

    function, pieces = FUNCTIONS[head], []
    with ctx.workprec(256):
        for piece in function.monotone:
            low = EVERYTHING.low if piece.low is None else end(piece.low).high
            high = EVERYTHING.high if piece.high is None else end(piece.high).low
            pieces.append((Interval(low, high), piece.direction))
        return Interval(end(function.range.low).low, end(function.range.high).high), pieces


def enclosure(term: Term, box: Mapping[str, Interval]) -> Interval:
    """An interval that holds the term, wherever it is defined and each name is in its interval."""
    return Intervals(box)(term)


def truth_on(formula: Term, box: Mapping[str, Interval]) -> bool | None:
    """The truth of a formula wherever it is defined, if intervals settle it."""
    low, high = enclosure(formula, box)
    return bool(low == 1) if low == high else None


class Intervals(Evaluator[Interval, Interval]):
    def compute(self, term: Term) -> Interval:
        if term.names or is_formula(term):
            return super().compute(term)
        return self.number(value(term))  # Rationals cancel, where intervals would widen.

    def number(self, x: Fraction | Ball) -> Interval:
        return around(ball(x))

    def symbol(self, given: Interval) -> Interval:
        return given

    def negative(self, a: Interval) -> Interval:
        return negate(a)

    def arithmetic(self, term: Apply, a: Interval, b: Interval) -> Interval:
        if term.head in ("+", "-"):
            return add(a, b if term.head == "+" else negate(b))
        return multiply(a, b if term.head == "*" else reciprocal(b))

    def power(self, term: Apply, a: Interval, b: Interval) -> Interval:
        exponent = None if term.args[1].names else value(term.args[1])
        return power(a, exponent) if isinstance(exponent, Fraction) else real_power(a, b)

    def function(self, term: Apply, args: list[Interval]) -> Interval:
        return image(term.head, args)

    def compare(self, term: Apply, a: Interval, b: Interval) -> Interval:
        return _TRUTHS[compared_with_zero(term.head, *add(a, negate(b)))]

    def is_integer(self, a: Interval) -> Interval:
        low, high = integers(a)
        return _TRUTHS[False if low > high else None]

    def choose(self, test: Interval, then: Term, otherwise: Term) -> Interval:
        if test.low == test.high:
            return self(then if test.low == 1 else otherwise)
        return hull(self(then), self(otherwise))

    def unknown(self, term: Term) -> Interval:
        return _TRUTHS[None] if is_formula(term) else EVERYTHING
