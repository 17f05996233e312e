"""Evaluates terms on arrays of floats, each with a running bound on its rounding error."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from bounds.numerics.evaluator import Evaluator, needs
from bounds.numerics.floats import COMPARISONS, Array, FloatArrays, array, nearest_float
from bounds.numerics.quadrature import estimate
from bounds.numerics.rigorous import LONGEST_SUM
from bounds.terms import TRUE, Apply, Binder, Number, Symbol, Term, cached, heads
from bounds.vocabulary.functions import FUNCTIONS, Ball

Rounded: TypeAlias = tuple[Array, Array]  # Values, and bounds on their errors.

ROUNDING = 5e-16
UNDERFLOW = 1e-300
_EXACT = ("abs", "min", "max", "ceil", "floor")  # They round nothing.
_SELF_CHECKING = ("log", "sqrt")  # Outside their domains they are not finite.


def rounded(x: Array, error: Array = 0.0) -> Rounded:
    """With the error of one more rounding."""
    return x, error + ROUNDING * abs(x) + UNDERFLOW


class RoundedFloats(Evaluator[Array, Rounded]):
    """Where a term is undefined or overflows, its value or its error is not finite."""

    def number(self, x: Fraction | Ball) -> Rounded:
        near = nearest_float(x)
        return (near, 0.0) if isinstance(x, Fraction) and x == float(near) else rounded(near)

    def symbol(self, given: Array) -> Rounded:
        return given, 0.0

    def negative(self, a: Rounded) -> Rounded:
        return -a[0], a[1]

    def arithmetic(self, term: Apply, a: Rounded, b: Rounded) -> Rounded:
        (x, dx), (y, dy) = a, b
        if term.head == "*":
            return rounded(x * y, (abs(x) + dx) * dy + abs(y) * dx)
        if term.head == "/":
            ratio = x / y
            return rounded(ratio, (dx + abs(ratio) * dy) / np.maximum(abs(y) - dy, 0))
        return rounded(x + y if term.head == "+" else x - y, dx + dy)

    def power(self, term: Apply, a: Rounded, b: Rounded) -> Rounded:
        (x, dx), (y, dy) = a, b
        result, size = x**y, abs(x)
        above, below = (size + dx) ** y, np.maximum(size - dx, 0) ** y
        moved = np.maximum(abs(above - abs(result)), abs(below - abs(result)))
        return rounded(result, moved + abs(result * np.log(size + UNDERFLOW)) * dy)

    def function(self, term: Apply, args: list[Rounded]) -> Rounded:
        """Each argument is moved by its error, both ways, unless it can only be an integer."""
        function, values = FUNCTIONS[term.head].array, [x for x, _ in args]
        result, error = function(*values), 0.0
        if term.head not in _SELF_CHECKING and (needed := needs(term)) != TRUE:
            result = np.where(self(needed)[0], result, np.nan)
        if _needs_integers(term.head):
            return rounded(result, 1e-11 * abs(result))
        for i, (x, dx) in enumerate(args):
            above, below = (function(*values[:i], y, *values[i + 1 :]) for y in (x + dx, x - dx))
            error = error + np.maximum(abs(above - result), abs(below - result))
        return (result, error) if term.head in _EXACT else rounded(result, 4 * error)

    def compare(self, term: Apply, a: Rounded, b: Rounded) -> Rounded:
        (x, dx), (y, dy) = a, b
        is_clear = (abs(x - y) > dx + dy) | ((x == y) & (dx + dy == 0))
        return 1.0 * COMPARISONS[term.head](x, y), np.where(is_clear, 0.0, 1.0)

    def is_integer(self, a: Rounded) -> Rounded:
        x, dx = a
        distance = abs(x - np.round(x))
        return 1.0 * (distance == 0), np.where((distance > dx) | (distance + dx == 0), 0.0, 1.0)

    def choose(self, test: Rounded, then: Term, otherwise: Term) -> Rounded:
        (holds, doubt), (x, dx), (y, dy) = test, self(then), self(otherwise)
        error = np.where(doubt == 0, np.where(holds, dx, dy), abs(x - y) + dx + dy)
        return np.where(holds, x, y), error

    def fold(self, term: Binder, low: Rounded, high: Rounded) -> Rounded:
        """Here the error is an estimate, not a bound."""
        (first, _), (last, _) = low, high
        is_shared = isinstance(term.limits[0], Number) and term.body.names == {term.index.name}
        if term.head == "sum" and is_shared:
            totals, sizes = _partial_sums(term.body, term.index.name, int(first))
            count = np.maximum(last - first + 1, 0)
            row = np.where(count < len(totals), count, 0).astype(int)
            return rounded(np.where(row == count, totals[row], np.nan), 1e-13 * sizes[row])
        # Rows share the work evenly, so a row on its own may have a long sum.
        last = np.where(last - first < max(LONGEST_SUM / np.size(last), 40), last, np.nan)
        result = FloatArrays(self.point).fold(term, first, last)
        return rounded(result, 1e-12 * abs(result))

    def limit(self, term: Binder) -> Rounded:
        return estimate(term, lambda part: self(part)[0], array)

    def unknown(self, term: Term) -> Rounded:
        raise ValueError(f"cannot evaluate {term} on floats")


@cached
def _needs_integers(head: str) -> bool:
    function = FUNCTIONS[head]
    return "integer" in heads(function.domain(*map(Symbol, function.parameters)))


@lru_cache(maxsize=16)
def _partial_sums(body: Term, index: str, first: int) -> tuple[Array, Array]:
    """Of the body, and of its absolute value."""
    summands = array(body, {index: np.arange(first, first + LONGEST_SUM - 1)})
    return np.cumsum(np.append(0, summands)), np.cumsum(np.append(0, abs(summands)))
