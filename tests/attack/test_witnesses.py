"""A law passes for a member of a class only if it is one. The oracle is plain arithmetic."""

from fractions import Fraction

import mpmath
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bounds.language.parser import parse
from bounds.numerics.rigorous import value
from bounds.sampling.adversary.membership import belongs
from bounds.sampling.adversary.witnesses import families_of, witness
from bounds.vocabulary.laws import items

CLASSES = ["NonNegative(3/2)", "Bounded(-1, 4, 1/3)", "FiniteVariance(2, 3)", "SubGaussian(2, 3)"]
REACHES = st.fractions(-7, 7, max_denominator=20)


def law_of(text):
    return parse(f"X ~ {text}").args[1]


def largest_mgf_excess(atoms, masses):
    """Of the log of the mgf over lambda^2/2, on a fine grid."""
    rates = [mpmath.mpf(k) / 20 for k in range(-400, 401) if k]
    pairs = [(float(x), float(p)) for x, p in zip(atoms, masses, strict=True)]
    logs = (mpmath.log(sum(p * mpmath.exp(rate * x) for x, p in pairs)) for rate in rates)
    return max(2 * log / rate**2 - 1 for log, rate in zip(logs, rates, strict=True))


@pytest.mark.parametrize("text", CLASSES)
def test_every_family_yields_members_of_its_class(text):
    law_class = law_of(text)
    for family in families_of(law_class):
        shapes = [
            (Fraction(r), Fraction(d)) for r in ("-3", "-1/2", "7/4", "5") for d in (1, "2/3")
        ]
        laws = {witness(law_class, family, *shape) for shape in shapes} - {None}
        assert laws
        assert all(belongs(law, law_class) for law in laws), family


@given(reach=REACHES, family=st.sampled_from(["two-point", "three-point"]))
def test_a_finite_variance_witness_has_the_stated_moments(reach, family):
    law = witness(law_of("FiniteVariance(2, 3)"), family, reach, Fraction(1))
    assume(law is not None)
    atoms, masses = ([value(x) for x in items(part)] for part in law.args)
    moments = [sum(p * (x - 2) ** k for x, p in zip(atoms, masses, strict=True)) for k in range(3)]
    assert moments == [1, 0, 9]
    assert min(masses) > 0


@pytest.mark.parametrize("reach", ["1/2", "3/2", "2", "3", "5"])
@pytest.mark.parametrize("family", ["two-point", "three-point"])
def test_a_subgaussian_witness_is_inside_the_class_and_at_its_edge(family, reach):
    law = witness(law_of("SubGaussian(0, 1)"), family, Fraction(reach), Fraction(1))
    excess = largest_mgf_excess(*([value(x) for x in items(part)] for part in law.args))
    assert excess < 1e-9
    assert excess > -0.01 or (family, reach) == ("three-point", "1/2")


@pytest.mark.parametrize("reach", [Fraction(3, 2), 2, 3, 5])
def test_subgaussian_membership_agrees_with_the_mgf(reach):
    unit, verdicts = law_of("SubGaussian(0, 1)"), set()
    for p in (Fraction(1, 2**k) for k in (1, 2, 3, 4, 6, 7, 8, 17, 18, 19, 20)):
        for atoms, masses in [
            ([-reach * p / (1 - p), reach], [1 - p, p]),
            ([-reach, 0, reach], [p / 2, 1 - p, p / 2]),
        ]:
            lists = (", ".join(map(str, numbers)) for numbers in (atoms, masses))
            verdict = belongs(law_of("Discrete([{}], [{}])".format(*lists)), unit)
            assert verdict == (largest_mgf_excess(atoms, masses) < 1e-9), (atoms, masses)
            verdicts.add(verdict)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("law", "law_class"),
    [
        ("Normal(1, 1)", "NonNegative(1)"),
        ("Exponential(2)", "NonNegative(2)"),
        ("Pareto(1, 1/2)", "NonNegative(-1)"),
        ("Discrete([0, 2], [1/2, 2/3])", "NonNegative(4/3)"),
        ("Uniform(0, 2)", "Bounded(0, 3/2, 1)"),
        ("Poisson(1)", "Bounded(0, 100, 1)"),
        ("Laplace(0, 1)", "FiniteVariance(0, 1)"),
        ("Normal(0, 1.001)", "SubGaussian(0, 1)"),
        ("Laplace(0, 1/100)", "SubGaussian(0, 1)"),
        ("Discrete([-1, 0, 4], [4/10, 1/2, 1/10])", "SubGaussian(0, 1)"),
    ],
)
def test_a_law_outside_the_class_is_turned_away(law, law_class):
    assert not belongs(law_of(law), law_of(law_class))
