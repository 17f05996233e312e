import math
from fractions import Fraction

import numpy as np
import pytest
import reference
import sympy
from hypothesis import assume, given, settings
from language.expressions import expressions, points

from bounds.language.calculus import derivative
from bounds.language.domains import domain, obligations
from bounds.language.parser import parse
from bounds.language.symbolic import from_sympy, to_sympy
from bounds.numerics.floats import array
from bounds.numerics.rigorous import approximate, holds, sides
from bounds.readers.claims import read_claim
from bounds.terms import heads
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.functions import FUNCTIONS


def ours(term, point):
    try:
        return approximate(term, point)
    except Undefined:
        return None
    except Undecided:
        assume(False)


@settings(max_examples=400)
@given(expressions, points)
def test_values_and_definedness_agree_with_the_independent_evaluator(text, point):
    found = ours(parse(text), point)
    try:
        expected = float(reference.value(text, {k: Fraction(v) for k, v in point.items()}))
    except reference.Undefined:
        assert found is None
    except OverflowError:
        assume(False)
    else:
        assert found == pytest.approx(expected, rel=1e-12, abs=1e-300)


@settings(max_examples=300)
@given(expressions, points)
def test_the_domain_holds_just_where_a_term_has_a_value(text, point):
    term = parse(text)
    assume("sum" not in heads(term))
    has_value = ours(term, point) is not None
    assert holds(domain(term), point) == has_value


@pytest.mark.parametrize("head", FUNCTIONS)
def test_each_functions_forms_agree(head):
    term = parse(f"{head}(x)" if FUNCTIONS[head].arity == 1 else f"{head}(x, 2)")
    for x in (Fraction(-3, 2), Fraction(0), Fraction(1, 3), Fraction(5)):
        exact, floats = ours(term, {"x": x}), array(term, {"x": [float(x)]})[0]
        if exact is None:
            assert math.isnan(floats)
            continue
        twin = to_sympy(term, {"x": sympy.Rational(x)})
        assert [floats, float(twin), approximate(from_sympy(twin))] == pytest.approx([exact] * 3)


@pytest.mark.parametrize(
    "text",
    [f"{head}(x^2/3)" for head, function in FUNCTIONS.items() if function.derivative]
    + ["x^x", "2^-x", "(1 - x)/(1 + x)^(1/3)", "sum(x^k/k, k, 1, 4)"],
)
def test_derivatives_match_difference_quotients(text):
    term, x, step = parse(text), Fraction(7, 5), Fraction(1, 10**5)
    rise = approximate(term, {"x": x + step}) - approximate(term, {"x": x - step})
    assert approximate(derivative(term, "x"), {"x": x}) == pytest.approx(rise / 2 / step, rel=1e-6)


def test_a_kink_has_no_derivative():
    with pytest.raises(Undecided):
        derivative(parse("abs(x)"), "x")


def test_sums_of_different_lengths_are_evaluated_together():
    totals = array(parse("sum(x*k, k, 1, n)"), {"x": [1, 2, 1, 1, 1], "n": [3, 4, 0, 2.5, 1e12]})
    np.testing.assert_array_equal(totals, [6, 20, 0, np.nan, np.nan])


def test_the_left_of_a_connective_guards_the_right_but_a_chain_does_not():
    assert holds(parse("x = 0 or 1/x > 0"), {"x": 0})
    assert not holds(parse("x > 0 and 1/x > 0"), {"x": 0})
    assert not array(parse("not 1/x > 0"), {"x": 0})
    with pytest.raises(Undefined):
        holds(parse("0 < x < 1/x"), {"x": 0})


def test_a_close_call_is_settled_and_a_tie_is_not_guessed():
    assert holds(parse("1 - exp(-2000) < 1"))
    assert sides(parse("1 < 1 + 1e-9")) == ("1", "1.000000001")
    with pytest.raises(Undecided):
        holds(parse("sqrt(2)^2 <= 2"))


def test_huge_values_are_enclosed_or_refused():
    assert holds(parse("factorial(10^9) < 10^10^10"))
    with pytest.raises(Undecided, match="terms"):
        holds(parse("sum(k, k, 1, 10^12) > 0"))


def test_a_given_is_guarded_only_by_those_before_it():
    [needed] = obligations(read_claim("y > 0", ["y > 1", "log(x) > 0", "x > 0"]))
    assert (needed.given, needed.condition) == ((parse("y > 1"),), parse("x > 0"))
