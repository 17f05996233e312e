"""Factorials and binomial coefficients."""

import math
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from flint import arb, fmpz

from bounds.terms import PI, Term, call
from bounds.vocabulary.functions.exponential import exp, log, sqrt
from bounds.vocabulary.functions.record import (
    Ball,
    Function,
    MonotonePiece,
    Range,
    Recurrence,
    fact,
    log_gamma,
    scipy_special,
)

LARGEST_EXACT_FACTORIAL = 20_000
factorial, integer = partial(call, "factorial"), partial(call, "integer")


def _factorial(n: Fraction) -> int | None:
    return int(fmpz.fac_ui(int(n))) if n <= LARGEST_EXACT_FACTORIAL else None


def _binomial(n: Fraction, k: Fraction) -> int | None:
    if not 0 <= k <= n:
        return 0
    bits = min(k, n - k) * int(n).bit_length()
    return math.comb(int(n), int(k)) if bits <= 10 * LARGEST_EXACT_FACTORIAL else None


def _binomial_ball(n: Ball, k: Ball) -> Ball:
    if not 0 <= k <= n:
        return arb.nan()
    return ((n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()).exp()


def _binomial_array(n: Any, k: Any) -> Any:
    return np.where((k < 0) | (k > n), 0.0, scipy_special("binom")(n, k))


def _stirling_error(n: Term) -> Term:
    return log(factorial(n)) - (n * log(n) - n + (log(2 * PI) + log(n)) / 2)


def stirling(x: Term) -> tuple[Term, Term]:
    """`Gamma(x + 1)` for large `x`, and the order of the error."""
    leading = sqrt(2 * PI * x) * exp(x * log(x) - x)
    return leading * (1 + 1 / (12 * x)), leading / x**2


def _can_choose(n: Term, k: Term) -> tuple[Term, ...]:
    return integer(n), integer(k), k >= 0, k <= n


def _log_falling(n: Term, k: Term) -> Term:
    return log(factorial(n)) - log(factorial(n - k))


def _log_binomial(n: Term, k: Term) -> Term:
    return _log_falling(n, k) - log(factorial(k))


FUNCTIONS = {
    "factorial": Function(
        domain=lambda n: integer(n) & (n >= 0),
        latex="#1!",
        symbol="factorial",
        named_by="",
        sympy="factorial",
        exact=_factorial,
        ball=lambda n: (n + 1).gamma(),
        array=lambda n: scipy_special("gamma")(n + 1),
        uses_scipy=True,
        log_array=lambda n: log_gamma(n + 1),
        integer_valued=True,
        range=Range(1),
        monotone=(MonotonePiece(1, low=1),),
        recurrence=Recurrence(
            1, down=lambda n: n * factorial(n - 1), up=lambda n: factorial(n + 1) / (n + 1)
        ),
        asymptote=stirling,
        facts={
            "factorial increases": lambda m, n: fact(
                factorial(m) >= factorial(n), integer(m), integer(n), n >= 0, m >= n
            ),
            "a falling power is at most n^k": lambda n, k: fact(
                _log_falling(n, k) <= k * log(n), *_can_choose(n, k), n >= 1
            ),
            "a falling power is at least (n - k + 1)^k": lambda n, k: fact(
                _log_falling(n, k) >= k * log(n - k + 1), *_can_choose(n, k)
            ),
            "Stirling's upper bound": lambda n: fact(
                _stirling_error(n) < 1 / (12 * n), integer(n), n >= 1
            ),
            "Stirling's lower bound": lambda n: fact(
                _stirling_error(n) > 1 / (12 * n) - 1 / (360 * n**3), integer(n), n >= 1
            ),
        },
    ),
    "binomial": Function(
        parameters=("x", "y"),
        domain=lambda n, k: integer(n) & (n >= 0) & integer(k),
        latex=r"\binom{#1}{#2}",
        sympy="binomial",
        exact=_binomial,
        ball=_binomial_ball,
        array=_binomial_array,
        uses_scipy=True,
        integer_valued=True,
        range=Range(0),
        facts={
            "no term exceeds the binomial sum": lambda n, k, x: fact(
                _log_binomial(n, k) + k * log(x) <= n * log(1 + x), *_can_choose(n, k), x > 0
            ),
            "a binomial is at least (n/k)^k": lambda n, k: fact(
                _log_binomial(n, k) >= k * (log(n) - log(k)), *_can_choose(n, k), k >= 1
            ),
        },
    ),
}
