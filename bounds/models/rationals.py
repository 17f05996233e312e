"""Turns a model in floats into an exact one: the values are rounded, and the equations solved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import isqrt
from typing import Any

import numpy as np

from bounds.algebra.trusted.checker import Prover
from bounds.algebra.trusted.finite import ExactValue, FiniteModel, Table, closed, combined, order
from bounds.algebra.trusted.models import ModelValues
from bounds.models.extents import indices_of
from bounds.models.floats import ModelCell
from bounds.models.moves import Slide, Solution
from bounds.models.plans import Constraint, Construction, Placement
from bounds.models.populations import ModelProblem
from bounds.models.systems import solve
from bounds.numerics.floats import Array
from bounds.numerics.rigorous import approximate
from bounds.numerics.simplify import simplified
from bounds.terms import ONE, Apply, Lambda, Number, Symbol, Term, as_term, call, symbols
from bounds.terms.errors import Undefined

FEW_CELLS = 60  # A model with no more lists only the entries that are read.


def _fraction(x: float) -> Fraction:
    simple = Fraction(x).limit_denominator(10**5)
    return simple if abs(simple - x) <= 1e-13 * abs(x) else Fraction(f"{x:.13g}")


_fractions = np.frompyfunc(_fraction, 1, 1)
_floats = np.frompyfunc(lambda x: approximate(as_term(x)), 1, 1)


class ExactCells:
    def __init__(
        self,
        problem: ModelProblem,
        plan: Construction,
        floats: Mapping[ModelCell, Array],
        prover: Prover,
    ) -> None:
        self.problem, self.plan, self.prover = problem, plan, prover
        self.cells = {cell: _fractions(x) for cell, x in floats.items()}
        self.tables = sorted((x for x in symbols(problem.extents.whole) if x.arity), key=str)

    def model(self) -> FiniteModel:
        """It is not yet confirmed. This may raise `Undefined` or `Undecided`."""
        for placement in self.plan.placements:
            if placement.is_projection:
                lack = partial(self.lack, placement)
                solve(self.cells, placement.cells, self.plan.extent.dimension, lack)
            for constraint, move in placement.moves:
                with suppress(Undefined):
                    if constraint.is_equation and isinstance(move, Solution):
                        self.cells[placement.cells[0]] = self.values(constraint.indices)(move.root)
                    elif constraint.is_equation and isinstance(move, Slide):
                        self.slide(placement.cells, constraint, move)
        is_long = len(self.cells) > FEW_CELLS
        values = self.values({}, listed=is_long)
        if not is_long or not all(cell.is_plain for cell in self.cells):
            for formula in (*self.problem.given, self.problem.goal):
                values(formula)
        names = {cell.name.name: x for cell, x in self.cells.items() if not cell.indices}
        return FiniteModel({**values.point, **names}, self.plan.extent.dimension)

    def values(self, indices: Mapping[str, int], *, listed: bool = False) -> Listing:
        """An infinite range needs all the entries listed beforehand."""
        extent = self.plan.extent
        point: dict[str, ExactValue] = {x: Fraction(k) for x, k in extent.sizes.items()}
        point |= {x: Fraction(k) for x, k in indices.items()}
        for x in self.tables:
            identity = Lambda(indices_of(x), ONE) if x.name in self.problem.definite else None
            point[x.name] = Table({}, extent.defaults.get(x.name, identity))
        for cell, entry in self.cells.items() if listed or extent.horizon is not None else ():
            if cell.indices and cell.is_plain:
                point[cell.name.name].entries[tuple(map(as_term, cell.indices))] = entry
        return Listing(self, FiniteModel(point, extent.dimension))

    def lack(self, placement: Placement) -> ExactValue:
        return np.hstack([np.ravel(self.values(x.indices)(x.gap)) for x, _ in placement.moves])

    def slide(self, moved: tuple[ModelCell, ...], constraint: Constraint, move: Slide) -> None:
        """Along the line that floats took, whose direction is often plainer than its end."""
        if not order(self.values(constraint.indices)(constraint.gap)):
            return
        start = {cell: self.cells[cell] for cell in moved}
        anchors = move.anchors(start, self.values(constraint.indices))
        steps = {cell: _floats(x - anchors[cell]) for cell, x in start.items()}
        length = max(np.max(np.abs(step)) for step in steps.values()) or 1
        steps = {cell: _fractions(step / length) for cell, step in steps.items()}

        def gap_at(distance: ExactValue) -> ExactValue:
            for cell, step in steps.items():
                self.cells[cell] = combined("+", anchors[cell], combined("*", step, distance))
            return self.values(constraint.indices)(constraint.gap)

        c, middle, far = (gap_at(Fraction(k)) for k in range(3))
        a = (far + c) / 2 - middle
        b = middle - c - a
        if order(a):
            side = 1 if order(2 * a * _fraction(length) + b) * order(a) >= 0 else -1
            gap_at(_plain(-b / (2 * a) + side * _root(_plain((b * b - 4 * a * c) / (4 * a * a)))))
        else:
            gap_at(_plain(closed(as_term(c) / (c - middle))))
        plainly: Callable[[Any], Any] = np.frompyfunc(_plain, 1, 1)
        self.cells |= {cell: plainly(self.cells[cell]) for cell in moved}


def _plain(x: ExactValue) -> ExactValue:
    return closed(simplified(x)) if isinstance(x, Term) else x


def _root(x: ExactValue) -> ExactValue:
    """Of a fraction, with a whole number under the root."""
    if isinstance(x, Term) or x < 0:
        return closed(call("sqrt", x))
    square = x.numerator * x.denominator
    factor = max(k for k in range(1, min(isqrt(square), 1000) + 2) if square % (k * k) == 0)
    return Fraction(factor, x.denominator) * closed(call("sqrt", square // factor**2))


class Listing(ModelValues):
    """Takes each entry from the cells, and lists it in the model as it is read."""

    def __init__(self, source: ExactCells, model: FiniteModel) -> None:
        super().__init__(model, source.prover)
        self.source = source

    def compute(self, term: Term) -> ExactValue:
        cells = self.source.cells
        if isinstance(term, Symbol) and term.name not in self.point and ModelCell(term) in cells:
            return cells[ModelCell(term)]
        return super().compute(term)

    def entry(self, term: Apply) -> ExactValue:
        name, key = term.args[0], self.key(term)
        assert isinstance(name, Symbol)
        if term.head == "at":
            indices = tuple(int(k.value) for k in key if isinstance(k, Number))
            cell: ModelCell | None = ModelCell(name, indices)
        else:
            bound = {x: int(k) for x, k in self.point.items() if isinstance(k, Fraction)}
            cell = self.source.plan.survey.values(bound).cell(term)
        entries = self.point[name.name].entries
        if cell in self.source.cells:
            entries.setdefault(key, self.source.cells[cell])
        elif self.source.plan.extent.horizon is None:
            entries.setdefault(key, super().entry(term))
        return super().entry(term)
