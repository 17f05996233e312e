"""The functions of the claim language, each described once."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpz

from bounds.terms import PI, TRUE, Term, call

Ball: TypeAlias = Any  # flint's `arb`
LARGEST_EXACT_FACTORIAL = 20_000


@dataclass(frozen=True)
class Function:
    """`exact`, `ball` and `array` may assume `domain`. `exact` gives None if not rational."""

    latex: str  # With #1, #2 for the arguments, or #* for all of them.
    exact: Callable[..., Fraction | int | None]
    ball: Callable[..., Ball]
    array: Callable[..., Any]
    sympy: str | Callable[..., Any]  # Its name there, or a function of the module and arguments.
    derivative: Callable[[Term], Term] | None = None  # Only for smooth functions.
    domain: Callable[..., Term] = lambda *_: TRUE
    arity: int | None = 1  # None for any number.


def _only_at(point: int, value: Fraction | int) -> Callable[[Fraction], Fraction | int | None]:
    return lambda x: value if x == point else None


def _special(name: str) -> Callable[..., Any]:
    return lambda *args: getattr(import_module("scipy.special"), name)(*args)


def rational_root(x: Fraction, degree: int) -> Fraction | None:
    """The root of `x >= 0`, if it is rational."""
    if degree > max(x.numerator, x.denominator).bit_length():
        return x if x in (0, 1) else None
    root = Fraction(*(int(fmpz(part).root(degree)) for part in x.as_integer_ratio()))
    return root if root**degree == x else None


def _factorial(n: Fraction) -> int | None:
    return int(fmpz.fac_ui(int(n))) if n <= LARGEST_EXACT_FACTORIAL else None


def _binomial(n: Fraction, k: Fraction) -> int | None:
    if not 0 <= k <= n:
        return 0
    bits = min(k, n - k) * int(n).bit_length()
    return math.comb(int(n), int(k)) if bits <= 10 * LARGEST_EXACT_FACTORIAL else None


def _binomial_ball(n: Ball, k: Ball) -> Ball:
    return ((n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()).exp()


def _binomial_array(n: Any, k: Any) -> Any:
    return np.where((k < 0) | (k > n), 0.0, _special("binom")(n, k))


def _is_natural(n: Term) -> Term:
    return call("integer", n) & (n >= 0)


def _erf_slope(x: Term) -> Term:
    return 2 / call("sqrt", PI) * call("exp", -(x**2))


FUNCTIONS: dict[str, Function] = {
    "exp": Function(r"\exp(#1)", _only_at(0, 1), arb.exp, np.exp, "exp", lambda x: call("exp", x)),
    "log": Function(
        r"\log(#1)", _only_at(1, 0), arb.log, np.log, "log", lambda x: 1 / x, lambda x: x > 0
    ),
    "sqrt": Function(
        r"\sqrt{#1}",
        lambda x: rational_root(x, 2),
        arb.sqrt,
        np.sqrt,
        "sqrt",
        lambda x: 1 / (2 * call("sqrt", x)),
        lambda x: x >= 0,
    ),
    "abs": Function(r"\lvert #1\rvert", abs, abs, np.abs, "Abs"),
    "min": Function(
        r"\min\{#*\}",
        lambda *xs: min(xs),
        lambda *xs: reduce(arb.min, xs),
        lambda *xs: reduce(np.minimum, xs),
        "Min",
        arity=None,
    ),
    "max": Function(
        r"\max\{#*\}",
        lambda *xs: max(xs),
        lambda *xs: reduce(arb.max, xs),
        lambda *xs: reduce(np.maximum, xs),
        "Max",
        arity=None,
    ),
    "ceil": Function(r"\lceil #1\rceil", math.ceil, arb.ceil, np.ceil, "ceiling"),
    "floor": Function(r"\lfloor #1\rfloor", math.floor, arb.floor, np.floor, "floor"),
    "sinh": Function(
        r"\sinh(#1)", _only_at(0, 0), arb.sinh, np.sinh, "sinh", lambda x: call("cosh", x)
    ),
    "cosh": Function(
        r"\cosh(#1)", _only_at(0, 1), arb.cosh, np.cosh, "cosh", lambda x: call("sinh", x)
    ),
    "tanh": Function(
        r"\tanh(#1)", _only_at(0, 0), arb.tanh, np.tanh, "tanh", lambda x: 1 - call("tanh", x) ** 2
    ),
    "erf": Function(
        r"\operatorname{erf}(#1)", _only_at(0, 0), arb.erf, _special("erf"), "erf", _erf_slope
    ),
    "erfc": Function(
        r"\operatorname{erfc}(#1)",
        _only_at(0, 1),
        arb.erfc,
        _special("erfc"),
        "erfc",
        lambda x: -_erf_slope(x),
    ),
    "Phi": Function(
        r"\Phi(#1)",
        _only_at(0, Fraction(1, 2)),
        lambda x: (-x / arb(2).sqrt()).erfc() / 2,
        _special("ndtr"),
        lambda sympy, x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
        lambda x: call("exp", -(x**2) / 2) / call("sqrt", 2 * PI),
    ),
    "factorial": Function(
        "#1!",
        _factorial,
        lambda n: (n + 1).gamma(),
        lambda n: _special("gamma")(n + 1),
        "factorial",
        domain=_is_natural,
    ),
    "binomial": Function(
        r"\binom{#1}{#2}",
        _binomial,
        _binomial_ball,
        _binomial_array,
        "binomial",
        domain=lambda n, k: _is_natural(n) & call("integer", k),
        arity=2,
    ),
}
