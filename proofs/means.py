"""The mean of independent subgaussian samples: its tails, and a confidence interval."""

from bounds.logic.writing import *

from .subgaussian import (
    subgaussian_rewritten,
    subgaussian_scale,
    subgaussian_series,
    subgaussian_tail,
)

(Y,) = randoms("Y")
(Z,) = randoms("Z", arity=1)
X = source("X")
mu, sigma, v, eps, delta = reals("mu sigma v eps delta")
j, n = integers("j n")

_samples = [n >= 1, Independent(lambda j: Z(j) - mu, n), each(j, 1, n, SubG(Z(j) - mu, v))]
_tail = exp(-n * eps**2 / (2 * v))


@lemma(given=_samples, show=SubG(Mean(Z, n) - mu, v / n))
def subgaussian_mean(proof: Proof) -> Reasons:
    errors = Sum(Z(j) - mu, j, 1, n)
    proof.have(SubG(errors, n * v), by=[subgaussian_series])
    scaled = proof.have(SubG(1 / n * errors, (1 / n) ** 2 * (n * v)), by=[subgaussian_scale])
    shift = proof.have(equal(errors, Sum(Z(j), j, 1, n) - n * mu), by=[termwise])
    return [scaled, shift, subgaussian_rewritten(W=1 / n * errors, w=(1 / n) ** 2 * (n * v))]


@lemma(given=[SubG(Y, v), v > 0, eps >= 0], show=P(Y <= -eps) <= exp(-(eps**2) / (2 * v)))
def subgaussian_lower_tail(proof: Proof) -> Reasons:
    mirrored = subgaussian_scale(c=-1), subgaussian_rewritten(W=-1 * Y, w=Number(-1) ** 2 * v)
    proof.have(SubG(-Y, v), by=mirrored)
    return (
        proof.chain(P(Y <= -eps))
        .le(P(-Y >= eps), by=[pointwise])
        .le(exp(-(eps**2) / (2 * v)), by=[subgaussian_tail])
        .qed()
    )


@lemma(
    given=[*_samples, v > 0, eps >= 0],
    show=all_of(
        [
            P(Mean(Z, n) >= mu + eps) <= _tail,
            P(Mean(Z, n) <= mu - eps) <= _tail,
            P(Abs(Mean(Z, n) - mu) >= eps) <= 2 * _tail,
        ]
    ),
)
def mean_tail(proof: Proof) -> Reasons:
    error = Mean(Z, n) - mu
    proof.have(SubG(error, v / n), by=[subgaussian_mean])
    exponent = proof.have(equal(-(eps**2) / (2 * (v / n)), -n * eps**2 / (2 * v)))
    high, low = Mean(Z, n) >= mu + eps, Mean(Z, n) <= mu - eps
    above = (
        proof.chain(P(high))
        .le(P(error >= eps), by=[pointwise])
        .le(_tail, by=[subgaussian_tail, exponent])
        .qed()
    )
    below = (
        proof.chain(P(low))
        .le(P(error <= -eps), by=[pointwise])
        .le(_tail, by=[subgaussian_lower_tail, exponent])
        .qed()
    )
    either = proof.have(P(Abs(error) >= eps) <= P(high) + P(low), by=[pointwise])
    return [above, below, either]


_SAMPLES = ["X ~ SubGaussian(mu, sigma)", "n in Integers", "n >= 1"]


@theorem(
    "mean-tail",
    given=[*_SAMPLES, "eps >= 0"],
    show="P(mean(X, n) >= mu + eps) <= exp(-n*eps^2/(2*sigma^2))"
    " and P(mean(X, n) <= mu - eps) <= exp(-n*eps^2/(2*sigma^2))"
    " and P(abs(mean(X, n) - mu) >= eps) <= 2*exp(-n*eps^2/(2*sigma^2))",
)
def mean_tail_theorem(proof: Proof) -> Reasons:
    """A mean strays with a probability exponentially small in the number of samples."""
    return mean_tail(Z=X, v=sigma**2)


@theorem(
    "confidence-interval",
    given=[*_SAMPLES, "0 < delta < 1"],
    show="P(abs(mean(X, n) - mu) <= sqrt(2*sigma^2*log(2/delta)/n)) >= 1 - delta",
)
def confidence_interval(proof: Proof) -> Reasons:
    """If the number of samples is fixed in advance, this interval covers the true mean."""
    error, width = Abs(Mean(X, n) - mu), sqrt(2 * sigma**2 * log(2 / delta) / n)
    return (
        proof.chain(P(error <= width))
        .ge(1 - P(error >= width), by=[pointwise])
        .ge(1 - 2 * exp(-n * width**2 / (2 * sigma**2)), by=[mean_tail(Z=X, v=sigma**2, eps=width)])
        .eq(1 - delta)
        .qed()
    )
