"""The sources of moves, each with the least price of its offers, cheapest first."""

from bounds.algebra.search import calculus, discrete, estimates, rewriting, solving, sums, tidying
from bounds.algebra.search.engine import Strategy

STRATEGIES: list[Strategy] = [
    (0, tidying.fewer_facts),
    (0, tidying.signs_of_factors),
    (0, calculus.elimination),
    (0, solving.algebra),
    (0, tidying.hidden_signs),
    (0, tidying.cases),
    (0, sums.closed_forms),
    (0, sums.term_by_term),
    (0, rewriting.logarithms),
    (0, rewriting.exponentials),
    (0, discrete.binomials),
    (0, discrete.stirling),
    (0, discrete.small_values),
    (0, solving.boxes),
    (0, tidying.contraposition),
    (0.25, estimates.from_facts),
    (0.25, sums.comparisons),
    (0.25, solving.with_lemmas),
    (0.25, tidying.plainer_facts),
    (0.25, calculus.worst_ends),
    (0.25, rewriting.new_variables),
    (0.25, calculus.monotonicity),
    (0.25, calculus.turning_points),
    (0.25, calculus.pieces),
    (0.5, estimates.from_ranges),
    (0.5, calculus.extremes),
    (0.75, estimates.from_lemmas),
    (1, rewriting.squares),
    (1, discrete.induction),
    (1.5, solving.refinement),
]
