"""Moves for an integral or a series with no names: cut off what balls cannot reach."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from bounds.algebra.search.evaluations import by_steps, closed_ends
from bounds.algebra.search.improper import Improper, opened_in
from bounds.algebra.search.moves import Offers, move
from bounds.algebra.search.samples import Cloud, along
from bounds.algebra.trusted import integrals, normal
from bounds.algebra.trusted.polynomials import CONVERGENCE, ZERO, Atom, Poly, as_poly, variable
from bounds.algebra.trusted.problems import Problem
from bounds.numerics.floats import Array
from bounds.terms.errors import Refused

NEGLIGIBLE = (1e-8, 1e-4, 1e-2)
COUNTS = (9, 14, 70, 300, 1500)  # Of the terms that are added up.


def _near(s: Improper, end: Poly | None, inward: int, distances: Array) -> Array:
    """The body at these distances from a finite end, or else from 0."""
    points = distances if end is None else Cloud({}, 1).values(end) + inward * distances
    return np.nan_to_num(along(s.body, s.index, points))


def _power_above(s: Improper, end: Poly | None, inward: int, reach: float, side: int) -> Poly:
    """The area under a power of the distance, which bounds the body from `reach` to the end."""
    distances = reach * 2.0 ** (np.arange(0, 12, 0.125) * (1 if end is None else -1))
    values = _near(s, end, inward, distances) * side
    if (values <= 0).all():
        return ZERO
    sizes = np.log2([abs(part).max() + 1e-300 for part in (values[:16], values[16:32])])
    growth = 1 + (sizes[1] - sizes[0]) / np.log2(distances[16] / reach)  # Of the area.
    if not (power := Fraction(int(6 * np.clip(growth, -4, 1)), 8)):  # Less, to leave room.
        raise Refused("it falls too slowly")
    height = Fraction(f"{2 * np.max(abs(values) * distances ** float(1 - power)):.1e}")
    x = variable(s.index)
    distance, direction = (x, 1) if end is None else ((x - end) * inward, inward)
    return normal.power(distance, power, s.signs) * (height * side * direction / power)


def is_enclosed(atom: Atom) -> bool:
    is_number = atom.head in CONVERGENCE and not atom.names
    return is_number and all(end.is_finite() for end in normal.BLIND.range(atom.poly))


def _cuts_of_series(s: Improper) -> Offers:
    """Ever later, until the terms are negligible."""
    counts = np.array(COUNTS if s.problem.signs.shows(s.low < COUNTS[0]) else ())
    sizes = abs(_near(s, s.low, 1, counts)) * counts
    for rank, (count, size) in enumerate(zip(counts, sizes, strict=True)):
        if rank % 2 == 0 or size < NEGLIGIBLE[0]:
            yield (
                0 if size < NEGLIGIBLE[0] else 0.25,
                move(integrals.cut, s.atom, s.low + int(count)),
            )
        if size < NEGLIGIBLE[0]:
            return


def _cuts_of_integral(s: Improper, end: Poly | None, inward: int) -> Offers:
    distances = 2.0 ** (np.arange(3, 31) * (1 if end is None else -1))
    areas = abs(_near(s, end, inward, distances)) * distances
    for rank, negligible in enumerate(NEGLIGIBLE):
        reach = distances[min(np.flatnonzero(areas > negligible).max(initial=-1) + 1, 27)]
        middle = as_poly(Fraction(reach)) if end is None else end + inward * Fraction(reach)
        if not all(map(s.problem.signs.shows, normal.inside("integral", middle, s.atom.operands))):
            for side in s.sides():
                yield 0, s.named(by_steps(s, _power_above(s, end, inward, reach, side), side))
        elif reach < 1e4:  # Balls would not get across a longer range.
            yield rank / 4, move(integrals.cut, s.atom, middle)


def numerically(problem: Problem) -> Offers:
    """Cut off each end that Arb cannot reach, and bound it crudely."""
    for s in [s for s in opened_in(problem) if not s.atom.names and not is_enclosed(s.atom)][:1]:
        if s.is_discrete:
            yield from _cuts_of_series(s)
            return
        ends = zip(integrals.ends_of(s.atom), closed_ends(s, s.body), strict=True)
        for end, inward in [end for end, is_closed in ends if not is_closed][-1:]:
            yield from _cuts_of_integral(s, end, inward)
