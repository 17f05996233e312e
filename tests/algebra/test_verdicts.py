"""Deterministic claims get the verdict that the contract promises."""

import operator
import tomllib
from pathlib import Path

import pytest
import reference
import under_fire
from under_fire import fire

from bounds.algebra.decide import stages, vet
from bounds.algebra.prover import prove
from bounds.algebra.trusted.vetting import Crossing, Vetting
from bounds.language.parser import parse
from bounds.readers.claims import read_claim
from bounds.results import Options, Verdict
from bounds.terms import Number, Symbol, call


def corpus(name):
    path = Path(__file__).parent.parent / "corpus" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))["claim"]


def decide(given, show, effort=1.0, **options):
    *_, result = stages(read_claim(show, given), Options(**options), effort)
    return result


@pytest.mark.parametrize(
    "claim",
    corpus("reports") + [c for c in corpus("algebra") if c["expect"] == "invalid"],
    ids=lambda claim: claim["name"],
)
def test_invalid_claims_and_those_that_tripped_other_solvers(claim):
    right = {"true": "proved", "false": "refuted", "invalid": "invalid"}[claim["expect"]]
    assert decide(claim.get("given", []), claim["show"]).verdict == right


@pytest.mark.parametrize(
    ("given", "show", "where"),
    [
        (["0 < p < 1"], "1/(1 - 2*p) <= -5", "p = 1/2"),
        (["x > 0"], "1/(1 - log(x))^2 >= 0", "x = e"),
        (["n in Integers", "n >= 1"], "sum(1/(k - 7), k, 1, n) <= n", "k = 7"),
        (["x >= 0", "u = log(x)"], "x >= 0", "x = 0"),
        (["1/x > 1", "x > 0"], "x < 1", "x = 0"),
        (["x > 0"], "1/(exp(x) - 2 - x)^2 >= 0", "some x between 1.146"),
        (["0 <= x <= 2"], "tan(x)^2 >= 0", "x = pi/2"),
        (["100 <= x <= 104"], "tan(x)^2 >= 0", "some x between 102.1"),
        (["x >= 0"], "Gamma(x) > 0", "x = 0"),
        (["0 < q <= 1"], "kl(1, q) >= 0", "q = 1"),
    ],
)
def test_an_undefined_point_is_named_even_if_the_claim_is_false_too(given, show, where):
    result = decide(given, show)
    assert result.verdict is Verdict.INVALID
    assert where in result.reason


@pytest.mark.parametrize(
    ("given", "show"),
    [
        ([], "sin(x) < 1"),
        (["0 <= p <= 1"], "kl(p, 1/2) < log(2)"),
        (["x > 0"], "Gamma(x) > 0.8857"),
    ],
)
def test_a_claim_that_fails_only_at_an_extremum_is_refuted(given, show):
    assert decide(given, show).verdict is Verdict.REFUTED


def test_the_left_of_or_guards_the_right():
    assert decide([], "x <= 0 or log(x) <= x - 1").verdict is Verdict.PROVED


@pytest.mark.parametrize("given", [["n in Integers", "0 < n < 1"], ["x > 0", "log(x) > x"]])
def test_nothing_is_proved_vacuously(given):
    result = decide(given, "0 <= 1")
    assert result.verdict is Verdict.INVALID
    assert "contradict" in result.reason


def test_givens_met_only_at_a_root_with_no_closed_form():
    assert decide(["x*exp(x) = 1"], "x < 1").verdict is Verdict.PROVED
    result = decide(["x*exp(x) = 1"], "x > 1")
    assert result.verdict is Verdict.UNKNOWN
    assert "false at some x between 0.5671" in result.reason


def test_a_jump_across_zero_is_no_root():
    assert decide(["ceil(x) + exp(x)/9 = 1/2"], "x < 1", 0.05).verdict is not Verdict.PROVED


def test_a_function_is_continuous_only_if_its_record_says_so():
    def is_accepted(equation):
        gap = operator.sub(*equation.args)
        return Crossing(gap, {}, "x", Number(0), Number(2)).solves([equation], prove)

    assert is_accepted(parse("tanh(x) = 1/2"))
    assert not is_accepted(parse("floor(x) = 1/2"))
    assert not is_accepted(parse("1/(x - 1) = 1/2"))
    assert not is_accepted(call("=", call("novel", Symbol("x")), 0))


def test_a_claim_is_accepted_only_on_evidence_of_its_own():
    claim = read_claim("1/x > 0", ["x > 0"])
    proof, other = prove(claim.assumptions, claim.goal), prove([], parse("1 > 0"))
    vetting = Vetting(claim, other)
    vetting.meet({"x": Number(0)}, prove)
    assert not vetting.is_satisfiable
    vetting.meet({"x": Number(2)}, prove)
    [need] = vetting.obligations
    assert not vetting.discharge(need, lambda *_: other)
    assert not vetting.accepts(proof)
    assert vetting.discharge(need, prove)
    assert vetting.accepts(proof)
    assert not vetting.accepts(other)


def test_an_unproved_claim_is_supported_and_says_how_well():
    result = decide(
        ["0 < p < 1", "0 < q < 1"], "p*log(p/q) + (1-p)*log((1-p)/(1-q)) >= 2*(p-q)^2", 0
    )
    assert result.verdict is Verdict.SUPPORTED
    assert result.evidence.examples > 1000
    assert 0 < result.evidence.ranges["p"][0] < 1e-6
    assert result.evidence.tightest.tightness > 0.99


def test_a_proved_claim_is_tested_on_request_and_its_trials_are_right():
    assert decide(["x > 0"], "log(1 + x) <= x").evidence is None
    trials = decide(["x > 0"], "log(1 + x) <= x", test_proved=True).evidence.trials
    assert len(trials) > 50
    for trial in trials[:20]:
        x = reference.value(str(trial.values["x"]))
        assert trial.bound == pytest.approx(float(x))
        assert trial.estimate.value == pytest.approx(float(reference.value("log(1 + x)", {"x": x})))


@pytest.mark.parametrize(
    ("given", "show", "verdict"),
    [
        ([], "10^10^10 <= 5", "refuted"),
        ([], "factorial(10^9) >= 10^10^9", "proved"),
        ([], "sum(k, k, 1, 10^12) <= 10^24", "proved"),
        (["x > 0"], "x*sum(k, k, 1, 10^12) <= x", "refuted"),
        (["x > 0"], "x <= factorial(10^9)", "refuted"),
        ([], "exp(exp(exp(100))) < exp(exp(exp(99)) + exp(exp(98)))*2^(2^(2^99))", "unknown"),
    ],
)
def test_huge_numbers_get_an_answer_or_a_refusal(given, show, verdict):
    assert decide(given, show, 0.1).verdict == verdict


def test_a_random_claim_is_vetted_on_its_parameters():
    def vetted(*given):
        return vet(read_claim("P(X >= t) <= mu/t", ["X ~ NonNegative(mu)", *given]), Options())

    assert vetted("t > 0") is None
    assert "t = 0" in vetted("t >= 0").reason
    assert "contradict" in vetted("t > 0", "mu < 0").reason


def test_a_guard_that_speaks_of_probability_is_not_ignored():
    claim = read_claim("P(X >= 1) <= 1/p", ["X ~ Bernoulli(p)", "E(X) > 0"])
    assert vet(claim, Options()).verdict is Verdict.UNKNOWN


def test_no_generated_claim_is_wrongly_proved_or_refuted():
    outcomes = [fire(seed) for seed in range(45)]
    assert [outcome.fault for outcome in outcomes if outcome.fault] == []
    assert sum(outcome.attacks > 0 for outcome in outcomes) >= 8
    assert sum(outcome.verdict == "refuted" for outcome in outcomes) >= 10


def test_the_reference_alone_would_catch_an_unsound_prover(monkeypatch):
    monkeypatch.setattr(under_fire, "prove", lambda *_: object())
    monkeypatch.setattr(under_fire, "refute", lambda *_: None)
    assert sum(bool(fire(seed).fault) for seed in range(12)) >= 4
