"""What the mean and the variance say about the tails: Markov and Chebyshev."""

from bounds.logic.writing import *

(Y,) = randoms("Y")
(Z,) = randoms("Z", arity=1)
X = source("X")
mu, sigma, v, eps = reals("mu sigma v eps")
i, j, k, n = integers("i j k n")


@lemma(given=[Y >= 0, L1(Y), eps > 0], show=P(Y >= eps) <= E(Y) / eps)
def markov(proof: Proof) -> Reasons:
    return proof.have(eps * P(Y >= eps) <= E(Y), by=[pointwise])


@theorem("markov", given=["X ~ NonNegative(mu)", "eps > 0"], show="P(X >= eps) <= mu/eps")
def markov_theorem(proof: Proof) -> Reasons:
    """A variable that is never negative is rarely much above its mean."""
    return markov


@lemma(given=[L1(Y**2), eps > 0], show=P(Abs(Y) >= eps) <= E(Y**2) / eps**2)
def chebyshev(proof: Proof) -> Reasons:
    return (
        proof.chain(P(Abs(Y) >= eps))
        .le(P(Y**2 >= eps**2), by=[pointwise])
        .le(E(Y**2) / eps**2, by=[markov])
        .qed()
    )


@theorem(
    "chebyshev",
    given=["X ~ FiniteVariance(mu, sigma)", "eps > 0"],
    show="P(abs(X - mu) >= eps) <= sigma^2/eps^2",
)
def chebyshev_theorem(proof: Proof) -> Reasons:
    """A variable is rarely many standard deviations from its mean."""
    return chebyshev


def S(count: Term) -> Term:
    return Sum(Z(j), j, 1, count)


def _variances_add(count: Term) -> Term:
    return HasMean(S(count) ** 2, Sum(E(Z(j) ** 2), j, 1, count))


_squares_exist = each(j, 1, n, L1(Z(j) ** 2))


@lemma(
    given=[n >= 1, _squares_exist, each(k, 1, n - 1, HasMean(S(k) * Z(k + 1), 0))],
    show=_variances_add(n),
)
def variances_add(proof: Proof) -> Reasons:
    """Variances add if each term is uncorrelated with the sum of those before it."""
    claim = implies(k <= n, _variances_add(k))
    first = proof.have(equal(E(S(Number(1)) ** 2), E(Z(1) ** 2)), by=[pointwise(unfolding)])
    with proof.assuming(k >= 1, claim, k + 1 <= n):
        square = E(S(k) ** 2) + 2 * E(S(k) * Z(k + 1)) + E(Z(k + 1) ** 2)
        expanded = proof.have(equal(E(S(k + 1) ** 2), square), by=[pointwise(unfolding)])
        longer = proof.have(_variances_add(k + 1), by=[expanded, unfolding])
    return proof.induction(k, 1, claim, base=[first, unfolding], step=[longer])


@lemma(
    given=[n >= 1, _squares_exist, each(j, 1, n, each(i, 1, j - 1, HasMean(Z(i) * Z(j), 0)))],
    show=_variances_add(n),
)
def uncorrelated_sum(proof: Proof) -> Reasons:
    """The variances of centred, uncorrelated terms add."""
    with proof.assuming(within(k, 1, n - 1)):
        products = Sum(Z(i) * Z(k + 1), i, 1, k)
        (
            proof.chain(E(S(k) * Z(k + 1)))
            .eq(E(products), by=[pointwise(termwise)])
            .eq(Sum(E(Z(i) * Z(k + 1)), i, 1, k), by=[linearity])
            .eq(0, by=[termwise])
            .qed()
        )
        cross_term = proof.have(HasMean(S(k) * Z(k + 1), 0))
    return [cross_term, variances_add]


_error = Mean(Z, n) - mu
_uncorrelated = each(j, 1, n, each(i, 1, j - 1, HasMean((Z(i) - mu) * (Z(j) - mu), 0)))


@lemma(
    given=[
        n >= 1,
        each(j, 1, n, HasMean(Z(j), mu) & HasMean((Z(j) - mu) ** 2, v)),
        _uncorrelated,
        eps > 0,
    ],
    show=HasMean(Mean(Z, n), mu)
    & HasMean((Mean(Z, n) - E(Mean(Z, n))) ** 2, v / n)
    & (P(Abs(_error) >= eps) <= v / (n * eps**2)),
)
def chebyshev_mean(proof: Proof) -> Reasons:
    """The terms need only be uncorrelated."""
    errors = Sum(Z(j) - mu, j, 1, n)
    added = (
        proof.chain(E(errors**2))
        .eq(Sum(E((Z(j) - mu) ** 2), j, 1, n), by=[uncorrelated_sum])
        .eq(n * v, by=[termwise])
        .qed()
    )
    shift = proof.have(equal(errors, S(n) - n * mu), by=[termwise])
    spread = (
        proof.chain(E(_error**2))
        .eq(E(errors**2) / n**2, by=[pointwise, shift])
        .eq(v / n, by=[added])
        .qed()
    )
    means = proof.have(equal(Sum(E(Z(j)), j, 1, n), n * mu), by=[termwise])
    unbiased = proof.have(HasMean(Mean(Z, n), mu), by=[linearity, means])
    proof.have(equal((Mean(Z, n) - E(Mean(Z, n))) ** 2, _error**2), by=[unbiased])
    tail = proof.have(P(Abs(_error) >= eps) <= v / (n * eps**2), by=[chebyshev, spread])
    return [unbiased, spread, tail]


@theorem(
    "chebyshev-mean",
    given=["X ~ FiniteVariance(mu, sigma)", "n in Integers", "n >= 1", "eps > 0", "delta > 0"],
    show="Var(mean(X, n)) = sigma^2/n"
    " and P(abs(mean(X, n) - mu) >= eps) <= sigma^2/(n*eps^2)"
    " and (n < sigma^2/(eps^2*delta) or P(abs(mean(X, n) - mu) >= eps) <= delta)",
)
def chebyshev_mean_theorem(proof: Proof) -> Reasons:
    """The variance of a mean falls with the number of samples, which tells how many are enough."""
    centred = proof.have(ForAll(j, HasMean(X(j) - mu, 0)), by=[linearity])
    proof.have(
        each(j, 1, n, each(i, 1, j - 1, HasMean((X(i) - mu) * (X(j) - mu), 0))),
        by=[independence, centred],
    )
    return chebyshev_mean(Z=X, v=sigma**2)


needless_samples = erratum(
    "chebyshev-sample-size-is-necessary",
    given=["X ~ Normal(0, 1)", "n in Integers", "1 <= n < 100"],
    show="P(abs(mean(X, n)) >= 1) > 0.01",
    note="For unit variance, unit width and 99% confidence, Chebyshev asks for 100 samples."
    " That many are enough; they are not needed, and a Gaussian needs 7.",
    corrected_by="chebyshev-mean",
)
