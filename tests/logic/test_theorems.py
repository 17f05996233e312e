"""The concentration theorems are proved, and would not be if they were stated wrongly."""

import pytest
from bounds.proofs import bounded, chernoff, means, moments, subgaussian, tails
from logic.mutants import is_rejected, tightened, without

from bounds import suite
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import displayed
from bounds.logic.writing import P, Sum, integers, randoms, reals

# For each theorem, a hypothesis or a fact of the model without which it is false.
NEEDS = {
    "markov": "the support of NonNegative",
    "chebyshev": "the variance of FiniteVariance",
    "chebyshev-mean": "the mean of FiniteVariance",
    "subgaussian-tail": "eps >= 0",
    "subgaussian-variance": "the definition of SubGaussian",
    "subgaussian-scale": "the definition of SubGaussian",
    "subgaussian-sum": "the definition of SubGaussian",
    "gaussian-subgaussian": "the moment generating function of Normal",
    "mean-tail": "eps >= 0",
    "confidence-interval": "0 < delta",
    "hoeffding-lemma": "the support of Bounded",
    "cantelli": "eps > 0",
    "hoeffding": "eps >= 0",
    "bennett": "the variance of Bounded/4",
    "bernstein": "eps >= 0",
    "multiplicative-chernoff": "the mean of Bounded",
    "kl-chernoff": "the support of Bounded",
    "chi-squared-tails": "the moment generating function of ChiSquared",
    "subgaussian-maximum": "the definition of SubGaussian",
    "hoeffding-independent": "x >= 0",
    "bernstein-independent": "the law of X",
    "azuma": "the law of D",
    "freedman": "x > 0",
    "ville": "for all t: t >= 1 implies m[t] <= 1",
    "maximal-inequality": "x >= 0",
    "anytime-interval": "the law of D",
}


@pytest.mark.parametrize("name", NEEDS)
def test_the_theorem_proved_is_the_claim_printed(name):
    statement = suite.statements()[name]
    meaning, theorem = ClaimModel(statement.claim), statement.proved.theorem
    assert theorem.conclusion == meaning.goal
    assert set(theorem.hypotheses) <= set(meaning.hypotheses)


@pytest.mark.parametrize("name", NEEDS)
def test_a_tighter_bound_is_rejected(name):
    mutants = tightened(suite.statements()[name])
    assert mutants
    assert [displayed(mutant.show) for mutant in mutants if not is_rejected(mutant)] == []


@pytest.mark.parametrize("name", NEEDS)
def test_a_theorem_without_a_needed_hypothesis_is_rejected(name):
    statement = suite.statements()[name]
    needed = [h for h in statement.given if statement.model.get(h, str(h)) == NEEDS[name]]
    assert needed
    assert is_rejected(without(statement, *needed))


GENERAL_FORMS = [
    moments.markov,
    moments.chebyshev,
    moments.uncorrelated_sum,
    chernoff.chernoff,
    subgaussian.subgaussian_sum,
    subgaussian.subgaussian_series,
    means.subgaussian_mean,
    bounded.bounded_variance,
]


@pytest.mark.parametrize("lemma", GENERAL_FORMS, ids=lambda lemma: lemma.name)
def test_a_general_form_needs_each_of_its_hypotheses(lemma):
    assert not is_rejected(lemma)
    assert [given for given in lemma.given if not is_rejected(without(lemma, given))] == []


@pytest.mark.parametrize("bound", tails.TAIL_BOUNDS, ids=lambda bound: bound.script.__name__)
def test_each_tail_bound_of_the_library_has_the_one_shape(bound):
    (Z,), (j, n), (t,) = randoms("Z", arity=1), integers("j n"), reals("t")
    conclusion = bound.proved.theorem.conclusion
    assert (conclusion.head, conclusion.args[0]) == ("<=", P(Sum(Z(j), j, 1, n) >= t))
    assert bound.variables.keys() <= set("Zntabvswc")
