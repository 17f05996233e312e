"""The bandit theorems are proved, would not be if stated wrongly, and imply their instances."""

import math
from dataclasses import replace

import pytest
from bounds.proofs import contents, counts
from logic.mutants import is_rejected, tightened, without

import bounds
from bounds import suite
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import displayed
from bounds.results import Options, Role, Verdict
from bounds.sampling import attack
from bounds.tactics.games import prove_games

# For each theorem, hypotheses or facts of the model without any one of which it is false.
NEEDS = {
    "regret-decomposition": ["no peeking", "each round plays an arm"],
    "greedy-linear": ["the selection rule", "the class of the arms"],
    "uniform-linear": ["the order of play", "n = q*K"],
    "epsilon-greedy-linear": ["the law of the coins", "exploration"],
    "decaying-epsilon-regret": ["c >= 32*K/d^2", "the law of the coins", "the selection rule"],
    "etc-pulls": ["the class of the arms", "commitment", "n >= m*K"],
    "etc-regret": ["the selection rule", "n >= m*K"],
    "etc-two-arms": ["K = 2", "i != b"],
    "etc-optimal-m": ["m = max(1, ceil(4/Delta[i]^2*log(n*Delta[i]^2/4)))"],
    "etc-gap-free": ["m = ceil(n^(2/3))"],
    "ucb-good-event": ["the selection rule", "u >= 1", "the definition of G"],
    "ucb-bad-event": ["the class of the arms", "c < 1"],
    "ucb-pulls": ["delta = 1/n^2"],
    "ucb-regret": ["the class of the arms", "no peeking"],
    "ucb-gap-free": ["delta = 1/n^2"],
    "ucb1-regret": ["the class of the arms", "the selection rule"],
    "exp3-regret": ["the class of the arms", "the law of the draw", "the definition of Q"],
}


def lemmas_under(proved):
    return set(proved.lemmas).union(*(lemmas_under(lemma.proved) for lemma in proved.lemmas))


@pytest.mark.parametrize("name", NEEDS)
def test_the_theorem_proved_is_the_one_printed(name):
    statement = suite.statements()[name]
    theorem, printed = statement.proved.theorem, statement.claim
    assert printed.show in (
        displayed(part) for part in (theorem.conclusion, *theorem.conclusion.args)
    )
    unnamed = {displayed(h) for h in theorem.hypotheses if h not in statement.model}
    assert unnamed <= set(printed.given)
    assert not any("for all" in str(given) for given in printed.given)


@pytest.mark.parametrize("name", NEEDS)
def test_a_tighter_bound_is_rejected(name):
    mutants = tightened(suite.statements()[name])
    assert mutants
    assert [displayed(mutant.show) for mutant in mutants if not is_rejected(mutant)] == []


@pytest.mark.parametrize(("name", "need"), [(name, x) for name in NEEDS for x in NEEDS[name]])
def test_a_theorem_without_a_needed_hypothesis_is_rejected(name, need):
    statement = suite.statements()[name]
    (needed,) = (h for h in statement.given if statement.model.get(h, str(h)) == need)
    assert is_rejected(without(statement, needed))


@pytest.mark.parametrize("name", NEEDS)
def test_each_instance_follows_from_its_theorem(name, monkeypatch):
    statement = suite.statements()[name]
    known = contents.BANDIT_BOUNDS
    own = (
        [statement]
        if statement in known
        else [x for x in known if statement in lemmas_under(x.proved)]
    )
    for_any_policy = [counts.expected_count, counts.pulls_grow]
    monkeypatch.setattr(contents, "BANDIT_BOUNDS", [*own, *for_any_policy])
    for instance in statement.instances:
        assert statement in lemmas_under(prove_games(ClaimModel(instance)))


def test_a_theorem_is_reported_with_its_model_a_witness_and_a_simulation():
    *_, result = suite.stages(suite.statements()["ucb-regret"], Options(jobs=1))
    assert result.verdict is Verdict.PROVED
    assert "the policy is UCB(delta)" in map(str, result.claim.given)
    grounds = {ground.split(": ")[1] for ground in result.rests_on}
    assert {"no peeking", "the selection rule"} <= grounds
    assert result.witness["n"].value >= 2
    assert result.evidence.samples >= 10_000


@pytest.mark.parametrize(
    ("name", "correction"),
    [
        ("ucb-ceiling-with-8", "ucb-pulls"),
        ("ucb-remainder-is-constant", "ucb-gap-free"),
        ("epsilon-greedy-is-logarithmic", "epsilon-greedy-linear"),
        ("etc-m-is-optimal", "etc-optimal-m"),
        ("etc-gap-free-for-any-gap", "etc-gap-free"),
    ],
)
def test_each_erratum_is_refuted_and_names_its_correction(name, correction):
    *_, result = suite.stages(suite.statements()[name], Options(jobs=1))
    assert (result.verdict, result.role) == (Verdict.REFUTED, Role.ERRATUM)
    assert result.uses == (correction,)
    assert result.counterexample.values


def test_a_decaying_rate_must_be_large_for_the_gap():
    [instance] = suite.statements()["decaying-epsilon-regret"].instances
    *others, rate = instance.given
    any_rate = replace(instance, given=(*others, rate.args[0] > 0))
    *_, result = attack.stages(any_rate, Options(jobs=1))
    assert result.verdict is Verdict.REFUTED


def test_a_decaying_rate_has_the_slope_of_its_bound_and_stays_below_it():
    c, gaps = 96, 1 + 2
    arms = "[Normal(0, 1), Normal(-1, 1), Normal(-2, 1)]"
    regrets = []
    for n in (1000, 1_000_000):
        found = bounds.estimate(f"regret(DecayingGreedy({c}), {arms}, {n})", samples=1000, jobs=1)
        assert found.high <= (1 + 4 * c) * gaps + c / 3 * gaps * math.log(n)
        regrets.append(found.value)
    assert regrets[1] - regrets[0] == pytest.approx(c / 3 * gaps * math.log(1000), rel=0.02)
