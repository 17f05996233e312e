"""Each declared law as a shift and a scale of a standard one."""

from __future__ import annotations

from fractions import Fraction
from functools import cmp_to_key, lru_cache
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bounds.numerics.constants import MINUS_ONE, ONE, ZERO, compare, fold, minus, over, plus, sign
from bounds.numerics.rigorous import approximate, holds
from bounds.sampling.laws.base import Floats, Law
from bounds.sampling.laws.continuous import ChiSquared, Laplace, Normal, Uniform
from bounds.sampling.laws.custom import Registered, frozen
from bounds.sampling.laws.discrete import Binomial, Poisson
from bounds.sampling.laws.finite import Discrete
from bounds.sampling.laws.power import Beta, Pareto, StudentT
from bounds.terms import FALSE, Apply, Number, Term, conjuncts
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary.laws import LAWS, items, validity

HALF, TWO = Number(Fraction(1, 2)), Number(2)
_UNSCALED = {"ChiSquared": ChiSquared, "StudentT": StudentT, "Beta": Beta, "Poisson": Poisson}


class Standard(NamedTuple):
    """The law of shift + scale*X, with a positive scale; without a law, the constant `shift`."""

    law: Law | None
    shift: Term = ZERO
    scale: Term = ONE

    def sample(self, rng: Generator, size: int) -> Floats:
        draws = np.zeros(size) if self.law is None else self.law.draw(rng, size)
        return approximate(self.shift) + approximate(self.scale) * draws


def standard(declared: Apply) -> Standard:
    if LAWS[declared.head].is_class:
        raise BoundsError(f"{declared} is a class of laws: a value needs one law, such as Normal")
    if declared.names:
        raise BoundsError(f"{declared} needs a value for {', '.join(sorted(declared.names))}")
    if LAWS[declared.head].distribution is not None and validity(declared, FALSE) == FALSE:
        error = Undefined if validity(declared) == FALSE else Undecided
        raise error(f"the parameters of {declared} are not valid")
    if (distribution := frozen(declared)) is not None:
        return Standard(Registered(distribution))
    return _built_in(declared)


@lru_cache(256)
def _built_in(declared: Apply) -> Standard:
    if not all(map(_holds, conjuncts(validity(declared)))):
        raise Undefined(f"the parameters of {declared} are not valid")
    if declared.head == "Discrete":
        return _finite(*([fold(x) for x in items(arg)] for arg in declared.args))
    match declared.head, tuple(map(fold, declared.args)):
        case "Normal", (mu, sigma):
            return Standard(Normal(), mu, sigma)
        case "Laplace", (mu, b):
            return Standard(Laplace(), mu, b)
        case "Uniform", (a, b):
            return Standard(Uniform(), a, minus(b, a))
        case "Exponential", (rate,):
            return Standard(ChiSquared((TWO,)), scale=over(HALF, rate))
        case "Pareto", (scale, shape):
            return Standard(Pareto((shape,)), scale=scale)
        case "Rademacher", ():
            return _finite([MINUS_ONE, ONE], [HALF, HALF])
        case "Bernoulli", (p,):
            return _finite([ZERO, ONE], [minus(ONE, p), p])
        case "Binomial", (n, p):
            if sign(n) and sign(p) and compare(p, ONE):
                return Standard(Binomial((n, p)))
            return Standard(None, n if sign(p) else ZERO)
    return Standard(_UNSCALED[declared.head](tuple(map(fold, declared.args))))


def _holds(condition: Term) -> bool:
    match condition:
        case Apply("=", (left, right)):  # Irrational probabilities add up to 1.
            return compare(left, right) == 0
    return holds(condition)


def _finite(values: list[Term], weights: list[Term]) -> Standard:
    masses: dict[Term, Term] = {}
    for x, weight in zip(values, weights, strict=True):
        if sign(weight):
            same = next((known for known in masses if compare(known, x) == 0), x)
            masses[same] = plus(masses.get(same, ZERO), weight)
    values = sorted(masses, key=cmp_to_key(compare))
    lowest, gaps = values[0], [minus(x, values[0]) for x in values]
    if len(values) == 1:
        return Standard(None, lowest)
    if len(values) == 2:
        return Standard(Binomial((ONE, masses[values[1]])), lowest, gaps[1])
    step = _step(gaps)
    law = Discrete(tuple(over(gap, step) for gap in gaps), tuple(masses[x] for x in values))
    return Standard(law, lowest, step)


def _step(gaps: list[Term]) -> Term:
    """A unit in which rational gaps are integers."""
    rationals = [gap.value for gap in gaps if isinstance(gap, Number)]
    if len(rationals) < len(gaps):
        return gaps[1]
    tops, bottoms = zip(*(gap.as_integer_ratio() for gap in rationals), strict=True)
    return Number(Fraction(gcd(*tops), lcm(*bottoms)))
