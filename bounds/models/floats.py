"""Evaluates terms in a batch of models at once, in floats. The batch is the last axis."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bounds.algebra.trusted.finite import RANKS
from bounds.language.sorts import sort_of
from bounds.numerics.evaluator import join_of
from bounds.numerics.floats import JOINS, Array, FloatArrays, array
from bounds.terms import (
    ENTRIES,
    OPPOSITE,
    RELATIONS,
    Apply,
    Binder,
    Lambda,
    Symbol,
    Term,
    heads,
    is_infinite,
)
from bounds.vocabulary.linear_algebra import OPERATIONS

NOISE = 1e-11  # Of the largest number that was added on the way.
TINY = 1e-280
SERIES_TERMS, QUANTIFIED_TERMS = 48, 3  # Past the horizon.
LONGEST_RANGE = 5000
_STRUCTURED = {*ENTRIES, *OPERATIONS, "forall", "exists"}


class TooLong(Exception):
    """The models are too large for the work that is left."""


class ModelCell(NamedTuple):
    """A number, vector or matrix of a model: a name's value, or one entry of a table.

    An unknown function has a cell for each way in which its arguments are written.
    """

    name: Symbol
    indices: tuple[Any, ...] = ()

    @property
    def rank(self) -> int:
        return RANKS.get(self.name.sort, 0)

    @property
    def is_plain(self) -> bool:
        """Whether it is no value of an unknown function."""
        return all(isinstance(k, int) for k in self.indices)


@dataclass(frozen=True)
class ModelExtent:
    """What the models of one batch share."""

    sizes: Mapping[str, int]  # The integers that ends and indices speak of.
    dimension: int = 1
    horizon: int | None = None  # Past it, tables are their defaults. Only infinite ranges need one.
    defaults: Mapping[str, Lambda] = field(default_factory=dict)

    @property
    def window(self) -> int:
        """How far an index or an end may go if it differs from model to model."""
        return max([*map(abs, self.sizes.values()), 3]) + 1

    def is_listed(self, cell: ModelCell) -> bool:
        if self.horizon is None:
            return True
        return all(abs(k) <= self.horizon for k in cell.indices if isinstance(k, int))


class ModelBatch:
    """The values of the cells, and a count of the work that was done on them."""

    def __init__(self, extent: ModelExtent, cells: dict[ModelCell, Array]) -> None:
        self.extent, self.cells = extent, cells
        self.work = 0
        self.bulk: Array = 0.0
        self.applications: dict[Symbol, dict[ModelCell, tuple[list[Array], Array]]] | None = None

    def read(self, cell: ModelCell) -> Array:
        self.work += 1
        return self.cells[cell] if cell in self.cells else self.default(cell)

    def default(self, cell: ModelCell) -> Array:
        size = np.float64(0)
        if (formula := self.extent.defaults.get(cell.name.name)) is not None:
            at = zip(formula.parameters, cell.indices, strict=True)
            size = array(formula.body, {x.name: k for x, k in at if isinstance(k, int)})
        return size * unit(cell.rank, self.extent.dimension)

    def values(self, indices: Mapping[str, int] | None = None) -> FloatValues:
        return FloatValues(self, {**self.extent.sizes, **(indices or {})})

    def margin(self, formula: Term) -> Array:
        self.bulk = 0.0
        return self.values().margin(formula)


class Survey(ModelBatch):
    """Records which cells a term reads. Each takes all the values that an index may."""

    def __init__(self, extent: ModelExtent, most_work: int) -> None:
        super().__init__(extent, {})
        self.reads: Counter[ModelCell] = Counter()
        self.seen: dict[ModelCell, None] = {}
        self.most_work = most_work
        indices = np.arange(extent.window + 1.0)
        self.probes = [indices * unit(rank, min(extent.dimension, 2)) for rank in range(3)]

    def read(self, cell: ModelCell) -> Array:
        self.work += 1
        if self.work > self.most_work:
            raise TooLong(self.work)
        if self.extent.is_listed(cell):
            self.reads[cell] += 1
            self.seen[cell] = None
        return self.probes[cell.rank]

    def values(self, indices: Mapping[str, int] | None = None) -> FloatValues:
        values = super().values(indices)
        values.axis = len(self.probes[1])
        return values


def unit(rank: int, dimension: int) -> Array:
    if rank == 2:
        return np.eye(dimension)[:, :, None]
    return np.eye(dimension, 1) if rank else np.float64(1)


def magnitude(x: Array) -> Array:
    """The largest entry of each model's number, vector or matrix."""
    return abs(x).max(axis=tuple(range(x.ndim - 1))) if np.ndim(x) > 1 else abs(x)


def stacked(matrices: Array) -> Array:
    """With the batch first, as NumPy's linear algebra wants it, and nothing that is not finite."""
    return np.nan_to_num(np.moveaxis(matrices, -1, 0), posinf=0, neginf=0).clip(-1e100, 1e100)


def least_eigenvalue(matrices: Array) -> Array:
    """Negative too for a matrix that is not symmetric."""
    skew = magnitude(matrices - matrices.swapaxes(0, 1))
    least = np.linalg.eigvalsh(stacked(matrices))[:, 0]
    return np.where(skew <= NOISE * magnitude(matrices), least, -skew)


class FloatValues(FloatArrays):
    """The point holds the sizes and the bound indices. They give scalars; cells give arrays."""

    def __init__(self, batch: ModelBatch, point: Mapping[str, int]) -> None:
        super().__init__(point)
        self.batch, self.axis = batch, batch.extent.dimension
        self.partial_folds: dict[Hashable, list[Array]] = {}

    def compute(self, term: Term) -> Array:
        if isinstance(term, Symbol) and term.name not in self.point:
            return self.batch.read(ModelCell(term))
        return super().compute(term)

    def symbol(self, given: Array) -> Array:
        return np.float64(given)

    def arithmetic(self, term: Apply, a: Array, b: Array) -> Array:
        if term.head in "+-" and (a.ndim or b.ndim):
            self.batch.bulk = np.fmax(self.batch.bulk, magnitude(a))
        if term.head == "*" and a.ndim == 3 and b.ndim > 1:
            return np.einsum("ij...,j...->i..." if b.ndim == 2 else "ij...,jk...->ik...", a, b)
        return super().arithmetic(term, a, b)

    def compare(self, term: Apply, a: Array, b: Array) -> Array:
        if max(a.ndim, b.ndim) < 2:
            return super().compare(term, a, b)
        return np.heaviside(self.margin(term), 1)

    def cell(self, term: Term) -> ModelCell | None:
        """The one that a name or an entry stands for, if that is the same in every model."""
        if isinstance(term, Symbol):
            return ModelCell(term)
        assert isinstance(term, Apply)
        name, *args = term.args
        assert isinstance(name, Symbol)
        if term.head == "apply":
            return ModelCell(name, tuple(map(self.spelling, args)))
        indices = [self(arg) for arg in args]
        if any(k.ndim or k % 1 != 0 for k in indices):
            return None
        return ModelCell(name, tuple(map(int, indices)))

    def spelling(self, term: Term) -> Hashable:
        if term.names <= self.point.keys() and not self(term).ndim:
            return float(self(term))
        if isinstance(term, Apply) and not isinstance(term, Binder):
            return term.head, *(
                x if getattr(x, "arity", 0) else self.spelling(x) for x in term.args
            )
        return term, *(self.point.get(name) for name in sorted(term.names))

    def entry(self, term: Apply) -> Array:
        name, *args = term.args
        assert isinstance(name, Symbol)
        if (cell := self.cell(term)) is not None:
            found = self.batch.read(cell)
            return found if term.head == "at" else self.applied(cell, [*map(self, args)], found)
        indices = np.array(np.broadcast_arrays(*(np.atleast_1d(self(arg)) for arg in args)))
        found = np.nan * unit(ModelCell(name).rank, self.axis)
        usable = ((indices % 1 == 0) & (abs(indices) <= 2 * self.batch.extent.window)).all(axis=0)
        for key in set(map(tuple, indices[:, usable].T.astype(int).tolist())):
            is_here = np.equal(key, indices.T).all(axis=1)
            found = np.where(is_here, self.batch.read(ModelCell(name, key)), found)
        return found

    def applied(self, cell: ModelCell, args: list[Array], found: Array) -> Array:
        """An unknown function keeps the value that it first had at equal arguments."""
        if self.batch.applications is None:
            return found
        earlier = self.batch.applications.setdefault(cell.name, {})
        if cell not in earlier:
            noises = [NOISE * magnitude(a) for a in args]
            for others, value in earlier.values():
                is_same: Array = np.True_
                for a, b, noise in zip(args, others, noises, strict=True):
                    is_alike = a.ndim == b.ndim or a.ndim + b.ndim == 1
                    is_same = is_same & (is_alike and magnitude(a - b) <= noise)
                    if not is_same.any():
                        break
                else:
                    found = np.where(is_same, value, found)
            self.batch.work += len(earlier)
            earlier[cell] = args, found
        return earlier[cell][1]

    def operation(self, term: Apply) -> Array:
        match term.head, [self(arg) for arg in term.args]:
            case "dot", [x, y]:
                self.batch.bulk = np.fmax(self.batch.bulk, magnitude(x * y))
                return (x * y).sum(axis=0)
            case "norm", [x] if x.ndim == 2:
                return np.sqrt((x * x).sum(axis=0))
            case "norm", [A]:
                return np.linalg.norm(stacked(A), 2, axis=(1, 2)) + 0 * magnitude(A)
            case "norm_1", [x]:
                return abs(x).sum(axis=0)
            case "norm_inf", [x]:
                return magnitude(x)
            case "norm_by", [x, V]:
                return np.sqrt((x[:, None] * V * x).sum(axis=(0, 1)))
            case "dim", _:
                return np.float64(self.batch.extent.dimension)
            case "outer", [x, y]:
                return x[:, None] * y
            case "transpose", [A]:
                return A.swapaxes(0, 1)
            case "inverse", [A]:
                return _inverse(A)
            case "det", [A]:
                self.batch.bulk = np.fmax(self.batch.bulk, 1e-4 * abs(A).max(axis=0).prod(axis=0))
                return np.linalg.det(stacked(A)) + 0 * magnitude(A)
            case "trace", [A]:
                return np.trace(A)
        return unit(2, self.axis)

    def ends(self, binder: Binder) -> tuple[Array, Array]:
        """An infinite range is cut off a little past the horizon."""
        extra = SERIES_TERMS if binder.head == "sum" else QUANTIFIED_TERMS
        far = np.float64((self.batch.extent.horizon or 0) + extra)
        low, high = (None if is_infinite(end) else self(end) for end in binder.limits)
        low = -far if low is None else low
        return low, np.fmax(far, low + extra) if high is None else high

    def indices(self, low: Array, high: Array) -> range:
        """Those that lie between the ends in any model, within reason."""
        window = 2 * self.batch.extent.window
        first = np.nan_to_num(low, nan=window).clip(-window, window).min() if low.ndim else low
        last = np.nan_to_num(high, nan=-window).clip(-window, window).max() if high.ndim else high
        if not abs(first) + abs(last) < np.inf:
            return range(0)
        if last - first > LONGEST_RANGE:
            raise TooLong(0)
        return range(int(first), int(last) + 1)

    def instances(self, binder: Binder) -> Iterator[tuple[FloatValues, Array]]:
        """An evaluator for each index, and in which models that index is in range."""
        low, high = self.ends(binder)
        for k in self.indices(low, high):
            self.batch.work += 1
            yield self.within(binder, k), (low <= k) & (k <= high)

    def limit(self, term: Binder) -> Array:
        if _STRUCTURED.isdisjoint(heads(term)):
            return super().limit(term)
        return self.unknown(term) if term.head == "integral" else self.fold(term, *self.ends(term))

    def fold(self, term: Binder, low: Array, high: Array) -> Array:
        (join, empty), indices = join_of(term), self.indices(low, high)
        rank = RANKS.get(sort_of(term), 0)
        nothing = (np.nan if empty is None else empty) * unit(rank, self.axis)
        outer = (self.point.get(x) for x in sorted(term.body.names - term.index.names))
        if low.ndim or high.ndim:
            total = nothing
            for inner, is_in in self.instances(term):
                x = inner(term.body)
                total = np.where(is_in, JOINS[join](total, x), total)
                total = np.where(is_in & (low == inner.point[inner.index]), x, total)
            is_known = (low >= indices.start) & (high < indices.stop) | (low > high)
            return np.where(is_known & (low % 1 == 0) & (high % 1 == 0), total, np.nan)
        if low % 1 != 0 or high % 1 != 0:
            return np.nan * nothing
        # A sum up to the index of an outer sum goes on from where it last stopped.
        totals = self.partial_folds.setdefault((term.head, term.body, term.index, low, *outer), [])
        for k in indices[len(totals) :]:
            self.batch.work += 1
            x = self.within(term, k)(term.body)
            if join == "+":
                self.batch.bulk = np.fmax(self.batch.bulk, magnitude(x))
            totals.append(JOINS[join](totals[-1], x) if totals else x)
        return totals[len(indices) - 1] if indices else nothing

    def unknown(self, term: Term) -> Array:
        return np.float64(np.nan)

    def margin(self, formula: Term, *, negated: bool = False) -> Array:
        """How well it holds, in proportion: below 0 where it fails, and NaN where it is undefined.

        Rounding is allowed for, in favour of a tie.
        """
        match formula:
            case Apply(head, (a, b)) if head in RELATIONS:
                return self.gap(OPPOSITE[head] if negated else head, a, b)
            case Apply("not", (part,)):
                return self.margin(part, negated=not negated)
            case Apply("and" | "or" as head, parts):
                margins = [self.margin(part, negated=negated) for part in parts]
                return _joined(margins, every=(head == "and") != negated, guarded=True)
            case Binder(head="forall" | "exists" as head):
                every = (head == "forall") != negated
                margins = []
                for inner, is_in in self.instances(formula):
                    self.batch.bulk = 0.0
                    margin = inner.margin(formula.body, negated=negated)
                    margins.append(np.where(is_in, margin, 2 * every - 1))
                return _joined(margins, every=every, guarded=False)
            case Apply("converges", (binder,)):
                return np.where(self.seems_to_converge(binder) != negated, 1.0, -1.0)
        return (2 * self(formula) - 1) * (-1 if negated else 1)

    def seems_to_converge(self, binder: Term) -> Array:
        assert isinstance(binder, Binder)
        if binder.head != "sum" or _STRUCTURED.isdisjoint(heads(binder)):
            return np.isfinite(self(binder))
        sign = 1 if is_infinite(binder.limits[1]) else -1
        near, far = (k * abs(self.within(binder, sign * k)(binder.body)) for k in (200, 400))
        return ~((far >= 0.99 * near) & (far > 0))

    def gap(self, relation: str, left: Term, right: Term) -> Array:
        a, b = self(left), self(right)
        if relation in (">", ">="):
            a, b = b, a
        size = magnitude(a) + magnitude(b)
        noise = NOISE * (size + self.batch.bulk)
        if relation in ("=", "!="):
            gap = (noise - magnitude(b - a)) * (1 if relation == "=" else -1)
        elif max(a.ndim, b.ndim) < 3:
            gap = b - a + (noise if "=" in relation else -noise)
        elif "=" in relation:
            gap = least_eigenvalue(b - a) + noise
        else:  # The negation of an order that is only partial.
            gap = -least_eigenvalue(a - b) - noise
        return (gap if relation in ("<=", ">=", "=") else gap - TINY) / (size + noise + 1e6 * TINY)


def _joined(margins: list[Array], *, every: bool, guarded: bool) -> Array:
    """Failures add up, so that a search is rewarded for mending any of them."""
    total = np.asarray(1.0 if every else -1.0)
    for margin in margins:
        if every:
            joined = np.where((total < 0) & (margin < 0), total + margin, np.minimum(total, margin))
        else:
            joined = np.maximum(total, margin)
        total = np.where(
            guarded & np.isnan(margin) & ((total < 0) == every) & (total == total), total, joined
        )
    return total


def _inverse(matrices: Array) -> Array:
    """NaN where it is too near a singular matrix for floats."""
    stack, identity = stacked(matrices), np.eye(len(matrices))
    is_regular = np.isfinite(np.linalg.slogdet(stack)[1])
    inverse = np.moveaxis(
        np.linalg.inv(np.where(is_regular[:, None, None], stack, identity)), 0, -1
    )
    return np.where(is_regular & (magnitude(inverse) * magnitude(matrices) < 1e5), inverse, np.nan)
