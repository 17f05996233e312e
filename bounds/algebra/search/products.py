"""Moves for products."""

from __future__ import annotations

from contextlib import suppress

from bounds.algebra.search.antiderivatives import partial_sum
from bounds.algebra.search.moves import PREFERRED, Offers, chain, move
from bounds.algebra.search.opened import Opened
from bounds.algebra.search.samples import looks_true
from bounds.algebra.trusted import analysis, integrals, normal, rules
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import factor
from bounds.algebra.trusted.normal import HALF, divide
from bounds.algebra.trusted.polynomials import ONE, ZERO, Poly, variable
from bounds.algebra.trusted.problems import Problem
from bounds.terms.errors import Refused


def _products(problem: Problem) -> list[Opened]:
    index = problem.fresh("k")
    return [Opened(problem, atom, index) for atom in problem.atoms if atom.head == "prod"][:1]


def _gamma(x: Poly, s: Opened, as_factorial: bool) -> Poly:
    """`Gamma(x)`, or at half an integer a constant multiple of it, by Legendre's duplication."""
    if as_factorial and s.signs.is_integer(x):
        return normal.apply("factorial", [x - 1])
    if as_factorial and s.signs.is_integer(n := x - HALF):
        top, bottom = (normal.apply("factorial", [m]) for m in (2 * n, n))
        return divide(top, bottom * normal.real_power(4 * ONE, n))
    return normal.apply("Gamma", [x])


def partial_product(s: Opened, as_factorial: bool) -> Poly:
    """Of a body whose factors are linear in the index."""
    k, (number, factors) = variable(s.index), factor(s.body)
    base, partial = ONE.scaled(number), ONE
    for part, e in factors:
        slope = derivative(part, s.index)
        if s.index in slope.names:
            raise Refused("a factor is not linear")
        if slope == ZERO:
            base *= normal.power(part, e)
        elif s.signs.shows(divide(part, slope) > 0):
            base *= normal.power(slope, e)
            partial *= normal.power(_gamma(divide(part, slope) + 1, s, as_factorial), e)
        else:
            base *= normal.power(-slope, e)
            partial *= normal.power(_gamma(divide(part, -slope), s, as_factorial), -e)
    partial = normal.rewrite(partial * normal.real_power(base, k - s.low + 1), {}, s.signs)
    return divide(partial, s.at(partial, s.low - 1), s.problem.signs)


def closed_forms(problem: Problem) -> Offers:
    for s in _products(problem):
        if not problem.signs.shows(s.high >= s.low - 1):
            yield PREFERRED, move(rules.split, s.high >= s.low)
            return
        partial = partial_product(s, any(atom.head == "factorial" for atom in problem.atoms))
        is_plain = all(atom.head != "Gamma" for atom in partial.all_atoms)
        step = s.evaluated(move(analysis.telescope_product, s.atom, s.index, partial, 0))
        yield 0 if is_plain or problem.goal.relation == "=" else 0.25, step


def comparisons(problem: Problem) -> Offers:
    for s in _products(problem):
        k, claimed = variable(s.index), s.claimed()
        partials = [] if claimed is None else list(s.moved(claimed, s.high, k))
        with suppress(Refused):  # Each factor takes an equal share.
            share = divide(k - s.low + 1, s.high - s.low + 1, s.problem.signs)
            partials += [] if claimed is None else [normal.real_power(claimed, share, s.signs)]
        for side in (0,) if problem.goal.relation == "=" else s.sides():
            for partial in (*partials, ONE, ZERO):
                yield 0, s.named(move(analysis.telescope_product, s.atom, s.index, partial, side))
            with suppress(Refused):  # Each factor is near 1, and so near an exponential.
                for logs in (s.body - 1, 1 - normal.power(s.body, -1, s.signs)):
                    if (exponent := partial_sum(logs, s.index, s.signs)) is not None:
                        partial = normal.exp(exponent - s.at(exponent, s.low - 1))
                        step = move(analysis.telescope_product, s.atom, s.index, partial, side)
                        yield 0.25, s.named(step)
        if looks_true(s.inside.showing(s.body > 0)):
            yield 0.25, move(analysis.logarithms, s.atom)
        for price, count in ((0.5, 1), (1, 3)):
            yield price, chain(s.with_terms(count), move(integrals.cut, s.atom, s.low + count - 1))
