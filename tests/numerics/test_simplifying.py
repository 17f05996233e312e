from fractions import Fraction

import pytest
import reference
from hypothesis import assume, given, settings
from language.expressions import expressions, points

from bounds.algebra.refutation.roots import roots
from bounds.language.parser import parse
from bounds.numerics.simplify import folded, simplified


@settings(max_examples=200)
@given(expressions, expressions, points)
def test_a_simpler_form_has_the_same_value(first, second, point):
    text = f"({first})*({second}) - ({second})/2 + ({first})^2"
    point = {name: Fraction(at) for name, at in point.items()}
    try:
        reference.value(text, point)
    except (reference.Undefined, OverflowError):
        assume(False)
    for shorten in (folded, simplified):
        gap = f"abs(({shorten(parse(text))}) - ({text}))"
        assert reference.holds(f"{gap} <= 1e-400*(1 + abs({text}))", point)


@pytest.mark.parametrize(
    ("text", "shorter"),
    [
        ("p - p^2", "p*(1 - p)"),
        ("(x^2 - 1)/(x + 1) + 1", "x"),
        ("exp(0)*x + log(1)", "x"),
        ("sqrt(n)*sqrt(n)*x", "x*n"),
        ("2^40", "2^40"),
    ],
)
def test_simplified_forms(text, shorter):
    assert str(simplified(parse(text))) == shorter


def test_a_polynomial_too_long_to_multiply_out_is_left_alone():
    term = parse("(((a + b + c + d + x)^8 + 1)^8 + x)^8")
    assert simplified(term) == term
    assert roots(term + parse("x"), parse("1"), "x") == ()


def test_each_factor_of_low_degree_gives_its_roots():
    found = roots(parse("x^3 + a"), parse("a*x^2 + x"), "x")
    assert set(map(str, found)) == {"1", "-1", "a"}
