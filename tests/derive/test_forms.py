"""Closed forms are right, tidy and proved, on bounds that are not in the suite."""

import sys

import pytest

from bounds.closed_forms.forms import best, minimize, solve
from bounds.language.parser import parse
from bounds.results import Verdict
from bounds.terms.errors import BoundsError


def derive(method, subject, name, given=""):
    return method(parse(subject), name, [parse(text) for text in given.split(";") if text])


def proved(method, *request):
    found = derive(method, *request)
    assert all(derivation.verdict is Verdict.PROVED for derivation in found)
    return [str(derivation.expression) for derivation in found]


@pytest.mark.parametrize(
    ("relation", "name", "given", "expected"),
    [
        ("v/(v + t^2) = delta", "t", "v > 0; t > 0; 0 < delta < 1", ["sqrt(v*(1 - delta)/delta)"]),
        ("2*exp(-2*n*t^2) <= d", "n", "n in Integers; t = 0.01; d = 0.05", ["18445"]),
        (
            "K*exp(-m*a) < 1/n",
            "m",
            "K >= 2; n >= 1; a > 0; m in Integers",
            ["floor(log(K*n)/a) + 1"],
        ),
        ("2*exp(-25*t^2/2) = 0.05", "t", "t > 0", ["sqrt(2*log(40))/5"]),
        ("x^2 - 3*x + 2 <= 0", "x", "", ["1", "2"]),
        ("x^2 >= a", "x", "a > 0", ["sqrt(a)", "-sqrt(a)"]),
        ("Phi(-x) <= 0.025", "x", "", ["1.95997"]),
        ("sqrt(2*log(n)/n) <= 0.1", "n", "n in Integers; n >= 2", ["1457"]),
        ("x*exp(x) = 2", "x", "", ["0.852605502"]),
    ],
)
def test_solving(relation, name, given, expected):
    assert proved(solve, relation, name, given) == expected


def test_a_root_that_is_not_elementary_gets_a_bound_that_is_enough():
    (found,) = derive(solve, "sqrt(2*log(n)/n) <= eps", "n", "n >= 3; 0 < eps < 1/2")
    assert (str(found.expression), found.verdict) == ("4*log(2/eps^2)/eps^2", Verdict.PROVED)
    assert "not exact" in found.reason


def test_added_assumptions_are_stated_and_are_part_of_the_claim():
    found, _ = derive(minimize, "a/x + b*x", "x")
    assert found.reason == "assumes a > 0, b > 0, x > 0"
    assert parse("a > 0") in found.claim.given


@pytest.mark.parametrize(
    ("expression", "name", "given", "expected"),
    [
        (
            "mu*(exp(l) - 1) - l*t",
            "l",
            "mu > 0; t > mu; l > 0",
            ["log(t/mu)", "t - mu - t*log(t/mu)"],
        ),
        ("max(a*x, b/x)", "x", "a > 0; b > 0; x > 0", ["sqrt(b/a)", "sqrt(a*b)"]),
        ("x^2 + a*x", "x", "a > 0; x >= 1", ["1", "a + 1"]),
        ("m + 85*exp(-m/4)", "m", "m in Integers; m >= 1", ["12", "85*exp(-3) + 12"]),
        ("exp(x) + 1/x + x^2", "x", "x > 0", ["0.581903", "3.84655"]),
    ],
)
def test_minimising(expression, name, given, expected):
    assert proved(minimize, expression, name, given) == expected


@pytest.mark.parametrize(("expression", "given"), [("x*exp(-x)", "x > 0"), ("x^3 - 3*x", "x < 5")])
def test_a_maximum_or_a_local_minimum_is_not_called_the_minimum(expression, given):
    assert derive(minimize, expression, "x", given) == []


@pytest.mark.parametrize(
    ("show", "given", "expected"),
    [
        ("log(x) <= C*sqrt(x)", "x > 0", "2/e"),
        ("log(1 + x) >= C*x", "0 <= x <= 1", "log(2)"),
        ("3 + 16*log(n) <= C*log(n)", "n in Integers; n >= 2", "3/log(2) + 16"),
        ("x^2 - 2*x + C >= -5", "", "-4"),
        ("x^3/(exp(x) - 1) <= C", "x > 0", "1.42144"),
        ("n^2 <= 2^n", "n in Integers; n >= 1; C in Integers; n >= C", "4"),
    ],
)
def test_the_best_constant_comes_with_a_failure_of_a_better_one(show, given, expected):
    (found,) = derive(best, show, "C", given)
    assert (str(found.expression), found.verdict) == (expected, Verdict.PROVED)
    assert found.steps[-1].reason.startswith("it fails at C = ")


def test_no_constant_is_offered_when_none_works():
    (found,) = derive(best, "x^2 <= C*x", "C", "x > 0")
    assert found.verdict is Verdict.UNKNOWN


def test_a_step_that_the_prover_cannot_confirm_costs_the_verdict(monkeypatch):
    monkeypatch.setattr(sys.modules["bounds.closed_forms.working"], "prove", lambda *_: None)
    (found,) = derive(solve, "2*x = a", "x")
    assert found.verdict is Verdict.SUPPORTED
    assert "could not prove" in found.reason


def test_only_one_relation_can_be_solved():
    with pytest.raises(BoundsError, match="one equation or inequality"):
        derive(solve, "0 < x < 1", "x")
