"""Evaluates terms rigorously: in rationals while that is possible, and else in Arb's balls."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeAlias, TypeVar

from flint import arb, ctx, fmpq

from bounds.language.printer import rational
from bounds.terms import RELATIONS, Apply, Chain, Number, Symbol, Term
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.functions import FUNCTIONS, Ball, rational_root

Value: TypeAlias = "Fraction | Ball"
# A function in a point is called afresh at each precision.
Point: TypeAlias = Mapping[str, "Term | int | Value | Callable[[], Value]"]
T = TypeVar("T")

NOWHERE: Point = {}
PRECISIONS = (64, 256, 1024, 4096, 16384)
LONGEST_SUM = 100_000
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "=": (0,), "!=": (-1, 1)}
_PLACEHOLDERS = (Symbol("x"), Symbol("y"))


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
    match formula:
        case Chain(_, links):
            outcomes = [truth(link, point) for link in links]  # No link guards the next.
            return all(outcomes)
        case Apply("and", parts):
            return all(truth(part, point) for part in parts)
        case Apply("or", parts):
            return any(truth(part, point) for part in parts)
        case Apply("not", (part,)):
            return not truth(part, point)
        case Apply("implies", (premise, conclusion)):
            return not truth(premise, point) or truth(conclusion, point)
        case Apply("integer", (inner,)):
            return _is_integer(value(inner, point))
        case Apply(head, (left, right)) if head in RELATIONS:
            a, b = value(left, point), value(right, point)
            return _related(head, Fraction(0) if left == right else _arithmetic("-", a, b))
    raise TooLarge(f"cannot evaluate {formula}")


def _related(head: str, difference: Value) -> bool:
    # A comparison of balls is true only if it holds for every point in them.
    excluded = {-1: difference >= 0, 0: difference > 0 or difference < 0, 1: difference <= 0}
    outcomes = {sign in _SIGNS[head] for sign in (-1, 0, 1) if not excluded[sign]}
    if len(outcomes) != 1:
        raise Undecided("the two sides are too close to call")
    return outcomes.pop()


def _is_integer(x: Value) -> bool:
    if isinstance(x, Fraction):
        return x.denominator == 1
    if x.is_integer() or not x.contains_integer():
        return bool(x.is_integer())
    raise Undecided("too close to an integer to call")


def value(term: Term, point: Point = NOWHERE) -> Value:
    """A rational, or a finite ball at the current precision."""
    match term:
        case Number(number):
            return number
        case Symbol(name):
            known = point[name]
            if isinstance(known, Term):
                return value(known)
            return _settled(known() if callable(known) else known)
        case Apply(head, (left, right)) if head in ARITHMETIC:
            a, b = value(left, point), value(right, point)
            if head == "/" and _related("=", b):
                raise Undefined(f"{term} divides by zero")
            return Fraction(0) if head == "-" and left == right else _arithmetic(head, a, b)
        case Apply("neg", (inner,)):
            return -value(inner, point)
        case Apply("^", (base, exponent)):
            return _power(term, value(base, point), value(exponent, point))
        case Apply("pi"):
            return arb.pi()
        case Apply("e"):
            return arb.const_e()
        case Apply("sum", (body, Symbol(index), low, high)):
            return _sum(term, body, index, value(low, point), value(high, point), point)
        case Apply(head, args) if head in FUNCTIONS:
            return _function(term, [value(arg, point) for arg in args])
        case Apply("indicator", (event,)):
            return Fraction(truth(event, point))
        case Apply("ite", (test, then, otherwise)):
            return value(then if truth(test, point) else otherwise, point)
    raise TooLarge(f"cannot evaluate {term}")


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


def _arithmetic(head: str, a: Value, b: Value) -> Value:
    if not (isinstance(a, Fraction) and isinstance(b, Fraction)):
        a, b = ball(a), ball(b)
    return _settled(ARITHMETIC[head](a, b))


def _power(term: Term, base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Fraction) and exponent.denominator == 1 and exponent >= 0:
        return _whole_power(base, int(exponent))
    if _related("=", base):
        if _related("<", exponent):
            raise Undefined(f"{term} is 0 to a negative power")
        return Fraction(_related("=", exponent))
    if _related("<", base) and not _is_integer(exponent):
        raise Undefined(f"{term} is a negative number to a power that is not an integer")
    if isinstance(exponent, Fraction):
        if exponent.denominator == 1:
            return _whole_power(base, int(exponent))
        if isinstance(base, Fraction) and (root := rational_root(base, exponent.denominator)):
            return _whole_power(root, exponent.numerator)
    return _settled(ball(base) ** ball(exponent))


def _whole_power(base: Value, exponent: int) -> Value:
    if exponent == 0:
        return Fraction(1)
    if isinstance(base, Fraction):
        if base in (-1, 0, 1):
            return base ** (2 + exponent % 2)
        if _affordable(abs(exponent) * (_bits(base) - 2)):
            return base**exponent
    return _settled(ball(base) ** exponent)


def _sum(term: Term, body: Term, index: str, low: Value, high: Value, point: Point) -> Value:
    if not (_is_integer(low) and _is_integer(high)):
        raise Undefined(f"the ends of {term} are not integers")
    if not (isinstance(low, Fraction) and isinstance(high, Fraction)) or high - low >= LONGEST_SUM:
        raise TooLarge(f"{term} has more than {LONGEST_SUM:,} terms")
    inner = {name: value(Symbol(name), point) for name in body.names - {index}}
    total: Value = Fraction(0)
    for inner[index] in range(int(low), int(high) + 1):
        total = _arithmetic("+", total, value(body, inner))
    return total


def _function(term: Apply, args: list[Value]) -> Value:
    function = FUNCTIONS[term.head]
    needed = function.domain(*_PLACEHOLDERS[: len(args)])
    if not truth(needed, dict(zip("xy", args, strict=False))):
        raise Undefined(f"{term} is undefined at {', '.join(map(decimal, args))}")
    if term.head in ("min", "max"):  # Keep a rational winner exact.
        for candidate in args:
            others = (ball(other) for other in args if other is not candidate)
            beats = operator.le if term.head == "min" else operator.ge
            if all(beats(ball(candidate), other) for other in others):
                return candidate
    if all(isinstance(arg, Fraction) for arg in args):
        exact = function.exact(*args)
        if exact is not None:
            return _settled(exact)
    elif term.head == "binomial" and not 0 <= ball(args[1]) <= ball(args[0]):
        raise Undecided(f"the arguments of {term} are too large")
    return _settled(function.ball(*map(ball, args)))
