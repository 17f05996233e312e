"""The prover closes true claims, never a false one, and says why."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bounds.algebra.prover import prove
from bounds.algebra.search import engine
from bounds.language.parser import parse
from bounds.readers.claims import read_claim
from bounds.results import SUPPOSE
from bounds.terms import FALSE, Phrase

HERE = Path(__file__).parent
STILL_OPEN = {"etc-worst-case-keep-2m", "kearns-saul"}


def claims(*paths):
    found = [c for path in paths for c in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]]
    return [claim for claim in found if not any("~" in given for given in claim.get("given", ()))]


CORPUS = claims(*(HERE.parent / "corpus" / f"{n}.toml" for n in ("algebra", "reports", "errata")))
TRUE_CLAIMS = [c for c in CORPUS if c["expect"] == "true" and c["name"] not in STILL_OPEN]


def attempt(given, show, effort=1.0):
    claim = read_claim(show, given)
    return prove(claim.assumptions, claim.goal, effort)


def by_name(claim):
    return claim["name"]


@pytest.mark.parametrize("claim", TRUE_CLAIMS + claims(HERE / "field.toml"), ids=by_name)
def test_true_claims_are_proved_and_explained(claim):
    certificate = attempt(claim.get("given", []), claim["show"])
    assert certificate
    assert certificate.steps[0].formula == certificate.goal
    assert all(step.reason or isinstance(step.formula, Phrase) for step in certificate.steps)


@pytest.mark.parametrize("claim", [c for c in CORPUS if c["expect"] == "false"], ids=by_name)
def test_false_claims_are_not_proved_even_if_floats_rule_nothing_out(claim, monkeypatch):
    monkeypatch.setattr(engine, "looks_true", lambda _: True)
    assert attempt(claim.get("given", []), claim["show"], 0.01) is None


@pytest.mark.parametrize(
    ("given", "show"),
    [
        ([], "x/x = 1"),
        ([], "sqrt(x)^2 = x"),
        ([], "exp(log(x)) = x"),
        ([], "0*log(x) = 0"),
        ([], "1/x > 0 or x <= 0"),
        (["x >= 0"], "x^y >= 0"),
        (["x < 0"], "x^y*x^y >= 0"),
        (["x*y > 0"], "log(x*y) = log(x) + log(y)"),
        (["n >= 0"], "factorial(n) > 0"),
        (["n in Integers", "n >= 1"], "sum(1/k^2, k, 0, n) >= 0"),
        (["n in Integers", "k > 0"], "sum(1/k^2, k, 0, n) >= 0"),
        (["x = 0 or 1/x > 0"], "x != 0"),
        (["0 <= x <= 2"], "tan(x)*cos(x) = sin(x)"),
        (["0 <= x <= 2"], "asin(x) >= x"),
        (["x > -1"], "Gamma(x + 1) = x*Gamma(x)"),
    ],
)
def test_a_goal_that_is_undefined_or_false_somewhere_is_not_proved(given, show):
    assert attempt(given, show, 0.05) is None


@pytest.mark.parametrize(
    ("given", "show"),
    [
        (["log(x) < 3"], "x > 0"),
        ([], "x = 0 or x/x = 1"),
        (["x > 0 or x = 0 and y >= 0"], "x^y >= 0"),
        ([], "(1 + x + y + z)^40 >= 0"),
    ],
)
def test_givens_and_guards_bring_their_domains(given, show):
    assert attempt(given, show)


def test_contradictory_givens_prove_false_and_others_do_not():
    assert prove([parse("x > 0"), parse("log(x) >= x")], FALSE)
    assert prove([parse("x > 0"), parse("log(x) >= x - 1")], FALSE, 0.1) is None


@pytest.mark.parametrize("show", ["exp(10^400*x) <= 1 + x", "x^(1/10^400) < 0", "2^(10^9)*x < 0"])
def test_huge_numbers_are_given_up_without_a_crash(show):
    assert attempt(["x > 0"], show, 0.05) is None


def test_an_explanation_names_its_cases_and_lemmas():
    steps = attempt(["x > 0"], "max(1, ceil(x)) < x + 1 and exp(-abs(x - 1)) <= 1").steps
    assert any("ceil(x) < x + 1" in step.reason for step in steps)
    steps = attempt([], "cosh(x) <= exp(x^2/2)").steps
    assert [str(step.formula) for step in steps if step.reason == SUPPOSE] == ["x >= 0", "x < 0"]


def test_an_easy_goal_loads_neither_z3_nor_sympy():
    script = (
        "import sys; from bounds.algebra.prover import prove;"
        "from bounds.language.parser import parse;"
        "assert prove([parse('0 < d < 1'), parse('n >= 1')], parse('sqrt(log(2/d)/n) > 0'));"
        "assert not {'z3', 'sympy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
