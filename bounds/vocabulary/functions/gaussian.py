"""The normal distribution function and the error functions."""

from fractions import Fraction
from functools import partial

from flint import arb

from bounds.terms import PI, Term, call
from bounds.vocabulary.functions.exponential import exp, sqrt
from bounds.vocabulary.functions.record import (
    DECREASING,
    INCREASING,
    Ball,
    Function,
    Range,
    Reflection,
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
    "erf": meromorphic(
        "erf",
        domain=everywhere,
        latex=r"\operatorname{erf}(#1)",
        exact=only_at(0, 0),
        array=scipy_special("erf"),
        uses_scipy=True,
        derivative=_erf_derivative,
        range=Range(-1, 1, strict=True),
        monotone=INCREASING,
        definition=lambda x: 1 - call("erfc", x),
    ),
    "erfc": meromorphic(
        "erfc",
        domain=everywhere,
        latex=r"\operatorname{erfc}(#1)",
        exact=only_at(0, 1),
        array=scipy_special("erfc"),
        uses_scipy=True,
        derivative=lambda x: -_erf_derivative(x),
        range=Range(0, 2, strict=True),
        monotone=DECREASING,
        definition=lambda x: 2 * Phi(-x * sqrt(2)),
    ),
    "Phi": Function(
        domain=everywhere,
        latex=r"\Phi(#1)",
        symbol="Phi",
        named_by=r"(?=.*\b(?:normal|gaussian)\b).*\b(?:cdf|distribution function|c d f)",
        sympy=lambda sympy, x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
        exact=only_at(0, Fraction(1, 2)),
        ball=_normal_cdf,
        array=scipy_special("ndtr"),
        uses_scipy=True,
        complex_ball=lambda z, analytic: _normal_cdf(z),
        continuous=True,
        derivative=_density,
        range=Range(0, 1, strict=True),
        monotone=INCREASING,
        reflection=Reflection(-1, offset=1, side=-1),  # The lower tail is the one that floats hold.
        asymptote=lambda x: (1 - _density(x) * (1 / x - 1 / x**3), _density(x) / x**5),
        facts={
            "the Gaussian tail bound": lambda a: fact(2 * Phi(a) <= exp(-a * a / 2), a <= 0),
            "Mills' upper bound": lambda a: fact(-a * Phi(a) < _density(a)),
            "Mills' lower bound": lambda a: fact((1 + a * a) * Phi(a) > -a * _density(a)),
        },
    ),
}
