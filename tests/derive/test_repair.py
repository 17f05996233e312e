"""A repair is the change that the author meant, and is offered only once it is proved."""

import pytest

from bounds.algebra.decide import stages
from bounds.algebra.refutation.refute import refute
from bounds.closed_forms.repair import repair
from bounds.language.parser import parse
from bounds.readers.claims import read_claim
from bounds.results import Counterexample, Options, Verdict
from bounds.terms import call, equal


def proves(claim):
    *_, result = stages(claim, Options(), 0.2)
    return result.verdict is Verdict.PROVED


def repaired(given, show, callback=proves):
    claim = read_claim(show, [text for text in given.split(";") if text])
    return repair(claim, refute(claim.assumptions, claim.goal, names=claim.parameters), callback)


@pytest.mark.parametrize(
    ("given", "show", "change"),
    [
        ("t in Integers; t >= 2", "log(log(t)) >= 0", "holds for t >= 3"),
        ("0 < b <= 1; x >= 0", "b^x <= 1 - (1 - b)*x", "holds for x <= 1"),
        ("0 < x < 1", "x*log(1/x) <= 0.3678", "holds with 1/e in place of 0.3678"),
        (
            "0 < delta < 1; n >= 1; w = sqrt(2*log(2/delta)/n)",
            "w <= 2*sqrt(log(1/delta)/n)",
            "holds for delta <= 1/2",
        ),
        ("x > -1", "log(1 + x) < x", "holds with <= in place of <"),
        ("n > 0", "log(n^2)/(1/2)^2 = 16*log(n)", "holds with 8 in place of 16"),
        ("n > 1; s > 0; s >= 4*log(n)", "2*sqrt(2*log(n)/s) <= 1", "holds with 8 in place of 4"),
        (
            "n in Integers; n >= 2; 0 < Delta <= 1",
            "ceil(8*log(n^2)/((1 - 1/2)^2*Delta^2)) + 1 + n^(-1) <= 3 + 16*log(n)/Delta^2",
            "holds with 2 in place of 8",
        ),
    ],
)
def test_the_slip_is_found(given, show, change):
    assert repaired(given, show).change == change


def test_nothing_is_offered_that_is_not_proved():
    assert repaired("x > -1", "log(1 + x) < x", lambda _: False) is None


@pytest.mark.parametrize(
    ("given", "show", "useless"),
    [
        ("", "x <= 1", "x <= 1"),
        ("x > 0; y > 0", "x <= y", "x <= y"),
        ("0 <= p <= 1", "p*(1 - p) <= (p*(1 - p))^2", "p >= 1"),
    ],
)
def test_no_repair_assumes_the_claim_or_leaves_a_single_point(given, show, useless):
    offered = []
    repaired(given, show, lambda claim: offered.append(claim.given[-1:]))
    assert (parse(useless),) not in offered


@pytest.mark.parametrize(
    ("show", "seen", "right"),
    [
        ("P(abs(X) >= t) <= exp(-t^2/2)", "1", "P(abs(X) >= t) <= 2*exp(-t^2/2)"),
        ("P(X >= t) <= exp(-t^2)", "0.5", "P(X >= t) <= exp(-t^2/2)"),
        ("P(X >= t) <= exp(-2*t^2)", "0.5", "P(X >= t) <= exp(-t^2/2)"),
    ],
)
def test_the_usual_slips_in_a_tail_bound_are_tried(show, seen, right):
    claim = read_claim(show, ["X ~ SubGaussian(0, 1)", "t >= 0"])
    found = Counterexample({"t": parse("1"), "X": call("Rademacher")}, claim.show, seen)
    bound = parse(right).args[1]

    def is_right(candidate):
        return refute(claim.assumptions, candidate.show.args[1] >= bound, 0) is None

    assert refute([], equal(repair(claim, found, is_right).claim.show.args[1], bound), 0) is None
