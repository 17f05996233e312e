"""The maximum of independent draws from any law."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import arb, fmpq
from numpy.random import Generator

from bounds.numerics.constants import Real
from bounds.numerics.floats import Array
from bounds.sampling.laws.base import LONGEST_RATIONAL, Copies, Order, Shape
from bounds.terms import OPPOSITE, Term
from bounds.vocabulary.functions.record import ComplexBall


class Maximum(Copies):
    def end(self, upper: bool) -> Term | None:
        return self.base.end(upper)

    @property
    def outcomes(self) -> float:
        return self.base.outcomes

    def atoms(self) -> Iterator[tuple[Term, Real]]:
        return ((x, self.between((">=", x), ("<=", x))) for x, _ in self.base.atoms())

    def probability(self, relation: str, x: Term) -> Real:
        upper = relation[0] == ">"
        exceeds = relation if upper else OPPOSITE[relation]
        above = self.base.probability(exceeds, x)
        if isinstance(above, fmpq) and (self.count <= LONGEST_RATIONAL or above in (0, 1)):
            below = (1 - above) ** min(self.count, LONGEST_RATIONAL)
            return 1 - below if upper else below
        if above < fmpq(1, 2):
            exponent = self.count * arb(-above).log1p()
        else:
            exponent = self.count * arb(self.base.probability(OPPOSITE[exceeds], x)).log()
        return -exponent.expm1() if upper else exponent.exp()

    def moment_bound(self, order: Fraction) -> Real:
        return self.count * self.base.moment_bound(order)

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        others = self.base.cdf(z, analytic) ** (self.count - 1)
        return self.count * others * self.base.density(z, analytic)

    def decay(self, upper: bool) -> Order:
        square, rate, power = self.base.decay(upper)
        if upper:
            return Order(square, rate, power)
        integral = power + (-1 if square else 0 if rate else 1)
        return Order(self.count * square, self.count * rate, power + (self.count - 1) * integral)

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return True  # Its quantiles are checked.

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return self.quantile(1 - rng.random(size), upper=True)

    def exactly(self, drawn: float) -> Term | None:
        return self.base.exactly(drawn)

    def quantile(self, mass: Array, upper: bool) -> Array:
        with np.errstate(divide="ignore"):
            exponent = (np.log1p(-mass) if upper else np.log(mass)) / self.count
        points = np.empty_like(exponent)
        high = exponent > -1
        points[high] = self.base.quantile(-np.expm1(exponent[high]), True)
        points[~high] = self.base.quantile(np.exp(exponent[~high]), False)
        return points
