"""Explore-then-commit: m pulls of each arm, then the arm that looked best for good."""

from functools import partial

from bounds.logic.trusted.bandits import *
from bounds.logic.writing import *

from .counts import counts_after_laps, counts_grow, expected_count, one_more_round
from .decomposition import (
    OTHER_ARM,
    gaps_are_not_negative,
    regret_decomposition,
    regret_of_two_arms,
    total_gap,
    weighted_pulls,
)
from .instances import THREE_ARMS, TWO_ARMS, example
from .means import subgaussian_mean
from .subgaussian import subgaussian_rewritten, subgaussian_scale, subgaussian_sum, subgaussian_tail

v, w = reals("v w")
i, m, n, t = integers("i m n t")

commits = equal(committed, i)
lead = M(i, m) - M(b, m) + Delta(i)  # How far arm i looks better, against arm b, than it is.
_explores = [*BANDIT, *ETC, m >= 1, within(i, 1, K)]
_light_tails = [SubGaussianArm(i, v), SubGaussianArm(b, w), v > 0, w > 0]
_tail = exp(-m * Delta(i) ** 2 / (2 * (v + w)))
_unit_tail = exp(-m * Delta(i) ** 2 / 4)


@lemma(given=[*_explores, n >= m * K], show=equal(E(T(i, n)), m + (n - m * K) * P(commits)))
def explores_then_commits(proof: Proof) -> Reasons:
    explored = proof.have(equal(T(i, m * K), m), by=[counts_after_laps])
    claim = equal(T(i, t), m + (t - m * K) * indicator(commits))
    count = proof.induction(t, m * K, claim, [explored], [one_more_round, commits_for_good])
    return pointwise(proof.at(count, n))


@lemma(given=[*_explores, *_light_tails, unequal(i, b)], show=SubG(lead, (v + w) / m))
def lead_is_subgaussian(proof: Proof) -> Reasons:
    own, best = (Mean(partial(X, arm), m) - mu(arm) for arm in (i, b))
    proof.have(SubG(own, v / m), by=[subgaussian_mean])
    proof.have(SubG(best, w / m), by=[subgaussian_mean])
    flipped = Number(-1) ** 2 * (w / m)
    proof.have(SubG(-1 * best, flipped), by=[subgaussian_scale])
    proof.have(SubG(own + -1 * best, v / m + flipped), by=[subgaussian_sum])
    same = proof.have(equal(lead, own + -1 * best), by=[sample_mean])
    return [same, subgaussian_rewritten(W=own + -1 * best, w=v / m + flipped)]


@lemma(given=[*_explores, *_light_tails], show=P(commits) <= _tail)
def commits_rarely(proof: Proof) -> Reasons:
    with proof.assuming(equal(i, b)):
        no_gap = proof.have(equal(Delta(i), 0), by=[gaps_are_not_negative])
        best = proof.chain(P(commits)).le(1, by=[pointwise]).eq(_tail, by=[no_gap]).qed()
    with proof.assuming(unequal(i, b)):
        proof.have(SubG(lead, (v + w) / m), by=[lead_is_subgaussian])
        exponent = -(Delta(i) ** 2) / (2 * ((v + w) / m))
        same = proof.have(equal(exponent, -m * Delta(i) ** 2 / (2 * (v + w))))
        other = (
            proof.chain(P(commits))
            .le(P(lead >= Delta(i)), by=[pointwise(etc_rule)])
            .le(exp(exponent), by=[gaps_are_not_negative, subgaussian_tail])
            .eq(_tail, by=[same])
            .qed()
        )
    return [best, other]


@lemma(given=[*_explores, n >= 0, n <= m * K], show=E(T(i, n)) <= m)
def still_exploring(proof: Proof) -> Reasons:
    explored = proof.have(equal(T(i, m * K), m), by=[counts_after_laps])
    fewer = proof.have(T(i, n) <= m, by=[counts_grow(s=n, n=m * K), explored])
    return pointwise(fewer, proof.have(L1(T(i, n)), by=[expected_count]))


@lemma(
    given=[*_explores, *_light_tails, n >= 0],
    show=(E(T(i, n)) <= m + n * _tail) & (E(T(i, n)) <= m + Max(0, n - m * K) * _tail),
)
def etc_pulls_at_any_horizon(proof: Proof) -> Reasons:
    with proof.assuming(n <= m * K):
        early = proof.have(E(T(i, n)) <= m, by=[still_exploring])
    with proof.assuming(n >= m * K):
        late = (
            proof.chain(E(T(i, n)))
            .eq(m + (n - m * K) * P(commits), by=[explores_then_commits])
            .le(m + (n - m * K) * _tail, by=[commits_rarely(b=b)])
            .qed()
        )
    return [early, late]


_M = ["m in Integers", "m >= 1"]


@general_theorem(
    "etc-pulls",
    settings=[BANDIT, UNIT_ARMS, ETC],
    given=[m >= 1, n >= m * K, within(i, 1, K)],
    show=all_of(
        [
            equal(E(T(i, n)), m + (n - m * K) * P(commits)),
            implies(unequal(i, b), SubG(lead, 2 / m)),
            (P(commits) <= _unit_tail),
            (E(T(i, n)) <= m + (n - m * K) * _unit_tail),
        ]
    ),
    instances=[
        example(
            "pulls(ETC(m), arms, n, 3) <= m + (n - 3*m)*exp(-m*Delta_3^2/4)",
            *_M,
            "n >= 3*m",
            arms=THREE_ARMS,
        )
    ],
)
def etc_pulls(proof: Proof) -> Reasons:
    """After m pulls of each arm, ETC is exponentially unlikely to commit to a worse one."""
    with proof.assuming(unequal(i, b)):
        proof.have(SubG(lead, (Number(1) + 1) / m), by=[lead_is_subgaussian])
        light = proof.have(SubG(lead, 2 / m), by=[subgaussian_rewritten(W=lead)])
    return [
        proof.have(equal(E(T(i, n)), m + (n - m * K) * P(commits)), by=[explores_then_commits]),
        light,
        proof.have(P(commits) <= _unit_tail, by=[commits_rarely(v=1, w=1)]),
        proof.have(L1(T(i, n)), by=[expected_count]),
    ]


_regret_bound = m * total_gap + (n - m * K) * Sum(Delta(i) * _unit_tail, i, 1, K)


@general_theorem(
    "etc-regret",
    settings=[BANDIT, UNIT_ARMS, ETC],
    given=[m >= 1, n >= m * K],
    show=R(n) <= _regret_bound,
    instances=[
        example(
            "regret(ETC(m), arms, n) <= m*(Delta_2 + Delta_3)"
            " + (n - 3*m)*(Delta_2*exp(-m*Delta_2^2/4) + Delta_3*exp(-m*Delta_3^2/4))",
            *_M,
            "n >= 3*m",
            arms=THREE_ARMS,
        )
    ],
)
def etc_regret(proof: Proof) -> Reasons:
    """ETC pays for exploring, and for the risk of committing to each worse arm."""
    with proof.assuming(within(i, 1, K)):
        pulls = proof.have(E(T(i, n)) <= m + (n - m * K) * _unit_tail, by=[etc_pulls])
        cost = proof.have(
            Delta(i) * E(T(i, n)) <= Delta(i) * (m + (n - m * K) * _unit_tail),
            by=[pulls, gaps_are_not_negative],
        )
    return (
        proof.chain(R(n))
        .eq(weighted_pulls, by=[regret_decomposition])
        .le(_regret_bound, by=[termwise(cost)])
        .qed()
    )


_tight = m * Delta(i) + (n - 2 * m) * Delta(i) * _unit_tail
loose_bound = m * Delta(i) + n * Delta(i) * _unit_tail


@general_theorem(
    "etc-two-arms",
    settings=[BANDIT, UNIT_ARMS, ETC],
    given=[*OTHER_ARM, m >= 1, n >= 2 * m],
    show=(R(n) <= _tight) & (_tight <= loose_bound),
    instances=[
        example(
            "regret(ETC(m), arms, n) <= m*Delta + (n - 2*m)*Delta*exp(-m*Delta^2/4)",
            *_M,
            "n >= 2*m",
            arms=TWO_ARMS,
        )
    ],
)
def etc_two_arms(proof: Proof) -> Reasons:
    """With two arms, only the worse one costs anything."""
    sign = proof.have(Delta(i) >= 0, by=[gaps_are_not_negative])
    pulls = proof.have(E(T(i, n)) <= m + (n - 2 * m) * _unit_tail, by=[etc_pulls])
    bound = (
        proof.chain(R(n))
        .eq(Delta(i) * E(T(i, n)), by=[regret_of_two_arms])
        .le(_tight, by=[pulls, sign])
        .qed()
    )
    return [bound, proof.have(_tight <= loose_bound, by=[sign])]


@lemma(given=[*_explores, *UNIT_ARMS, *OTHER_ARM, n >= 0], show=R(n) <= loose_bound)
def two_arms_at_any_horizon(proof: Proof) -> Reasons:
    """It holds even if play stops in mid-exploration, when each arm has at most m pulls."""
    pulls = proof.have(E(T(i, n)) <= m + n * _unit_tail, by=[etc_pulls_at_any_horizon(v=1, w=1)])
    return (
        proof.chain(R(n))
        .eq(Delta(i) * E(T(i, n)), by=[regret_of_two_arms])
        .le(loose_bound, by=[pulls, gaps_are_not_negative])
        .qed()
    )
