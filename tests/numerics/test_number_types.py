"""Each number type against `reference`, which computes in mpmath and shares no code with them."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
import reference
from flint import arb, ctx
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from language.expressions import expressions, points

from bounds.language.parser import parse
from bounds.numerics.floats import array
from bounds.numerics.intervals import EVERYTHING, between, enclosure, image, truth_on
from bounds.numerics.rigorous import ball, holds, value
from bounds.numerics.rounding import RoundedFloats
from bounds.terms import PI, Symbol, call
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.functions import FUNCTIONS, MonotonePiece, Range

RELATIONS = st.sampled_from(["<", "<=", ">", ">=", "=", "!="])
relations = st.builds("{} {} {}".format, expressions, RELATIONS, expressions)
formulas = st.one_of(
    relations,
    st.builds("not {}".format, relations),
    st.builds("{} {} {}".format, relations, st.sampled_from(["and", "or"]), relations),
    st.builds("{} <= {} < {}".format, expressions, expressions, expressions),
)
reaches = st.sampled_from([0, 0, Fraction(1, 1000), Fraction(1, 3), 2, None])
x, k, n = map(Symbol, "xkn")


def expected(text, point, oracle=reference.value):
    try:
        return oracle(text, {name: Fraction(at) for name, at in point.items()})
    except (reference.Undefined, OverflowError):
        return None


def interval(at, below, above):
    """None reaches to infinity."""
    low = EVERYTHING.low if below is None else ball(Fraction(at - below))
    return between(low, EVERYTHING.high if above is None else ball(Fraction(at + above)))


def contains(found, number):
    with ctx.workprec(400):
        exact = ball(number) if isinstance(number, Fraction) else arb(reference.mp.nstr(number, 90))
        slack = abs(exact) * arb(10) ** -80
        return not (exact + slack < found.low or exact - slack > found.high)


@settings(max_examples=200)
@given(expressions, points, reaches, reaches)
def test_an_interval_holds_every_value_on_its_box(text, point, below, above):
    assume((number := expected(text, point)) is not None)
    box = {name: interval(at, below, above) for name, at in point.items()}
    try:
        assert contains(enclosure(parse(text), box), number)
    except Undecided:
        assume(False)


@pytest.mark.parametrize("head", FUNCTIONS)
def test_the_image_under_each_function_holds_its_values(head):
    names = FUNCTIONS[head].parameters
    text, draw, seen = f"{head}({', '.join(names)})", random.Random(0), 0
    widths = [0, Fraction(1, 50), 1, 5, None]
    for _ in range(120):
        scale = draw.choice([1, 1, 8])
        point = {name: Fraction(draw.randint(-5, 9), scale) for name in names}
        if (number := expected(text, point)) is not None:
            box = {name: interval(at, *draw.choices(widths, k=2)) for name, at in point.items()}
            assert contains(enclosure(parse(text), box), number), (point, box)
            seen += 1
    assert seen > 10


def test_what_lies_between_and_beyond_the_monotone_pieces_is_enclosed(monkeypatch):
    pieces = (MonotonePiece(1, 0, PI / 2), MonotonePiece(-1, PI / 2, 3), MonotonePiece(1, 6, 7))
    wave = replace(FUNCTIONS["exp"], ball=arb.sin, range=Range(), monotone=pieces)
    monkeypatch.setitem(FUNCTIONS, "wave", wave)
    for low, high in combinations(range(-3, 10), 2):
        found = image("wave", [between(arb(low), arb(high))])
        assert all(contains(found, reference.mp.sin(at / 4)) for at in range(4 * low, 4 * high + 1))
    assert image("wave", [between(arb(0), arb(3))]).floats == pytest.approx((0, 1))


def test_a_power_of_a_negative_number_may_be_negative():
    box = {"x": between(arb(-2), arb(1)), "n": between(arb(2), arb(3))}
    assert enclosure(x**n, box).floats == pytest.approx((-8, 8))


@pytest.mark.parametrize(
    ("text", "low", "high", "ends"),
    [
        ("cosh(x) - 1", -1, 0, (0, np.cosh(1) - 1)),
        ("abs(x)", -2, 1, (0, 2)),
        ("erfc(x)", -np.inf, 0, (1, 2)),
        ("log(x)", 0, 1, (-np.inf, 0)),
        ("1/x", 2, np.inf, (0, 0.5)),
        ("x^-2", -2, 1, (0.25, np.inf)),
        ("2^x", -np.inf, 3, (0, 8)),
        ("factorial(x)", 0, 5, (1, 120)),
        ("min(x, 1, 2*x)", -1, 3, (-2, 1)),
    ],
)
def test_monotone_pieces_keep_an_interval_tight(text, low, high, ends):
    found = enclosure(parse(text), {"x": between(arb(low), arb(high))})
    assert found.floats == pytest.approx(ends)


@settings(max_examples=200)
@given(formulas, points, reaches)
def test_no_number_type_gets_a_formula_wrong(text, point, reach):
    assume((truth := expected(text, point, reference.holds)) is not None)
    formula, box = parse(text), {name: interval(at, reach, reach) for name, at in point.items()}
    point = {name: Fraction(at) for name, at in point.items()}
    try:
        assert holds(formula, point) == truth
        assert truth_on(formula, box) in (truth, None)
    except Undecided:
        assume(False)
    except Undefined:  # A part without names, behind a guard that intervals leave open.
        assert holds(formula, point) == truth
    with np.errstate(all="ignore"):
        found, doubt = RoundedFloats({a: np.float64(b) for a, b in point.items()})(formula)
    is_exact = all(at.denominator != 3 for at in point.values())
    assert found == truth or doubt != 0 or not is_exact


@settings(max_examples=200)
@given(expressions.filter(lambda text: "sum" not in text), points)
def test_a_float_is_within_its_error_bound(text, point):
    point = {name: np.float64(at) for name, at in point.items()}
    assume((number := expected(text, point)) is not None)
    with np.errstate(all="ignore"):
        found, error = RoundedFloats(point)(parse(text))
    assume(np.isfinite(found + error))
    with ctx.workprec(2200):
        assert contains(
            between(arb(float(found)) - float(error), arb(float(found)) + float(error)), number
        )


def test_every_binder_is_folded_by_its_record():
    largest, everywhere = call("greatest", k * (x - k), k, 1, n), call("forall", k < x, k, 1, n)
    for at, last in product(range(6), range(1, 5)):
        point = {"x": at, "n": last}
        best = max(i * (at - i) for i in range(1, last + 1))
        assert value(largest, point) == array(largest, point) == best
        assert holds(everywhere, point) == array(everywhere, point) == (last < at)
    empty = {"x": 0, "n": 0}
    assert holds(everywhere, empty) and array(everywhere, empty)
    assert np.isnan(array(largest, empty))
    with pytest.raises(Undefined):
        value(largest, empty)


def test_a_rational_that_beats_a_ball_stays_exact():
    assert value(call("min", PI, Fraction(1, 3))) == Fraction(1, 3)
