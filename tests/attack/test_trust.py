"""No verdict rests on a draw that floats or a library get wrong, or on a guard left open."""

import pickle

import pytest
from attack.running import outcome
from scipy import stats

import bounds
from bounds.results import Verdict
from bounds.vocabulary.laws import LAWS

QUICK = {"test_proved": True, "samples": 100}


@pytest.fixture(autouse=True)
def users_laws():
    names = {"Weibull": stats.weibull_min, "Counts": stats.poisson, "Heavy": stats.t}
    names["Tenths"] = stats.rv_discrete(values=([0.1, 0.3], [0.5, 0.5]))
    for name, distribution in names.items():
        bounds.register_law(name, distribution)
    yield
    for name in names:
        del LAWS[name]


@pytest.mark.parametrize(
    "text",
    [
        # The values are 0.0455, 0.0455, 2.2e-180, 1.1e-180, 0.25, 0.25 and 0.5.
        "X ~ Poisson(10^15); Y ~ Poisson(10^15) | P(abs(X - Y) >= 2*sqrt(2*10^15)) <= 0.05",
        "X ~ Counts(10^15); Y ~ Counts(10^15) | P(abs(X - Y) >= 2*sqrt(2*10^15)) <= 0.05",
        "T ~ StudentT(3) | P(total(T, 2) > 10^60) >= 1e-180",
        "T ~ Heavy(3) | P(10^60 < T < 10^70) >= 1e-180",
        "X ~ StudentT(0.002); Y ~ Normal(0, 1) | P(abs(X + Y) > 10^300) <= 0.3",
        "X ~ Heavy(0.002); Y ~ Normal(0, 1) | P(abs(X + Y) > 10^300) <= 0.3",
        "X ~ Pareto(1, 0.0001); Y ~ Pareto(1, 0.0001) | P(total(X, 2) > total(Y, 2)) >= 0.49",
    ],
)
def test_a_true_claim_beyond_its_sampler_is_unknown(text):
    assert outcome(text, **QUICK).verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(
    "text",
    [
        "X ~ Tenths() | P(X = 0.1) >= 0.4",
        "X ~ Tenths() | P(X > 0.1) <= 0.6",
        "X ~ StudentT(3); Y ~ StudentT(3) | P(X + 10^400*Y > 10^500) <= 0.01",
        "X ~ ChiSquared(0.001); Y ~ ChiSquared(0.001) | P(total(X, 2) > total(Y, 2)) >= 0.49",
        "X ~ Weibull(k) | k > 0 and P(X > 0) > 1/2",
    ],
)
def test_rounding_refutes_no_true_claim(text):
    assert outcome(text, **QUICK).verdict in (Verdict.SUPPORTED, Verdict.UNKNOWN)


def test_a_sampler_still_refutes_inside_its_range():
    text = "X ~ Poisson(10^9); Y ~ Poisson(10^9) | P(abs(X - Y) >= 2*sqrt(2*10^9)) <= 0.01"
    assert outcome(text).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    ("show", "verdict"),
    [
        ("P(X > 1) > 1 - Phi(1) and E(Y) > 0", Verdict.REFUTED),
        ("P(X > 1) >= 1 - Phi(1) and E(Y) > 0", Verdict.INVALID),
        ("P(X > 1) < 1 - Phi(1) or E(Y) > 0", Verdict.INVALID),
        ("P(X > 1) <= 1 - Phi(1) or E(Y) > 0", Verdict.SUPPORTED),
        ("P(X > 1) != P(X < -1) and E(Y) > 0", Verdict.REFUTED),
        ("E(abs(X)) > sqrt(2/pi) and E(Y) > 0", Verdict.UNKNOWN),  # A tie that is not proved.
    ],
)
def test_a_tie_in_a_guard_is_proved_or_left_open(show, verdict):
    assert outcome(f"X ~ Normal(0, 1); Y ~ StudentT(1) | {show}", **QUICK).verdict is verdict


def test_a_simulated_guard_must_be_certain():
    text = "Y ~ StudentT(1) | P(total(Y, 3) > 0) {} and E(Y) > 0"
    assert outcome(text.format("> 1/2"), **QUICK).verdict is Verdict.UNKNOWN
    assert outcome(text.format("> 1/10"), **QUICK).verdict is Verdict.INVALID


@pytest.mark.parametrize("given", [["X ~ Weibull(-1)"], ["X ~ Weibull(k)", "k < 0"]])
def test_nothing_is_proved_of_a_law_with_bad_parameters(given):
    assert bounds.prove("P(X > 1) <= 1", given).verdict in (Verdict.INVALID, Verdict.UNKNOWN)


def test_a_registered_law_is_plain_data():
    copy = pickle.loads(pickle.dumps(LAWS["Weibull"]))
    assert copy.distribution(2).sf(1) == stats.weibull_min(2).sf(1)
    assert copy.parameters == ("c",)
