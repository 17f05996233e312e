"""Chooses, from samples, how much of a known sum to take from the terms of a goal."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np

from bounds.numerics.floats import Array
from bounds.tactics.sequences.samples import FEWEST
from bounds.tactics.sequences.situation import Situation
from bounds.terms import Term

DENOMINATORS = (1, 2, 4, 3, 8, 6)
SMALL = [Fraction(n, d) for n, d in ((1, 1), (2, 1), (1, 2), (4, 1), (1, 4))]
MOST_SCALES, MOST_PAIRED = 8, 4


def multipliers(
    body: Term, direction: Term, scales: Sequence[Term], seen: Situation, *, is_signed: bool
) -> Iterator[Term]:
    """Factors f for which samples allow `body >= f*direction`: simple numbers times the scales.

    Unless `is_signed`, the numbers are not negative.
    """
    if len(start := seen.samples.of(seen.translated(body))) < FEWEST:
        return
    steps = {x: seen.samples.of(seen.translated(x * direction)) for x in scales[:MOST_SCALES]}
    for scale, step in steps.items():
        if number := _simplest(start, step, is_signed=is_signed):
            yield number * scale
    for first, second in combinations(list(steps)[:MOST_PAIRED], 2):
        for small in (*SMALL, *(-x for x in SMALL if is_signed)):
            with np.errstate(all="ignore"):
                left = start - float(small) * steps[first]
            if number := _simplest(left, steps[second], is_signed=is_signed):
                yield small * first + number * second


def _simplest(start: Array, step: Array, *, is_signed: bool) -> Fraction | None:
    """A number c with `start >= c*step` throughout."""
    if np.any((abs(step) <= 1e-9) & (start < -1e-6)):
        return None
    with np.errstate(all="ignore"):
        limits = start / step
    low = np.nanmax(limits[step < -1e-9], initial=-99 if is_signed else 0) - 1e-7
    high = np.nanmin(limits[step > 1e-9], initial=99) + 1e-7
    for denominator in DENOMINATORS if low <= high else ():
        nearest = min(max(0, math.ceil(low * denominator)), math.floor(high * denominator))
        if low <= nearest / denominator <= high:
            return Fraction(nearest, denominator)
    return None
