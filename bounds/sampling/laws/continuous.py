"""The continuous laws whose sums have known tails, with location 0 and scale 1."""

from __future__ import annotations

from fractions import Fraction
from math import comb, expm1, factorial, inf, log, log1p

import numpy as np
from flint import acb, arb, fmpq, fmpz
from numpy.random import Generator

from bounds.numerics.constants import Real, as_real, plus, times
from bounds.numerics.floats import Array
from bounds.sampling.laws.base import LARGEST_SHAPE, TINY, Distribution, Named, Order, Shape, Sum
from bounds.sampling.laws.special import gamma_integral, gamma_tail, scipy
from bounds.terms import Number, Term, call
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions.record import ComplexBall

LONGEST_FORMULA = 2000  # The most draws in a sum whose tail takes a term for each.


class Normal(Named):
    def tail(self, x: Real, upper: bool) -> Real:
        return fmpq(1, 2) if x == 0 else ((x if upper else -x) / arb(2).sqrt()).erfc() / 2

    def tail_formula(self, x: Term, upper: bool) -> Term:
        return super().tail_formula(-x if upper else x, False)

    def absolute_moment(self, order: Fraction) -> Real:
        r = as_real(order)
        return arb(2) ** (r / 2) * gamma_integral((r + 1) / 2) / arb.const_sqrt_pi()

    def excess(self, x: Real) -> Real:
        return self.density(acb(x), False).real - x * self.tail(x, True)

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        return (-z * z / 2).exp() / (2 * arb.pi()).sqrt()

    def cdf(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        return (-z / arb(2).sqrt()).erfc() / 2

    def decay(self, upper: bool) -> Order:
        return Order(square=fmpq(-1, 2))

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return True

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return rng.normal(tilt, 1, size)

    def cgf(self, tilt: float) -> float:
        return tilt * tilt / 2

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        return scipy().ndtri(mass) * (-1 if upper else 1)


class ChiSquared(Named):
    """Any gamma law, and so the exponential and its sums too."""

    def tail_formula(self, x: Term, upper: bool) -> Term:
        if self.parameters != (Number(2),):
            return super().tail_formula(x, upper)
        above = call("exp", -call("max", 0, x) / 2)
        return above if upper else 1 - above

    def total(self, count: int) -> Distribution:
        return ChiSquared((times(self.parameters[0], Number(count)),))

    def merged(self, other: Distribution) -> Distribution:
        if isinstance(other, ChiSquared):
            return ChiSquared((plus(*self.parameters, *other.parameters),))
        return super().merged(other)

    def tail(self, x: Real, upper: bool) -> Real:
        return gamma_tail(self.reals[0] / 2, x / 2, upper)

    def absolute_moment(self, order: Fraction) -> Real:
        shape, r = self.reals[0] / 2, as_real(order)
        return arb(2) ** r * gamma_integral(shape + r) / gamma_integral(shape)

    def excess(self, x: Real) -> Real:
        (k,) = self.reals
        return k - x if x <= 0 else k * gamma_tail(k / 2 + 1, x / 2, True) - x * self.tail(x, True)

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        shape = arb(self.reals[0]) / 2
        return (z / 2).pow(shape - 1, analytic) * (-z / 2 - shape.lgamma()).exp() / 2

    def cdf(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        (k,) = self.reals
        if k == 2:
            return -(-z / 2).expm1()
        return (z / 2).gamma_lower(k / 2, regularized=1) if z.real > 0 else acb("nan")

    def decay(self, upper: bool) -> Order:
        shape = self.reals[0] / 2
        return Order(rate=fmpq(-1, 2), power=shape - 1) if upper else Order(power=-shape - 1)

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return TINY <= self.floats[0] <= LARGEST_SHAPE

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return rng.chisquare(self.floats[0], size) / (1 - 2 * tilt)

    def cgf(self, tilt: float) -> float:
        return -self.floats[0] / 2 * log1p(-2 * tilt) if tilt < 0.5 else inf

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        inverse = scipy().gammainccinv if upper else scipy().gammaincinv
        return 2 * inverse(self.floats[0] / 2, mass)


class Uniform(Named):
    is_symmetric = True

    def total(self, count: int) -> Distribution:
        return self if count == 1 else IrwinHall(self, count)

    def tail(self, x: Real, upper: bool) -> Real:
        return 1 - x if upper else x

    def absolute_moment(self, order: Fraction) -> Real:
        if order <= -1:
            raise Undecided("the moment is infinite")
        return 1 / (as_real(order) + 1)

    def excess(self, x: Real) -> Real:
        return IrwinHall(self, 1).excess(x)

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        return acb(1)

    def cdf(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        return z

    def decay(self, upper: bool) -> Order:
        return Order(power=-2)

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return True

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        draws = rng.random(size)
        if not tilt:
            return draws
        return (tilt > 0) + np.log1p(draws * expm1(-abs(tilt))) / tilt

    def cgf(self, tilt: float) -> float:
        return max(tilt, 0) + log(-expm1(-abs(tilt)) / abs(tilt)) if tilt else 0.0

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        return 1 - mass if upper else mass


class IrwinHall(Sum):
    """The sum of uniform draws."""

    def tail(self, x: Real, upper: bool) -> Real:
        return self._spline(self.count - x if upper else x, self.count)

    def excess(self, x: Real) -> Real:
        return self._spline(self.count - x, self.count + 1)

    def _spline(self, x: Real, degree: int) -> Real:
        """An iterated integral of the density. Its terms cancel, so they are added exactly."""
        if self.count > LONGEST_FORMULA:
            raise Undecided("too many terms")
        if isinstance(x, arb):
            low, high = (arb(self._spline(end.fmpq(), degree)) for end in (x.lower(), x.upper()))
            return low.union(high)
        knots = range(min(self.count, int(x.floor())) + 1)
        total = sum(
            (-1) ** k * fmpz.bin_uiui(self.count, k) * (x.p - k * x.q) ** degree for k in knots
        )
        return fmpq(total, x.q**degree * factorial(degree))


class Laplace(Named):
    is_symmetric = True

    def total(self, count: int) -> Distribution:
        return self if count == 1 else LaplaceSum(self, count)

    def tail(self, x: Real, upper: bool) -> Real:
        return LaplaceSum(self, 1).tail(x, upper)

    def absolute_moment(self, order: Fraction) -> Real:
        return gamma_integral(as_real(order) + 1)

    def excess(self, x: Real) -> Real:
        return LaplaceSum(self, 1).excess(x)

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        return (-z.real_abs(analytic)).exp() / 2

    def cdf(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        return 0.5 + z.real_sgn(analytic) * (0.5 - self.density(z, analytic))

    def decay(self, upper: bool) -> Order:
        return Order(rate=-1)

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return True

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return LaplaceSum(self, 1).sample(rng, size, tilt)

    def cgf(self, tilt: float) -> float:
        return -log1p(-tilt) - log1p(tilt) if abs(tilt) < 1 else inf

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        below = np.sign(0.5 - mass) * np.log(2 * np.minimum(mass, 1 - mass))
        return -below if upper else below


class LaplaceSum(Sum):
    """A difference of two gamma draws. Its size is a mixture of gamma laws of shapes 1 to count."""

    def _mixture(self, x: Real) -> tuple[Real, Real]:
        """The tail and the excess above x >= 0."""
        n = self.count
        if n > LONGEST_FORMULA:
            raise Undecided("too many terms")
        weight = arb(fmpq(comb(2 * n - 2, n - 1), 2 ** (2 * n - 1)))
        term = gamma = arb(-x).exp()
        tail = integral = excess = arb(0)
        for shape in range(1, n + 1):
            integral += gamma
            tail, excess = tail + weight * gamma, excess + weight * integral
            term *= x / shape
            gamma += term
            weight *= fmpq(2 * (n - shape), max(1, 2 * n - 1 - shape))
        return tail, excess

    def tail(self, x: Real, upper: bool) -> Real:
        if x == 0:
            return fmpq(1, 2)
        outer, _ = self._mixture(abs(x))
        return outer if (x > 0 if upper else x < 0) else (1 - outer if abs(x) > 0 else arb("nan"))

    def excess(self, x: Real) -> Real:
        return self._mixture(abs(x))[1] + (abs(x) - x) / 2

    def decay(self, upper: bool) -> Order:
        return Order(rate=-1, power=self.count - 1)

    @property
    def cost(self) -> int:
        return 1

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        up, down = (rng.standard_gamma(self.count, size) for _ in range(2))
        return up / (1 - tilt) - down / (1 + tilt)
