"""Bounded variables: what their range says about their variance and their exponential moments."""

from bounds.logic.writing import *

from .chernoff import mgf_rewritten
from .elementary import (
    exp_above_line,
    exp_above_parabola,
    exp_above_tangent,
    exp_below_parabola,
    exp_increases,
    exp_of_log,
    exp_of_sum,
    remainder,
    remainder_below_geometric,
    remainder_ratio_increases,
    two_point_bound,
)
from .subgaussian import subgaussian_rewritten

(Y,) = randoms("Y")
X = source("X")
a, b, c, l, v, mu = reals("a b c l v mu")

_centred_in_range = [HasMean(Y, 0), Y >= a, Y <= b]


@lemma(given=_centred_in_range, show=VarianceAtMost(Y, -a * b))
def bounded_variance(proof: Proof) -> Reasons:
    """The Bhatia-Davis inequality."""
    return proof.have(E(Y**2) <= (a + b) * E(Y) - a * b, by=[pointwise])


weight, width = -a / (b - a), l * (b - a)
two_point_mgf = 1 - weight + weight * exp(width)


@lemma(given=[*_centred_in_range, a < b], show=MgfAtMost(Y, l, l * a + log(two_point_mgf)))
def two_points_are_worst(proof: Proof) -> Reasons:
    """By convexity, no law on [a, b] has larger exponential moments than that on its two ends."""
    low, high = exp(l * a), exp(l * b)
    tangents = [exp_above_tangent(x=l * Y, y=l * end) for end in (a, b)]
    weighted = [
        proof.have(
            share * (exp(l * Y) * (1 + l * end - l * Y)) <= share * exp(l * end), by=tangents
        )
        for share, end in ((b - Y, a), (Y - a, b))
    ]
    chord = proof.have(
        (b - a) * E(exp(l * Y)) <= b * low - a * high + (high - low) * E(Y),
        by=[
            pointwise,
            *weighted,
            proof.have(
                exp(l * Y) <= low + high,
                by=[exp_increases(x=l * Y, y=l * a), exp_increases(x=l * Y, y=l * b)],
            ),
        ],
    )
    ends = [proof.have(order, by=[pointwise]) for order in (E(Y) >= a, E(Y) <= b)]
    positive = proof.have(two_point_mgf > 0, by=ends)
    factored = exp_of_sum(z=l * a + log(two_point_mgf), x=l * a, y=log(two_point_mgf))
    return (
        proof.chain(E(exp(l * Y)))
        .le((b * low - a * high) / (b - a), by=[chord])
        .eq(low * two_point_mgf, by=[exp_of_sum(z=l * b, x=l * a, y=width)])
        .eq(exp(l * a + log(two_point_mgf)), by=[factored, exp_of_log(x=two_point_mgf), positive])
        .qed()
    )


@lemma(given=_centred_in_range, show=SubG(Y, (b - a) ** 2 / 4))
def hoeffding_lemma(proof: Proof) -> Reasons:
    exponent = l**2 * ((b - a) ** 2 / 4) / 2
    ends = [proof.have(order, by=[pointwise]) for order in (E(Y) >= a, E(Y) <= b)]
    with proof.assuming(a < b):
        worst = l * a + log(two_point_mgf)
        share = proof.have(within(weight, 0, 1), by=ends)
        calculus = (
            proof.chain(worst)
            .le(
                l * a + (weight * width + width**2 / 8),
                by=[two_point_bound(p=weight, x=width), share],
            )
            .eq(exponent)
            .qed()
        )
        spread = proof.have(
            MgfAtMost(Y, l, exponent),
            by=[calculus, two_points_are_worst, mgf_rewritten(W=Y, t=l, d=worst)],
        )
    with proof.assuming(a >= b):
        constant = proof.have(equal(l * Y, 0) & equal(exponent, 0), by=ends)
        point = proof.have(equal(E(exp(l * Y)), exp(exponent)), by=[pointwise, constant])
        point = proof.have(MgfAtMost(Y, l, exponent), by=[point])
    return [spread, point]


@theorem(
    "hoeffding-lemma",
    given=["X ~ Bounded(a, b, mu)"],
    show="E(exp(lambda*(X - mu))) <= exp(lambda^2*((b - a)/2)^2/2)",
)
def hoeffding_lemma_theorem(proof: Proof) -> Reasons:
    """A variable in [a, b], centred, is subgaussian with half the width as its constant."""
    proof.have(HasMean(X(1) - mu, 0), by=[linearity])
    centred = hoeffding_lemma(Y=X(1) - mu, a=a - mu, b=b - mu)
    same = subgaussian_rewritten(W=X(1) - mu, w=(b - mu - (a - mu)) ** 2 / 4)
    return proof.have(SubG(X(1) - mu, ((b - a) / 2) ** 2), by=[within(X(1), a, b), centred, same])


@lemma(
    given=[HasMean(Y, 0), VarianceAtMost(Y, v), c >= 0, remainder(l * Y) <= c * Y**2],
    show=MgfAtMost(Y, l, c * v),
)
def mgf_from_variance(proof: Proof) -> Reasons:
    return (
        proof.chain(E(exp(l * Y)))
        .le(1 + l * E(Y) + c * E(Y**2), by=[pointwise])
        .le(1 + c * v)
        .le(exp(c * v), by=[exp_above_line(x=c * v)])
        .qed()
    )


_below_b = [HasMean(Y, 0), VarianceAtMost(Y, v), Y <= b, b > 0]


@lemma(given=[*_below_b, l >= 0], show=MgfAtMost(Y, l, remainder(l * b) / b**2 * v))
def bennett_lemma(proof: Proof) -> Reasons:
    ratio = remainder(l * b) / b**2
    half = proof.have(ratio >= l**2 / 2, by=[exp_above_parabola(x=l * b)])
    goal = remainder(l * Y) <= ratio * Y**2
    negative = proof.have(implies(l * Y <= 0, goal), by=[exp_below_parabola(x=l * Y), half])
    positive = proof.have(
        implies(l * Y > 0, goal), by=[remainder_ratio_increases(x=l * Y, y=l * b)]
    )
    return [half, negative, positive, mgf_from_variance(c=ratio)]


@lemma(given=_below_b, show=SubGamma(Y, v, b / 3))
def bernstein_lemma(proof: Proof) -> Reasons:
    with proof.assuming(l >= 0, b / 3 * l < 1):
        ratio = l**2 / (2 * (1 - b / 3 * l))
        geometric = [remainder_below_geometric(x=l * Y), exp_above_line(x=l * Y)]
        scaled = proof.have(remainder(l * Y) * (1 - b / 3 * l) <= (l * Y) ** 2 / 2, by=geometric)
        below = proof.have(remainder(l * Y) <= ratio * Y**2, by=[scaled])
        return proof.have(MgfAtMost(Y, l, ratio * v), by=[below, mgf_from_variance(c=ratio)])


@lemma(given=_centred_in_range, show=SubGamma(Y, b * (b - a), 0))
def light_upper_tail(proof: Proof) -> Reasons:
    """The room left below the upper end is not negative, so it is rarely far below its mean."""
    W = b - Y
    with proof.assuming(l >= 0, 0 * l < 1):
        ratio = l**2 / (2 * (1 - 0 * l))
        exponent = -l * b + ratio * (b * (b - a))
        below = proof.have(
            exp(-l * W) <= 1 - l * W + l**2 * (b - a) / 2 * W, by=[exp_below_parabola(x=-l * W)]
        )
        shifted = (
            proof.chain(E(exp(-l * W)))
            .le(1 - l * (b - E(Y)) + l**2 * (b - a) / 2 * (b - E(Y)), by=[pointwise, below])
            .le(exp(exponent), by=[exp_above_line(x=exponent)])
            .qed()
        )
        bound = (
            proof.chain(E(exp(l * Y)))
            .eq(exp(l * b) * E(exp(-l * W)), by=[pointwise, exp_of_sum(z=l * Y, x=l * b, y=-l * W)])
            .le(
                exp(ratio * (b * (b - a))),
                by=[shifted, exp_of_sum(z=ratio * (b * (b - a)), x=l * b, y=exponent)],
            )
            .qed()
        )
        return proof.have(MgfAtMost(Y, l, ratio * (b * (b - a))), by=[bound])
