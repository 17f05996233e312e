"""Looks for a point at which a series or an integral is undefined. The prover confirms it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from bounds.algebra.prover import prove
from bounds.algebra.refutation.points import points
from bounds.algebra.refutation.refute import refute
from bounds.algebra.refutation.space import Exact
from bounds.language.domains import conditions, in_range
from bounds.numerics.floats import array
from bounds.numerics.rigorous import approximate
from bounds.terms import Binder, Term, all_of, call, substitute

MOST_POINTS = 60


def divergence(given: Sequence[Term], term: Binder, effort: float) -> tuple[Exact, str] | None:
    """A point that meets the givens, and what is wrong there."""
    if term.head == "integral" and (found := _gap_in_integrand(given, term, effort)):
        return found
    tried = list(islice(points(given, sorted(term.names)), MOST_POINTS))
    columns = {name: np.array([approximate(x[name]) for x in tried]) for name in term.names}
    sizes = np.broadcast_to(array(term.over(call("abs", term.body)), columns), len(tried))
    doubtful = [point for point, size in zip(tried, sizes, strict=True) if not size < 1e6]
    for point in [*doubtful[: 4 + int(20 * effort)], *tried[:2]]:
        if prove((), ~call("converges", substitute(term, point)), effort / 10):
            return point, "it does not converge absolutely"
    return None


def _gap_in_integrand(
    given: Sequence[Term], term: Binder, effort: float
) -> tuple[Exact, str] | None:
    """A whole segment of the range on which the integrand is undefined."""
    x, body = term.opened(all_of(given).names)
    for guards, needed, part in conditions(body, (*given, *in_range(term, x))):
        if needed.names <= body.names and (found := refute(guards, needed, 0.05)):
            point = {name: at for name, at in found.values.items() if name != x.name}
            failure = substitute(all_of([*guards, ~needed]), point)
            for step in (Fraction(1, 100), Fraction(-1, 100)) if x.name in found.values else ():
                at = found.values[x.name]
                segment = (x - at) * step > 0, (x - at - step) * step < 0
                if prove(segment, failure, effort / 10):
                    return point, f"{part} is undefined for all {x} on one side of {at}"
    return None
