"""Turns a model in floats into an exact one: the values are rounded, and the equations solved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from fractions import Fraction

import numpy as np

from bounds.algebra.trusted.checker import Prover
from bounds.algebra.trusted.finite import ExactValue, FiniteModel, Table, closed, order
from bounds.algebra.trusted.models import ModelValues
from bounds.models.floats import ModelCell
from bounds.models.moves import Slide, Solution
from bounds.models.plans import Constraint, Construction
from bounds.numerics.floats import Array
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Lambda,
    Number,
    Symbol,
    Term,
    all_of,
    as_term,
    call,
    heads,
    symbols,
)
from bounds.terms.errors import Undefined

FEW_CELLS = 60


def fraction(x: float) -> Fraction:
    simple = Fraction(x).limit_denominator(10**5)
    return simple if abs(simple - x) <= 1e-14 * abs(x) else Fraction(f"{x:.13g}")


class Listing(ModelValues):
    """Takes each entry from the cells, and lists it in the model as it is read."""

    def __init__(
        self,
        plan: Construction,
        cells: dict[ModelCell, ExactValue],
        model: FiniteModel,
        prover: Prover,
    ) -> None:
        super().__init__(model, prover)
        self.plan, self.cells = plan, cells
        self.bound: dict[str, int] = {}

    def compute(self, term: Term) -> ExactValue:
        if isinstance(term, Symbol) and term.name not in self.point:
            return self.cells[ModelCell(term)]
        return super().compute(term)

    def entry(self, term: Apply) -> ExactValue:
        name, key = term.args[0], self.key(term)
        assert isinstance(name, Symbol)
        if term.head == "at":
            cell: ModelCell | None = ModelCell(
                name, tuple(int(k.value) for k in key if isinstance(k, Number))
            )
        else:
            indices = {x: int(k) for x, k in self.point.items() if isinstance(k, Fraction)}
            cell = self.plan.survey.values(indices).cell(term)
        if cell in self.cells:
            self.point[name.name].entries.setdefault(key, self.cells[cell])
        return super().entry(term)


def exact_model(
    plan: Construction,
    floats: Mapping[ModelCell, Array],
    formulas: Sequence[Term],
    definite: Set[str],
    prover: Prover,
) -> FiniteModel:
    """It is not yet confirmed. It may raise `Undefined` or `Undecided`."""
    extent = plan.extent
    cells = {cell: np.frompyfunc(fraction, 1, 1)(x) for cell, x in floats.items()}
    tables = [x for x in sorted(symbols(all_of(formulas)), key=str) if x.arity]
    defaults = {x: Lambda(x_indices, ONE) for x, x_indices in _parameters(tables, definite)}

    def model(*, listed: bool) -> FiniteModel:
        values: dict[str, ExactValue] = {name: Fraction(k) for name, k in extent.sizes.items()}
        values |= {x.name: Table({}, {**defaults, **extent.defaults}.get(x.name)) for x in tables}
        for cell, x in cells.items() if listed else ():
            if cell.indices and all(isinstance(k, int) for k in cell.indices):
                values[cell.name.name].entries[tuple(Number(k) for k in cell.indices)] = x
        return FiniteModel(values, extent.dimension)

    def values(indices: Mapping[str, int]) -> Listing:
        listing = Listing(plan, cells, model(listed=extent.horizon is not None), prover)
        listing.point = {**listing.point, **{name: Fraction(k) for name, k in indices.items()}}
        return listing

    for placement in plan.placements:
        for instance, move in placement.moves:
            if instance.is_equation:
                with suppress(Undefined, ZeroDivisionError):
                    if isinstance(move, Solution):
                        cells[placement.cells[0]] = values(instance.indices)(move.root)
                    else:
                        _slide(cells, placement.cells, instance, move, values)
    has_functions = any(not isinstance(k, int) for cell in cells for k in cell.indices)
    lazily = has_functions or (extent.horizon is None and len(cells) <= FEW_CELLS)
    found = model(listed=extent.horizon is not None or not lazily)
    if lazily:
        listing = Listing(plan, cells, found, prover)
        for formula in formulas:
            if "in" not in heads(formula):
                listing(formula)
    names = {cell.name.name: x for cell, x in cells.items() if not cell.indices}
    return FiniteModel({**found.values, **names}, extent.dimension)


def _parameters(tables: Sequence[Symbol], definite: Set[str]):  # type: ignore[no-untyped-def]
    return [
        (x.name, tuple(Symbol(f"k{i or ''}") for i in range(x.arity)))
        for x in tables
        if x.name in definite
    ]


def _slide(cells, moved, instance: Constraint, move: Slide, values) -> None:  # type: ignore[no-untyped-def]
    start = {cell: cells[cell] for cell in moved}
    if isinstance(move.target, Symbol) and move.target.arity:
        anchors = {cell: 0 * x if move.anchor == ZERO else x - 1 for cell, x in start.items()}
    else:
        anchors = {moved[0]: values(instance.indices)(move.anchor)}
    small, large = instance.relation.args

    def gap_at(share: ExactValue) -> ExactValue:
        cells.update(
            {cell: anchors[cell] + (x - anchors[cell]) * share for cell, x in start.items()}
        )
        return values(instance.indices)(small - large)

    if not order(here := values(instance.indices)(small - large)):
        return
    c, halfway = gap_at(Fraction(0)), gap_at(Fraction(1, 2))
    a = 2 * (here + c - 2 * halfway)
    b = here - c - a
    if order(a):
        side = 1 if order(2 * a + b) >= 0 else -1  # The root on this side of the vertex.
        share = (side * closed(call("sqrt", b * b - 4 * a * c)) - b) / (2 * a)
    else:
        share = c / (c - here)
    gap_at(closed(as_term(share)))
