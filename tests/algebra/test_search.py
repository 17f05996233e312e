"""The search finds counterexamples that hide, and every point that it reports is real."""

import tomllib
from fractions import Fraction
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import reference

from bounds.algebra.refutation.margins import Margins
from bounds.algebra.refutation.models import model
from bounds.algebra.refutation.points import confirm, points
from bounds.algebra.refutation.refute import refute, witness
from bounds.algebra.refutation.roots import roots
from bounds.language.parser import parse
from bounds.numerics.rigorous import holds
from bounds.readers.claims import read_claim

HERE = Path(__file__).parent


def load(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))["claim"]


def written(point):
    return {name: str(x) for name, x in point.items()}


def counterexample(given, show):
    claim = read_claim(show, given)
    return refute(claim.assumptions, claim.goal, names=claim.parameters)


FALSE_CLAIMS = load(HERE / "hidden.toml") + [
    claim
    for name in ("algebra", "reports", "errata")
    for claim in load(HERE.parent / "corpus" / f"{name}.toml")
    if claim["expect"] == "false" and "~" not in "".join(claim.get("given", []))
]


@pytest.mark.parametrize("claim", FALSE_CLAIMS, ids=lambda claim: claim["name"])
def test_false_claims_get_counterexamples_that_the_reference_accepts(claim):
    given = claim.get("given", [])
    found = counterexample(given, claim["show"])
    assert found is not None
    assert reference.is_counterexample(given, claim["show"], written(found.values))


@pytest.mark.parametrize(
    ("given", "show", "point"),
    [
        (["n in Integers", "n >= 0"], "n^2 <= 2^n", {"n": "3"}),
        (["x > 0"], "log(x) < x/e", {"x": "e"}),
        (["x > 0"], "x + 2/x > 2*sqrt(2)", {"x": "sqrt(2)"}),
        (["0 < p < 1"], "p*(1 - p) < 1/4", {"p": "1/2"}),
    ],
)
def test_a_lone_counterexample_is_written_simply(given, show, point):
    assert written(counterexample(given, show).values) == point


def test_the_failing_link_of_a_chain_is_named_with_its_sides():
    found = counterexample(["x = 3"], "1 <= x <= 2 <= x^2")
    assert (str(found.link), found.left, found.right) == ("3 <= 2", "3", "2")


@pytest.mark.parametrize(
    ("given", "show"),
    [
        (["x > 0"], "1 - exp(-x) < 1"),
        (["x > 0"], "log(exp(x)) <= x"),
        (["x >= 0"], "(1 + x) - 1 >= x"),
        (["x > 0"], "floor(x/3*3) >= floor(x)"),
    ],
)
def test_rounding_errors_refute_nothing(given, show):
    assert counterexample(given, show) is None


@pytest.mark.parametrize(
    "given",
    [
        ["0 < a < b < c < 1e-9"],
        ["x^2 + y^2 = 1", "y < 0"],
        ["n in Integers", "K in Integers", "K >= 7", "n/K in Integers", "n > K"],
        ["0 < delta < 1", "n in Integers", "n >= 10^6*log(1/delta)", "n <= 10^6*log(1/delta) + 1"],
        ["abs(x) >= 1e9"],
    ],
)
def test_points_meet_awkward_givens(given):
    claim = read_claim("0 <= 1", given)
    found = [written(point) for point in islice(points(claim.assumptions), 10)]
    assert len({tuple(point.values()) for point in found}) == 10
    assert all(reference.meet(given, point) is not None for point in found)


@pytest.mark.parametrize(
    "given", [["1 < x < 1 + 1e-40"], ["x > exp(1000)"], ["x + y = 3", "x*y = 2", "x > y"]]
)
def test_a_witness_is_found_where_floats_have_none(given):
    point = witness(read_claim("0 <= 1", given).assumptions)
    assert reference.meet(given, written(point)) is not None


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("log(x^2) >= 2*log(x)", True),
        ("log(x^2) > 2*log(x)", False),
        ("1/(x - 3) > 0 or x > 0", False),
        ("x + exp(-3000) > x", True),
    ],
)
def test_only_what_is_defined_and_true_is_confirmed(formula, expected):
    assert confirm(parse(formula), {"x": parse("3")}) is expected


@pytest.mark.parametrize(
    ("left", "right", "count"),
    [("2*exp(-a*x^2)", "1/10", 2), ("x/(1 + x)", "1/a", 1), ("log(x)^2 + log(x)", "a", 2)],
)
def test_roots_solve_their_equations(left, right, count):
    found = roots(parse(left), parse(right), "x")
    assert len(found) == count
    for root in found:
        env = {"a": 3, "x": reference.value(str(root), {"a": reference.value("3")})}
        assert reference.holds(f"{left} = {right}", env)


def test_z3_finds_an_irrational_point_in_closed_form():
    formulas = [parse("x^2 = x + 1"), parse("x > 0")]
    assert reference.holds("x = (1 + sqrt(5))/2", written(model(formulas, ["x"], 1)))


@pytest.mark.parametrize(
    "formula", ["log(1 + x) <= x - x^2/2", "1 - Phi(x) <= exp(-x)/9", "ceil(x/3*3) <= x + 1/2"]
)
def test_floats_are_sure_only_when_they_are_right(formula):
    xs, term, sure = np.geomspace(1e-20, 40, 200), parse(formula), 0
    with np.errstate(all="ignore"):
        low, high = Margins({"x": xs}).margin(term)
    for x, true, false in zip(xs, low >= 0, high < 0, strict=True):
        if true or false:
            sure += 1
            assert holds(term, {"x": Fraction(x)}) == true
    assert sure > 20
