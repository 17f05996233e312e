"""Facts about exp and log, for any terms, that the later chapters cite."""

from bounds.logic.writing import *

x, y, z, p = randoms("x y z p")

exp_increases = by_calculus("exp-increases", implies(x <= y, exp(x) <= exp(y)))
exp_of_sum = by_calculus("exp-of-sum", implies(equal(z, x + y), equal(exp(z), exp(x) * exp(y))))
exp_of_log = by_calculus("exp-of-log", implies(x > 0, equal(exp(log(x)), x)))
exp_above_line = by_calculus("exp-above-line", 1 + x <= exp(x))
exp_above_tangent = by_calculus("exp-above-tangent", exp(x) * (1 + y - x) <= exp(y))
exp_below_hyperbola = by_calculus("exp-below-hyperbola", exp(x) * (1 - x) <= 1)
exp_below_parabola = by_calculus("exp-below-parabola", implies(x <= 0, exp(x) <= 1 + x + x**2 / 2))
exp_above_parabola = by_calculus("exp-above-parabola", implies(x >= 0, exp(x) >= 1 + x + x**2 / 2))
cosh_above_parabola = by_calculus("cosh-above-parabola", 2 + x**2 <= exp(x) + exp(-x))
root_squared = by_calculus("root-squared", implies(x >= 0, (sqrt(x) >= 0) & equal(sqrt(x) ** 2, x)))


def remainder(x: Term) -> Term:
    """What is left of exp beyond its tangent at 0."""
    return exp(x) - 1 - x


remainder_below_geometric = by_calculus(
    "remainder-below-geometric", remainder(x) * (1 - x / 3) <= x**2 / 2
)
remainder_ratio_increases = by_calculus(
    "remainder-ratio-increases",
    implies((x > 0) & (x <= y), remainder(x) / x**2 <= remainder(y) / y**2),
)
two_point_bound = by_calculus(
    "two-point-bound", implies(within(p, 0, 1), log(1 - p + p * exp(x)) <= p * x + x**2 / 8)
)
log_above_parabola = by_calculus("log-above-parabola", implies(x >= 0, log(1 + x) >= x - x**2 / 2))
log_above_geometric = by_calculus(
    "log-above-geometric", implies((x >= 0) & (x < 1), -log(1 - x) <= x + x**2 / (2 * (1 - x)))
)
