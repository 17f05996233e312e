"""True claims about vectors are proved in every dimension."""

import pytest
from near_misses import true_claims

from bounds.checking.claims import stages
from bounds.readers.claims import read_claim
from bounds.results import Options, Verdict

CLAIMS = {claim["name"]: claim for claim in true_claims("vectors")}


def checked(name):
    *_, result = stages(read_claim(CLAIMS[name]["show"], CLAIMS[name]["given"]), Options())
    return result


@pytest.mark.parametrize("name", CLAIMS)
def test_a_true_claim_is_proved(name):
    result = checked(name)
    assert result.verdict is Verdict.PROVED
    assert result.witness is not None


def test_a_proof_names_its_square():
    steps = [(str(step.formula), step.reason) for step in checked("fenchel-young").proof]
    assert steps[0] == ("norm(x - eta*g)^2 >= 0", "a square")
    assert len(steps) == 2


def test_a_proof_keeps_the_names_that_the_claim_defines():
    assert str(checked("ridge-error").proof[-1].formula) == CLAIMS["ridge-error"]["show"]


def test_a_proof_over_rounds_shows_only_what_it_needs():
    reasons = {step.reason for step in checked("ogd-regret").proof}
    assert "summing over the range" in reasons
    assert reasons.isdisjoint({"unrolling", "the triangle inequality", "linearity"})


@pytest.mark.parametrize(
    ("show", "message"),
    [
        ("x*y <= 1", "write dot(x, y)"),
        ("norm(x + 1) >= 0", "adds a vector and a number"),
        ("norm(x, A) >= 0", "undefined at A = [[-"),
        ("A*inverse(A) = identity()", "undefined at A = [[0]]"),
    ],
)
def test_an_invalid_claim_is_told_why(show, message, command):
    given = ["--given=x in Vectors", "--given=y in Vectors", "--given=A in Matrices"]
    status, output = command("prove", show, *given)
    assert status == 2
    assert message in output


def test_givens_that_no_vectors_meet_prove_nothing():
    given = ["x in Vectors", "y in Vectors", "norm(x) <= 1", "norm(y) <= 1", "dot(x, y) >= 2"]
    *_, result = stages(read_claim("norm(x) = 5", given), Options())
    assert result.verdict is Verdict.INVALID
    assert "contradict" in result.reason
