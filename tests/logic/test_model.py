"""A claim means in the logic what it means to its reader, and its expectations must exist."""

from fractions import Fraction

import numpy as np
import pytest
from logic.mutants import is_rejected
from scipy import stats

from bounds.checking import claims as checking
from bounds.language.parser import parse
from bounds.logic.matching import routes
from bounds.logic.trusted.distributions import law_facts
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.syntax import substitute
from bounds.logic.writing import linearity, pointwise, randoms, source, theorem
from bounds.numerics.floats import array
from bounds.readers.claims import read_claim
from bounds.results import Options, Verdict
from bounds.terms import Apply, Number, is_a, replace, subterms

(Y,) = randoms("Y")
X = source("X")
LAWS = {
    "Normal(1, 2)": stats.norm(1, 2),
    "Bernoulli(0.3)": stats.bernoulli(0.3),
    "Rademacher()": stats.rv_discrete(values=([-1, 1], [0.5, 0.5])),
    "Uniform(1, 4)": stats.uniform(1, 3),
    "Binomial(5, 0.3)": stats.binom(5, 0.3),
    "Exponential(2)": stats.expon(scale=0.5),
    "Poisson(3)": stats.poisson(3),
    "Laplace(1, 0.5)": stats.laplace(1, 0.5),
    "ChiSquared(3)": stats.chi2(3),
    "Gamma(3, 2)": stats.gamma(3, scale=0.5),
    "Geometric(0.6)": stats.geom(0.6),
    "StudentT(5)": stats.t(5),
    "Pareto(2, 5)": stats.pareto(5, scale=2),
    "Beta(2, 3)": stats.beta(2, 3),
    "Discrete([-1, 2], [0.25, 0.75])": stats.rv_discrete(values=([-1, 2], [0.25, 0.75])),
}


def numeric(term, law):
    """The value of a closed term, with SciPy's expectations in place of ours."""

    def expectation(quantity):
        match quantity:
            case Apply("P", (Apply("<=" | "<" as head, (_, x)),)):
                return law.cdf(float(array(x, {})) - 1e-12 * (head == "<"))
        far = (
            {"lb": law.ppf(1e-60)} if law.support()[0] == -np.inf and "exp" in str(quantity) else {}
        )
        return law.expect(
            lambda y: np.nan_to_num(array(quantity.args[0], {"Y": np.clip(y, -1e3, 1e3) + 0.0})),
            **far,
        )

    quantities = [part for part in subterms(term) if is_a(part, "E", "P")]
    return float(
        array(replace(term, {q: Number(Fraction(expectation(q))) for q in quantities}), {})
    )


@pytest.mark.parametrize("text", LAWS)
def test_the_equations_asserted_of_a_law_are_true_of_it(text):
    checked = 0
    for _, fact in law_facts(parse(f"Y ~ {text}").args[1], Y):
        for route in routes(fact):
            if is_a(route.end, "="):
                point = dict.fromkeys(route.variables, Number(Fraction(1, 5)))
                sides = displayed(substitute(route.end, point)).args
                left, right = (numeric(side, LAWS[text]) for side in sides)
                assert left == pytest.approx(right, rel=1e-5, abs=1e-7), route.end
                checked += 1
    assert checked >= 2


def stated(given, show, *reasons):
    return theorem("claim", given=given, show=show)(lambda proof: reasons)


@pytest.mark.parametrize(
    ("law", "show", "exists"),
    [
        ("Pareto(1, 2)", "E(X) = E(X)", True),
        ("Pareto(1, 1)", "E(X) = E(X)", False),
        ("Pareto(1, 1/2)", "E(X) >= 0", False),
        ("StudentT(2)", "E(X) = 0", True),
        ("StudentT(1)", "E(X) = 0", False),
        ("StudentT(3)", "Var(X) = 3", True),
        ("StudentT(2)", "Var(X) >= 0", False),
        ("NonNegative(1)", "E(X^2) >= 0", False),
        ("Exponential(1)", "E(exp(1/2*X)) = 2", True),
        ("Exponential(1)", "E(exp(2*X)) = -1", False),
    ],
)
def test_a_claim_is_proved_only_if_its_expectations_exist(law, show, exists):
    reasons = [pointwise] if ">=" in show else []
    assert is_rejected(stated([f"X ~ {law}"], show, *reasons)) != exists


def test_a_random_term_must_be_defined_at_every_outcome():
    assert is_rejected(stated(["X ~ Bernoulli(1/2)"], "P(1/X >= 0) <= 1", pointwise, X(1) >= 0))
    assert not is_rejected(
        stated(["X ~ Bernoulli(1/2)"], "P(1/(X + 1) >= 0) <= 1", pointwise, X(1) >= 0)
    )


def test_a_variable_is_the_first_term_of_its_sequence():
    model = ClaimModel(read_claim("E(X*total(X, n)) >= 0", ["X ~ Rademacher()", "n in Integers"]))
    assert str(displayed(model.goal)).startswith("E(X[1]*sum(X[j], j, 1, n)) >= 0 and L1(")


def test_a_claims_own_names_are_not_captured():
    given = ["j in Integers", "X ~ Binomial(j, l)"]
    assert not is_rejected(stated(given, "E(2*X) = 2*j*l", linearity))
    assert is_rejected(stated(given, "E(2*X) = 2*l", linearity))


def test_an_index_does_not_capture_a_name_in_its_own_limits():
    """Read as `k + 1 <= k`, the range would be empty, and no mean would have to exist."""
    given = ["k in Integers", "k >= 1"]
    total = "sum(E(X), k, k + 1, 2*k)"
    assert is_rejected(stated([*given, "X ~ StudentT(1)"], f"{total} = {total}"))
    assert not is_rejected(stated([*given, "X ~ StudentT(3)"], f"{total} = {total}"))


@pytest.mark.parametrize(
    ("given", "show"),
    [
        (["X ~ Discrete([k + 1, k + 2], [1/2, 1/2])"], "P(sum(1/(X - k), k, 1, 3) > 0) <= 1"),
        (["k > 0", "k_1 ~ Uniform(1, 2)"], "0*sum(1/k, k, 0, 3) + P(k_1 > 0) <= 1"),
        (["k in Integers", "X ~ Normal(k, 1)"], "sum(E(X) - k, k, 1, 2) = 0"),
    ],
)
def test_an_index_is_not_a_parameter_or_a_variable_of_the_same_name(given, show):
    assert not checking.is_proved(read_claim(show, given), Options())


@pytest.mark.parametrize(("top", "verdict"), [("6", Verdict.REFUTED), ("3*n", Verdict.PROVED)])
def test_an_index_in_a_sequences_law_does_not_capture_the_time(top, verdict):
    """The logic calls the time t. Captured, the top of the range would be 1 + 2 + 3."""
    given = ["n in Integers", "n >= 1", "X[i] ~ Bounded(0, sum(i, t, 1, 3), 1)"]
    *_, result = checking.stages(read_claim(f"P(X[n] <= {top}) = 1", given), Options(repair=False))
    assert result.verdict is verdict
