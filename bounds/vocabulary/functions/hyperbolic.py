"""The hyperbolic functions."""

import numpy as np
from flint import acb, arb

from bounds.terms import call
from bounds.vocabulary.functions.exponential import exp, log, sqrt
from bounds.vocabulary.functions.record import (
    INCREASING,
    Function,
    MonotonePiece,
    Range,
    everywhere,
    meromorphic,
    only_at,
)

FUNCTIONS = {
    "sinh": Function(
        domain=everywhere,
        latex=r"\sinh(#1)",
        commands=(r"\sinh",),
        sympy="sinh",
        exact=only_at(0, 0),
        ball=arb.sinh,
        array=np.sinh,
        complex_ball=meromorphic(acb.sinh),
        continuous=True,
        derivative=lambda x: call("cosh", x),
        monotone=INCREASING,
        inverse=lambda y: [log(y + sqrt(y**2 + 1))],
        definition=lambda x: (exp(x) - exp(-x)) / 2,
    ),
    "cosh": Function(
        domain=everywhere,
        latex=r"\cosh(#1)",
        commands=(r"\cosh",),
        sympy="cosh",
        exact=only_at(0, 1),
        ball=arb.cosh,
        array=np.cosh,
        complex_ball=meromorphic(acb.cosh),
        continuous=True,
        derivative=lambda x: call("sinh", x),
        range=Range(1),
        monotone=(MonotonePiece(-1, high=0), MonotonePiece(1, low=0)),
        inverse=lambda y: [log(y + sqrt(y**2 - 1)), -log(y + sqrt(y**2 - 1))],
        definition=lambda x: (exp(x) + exp(-x)) / 2,
    ),
    "tanh": Function(
        domain=everywhere,
        latex=r"\tanh(#1)",
        commands=(r"\tanh",),
        sympy="tanh",
        exact=only_at(0, 0),
        ball=arb.tanh,
        array=np.tanh,
        complex_ball=meromorphic(acb.tanh),
        continuous=True,
        derivative=lambda x: 1 - call("tanh", x) ** 2,
        range=Range(-1, 1, strict=True),
        monotone=INCREASING,
        inverse=lambda y: [log((1 + y) / (1 - y)) / 2],
        definition=lambda x: 1 - 2 / (exp(2 * x) + 1),
    ),
}
