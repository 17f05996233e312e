"""The hyperbolic functions."""

import numpy as np

from bounds.terms import call
from bounds.vocabulary.functions.exponential import exp, log, sqrt
from bounds.vocabulary.functions.record import (
    INCREASING,
    MonotonePiece,
    Range,
    everywhere,
    meromorphic,
    only_at,
)

FUNCTIONS = {
    "sinh": meromorphic(
        "sinh",
        domain=everywhere,
        exact=only_at(0, 0),
        array=np.sinh,
        derivative=lambda x: call("cosh", x),
        monotone=INCREASING,
        inverse=lambda y: [log(y + sqrt(y**2 + 1))],
        definition=lambda x: (exp(x) - exp(-x)) / 2,
    ),
    "cosh": meromorphic(
        "cosh",
        domain=everywhere,
        exact=only_at(0, 1),
        array=np.cosh,
        derivative=lambda x: call("sinh", x),
        range=Range(1),
        monotone=(MonotonePiece(-1, high=0), MonotonePiece(1, low=0)),
        inverse=lambda y: [log(y + sqrt(y**2 - 1)), -log(y + sqrt(y**2 - 1))],
        definition=lambda x: (exp(x) + exp(-x)) / 2,
    ),
    "tanh": meromorphic(
        "tanh",
        domain=everywhere,
        exact=only_at(0, 0),
        array=np.tanh,
        derivative=lambda x: 1 - call("tanh", x) ** 2,
        range=Range(-1, 1, strict=True),
        monotone=INCREASING,
        inverse=lambda y: [log((1 + y) / (1 - y)) / 2],
        definition=lambda x: 1 - 2 / (exp(2 * x) + 1),
    ),
}
