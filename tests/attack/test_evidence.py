"""What a result says of its counterexample or its search is true, and can be had again."""

import math
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import hypothesis
import pytest
from attack.running import claim_of, outcome

from bounds.numerics.rigorous import value
from bounds.results import Estimate, Options, Verdict
from bounds.sampling.adversary import confirmation, measurement
from bounds.sampling.adversary.search import Adversary
from bounds.sampling.adversary.settings import SearchSpace
from bounds.sampling.adversary.strategies import assert_holds, settings
from bounds.sampling.attack import stages
from bounds.vocabulary.laws import items

MARKOV = "X ~ NonNegative(mu); t > 0 | P(X >= t) <= mu/t"
ROUNDS = "n in Integers; n >= 2"
NEEDS_RUNS = "n = 400 | regret(UCB1(), [Normal(1, 1), Normal(0, 1)], n) <= 5"


def test_a_counterexample_fails_when_worked_out_by_hand():
    found = outcome("X ~ FiniteVariance(mu, s); t > s | P(abs(X - mu) >= t) <= 0.9*s^2/t^2")
    values = found.counterexample.values
    mu, s, t = (value(values[name]) for name in ("mu", "s", "t"))
    law = list(zip(*([value(x) for x in items(part)] for part in values["X"].args), strict=True))
    assert [sum(p * (x - mu) ** k for x, p in law) for k in range(3)] == [1, 0, s**2]
    chance, bound = sum(p for x, p in law if abs(x - mu) >= t), Fraction(9, 10) * s**2 / t**2
    assert t > s and chance > bound
    assert float(found.counterexample.left) == pytest.approx(chance, rel=1e-5)
    assert float(found.counterexample.right) == pytest.approx(bound, rel=1e-5)
    assert all(len(str(values[name])) <= 4 for name in ("mu", "s", "t"))


def test_each_class_arm_gets_a_law():
    arms = "[Normal(0, 1), SubGaussian(d, 1), Bounded(0, 1, 0.5)]"
    found = outcome(f"d > 1; {ROUNDS} | regret(RoundRobin(), {arms}, n) <= n").counterexample
    assert found.values.keys() == {"d", "n", "arm_2", "arm_3"}
    assert "SubGaussian(d, 1)" in str(found.link)


def test_the_failing_link_of_a_chain_is_named():
    found = outcome("X ~ Bounded(0, 1, m) | 0 <= Var(X) <= 1/5 <= 1").counterexample
    assert str(found.link) == "Var(X) <= 1/5"


def test_being_undefined_far_away_outranks_being_false_nearby():
    result = outcome("X ~ Exponential(20); t > 0 | E(exp(t*X)) <= 1")
    assert result.verdict is Verdict.INVALID
    assert value(result.counterexample.values["t"]) >= 20


def test_a_simulated_refutation_rests_on_fresh_samples_at_a_tiny_error(monkeypatch):
    calls, estimate = [], measurement.estimate

    def recorded(term, variables, options, **keywords):
        calls.append(options)
        return estimate(term, variables, options, **keywords)

    monkeypatch.setattr(measurement, "estimate", recorded)
    found = outcome(NEEDS_RUNS).counterexample
    assert len({options.seed for options in calls}) == len(calls) > 1
    assert f"{calls[-1].samples:,} fresh samples" in found.method
    assert (1 - calls[-1].confidence) * confirmation.TESTS < 1e-9


def test_an_asymptotic_interval_refutes_nothing(monkeypatch):
    far_above = Estimate(50, 49, 51, "asymptotic simulation", samples=10**4, asymptotic=True)
    monkeypatch.setattr(measurement, "estimate", lambda *_, **__: far_above)
    assert outcome(NEEDS_RUNS).verdict is not Verdict.REFUTED
    far_above = replace(far_above, asymptotic=False)
    assert outcome(NEEDS_RUNS).verdict is Verdict.REFUTED


def test_no_test_is_run_once_the_error_is_spent():
    space = SearchSpace(claim_of(NEEDS_RUNS))
    confirmer, suspect = Adversary(space, seed=0).confirmer, space.setting({}, {})
    assert confirmer.confirm(suspect)
    confirmer.tests = confirmation.TESTS
    assert confirmer.confirm(suspect) is None


def test_a_law_that_is_not_shown_to_be_in_its_class_refutes_nothing(monkeypatch):
    monkeypatch.setattr(confirmation, "belongs", lambda law, law_class: False)
    assert outcome(MARKOV + "/2", test_proved=True).verdict is not Verdict.REFUTED


def test_the_seed_fixes_the_evidence():
    first, again, other = (outcome(MARKOV, test_proved=True, seed=k).evidence for k in (1, 1, 2))
    assert first == again
    assert first.trials != other.trials


def test_trials_agree_with_the_closed_form_and_lie_in_the_ranges():
    evidence = outcome(
        "X ~ Exponential(r); t > 0 | P(X >= t) <= 1/(r*t)", test_proved=True
    ).evidence
    for trial in evidence.trials:
        r, t = (float(value(trial.values[name])) for name in ("r", "t"))
        truth = math.exp(-r * t)
        assert trial.estimate.low <= truth * (1 + 1e-9) and truth <= trial.estimate.high * (
            1 + 1e-9
        )
        assert trial.bound == pytest.approx(1 / (r * t))
        assert evidence.ranges["t"][0] <= t <= evidence.ranges["t"][1]
    assert evidence.tightest.tightness == pytest.approx(1 / math.e, rel=0.02)
    assert sum(trial.estimate.samples for trial in evidence.trials) == evidence.samples


def test_the_search_finds_the_extremal_law():
    tightest = outcome(MARKOV, test_proved=True).evidence.tightest
    assert tightest.tightness == pytest.approx(1)
    assert tightest.values["X"].head == "Discrete"


def test_the_first_result_comes_before_the_property_tests():
    counts = [x.evidence.examples for x in stages(claim_of(MARKOV), Options(test_proved=True))]
    assert 0 < counts[0] < 100 <= counts[-1]


def test_a_claim_that_no_setting_can_test_is_unknown():
    result = outcome("X ~ Bounded(0, 1, m); Var(X) > 1 | m < 0", test_proved=True)
    assert result.verdict is Verdict.UNKNOWN
    assert "no setting" in result.reason


def test_users_can_run_the_strategy_under_pytest():
    def run(text):
        test = hypothesis.given(settings(claim_of(text)))(lambda setting: assert_holds(setting))
        hypothesis.settings(phases=[hypothesis.Phase.generate, hypothesis.Phase.target])(test)()

    run(MARKOV)
    with pytest.raises(AssertionError, match=r"refuted at mu = .*, t = .*, X = "):
        run(MARKOV + "/2")


def test_a_search_prints_nothing_and_leaves_no_file(tmp_path):
    script = (
        "from bounds.readers.claims import read_claim\n"
        "from bounds.sampling.attack import Options, stages\n"
        "claim = read_claim('P(X >= t) <= mu/t', ['X ~ NonNegative(mu)', 't > 0'])\n"
        "assert list(stages(claim, Options(test_proved=True)))[-1].evidence.examples >= 100\n"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())
