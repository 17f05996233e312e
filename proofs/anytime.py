"""UCB1 of Auer, Cesa-Bianchi and Fischer: its width grows with the round, so it needs no n."""

from fractions import Fraction

from bounds.logic.trusted.bandits import *
from bounds.logic.writing import *
from bounds.terms import PI

from .bounded import hoeffding_lemma
from .counts import count_in_range, expected_count, one_more_round, opening_pulls
from .decomposition import gaps_are_not_negative, regret_decomposition, total_gap, weighted_pulls
from .instances import TWO_COINS, example
from .subgaussian import subgaussian_rewritten
from .upper_confidence import arm_tail

i, n, s, t, u = integers("i n s t u")
quarter = Fraction(1, 4)


def radius(samples: Term) -> Term:
    """The width in round t + 1."""
    return ucb1_width(t + 1, samples)


def not_low(arm: Term) -> Term:
    return each(s, 1, t, M(arm, s) > mu(arm) - radius(s))


def not_high(arm: Term) -> Term:
    return each(s, 1, t, M(arm, s) < mu(arm) + radius(s))


_rare = t / (t + 1) ** 4


@lemma(
    given=[*BANDIT, SubGaussianArm(i, quarter), t >= 1],
    show=(P(~not_low(i)) <= _rare) & (P(~not_high(i)) <= _rare),
)
def widths_suffice(proof: Proof) -> Reasons:
    tail = exp(-s * radius(s) ** 2 / (2 * Number(quarter)))
    with proof.assuming(within(s, 1, t)):
        size = proof.have((radius(s) >= 0) & equal(tail, 1 / (t + 1) ** 4))
    sides = []
    for inside, outside in [
        (M(i, s) > mu(i) - radius(s), M(i, s) <= mu(i) - radius(s)),
        (M(i, s) < mu(i) + radius(s), M(i, s) >= mu(i) + radius(s)),
    ]:
        with proof.assuming(within(s, 1, t)):
            once = (
                proof.chain(P(~inside))
                .le(P(outside), by=[pointwise])
                .le(1 / (t + 1) ** 4, by=[size, arm_tail(v=quarter, eps=radius(s))])
                .qed()
            )
        sides.append(
            proof.chain(P(~each(s, 1, t, inside)))
            .le(Sum(P(~inside), s, 1, t), by=[union_bound])
            .le(_rare, by=[termwise(once)])
            .qed()
        )
    return sides


_worse_arm = [within(i, 1, K), Delta(i) > 0]
_samples = 8 * log(n) / Delta(i) ** 2


@lemma(
    given=[*BANDIT, *UCB1, *_worse_arm, t >= K, t < n, u >= 1, u >= _samples],
    show=implies(not_low(b) & not_high(i) & (T(i, t) >= u), unequal(A(t + 1), i)),
)
def enough_samples(proof: Proof) -> Reasons:
    best, own = T(b, t), T(i, t)
    seen = proof.have(within(best, 1, t), by=[opening_pulls, count_in_range(i=b)])
    sampled = proof.have(within(own, 1, t), by=[opening_pulls, count_in_range])
    hopeful = proof.have(implies(not_low(b), M(b, best) + radius(best) > mu(b)), by=[seen])
    modest = proof.have(implies(not_high(i), M(i, own) < mu(i) + radius(own)), by=[sampled])
    earlier = proof.have(within(log(t + 1), 0, log(n)))
    with proof.assuming(s >= u):
        square = proof.have(2 * log(t + 1) / s <= (Delta(i) / 2) ** 2, by=[earlier])
        narrow = proof.have(radius(s) <= Delta(i) / 2, by=[square, earlier])
    narrow = proof.have(ForAll(s, implies(s >= u, narrow.conclusion)), by=[narrow])
    narrow = proof.have(implies(own >= u, radius(own) <= Delta(i) / 2), by=[narrow])
    ahead = M(b, best) + radius(best) <= M(i, own) + radius(own)
    chosen = proof.have(implies(equal(A(t + 1), i), ahead), by=[ucb1_rule])
    return [hopeful, modest, narrow, chosen]


_light_arms = each_arm(SubGaussianArm(i, quarter))


@lemma(given=[*BANDIT, _light_arms, *UCB1, *_worse_arm, n >= 1], show=E(T(i, n)) <= _samples + 2)
def ucb1_pulls(proof: Proof) -> Reasons:
    """Beyond the first u, each pull needs a mean that is far out."""
    u = floor(_samples) + 1

    def pulls(rounds: Term | int) -> Term:
        return E(Max(u, T(i, rounds)))

    sign = proof.have(u >= 1)
    with proof.assuming(t >= 0):
        exist = proof.have(L1(T(i, t)), by=[expected_count(n=t)])
    exist = proof.have(ForAll(t, implies(t >= 0, exist.conclusion)), by=[exist])
    first = proof.have(pulls(1) <= u, by=[pointwise(count_in_range, sign)])
    with proof.assuming(t >= 1, t < n):
        with proof.assuming(t < K):
            opening = proof.have(T(i, t + 1) <= u, by=[opening_pulls, sign])
        with proof.assuming(t >= K):
            later = proof.have(
                implies(not_low(b) & not_high(i) & (T(i, t) >= u), unequal(A(t + 1), i)),
                by=[sign, enough_samples(u=u)],
            )
        step = (
            proof.chain(pulls(t + 1))
            .le(
                pulls(t) + P(~not_low(b)) + P(~not_high(i)),
                by=[pointwise(one_more_round, opening, later)],
            )
            .le(pulls(t) + 2 * _rare, by=[widths_suffice(i=b), widths_suffice(i=i)])
            .le(pulls(t) + 1 / t - 1 / (t + 1))
            .qed()
        )
    summed = proof.induction(t, 1, implies(t <= n, pulls(t) <= u + 1 - 1 / t), [first], [step])
    return (
        proof.chain(E(T(i, n)))
        .le(pulls(n), by=[pointwise])
        .le(u + 1 - 1 / n, by=[summed])
        .le(_samples + 2)
        .qed()
    )


_learning = indicator(Delta(i) > 0) * (8 * log(n) / Delta(i))
_bound = Sum(_learning, i, 1, K) + (1 + PI**2 / 3) * total_gap


@general_theorem(
    "ucb1-regret",
    settings=[BANDIT, BOUNDED_ARMS, UCB1],
    given=[n >= 1],
    show=R(n) <= _bound,
    instances=[
        example(
            "regret(UCB1(), arms, n) <= 8*log(n)/(p - q) + (1 + pi^2/3)*(p - q)", arms=TWO_COINS
        )
    ],
)
def ucb1_regret(proof: Proof) -> Reasons:
    """On rewards in [0, 1], UCB1 has logarithmic regret at every horizon at once."""
    with proof.assuming(within(i, 1, K)):
        noise, spread = X(i, s) - mu(i), ((1 - mu(i)) - -mu(i)) ** 2 / 4
        proof.have(HasMean(noise, 0), by=[linearity])
        bounded = proof.have(within(X(i, s), 0, 1), by=BOUNDED_ARMS.facts)
        proof.have(SubG(noise, spread), by=[bounded, hoeffding_lemma])
        light = proof.have(SubG(noise, quarter), by=[subgaussian_rewritten(W=noise, w=spread)])
    proof.have(_light_arms, by=[light])
    constant = proof.have(1 + PI**2 / 3 >= 2)
    with proof.assuming(within(i, 1, K)):
        with proof.assuming(Delta(i) > 0):
            few = proof.have(E(T(i, n)) <= _samples + 2, by=[ucb1_pulls])
        cost = proof.have(
            Delta(i) * E(T(i, n)) <= _learning + (1 + PI**2 / 3) * Delta(i),
            by=[few, constant, gaps_are_not_negative],
        )
    return (
        proof.chain(R(n))
        .eq(weighted_pulls, by=[regret_decomposition])
        .le(_bound, by=[termwise(cost)])
        .qed()
    )
