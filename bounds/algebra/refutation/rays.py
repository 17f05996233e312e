"""Families of points in one new name, along which a ratio seems to grow without bound."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from bounds.algebra.refutation.points import SIMPLE
from bounds.algebra.refutation.space import Axis, Exact, Space, decimal_number
from bounds.numerics.floats import Array, array
from bounds.numerics.simplify import folded
from bounds.terms import ZERO, Symbol, Term, all_of, call, substitute

FAR = 2.0 ** np.array([3, 6, 12, 24])  # Even `log(log(k))` takes equal steps along these.
NEAR = 3.0 ** np.arange(1, 5)  # For what overflows, or has too many terms.
MOST_RAYS, MOST_FOUND = 3000, 6


def _options(axis: Axis, k: Symbol) -> list[tuple[float, Term]]:
    """What a name may be, given the earlier ones, each with a measure of its intricacy."""
    if axis.pins:
        return [(0, pin) for pin in axis.pins]
    edges, slow = [edge.at for edge in axis.edges], call("log", k)
    options: list[tuple[float, Term]] = [(0, at) for at in edges]
    options += [(0.1, x) for x in SIMPLE[:2]]
    options += [(0.3, x) for at in edges for x in (at + 1, at - 1)]
    options += [(0.2, (a + b) / 2) for a, b in combinations(edges, 2)]
    for intricacy, large in ((1, k), (1.3, k**2), (1.5, slow))[: 2 if axis.integer else 3]:
        options += [(intricacy, large), (intricacy + 0.1, -large)]
        options += [(intricacy + 0.2, at * large) for at in edges if at.names]
        for at in dict.fromkeys([ZERO, *edges]) if not axis.integer else ():
            options += [(intricacy, at + 1 / large), (intricacy, at - 1 / large)]
            options += [(intricacy + 0.2, at / large)] * bool(at.names)
    return [
        (
            intricacy,
            x if x in (k, k**2, -k) or isinstance(x, Symbol) else axis.rounded_up(folded(x)),
        )
        for intricacy, x in options
    ]


@np.errstate(all="ignore")
def slow_rate(ratio: Term, k: Symbol) -> Term:
    """A simple term that grows without bound, and seems to stay well below the ratio."""
    for shape in (k, call("sqrt", k), call("log", k)):
        shares = array(ratio / shape, {k.name: NEAR})
        if shares[-1] > 0.9 * shares[-2]:
            break
    return decimal_number(float(f"{np.nan_to_num(shares.min()) / 4:.1g}")) * shape


def rays(given: Sequence[Term], excess: Term, order: Term, k: Symbol) -> list[Exact]:
    """Those that seem to meet the givens, the simplest first."""
    found = (_rays(given, excess, order, k, indices) for indices in (FAR, NEAR))
    return next(filter(None, found), [])


@np.errstate(all="ignore")
def _rays(given: Sequence[Term], excess: Term, order: Term, k: Symbol, at: Array) -> list[Exact]:
    space = Space(given, sorted(excess.names | order.names))
    options = [_options(axis, k) for axis in space.axes]
    env, picks, cost = {k.name: at[None]}, np.zeros((1, 0), int), np.zeros(1)
    for axis, choices in zip(space.axes, options, strict=True):
        shape = env[k.name].shape
        values = np.concatenate([np.broadcast_to(array(x, env), shape) for _, x in choices])
        choice, row = np.divmod(np.arange(len(values)), len(cost))
        env = {name: column[row] for name, column in env.items()} | {axis.name: values}
        cost = cost[row] + np.array([intricacy for intricacy, _ in choices])[choice]
        meets = np.broadcast_to(array(all_of(axis.requirements), env), values.shape).all(1)
        kept = np.flatnonzero(meets)[np.argsort(cost[meets], kind="stable")][:MOST_RAYS]
        env, cost = {name: column[kept] for name, column in env.items()}, cost[kept]
        picks = np.column_stack([picks[row], choice])[kept]
        if not len(kept):
            return []
    size = np.broadcast_to(array(order, env), env[k.name].shape)
    steps = np.diff(array(excess, env) / size)
    grows = (size > 0).all(1) & (steps[:, 1] > 1e-4) & (steps[:, 2] > 0.8 * steps[:, 1])
    found = []
    for row in np.flatnonzero(grows)[:MOST_FOUND]:
        ray: Exact = {}
        for axis, choices, pick in zip(space.axes, options, picks[row], strict=True):
            ray[axis.name] = folded(substitute(choices[pick][1], ray))
        found.append({name: ray[name] for name in space.names})
    return found
