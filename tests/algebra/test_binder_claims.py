"""Claims with integrals, series, products, extrema and `O(...)` get the right verdict, and why."""

import tomllib
from pathlib import Path

import pytest

from bounds.checking.claims import stages
from bounds.readers.claims import read_claim
from bounds.results import Options

HERE = Path(__file__).parent
FILES = HERE / "binders.toml", HERE / "analysis.toml"
CLAIMS = [x for path in FILES for x in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]]
VERDICTS = {"true": "proved", "false": "refuted", "invalid": "invalid"}


def decide(given, show):
    *_, result = stages(read_claim(show, given), Options(repair=False))
    return result


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim["show"])
def test_each_claim_gets_its_verdict(claim):
    result = decide(claim["given"], claim["show"])
    assert result.verdict == VERDICTS[claim["expect"]]
    assert result.proof or result.counterexample


@pytest.mark.parametrize(
    ("given", "show", "reason"),
    [
        (["s >= 1"], "sum(k^(-s), k, 1, inf) >= 1", "at s = 1: it does not converge absolutely"),
        ([], "integral(1/x^2, x, -1, 1) = -2", "it does not converge absolutely"),
        ([], "integral(log(x), x, -1, 1) <= 1", "log(x) is undefined for all x on one side of"),
        (["n >= 1"], "1 <= O(log(n))", "no constant is enough where log(n) is 0"),
        (["n in Integers", "n >= 2"], "1 <= O(log(log(n)))", "log(log(n)) is negative"),
        (["n >= 2"], "n <= O(sqrt(n))", "at least k/sqrt(k), which grows without bound"),
    ],
)
def test_the_reason_says_what_goes_wrong(given, show, reason):
    assert reason in decide(given, show).reason


def test_a_claim_that_only_a_negative_constant_makes_true_is_not_refuted():
    assert decide(["x >= 1"], "1 <= O(-x)").verdict == "unknown"


def test_a_proof_names_its_constant_and_its_closed_form():
    proof = decide(["0 < g < 1"], "sum(g^t, t, 0, inf) <= O(1/(1 - g))").proof
    assert proof[0].reason == "with the constant C = 1"
    assert proof[1].reason.endswith("it is 1/(1 - g)")
