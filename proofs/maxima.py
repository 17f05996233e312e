"""The expected maximum of subgaussian variables, which need not be independent."""

from bounds.logic.trusted import kernel
from bounds.logic.writing import *

from .elementary import exp_above_tangent, exp_of_log, exp_of_sum, root_squared
from .subgaussian import subgaussian_rewritten

(Z,) = randoms("Z", arity=1)
X = source("X")
l, v, sigma = reals("l v sigma")
j, k, n = integers("j k n")

M = Greatest(Z(j), j, 1, n)
_terms = [n >= 1, each(j, 1, n, SubG(Z(j), v))]


@lemma(given=[n >= 1], show=exp(l * M) <= Sum(exp(l * Z(j)), j, 1, n))
def _below_the_sum(proof: Proof) -> Reasons:
    total = Sum(exp(l * Z(j)), j, 1, n)
    signs = proof.have(each(j, 1, n, exp(l * Z(j)) >= 0))
    with proof.assuming(within(k, 1, n)):
        term = sum_exceeds_term(f=lambda j: exp(l * Z(j)), low=1, high=n, chosen=k)
        at_term = proof.have(implies(equal(Z(k), M), exp(l * M) <= total), by=[term, signs])
        below = greatest_exceeds_terms(f=Z, low=1, last=n)
        short = proof.have(implies(exp(l * M) > total, Z(k) < M), by=[at_term, below])
    all_short = proof.have(implies(exp(l * M) > total, each(k, 1, n, Z(k) < M)), by=[short])
    return [all_short, greatest_is_attained(f=Z, low=1, last=n)]


a, c, mu = reals("a c mu")
_tilted = exp(l * Z(j))


def _tilts(bound: Term) -> Term:
    return each(j, 1, n, L1(_tilted) & (E(_tilted) <= bound))


@lemma(given=[n >= 1, a > 0, L1(M), _tilts(a * exp(c))], show=l * E(M) <= log(a * n) + c)
def soft_maximum(proof: Proof) -> Reasons:
    """In place of Jensen's inequality: exp lies above its tangent at the bound."""
    bound, total = log(a * n) + c, Sum(_tilted, j, 1, n)
    below: list[Reason] = [exp_above_tangent(x=bound, y=l * M), _below_the_sum().apply(proof)]
    return (
        proof.chain(exp(bound) * (1 + l * E(M) - bound))
        .le(E(total), by=[pointwise, *below])
        .eq(Sum(E(_tilted), j, 1, n), by=[linearity])
        .le(n * (a * exp(c)), by=[termwise])
        .eq(exp(bound), by=[exp_of_sum(z=bound, x=log(a * n), y=c), exp_of_log(x=a * n)])
        .qed()
    )


_exponent = l * mu + l**2 * v / 2


@lemma(
    given=[n >= 1, v > 0, a >= 1, L1(M), ForAll(l, implies(l > 0, _tilts(a * exp(_exponent))))],
    show=E(M) <= mu + sqrt(2 * v * log(a * n)),
)
def finite_class(proof: Proof) -> Reasons:
    """Massart's lemma. An absolute value counts as two terms, for which a is 2."""
    with proof.assuming(l > 0):
        soft = soft_maximum(c=_exponent).apply(proof)
    every = proof.have(ForAll(l, implies(l > 0, soft.conclusion)), by=[soft])
    best = kernel.specialize(every.conclusion, (E(M) - mu) / v)
    root = root_squared(x=2 * v * log(a * n)).apply(proof)
    return [every, best, root, proof.have(log(a * n) >= 0)]


@lemma(given=[*_terms, v > 0], show=L1(M) & (E(M) <= sqrt(2 * v * log(n))))
def subgaussian_maximum(proof: Proof) -> Reasons:
    with proof.assuming(l > 0, within(j, 1, n)):
        mgf = proof.have(MgfAtMost(Z(j), l, l**2 * v / 2))
        same = proof.have(L1(_tilted) & (E(_tilted) <= 1 * exp(l * 0 + l**2 * v / 2)), by=[mgf])
    return finite_class(a=1, mu=0).apply(proof, [same])


@theorem(
    "subgaussian-maximum",
    given=["X ~ SubGaussian(0, sigma)", "n in Integers", "n >= 1"],
    show="E(maximum(X, n)) <= sqrt(2*sigma^2*log(n))",
)
def subgaussian_maximum_theorem(proof: Proof) -> Reasons:
    """The largest of many subgaussian variables grows only as the root of a logarithm."""
    proof.have(ForAll(j, SubG(X(j), sigma**2)), by=[subgaussian_rewritten(W=X(j) - 0, w=sigma**2)])
    return subgaussian_maximum(v=sigma**2)
