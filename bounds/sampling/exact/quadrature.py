"""Rigorous integrals and long sums against one law.

The window grows outwards from the middle of the law until Hölder's inequality shows the rest to be
negligible. That rest goes into the radius of the ball.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import ceil, inf

import numpy as np
from flint import acb, arb, ctx, fmpq

from bounds.numerics.constants import Real, as_real, real
from bounds.numerics.evaluator import ARITHMETIC
from bounds.numerics.rigorous import ball, value
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.exact.norms import ORDERS, moment_bound
from bounds.sampling.laws.base import LARGEST_COUNT, Distribution
from bounds.sampling.laws.discrete import Count
from bounds.terms import Apply, Number, Symbol, Term
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.functions.record import ComplexBall

Analytic = Callable[[ComplexBall, bool], ComplexBall]  # As `Distribution.density`.
Piece = Callable[[Fraction, Fraction, Real], Real]  # Takes its ends, and the size of the total.

MOST_PIECES = 120  # On each side.
FEWEST_EVALUATIONS = 3000  # Of the integrand. The budget adds to them.


def integral(term: Term, model: BlockModel, budget: float) -> Real:
    """E(term), for a tidy term with one name."""
    with ctx.workprec(min(ctx.prec, 256)):
        return _windowed(term, model, budget)


def _windowed(term: Term, model: BlockModel, budget: float) -> Real:
    (name,) = term.names
    law = model.laws[name]
    middle, spread = _bulk(law)
    if law.discrete and (not law.integer_valued or 30 * spread * law.work > budget):
        raise Undecided("too many outcomes")
    for order in ORDERS:
        if (norm := moment_bound(term, order, model)).is_finite():
            break
    else:
        raise Undecided(f"{term} may have no expectation")
    tolerance = arb(2) ** -max(44, ctx.prec // 2)
    piece = (
        _summed(term, law, budget)
        if law.discrete
        else _integrated(term, law, tolerance, budget / 2)
    )
    total, scale, rests = arb(0), arb(0), {True: norm, False: norm}
    edges = {upper: _edges(law, middle, spread, upper) for upper in rests}
    reached = dict.fromkeys(rests, middle)
    for _ in range(MOST_PIECES):
        for upper in [side for side in rests if side in edges]:
            edge = next(edges[upper])
            part = piece(min(reached[upper], edge), max(reached[upper], edge), scale)
            total, scale, reached[upper] = total + part, scale + abs(part).lower(), edge
            mass = arb(law.probability(">=" if upper else "<", Number(edge))).upper()
            rests[upper] = (
                mass if mass == 0 else (norm * mass ** ball(order - 1)) ** ball(1 / order)
            )
            if rests[upper] <= tolerance * scale:
                del edges[upper]
        if not (edges and total.is_finite()):
            break
    if not total.is_finite():
        raise Undecided(f"cannot integrate {term}")
    return total + arb(0, (rests[True] + rests[False]).upper())


def _bulk(law: Distribution) -> tuple[Fraction, Fraction]:
    """Roughly the middle and the width of a law. They steer the work, not its result."""
    if not law.discrete:
        law.density(acb(1), False)  # Refuse a law without a density before drawing from it.
    if isinstance(law, Count):  # Its sampler may refuse a huge count.
        mean = law.moment(1)
        deviation = arb(law.moment(2) - mean**2).upper().sqrt()
        if not mean + deviation < LARGEST_COUNT:
            raise Undecided("the law is too wide")
        return Fraction(int(float(mean))), Fraction(1 + int(float(deviation)))
    with np.errstate(all="ignore"):
        low, middle, high = np.sort(law.sample(np.random.default_rng(0), 32, 0.0))[5::11].tolist()
    if law.discrete:
        return Fraction(int(middle)), Fraction(max(1, ceil((high - low) / 2)))
    if not 0 < high - low < inf:
        raise Undecided("the law is too narrow or too wide")
    return Fraction(middle), Fraction(high - low)


def _edges(
    law: Distribution, middle: Fraction, spread: Fraction, upper: bool
) -> Iterator[Fraction]:
    """Points ever further out. They near a finite end geometrically, as it may be a pole."""
    end, way = law.end(upper), 1 if upper else -1
    edge = middle
    for count in range(MOST_PIECES):
        step = spread if law.discrete else max(spread, abs(edge - middle) * min(count, 15))
        edge, last = edge + way * step * (1 + count // 8), edge
        if isinstance(end, Number):
            limit = end.value + upper if law.discrete else end.value + (last - end.value) / 16
            edge = min(edge, limit) if upper else max(edge, limit)
        yield edge


def _summed(term: Term, law: Distribution, budget: float) -> Piece:
    (name,) = term.names

    def piece(start: Fraction, stop: Fraction, scale: Real) -> Real:
        if stop - start > budget:
            raise Undecided("too many outcomes")
        total = fmpq(0)
        for k in range(int(start), int(stop)):
            x = Number(k)
            mass = law.mass(k) if isinstance(law, Count) else law.between((">=", x), ("<=", x))
            total += 0 if mass == 0 else mass * as_real(value(term, {name: k}))
        return arb(total)

    return piece


def _integrated(term: Term, law: Distribution, tolerance: Real, budget: float) -> Piece:
    function, left = _analytic(term), FEWEST_EVALUATIONS + int(budget)

    def integrand(z: ComplexBall, analytic: bool) -> ComplexBall:
        nonlocal left
        left -= 1
        return function(z, analytic) * law.density(z, analytic)

    def piece(start: Fraction, stop: Fraction, scale: Real) -> Real:
        limits = {"rel_tol": tolerance, "abs_tol": tolerance * scale, "eval_limit": left}
        try:
            found = acb.integral(integrand, ball(start), ball(stop), **limits).real
        except SystemError as wrapper:  # How flint passes on Ctrl-C in the integrand.
            raise _root_cause(wrapper) from None
        if left <= 0:
            raise Undecided(f"the integral of {term} takes too long")
        return found

    return piece


def _root_cause(error: BaseException) -> BaseException:
    while error.__cause__ is not None:
        error = error.__cause__
    return error


def _analytic(term: Term) -> Analytic:
    if not term.names:
        constant = acb(real(term))
        return lambda z, analytic: constant
    if isinstance(term, Symbol):
        return lambda z, analytic: z
    assert isinstance(term, Apply)
    head = term.head
    first, *others = parts = [_analytic(arg) for arg in term.args]
    if head in ARITHMETIC:
        return lambda z, analytic: ARITHMETIC[head](first(z, analytic), others[0](z, analytic))
    if head == "^":
        return lambda z, analytic: first(z, analytic).pow(others[0](z, analytic), analytic)
    if head in FUNCTIONS and (function := FUNCTIONS[head].complex_ball):
        return lambda z, analytic: function(*(f(z, analytic) for f in parts), analytic=analytic)
    raise Undecided(f"cannot integrate {term}")
