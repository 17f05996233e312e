"""The trigonometric functions and their inverses."""

from fractions import Fraction
from functools import partial

import numpy as np
from flint import acb, arb

from bounds.terms import PI, Number, call, equal
from bounds.vocabulary.functions.exponential import sqrt
from bounds.vocabulary.functions.record import (
    INCREASING,
    ComplexBall,
    Function,
    MonotonePiece,
    Range,
    Recurrence,
    Reflection,
    everywhere,
    fact,
    meromorphic,
    only_at,
)

sin, cos, tan, asin, atan = (partial(call, head) for head in ("sin", "cos", "tan", "asin", "atan"))
HALF, RIGHT_ANGLE = Fraction(1, 2), PI / 2


# By logs and roots, for which Arb can tell whether a ball meets the branch cut.
def _complex_asin(z: ComplexBall, analytic: bool) -> ComplexBall:
    return (acb(0, 1) * z + (1 - z * z).sqrt(analytic)).log(analytic) / acb(0, 1)


def _complex_atan(z: ComplexBall, analytic: bool) -> ComplexBall:
    return ((1 + acb(0, 1) * z).log(analytic) - (1 - acb(0, 1) * z).log(analytic)) / acb(0, 2)


FUNCTIONS = {
    "sin": meromorphic(
        "sin",
        domain=everywhere,
        exact=only_at(0, 0),
        array=np.sin,
        derivative=cos,
        range=Range(-1, 1),
        is_wave=True,
        monotone=(
            MonotonePiece(-1, -3 * RIGHT_ANGLE, -RIGHT_ANGLE),
            MonotonePiece(1, -RIGHT_ANGLE, RIGHT_ANGLE),
            MonotonePiece(-1, RIGHT_ANGLE, 3 * RIGHT_ANGLE),
        ),
        inverse=lambda y: [asin(y), PI - asin(y)],
        values={PI / 6: HALF, PI / 4: sqrt(2) / 2, PI / 3: sqrt(3) / 2},
        reflection=Reflection(-1),
        recurrence=Recurrence(
            RIGHT_ANGLE, down=lambda x: cos(x - RIGHT_ANGLE), up=lambda x: -cos(x + RIGHT_ANGLE)
        ),
        asymptote=lambda _: (Number(0), Number(1)),
        facts={
            "sin is positive up to pi": lambda a: fact(sin(a) > 0, a > 0, a < PI),
            "sin is nonnegative up to pi": lambda a: fact(sin(a) >= 0, a >= 0, a <= PI),
            "sin is 0 at multiples of pi": lambda a: fact(
                equal(sin(a), 0), call("integer", a / PI)
            ),
            "sin is below its tangent": lambda a: fact(sin(a) <= a, a >= 0),
            "sin is above its cubic": lambda a: fact(sin(a) >= a - a**3 / 6, a >= 0),
            "sin has slope at most 1": lambda a, b: fact((sin(a) - sin(b)) ** 2 <= (a - b) ** 2),
            "sin obeys its addition formula": lambda a, b: fact(
                equal(sin(a), sin(b) * cos(a - b) + cos(b) * sin(a - b))
            ),
        },
    ),
    "cos": meromorphic(
        "cos",
        domain=everywhere,
        exact=only_at(0, 1),
        array=np.cos,
        derivative=lambda x: -sin(x),
        range=Range(-1, 1),
        is_wave=True,
        monotone=(MonotonePiece(1, -PI, 0), MonotonePiece(-1, 0, PI), MonotonePiece(1, PI, 2 * PI)),
        inverse=lambda y: [RIGHT_ANGLE - asin(y), asin(y) - RIGHT_ANGLE, 3 * RIGHT_ANGLE + asin(y)],
        values={PI / 6: sqrt(3) / 2, PI / 4: sqrt(2) / 2, PI / 3: HALF},
        reflection=Reflection(1),
        recurrence=Recurrence(
            RIGHT_ANGLE, down=lambda x: -sin(x - RIGHT_ANGLE), up=lambda x: sin(x + RIGHT_ANGLE)
        ),
        asymptote=lambda _: (Number(0), Number(1)),
        facts={
            "cos and sin lie on the unit circle": lambda a: fact(
                equal(cos(a) ** 2 + sin(a) ** 2, 1)
            ),
            "cos is positive up to pi/2": lambda a: fact(
                cos(a) > 0, a > -RIGHT_ANGLE, a < RIGHT_ANGLE
            ),
            "cos is nonnegative up to pi/2": lambda a: fact(
                cos(a) >= 0, a >= -RIGHT_ANGLE, a <= RIGHT_ANGLE
            ),
            "cos is above its parabola": lambda a: fact(cos(a) >= 1 - a**2 / 2),
            "cos has slope at most 1": lambda a, b: fact((cos(a) - cos(b)) ** 2 <= (a - b) ** 2),
            "cos obeys its addition formula": lambda a, b: fact(
                equal(cos(a), cos(b) * cos(a - b) - sin(b) * sin(a - b))
            ),
        },
    ),
    "tan": meromorphic(
        "tan",
        domain=lambda x: call("!=", cos(x), 0),
        exact=only_at(0, 0),
        array=np.tan,
        derivative=lambda x: 1 + tan(x) ** 2,
        monotone=(MonotonePiece(1, -RIGHT_ANGLE, RIGHT_ANGLE),),
        inverse=lambda y: [atan(y)],
        definition=lambda x: sin(x) / cos(x),
    ),
    "asin": Function(
        domain=lambda x: (x >= -1) & (x <= 1),
        latex=r"\arcsin(#1)",
        commands=(r"\arcsin",),
        sympy="asin",
        exact=only_at(0, 0),
        ball=arb.asin,
        array=np.arcsin,
        complex_ball=_complex_asin,
        continuous=True,
        derivative=lambda x: 1 / sqrt(1 - x**2),
        range=Range(-RIGHT_ANGLE, RIGHT_ANGLE),
        monotone=INCREASING,
        inverse=lambda y: [sin(y)],
        values={HALF: PI / 6, sqrt(2) / 2: PI / 4, sqrt(3) / 2: PI / 3, 1: RIGHT_ANGLE},
        reflection=Reflection(-1),
        facts={
            "sin undoes asin": lambda a: fact(equal(sin(asin(a)), a), a >= -1, a <= 1),
            "asin undoes sin": lambda a: fact(
                equal(asin(sin(a)), a), a >= -RIGHT_ANGLE, a <= RIGHT_ANGLE
            ),
        },
    ),
    "atan": Function(
        domain=everywhere,
        latex=r"\arctan(#1)",
        commands=(r"\arctan",),
        sympy="atan",
        exact=only_at(0, 0),
        ball=arb.atan,
        array=np.arctan,
        complex_ball=_complex_atan,
        continuous=True,
        derivative=lambda x: 1 / (1 + x**2),
        range=Range(-RIGHT_ANGLE, RIGHT_ANGLE, strict=True),
        monotone=INCREASING,
        inverse=lambda y: [tan(y)],
        values={1 / sqrt(3): PI / 6, 1: PI / 4, sqrt(3): PI / 3},
        reflection=Reflection(-1),
        asymptote=lambda x: (RIGHT_ANGLE - 1 / x + 1 / (3 * x**3), 1 / x**5),
        facts={
            "tan undoes atan": lambda a: fact(equal(sin(atan(a)), a * cos(atan(a)))),
            "reciprocals have complementary angles": lambda a: fact(
                equal(atan(a) + atan(1 / a), RIGHT_ANGLE), a > 0
            ),
        },
    ),
}
