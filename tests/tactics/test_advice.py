"""Advice lists proved bounds, the best first, and turns them into sample sizes and widths."""

import math

import pytest
from scipy import stats

from bounds.language.parser import parse
from bounds.numerics.floats import array
from bounds.queries.deriving import derivations
from bounds.results import Options, Verdict
from bounds.terms.errors import BoundsError


def derived(subject, given, method=None, name=""):
    givens = [parse(text) for text in given.split("; ")]
    return derivations(parse(subject), givens, method, name, Options(timeout=600, jobs=1))


def test_the_best_bound_comes_first_with_what_it_assumes():
    first, *others = derived("P(abs(X - mu) >= t)", "X ~ FiniteVariance(mu, s)")
    assert (first.name, str(first.expression)) == ("chebyshev", "s^2/t^2")
    assert first.reason == "assumes t > 0"
    assert others
    assert all(found.verdict is Verdict.PROVED for found in (first, *others))


def test_numbers_are_ranked_beside_the_true_value(command):
    words = ["P(X >= 6)", "--given", "X ~ Poisson(2)", "--json", "--timeout", "300"]
    status, output = command("derive", *words)
    *bounds, truth = output["results"]
    values = [bound["value"] for bound in bounds]
    assert status == 0
    assert (truth["name"], truth["verdict"]) == ("true value", "supported")
    assert truth["value"] == pytest.approx(stats.poisson(2).sf(5))
    assert len(values) > 3
    assert values == sorted(values)
    assert values[0] >= truth["value"] * (1 - 1e-9)


def test_the_sample_size_is_hoeffdings():
    relation = "P(abs(mean(X, n) - mu) >= 0.05) <= 0.01"
    first, *_ = derived(relation, "X ~ Bounded(0, 1, mu)", "solve", "n")
    assert (first.value, first.verdict) == (math.ceil(200 * math.log(200)), Verdict.PROVED)


def test_a_width_is_solved_for():
    first, *_ = derived("P(X >= w) <= d", "X ~ SubGaussian(0, 1); 0 < d < 1; w > 0", "solve", "w")
    assert array(first.expression, {"d": 0.01}) == pytest.approx(math.sqrt(2 * math.log(100)))


def test_the_best_constant_is_the_one_that_a_bound_allows():
    show = "P(abs(X) >= t) <= C*exp(-t^2/2)"
    (found,) = derived(show, "X ~ SubGaussian(0, 1); t >= 0", "best", "C")
    assert (found.value, found.verdict) == (2, Verdict.PROVED)


def test_a_law_with_no_mean_has_no_bound_by_moments():
    assert derived("P(X >= t)", "X ~ StudentT(1); t > 0") == []


def test_an_equation_of_probabilities_is_refused():
    with pytest.raises(BoundsError, match="one inequality"):
        derived("P(X >= t) = 1/2", "X ~ NonNegative(1); t > 0", "solve", "t")


def test_each_answer_is_credited_to_the_theorem_that_its_proof_uses():
    relation = "P(abs(mean(X, n)) >= 0.1) <= 0.05"
    found = derived(relation, "X ~ SubGaussian(0, 1)", "solve", "n")
    credited = {x.reason.removeprefix("by ").partition(",")[0]: x for x in found}
    assert credited["mean-tail"].value == math.ceil(200 * math.log(40))
    assert credited["chebyshev"].value == 2000
    for name, answer in credited.items():
        assert name in {step.reason for step in answer.steps}


def test_an_exact_probability_may_have_thousands_of_digits():
    found = derived("P(abs(mean(X, 400) - 0.1) >= 0.05)", "X ~ Bernoulli(0.1)")
    assert found[0].verdict == "proved"


def test_a_parameter_of_a_law_is_solved_for():
    first, *_ = derived("P(X >= 10) <= 0.05", "X ~ NonNegative(p)", "solve", "p")
    assert (first.value, first.verdict) == (0.5, Verdict.PROVED)


def test_a_martingale_s_tail_is_bounded_by_azuma():
    given = "D[t] ~ Conditionally(Bounded(-1, 1, 0)); n in Integers; n >= 1; x > 0"
    best, *_ = derived("P(exists(sum(D[t], t, 1, k) >= x, k, 1, n))", given)
    assert (best.verdict, str(best.expression)) == ("proved", "exp(-x^2/(2*n))")


def test_no_constant_width_holds_for_ever():
    given = "D[t] ~ Conditionally(SubGaussian(0, 1)); 0 < delta < 1"
    with pytest.raises(BoundsError, match="no bound"):
        derived("P(exists(sum(D[t], t, 1, k) >= w, k, 1, inf)) <= delta", given, "solve", "w")
