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
    is_infinite,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.vocabulary.linear_algebra import OPERATIONS

HIGHEST_DIMENSION = (1, 1200, 24)  # With numbers alone, with vectors, and with matrices.
POOL = 400
DIMENSION = "the dimension"  # No claim has this name.


def integers_in(given: Sequence[Term]) -> list[Symbol]:
    parts = (x for x in conjuncts(all_of(given)) if isinstance(x, Apply) and x.head == "integer")
    return list(dict.fromkeys(x.args[0] for x in parts if isinstance(x.args[0], Symbol)))


def _is_endless(term: Term) -> bool:
    return isinstance(term, Binder) and any(map(is_infinite, term.limits))


def _formulas(k: Term) -> list[Term]:
    """What a table may be past its listed entries, if 0 will not do."""
    half, step = Number(Fraction(1, 2)), call("abs", k) + 1
    return [ONE, ONE, half, half**step, 1 / step, half**k, Number(2), Number(-1), k, 1 / step**2]


class Extents:
    def __init__(self, given: Sequence[Term], goal: Term, rng: np.random.Generator) -> None:
        self.rng, self.whole = rng, all_of([*given, goal])
        parts = [x for x in subterms(self.whole) if isinstance(x, Apply)]
        places = [
            x.args[2:] if x.head in BINDERS else x.args[1:]
            for x in parts
            if x.head in (*BINDERS, "at")
        ]
        in_places = frozenset[str]().union(*(x.names for place in places for x in place))
        self.names = [x.name for x in integers_in(given) if x.name in in_places and not x.arity]
        self.given = [
            x
            for x in conjuncts(all_of(given))
            if x.names <= set(self.names) and heads(x).isdisjoint({*BINDERS, *OPERATIONS})
        ]
        sorts = {x.sort for x in symbols(self.whole)} | {
            sort_of(x) for x in parts if x.head in OPERATIONS
        }
        self.rank = max(RANKS.get(sort, 0) for sort in (Sort.REAL, *sorts))
        self.highest = HIGHEST_DIMENSION[self.rank]
        endless = (x for binder in parts if _is_endless(binder) for x in symbols(binder) if x.arity)
        self.endless = sorted(set(endless), key=str)
        self.seen: set[str] = set()

    def of_scale(self, scale: int, *, formulas: bool) -> Iterator[ModelExtent]:
        """Those not yet seen of: all lengths at that scale, one alone, and a mixture."""
        axes = [*self.names, *([DIMENSION] if self.highest > 1 else [])]
        wishes = [dict.fromkeys(axes, scale)]
        if len(axes) > 1 and scale > 1:
            for axis in self.rng.permutation(axes)[:4]:
                short = {x: int(self.rng.integers(1, min(scale, 4))) for x in axes}
                wishes.append(short | {str(axis): scale})
            wishes.append({x: int(self.rng.integers(scale // 3, scale + 1)) for x in axes})
        elif len(axes) > 1:
            wishes.append({x: int(self.rng.integers(scale, 3)) for x in axes})
        for wish in wishes * (4 if formulas else 1):
            if extent := self.near(wish, scale, formulas=formulas):
                if repr(extent) not in self.seen:
                    self.seen.add(repr(extent))
                    yield extent

    def smaller(self, extent: ModelExtent) -> Iterator[ModelExtent]:
        lengths = {**extent.sizes, DIMENSION: extent.dimension}
        for share in (0.55, 0.7, 0.85):
            wish = {x: k if k < 4 else round(share * k) for x, k in lengths.items()}
            if (
                wish != lengths
                and not extent.horizon
                and (found := self.near(wish, 0, formulas=False))
            ):
                yield found

    def near(self, wish: Mapping[str, int], scale: int, *, formulas: bool) -> ModelExtent | None:
        if (sizes := self._sizes(np.array([wish[name] for name in self.names]))) is None:
            return None
        dimension = min(max(wish.get(DIMENSION, 1), 1), self.highest)
        if not self.endless:
            return ModelExtent(sizes, dimension)
        defaults = {}
        for table in self.endless if formulas else ():
            indices = tuple(Symbol(f"k{i or ''}") for i in range(table.arity))
            options = _formulas(indices[0])
            if self.rng.random() < 0.8:
                defaults[table.name] = Lambda(indices, options[self.rng.integers(len(options))])
        return ModelExtent(
            sizes, dimension, max([scale, *sizes.values()]) if scale > 0 else -1, defaults
        )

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
        point = witness(self.given, self.names, effort=0.1)
        found = {name: x.value for name, x in (point or {}).items() if isinstance(x, Number)}
        is_usable = point is not None and found.keys() == set(self.names)
        return (
            {x: int(k) for x, k in found.items()}
            if is_usable and all(abs(k) < 10**9 for k in found.values())
            else None
        )
