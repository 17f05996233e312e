"""False claims about tables and vectors get small counterexamples that the reference accepts."""

import tomllib
from pathlib import Path

import pytest
import reference

from bounds.checking.claims import stages
from bounds.models.reports import flat
from bounds.models.search import find
from bounds.readers.claims import read_claim
from bounds.results import Options, Verdict

HERE = Path(__file__).parent
CLAIMS = {
    claim["name"]: claim
    for path in (HERE / "false.toml", HERE.parent / "corpus" / "vectors.toml")
    for claim in tomllib.loads(path.read_text("utf-8"))["claim"]
    if claim.get("expect", "false") == "false"
}
LENGTH = ["n in Integers", "n >= 1"]


def checked(name, *, repair=False):
    claim = read_claim(CLAIMS[name]["show"], CLAIMS[name]["given"])
    *_, result = stages(claim, Options(repair=repair))
    return result


def values_of(result):
    return {name: str(value) for name, value in result.counterexample.values.items()}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_false_claim_is_refuted(name):
    result = checked(name)
    assert result.verdict is Verdict.REFUTED
    assert reference.is_counterexample(
        CLAIMS[name]["given"], CLAIMS[name]["show"], values_of(result)
    )


def test_a_counterexample_is_as_small_as_it_can_be():
    assert values_of(checked("orthogonal-increments"))["n"] == "3"
    assert values_of(checked("three-errors-squared")) == dict.fromkeys("xyz", "[1]")
    assert values_of(checked("trace-by-operator-norm")) == {
        "V": "[[1, 0, 0], [0, 1, 0], [0, 0, 1]]"
    }


@pytest.mark.parametrize(
    "given",
    [
        ["n >= 4", "forall(p[i] > 0, i, 1, n)", "sum(p[i], i, 1, n) = 1"],
        ["n >= 6", "a[0] = 1", "forall(a[t + 1] = sqrt(1 + a[t]), t, 0, n)"],
        ["n >= 6", "v[n] = 0", "forall(v[t] = 1 + v[t + 1]/2, t, 1, n - 1)"],
        ["n >= 3", "sum(p[i], i, 1, n) = 1", "sum(i*p[i], i, 1, n) = 7/3", "p[1] = 1/7"],
        ["x in Vectors", "n >= 3", "forall(norm(x[t]) = 2 and dot(x[t], x[0]) < 0, t, 1, n)"],
        ["A in PositiveDefinite", "x in Vectors", "y in Vectors", "norm(y) = 3", "A*x = y - x"],
    ],
)
def test_a_short_search_builds_the_givens_in(given):
    claim = read_claim("n < 0", [*LENGTH, *given])
    point = {name: str(x) for name, x in flat(find(claim.assumptions, effort=0.03)).items()}
    assert reference.meet([*LENGTH, *given], point) is not None


@pytest.mark.parametrize(
    ("given", "show"),
    [
        (["forall(p[i] > 0, i, 1, n)", "sum(p[i], i, 1, n) = 1"], "sum(p[i]^2, i, 1, n) >= 1/n"),
        (["V in PositiveDefinite"], "det(V) > 0"),
        (["forall(a[t + 1] = a[t] + 1/10, t, 0, n)"], "a[n] = a[0] + n/10"),
    ],
)
def test_rounding_makes_no_counterexample(given, show):
    claim = read_claim(show, [*LENGTH, *given])
    assert find(claim.assumptions, claim.goal, effort=0.1) is None


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("three-errors-squared", "holds with 3 in place of 2"),
        ("weighted-inner-product", "inverse(V)) in place of"),
        ("resolvent-difference", "inverse(B) - inverse(A) in place of"),
    ],
)
def test_a_slip_is_repaired(name, change):
    assert change in checked(name, repair=True).repair.change


def test_every_output_shows_the_counterexample(command, claim_file, tmp_path):
    claim = CLAIMS["ogd-linear-losses"]
    path = claim_file({"given": claim["given"], "show": claim["show"]})
    assert "g[1] = [1]" in command("check", path, "--no-repair")[1]
    (result,) = command("check", path, "--no-repair", "--json")[1]["results"]
    assert reference.is_counterexample(claim["given"], claim["show"], result["counterexample"])
    for name, suffix, shown in (("latex", "tex", "This fails at"), ("report", "html", "Fails at")):
        command(name, path, "--no-repair", "-o", tmp_path / f"out.{suffix}")
        assert shown in (tmp_path / f"out.{suffix}").read_text("utf-8")


@pytest.mark.parametrize(
    "given",
    ["dim(x) = d", "dim(x) = 50", "norm(x + y)^2 = norm(x)^2 + 2*dot(x, y) + norm(y)^2"],
)
def test_an_equation_that_any_vector_meets_does_not_make_it_zero(given):
    claim = read_claim(
        "norm(x)*norm(y) <= 1", ["x in Vectors", "y in Vectors", "d in Integers", given]
    )
    assert find(claim.assumptions, claim.goal, effort=0.05) is not None
