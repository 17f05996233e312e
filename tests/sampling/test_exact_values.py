import itertools
import random
from fractions import Fraction
from math import prod

import mpmath as mp
import numpy as np
import pytest
from flint import arb, ctx
from scipy import stats
from values import VARIABLES, exact

from bounds.language.parser import parse
from bounds.numerics.rigorous import ball
from bounds.numerics.surds import vanishes
from bounds.sampling.exact.values import enclose
from bounds.sampling.laws.continuous import Normal
from bounds.terms.errors import BoundsError, Undefined

SCIPY = {
    "G": stats.norm(1, 2),
    "W": stats.uniform(-1, 4),
    "T": stats.expon(scale=1 / 2),
    "L": stats.laplace(1, 2),
    "Chi": stats.chi2(3),
    "St": stats.t(3),
    "Pa": stats.pareto(2.5, scale=2),
    "Be": stats.beta(1 / 2, 2),
    "B": stats.bernoulli(0.3),
    "S": stats.binom(100, 1 / 2),
    "N": stats.poisson(4.5),
}


def close(x):
    return pytest.approx(float(x), rel=1e-9, abs=1e-300)


def number(quantity, **laws):
    return float(ball(exact(quantity, **laws)))


@pytest.mark.parametrize("name", SCIPY)
def test_laws_follow_scipys_conventions(name):
    law = SCIPY[name]
    for x in (-2, 0, 0.25, 0.9, 1, 2.5, 7, 45):
        assert number(f"P({name} > {x})") == close(law.sf(x))
        assert number(f"P({name} <= {x})") == close(law.cdf(x))
        assert number(f"P(maximum({name}, 7) <= {x})") == close(law.cdf(x) ** 7)
    assert number(f"E({name})") == close(law.mean())
    assert number(f"Var(mean({name}, 5))") == close(law.var() / 5)
    smooth = law.expect(lambda x: np.tanh(x - 0.5))
    assert number(f"E(tanh({name} - 1/2))") == pytest.approx(smooth, 1e-6)


@pytest.mark.parametrize(
    ("relation", "sixteenths"), [("<= 0", 1), ("> 0", 15), (">= 2", 9), ("< 2", 7), ("= 1", 6)]
)
def test_a_sum_of_discrete_maxima_has_atoms_at_its_ends(relation, sixteenths):
    event = f"P(maximum(X, 2) + maximum(Y, 2) {relation})"
    assert exact(event, X="Bernoulli(1/2)", Y="Bernoulli(1/2)") == Fraction(sixteenths, 16)


def binomial_tail(n, p, first, terms):
    counts = range(first, min(n, first + terms) + 1)
    return mp.fsum(mp.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in counts)


def tail(x):
    return mp.ncdf(-x)


REFERENCES = {
    "P(Z > 100)": lambda: tail(100),
    "P(abs(Z) < 1e-40)": lambda: mp.erf(mp.mpf("1e-40") / mp.sqrt(2)),
    "P(30 < Z <= 30.001)": lambda: tail(30) - tail(mp.mpf("30.001")),
    "P(G - 2*Z > 40)": lambda: tail(39 / mp.sqrt(8)),
    "P(mean(Z, 10) - mean(Z, 5) > 1)": lambda: tail(mp.sqrt(10)),
    "P(mean(Z, 4) > Z + 1)": lambda: tail(2 / mp.sqrt(3)),
    "P(Z^2 + (G - 1)^2/4 > 400)": lambda: mp.exp(-200),
    "P(Z > 20 or T > 100)": lambda: tail(20) + mp.exp(-200) - tail(20) * mp.exp(-200),
    "P(not (Z <= 20 or T <= 100))": lambda: tail(20) * mp.exp(-200),
    "P(exp(Z/3) > exp(5))": lambda: tail(15),
    "P(Z^2 - Z > 6)": lambda: tail(3) + tail(2),
    "P(cosh(Z) > 100)": lambda: 2 * tail(mp.acosh(100)),
    "P(maximum(Z, 1e18) > 20)": lambda: -mp.expm1(1e18 * mp.log1p(-tail(20))),
    "P(maximum(Z, 5) > 1 and Z < 0)": lambda: (1 - mp.ncdf(1) ** 4) / 2,
    "P(T > U)": lambda: (1 - mp.exp(-2)) / 2,
    "P(total(B, 2000) >= 2000)": lambda: mp.mpf("0.3") ** 2000,
    "P(total(B, 5000) > 1520)": lambda: binomial_tail(5000, mp.mpf("0.3"), 1521, 700),
    "P(mean(S, 1000) >= 51)": lambda: binomial_tail(10**5, mp.mpf("0.5"), 51000, 1500),
    "P(N >= 200)": lambda: mp.gammainc(200, 0, 4.5, regularized=True),
    "P(2^N >= 8)": lambda: mp.gammainc(3, 0, 4.5, regularized=True),
    "P(N^2 - 3*N >= 10)": lambda: mp.gammainc(5, 0, 4.5, regularized=True),
    "P(2*N = total(N, 2))": lambda: mp.exp(-9) * mp.besseli(0, 9),
    "P(mean(T, 10000) < 0.45)": lambda: mp.gammainc(10000, 0, 9000, regularized=True),
    "P(total(U, 30) < sqrt(1/2))": lambda: mp.mpf(2) ** -15 / mp.factorial(30),
    "P(total(L, 2) > 102)": lambda: mp.exp(-50) * 13,
    "P(Cauchy > 1e50)": lambda: mp.atan(mp.mpf("1e-50")) / mp.pi,
    "P(Pa < 2 + 1e-30)": lambda: 1 - (1 + mp.mpf("5e-31")) ** -2.5,
    "P(Be > 1 - 1e-20)": lambda: mp.betainc(2, 0.5, 0, mp.mpf("1e-20"), regularized=True),
    "E(exp(G))": lambda: mp.exp(3),
    "E(exp(Z^2/4 + Z))": lambda: mp.sqrt(2) * mp.e,
    "E(T*exp(T))": lambda: 2,
    "E(exp(total(U, 10)))": lambda: (mp.e - 1) ** 10,
    "E(exp(1e-30*U))": lambda: mp.expm1(mp.mpf("1e-30")) * 10**30,
    "E(2^N)": lambda: mp.exp(4.5),
    "E(cosh(total(R, 1000)/30))": lambda: mp.cosh(mp.mpf(1) / 30) ** 1000,
    "E(abs(mean(G, 9) - 1))": lambda: 2 * mp.sqrt(2 / mp.pi) / 3,
    "E(abs(Z + G - 1)^3)": lambda: mp.sqrt(125) * 2 * mp.sqrt(2 / mp.pi),
    "E(abs(total(L, 2) - 2))": lambda: 3,
    "E(abs(total(U, 2) - 1))": lambda: mp.mpf(1) / 3,
    "E(abs(N - 4.5))": lambda: 2 * mp.exp(-4.5) * mp.mpf(4.5) ** 5 / 24,
    "E(abs(total(R, 1000)))": lambda: 1000 * mp.binomial(1000, 500) / 2**1000,
    "E(abs(T - 1/2))": lambda: 1 / mp.e,
    "E(abs(I - E(I)))": lambda: 2 * mp.sqrt(2) / 3,
    "E(max(Z - 20, 0))": lambda: mp.npdf(20) - 20 * tail(20),
    "E(1/(N + 1))": lambda: (1 - mp.exp(-4.5)) / 4.5,
    "E(log(T))": lambda: -mp.euler - mp.log(2),
    "E(min(Pa, 8))": lambda: mp.mpf(10) / 3 - mp.mpf(1) / 6,
    "E(sqrt(U)*Phi(G))": lambda: 2 * mp.ncdf(1 / mp.sqrt(5)) / 3,
    "E(maximum(Z, 3))": lambda: 1.5 / mp.sqrt(mp.pi),
    "E(maximum(T, 1e6))": lambda: mp.harmonic(10**6) / 2,
    "E(maximum(Pa, 10))": lambda: 20 * mp.beta(10, mp.mpf("0.6")),
    "Var(maximum(Z, 2))": lambda: 1 - 1 / mp.pi,
}


@pytest.mark.parametrize("quantity", REFERENCES)
def test_a_narrow_ball_holds_the_reference_value(quantity):
    with mp.workdps(80), ctx.workprec(300):
        found = ball(exact(quantity))
        reference = arb(mp.nstr(mp.mpf(REFERENCES[quantity]()), 60))
        assert found.overlaps(reference * arb(1, 1e-35))
        assert found.rel_accuracy_bits() >= 36


@pytest.mark.parametrize(
    ("quantity", "expected"),
    [
        ("P(mean(B, 2) - 0.3 >= 0.2)", "51/100"),
        ("P(mean(B, 2) - 0.3 > 0.2)", "9/100"),
        ("P(mean(B, 2) >= 0.5 + 1e-40)", "9/100"),
        ("P(total(R, 8) >= sqrt(2)*sqrt(8))", "37/256"),
        ("P(total(R, 8) > sqrt(2)*sqrt(8))", "9/256"),
        ("P(I >= sqrt(2)/2)", "2/3"),
        ("P(I > sqrt(2)/2)", "0"),
        ("P(total(J, 2) = sqrt(8))", "9/100"),
        ("P(total(J, 2) < 1 + sqrt(2))", "61/100"),
        ("P(total(J, 2) <= 1 + sqrt(2))", "91/100"),
        ("P(total(R, 2) >= log(9)/log(3))", "1/4"),
        ("P(B = 1 and total(B, 2) = 0)", "0"),
        ("P(U + U >= 1.5)", "1/4"),
        ("P(total(U, 2) >= 1.5)", "1/8"),
        ("P(Z = G)", "0"),
        ("P(B > 0 and 1/B > 0)", "3/10"),
        ("P(total(Z, 0) >= 0)", "1"),
        ("E((G - E(G))^4)", "48"),
        ("E(sum(Z^k, k, 1, 4))", "4"),
        ("E(total(R, 1000)^4)", "2998000"),
        ("E(Cauchy - Cauchy)", "0"),
        ("E(Cauchy*(B^2 - B))", "0"),
    ],
)
def test_rational_values_and_ties_are_exact(quantity, expected):
    assert exact(quantity) == Fraction(expected)


@pytest.mark.parametrize(
    ("law", "mean"),
    [
        ("Bernoulli(0)", 0),
        ("Bernoulli(1)", 1),
        ("Binomial(0, 1/2)", 0),
        ("Binomial(4, 1)", 4),
        ("Discrete([7], [1])", 7),
        ("Discrete([2, 2, 5], [1/sqrt(2), 1 - 1/sqrt(2), 0])", 2),
    ],
)
def test_degenerate_laws_are_constants(law, mean):
    assert exact(f"P(maximum(X, 3) = {mean} and mean(X, 5) = {mean})", X=law) == 1


FINITE = {
    "B": {0: Fraction(7, 10), 1: Fraction(3, 10)},
    "D": {-1: Fraction(1, 5), 0: Fraction(1, 2), Fraction(5, 2): Fraction(3, 10)},
}


def random_term(rng, depth):
    """Text that both the claim language and Python read."""
    if depth == 0:
        name, count = rng.choice("BD"), rng.randint(1, 3)
        statistics = [f"{head}({name}, {count})" for head in ("mean", "total", "maximum")]
        return rng.choice([name, *statistics, f"half*{rng.randint(-2, 4)}"])
    a, b = (random_term(rng, rng.randrange(depth)) for _ in range(2))
    shapes = ["({a} + {b})", "({a} - {b})", "{a}*{b}", "abs({a})", "max({a}, {b})", "min({a}, {b})"]
    shapes += ["({a})**2", "({a})**3", "{a}/({b} + 1/(7*half*2))", "floor({a})", "ceil({a})"]
    return rng.choice(shapes).format(a=a, b=b)


def random_event(rng, depth):
    if depth == 0:
        relation = rng.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"{random_term(rng, 2)} {relation} {random_term(rng, rng.randrange(2))}"
    a, b = (random_event(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice([f"({a}) and ({b})", f"({a}) or not ({b})"])


class Sequence(Fraction):
    """The first draw, which remembers the rest."""

    def __new__(cls, draws):
        first = super().__new__(cls, draws[0])
        first.draws = [Fraction(x) for x in draws]
        return first


def brute_force(text):
    code = compile(text, "term", "eval")
    names = {
        "half": Fraction(1, 2),
        "total": lambda x, n: sum(x.draws[:n]),
        "mean": lambda x, n: sum(x.draws[:n]) / n,
        "maximum": lambda x, n: max(x.draws[:n]),
        "floor": lambda x: Fraction(x // 1),
        "ceil": lambda x: Fraction(-(-x // 1)),
    }
    sequences = [
        [(Sequence(xs), prod(law[x] for x in xs)) for xs in itertools.product(law, repeat=3)]
        for law in FINITE.values()
    ]
    outcomes = itertools.product(*sequences)
    return sum(p * q * eval(code, {**names, "B": b, "D": d}) for (b, p), (d, q) in outcomes)


@pytest.mark.parametrize("seed", range(60))
def test_finite_laws_agree_with_going_through_every_sequence(seed):
    rng = random.Random(seed)
    for head, text in (("P", random_event(rng, seed % 2)), ("E", random_term(rng, 3))):
        assert exact(f"{head}({text.replace('half', '0.5')})") == brute_force(text), text


@pytest.mark.parametrize(
    "quantity",
    [
        "E(Cauchy)",
        "E(abs(mean(Cauchy, 5)))",
        "E(Cauchy*B)",
        "E(maximum(Cauchy, 3))",
        "Var(Cauchy + Z)",
        "E(St^3)",
        "E(exp(St/100))",
        "E(Pa^2.5)",
        "Var(Pa^2)",
        "E(max(Pa^3, 1))",
        "E(exp(2*T))",
        "E(exp(mean(T, 3)*6))",
        "E(exp(-L/2))",
        "E(exp(Z^2/2))",
        "E(exp(Z^3))",
        "E(exp(N^2))",
        "E(1/U)",
        "E(1/Z)",
        "E(Z/G)",
        "E(1/N)",
        "E(log(Z + 30))",
        "P(sqrt(W) > 1)",
        "P(1/total(B, 500) > 0)",
        "P(mean(Z, 0) > 1)",
        "P(mean(Z, 1.5) > 1)",
    ],
)
def test_what_does_not_exist_is_undefined(quantity):
    with pytest.raises(Undefined):
        exact(quantity)


@pytest.mark.parametrize(
    "quantity",
    [
        "E(St^2)",
        "E(Pa^2.49)",
        "E(exp(-Pa))",
        "E(exp(2*T)/(1 + T)^2)",
        "E(exp(2*T - sqrt(T)))",
        "E(exp(Z^2/2 - abs(Z)))",
        "E(1/sqrt(U))",
        "E(Z/abs(Z))",
        "E((exp(U) - 1)/U)",
        "E(1/total(U, 2))",
        "E(1/maximum(U, 2))",
        "E(abs(Cauchy + 1) - abs(Cauchy))",
        "E(min(abs(Cauchy), abs(St)))",
        "E(min(maximum(Cauchy, 2), 0))",
        "E(sqrt(Cauchy^2 + 1) - abs(Cauchy))",
    ],
)
def test_a_moment_that_only_just_exists_is_not_called_undefined(quantity):
    found = exact(quantity)
    assert found is None or ball(found).is_finite()


def test_invalid_parameters_are_undefined():
    with pytest.raises(Undefined, match="not valid"):
        exact("E(X)", X="Discrete([0, 1], [1/2, 1/3])")


@pytest.mark.parametrize(
    ("law", "message"), [("SubGaussian(0, 1)", "class of laws"), ("Normal(mu, 1)", "value for mu")]
)
def test_a_value_needs_one_law(law, message):
    with pytest.raises(BoundsError, match=message):
        exact("P(X > 1)", X=law)


def test_work_past_the_budget_is_declined():
    quantity = parse("P(mean(B, 300) > mean(S, 3)/150)")
    assert enclose(quantity, VARIABLES, budget=100) is None
    assert enclose(quantity, VARIABLES, budget=10_000) is not None


@pytest.mark.parametrize(
    ("text", "zero"),
    [
        ("sqrt(8) - 2*sqrt(2)", True),
        ("1/(sqrt(3) - 1) - (sqrt(3) + 1)/2", True),
        ("sqrt(1 + sqrt(2))^4 - 3 - sqrt(8)", True),
        ("log(12) - 2*log(2) - log(3)", True),
        ("sqrt((1 - sqrt(2))^2) - (1 - sqrt(2))", False),
        ("sqrt(2)^2 - 2 + exp(-10000)", False),
    ],
)
def test_only_what_is_exactly_zero_vanishes(text, zero):
    assert vanishes(parse(text)) == zero


def test_an_endless_integral_is_declined():
    assert enclose(parse("E(Pa - floor(Pa))"), VARIABLES) is None


def test_an_interrupt_passes_through_an_integral(monkeypatch):
    def density(law, z, analytic):
        if analytic:
            raise KeyboardInterrupt
        return z

    monkeypatch.setattr(Normal, "density", density)
    with pytest.raises(KeyboardInterrupt):
        exact("E(tanh(G))")
