"""An order in which to choose the cells of a model, so that the givens hold by construction.

It is found from the end. The last cell is one for which each relation that reads it can be solved.
Those relations are then set aside, which frees the last but one. So a recurrence runs forward or
backward, as its boundary demands.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bounds.language.sorts import is_number
from bounds.models.floats import ModelCell, ModelExtent, Survey
from bounds.models.moves import Move, Projection, Slide, Solution, moves, simplified, table_moves
from bounds.models.systems import MOST_UNKNOWNS, degree
from bounds.terms import ZERO, Apply, Binder, Number, Sort, Symbol, Term, all_of, symbols

UNSOLVED = 10.0  # The cost of leaving a relation to chance.
MOST_RELATIONS = 16  # A cell in more is not weighed.


@dataclass(eq=False)
class Constraint:
    """A relation among the givens, at particular indices."""

    relation: Apply
    indices: dict[str, int]
    reads: Counter[ModelCell]
    moves: dict[ModelCell, Move]

    @property
    def is_equation(self) -> bool:
        return self.relation.head == "="

    @property
    def gap(self) -> Term:
        return self.relation.args[0] - self.relation.args[1]


class Placement(NamedTuple):
    """One cell, or the entries of a table that move together, and what they are to meet."""

    cells: tuple[ModelCell, ...]
    moves: tuple[tuple[Constraint, Move], ...]

    @property
    def is_projection(self) -> bool:
        return any(isinstance(move, Projection) for _, move in self.moves)


class Construction:
    def __init__(
        self,
        given: Sequence[Term],
        others: Term,
        extent: ModelExtent,
        rng: np.random.Generator,
        most_work: int,
    ) -> None:
        """`others` holds the rest of the terms that will be evaluated."""
        self.extent, self.rng, self.survey = extent, rng, Survey(extent, most_work)
        self.constraints = [
            x for formula in given for x in self._constraints(simplified(formula), {})
        ]
        self.survey.values().margin(others)
        names = sorted(symbols(all_of([*given, others])), key=str)
        for name in (x for x in names if not x.arity):
            self.survey.values()(name)
        self.cells = list(self.survey.seen)
        self.readers: dict[ModelCell, list[Constraint]] = defaultdict(list)
        for constraint in self.constraints:
            for cell in constraint.reads:
                self.readers[cell].append(constraint)
        self.tastes = {name: rng.random() for name in dict.fromkeys(x.name for x in self.cells)}

    @cached_property
    def _chooses_cases(self) -> bool:
        """Many cases taken at random seldom agree, so some plans leave them all to chance."""
        return bool(self.rng.random() < 0.7)

    def _constraints(self, formula: Term, indices: dict[str, int]) -> Iterator[Constraint]:
        """Of a choice between cases, one is taken at random."""
        values = self.survey.values(indices)
        match formula:
            case Apply("and", parts):
                for part in parts:
                    yield from self._constraints(part, indices)
            case Apply("or", parts):
                values.margin(formula)
                fixed = {x: values(x) for x in parts if x.names <= values.point.keys()}
                open_ = [x for x in parts if x not in fixed]
                if open_ and 1 not in fixed.values() and self._chooses_cases:
                    yield from self._constraints(open_[self.rng.integers(len(open_))], indices)
            case Binder():
                span = values.indices(*values.ends(formula))
                if formula.head == "exists" and span:
                    values.margin(formula)
                    span = span[self.rng.integers(len(span)) :][:1]
                for k in span:
                    yield from self._constraints(formula.body, indices | {formula.index.name: k})
            case Apply("<" | "<=" | "=", (small, large)) if small != large:
                reads = self.survey.reads = Counter()
                values(small), values(large)
                self.survey.reads = Counter()
                found = {values.cell(move.target): move for move in moves(formula)}
                usable = {x: move for x, move in found.items() if x and reads[x] == 1}
                yield Constraint(formula, indices, reads, usable)
            case _:
                values.margin(formula)

    def _cost(self, cell: ModelCell) -> float:
        """Of choosing it after all the cells that are left."""
        readers = self.readers[cell]
        if len(readers) > MOST_RELATIONS:
            return 3 * UNSOLVED
        cost = self.tastes[cell.name] + 0.5 * (not cell.indices)
        for constraint in readers:
            match constraint.moves.get(cell):
                case Solution(target, slope):
                    cost += 0.3 * (len(constraint.reads) > 1)
                    cost += 1.5 * (not isinstance(slope, Number))
                    # A matrix that is found by subtraction is seldom positive definite.
                    cost += 1.5 * (cell.rank == 2 and target not in constraint.relation.args)
                case Slide():
                    cost += 1 + 1.5 * (len(constraint.reads) > 1 and cell.name.sort != Sort.VECTOR)
                case None:
                    cost += UNSOLVED * (1 + constraint.is_equation)
            if constraint.is_equation:
                cost += 2 * (len(readers) - 1) * (1 + (len(constraint.reads) == 1))
                cost += 3 * (cell.name.sort == Sort.INT)
        return cost

    def _table_placements(self, left: list[Constraint]) -> Iterator[tuple[float, Placement]]:
        for constraint in left:
            for move in table_moves(constraint.relation):
                cells = tuple(cell for cell in constraint.reads if cell.name == move.target)
                upset = {x for cell in cells for x in self.readers[cell] if x is not constraint}
                cost = 1.5 + 4 * any(len(x.reads) > 1 for x in upset)
                cost += 2 * any(move.anchor != ZERO or ZERO not in x.relation.args for x in upset)
                if cells:
                    assert isinstance(move.target, Symbol)
                    yield cost + self.tastes[move.target], Placement(cells, ((constraint, move),))

    def _projections(self, name: Symbol) -> Iterator[tuple[float, Placement]]:
        cells = tuple(x for x in self.cells if x.name == name and self.readers[x])
        readers = dict.fromkeys(x for cell in cells for x in self.readers[cell] if x.is_equation)
        unknowns = sum(self.extent.dimension**cell.rank for cell in cells)
        is_coupled = len(readers) > 1 or any(not is_number(x.relation.args[0]) for x in readers)
        is_linear = all(degree(x.relation, name) == 1 for x in readers)
        if is_coupled and is_linear and unknowns <= MOST_UNKNOWNS and name.sort != Sort.INT:
            # Where there are no more equations than cells, they can seldom do without each other.
            cost = 3 + self.tastes[name] + 2 * (len(cells) > len(readers))
            yield cost, Placement(cells, tuple((x, Projection(name)) for x in readers))

    @cached_property
    def placements(self) -> list[Placement]:
        place = {cell: k for k, cell in enumerate(self.cells)}
        cells, costs = list(place), {cell: self._cost(cell) for cell in place}
        queue = sorted((cost, -place[cell]) for cell, cost in costs.items())
        summing = [x for x in self.constraints if table_moves(x.relation)]
        found = []
        while queue:
            cost, k = queue[0]
            if costs.get(cell := cells[-k]) != cost:
                heapq.heappop(queue)
                continue
            tables = [*self._table_placements(summing[-8:])] if cost > 2.5 else []
            if cost > 3 and len(self.cells) <= 4 * MOST_UNKNOWNS:
                tables += [x for name in self.tastes for x in self._projections(name)]
            best = min(tables, key=lambda entry: entry[0], default=None)
            if best and best[0] < cost:
                placement, done = best[1], [constraint for constraint, _ in best[1].moves]
            else:
                done = list(self.readers[cell])
                solved = tuple((x, x.moves[cell]) for x in done if cell in x.moves)
                placement = Placement((cell,), solved)
                del costs[cell]
            found.append(placement)
            for constraint in done:
                if constraint in summing:
                    summing.remove(constraint)
                for other in constraint.reads:
                    self.readers[other].remove(constraint)
            for other in dict.fromkeys(x for constraint in done for x in constraint.reads):
                if other in costs:
                    costs[other] = self._cost(other)
                    heapq.heappush(queue, (costs[other], -place[other]))
        return found[::-1]
