"""How far apart two distributions on K points can be, given their relative entropy."""

from bounds.logic.sums import cauchy_schwarz
from bounds.logic.trusted import kernel
from bounds.logic.writing import *
from bounds.terms import Binder

p, q = reals("p q", arity=1)
c, v, x, y = reals("c v x y")
i, K = integers("i K")

_DISTRIBUTIONS = [
    "K in Integers",
    "K >= 1",
    "forall(p[i] > 0, i, 1, K)",
    "sum(p[i], i, 1, K) = 1",
    "forall(q[i] > 0, i, 1, K)",
    "sum(q[i], i, 1, K) = 1",
]


def S(term: Term) -> Binder:
    return Sum(term, i, 1, K)


DIVERGENCE = S(p(i) * log(p(i) / q(i)))

entropy_above_distance = by_calculus(
    "entropy-above-distance",
    2 * v * Abs(x - y) <= 2 * (x * log(x / y) - x + y) + v**2 * (x + 2 * y) / 3,
    x > 0,
    y > 0,
)
root_above_tangent = by_calculus(
    "root-above-tangent", sqrt(x * y) >= exp(c) * ((1 - c) * x - x * log(x / y) / 2), x > 0, y > 0
)


@theorem(
    "pinsker",
    given=_DISTRIBUTIONS,
    show="sum(abs(p[i] - q[i]), i, 1, K)^2 <= 2*sum(p[i]*log(p[i]/q[i]), i, 1, K)",
)
def pinsker(proof: Proof) -> Reasons:
    """A bound at each point holds for any v. Sum it, and take v to be the distance."""
    distance = S(Abs(p(i) - q(i)))
    weights = (v**2 / 3 - 2) * S(p(i)) + (2 * v**2 / 3 + 2) * S(q(i))
    summed = proof.have(
        2 * v * distance <= 2 * DIVERGENCE + weights,
        by=[termwise(entropy_above_distance(x=p(i), y=q(i)))],
    )
    for_any_v = proof.have(2 * v * distance - v**2 <= 2 * DIVERGENCE, by=[summed])
    return kernel.instantiate(for_any_v, {v: distance})


@theorem(
    "bretagnolle-huber",
    given=_DISTRIBUTIONS,
    show="sum(min(p[i], q[i]), i, 1, K) >= exp(-sum(p[i]*log(p[i]/q[i]), i, 1, K))/2",
)
def bretagnolle_huber(proof: Proof) -> Reasons:
    """The affinity of p and q lies between the sides, by Jensen and by Cauchy-Schwarz."""
    affinity = S(sqrt(p(i) * q(i)))
    overlap, cover = S(Min(p(i), q(i))), S(Max(p(i), q(i)))
    tangent = proof.have(
        affinity >= exp(c) * (1 - c) * S(p(i)) - exp(c) / 2 * DIVERGENCE,
        by=[termwise(root_above_tangent(x=p(i), y=q(i)))],
    )
    touching = kernel.instantiate(tangent, {c: -DIVERGENCE / 2})
    jensen = proof.have(affinity >= exp(-DIVERGENCE / 2), by=[touching])
    low, high, mean = Min(p(i), q(i)), Max(p(i), q(i)), sqrt(p(i) * q(i))
    pointwise_facts = [each(i, 1, K, x) for x in (low >= 0, high >= 0, mean**2 <= low * high)]
    squared = proof.have(
        affinity**2 <= overlap * cover,
        by=[
            cauchy_schwarz(f=overlap.at, g=cover.at, root=affinity.at, low=1, high=K),
            *pointwise_facts,
        ],
    )
    sign = proof.have(overlap >= 0, by=[termwise])
    at_most_two = proof.have(cover <= S(p(i)) + S(q(i)), by=[termwise])
    return (
        proof.chain(overlap)
        .ge(affinity**2 / 2, by=[squared, sign, at_most_two])
        .ge(exp(-DIVERGENCE) / 2, by=[jensen])
        .qed()
    )
