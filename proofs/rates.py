"""The best rate in a Chernoff bound: from a bound on p at every rate to `p <= exp(-L)`."""

from collections.abc import Callable
from typing import NamedTuple

from bounds.logic.trusted import kernel
from bounds.logic.trusted.syntax import substitute
from bounds.logic.writing import *
from bounds.terms import EULER, Symbol, symbols

from .elementary import (
    exp_above_line,
    exp_increases,
    exp_of_log,
    remainder,
    remainder_ratio_increases,
)
from .supermartingales import mixed

p, l, c, r, v, x, K, L = reals("p l c r v x K L")
Psi = Callable[[Term, Term], Term]  # For each unit of variance, of the rate and the scale.


def gaussian(rate: Term, scale: Term) -> Term:
    return rate**2 / 2


def gamma(rate: Term, scale: Term) -> Term:
    return rate**2 / (2 * (1 - scale * rate))


def poisson(rate: Term, scale: Term) -> Term:
    return remainder(rate * scale) / scale**2


ANY_RATE, SMALL_RATE = l >= 0, (l >= 0) & (c * l < 1)


def each_rate(allowed: Term, psi: Term) -> Term:
    return ForAll(l, implies(allowed, p <= exp(psi * v - l * x)))


def _short_of_the_limit(proof: Proof, psi: Psi, rate: Callable[[Term], Term]) -> Reasons:
    """Were p larger, an exponent a little below L would do, and its rate is allowed."""
    trivial = proof.have(implies(L <= 0, p <= exp(-L)), by=[exp_above_line(x=-L)])
    with proof.assuming(L > 0, p > exp(-L)):
        smaller = (L - log(p)) / 2
        between = proof.have((smaller > 0) & (smaller < L) & (exp(-smaller) < p))
    with proof.assuming(K > 0, K < L):
        best = rate(K)
        proof.have((best >= 0) & (c * best < 1))
        exponent = proof.have(psi(best, c) * v - best * x <= -K)
        order = exp_increases(x=psi(best, c) * v - best * x, y=-K)
        below = proof.have(p <= exp(-K), by=[proof.at(proof.given[0], best), exponent, order])
    each_one = proof.have(ForAll(K, implies((K > 0) & (K < L), p <= exp(-K))), by=[below])
    return [trivial, between, each_one, kernel.specialize(each_one.conclusion, smaller)]


def _unless_trivial(*conditions: Term) -> Term:
    return (L <= 0) | all_of([x > 0, *conditions])


@lemma(
    given=[each_rate(ANY_RATE, gaussian(l, c)), p <= 1, _unless_trivial(2 * v * L <= x**2)],
    show=p <= exp(-L),
)
def subgaussian_rate(proof: Proof) -> Reasons:
    with proof.assuming(L > 0):
        best = 2 * L / x
        exponent = proof.have(gaussian(best, c) * v - best * x <= -L)
        order = exp_increases(x=gaussian(best, c) * v - best * x, y=-L)
        below = proof.have(p <= exp(-L), by=[proof.at(proof.given[0], best), exponent, order])
    return [below, exp_above_line(x=-L).apply(proof)]


@lemma(
    given=[
        each_rate(SMALL_RATE, gamma(l, c)),
        p <= 1,
        c >= 0,
        _unless_trivial(c * L <= x, 2 * v * L <= (x - c * L) ** 2),
    ],
    show=p <= exp(-L),
)
def sub_gamma_rate(proof: Proof) -> Reasons:
    return _short_of_the_limit(proof, gamma, lambda K: 2 * K / (x + c * K))


@lemma(
    given=[
        each_rate(SMALL_RATE, gaussian(l, c)),
        p <= 1,
        c >= 0,
        _unless_trivial(2 * c * L <= x, 2 * v * L <= x**2),
    ],
    show=p <= exp(-L),
)
def subexponential_rate(proof: Proof) -> Reasons:
    return _short_of_the_limit(proof, gaussian, lambda K: 2 * K / x)


def bennett_exponent(variance: Term, scale: Term, ratio: Term) -> Term:
    return variance / scale**2 * ((1 + ratio) * log(1 + ratio) - ratio)


@lemma(
    given=[
        each_rate(ANY_RATE, poisson(l, c)),
        c > 0,
        r >= 0,
        r * v <= c * x,
        L <= bennett_exponent(v, c, r),
    ],
    show=p <= exp(-L),
)
def bennett_rate(proof: Proof) -> Reasons:
    best = log(1 + r) / c
    sign = proof.have(best >= 0)
    value = proof.have(equal(exp(best * c), 1 + r), by=[exp_of_log(x=1 + r)])
    gain = proof.have(best * (r * v / c) <= best * x, by=[sign])
    exponent = proof.have(poisson(best, c) * v - best * x <= -L, by=[value, gain])
    order = exp_increases(x=poisson(best, c) * v - best * x, y=-L).apply(proof)
    return [proof.at(proof.given[0], best), exponent, order]


class TailShape(NamedTuple):
    """A bound psi on cumulants, the rates at which it holds, and the lemma that picks the best."""

    psi: Psi
    allowed: Term
    best: Lemma
    exponent: Term  # An L that the lemma allows, with r for c*x/v.

    @property
    def sign(self) -> Lemma:
        return _SIGNS[self.psi]

    def suffices(self, **values: Term) -> Term:
        """What the lemma asks of c, r, v, x and L."""
        asked = all_of(x for x in self.best.given if p not in symbols(x))
        return substitute(asked, {Symbol(name): value for name, value in values.items()})


_SIGNS: dict[Psi, Lemma] = {
    gaussian: by_calculus("sign", gaussian(l, c) >= 0),
    gamma: by_calculus("sign", gamma(l, c) >= 0, SMALL_RATE),
    poisson: by_calculus("sign", poisson(l, c) >= 0, c > 0),
}
SUBGAUSSIAN = TailShape(gaussian, ANY_RATE, subgaussian_rate, x**2 / (2 * v))
SUB_GAMMA = TailShape(gamma, SMALL_RATE, sub_gamma_rate, x**2 / (2 * (v + c * x)))
SUBEXPONENTIAL = TailShape(
    gaussian, SMALL_RATE, subexponential_rate, Min(x**2 / (2 * v), x / (2 * c))
)
SUB_POISSON = TailShape(poisson, ANY_RATE, bennett_rate, bennett_exponent(v, c, r))

inverse_of_log = by_calculus("exp-of-log", equal(exp(-log(x)), 1 / x), x > 0)
_surprise = -log(x)
inverse_of_minus_log = by_calculus("exp-of-log", equal(exp(-_surprise), x), x > 0)


@lemma(given=[l >= 0, c > 0, l * c <= 1], show=poisson(l, c) <= (EULER - 2) * l**2)
def poisson_below_parabola(proof: Proof) -> Reasons:
    ratio = remainder_ratio_increases(x=l * c, y=1).apply(proof)
    return [ratio, proof.have(equal(exp(1), EULER) & equal(exp(0), 1))]


S, V = randoms("S V")
(rho,) = reals("rho")
outside_the_mixture = by_calculus(
    "outside-the-mixture",
    implies(
        (V >= 0) & (S**2 >= (V + rho) * (2 * L + log(V + rho) - log(rho))),
        mixed(S, V + rho) - mixed(Number(0), rho) >= L,
    ),
    rho > 0,
)
