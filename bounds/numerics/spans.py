"""Interval arithmetic on terms, with ends that may be infinite."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import inf, nextafter
from typing import NamedTuple

from flint import arb

from bounds.numerics.constants import INFINITY
from bounds.numerics.rigorous import ball, value
from bounds.terms import Apply, Symbol, Term, call
from bounds.vocabulary.functions import FUNCTIONS, Ball

_LIMITS = {  # Of each monotone function, at the two ends of the line.
    "exp": (0, INFINITY), "log": (-INFINITY, INFINITY), "sqrt": (0, INFINITY),
    "floor": (-INFINITY, INFINITY), "ceil": (-INFINITY, INFINITY), "sinh": (-INFINITY, INFINITY),
    "cosh": (INFINITY, INFINITY), "tanh": (-1, 1), "erf": (-1, 1), "erfc": (2, 0), "Phi": (0, 1),
}  # fmt: skip


class Span(NamedTuple):
    """A closed interval. Each end is an exact ball."""

    low: Ball
    high: Ball

    @staticmethod
    def around(*points: Ball) -> Span:
        if any(point.is_nan() for point in points):
            return EVERYTHING
        return Span(min(x.lower() for x in points), max(x.upper() for x in points))

    def mapped(self, monotone: Callable[[Ball], Ball]) -> Span:
        return Span.around(monotone(self.low), monotone(self.high))

    @property
    def floats(self) -> tuple[float, float]:
        """The ends, rounded outwards."""
        low, high = map(float, self)
        low = low if arb(low) <= self.low else nextafter(low, -inf)
        return low, high if arb(high) >= self.high else nextafter(high, inf)

    @property
    def size(self) -> Span:
        """The span of the absolute value."""
        return Span.around(max(self.low, -self.high, arb(0)), max(self.high, -self.low))


EVERYTHING = Span(-INFINITY, INFINITY)


def span(term: Term, spans: Mapping[str, Span]) -> Span:
    """An interval that holds the term, wherever it is defined and each name is in its span."""
    if not term.names:
        return Span.around(ball(value(term)))
    match term:
        case Symbol(name):
            return spans[name]
        case Apply("+", (a, b)):
            left, right = span(a, spans), span(b, spans)
            return Span.around(left.low + right.low, left.high + right.high)
        case Apply("-", (a, b)):
            return span(a + -b, spans)
        case Apply("neg", (a,)):
            return span(a, spans).mapped(lambda x: -x)
        case Apply("*", (a, b)):
            return _product(span(a, spans), span(b, spans))
        case Apply("/", (a, b)):
            return _product(span(a, spans), _reciprocal(span(b, spans)))
        case Apply("^", (a, b)):
            return _power(a, b, spans)
        case Apply("abs", (a,)):
            return span(a, spans).size
        case Apply("max" | "min" as head, args):
            choose = max if head == "max" else min
            return Span(*map(choose, zip(*(span(arg, spans) for arg in args), strict=True)))
        case Apply(head, (a,)) if head in _LIMITS:
            inner = span(a, spans)
            return (inner.size if head == "cosh" else inner).mapped(lambda x: _monotone(head, x))
    return EVERYTHING


def decide(event: Term, spans: Mapping[str, Span]) -> bool | None:
    """The truth of an event wherever it is defined, if the spans settle it."""
    match event:
        case Apply("and" | "or" as head, parts):
            outcomes = {decide(part, spans) for part in parts}
            decisive = head == "or"
            return decisive if decisive in outcomes else None if None in outcomes else not decisive
        case Apply(">" | ">=" | "<" | "<=" as head, (left, right)):
            low, high = span(left - right if head[0] == ">" else right - left, spans)
            surely, never = (low >= 0, high < 0) if "=" in head else (low > 0, high <= 0)
            return True if surely else False if never else None
    return None


def _monotone(head: str, x: Ball) -> Ball:
    if not x.is_finite() or (head in ("log", "sqrt") and x <= 0):
        return arb(_LIMITS[head][bool(x > 0)])
    return FUNCTIONS[head].ball(x)


def _product(a: Span, b: Span) -> Span:
    return Span.around(*(arb(0) if x == 0 or y == 0 else x * y for x in a for y in b))


def _reciprocal(a: Span) -> Span:
    if a.low <= 0 <= a.high and (a.low == 0) == (a.high == 0):
        return EVERYTHING
    return a.mapped(lambda x: 1 / x if x != 0 else INFINITY if a.high > 0 else -INFINITY)


def _power(base: Term, exponent: Term, spans: Mapping[str, Span]) -> Span:
    inner = span(base, spans)
    power = None if exponent.names else value(exponent)
    if not (isinstance(power, Fraction) and power):
        return (
            span(call("exp", exponent * call("log", base)), spans) if inner.low > 0 else EVERYTHING
        )

    def raised(x: Ball) -> Ball:
        size = abs(x) ** ball(abs(power)) if x.is_finite() and x != 0 else abs(x)
        return -size if x < 0 else size

    odd = power.denominator == 1 and power.numerator % 2
    result = (inner if odd else inner.size).mapped(raised)
    return result if power > 0 else _reciprocal(result)
