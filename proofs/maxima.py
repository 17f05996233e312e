"""The expected maximum of subgaussian variables, which need not be independent."""

from bounds.logic.writing import *

from .elementary import exp_above_tangent, exp_of_log, exp_of_sum
from .subgaussian import subgaussian_rewritten

(Z,) = randoms("Z", arity=1)
X = source("X")
l, v, sigma = reals("l v sigma")
j, k, n = integers("j k n")

M = Greatest(Z(j), j, 1, n)
_terms = [n >= 1, each(j, 1, n, SubG(Z(j), v))]


@lemma(given=[*_terms, l > 0], show=l * E(M) <= log(n) + l**2 * v / 2)
def soft_maximum(proof: Proof) -> Reasons:
    """In place of Jensen's inequality: exp lies above its tangent at the bound."""
    bound, total = log(n) + l**2 * v / 2, Sum(exp(l * Z(j)), j, 1, n)
    signs = proof.have(each(j, 1, n, exp(l * Z(j)) >= 0))
    with proof.assuming(within(k, 1, n)):
        term = sum_exceeds_term(f=lambda j: exp(l * Z(j)), low=1, high=n, chosen=k)
        at_term = proof.have(implies(equal(Z(k), M), exp(l * M) <= total), by=[term, signs])
        below = greatest_exceeds_terms(f=Z, low=1, last=n)
        short = proof.have(implies(exp(l * M) > total, Z(k) < M), by=[at_term, below])
    all_short = proof.have(implies(exp(l * M) > total, each(k, 1, n, Z(k) < M)), by=[short])
    soft = proof.have(exp(l * M) <= total, by=[all_short, greatest_is_attained(f=Z, low=1, last=n)])
    factored = exp_of_sum(z=bound, x=log(n), y=l**2 * v / 2), exp_of_log(x=n)
    return (
        proof.chain(exp(bound) * (1 + l * E(M) - bound))
        .le(E(total), by=[pointwise, exp_above_tangent(x=bound, y=l * M), soft])
        .eq(Sum(E(exp(l * Z(j))), j, 1, n), by=[linearity])
        .le(n * exp(l**2 * v / 2), by=[termwise])
        .eq(exp(bound), by=factored)
        .qed()
    )


@lemma(given=[*_terms, v > 0], show=L1(M) & (E(M) <= sqrt(2 * v * log(n))))
def subgaussian_maximum(proof: Proof) -> Reasons:
    bound = sqrt(2 * v * log(n))
    with proof.assuming(equal(n, 1)):
        only = proof.have(equal(E(M), E(Z(1))), by=[pointwise(unfolding)])
        one = proof.have(E(M) <= bound, by=[only, equal(E(Z(1)), 0)])
    with proof.assuming(n >= 2):
        root = proof.have((bound > 0) & equal(bound**2, 2 * v * log(n)))
        many = proof.have(E(M) <= bound, by=[root, soft_maximum(l=bound / v, v=v)])
    return [one, many]


@theorem(
    "subgaussian-maximum",
    given=["X ~ SubGaussian(0, sigma)", "n in Integers", "n >= 1"],
    show="E(maximum(X, n)) <= sqrt(2*sigma^2*log(n))",
)
def subgaussian_maximum_theorem(proof: Proof) -> Reasons:
    """The largest of many subgaussian variables grows only as the root of a logarithm."""
    proof.have(ForAll(j, SubG(X(j), sigma**2)), by=[subgaussian_rewritten(W=X(j) - 0, w=sigma**2)])
    return subgaussian_maximum(v=sigma**2)
