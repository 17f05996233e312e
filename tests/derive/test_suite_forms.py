"""The suite's closed forms are derived, agree with its theorems, and follow their premises."""

from fractions import Fraction

import pytest
from bounds.proofs import derivations as suite

import bounds
from bounds.algebra.prover import prove
from bounds.language.parser import parse
from bounds.results import Verdict
from bounds.suite import statements
from bounds.terms import equal, heads, subterms
from bounds.terms.errors import BoundsError

POSITIVE = [parse(f"{name} > 0") for name in ("mu", "eps", "sigma", "delta", "Delta", "K")]
GIVEN = [*POSITIVE, parse("delta < 1"), parse("n >= 2")]


@pytest.fixture(scope="module")
def derived():
    return bounds.derive()


def test_every_form_is_proved_and_tidy(derived):
    assert {found.verdict for found in derived} == {Verdict.PROVED}
    assert [(found.name, str(found.expression)) for found in derived] == [
        ("markov", "mu/eps"),
        ("chebyshev", "sigma^2/eps^2"),
        ("chebyshev-mean", "sigma^2/(delta*eps^2)"),
        ("subgaussian-tail", "exp(-eps^2/(2*sigma^2))"),
        ("confidence-interval", "sigma*sqrt(2*log(2/delta)/n)"),
        ("etc-optimal-m", "max(1, ceil(4*log(Delta^2*n/4)/Delta^2))"),
        ("etc-optimal-m", "4/sqrt(e)"),
        ("etc-gap-free", "Delta + (Delta + sqrt(2/e))*n^(2/3)"),
        ("ucb-pulls", "16*log(n)/Delta^2"),
        ("ucb-gap-free", "4*sqrt(K*log(n)/n)"),
    ]


def test_every_form_equals_a_term_of_its_theorem(derived):
    for found in derived:
        claim = statements()[found.name].claim
        form = found.claim.show.args[1] if found.name == "ucb-gap-free" else found.expression
        stated = (
            suite.for_one_arm(x) for whole in (claim.show, *claim.given) for x in subterms(whole)
        )
        alike = (
            x for x in stated if x.names == form.names and not heads(x) & {"P", "<=", "=", "at"}
        )
        assert any(prove(GIVEN, equal(form, x), 0.02) for x in alike), found.name


@pytest.mark.parametrize(
    ("function", "premises", "expected"),
    [
        (suite.chebyshev, {"sigma": 2, "eps": 4}, "1/4"),
        (suite.subgaussian_tail, {"sigma": 3}, "exp(-eps^2/18)"),
        (suite.confidence_width, {"sigma": "1/2", "delta": "1/n^2/2"}, "sqrt(log(4*n^2)/(2*n))"),
        (suite.ucb_pulls, {"c": Fraction(1, 3), "delta": "1/n"}, "9*log(n)/(2*Delta^2)"),
        (suite.ucb_pulls, {"c": "c", "delta": "delta"}, "2*log(1/delta)/(Delta^2*(1 - c)^2)"),
    ],
)
def test_a_changed_premise_changes_the_result(function, premises, expected):
    found = function(**premises)
    assert found.verdict is Verdict.PROVED
    assert prove([*GIVEN, parse("c < 1")], equal(found.expression, parse(expected)))


@pytest.mark.parametrize("premises", [{"c": 1}, {"sigma": 2}])
def test_a_premise_out_of_range_or_unheard_of_is_refused(premises):
    with pytest.raises(BoundsError, match="premises"):
        suite.ucb_pulls(**premises)
