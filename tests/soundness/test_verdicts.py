"""Claims at which a verdict was once wrong, and others that lie on the edge of a definition."""

from itertools import islice

import pytest
import scipy.stats

from bounds.algebra.prover import prove
from bounds.algebra.trusted.analysis import End, monotone
from bounds.algebra.trusted.polynomials import variable
from bounds.algebra.trusted.problems import Problem
from bounds.checking.claims import is_proved, stages
from bounds.language.parser import parse
from bounds.readers.claims import read_claim
from bounds.results import Options, Verdict
from bounds.sampling import attack
from bounds.sampling.estimate import estimate
from bounds.vocabulary import laws

QUICKLY = Options(jobs=1, repair=False, test_proved=True)
SQUARE = "X ~ Uniform(0, 1); Y ~ Uniform(0, 1)"
GAUSSIANS = "X ~ Normal(0, 1); Y ~ Normal(0, 1)"
COUNTS = "X ~ Poisson(300); Y ~ Poisson(300); Z ~ Poisson(300)"
IN_TURN = "regret(RoundRobin(), [Normal(1, 1), Normal(0, 1)], n)"
NATURAL = "n in Integers; n >= 0"

TRUE_CLAIMS = [
    # The maximum and the total of the same Gaussian draws.
    "X ~ Normal(0, 1) |- P(maximum(X, 4) >= mean(X, 4)) >= 0.99",
    "X ~ Normal(0, 1) |- Var(maximum(X, 4) + total(X, 4)) <= 7",
    "X ~ Normal(0, 1) |- P(mean(X, 4) >= 2 and maximum(X, 4) >= 2) >= 0.000031",
    # Floats cancel, overflow or round.
    f"{SQUARE}; l = 1e-9 |- E(cosh(l*X*Y) - 1) >= l^2/20",
    f"{SQUARE} |- P(log(1 + 1e-20*X*Y) > 1e-22*X) > 1/2",
    f"{GAUSSIANS} |- E(min(log(1 + exp(1000*X*Y)), 100000)) < 400",
    f"{GAUSSIANS} |- P(exp(1000*X)*exp(-999*X + Y*X/1000) > 1000) < 0.001",
    f"{COUNTS} |- P((X*Y + Z)*0.1*10 in Integers) >= 0.99",
    "X ~ Beta(1, 0.001); Y ~ Beta(1, 0.001) |- P(log(1 - X*Y) < 0) >= 1/2",
    "X ~ Beta(1e-4, 1); Y ~ Uniform(0, 1) |- E(min(X^1e-4, Y)) >= 0.3",
    "X ~ Beta(1, 1e-4); Y ~ Uniform(0, 1) |- P((1 - X)^1e-4 > Y) >= 0.45",
    "X ~ Pareto(1, 1e-4); Y ~ Uniform(0, 1) |- P(X + Y > 10^10000) <= 0.2",
    # Rewards that never tie do so in floats.
    "|- pulls(ETC(1), [ChiSquared(1e-4), ChiSquared(1e-4)], 10, 1) <= 5.5",
    "|- pulls(ETC(1), [Pareto(1, 1e-4), Pareto(1, 1e-4)], 10, 1) <= 5.5",
    "|- pulls(ETC(1), [Pareto(1, 1e20), Pareto(1, 1e20)], 10, 1) <= 5.5",
    "a = 1e-20 |- pulls(ETC(1), [Uniform(1, 1 + a), Uniform(1, 1 + a), Bernoulli(0)], 9, 1) <= 5",
    # What is undefined lies behind a guard.
    "X ~ Uniform(0, 1); a = 0 |- P(X < 2 or log(a) > 0) = 1",
    "X ~ StudentT(df); df = 1 |- P(df <= 2 or X^2 <= 2*Var(X)) >= 1/2",
    "X ~ Normal(0, 1); n = 0 |- P(n >= 1 and mean(X, n) > 0) <= 1/2",
    "X ~ Bernoulli(p); E(X) > 0 |- P(X >= 1) <= 1/p",
    "X ~ Normal(0, 1); E(exp(X)) < a |- log(a) > 0",
    # An arm of a class, beside one that may have no mean.
    "|- regret(ETC(1), [FiniteVariance(1, 1), Pareto(1, 3)], 4) >= 0",
]
FAULTY_RANDOM_CLAIMS = [
    "X ~ Normal(0, 1); E(X) > 1 |- P(X > 0) <= 0.1",
    "X ~ Normal(2, 1); Y ~ Bernoulli(E(X)) |- P(Y > 5) <= 1/2",
    "X ~ Pareto(1, a); E(X) > 0; a > 2 |- P(X >= 1) <= 1",
    "X ~ Pareto(1, a); E(X) > 0 and a > 2 |- P(X >= 1) <= 1",
    "X ~ Normal(mu, 1); log(E(X)) > 0; mu > 1 |- P(X >= 1) <= 1",
    "X ~ Normal(mu, 1); v = E(X); log(v) > 0; mu > 1 |- P(X >= 1) <= 1",
    f"n in Integers; n >= 1; {IN_TURN} > n |- {IN_TURN} >= 0",
    "X ~ Pareto(1, 1) |- E(X) - E(X) = 0",
    "X ~ NonNegative(1) |- Var(X) >= 0",
    "X ~ Bernoulli(1/2) |- E(X/X) <= 1",
    "X ~ Binomial(n, p) |- P(X < 1) <= 1 - p",
    "X ~ Poisson(1) |- P(X < 1) = P(X <= 1)",
    "X ~ Normal(0, 1) |- Var(sum(X, k, 1, 3)) = 3",
    "|- regret(RoundRobin(), [StudentT(1), Normal(0, 1)], 4) >= 0",
]
FAULTY_PLAIN_CLAIMS = [
    "x >= 0; x <= 1; v < 0 |- x^v >= 1",
    "x >= 0; y >= 0 |- x^y > 0",
    "x = 0; y >= 0 |- x^y = 0",
    "|- sqrt(x^2) = x",
    "x*y >= 0 |- sqrt(x*y) = sqrt(x)*sqrt(y)",
    "x*y > 0 |- log(x*y) = log(x) + log(y)",
    "x != 0 |- log(x^2) = 2*log(x)",
    "|- exp(log(x)) = x",
    "|- x/x = 1",
    "|- 0*log(x) = 0",
    "x^2*y >= 0 |- y >= 0",
    "sqrt(x^2*y) >= 0 |- y >= 0",
    "x != 0; x >= -1 |- 1/x <= -1",
    "x != 0; x >= -1; x <= 1 |- 1/x^2 <= 1",
    "x < 0; y > 0 |- x^y <= abs(x)^y",
    "n >= 0 |- (-1)^(2*n) = 1",
    "2*n in Integers |- (-1)^(2*n) = 1",
    f"{NATURAL} |- factorial(n) = n*factorial(n - 1)",
    f"{NATURAL}; k in Integers |- binomial(n, k) >= 1",
    "n in Integers |- sum(1, k, 1, n) = n",
    "n in Integers |- sum(k, k, 1, n) = n*(n + 1)/2",
    f"{NATURAL} |- sum(1/k, k, 0, n) >= 0",
    f"{NATURAL} |- sum(x^k, k, 0, n) = (1 - x^(n + 1))/(1 - x)",
    f"{NATURAL}; k in Integers; u = k |- sum(u, k, 1, n) = n*(n + 1)/2",
    f"{NATURAL} |- sum(sum(j, k, 1, n), j, 1, n) = sum(sum(k, k, 1, j), j, 1, n)",
    "x > 0 |- exp(-x) > 1e-400",
    "n in Integers; m in Integers; m > 0 |- n/m in Integers",
]


def claim_of(text):
    given, show = text.split("|- ")
    return read_claim(show, [part for part in given.split(";") if part.strip()])


@pytest.mark.parametrize("text", TRUE_CLAIMS)
def test_a_true_claim_is_neither_refuted_nor_invalid(text):
    claim = claim_of(text)
    results = [next(stages(claim, QUICKLY)), *islice(attack.stages(claim, QUICKLY), 2)]
    assert not {result.verdict for result in results} & {Verdict.REFUTED, Verdict.INVALID}


@pytest.mark.parametrize("text", FAULTY_RANDOM_CLAIMS)
def test_a_false_undefined_or_vacuous_random_claim_has_no_proof(text):
    assert not is_proved(claim_of(text), QUICKLY)


@pytest.mark.parametrize("text", FAULTY_PLAIN_CLAIMS)
def test_the_prover_alone_proves_nothing_false_or_undefined(text):
    claim = claim_of(text)
    assert prove(claim.assumptions, claim.goal, effort=0.1) is None


def test_a_name_that_a_problem_lacks_does_not_make_a_segment_empty():
    problem = Problem((), variable("y") ** 2 > 0)
    slope = monotone(problem, "x", End(None, 1), strictly=True)[-1]
    assert not slope.signs.contradictory


def test_the_tail_of_a_registered_law_includes_the_atom_at_its_edge(monkeypatch):
    difference = scipy.stats.skellam(1, 5)
    record = laws.Law((), lambda: laws.TRUE, distribution=difference)
    monkeypatch.setitem(laws.LAWS, "Skellam", record)
    variables = {"X": parse("X ~ Skellam()").args[1]}
    found = estimate(parse("P(X >= 0)"), variables, Options(jobs=1, samples=200), rigorous=True)
    assert found.low <= difference.sf(-1) <= found.high
