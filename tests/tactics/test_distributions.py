"""What the model asserts of a named law on request is true of it, by SciPy."""

import pytest
from logic.test_model import LAWS

from bounds.logic.matching import routes
from bounds.logic.trusted.distributions import ABSOLUTE_MOMENTS, MASSES, LawModel
from bounds.logic.trusted.notation import displayed, randoms, reals, source
from bounds.logic.trusted.syntax import Entry
from bounds.numerics.floats import array
from bounds.readers.claims import read_claim
from bounds.terms import Number, call, conjuncts
from bounds.terms.errors import Refused

X = source("X")


def declared(law):
    return LawModel(read_claim("P(X > 0) <= 1", [f"X ~ {law}"])).declared(X(1))


def value(theorem):
    return float(array(displayed(routes(theorem.conclusion)[-1].end.args[1]), {}))


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("order", [3, 4])
def test_central_moments(law, order):
    variance, skew, excess = LAWS[law].stats(moments="vsk")
    expected = skew * variance**1.5 if order == 3 else (excess + 3) * variance**2
    assert value(declared(law).central_moment(order)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("law", [law for law in LAWS if law.partition("(")[0] in ABSOLUTE_MOMENTS])
@pytest.mark.parametrize("x", [-1, 2, 5])
def test_absolute_moments(law, x):
    sides = ({"ub": x}, {"lb": x})
    expected = sum(abs(LAWS[law].expect(lambda y: y - x, **side)) for side in sides)
    assert value(declared(law).absolute_moment(Number(x))) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("law", [law for law in LAWS if law.partition("(")[0] in MASSES])
@pytest.mark.parametrize(("x", "strict", "last"), [(2, False, 2), (2, True, 1), (7, False, 7)])
def test_distribution_functions_on_the_integers(law, x, strict, last):
    fact = declared(law).up_to(Number(x), strict, last)
    assert array(displayed(fact.conclusion.args[0]), {})
    assert value(fact) == pytest.approx(LAWS[law].cdf(x - strict / 2))
    wrong = declared(law).up_to(Number(x), not strict, last)
    assert not array(displayed(wrong.conclusion.args[0]), {})


def test_a_recognised_law_is_conditional_on_its_generating_function():
    (Y,) = randoms("Y")
    recognised = declared("Rademacher()").model.recognised(call("Normal", 0, 1), Y)
    condition = recognised.below(Number(0), strict=False).conclusion.args[0]
    assert "E(exp(lambda*Y))" in str(displayed(conjuncts(condition)[-1]))
    with pytest.raises(Refused):
        recognised.defining("support")


def test_only_different_variables_are_averaged_as_independent():
    x, y = reals("x y")
    with pytest.raises(Refused):
        declared("Rademacher()").model.averaged(Entry((x, y), x * y), [X(1), X(1)])
