"""Closed terms as exact numbers: arithmetic that folds rationals, and comparisons that see ties."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from flint import arb, fmpq

from bounds.numerics.rigorous import Value, refine, value
from bounds.numerics.surds import vanishes
from bounds.terms import ONE, ZERO, Number, Term
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions import Ball

Real: TypeAlias = Ball  # Or flint's rational `fmpq`, which mixes with balls as `Fraction` does not.

MINUS_ONE: Term = Number(-1)


def real(term: Term) -> Real:
    return as_real(value(term))


def as_real(x: Value) -> Real:
    return fmpq(x.numerator, x.denominator) if isinstance(x, Fraction) else x


def as_value(x: Real) -> Value:
    return x if isinstance(x, arb) else Fraction(int(x.numerator), int(x.denominator))


def fold(term: Term) -> Term:
    """A number, if the closed term is plainly rational."""
    x = value(term)
    return Number(x) if isinstance(x, Fraction) else term


def plus(a: Term, b: Term) -> Term:
    if isinstance(a, Number) and isinstance(b, Number):
        return Number(a.value + b.value)
    return b if a == ZERO else a if b == ZERO else a + b


def minus(a: Term, b: Term) -> Term:
    return ZERO if a == b else plus(a, times(MINUS_ONE, b))


def times(a: Term, b: Term) -> Term:
    if isinstance(a, Number) and isinstance(b, Number):
        return Number(a.value * b.value)
    return ZERO if ZERO in (a, b) else b if a == ONE else a if b == ONE else a * b


def over(a: Term, b: Term) -> Term:
    if isinstance(b, Number):
        return times(a, Number(1 / b.value))
    return ONE if a == b else ZERO if a == ZERO else a / b


def sign(term: Term) -> int:
    if isinstance(term, Number):
        return (term.value > 0) - (term.value < 0)
    return _irrational_sign(term)


@lru_cache(1024)
def _irrational_sign(term: Term) -> int:
    def attempt() -> int:
        x = value(term)
        if x > 0 or x < 0:
            return 1 if x > 0 else -1
        if vanishes(term):
            return 0
        raise Undecided(f"{term} is too close to 0 to call")

    return refine(attempt, (64, 256, 2048))


def compare(a: Term, b: Term) -> int:
    return sign(minus(a, b))


def floor(term: Term) -> int:
    if isinstance(term, Number):
        return term.value // 1
    near = refine(lambda: _near_integer(term))
    return near - (compare(term, Number(near)) < 0)


def _near_integer(term: Term) -> int:
    x = value(term)
    if isinstance(x, Fraction):
        return round(x)
    if not x.rad() < 0.25:
        raise Undecided(f"{term} is too large to round")
    return int((x + 0.5).mid().floor().unique_fmpz())
