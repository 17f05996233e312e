"""Short tables of floats that meet the givens, in which sums have their true values.

A lemma that fails in them is not worth a search. Unlike the model finder's, they also give values
to the indices and witnesses that a proof brings in on its way. They prove nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from bounds.language.sorts import NUMBERS, sort_of
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.ring import expansion
from bounds.logic.trusted.solvers import shape_of
from bounds.numerics.floats import Array
from bounds.tactics.sequences.polynomials import FOLDS, entries, unknowns
from bounds.tactics.sequences.samples import FEWEST, MARGIN, ROUNDING, UNKNOWN, Line, Samples
from bounds.terms import (
    ENTRIES,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    cached,
    children,
    is_a,
    is_formula,
    symbols,
)

FIRST, LAST = -1, 6  # The indices at which tables have entries.
WIDTH = LAST - FIRST + 1
DEEPEST = 3  # Binders within binders.
GUESTS = 4  # The values in each world of a name that is not among the givens.
TIGHT_SWEEPS = 4
_JOINS: dict[str, tuple[Callable[..., Any], float]] = {
    "sum": (np.sum, 0.0),
    "prod": (np.prod, 1.0),
    "greatest": (np.max, -np.inf),
    "least": (np.min, np.inf),
}


class Worlds(Samples):
    """The last axis runs over the worlds, the next over guests, and the others over indices."""

    draws, enough, sweeps, spread = 128, 100, 10, 0.8

    def __init__(self, givens: Sequence[Term]) -> None:
        self._tables: dict[object, Array] = {}
        self._bound: dict[Term, Array] = {}
        self._depth = self._swept = 0
        self._choices: dict[Term, Array] = {}
        self._names = frozenset[Symbol]().union(*map(symbols, givens))
        super().__init__(givens)

    def verdict(self, formula: Term, suppositions: Sequence[Term]) -> bool | None:
        """None if too few worlds say. That it fails in one may be only rounding."""
        if not self.valid.any():
            return None
        with np.errstate(all="ignore"):
            points, margin = self.valid & self._meeting(suppositions), self._margin(formula)
            failing, holding = (
                np.count_nonzero((points & side).reshape(-1, self.draws).any(axis=0))
                for side in (margin < -MARGIN, margin >= -MARGIN)
            )
        return False if failing > 1 else True if not failing and holding >= FEWEST else None

    def _meeting(self, facts: Sequence[Term]) -> Array:
        met = super()._meeting(facts)
        return met[0] if met.shape == (1, self.draws) else met

    @contextmanager
    def _binding(self, index: Symbol) -> Iterator[Array]:
        outside = self._bound
        values = np.arange(FIRST, LAST + 1.0).reshape(-1, *[1] * (self._depth + 2))
        self._bound, self._values, self._margins = {**outside, index: values}, {}, {}
        self._depth += 1
        try:
            yield values
        finally:
            self._bound, self._values, self._margins = outside, {}, {}
            self._depth -= 1

    def _can_open(self, binder: Binder) -> bool:
        is_short = binder.index.sort == Sort.INT and not is_series(binder)
        return is_short and self._depth < DEEPEST and sort_of(binder) in (*NUMBERS, Sort.BOOL)

    def _column(self, atom: Term) -> Array:
        if isinstance(atom, Binder):
            return self._folded(atom) if self._can_open(atom) else UNKNOWN
        if atom in self._bound:
            return self._bound[atom]
        if isinstance(atom, Symbol):
            if atom not in self._columns:
                shape = (self.draws,) if atom in self._names else (GUESTS, self.draws)
                self._columns[atom] = self._drawn(atom.sort, shape)
            return self._columns[atom]
        if (found := self._cell(atom)) is None:
            return UNKNOWN
        table, place, is_inside = found
        return np.where(is_inside, table[place, np.arange(self.draws)], UNKNOWN)

    def _folded(self, binder: Binder) -> Array:
        ends = [self._value(end) for end in binder.limits]
        with self._binding(binder.index) as index:
            if not ends:
                return np.min(self._margin(binder.body) + 0 * index, axis=0)
            terms = self._value(binder.body)
        (low, high), (join, neutral) = ends, _JOINS[binder.head]
        value = join(np.where((low <= index) & (index <= high), terms, neutral), axis=0)
        is_seen = (high < low) | ((low >= FIRST) & (high <= LAST))
        return np.where(is_seen & np.isfinite(value), value, UNKNOWN)

    def _cell(self, atom: Term) -> tuple[Array, Array, Array] | None:
        """The table of an entry or an expectation, its place there, and whether it has one."""
        assert isinstance(atom, Apply)
        if any(x.sort not in NUMBERS for x in symbols(atom)) or atom.head == "converges":
            return None
        key: object
        if atom.head in ENTRIES:
            key, arguments = atom.args[0], list(atom.args[1:])
        else:
            key, parameters = shape_of(atom)
            arguments = [x for x, _ in parameters]
        size = WIDTH ** min(len(arguments), DEEPEST) + 3
        if key not in self._tables:
            self._tables[key] = self._drawn(sort_of(atom), (size, self.draws))
        place, is_inside = np.float64(0), np.True_
        for argument in arguments:
            if sort_of(argument) not in NUMBERS:
                return None
            value = self._value(argument)
            is_index = (value >= FIRST) & (value <= LAST)
            is_inside = is_inside & (is_index if atom.head == "at" else np.isfinite(value))
            scattered = np.round(value % 1 * 1e6) % 1e6  # Any other argument has some place too.
            place = place * WIDTH + np.round(value) - FIRST + scattered
        return self._tables[key], np.nan_to_num(place % size).astype(int), is_inside

    def _drawn(self, sort: Sort, shape: tuple[int, ...]) -> Array:
        if sort == Sort.INT:
            return self._random.choice([0.0, 1, 1, 2, 2, 3, 3, 4], shape)
        return super()._drawn(sort, shape)

    def _sweep(self, facts: Sequence[Term]) -> None:
        """A world keeps to its choice of what a fact moves, so that a recurrence runs one way."""
        for fact, choice in self._choices.items():
            wavers = ~self.valid & (self._random.random(self.draws) < 0.15)
            self._choices[fact] = choice + wavers
        self._swept += 1
        super()._sweep(facts)

    def _unsettled(self, fact: Term) -> Array:
        """At first a third of the worlds make each recurrence tight: there most lemmas fail."""
        self._is_loose = np.True_
        if self._swept > TIGHT_SWEEPS or not self._bound or not _has_recurrence(fact):
            return self._unmet(fact)
        self._is_loose = np.arange(self.draws) % 3 > 0
        return self._unmet(fact) | ~self._is_loose

    def _choice(self, fact: Term, count: int) -> Array:
        if fact not in self._choices:
            self._choices[fact] = super()._choice(fact, count)
        return self._choices[fact] % count

    def _preferred(self, options: list[Line], fact: Apply) -> list[Line]:
        """Those with most of the bound indices, and if possible no fold."""

        def merit(line: Line) -> tuple[int, bool]:
            return len(symbols(line[0]) & self._bound.keys()), not isinstance(line[0], Binder)

        options = super()._preferred([x for x in options if x[0] not in self._bound], fact)
        best = max(map(merit, options), default=None)
        return [x for x in options if merit(x) == best]

    def _repair(self, fact: Term, where: Array) -> None:
        if not isinstance(fact, Binder):
            super()._repair(fact, where)
        elif self._can_open(fact) and (_has_recurrence(fact) or self._unmet(fact).any()):
            with self._binding(fact.index):
                self._repair(fact.body, where)

    def _move(self, atom: Term, value: Array, where: Array) -> None:
        if isinstance(atom, Binder):
            self._scale(atom, value, where)
        elif isinstance(atom, Symbol):
            if atom not in self._bound:
                self._columns[atom] = self._column(atom).copy()
                _put(self._columns[atom].reshape(-1, self.draws), 0, value, where)
        elif found := self._cell(atom):
            _put(found[0], found[1], value, where & found[2])
        self._values, self._margins = {}, {}

    def _scale(self, fold: Binder, value: Array, where: Array) -> None:
        """Gives a fold this value, if its terms are a power of one entry times something else."""
        read = entries(fold.body, fold.index)
        if fold.head not in FOLDS or not read or not self._can_open(fold):
            return
        entry = read[-1]
        powers = [n for factors in expansion(fold.body) for x, n in factors if x == entry]
        ratio = (value / self._value(fold)) ** (1 / max(powers, default=1))
        low, high = map(self._value, fold.limits)
        with self._binding(fold.index) as index:
            inside = where & (low <= index) & (index <= high) & (abs(ratio) > ROUNDING)
            if sort_of(entry) == Sort.REAL:
                self._move(entry, self._value(entry) * ratio, inside)


@cached
def _has_recurrence(fact: Term) -> bool:
    """Whether an inequality in it reads one table at two places."""
    if not is_a(fact, "<=", ">="):
        return is_formula(fact) and any(map(_has_recurrence, children(fact)))
    tables = [x.args[0] for x in unknowns(fact) if is_a(x, "at")]
    return len(set(tables)) < len(tables)


def _put(table: Array, place: Array, value: Array, where: Array) -> None:
    worlds = np.arange(table.shape[1])
    place, worlds, value, where = np.broadcast_arrays(place, worlds, value, where)
    table[place[where], worlds[where]] = value[where]
