"""The sources of moves, each with the least price of its offers, cheapest first."""

from bounds.algebra.search import (
    calculus,
    discrete,
    enclosing,
    estimates,
    extrema,
    forms,
    improper,
    majorants,
    products,
    rewriting,
    solving,
    splits,
    sums,
    tidying,
)
from bounds.algebra.search.engine import Strategy
from bounds.algebra.search.moves import binders
from bounds.algebra.trusted.problems import Problem

FOR_BINDERS: list[Strategy] = [
    (0, improper.cases),
    (0, improper.ranges),
    (0, improper.convergence),
    (0, improper.closed_forms),
    (0, products.closed_forms),
    (0, improper.linearity),
    (0, products.comparisons),
    (0, extrema.indices),
    (0, enclosing.numerically),
    (0.25, majorants.comparisons),
]
ORDINARY: list[Strategy] = [
    (0, tidying.fewer_facts),
    (0, tidying.signs_of_factors),
    (0, estimates.rounding),
    (0, calculus.elimination),
    (0, forms.by_differences),
    (0, solving.algebra),
    (0, forms.name_by_name),
    (0, tidying.hidden_signs),
    (0, tidying.cases),
    (0, sums.closed_forms),
    (0, sums.alignment),
    (0, sums.term_by_term),
    (0, rewriting.logarithms),
    (0, rewriting.exponentials),
    (0, discrete.binomials),
    (0, discrete.stirling),
    (0, discrete.small_values),
    (0, solving.boxes),
    (0, tidying.contraposition),
    (0, discrete.gamma_at_integers),
    (0.25, estimates.from_facts),
    (0.25, sums.by_integrals),
    (0.25, sums.shifts),
    (0.25, sums.comparisons),
    (0.25, solving.with_lemmas),
    (0.25, tidying.plainer_facts),
    (0.25, estimates.shares),
    (0.25, calculus.worst_ends),
    (0.25, rewriting.new_variables),
    (0.25, calculus.monotonicity),
    (0.25, splits.turning_points),
    (0.25, splits.pieces),
    (0.25, rewriting.squares),
    (0.5, estimates.from_ranges),
    (0.5, calculus.extremes),
    (0.75, estimates.from_lemmas),
    (1, discrete.induction),
    (1, sums.remainders),
    (1.5, solving.refinement),
]
_BOTH = sorted([*FOR_BINDERS, *ORDINARY], key=lambda strategy: strategy[0])


def strategies(problem: Problem) -> list[Strategy]:
    """A product, a series, an integral or an extremum is bounded first, unless balls enclose it."""
    if not (atoms := binders(problem)):
        return ORDINARY
    return _BOTH if all(map(enclosing.is_enclosed, atoms)) else FOR_BINDERS
