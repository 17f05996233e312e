"""Exp3, after Auer, Cesa-Bianchi, Freund and Schapire: the log of the total weight falls."""

from bounds.logic.sums import sum_differs_once
from bounds.logic.trusted import kernel, limits
from bounds.logic.trusted.bandits import *
from bounds.logic.writing import *

from .elementary import exp_below_parabola, exp_of_sum
from .expectations import dominated, known_factor, rises
from .instances import TWO_COINS, example

U, V, w, x, y, z = randoms("U V w x y z")
(a,) = reals("a")
i, j, k, m, n, t = integers("i j k m n t")


@lemma(
    given=[U >= 0, V > 0, a >= 0, L1(U), equal(Given(U, V), a * V)],
    show=L1(U / V) & (E(U / V) <= a),
)
def importance_weight(proof: Proof) -> Reasons:
    """Capped, the inverse of the chance is a known weight. The cap may then rise."""
    cap = Max(m, 0)
    weight = Min(1 / V, cap)
    in_range = proof.have(within(weight, 0, cap))
    proof.have(L1(weight * U), by=[in_range, dominated(V=cap * U)])
    same = known_factor(W=weight, U=U, G=V).apply(proof)
    small = proof.have(weight * Given(U, V) <= a)
    mean = proof.have(E(weight * Given(U, V)) <= a, by=[same, pointwise(small)])
    bounded = proof.have(ForAll(m, L1(weight * U) & (E(weight * U) <= a)), by=[same, mean])
    reaches = rises(proof, m, weight * U, U / V, ceil(1 / V))
    return [bounded, kernel.cut(reaches, limits.monotone(m, weight * U, U / V, a))]


def total(rounds: Term | int) -> Term:
    return Sum(exp_weight(j, rounds), j, 1, K)


def variance(rounds: Term) -> Term:
    """A bound on the second moment of the estimates of the next round."""
    return Sum(drawn(i, rounds) / Q(i, rounds), i, 1, K)


_game = [*BANDIT, *BOUNDED_ARMS, *EXP3, eta > 0]
_log_rises = by_calculus("log-increases", implies((x > 0) & (x <= y), log(x) <= log(y)))
_log_of_exp = by_calculus("log-of-exp", equal(log(exp(x)), x))
_log_below_tangent = by_calculus(
    "log-below-tangent", implies((x > 0) & (y > 0), log(y) <= log(x) + (y - x) / x)
)


@lemma(given=[*_game, t >= 0, within(i, 1, K)], show=(total(t) > 0) & (Q(i, t) > 0))
def chances_are_positive(proof: Proof) -> Reasons:
    each_one = proof.have(ForAll(j, exp_weight(j, t) > 0))
    largest = sum_exceeds_term(f=lambda j: exp_weight(j, t), low=1, high=K, chosen=i)
    whole = proof.have(total(t) > 0, by=[largest, each_one])
    return [whole, proof.at(each_one, i), proof.at(chances.formula, i, t)]


@lemma(
    given=[
        w > 0,
        V > 0,
        within(y, 0, 1),
        eta > 0,
        z > 0,
        equal(z, w - V * w + V * w * exp(-eta * y / V)),
    ],
    show=log(z) <= log(w) - eta * y + eta**2 / (2 * V),
)
def one_weight_falls(proof: Proof) -> Reasons:
    """The total w becomes z, when a share V of it meets the loss y."""
    fall = -eta * y / V
    parabola = proof.have(exp(fall) <= 1 + fall + fall**2 / 2, by=[exp_below_parabola(x=fall)])
    change = proof.have(equal((z - w) / w, V * (exp(fall) - 1)))
    small = proof.have(V * (fall + fall**2 / 2) <= -eta * y + eta**2 / (2 * V))
    scaled = proof.have(V * (exp(fall) - 1) <= V * (fall + fall**2 / 2), by=[parabola])
    return [_log_below_tangent(x=w, y=z), change, scaled, small]


@lemma(
    given=[*_game, t >= 0],
    show=log(total(t + 1)) <= log(total(t)) - eta * loss(A(t + 1), t) + eta**2 / 2 * variance(t),
)
def potential_falls(proof: Proof) -> Reasons:
    arm, lost = A(t + 1), loss(A(t + 1), t)
    played = proof.have(within(arm, 1, K), by=[plays_an_arm])
    positive = [
        proof.have(each_arm((total(x) > 0) & (Q(i, x) > 0)), by=[chances_are_positive(t=x)])
        for x in (t, t + 1)
    ]
    signs = proof.have(
        all_of([total(t) > 0, Q(arm, t) > 0, total(t + 1) > 0]), by=[played, *positive]
    )
    bounded = proof.have(within(lost, 0, 1), by=[played, *BOUNDED_ARMS.facts])
    others = proof.have(
        each_arm(implies(unequal(j, arm), equal(exp_weight(j, t + 1), exp_weight(j, t))), j),
        by=[estimates],
    )
    fall = -eta * lost / Q(arm, t)
    added = proof.have(equal(L(arm, t + 1), L(arm, t) + lost / Q(arm, t)), by=[played, estimates])
    own = proof.have(
        equal(exp_weight(arm, t + 1), exp_weight(arm, t) * exp(fall)),
        by=[added, signs, exp_of_sum(z=-eta * L(arm, t + 1), x=-eta * L(arm, t), y=fall)],
    )
    share = proof.have(equal(exp_weight(arm, t), Q(arm, t) * total(t)), by=[played, signs, chances])
    changed = sum_differs_once(
        f=lambda j: exp_weight(j, t + 1), g=lambda j: exp_weight(j, t), low=1, high=K, chosen=arm
    )
    kept = Q(arm, t) * total(t)
    after = proof.have(
        equal(total(t + 1), total(t) - kept + kept * exp(fall)),
        by=[changed, others, played, own, share],
    )
    selected = proof.have(
        equal(variance(t), 1 / Q(arm, t)),
        by=[
            played,
            sum_selects(f=lambda i: 1 / Q(i, t), low=1, high=K, chosen=arm),
            proof.have(
                equal(variance(t), Sum(drawn(i, t) * (1 / Q(i, t)), i, 1, K)), by=[termwise]
            ),
        ],
    )
    falls = one_weight_falls(w=total(t), V=Q(arm, t), y=lost, z=total(t + 1))
    return [signs, bounded, after, selected, falls]


@lemma(
    given=[*_game, t >= 0, within(i, 1, K)],
    show=all_of(
        [
            L1(drawn(i, t) / Q(i, t)) & (E(drawn(i, t) / Q(i, t)) <= 1),
            L1(drawn(i, t) * loss(i, t) / Q(i, t)),
            E(drawn(i, t) * loss(i, t) / Q(i, t)) <= 1 - mu(i),
        ]
    ),
)
def estimates_are_fair(proof: Proof) -> Reasons:
    chance = proof.have(Q(i, t) > 0, by=[chances_are_positive])
    rewards = proof.have(ForAll(s, within(X(i, s), 0, 1)), by=BOUNDED_ARMS.facts)
    mean = proof.have(E(X(i, 1)) <= 1, by=[pointwise(rewards)])
    room = proof.have(1 - mu(i) >= 0, by=[mean, proof.at(arm_means.formula, i, 1)])
    seen = drawn(i, t) * loss(i, t)
    in_range = proof.have(within(seen, 0, 1), by=[rewards])
    proof.have(L1(seen), by=[in_range, dominated(V=1)])
    draw = proof.at(draws.formula, i, t)
    once = importance_weight(U=drawn(i, t), V=Q(i, t), a=1).apply(proof, [chance, draw])
    losing = importance_weight(U=seen, V=Q(i, t), a=1 - mu(i))
    return [once, losing.apply(proof, [chance, draw, room, in_range])]


@general_theorem(
    "exp3-regret",
    settings=[BANDIT, BOUNDED_ARMS, EXP3],
    given=[eta > 0, n >= 0],
    show=R(n) <= log(K) / eta + eta * n * K / 2,
    instances=[
        example("regret(Exp3(eta), arms, n) <= log(2)/eta + eta*n", "eta > 0", arms=TWO_COINS)
    ],
)
def exp3_regret(proof: Proof) -> Reasons:
    """At the best rate, the bound is sqrt(2*n*K*log(K)), whatever the gaps."""

    def spread(rounds: Term) -> Term:
        return Sum(variance(t), t, 0, rounds - 1)

    def slack(rounds: Term) -> Term:
        return log(K) - eta * (rounds - total_reward(rounds)) + eta**2 / 2 * spread(rounds)

    start = proof.have(equal(total(0), K), by=[termwise(estimates, proof.have(equal(exp(0), 1)))])
    with proof.assuming(k >= 0):
        fell = potential_falls(t=k).apply(proof)
        more = proof.have(
            equal(spread(k + 1), spread(k) + variance(k)), by=[kernel.unfold(spread(k))]
        )
    potential = proof.induction(
        k, 0, log(total(k)) <= slack(k), base=[start, unfolding], step=[unfolding, fell, more]
    )
    each_one = proof.have(ForAll(j, exp_weight(j, n) > 0))
    best = proof.have(
        exp_weight(b, n) <= total(n),
        by=[sum_exceeds_term(f=lambda j: exp_weight(j, n), low=1, high=K, chosen=b), each_one],
    )
    below = [_log_of_exp(x=-eta * L(b, n)), _log_rises(x=exp_weight(b, n), y=total(n))]
    pathwise = proof.have(
        -eta * L(b, n) <= slack(n), by=[proof.at(potential, n), best, proof.at(each_one, b), *below]
    )

    claim = L1(L(b, k)) & (E(L(b, k)) <= k * (1 - mu_star))
    none = proof.have(equal(L(b, 0), 0), by=[estimates])
    opening = proof.have(
        L1(L(b, 0)) & (E(L(b, 0)) <= 0), by=[none, dominated(U=L(b, 0), V=0), pointwise]
    )
    with proof.assuming(k >= 0, claim):
        estimate = drawn(b, k) * loss(b, k) / Q(b, k)
        fair = estimates_are_fair(i=b, t=k).apply(proof)
        proof.have(L1(estimate), by=[fair])
        grown = proof.have(equal(L(b, k + 1), L(b, k) + estimate), by=[estimates])
        exists = proof.have(L1(L(b, k + 1)), by=[grown, dominated(V=Abs(L(b, k) + estimate))])
        step = (
            proof.chain(E(L(b, k + 1)))
            .eq(E(L(b, k)) + E(estimate), by=[pointwise, grown])
            .le((k + 1) * (1 - mu_star), by=[fair])
            .qed()
        )
    leader = proof.at(proof.induction(k, 0, claim, base=[opening], step=[exists, step]), n)

    with proof.assuming(t >= 0):
        with proof.assuming(within(i, 1, K)):
            once = proof.have(
                L1(drawn(i, t) / Q(i, t)) & (E(drawn(i, t) / Q(i, t)) <= 1),
                by=[estimates_are_fair(i=i, t=t)],
            )
        each_once = proof.have(each_arm(once.conclusion), by=[once])
        row = (
            proof.chain(E(variance(t)))
            .eq(Sum(E(drawn(i, t) / Q(i, t)), i, 1, K), by=[linearity])
            .le(Sum(1, i, 1, K), by=[termwise(each_once)])
            .eq(K, by=[sum_of_constant])
            .qed()
        )
        row = proof.have(L1(variance(t)) & row.conclusion, by=[row])
    rows = proof.have(ForAll(t, implies(t >= 0, row.conclusion)), by=[row])
    spent = (
        proof.chain(E(spread(n)))
        .eq(Sum(E(variance(t)), t, 0, n - 1), by=[linearity])
        .le(Sum(K, t, 0, n - 1), by=[termwise(rows)])
        .eq(n * K, by=[sum_of_constant])
        .qed()
    )

    reward = X(A(t), T(A(t), t))
    paid = proof.have(within(reward, 0, 1), by=[plays_an_arm, *BOUNDED_ARMS.facts])
    proof.have(ForAll(t, L1(reward)), by=[paid, dominated(V=1)])
    proof.have(L1(L(b, n)), by=[leader])
    means = log(K) - eta * (n - E(total_reward(n))) + eta**2 / 2 * E(spread(n))
    averaged = proof.have(-eta * E(L(b, n)) <= means, by=[pointwise, pathwise])
    return [averaged, leader, spent, proof.at(regret.formula, n)]
