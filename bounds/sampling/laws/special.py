"""Incomplete gamma and beta functions that keep their relative accuracy in both tails."""

from __future__ import annotations

from typing import Any

from flint import arb, ctx, fmpq

from bounds.numerics.constants import Real
from bounds.terms.errors import Undecided

LONGEST_SERIES = 200_000


def scipy() -> Any:
    """`scipy.special`, which is slow to load and which exact values never need."""
    from scipy import special

    return special


def gamma_integral(x: Real) -> Real:
    """The gamma function, where it is the value of its integral."""
    if not x > 0:
        raise Undecided("the moment may be infinite")
    return arb(x).gamma()


def gamma_tail(shape: Real, x: Real, upper: bool) -> Real:
    """The mass of a gamma law of scale 1 above or below x > 0."""
    a, x = arb(shape), arb(x)
    if x > a - 6 * a.sqrt() and x > a / 2:
        above = x.gamma_upper(a, regularized=1)
        return above if upper else 1 - above
    below = _gamma_series(a, x)
    return 1 - below if upper else below


def _gamma_series(a: Real, x: Real) -> Real:
    """The lower tail. Arb's own is slow and inaccurate for shapes past a few hundred."""
    total, term, negligible = arb(0), arb(1), arb(2) ** -ctx.prec
    for k in range(1, LONGEST_SERIES):
        total += term
        ratio = x / (a + k)
        term *= ratio
        if term < negligible and ratio < 1:  # The ratios only fall from here.
            total += arb(0).union(term / (1 - ratio))
            return total * (a * x.log() - x - (a + 1).lgamma()).exp()
    raise Undecided("the series is too long")


def beta_tail(a: Real, b: Real, x: Real, upper: bool) -> Real:
    """The mass of Beta(a, b) above or below 0 < x < 1."""
    if x > a / (a + b):
        a, b, x, upper = b, a, 1 - x, not upper
    near = _beta_series(arb(a), arb(b), arb(x))
    return 1 - near if upper else near


def _beta_series(a: Real, b: Real, x: Real) -> Real:
    """The lower tail up to the mean, by a series of positive terms (DLMF 8.17.8)."""
    if x > fmpq(99, 100) or a * b > 10**4 * (a + b):  # The series would be long.
        direct = x.beta_lower(a, b, regularized=1)
        if direct.rel_accuracy_bits() > ctx.prec // 2:
            return direct
    total, term, negligible = arb(0), arb(1), arb(2) ** -ctx.prec
    for k in range(LONGEST_SERIES):
        total += term
        ratio = x * (a + b + k) / (a + 1 + k)
        term *= ratio
        if term < negligible and ratio < 1:  # The ratios move steadily towards x.
            total += arb(0).union(term / (1 - ratio.max(x)))
            scale = (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()
            return total * (a * x.log() + b * (-x).log1p() + scale).exp()
    raise Undecided("the series is too long")
