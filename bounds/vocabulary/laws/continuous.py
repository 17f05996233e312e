"""The laws with a density."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import comb, factorial, prod

from bounds.terms import PI, Term, call
from bounds.vocabulary.laws.record import Law, SymPyLaw, added, always, deviation, multiplied

_abs, _exp, _max, _min, _sqrt = (partial(call, f) for f in ("abs", "exp", "max", "min", "sqrt"))


def _symmetric_moment(k: int, centre: Term, even: Callable[[int], Term]) -> Term:
    """From the central moments of even order, those of odd order being 0."""
    return added([comb(k, i) * even(i) * centre ** (k - i) for i in range(0, k + 1, 2)])


LAWS = {
    "Normal": Law(
        ("mu", "sigma"),
        lambda mu, sigma: sigma > 0,
        rises_with=(1, None),
        mean=lambda mu, sigma: mu,
        variance=lambda mu, sigma: sigma**2,
        variance_proxy=lambda mu, sigma: sigma**2,
        all_moments=True,
        raw_moment=lambda k, mu, s: _symmetric_moment(k, mu, lambda i: prod(range(1, i, 2)) * s**i),
        absolute_moment=lambda x, mu, s: (
            s * _sqrt(2 / PI) * _exp(-((x - mu) ** 2) / (2 * s**2))
            + (x - mu) * (2 * call("Phi", (x - mu) / s) - 1)
        ),
        mgf=lambda t, mu, sigma: _exp(t * mu + t**2 * sigma**2 / 2),
        mgf_domain=always,
        cdf=lambda x, mu, sigma: call("Phi", (x - mu) / sigma),
        standard=lambda mu, sigma: (call("Normal", 0, 1), mu, sigma),
        with_moments=lambda mu, sigma: call("Normal", mu, sigma),
        spellings=("n", "gaussian"),
        from_latex=lambda mu, variance: (mu, deviation(variance)),
        sympy=SymPyLaw("Normal"),
    ),
    "Laplace": Law(
        ("mu", "b"),
        lambda mu, b: b > 0,
        rises_with=(1, None),
        mean=lambda mu, b: mu,
        variance=lambda mu, b: 2 * b**2,
        all_moments=True,
        raw_moment=lambda k, mu, b: _symmetric_moment(k, mu, lambda i: factorial(i) * b**i),
        absolute_moment=lambda x, mu, b: _abs(x - mu) + b * _exp(-_abs(x - mu) / b),
        mgf=lambda t, mu, b: _exp(t * mu) / (1 - b**2 * t**2),
        mgf_domain=lambda t, mu, b: b**2 * t**2 < 1,
        cdf=lambda x, mu, b: (1 + _exp(_min(0, x - mu) / b) - _exp(_min(0, mu - x) / b)) / 2,
        standard=lambda mu, b: (call("Laplace", 0, 1), mu, b),
        with_moments=lambda mu, sigma: call("Laplace", mu, sigma / _sqrt(2)),
        spellings=("lap",),
        sympy=SymPyLaw("Laplace"),
    ),
    "Uniform": Law(
        ("a", "b"),
        lambda a, b: a < b,
        low=lambda a, b: a,
        high=lambda a, b: b,
        rises_with=(1, 1),
        mean=lambda a, b: (a + b) / 2,
        variance=lambda a, b: (b - a) ** 2 / 12,
        all_moments=True,
        raw_moment=lambda k, a, b: added([a**i * b ** (k - i) for i in range(k + 1)]) / (k + 1),
        absolute_moment=lambda x, a, b: (
            _abs(x - (a + b) / 2) + _max(0, _min(x - a, b - x)) ** 2 / (b - a)
        ),
        mgf=lambda t, a, b: (_exp(t * b) - _exp(t * a)) / (t * (b - a)),
        mgf_domain=lambda t, a, b: call("!=", t, 0),  # Of the formula: at 0 the value is 1.
        cdf=lambda x, a, b: _max(0, _min(1, (x - a) / (b - a))),
        standard=lambda a, b: (call("Uniform", 0, 1), a, b - a),
        with_moments=lambda mu, s: call("Uniform", mu - s * _sqrt(3), mu + s * _sqrt(3)),
        spellings=("u", "unif"),
        sympy=SymPyLaw("Uniform"),
    ),
    "Exponential": Law(
        ("rate",),
        lambda rate: rate > 0,
        low=lambda rate: 0,
        rises_with=(-1,),
        mean=lambda rate: 1 / rate,
        variance=lambda rate: 1 / rate**2,
        all_moments=True,
        raw_moment=lambda k, rate: factorial(k) / rate**k,
        absolute_moment=lambda x, rate: _abs(x) + (2 * _exp(-rate * _max(0, x)) - 1) / rate,
        mgf=lambda t, rate: rate / (rate - t),
        mgf_domain=lambda t, rate: t < rate,
        cdf=lambda x, rate: 1 - _exp(-rate * _max(0, x)),
        standard=lambda rate: (call("ChiSquared", 2), 0, Fraction(1, 2) / rate),
        spellings=("exp", "expo"),
        sympy=SymPyLaw("Exponential"),
    ),
    "ChiSquared": Law(
        ("k",),
        lambda k: k > 0,
        low=lambda k: 0,
        rises_with=(1,),
        mean=lambda k: k,
        variance=lambda k: 2 * k,
        all_moments=True,
        raw_moment=lambda order, k: multiplied(k + 2 * i for i in range(order)),
        mgf=lambda t, k: _exp(-k / 2 * call("log", 1 - 2 * t)),
        mgf_domain=lambda t, k: t < Fraction(1, 2),
        spellings=("chi",),
        latex=r"\chi^2_{#1}",
        sympy=SymPyLaw("ChiSquared"),
    ),
    "Gamma": Law(
        ("shape", "rate"),
        lambda shape, rate: (shape > 0) & (rate > 0),
        low=lambda shape, rate: 0,
        rises_with=(1, -1),
        mean=lambda shape, rate: shape / rate,
        variance=lambda shape, rate: shape / rate**2,
        all_moments=True,
        raw_moment=lambda k, shape, rate: multiplied(shape + i for i in range(k)) / rate**k,
        mgf=lambda t, shape, rate: _exp(-shape * call("log", 1 - t / rate)),
        mgf_domain=lambda t, shape, rate: t < rate,
        standard=lambda shape, rate: (call("ChiSquared", 2 * shape), 0, Fraction(1, 2) / rate),
        replaceable=True,
        spellings=("ga", "gam"),
    ),
    "StudentT": Law(
        ("df",),
        lambda df: df > 0,
        mean=lambda df: 0,
        variance=lambda df: df / (df - 2),
        moments_below=lambda df: df,
        raw_moment=lambda k, df: multiplied(
            [1 - k % 2, *((i - 1) * df / (df - i) for i in range(2, k + 1, 2))]
        ),
        spellings=("t",),
        sympy=SymPyLaw("StudentT"),
    ),
    "Pareto": Law(
        ("scale", "shape"),
        lambda scale, shape: (scale > 0) & (shape > 0),
        low=lambda scale, shape: scale,
        rises_with=(1, -1),
        mean=lambda scale, shape: shape * scale / (shape - 1),
        variance=lambda scale, shape: shape * scale**2 / ((shape - 1) ** 2 * (shape - 2)),
        moments_below=lambda scale, shape: shape,
        raw_moment=lambda k, scale, shape: shape * scale**k / (shape - k),
        cdf=lambda x, scale, shape: 1 - (scale / _max(scale, x)) ** shape,
        standard=lambda scale, shape: (call("Pareto", 1, shape), 0, scale),
        sympy=SymPyLaw("Pareto"),
    ),
    "Beta": Law(
        ("a", "b"),
        lambda a, b: (a > 0) & (b > 0),
        low=lambda a, b: 0,
        high=lambda a, b: 1,
        rises_with=(1, -1),
        mean=lambda a, b: a / (a + b),
        variance=lambda a, b: a * b / ((a + b) ** 2 * (a + b + 1)),
        all_moments=True,
        raw_moment=lambda k, a, b: multiplied((a + i) / (a + b + i) for i in range(k)),
        sympy=SymPyLaw("Beta"),
    ),
}
