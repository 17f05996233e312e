"""The search refutes what is false, calls invalid what is undefined, and leaves the truth alone."""

import tomllib
from pathlib import Path

import pytest
from attack.running import last_result, outcome

from bounds.results import Verdict

CLAIMS = tomllib.loads(Path(__file__).with_name("claims.toml").read_text("utf-8"))["claim"]
# The benchmark runs them all. The invalid ones are quick.
SAMPLE = [entry for k, entry in enumerate(CLAIMS) if k % 6 == 1 or entry["expect"] == "invalid"]
VERDICTS = {"true": Verdict.SUPPORTED, "false": Verdict.REFUTED, "invalid": Verdict.INVALID}

DRAWS = "n in Integers; n >= 1"
SUBGAUSSIAN = "X ~ SubGaussian(mu, sigma)"
ETC_TUNED = f"Delta > 0; {DRAWS}; m = max(1, ceil(4/Delta^2*log(n*Delta^2/4)))"
ETC_BOUND = "Delta + 4/Delta*(1 + max(0, log(n*Delta^2/4)))"
ROUNDS = "Delta > 0; n in Integers; n >= 2"
ARMS = "[SubGaussian(Delta, 1), SubGaussian(0, 1)]"

# Each core bound, with a change that makes a constant too small and one that drops a hypothesis.
CORE = {
    "markov": (
        "X ~ NonNegative(mu); eps > 0 | P(X >= eps) <= mu/eps",
        ("mu/eps", "0.9*mu/eps"),
        ("X ~ NonNegative(mu)", "mu > 0; X ~ FiniteVariance(mu, 1)"),
    ),
    "chebyshev": (
        "X ~ FiniteVariance(mu, sigma); eps > 0 | P(abs(X - mu) >= eps) <= sigma^2/eps^2",
        ("sigma^2/", "0.9*sigma^2/"),
        ("eps > 0", "eps != 0"),
    ),
    "subgaussian-tail": (
        "X ~ SubGaussian(0, sigma); eps >= 0 | P(X >= eps) <= exp(-eps^2/(2*sigma^2))",
        ("2*sigma", "1.9*sigma"),
        ("; eps >= 0", ""),
    ),
    "confidence-interval": (
        f"{SUBGAUSSIAN}; {DRAWS}; 0 < delta < 1"
        " | P(abs(mean(X, n) - mu) <= sqrt(2*sigma^2*log(2/delta)/n)) >= 1 - delta",
        ("sqrt(2*", "sqrt(1.5*"),
        ("SubGaussian", "FiniteVariance"),
    ),
    "etc-optimal-m": (
        f"{ETC_TUNED} | regret(ETC(m), {ARMS}, n) <= {ETC_BOUND}",
        ("+ 4/Delta*", "+ 2/Delta*"),
        (ARMS, "[SubGaussian(Delta, s), SubGaussian(0, s)]"),
    ),
    "ucb-pulls": (
        f"{ROUNDS} | pulls(UCB(1/n^2), {ARMS}, n, 2) <= 3 + 16*log(n)/Delta^2",
        ("16*", "2*"),
        (ARMS, "[SubGaussian(Delta, s), SubGaussian(0, s)]"),
    ),
}

ERRORS = [
    f"{ROUNDS} | regret(UCB(1/n^2), {ARMS}, n) <= 8*sqrt(2*n*log(n)) + 100",
    f"{DRAWS}; 0 < eps <= 1; n >= 2"
    " | regret(EpsilonGreedy(eps), [Normal(1, 1), Normal(0, 1)], n) <= 100*log(n)",
    f"{ROUNDS}; m = ceil(n^(2/3)) | regret(ETC(m), {ARMS}, n) <= 100*n^(2/3)",
    f"X ~ Normal(0, 1); {DRAWS}; n < 100 | P(abs(mean(X, n)) >= 1) > 0.01",
    "X ~ SubGaussian(0, 1); eps > 0 | P(X >= eps) <= 1 - Phi(eps)",
]


@pytest.mark.parametrize("name", CORE)
def test_a_core_bound_is_supported_by_enough_settings_and_real_draws(name):
    result = outcome(CORE[name][0], test_proved=True)
    assert result.verdict is Verdict.SUPPORTED
    assert result.evidence.examples >= 100
    assert result.evidence.samples >= 10_000
    simulated = [trial for trial in result.evidence.trials if trial.estimate.samples]
    assert len({str(trial.values) for trial in simulated}) >= 3
    assert not any(trial.estimate.asymptotic for trial in simulated)


@pytest.mark.parametrize("change", [1, 2], ids=["constant", "hypothesis"])
@pytest.mark.parametrize("name", CORE)
def test_a_core_bound_made_false_is_refuted(name, change):
    assert outcome(CORE[name][0].replace(*CORE[name][change])).verdict is Verdict.REFUTED


@pytest.mark.parametrize("text", ERRORS)
def test_a_published_error_is_refuted(text):
    assert outcome(text).verdict is Verdict.REFUTED


@pytest.mark.parametrize("entry", SAMPLE, ids=lambda entry: entry["name"])
def test_a_labelled_claim_gets_its_verdict(entry):
    result = last_result(entry["show"], entry["given"], test_proved=entry["expect"] == "true")
    assert result.verdict is VERDICTS[entry["expect"]]
