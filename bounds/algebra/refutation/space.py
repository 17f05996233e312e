"""The region that some givens describe, as a map from random genes to points in it.

Names are placed one at a time, each within the edges that the givens set for it once the earlier
names are known. So narrow, coupled and equational givens are met by construction.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

import numpy as np

from bounds.algebra.refutation.margins import SUMMANDS, Margins, links
from bounds.algebra.refutation.roots import roots
from bounds.numerics.floats import Array, Columns, array
from bounds.numerics.simplify import folded
from bounds.terms import (
    ZERO,
    Apply,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    conjuncts,
    equal,
    fresh,
    heads,
    is_a,
    substitute,
    subterms,
)

Genes: TypeAlias = Array  # Indexed by gene, then name, then row.
Exact: TypeAlias = dict[str, Term]

# The log of the distance from an anchor; which anchor; which side or root; how many digits to keep.
LEVEL, ANCHOR, BRANCH, DIGITS = range(4)
ON_EDGE = 800.0  # A level whose exponential underflows.
ALL_DIGITS = 17
MOST_LANDMARKS = 8


@dataclass(frozen=True)
class Edge:
    """Where a condition may begin or cease to hold."""

    at: Term
    condition: Apply
    side: int = 0  # 1 if the condition holds above it, -1 if below, 0 if that must be tested.

    @property
    def strict(self) -> bool:
        return self.condition.head in ("<", ">")


@dataclass
class Axis:
    """A name, and the conditions in which it is the last to be placed."""

    name: str
    integer: bool
    conditions: list[Term] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    pins: tuple[Term, ...] = ()  # The solutions of an equation that fixes it.
    landmarks: list[Term] = field(default_factory=list)

    @property
    def special(self) -> list[Term]:
        return [*self.pins, *(edge.at for edge in self.edges), *self.landmarks]

    @property
    def requirements(self) -> list[Term]:
        return [call("integer", Symbol(self.name))] * self.integer + self.conditions

    def add(self, condition: Term) -> None:
        self.conditions.append(condition)
        match condition:
            case Apply("=", (left, right)) if not self.pins:
                self.pins = roots(left, right, self.name)
            case Apply("<" | "<=" | ">" | ">=" as head, (left, right)):
                side = 1 if ">" in head else -1
                if right == Symbol(self.name):
                    side, left, right = -side, right, left
                if left == Symbol(self.name) and self.name not in right.names:
                    self.edges.append(Edge(right, condition, side))
                else:
                    self.edges += [Edge(at, condition) for at in roots(left, right, self.name)]

    def limits(self, env: Columns, upper_branch: Array) -> tuple[Array, Array]:
        """The range of the name, given the earlier ones. Where it has two parts, one is chosen."""
        lows, highs = list[Array](), list[Array]()
        for edge in self.edges:
            at = array(edge.at, env)
            side = edge.side or self._side(edge, at, env)
            low = high = at
            if self.integer:
                at = np.where(abs(at - np.round(at)) < 1e-9, np.round(at), at)
                low = np.floor(at) + 1 if edge.strict else np.ceil(at)
                high = np.ceil(at) - 1 if edge.strict else np.floor(at)
            lows.append(np.where(side > 0, low, np.nan))
            highs.append(np.where(side < 0, high, np.nan))
        low, high = _greatest(lows), _least(highs)
        if np.any(apart := low > high):
            above = _least([np.where(x >= low, x, np.nan) for x in highs])
            below = _greatest([np.where(x <= high, x, np.nan) for x in lows])
            low = np.where(apart & ~upper_branch, below, low)
            high = np.where(apart & upper_branch, above, high)
        return low, high

    def _side(self, edge: Edge, at: Array, env: Columns) -> Array:
        step = np.where(at == 0, 1e-9, abs(at) * 1e-6)
        above, below = (array(edge.condition, {**env, self.name: at + s}) for s in (step, -step))
        return above.astype(int) - below

    def place(self, genes: Genes, env: Columns) -> Array:
        level, anchor, branch, digits = genes
        if self.pins:
            x = _pick(self.pins, branch, env)
            return np.round(x) if self.integer else x
        sign = np.where(branch < 0.7, 1, -1)
        low, high = self.limits(env, sign > 0)
        x = free = sign * np.exp(level)
        if self.edges:
            x = np.where(
                (anchor < 0.25) & (low < x) & (x < high), x, _within(low, high, level, free)
            )
        kept = abs(level) >= ON_EDGE
        if self.landmarks:
            mark = _pick(self.landmarks, branch * 64 % 1, env)
            near = mark + free * np.where(mark == 0, 1, abs(mark))
            usable = (anchor > 0.7) & (low <= near) & (near <= high)
            x = np.where(usable, near, x)
        x = np.round(_rounded(x, digits, kept)) if self.integer else _rounded(x, digits, kept)
        return np.minimum(np.maximum(x, low), high)

    def exact(self, x: float, floats: Mapping[str, float], point: Exact) -> Term:
        """The term that `x` stands for: an edge if it lies on one, or else a decimal."""
        if not self.integer or abs(x) > 2**52:
            for at in self.special:
                if math.isclose(float(array(at, floats)), x, rel_tol=4e-16):
                    return self.rounded_up(folded(substitute(at, point)))
        return decimal_number(x)

    def rounded_up(self, term: Term) -> Term:
        if not self.integer:
            return term
        return Number(math.ceil(term.value)) if isinstance(term, Number) else call("ceil", term)


def decimal_number(x: float) -> Number:
    """The short decimal that a float stands for."""
    digits = f"{x:.15g}" if math.isclose(float(f"{x:.15g}"), x, rel_tol=4e-16) else repr(x)
    number = Fraction(digits)
    if (number.denominator == 1 and abs(x) < 1e6) or (number.denominator <= 4 and abs(x) < 2):
        return Number(number)
    short = np.format_float_scientific(float(digits), trim="-", exp_digits=1).replace("+", "")
    return Number(number, min(digits, short, key=len) if not 1e-3 <= abs(x) < 1e6 else digits)


def _greatest(arrays: list[Array]) -> Array:
    return reduce(np.fmax, [-np.inf, *arrays])


def _least(arrays: list[Array]) -> Array:
    return reduce(np.fmin, [np.inf, *arrays])


def _pick(terms: Sequence[Term], choice: Array, env: Columns) -> Array:
    return np.choose((choice * len(terms)).astype(int), [array(term, env) for term in terms])


def _within(low: Array, high: Array, level: Array, free: Array) -> Array:
    has_low, has_high = np.isfinite(low), np.isfinite(high)
    part = (high - low) / (1 + np.exp(abs(level)))
    between = np.where(level < 0, low + part, high - part)
    offset = abs(free) * np.maximum(1, np.abs(np.where(has_low, low, high)))
    return np.where(
        has_low, np.where(has_high, between, low + offset), np.where(has_high, high - offset, free)
    )


def _rounded(x: Array, digits: Array, kept: Array) -> Array:
    places = digits - 1 - np.floor(np.log10(abs(x)))
    unit = 10.0 ** abs(places)  # Powers of ten above 1 are exact.
    short = np.where(places > 0, np.round(x * unit) / unit, np.round(x / unit) * unit)
    return np.where(kept | (digits >= ALL_DIGITS) | ~np.isfinite(short), x, short)


class Space:
    """The values of `names`, and of the names in `given`, that meet `given`.

    The name `last` is placed after the others, so that it follows its edges as they move.
    """

    def __init__(self, given: Sequence[Term], names: Iterable[str] = (), last: str = "") -> None:
        self.given = tuple(given)
        mentioned = [name for formula in given for name in sorted(formula.names)]
        self.names = tuple(dict.fromkeys([*mentioned, *names]))
        order = sorted(self.names, key=lambda name: name == last)
        integers: set[str] = set()
        self.conditions: list[Term] = []
        for condition in conjuncts(all_of(given)):
            match condition:
                case Apply("integer", (Symbol(name),)):
                    integers.add(name)
                case Apply("integer", (inner,)) if inner.names:
                    helper = fresh("integer", order)
                    order.insert(0, helper.name)
                    integers.add(helper.name)
                    self.conditions.append(equal(inner, helper))
                case _:
                    self.conditions.append(condition)
        order = _solvable_last(order, self.conditions, integers)
        self.axes = [Axis(name, name in integers) for name in order]
        pending = list(self.conditions)
        for axis in reversed(self.axes):
            for condition in [c for c in pending if axis.name in c.names]:
                pending.remove(condition)
                axis.add(condition)
            pending += _implied(axis)

    def mark(self, formula: Term) -> None:
        """Also look at and around the zeros and kinks inside `formula` and the givens."""
        everything = all_of([formula, *self.given])
        pairs = [link.args for link in links(everything)]
        for part in reversed(list(subterms(everything))):
            match part:
                case Apply("-" | "min" | "max", (a, b, *_)):
                    pairs.append((a, b))
                case Apply("+" | "log"):
                    pairs.append((part, ZERO))
        for count, axis in enumerate(self.axes):
            earlier = [other.name for other in self.axes[:count]]
            usable = [(a, b) for a, b in pairs if a.names | b.names <= {*earlier, axis.name}]
            found = [at for a, b in usable for at in roots(a, b, axis.name)]
            found += map(Symbol, earlier[-2:])
            new = [at for at in dict.fromkeys(found) if at not in axis.special]
            axis.landmarks = new[:MOST_LANDMARKS]

    def draw(self, count: int, rng: np.random.Generator, wild: float = 0.5) -> Genes:
        """Random genes. A share `wild` of the rows may be far from 1, the rest are moderate."""
        shape = (len(self.axes), count)
        far = (rng.random(count) < wild) & (rng.random(shape) < 0.75)
        spread = np.where(far, rng.choice([4, 4, 10, 10, 25, 25, 120], shape), 1.5)
        level = rng.normal(size=shape) * spread
        for row, axis in zip(level, self.axes, strict=True):
            if axis.landmarks or not axis.edges or not all(e.strict for e in axis.edges):
                row[:] = np.where(rng.random(count) < 0.15, np.copysign(ON_EDGE, row - 0.5), row)
        digits = np.broadcast_to(rng.choice([1, 1, 2, ALL_DIGITS, ALL_DIGITS], count), shape)
        return np.stack([level, rng.random(shape), rng.random(shape), digits])

    def place(self, genes: Genes) -> Columns:
        env: dict[str, Array] = {}
        with np.errstate(all="ignore"):
            for number, axis in enumerate(self.axes):
                env[axis.name] = axis.place(genes[:, number], env)
        return env

    def shortfall(self, env: Columns) -> Array:
        """How far each row is from meeting the givens: 0 if it does, as far as floats can tell."""
        gauge = Margins(env, SUMMANDS)
        with np.errstate(all="ignore"):
            total = sum(gauge.shortfall(condition) for condition in self.conditions)
        return total + sum(~np.isfinite(x) for x in env.values())

    @np.errstate(all="ignore")
    def intricacy(self, genes: Genes, env: Columns) -> Array:
        """Roughly how long each row is to write down, with a penalty for extreme sizes."""
        total = np.zeros(genes.shape[2])
        for axis, (level, _, branch, digits) in zip(self.axes, genes.swapaxes(0, 1), strict=True):
            x = env[axis.name]
            size = np.where(x == 0, 0.2, abs(np.log10(abs(x))))
            if axis.integer:
                digits = np.minimum(digits, np.floor(size) + 1)
            digits = np.where(abs(level) >= ON_EDGE, 1.5, digits)
            total += digits + 3 * np.log1p(size) + 0.3 * (x < 0) + (2 * x % 1 > 0) + 1e-9 * branch
        return total

    def exact(self, env: Columns, row: int) -> Exact:
        floats = {name: float(column[row]) for name, column in env.items()}
        point: Exact = {}
        for axis in self.axes:
            point[axis.name] = axis.exact(floats[axis.name], floats, point)
        return point


def _solvable_last(order: list[str], conditions: list[Term], integers: set[str]) -> list[str]:
    """Reorder the names so that each equation can be solved for its last, a real if possible."""
    pinned: list[str] = []
    for condition in conditions:
        if is_a(condition, "="):
            left, right = condition.args
            solved = {name: roots(left, right, name) for name in order[::-1] if name not in pinned}
            costs = {
                name: (name in integers, "/" in heads(at[0]) and name in integers, len(at))
                for name, at in solved.items()
                if at
            }
            pinned += sorted(costs, key=costs.__getitem__)[:1]
    return [name for name in order if name not in pinned] + pinned


def _implied(axis: Axis) -> list[Term]:
    """What the earlier names must satisfy to leave room for this one."""
    lows, highs = ([edge for edge in axis.edges if edge.side == side] for side in (1, -1))
    found: list[Term] = [
        call("<" if low.strict or high.strict else "<=", low.at, high.at)
        for low in lows[:3]
        for high in highs[:3]
    ]
    if len(axis.pins) == 1:
        found += [substitute(edge.condition, {axis.name: axis.pins[0]}) for edge in axis.edges]
    return [condition for condition in found if condition.names]
