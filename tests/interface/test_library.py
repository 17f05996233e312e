import pytest
import sympy

import bounds
from bounds.checking import claims as checking
from bounds.sampling import attack


def test_sympy_symbols_bring_their_assumptions():
    positive, real = sympy.Symbol("x", positive=True), sympy.Symbol("x", real=True)
    assert bounds.prove(sympy.log(positive) <= positive - 1).verdict == "proved"
    assert bounds.prove(sympy.log(real) <= real - 1).verdict == "invalid"
    assert bounds.prove(sympy.log(real) <= real - 1, real > 0).verdict == "proved"


def test_two_symbols_with_one_name_are_not_merged():
    result = bounds.prove(sympy.Symbol("x", positive=True) >= sympy.Symbol("x", real=True))
    assert result.verdict == "invalid"


def test_a_theorem_has_a_sympy_form_that_reads_back():
    markov = bounds.theorem("markov")
    form = bounds.to_sympy(markov.show)
    assert isinstance(form, sympy.LessThan)
    assert bounds.prove(form, markov.given).verdict == "proved"


def test_derive_stays_a_function_once_its_package_is_in_use():
    from bounds.closed_forms import forms  # noqa: F401

    x, a = sympy.symbols("x a", positive=True)
    found = bounds.derive(x + a / x, minimize=x)[0]
    assert found.verdict == "proved"
    assert bounds.to_sympy(found.expression) == sympy.sqrt(sympy.Symbol("a", real=True))


def test_a_report_searches_an_unproved_claim_as_deeply_as_a_check_does(monkeypatch):
    asked = []
    monkeypatch.setattr(attack, "stages", lambda claim, options: asked.append(options) or ())
    claim = bounds.claim("P(X >= 1) <= 1/3", "X ~ Rademacher()")
    list(checking.stages(claim, bounds.Options(test_proved=True)))
    assert [options.test_proved for options in asked] == [False]


def test_givens_are_added_to_a_claim_that_was_read_before():
    assert bounds.prove(bounds.claim("x + y > 0", "y > 0"), "x > 0").verdict == "proved"


def test_an_unreadable_claim_is_invalid_or_raises():
    assert "missing operator" in bounds.prove("2n > 0").reason
    with pytest.raises(bounds.BoundsError):
        bounds.claim("2n > 0")
