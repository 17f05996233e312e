"""UCB: each arm is judged by the largest mean that its rewards still allow."""

from fractions import Fraction

from bounds.logic.trusted.bandits import *
from bounds.logic.writing import *
from bounds.terms import Phrase

from .counts import count_in_range, counts_add_up, expected_count, one_more_round, opening_pulls
from .decomposition import gaps_are_not_negative, regret_decomposition, total_gap, weighted_pulls
from .elementary import exp_increases
from .instances import THREE_ARMS, TWO_ARMS, example
from .means import mean_tail

(G,) = randoms("G", sort=Sort.BOOL)
c, v, eps = reals("c v eps")
i, n, s, t, u = integers("i n s t u")

_tail = exp(-s * eps**2 / (2 * v))


@lemma(
    given=[sample_mean.formula, SubGaussianArm(i, v), v > 0, s >= 1, eps >= 0],
    show=(P(M(i, s) >= mu(i) + eps) <= _tail) & (P(M(i, s) <= mu(i) - eps) <= _tail),
)
def arm_tail(proof: Proof) -> Reasons:
    """The count is fixed: at a random count of pulls the same bound would be false."""
    average = Mean(lambda j: X(i, j), s)
    tails = mean_tail(Z=lambda j: X(i, j), mu=mu(i), n=s)
    high = P(M(i, s) >= mu(i) + eps) <= P(average >= mu(i) + eps)
    low = P(M(i, s) <= mu(i) - eps) <= P(average <= mu(i) - eps)
    return [proof.have(high & low, by=[pointwise(sample_mean)]), tails]


def index(arm: Term, samples: Term) -> Term:
    return M(arm, samples) + width(samples)


_optimistic = each(s, 1, n, index(b, s) > mu(b))
_exposed = index(i, u) < mu(b)
good = _optimistic & _exposed
good_event = ModelFact("the definition of G", implies(G, good) & implies(good, G))
GOOD_EVENT = NamedHypothesis(
    Phrase(
        "{} is the event that {} for each {} from 1 to {}, and {}",
        (G, index(b, s) > mu(b), s, n, _exposed),
    ),
    (good_event,),
)
_LEVEL = ["0 < delta < 1", "0 < c < 1", "u = ceil(2*log(1/delta)/((1 - c)^2*Delta^2))"]
_any_level = example(
    "pulls(UCB(delta), arms, n, 2) <= u + n*(n*delta + exp(-u*c^2*Delta^2/2))",
    *_LEVEL,
    arms=TWO_ARMS,
)


@general_theorem(
    "ucb-good-event",
    settings=[BANDIT, UCB, GOOD_EVENT],
    given=[delta > 0, delta <= 1, within(i, 1, K), u >= 1, n >= 1],
    show=implies(G, T(i, n) <= u) & (E(T(i, n)) <= u + n * P(~G)),
    instances=[_any_level],
)
def ucb_good_event(proof: Proof) -> Reasons:
    """While the best arm looks good and arm i looks bad after u pulls, i is not pulled again."""
    with proof.assuming(t >= K, t <= n):
        chosen = equal(A(t + 1), i)
        seen = proof.have(within(T(b, t), 1, n), by=[opening_pulls, count_in_range(i=b)])
        hopeful = proof.have(implies(G, index(b, T(b, t)) > mu(b)), by=[good_event, seen])
        ahead = proof.have(implies(chosen, index(b, T(b, t)) <= index(i, T(i, t))), by=[ucb_rule])
        stops = proof.have(implies(G & equal(T(i, t), u), ~chosen), [good_event, hopeful, ahead])
    claim = implies(G & (t <= n), T(i, t) <= u)
    so_far = proof.induction(t, 0, claim, [one_more_round], [one_more_round, opening_pulls, stops])
    few = proof.have(implies(G, T(i, n) <= u), by=[so_far])
    exists = proof.have(L1(T(i, n)), by=[expected_count])
    bound = proof.have(E(T(i, n)) <= u + n * P(~G), by=[pointwise(few, count_in_range)])
    return [few, exists, bound]


_worse_arm = [within(i, 1, K), Delta(i) > 0]
_margin = [c > 0, c < 1, equal(u, ceil(2 * log(1 / delta) / ((1 - c) ** 2 * Delta(i) ** 2)))]
_lucky = exp(-u * c**2 * Delta(i) ** 2 / 2)


@lemma(given=[delta > 0, delta < 1, *_worse_arm, *_margin], show=u >= 1)
def _some_samples(proof: Proof) -> Reasons:
    return proof.have(log(1 / delta) > 0)


@general_theorem(
    "ucb-bad-event",
    settings=[BANDIT, UNIT_ARMS, GOOD_EVENT],
    given=[delta > 0, delta < 1, *_worse_arm, *_margin, n >= 1],
    show=P(~G) <= n * delta + _lucky,
    instances=[_any_level],
)
def ucb_bad_event(proof: Proof) -> Reasons:
    """The good event fails only if one of its means, each of a fixed count, is far out."""
    with proof.assuming(within(s, 1, n)):
        once = (
            proof.chain(P(~(index(b, s) > mu(b))))
            .le(P(M(b, s) <= mu(b) - width(s)), by=[pointwise])
            .le(exp(-s * width(s) ** 2 / 2), by=[width(s) >= 0, arm_tail(i=b, v=1, eps=width(s))])
            .eq(delta)
            .qed()
        )
    pessimism = (
        proof.chain(P(~_optimistic))
        .le(Sum(P(~(index(b, s) > mu(b))), s, 1, n), by=[union_bound])
        .le(n * delta, by=[termwise(once)])
        .qed()
    )
    some = proof.have(u >= 1, by=[_some_samples])
    square = proof.have(2 * log(1 / delta) / u <= ((1 - c) * Delta(i)) ** 2, by=[some])
    narrow = proof.have(width(u) <= (1 - c) * Delta(i), by=[square, some])
    luck = (
        proof.chain(P(~_exposed))
        .le(P(M(i, u) >= mu(i) + c * Delta(i)), by=[pointwise(narrow)])
        .le(_lucky, by=[arm_tail(s=u, v=1, eps=c * Delta(i))])
        .qed()
    )
    return (
        proof.chain(P(~G))
        .le(P(~_optimistic) + P(~_exposed), by=[pointwise(good_event)])
        .le(n * delta + _lucky, by=[pessimism, luck])
        .qed()
    )


@lemma(
    given=[*BANDIT, *UNIT_ARMS, *UCB, delta > 0, delta < 1, *_worse_arm, *_margin, n >= 1],
    show=E(T(i, n)) <= u + n * (n * delta + _lucky),
)
def ucb_pulls_at_any_level(proof: Proof) -> Reasons:
    proof.have(u >= 1, by=[_some_samples])
    return (
        proof.chain(E(T(i, n)))
        .le(u + n * P(~good), by=[ucb_good_event(G=good)])
        .le(u + n * (n * delta + _lucky), by=[ucb_bad_event(G=good)])
        .qed()
    )


_HORIZON = [n >= 2, equal(delta, 1 / n**2)]
_half = Number(Fraction(1, 2))
_any_margin = u + 1 + n ** (1 - 2 * c**2 / (1 - c) ** 2)
_samples = ceil(16 * log(n) / Delta(i) ** 2)
_pulls_bound = 3 + 16 * log(n) / Delta(i) ** 2


@general_theorem(
    "ucb-pulls",
    settings=[BANDIT, UNIT_ARMS, UCB],
    given=[*_HORIZON, *_worse_arm, *_margin],
    show=all_of(
        [
            E(T(i, n)) <= _any_margin,
            implies(equal(c, _half), equal(_any_margin, _samples + 1 + 1 / n)),
            _samples + 1 + 1 / n <= _pulls_bound,
        ]
    ),
    instances=[
        example(
            "pulls(UCB(1/n^2), arms, n, 2) <= ceil(16*log(n)/Delta^2) + 1 + 1/n",
            "n >= 2",
            arms=TWO_ARMS,
        )
    ],
)
def ucb_pulls(proof: Proof) -> Reasons:
    """At this level of confidence, UCB pulls a worse arm only logarithmically often."""
    level = proof.have(equal(log(1 / delta), 2 * log(n)))
    power = 2 * c**2 / (1 - c) ** 2
    enough = proof.have(u * (1 - c) ** 2 * Delta(i) ** 2 >= 4 * log(n), by=[level])
    exponent = proof.have(-u * c**2 * Delta(i) ** 2 / 2 <= -power * log(n), by=[enough])
    bound = (
        proof.chain(E(T(i, n)))
        .le(u + n * (n * delta + _lucky), by=[ucb_pulls_at_any_level])
        .eq(u + 1 + n * _lucky)
        .le(
            u + 1 + n * exp(-power * log(n)),
            by=[exp_increases(x=-u * c**2 * Delta(i) ** 2 / 2, y=-power * log(n)), exponent],
        )
        .eq(_any_margin)
        .qed()
    )
    with proof.assuming(equal(c, _half)):
        needed = 2 * log(1 / delta) / ((1 - c) ** 2 * Delta(i) ** 2)
        same = proof.have(equal(needed, 16 * log(n) / Delta(i) ** 2), by=[level])
        rest = proof.have(equal(n ** (1 - power), 1 / n))
        at_half = proof.have(equal(_any_margin, _samples + 1 + 1 / n), by=[same, rest])
    rounded = proof.have(_samples + 1 + 1 / n <= _pulls_bound)
    return [bound, at_half, rounded, proof.have(L1(T(i, n)), by=[expected_count])]


@lemma(
    given=[*BANDIT, *UNIT_ARMS, *UCB, *_HORIZON, *_worse_arm],
    show=Delta(i) * E(T(i, n)) <= 3 * Delta(i) + 16 * log(n) / Delta(i),
)
def cost_of_an_arm(proof: Proof) -> Reasons:
    samples = ceil(2 * log(1 / delta) / ((1 - _half) ** 2 * Delta(i) ** 2))
    return proof.have(E(T(i, n)) <= _pulls_bound, by=[ucb_pulls(c=_half, u=samples)])


_learning = indicator(Delta(i) > 0) * (16 * log(n) / Delta(i))


@general_theorem(
    "ucb-regret",
    settings=[BANDIT, UNIT_ARMS, UCB],
    given=_HORIZON,
    show=R(n) <= 3 * total_gap + Sum(_learning, i, 1, K),
    instances=[
        example(
            "regret(UCB(1/n^2), arms, n)"
            " <= 3*(Delta_2 + Delta_3) + 16*log(n)/Delta_2 + 16*log(n)/Delta_3",
            "n >= 2",
            arms=THREE_ARMS,
        )
    ],
)
def ucb_regret(proof: Proof) -> Reasons:
    """The regret of UCB is logarithmic. The second sum runs over the arms that are not best."""
    with proof.assuming(within(i, 1, K)):
        with proof.assuming(Delta(i) > 0):
            worse = proof.have(cost_of_an_arm.show, by=[cost_of_an_arm])
        cost = proof.have(
            Delta(i) * E(T(i, n)) <= 3 * Delta(i) + _learning, by=[worse, gaps_are_not_negative]
        )
    return (
        proof.chain(R(n))
        .eq(weighted_pulls, by=[regret_decomposition])
        .le(3 * total_gap + Sum(_learning, i, 1, K), by=[termwise(cost)])
        .qed()
    )


@general_theorem(
    "ucb-gap-free",
    settings=[BANDIT, UNIT_ARMS, UCB],
    given=_HORIZON,
    show=R(n) <= 8 * sqrt(K * n * log(n)) + 3 * total_gap,
    instances=[
        example(
            "regret(UCB(1/n^2), arms, n) <= 8*sqrt(3*n*log(n)) + 3*(Delta_2 + Delta_3)",
            "n >= 2",
            arms=THREE_ARMS,
        )
    ],
)
def ucb_gap_free(proof: Proof) -> Reasons:
    """Small gaps cost little in any round, and large ones are soon found out."""
    split = sqrt(16 * K * log(n) / n)  # Minimises n*split + 16*K*log(n)/split.
    signs = proof.have((log(n) > 0) & (split > 0))
    learning = 16 * log(n) / split
    with proof.assuming(within(i, 1, K)):
        cost, pulls = Delta(i) * E(T(i, n)), proof.have(E(T(i, n)) >= 0, by=[expected_count])
        with proof.assuming(Delta(i) <= split):
            small = proof.have(cost <= split * E(T(i, n)), by=[pulls])
        with proof.assuming(Delta(i) > split):
            large = (
                proof.chain(cost)
                .le(3 * Delta(i) + 16 * log(n) / Delta(i), by=[signs, cost_of_an_arm])
                .le(3 * Delta(i) + learning, by=[signs])
                .qed()
            )
        either = proof.have(
            cost <= split * E(T(i, n)) + 3 * Delta(i) + learning,
            by=[small, large, pulls, signs, gaps_are_not_negative],
        )
    return (
        proof.chain(R(n))
        .eq(weighted_pulls, by=[regret_decomposition])
        .le(split * Sum(E(T(i, n)), i, 1, K) + 3 * total_gap + K * learning, by=[termwise(either)])
        .eq(split * n + K * learning + 3 * total_gap, by=[counts_add_up])
        .eq(8 * sqrt(K * n * log(n)) + 3 * total_gap, by=[signs])
        .qed()
    )
