"""Three simple policies whose regret grows in proportion to the horizon."""

from bounds.logic.trusted.bandits import *
from bounds.logic.writing import *

from .counts import counts_after_laps, expected_count, one_more_round, opening_pulls
from .decomposition import (
    OTHER_ARM,
    gaps_are_not_negative,
    regret_decomposition,
    regret_of_two_arms,
    total_gap,
    weighted_pulls,
)
from .instances import THREE_ARMS, TWO_COINS, example

i, j, n, q, s, t = integers("i j n q s t")
(zero_or_one,) = BERNOULLI_ARMS.facts


@lemma(
    given=[*BANDIT, *BERNOULLI_ARMS, within(i, 1, K)],
    show=ForAll(s, implies((s >= 1) & equal(X(i, 1), 1), M(i, s) > 0)),
)
def success_is_remembered(proof: Proof) -> Reasons:
    total = Sum(X(i, j), j, 1, s)
    with proof.assuming(s >= 1):
        signs = proof.have(each(j, 1, s, X(i, j) >= 0), by=[zero_or_one])
        first = proof.have(
            X(i, 1) <= total,
            by=[sum_exceeds_term(f=lambda j: X(i, j), low=1, high=s, chosen=1), signs],
        )
        return proof.have(implies(equal(X(i, 1), 1), M(i, s) > 0), by=[sample_mean, first])


_unlucky = equal(X(b, 1), 0) & equal(X(i, 1), 1)
_misled = (1 - mu(b)) * mu(i)


@lemma(
    given=[*BANDIT, *BERNOULLI_ARMS, *GREEDY, *OTHER_ARM, n >= 2],
    show=E(T(i, n)) >= 1 + _misled * (n - 2),
)
def greedy_pulls(proof: Proof) -> Reasons:
    """If the best arm first pays 0 and the other 1, the best is never played again."""
    one_pull = proof.have(equal(Sum(X(b, j), j, 1, 1), X(b, 1)), by=[unfolding])
    nothing = proof.have(implies(_unlucky, equal(M(b, 1), 0)), by=[sample_mean, one_pull])
    with proof.assuming(t >= K):
        seen = proof.have(T(i, t) >= 1, by=[opening_pulls])
        hope = proof.have(implies(_unlucky, M(i, T(i, t)) > 0), by=[success_is_remembered, seen])
        behind = proof.have(
            implies(equal(A(t + 1), b), M(i, T(i, t)) <= M(b, T(b, t))), by=[greedy_rule]
        )
        shunned = proof.have(
            implies(_unlucky & equal(T(b, t), 1), equal(A(t + 1), i)),
            by=[nothing, hope, behind, plays_an_arm],
        )
    claim = implies(_unlucky, equal(T(b, t), 1) & equal(T(i, t), t - 1))
    stuck = proof.induction(t, K, claim, [opening_pulls], [one_more_round, shunned])
    both = (1 - X(b, 1)) * X(i, 1)
    count = proof.have(T(i, n) >= 1 + (n - 2) * both, by=[stuck, opening_pulls, zero_or_one])
    proof.have(L1(T(i, n)), by=[expected_count])
    return (
        proof.chain(E(T(i, n)))
        .ge(1 + (n - 2) * E(both), by=[pointwise(count)])
        .eq(1 + (n - 2) * (E(1 - X(b, 1)) * E(X(i, 1))), by=[independence])
        .eq(1 + _misled * (n - 2), by=[linearity])
        .qed()
    )


@general_theorem(
    "greedy-linear",
    settings=[BANDIT, BERNOULLI_ARMS, GREEDY],
    given=[*OTHER_ARM, n >= 2],
    show=R(n) >= (mu(b) - mu(i)) * (1 + _misled * (n - 2)),
    instances=[
        example(
            "regret(Greedy(), arms, n) >= (p - q)*(1 + (1 - p)*q*(n - 2))", "n >= 2", arms=TWO_COINS
        )
    ],
)
def greedy_linear(proof: Proof) -> Reasons:
    """One unlucky opening misleads Greedy for good."""
    return (
        proof.chain(R(n))
        .eq(Delta(i) * E(T(i, n)), by=[regret_of_two_arms])
        .ge(Delta(i) * (1 + _misled * (n - 2)), by=[greedy_pulls, gaps_are_not_negative])
        .eq((mu(b) - mu(i)) * (1 + _misled * (n - 2)))
        .qed()
    )


@general_theorem(
    "uniform-linear",
    settings=[BANDIT, ROUND_ROBIN],
    given=[q >= 0, equal(n, q * K)],
    show=equal(R(n), n / K * total_gap),
    instances=[
        example(
            "regret(RoundRobin(), arms, n) = n/3*(Delta_2 + Delta_3)",
            "q in Integers",
            "n = 3*q",
            arms=THREE_ARMS,
        )
    ],
)
def uniform_linear(proof: Proof) -> Reasons:
    """Playing the arms in turn pays the average gap in every round."""
    with proof.assuming(within(i, 1, K)):
        count = proof.have(equal(T(i, n), q), by=[counts_after_laps(m=q)])
        share = proof.have(equal(E(T(i, n)), q), by=[pointwise(count)])
    return (
        proof.chain(R(n))
        .eq(weighted_pulls, by=[regret_decomposition])
        .eq(q * total_gap, by=[termwise(share)])
        .eq(n / K * total_gap)
        .qed()
    )


def _explored(rounds: Term) -> Term:
    return 1 + eps * (rounds - K) / K


@lemma(given=[*BANDIT, *EPSILON_GREEDY, within(i, 1, K), n >= K], show=E(T(i, n)) >= _explored(n))
def epsilon_greedy_pulls(proof: Proof) -> Reasons:
    opening = proof.have(equal(E(T(i, K)), 1), by=[pointwise(opening_pulls)])
    with proof.assuming(t >= K):
        exist = proof.have(
            L1(T(i, t)) & L1(T(i, t + 1)), by=[expected_count(n=t), expected_count(n=t + 1)]
        )
        later = (
            proof.chain(E(T(i, t + 1)))
            .ge(
                E(T(i, t)) + P(equal(C(t + 1), i)),
                by=[pointwise(one_more_round, follows_coin), exist],
            )
            .eq(E(T(i, t)) + eps / K, by=[constant_coins])
            .qed()
        )
    return proof.induction(t, K, E(T(i, t)) >= _explored(t), base=[opening], step=[later])


@general_theorem(
    "epsilon-greedy-linear",
    settings=[BANDIT, EPSILON_GREEDY],
    given=[within(eps, 0, 1), n >= K],
    show=R(n) >= _explored(n) * total_gap,
    instances=[
        example(
            "regret(EpsilonGreedy(eps), arms, n) >= (1 + eps*(n - 3)/3)*(Delta_2 + Delta_3)",
            "0 <= eps <= 1",
            "n >= 3",
            arms=THREE_ARMS,
        )
    ],
)
def epsilon_greedy_linear(proof: Proof) -> Reasons:
    """Exploring at a constant rate pays a fixed share of the average gap in every round."""
    with proof.assuming(within(i, 1, K)):
        cost = proof.have(
            Delta(i) * E(T(i, n)) >= Delta(i) * _explored(n),
            by=[epsilon_greedy_pulls, gaps_are_not_negative],
        )
    return (
        proof.chain(R(n))
        .eq(weighted_pulls, by=[regret_decomposition])
        .ge(_explored(n) * total_gap, by=[termwise(cost)])
        .qed()
    )
