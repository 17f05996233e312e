"""The exponential, the logarithm and the square root."""

from fractions import Fraction
from functools import partial

import numpy as np
from flint import acb, arb, fmpz

from bounds.terms import call
from bounds.vocabulary.functions.record import (
    INCREASING,
    Function,
    Range,
    everywhere,
    fact,
    meromorphic,
    only_at,
)

exp, log, sqrt = (partial(call, head) for head in ("exp", "log", "sqrt"))


def rational_root(x: Fraction, degree: int) -> Fraction | None:
    """The root of `x >= 0`, if it is rational."""
    if degree > max(x.numerator, x.denominator).bit_length():
        return x if x in (0, 1) else None
    root = Fraction(*(int(fmpz(part).root(degree)) for part in x.as_integer_ratio()))
    return root if root**degree == x else None


FUNCTIONS = {
    "exp": meromorphic(
        "exp",
        domain=everywhere,
        exact=only_at(0, 1),
        array=np.exp,
        derivative=exp,
        range=Range(0, strict=True),
        monotone=INCREASING,
        inverse=lambda y: [log(y)],
        # Since `exp(log(x))` is `x`, each is also a fact about `log`.
        facts={
            "exp is above its tangents": lambda a, b: fact(exp(a) >= exp(b) * (1 + a - b)),
            "exp is strictly convex": lambda a, b: fact(
                exp(a) > exp(b) * (1 + a - b), call("!=", a, b)
            ),
            "exp is above a line": lambda a, b, c: fact(
                exp(a) >= c * (1 + a - b), c >= 0, c <= exp(b)
            ),
            "exp is below a hyperbola": lambda a, b, c: fact(
                exp(a) * (1 + b - a) <= c, c >= exp(b)
            ),
            "exp is below its chords": lambda a, w: fact(
                exp(w * a) <= 1 - w + w * exp(a), w >= 0, w <= 1
            ),
            "Bernoulli's inequality": lambda a, w: fact(
                exp(w * a) >= 1 - w + w * exp(a), w * w >= w
            ),
            "the trapezoid bound": lambda a, b: fact(
                2 * (exp(a) - exp(b)) <= (a - b) * (exp(a) + exp(b)), a >= b
            ),
            "the midpoint bound": lambda a, b: fact(exp(a - b) - exp(b - a) >= 2 * (a - b), a >= b),
            "exp is above its cubic": lambda a: fact(exp(a) >= 1 + a + a**2 / 2 + a**3 / 6),
            "exp is below its quadratic": lambda a: fact(exp(a) <= 1 + a + a**2 / 2, a <= 0),
        },
    ),
    "log": Function(
        domain=lambda x: x > 0,
        latex=r"\log(#1)",
        commands=(r"\log",),
        sympy="log",
        exact=only_at(1, 0),
        ball=arb.log,
        array=np.log,
        complex_ball=acb.log,
        continuous=True,
        derivative=lambda x: 1 / x,
        monotone=INCREASING,
        inverse=lambda y: [exp(y)],
    ),
    "sqrt": Function(
        domain=lambda x: x >= 0,
        latex=r"\sqrt{#1}",
        sympy="sqrt",
        exact=lambda x: rational_root(x, 2),
        ball=arb.sqrt,
        array=np.sqrt,
        complex_ball=acb.sqrt,
        continuous=True,
        derivative=lambda x: 1 / (2 * sqrt(x)),
        range=Range(0),
        monotone=INCREASING,
        inverse=lambda y: [y**2],
        definition=lambda x: x ** Fraction(1, 2),
    ),
}
