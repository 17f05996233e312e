import math
import pickle
import tomllib
from pathlib import Path

import pytest
from scipy import stats
from values import VARIABLES, estimated, simulated

from bounds.language.parser import parse
from bounds.results import Options
from bounds.sampling.exact.values import prepare
from bounds.sampling.laws import custom
from bounds.sampling.montecarlo import chunks
from bounds.sampling.montecarlo.estimator import experiment
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary.laws import LAWS

CORPUS = tomllib.loads((Path(__file__).parents[1] / "corpus" / "values.toml").read_text("utf-8"))
VALUES = [entry for entry in CORPUS["value"] if entry["expression"][0] in "PEV"]


def holds(found, truth):
    return found.low <= truth * (1 + 1e-14) and truth * (1 - 1e-14) <= found.high


@pytest.mark.parametrize("simulate", [False, True])
@pytest.mark.parametrize("entry", VALUES, ids=lambda entry: entry["name"])
def test_the_reference_values_are_matched_within_five_percent(entry, simulate):
    laws = dict(given.split(" ~ ") for given in entry["given"])
    found, truth = estimated(entry["expression"], laws, simulate=simulate), float(entry["value"])
    assert holds(found, truth)
    assert found.high - found.low <= (0.1 if simulate else 1e-9) * truth
    assert (found.method == "exact") != simulate
    assert not found.asymptotic


@pytest.mark.parametrize(
    "expression",
    [
        "P(abs(Z) >= 21)",
        "P(Z > 10 or T > 26 or Pa > 1e10)",
        "P(Z > 5 and mean(B, 50) > 0.8)",
        "P(exp(G) > 1e20)",
        "P(Z + L > 30)",
        "P(S = 95)",
        "P(total(B, 100) >= 100)",
        "P(total(N, 1e6) >= 4.52e6)",
        "P(mean(B, 2e9) >= 0.3001)",
        "P(mean(D, 60) <= -0.8)",
        "P(B = 1 and mean(B, 20) >= 0.8)",
        "P(Chi < 1e-40)",
        "P(Be > 0.999)",
        "P(St > 1e20)",
        "P(maximum(Z, 1000) > 20)",
        "P(maximum(Z, 1000) < 1)",
        "P(maximum(N, 10) >= 40)",
        "P(maximum(S, 10) <= 30)",
        "P(maximum(D, 4) > total(D, 4))",
        "P(mean(B, 10) - 0.3 >= 0)",
        "P(mean(B, 10) - 0.3 >= 1e-18)",
        "P(J >= sqrt(8)/2)",
        "P(mean(J, 40) >= 1.2)",
        "P(Z + sqrt(2)*1e20 > sqrt(2e40) + 1)",
        "P(abs(mean(Z, 9)) < 1)",
        "E(G^4)",
        "E(exp(T))",
        "E(Pa)",
        "E(abs(mean(L, 5)))",
        "E(maximum(D, 5))",
        "Var(total(D, 1000))",
        "Var(maximum(Z, 10))",
        "P(Z > 1)/P(Z > 2) + E(U)",
        "sum(P(N >= k), k, 1, 5)",
    ],
)
def test_simulation_agrees_with_the_exact_value(expression):
    truth, found = estimated(expression), simulated(expression, confidence=0.9999)
    assert truth.method == "exact"
    assert holds(found, truth.value)
    assert found.high - found.low <= 0.1 * truth.value
    assert found.samples > 0
    assert not found.asymptotic


def test_a_heavy_tailed_sum_is_rare_by_one_large_draw():
    assert holds(simulated("P(total(Pa, 3) > 2e12)"), 3e-30)


def test_a_tilted_beta_sum_has_the_tail_of_the_uniform_one():
    truth = estimated("P(mean(U, 10) > 0.95)").value
    assert holds(simulated("P(mean(X, 10) > 0.95)", {"X": "Beta(1, 1)"}), truth)


def test_a_chance_of_a_rare_atom_is_found():
    laws = {"X": "Discrete([0, 1, 5], [1/2, 1/2 - 1e-30, 1e-30])"}
    found = simulated("P(maximum(X, 4) > 1 or X > 1)", laws)
    assert holds(found, 4e-30)
    assert found.low > 3e-30


def test_what_floats_cannot_tell_apart_widens_the_interval():
    assert holds(simulated("P(U > 1 - 1e-30)", samples=1000), 1e-30)


@pytest.mark.parametrize(
    ("expression", "samples"),
    [("P(Z > 1/2)", 200), ("P(Z > 8)", 2000), ("E(T)", 200), ("P(T > 1/2)", None)],
)
def test_intervals_cover_as_often_as_they_say_over_a_thousand_seeds(expression, samples):
    truth = estimated(expression).value
    runs = (simulated(expression, samples=samples, seed=seed) for seed in range(1000))
    # An interval that misses exactly 1% of the time passes this 998 times in 1,000.
    assert sum(not holds(found, truth) for found in runs) <= 20


def test_a_refutation_can_ask_for_a_tiny_error():
    usual, strict = (simulated("P(Z > 6)", samples=10**5, confidence=c) for c in (0.99, 1 - 1e-12))
    assert 0.8 * usual.value < strict.low < usual.low < usual.high < strict.high < 1.2 * usual.value


def test_the_seed_decides_the_result_and_the_workers_do_not():
    def run(**options):
        found = simulated("P(mean(U, 5) > 0.9)", samples=200_001, **options)
        return found.value, found.low, found.high, found.samples

    assert run(jobs=1) == run(jobs=3) != run(seed=1)
    assert run()[-1] == 200_001


@pytest.mark.parametrize("quantity", ["P(mean(D, 9) > 2 or St > 50)", "Var(maximum(N, 3))"])
def test_an_experiment_can_be_sent_to_another_process(quantity):
    original = experiment(prepare(parse(quantity), VARIABLES, 100), rigorous=False)
    copy = pickle.loads(pickle.dumps(original))
    assert copy.run(500, 0.01, Options(), 0) == original.run(500, 0.01, Options(), 0)


def test_an_interrupt_returns_what_is_finished():
    def interrupt(done, planned):
        raise KeyboardInterrupt

    with chunks.reporting(interrupt):
        found = simulated("P(Z > 0)", samples=10**12)
    assert found.interrupted
    assert 0 < found.samples < 10**6
    assert holds(found, 0.5)


def test_a_value_below_the_range_of_floats_is_still_shown():
    found = estimated("P(Z > 50)")
    assert (found.low, found.high, found.method) == (0, 5e-324, "exact: 1.0806e-545")


def test_a_difference_of_near_equal_values_keeps_its_digits():
    assert estimated("1 - P(abs(Z) < 30)").value == pytest.approx(2 * stats.norm.sf(30), 1e-9, 0)


def test_regrets_and_expectations_mix():
    found = estimated("regret(RoundRobin(), [Normal(1, 1), Normal(0, 1)], 10)/E(U)")
    assert (found.value, found.method) == (10, "exact")


def test_a_moment_that_is_not_shown_to_exist_is_marked_asymptotic():
    expression = "E(1/(U + T))"
    assert estimated(expression, samples=1000).asymptotic
    assert "asymptotic" in estimated(expression, samples=1000).method
    rigorous = estimated(expression, rigorous=True, samples=1000)
    assert rigorous.low > 0
    assert rigorous.high == math.inf
    assert not rigorous.asymptotic


@pytest.mark.parametrize("expression", ["E(Cauchy)", "Var(Pa^2)", "E(log(U*T - 0.1))"])
def test_simulation_gives_no_value_for_what_is_undefined(expression):
    with pytest.raises(Undefined):
        simulated(expression)


@pytest.mark.parametrize(
    ("expression", "options", "message"),
    [
        ("Z + 1", {}, "Z is random"),
        ("P(Z > t)", {}, "value is needed for t"),
        ("Z > 1", {}, "is an event"),
        ("P(Z > 1)", {"confidence": 1}, "confidence"),
        ("P(Z > 1)", {"samples": 0}, "at least 1"),
        ("P(mean(St, 1e12) > 1)", {}, "draws"),
    ],
)
def test_bad_requests_say_what_is_wrong(expression, options, message):
    with pytest.raises(BoundsError, match=message):
        simulated(expression, **options)


@pytest.fixture
def registry():
    before = set(LAWS)
    yield custom.register_law
    for name in set(LAWS) - before:
        del LAWS[name]


def test_any_scipy_law_can_be_added(registry):
    registry("Weibull", stats.weibull_min)
    registry("Die", stats.randint(1, 7))
    laws = {"X": "Weibull(2)", "Y": "Die()"}
    assert holds(estimated("P(X > 10)", laws), math.exp(-100))
    assert estimated("P(X > 10)", laws).low > 0
    assert holds(estimated("P(total(Y, 2)/10 >= 0.7)", laws), 21 / 36)
    assert holds(estimated("P(Y >= 6)", laws), 1 / 6)
    assert holds(estimated("P(total(Y, 2) <= 2)", laws), 1 / 36)
    assert holds(estimated("E(maximum(Y, 2))", laws), 161 / 36)
    assert not estimated("E(Y)", laws).asymptotic
    assert estimated("E(X)", laws).asymptotic
    with pytest.raises(Undefined, match="not valid"):
        estimated("E(X)", {"X": "Weibull(-1)"})
    registry("Zipf", stats.zipf)
    assert holds(estimated("P(X = 1)", {"X": "Zipf(4)"}), 90 / math.pi**4)
    with pytest.raises(Undecided, match="passes the range"):  # NumPy cuts its tail off.
        estimated("P(X > Y)", {"X": "Zipf(1.01)", "Y": "Zipf(1.02)"})


@pytest.mark.parametrize("name", ["Normal", "exp", "UCB", "mean", "two words"])
def test_a_new_law_cannot_take_a_name_of_the_language(registry, name):
    with pytest.raises(BoundsError, match="cannot name"):
        registry(name, stats.norm)
