"""Claims cross to SymPy and back with their meaning."""

import mpmath
import pytest
import sympy
from sympy import stats

import bounds
from bounds import suite
from bounds.numerics.rigorous import approximate
from bounds.terms import Phrase, as_term, subterms
from bounds.vocabulary.laws import LAWS

n, i = sympy.symbols("n i", integer=True, positive=True)
t, mu = sympy.Symbol("t", positive=True), sympy.Symbol("mu", real=True)
TYPED = [
    s.claim
    for s in suite.statements().values()
    if not any(isinstance(part, Phrase) for part in subterms(s.claim.formula))
]


def written(show, given=()):
    claim = bounds.claim(show, given)
    return [*map(str, claim.given), str(claim.show)]


def test_tables_products_and_integrals_are_read():
    a = sympy.IndexedBase("a", positive=True)
    assert written(sympy.Product(a[i], (i, 1, n)) <= sympy.Integral(t**-2, (t, n, sympy.oo))) == [
        "forall(a[i] > 0, i, -inf, inf)",
        "n in Integers",
        "n > 0",
        "prod(a[i], i, 1, n) <= integral(1/t^2, t, n, inf)",
    ]


def test_a_backward_product_keeps_sympys_meaning():
    backward = sympy.Product(i, (i, 5, 2))
    assert written(sympy.Eq(backward, t))[-1] == "prod(i, i, 5, 2)/prod(i, i, 3, 4) = t"


def test_the_variables_of_sympy_stats_declare_themselves():
    X = stats.Normal("X", mu, 2)
    assert (
        bounds.prove(stats.Probability(X - mu >= t) <= sympy.exp(-(t**2) / 8)).verdict == "proved"
    )
    assert bounds.prove(sympy.Eq(stats.Variance(X), 2)).verdict == "refuted"
    die = stats.Die("D", 2)
    assert written(stats.Expectation(die, die > 1) >= 2) == [
        "D ~ Discrete([1, 2], [1/2, 1/2])",
        "E(D*indicator(D > 1))/P(D > 1) >= 2",
    ]


def test_a_class_of_laws_is_a_variable_too():
    X = bounds.random_variable("X", "NonNegative", t)
    assert bounds.prove(stats.Probability(X >= 2 * t) <= sympy.Rational(1, 2)).verdict == "proved"


@pytest.mark.parametrize("head", [head for head, law in LAWS.items() if law.sympy])
def test_a_named_law_has_the_same_mean_in_sympy(head):
    values = {"p": sympy.Rational(1, 3), "a": 2, "b": 5}
    parameters = [sympy.S(values.get(name, 3 + k)) for k, name in enumerate(LAWS[head].parameters)]
    X = bounds.random_variable("X", head, *parameters)
    claim = bounds.claim(stats.Expectation(X) >= 0)
    law, facts = claim.variables["X"], LAWS[head]
    assert law.head == head
    x, support, density = sympy.Symbol("x"), X.pspace.distribution.set, stats.density(X)
    if X.pspace.is_Continuous:
        weighted = sympy.lambdify(x, x * density(x), "mpmath")
        cuts = {support.inf, support.sup, *support.intersect(sympy.FiniteSet(3))}
        mean = mpmath.quad(weighted, sorted(map(float, cuts)))
    else:
        mean = sum(k * density(sympy.S(k)) for k in range(-1, 90) if k in support)
    assert float(mean) == pytest.approx(approximate(as_term(facts.mean(*law.args))), abs=1e-6)


@pytest.mark.parametrize(
    "show",
    [
        stats.Expectation(stats.Weibull("W", 1, 2)) > 0,
        stats.Expectation(stats.Normal("X", 0, 1) - stats.Normal("X", 0, 2)) > 0,
        stats.Expectation(stats.Normal("t", 0, 1)) > t,
    ],
)
def test_a_variable_that_cannot_be_told_is_refused(show):
    assert bounds.prove(show).verdict == "invalid"


def test_a_coin_with_other_values_is_no_bernoulli_variable():
    coin = stats.Bernoulli("B", sympy.Rational(1, 4), succ=3, fail=-1)
    assert bounds.prove(sympy.Eq(stats.Expectation(coin), 0)).verdict == "proved"


@pytest.mark.parametrize("claim", TYPED, ids=lambda claim: claim.name)
def test_a_bundled_claim_survives_the_round_trip(claim):
    form = bounds.to_sympy(claim)
    back = bounds.claim(form)
    assert back.random_names == claim.random_names
    assert bounds.to_sympy(back) == form


def test_givens_come_back_in_an_order_that_defines_them():
    given = ["v > 0", "s = sqrt(v)", "X ~ SubGaussian(0, s)", "t > 0"]
    form = bounds.to_sympy(bounds.claim("P(X >= t) <= exp(-t^2/(2*v))", given))
    assert isinstance(form.args[1].lhs, stats.Probability)
    assert bounds.prove(form).verdict == "proved"


def test_matrices_keep_their_order():
    claim = bounds.claim("B*A*A = A*B", ["A in Matrices", "B in Matrices"])
    assert bounds.claim(bounds.to_sympy(claim)).show == claim.show
