"""The Binomial and Poisson laws."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import comb, exp, expm1, inf, log, log1p

import numpy as np
from flint import arb, fmpq, fmpq_poly
from numpy.random import Generator

from bounds.numerics.constants import MINUS_ONE, Real, floor, minus, plus, real, times
from bounds.numerics.floats import Array
from bounds.numerics.rigorous import approximate
from bounds.sampling.laws.base import (
    LARGEST_SHAPE,
    LONGEST_RATIONAL,
    SLAB,
    Distribution,
    Named,
    Order,
    Shape,
    Sum,
)
from bounds.sampling.laws.special import beta_tail, gamma_tail, scipy
from bounds.terms import ONE, Number, Term, call
from bounds.terms.errors import Undecided

LARGEST_RATE = 1e10  # The rejection test of a Poisson draw errs by about 3e-15 times the rate.
SURE = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}  # The signs that meet each relation.


def _first_above(relation: str, x: Term) -> int:
    """The least integer on the upper side of the cut."""
    return floor(x) + 1 if relation in (">", "<=") else -floor(times(MINUS_ONE, x))


class Count(Named):
    """A law on 0, 1, 2, ..."""

    @property
    def integer_valued(self) -> bool:
        return True

    def probability(self, relation: str, x: Term) -> Real:
        upper = relation[0] == ">"
        first = _first_above(relation, x)
        if first <= 0:
            return fmpq(int(upper))
        return fmpq(int(not upper)) if first >= self.outcomes else self.split(first, upper)

    def split(self, first: int, upper: bool) -> Real:
        """The mass from `first` on, or before it."""
        raise NotImplementedError

    def mass(self, k: int) -> Real:
        raise NotImplementedError

    def excess(self, x: Real) -> Real:
        if isinstance(x, arb):  # The excess moves no faster than x.
            return self.excess(x.mid().fmpq()) + arb(0, x.rad())
        first = int(x.floor()) + 1
        return self.partial_mean(first) - x * self.probability(">=", Number(first))

    def partial_mean(self, first: int) -> Real:
        """The part of the mean that comes from `first` on."""
        raise NotImplementedError

    def rough_tail(self, counts: Array, upper: bool) -> Array:
        """The mass above each count, or up to it."""
        raise NotImplementedError

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        """From a table of tails, since SciPy's own quantiles fail for tiny masses."""
        mean = float(self.moment(1))
        reach = int(40 * mean**0.5) + 200
        if reach > SLAB:
            raise Undecided("the law is too wide to tabulate")
        first = max(0, int(mean) - reach)
        tails = self.rough_tail(np.arange(first, min(first + 2 * reach, self.outcomes - 1)), upper)
        places = np.searchsorted(-tails, -mass, "right") if upper else np.searchsorted(tails, mass)
        return first + places.astype(float)


class Binomial(Count):
    """With at least one trial, and 0 < p < 1."""

    @cached_property
    def trials(self) -> int:
        return floor(self.parameters[0])

    @property
    def outcomes(self) -> float:
        return self.trials + 1

    def atoms(self) -> Iterator[tuple[Term, Real]]:
        return ((Number(k), self.mass(k)) for k in range(self.trials + 1))

    def total(self, count: int) -> Distribution:
        return Binomial((Number(self.trials * count), self.parameters[1]))

    @property
    def summands(self) -> tuple[Distribution, int]:
        return Binomial((ONE, self.parameters[1])), self.trials

    def mass(self, k: int) -> Real:
        n, p = self.trials, real(self.parameters[1])
        p = p if n <= LONGEST_RATIONAL else arb(p)
        return (comb(n, k) if n <= LONGEST_RATIONAL else arb(n).bin(k)) * p**k * (1 - p) ** (n - k)

    def split(self, first: int, upper: bool) -> Real:
        n, p = self.trials, real(self.parameters[1])
        if isinstance(p, arb) or n > LONGEST_RATIONAL:
            return beta_tail(fmpq(first), fmpq(n - first + 1), p, not upper)
        masses = (fmpq_poly([1 - p, p]) ** n).numer().coeffs()
        return fmpq(sum(masses[first:] if upper else masses[:first]), p.q**n)

    @cached_property
    def _logs(self) -> tuple[float, float]:
        """The logs of 1 - p and of p."""
        p = self.parameters[1]
        return approximate(call("log", minus(ONE, p))), approximate(call("log", p))

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return self.trials <= LARGEST_SHAPE

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        odds = self._logs[1] + tilt - self._logs[0]
        rarer = rng.binomial(self.trials, exp(-abs(odds) - log1p(exp(-abs(odds)))), size)
        return (rarer if odds < 0 else self.trials - rarer).astype(float)

    def cgf(self, tilt: float) -> float:
        return self.trials * float(np.logaddexp(self._logs[0], self._logs[1] + tilt))

    def partial_mean(self, first: int) -> Real:
        others = Binomial((Number(self.trials - 1), self.parameters[1]))
        return self.moment(1) * others.probability(">=", Number(first - 1))

    def rough_tail(self, counts: Array, upper: bool) -> Array:
        tail = scipy().betainc if upper else scipy().betaincc
        return tail(counts + 1, self.trials - counts, self.floats[1])


class Poisson(Count):
    def total(self, count: int) -> Distribution:
        return Poisson((times(Number(count), *self.parameters),))

    def merged(self, other: Distribution) -> Distribution:
        if isinstance(other, Poisson):
            return Poisson((plus(*self.parameters, *other.parameters),))
        return super().merged(other)

    def mass(self, k: int) -> Real:
        rate = arb(self.reals[0])
        return (k * rate.log() - rate - arb(k + 1).lgamma()).exp()

    def split(self, first: int, upper: bool) -> Real:
        return gamma_tail(fmpq(first), self.reals[0], not upper)

    def decay(self, upper: bool) -> Order:
        return Order(rate=arb.neg_inf())  # Faster than any exponential, slower than any Gaussian.

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return self.floats[0] * exp(tilt) <= LARGEST_RATE

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return rng.poisson(self.floats[0] * exp(tilt), size).astype(float)

    def cgf(self, tilt: float) -> float:
        return self.floats[0] * expm1(tilt) if tilt < 700 else inf

    def partial_mean(self, first: int) -> Real:
        return self.moment(1) * self.probability(">=", Number(first - 1))

    def rough_tail(self, counts: Array, upper: bool) -> Array:
        return (scipy().gammainc if upper else scipy().gammaincc)(counts + 1, self.floats[0])


class Geometric(Count):
    """With p < 1. It is an exponential draw, rounded up."""

    @cached_property
    def rate(self) -> float:
        return -approximate(call("log", minus(ONE, *self.parameters)))

    def total(self, count: int) -> Distribution:
        return self if count == 1 else NegativeBinomial(self, count)

    def mass(self, k: int) -> Real:
        return self.reals[0] * self.split(k, True) if k > 0 else fmpq(0)

    def split(self, first: int, upper: bool) -> Real:
        (p,) = self.reals
        if isinstance(p, fmpq) and first <= LONGEST_RATIONAL:
            return (1 - p) ** (first - 1) if upper else 1 - (1 - p) ** (first - 1)
        exponent = (first - 1) * arb(-p).log1p()
        return exponent.exp() if upper else -exponent.expm1()

    def partial_mean(self, first: int) -> Real:
        return self.split(max(first, 1), True) * (max(first, 1) - 1 + self.moment(1))

    def decay(self, upper: bool) -> Order:
        return Order(rate=arb(-self.reals[0]).log1p())

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return self.rate - tilt >= 1 / LARGEST_SHAPE

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return np.floor(rng.standard_exponential(size) / (self.rate - tilt)) + 1

    def cgf(self, tilt: float) -> float:
        if not (tilt < self.rate and self.rate > 0):
            return inf
        return log(-expm1(-self.rate)) + tilt - log(-expm1(tilt - self.rate))

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        return np.floor(-(np.log(mass) if upper else np.log1p(-mass)) / self.rate) + 1


class NegativeBinomial(Sum):
    """The trials that it takes to have `count` successes."""

    base: Geometric

    def probability(self, relation: str, x: Term) -> Real:
        upper, trials = relation[0] == ">", _first_above(relation, x) - 1
        if trials < self.count:
            return fmpq(int(upper))
        return Binomial((Number(trials), *self.base.parameters)).split(self.count, not upper)

    def decay(self, upper: bool) -> Order:
        return self.base.decay(upper)._replace(power=self.count - 1)

    @property
    def cost(self) -> int:
        return 1

    def is_faithful(self, tilt: float = 0.0) -> bool:
        """A draw is a Poisson count at a gamma rate, which stays below this."""
        return 2 * (self.count + 50) <= LARGEST_RATE * -expm1(min(0, tilt - self.base.rate))

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        failures = rng.negative_binomial(self.count, -expm1(tilt - self.base.rate), size)
        return self.count + failures.astype(float)
