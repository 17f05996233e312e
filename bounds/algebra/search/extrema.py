"""Moves for `greatest` and `exists`: name the index that attains it, or try a likely one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from bounds.algebra.search.moves import Move, Offers, chain, move, roots
from bounds.algebra.search.opened import Opened, smooth_forms
from bounds.algebra.search.samples import Cloud, along
from bounds.algebra.trusted import analysis, normal, rules
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.polynomials import EXTREMA, Poly, variable
from bounds.algebra.trusted.problems import Problem
from bounds.numerics.quadrature import OFFSETS
from bounds.terms.errors import Refused


def _turns(s: Opened) -> Iterator[Poly]:
    """What vanishes where the body jumps, has a corner or is stationary."""
    for atom in s.body.all_atoms:
        if atom.head in ("indicator", "abs", "max"):
            yield from smooth_forms(
                atom.args[0] - atom.args[1] if atom.head == "max" else atom.args[0]
            )
    curves = [s.body, *(atom.args[0] for atom in s.body.atoms if atom.head == "indicator")]
    for form in (form for curve in curves for form in smooth_forms(curve)):
        with suppress(Refused):
            yield derivative(form, s.index)


def _places(s: Opened) -> Iterator[tuple[float, Poly]]:
    if not s.atom.names:
        low, high, *_ = *(Cloud({}, 1).values(end)[0] for end in s.atom.operands), np.inf
        tried = np.minimum(low + OFFSETS[OFFSETS >= 0], high)
        yield 0, s.low + int(np.nan_to_num(tried - low)[np.argmax(along(s.body, s.index, tried))])
    yield from ((0, end) for end in s.atom.operands)
    for turn in dict.fromkeys(_turns(s)):
        for root in roots(turn, s.index, s.signs):
            above, below = (side * normal.ceiling(side * root) for side in (1, -1))
            yield from ((0.25, above), (0.25, below), (0.5, below + 1), (0.75, above - 1))


def _clamped(s: Opened, place: Poly) -> Poly:
    signs = s.problem.signs
    for high in s.atom.operands[1:]:
        place = -normal.maximum(-place, -high, signs)
    return normal.maximum(place, s.low, signs)


def _tried(s: Opened, place: Poly) -> Move:
    """An index is of use only where the range is not empty."""
    empty = [high < s.low for high in s.atom.operands[1:]]
    aside = (move(rules.split, fact) for fact in empty if not s.problem.signs.shows(fact.negation))
    step = move(analysis.at_index, s.atom, _clamped(s, place))
    return chain(*aside, step) if s.atom.head == "exists" else step


def indices(problem: Problem) -> Offers:
    for atom in [atom for atom in problem.atoms if atom.head in EXTREMA][:2]:
        s = Opened(problem, atom, problem.fresh("k"))
        attained = move(analysis.attained, atom, s.index)
        yield 0, attained if atom.head == "exists" else s.named(attained)
        if problem.goal.relation == "=":
            gap = problem.goal.poly
            yield 0.25, chain(move(rules.have, gap >= 0), move(rules.have, gap <= 0))
        for price, place in _places(s):
            with suppress(Refused):
                yield price, s.named(_tried(s, place))
        for name in sorted(problem.names - atom.names):
            if problem.signs.is_integer(variable(name)):
                yield 0.25, s.named(_tried(s, variable(name)))
