"""Each side condition of the rules for binders is demanded, and what they cite is true."""

import inspect
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest
import reference

from bounds.algebra.prover import prove
from bounds.algebra.search.engine import ProofSearch
from bounds.algebra.search.readback import to_formula, to_term
from bounds.algebra.search.strategies import strategies
from bounds.algebra.trusted import analysis, integrals
from bounds.algebra.trusted.checker import Inference, cases
from bounds.algebra.trusted.families import Family
from bounds.algebra.trusted.lemmas import INFINITE_SERIES, INTEGRALS
from bounds.algebra.trusted.normal import BLIND, convergence, to_poly
from bounds.algebra.trusted.polynomials import BINDING, ONE, ZERO, variable
from bounds.algebra.trusted.problems import Problem
from bounds.language.parser import parse
from bounds.readers.claims import read_claim
from bounds.terms import Symbol, call
from bounds.terms.errors import Refused

OPEN, CLOSED = (False, False), (True, True)
GAMMA, BETA, EXP = "the Gamma integral", "the Beta integral", "the series of exp"


def term(text):
    return read_claim(f"{text} = 0").goal.args[0]


def poly(text):
    return to_poly(term(text))


def atom(text):
    return poly(text).as_atom


def problem(text):
    """`converges` and `diverges` may stand before a binder as the goal."""
    given, goal = (part.strip() for part in text.split("|-"))
    facts = [cases(parse(part))[0][0] for part in given.split(";") if part]
    word, _, binder = goal.partition(" ")
    if word in ("converges", "diverges"):
        test = convergence(term(binder))
        return Problem(tuple(facts), test > 0 if word == "converges" else test <= 0)
    return Problem(tuple(facts), cases(read_claim(goal).goal)[0][0])


def step(text, rule, *args):
    """With the first binder of the goal as the rule's atom, and each text as an expression."""
    start = problem(text)
    subject = next(a for a in start.goal.poly.atoms if a.head in BINDING)
    return start, rule, (subject, *args)


N = "n in Integers; "
X = variable("x")
# Each problem is false, and its step breaks the side condition named.
FALSE_STEPS = {
    "an antiderivative with a pole inside": step(
        "|- integral(1/(1 + t^2), t, -1, 1) <= 0",
        *(integrals.antiderivative, "x", poly("-atan(1/x)"), CLOSED, 0),
    ),
    "an antiderivative with a jump": step(
        "|- integral(0*t + 1, t, -1, 1) <= 1",
        *(integrals.antiderivative, "x", poly("x - ceil(x)"), CLOSED, 0),
    ),
    "an antiderivative with no limit": step(
        "|- integral(exp(-t), t, 0, inf) >= 2",
        *(integrals.antiderivative, "x", poly("-2*exp(-x) - x"), CLOSED, -1),
    ),
    "an antiderivative that is undefined at an end": step(
        "|- integral(t, t, 0, 1) <= 1/4",
        *(integrals.antiderivative, "x", poly("x^2/2 + log(x)"), CLOSED, 1),
    ),
    "an antiderivative over a backward range": step(
        "a < 0 |- integral(exp(t), t, 0, a) <= 2*a",
        *(integrals.antiderivative, "x", poly("2*x"), CLOSED, 1),
    ),
    "an antiderivative in a name that is taken": step(
        "x = 0 |- integral(t, t, -1, 1) >= 1",
        *(integrals.antiderivative, "x", poly("x"), CLOSED, -1),
    ),
    "a cut beyond the range": step("|- integral(1/(2 - t), t, 0, 1) = 7", integrals.cut, poly("2")),
    "a cut between integers": step("|- sum(2^(-k), k, 0, inf) = 7", integrals.cut, ONE / 2),
    "a cut before the first term": step(
        "|- sum(2^(-k), k, 0, inf) >= 4", integrals.cut, poly("-3")
    ),
    "a product cut past its end": step(
        N + "n = 1 |- prod(k, k, 1, n) >= 6", integrals.cut, poly("3")
    ),
    "a tail whose limit is dropped": step(
        "|- sum(2^(-k), k, 0, inf) >= 3", integrals.tail, "x", poly("2^(1 - x) + x"), -1
    ),
    "a tail that is undefined at an index": step(
        "|- sum(1/k^2, k, 1, inf) <= 0", integrals.tail, "x", poly("2/(x - 2)"), 1
    ),
    "a known series outside its disc": step(
        "|- sum(2^(-k)/k, k, 1, inf) <= 0",
        *(integrals.known_series, "x", "the series of log", (poly("2"),), ZERO, ONE, 1),
    ),
    "a known series that starts later": step(
        "|- sum(2^k/factorial(k), k, 0, inf) <= 2*exp(2) - 8",
        *(integrals.known_series, "x", EXP, (poly("2"),), poly("1/2"), ONE, 1),
    ),
    "a known series whose scale moves": step(
        "|- sum(k/factorial(k), k, 0, inf) <= 0",
        *(integrals.known_series, "x", EXP, (ONE,), ZERO, X, 0),
    ),
    "a known integral over part of its range": step(
        "|- integral(exp(-t), t, 1, inf) >= 1",
        *(integrals.known_integral, "x", GAMMA, (ONE,), X, 1, ONE, -1),
    ),
    "a known integral that stops short": step(
        "|- integral(exp(-t), t, 0, 1) >= 1",
        *(integrals.known_integral, "x", GAMMA, (ONE,), X, 1, ONE, -1),
    ),
    "a known integral beyond its range": step(
        "|- integral(exp(-t), t, -1, inf) <= 1",
        *(integrals.known_integral, "x", GAMMA, (ONE,), X, 1, ONE, 1),
    ),
    "part of a known integral, with a negative scale": step(
        "|- integral(-exp(-t), t, 1, inf) <= -1",
        *(integrals.known_integral, "x", GAMMA, (ONE,), X, 1, -ONE, 1),
    ),
    "a change of variable that turns back": step(
        "|- integral(abs(2*t), t, -1, 1) <= 1",
        *(integrals.known_integral, "x", BETA, (ONE, ONE), X * X, 1, ONE, 1),
    ),
    "a known integral that diverges": step(
        "a < 0 |- integral(t^(a - 1)*exp(-t), t, 1, inf) <= 0",
        *(integrals.known_integral, "x", GAMMA, (poly("a"),), X, 1, ONE, 1),
    ),
    "convergence over a pole": step(
        "|- converges integral(1/t^2, t, -1, 1)", integrals.comparison_test, CLOSED
    ),
    "convergence up to a pole": step(
        "|- converges integral(1/t, t, 0, 1)", integrals.comparison_test, CLOSED
    ),
    "convergence of what is defined but unbounded": step(
        "|- converges integral(1/(1 + t - ceil(t)), t, 1/2, 3/2)", integrals.comparison_test, CLOSED
    ),
    "convergence over a backward range": step(
        "a < 0 |- converges integral(1/t^2, t, 1, a)", integrals.comparison_test, CLOSED
    ),
    "convergence that is not absolute": step(
        "|- converges sum((-1)^k/k, k, 1, inf)", integrals.comparison_test, OPEN
    ),
    "convergence of a wave that is not absolute": step(
        "|- converges integral(sin(t)/t, t, 1, inf)", integrals.comparison_test, CLOSED
    ),
    "divergence of a wave that may be flat": step(
        "a >= 0 |- diverges integral(sin(a*t)/t, t, 1, inf)", integrals.comparison_test, CLOSED
    ),
    "divergence of a wave that dies down": step(
        "|- diverges integral(sin(1/t)/t, t, 1, inf)", integrals.comparison_test, CLOSED
    ),
    "divergence with a factor that may vanish": step(
        "a >= 0 |- diverges sum(a/k, k, 1, inf)", integrals.comparison_test, OPEN
    ),
    "a negative scale": step(
        "|- integral(exp(-abs(t)), t, 0, inf) <= 0", integrals.rescale, ZERO, -ONE
    ),
    "an integral test on the wrong side": step(
        "|- sum(1/k^2, k, 1, inf) <= 1", integrals.integral_test, "x", poly("1/x^2"), 0, 1
    ),
    "an integral test against what diverges": step(
        "|- sum(1/k^2, k, 1, inf) <= 1", integrals.integral_test, "x", poly("1/x^2"), 1, 1
    ),
    "an integral test over a backward range": step(
        N + "n = -5 |- sum(k^2, k, 1, n) <= n", integrals.integral_test, "x", ONE, 1, 1
    ),
    "logs of negative factors": step(N + "n = 1 |- prod(-k, k, 1, n) >= 0", analysis.logarithms),
    "a product bounded through negative factors": step(
        N + "n = 2 |- prod(-2 + 0*k, k, 1, n) <= 1", analysis.telescope_product, "x", ONE, 1
    ),
    "a product whose bound starts too low": step(
        N + "n >= 1 |- prod(1/k, k, 1, n) <= 0", analysis.telescope_product, "x", ZERO, 1
    ),
    "a product over a backward range": step(
        N + "n < 0 |- prod(k^2, k, 1, n) <= 2^n", analysis.telescope_product, "x", poly("2^x"), 1
    ),
    "an index outside the range": step(
        N + "n >= 1 |- greatest(k, k, 1, n) >= n + 1", analysis.at_index, poly("n + 1")
    ),
    "an index that is no integer": step(
        N + "n >= 1 |- greatest(k*(1 - k), k, 0, n) >= 1/4", analysis.at_index, ONE / 2
    ),
    "an index that is taken": step(
        N + "n >= 2; x = 1 |- greatest(k, k, 1, n) <= 1", analysis.attained, "x"
    ),
    "an index where there is none": step(
        N + "n >= 0 |- exists(k > a, k, 1, n)", analysis.attained, "x"
    ),
    "a split into pieces that diverge": (
        problem("|- sum(1/k - 1/(k + 1), k, 1, inf) = 7"),
        integrals.pointwise,
        (((atom("sum(1/k, k, 1, inf)"), ONE),), 1),
    ),
    "a comparison over two ranges": (
        problem("|- integral(exp(-t), t, 1, inf) >= integral(exp(-t), t, 0, inf)"),
        integrals.pointwise,
        (
            tuple((atom(f"integral(exp(-t), t, {a}, inf)"), poly(w)) for a, w in ("11", (0, "-1"))),
            1,
        ),
    ),
    "a comparison over a backward range": (
        problem("a < 0 |- integral(exp(t), t, 0, a) >= 0"),
        integrals.pointwise,
        (((atom("integral(exp(t), t, 0, a)"), ONE),), 1),
    ),
    "a rule for a binder that is not there": (
        problem("|- a >= 0"),
        integrals.tail,
        (atom("sum(1/k, k, 1, inf)"), "x", ZERO, 1),
    ),
}


@pytest.mark.parametrize("name", FALSE_STEPS)
@np.errstate(all="ignore")
def test_a_false_step_is_refused_or_leaves_a_condition_that_cannot_be_proved(name):
    try:
        inference = Inference(*FALSE_STEPS[name])
    except Refused:
        return
    decides = inference.rule in (integrals.comparison_test, analysis.attained)
    conditions = inference.premises if decides else inference.premises[:-1]
    assert ProofSearch(strategies, 150).prove(list(conditions)) is None


@pytest.mark.parametrize(
    ("given", "show"),
    [
        ([], "integral(1/x^2, x, -1, 1) = -2"),
        ([], "integral(x/x, x, 0, 1) = integral(sqrt(x)^2/x, x, -1, 0)"),
        ([], "integral(1/x, x, -1, 1) = 0"),
        ([], "integral(x, x, -inf, inf) = 0"),
        ([], "sum(1/k, k, 1, inf) - sum(1/k, k, 1, inf) = 0"),
        ([], "0*sum(1/k, k, 1, inf) = 0"),
        ([], "sum(k/k*2^(-k), k, 0, inf) = 2"),
        (["n in Integers", "n >= 0"], "greatest(0*k, k, 1, n) = 0"),
        (["n in Integers", "n >= 1"], "exists(1/(k - 2) < 0, k, 1, n)"),
        (["indicator(x = 0 or 1/x > 1) = 1"], "x != 0"),
        (["forall(k = 0 or x/k > 0, k, 0, 0)"], "x > 0"),
    ],
)
def test_what_may_be_undefined_proves_nothing(given, show):
    claim = read_claim(show, given)
    assert prove(claim.assumptions, claim.goal, 0.03) is None


def settings(statement):
    """The statement for new names, and some points at which its conditions hold."""
    names = list(inspect.signature(statement).parameters)
    known = statement(*map(variable, names))
    values = [Fraction(x) for x in ("-1/2", "0", "1/2", "2", "3")]
    points = [dict(zip(names[1:], x, strict=True)) for x in product(values, repeat=len(names) - 1)]
    conditions = [str(to_formula(fact)) for fact in known.conditions]
    points = [x for x in points if all(reference.holds(text, x) for text in conditions)]
    assert points
    return known, points[:: len(points) // 4 + 1]


def number(some, point):
    value = reference.value(str(to_term(some)), point)
    return mpmath.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


@pytest.mark.parametrize("name", INFINITE_SERIES)
def test_a_known_series_has_its_total(name):
    series, points = settings(INFINITE_SERIES[name])
    first, is_slow = int(series.first.constant), "inverse" in name
    for point in points:
        indices = range(first, 2000 if is_slow else 80)
        total = sum(number(series.term, {**point, "k": Fraction(k)}) for k in indices)
        expected = float(number(series.total, point))
        assert float(total) == pytest.approx(expected, rel=1e-3 if is_slow else 1e-12)


@pytest.mark.parametrize("name", INTEGRALS)
def test_a_known_integral_has_its_total(name):
    known, points = settings(INTEGRALS[name])
    ends = [*(int(end.constant) for end in known.ends), 60][:2]
    for point in points:
        with mpmath.workdps(15):
            total = mpmath.quad(lambda u, at=point: number(known.integrand, {**at, "u": u}), ends)
        assert float(total) == pytest.approx(float(number(known.total, point)), rel=1e-6)


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("sqrt(x)*abs(x - 1)", lambda x: mpmath.sqrt(x) * abs(x - 1)),
        ("log(1 + x)*atan(3*x)", lambda x: mpmath.log(1 + x) * mpmath.atan(3 * x)),
        ("asin(x/3)*Phi(x)", lambda x: mpmath.asin(x / 3) * mpmath.ncdf(x)),
        (
            "max(x, 1)*ceil(x)*Gamma(x + 0.5)",
            lambda x: max(x, 1) * mpmath.ceil(x) * mpmath.gamma(x + 0.5),
        ),
        ("sqrt((x - 1)^2 + 1/100)", lambda x: mpmath.sqrt((x - 1) ** 2 + 0.01)),
    ],
)
def test_balls_enclose_an_integral_and_a_long_sum(text, function):
    integral = mpmath.quad(function, [0, 1, 2])
    total = sum(function(mpmath.mpf(k) / 64) for k in range(1, 129))
    scaled = text.replace("max", "MAX").replace("x", "(k/64)").replace("MAX", "max")
    for binder, value in (
        (f"integral({text}, x, 0, 2)", integral),
        (f"sum({scaled}, k, 1, 128)", total),
    ):
        low, high = BLIND.range(poly(binder)).floats
        assert low - 1e-9 <= value <= high + 1e-9
        assert high - low < 0.01


@pytest.mark.parametrize(
    ("value", "rate", "refutes"),
    [
        ("k", "sqrt(k)", True),
        ("k", "1", False),  # It is bounded.
        ("k", "-k", False),
        ("k", "k", False),  # The ratio does not reach it.
        ("k + 1/2", "sqrt(k)", False),  # The givens are not met.
        ("k + m", "sqrt(k)", False),
    ],
)
def test_a_family_refutes_only_if_it_meets_the_givens_and_outgrows_the_order(value, rate, refutes):
    claim = read_claim("n <= O(sqrt(n))", ["n in Integers", "n >= 1"])
    family = Family({"n": parse(value)}, Symbol("k"), 2, parse(rate))
    assert family.refutes(claim.assumptions, claim.goal, lambda *x: prove(*x, 0.03)) == refutes


def test_a_family_needs_a_positive_order():
    conclusion = parse("-n") <= call("O", parse("-1"))
    assert not Family({"n": parse("-k")}, Symbol("k"), 2, parse("k")).refutes([], conclusion, prove)
