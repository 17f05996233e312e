"""Draws and varies the values that cells would take if no given stood in the way.

Most claims that fail do so on a table with a pattern: constant, geometric, or with one spike.
"""

from __future__ import annotations

from collections.abc import Iterable, Set
from itertools import groupby, product
from typing import Any

import numpy as np

from bounds.models.floats import ModelCell
from bounds.numerics.floats import Array
from bounds.terms import Sort, Term

HUGE = 1e9  # It puts an entry on whatever bound there is.
SCALES = np.array(
    [1, 1, 1, 1, 1, 2, 2, 3, 4, 10, 100, 1 / 2, 1 / 2, 1 / 4, 3 / 4, 0.9, 0.1, 0.01, 0]
)
RATIOS = np.array([1 / 2, 2, 1 / 2, 2, 3, 10, 0.1, 0.9, 1.1, -1, -1])
POWERS = np.array([-2, -1, -1, -1 / 2, 1 / 2, 1, 1, 2])
BASES = np.array([0, 0, 0, 1 / 2, 0.1, 0.01, -1, 10])


class Wishes:
    """A wish is a column of numbers: the coordinates of all the cells, one table after another."""

    def __init__(
        self, cells: Iterable[ModelCell], dimension: int, rng: np.random.Generator, flags: Set[Term]
    ) -> None:
        """The `flags` are tables of which it only matters whether an entry is 1."""
        self.rng, self.dimension = rng, dimension
        self.rows: dict[ModelCell, slice] = {}
        self.tables: list[tuple[Sort, Array]] = []  # With the position of each row on each axis.
        self.height = 0
        by_name = sorted(cells, key=lambda cell: cell.name.name)
        for name, table in groupby(by_name, key=lambda cell: cell.name):
            positions = []
            for number, cell in enumerate(table):
                indices = [k if isinstance(k, int) else number for k in cell.indices]
                coordinates = list(product(range(dimension), repeat=cell.rank))
                positions += [(*indices, *coordinate) for coordinate in coordinates]
                self.rows[cell] = slice(self.height, self.height + len(coordinates))
                self.height += len(coordinates)
            axes = np.array(positions, dtype=int).reshape(len(positions), -1).T
            self.tables.append(
                (Sort.BOOL if name in flags else name.sort, axes - axes.min(axis=1, keepdims=True))
            )
        heights = [axes.shape[1] for _, axes in self.tables]
        self.table_of_row = np.repeat(np.arange(len(heights)), heights)
        # A matrix may be made positive definite, so its value is no wish to start from.
        self.is_matrix = (
            np.repeat([x == Sort.MATRIX for x, _ in self.tables], heights)[:, None] == 1
        )

    def cells(self, wishes: Array) -> dict[ModelCell, Array]:
        return {
            cell: wishes[rows].reshape((self.dimension,) * cell.rank + (-1,))
            for cell, rows in self.rows.items()
        }

    def joined(self, cells: dict[ModelCell, Array], count: int) -> Array:
        columns = np.empty((self.height, count))
        for cell, rows in self.rows.items():
            columns[rows] = cells[cell].reshape(rows.stop - rows.start, -1)
        return columns

    def _some(self, options: Array, shape: int | tuple[int, ...]) -> Array:
        return options[self.rng.integers(len(options), size=shape)]

    def draw(self, count: int) -> Array:
        return np.vstack([np.empty((0, count)), *(self._table(*x, count) for x in self.tables)])

    def _table(self, sort: Sort, axes: Array, count: int) -> Array:
        rng, shape = self.rng, (axes.shape[1], count)
        if sort == Sort.BOOL:
            return 1.0 * (rng.random(shape) < rng.random(count))
        kind, wildness, sign, diagonal = rng.random((4, count))
        scale = np.where(
            wildness < 0.7, self._some(SCALES, count), np.exp(2 * rng.normal(size=count))
        )
        scale = np.where(wildness > 0.88, HUGE if len(axes) else scale**3, scale)
        scale = np.where(sign < 0.2, -scale, scale)
        if not len(axes):
            return scale[None]
        pattern = np.prod([self._pattern(axis.max() + 1, count)[axis] for axis in axes], axis=0)
        normal = rng.normal(size=shape)
        noises = [np.round(1.5 * normal), normal, np.exp(2 * normal), normal > 0, np.sign(normal)]
        noises += [self._some(SCALES, shape), np.ceil(abs(normal) * (axes.max() + 1) / 1.5)]
        noise = np.choose(rng.integers(len(noises), size=count), noises)
        values = np.where(kind < 0.5, pattern, np.where(kind < 0.9, noise, pattern * noise))
        if len(axes) > 1:  # Such as an identity matrix, or unit vectors taken in turn.
            is_diagonal = (axes[-2] % (axes[-1].max() + 1) == axes[-1])[:, None]
            values = values * (is_diagonal | (diagonal > (0.5 if sort == Sort.MATRIX else 0.3)))
        values = (scale * values).clip(-1e60, 1e60)
        return self._matrices(values, diagonal) if sort == Sort.MATRIX else values

    def _matrices(self, values: Array, kind: Array) -> Array:
        """Some are made symmetric, and some orthogonal by Cayley's transform."""
        squares = values.T.reshape(len(kind), -1, self.dimension, self.dimension)
        halves = np.triu(np.round(2 * squares).clip(-4, 4) / 2)
        skew, identity = halves - halves.swapaxes(2, 3), np.eye(self.dimension)
        is_orthogonal, is_symmetric = kind > 0.92, (kind > 0.78) & (kind <= 0.92)
        squares[is_symmetric] += squares[is_symmetric].swapaxes(2, 3)
        skew = skew[is_orthogonal]
        squares[is_orthogonal] = np.linalg.solve(identity - skew, identity + skew).round(15)
        return squares.reshape(len(kind), -1).T

    def _pattern(self, length: int, count: int) -> Array:
        k = np.arange(length)[:, None]
        spot = self._some(np.array([0, length - 1, *self.rng.integers(length, size=2)]), count)
        base = self._some(BASES, count)
        patterns: list[Any] = [
            self._some(RATIOS, count) ** k,
            (k + 1.0) ** self._some(POWERS, count),
            np.where(k == spot, 1, base),
            np.where(k == spot, base, 1),
            np.where(k <= self.rng.integers(length, size=count), 1, base),
            np.where(k >= self.rng.integers(length, size=count), 1, base),
            1,
        ]
        return np.choose(self.rng.integers(len(patterns) + 3, size=count), patterns, mode="clip")

    def varied(self, wishes: Array, values: Array, fresh: Array) -> Array:
        """Each column with a few rows changed, starting from the `values` that they came to."""
        rng, (height, count) = self.rng, wishes.shape
        values = np.where(self.is_matrix, wishes, values)
        extent, way, start = rng.random((3, count))
        row = rng.integers(height, size=count)
        one_row = np.arange(height)[:, None] == row
        one_table = self.table_of_row[:, None] == self.table_of_row[row]
        scattered = rng.random(wishes.shape) < 0.4
        changing = np.select(
            [extent < 0.35, extent < 0.65], [one_row, one_table], scattered | one_row
        )
        step = rng.normal(size=wishes.shape) * 10 ** rng.uniform(-2, 0.3, count)
        typical = abs(values).mean(axis=0, where=one_table)
        options = [values * np.exp(step), values * np.exp(step[0]), values + step * typical]
        options += [wishes * np.exp(step[0]), fresh, values[:, rng.permutation(count)]]
        changed = np.select([way < x for x in (0.25, 0.45, 0.7, 0.8, 0.95, 1)], options)
        return np.where(
            changing & np.isfinite(changed), changed, np.where(start < 0.2, values, wishes)
        )

    def plainer(self, wish: Array, value: Array, count: int) -> Array:
        """Copies of one wish, each with some of its rows rounded, or set to 0 or 1."""
        rng, shape = self.rng, (self.height, count)
        value = np.where(self.is_matrix, wish, value)
        size = 10 ** np.floor(np.log10(abs(value) + 1e-300))
        options = [
            np.round(value),
            np.round(value * 2) / 2,
            np.round(value * 4) / 4,
            np.sign(value),
        ]
        options += [0 * value, np.round(value / size) * size, np.round(value / size, 1) * size]
        options += [np.round(value / 2), np.round(np.sign(value) * np.sqrt(abs(value)))]
        ways = np.where(
            rng.random(count) < 0.6, rng.integers(9, size=count), rng.integers(9, size=shape)
        )
        extent, row = rng.random(count), rng.integers(self.height, size=count)
        one_table = self.table_of_row[:, None] == self.table_of_row[row]
        changing = np.select(
            [extent < 0.3, extent < 0.55, extent < 0.85],
            [np.arange(self.height)[:, None] == row, one_table, rng.random(shape) < 0.5],
            True,
        )
        return np.where(
            changing, np.choose(ways, options), np.where(rng.random(count) < 0.5, value, wish)
        )
