"""Potentials: what a goal says of one end of a range may be the sum of its steps."""

from __future__ import annotations

from collections.abc import Iterator

from bounds.language.sorts import is_number
from bounds.logic.matching import parts
from bounds.logic.trusted.ring import normal
from bounds.tactics.sequences.polynomials import (
    added,
    coefficient,
    constant,
    entries,
    excess,
    monomials,
)
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.terms import ONE, ZERO, Term, is_a, replace, symbols


def telescoped(rest: Term, summation: Summation) -> Iterator[tuple[Term, Term]]:
    """Steps whose sum makes up for a part of what stands outside the sums, and that part."""
    index, (low, high) = summation.index, summation.fold.limits
    for end, sign in ((low, -1), (normal(high + 1), 1)):
        moved = {}
        for entry in (x for x in parts(rest) if is_a(x, "at")):
            table, *places = entry.args
            shifted = [x - end + index if constant(x - end) in (0, -1) else x for x in places]
            if shifted != places:
                moved[entry] = entry.rebuilt((table, *shifted))
        own = added(x for x in monomials(rest) if not moved.keys().isdisjoint(parts(x)))
        if own == ZERO:
            continue
        potential = normal(sign * replace(own, moved))
        for factor in (ONE, *_integrating_factors(potential, summation, end, sign)):
            now = factor * potential
            yield replace(now, {index: index + 1}) - now, own


def _integrating_factors(
    potential: Term, summation: Summation, end: Term, sign: int
) -> Iterator[Term]:
    """The powers that undo the growth of a linear recurrence, and are 1 at this end."""
    index = summation.index
    for now in filter(is_number, entries(potential, index)[:1]):
        later = normal(replace(now, {index: index + 1}))
        for fact in Situation(later >= now, summation.inside, summation.scope).facts:
            if found := excess(fact.formula):
                first, second = coefficient(found.term, now), coefficient(found.term, later)
                if first and second and index not in symbols(first[0] + second[0]):
                    top, bottom = (second[0], first[0]) if sign < 0 else (first[0], second[0])
                    if (rate := normal(-top / bottom)) != ONE:
                        yield rate ** (sign * (end - index))
