"""Carries out a plan on a batch of floats: each cell moves as little as the givens demand."""

from __future__ import annotations

from collections.abc import Set
from functools import partial

import numpy as np

from bounds.models.floats import FloatValues, ModelBatch, ModelCell, magnitude, stacked, unit
from bounds.models.moves import Slide, Solution
from bounds.models.plans import Constraint, Construction, Placement
from bounds.models.systems import project
from bounds.numerics.floats import Array
from bounds.terms import Sort

SMOOTH = 2**6 * 3**3 * 5**3 * 7  # A simple fraction has a denominator that divides it.


def is_simple(x: Array) -> Array:
    return abs(x * SMOOTH - np.round(x * SMOOTH)) <= 1e-13 * np.minimum(abs(x * SMOOTH), 1e10)


def rounded(x: Array, digits: Array, size: Array | None = None) -> Array:
    """To so many significant digits, of its own or of `size`."""
    scale = 10.0 ** (digits - 1 - np.floor(np.log10((abs(x) if size is None else size) + 1e-300)))
    return np.where(np.isfinite(scale), np.round(x * scale) / scale, x)


def placed(
    plan: Construction, wishes: dict[ModelCell, Array], definite: Set[str], digits: Array = None
) -> ModelBatch:
    """With `digits`, a value that is no simple fraction is rounded, and kept off its bounds."""
    batch = ModelBatch(plan.extent, dict(wishes))
    for placement in plan.placements:
        cell = placement.cells[0]
        if placement.is_projection:
            project(
                batch.cells,
                placement.cells,
                plan.extent.dimension,
                partial(_lack, batch, placement),
            )
            continue
        if not any(isinstance(move, Slide) and move.is_of_table for _, move in placement.moves):
            if cell.name.name in definite:
                batch.cells[cell] = _definite(batch.cells[cell])
            if cell.name.sort == Sort.INT:
                batch.cells[cell] = np.round(batch.cells[cell])
        if placement.moves:
            _place(batch, placement, digits)
    return batch


def _lack(batch: ModelBatch, placement: Placement) -> Array:
    count = max(np.shape(np.atleast_1d(x))[-1] for x in batch.cells.values())
    gaps = (batch.values(x.indices)(x.gap) * np.ones(count) for x, _ in placement.moves)
    return np.vstack([gap.reshape(-1, count) for gap in gaps])


def _definite(wish: Array) -> Array:
    """`L*D*transpose(L)`, with L from below the diagonal and D from on it."""
    size = len(wish)
    diagonal = abs(wish[range(size), range(size)])
    diagonal = np.where(diagonal == 0, 1, diagonal)
    lower = np.tri(size, k=-1)[:, :, None] * (wish / diagonal).clip(-8, 8) + unit(2, size)
    return np.einsum("ijb,jb,kjb->ikb", lower, diagonal, lower)


def _place(batch: ModelBatch, placement: Placement, digits: Array) -> None:
    slack = 0.0 if digits is None else 10.0 ** (1 - digits)
    cell, bounds = placement.cells[0], []
    for constraint, move in placement.moves:
        if isinstance(move, Solution):
            values = batch.values(constraint.indices)
            root, slope = values(move.root), values(move.slope)
            if constraint.is_equation:
                batch.cells[cell] = np.where(slope == 0, batch.cells[cell], root)
                return
            bounds.append((constraint.relation.head == "<", slope, root))
    slides = [(x, move) for x, move in placement.moves if isinstance(move, Slide)]
    for _ in range(1 + (len(slides) > 1 or bool(slides and bounds))):
        for constraint, move in sorted(slides, key=lambda slide: slide[0].is_equation):
            _slide(batch, placement.cells, constraint, move, slack)
        if bounds:
            bounded = _in_order if cell.rank else _between
            batch.cells[cell] = bounded(
                batch.cells[cell], bounds, slack, cell.name.sort == Sort.INT
            )
    if digits is not None and not any(x.is_equation for x, _ in slides):
        for cell in placement.cells:
            x = batch.cells[cell]
            batch.cells[cell] = np.where(is_simple(x), x, rounded(x, digits + 1, magnitude(x)))


def _between(x: Array, bounds: list[tuple[bool, Array, Array]], slack: Array, whole: bool) -> Array:
    """A number that is out of range goes to the end, or near it if the end is ruled out."""
    low, high = np.asarray(-np.inf), np.asarray(np.inf)
    for _, slope, root in bounds:
        low = np.fmax(low, np.where(slope < 0, root, -np.inf))
        high = np.fmin(high, np.where(slope > 0, root, np.inf))
    width = np.fmax(high - low, 0)
    for is_strict, slope, root in bounds:
        side = np.sign(slope)
        excess = side * (x - root)
        if whole:
            edge = side * (np.ceil(side * root) - 1 if is_strict else np.floor(side * root))
        elif is_strict:
            edge = root - side * np.fmin(width / (2 + excess), 1 / (1 + excess))
        elif np.ndim(slack):
            edge = root - side * np.where(is_simple(root), 0, np.fmin(slack * abs(root), width / 2))
        else:
            edge = root
        x = np.where((excess >= 0) & (side != 0), edge, x)
    return x


def _in_order(x: Array, bounds: list[tuple[bool, Array, Array]], slack: Array, _: bool) -> Array:
    """For a matrix: the eigenvalues of its gap to each bound are raised to 0."""
    for _, slope, root in bounds:
        side = np.sign(slope)
        gap = side * (root - x)
        gap = (gap + gap.swapaxes(0, 1)) / 2
        sizes, directions = np.linalg.eigh(stacked(gap))
        raised = np.einsum("bij,bj,bkj->ikb", directions, sizes.clip(0), directions)
        raised = (raised + raised.swapaxes(0, 1)) / 2
        spare = np.where(is_simple(raised).all(axis=(0, 1)), 0, slack * magnitude(x) * len(x))
        x = root - side * np.where(sizes[:, 0] >= 0, gap, raised + spare * unit(2, len(x)))
    return x


def _slide(
    batch: ModelBatch,
    cells: tuple[ModelCell, ...],
    constraint: Constraint,
    move: Slide,
    slack: Array,
) -> None:
    """The gap between the sides is taken to be quadratic along the line."""
    start = {cell: batch.cells[cell] for cell in cells}
    anchors = move.anchors(start, batch.values(constraint.indices))

    def values_at(share: float) -> FloatValues:
        batch.cells |= {
            cell: anchors[cell] + share * (x - anchors[cell]) for cell, x in start.items()
        }
        return batch.values(constraint.indices)

    batch.bulk, values = 0.0, batch.values(constraint.indices)
    is_met = values.margin(constraint.relation) >= 0  # An identity would slide to the anchor.
    if is_met.all():
        return
    gap = constraint.gap
    here, at_anchor, halfway = values(gap), values_at(0.0)(gap), values_at(0.5)(gap)
    a = 2 * (here + at_anchor - 2 * halfway)
    b = here - at_anchor - a
    a = np.where(abs(a) <= 1e-9 * abs(b), 0, a)

    def meeting(c: Array) -> Array:
        q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        first, second = q / a, np.where(c == 0, 0, c / q)
        return np.where(abs(first - 1) < abs(second - 1), first, second)

    share = meeting(at_anchor)
    if not constraint.is_equation:
        is_strict = constraint.relation.head == "<"
        room = np.fmin(abs(at_anchor), abs(here)) + (at_anchor == 0) * abs(here)
        spare = 0.25 if is_strict else np.where(is_simple(share), 0, 4 * slack)
        share = meeting(at_anchor + spare * room)
    share = np.where(np.isfinite(share) & ~is_met, share, 1)
    totals: Array = 0
    for cell, x in start.items():
        moved = np.where(share == 1, x, anchors[cell] + share * (x - anchors[cell]))
        if cell.name.sort == Sort.INT:  # Rounded so as to keep their sum.
            moved, totals = np.round(totals + moved) - np.round(totals), totals + moved
        batch.cells[cell] = moved
