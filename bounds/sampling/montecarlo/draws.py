"""Draws the names of a model, and evaluates terms and events on the draws."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from math import sqrt
from typing import TypeAlias

import numpy as np
from flint import arb
from numpy.random import Generator

from bounds.algebra.refutation.margins import Margins
from bounds.numerics.floats import Array, array
from bounds.numerics.rigorous import approximate, holds
from bounds.sampling.exact.events import normal
from bounds.sampling.exact.linear import linear
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.laws.base import (
    DRAW_ERROR,
    LARGEST_COUNT,
    TINY,
    Distribution,
    exact_arithmetic,
)
from bounds.sampling.laws.continuous import Normal
from bounds.sampling.laws.discrete import SURE
from bounds.sampling.montecarlo.tilting import Beyond, Tilt
from bounds.terms import TRUE, Apply, Number, Symbol, Term, is_formula, substitute
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions import Ball

Draws: TypeAlias = Mapping[str, Array]

MOST_TIES = 2000  # Distinct outcomes that one chunk decides exactly.


def cost(model: BlockModel) -> int:
    """The raw draws in one outcome."""
    paired = sum(model.maximum(peak).count for peak in model.totals)
    return max(1, paired + sum(law.cost for law in model.laws.values()))


def draw(
    model: BlockModel, changes: Mapping[str, Tilt | Beyond], rng: Generator, size: int
) -> Draws:
    draws = {}
    for peak, total in model.totals.items():
        block, tilt = model.maximum(peak), changes.get(total)
        # The name of a Gaussian total stands for it in units of its deviation.
        unit = sqrt(block.count) if isinstance(model.laws[total], Normal) else 1
        draws[peak], draws[total] = np.full(size, -np.inf), np.zeros(size)
        for slab in block.slabs(rng, size, tilt.rate / unit if isinstance(tilt, Tilt) else 0):
            draws[peak] = np.maximum(draws[peak], slab.max(axis=0))
            draws[total] += slab.sum(axis=0) / unit
    for name, law in model.laws.items():
        if name not in draws:
            draws[name] = changes.get(name, Tilt()).draw(law, rng, size)
    return draws


def hits(event: Term, model: BlockModel, draws: Draws) -> tuple[Array, Array]:
    """Where a normal event surely holds, and where it may hold."""
    surely: Array
    maybe: Array
    match event:
        case Apply("and" | "or" as head, parts):
            join = np.logical_and if head == "and" else np.logical_or
            pairs = [hits(part, model, draws) for part in parts]
            surely, maybe = (reduce(join, (p[i] for p in pairs), head == "and") for i in (0, 1))
            return surely, maybe
        case Apply(relation, (subject, level)) if relation in SURE and _is_linear(subject):
            factors, edge = _in_floats(subject, level)
            summands = [factor * draws[name] for name, factor in factors.items()]
            total, size = reduce(np.add, summands), reduce(np.add, map(np.abs, summands))
            gap = total - edge if relation[0] == ">" else edge - total
            underflow = TINY * sum(map(abs, factors.values()))
            clear = (abs(gap) > DRAW_ERROR * size + underflow) & (size < 1 / TINY)
            surely, maybe = clear & (gap > 0), ~clear | (gap > 0)
        case _:  # Floats can cancel or overflow deep inside it.
            low, high = gauge(model, draws).margin(event)
            surely, maybe = low > 0, high >= 0
    if (tied := surely != maybe).any():
        surely[tied], maybe[tied] = _ties(event, model, draws, tied)
    return surely, maybe


def gauge(model: BlockModel, draws: Draws) -> Margins:
    """It knows that a draw is rounded too, and may have underflowed."""
    found = Margins(draws)
    for name, x in draws.items():
        is_exact = model.laws[name].integer_valued & (abs(x) < LARGEST_COUNT)
        found.known[Symbol(name)] = x, np.where(is_exact, 0.0, DRAW_ERROR * abs(x) + TINY)
    return found


@lru_cache(4096)
def _is_linear(subject: Term) -> bool:
    with exact_arithmetic:
        return linear(subject).is_plain


@lru_cache(4096)
def _in_floats(subject: Term, level: Term) -> tuple[dict[str, float], float]:
    with exact_arithmetic:
        factors = {min(x.names): approximate(c) for x, c in linear(subject).parts.items()}
        edge = approximate(level)
    # A factor that underflows would hide its draw. As NaN, it leaves every outcome in doubt.
    return {name: c if abs(c) > TINY else np.nan for name, c in factors.items()}, edge


def rounded(term: Term) -> Term:
    """Each closed part as its nearest float, since floats could cancel all its digits."""
    if not isinstance(term, Apply) or is_formula(term):
        return term
    if term.names:
        return term.rebuilt(map(rounded, term.args))
    nearest = approximate(term)
    return Number(Fraction(nearest)) if np.isfinite(nearest) else term


def _ties(cut: Term, model: BlockModel, draws: Draws, tied: Array) -> tuple[Array, Array]:
    names = sorted(cut.names)
    rows = np.column_stack([draws[name][tied] for name in names])
    places = np.zeros(len(rows), int)
    for column in rows.T:  # Many times quicker than `np.unique(rows, axis=0)`.
        codes = places * len(rows) + np.searchsorted(np.unique(column), column)
        _, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    verdicts = np.tile([False, True], (len(firsts), 1))
    for index, row in enumerate(rows[firsts[:MOST_TIES]].tolist()):
        exact = {name: model.laws[name].exactly(x) for name, x in zip(names, row, strict=True)}
        point = {name: x for name, x in exact.items() if x is not None}
        if len(point) == len(names):
            with exact_arithmetic, suppress(Undecided):
                verdicts[index] = _decided(substitute(cut, point))
    return verdicts[places, 0], verdicts[places, 1]


@lru_cache(4096)
def _decided(cut: Term) -> bool:
    return normal(cut, BlockModel({})) == TRUE


def check_defined(term: Term, model: BlockModel, draws: Draws) -> None:
    """Raise `Undefined` if exact arithmetic confirms that the term is undefined at some draw."""
    formula = is_formula(term)
    failed = ~array(term | ~term, draws) if formula else np.isnan(array(term, draws))
    for index in np.flatnonzero(failed)[:1]:
        with exact_arithmetic, suppress(Undecided):
            point = {x: _meant(model.laws[x], float(draws[x][index])) for x in term.names}
            (holds if formula else approximate)(term, point)


def _meant(law: Distribution, drawn: float) -> Term | Ball:
    """All that a draw may stand for. Rounding can put it on an end that the law never takes."""
    exact = law.exactly(drawn)
    return arb(drawn, DRAW_ERROR * abs(drawn) + TINY) if exact is None else exact
