"""What the model asserts of a named law on request is true of it, by SciPy."""

from fractions import Fraction

import pytest
from logic.test_model import LAWS

from bounds.language.parser import parse
from bounds.logic.matching import routes
from bounds.logic.trusted import distributions
from bounds.logic.trusted.distributions import LawFact
from bounds.logic.trusted.notation import displayed, randoms, reals, source
from bounds.logic.trusted.syntax import Entry
from bounds.numerics.floats import array
from bounds.readers.claims import read_claim
from bounds.tactics.claims import prove_claim
from bounds.tactics.law_facts import Distributed, LawModel
from bounds.terms import Number, Sort, call, conjuncts
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS as RECORDS

X = source("X")


def named(text):
    return parse(f"X ~ {text}").args[1]


def having(fact):
    return [text for text in LAWS if getattr(RECORDS[named(text).head], fact)]


def value(theorem):
    return float(array(displayed(routes(theorem.conclusion)[-1].end.args[1]), {}))


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("order", [3, 4])
def test_central_moments(law, order):
    variance, skew, excess = LAWS[law].stats(moments="vsk")
    expected = skew * variance**1.5 if order == 3 else (excess + 3) * variance**2
    assert value(distributions.central_moment(X(1), named(law), order)) == pytest.approx(
        expected, abs=1e-9
    )


@pytest.mark.parametrize("law", having("absolute_moment"))
@pytest.mark.parametrize("x", [-1, 2, 5])
def test_absolute_moments(law, x):
    sides = ({"ub": x}, {"lb": x})
    expected = sum(abs(LAWS[law].expect(lambda y: y - x, **side)) for side in sides)
    assert value(distributions.absolute_moment(X(1), named(law), Number(x))) == pytest.approx(
        expected, rel=1e-4
    )


@pytest.mark.parametrize("law", having("mass"))
@pytest.mark.parametrize(("x", "strict", "last"), [(2, False, 2), (2, True, 1), (7, False, 7)])
def test_distribution_functions_on_the_integers(law, x, strict, last):
    fact = distributions.summed_masses(X(1), named(law), Number(x), strict, last)
    assert array(displayed(fact.conclusion.args[1].args[0]), {})
    assert value(fact) == pytest.approx(LAWS[law].cdf(x - strict / 2))
    wrong = distributions.summed_masses(X(1), named(law), Number(x), not strict, last)
    assert not array(displayed(wrong.conclusion.args[1].args[0]), {})


@pytest.mark.parametrize("law", having("cdf"))
@pytest.mark.parametrize("x", [-1, 2, Fraction(5, 2)])
@pytest.mark.parametrize("strict", [False, True])
def test_distribution_functions(law, x, strict):
    fact = distributions.distribution_function(X(1), named(law), Number(x), strict)
    assert value(fact) == pytest.approx(LAWS[law].cdf(float(x) - 1e-9 * strict), abs=1e-7)


def test_a_recognised_law_is_conditional_on_its_generating_function():
    fact = distributions.distribution_function(Y, named("Normal(0, 1)"), Number(0), strict=False)
    assert not fact.hypotheses
    assert "E(exp(lambda*Y))" in str(displayed(conjuncts(fact.conclusion.args[0])[-1]))


(x, y), (Y,), (T,) = reals("x y"), randoms("Y"), randoms("T", sort=Sort.INT)
COIN, NORMAL, CLASS = map(named, ["Rademacher()", "Normal(0, 1)", "SubGaussian(0, 1)"])
REFUSALS = {
    "the support of a recognised law": lambda: distributions.defining(Y, COIN, LawFact.SUPPORT),
    "a term at a random index": lambda: distributions.central_moment(X(T), NORMAL, 2),
    "a class by its generating function": lambda: distributions.has_law(Y, CLASS),
    "a random parameter": lambda: distributions.defining(X(1), call("Normal", Y, 1), LawFact.MEAN),
    "a random level": lambda: distributions.distribution_function(X(1), NORMAL, Y, True),
    "a random centre": lambda: distributions.same_spread(X(2), CLASS, X(1)),
    "masses of a law with a density": lambda: distributions.summed_masses(X(1), NORMAL, x, True, 1),
    "higher moments of a class": lambda: distributions.central_moment(X(1), CLASS, 4),
    "one variable as two": lambda: distributions.enumeration(
        Entry((x, y), x * y), [X(1), X(1)], [COIN, COIN]
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_the_kernel_refuses(name):
    with pytest.raises(Refused):
        REFUSALS[name]()


def test_a_tactic_that_names_the_wrong_law_proves_nothing(monkeypatch):
    show = "P(X <= 0) = 1/2"
    assert prove_claim(read_claim(show, ["X ~ Normal(0, 1)"]), 0.05)
    monkeypatch.setattr(LawModel, "declared", lambda self, cell: Distributed(self, NORMAL, cell))
    assert prove_claim(read_claim(show, ["X ~ Normal(0, 1)"]), 0.05)
    assert prove_claim(read_claim(show, ["X ~ Normal(1, 1)"]), 0.05) is None
