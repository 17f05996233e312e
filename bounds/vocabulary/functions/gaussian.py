"""The normal distribution function and the error functions."""

from fractions import Fraction
from functools import partial

from flint import acb, arb

from bounds.terms import PI, Term, call
from bounds.vocabulary.functions.exponential import exp, sqrt
from bounds.vocabulary.functions.record import (
    DECREASING,
    INCREASING,
    Ball,
    Function,
    Range,
    everywhere,
    fact,
    meromorphic,
    only_at,
    scipy_special,
)

Phi = partial(call, "Phi")


def _density(x: Term) -> Term:
    return exp(-(x**2) / 2) / sqrt(2 * PI)


def _normal_cdf(x: Ball) -> Ball:
    return (-x / arb(2).sqrt()).erfc() / 2


def _erf_derivative(x: Term) -> Term:
    return 2 / sqrt(PI) * exp(-(x**2))


FUNCTIONS = {
    "erf": Function(
        domain=everywhere,
        latex=r"\operatorname{erf}(#1)",
        commands=(r"\erf",),
        sympy="erf",
        exact=only_at(0, 0),
        ball=arb.erf,
        array=scipy_special("erf"),
        uses_scipy=True,
        complex_ball=meromorphic(acb.erf),
        continuous=True,
        derivative=_erf_derivative,
        range=Range(-1, 1, strict=True),
        monotone=INCREASING,
        definition=lambda x: 1 - call("erfc", x),
    ),
    "erfc": Function(
        domain=everywhere,
        latex=r"\operatorname{erfc}(#1)",
        commands=(r"\erfc",),
        sympy="erfc",
        exact=only_at(0, 1),
        ball=arb.erfc,
        array=scipy_special("erfc"),
        uses_scipy=True,
        complex_ball=meromorphic(acb.erfc),
        continuous=True,
        derivative=lambda x: -_erf_derivative(x),
        range=Range(0, 2, strict=True),
        monotone=DECREASING,
        definition=lambda x: 2 * Phi(-x * sqrt(2)),
    ),
    "Phi": Function(
        domain=everywhere,
        latex=r"\Phi(#1)",
        symbol="Phi",
        sympy=lambda sympy, x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
        exact=only_at(0, Fraction(1, 2)),
        ball=_normal_cdf,
        array=scipy_special("ndtr"),
        uses_scipy=True,
        complex_ball=meromorphic(_normal_cdf),
        continuous=True,
        derivative=_density,
        range=Range(0, 1, strict=True),
        monotone=INCREASING,
        facts={
            "Phi increases": lambda a, b: fact(Phi(a) >= Phi(b), a >= b),
            "Phi increases strictly": lambda a, b: fact(Phi(a) > Phi(b), a > b),
            "the Gaussian tail bound": lambda a: fact(2 * Phi(a) <= exp(-a * a / 2), a <= 0),
            "Mills' upper bound": lambda a: fact(-a * Phi(a) < _density(a)),
            "Mills' lower bound": lambda a: fact((1 + a * a) * Phi(a) > -a * _density(a)),
        },
    ),
}
