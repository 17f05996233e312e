"""Estimates integrals and infinite series on arrays of floats. The errors are estimates too."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from bounds.terms import INFINITY, Binder, Symbol, Term, cached, is_infinite, subterms

Array: TypeAlias = Any
Evaluate: TypeAlias = Callable[[Term, dict[str, Array]], Array]  # A term at columns of values.
Body: TypeAlias = Callable[[Array, Array], Array]  # For these points, a row of indices each.

TOLERANCE = 1e-8
MOST_VALUES = 600_000  # Of the body, in one round. The points that need more get NaN.
ROUNDS, LONGEST_SERIES = 12, 8192
_SPREAD = np.unique(np.round(np.append(np.arange(40), np.geomspace(40, 1e9, 80))))
OFFSETS = np.concatenate([-_SPREAD, _SPREAD])
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(5)
_EDGES = np.sinh(np.linspace(-4.4, 4.4, 15))  # Of the first panels, in the log of a distance.


def is_limit(term: Term) -> bool:
    """Whether it is an integral or an infinite series, whose value is a limit."""
    return isinstance(term, Binder) and (
        term.head == "integral" or (term.head == "sum" and any(map(is_infinite, term.limits)))
    )


@cached
def limits_in(term: Term) -> tuple[Binder, ...]:
    return tuple(x for x in subterms(term) if isinstance(x, Binder) and is_limit(x))


def estimate(
    binder: Binder, value_of: Callable[[Term], Array], evaluate: Evaluate
) -> tuple[Array, Array]:
    """Values and errors, NaN where it does not settle. `value_of` reads its ends and its names."""
    index, term = binder.opened()
    names = sorted(term.names - {index.name})
    ends = [
        (np.inf if end == INFINITY else -np.inf) if is_infinite(end) else value_of(end)
        for end in binder.limits
    ]
    arrays = np.broadcast_arrays(*ends, *(value_of(Symbol(name)) for name in names))
    low, high, *columns = (np.ravel(x).astype(float) for x in arrays)

    def body(points: Array, indices: Array) -> Array:
        if indices.size > MOST_VALUES:
            return np.full(indices.shape, np.nan)
        env = {name: x[points, None] for name, x in zip(names, columns, strict=True)}
        return np.broadcast_to(evaluate(term, env | {index.name: indices}), indices.shape)

    if binder.head in ("sum", "integral"):
        value, error = accumulate(body, low, high, is_integral=binder.head == "integral")
    else:  # A quantifier is judged by some of its indices.
        start = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high, 0))[:, None]
        indices = np.clip(start + OFFSETS, low[:, None], high[:, None])
        truths = body(np.arange(len(low)), indices).astype(float)
        value, error = (np.min if binder.head == "forall" else np.max)(truths, 1), 0 * start
    return value.reshape(arrays[0].shape), error.reshape(arrays[0].shape)


@np.errstate(all="ignore")
def accumulate(body: Body, low: Array, high: Array, *, is_integral: bool) -> tuple[Array, Array]:
    value, error = (_integral if is_integral else _series)(body, low, high)
    return np.where(error <= 0.01 * abs(value) + TOLERANCE, value, np.nan), error


def _integral(body: Body, low: Array, high: Array) -> tuple[Array, Array]:
    """Each half of the range is covered from its own end, so that both may be singular."""
    sign, low, high = np.sign(high - low), np.minimum(low, high), np.maximum(low, high)
    is_line = np.isinf(low) & np.isinf(high)
    starts = np.concatenate([np.where(is_line, 0, low), np.where(is_line, 0, high)])
    lengths, count = np.tile((high - low) / 2, 2), len(low)

    def density(halves: Array, s: Array) -> Array:
        distance = 1 / (np.exp(-s) + 1 / lengths[halves, None])
        x = starts[halves, None] + np.where(halves < count, 1, -1)[:, None] * distance
        values = body(halves % count, x) * distance**2 * np.exp(-s)
        # Far out, a factor may overflow before its product underflows, or a point round to its end.
        return np.where(np.isfinite(values) | (abs(s) < 5), values, 0)

    halves = np.flatnonzero(np.isfinite(starts) & (lengths > 0))
    value, error = _adaptive(density, halves, 2 * count)
    nearest = np.log(1e-13 * abs(starts[halves, None]) + 1e-18)  # Floats get no closer to an end.
    error[halves] += 99 * abs(density(halves, nearest)[:, 0])
    return sign * (value[:count] + value[count:]), error[:count] + error[count:]


def _adaptive(density: Body, owners: Array, count: int) -> tuple[Array, Array]:
    """Integrals over the line, by Gauss's rule on panels that are halved until it settles."""

    def rule(owners: Array, left: Array, right: Array) -> Array:
        radius = (right - left) / 2
        return (
            density(owners, (left + radius)[:, None] + radius[:, None] * _NODES) @ _WEIGHTS * radius
        )

    def added(owners: Array, x: Array) -> Array:
        return np.bincount(owners, x, count).astype(float)

    beyond = density(owners, np.tile(_EDGES[[0, -1]], (len(owners), 1)))
    value, size, error = np.zeros(count), np.zeros(count), added(owners, 99 * abs(beyond).sum(1))
    left, right = np.tile(_EDGES[:-1], len(owners)), np.tile(_EDGES[1:], len(owners))
    owners = np.repeat(owners, len(_EDGES) - 1)
    coarse = rule(owners, left, right)
    for remaining in reversed(range(ROUNDS)):
        middle = (left + right) / 2
        first, second = rule(owners, left, middle), rule(owners, middle, right)
        fine, change = first + second, abs(first + second - coarse)
        is_open = change > TOLERANCE * (size + added(owners, abs(fine)))[owners]
        is_open &= remaining > 0 and 2 * is_open.sum() * len(_NODES) <= MOST_VALUES
        value += added(owners, np.where(is_open, 0, fine))
        size += added(owners, np.where(is_open, 0, abs(fine)))
        error += added(owners, np.where(is_open, 0, 10 * change))
        if not is_open.any():
            break
        pairs = (owners, owners), (left, middle), (middle, right), (first, second)
        owners, left, right, coarse = (np.concatenate([a[is_open], b[is_open]]) for a, b in pairs)
    return value, error + 100 * TOLERANCE * size


def _series(body: Body, low: Array, high: Array) -> tuple[Array, Array]:
    value, error = np.zeros(len(low)), np.zeros(len(low))
    rising = np.where(np.isinf(high), np.where(np.isinf(low), 0, low), np.nan)
    falling = np.where(np.isinf(low), np.where(np.isinf(high), -1, high), np.nan)
    for first, step in ((rising, 1), (falling, -1)):
        if len(points := np.flatnonzero(~np.isnan(first))):
            part, doubt = _by_blocks(body, points, first[points], step)
            value[points] += part
            error[points] += doubt
    return np.where((low == np.floor(low)) & (high == np.floor(high)), value, np.nan), error


def _by_blocks(body: Body, points: Array, first: Array, step: int) -> tuple[Array, Array]:
    """Blocks of terms double in length, so even those of a power fall geometrically."""
    total, size, previous = np.zeros((3, len(points)))
    value, error = np.full((2, len(points)), np.nan)
    rows, start, stop = np.arange(len(points)), 0, 16
    while len(rows) and stop <= LONGEST_SERIES and len(rows) * (stop - start) <= MOST_VALUES:
        terms = body(points[rows], first[rows, None] + step * np.arange(start, stop))
        block, bulk = terms.sum(1), abs(terms).sum(1)
        total[rows] += block
        size[rows] += bulk
        ratio = np.where(bulk == 0, 0, bulk / previous[rows])
        guess = np.where(ratio < 0.98, total[rows] + block * ratio / (1 - ratio), np.nan)
        is_spent = abs(terms[:, -4:]).sum(1) * stop < 1e-13 * size[rows]
        error[rows] = np.where(is_spent, 1e-11 * size[rows], 2 * abs(guess - value[rows]))
        value[rows], previous[rows] = np.where(is_spent, total[rows], guess), bulk
        rows, start, stop = rows[~is_spent & np.isfinite(bulk)], stop, 2 * stop
    return value, np.where(size == 0, np.nan, error)
