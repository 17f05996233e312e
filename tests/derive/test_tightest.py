"""The tightest answers, against SciPy's distribution functions."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import bounds
from bounds.closed_forms.trends import trend
from bounds.language.parser import parse
from bounds.readers.claims import read_claim
from bounds.sampling.exact.sweep import sweep
from bounds.sampling.exact.values import enclose
from bounds.terms import Number, Symbol, call, substitute
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS

PATIENT = {"timeout": 120}


def first_answer(show, name, *given):
    found = bounds.derive(show, given, solve=name, **PATIENT)[0]
    assert found.verdict == "proved"
    return found


def test_a_sample_size_holds_for_every_larger_one_too():
    found = first_answer("P(abs(mean(X, n) - 0.1) >= 0.03) <= 0.05", "n", "X ~ Bernoulli(0.1)")
    n = np.arange(1, 5000)
    law = stats.binom(n, 0.1)
    fails = law.cdf(7 * n // 100) + law.sf(-(-13 * n // 100) - 1) > 0.05
    assert n[~fails].min() < n[fails].max() == found.value - 1
    assert "the best possible" in found.reason
    given = ["X ~ Bernoulli(0.1)", "n in Integers", f"n >= {found.expression}"]
    assert bounds.prove(found.claim.show, given, **PATIENT).verdict == "proved"


@pytest.mark.parametrize(
    ("show", "name", "given", "truth"),
    [
        ("P(X >= 930) <= 0.025", "p", "X ~ Binomial(1000, p)", stats.beta(930, 71).ppf(0.025)),
        ("P(X <= 3) <= 0.05", "r", "X ~ Poisson(r)", stats.gamma(4).ppf(0.95)),
        ("P(total(X, n) <= 0) <= 0.05", "n", "X ~ Bernoulli(0.001)", 2995),
        ("P(maximum(X, n) <= 0.95) <= 0.05", "n", "X ~ Uniform(0, 1)", 59),
    ],
)
def test_a_monotone_claim_is_solved_exactly(show, name, given, truth):
    found = first_answer(show, name, given)
    assert found.value == pytest.approx(truth, rel=2e-6) and "best possible" in found.reason
    assert (found.value <= truth) if name == "p" else (found.value >= truth)


def test_a_given_variance_is_used():
    given = ["X ~ Bounded(0, 1, mu)", "Var(X) <= 0.01"]
    assert first_answer("P(abs(mean(X, n) - mu) >= 0.01) <= 0.05", "n", *given).value <= 984


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("P(abs(X - 5) >= 2) <= 0.5", "X ~ Binomial(10, p)"),
        ("P(X >= 10*p) <= 0.5", "X ~ Binomial(10, p)"),
        ("P(X >= 1) <= p", "X ~ Binomial(10, p)"),
        ("P(X = 1) <= 0.5", "X ~ Binomial(10, p)"),
        ("P(X >= 1) <= 0.5", "X ~ Normal(0, p)"),
        ("P(X >= p^2) <= 0.5", "X ~ Normal(0, 1)"),
        ("P(total(X, p) >= 1) <= 0.5", "X ~ Rademacher()"),
        ("P(mean(X, p) >= 1/2) <= 0.5", "X ~ Bernoulli(0.4)"),
        ("P(X >= 1) <= 0.5", "X ~ Discrete([0, 1, 2], [p/2, 1 - p, p/2])"),
    ],
)
def test_no_trend_is_claimed_where_there_may_be_none(show, given):
    claim = read_claim(show, [given])
    with pytest.raises(Undecided):
        trend(claim.goal, "p", claim)


@pytest.mark.parametrize("head", [head for head, law in LAWS.items() if law.rises_with])
def test_a_law_rises_with_its_parameters_as_its_record_says(head):
    values = {"p": Fraction(1, 3), "b": Fraction(4)}
    base = [values.get(name, Fraction(2)) for name in LAWS[head].parameters]
    for place, direction in enumerate(LAWS[head].rises_with):
        moved = [x * (1 + Fraction(place == k, 2)) for k, x in enumerate(base)]
        rises = [
            float(enclose(event, {"X": call(head, *moved)}))
            - float(enclose(event, {"X": call(head, *base)}))
            for event in (call("P", Symbol("X") > Fraction(k, 4)) for k in range(-4, 20))
        ]
        assert direction is None or min(direction * x for x in rises) >= 0 < max(map(abs, rises))


@pytest.mark.parametrize(
    "event",
    [
        "mean(A, n) >= mean(B, n)",
        "abs(2*total(A, n) - total(B, n) + 1) > 3 and total(B, n) != 2*total(A, n)",
        "abs(mean(B, n) - 1/2) < 1/sqrt(n) or total(B, n) = 0",
        "sqrt(n)*mean(A, n) <= 1",
    ],
)
def test_a_sweep_encloses_each_probability(event):
    given = ["A ~ Bernoulli(0.3)", "B ~ Discrete([-1/2, 0, 2], [1/4, 1/4, 1/2])"]
    laws, sizes = read_claim("0 = 0", given).variables, range(5, 11)
    for n, found in zip(sizes, sweep(parse(event), laws, "n", sizes), strict=True):
        exact = enclose(call("P", substitute(parse(event), {"n": Number(n)})), laws, 10**5)
        assert float(found) == pytest.approx(float(exact), abs=1e-12) and found.rad() < 1e-12


@pytest.mark.parametrize(
    "event", ["total(A, n)^2 >= 4", "abs(total(A, n)) >= total(B, n)", "A > 0"]
)
def test_a_sweep_refuses_other_events(event):
    laws = dict.fromkeys("AB", call("Rademacher"))
    with pytest.raises(Undecided):
        list(sweep(parse(event), laws, "n", range(3, 5)))


@pytest.mark.parametrize(
    ("show", "verdict"),
    [
        ("P(mean(A, 1400) >= mean(B, 1400)) <= 0.05", "proved"),
        ("P(mean(A, 1400) >= mean(B, 1400)) <= 0.048", "refuted"),
        ("regret(KLUCB(), [Bernoulli(0.3), Bernoulli(0.6)], 25) <= 1.7831", "proved"),
    ],
)
def test_a_claim_about_numbers_is_decided_by_its_exact_value(show, verdict):
    given = ["A ~ Bernoulli(0.1)", "B ~ Bernoulli(0.12)"]
    assert bounds.prove(show, given, repair=False, **PATIENT).verdict == verdict


@pytest.mark.parametrize(
    ("bound", "is_remarked"), [("2*exp(-t^2/2)", True), ("exp(-t^2/2)", False)]
)
def test_a_bound_that_is_never_below_one_gets_a_remark(bound, is_remarked):
    result = bounds.prove(
        f"P(X >= t) <= {bound}", ["X ~ SubGaussian(0, 1)", "0 <= t <= 1"], **PATIENT
    )
    assert (result.verdict, "never below 1" in result.reason) == ("proved", is_remarked)
