"""Estimates of regret and pulls: their values, their intervals, and what they refuse."""

import math
import tomllib
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from bounds.language.parser import parse
from bounds.results import Options
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.plays import play_of
from bounds.sampling.bandits.regrets import estimate_play
from bounds.sampling.bandits.simulation import run, simulate
from bounds.sampling.bandits.tails import extent_of
from bounds.sampling.laws.custom import register_law
from bounds.terms import substitute
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary.policies.registration import register_policy

CORPUS = tomllib.loads((Path(__file__).parents[1] / "corpus/values.toml").read_text())["value"]
VALUES = [entry for entry in CORPUS if entry["expression"].startswith(("regret", "pulls"))]
COINS = "[Bernoulli(0.4), Bernoulli(0.6)]"


def estimate(text, **options):
    return estimate_play(parse(text), Options(**{"jobs": 1, **options}))


@pytest.mark.parametrize("simulated", [False, True])
@pytest.mark.parametrize("entry", VALUES, ids=lambda entry: entry["name"])
def test_reference_values_are_matched_within_five_percent(entry, simulated):
    given = dict(text.split(" = ") for text in entry["given"])
    term = substitute(parse(entry["expression"]), {name: parse(x) for name, x in given.items()})
    found, truth = estimate_play(term, Options(simulate=simulated, jobs=1)), float(entry["value"])
    slack = 4 * entry["stderr"] + 1e-13 * truth
    assert 0.95 * found.value <= found.low <= truth + slack
    assert 1.05 * found.value >= found.high >= truth - slack
    assert found.method == ("simulation" if simulated or entry["stderr"] else "exact")


@pytest.mark.parametrize(
    "text",
    [
        "regret(ETC(300), [Bernoulli(0.5), Bernoulli(0.52), Bernoulli(0.49)], 5000)",
        "regret(ETC(7), [Discrete([0, 0.5, 1], [0.2, 0.5, 0.3]), Binomial(2, 0.3)], 99)",
        "pulls(ETC(3), [Bernoulli(0.5), Normal(0.4, 0.3), Rademacher()], 50, 2)",
        "regret(ETC(5), [Bernoulli(1/e), Bernoulli(1/pi)], 50)",
        "regret(EpsilonGreedy(0.3), [Rademacher(), Bernoulli(0.2)], 14)",
        "regret(EpsilonGreedy(1), [Uniform(0, 1), Laplace(1, 1), Pareto(1, 3)], 20)",
        "regret(RoundRobin(), [Beta(1, 2), StudentT(3), ChiSquared(2)], 1000)",
    ],
)
def test_exact_values_agree_with_simulation(text):
    exact, simulated = estimate(text), estimate(text, simulate=True, samples=100_000)
    assert exact.method == "exact"
    assert simulated.low <= exact.value <= simulated.high


def test_rational_values_stay_rational():
    assert enclose_play(parse(f"regret(Greedy(), {COINS}, 3)")) == Fraction(1, 5) * Fraction(
        164, 100
    )


def test_a_tail_of_etc_is_exact_however_small():
    found = estimate("pulls(ETC(1000), [Normal(1, 1), Normal(0, 1)], 2000 + 10^120, 2)")
    assert found.value == pytest.approx(1000 + 1e120 * stats.norm.sf(math.sqrt(500)), rel=1e-9)


@pytest.mark.parametrize("policy", ["Greedy()", "UCB(0.9)"])
def test_intervals_cover_a_heavy_tailed_regret(policy):
    """One run in a hundred or so locks on to the bad arm, and many samples hold no such run."""
    term = parse(f"regret({policy}, [Bernoulli(0.98), Bernoulli(0.5)], 30)")
    exact = float(enclose_play(term, steps=10**6))
    options = (Options(simulate=True, samples=150, seed=seed, jobs=1) for seed in range(1000))
    found = [estimate_play(term, each) for each in options]
    assert not any(each.asymptotic for each in found)
    assert sum(each.low <= exact <= each.high for each in found) >= 990


def test_ucb_has_a_narrow_finite_interval_at_a_billion_rounds():
    found = estimate("regret(UCB(1e-18), [Normal(0.5, 1), Normal(0, 1)], 10^9)")
    assert not found.asymptotic
    assert 0.95 * found.value < found.low < found.high < 1.05 * found.value


@pytest.mark.parametrize("policy", ["UCB(1e-4)", "UCB1()", "ETC(300)"])
def test_runs_pass_the_cap_by_no_more_than_promised(policy):
    play = play_of(parse(f"regret({policy}, [Bernoulli(0.9), Bernoulli(0.4)], 10^5)"))
    limits = extent_of(play)
    regrets = run(play, [10**5], np.random.SeedSequence(0), 2000)[:, 0] @ play.float_scores
    assert limits.cap < limits.ceiling / 20
    assert (regrets - limits.cap).clip(0).mean() <= limits.excess


def test_an_asymptotic_upper_end_says_so_and_can_be_forbidden():
    term, options = parse(f"regret(DecayingGreedy(200), {COINS}, 10^9)"), Options(samples=200)
    loose, strict = estimate_play(term, options), estimate_play(term, options, rigorous=True)
    assert loose.asymptotic and "asymptotic" in loose.method
    assert not strict.asymptotic and strict.high > 1000 * loose.high and strict.low == loose.low


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (f"regret(UCB(2), {COINS}, 10)", Undefined),
        (f"regret(ETC(1.5), {COINS}, 10)", Undefined),
        (f"regret(Greedy(), {COINS}, 0)", Undefined),
        (f"pulls(Greedy(), {COINS}, 10, 3)", Undefined),
        ("regret(Greedy(), [Bernoulli(2), Bernoulli(0)], 10)", Undefined),
        ("regret(Greedy(), [StudentT(1), Bernoulli(0)], 10)", Undefined),
        ("regret(Greedy(), [SubGaussian(0, 1), Bernoulli(0)], 10)", BoundsError),
        (f"regret(Greedy(), {COINS}, n)", BoundsError),
        (f"regret(Greedy(), {COINS}, 10^400)", Undecided),
        ("regret(UCB1(), [Uniform(0, 1), Uniform(0, 2)], 10^12)", Undecided),
        ("regret(UCB1(), [Normal(0, 1e200), Normal(1, 1)], 100)", Undecided),
    ],
)
def test_what_has_no_value_or_is_out_of_reach_is_refused(text, error):
    with pytest.raises(error):
        estimate(text)


def test_a_large_common_mean_changes_nothing():
    plain, shifted = (
        estimate(f"regret(UCB1(), [Normal({x}, 1), Normal({x} + 0.5, 1)], 500)", samples=100)
        for x in (0, "10^18")
    )
    assert plain.value == shifted.value


def test_users_add_policies_whether_or_not_they_compile(registry):
    register_policy("Tuned", lambda mean, pulls, t, c: mean + math.sqrt(c * math.log(t) / pulls))
    register_policy("Slow", lambda mean, pulls, t: float(Fraction(mean)))
    for own, known in [("Tuned(2)", "UCB1()"), ("Slow()", "Greedy()")]:
        found = estimate(f"regret({own}, {COINS}, 12)", samples=3000)
        assert found.low <= estimate(f"regret({known}, {COINS}, 12)").value <= found.high
    with pytest.raises(BoundsError, match="taken"):
        register_policy("UCB", lambda mean, pulls, t: mean)


def test_users_add_laws(registry):
    register_law("Coin", stats.bernoulli)
    found = estimate("regret(Greedy(), [Coin(0.4), Coin(0.6)], 12)", samples=20_000)
    assert found.low <= estimate(f"regret(Greedy(), {COINS}, 12)").value <= found.high


def test_curves_give_the_mean_and_the_spread():
    curves = simulate("ETC(1)", ["Bernoulli(0.4)", "Bernoulli(0.6)"], 102, 40_000, [1, 2, 52, 102])
    wrong, later = 0.64, np.array([0, 0, 10, 20])  # The first arm wins unless it gets 0 against 1.
    assert curves.regret == pytest.approx(0.2 + wrong * later, rel=0.02)
    assert curves.deviation == pytest.approx(later * math.sqrt(wrong * (1 - wrong)), 0.02, 1e-9)
    assert curves.quantile(0.3) == pytest.approx([0.2] * 4, rel=0.006)
    assert curves.quantile(0.4) == pytest.approx(0.2 + later, rel=0.006)
    assert curves.pulls.sum(axis=1) == pytest.approx(curves.times)


def test_memory_grows_with_neither_horizon_nor_runs():
    def peak(horizon, runs):
        tracemalloc.start()
        simulate("Greedy()", ["Normal(0, 1)", "Normal(1, 1)"], horizon, runs, 5, Options(jobs=1))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10**5, 1)  # Loads the compiled code.
    assert peak(10**9, 100_000) < 1.5 * peak(10**5, 20_000)
