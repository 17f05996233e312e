"""The relative entropy of two Bernoulli laws."""

from typing import Any

import numpy as np
from flint import arb

from bounds.vocabulary.functions.exponential import log
from bounds.vocabulary.functions.record import Ball, Function, Range


def _ball(p: Ball, q: Ball) -> Ball:
    return sum(arb(0) if x.is_zero() else x * (x / y).log() for x, y in ((p, q), (1 - p, 1 - q)))


def _deviance(x: Any, y: Any, gap: Any) -> Any:
    """`x*log(x/y) - gap` for `gap = x - y`, by a series where the two terms would cancel."""
    v = gap / (x + y)
    series = np.polyval([1 / k for k in range(25, 1, -2)], v * v)
    plain = x * np.log(np.where(x == 0, 1, x / y)) - gap
    return np.where(abs(v) < 0.25, gap * v + 2 * x * v**3 * series, plain)


FUNCTIONS = {
    "kl": Function(
        parameters=("p", "q"),
        domain=lambda p, q: (p >= 0) & (p <= 1) & (q > 0) & (q < 1),
        latex=r"\operatorname{kl}(#*)",
        symbol="kl",
        named_by=r"\b(?:bernoulli|binary)\b",
        sympy=lambda sympy, p, q: (
            sympy.log((p / q) ** p) + sympy.log(((1 - p) / (1 - q)) ** (1 - p))
        ),
        exact=lambda p, q: 0 if p == q else None,
        ball=_ball,
        array=lambda p, q: _deviance(p, q, p - q) + _deviance(1 - p, 1 - q, q - p),
        continuous=True,
        range=Range(0),
        # Unlike `p*log(p)`, `log(p^p)` is defined at 0, and is 0 there.
        definition=lambda p, q: (
            log(p**p) - p * log(q) + log((1 - p) ** (1 - p)) - (1 - p) * log(1 - q)
        ),
    ),
}
