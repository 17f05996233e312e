"""How often each arm is pulled: what holds for any policy, and for arms played in turn."""

from bounds.logic.trusted.bandits import A, K, T, each_arm, in_turn, plays_an_arm, pull_count
from bounds.logic.writing import *

h, i, m, n, p, q, s, t = integers("h i m n p q s t")


@lemma(
    given=[pull_count.formula],
    show=ForAll(i, equal(T(i, 0), 0))
    & ForAll(
        i,
        ForAll(t, implies(t >= 0, equal(T(i, t + 1), T(i, t) + indicator(equal(A(t + 1), i))))),
    ),
)
def one_more_round(proof: Proof) -> Reasons:
    def played(rounds: Term | int) -> Term:
        return Sum(indicator(equal(A(s), i)), s, 1, rounds)

    none = proof.chain(T(i, 0)).eq(played(0), by=[pull_count]).eq(0, by=[unfolding]).qed()
    with proof.assuming(t >= 0):
        more = (
            proof.chain(T(i, t + 1))
            .eq(played(t + 1), by=[pull_count])
            .eq(played(t) + indicator(equal(A(t + 1), i)), by=[unfolding])
            .eq(T(i, t) + indicator(equal(A(t + 1), i)), by=[pull_count])
            .qed()
        )
    return [none, more]


@lemma(
    given=[pull_count.formula, within(s, 0, n)],
    show=within(T(i, n), T(i, s), T(i, s) + n - s),
)
def counts_grow(proof: Proof) -> Reasons:
    claim = within(T(i, t), T(i, s), T(i, s) + t - s)
    return proof.induction(t, s, claim, step=[one_more_round])


@lemma(given=[pull_count.formula], show=ForAll(t, implies(t >= 0, within(T(i, t), 0, t))))
def count_in_range(proof: Proof) -> Reasons:
    return proof.induction(t, 0, within(T(i, t), 0, t), [one_more_round], [one_more_round])


@lemma(given=[pull_count.formula, n >= 0], show=L1(T(i, n)) & within(E(T(i, n)), 0, n))
def expected_count(proof: Proof) -> Reasons:
    in_range = proof.have(within(T(i, n), 0, n), by=[count_in_range])
    return [proof.have(L1(T(i, n))), proof.have(within(E(T(i, n)), 0, n), by=[pointwise, in_range])]


@lemma(given=[pull_count.formula], show=ForAll(i, ForAll(n, implies(n >= 0, L1(T(i, n))))))
def counts_are_integrable(proof: Proof) -> Reasons:
    return expected_count


@lemma(
    given=[plays_an_arm.formula, pull_count.formula, n >= 0],
    show=equal(Sum(E(T(i, n)), i, 1, K), n),
)
def counts_add_up(proof: Proof) -> Reasons:
    plays = indicator(equal(A(t), i))
    once = proof.have(ForAll(t, equal(Sum(plays, i, 1, K), 1)), by=[sum_counts_once, plays_an_arm])
    rounds = (
        proof.chain(Sum(T(i, n), i, 1, K))
        .eq(Sum(Sum(plays, t, 1, n), i, 1, K), by=[termwise(pull_count)])
        .eq(Sum(Sum(plays, i, 1, K), t, 1, n), by=[sums_commute])
        .eq(n, by=[termwise(once)])
        .qed()
    )
    proof.have(each_arm(L1(T(i, n))), by=[expected_count])
    return (
        proof.chain(Sum(E(T(i, n)), i, 1, K))
        .eq(E(Sum(T(i, n), i, 1, K)), by=[linearity])
        .eq(n, by=[pointwise, rounds])
        .qed()
    )


@lemma(
    given=[
        pull_count.formula,
        in_turn(h).formula,
        within(i, 1, K),
        q >= 0,
        within(p, 0, K),
        q * K + p <= h,
    ],
    show=equal(T(i, q * K + p), q + indicator(i <= p)),
)
def counts_in_turn(proof: Proof) -> Reasons:
    """After q laps and p more rounds, the first p arms are one pull ahead."""
    order = in_turn(h)
    in_lap = implies(
        (t <= K) & (s * K + t <= h), equal(T(i, s * K + t), T(i, s * K) + indicator(i <= t))
    )
    with proof.assuming(s >= 0):
        with proof.assuming(t >= 0, t + 1 <= K, s * K + t + 1 <= h):
            turn = proof.have(equal(A(s * K + (t + 1)), t + 1), by=[order])
            counted = proof.have(
                equal(T(i, s * K + t + 1), T(i, s * K + t) + indicator(equal(t + 1, i))),
                by=[one_more_round, turn],
            )
        lap = proof.induction(t, 0, in_lap, step=[counted])
    laps = proof.have(ForAll(s, implies(s >= 0, lap.conclusion)), by=[lap])
    with proof.assuming(s >= 0, (s + 1) * K <= h):
        full_lap = proof.have(equal(T(i, s * K + K), T(i, s * K) + 1), by=[proof.at(laps, s, K)])
    full = proof.induction(
        s, 0, implies(s * K <= h, equal(T(i, s * K), s)), [one_more_round], [full_lap]
    )
    return [proof.at(full, q), proof.at(laps, q, p)]


@lemma(
    given=[pull_count.formula, in_turn(m * K).formula, within(i, 1, K), m >= 0],
    show=equal(T(i, m * K), m),
)
def counts_after_laps(proof: Proof) -> Reasons:
    return counts_in_turn(h=m * K, q=m, p=0)


@lemma(
    given=[pull_count.formula, in_turn(K).formula],
    show=each_arm(
        equal(T(i, K), 1)
        & ForAll(t, implies(within(t, 0, K), T(i, t) <= 1) & implies(t >= K, T(i, t) >= 1))
    ),
)
def opening_pulls(proof: Proof) -> Reasons:
    with proof.assuming(within(i, 1, K)):
        once = proof.have(equal(T(i, K), 1), by=[counts_in_turn(h=K, q=0, p=K)])
        with proof.assuming(within(t, 0, K)):
            before = proof.have(T(i, t) <= 1, by=[counts_grow(s=t, n=K), once])
        with proof.assuming(t >= K):
            after = proof.have(T(i, t) >= 1, by=[counts_grow(s=K, n=t), once])
    return [once, before, after]


_turns = floor((n - i) / K) + 1


@lemma(
    given=[pull_count.formula, in_turn(m * K).formula, within(i, 1, K), n >= 0, n <= m * K],
    show=equal(E(T(i, n)), _turns),
)
def pulls_in_turn(proof: Proof) -> Reasons:
    """Each arm is played once in every lap."""
    laps = _turns - 1
    fits = proof.have((laps * K + i <= n) & (n < (laps + 1) * K + i))
    with proof.assuming(n < (laps + 1) * K):
        same_lap = proof.have(
            equal(T(i, n), _turns), by=[fits, counts_in_turn(h=m * K, q=laps, p=n - laps * K)]
        )
    with proof.assuming(n >= (laps + 1) * K):
        next_lap = proof.have(
            equal(T(i, n), _turns), by=[fits, counts_in_turn(h=m * K, q=_turns, p=n - _turns * K)]
        )
    return pointwise(same_lap, next_lap)


@lemma(
    given=[pull_count.formula, in_turn(m * K).formula, within(i, 1, K), m >= 0, n >= m * K],
    show=within(E(T(i, n)), m, m + n - m * K),
)
def pulls_after_laps(proof: Proof) -> Reasons:
    laps = proof.have(equal(T(i, m * K), m), by=[counts_after_laps])
    later = proof.have(within(T(i, n), m, m + n - m * K), by=[counts_grow(s=m * K), laps])
    return pointwise(later, proof.have(L1(T(i, n)), by=[expected_count]))


@lemma(given=[pull_count.formula, n >= 0, n <= h], show=E(T(i, n)) <= E(T(i, h)))
def pulls_grow(proof: Proof) -> Reasons:
    exist = proof.have(L1(T(i, n)) & L1(T(i, h)), by=[counts_are_integrable])
    return pointwise(counts_grow(s=n, n=h), exist)
