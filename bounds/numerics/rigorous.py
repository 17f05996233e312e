"""Evaluates terms rigorously: in rationals while that is possible, and else in Arb's balls."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial, reduce
from typing import TypeAlias, TypeVar

from flint import arb, ctx, fmpq

from bounds.numerics.evaluator import ARITHMETIC, Evaluator, compared_with_zero, join_of, needs
from bounds.numerics.spectra import squared_norm
from bounds.terms import RELATIONS, Apply, Binder, Number, Symbol, Term, children
from bounds.terms.errors import Undecided, Undefined
from bounds.terms.printer import rational
from bounds.vocabulary.functions import FUNCTIONS, Ball, rational_root

Value: TypeAlias = "Fraction | Ball"
Point: TypeAlias = Mapping[str, "Term | int | Value"]
T = TypeVar("T")

NOWHERE: Point = {}
PRECISIONS = (64, 256, 1024, 4096, 16384)
LONGEST_SUM = 100_000
_TRUTHS = {False: Fraction(0), True: Fraction(1)}


class TooLarge(Undecided):
    """No precision would help."""


def ball(x: Value) -> Ball:
    return arb(fmpq(x.numerator, x.denominator)) if isinstance(x, Fraction | int) else x


def refine(compute: Callable[[], T], precisions: tuple[int, ...] = PRECISIONS) -> T:
    """Run `compute` at rising precision until it is no longer `Undecided`."""
    for precision in precisions[:-1]:
        try:
            with ctx.workprec(precision):
                return compute()
        except TooLarge:
            raise
        except Undecided:
            continue
    with ctx.workprec(precisions[-1]):
        return compute()


def holds(formula: Term, point: Point = NOWHERE) -> bool:
    return refine(lambda: truth(formula, point))


def approximate(term: Term, point: Point = NOWHERE) -> float:
    """The nearest float, give or take a rounding; a value too close to 0 to tell is 0."""

    def accurate() -> float:
        enclosure = ball(value(term, point))
        if enclosure.rel_accuracy_bits() < 53 and not abs(enclosure) < arb(2) ** -1100:
            raise Undecided(f"cannot evaluate {term} accurately")
        return float(enclosure)

    return refine(accurate)


def sides(link: Term, point: Point = NOWHERE) -> tuple[str, str]:
    """The two sides of a relation, with enough digits to tell them apart if they differ."""
    if not (isinstance(link, Apply) and link.head in RELATIONS):
        return "", ""

    def distinct() -> tuple[str, str]:
        left, right = (value(side, point) for side in link.args)
        is_accurate = all(ball(side).rel_accuracy_bits() > 100 for side in (left, right))
        pairs = [(decimal(left, digits), decimal(right, digits)) for digits in (6, 12, 24, 60)]
        apart = [pair for pair in pairs[: 3 if ctx.prec < 256 else 4] if pair[0] != pair[1]]
        if not (apart and is_accurate) and ctx.prec < 1024:
            raise Undecided("the sides need more digits")
        return (apart or pairs)[0]

    return refine(distinct, (128, 1024, PRECISIONS[-1]))


def decimal(x: Value, digits: int = 6) -> str:
    if isinstance(x, Fraction) and x.denominator == 1 and abs(x) < 10 ** max(digits, 12):
        return rational(x)
    enclosure = ball(x)
    if enclosure.contains(0):
        return "0"
    mantissa, letter, exponent = enclosure.mid().str(digits, radius=False).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}{letter}{exponent.lstrip('+')}"


def truth(formula: Term, point: Point) -> bool:
    """Whether a formula holds, at the current precision."""
    return bool(Rigorous(point)(formula) == 1)


def value(term: Term, point: Point = NOWHERE) -> Value:
    """A rational, or a finite ball at the current precision."""
    return term.value if isinstance(term, Number) else Rigorous(point)(term)


class Rigorous(Evaluator["Term | int | Value", Value]):
    """Raises `Undefined` only where that is certain, and `Undecided` wherever it is in doubt."""

    def number(self, x: Value) -> Value:
        return x

    def symbol(self, given: Term | int | Value) -> Value:
        return value(given) if isinstance(given, Term) else _settled(given)

    def negative(self, a: Value) -> Value:
        return -a

    def arithmetic(self, term: Apply, a: Value, b: Value) -> Value:
        if term.head == "/" and _related("=", b):
            raise Undefined(f"{term} divides by zero")
        return _difference(term, a, b) if term.head == "-" else _operation(term.head, a, b)

    def power(self, term: Apply, a: Value, b: Value) -> Value:
        if isinstance(b, Fraction) and b.denominator == 1 and b >= 0:
            return _integer_power(a, int(b))
        if _related("=", a):
            if _related("<", b):
                raise Undefined(f"{term} is 0 to a negative power")
            return Fraction(_related("=", b))
        if _related("<", a) and not self.is_integer(b):
            raise Undefined(f"{term} is a negative number to a power that is not an integer")
        if isinstance(b, Fraction):
            if b.denominator == 1:
                return _integer_power(a, int(b))
            if isinstance(a, Fraction) and (root := rational_root(a, b.denominator)):
                return _integer_power(root, b.numerator)
        return _settled(ball(a) ** ball(b))

    def function(self, term: Apply, args: list[Value]) -> Value:
        if not self(needs(term)):
            raise Undefined(f"{term} is undefined at {', '.join(map(decimal, args))}")
        return _operation(term.head, *args)

    def compare(self, term: Apply, a: Value, b: Value) -> Value:
        return _TRUTHS[_related(term.head, _difference(term, a, b))]

    def is_integer(self, a: Value) -> Value:
        if isinstance(a, Fraction):
            return _TRUTHS[a.denominator == 1]
        if a.contains_integer() and not a.is_integer():
            raise Undecided("too close to an integer to call")
        return _TRUTHS[a.is_integer()]

    def choose(self, test: Value, then: Term, otherwise: Term) -> Value:
        return self(then if test else otherwise)

    def fold(self, term: Binder, low: Value, high: Value) -> Value:
        if not (self.is_integer(low) and self.is_integer(high)):
            raise Undefined(f"the ends of {term} are not integers")
        are_exact = isinstance(low, Fraction) and isinstance(high, Fraction)
        if not are_exact or high - low >= LONGEST_SUM:
            raise TooLarge(f"{term} has more than {LONGEST_SUM:,} terms")
        (join, empty), (index, body) = join_of(term), term.opened()
        outer = {name: self(Symbol(name)) for name in body.names - {index.name}}
        if low <= high:
            points = (outer | {index.name: k} for k in range(int(low), int(high) + 1))
            return reduce(partial(_operation, join), (value(body, point) for point in points))
        if empty is None:
            raise Undefined(f"{term} ranges over nothing")
        return Fraction(empty)

    def operation(self, term: Apply) -> Value:
        """The norm of a matrix that is written out in rationals, which has no other closed form."""
        match term:
            case Apply("norm", (Apply("list", rows),)):
                entries = [[self(x) for x in children(row)] for row in rows]
                return _operation("sqrt", squared_norm(entries))
        return self.unknown(term)

    def unknown(self, term: Term) -> Value:
        raise TooLarge(f"cannot evaluate {term}")


def _related(relation: str, difference: Value) -> bool:
    if isinstance(difference, Fraction):
        difference = difference.numerator  # It has the same sign, and compares faster.
    if (outcome := compared_with_zero(relation, difference, difference)) is None:
        raise Undecided("the two sides are too close to call")
    return outcome


def _difference(term: Apply, a: Value, b: Value) -> Value:
    """Of the two arguments. Balls alone would not show that a term equals itself."""
    return Fraction(0) if term.args[0] == term.args[1] else _operation("-", a, b)


def _operation(head: str, *args: Value) -> Value:
    """Arithmetic or a function, where it is defined."""
    if head in ARITHMETIC:
        a, b = args
        if not (isinstance(a, Fraction) and isinstance(b, Fraction)):
            a, b = ball(a), ball(b)
        return _settled(ARITHMETIC[head](a, b))
    function = FUNCTIONS[head]
    if all(isinstance(x, Fraction) for x in args) and (exact := function.exact(*args)) is not None:
        return _settled(exact)
    balls = [ball(arg) for arg in args]
    if head in ("min", "max"):  # Keep a rational winner exact.
        for i, x in enumerate(balls):
            if all(x <= y if head == "min" else x >= y for y in balls[:i] + balls[i + 1 :]):
                return args[i]
    return _settled(function.ball(*balls))


def _bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


def _affordable(bits: int | Fraction) -> bool:
    """Long rationals give way to balls, so only a tie pays for all their digits."""
    return bool(bits <= 32 * ctx.prec)


def _settled(x: Value | int) -> Value:
    if isinstance(x, Fraction):
        return x if _affordable(_bits(x)) else ball(x)
    if isinstance(x, int):
        return Fraction(x)
    if not x.is_finite():
        raise Undecided("a value is too large to enclose")
    if x.is_exact():
        mantissa, exponent = map(int, x.man_exp())
        if _affordable(abs(exponent)):
            return mantissa * Fraction(2) ** exponent
    return x


def _integer_power(base: Value, exponent: int) -> Value:
    if exponent == 0:
        return Fraction(1)
    if isinstance(base, Fraction):
        if base in (-1, 0, 1):
            return base ** (2 + exponent % 2)
        if _affordable(abs(exponent) * (_bits(base) - 2)):
            return base**exponent
    return _settled(ball(base) ** exponent)
