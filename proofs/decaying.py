"""Epsilon-greedy at the rate c/t, after Auer, Cesa-Bianchi and Fischer: its regret is logarithmic.

The coins alone give each arm a logarithmic number of pulls, and by then no mean is far out.
"""

from fractions import Fraction

from bounds.logic.trusted.bandits import *
from bounds.logic.writing import *
from bounds.terms import Phrase

from .averages import factored
from .counts import count_in_range, counts_are_integrable, one_more_round, opening_pulls
from .decomposition import gaps_are_not_negative, regret_decomposition, total_gap, weighted_pulls
from .elementary import exp_above_line, exp_increases, exp_of_sum
from .instances import TWO_ARMS, example
from .moments import markov

(N,) = randoms("N", sort=Sort.INT)
a, d, l, x = reals("a d l x")
i, j, k, n, s, t = integers("i j k n s t")
share = Fraction(5, 8)  # Just under 1 - 1/e.


def noise(count: Term | int) -> Term:
    return Sum(X(i, j) - mu(i), j, 1, count)


def gain(count: Term) -> Term:
    """The log of the fortune of a gambler who bets at the rate l on each reward of arm i."""
    return l * noise(count) - count * l**2 / 2


def best(count: Term | int) -> Term:
    return Greatest(gain(s), s, 0, count)


@lemma(given=[SubGaussianArm(i, 1), a > 0, n >= 0], show=P(best(n) >= a) <= exp(-a))
def gambler_seldom_wins(proof: Proof) -> Reasons:
    """One who stops on reaching a keeps a mean fortune of at most 1."""

    def playing(end: Term) -> Term:
        return indicator(best(end) < a) * exp(gain(end))

    def kept(end: Term) -> Term:
        return exp(a) * P(best(end) >= a) + E(playing(end))

    with proof.assuming(k >= 0):
        last = proof.have(gain(k) <= best(k), by=[greatest_exceeds_terms(f=gain, low=0, last=k)])
        proof.have(playing(k) <= exp(a), by=[last, exp_increases(x=gain(k), y=a)])
        exists = proof.have(L1(playing(k)))
    exist = proof.have(ForAll(k, implies(k >= 0, exists.conclusion)), by=[exists])
    nothing = proof.have(equal(gain(Number(0)), 0) & equal(best(0), 0), by=[unfolding])
    start = proof.have(kept(Number(0)) <= 1, by=[pointwise, nothing, exist])
    with proof.assuming(k >= 0):
        bet, fee = l * (X(i, k + 1) - mu(i)), l**2 * 1 / 2
        grown = proof.have(equal(gain(k + 1), gain(k) + bet - fee), by=[unfolding])
        factors = [
            exp_of_sum(z=gain(k) + bet, x=gain(k), y=bet),
            exp_of_sum(z=gain(k) + bet, x=gain(k + 1), y=fee),
        ]
        fortune = proof.have(
            equal(exp(gain(k + 1)), exp(gain(k)) * exp(bet) / exp(fee)), by=[grown, *factors]
        )
        record = proof.have(equal(best(k + 1), Max(best(k), gain(k + 1))), by=[unfolding])
        sign = proof.have(E(playing(k)) >= 0, by=[pointwise])
        mean = proof.have(HasMean(playing(k) * exp(bet), E(playing(k)) * E(exp(bet))), [factored])
        step = (
            proof.chain(kept(k + 1))
            .le(
                exp(a) * P(best(k) >= a) + E(playing(k) * exp(bet)) / exp(fee),
                by=[pointwise, record, fortune, exp_increases(x=a, y=gain(k + 1))],
            )
            .le(kept(k), by=[mean, sign, E(exp(bet)) <= exp(fee)])
            .qed()
        )
    always = proof.induction(k, 0, kept(k) <= 1, base=[start], step=[step])
    sign = proof.have(E(playing(n)) >= 0, by=[pointwise])
    return [proof.at(always, n), sign]


def is_far(arm: Term, count: Term, side: Term) -> Term:
    """Its mean has strayed by `side`, in the direction of that number's sign."""
    return side * (M(arm, count) - mu(arm)) >= side**2


@lemma(
    given=[sample_mean.formula, SubGaussianArm(i, 1), within(N, 0, n), x > 0, l**2 > 0, n >= 0],
    show=P((N >= x) & is_far(i, N, l)) <= exp(-(x * l**2 / 2)),
)
def arm_tail_at_any_count(proof: Proof) -> Reasons:
    """The count may depend on the rewards in any way."""
    level = x * l**2 / 2
    with proof.assuming(within(k, 1, n)):
        total = proof.have(equal(noise(k), Sum(X(i, j), j, 1, k) - k * mu(i)), by=[termwise])
        average = proof.have(equal(noise(k), k * (M(i, k) - mu(i))), by=[total, sample_mean])
        large = proof.have(implies((k >= x) & is_far(i, k, l), gain(k) >= level), by=[average])
        reached = proof.have(
            implies((k >= x) & is_far(i, k, l), best(n) >= level),
            by=[large, greatest_exceeds_terms(f=gain, low=0, last=n)],
        )
    always = proof.have(each(k, 1, n, reached.conclusion), by=[reached])
    return (
        proof.chain(P((N >= x) & is_far(i, N, l)))
        .le(P(best(n) >= level), by=[pointwise, always])
        .le(exp(-level), by=[gambler_seldom_wins(a=level)])
        .qed()
    )


def due(rounds: Term) -> Term:
    """At most the mean number of times that so many rounds explore one arm."""
    return c / K * log(1 + rounds / c)


def explored(rounds: Term) -> Term:
    return Sum(indicator(equal(C(s), i)), s, K + 1, rounds)


_arm = [*BANDIT, *DECAYING_GREEDY, within(i, 1, K), c >= 1]


@lemma(given=[*_arm, t >= K], show=P(T(i, t) < due(t) / 2) <= exp(-due(t) / 8))
def seldom_neglected(proof: Proof) -> Reasons:
    """Chernoff's bound for the coins, which are independent."""

    def exponent(rounds: Term) -> Term:
        return 1 - share * due(rounds)

    def tilt(rounds: Term) -> Term:
        return exp(-explored(rounds))

    none = proof.have(equal(explored(K), 0), by=[unfolding])
    one = proof.have(equal(E(tilt(K)), 1), by=[pointwise, none])
    start = proof.have(1 <= exp(exponent(K)))
    claim = L1(tilt(k)) & (E(tilt(k)) <= exp(exponent(k)))
    with proof.assuming(k >= K, claim):
        hit, rate = indicator(equal(C(k + 1), i)), Min(1, c / (k + 1)) / K
        more = proof.have(equal(explored(k + 1), explored(k) + hit), by=[unfolding])
        small = proof.have(exp(-hit) <= 1 - share * hit, by=[proof.have(exp(-1) <= 1 - share)])
        proof.have(L1(exp(-hit)))
        enough = proof.have(due(k + 1) - due(k) <= rate)
        coin = (
            proof.chain(E(exp(-hit)))
            .le(1 - share * E(hit), by=[pointwise, small])
            .eq(1 - share * rate, by=[decaying_coins])
            .le(exp(-share * rate), by=[exp_above_line(x=-share * rate)])
            .qed()
        )
        sign = proof.have(E(exp(-hit)) >= 0, by=[pointwise])
        split = exp_of_sum(z=-explored(k + 1), x=-explored(k), y=-hit)
        later = exponent(k) - share * rate
        step = (
            proof.chain(E(tilt(k + 1)))
            .eq(E(tilt(k) * exp(-hit)), by=[pointwise, more, split])
            .eq(E(tilt(k)) * E(exp(-hit)), by=[independence])
            .le(exp(exponent(k)) * exp(-share * rate), by=[coin, sign])
            .eq(exp(later), by=[exp_of_sum(z=later, x=exponent(k), y=-share * rate)])
            .le(exp(exponent(k + 1)), by=[enough, exp_increases(x=later, y=exponent(k + 1))])
            .qed()
        )
        exists = proof.have(L1(tilt(k + 1)))
    moment = proof.at(proof.induction(k, K, claim, base=[one, start], step=[step, exists]), t)
    pulled = proof.induction(
        k,
        K,
        T(i, k) >= 1 + explored(k),
        base=[none, opening_pulls],
        step=[unfolding, one_more_round, follows_coin],
    )
    level = 1 - due(t) / 2
    return (
        proof.chain(P(T(i, t) < due(t) / 2))
        .le(
            P(tilt(t) >= exp(level)),
            by=[pointwise, proof.at(pulled, t), exp_increases(x=level, y=-explored(t))],
        )
        .le(E(tilt(t)) / exp(level), by=[markov, moment])
        .le(exp(-due(t) / 8), by=[moment, exp_of_sum(z=exponent(t), x=level, y=-due(t) / 8)])
        .qed()
    )


_tuned = [d > 0, d <= 1, c >= 32 * K / d**2]
_rare = (c / (c + t)) ** 2


@lemma(
    given=[*_arm, *UNIT_ARMS, *_tuned, t >= K, equal(l**2, d**2 / 4)],
    show=P(is_far(i, T(i, t), l)) <= 2 * _rare,
)
def seldom_far(proof: Proof) -> Reasons:
    far, few, growth = is_far(i, T(i, t), l), due(t) / 2, log(1 + t / c)
    signs = proof.have((growth > 0) & (few > 0))
    ample = proof.have(2 * growth <= due(t) * d**2 / 16, by=[signs])
    square = proof.have(equal(exp(-2 * growth), _rare))
    tails = [
        proof.have(
            exp(exponent) <= _rare,
            by=[signs, ample, square, exp_increases(x=exponent, y=-2 * growth)],
        )
        for exponent in (-due(t) / 8, -(few * l**2 / 2))
    ]
    in_range = proof.have(within(T(i, t), 0, t), by=[count_in_range])
    any_count = arm_tail_at_any_count(N=T(i, t), n=t, x=few)
    return (
        proof.chain(P(far))
        .le(P(T(i, t) < few) + P((T(i, t) >= few) & far), by=[pointwise])
        .le(2 * _rare, by=[in_range, signs, *tails, seldom_neglected, any_count])
        .qed()
    )


_pulls = 1 + 4 * c + c / K * log(n)


@lemma(
    given=[*BANDIT, *UNIT_ARMS, *DECAYING_GREEDY, *_tuned, within(i, 1, K), Delta(i) >= d, n >= 1],
    show=E(T(i, n)) <= _pulls,
)
def decaying_epsilon_pulls(proof: Proof) -> Reasons:
    """A round that does not explore plays arm i only if its mean, or the best arm's, is far out."""

    def allowed(rounds: Term) -> Term:
        return 1 + c / K * log(rounds) + 4 * c - 4 * c**2 / (c + rounds - 1)

    large = proof.have(c >= 1)
    exist = proof.have(ForAll(t, implies(t >= 0, L1(T(i, t)))), by=[counts_are_integrable])
    with proof.assuming(t >= K):
        high, low = is_far(i, T(i, t), d / 2), is_far(b, T(b, t), -d / 2)
        greedy = equal(C(t + 1), 0) & equal(A(t + 1), i)
        ahead = proof.have(implies(greedy, M(b, T(b, t)) <= M(i, T(i, t))), by=[exploitation])
        misled = proof.have(implies(greedy, high | low), by=[ahead, gap])
        cause = proof.have(
            implies(equal(A(t + 1), i), equal(C(t + 1), i) | high | low),
            by=[misled, follows_coin, decaying_coins],
        )
        coin = proof.have(P(equal(C(t + 1), i)) <= c / K / (t + 1), by=[decaying_coins])
        logs = proof.have(c / K / (t + 1) <= c / K * log(t + 1) - c / K * log(t), by=[large])
        squares = proof.have(_rare <= c**2 / (c + t - 1) - c**2 / (c + (t + 1) - 1), by=[large])
        step = (
            proof.chain(E(T(i, t + 1)))
            .le(
                E(T(i, t)) + P(equal(C(t + 1), i)) + P(high) + P(low),
                by=[pointwise(one_more_round, cause), exist],
            )
            .le(
                E(T(i, t)) + c / K / (t + 1) + 4 * _rare,
                by=[large, coin, seldom_far(i=i, l=d / 2), seldom_far(i=b, l=-d / 2)],
            )
            .le(E(T(i, t)) + allowed(t + 1) - allowed(t), by=[logs, squares])
            .qed()
        )
    opening = proof.have(equal(E(T(i, K)), 1), by=[pointwise(opening_pulls)])
    start = proof.have(1 <= allowed(K), by=[large])
    summed = proof.induction(t, K, E(T(i, t)) <= allowed(t), [opening, start], [step])
    with proof.assuming(n < K):
        early = proof.have(E(T(i, n)) <= 1, by=[pointwise(opening_pulls), exist])
    room = proof.have((allowed(n) <= _pulls) & (1 <= _pulls), by=[large])
    return [summed, early, room]


_bound = (1 + 4 * c) * total_gap + c / K * total_gap * log(n)
SEPARATED = NamedHypothesis(
    Phrase("each positive gap is at least {}", [d]),
    (ModelFact("the least gap", each_arm(implies(Delta(i) > 0, Delta(i) >= d))),),
)


@general_theorem(
    "decaying-epsilon-regret",
    settings=[BANDIT, UNIT_ARMS, DECAYING_GREEDY, SEPARATED],
    given=[*_tuned, n >= 1],
    show=R(n) <= _bound,
    instances=[
        example(
            "regret(DecayingGreedy(c), arms, n) <= (1 + 4*c)*Delta + c/2*Delta*log(n)",
            "Delta <= 1",
            "c >= 64/Delta^2",
            arms=TWO_ARMS,
        )
    ],
)
def decaying_epsilon_regret(proof: Proof) -> Reasons:
    """With a rate that decays as c/t, and c large for the gaps, the regret is logarithmic."""
    with proof.assuming(within(i, 1, K)):
        with proof.assuming(Delta(i) > 0):
            few = proof.have(E(T(i, n)) <= _pulls, by=[decaying_epsilon_pulls])
        cost = proof.have(
            Delta(i) * E(T(i, n)) <= _pulls * Delta(i), by=[few, gaps_are_not_negative]
        )
    return (
        proof.chain(R(n))
        .eq(weighted_pulls, by=[regret_decomposition])
        .le(_pulls * total_gap, by=[termwise(cost)])
        .eq(_bound)
        .qed()
    )
