"""Every fact about functions that the prover assumes.

Beyond these, it uses only identities, derivatives and monotonicity. Since `exp(log(x))` is `x`,
a lemma on `exp` is also one on `log`.
"""

from collections.abc import Callable
from typing import NamedTuple

from bounds.algebra.trusted.derivatives import density
from bounds.algebra.trusted.normal import (
    PI,
    binomial,
    ceiling,
    exp,
    factorial,
    log,
    normal_cdf,
    power,
    real_power,
)
from bounds.algebra.trusted.polynomials import ONE, ZERO, Fact, Poly


class Lemma(NamedTuple):
    """Where the conditions hold, the conclusion is defined and true."""

    conditions: tuple[Fact, ...]
    conclusion: Fact


def _whole(n: Poly) -> Fact:
    return Fact(n, "integer")


def _stirling(n: Poly) -> Poly:
    """The error in Stirling's formula for `log(n!)`."""
    return log(factorial(n)) - (n * log(n) - n + (log(2 * PI) + log(n)) / 2)


def _choice(n: Poly, k: Poly) -> tuple[Fact, ...]:
    return _whole(n), _whole(k), k >= 0, k <= n


def _log_falling(n: Poly, k: Poly) -> Poly:
    return log(factorial(n)) - log(factorial(n - k))


def _log_binomial(n: Poly, k: Poly) -> Poly:
    return _log_falling(n, k) - log(factorial(k))


def _if(*facts: Fact) -> Lemma:
    return Lemma(facts[:-1], facts[-1])


LEMMAS: dict[str, Callable[..., Lemma]] = {
    "exp increases": lambda a, b: _if(a >= b, exp(a) >= exp(b)),
    "exp is above its tangents": lambda a, b: _if(exp(a) >= exp(b) * (1 + a - b)),
    "exp is strictly convex": lambda a, b: _if(Fact(a - b, "!="), exp(a) > exp(b) * (1 + a - b)),
    "exp is above a line": lambda a, b, c: _if(c >= 0, c <= exp(b), exp(a) >= c * (1 + a - b)),
    "exp is below a hyperbola": lambda a, b, c: _if(c >= exp(b), exp(a) * (1 + b - a) <= c),
    "exp is below its chords": lambda a, w: _if(w >= 0, w <= 1, exp(w * a) <= 1 - w + w * exp(a)),
    "Bernoulli's inequality": lambda a, w: _if(w * w >= w, exp(w * a) >= 1 - w + w * exp(a)),
    "the trapezoid bound": lambda a, b: _if(
        a >= b, 2 * (exp(a) - exp(b)) <= (a - b) * (exp(a) + exp(b))
    ),
    "the midpoint bound": lambda a, b: _if(a >= b, exp(a - b) - exp(b - a) >= 2 * (a - b)),
    "exp is above its cubic": lambda a: _if(exp(a) >= 1 + a + a**2 / 2 + a**3 / 6),
    "exp is below its quadratic": lambda a: _if(a <= 0, exp(a) <= 1 + a + a**2 / 2),
    "Phi increases": lambda a, b: _if(a >= b, normal_cdf(a) >= normal_cdf(b)),
    "Phi increases strictly": lambda a, b: _if(a > b, normal_cdf(a) > normal_cdf(b)),
    "the Gaussian tail bound": lambda a: _if(a <= 0, 2 * normal_cdf(a) <= exp(-a * a / 2)),
    "Mills' upper bound": lambda a: _if(-a * normal_cdf(a) < density(a)),
    "Mills' lower bound": lambda a: _if((1 + a * a) * normal_cdf(a) > -a * density(a)),
    "ceil rounds up": lambda a: _if(ceiling(a) >= a),
    "ceil adds less than 1": lambda a: _if(ceiling(a) < a + 1),
    "factorial increases": lambda m, n: _if(
        _whole(m), _whole(n), n >= 0, m >= n, factorial(m) >= factorial(n)
    ),
    "no term exceeds the binomial sum": lambda n, k, x: _if(
        *_choice(n, k), x > 0, _log_binomial(n, k) + k * log(x) <= n * log(1 + x)
    ),
    "a binomial is at least (n/k)^k": lambda n, k: _if(
        *_choice(n, k), k >= 1, _log_binomial(n, k) >= k * (log(n) - log(k))
    ),
    "a falling power is at most n^k": lambda n, k: _if(
        *_choice(n, k), n >= 1, _log_falling(n, k) <= k * log(n)
    ),
    "a falling power is at least (n - k + 1)^k": lambda n, k: _if(
        *_choice(n, k), _log_falling(n, k) >= k * log(n - k + 1)
    ),
    "Stirling's upper bound": lambda n: _if(_whole(n), n >= 1, _stirling(n) < power(12 * n, -1)),
    "Stirling's lower bound": lambda n: _if(
        _whole(n), n >= 1, _stirling(n) > power(12 * n, -1) - power(360 * n**3, -1)
    ),
}


class Series(NamedTuple):
    """Under the conditions, the terms from `first` on are nonnegative and add up to `total`.

    Those after `last`, if there is one, are 0.
    """

    conditions: tuple[Fact, ...]
    term: Poly
    total: Poly
    first: Poly = ZERO
    last: Poly | None = None


# The first argument is the index.
SERIES: dict[str, Callable[..., Series]] = {
    "the binomial theorem": lambda k, n, x: Series(
        (_whole(n), n >= 0, x > 0), binomial(n, k) * real_power(x, k), real_power(1 + x, n), last=n
    ),
    "the series of exp": lambda k, x: Series(
        (x > 0,), real_power(x, k) * power(factorial(k), -1), exp(x)
    ),
    "the series of log": lambda k, x: Series(
        (x > 0, x < 1), real_power(x, k) * power(k, -1), -log(1 - x), ONE
    ),
    "the sum of inverse squares": lambda k: Series((), power(k, -2), PI**2 / 6, ONE),
    "the sum of inverse fourth powers": lambda k: Series((), power(k, -4), PI**4 / 90, ONE),
}
