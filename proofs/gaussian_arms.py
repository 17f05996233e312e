"""Explore-then-commit on two Gaussian arms: the exact probability of a wrong commitment."""

from bounds.logic.trusted.bandits import *
from bounds.logic.trusted.distributions import distribution_function
from bounds.logic.writing import *
from bounds.terms import call

from .closure import (
    Cumulant,
    cumulant_of_multiple,
    cumulant_of_pair,
    cumulant_of_sum,
    exponential_mean,
)
from .decomposition import OTHER_ARM
from .explore_then_commit import commits, explores_then_commits

l, v, w = reals("l v w")
i, j, m, n, s = integers("i j m n s")


def NormalMgf(variable: Term, mean: Term, variance: Term) -> Term:
    return ForAll(l, HasMean(exp(l * variable), exp(l * mean + l**2 * variance / 2)))


_gaussian = [
    *(ForAll(s, NormalMgf(X(arm, s), mu(arm), own)) for arm, own in ((i, v), (b, w))),
    v > 0,
    w > 0,
]
_margin = M(b, m) - M(i, m)
_spread = sqrt((v + w) / m)


@lemma(
    given=[*BANDIT, *OTHER_ARM, *_gaussian, m >= 1], show=NormalMgf(_margin, Delta(i), _spread**2)
)
def margin_is_gaussian(proof: Proof) -> Reasons:
    rate = l / m
    best, own = Sum(X(b, j), j, 1, m), Sum(X(i, j), j, 1, m)
    up, down = rate * mu(b) + rate**2 * w / 2, -rate * mu(i) + (-rate) ** 2 * v / 2
    proof.have(Cumulant(best, rate, m * up), by=[cumulant_of_sum])
    proof.have(Cumulant(own, -rate, m * down), by=[cumulant_of_sum])
    proof.have(Cumulant(-1 * own, rate, m * down), by=[cumulant_of_multiple(u=-rate)])
    both, exponent = best + -1 * own, m * up + m * down
    proof.have(Cumulant(both, rate, exponent), by=[cumulant_of_pair])
    same = proof.have(equal(l * _margin, rate * both + 0), by=[sample_mean])
    value = proof.have(
        HasMean(exp(l * _margin), exp(0 + exponent)), by=[same, exponential_mean(W=both, l=rate)]
    )
    return [value, proof.have(equal(0 + exponent, l * Delta(i) + l**2 * _spread**2 / 2))]


_wrong = call("Phi", -Delta(i) * sqrt(m / (v + w)))


@lemma(
    given=[*BANDIT, *ETC, *OTHER_ARM, *_gaussian, m >= 1, n >= m * K],
    show=equal(E(T(i, n)), m + (n - m * K) * _wrong),
)
def etc_gaussian_pulls(proof: Proof) -> Reasons:
    """A tie has probability 0, so it does not matter how it is broken."""
    proof.have(margin_is_gaussian.show, by=[margin_is_gaussian(i=i, b=b, v=v, w=w)])
    proof.have(_spread > 0)
    law, below = call("Normal", Delta(i), _spread), call("Phi", (0 - Delta(i)) / _spread)
    rules = [distribution_function(_margin, law, Number(0), strict) for strict in (True, False)]
    exact = proof.have(equal(P(_margin < 0), below) & equal(P(_margin <= 0), below), by=rules)
    score = proof.have(equal((0 - Delta(i)) / _spread, -Delta(i) * sqrt(m / (v + w))))
    probability = proof.have(
        equal(P(_margin < 0), _wrong) & equal(P(_margin <= 0), _wrong), [exact, score]
    )
    rule = [etc_rule, plays_an_arm]
    between = proof.have(within(P(commits), P(_margin < 0), P(_margin <= 0)), by=[pointwise(*rule)])
    return (
        proof.chain(E(T(i, n)))
        .eq(m + (n - m * K) * P(commits), by=[explores_then_commits])
        .eq(m + (n - m * K) * _wrong, by=[probability, between])
        .qed()
    )
