"""The classes that named laws belong to, each shown from the law's moment generating function.

`LIGHT_TAILS` lists them by law, so that a tactic can use each in the same way.
"""

from collections.abc import Callable
from typing import NamedTuple

from bounds.logic.trusted.distributions import LawFact, law_facts, mean_of
from bounds.logic.writing import *
from bounds.terms import ZERO, Apply, as_term, call, conjuncts
from bounds.vocabulary.laws import LAWS, validity

from .chernoff import mgf_centred, mgf_rewritten
from .chi_squared import chi_squared_above, chi_squared_below
from .elementary import (
    exp_above_line,
    exp_below_parabola,
    exp_increases,
    exp_of_log,
    log_above_geometric,
    log_above_parabola,
    remainder,
    remainder_below_geometric,
    two_point_bound,
)
from .subgaussian import gaussian_subgaussian

Y, x = randoms("Y x")
b, k, l, mu, n, p, rate, shape, sigma = reals("b k l mu n p rate shape sigma")

Why = Callable[[Proof, Term, Term], list[Reason]]


class Membership(NamedTuple):
    """The lemma shows, for the law's parameters and the deviation D of Y from its mean:

    subgaussian   SubG(D, value)                 above   SubGamma(D, value, scale)
    cumulant      MgfAtMost(D, l, value)         below   SubGamma(-D, value, scale)
    """

    kind: str
    lemma: Lemma
    value: Term
    scale: Term = ZERO


def _given(law: Apply) -> tuple[Term, ...]:
    facts = dict(law_facts(law, Y))
    return (*conjuncts(validity(law)), facts[LawFact.MEAN], facts[LawFact.MGF])


def _mgf_at_most(proof: Proof, law: Apply, at: Term, exponent: Term, why: Why) -> Theorem:
    """`why` gives the reasons for which the law's formula, at this rate, is that small."""
    mgf, total = LAWS[law.head].mgf, at * mean_of(law) + exponent
    assert mgf
    formula = as_term(mgf(at, *law.args))
    smaller = proof.have(formula <= exp(total), by=why(proof, at, total))
    value = proof.have(HasMean(exp(at * Y), formula))
    proof.have(MgfAtMost(Y, at, total), by=[value, smaller])
    return proof.have(MgfAtMost(Y - mean_of(law), at, exponent), by=[mgf_centred])


def _membership(law: Apply, kind: str, value: Term, scale: Term, why: Why) -> Membership:
    mean = mean_of(law)

    def subgaussian(proof: Proof) -> Reasons:
        """Its moment generating function is below that of a Gaussian."""
        centred = proof.have(HasMean(Y - mean, 0), by=[linearity])
        return [centred, _mgf_at_most(proof, law, l, l**2 * value / 2, why)]

    def cumulant(proof: Proof) -> Reasons:
        """A simpler bound on its moment generating function."""
        return _mgf_at_most(proof, law, l, value, why)

    def sub_gamma(proof: Proof) -> Reasons:
        """On this side, its moment generating function is below that of a gamma law."""
        with proof.assuming(l >= 0, scale * l < 1):
            exponent = l**2 / (2 * (1 - scale * l)) * value
            if kind == "above":
                return _mgf_at_most(proof, law, l, exponent, why)
            _mgf_at_most(proof, law, -l, exponent, why)
            mirrored = mgf_rewritten(W=Y - mean, t=-l, d=exponent)
            return proof.have(MgfAtMost(mean - Y, l, exponent), by=[mirrored])

    show, script, name = {
        "subgaussian": (SubG(Y - mean, value), subgaussian, "subgaussian"),
        "cumulant": (MgfAtMost(Y - mean, l, value), cumulant, "cumulant"),
        "above": (SubGamma(Y - mean, value, scale), sub_gamma, "sub-gamma-above"),
        "below": (SubGamma(mean - Y, value, scale), sub_gamma, "sub-gamma-below"),
    }[kind]
    if kind == "below" and scale == ZERO:
        name = "subgaussian-below"
    return Membership(
        kind, Lemma(f"{law.head.lower()}-{name}", _given(law), show, script), value, scale
    )


THIRD = Number(1) / 3
BINOMIAL, POISSON = call("Binomial", n, p), call("Poisson", rate)
EXPONENTIAL, LAPLACE = call("Exponential", rate), call("Laplace", mu, b)
GAMMA = call("Gamma", shape, rate)


def _trials(one_trial: Callable[[Proof, Term], Theorem]) -> Why:
    """`one_trial` bounds the logarithm of the generating function of one trial."""

    def why(proof: Proof, at: Term, total: Term) -> list[Reason]:
        one = 1 - p + p * exp(at)
        positive = proof.have(one > 0)
        smaller = proof.have(n * log(one) <= total, by=[one_trial(proof, at)])
        power = proof.have(equal(one**n, exp(n * log(one))), by=[positive])
        return [power, smaller, exp_increases(x=n * log(one), y=total)]

    return why


def _hoeffding_trial(proof: Proof, at: Term) -> Theorem:
    bound = log(1 - p + p * exp(at)) <= p * at + at**2 / 8
    return proof.have(bound, by=[two_point_bound(p=p, x=at)])


def _poisson_trial(proof: Proof, at: Term) -> Theorem:
    one = 1 - p + p * exp(at)
    tangent: list[Reason] = [proof.have(one > 0), exp_above_line(x=log(one)), exp_of_log(x=one)]
    return proof.have(log(one) <= p * (exp(at) - 1), by=tangent)


def _shortfall_trial(proof: Proof, at: Term) -> Theorem:
    bound = log(1 - p + p * exp(at)) <= p * (at + at**2 / 2)
    return proof.have(bound, by=[_poisson_trial(proof, at), exp_below_parabola(x=at)])


def _bernstein_trial(proof: Proof, at: Term) -> Theorem:
    ratio = at**2 / (2 * (1 - THIRD * l))
    ends = []
    for deviation in (-p, 1 - p):
        z = deviation * at
        room = proof.have(1 - THIRD * l <= 1 - z / 3)
        geometric: list[Reason] = [remainder_below_geometric(x=z), exp_above_line(x=z), room]
        scaled = proof.have(remainder(z) * (1 - THIRD * l) <= z**2 / 2, by=geometric)
        ends.append(proof.have(remainder(z) <= ratio * deviation**2, by=[scaled]))
    centred, spread = (1 - p) * exp(-p * at) + p * exp((1 - p) * at), ratio * (p * (1 - p))
    one, positive = 1 - p + p * exp(at), proof.have(centred > 0)
    return (
        proof.chain(log(one))
        .eq(p * at + log(centred), by=[positive, one > 0])
        .le(
            p * at + centred - 1,
            by=[positive, exp_above_line(x=log(centred)), exp_of_log(x=centred)],
        )
        .le(p * at + spread, by=ends)
        .qed()
    )


def _exponents(cumulant: Callable[[Term], Term], fact: Callable[[Term], Reason]) -> Why:
    """The generating function is the exponential of the cumulant, which the fact bounds."""

    def why(proof: Proof, at: Term, total: Term) -> list[Reason]:
        smaller = proof.have(cumulant(at) <= total, by=[fact(at)])
        return [
            proof.have(
                exp(cumulant(at)) <= exp(total),
                by=[smaller, exp_increases(x=cumulant(at), y=total)],
            )
        ]

    return why


def _poisson(at: Term) -> Term:
    return rate * (exp(at) - 1)


def _gamma(law: Apply, cumulant: Callable[[Term], Term], variance: Term) -> tuple[Membership, ...]:
    above = _exponents(cumulant, lambda at: log_above_geometric(x=at / rate))
    below = _exponents(cumulant, lambda at: log_above_parabola(x=-at / rate))
    return (
        _membership(law, "above", variance, 1 / rate, above),
        _membership(law, "below", variance, ZERO, below),
    )


_laplace_tails = by_calculus(
    "laplace-cumulant", implies((x >= 0) & (x < 1), -log(1 - x**2) <= x**2 / (1 - x))
)
_laplace = _exponents(lambda at: at * mu - log(1 - (b * l) ** 2), lambda _: _laplace_tails(x=b * l))
_NORMAL = call("Normal", mu, sigma)


@lemma(given=_given(_NORMAL), show=SubG(Y - mu, sigma**2), name="gaussian-subgaussian")
def _normal(proof: Proof) -> Reasons:
    return gaussian_subgaussian


LIGHT_TAILS: dict[str, tuple[Membership, ...]] = {
    "Normal": (Membership("subgaussian", _normal, sigma**2),),
    "Binomial": (
        _membership(BINOMIAL, "subgaussian", n / 4, ZERO, _trials(_hoeffding_trial)),
        _membership(BINOMIAL, "cumulant", n * p * remainder(l), ZERO, _trials(_poisson_trial)),
        _membership(BINOMIAL, "above", n * p * (1 - p), THIRD, _trials(_bernstein_trial)),
        _membership(BINOMIAL, "below", n * p * (1 - p), THIRD, _trials(_bernstein_trial)),
        _membership(BINOMIAL, "below", n * p, ZERO, _trials(_shortfall_trial)),
    ),
    "Poisson": (
        _membership(
            POISSON,
            "above",
            rate,
            THIRD,
            _exponents(_poisson, lambda at: remainder_below_geometric(x=at)),
        ),
        _membership(
            POISSON, "below", rate, ZERO, _exponents(_poisson, lambda at: exp_below_parabola(x=at))
        ),
    ),
    "Exponential": _gamma(EXPONENTIAL, lambda at: -log(1 - at / rate), 1 / rate**2),
    "Gamma": _gamma(GAMMA, lambda at: -shape * log(1 - at / rate), shape / rate**2),
    "Laplace": (
        _membership(LAPLACE, "above", 2 * b**2, b, _laplace),
        _membership(LAPLACE, "below", 2 * b**2, b, _laplace),
    ),
    "ChiSquared": (
        Membership("above", chi_squared_above, 2 * k, Number(2)),
        Membership("below", chi_squared_below, 2 * k),
    ),
}
