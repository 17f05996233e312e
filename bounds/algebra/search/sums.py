"""Moves for sums: each bounds one sum, then gives it a name."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from bounds.algebra.search.antiderivatives import integral, partial_sum, tail_sum
from bounds.algebra.search.evaluations import exact_value
from bounds.algebra.search.moves import PREFERRED, Move, Offers, chain, grouped, move
from bounds.algebra.search.opened import Opened
from bounds.algebra.trusted import analysis, integrals, normal, rules
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import content
from bounds.algebra.trusted.lemmas import SERIES
from bounds.algebra.trusted.normal import HALF, divide, rewrite
from bounds.algebra.trusted.polynomials import (
    ONE,
    ZERO,
    Fact,
    Poly,
    product_of,
    separate,
    total,
    variable,
)
from bounds.algebra.trusted.problems import Problem
from bounds.algebra.trusted.smt import exponents_in
from bounds.terms.errors import Refused


class _OpenedSum(Opened):
    def telescoped(self, partial: Poly, exact: int, side: int) -> Move:
        step = move(analysis.telescope, self.atom, self.index, partial, exact, side)
        return self.named(self.with_terms(exact), step)


def _sums(problem: Problem) -> list[_OpenedSum]:
    index = problem.fresh("k")
    sums = (atom for atom in problem.atoms if atom.head == "sum")
    unknown = (a for a in sums if a.names or not problem.signs.range(a.poly).low.is_finite())
    return [_OpenedSum(problem, atom, index) for atom in unknown]


def _series(s: _OpenedSum) -> Iterator[Move]:
    k, binomial = variable(s.index), "the binomial theorem"
    tops = [a.args[0] for a in s.body.all_atoms if a.head in ("factorial", "binomial")]
    tops = [n for n in tops if s.index not in n.names]
    # A shift of the index leaves a factor, which belongs to a neighbouring binomial.
    is_shifted = any(atom.head == "base" and s.index in atom.names for atom in s.body.atoms)
    uppers, ratios = [n + d for n in tops for d in (0, -1, 1)[: 1 + 2 * is_shifted]], s.ratios()
    options: list[tuple[str, tuple[Poly, ...]]] = [
        ("the sum of inverse squares", ()),
        ("the sum of inverse fourth powers", ()),
        *((name, (x,)) for x in ratios for name in ("the series of exp", "the series of log")),
        *((binomial, (n, x)) for n in uppers for x in dict.fromkeys(ratios)),
    ]
    for name, args in options:
        with suppress(Refused):
            known = SERIES[name](k, *args)
            term = rewrite(known.term, {}, s.signs)
            scale = normal.cancel(divide(rewrite(s.body, {}, s.signs), term, s.signs), s.signs)
            for exactly in (True, False) if s.index not in scale.names else ():
                yield s.named(move(analysis.series, s.atom, name, args, scale, exactly))
    for n in tops:  # Chernoff's trick: weigh the terms so that the last is the largest.
        for denominator in (n, n - s.high):
            with suppress(Refused):
                x = divide(s.high, denominator)
                scale = divide(s.body, SERIES[binomial](k, n, x).term)
                scale = s.at(rewrite(scale, {}, s.signs), s.high)
                args = (n, rewrite(x, {}, s.problem.signs))
                yield s.named(move(analysis.series, s.atom, binomial, args, scale, False))


def closed_forms(problem: Problem) -> Offers:
    for s in _sums(problem)[:2]:
        for power in (a.args[1] for a in s.body.atoms if a.head == "^" and a.args[0] == ZERO):
            # Only the term whose exponent is 0 counts, at one end or the other.
            middle = s.low if s.at(power, s.low) == ZERO else s.high - 1
            yield PREFERRED, chain(s.with_terms(1), move(analysis.regroup, s.atom, middle, ZERO))
        if (partial := partial_sum(s.body, s.index, s.signs)) is not None:
            yield from ((0, s.telescoped(partial, exact, 0)) for exact in (0, 1))
        yield from ((0, step) for step in _series(s))


def alignment(problem: Problem) -> Offers:
    """Cut or shift one sum, so that a part of it has the range of another."""
    shows = problem.signs.shows
    for s, other in permutations(_sums(problem)[:3], 2):
        shift = other.low - s.low
        if shift != ZERO and shift == other.high - s.high:
            yield 0, move(analysis.regroup, s.atom, s.high, shift)
        elif shift == ZERO and s.high != other.high and shows(other.high <= s.high):
            yield 0, move(analysis.regroup, s.atom, other.high, ZERO)
        elif shift != ZERO and shows(shift >= 0) and shows(other.low <= s.high):
            yield 0.25, move(analysis.regroup, s.atom, other.low - 1, ZERO)


def shifts(problem: Problem) -> Offers:
    """Shift the index, so that `k/k!` or `1/((k + 1)*k!)` is one factorial."""
    for s in _sums(problem)[:1]:
        k = variable(s.index)
        if normal.apply("factorial", [k]).as_atom in s.body.atoms and s.low == ZERO:
            powers = dict(content(s.body))
            if powers.get(k.as_atom, 0) > 0:
                yield 0.25, move(analysis.regroup, s.atom, ZERO, -ONE)
            if powers.get((k + 1).as_atom, 0) < 0:
                yield 0.25, move(analysis.regroup, s.atom, s.high, ONE)


def remainders(problem: Problem) -> Offers:
    """Write the start of a known series as its total, less its tail."""
    for s in _sums(problem)[:1]:
        if s.low.is_number and s.high.names and s.index in s.body.names:
            whole = normal.binding("series", s.body, s.index, [s.low], problem.signs)
            series = Opened(problem.showing(whole >= 0), whole.as_atom, s.index)
            if tail_sum(series.body, s.index, series.signs) is None:
                known = move(rules.have, Fact(whole - exact_value(series, series.body), "="))
                yield 1, s.named(known, move(integrals.cut, series.atom, s.high))


def _from_the_goal(s: _OpenedSum) -> Iterator[tuple[float, Poly]]:
    """Partial sums that the claimed bound suggests, as in a proof by induction."""
    k, claimed = variable(s.index), s.claimed()
    if claimed is None:
        return
    yield from ((0.25, partial) for partial in s.moved(claimed, s.high, k))
    yield from ((0.25, -rest) for rest in s.moved(claimed, s.low, k + 1))
    if not s.high.names & claimed.names:
        for shape in (s.body, s.body * k, normal.power(k, -1), s.body * k * k):
            with suppress(Refused):
                yield 1, -claimed * divide(s.at(shape, k + 1), s.at(shape, s.low))


def _from_the_integral(s: _OpenedSum) -> Iterator[tuple[float, Poly]]:
    k = variable(s.index)
    if (area := integral(s.body, s.index, s.signs)) is not None:
        yield from ((0.25, s.at(area, k + shift)) for shift in (0, 1))
        yield from ((0.5, partial) for partial in (s.at(area, k + HALF), area + s.body / 2))
        yield 1.5, s.at(area, k + HALF) * Fraction(5, 4)
        slope = derivative(s.body, s.index)  # The next term of Euler and Maclaurin.
        yield 1, area + s.body / 2 + slope / 12
        yield 1, s.at(area - slope / 24, k + HALF)


def _from_a_simpler_term(s: _OpenedSum) -> Iterator[tuple[float, Poly]]:
    """Partial sums of the body with its roots rounded, or with only the leading term of a base."""
    for rounded in (math.ceil, math.floor):
        body = total(
            product_of(
                (atom, rounded(e) if s.index in atom.names and atom.head != "exp" else e)
                for atom, e in monomial
            ).scaled(c)
            for monomial, c in s.body.items
        )
        if body != s.body and (partial := partial_sum(body, s.index, s.signs)) is not None:
            yield 0.5, partial
    for atom in s.body.atoms:
        if atom.head == "base" and s.index in atom.names:
            leading = max(atom.poly.parts, key=lambda part: (s.index in part.names, part.size))
            body = normal.replace(s.body, ((atom, leading),), s.signs)
            if (area := integral(body, s.index, s.signs)) is not None:
                yield from ((0.5, s.at(area, variable(s.index) + shift)) for shift in (0, HALF, 1))


def integral_tests(s: Opened, side: int) -> Iterator[Move]:
    """With the body as it is, or with each factor at the end of a step where it is worst."""
    x, heights = variable(s.index), [(s.body, 1), (s.body, 0)]
    with suppress(Refused):
        [(monomial, c)] = (
            separate(s.body, s.index).items() if len(s.body.terms) == 1 else [((), ZERO)]
        )
        factors = [product_of([power]) for power in monomial]
        slopes = [s.cloud.sign(derivative(part, s.index)) for part in factors]
        if {1, -1} <= set(slopes):
            moved = (
                s.at(f, x + side * (slope > 0)) for f, slope in zip(factors, slopes, strict=True)
            )
            heights.append((math.prod(moved, start=c), int(side > 0)))
    for height, back in heights if s.atom in s.problem.goal.poly.atoms else ():
        with suppress(Refused):
            yield s.bounded(move(integrals.integral_test, s.atom, s.index, height, back, side))


def comparisons(problem: Problem) -> Offers:
    for s in _sums(problem)[:2]:
        sides = (0,) if problem.goal.relation == "=" else s.sides()
        partials: list[tuple[float, Poly]] = []
        for source in (_from_the_goal, _from_the_integral, _from_a_simpler_term):
            with suppress(Refused):
                partials.extend(source(s))
        for side in sides:
            for exact, extra in ((0, 0), (1, 0), (2, 0.5), (5, 1), (16, 2)):
                for price, partial in partials:
                    yield price + extra, s.telescoped(partial, exact, side)


def by_integrals(problem: Problem) -> Offers:
    for s in _sums(problem)[:1] if problem.goal.is_inequality else ():
        # The steps of a power with a name in its exponent are hard to compare.
        price = (
            0.25
            if any(
                atom.head == "log"
                for u in exponents_in(s.body)
                for atom in u.atoms
                if s.index in atom.names
            )
            else 1
        )
        if s.claimed() is not None and integral(s.body, s.index, s.signs) is not None:
            for side in s.sides():
                steps = integral_tests(s, side)
                yield from ((price, chain(s.with_terms(0), step)) for step in steps)


def term_by_term(problem: Problem) -> Offers:
    sums = _sums(problem)
    groups = grouped(problem.goal.poly, ("sum",))
    for s in sums[:2]:
        alike = [t for t in sums if t.atom.operands == s.atom.operands and t.atom.poly in groups]
        if len(alike) > 1 and alike[0] is s:
            weights = tuple((other.atom, groups[other.atom.poly]) for other in alike)
            rest = problem.goal.poly - total(atom.poly * weight for atom, weight in weights)
            yield 0, move(analysis.termwise, weights, ZERO)
            with suppress(Refused):
                yield 0.5, move(analysis.termwise, weights, divide(-rest, s.high - s.low + 1))
        for side in s.sides():
            weights = ((s.atom, -ONE * side),)
            yield 0.25, s.named(move(analysis.termwise, weights, ZERO))
            for limit in (s.low, s.high):
                with suppress(Refused):
                    floor = -s.at(s.body, limit) * side
                    yield 0.75, s.named(s.with_terms(1), move(analysis.termwise, weights, floor))
            with suppress(Refused):
                if (claimed := s.claimed()) is not None:
                    floor = divide(-claimed * side, s.high - s.low + 1)
                    yield 1, s.named(s.with_terms(1), move(analysis.termwise, weights, floor))
            yield 1, s.telescoped(ZERO, 1, side)
