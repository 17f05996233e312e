"""How long explore-then-commit should explore two arms, if the gap is known and if it is not."""

from fractions import Fraction

from bounds.logic.trusted.bandits import BANDIT, ETC, UNIT_ARMS, Delta, R, T
from bounds.logic.writing import *
from bounds.terms import EULER

from .counts import expected_count
from .decomposition import OTHER_ARM, gaps_are_not_negative, regret_of_two_arms
from .elementary import exp_increases
from .explore_then_commit import loose_bound, two_arms_at_any_horizon
from .instances import TWO_ARMS, example

x, d = reals("x d")
i, m, n = integers("i m n")
gap = Delta(i)


def _decimal(digits: str) -> Term:
    return Number(Fraction(digits), digits)


def _tuned(gap: Term) -> Term:
    return Max(1, ceil(4 / gap**2 * log(n * gap**2 / 4)))


def _tuned_bound(gap: Term) -> Term:
    return gap + 4 / gap * (1 + Max(0, log(n * gap**2 / 4)))


@lemma(
    given=[d > 0, n >= 1, equal(m, _tuned(d))],
    show=m * d + n * d * exp(-m * d**2 / 4) <= _tuned_bound(d),
)
def tuned_cost(proof: Proof) -> Reasons:
    size = log(n * d**2 / 4)
    exploring = proof.have(m * d <= d + 4 / d * Max(0, size))
    enough = proof.have(-m * d**2 / 4 <= -size)
    rare = (
        proof.chain(exp(-m * d**2 / 4))
        .le(exp(-size), by=[exp_increases, enough])
        .eq(4 / (n * d**2))
        .qed()
    )
    return [exploring, proof.have(n * d * exp(-m * d**2 / 4) <= 4 / d, by=[rare])]


log_against_root = by_calculus(
    "log-against-root", implies(x > 0, 1 + log(x) <= 2 / sqrt(EULER) * sqrt(x))
)
_root_bound = 4 / sqrt(EULER) * sqrt(n)


@lemma(given=[d > 0, n >= 1], show=Min(n * d, _tuned_bound(d)) <= d + _root_bound)
def worst_gap(proof: Proof) -> Reasons:
    """The bound is largest where the argument of its logarithm is e."""
    size = n * d**2 / 4
    with proof.assuming(size <= 1):
        small = proof.chain(n * d).le(2 * sqrt(n)).le(d + _root_bound).qed()
    with proof.assuming(size > 1):
        root = proof.have(equal(sqrt(size), d * sqrt(n) / 2))
        large = (
            proof.chain(_tuned_bound(d))
            .eq(d + 4 / d * (1 + log(size)), by=[proof.have(log(size) > 0)])
            .le(d + 4 / d * (2 / sqrt(EULER) * sqrt(size)), by=[log_against_root(x=size)])
            .eq(d + _root_bound, by=[root])
            .qed()
        )
    return [small, large]


_best = Min(n * gap, _tuned_bound(gap))
_TUNED = "m = max(1, ceil(4/Delta^2*log(n*Delta^2/4)))"


@general_theorem(
    "etc-optimal-m",
    settings=[BANDIT, UNIT_ARMS, ETC],
    given=[*OTHER_ARM, gap > 0, n >= 1, equal(m, _tuned(gap))],
    show=all_of(
        [
            (R(n) <= _best) & (_best <= gap + _root_bound),
            implies(gap <= 1, R(n) <= 1 + _decimal("2.43") * sqrt(n)),
        ]
    ),
    instances=[
        example(
            "regret(ETC(m), arms, n)"
            " <= min(n*Delta, Delta + 4/Delta*(1 + max(0, log(n*Delta^2/4))))",
            _TUNED,
            arms=TWO_ARMS,
        )
    ],
)
def etc_optimal_m(proof: Proof) -> Reasons:
    """Tuned to the gap, ETC's regret grows as a square root, even if it never stops exploring."""
    trivial = (
        proof.chain(R(n))
        .eq(gap * E(T(i, n)), by=[regret_of_two_arms])
        .le(n * gap, by=[expected_count])
        .qed()
    )
    tuned = (
        proof.chain(R(n))
        .le(loose_bound, by=[two_arms_at_any_horizon])
        .le(_tuned_bound(gap), by=[tuned_cost])
        .qed()
    )
    root = proof.have(_best <= gap + _root_bound, by=[worst_gap])
    rounded = proof.have(_root_bound <= _decimal("2.43") * sqrt(n))
    return [trivial, tuned, root, rounded]


gaussian_peak = by_calculus("gaussian-peak", x * exp(-(x**2) / 4) <= sqrt(2 / EULER))
_budget = n ** Fraction(2, 3)


@lemma(
    given=[d >= 0, n >= 1, m >= _budget],
    show=n * d * exp(-m * d**2 / 4) <= sqrt(2 / EULER) * _budget,
)
def committing_cost(proof: Proof) -> Reasons:
    root = n ** Fraction(1, 3)
    powers = proof.have((root > 0) & equal(root**2, _budget) & equal(root * _budget, n))
    exponent = proof.have(-m * d**2 / 4 <= -((root * d) ** 2) / 4, by=[powers])
    rarer = proof.have(
        exp(-m * d**2 / 4) <= exp(-((root * d) ** 2) / 4), by=[exp_increases, exponent]
    )
    return (
        proof.chain(n * d * exp(-m * d**2 / 4))
        .le(n * d * exp(-((root * d) ** 2) / 4), by=[rarer])
        .eq(root * d * exp(-((root * d) ** 2) / 4) * _budget, by=[powers])
        .le(sqrt(2 / EULER) * _budget, by=[gaussian_peak(x=root * d), powers])
        .qed()
    )


_gap_free = gap + (gap + sqrt(2 / EULER)) * _budget


@general_theorem(
    "etc-gap-free",
    settings=[BANDIT, UNIT_ARMS, ETC],
    given=[*OTHER_ARM, n >= 1, equal(m, ceil(_budget))],
    show=(R(n) <= _gap_free) & implies(gap <= 1, R(n) <= 1 + _decimal("1.86") * _budget),
    instances=[
        example(
            "regret(ETC(m), arms, n) <= Delta + (Delta + sqrt(2/e))*n^(2/3)",
            "m = ceil(n^(2/3))",
            arms=TWO_ARMS,
        )
    ],
)
def etc_gap_free(proof: Proof) -> Reasons:
    """With no knowledge of the gap, ETC's regret is sublinear as long as the gap is bounded."""
    signs = proof.have((gap >= 0) & (_budget > 0), by=[gaps_are_not_negative])
    bound = (
        proof.chain(R(n))
        .le(loose_bound, by=[two_arms_at_any_horizon, signs])
        .le(m * gap + sqrt(2 / EULER) * _budget, by=[committing_cost(d=gap), signs])
        .le(_gap_free, by=[signs])
        .qed()
    )
    return [bound, signs, proof.have(sqrt(2 / EULER) <= _decimal("0.86"))]
