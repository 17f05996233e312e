"""Equations that are linear in one name, but that no order of its entries solves one by one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from bounds.models.floats import ModelCell
from bounds.numerics.floats import Array
from bounds.terms import Apply, Binder, Symbol, Term, cached, symbols

FLATTEST = 1e-10  # A smaller slope is the rounding in an identity.
MOST_UNKNOWNS = 30

_Residuals = Callable[[], Array]  # What each equation lacks, by the cells as they now are.


@cached
def degree(term: Term, name: Symbol) -> float:
    """As a polynomial in a name's entries or coordinates."""
    match term:
        case _ if name not in symbols(term):
            return 0
        case Symbol():
            return 1
        case Apply("at", (table, *indices)) if not any(name in symbols(x) for x in indices):
            return degree(table, name)
        case Binder(head="sum") if not any(name in symbols(x) for x in term.limits):
            return degree(term.body, name)
        case Apply("=" | "+" | "-" | "neg" | "transpose" | "trace", args):
            return max(degree(x, name) for x in args)
        case Apply("*" | "dot" | "outer", args):
            return sum(degree(x, name) for x in args)
        case Apply("/", (top, bottom)) if name not in symbols(bottom):
            return degree(top, name)
    return math.inf


def _directions(cells: Sequence[ModelCell], dimension: int) -> Iterator[tuple[ModelCell, Array]]:
    for cell in cells:
        for row in np.eye(dimension**cell.rank, dtype=int):
            yield cell, row.reshape((dimension,) * cell.rank)


def _slopes(
    values: dict[ModelCell, Any], steps: Sequence[tuple[ModelCell, Any]], residuals: _Residuals
) -> tuple[Array, list[Array]]:
    start, columns = residuals(), []
    for cell, step in steps:
        before = values[cell]
        values[cell] = before + step
        columns.append(residuals() - start)
        values[cell] = before
    return start, columns


def project(
    values: dict[ModelCell, Array], cells: Sequence[ModelCell], dimension: int, lack: _Residuals
) -> None:
    """Moves the cells of a batch to the nearest solution, or to the least squares."""
    steps = [(cell, step[..., None]) for cell, step in _directions(cells, dimension)]
    start, columns = _slopes(values, steps, lack)
    matrices = np.nan_to_num(np.array(columns).T, posinf=0, neginf=0).clip(-1e100, 1e100)
    matrices[abs(matrices) < FLATTEST] = 0
    sizes = np.einsum("bij,jb->ib", np.linalg.pinv(matrices, 1e-9), start)
    for (cell, step), size in zip(steps, sizes, strict=True):
        values[cell] = values[cell] - size * step


def solve(
    values: dict[ModelCell, Any], cells: Sequence[ModelCell], dimension: int, lack: _Residuals
) -> None:
    """Exactly, if all is rational. The coordinates that the equations leave free keep still."""
    steps = [(cell, step * Fraction(1)) for cell, step in _directions(cells, dimension)]
    start, columns = _slopes(values, steps, lack)
    rows = np.array([*columns, start]).T
    if all(isinstance(x, Fraction) for x in rows.flat):
        reduced, rank = fmpq_mat([[fmpq(*x.as_integer_ratio()) for x in y] for y in rows]).rref()
        for *row, size in reduced.tolist()[:rank]:
            if any(row):
                cell, step = steps[row.index(1)]
                values[cell] = values[cell] - Fraction(int(size.p), int(size.q)) * step
