"""The elliptical potential lemma of linear bandits."""

from bounds.logic.trusted.vectors import det, inverse, norm, norm_by, outer, trace
from bounds.logic.trusted.words import IDENTITY
from bounds.logic.writing import *
from bounds.tactics.vectors import linear_algebra
from bounds.terms import Operand, Symbol, call

x = Symbol("x", Sort.VECTOR, arity=1)
L, ridge = reals("L lambda")
k, n, s, t = integers("k n s t")
d = call("dim", x(1))


def V(rounds: Operand) -> Term:
    return ridge * IDENTITY + Sum(outer(x(s), x(s)), s, 1, rounds)


def potential(rounds: Operand) -> Term:
    return Sum(Min(1, norm_by(x(t), inverse(V(t - 1))) ** 2), t, 1, rounds)


@theorem(
    "elliptical-potential",
    given=[
        "x in Vectors",
        "n in Integers",
        "n >= 1",
        "lambda > 0",
        "forall(norm(x[t]) <= L, t, 1, n)",
        "d = dim(x[1])",
        "V[k] = lambda*identity() + sum(outer(x[s], x[s]), s, 1, k)",
    ],
    show="sum(min(1, norm(x[t], inverse(V[t - 1]))^2), t, 1, n) <= 2*d*log(1 + n*L^2/(d*lambda))",
)
def elliptical_potential(proof: Proof) -> Reasons:
    """A new direction grows the determinant, which the trace keeps small: so few can be new."""
    telescoped = potential(k) <= 2 * (log(det(V(k))) - log(det(V(0))))
    with proof.assuming(k >= 0):
        gain = norm_by(x(k + 1), inverse(V(k))) ** 2
        grows = Min(1, gain) <= 2 * (log(det(V(k + 1))) - log(det(V(k))))
        step = proof.have(grows, by=[linear_algebra(unfolding)])
    total = proof.induction(k, 0, telescoped, base=[unfolding], step=[unfolding, step])
    lengths = Sum(norm(x(t)) ** 2, t, 1, n)
    signs = proof.have(each(t, 1, n, norm(x(t)) >= 0), by=[linear_algebra])
    short = proof.have(lengths <= n * L**2, by=[termwise(signs)])
    traced = proof.have(equal(trace(V(n)), d * ridge + lengths), by=[linear_algebra])
    positive = proof.have((d >= 1) & (trace(V(n)) > 0), by=[linear_algebra])
    start = proof.have(equal(log(det(V(0))), d * log(ridge)), by=[linear_algebra(unfolding)])
    return (
        proof.chain(potential(n))
        .le(2 * (log(det(V(n))) - d * log(ridge)), by=[proof.at(total, n), start])
        .le(2 * (d * log(trace(V(n)) / d) - d * log(ridge)), by=[linear_algebra])
        .le(2 * d * log(1 + n * L**2 / (d * ridge)), by=[traced, short, positive])
        .qed()
    )
