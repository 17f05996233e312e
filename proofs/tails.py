"""The library of tail bounds, all in one shape, so that a tactic can try each in the same way.

Each lemma of `TAIL_BOUNDS` concludes `P(Sum(Z(j), j, 1, n) >= t) <= bound`, for independent centred
terms. One variable is the case n = 1, and a lower tail is the upper tail of `-Z`. Beside `Z`, `n`
and `t`, a lemma has only symbols that describe each term, always with the same meaning:

    a, b    a <= Z(j) <= b              s       SubG(Z(j), s)
    v       E(Z(j)^2) <= v              w, c    SubGamma(Z(j), w, c)
"""

from bounds.logic.writing import *

from .bounded import (
    bennett_lemma,
    bernstein_lemma,
    bounded_variance,
    hoeffding_lemma,
    light_upper_tail,
    two_points_are_worst,
)
from .chernoff import chernoff_for_sums
from .elementary import exp_of_log, remainder, root_squared
from .moments import markov, variances_add
from .subgaussian import subgaussian_series, subgaussian_tail

(Z,) = randoms("Z", arity=1)
a, b, c, s, t, v, w, p, q, r = reals("a b c s t v w p q r")
j, k, n = integers("j k n")

S = Sum(Z(j), j, 1, n)
TAIL = P(S >= t)

centred, low, high, variance = HasMean(Z(j), 0), Z(j) >= a, Z(j) <= b, VarianceAtMost(Z(j), v)


def terms(*facts: Term) -> list[Term]:
    """There is at least one term; they are independent, and each has these properties."""
    return [n >= 1, Independent(Z, n), *(each(j, 1, n, fact) for fact in facts)]


@lemma(given=[n >= 1, each(j, 1, n, centred)], show=HasMean(S, 0))
def centred_sum(proof: Proof) -> Reasons:
    return proof.chain(E(S)).eq(Sum(E(Z(j)), j, 1, n), by=[linearity]).eq(0, by=[termwise]).qed()


@lemma(
    given=[n >= 1, each(j, 1, n, centred), each(j, 1, n, low), t > n * a],
    show=TAIL <= -n * a / (t - n * a),
    name="markov",
)
def markov_tail(proof: Proof) -> Reasons:
    mean = proof.have(HasMean(S, 0), by=[centred_sum])
    positive = proof.have(S >= n * a, by=[termwise(low)])
    return (
        proof.chain(TAIL)
        .le(P(S - n * a >= t - n * a), by=[pointwise])
        .le(E(S - n * a) / (t - n * a), by=[markov, positive])
        .eq(-n * a / (t - n * a), by=[linearity, mean])
        .qed()
    )


@lemma(given=terms(centred, variance), show=VarianceAtMost(S, n * v))
def variance_of_sum(proof: Proof) -> Reasons:
    with proof.assuming(within(k, 1, n - 1)):
        cross_term = proof.have(HasMean(Sum(Z(j), j, 1, k) * Z(k + 1), 0), by=[independence])
    return (
        proof.chain(E(S**2))
        .eq(Sum(E(Z(j) ** 2), j, 1, n), by=[variances_add, cross_term])
        .le(n * v, by=[termwise])
        .qed()
    )


@lemma(given=[*terms(centred, variance), v >= 0, t > 0], show=TAIL <= n * v / (n * v + t**2))
def cantelli(proof: Proof) -> Reasons:
    u = n * v / t  # The best shift.
    moments = proof.have(HasMean(S, 0), by=[centred_sum]), variance_of_sum
    second = (
        proof.chain(E((S + u) ** 2))
        .eq(E(S**2) + 2 * u * E(S) + u**2, by=[pointwise, *moments])
        .le(n * v + u**2, by=moments)
        .qed()
    )
    shift = proof.have(u >= 0)
    return (
        proof.chain(TAIL)
        .le(P((S + u) ** 2 >= (t + u) ** 2), by=[pointwise, shift])
        .le(E((S + u) ** 2) / (t + u) ** 2, by=[markov, shift])
        .le((n * v + u**2) / (t + u) ** 2, by=[second, shift])
        .eq(n * v / (n * v + t**2))
        .qed()
    )


@lemma(
    given=[*terms(SubG(Z(j), s)), s > 0, t >= 0],
    show=TAIL <= exp(-(t**2) / (2 * (n * s))),
    name="mean-tail",
)
def subgaussian_sum_tail(proof: Proof) -> Reasons:
    return [proof.have(SubG(S, n * s), by=[subgaussian_series]), subgaussian_tail]


@lemma(
    given=[*terms(centred, low, high), a < b, t >= 0],
    show=TAIL <= exp(-2 * t**2 / (n * (b - a) ** 2)),
)
def hoeffding(proof: Proof) -> Reasons:
    proxy = (b - a) ** 2 / 4
    proof.have(each(j, 1, n, SubG(Z(j), proxy)), by=[hoeffding_lemma(Y=Z(j), a=a, b=b)])
    exponent = proof.have(equal(-(t**2) / (2 * (n * proxy)), -2 * t**2 / (n * (b - a) ** 2)))
    return [subgaussian_sum_tail(s=proxy), exponent]


def bennett_exponent(v: Term, b: Term) -> Term:
    u = b * t / (n * v)
    return -n * v / b**2 * ((1 + u) * log(1 + u) - u)


@lemma(
    given=[*terms(centred, variance, high), v > 0, b > 0, t >= 0],
    show=TAIL <= exp(bennett_exponent(v, b)),
)
def bennett(proof: Proof) -> Reasons:
    u = b * t / (n * v)
    best = log(1 + u) / b
    one = remainder(best * b) / b**2 * v
    sign = proof.have((u >= 0) & (best >= 0))
    proof.have(each(j, 1, n, MgfAtMost(Z(j), best, one)), by=[bennett_lemma(b=b, v=v), sign])
    value = proof.have(equal(exp(best * b), 1 + u), by=[exp_of_log(x=1 + u), sign])
    return [sign, value, chernoff_for_sums(l=best, c=one)]


subgaussian, sub_gamma = SubG(Z(j), s), SubGamma(Z(j), w, c)


@lemma(
    given=[*terms(sub_gamma), w > 0, c >= 0, t >= 0],
    show=TAIL <= exp(-(t**2) / (2 * (n * w + c * t))),
)
def sub_gamma_tail(proof: Proof) -> Reasons:
    rate = t / (n * w + c * t)
    proof.have((rate >= 0) & (c * rate < 1))
    return chernoff_for_sums(l=rate, c=rate**2 / (2 * (1 - c * rate)) * w)


@lemma(
    given=[*terms(sub_gamma), c >= 0, r >= 0, t >= n * w * (r + c * r**2 / 2)],
    show=TAIL <= exp(-n * w * r**2 / 2),
)
def sub_gamma_quantile(proof: Proof) -> Reasons:
    """The Chernoff bound at its best rate, with the deviation as a function of the exponent."""
    best = r / (1 + c * r)
    proof.have((best >= 0) & (c * best < 1))
    return chernoff_for_sums(l=best, c=best**2 / (2 * (1 - c * best)) * w)


_root = sqrt(1 + 2 * c * t / (n * w))


@lemma(
    given=[*terms(sub_gamma), w > 0, c > 0, t >= 0],
    show=TAIL <= exp(-n * w * ((_root - 1) / c) ** 2 / 2),
)
def sharp_sub_gamma_tail(proof: Proof) -> Reasons:
    square = 1 + 2 * c * t / (n * w)
    root = proof.have((_root >= 1) & equal(_root**2, square), by=[root_squared(x=square)])
    return [root, sub_gamma_quantile(c=c)]


@lemma(
    given=[*terms(centred, variance, high), v > 0, b > 0, t >= 0],
    show=TAIL <= exp(-(t**2) / (2 * (n * v + b / 3 * t))),
)
def bernstein(proof: Proof) -> Reasons:
    with proof.assuming(within(j, 1, n)):
        lemma = bernstein_lemma(Y=Z(j)).apply(proof)
    return [lemma, sub_gamma_tail]


@lemma(
    given=[*terms(centred, low, high), a < 0, b >= 0, t >= 0],
    show=TAIL <= exp(bennett_exponent(-a * (b - a), b - a)),
)
def multiplicative_chernoff(proof: Proof) -> Reasons:
    """Bennett's inequality, with the largest variance that the mean and the range allow."""
    with proof.assuming(within(j, 1, n)):
        second = proof.have(
            VarianceAtMost(Z(j), -a * (b - a)), by=[bounded_variance(Y=Z(j), a=a, b=b)]
        )
        below = proof.have(Z(j) <= b - a, by=[high])
    return [second, below, bennett]


@lemma(
    given=[*terms(centred, low, high), a <= 0, b > 0, t >= 0],
    show=TAIL <= exp(-(t**2) / (2 * n * b * (b - a))),
)
def multiplicative_chernoff_below(proof: Proof) -> Reasons:
    """For the shortfall of terms that are not negative, the bound is purely Gaussian."""
    with proof.assuming(within(j, 1, n)):
        light = light_upper_tail(Y=Z(j)).apply(proof)
    spread = b * (b - a)
    exponent = equal(-(t**2) / (2 * (n * spread + 0 * t)), -(t**2) / (2 * n * b * (b - a)))
    return [light, sub_gamma_tail(w=spread, c=0), proof.have(exponent)]


def divergence(q: Term, p: Term) -> Term:
    """Of Bernoulli(q) from Bernoulli(p)."""
    return q * log(q / p) + (1 - q) * log((1 - q) / (1 - p))


_rescaled = [equal(a, -p * (b - a)), equal(t, n * (q - p) * (b - a))]


@lemma(
    given=[*terms(centred, low, high), a < b, p > 0, p <= q, q < 1, *_rescaled],
    show=TAIL <= exp(-n * divergence(q, p)),
)
def kl_chernoff_rescaled(proof: Proof) -> Reasons:
    """Rescaled to [0, 1], the terms have mean p, and the event is that their average reaches q."""
    up, down = log(q / p), log((1 - q) / (1 - p))
    best = (up - down) / (b - a)
    one = best * a - down
    weight, width = -a / (b - a), best * (b - a)
    logs = proof.have((up - down >= 0) & equal(exp(up - down), q * (1 - p) / (p * (1 - q))))
    same = proof.have(equal(weight, p) & equal(width, up - down))
    moment = proof.have(equal(1 - weight + weight * exp(width), (1 - p) / (1 - q)), by=[logs, same])
    inverse = proof.have(equal(log((1 - p) / (1 - q)), -down))
    exponent = proof.have(
        equal(best * a + log(1 - weight + weight * exp(width)), one), by=[moment, inverse]
    )
    worst = two_points_are_worst(Y=Z(j), l=best, a=a, b=b)
    proof.have(each(j, 1, n, MgfAtMost(Z(j), best, one)), by=[worst, exponent])
    return [proof.have(best >= 0, by=[logs]), chernoff_for_sums(l=best, c=one)]


@lemma(
    given=[*terms(centred, low, high), a < 0, t >= 0, t < n * b],
    show=TAIL <= exp(-n * divergence((t / n - a) / (b - a), -a / (b - a))),
)
def kl_chernoff(proof: Proof) -> Reasons:
    return kl_chernoff_rescaled(a=a, b=b)


PLAIN_TAIL_BOUNDS = (markov_tail, cantelli, hoeffding, subgaussian_sum_tail)  # Tried first.
TAIL_BOUNDS = (
    *PLAIN_TAIL_BOUNDS,
    bernstein,
    bennett,
    multiplicative_chernoff,
    multiplicative_chernoff_below,
    kl_chernoff,
    sub_gamma_tail,
    sharp_sub_gamma_tail,
)
