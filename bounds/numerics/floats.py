"""Evaluates terms on arrays of floats. Fast and approximate: it guides searches, nothing more."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from bounds.numerics.evaluator import ARITHMETIC, Evaluator, join_of, needs
from bounds.numerics.quadrature import estimate, limits_in
from bounds.terms import TRUE, Apply, Binder, Symbol, Term, is_formula
from bounds.vocabulary.functions import FUNCTIONS, Ball

Array: TypeAlias = Any  # NumPy's floats or booleans: an array, or a scalar that broadcasts.
Columns: TypeAlias = Mapping[str, Array]  # The values of each name.

MOST_SUMMANDS = 200_000  # In one call. The points with the longest sums get NaN.
MOST_LIMITS = 400  # The same, if each is a series or an integral.
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "!=": operator.ne,
}  # fmt: skip
JOINS = {"+": np.add, "*": np.multiply, "min": np.minimum, "max": np.maximum}


def array(term: Term, env: Columns) -> Array:
    """The values, NaN where undefined. A formula gives booleans, false where it is undefined.

    The shape is that of the arrays that `term` mentions, broadcast together.
    """
    with np.errstate(all="ignore"):
        result = FloatArrays(env)(term)
    return result == 1 if is_formula(term) else result


def nearest_float(x: Fraction | Ball) -> Array:
    try:
        return np.float64(float(x))
    except OverflowError:
        return np.float64(np.inf if x > 0 else -np.inf)


class FloatArrays(Evaluator[Array, Array]):
    """An undefined formula is NaN too, so that `not` keeps it undefined."""

    def number(self, x: Fraction | Ball) -> Array:
        return nearest_float(x)

    def symbol(self, given: Array) -> Array:
        return np.asarray(given, dtype=float)

    def negative(self, a: Array) -> Array:
        return -a

    def arithmetic(self, term: Apply, a: Array, b: Array) -> Array:
        result = ARITHMETIC[term.head](a, b)
        return np.where(b == 0, np.nan, result) if term.head == "/" else result

    def power(self, term: Apply, a: Array, b: Array) -> Array:
        if np.ndim(b) == 0 and b > 0:
            return a ** float(b)
        return np.where(((a == 0) & (b < 0)) | np.isnan(a) | np.isnan(b), np.nan, a**b)

    def function(self, term: Apply, args: list[Array]) -> Array:
        result, needed = FUNCTIONS[term.head].array(*args), needs(term)
        return result if needed == TRUE else np.where(self(needed) == 1, result, np.nan)

    def compare(self, term: Apply, a: Array, b: Array) -> Array:
        return np.where(np.isnan(a) | np.isnan(b), np.nan, COMPARISONS[term.head](a, b))

    def is_integer(self, a: Array) -> Array:
        return np.where(np.isnan(a), np.nan, a == np.floor(a))

    def choose(self, test: Array, then: Term, otherwise: Term) -> Array:
        return np.where(test == 1, self(then), np.where(test == 0, self(otherwise), np.nan))

    def fold(self, term: Binder, low: Array, high: Array) -> Array:
        """The body is evaluated once, on the indices of all the points laid end to end."""
        (join, empty), (index, body) = join_of(term), term.opened()
        names = sorted(body.names - {index.name})
        low, high, *columns = np.broadcast_arrays(low, high, *(self(Symbol(x)) for x in names))
        are_integers = (low == np.floor(low)) & (high == np.floor(high))
        lengths = np.where(are_integers, np.maximum(high - low + 1, 0), np.inf).ravel()
        order = np.argsort(lengths, kind="stable")
        most = MOST_LIMITS if limits_in(body) else MOST_SUMMANDS
        chosen = order[(np.cumsum(lengths[order]) <= most) & (lengths[order] > 0)]
        counts = lengths[chosen].astype(int)
        owner, starts = np.repeat(chosen, counts), np.cumsum(counts) - counts
        env = {name: column.ravel()[owner] for name, column in zip(names, columns, strict=True)}
        env[index.name] = low.ravel()[owner] + (np.arange(len(owner)) - np.repeat(starts, counts))
        values = np.broadcast_to(FloatArrays(env)(body), owner.shape)
        totals = np.where(lengths == 0, np.nan if empty is None else empty, np.nan)
        totals[chosen] = JOINS[join].reduceat(values, starts)
        return totals.reshape(low.shape)

    def limit(self, term: Binder) -> Array:
        return estimate(term, self, array)[0]

    def unknown(self, term: Term) -> Array:
        raise ValueError(f"cannot evaluate {term} on floats")
