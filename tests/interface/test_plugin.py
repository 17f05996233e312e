from xml.etree import ElementTree

import pytest

CLAIMS = """
[[claim]]
name = "square"
show = "x^2 >= 0"

[[claim]]
name = "strict"
show = "x^2 > 0"
"""
OPEN = """
[[claim]]
name = "cubes"
given = ["a in Integers", "b in Integers", "c in Integers", "min(a, b, c) >= 1"]
show = "a^3 + b^3 != c^3"
"""


@pytest.mark.parametrize("workers", ["0", "2"])
def test_each_claim_is_a_test_and_a_failure_shows_its_counterexample(pytester, workers):
    pytester.makefile(".claims.toml", mine=CLAIMS)
    pytester.makefile(".toml", other=CLAIMS)
    result = pytester.runpytest_subprocess("-n", workers, "--junitxml=out.xml")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*fails at x = 0"])
    cases = ElementTree.parse(pytester.path / "out.xml").iter("testcase")
    assert {case.get("name") for case in cases} == {"square", "strict"}


def test_a_named_file_is_collected_and_k_selects(pytester):
    path = pytester.makefile(".toml", other=CLAIMS)
    pytester.runpytest_subprocess(path, "-k", "square").assert_outcomes(passed=1, deselected=1)


@pytest.mark.parametrize(("setting", "outcome"), [("false", "failed"), ("true", "passed")])
def test_a_setting_says_whether_supported_passes(pytester, setting, outcome):
    pytester.makefile(".claims.toml", mine=OPEN)
    pytester.makeini(f"[pytest]\nbounds_supported_passes = {setting}\nbounds_timeout = 3")
    pytester.runpytest_subprocess().assert_outcomes(**{outcome: 1})


def test_a_run_without_claims_does_not_load_the_verifier(pytester):
    pytester.makepyfile("import sys\ndef test(): assert 'bounds.language' not in sys.modules")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


PROOFS = """
from bounds.logic.writing import *
from bounds.proofs.moments import markov

X, (Y,), (a,) = source("X"), randoms("Y"), reals("a")


@theorem("half", given=["X ~ Bounded(0, 1, 1/4)"], show="P(X >= 1/2) <= 1/2")
def half(proof):
    return [markov, X(1) >= 0]


@lemma(given=[L1(Y), a > 0], show=P(Y >= a) <= E(Y) / a)
def careless(proof):
    return proof.have(P(Y >= a) <= E(Y) / a, by=[markov])
"""


def test_each_written_proof_of_a_module_is_a_test(pytester):
    result = pytester.runpytest_subprocess(pytester.makepyfile(my_proofs=PROOFS))
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*cannot show Y >= 0*"])
