"""Subgaussian variables: their tails and variance, and closure under multiples and sums.

`SubG(Y, v)` carries the square v of the usual constant sigma.
"""

from bounds.logic.writing import *

from .chernoff import chernoff, mgf_centred, mgf_of_series, mgf_of_sum, mgf_rewritten
from .elementary import cosh_above_parabola, exp_below_hyperbola

Y, W = randoms("Y W")
(Z,) = randoms("Z", arity=1)
X, X_1, X_2 = source("X"), source("X_1"), source("X_2")
l, c, v, w, eps, mu, sigma, sigma_1, sigma_2 = reals("l c v w eps mu sigma sigma_1 sigma_2")
j, n = integers("j n")


@lemma(given=[SubG(W, w), equal(Y, W), w <= v], show=SubG(Y, v))
def subgaussian_rewritten(proof: Proof) -> Reasons:
    """The same variable written another way, with a constant that is no smaller."""
    centred = proof.have(equal(E(Y), E(W)), by=[pointwise])
    bound = ForAll(l, MgfAtMost(Y, l, l**2 * v / 2))
    return [centred, proof.have(bound, by=[mgf_rewritten(t=l, d=l**2 * w / 2)])]


@lemma(given=[SubG(Y, v), v > 0, eps >= 0], show=P(Y >= eps) <= exp(-(eps**2) / (2 * v)))
def subgaussian_tail(proof: Proof) -> Reasons:
    best = eps / v  # Minimises l**2 * v / 2 - l * eps.
    exponent = proof.have(equal(best**2 * v / 2 - best * eps, -(eps**2) / (2 * v)))
    return (
        proof.chain(P(Y >= eps))
        .le(exp(best**2 * v / 2 - best * eps), by=[chernoff(l=best, c=best**2 * v / 2)])
        .eq(exp(-(eps**2) / (2 * v)), by=[exponent])
        .qed()
    )


@theorem(
    "subgaussian-tail",
    given=["X ~ SubGaussian(0, sigma)", "eps >= 0"],
    show="P(X >= eps) <= exp(-eps^2/(2*sigma^2))",
)
def subgaussian_tail_theorem(proof: Proof) -> Reasons:
    """A subgaussian variable exceeds a level with exponentially small probability."""
    proof.have(SubG(X(1), sigma**2), by=[subgaussian_rewritten(W=X(1) - 0, w=sigma**2)])
    return subgaussian_tail


@lemma(given=[SubG(Y, v), v >= 0], show=L1(Y**2) & (E(Y**2) <= v))
def subgaussian_variance(proof: Proof) -> Reasons:
    with proof.assuming(l > 0):
        cosh = proof.have(
            2 + (l * Y) ** 2 <= exp(l * Y) + exp(-l * Y), by=[cosh_above_parabola(x=l * Y)]
        )
        proof.have(Y**2 <= (exp(l * Y) + exp(-l * Y)) / l**2, by=[cosh])
        exists = proof.have(L1(Y**2))
        at_each_rate = (
            proof.chain(2 + l**2 * E(Y**2))
            .le(E(exp(l * Y)) + E(exp(-l * Y)), by=[pointwise, cosh])
            .le(2 * exp(l**2 * v / 2))
            .qed()
        )
    exists = proof.at(proof.have(ForAll(l, implies(l > 0, L1(Y**2))), by=[exists]), 1)
    each_rate = proof.have(ForAll(l, implies(l > 0, at_each_rate.conclusion)), by=[at_each_rate])
    # In place of the limit l -> 0: were the variance larger, this rate would be small enough.
    with proof.assuming(E(Y**2) > v):
        small = sqrt(2 * (E(Y**2) - v)) / E(Y**2)
        size = proof.have((small > 0) & equal(small**2, 2 * (E(Y**2) - v) / E(Y**2) ** 2))
        growth = exp_below_hyperbola(x=small**2 * v / 2)
        absurd = proof.have(E(Y**2) <= v, by=[proof.at(each_rate, small), size, growth])
    return [exists, absurd]


@theorem("subgaussian-variance", given=["X ~ SubGaussian(mu, sigma)"], show="Var(X) <= sigma^2")
def subgaussian_variance_theorem(proof: Proof) -> Reasons:
    """The subgaussian constant is at least the standard deviation."""
    proof.have(equal((X(1) - E(X(1))) ** 2, (X(1) - mu) ** 2))
    return subgaussian_variance(Y=X(1) - mu, v=sigma**2)


@lemma(given=[SubG(Y, v)], show=SubG(c * Y, c**2 * v))
def subgaussian_scale(proof: Proof) -> Reasons:
    centred = proof.have(HasMean(c * Y, 0), by=[linearity])
    bound = ForAll(l, MgfAtMost(c * Y, l, l**2 * (c**2 * v) / 2))
    return [centred, proof.have(bound, by=[mgf_rewritten(W=Y, t=l * c, d=(l * c) ** 2 * v / 2)])]


@theorem(
    "subgaussian-scale",
    given=["X ~ SubGaussian(0, sigma)"],
    show="E(c*X) = 0 and E(exp(lambda*(c*X))) <= exp(lambda^2*(abs(c)*sigma)^2/2)",
)
def subgaussian_scale_theorem(proof: Proof) -> Reasons:
    """A multiple of a subgaussian variable is subgaussian, with its constant scaled alike."""
    scaled = subgaussian_scale(Y=X(1) - 0, v=sigma**2)
    same = subgaussian_rewritten(W=c * (X(1) - 0), w=c**2 * sigma**2)
    return proof.have(SubG(c * X(1), (Abs(c) * sigma) ** 2), by=[scaled, same])


@lemma(given=[SubG(Y, v), SubG(W, w), Indep(Y, W)], show=SubG(Y + W, v + w))
def subgaussian_sum(proof: Proof) -> Reasons:
    centred = proof.have(HasMean(Y + W, 0), by=[linearity])
    first, second = l**2 * v / 2, l**2 * w / 2
    bound = proof.have(
        ForAll(l, MgfAtMost(Y + W, l, l**2 * (v + w) / 2)),
        by=[mgf_of_sum(c=first, d=second), mgf_rewritten(W=Y + W, t=l, d=first + second)],
    )
    return [centred, bound]


@theorem(
    "subgaussian-sum",
    given=["X_1 ~ SubGaussian(0, sigma_1)", "X_2 ~ SubGaussian(0, sigma_2)"],
    show="E(X_1 + X_2) = 0"
    " and E(exp(lambda*(X_1 + X_2))) <= exp(lambda^2*(sigma_1^2 + sigma_2^2)/2)",
)
def subgaussian_sum_theorem(proof: Proof) -> Reasons:
    """The squared constants of independent subgaussian variables add."""
    first, second, both = X_1(1) - 0, X_2(1) - 0, sigma_1**2 + sigma_2**2
    added = subgaussian_sum(Y=first, W=second, v=sigma_1**2, w=sigma_2**2)
    same = subgaussian_rewritten(W=first + second, w=both)
    return proof.have(SubG(X_1(1) + X_2(1), both), by=[added, same])


@lemma(
    given=[n >= 1, Independent(Z, n), each(j, 1, n, SubG(Z(j), v))],
    show=SubG(Sum(Z(j), j, 1, n), n * v),
)
def subgaussian_series(proof: Proof) -> Reasons:
    total = Sum(Z(j), j, 1, n)
    centred = (
        proof.chain(E(total)).eq(Sum(E(Z(j)), j, 1, n), by=[linearity]).eq(0, by=[termwise]).qed()
    )
    one = l**2 * v / 2
    bound = proof.have(
        ForAll(l, MgfAtMost(total, l, l**2 * (n * v) / 2)),
        by=[mgf_of_series(c=one), mgf_rewritten(W=total, t=l, d=n * one)],
    )
    return [centred, bound]


@lemma(
    given=[HasMean(Y, mu), ForAll(l, HasMean(exp(l * Y), exp(l * mu + l**2 * v / 2)))],
    show=SubG(Y - mu, v),
)
def gaussian_subgaussian(proof: Proof) -> Reasons:
    centred = proof.have(HasMean(Y - mu, 0), by=[linearity])
    return [centred, proof.have(ForAll(l, MgfAtMost(Y - mu, l, l**2 * v / 2)), by=[mgf_centred])]


@theorem(
    "gaussian-subgaussian",
    given=["X ~ Normal(mu, sigma)"],
    show="E(exp(lambda*(X - mu))) <= exp(lambda^2*sigma^2/2)",
)
def gaussian_subgaussian_theorem(proof: Proof) -> Reasons:
    """A Gaussian variable, centred, is subgaussian with its standard deviation as constant."""
    return proof.have(SubG(X(1) - mu, sigma**2), by=[gaussian_subgaussian])


heavier_than_gaussian = erratum(
    "subgaussian-tails-are-gaussian",
    given=["X ~ SubGaussian(0, 1)", "eps > 0"],
    show="P(X >= eps) <= 1 - Phi(eps)",
    note="A subgaussian tail obeys the same exponential bound as the Gaussian's,"
    " but can be heavier: a fair sign reaches 1 half the time.",
    corrected_by="subgaussian-tail",
)
