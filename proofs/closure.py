"""What centring, multiples and independent sums do to ranges, moments and exponential moments."""

from bounds.logic.writing import *

from .chernoff import mgf_rewritten
from .elementary import exp_of_sum
from .moments import variances_add
from .tails import S, Z, centred, high, low, terms

Y, W = randoms("Y W")
a, b, c, d, l, m, mu, u, v, w = reals("a b c d l m mu u v w")
j, k, n = integers("j k n")
(count,) = integers("count")


def first(size: Term | int) -> Term:
    return Sum(Z(j), j, 1, size)


@lemma(show=equal(Sum(Y, j, 1, 1), Y))
def one_term(proof: Proof) -> Reasons:
    return unfolding


@lemma(given=[equal(n, 1)], show=equal(S, Z(1)))
def first_term(proof: Proof) -> Reasons:
    return proof.have(equal(first(1), Z(1)), by=[unfolding])


@lemma(given=[n <= 0], show=equal(S, 0))
def no_terms(proof: Proof) -> Reasons:
    return unfolding


def _split(end: Term) -> Term:
    return equal(first(end), first(count) + Sum(Z(j + count), j, 1, end - count))


@lemma(given=[count >= 0, n >= count], show=_split(n))
def later_terms(proof: Proof) -> Reasons:
    def later(size: Term) -> Term:
        return Sum(Z(j + count), j, 1, size)

    with proof.assuming(k >= count):
        last = proof.have(equal(later(k - count + 1), later(k - count) + Z(k + 1)), by=[unfolding])
        total = proof.have(equal(first(k + 1), first(k) + Z(k + 1)), by=[unfolding])
        longer = proof.have(implies(_split(k), _split(k + 1)), by=[last, total])
    return proof.induction(k, count, _split(k), base=[unfolding], step=[longer])


@lemma(given=[n >= 1], show=equal(Sum(Z(j) - mu, j, 1, n), S - n * mu))
def deviations(proof: Proof) -> Reasons:
    return termwise


@lemma(given=[n >= 1], show=equal(Sum(c * Z(j), j, 1, n), c * S))
def common_factor(proof: Proof) -> Reasons:
    return termwise


@lemma(given=[n >= 1, each(j, 1, n, low)], show=S >= n * a)
def least_sum(proof: Proof) -> Reasons:
    return termwise(low)


@lemma(given=[n >= 1, each(j, 1, n, high)], show=S <= n * b)
def greatest_sum(proof: Proof) -> Reasons:
    return termwise(high)


@lemma(given=[HasMean(Y, mu)], show=HasMean(Y - mu, 0))
def centring(proof: Proof) -> Reasons:
    return linearity


@lemma(given=[HasMean(Y, 0)], show=HasMean(c * Y, 0))
def centred_multiple(proof: Proof) -> Reasons:
    return linearity


@lemma(given=[HasMean(Y, 0), HasMean(W, 0)], show=HasMean(Y + W, 0))
def centred_pair(proof: Proof) -> Reasons:
    return linearity


@lemma(given=[VarianceAtMost(Y, v)], show=VarianceAtMost(c * Y, c**2 * v))
def variance_of_multiple(proof: Proof) -> Reasons:
    return proof.have(equal(E((c * Y) ** 2), c**2 * E(Y**2)), by=[pointwise])


@lemma(
    given=[HasMean(Y, 0), HasMean(W, 0), VarianceAtMost(Y, v), VarianceAtMost(W, w), Indep(Y, W)],
    show=VarianceAtMost(Y + W, v + w),
)
def variance_of_pair(proof: Proof) -> Reasons:
    cross_term = proof.have(HasMean(Y * W, 0), by=[independence])
    square = equal(E((Y + W) ** 2), E(Y**2) + 2 * E(Y * W) + E(W**2))
    return [cross_term, proof.have(square, by=[pointwise])]


@lemma(given=terms(centred, HasMean(Z(j) ** 2, v)), show=HasMean(S**2, n * v))
def second_moment_of_sum(proof: Proof) -> Reasons:
    with proof.assuming(within(k, 1, n - 1)):
        cross_term = proof.have(HasMean(first(k) * Z(k + 1), 0), by=[independence])
    return (
        proof.chain(E(S**2))
        .eq(Sum(E(Z(j) ** 2), j, 1, n), by=[variances_add, cross_term])
        .eq(n * v, by=[termwise])
        .qed()
    )


def _power(variable: Term, order: int) -> Term:
    return variable if order == 1 else variable**order


def _moments(size: Term) -> list[Term]:
    return [Number(0), size * v, size * u, size * w + 3 * size * (size - 1) * v**2]


def _has_moments(variable: Term, values: list[Term]) -> Term:
    return all_of(HasMean(_power(variable, order), x) for order, x in enumerate(values, 1))


_one = [Number(0), v, u, w]


@lemma(given=terms(_has_moments(Z(j), _one)), show=_has_moments(S, _moments(n)))
def four_moments_of_sum(proof: Proof) -> Reasons:
    """By the binomial theorem, one term at a time."""
    claim = implies(k <= n, _has_moments(first(k), _moments(k)))
    only = proof.have(equal(first(1), Z(1)), by=[unfolding])
    start = [
        proof.have(equal(E(_power(first(1), i)), E(_power(Z(1), i))), by=[pointwise, only])
        for i in range(1, 5)
    ]
    with proof.assuming(k >= 1, k + 1 <= n, _has_moments(first(k), _moments(k))):
        old, new = first(k), Z(k + 1)
        split = proof.have(equal(first(k + 1), old + new), by=[unfolding])
        own = proof.have(_has_moments(new, _one))
        found = []
        for order, weights in enumerate([[], [2], [3, 3], [4, 6, 4]], 1):
            expansion, crossed = E(_power(old, order)) + E(_power(new, order)), []
            for i, weight in enumerate(weights, 1):
                mixed = _power(old, i) * _power(new, order - i)
                value = _moments(k)[i - 1] * _one[order - i - 1]
                crossed.append(proof.have(HasMean(mixed, value), by=[independence, own]))
                expansion += weight * E(mixed)
            total = _power(first(k + 1), order)
            expanded = proof.have(equal(E(total), expansion), by=[pointwise, split])
            value = _moments(k + 1)[order - 1]
            found.append(proof.have(HasMean(total, value), by=[expanded, own, *crossed]))
        longer = proof.have(_has_moments(first(k + 1), _moments(k + 1)), by=found)
    base = [*start, proof.have(_has_moments(Z(1), _one))]
    return proof.induction(k, 1, claim, base=base, step=[longer])


def Cumulant(variable: Term, rate: Term, exponent: Term) -> Term:
    """The moment generating function at this rate is `exp(exponent)`."""
    return HasMean(exp(rate * variable), exp(exponent))


@lemma(given=[HasMean(exp(l * Y), m), equal(m, exp(l * mu + c))], show=Cumulant(Y - mu, l, c))
def cumulant_centred(proof: Proof) -> Reasons:
    split = exp_of_sum(z=l * (Y - mu), x=-l * mu, y=l * Y)
    return (
        proof.chain(E(exp(l * (Y - mu))))
        .eq(exp(-l * mu) * E(exp(l * Y)), by=[pointwise, split])
        .eq(exp(c), by=[exp_of_sum(z=c, x=-l * mu, y=l * mu + c)])
        .qed()
    )


@lemma(given=[Cumulant(Y, u, d), equal(u, l * c)], show=Cumulant(c * Y, l, d))
def cumulant_of_multiple(proof: Proof) -> Reasons:
    same = proof.have(equal(l * (c * Y), u * Y))
    return proof.have(equal(E(exp(l * (c * Y))), E(exp(u * Y))), by=[pointwise, same])


@lemma(given=[MgfAtMost(Y, u, d), equal(u, l * c)], show=MgfAtMost(c * Y, l, d))
def mgf_of_multiple(proof: Proof) -> Reasons:
    return mgf_rewritten(W=Y, t=u, d=d)


@lemma(given=[Indep(Y, W), Cumulant(Y, l, c), Cumulant(W, l, d)], show=Cumulant(Y + W, l, c + d))
def cumulant_of_pair(proof: Proof) -> Reasons:
    split = exp_of_sum(z=l * (Y + W), x=l * Y, y=l * W)
    return (
        proof.chain(E(exp(l * (Y + W))))
        .eq(E(exp(l * Y) * exp(l * W)), by=[pointwise, split])
        .eq(E(exp(l * Y)) * E(exp(l * W)), by=[independence])
        .eq(exp(c + d), by=[exp_of_sum(z=c + d, x=c, y=d)])
        .qed()
    )


@lemma(given=terms(Cumulant(Z(j), l, c)), show=Cumulant(S, l, n * c))
def cumulant_of_sum(proof: Proof) -> Reasons:
    def same_mean(total: Term, parts: Term) -> Theorem:
        exponents = proof.have(equal(l * total, l * parts), by=[unfolding])
        return proof.have(equal(E(exp(l * total)), E(exp(l * parts))), by=[pointwise, exponents])

    claim = implies(k <= n, Cumulant(first(k), l, k * c))
    only = same_mean(first(1), Z(1))
    with proof.assuming(k >= 1, claim, k + 1 <= n):
        pair = proof.have(
            Cumulant(first(k) + Z(k + 1), l, k * c + c), by=[cumulant_of_pair(c=k * c, d=c)]
        )
        same = same_mean(first(k + 1), first(k) + Z(k + 1))
        longer = proof.have(Cumulant(first(k + 1), l, (k + 1) * c), by=[pair, same])
    return proof.induction(k, 1, claim, base=[only, Cumulant(Z(1), l, c)], step=[longer])


@lemma(given=[Cumulant(W, l, c), equal(Y, l * W + m)], show=HasMean(exp(Y), exp(m + c)))
def exponential_mean(proof: Proof) -> Reasons:
    return (
        proof.chain(E(exp(Y)))
        .eq(exp(m) * E(exp(l * W)), by=[pointwise, exp_of_sum(z=Y, x=m, y=l * W)])
        .eq(exp(m + c), by=[exp_of_sum(z=m + c, x=m, y=c)])
        .qed()
    )


@lemma(given=[MgfAtMost(W, l, c), equal(Y, l * W + m)], show=L1(exp(Y)) & (E(exp(Y)) <= exp(m + c)))
def exponential_mean_at_most(proof: Proof) -> Reasons:
    return (
        proof.chain(E(exp(Y)))
        .eq(exp(m) * E(exp(l * W)), by=[pointwise, exp_of_sum(z=Y, x=m, y=l * W)])
        .le(exp(m + c), by=[exp_of_sum(z=m + c, x=m, y=c)])
        .qed()
    )


@lemma(given=[SubGamma(mu - Y, w, c)], show=SubGamma(-1 * (Y - mu), w, c))
def sub_gamma_mirrored(proof: Proof) -> Reasons:
    with proof.assuming(l >= 0, c * l < 1):
        exponent = l**2 / (2 * (1 - c * l)) * w
        same = mgf_rewritten(W=mu - Y, t=l, d=exponent)
        return proof.have(MgfAtMost(-1 * (Y - mu), l, exponent), by=[same])
