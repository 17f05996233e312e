"""Estimates of terms that read a whole sequence, against counts of paths."""

from collections import Counter
from fractions import Fraction
from math import comb, sqrt

import pytest

from bounds.language.parser import parse
from bounds.queries.estimating import estimate
from bounds.results import Options
from bounds.sampling.paths.counting import TIME, PathCount
from bounds.terms.errors import BoundsError

SIGNS = "R ~ Rademacher()"


def estimated(expression, *given, **options):
    options = Options(jobs=1, **{"samples": 4000, "confidence": 0.9999, **options})
    return estimate(parse(expression), [*map(parse, given)], options)


def crossing(crosses, steps, up=Fraction(1, 2)):
    """The probability that a walk ever meets the condition."""
    alive = Counter({0: Fraction(1)})
    for time in range(1, steps + 1):
        before, alive = alive, Counter()
        for place, mass in before.items():
            for moved, p in ((place - 1, 1 - up), (place + 1, up)):
                alive[moved] += 0 if crosses(moved, time) else mass * p
    return 1 - sum(alive.values())


@pytest.mark.parametrize(
    ("event", "crosses"),
    [
        ("exists(total(R, k) >= 6, k, 1, 60)", lambda s, k: s >= 6),
        ("exists(total(R, k) > 6, k, 1, 60)", lambda s, k: s > 6),
        ("greatest(abs(sum(R[t], t, 1, k)), k, 1, 60) >= 10", lambda s, k: abs(s) >= 10),
        ("exists(mean(R, k) >= 0.2, k, 10, 60)", lambda s, k: k >= 10 and 5 * s >= k),
        ("exists(mean(R, k) > 0.2, k, 10, 60)", lambda s, k: k >= 10 and 5 * s > k),
        ("not forall(total(R, k) < 2*sqrt(k), k, 1, 60)", lambda s, k: s >= 2 * sqrt(k)),
        ("exists(prod(2^R[t], t, 1, k) > 10, k, 1, 60)", lambda s, k: s >= 4),
        (
            "sum(R[t]*indicator(forall(total(R, k) < 3, k, 1, t - 1)), t, 1, 60) = 3",
            lambda s, k: s >= 3,
        ),
    ],
)
def test_a_crossing_probability_is_enclosed_closely_though_paths_tie(event, crosses):
    found, truth = estimated(f"P({event})", SIGNS, simulate=True), crossing(crosses, 60)
    assert found.low <= truth <= found.high < found.low + 0.07
    if "prod" not in event and "indicator" not in event:
        counted = estimated(f"P({event})", SIGNS)
        assert counted.method == "exact"
        assert counted.low <= truth <= counted.high < counted.low + 1e-12


def test_paths_of_a_biased_coin_are_counted():
    found = estimated("P(forall(total(X, k) < k/2 + 2, k, 1, 80))", "X ~ Bernoulli(1/3)")
    assert found.method == "exact"
    assert found.low <= 1 - crossing(lambda s, k: s >= 4, 80, up=Fraction(1, 3)) <= found.high


@pytest.mark.parametrize(("level", "steps"), [(10, 400), (300, 400), (150, 6000)])
def test_counted_paths_obey_the_reflection_principle(level, steps):
    last = (steps + level) // 2
    paths = comb(steps, last) + 2 * sum(comb(steps, j) for j in range(last + 1, steps + 1))
    found = estimated(f"P(exists(total(R, k) >= {level}, k, 1, {steps}))", SIGNS)
    assert found.low <= Fraction(paths, 2**steps) <= found.high < found.low * (1 + 1e-9)


def test_paths_that_leave_the_band_count_both_ways():
    count = PathCount(TIME < 0, first=1, last=100, probability=Fraction(1, 2), is_avoided=True)
    low, high = count.between(width=10, rigorous=True)
    assert low < 0.5 and high == pytest.approx(1)


@pytest.mark.parametrize(
    "event",
    [
        "exists(sum(t*R[t], t, 1, k) > 9, k, 1, 30)",
        "exists(sum(R[t], t, 2, k) > 3, k, 1, 30)",
        "exists(sum(R[t]*R[t + 1], t, 1, k) > 3, k, 1, 30)",
        "exists(sum(R[t], t, 1, k) > 3 + R[1], k, 1, 30)",
        "exists(sum(R[t], t, 1, k) > 3 + R[k], k, 1, 30)",
    ],
)
def test_paths_are_not_counted_if_their_order_matters(event):
    assert estimated(f"P({event})", SIGNS).method == "simulation"


def test_a_tie_that_rounding_hides_counts_both_ways():
    found = estimated("P(exists(sum(R[t]/10, t, 1, k) >= 0.3, k, 1, 20))", SIGNS)
    assert found.low <= crossing(lambda s, k: s >= 3, 20) <= found.high


def test_a_fold_may_depend_on_an_outer_index():
    event = "P(exists(sum(R[t], t, k, k + 2) = 3, k, 1, 8))"
    exact, simulated = estimated(event, SIGNS), estimated(event, SIGNS, simulate=True)
    assert (exact.method, exact.value) == ("exact", 520 / 1024)
    assert simulated.low <= exact.value <= simulated.high


@pytest.mark.parametrize(
    ("expression", "given", "expected"),
    [
        ("Var(sum(X[i], i, 1, 20))", "X[i] ~ Normal(0, i)", 2870),
        ("E(greatest(total(R, k)^2, k, 1, 2))", SIGNS, 2.5),
        ("sum(P(X[i] = 1), i, 1, 3)", "X[i] ~ Bernoulli(1/i)", 11 / 6),
        ("E(D[1]*D[2])", "D[t] ~ Conditionally(Poisson(t))", 2),
    ],
)
def test_a_short_fold_is_exact(expression, given, expected):
    found = estimated(expression, given)
    assert (found.method, found.value) == ("exact", pytest.approx(expected))


def test_simulated_terms_follow_their_own_laws():
    found = estimated("Var(sum(X[i], i, 1, 20))", "X[i] ~ Normal(0, i)", simulate=True)
    assert found.asymptotic
    assert found.low < 2870 < found.high < 1.3 * found.low


@pytest.mark.parametrize(
    ("expression", "given", "message"),
    [
        ("P(exists(total(R, k) > 3, k, 1, inf))", [SIGNS], "give it a finite end"),
        ("P(exists(total(R, k) > 3, k, 1, 10^9))", [SIGNS], "at most 100,000 terms"),
        ("E(H[1]*R[1])", [SIGNS, "H in Predictable"], "`H` has no law"),
        ("E(E(R[1] | past(2)))", [SIGNS], "cannot simulate"),
        ("P(exists(X[k] > 0, k, 1, 30))", ["X ~ Bounded(0, 1, 1/2)"], "a class of laws"),
        ("P(exists(1/total(R, k) > 2, k, 1, 30))", [SIGNS], "undefined"),
        ("P(exists(R[k - 1] > 0, k, 1, 30))", [SIGNS], "undefined"),
        ("P(exists(X[k] > 0, k, 1, 30))", ["X[i] ~ Bernoulli(i/20)"], "not valid"),
        ("E(greatest(X[k], k, 1, 30))", ["X ~ Pareto(1, 1)"], "cannot tell whether"),
        (
            "E(D[1]*G[1])",
            ["D[t] ~ Conditionally(Rademacher())", "G[t] ~ Conditionally(Rademacher())"],
            "how `D` and `G` are tied",
        ),
    ],
)
def test_what_cannot_be_estimated_says_why(expression, given, message):
    with pytest.raises(BoundsError, match=message):
        estimated(expression, *given)
