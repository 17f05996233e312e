"""What the suite reports of each of its entries."""

import pickle
import subprocess
import sys

import pytest

from bounds import suite
from bounds.logic.writing import erratum, theorem
from bounds.numerics.rigorous import holds
from bounds.results import Options, Role, Verdict

OPTIONS = Options(jobs=1)


def results(name):
    return {job.first.name: job for job in suite.jobs()}[name].stages(OPTIONS)


def test_loading_the_suite_proves_nothing():
    program = (
        "from bounds.logic.trusted import kernel; kernel._theorem = None\n"
        "from bounds import suite; print(len(suite.jobs()))"
    )
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert int(run.stdout) == len(suite.statements())


def test_jobs_can_be_sent_to_a_worker():
    jobs = suite.jobs()
    assert [job.first for job in pickle.loads(pickle.dumps(jobs))] == [job.first for job in jobs]


def test_a_theorem_comes_with_its_proof_its_grounds_a_witness_and_a_property_test():
    *_, result = results("chebyshev")
    assert result.verdict is Verdict.PROVED
    assert result.uses == ("markov",)
    [general] = result.lemmas
    assert [step.reason for step in result.proof] == [general.name] == ["chebyshev-general"]
    assert str(result.proof[0].formula) == str(result.claim.show)
    assert [step.reason for step in general.proof] == ["at each outcome", "markov"]
    grounds = [": ".join(ground.split(": ")[:2]) for ground in result.rests_on]
    assert "model: the variance of FiniteVariance" in grounds
    assert any(ground.startswith("axiom sandwich") for ground in grounds)
    assert not any(ground.startswith("axiom blocks") for ground in grounds)
    point = {name: result.witness[name] for name in result.claim.parameters}
    assert all(holds(given, point) for given in result.claim.assumptions)
    assert result.witness["X"].head == "Normal"
    assert result.evidence.examples >= 100
    assert result.evidence.samples >= 10_000
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    ("name", "correction"),
    [
        ("chebyshev-sample-size-is-necessary", "chebyshev-mean"),
        ("subgaussian-tails-are-gaussian", "subgaussian-tail"),
    ],
)
def test_an_erratum_is_refuted_and_names_its_correction(name, correction):
    *_, result = results(name)
    assert (result.verdict, result.role) == (Verdict.REFUTED, Role.ERRATUM)
    assert result.counterexample
    assert result.uses == (correction,)
    assert correction in suite.statements()


def checked(given, show):
    *_, result = suite.stages(theorem("t", given=given, show=show)(lambda proof: []), OPTIONS)
    return result


def test_a_theorem_whose_proof_fails_is_unknown_and_says_where():
    result = checked(["x > 0"], "x^2 >= x")
    assert result.verdict is Verdict.UNKNOWN
    assert __file__ in result.reason


@pytest.mark.parametrize(
    ("given", "show"), [(["x > 1", "x < 0"], "x = 5"), (["x >= 0"], "1/x = 1/x")]
)
def test_a_vacuous_or_undefined_theorem_is_invalid_although_the_kernel_derives_it(given, show):
    assert checked(given, show).verdict is Verdict.INVALID


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("markov", "mu/eps", "0.9*mu/eps"),
        ("markov", "NonNegative(mu)", "FiniteVariance(mu, 1)"),
        ("chebyshev", "sigma^2/eps^2", "sigma^2/(2*eps^2)"),
        ("subgaussian-tail", "(2*sigma^2)", "sigma^2"),
        ("subgaussian-tail", "SubGaussian(0, sigma)", "SubGaussian(mu, sigma)"),
        ("confidence-interval", "log(2/delta)", "log(1/delta)"),
    ],
)
def test_a_core_bound_made_false_on_purpose_is_refuted(name, right, wrong):
    claim = suite.statements()[name].claim
    show, *given = (str(part).replace(right, wrong) for part in (claim.show, *claim.given))
    entry = erratum(name, given=given, show=show, note="", corrected_by=name)
    *_, result = suite.stages(entry, OPTIONS)
    assert result.verdict is Verdict.REFUTED
