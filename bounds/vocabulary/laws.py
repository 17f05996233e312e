"""The laws and classes of the claim language, each with the facts that define it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from bounds.terms import TRUE, Apply, Operand, Term, all_of, call, equal

Fact: TypeAlias = Callable[..., Operand]


@dataclass(frozen=True)
class Law:
    """Each fact is a function of the parameters, and None if there is no closed form.

    `mgf`, `mgf_domain` and `cdf` take their own argument first.
    """

    parameters: tuple[str, ...]
    valid: Callable[..., Term]
    mean: Fact | None = None
    variance: Fact | None = None
    low: Fact | None = None  # The ends of the support.
    high: Fact | None = None
    mgf: Fact | None = None
    mgf_domain: Callable[..., Term] = lambda *_: TRUE
    cdf: Fact | None = None
    moments_below: Fact | None = None  # Moments exist below this order. None: no limit is fixed.
    integer_valued: bool = False
    is_class: bool = False  # It stands for every law with these facts.


def _exp(x: Term) -> Term:
    return call("exp", x)


def _probability(p: Term) -> Term:
    return (p >= 0) & (p <= 1)


def items(sequence: Term) -> tuple[Term, ...]:
    """The members of a `list` term."""
    if not (isinstance(sequence, Apply) and sequence.head == "list"):
        raise TypeError(f"{sequence} is not a list")
    return sequence.args


def _average(function: Callable[[Term], Term], values: Term, weights: Term) -> Term:
    pairs = zip(items(values), items(weights), strict=True)
    return reduce(operator.add, (weight * function(value) for value, weight in pairs))


def _discrete_mean(values: Term, weights: Term) -> Term:
    return _average(lambda x: x, values, weights)


def _discrete_valid(_: Term, weights: Term) -> Term:
    total = reduce(operator.add, items(weights))
    return all_of([*(weight >= 0 for weight in items(weights)), equal(total, 1)])


LAWS: dict[str, Law] = {
    "Normal": Law(
        ("mu", "sigma"),
        lambda mu, sigma: sigma > 0,
        mean=lambda mu, sigma: mu,
        variance=lambda mu, sigma: sigma**2,
        mgf=lambda t, mu, sigma: _exp(t * mu + t**2 * sigma**2 / 2),
        cdf=lambda x, mu, sigma: call("Phi", (x - mu) / sigma),
    ),
    "Bernoulli": Law(
        ("p",),
        _probability,
        mean=lambda p: p,
        variance=lambda p: p * (1 - p),
        low=lambda p: 0,
        high=lambda p: 1,
        mgf=lambda t, p: 1 - p + p * _exp(t),
        integer_valued=True,
    ),
    "Rademacher": Law(
        (),
        lambda: TRUE,
        mean=lambda: 0,
        variance=lambda: 1,
        low=lambda: -1,
        high=lambda: 1,
        mgf=lambda t: call("cosh", t),
        integer_valued=True,
    ),
    "Uniform": Law(
        ("a", "b"),
        lambda a, b: a < b,
        mean=lambda a, b: (a + b) / 2,
        variance=lambda a, b: (b - a) ** 2 / 12,
        low=lambda a, b: a,
        high=lambda a, b: b,
        mgf=lambda t, a, b: (_exp(t * b) - _exp(t * a)) / (t * (b - a)),
        mgf_domain=lambda t, a, b: call("!=", t, 0),  # Of the formula: at 0 the value is 1.
        cdf=lambda x, a, b: call("max", 0, call("min", 1, (x - a) / (b - a))),
    ),
    "Binomial": Law(
        ("n", "p"),
        lambda n, p: all_of([call("integer", n), n >= 0, _probability(p)]),
        mean=lambda n, p: n * p,
        variance=lambda n, p: n * p * (1 - p),
        low=lambda n, p: 0,
        high=lambda n, p: n,
        mgf=lambda t, n, p: (1 - p + p * _exp(t)) ** n,
        integer_valued=True,
    ),
    "Exponential": Law(
        ("rate",),
        lambda rate: rate > 0,
        mean=lambda rate: 1 / rate,
        variance=lambda rate: 1 / rate**2,
        low=lambda rate: 0,
        mgf=lambda t, rate: rate / (rate - t),
        mgf_domain=lambda t, rate: t < rate,
        cdf=lambda x, rate: 1 - _exp(-rate * call("max", 0, x)),
    ),
    "Poisson": Law(
        ("rate",),
        lambda rate: rate > 0,
        mean=lambda rate: rate,
        variance=lambda rate: rate,
        low=lambda rate: 0,
        mgf=lambda t, rate: _exp(rate * (_exp(t) - 1)),
        integer_valued=True,
    ),
    "Laplace": Law(
        ("mu", "b"),
        lambda mu, b: b > 0,
        mean=lambda mu, b: mu,
        variance=lambda mu, b: 2 * b**2,
        mgf=lambda t, mu, b: _exp(t * mu) / (1 - b**2 * t**2),
        mgf_domain=lambda t, mu, b: b**2 * t**2 < 1,
        cdf=lambda x, mu, b: (
            (1 + _exp(call("min", 0, x - mu) / b) - _exp(call("min", 0, mu - x) / b)) / 2
        ),
    ),
    "ChiSquared": Law(
        ("k",),
        lambda k: k > 0,
        mean=lambda k: k,
        variance=lambda k: 2 * k,
        low=lambda k: 0,
        mgf=lambda t, k: _exp(-k / 2 * call("log", 1 - 2 * t)),
        mgf_domain=lambda t, k: t < Fraction(1, 2),
    ),
    "StudentT": Law(
        ("df",),
        lambda df: df > 0,
        mean=lambda df: 0,
        variance=lambda df: df / (df - 2),
        moments_below=lambda df: df,
    ),
    "Pareto": Law(
        ("scale", "shape"),
        lambda scale, shape: (scale > 0) & (shape > 0),
        mean=lambda scale, shape: shape * scale / (shape - 1),
        variance=lambda scale, shape: shape * scale**2 / ((shape - 1) ** 2 * (shape - 2)),
        low=lambda scale, shape: scale,
        cdf=lambda x, scale, shape: 1 - (scale / call("max", scale, x)) ** shape,
        moments_below=lambda scale, shape: shape,
    ),
    "Beta": Law(
        ("a", "b"),
        lambda a, b: (a > 0) & (b > 0),
        mean=lambda a, b: a / (a + b),
        variance=lambda a, b: a * b / ((a + b) ** 2 * (a + b + 1)),
        low=lambda a, b: 0,
        high=lambda a, b: 1,
    ),
    "Discrete": Law(
        ("[values]", "[probabilities]"),
        _discrete_valid,
        mean=_discrete_mean,
        variance=lambda xs, ps: _average(lambda x: (x - _discrete_mean(xs, ps)) ** 2, xs, ps),
        low=lambda xs, ps: call("min", *items(xs)),
        high=lambda xs, ps: call("max", *items(xs)),
        mgf=lambda t, xs, ps: _average(lambda x: _exp(t * x), xs, ps),
    ),
    "NonNegative": Law(
        ("mu",), lambda mu: mu >= 0, mean=lambda mu: mu, low=lambda mu: 0, is_class=True
    ),
    "FiniteVariance": Law(
        ("mu", "sigma"),
        lambda mu, sigma: sigma > 0,
        mean=lambda mu, sigma: mu,
        variance=lambda mu, sigma: sigma**2,
        is_class=True,
    ),
    "Bounded": Law(
        ("a", "b", "mu"),
        lambda a, b, mu: (a <= mu) & (mu <= b),
        mean=lambda a, b, mu: mu,
        low=lambda a, b, mu: a,
        high=lambda a, b, mu: b,
        is_class=True,
    ),
    "SubGaussian": Law(
        ("mu", "sigma"), lambda mu, sigma: sigma > 0, mean=lambda mu, sigma: mu, is_class=True
    ),
}


def validity(law: Apply) -> Term:
    return LAWS[law.head].valid(*law.args)
