"""What is reported as proved is what was proved, with all that it assumes."""

import pytest
from bounds.proofs import contents

from bounds import suite
from bounds.algebra.prover import prove
from bounds.language.parser import parse
from bounds.logic.lemmas import Lemma
from bounds.logic.statements import theorem
from bounds.logic.trusted import kernel
from bounds.logic.trusted.bandits import HYPOTHESES
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import displayed, reals
from bounds.logic.trusted.statements import as_claim, check_claim, witness_claims
from bounds.readers.claims import read_claim
from bounds.results import Options
from bounds.terms.errors import Refused


def test_a_prover_must_certify_what_it_was_asked():
    def elsewhere(given, goal):
        return prove([goal], goal)

    (x,) = reals("x")
    assert elsewhere([], x > 0)
    for prover in elsewhere, lambda *_: True:
        with pytest.raises(Refused):
            kernel.real(x > 0, [], prover, prover)


def test_the_final_check_wants_the_goal_from_the_hypotheses_and_each_prerequisite():
    def derived(claim):
        return kernel.smt(ClaimModel(claim).goal, [])

    claim = read_claim("x <= x + 1", ["X ~ Normal(0, 1)"])
    check_claim(claim, derived(claim), [])
    wrong = derived(read_claim("x <= x + 2", [])), kernel.assume(ClaimModel(claim).goal)
    for other in wrong:
        with pytest.raises(Refused):
            check_claim(claim, other, [])
    with pytest.raises(Refused):
        check_claim(read_claim("x <= x + 1", ["X ~ StudentT(1)", "E(X) > 0"]), derived(claim), [])


def test_a_witness_must_be_of_the_declared_class():
    claim = read_claim("P(X > 1) <= 1", ["X ~ NonNegative(1)", "E(X) <= 1"])
    with pytest.raises(Refused):
        witness_claims(claim, {"X": parse("X ~ Normal(1, 1)").args[1]}, {})


@pytest.mark.parametrize(("given", "verdict"), [("E(X) < 1", "proved"), ("E(X) > 1", "unknown")])
def test_a_written_theorem_needs_givens_about_means_that_can_be_met(given, verdict):
    stated = theorem("t", given=["X ~ Normal(0, 1)", given], show="E(X) = 0")(lambda proof: [])
    assert next(suite.stages(stated, Options(jobs=1))).verdict == verdict


def test_the_lemmas_of_ucb_say_what_they_assume():
    result = next(suite.stages(suite.statements()["ucb-pulls"], Options(jobs=1)))
    said = {lemma.name: set(map(str, lemma.claim.given)) for lemma in result.lemmas}
    assert said["ucb-pulls-at-any-level"] >= {
        "the policy is UCB(delta)",
        "each reward is 1-subgaussian about its mean",
        "the entries of X are all independent",
        "K, i, n, u take integer values",
    }
    assert any("T[i, n] = sum(" in given for given in said["one-more-round"])


def test_every_lemma_of_the_library_is_printed_with_each_hypothesis():
    lemmas = {
        x for chapter in contents.CHAPTERS for x in vars(chapter).values() if type(x) is Lemma
    }
    assert len(lemmas) > 50
    for lemma in lemmas:
        printed = set(as_claim(lemma.given, lemma.show, HYPOTHESES).given)
        in_words = {fact for x in HYPOTHESES if displayed(x.words) in printed for fact in x}
        assert all(x in in_words or displayed(x) in printed for x in lemma.given), lemma.name
