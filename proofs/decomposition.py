"""The regret is the sum of the gaps, each weighted by the expected pulls of its arm."""

from bounds.logic.trusted.bandits import *
from bounds.logic.writing import *

from .counts import count_in_range, counts_add_up, expected_count, one_more_round
from .instances import TWO_COINS, example

(Y,) = randoms("Y", arity=1)
(N,) = randoms("N", sort=Sort.INT)
(mean,) = reals("mean")
i, j, k, n, s, t = integers("i j k n s t")


@lemma(
    given=[within(N, 0, n)],
    show=equal(Sum(Y(s), s, 1, N), Sum(indicator(N >= s) * Y(s), s, 1, n)),
)
def stopped_sum(proof: Proof) -> Reasons:
    def up_to(end: Term) -> Term:
        return Sum(Y(s), s, 1, end)

    claim = equal(Sum(indicator(N >= s) * Y(s), s, 1, k), ite(N >= k, up_to(k), up_to(N)))
    return proof.induction(k, 0, claim, base=[unfolding], step=[unfolding])


@lemma(
    given=[
        within(N, 0, n),
        ForAll(s, HasMean(Y(s), mean)),
        ForAll(s, Indep(indicator(N >= s), Y(s))),
    ],
    show=HasMean(Sum(Y(s), s, 1, N), mean * E(N)),
)
def wald(proof: Proof) -> Reasons:
    """Wald's identity: whether a term is taken does not depend on that term."""
    taken = indicator(N >= s)
    count = (
        proof.chain(N)
        .eq(Sum(1, s, 1, N), by=[sum_of_constant])
        .eq(Sum(taken * 1, s, 1, n), by=[stopped_sum(Y=lambda s: 1)])
        .eq(Sum(taken, s, 1, n), by=[termwise])
        .qed()
    )
    terms = proof.have(equal(Sum(Y(s), s, 1, N), Sum(taken * Y(s), s, 1, n)), by=[stopped_sum])
    return (
        proof.chain(E(Sum(Y(s), s, 1, N)))
        .eq(E(Sum(taken * Y(s), s, 1, n)), by=[pointwise, terms])
        .eq(Sum(E(taken * Y(s)), s, 1, n), by=[linearity])
        .eq(mean * Sum(P(N >= s), s, 1, n), by=[termwise(independence)])
        .eq(mean * E(Sum(taken, s, 1, n)), by=[linearity])
        .eq(mean * E(N), by=[proof.have(equal(E(Sum(taken, s, 1, n)), E(N)), [pointwise, count])])
        .qed()
    )


def earned(rounds: Term) -> Term:
    """All that arm i has paid."""
    return Sum(X(i, s), s, 1, T(i, rounds))


@lemma(
    given=[plays_an_arm.formula, pull_count.formula, n >= 0],
    show=equal(total_reward(n), Sum(earned(n), i, 1, K)),
)
def reward_by_arm(proof: Proof) -> Reasons:
    paid = indicator(equal(A(t), i)) * X(i, T(i, t))
    with proof.assuming(k >= 0):
        next_cell = proof.have(
            equal(Sum(X(i, s), s, 1, T(i, k) + 1), earned(k) + X(i, T(i, k) + 1)),
            by=[unfolding, count_in_range],
        )
    row = proof.induction(
        k,
        0,
        equal(Sum(paid, t, 1, k), earned(k)),
        base=[unfolding, one_more_round],
        step=[unfolding, one_more_round, next_cell],
    )
    rows = proof.have(ForAll(i, equal(Sum(paid, t, 1, n), earned(n))), by=[row])
    return (
        proof.chain(total_reward(n))
        .eq(Sum(Sum(paid, i, 1, K), t, 1, n), by=[termwise(sum_selects, plays_an_arm)])
        .eq(Sum(Sum(paid, t, 1, n), i, 1, K), by=[sums_commute])
        .eq(Sum(earned(n), i, 1, K), by=[termwise(rows)])
        .qed()
    )


@lemma(given=[*BANDIT], show=each_arm(Delta(i) >= 0) & equal(Delta(b), 0))
def gaps_are_not_negative(proof: Proof) -> Reasons:
    return [gap, best_mean]


total_gap = Sum(Delta(i), i, 1, K)
weighted_pulls = Sum(Delta(i) * E(T(i, n)), i, 1, K)


@general_theorem(
    "regret-decomposition",
    settings=[BANDIT],
    given=[n >= 0],
    show=all_of(
        [
            equal(R(n), n * mu(b) - E(total_reward(n))),
            equal(R(n), weighted_pulls),
            implies(each_arm(implies(Delta(i) > 0, equal(E(T(i, n)), 0))), equal(R(n), 0)),
        ]
    ),
    instances=[
        example(
            "regret(Greedy(), arms, n) = (p - q)*pulls(Greedy(), arms, n, 2)",
            arms=TWO_COINS,
        ),
    ],
)
def regret_decomposition(proof: Proof) -> Reasons:
    """For any policy that does not peek, each expected pull of an arm costs its gap."""
    with proof.assuming(within(i, 1, K)):
        stopped = wald(N=T(i, n), Y=lambda s: X(i, s), mean=mu(i))
        in_range = proof.have(within(T(i, n), 0, n), by=[count_in_range])
        row = proof.have(HasMean(earned(n), mu(i) * E(T(i, n))), by=[stopped, no_peeking, in_range])
    rows = proof.have(each_arm(row.conclusion), by=[row])
    by_arm = proof.have(equal(total_reward(n), Sum(earned(n), i, 1, K)), by=[reward_by_arm])
    reward = (
        proof.chain(E(total_reward(n)))
        .eq(E(Sum(earned(n), i, 1, K)), by=[pointwise, by_arm])
        .eq(Sum(E(earned(n)), i, 1, K), by=[linearity])
        .eq(Sum(mu(i) * E(T(i, n)), i, 1, K), by=[termwise(rows)])
        .qed()
    )
    decomposed = (
        proof.chain(R(n))
        .eq(n * mu_star - Sum(mu(i) * E(T(i, n)), i, 1, K), by=[reward])
        .eq(
            mu_star * Sum(E(T(i, n)), i, 1, K) - Sum(mu(i) * E(T(i, n)), i, 1, K),
            by=[counts_add_up],
        )
        .eq(weighted_pulls, by=[termwise])
        .qed()
    )
    with proof.assuming(each_arm(implies(Delta(i) > 0, equal(E(T(i, n)), 0)))):
        none = proof.have(equal(weighted_pulls, 0), by=[termwise(gaps_are_not_negative)])
    exist = proof.have(each_arm(L1(T(i, n))), by=[expected_count])
    return [decomposed, none, exist]


OTHER_ARM = [equal(K, 2), within(i, 1, K), unequal(i, b)]


@lemma(
    given=[*BANDIT, *OTHER_ARM, n >= 0],
    show=equal(R(n), Delta(i) * E(T(i, n))),
)
def regret_of_two_arms(proof: Proof) -> Reasons:
    def up_to(end: int) -> Term:
        return Sum(Delta(j) * E(T(j, n)), j, 1, end)

    first = proof.have(equal(up_to(1), Delta(1) * E(T(1, n))), by=[unfolding])
    return (
        proof.chain(R(n))
        .eq(up_to(2), by=[regret_decomposition])
        .eq(Delta(1) * E(T(1, n)) + Delta(2) * E(T(2, n)), by=[unfolding, first])
        .eq(Delta(i) * E(T(i, n)), by=[gaps_are_not_negative])
        .qed()
    )
