"""Every field of every function's record agrees with mpmath."""

import operator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from inspect import signature
from itertools import islice, pairwise, product
from random import Random

import mpmath
import numpy as np
import pytest
import sympy
from flint import acb, arb, ctx, fmpq

from bounds.algebra.trusted.lemmas import LEMMAS
from bounds.terms import Number, Symbol, as_term, call
from bounds.vocabulary.functions import FUNCTIONS

mp = mpmath.mp.clone()
mp.dps = 80
TIE = mp.mpf("1e-65")


def require(condition):
    if not condition:
        raise ArithmeticError("undefined")
    return 1


ORACLE = {
    "exp": mp.exp,
    "log": lambda x: require(x > 0) * mp.log(x),
    "sqrt": lambda x: require(x >= 0) * mp.sqrt(x),
    "abs": abs,
    "min": min,
    "max": max,
    "ceil": mp.ceil,
    "floor": mp.floor,
    "sinh": mp.sinh,
    "cosh": mp.cosh,
    "tanh": mp.tanh,
    "erf": mp.erf,
    "erfc": mp.erfc,
    "Phi": mp.ncdf,
    "factorial": lambda n: require(mp.isint(n) and n >= 0) and mp.factorial(n),
    "binomial": lambda n, k: require(mp.isint(n) and mp.isint(k) and n >= 0) and mp.binomial(n, k),
    "sin": mp.sin,
    "cos": mp.cos,
    "tan": lambda x: require(abs(mp.cos(x)) > TIE) * mp.tan(x),
    "asin": lambda x: require(abs(x) <= 1) * mp.asin(x),
    "atan": mp.atan,
    "Gamma": lambda x: require(x > 0) and mp.gamma(x),
    "kl": lambda p, q: (
        require(0 <= p <= 1 and 0 < q < 1)
        and sum(x * mp.log(x / y) for x, y in ((p, q), (1 - p, 1 - q)) if x)
    ),
}


def compare(a, b):
    return 0 if abs(a - b) <= TIE * max(abs(a), abs(b), 1) else mp.sign(a - b)


OPERATIONS = {
    **ORACLE,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "^": lambda a, b: require(a >= 0 or mp.isint(b)) * a**b,
    "neg": operator.neg, "pi": lambda: +mp.pi, "integer": mp.isint, "and": lambda *xs: all(xs),
    "<": lambda a, b: compare(a, b) < 0, "<=": lambda a, b: compare(a, b) <= 0,
    ">": lambda a, b: compare(a, b) > 0, ">=": lambda a, b: compare(a, b) >= 0,
    "=": lambda a, b: compare(a, b) == 0, "!=": lambda a, b: compare(a, b) != 0,
}  # fmt: skip
SIZES = [Fraction(1, 10**4), *(Fraction(k, 6) for k in (1, 2, 3, 5, 6, 8, 9, 10, 12, 15, 18, 19))]
SIZES += map(Fraction, (4, 5, 6, 7, 10))
GRID = sorted([Fraction(0), *SIZES, *(-x for x in SIZES)])


def evaluate(term, point=None):
    term = as_term(term)
    if isinstance(term, Symbol):
        return point[term.name]
    if isinstance(term, Number):
        return mp.mpf(term.value.numerator) / term.value.denominator
    return OPERATIONS[term.head](*(evaluate(arg, point) for arg in term.args))


def value_at(head, *xs):
    with suppress(ArithmeticError):
        return evaluate(call(head, *xs))
    return None


def points(count, grid=GRID):
    every = list(product(grid, repeat=count))
    return every if count < 3 else Random(0).sample(every, 600)


@cache
def graph(head):
    """The points of the grid in the domain, each with the value there."""
    values = ((xs, value_at(head, *xs)) for xs in points(len(FUNCTIONS[head].parameters)))
    found = [(xs, y) for xs, y in values if y is not None]
    assert len(found) >= 8
    return found


def having(field):
    heads = [head for head, function in FUNCTIONS.items() if getattr(function, field)]
    return pytest.mark.parametrize("head", heads)


def to_ball(x):
    return arb(fmpq(x.numerator, x.denominator))


def is_near(ball, y):
    return ball.overlaps(arb(mp.nstr(y, 70), 1e-60 * float(abs(y)) + 1e-70)) and ball.is_finite()


@having("domain")
def test_the_domain_is_where_there_is_a_value(head):
    for xs in points(len(FUNCTIONS[head].parameters)):
        is_defined = value_at(head, *xs) is not None
        assert evaluate(FUNCTIONS[head].domain(*map(Number, xs))) == is_defined, xs


@having("exact")
def test_each_number_type_gives_the_value(head):
    function = FUNCTIONS[head]
    for xs, y in graph(head):
        if (exact := function.exact(*xs)) is not None:
            assert compare(evaluate(exact), y) == 0, xs
        with ctx.workprec(128):
            ball = function.ball(*map(to_ball, xs))
            assert is_near(ball, y) or (exact is not None and not ball.is_finite()), xs
            if function.complex_ball:
                balls = (acb(to_ball(x)) for x in xs)
                assert is_near(function.complex_ball(*balls, analytic=False).real, y), xs
        columns = [np.array([float(x)]) for x in xs]
        assert function.array(*columns)[0] == pytest.approx(float(y), rel=1e-9, abs=1e-15), xs
        if function.log_array:
            assert function.log_array(*columns)[0] == pytest.approx(float(mp.log(y))), xs
        assert mp.isint(y) or not function.integer_valued


@having("sympy")
def test_sympy_spells_the_same_function(head):
    twin = FUNCTIONS[head].sympy
    for xs, y in Random(0).sample(graph(head), 8):
        args = map(sympy.Rational, xs)
        value = getattr(sympy, twin)(*args) if isinstance(twin, str) else twin(sympy, *args)
        assert float(value) == pytest.approx(float(y)), xs


@having("range")
def test_every_value_is_in_the_range(head):
    low, high, strict = FUNCTIONS[head].range
    for xs, y in graph(head):
        gaps = [] if low is None else [compare(y, evaluate(low))]
        gaps += [] if high is None else [compare(evaluate(high), y)]
        assert all(gap > 0 if strict else gap >= 0 for gap in gaps), xs


@having("continuous")
def test_a_continuous_function_does_not_jump(head):
    for (xs, y), step in product(graph(head), (Fraction(1, 10**40), -Fraction(1, 10**40))):
        beside = value_at(head, xs[0] + step, *xs[1:])
        assert beside is None or abs(beside - y) < 1e-15, xs


@having("derivative")
def test_the_derivative_matches_difference_quotients(head):
    step = Fraction(1, 10**25)
    for (x,), _ in graph(head):
        left, right = value_at(head, x - step), value_at(head, x + step)
        if left is not None and right is not None:
            slope = evaluate(FUNCTIONS[head].derivative(Number(x)))
            assert mp.almosteq((right - left) / evaluate(2 * step), slope, 1e-35), x


@having("monotone")
def test_each_piece_is_monotone_up_to_its_ends(head):
    for direction, low, high, strict in FUNCTIONS[head].monotone:
        start, stop = evaluate(-10 if low is None else low), evaluate(10 if high is None else high)
        inside = [evaluate(x) for x in GRID if start < evaluate(x) < stop]
        hair = [start + 1e-12, stop - 1e-12]
        values = []
        for x in sorted([start, stop, *hair, *inside]):
            with suppress(ArithmeticError):
                values.append(ORACLE[head](x))
        assert len(values) >= 4
        steps = {compare(b, a) * direction for a, b in pairwise(values)}
        assert steps <= ({1} if strict else {0, 1})


@having("inverse")
def test_the_inverse_gives_arguments_with_that_value(head):
    for (x,), y in graph(head):
        for candidate in FUNCTIONS[head].inverse(call(head, x)):
            assert mp.almosteq(evaluate(call(head, candidate)), y, 1e-30), x


@having("definition")
def test_the_definition_holds_on_the_whole_domain(head):
    for xs, y in graph(head):
        assert compare(evaluate(FUNCTIONS[head].definition(*map(Number, xs))), y) == 0, xs


@having("reflection")
def test_the_reflection_holds(head):
    sign, offset, _ = FUNCTIONS[head].reflection
    for (x,), y in graph(head):
        assert compare(value_at(head, -x), offset + sign * y) == 0, x


@having("recurrence")
def test_the_recurrence_holds_both_ways(head):
    step, down, up = FUNCTIONS[head].recurrence
    for ((x,), y), (identity, side) in product(graph(head), ((down, -1), (up, 1))):
        if value_at(head, Number(x) + side * step) is not None:
            assert compare(evaluate(identity(Number(x))), y) == 0, x


@having("asymptote")
def test_the_asymptote_errs_by_at_most_its_order(head):
    for x in (4, 8, 12):
        approximation, error = map(evaluate, FUNCTIONS[head].asymptote(Number(x)))
        assert abs(value_at(head, x) - approximation) <= 3 * error


def test_special_values_are_right():
    for head, function in FUNCTIONS.items():
        for x, y in function.values.items():
            assert compare(value_at(head, x), evaluate(y)) == 0, (head, x)


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_is_defined_and_true_wherever_its_conditions_hold(name):
    names = list(signature(LEMMAS[name]).parameters)
    conditions, conclusion = LEMMAS[name](*map(Symbol, names)).args
    angles = [mp.pi * k / 2 for k in range(-4, 5)] if len(names) == 1 else []
    every = points(len(names), [*map(evaluate, GRID), *angles])
    shuffled = (dict(zip(names, xs, strict=True)) for xs in Random(0).sample(every, len(every)))
    met = list(islice((point for point in shuffled if evaluate(conditions, point)), 200))
    assert [point for point in met if not evaluate(conclusion, point)] == []
    assert len(met) >= 4


def test_no_two_facts_share_a_name_and_none_is_lost():
    facts = [pair for function in FUNCTIONS.values() for pair in function.facts.items()]
    assert all(LEMMAS[name] is statement for name, statement in facts)


@pytest.mark.parametrize("q", [1e-9, 0.3, 0.5, 0.999])
def test_floats_of_kl_do_not_cancel(q):
    for step in (-0.9, -0.4, -1e-3, 1e-12, 1e-6, 0.3, 0.7):
        p = q + step * min(q, 1 - q)
        expected = float(value_at("kl", Fraction(p), Fraction(q)))
        assert FUNCTIONS["kl"].array(p, q) == pytest.approx(expected, rel=1e-14, abs=0)
