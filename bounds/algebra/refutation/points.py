"""Exact points that meet some givens."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

import numpy as np

from bounds.algebra.refutation.margins import precise_margin
from bounds.algebra.refutation.space import Axis, Exact, Space, decimal_number
from bounds.algebra.refutation.ties import closed_forms
from bounds.algebra.trusted.checker import Certificate
from bounds.algebra.trusted.confirming import holds_at
from bounds.numerics.rigorous import approximate
from bounds.numerics.simplify import folded
from bounds.terms import ZERO, Number, Term, call, is_a, substitute
from bounds.terms.errors import Undecided, Undefined

SIMPLE = tuple(Number(Fraction(x)) for x in ("1", "2", "0", "3", "1/2", "4", "-1", "10", "1/10"))
ROUND = tuple(decimal_number(10.0**k) for k in (2, 3, 4, 6, 9, 12, -2, -3, -4, -6, -9, -12))
TIE_EFFORT = 0.1


def confirm(formula: Term, point: Exact) -> bool:
    """Whether `formula` is certainly defined and true at `point`."""
    return holds_at(formula, point, _prover)


def _prover(given: Sequence[Term], goal: Term) -> Certificate | None:
    from bounds.algebra.prover import prove  # Most points need no prover, which is slow to load.

    return prove(given, goal, TIE_EFFORT)


def meets(given: Iterable[Term], point: Exact) -> bool:
    return all(confirm(formula, point) for formula in given)


def points(
    given: Sequence[Term], names: Iterable[str] = (), seed: int = 0, wild: float = 0.5
) -> Iterator[Exact]:
    """Up to some hundreds of distinct confirmed points, the simplest first.

    It does not search: if there are none, `refute.witness` may still find one.
    """
    space = Space(given, names)
    genes = space.draw(512, np.random.default_rng(seed), wild)
    env = space.place(genes)
    feasible = np.broadcast_to(space.shortfall(env) == 0, genes.shape[2])
    seen = set()
    for row in np.argsort(space.intricacy(genes, env)):
        if feasible[row] and (key := tuple(x[row] for x in env.values())) not in seen:
            seen.add(key)
            point = space.exact(env, row)
            if meets(given, point):
                yield {name: point[name] for name in space.names}


def seems_true(formula: Term, point: Exact) -> bool:
    """A quick screen for `confirm`, which takes a near tie for an exact one."""
    margin = precise_margin(formula, point)
    strict = is_a(formula, "<", ">", "!=")
    return margin < math.inf and (margin > 0 if strict else margin >= 0)


def fit(space: Space, wish: Exact) -> Exact | None:
    """`wish`, with each name that is missing or breaks a given moved to where it seems to fit."""
    point: Exact = {}
    for axis in space.axes:
        for x in _candidates(axis, point, wish):
            if all(seems_true(needed, point | {axis.name: x}) for needed in axis.requirements):
                point[axis.name] = x
                break
        else:
            return None
    return point


def _candidates(axis: Axis, earlier: Exact, wish: Exact) -> Iterator[Term]:
    if axis.name in wish:
        yield wish[axis.name]
        with suppress(Undecided, Undefined, OverflowError):
            yield from [Number(round(approximate(wish[axis.name])))] if axis.integer else []
    yield from (folded(substitute(pin, earlier)) for pin in axis.pins)
    edges = [substitute(edge.at, earlier) for edge in axis.edges]
    nearby = [
        *edges,
        *SIMPLE,
        *((a + b) / 2 for a, b in combinations(edges, 2)),
        *(x for at in edges for x in (at + 1, at - 1, 2 * at, at / 2)),
    ]
    yield from (axis.rounded_up(folded(x)) for x in nearby)


def near(x: float) -> list[Term]:
    """Simple rationals close to `x`, ever closer."""
    if not math.isfinite(x):
        return []
    fractions = (Number(Fraction(x).limit_denominator(most)) for most in (1, 4, 10))
    decimals = (decimal_number(float(f"{x:.{digits}g}")) for digits in (1, 2, 3, 4, 6, 9, 12))
    return sorted(dict.fromkeys([*fractions, *decimals]), key=lambda number: len(str(number)))


def _intricacy(x: Term) -> float:
    """Its length in print, with a penalty for an extreme size."""
    size = (
        abs(math.log10(abs(x.value.numerator) or 1) - math.log10(x.value.denominator))
        if isinstance(x, Number)
        else 2
    )
    return len(str(x)) + 2 * math.log1p(size)


def simplified(space: Space, point: Exact, accept: Callable[[Exact], bool]) -> Exact:
    """`point` with values replaced by simpler ones, for as long as `accept` agrees."""
    for axis in space.axes:
        if (current := _intricacy(point[axis.name])) < 4:
            continue
        options: list[Term] = [*SIMPLE, *ROUND]
        with suppress(Undecided, Undefined):
            x = approximate(point[axis.name])
            options += [
                *near(x),
                *(() if isinstance(point[axis.name], Number) else closed_forms(x, 1e-13)),
            ]
        for option in sorted(
            {x for x in options if _intricacy(x) < current}, key=lambda x: (_intricacy(x), str(x))
        ):
            moved = fit(space, point | {axis.name: option})
            if (
                moved
                and sum(map(_intricacy, moved.values())) < sum(map(_intricacy, point.values()))
                and accept(moved)
            ):
                point = moved
                break
    return point


def far_points(space: Space, base: Exact, rng: np.random.Generator) -> Iterator[Exact]:
    """Points beyond the reach of floats: huge, tiny, or a hair from an edge."""
    for exponent in (20, 40, 100, 400, 2000, 10**4, 10**5, 10**9):
        huge = call("^", 10, exponent)
        options: dict[str, list[Term]] = {}
        for axis in space.axes:
            edges = [substitute(at, base) for at in axis.special[:4]] if exponent <= 400 else []
            anchors = [] if axis.integer else dict.fromkeys([ZERO, *edges])
            close = [folded(at + sign / huge) for at in anchors for sign in (1, -1)]
            options[axis.name] = [huge, -huge, *close, *(2 * at for at in edges if exponent == 20)]
        wishes = [{name: x} for name, values in options.items() for x in values]
        for _ in range(4 * (len(options) - 1)):
            wishes.append({name: xs[rng.integers(min(3, len(xs)))] for name, xs in options.items()})
        for wish in wishes:
            point = fit(space, base | wish)
            if point and any(point[name] == x for name, x in wish.items()):
                yield point
