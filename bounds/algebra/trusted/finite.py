"""Evaluates terms exactly in a finite model, which gives values to tables, vectors and matrices.

A number is a rational, or else a closed term that is defined. So a tie between irrationals, such
as a recurrence leaves behind, can still be decided.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from bounds.language.sorts import sort_of
from bounds.numerics.constants import compare, floor
from bounds.numerics.evaluator import ARITHMETIC, Evaluator, compared_with_zero, join_of, needs
from bounds.numerics.rigorous import LONGEST_SUM, TooLarge, refine, value
from bounds.numerics.spectra import squared_norm
from bounds.terms import ZERO, Apply, Binder, Lambda, Number, Sort, Symbol, Term, as_term, call
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.functions import Ball

ExactValue: TypeAlias = Any  # A `Fraction`, a closed `Term`, or a NumPy array of these.

RANKS = {Sort.VECTOR: 1, Sort.MATRIX: 2}
MOST_BITS = 8192  # Arithmetic on a longer rational is left to balls.
_ZERO, _ONE = Fraction(0), Fraction(1)


@dataclass
class Table:
    """The listed entries of a table or an unknown function, by their arguments.

    Any other is `default` at its arguments: times the first unit vector, or the identity, if the
    entries are vectors or matrices. With no default it is 0.
    """

    entries: dict[tuple[Term, ...], ExactValue] = field(default_factory=dict)
    default: Lambda | None = None


@dataclass(frozen=True)
class FiniteModel:
    values: Mapping[str, ExactValue | Table]
    dimension: int = 1


def written(x: ExactValue) -> Term:
    """A vector is a list, and a matrix is a list of its rows."""
    return Apply("list", map(written, x)) if isinstance(x, np.ndarray) else as_term(x)


def closed(term: Term) -> ExactValue:
    """The value of a closed term about numbers. Raises unless it is defined."""
    x = refine(lambda: value(term), (64, 512))
    return x if isinstance(x, Fraction) else term


def order(a: ExactValue, b: ExactValue = _ZERO) -> int:
    """The sign of `a - b`."""
    if isinstance(a, Term) or isinstance(b, Term):
        return compare(as_term(a), as_term(b))
    return int(a > b) - int(a < b)


def are_equal(a: ExactValue, b: ExactValue) -> bool:
    return not any(order(x, y) for x, y in np.broadcast(np.asarray(a), np.asarray(b)))


def unit(rank: int, dimension: int) -> ExactValue:
    """The number 1, the first unit vector or the identity."""
    if rank == 2:
        return np.eye(dimension, dtype=int) * _ONE
    return np.eye(1, dimension, dtype=int)[0] * _ONE if rank else _ONE


def _joined(head: str, values: Sequence[ExactValue]) -> ExactValue:
    """By halves, which keeps a closed term shallow."""
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    a, b = _joined(head, values[:half]), _joined(head, values[half:])
    if head in ARITHMETIC:
        return combined(head, a, b)
    return a if (order(a, b) <= 0) == (head == "min") else b


def combined(head: str, a: ExactValue, b: ExactValue) -> ExactValue:
    """Entry by entry. A divisor is not 0."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.frompyfunc(lambda x, y: combined(head, x, y), 2, 1)(a, b)
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        x = ARITHMETIC[head](a, b)
        return x if max(x.as_integer_ratio(), key=abs).bit_length() <= MOST_BITS else Number(x)
    match head, a, b:
        case ("*" | "/", 0, _) | ("*", _, 0):
            return _ZERO
        case ("+", 0, x) | ("+" | "-", x, 0) | ("*", 1, x) | ("*" | "/", x, 1):
            return x
    return ARITHMETIC[head](a, b)


def _dot(x: ExactValue, y: ExactValue) -> ExactValue:
    return _joined("+", combined("*", x, y))


def _product(matrix: ExactValue, other: ExactValue) -> ExactValue:
    return np.array([_joined("+", [*map(combined, "*" * len(row), row, other)]) for row in matrix])


def _absolute(x: ExactValue) -> ExactValue:
    return -x if order(x) < 0 else x


def _root(x: ExactValue) -> ExactValue:
    if (sign := order(x)) < 0:
        raise Undefined("the square root of a negative number")
    return closed(call("sqrt", x)) if sign else _ZERO


def _operator_norm(matrix: ExactValue) -> ExactValue:
    if not all(isinstance(x, Fraction) for x in matrix.flat):
        raise TooLarge("cannot find the norm of a matrix with irrational entries")
    square = squared_norm(matrix)
    return _root(square) if isinstance(square, Fraction) else call("norm", written(matrix))


def _cleared(row: ExactValue, pivot: ExactValue, column: int) -> ExactValue:
    """The row, less the multiple of the pivot's row that clears this column."""
    if (factor := combined("/", row[column], pivot[column])) == 0:
        return row
    cleared = combined("-", row, combined("*", factor, pivot))
    cleared[column] = _ZERO
    return cleared


def _eliminated(matrix: ExactValue) -> tuple[ExactValue, ExactValue]:
    """By Gauss and Jordan: the determinant, and the inverse unless that is 0."""
    size, determinant = len(matrix), _ONE
    rows = list(np.hstack([matrix, unit(2, size)]))
    for i in range(size):
        if (j := next((j for j in range(i, size) if order(rows[j][i])), None)) is None:
            return _ZERO, None
        rows[i], rows[j] = rows[j], rows[i]
        determinant = combined("*", determinant, rows[i][i] if i == j else -rows[i][i])
        rows = [row if k == i else _cleared(row, rows[i], i) for k, row in enumerate(rows)]
    return determinant, np.array([combined("/", x[size:], x[i]) for i, x in enumerate(rows)])


def is_positive(matrix: ExactValue, *, definite: bool) -> bool:
    """Whether it is symmetric and positive definite, or semidefinite. By Schur complements."""
    if not are_equal(matrix, matrix.T):
        return False
    rows = list(matrix)
    for i in range(len(rows)):
        if (sign := order(rows[i][i])) > 0:
            rows[i + 1 :] = [_cleared(row, rows[i], i) for row in rows[i + 1 :]]
        elif sign < 0 or definite or not are_equal(rows[i], _ZERO):
            return False
    return True


class ExactValues(Evaluator[ExactValue, ExactValue]):
    """Raises `Undefined` only where that is certain, and `Undecided` wherever it is in doubt."""

    def __init__(self, model: FiniteModel) -> None:
        super().__init__(model.values)
        self.dimension = model.dimension

    def compute(self, term: Term) -> ExactValue:
        is_constant = isinstance(term, Apply) and term.head in ("pi", "e")
        return term if is_constant else super().compute(term)

    def number(self, x: Fraction | Ball) -> ExactValue:
        return x

    def symbol(self, given: ExactValue) -> ExactValue:
        return given

    def negative(self, a: ExactValue) -> ExactValue:
        return -a

    def arithmetic(self, term: Apply, a: ExactValue, b: ExactValue) -> ExactValue:
        if term.head == "/" and not order(b):
            raise Undefined(f"{term} divides by zero")
        if term.head == "*" and isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
            return _product(a, b)
        return combined(term.head, a, b)

    def power(self, term: Apply, a: ExactValue, b: ExactValue) -> ExactValue:
        match a, b:
            case Apply("sqrt", (Number(square),)), 2:
                return square
        return closed(call("^", a, b))

    def function(self, term: Apply, args: list[ExactValue]) -> ExactValue:
        if not self(needs(term)):
            raise Undefined(f"{term} is undefined")
        match term.head:
            case "min" | "max":
                return _joined(term.head, args)
            case "abs":
                return _absolute(*args)
            case "sqrt":
                return _root(*args)
        return closed(call(term.head, *args))

    def compare(self, term: Apply, a: ExactValue, b: ExactValue) -> ExactValue:
        if not isinstance(a, np.ndarray):
            sign = order(a, b)
            return Fraction(bool(compared_with_zero(term.head, sign, sign)))
        if term.head in ("=", "!="):
            return Fraction(are_equal(a, b) == (term.head == "="))
        small, large = {"<=": (a, b), ">=": (b, a)}[term.head]
        return Fraction(is_positive(combined("-", large, small), definite=False))

    def is_integer(self, a: ExactValue) -> ExactValue:
        return Fraction(not order(a, Fraction(floor(as_term(a)))))

    def integer(self, a: ExactValue) -> int:
        if not self.is_integer(a):
            raise Undefined(f"{a} is not an integer")
        return floor(as_term(a))

    def choose(self, test: ExactValue, then: Term, otherwise: Term) -> ExactValue:
        return self(then if test else otherwise)

    def fold(self, term: Binder, low: ExactValue, high: ExactValue) -> ExactValue:
        (join, empty), first, last = join_of(term), self.integer(low), self.integer(high)
        if last - first >= LONGEST_SUM:
            raise TooLarge(f"{term} has more than {LONGEST_SUM:,} terms")
        if first <= last:
            indices = map(Fraction, range(first, last + 1))
            return _joined(join, [self.within(term, k)(term.body) for k in indices])
        if empty is None:
            raise Undefined(f"{term} ranges over nothing")
        return empty * unit(RANKS.get(sort_of(term), 0), self.dimension)

    def key(self, term: Apply) -> tuple[Term, ...]:
        """The arguments of an entry, as they are listed if it is."""
        name, *args = term.args
        assert isinstance(name, Symbol)
        if term.head == "at":
            return tuple(Number(self.integer(self(index))) for index in args)
        asked = tuple(written(self(arg)) for arg in args)
        listed = self.point[name.name].entries
        return next((key for key in listed if all(map(_are_same, key, asked))), asked)

    def entry(self, term: Apply) -> ExactValue:
        name, key = term.args[0], self.key(term)
        assert isinstance(name, Symbol)
        table = self.point[name.name]
        if key in table.entries:
            return table.entries[key]
        size = closed(table.default(*key) if table.default else ZERO)
        return combined("*", size, unit(RANKS.get(name.sort, 0), self.dimension))

    def operation(self, term: Apply) -> ExactValue:
        match term.head, [self(arg) for arg in term.args]:
            case "dot", [x, y]:
                return _dot(x, y)
            case "norm", [x] if x.ndim == 1:
                return _root(_dot(x, x))
            case "norm", [A]:
                return _operator_norm(A)
            case "norm_1" | "norm_inf" as head, [x]:
                return _joined("+" if head == "norm_1" else "max", [*map(_absolute, x)])
            case "norm_by", [x, V]:
                return _root(_dot(x, _product(V, x)))
            case "dim", _:
                return Fraction(self.dimension)
            case "outer", [x, y]:
                return combined("*", x[:, None], y)
            case "transpose", [A]:
                return A.T
            case "inverse", [A]:
                if (inverse := _eliminated(A)[1]) is None:
                    raise Undefined(f"{term} is the inverse of a singular matrix")
                return inverse
            case "det", [A]:
                return _eliminated(A)[0]
            case "trace", [A]:
                return _joined("+", A.diagonal())
            case "identity", []:
                return unit(2, self.dimension)
        return self.unknown(term)

    def unknown(self, term: Term) -> ExactValue:
        match term:
            case Apply("in", (Symbol(name), Apply("PositiveDefinite"))):
                matrices = [self.point[name]]
                if isinstance(table := matrices[0], Table):
                    if not table.default or table.default.body.names:
                        raise Undecided(f"{name} needs a constant default")
                    matrices = [*table.entries.values(), np.array([[closed(table.default.body)]])]
                return Fraction(all(is_positive(x, definite=True) for x in matrices))
        raise TooLarge(f"cannot evaluate {term}")


def _are_same(a: Term, b: Term) -> bool:
    match a, b:
        case Apply("list", first), Apply("list", second):
            return all(map(_are_same, first, second))
        case (Apply("list"), _) | (_, Apply("list")):
            return False
    return not compare(a, b)
