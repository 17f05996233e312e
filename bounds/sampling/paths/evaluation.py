"""Evaluates a term on many paths at once. An array has a row for each index and a column a path."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.random import Generator

from bounds.numerics.evaluator import ARITHMETIC, Evaluator, N, join_of
from bounds.numerics.floats import JOINS, Array, Columns, FloatArrays
from bounds.numerics.rigorous import holds
from bounds.numerics.rounding import ROUNDING, Rounded, RoundedFloats
from bounds.sampling.laws.base import DRAW_ERROR, LARGEST_COUNT, TINY, exact_arithmetic
from bounds.sampling.laws.standard import Standard, standard
from bounds.sampling.montecarlo.draws import MOST_TIES
from bounds.terms import (
    Apply,
    Binder,
    Lambda,
    Number,
    Symbol,
    Term,
    is_formula,
    replace,
    substitute,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Undecided, Undefined

LONGEST_PATH, LONGEST_NESTED = 100_000, 300


class Draws:
    """The terms of independent sequences on some paths, each drawn when it is first read."""

    def __init__(self, laws: Mapping[str, Lambda], rng: Generator, paths: int) -> None:
        self.laws, self.rng, self.paths = laws, rng, paths
        self.rows: dict[str, Rounded] = {}

    def first(self, name: str, count: int) -> Rounded:
        """At least so many terms, after a term 0 that is undefined."""
        shape = 1, self.paths
        values, errors = self.rows.get(name) or (np.full(shape, np.nan), np.zeros(shape))
        if len(values) <= count:
            law, times = self.laws[name], range(len(values), count + 1)
            with exact_arithmetic:
                if law.body.names:
                    blocks = [self._drawn(_law_at(law, time), 1) for time in times]
                else:
                    blocks = [self._drawn(_law_at(law, 1), len(times))]
            values, errors = map(np.vstack, zip((values, errors), *blocks, strict=True))
            self.rows[name] = values, errors
        return values, errors

    def _drawn(self, law: Standard, count: int) -> Rounded:
        shape = count, self.paths
        x = np.zeros(shape) if law.law is None else 1.0 * law.law.draw(self.rng, shape)
        is_exact = law.law is None or (law.law.integer_valued and abs(x).max() < LARGEST_COUNT)
        evaluate, draw = BoundedPaths.of(self), Symbol("draw")
        evaluate.known[draw] = x, 0.0 if is_exact else DRAW_ERROR * abs(x) + TINY
        values, errors = evaluate(law.shift + law.scale * draw)
        return values, np.broadcast_to(errors, shape)


@lru_cache(LONGEST_PATH)
def _law_at(law: Lambda, time: int) -> Standard:
    named = law(Number(time))
    assert isinstance(named, Apply)
    return standard(named)


class Paths(Evaluator[Array, N]):
    """What the two number types share: entries, and folds by their running values."""

    def __init__(self, draws: Draws, indices: Columns, running: dict[Term, N]) -> None:
        super().__init__(indices)
        self.draws = draws
        self.running = running

    @classmethod
    def of(cls, draws: Draws) -> Self:
        return cls(draws, {}, {})

    def compute(self, term: Term) -> N:
        match term:
            case Apply("at", (Symbol(name), index)):
                times = np.maximum(self._integers(self(index)), 0)
                return self.rows_at(self.entries(self.draws.first(name, times.max())), times)
        return super().compute(term)

    def fold(self, term: Binder, low: N, high: N) -> N:
        if not BINDERS[term.head].over_integers:
            raise Undecided(f"cannot simulate {term}")
        first, last = self._integers(low), self._integers(high)
        index, body = term.opened(self.point)
        if first.size > 1 or not body.names.isdisjoint(self.point):
            return self._one_by_one(term, first)
        start = int(first.item())
        counts, key = np.maximum(last - start + 1, 0), term.between(term.limits[0], index)
        is_known = key in self.running and not term.limits[0].names
        if not (is_known and self.length(self.running[key]) > counts.max()):
            times = np.arange(start, start + max(1, counts.max()), dtype=float)[:, None]
            values = self._under({index.name: times})(body)
            self.running[key] = self.accumulated(term, values, len(times))
        return self.rows_at(self.running[key], counts)

    def _one_by_one(self, term: Binder, first: Array) -> N:
        """A fold that differs at each value of an outer index is found for each in turn."""
        if first.shape[1] > 1:
            raise Undecided(f"cannot simulate {term}, which starts at a random index")
        [(name, times)] = self.point.items()
        if len(times) > LONGEST_NESTED:
            raise Undecided(f"{term} is needed at more than {LONGEST_NESTED} values of {name}")
        evaluate = self._under({})
        return self.stacked([evaluate(substitute(term, {name: int(t)})) for t in times[:, 0]])

    def _under(self, indices: Columns) -> Self:
        return type(self)(self.draws, indices, self.running)

    def _integers(self, x: N) -> Array:
        values = np.atleast_2d(self.exactly(x))
        if not (values == np.floor(values)).all():
            raise Undecided("an index is not surely an integer")
        if abs(values).max() > LONGEST_PATH:
            raise Undecided(f"a path may have at most {LONGEST_PATH:,} terms")
        return values.astype(int)

    def unknown(self, term: Term) -> N:
        raise Undecided(f"cannot simulate {term}")

    @abstractmethod
    def exactly(self, x: N) -> Array:
        """The values, with NaN where they are not exact."""

    @abstractmethod
    def entries(self, drawn: Rounded) -> N: ...

    @abstractmethod
    def rows_at(self, rows: N, numbers: Array) -> N: ...

    @abstractmethod
    def length(self, rows: N) -> int: ...

    @abstractmethod
    def stacked(self, rows: list[N]) -> N: ...

    @abstractmethod
    def accumulated(self, fold: Binder, rows: N, count: int) -> N:
        """The fold of no rows, of the first, of the first two, and so on."""


def _rows_at(rows: Array, numbers: Array) -> Array:
    if np.ndim(rows) == 0:
        return rows
    if numbers.shape[1] == 1 or rows.shape[1] == 1:
        return rows[numbers[:, 0]] if numbers.shape[1] == 1 else rows[:, 0][numbers]
    return np.take_along_axis(rows, numbers, axis=0)


def _accumulated(join: str, empty: float | None, rows: Array, count: int) -> Array:
    rows = np.atleast_2d(rows)
    found = np.empty((count + 1, rows.shape[1]))
    found[0] = np.nan if empty is None else empty
    JOINS[join].accumulate(np.broadcast_to(rows, found[1:].shape), axis=0, out=found[1:])
    return found


def _stacked(rows: list[Array]) -> Array:
    return np.vstack(np.broadcast_arrays(*map(np.atleast_2d, rows)))


class RoughPaths(Paths[Array], FloatArrays):
    """Fast and approximate: it guides searches."""

    def exactly(self, x: Array) -> Array:
        return x

    def entries(self, drawn: Rounded) -> Array:
        return drawn[0]

    def rows_at(self, rows: Array, numbers: Array) -> Array:
        return _rows_at(rows, numbers)

    def length(self, rows: Array) -> int:
        return len(rows)

    def stacked(self, rows: list[Array]) -> Array:
        return _stacked(rows)

    def accumulated(self, fold: Binder, rows: Array, count: int) -> Array:
        return _accumulated(*join_of(fold), rows, count)


class BoundedPaths(Paths[Rounded], RoundedFloats):
    """With a bound on each error, which is 0 for short binary fractions, so that ties are told."""

    def arithmetic(self, term: Apply, a: Rounded, b: Rounded) -> Rounded:
        if term.head != "/" and _is_short(a) and _is_short(b):
            return ARITHMETIC[term.head](a[0], b[0]), 0.0
        return super().arithmetic(term, a, b)

    def power(self, term: Apply, a: Rounded, b: Rounded) -> Rounded:
        if term.args[1] == Number(2) and _is_short(a):
            return a[0] * a[0], 0.0
        return super().power(term, a, b)

    def compare(self, term: Apply, a: Rounded, b: Rounded) -> Rounded:
        truth, doubt = map(np.atleast_2d, super().compare(term, a, b))
        is_defined = np.isfinite(a[0] + a[1] + b[0] + b[1])
        doubt = np.where(is_defined, doubt, np.nan)
        if (tied := doubt == 1).any() and (leaves := self._exact_parts(term)) is not None:
            truth = np.array(np.broadcast_to(truth, doubt.shape))
            truth[tied], doubt[tied] = self._ties(term, leaves, tied)
        return truth, doubt

    def choose(self, test: Rounded, then: Term, otherwise: Term) -> Rounded:
        values, errors = super().choose(test, then, otherwise)
        return values, errors + 0 * test[1]  # An undefined test leaves it undefined.

    def _exact_parts(self, term: Term) -> list[Term] | None:
        """Parts that have no error and that settle the term, if there are such."""
        if not term.names:
            return []
        if not is_formula(term) and not np.any(self(term)[1]):
            return [term]
        if not isinstance(term, Apply) or isinstance(term, Binder) or term.head == "at":
            return None
        parts = [self._exact_parts(arg) for arg in term.args]
        found = [leaves for leaves in parts if leaves is not None]
        return [x for leaves in found for x in leaves] if len(found) == len(parts) else None

    def _ties(self, relation: Term, leaves: list[Term], tied: Array) -> Rounded:
        columns = [np.broadcast_to(self(leaf)[0], tied.shape)[tied] for leaf in leaves]
        rows = np.column_stack([np.zeros(tied.sum()), *columns])
        distinct, places = np.unique(rows, axis=0, return_inverse=True)
        found = np.tile([0.0, 1.0], (len(distinct), 1))
        for k, (_, *row) in enumerate(distinct[:MOST_TIES].tolist()):
            with exact_arithmetic, suppress(Undecided, Undefined, ValueError, OverflowError):
                values = {leaf: Number(Fraction(x)) for leaf, x in zip(leaves, row, strict=True)}
                found[k] = holds(replace(relation, values)), 0
        return found[places.ravel(), 0], found[places.ravel(), 1]

    def exactly(self, x: Rounded) -> Array:
        return np.where(x[1] == 0, x[0], np.nan)

    def entries(self, drawn: Rounded) -> Rounded:
        return drawn[0], drawn[1] if drawn[1].any() else 0.0

    def rows_at(self, rows: Rounded, numbers: Array) -> Rounded:
        return _rows_at(rows[0], numbers), _rows_at(rows[1], numbers)

    def length(self, rows: Rounded) -> int:
        return len(rows[0])

    def stacked(self, rows: list[Rounded]) -> Rounded:
        return _stacked([x for x, _ in rows]), _stacked([dx for _, dx in rows])

    def accumulated(self, fold: Binder, rows: Rounded, count: int) -> Rounded:
        (join, empty), (x, dx) = join_of(fold), rows

        def running(values: Array) -> Array:
            return _accumulated(join, empty, values, count)

        found = running(x)
        if join in ("min", "max"):
            if not np.any(dx):
                return found, 0.0
            low, high = running(x - dx), running(x + dx)
            if is_formula(fold):
                return found, np.minimum(high, 1) - np.maximum(low, 0)
            return found, high - low + ROUNDING * abs(found)
        if _is_short(rows) and (join == "+" or _is_short((found, 0.0))):
            return found, 0.0
        slack = count * ROUNDING
        if join == "+":
            return found, running(dx + slack * (abs(x) + dx))
        return found, running(abs(x) + dx + TINY) * (1 + 2 * slack) - abs(found) + TINY


def _is_short(x: Rounded) -> bool:
    """Whether all are exact multiples of 1/256 below 2^18, whose products and sums are exact."""
    values, errors = x
    if np.any(errors):
        return False
    scaled = values * 256
    return bool(np.all(scaled == np.rint(scaled)) and np.max(abs(scaled)) < 2**26)
