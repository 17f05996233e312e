"""What the prover assumes is true: its series, normal forms, ranges, derivatives and limits."""

import inspect
import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import arb, ctx

from bounds.algebra.search.readback import to_formula, to_term
from bounds.algebra.trusted.checker import cases
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.lemmas import SERIES
from bounds.algebra.trusted.limits import limit
from bounds.algebra.trusted.normal import BLIND, rewrite, to_poly
from bounds.algebra.trusted.polynomials import ONE, as_poly, variable
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS, signs_under
from bounds.language.parser import parse
from bounds.numerics.rigorous import ball, truth, value
from bounds.terms import Number, Symbol, call
from bounds.terms.errors import Refused, Undecided, Undefined


@pytest.fixture(autouse=True)
def precise():
    with ctx.workprec(400):
        yield


def number(rng):
    whole = Fraction(rng.choice([0, 1, 1, 2, 3, 4, 7, 20, 150]))
    fraction = Fraction(rng.randint(1, 999), rng.choice([10, 1000, 1000, 10**8]))
    return rng.choice([whole, whole, fraction, fraction, -fraction, -whole])


def settings_of(statement, count, skip=0):
    """The statement for new names, and points at which its conditions hold."""
    names = list(inspect.signature(statement).parameters)
    instance, rng = statement(*map(variable, names)), random.Random(0)
    conditions = [to_formula(fact) for fact in instance.conditions]
    points = []
    for _ in range(count):
        point = {name: number(rng) for name in names[skip:]}
        with suppress(Undecided):
            if all(truth(condition, point) for condition in conditions):
                points.append(point)
    return instance, points


@pytest.mark.parametrize("name", SERIES)
def test_series_have_nonnegative_terms_that_approach_their_total(name):
    series, points = settings_of(SERIES[name], 60, skip=1)
    points = [point for point in points if all(x <= 20 for x in point.values())][:4]
    assert points
    term, first = to_term(series.term), int(series.first.constant)
    for point in points:
        terms = [ball(value(term, {**point, "k": k})) for k in range(first, 400)]
        total = ball(value(to_term(series.total), point))
        assert not any(x < 0 for x in terms)
        assert not sum(terms) > total
        assert sum(terms) > total * arb("0.99")


X, Y = Symbol("x"), Symbol("y")
HEADS = ["exp", "log", "sqrt", "abs", "ceil", "floor", "Phi", "erf", "tanh", "factorial", "neg"]
HEADS += ["sin", "cos", "tan", "asin", "atan", "Gamma"]
EXPONENTS = [Number(Fraction(text)) for text in ("2", "3", "-1", "-2", "1/2", "-1/2", "2/3")]


def expression(rng, depth, heads=HEADS):
    if depth == 0:
        return rng.choice([X, X, Y, Y, Number(1), Number(2), Number(Fraction(1, 3))])
    left, right = (expression(rng, rng.randrange(depth), heads) for _ in "lr")
    options = [left + right, left - right, left * right, left * right, left / right]
    options += [left ** rng.choice(EXPONENTS), left**right]
    options += [call(rng.choice(heads), left) for _ in range(4)]
    if heads is HEADS:
        options += [call(rng.choice(["max", "min", "binomial"]), left, right)]
        options += [call("sum", left * X, X, rng.choice([Number(1), Y]), rng.choice([X, Y + 2]))]
    return rng.choice(options)


def small_point(rng):
    return {name: Fraction(rng.randint(-6, 9), rng.choice([1, 1, 2, 3])) for name in "xy"}


def evaluated(seed, count):
    """Expressions, each with a point where it is defined, its value, and facts true there."""
    rng = random.Random(seed)
    pool = [X, Y, X - 1, Y - 1, X - Y, X + Y, X * Y - 1, 2 * X - 3, X * X - Y]
    for _ in range(count):
        term, point = expression(rng, 4), small_point(rng)
        options = [call(r, side, 0) for side in pool for r in ("<", "<=", ">", ">=", "=", "!=")]
        options += [call("integer", X), call("integer", Y)] * 3
        facts = [cases(fact)[0][0] for fact in rng.sample(options, 12) if truth(fact, point)]
        with suppress(Undefined, Undecided, Refused):
            found = to_poly(term), ball(value(term, point))
            yield term, *found, point, signs_under(tuple(facts))


def test_normal_forms_keep_the_value_and_never_shrink_the_domain():
    checked = 0
    for term, poly, expected, point, signs in evaluated(1, 1000):
        with suppress(Undecided, Refused):
            for form in (poly, rewrite(poly, {}, signs)):
                assert ball(value(to_term(form), point)).overlaps(expected), (term, point)
            checked += 1
    assert checked > 480


def test_signs_and_ranges_admit_the_true_value():
    sharp = 0
    for term, poly, expected, point, signs in evaluated(2, 1000):
        possible = MINUS * (not expected >= 0) | NULL * expected.contains(0)
        possible |= PLUS * (not expected <= 0)
        low, high = signs.range(poly)
        assert not signs.contradictory
        assert signs.sign(poly) & possible, (term, point)
        assert not low > expected and not high < expected, (term, point)
        sharp += signs.sign(poly) in (MINUS, PLUS)
    assert sharp > 200


def test_derivatives_match_difference_quotients():
    rng, step, checked = random.Random(3), Fraction(1, 10**40), 0
    for _ in range(500):
        term = expression(
            rng, 4, ["exp", "log", "sqrt", "Phi", "tanh", "sin", "tan", "asin", "atan"]
        )
        point = {name: Fraction(rng.randint(1, 300), 101) for name in "xy"}
        with suppress(Undefined, Undecided, Refused):
            poly = rewrite(to_poly(term), {}, signs_under((to_poly(X) > 0, to_poly(Y) > 0)))
            rise = ball(value(term, {**point, "x": point["x"] + step})) - ball(value(term, point))
            slope = ball(value(to_term(derivative(poly, "x")), point))
            assert not abs(rise / ball(step) - slope) > (1 + abs(slope)) / 10**9, (term, point)
            checked += 1
    assert checked > 300


@pytest.mark.parametrize(
    ("text", "end", "side", "expected"),
    [
        ("x*log(x)", 0, 1, "0"),
        ("(exp(x) - 1 - x)/x^2", 0, 1, "1/2"),
        ("(1 - x)*log(1 - x) + x", 1, -1, "1"),
        ("x^2*(x*log(1 + 1/x) - 1) + x/2", None, -1, "1/3"),
        ("x*Phi(-x)*exp(x^2/2)", None, -1, "1/sqrt(2*pi)"),
        ("sqrt(x^2 + x) - x", None, -1, "1/2"),
        ("log(1 + exp(x))/x", None, -1, "1"),
        ("Phi(x) + x*exp(x)", None, 1, "0"),
        ("(x - sin(x))/x^3", 0, 1, "1/6"),
        ("(1 - x)*tan(pi*x/2)", 1, -1, "2/pi"),
        ("x*(pi/2 + atan(x)) + cos(x)/x", None, 1, "-1"),
    ],
)
def test_finite_limits_are_exact(text, end, side, expected):
    found = limit(to_poly(parse(text)), "x", None if end is None else as_poly(end), side, BLIND)
    assert found == (to_poly(parse(expected)), False)


@pytest.mark.parametrize(
    ("text", "end"), [("sin(x)", None), ("x*cos(x)", None), ("(pi/2 - asin(x))/(1 - x)", ONE)]
)
def test_no_limit_is_found_through_oscillation_or_at_a_branch_point(text, end):
    with pytest.raises(Refused):
        limit(to_poly(parse(text)), "x", end, -1, BLIND)


def test_limits_match_values_far_out():
    rng, checked = random.Random(4), 0
    signs = signs_under((to_poly(X) > 0, to_poly(Y) > 0))
    for _ in range(500):
        term, end = (
            expression(rng, 4, ["exp", "log", "sqrt", "Phi", "sin", "atan"]),
            rng.choice([None, 0]),
        )
        point = {"x": Fraction(10**60) ** (1 if end is None else -1), "y": Fraction(7, 5)}
        with suppress(Undefined, Undecided, Refused):
            far = ball(value(term, point))
            poly = rewrite(to_poly(term), {}, signs)
            arguments = (None, -1) if end is None else (as_poly(0), 1)
            found, infinite = limit(poly, "x", *arguments, signs)
            claimed = ball(value(to_term(found), point))
            if infinite:
                assert not far * claimed < 0 and not abs(far) < 2 * abs(claimed), term
            else:
                farther = ball(value(term, {**point, "x": point["x"] ** 2}))
                is_close = not abs(far - claimed) > (1 + abs(claimed)) / 5
                # `c/log(x)` is still far from its limit, but is halved when `x` is squared.
                assert is_close or abs(farther - claimed) < 0.6 * abs(far - claimed), term
            checked += 1
    assert checked > 250
