"""A simulation that floats would steer gives no answer, and so refutes nothing."""

import pytest

import bounds
from bounds.language.parser import parse
from bounds.results import Options
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.regrets import estimate_play
from bounds.terms.errors import Undecided


def constant(x):
    return f"Discrete([{x}], [1])"


def rare(x):
    return f"Discrete([0, {x}], [10^(-6), 1 - 10^(-6)])"


def pulls(policy, arms, horizon=1000):
    return f"pulls({policy}, [{', '.join(arms)}], {horizon}, 2)"


def simulated(text, rigorous):
    return estimate_play(parse(text), Options(simulate=True, samples=2000, jobs=1), rigorous)


TINY_LEAD = pulls("UCB(0.1)", [constant(0), constant("10^(-20)")], 201)
EQUAL_ARMS = pulls("Greedy()", ["Bernoulli(10^(-6))", *[rare("0.7071067812")] * 2])
STEERED = [
    TINY_LEAD,
    pulls("UCB1()", [constant(1), constant("1 + exp(-50)")], 201),
    pulls("Greedy()", [constant(0), constant("10^(-400)")]),
    pulls("Greedy()", ["Bernoulli(10^(-6))", *[rare("1/sqrt(2)")] * 2]),
    pulls("Greedy()", [constant(0), "Discrete([-1, 10^(-20)], [0.1, 0.9])"]),
    pulls("ETC(2)", ["Bernoulli(1/2)", constant("1/2 + 10^(-20)")]),
    pulls("UCB(0.1)", ["Normal(0, 10^(-20))", "Normal(10^(-19), 10^(-20))"], 201),
    pulls("UCB(1 - 10^(-40))", ["Bernoulli(0.999)"] * 2),
    pulls("UCB(1 - 10^(-400))", ["Bernoulli(0.999)"] * 2),
    pulls("Greedy()", ["Pareto(1, 0.001)", "Pareto(2, 0.001)"]),
    pulls("Greedy()", ["Poisson(10^17)", "Poisson(10^17)"]),
    "regret(UCB1(), [Normal(0, 1), Normal(10^(-400), 1)], 100)",
]
DOUBTFUL = [
    pulls("UCB(exp(-2 - 10^(-20)))", ["Bernoulli(0.5)"] * 2),
    pulls("Greedy()", ["Bernoulli(0.01)", constant("0.01 + 10^(-20)")]),
    pulls("Greedy()", ["Beta(0.1, 0.1)"] * 2),
    pulls("UCB(0.1)", ["Bernoulli(10^(-17))", "Bernoulli(0.5)"], 10**12),
]


@pytest.mark.parametrize("text", STEERED)
def test_a_play_that_rounding_steers_is_not_simulated(text):
    with pytest.raises(Undecided):
        simulated(text, rigorous=False)


@pytest.mark.parametrize("text", DOUBTFUL)
def test_a_play_that_rounding_might_steer_cannot_refute(text):
    assert simulated(text, rigorous=False).samples == 2000
    with pytest.raises(Undecided):
        simulated(text, rigorous=True)


@pytest.mark.parametrize("policy", ["Greedy()", "UCB(1e-18)", "UCB1()", "ETC(5)"])
@pytest.mark.parametrize(
    "arms",
    [
        ["Bernoulli(0.5)", "Bernoulli(0.5)", constant("1/3"), "Poisson(2)"],
        ["Normal(10^18, 1)", "Normal(10^18, 1)"],
        [rare("sqrt(2)"), rare("sqrt(2)"), "Exponential(1)"],
        [f"Normal({arm}/100, 1)" for arm in range(100)],
    ],
)
def test_ordinary_plays_can_refute(policy, arms):
    options = Options(simulate=True, samples=2, jobs=1)
    assert estimate_play(parse(pulls(policy, arms)), options, rigorous=True).samples == 2


def test_a_tie_between_long_decimals_goes_to_the_first_arm():
    assert simulated(EQUAL_ARMS, rigorous=True).value == pytest.approx(998, abs=1)


def test_play_with_no_randomness_is_exact():
    assert enclose_play(parse(TINY_LEAD)) == 101


def test_a_rate_of_exploring_below_the_floats_still_counts():
    assert enclose_play(parse(pulls("EpsilonGreedy(10^(-400))", [constant(1), constant(0)], 5))) > 1


@pytest.mark.parametrize("show", [f"{EQUAL_ARMS} >= 990", f"{STEERED[3]} >= 990"])
def test_a_true_claim_about_ties_is_not_refuted(show):
    assert bounds.prove(show).verdict in ("supported", "unknown")
