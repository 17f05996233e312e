"""What the author of a proof can rely on, and is told when a step is wrong."""

import inspect

import pytest
from bounds.proofs.moments import markov
from logic.finite import U, W, X, Y, Z, a, b, f, j, m, n

from bounds.logic.trusted import kernel
from bounds.logic.writing import (
    L1,
    Abs,
    E,
    ForAll,
    Greatest,
    Indep,
    Max,
    Mean,
    P,
    Proof,
    Sum,
    WrongStep,
    each,
    equal,
    exp,
    general_theorem,
    implies,
    independence,
    indicator,
    lemma,
    linearity,
    pointwise,
    reals,
    termwise,
    unfolding,
    union_bound,
)
from bounds.numerics.rigorous import holds
from bounds.terms import Symbol
from bounds.terms.errors import Refused

GIVEN = [L1(Y), L1(Z), ForAll(j, L1(X(j))), n >= 1]
ROUTINE = [
    (L1(a * Y - Z / 2 + 1), []),
    (L1(Max(Y, Abs(Z)) + indicator(Y > Z) * Y), []),
    (L1(Mean(X, n) - Greatest(X(j), j, 1, n)), []),
    (L1(X(1) * X(2)), []),
    (Indep(exp(Mean(X, n)), X(n + 1) * W), []),
    (equal(E(3 * Y - a), 3 * E(Y) - a), [linearity]),
    (equal(E(Sum(X(j), j, 1, n)), Sum(E(X(j)), j, 1, n)), [linearity]),
    (equal(E(X(1) * X(2)), E(X(1)) * E(X(2))), [independence]),
    (equal(P(Y > 0), 1 - P(Y <= 0)), [pointwise]),
    (P((Y > a) | (Z > a)) <= P(Y > a) + P(Z > a), [pointwise]),
    (E(Max(Y, Z)) >= E(Y), [pointwise]),
    (equal(Sum(2 * f(j) + a, j, 1, n), 2 * Sum(f(j), j, 1, n) + n * a), [termwise]),
    (Sum(indicator(U(j) > 0), j, 1, n) <= n, [termwise]),
    (equal(Sum(f(j), j, 1, n + 1), Sum(f(j), j, 1, n) + f(n + 1)), [unfolding]),
    (P(~each(j, 1, n, U(j) < a)) <= Sum(P(~(U(j) < a)), j, 1, n), [union_bound]),
    (implies(a > 0, P(Abs(Y) >= a) <= E(Abs(Y)) / a), [markov]),
]
WRONG = [
    (L1(Y * Z), []),
    (L1(exp(Y)), []),
    (Indep(Mean(X, n), X(n)), []),
    (equal(E(Y * Z), E(Y) * E(Z)), [independence]),
    (P(Y > 0) <= P(Y > 1), [pointwise]),
    (equal(Sum(a, j, 1, m), m * a), [termwise]),  # For m < 0 the sum is empty.
    (implies(a > 0, P(Y >= a) <= E(Y) / a), [markov]),
]


@pytest.mark.parametrize(
    ("goal", "reasons"), ROUTINE, ids=lambda part: "" if isinstance(part, list) else str(part)
)
def test_a_routine_step_needs_only_its_textbook_reason(goal, reasons):
    theorem = Proof(GIVEN).have(goal, by=reasons)
    assert theorem.conclusion == goal
    assert set(theorem.hypotheses) <= set(GIVEN)


@pytest.mark.parametrize(
    ("goal", "reasons"), WRONG, ids=lambda part: "" if isinstance(part, list) else str(part)
)
def test_a_wrong_step_fails(goal, reasons):
    with pytest.raises(WrongStep):
        Proof(GIVEN, effort=0.05).have(goal, by=reasons)


def test_a_wrong_link_is_reported_with_its_line_and_a_counterexample():
    chain = Proof([a > 0]).chain(2 * a).le(a**2 + 1)
    with pytest.raises(WrongStep) as failure:
        line = inspect.currentframe().f_lineno + 1
        chain.le(3 * a)
    error = failure.value
    assert (error.place.file, error.place.line, error.step) == (__file__, line, a**2 + 1 <= 3 * a)
    x = Symbol("a")
    assert holds((x > 0) & (x**2 + 1 > 3 * x), {"a": error.counterexample[x]})
    assert f"{__file__}:{line}" in str(error)
    assert "a^2 + 1 <= 3*a\nIt fails at a = " in str(error)


def test_a_failure_names_the_hypothesis_of_the_lemma_that_is_missing():
    with pytest.raises(WrongStep, match="cannot show Y >= 0\nIt fails at Y = -"):
        Proof([L1(Y), a > 0]).have(P(Y >= a) <= E(Y) / a, by=[markov])


def test_a_chain_keeps_strictness_and_one_direction():
    chain = Proof().chain(a).eq(a + 0).lt(a + 1).le(a + 2)
    assert chain.qed().conclusion == (a < a + 2)
    with pytest.raises(WrongStep, match="cannot join"):
        chain.ge(a)


def test_a_step_cited_after_its_block_is_conditional():
    proof = Proof(effort=0.05)
    with proof.assuming(a > 1):
        inside = proof.have(a**2 > 1)
    assert not proof.have(implies(a > 2, a**2 > 1), by=[inside]).hypotheses
    with pytest.raises(WrongStep):
        proof.have(a**2 > 1, by=[inside])


def test_induction_proves_a_formula_for_every_length():
    gauss = equal(2 * Sum(j, j, 1, n), n * (n + 1))
    theorem = Proof().induction(n, 0, gauss, base=[unfolding], step=[unfolding])
    assert (theorem.hypotheses, theorem.conclusion) == ((), ForAll(n, implies(n >= 0, gauss)))


@pytest.mark.parametrize(
    "goal", [a > b, Y > b], ids=lambda part: "" if isinstance(part, list) else str(part)
)
def test_a_proof_cannot_assume_what_it_should_show(goal):
    def cheat(proof):
        proof.assumed.append(kernel.assume(goal))
        return proof.have(goal)

    for script in (cheat, lambda proof: kernel.assume(goal)):
        with pytest.raises((Refused, WrongStep)):
            _ = lemma(show=goal)(script).proved


def test_a_general_theorem_needs_an_instance_and_distinct_names():
    with pytest.raises(Refused, match="needs an instance"):
        general_theorem("t", given=[], show=a >= a, model={}, instances=[])
    with pytest.raises(Refused, match="same name"):
        general_theorem("t", given=[], show=n >= reals("n")[0], model={}, instances=[])
