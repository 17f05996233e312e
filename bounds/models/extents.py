"""Chooses the lengths, the dimension and the defaults that a batch of models shares."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from bounds.algebra.refutation.refute import witness
from bounds.algebra.trusted.finite import RANKS
from bounds.language.sorts import sort_of
from bounds.models.floats import ModelExtent
from bounds.numerics.floats import Array, array
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Lambda,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    conjuncts,
    heads,
    is_a,
    is_infinite,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.vocabulary.linear_algebra import OPERATIONS

HIGHEST_DIMENSION = (1, 1200, 24)  # With numbers alone, with vectors, and with matrices.
POOL = 400
DIMENSION, HORIZON = "the dimension", "the horizon"  # No claim has these names.


def integers_in(given: Sequence[Term]) -> list[Symbol]:
    parts = (x for x in conjuncts(all_of(given)) if is_a(x, "integer"))
    return list(dict.fromkeys(x.args[0] for x in parts if isinstance(x.args[0], Symbol)))


def _is_endless(term: Term) -> bool:
    return isinstance(term, Binder) and any(map(is_infinite, term.limits))


def _shift(index: Term) -> int:
    if isinstance(index, Number):
        return int(index.value)
    return sum(map(_shift, index.args)) if is_a(index, "+") else 0


def _least_dimension(given: Term) -> int:
    match given:
        case Apply("=" | ">=" | ">" as sign, (Apply("dim"), Number(value))):
            return max(int(value) + (sign == ">"), 1)
    return 1


def _formulas(k: Term) -> list[Term]:
    """What a table may be past its listed entries, if 0 will not do."""
    half, step = Number(Fraction(1, 2)), call("abs", k) + 1
    return [ONE, ONE, half, half**step, 1 / step, half**k, Number(2), Number(-1), k, 1 / step**2]


def indices_of(table: Symbol) -> tuple[Symbol, ...]:
    """Those of its default."""
    return tuple(Symbol(f"k{i or ''}") for i in range(table.arity))


class Extents:
    def __init__(self, given: Sequence[Term], goal: Term, rng: np.random.Generator) -> None:
        self.rng, self.whole = rng, all_of([*given, goal])
        parts = [x for x in subterms(self.whole) if isinstance(x, Apply)]
        ends = [end for x in parts if isinstance(x, Binder) for end in x.limits]
        indices = [index for x in parts if x.head == "at" for index in x.args[1:]]
        sizes = Apply("list", [*ends, *indices]).names
        self.names = [x.name for x in integers_in(given) if x.name in sizes and not x.arity]
        self.given = [
            x
            for x in conjuncts(all_of(given))
            if x.names <= set(self.names) and heads(x).isdisjoint({*BINDERS, *OPERATIONS})
        ]
        results = (sort_of(x) for x in parts if x.head in OPERATIONS)
        sorts = {Sort.REAL, *results, *(x.sort for x in symbols(self.whole))}
        self.rank = max(RANKS.get(sort, 0) for sort in sorts)
        endless = (x for binder in parts if _is_endless(binder) for x in symbols(binder) if x.arity)
        self.endless = sorted(set(endless), key=str)
        shifts = (_shift(index) for index in indices if len(index.names) > 1)
        self.reach = min(max(shifts, default=0), 3)  # As far as `a[t + k + 2]` looks past `t`.
        self.least_dimension = max(map(_least_dimension, conjuncts(all_of(given))), default=1)
        self.seen: set[str] = set()

    def of_scale(self, scale: int, *, formulas: bool) -> Iterator[ModelExtent]:
        """Those not yet seen of: all lengths at that scale, one alone, and a mixture."""
        axes = [*self.names, *[DIMENSION] * bool(self.rank), *[HORIZON] * bool(self.endless)]
        wishes = [dict.fromkeys(axes, scale)]
        if len(axes) > 1 and scale > 1:
            for axis in self.rng.permutation(axes)[:4]:
                short = {x: int(self.rng.integers(1, min(scale, 4))) for x in axes}
                wishes.append(short | {str(axis): scale})
            wishes.append({x: int(self.rng.integers(scale // 3, scale + 1)) for x in axes})
        elif len(axes) > 1:
            wishes.append({x: int(self.rng.integers(scale, 3)) for x in axes})
        for wish in wishes * (4 if formulas else 1):
            extent = self.near(wish, self._defaults() if formulas else {})
            if extent and repr(extent) not in self.seen:
                self.seen.add(repr(extent))
                yield extent

    def smaller(self, extent: ModelExtent) -> Iterator[ModelExtent]:
        """With one length cut, the boldest cuts first."""
        lengths = {**extent.sizes, DIMENSION: extent.dimension, HORIZON: extent.horizon or 0}
        for share in (0.25, 0.55, 0.8, 0.92):
            for name in (x for x, length in lengths.items() if length > 1):
                wish = lengths | {name: max(int(share * lengths[name]), 1)}
                if (found := self.near(wish, extent.defaults)) and found != extent:
                    yield found

    def _defaults(self) -> dict[str, Lambda]:
        defaults = {}
        for table in self.endless:
            options = _formulas(indices_of(table)[0])
            if self.rng.random() < 0.8:
                formula = options[self.rng.integers(len(options))]
                defaults[table.name] = Lambda(indices_of(table), formula)
        return defaults

    def near(self, wish: Mapping[str, int], defaults: Mapping[str, Lambda]) -> ModelExtent | None:
        if (sizes := self._sizes(np.array([wish[name] for name in self.names]))) is None:
            return None
        dimension = min(
            max(wish.get(DIMENSION, 1), self.least_dimension), HIGHEST_DIMENSION[self.rank]
        )
        if not self.endless:
            return ModelExtent(sizes, dimension)
        ends = (size + self.reach for size in sizes.values())
        horizon = max([wish[HORIZON], *ends]) if wish[HORIZON] > 0 else -1
        return ModelExtent(sizes, dimension, horizon, defaults)

    def _sizes(self, wish: Array) -> dict[str, int] | None:
        """The nearest that meet the givens which speak of nothing else."""
        if not self._allowed(pool := wish[:, None]).all():
            shape = (len(wish), POOL)
            nearby = wish[:, None] + np.round(self.rng.normal(size=shape) * 1.5)
            pool = np.where(
                self.rng.random(shape) < 0.75, nearby, self.rng.choice(self.marks, shape)
            )
            pool = np.where(self.rng.random(shape) < 0.4, wish[:, None], pool)
            pool = pool[:, self._allowed(pool)]
        if not pool.shape[1]:
            return self.last_resort
        distance = abs(np.arcsinh(pool) - np.arcsinh(wish)[:, None]).sum(axis=0)
        return dict(zip(self.names, map(int, pool[:, distance.argmin()]), strict=True))

    def _allowed(self, pool: Array) -> Array:
        holds = array(all_of(self.given), dict(zip(self.names, pool, strict=True)))
        return np.broadcast_to(holds, pool.shape[1])

    @cached_property
    def marks(self) -> list[int]:
        """Lengths at which a given may start to hold."""
        numbers = (x.value for x in subterms(all_of(self.given)) if isinstance(x, Number))
        return [*range(9), *(int(x) + k for x in numbers if abs(x) < 10**6 for k in (-1, 0, 1))]

    @cached_property
    def last_resort(self) -> dict[str, int] | None:
        point = witness(self.given, self.names, effort=0.1) or {}
        values = {name: x.value for name, x in point.items() if isinstance(x, Number)}
        found = {name: int(k) for name, k in values.items() if abs(k) < 10**9}
        return found if point and found.keys() == set(self.names) else None
