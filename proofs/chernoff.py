"""Chernoff's method: Markov's inequality for exp(l*Y), whose mean factors over independent sums."""

from bounds.logic.writing import *

from .elementary import exp_increases, exp_of_sum
from .moments import markov

Y, W = randoms("Y W")
(Z,) = randoms("Z", arity=1)
l, c, d, t, mu = reals("l c d t mu")
j, k, n = integers("j k n")


@lemma(given=[l >= 0, MgfAtMost(Y, l, c)], show=P(Y >= t) <= exp(c - l * t))
def chernoff(proof: Proof) -> Reasons:
    """The general Chernoff bound, for any rate."""
    return (
        proof.chain(P(Y >= t))
        # Not an equality: at l = 0 the second event is certain.
        .le(P(exp(l * Y) >= exp(l * t)), by=[pointwise, exp_increases(x=l * t, y=l * Y)])
        .le(E(exp(l * Y)) / exp(l * t), by=[markov])
        .le(exp(c) / exp(l * t))
        .eq(exp(c - l * t), by=[exp_of_sum(z=c, x=c - l * t, y=l * t)])
        .qed()
    )


@lemma(given=[Indep(Y, W), MgfAtMost(Y, l, c), MgfAtMost(W, l, d)], show=MgfAtMost(Y + W, l, c + d))
def mgf_of_sum(proof: Proof) -> Reasons:
    signs = [proof.have(E(exp(l * term)) >= 0, by=[pointwise]) for term in (Y, W)]
    split = exp_of_sum(z=l * (Y + W), x=l * Y, y=l * W)
    return (
        proof.chain(E(exp(l * (Y + W))))
        .eq(E(exp(l * Y) * exp(l * W)), by=[pointwise, split])
        .eq(E(exp(l * Y)) * E(exp(l * W)), by=[independence])
        .le(exp(c) * exp(d), by=signs)
        .eq(exp(c + d), by=[exp_of_sum(z=c + d, x=c, y=d)])
        .qed()
    )


@lemma(given=[equal(l * Y, t * W), MgfAtMost(W, t, d), d <= c], show=MgfAtMost(Y, l, c))
def mgf_rewritten(proof: Proof) -> Reasons:
    """The same exponent written another way, under a bound that is no tighter."""
    return (
        proof.chain(E(exp(l * Y)))
        .eq(E(exp(t * W)), by=[pointwise])
        .le(exp(c), by=[exp_increases(x=d, y=c)])
        .qed()
    )


@lemma(given=[MgfAtMost(Y, l, l * mu + c)], show=MgfAtMost(Y - mu, l, c))
def mgf_centred(proof: Proof) -> Reasons:
    split = exp_of_sum(z=l * (Y - mu), x=-l * mu, y=l * Y)
    return (
        proof.chain(E(exp(l * (Y - mu))))
        .eq(exp(-l * mu) * E(exp(l * Y)), by=[pointwise, split])
        .le(exp(c), by=[exp_of_sum(z=c, x=-l * mu, y=l * mu + c)])
        .qed()
    )


def S(count: Term | int) -> Term:
    return Sum(Z(j), j, 1, count)


@lemma(
    given=[n >= 1, Independent(Z, n), each(j, 1, n, MgfAtMost(Z(j), l, c))],
    show=MgfAtMost(S(n), l, n * c),
)
def mgf_of_series(proof: Proof) -> Reasons:
    claim = implies(k <= n, MgfAtMost(S(k), l, k * c))
    one_term = proof.have(equal(S(1), Z(1)), by=[unfolding])
    with proof.assuming(k >= 1, claim, k + 1 <= n):
        longer = proof.have(
            MgfAtMost(S(k + 1), l, (k + 1) * c),
            by=[
                proof.have(equal(S(k + 1), S(k) + Z(k + 1)), by=[unfolding]),
                mgf_of_sum(Y=S(k), W=Z(k + 1), c=k * c, d=c),
                mgf_rewritten(W=S(k) + Z(k + 1), t=l, d=k * c + c),
            ],
        )
    return proof.induction(
        k, 1, claim, base=[one_term, mgf_rewritten(W=Z(1), t=l, d=c)], step=[longer]
    )


@lemma(
    given=[
        n >= 1,
        Independent(Z, n),
        l >= 0,
        each(j, 1, n, MgfAtMost(Z(j), l, c)),
        n * c - l * t <= d,
    ],
    show=P(S(n) >= t) <= exp(d),
)
def chernoff_for_sums(proof: Proof) -> Reasons:
    proof.have(MgfAtMost(S(n), l, n * c), by=[mgf_of_series])
    return (
        proof.chain(P(S(n) >= t))
        .le(exp(n * c - l * t), by=[chernoff(l=l, c=n * c)])
        .le(exp(d), by=[exp_increases(x=n * c - l * t, y=d)])
        .qed()
    )
