"""Functions with corners or jumps."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np
from flint import acb, arb

from bounds.terms import call
from bounds.vocabulary.functions.record import (
    ComplexBall,
    Function,
    MonotonePiece,
    Range,
    everywhere,
    fact,
)

_NONDECREASING = (MonotonePiece(1, strict=False),)


def _of_many(of_two: Callable[..., ComplexBall]) -> Callable[..., ComplexBall]:
    return lambda *zs, analytic: reduce(lambda a, b: of_two(a, b, analytic), zs)


FUNCTIONS = {
    "abs": Function(
        domain=everywhere,
        latex=r"\lvert #1\rvert",
        symbol="abs",
        named_by="",
        sympy="Abs",
        exact=abs,
        ball=abs,
        array=np.abs,
        complex_ball=acb.real_abs,
        continuous=True,
        range=Range(0),
        monotone=(MonotonePiece(-1, high=0), MonotonePiece(1, low=0)),
        inverse=lambda y: [y, -y],
    ),
    "min": Function(
        parameters=("x", "y"),
        variadic=True,
        domain=everywhere,
        latex=r"\min\{#*\}",
        sympy="Min",
        exact=lambda *xs: min(xs),
        ball=lambda *xs: reduce(arb.min, xs),
        array=lambda *xs: reduce(np.minimum, xs),
        complex_ball=_of_many(acb.real_min),
        continuous=True,
        definition=lambda *xs: -call("max", *(-x for x in xs)),
    ),
    "max": Function(
        parameters=("x", "y"),
        variadic=True,
        domain=everywhere,
        latex=r"\max\{#*\}",
        sympy="Max",
        exact=lambda *xs: max(xs),
        ball=lambda *xs: reduce(arb.max, xs),
        array=lambda *xs: reduce(np.maximum, xs),
        complex_ball=_of_many(acb.real_max),
        continuous=True,
    ),
    "ceil": Function(
        domain=everywhere,
        latex=r"\lceil #1\rceil",
        symbol="ceil",
        named_by="",
        sympy="ceiling",
        exact=math.ceil,
        ball=arb.ceil,
        array=np.ceil,
        complex_ball=acb.real_ceil,
        integer_valued=True,
        monotone=_NONDECREASING,
        inverse=lambda y: [y],
        facts={
            "ceil rounds up": lambda a: fact(call("ceil", a) >= a),
            "ceil adds less than 1": lambda a: fact(call("ceil", a) < a + 1),
        },
    ),
    "floor": Function(
        domain=everywhere,
        latex=r"\lfloor #1\rfloor",
        symbol="floor",
        named_by="",
        sympy="floor",
        exact=math.floor,
        ball=arb.floor,
        array=np.floor,
        complex_ball=acb.real_floor,
        integer_valued=True,
        monotone=_NONDECREASING,
        inverse=lambda y: [y],
        definition=lambda x: -call("ceil", -x),
    ),
}
