"""The tail bounds of the library in the forms that a first course gives them."""

from bounds.logic.writing import *

from . import tails

X = source("X")
a, b, mu, sigma, eps, p, q, u = reals("a b mu sigma eps p q u")
j, n = integers("j n")

_SAMPLES = ["n in Integers", "n >= 1"]
average, total = Mean(X, n), Sum(X(j), j, 1, n)


def centre(proof: Proof, mean: Term, low: Term | int, high: Term | int) -> list[Theorem]:
    """The range and the mean of the deviations either way, and what they add up to."""
    up, down = X(j) - mean, mean - X(j)
    ranges = within(up, low - mean, high - mean) & within(down, mean - high, mean - low)
    proof.have(ForAll(j, ranges), by=[within(X(j), low, high)])
    proof.have(ForAll(j, HasMean(up, 0) & HasMean(down, 0)), by=[linearity])
    return [
        proof.have(equal(Sum(up, j, 1, n), total - n * mean), by=[termwise]),
        proof.have(equal(Sum(down, j, 1, n), n * mean - total), by=[termwise]),
    ]


def above(mean: Term, t: Term) -> Term:
    return P(Sum(X(j) - mean, j, 1, n) >= t)


def below(mean: Term, t: Term) -> Term:
    return P(Sum(mean - X(j), j, 1, n) >= t)


@theorem(
    "cantelli",
    given=["X ~ FiniteVariance(mu, sigma)", "eps > 0"],
    show="P(X - mu >= eps) <= sigma^2/(sigma^2 + eps^2)",
)
def cantelli(proof: Proof) -> Reasons:
    """Chebyshev's inequality for one side, which never exceeds 1."""
    proof.have(ForAll(j, HasMean(X(j) - mu, 0)), by=[linearity])
    return (
        proof.chain(P(X(1) - mu >= eps))
        .le(P(Sum(X(j) - mu, j, 1, 1) >= eps), by=[pointwise(unfolding)])
        .le(sigma**2 / (sigma**2 + eps**2), by=[tails.cantelli(v=sigma**2)])
        .qed()
    )


@theorem(
    "hoeffding",
    given=["a < b", "X ~ Bounded(a, b, mu)", *_SAMPLES, "eps >= 0"],
    show="P(mean(X, n) >= mu + eps) <= exp(-2*n*eps^2/(b - a)^2)",
)
def hoeffding(proof: Proof) -> Reasons:
    """The mean of bounded samples strays with exponentially small probability."""
    sums = centre(proof, mu, a, b)
    return (
        proof.chain(P(average >= mu + eps))
        .le(above(mu, n * eps), by=[pointwise, *sums])
        .le(exp(-2 * n * eps**2 / (b - a) ** 2), by=[tails.hoeffding(a=a - mu, b=b - mu)])
        .qed()
    )


_SMALL_VARIANCE = ["mu < b", "sigma > 0", "X ~ Bounded(a, b, mu, sigma)", *_SAMPLES, "eps >= 0"]


def _spread(proof: Proof) -> list[Theorem]:
    proof.have(ForAll(j, VarianceAtMost(X(j) - mu, sigma**2)))
    return centre(proof, mu, a, b)


@theorem(
    "bennett",
    given=[*_SMALL_VARIANCE, "u = (b - mu)*eps/sigma^2"],
    show="P(mean(X, n) >= mu + eps) <= exp(-n*sigma^2/(b - mu)^2*((1 + u)*log(1 + u) - u))",
)
def bennett(proof: Proof) -> Reasons:
    """For terms bounded above, a small variance gives a tail like Poisson's."""
    sums, ratio = _spread(proof), (b - mu) * eps / sigma**2
    return (
        proof.chain(P(average >= mu + eps))
        .le(above(mu, n * eps), by=[pointwise, *sums])
        .le(
            exp(-n * sigma**2 / (b - mu) ** 2 * ((1 + ratio) * log(1 + ratio) - ratio)),
            by=[
                tails.bennett(v=sigma**2, b=b - mu),
                equal((b - mu) * (n * eps) / (n * sigma**2), ratio),
            ],
        )
        .qed()
    )


@theorem(
    "bernstein",
    given=_SMALL_VARIANCE,
    show="P(mean(X, n) >= mu + eps) <= exp(-n*eps^2/(2*(sigma^2 + (b - mu)*eps/3)))",
)
def bernstein(proof: Proof) -> Reasons:
    """Gaussian with the true variance for small deviations, and exponential for large ones."""
    sums = _spread(proof)
    bound = exp(-n * eps**2 / (2 * (sigma**2 + (b - mu) * eps / 3)))
    return (
        proof.chain(P(average >= mu + eps))
        .le(above(mu, n * eps), by=[pointwise, *sums])
        .le(bound, by=[tails.bernstein(v=sigma**2, b=b - mu)])
        .qed()
    )


_UNIT = ["0 < p < 1", "X ~ Bounded(0, 1, p)", *_SAMPLES]


@theorem(
    "multiplicative-chernoff",
    given=[*_UNIT, "u >= 0"],
    show="P(total(X, n) >= (1 + u)*n*p) <= exp(-n*p*((1 + u)*log(1 + u) - u))"
    " and P(total(X, n) <= (1 - u)*n*p) <= exp(-n*p*u^2/2)",
)
def multiplicative_chernoff(proof: Proof) -> Reasons:
    """A sum of terms in [0, 1] misses its mean by a given share rarely, if that mean is large."""
    sums = centre(proof, p, 0, 1)
    t, width = u * n * p, 1 - p - (0 - p)
    share = equal(width * t / (n * (-(0 - p) * width)), u)
    return [
        proof.chain(P(total >= (1 + u) * n * p))
        .le(above(p, t), by=[pointwise, *sums])
        .le(
            exp(-n * p * ((1 + u) * log(1 + u) - u)),
            by=[tails.multiplicative_chernoff(a=0 - p, b=1 - p), share],
        )
        .qed(),
        proof.chain(P(total <= (1 - u) * n * p))
        .le(below(p, t), by=[pointwise, *sums])
        .le(exp(-n * p * u**2 / 2), by=[tails.multiplicative_chernoff_below(a=p - 1, b=p - 0)])
        .qed(),
    ]


@theorem(
    "kl-chernoff",
    given=[*_UNIT, "0 < q < 1", "D = q*log(q/p) + (1 - q)*log((1 - q)/(1 - p))"],
    show="(q < p or P(mean(X, n) >= q) <= exp(-n*D))"
    " and (q > p or P(mean(X, n) <= q) <= exp(-n*D))",
)
def kl_chernoff(proof: Proof) -> Reasons:
    """For terms in [0, 1], the exponent is the divergence between two Bernoulli laws."""
    sums = centre(proof, p, 0, 1)
    bound = exp(-n * tails.divergence(q, p))
    with proof.assuming(q >= p):
        upper = (
            proof.chain(P(average >= q))
            .le(above(p, n * (q - p)), by=[pointwise, *sums])
            .le(bound, by=[tails.kl_chernoff_rescaled(a=0 - p, b=1 - p, p=p, q=q)])
            .qed()
        )
    with proof.assuming(q <= p):
        mirrored = tails.kl_chernoff_rescaled(a=p - 1, b=p - 0, p=1 - p, q=1 - q)
        lower = (
            proof.chain(P(average <= q))
            .le(below(p, n * (p - q)), by=[pointwise, *sums])
            .le(bound, by=[mirrored])
            .qed()
        )
    return [upper, lower]
