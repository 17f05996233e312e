"""Expectations: their rules one step at a time, and what moments say of absolute values."""

from bounds.logic.trusted.axioms import sandwich
from bounds.logic.writing import *
from bounds.terms import EULER

from .elementary import exp_increases, root_squared

U, V, W, Y, x = randoms("U V W Y x")
a, c, l, m, p, v, w = reals("a c l m p v w")


def _by(reasons: Reasons, name: str, show: Term, *given: Term) -> Lemma:
    return Lemma(name, given, show, lambda proof: reasons)


constant = _by(linearity, "constant", HasMean(c, c))
one_more = _by(linearity, "linearity of E", HasMean(W + c * Y, m + c * E(Y)), HasMean(W, m), L1(Y))
below = _by(pointwise, "monotonicity of E", E(Y) <= E(W), Y <= W, L1(Y), L1(W))
above = _by(pointwise, "monotonicity of E", E(Y) >= E(W), Y >= W, L1(Y), L1(W))
factored = _by(independence, "independence", HasMean(Y * W, E(Y) * E(W)), Indep(Y, W), L1(Y), L1(W))


@lemma(given=[equal(Y, W), L1(W)], show=HasMean(Y, E(W)))
def rewritten(proof: Proof) -> Reasons:
    proof.have(equal(Y, W))
    return proof.have(equal(E(Y), E(W)), by=[pointwise])


@lemma(given=[L1(Y**2)], show=E(Abs(Y)) <= sqrt(E(Y**2)))
def cauchy_schwarz(proof: Proof) -> Reasons:
    """The mean size is at most the root of the mean square."""
    size = E(Abs(Y))
    proof.have(Abs(Y) <= 1 + Y**2)
    proof.have(L1(Abs(Y)))
    tangents = proof.have(ForAll(a, 2 * a * size - a**2 <= E(Y**2)), by=[pointwise])
    return proof.have(size**2 <= E(Y**2), by=[proof.at(tangents, size)])


@lemma(
    given=[v > 0, w > 0, L1(Y), HasMean(Y**2, v), L1(Y**4), E(Y**4) <= w],
    show=E(Abs(Y)) >= v * sqrt(v / w),
)
def fourth_moment_method(proof: Proof) -> Reasons:
    """A variable whose fourth moment is not large cannot often be far below its usual size."""
    r = sqrt(v / w)
    root = proof.have((r > 0) & equal(r**2 * w, v))
    quartic = by_calculus("quartic", implies(a > 0, 2 * Abs(x) >= 3 * a * x**2 - a**3 * x**4))
    mean = proof.have(
        2 * E(Abs(Y)) >= 3 * r * E(Y**2) - r**3 * E(Y**4), by=[pointwise, root, quartic(a=r, x=Y)]
    )
    return [root, mean]


power_below_exp = by_calculus(
    "power-below-exp",
    implies((x >= 0) & (p > 0) & (l > 0), x**p <= (p / (EULER * l)) ** p * exp(l * x)),
)


@lemma(
    given=[v > 0, p > 0, SubG(Y, v)],
    show=L1(Abs(Y) ** p) & (E(Abs(Y) ** p) <= 2 * (p * v / EULER) ** (p / 2)),
)
def subgaussian_moments(proof: Proof) -> Reasons:
    """The moments of a subgaussian variable grow no faster than a Gaussian's."""
    rate = sqrt(p / v)
    factor = (p / (EULER * rate)) ** p
    signs = proof.have((rate > 0) & (factor > 0) & (Abs(Y) ** p >= 0))
    one_side = proof.have(
        Abs(Y) ** p <= factor * exp(rate * Abs(Y)), by=[signs, power_below_exp(x=Abs(Y), l=rate)]
    )
    tilts = exp(rate * Y), exp(-rate * Y)
    either = proof.have(
        exp(rate * Abs(Y)) <= tilts[0] + tilts[1],
        by=[exp_increases(x=rate * Abs(Y), y=side * Y) for side in (rate, -rate)],
    )
    both = proof.have(Abs(Y) ** p <= factor * (tilts[0] + tilts[1]), by=[signs, one_side, either])
    exists = proof.have(L1(Abs(Y) ** p), by=[both, signs])
    square = proof.have(equal(rate**2 * v / 2, p / 2), by=[root_squared(x=p / v)])
    each_side = [proof.have(E(tilt) <= exp(p / 2), by=[square]) for tilt in tilts]
    bound = (
        proof.chain(E(Abs(Y) ** p))
        .le(factor * (E(tilts[0]) + E(tilts[1])), by=[pointwise, both])
        .le(2 * factor * exp(p / 2), by=[signs, *each_side])
        .eq(2 * (p * v / EULER) ** (p / 2))
        .qed()
    )
    return [exists, bound]


@lemma(given=[HasMean(Abs(W), m), equal(Y, c * W)], show=HasMean(Abs(Y), Abs(c) * m))
def size_of_multiple(proof: Proof) -> Reasons:
    return proof.have(equal(E(Abs(Y)), Abs(c) * E(Abs(W))), by=[pointwise])


@lemma(given=[Y >= U, Y <= V, L1(U), L1(V)], show=L1(Y))
def squeezed(proof: Proof) -> Reasons:
    return sandwich(proof.have((U <= Y) & (Y <= V)))


@lemma(given=[L1(Y), L1(W), equal(W, Y**2)], show=E(W) >= E(Y) ** 2)
def jensen_for_squares(proof: Proof) -> Reasons:
    tangents = proof.have(ForAll(a, 2 * a * E(Y) - a**2 <= E(W)), by=[pointwise])
    return proof.at(tangents, E(Y))
