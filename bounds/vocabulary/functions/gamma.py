"""Euler's gamma function."""

from fractions import Fraction
from functools import partial

from flint import acb, arb

from bounds.terms import PI, Term, call, equal
from bounds.vocabulary.functions import counting
from bounds.vocabulary.functions.exponential import log, sqrt
from bounds.vocabulary.functions.record import (
    Function,
    MonotonePiece,
    Range,
    Recurrence,
    fact,
    log_gamma,
    scipy_special,
)

Gamma = partial(call, "Gamma")


def _exact(x: Fraction) -> Fraction | int | None:
    return counting.FUNCTIONS["factorial"].exact(x - 1) if x.denominator == 1 else None


def _stirling_error(x: Term) -> Term:
    return log(Gamma(x)) - (x * log(x) - x + (log(2 * PI) - log(x)) / 2)


def _log_ratio(a: Term, b: Term) -> Term:
    return log(Gamma(a)) - log(Gamma(b))


FUNCTIONS = {
    "Gamma": Function(
        domain=lambda x: x > 0,
        latex=r"\Gamma(#1)",
        symbol="Gamma",
        named_by=r"\bgamma function",
        sympy="gamma",
        exact=_exact,
        ball=arb.gamma,
        array=scipy_special("gamma"),
        uses_scipy=True,
        log_array=log_gamma,
        complex_ball=lambda z, analytic: z.gamma() if z.real > 0 else acb(arb.nan()),
        continuous=True,
        # Its least value is 0.88560..., at 1.46163...
        range=Range(Fraction("0.8856")),
        monotone=(MonotonePiece(-1, 0, Fraction("1.4616")), MonotonePiece(1, Fraction("1.4617"))),
        values={Fraction(1, 2): sqrt(PI)},
        recurrence=Recurrence(
            1, down=lambda x: (x - 1) * Gamma(x - 1), up=lambda x: Gamma(x + 1) / x
        ),
        asymptote=lambda x: counting.stirling(x - 1),
        facts={
            "Binet's upper bound": lambda x: fact(_stirling_error(x) < 1 / (12 * x), x > 0),
            "Binet's lower bound": lambda x: fact(
                _stirling_error(x) > 1 / (12 * x) - 1 / (360 * x**3), x > 0
            ),
            "Gamma is above Stirling's formula": lambda x: fact(_stirling_error(x) > 0, x > 0),
            "Wendel's upper bound": lambda a, b: fact(
                _log_ratio(a, b) <= (a - b) * log(b), b > 0, a >= b, a <= b + 1
            ),
            "Wendel's lower bound": lambda a, b: fact(
                _log_ratio(a, b) >= log(b) + (a - b - 1) * log(a), b > 0, a >= b, a <= b + 1
            ),
            "Gamma is log-convex": lambda a, b: fact(
                2 * log(Gamma((a + b) / 2)) <= log(Gamma(a)) + log(Gamma(b)), a > 0, b > 0
            ),
            "Gamma extends the factorial": lambda n: fact(
                equal(n * Gamma(n), counting.factorial(n)), counting.integer(n), n >= 1
            ),
        },
    ),
}
