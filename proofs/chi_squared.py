"""Both tails of a chi-squared variable, from its moment generating function."""

from fractions import Fraction

from bounds.logic.writing import *

from .chernoff import mgf_centred, mgf_rewritten
from .elementary import exp_increases, log_above_geometric, log_above_parabola, root_squared
from .tails import sub_gamma_quantile

(Y,) = randoms("Y")
X = source("X")
k, l, x = reals("k l x")
(j,) = integers("j")


def cumulant(l: Term) -> Term:
    return -k / 2 * log(1 - 2 * l)


_chi_squared = [
    k > 0,
    ForAll(l, implies(l < Fraction(1, 2), HasMean(exp(l * Y), exp(cumulant(l))))),
]


@lemma(given=_chi_squared, show=SubGamma(Y - k, 2 * k, 2))
def chi_squared_above(proof: Proof) -> Reasons:
    with proof.assuming(l >= 0, 2 * l < 1):
        exponent = l**2 / (2 * (1 - 2 * l)) * (2 * k)
        smaller = proof.have(cumulant(l) <= l * k + exponent, by=[log_above_geometric(x=2 * l)])
        moment = proof.have(
            MgfAtMost(Y, l, l * k + exponent),
            by=[smaller, exp_increases(x=cumulant(l), y=l * k + exponent)],
        )
        return proof.have(MgfAtMost(Y - k, l, exponent), by=[moment, mgf_centred])


@lemma(given=_chi_squared, show=SubGamma(k - Y, 2 * k, 0))
def chi_squared_below(proof: Proof) -> Reasons:
    with proof.assuming(l >= 0, 0 * l < 1):
        exponent = l**2 / (2 * (1 - 0 * l)) * (2 * k)
        smaller = proof.have(cumulant(-l) <= -l * k + exponent, by=[log_above_parabola(x=2 * l)])
        proof.have(
            MgfAtMost(Y, -l, -l * k + exponent),
            by=[smaller, exp_increases(x=cumulant(-l), y=-l * k + exponent)],
        )
        proof.have(MgfAtMost(Y - k, -l, exponent), by=[mgf_centred])
        mirrored = mgf_rewritten(W=Y - k, t=-l, d=exponent)
        return proof.have(MgfAtMost(k - Y, l, exponent), by=[mirrored])


@theorem(
    "chi-squared-tails",
    given=["X ~ ChiSquared(k)", "x >= 0"],
    show="P(X - k >= 2*sqrt(k*x) + 2*x) <= exp(-x) and P(k - X >= 2*sqrt(k*x)) <= exp(-x)",
)
def chi_squared_tails(proof: Proof) -> Reasons:
    """The bounds of Laurent and Massart."""
    r = sqrt(k * x) / k
    root = proof.have((r >= 0) & equal(k * r**2, x), by=[root_squared(x=k * x)])
    exponent = proof.have(equal(-1 * (2 * k) * r**2 / 2, -x), by=[root])

    def side(deviation: Term, scale: int, t: Term, moments: Lemma) -> Theorem:
        proof.have(SubGamma(deviation, 2 * k, scale), by=[moments(Y=X(1)).apply(proof)])
        tail = sub_gamma_quantile(Z=lambda _: deviation, w=2 * k, c=scale, r=r)
        return (
            proof.chain(P(deviation >= t))
            .le(P(Sum(deviation, j, 1, 1) >= t), by=[pointwise(unfolding)])
            .le(exp(-x), by=[tail, root, exponent])
            .qed()
        )

    return [
        side(X(1) - k, 2, 2 * sqrt(k * x) + 2 * x, chi_squared_above),
        side(k - X(1), 0, 2 * sqrt(k * x), chi_squared_below),
    ]
