"""The maximum of a sequence: its distribution function, its tail and its mean."""

from collections.abc import Callable

from bounds.logic.writing import *
from bounds.terms import call

from .elementary import root_squared
from .maxima import subgaussian_maximum

(Z,) = randoms("Z", arity=1)
(x,) = randoms("x")
a, b, c, d, mu, p, t, v = reals("a b c d mu p t v")
j, k, n = integers("j k n")


def largest(count: Term | int) -> Term:
    return Greatest(Z(j), j, 1, count)


M = largest(n)
_independent = each(k, 1, n - 1, Indep(largest(k), Z(k + 1)))
_next_power = by_calculus(
    "next-power", implies((p >= 0) & (k >= 1), (p**k >= 0) & equal(p ** (k + 1), p**k * p))
)


def by_terms(proof: Proof, claim: Callable[[Term], Term], *by: Reason) -> Theorem:
    """What holds of each maximum up to the n-th at every outcome, by induction."""
    each_one = implies(k <= n, claim(k))
    return proof.induction(k, 1, each_one, base=[unfolding, *by], step=[unfolding, *by])


@lemma(given=[n >= 1], show=M >= Z(1))
def at_least_first(proof: Proof) -> Reasons:
    return by_terms(proof, lambda k: largest(k) >= Z(1))


@lemma(given=[n >= 1, each(j, 1, n, Z(j) <= b)], show=M <= b)
def at_most_ceiling(proof: Proof) -> Reasons:
    return by_terms(proof, lambda k: largest(k) <= b, each(j, 1, n, Z(j) <= b))


@lemma(given=[equal(n, 1)], show=equal(M, Z(1)))
def only_term(proof: Proof) -> Reasons:
    return proof.have(equal(largest(1), Z(1)), by=[unfolding])


def _all_below(below: str, relation: str) -> Lemma:
    def probability(variable: Term) -> Term:
        return P(call(below, variable, t))

    def script(proof: Proof) -> Reasons:
        """The maximum is small just when each of its independent terms is."""
        claim = implies(k <= n, call(relation, probability(largest(k)), p**k))
        only = proof.have(
            equal(probability(largest(1)), probability(Z(1))), by=[pointwise(unfolding)]
        )
        with proof.assuming(k >= 1, claim, k + 1 <= n):
            old, new = (indicator(call(below, part, t)) for part in (largest(k), Z(k + 1)))
            signs = [proof.have(E(part) >= 0, by=[pointwise]) for part in (old, new)]
            known = [call(relation, E(old), p**k), call(relation, E(new), p)]
            longer = (
                proof.chain(probability(largest(k + 1)))
                .eq(E(old * new), by=[pointwise(unfolding)])
                .eq(E(old) * E(new), by=[independence])
                .qed()
            )
            longer = proof.have(
                call(relation, probability(largest(k + 1)), p ** (k + 1)),
                by=[longer, *signs, *known, _next_power(p=p, k=k)],
            )
        first = call(relation, probability(Z(1)), p)
        return proof.induction(k, 1, claim, base=[only, first, equal(p**1, p)], step=[longer])

    each_term = each(j, 1, n, call(relation, probability(Z(j)), p))
    given = (n >= 1, p >= 0, _independent, each_term)
    return Lemma("maximum-of-independent", given, call(relation, probability(M), p**n), script)


# By the relation in the event, and that between its probability and the power.
ALL_BELOW = {(x, y): _all_below(x, y) for x in ("<", "<=") for y in ("<=", "=", ">=")}


def _some_above(above: str) -> Lemma:
    def probability(variable: Term) -> Term:
        return P(call(above, variable, t))

    def script(proof: Proof) -> Reasons:
        """The maximum is large only if some term is."""
        claim = implies(k <= n, probability(largest(k)) <= k * p)
        only = proof.have(probability(largest(1)) <= probability(Z(1)), by=[pointwise(unfolding)])
        with proof.assuming(k >= 1, claim, k + 1 <= n):
            either = probability(largest(k + 1)) <= probability(largest(k)) + probability(Z(k + 1))
            longer = proof.have(
                probability(largest(k + 1)) <= (k + 1) * p,
                by=[proof.have(either, by=[pointwise(unfolding)])],
            )
        return proof.induction(k, 1, claim, base=[only], step=[longer])

    given = (n >= 1, each(j, 1, n, probability(Z(j)) <= p))
    return Lemma("union-over-terms", given, probability(M) <= n * p, script)


SOME_ABOVE = {above: _some_above(above) for above in (">", ">=")}

_integrable = each(j, 1, n, L1(Z(j)))


@lemma(given=[n >= 1, _integrable, each(j, 1, n, E(Max(Z(j) - c, 0)) <= d)], show=E(M) <= c + n * d)
def maximum_by_excess(proof: Proof) -> Reasons:
    """The maximum exceeds a level by no more than all its terms together do."""
    excesses = Sum(Max(Z(j) - c, 0), j, 1, n)

    def claim(k: Term) -> Term:
        total = Sum(Max(Z(j) - c, 0), j, 1, k)
        return (total >= 0) & (largest(k) <= c + total)

    below = proof.have(M <= c + excesses, by=[by_terms(proof, claim)])
    return (
        proof.chain(E(M))
        .le(c + E(excesses), by=[pointwise, below])
        .eq(c + Sum(E(Max(Z(j) - c, 0)), j, 1, n), by=[linearity])
        .le(c + n * d, by=[termwise])
        .qed()
    )


_about_mean = HasMean(Z(j), mu), VarianceAtMost(Z(j) - mu, v)


@lemma(
    given=[n >= 2, v > 0, *(each(j, 1, n, fact) for fact in _about_mean)],
    show=E(M) <= mu + sqrt(v * (n - 1)),
)
def maximum_by_variance(proof: Proof) -> Reasons:
    """The excess over a level lies under a parabola, whose mean the variance gives."""
    r = sqrt(v * (n - 1))
    root = proof.have((r > 0) & equal(r**2, v * (n - 1)), by=[root_squared(x=v * (n - 1))])
    touch = v / r  # The parabola touches 0 this far below the mean.
    width, level = (r + touch) / 2, mu + (r - touch) / 2
    sign = proof.have(width > 0, by=[root])
    parabola = by_calculus("parabola", implies(a > 0, 4 * a * Max(x, 0) <= (x + a) ** 2))
    with proof.assuming(within(j, 1, n)):
        excess = E(Max(Z(j) - level, 0))
        under = proof.have(
            4 * width * excess <= E((Z(j) - mu) ** 2) + 2 * touch * (E(Z(j)) - mu) + touch**2,
            by=[pointwise, sign, parabola(a=width, x=Z(j) - level)],
        )
        moments = [proof.have(fact) for fact in _about_mean]
        mean = proof.have(4 * width * excess <= v + touch**2, by=[under, *moments])
        each_term = proof.have(excess <= touch / 2, by=[mean, root])
    return [root, each_term, maximum_by_excess(c=level, d=touch / 2)]


@lemma(
    given=[n >= 1, v > 0, each(j, 1, n, SubG(Z(j) - mu, v))],
    show=E(M) <= mu + sqrt(2 * v * log(n)),
    name="subgaussian-maximum",
)
def maximum_about_mean(proof: Proof) -> Reasons:
    centred = Greatest(Z(j) - mu, j, 1, n)
    shifted = by_terms(proof, lambda k: equal(largest(k), mu + Greatest(Z(j) - mu, j, 1, k)))
    bound = subgaussian_maximum(Z=lambda j: Z(j) - mu, v=v).apply(proof)
    shift = proof.have(equal(M, mu + centred), by=[shifted])
    return [bound, proof.have(equal(E(M), mu + E(centred)), by=[pointwise, shift, bound])]
