"""The continuous laws whose densities are powers: Student's, Pareto and Beta."""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from flint import arb, fmpq
from numpy.random import Generator

from bounds.numerics.constants import Real, as_real
from bounds.numerics.floats import Array
from bounds.sampling.laws.base import LARGEST_SHAPE, TINY, Named, Order, Shape
from bounds.sampling.laws.special import beta_tail, gamma_integral, scipy
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions.record import ComplexBall

STEEPEST_BETA = 2e4  # The largest tilt of a Beta law, whose mixture has about as many parts.


class StudentT(Named):
    def tail(self, x: Real, upper: bool) -> Real:
        (df,) = self.reals
        if x == 0:
            return fmpq(1, 2)
        outer = beta_tail(df / 2, fmpq(1, 2), df / (df + x * x), upper=False) / 2
        return outer if (x > 0 if upper else x < 0) else (1 - outer if abs(x) > 0 else arb("nan"))

    def absolute_moment(self, order: Fraction) -> Real:
        (df,), r = self.reals, as_real(order)
        ratio = gamma_integral((r + 1) / 2) * gamma_integral((df - r) / 2) / gamma_integral(df / 2)
        return arb(df) ** (r / 2) * ratio / arb.const_sqrt_pi()

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        (df,) = self.reals
        scale = gamma_integral((df + 1) / 2) / gamma_integral(df / 2) / (df * arb.pi()).sqrt()
        return scale * (1 + z * z / df).pow(-(df + 1) / 2, analytic)

    def decay(self, upper: bool) -> Order:
        return Order(power=-self.reals[0] - 1)

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return self.floats[0] >= 0.15  # Below that, the gamma draw that it divides by underflows.

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return rng.standard_t(self.floats[0], size)

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        return scipy().stdtrit(self.floats[0], mass) * (-1 if upper else 1)


class Pareto(Named):
    def tail(self, x: Real, upper: bool) -> Real:
        _, shape = self.reals
        if isinstance(x, fmpq) and isinstance(shape, fmpq) and shape.q == 1 and shape < 100:
            return 1 / x ** int(shape.p) if upper else 1 - 1 / x ** int(shape.p)
        exponent = -shape * arb(x - 1).log1p()
        return exponent.exp() if upper else -exponent.expm1()

    def absolute_moment(self, order: Fraction) -> Real:
        (_, shape), r = self.reals, as_real(order)
        if not r < shape:
            raise Undecided("the moment may be infinite")
        return shape / (shape - r)

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        _, shape = self.reals
        return shape * z.pow(-shape - 1, analytic)

    def cdf(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        return 1 - z.pow(-self.reals[1], analytic)

    def decay(self, upper: bool) -> Order:
        return Order(power=-self.reals[1] - 1 if upper else -2)

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return 0.07 <= self.floats[1] <= 1e9  # Beyond, draws overflow or round to 1.

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return 1 + rng.pareto(self.floats[1], size)

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        return (mass if upper else 1 - mass) ** (-1 / self.floats[1])


class Beta(Named):
    tilts_poorly = True  # Only as far as `STEEPEST_BETA`.

    def tail(self, x: Real, upper: bool) -> Real:
        a, b = self.reals
        return beta_tail(a, b, x, upper)

    def absolute_moment(self, order: Fraction) -> Real:
        (a, b), r = self.reals, as_real(order)
        return (
            gamma_integral(a + r)
            * gamma_integral(a + b)
            / gamma_integral(a)
            / gamma_integral(a + b + r)
        )

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        a, b = self.reals
        scale = gamma_integral(a + b) / gamma_integral(a) / gamma_integral(b)
        return scale * z.pow(a - 1, analytic) * (1 - z).pow(b - 1, analytic)

    def decay(self, upper: bool) -> Order:
        return Order(power=-self.reals[upper] - 1)

    def _mixture(self, tilt: float) -> Array:
        """Tilting adds a random k to one parameter: the log of each k's term in Kummer's series."""
        a, b = self.floats if tilt > 0 else self.floats[::-1]
        k = np.arange(int(abs(tilt) + 15 * abs(tilt) ** 0.5) + 50)
        return np.append(0.0, np.cumsum(np.log((a + k) * abs(tilt) / (a + b + k) / (k + 1))))

    def is_faithful(self, tilt: float = 0.0) -> bool:
        small, large = sorted(self.floats)
        # If neither passes 1, a draw is a ratio of powers, which both underflow for small shapes.
        return small >= (TINY if large > 1 else 0.05) and large <= LARGEST_SHAPE

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        a, b = self.floats
        if not tilt:
            return rng.beta(a, b, size)
        weights = scipy().softmax(self._mixture(tilt))
        extra = rng.choice(len(weights), size, p=weights)
        return rng.beta(a + extra, b) if tilt > 0 else rng.beta(a, b + extra)

    def cgf(self, tilt: float) -> float:
        if not 0 < abs(tilt) < STEEPEST_BETA:
            return super().cgf(tilt)
        return min(tilt, 0) + float(np.logaddexp.reduce(self._mixture(tilt)))

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        return (scipy().betainccinv if upper else scipy().betaincinv)(*self.floats, mass)
