"""The continuous laws, with location 0 and scale 1."""

from __future__ import annotations

from fractions import Fraction
from math import comb, expm1, factorial, inf, log, log1p, prod
from typing import Any

import numpy as np
from flint import acb, arb, fmpq, fmpz
from numpy.random import Generator

from bounds.language.errors import Undecided
from bounds.language.terms import Apply, Number, Term, call
from bounds.sampling.constants import Real, plus, times
from bounds.sampling.laws.base import Complex, Floats, Law, Named, Order, Sum
from bounds.sampling.laws.special import beta_tail, gamma_tail, scipy

LONGEST_FORMULA = 2000  # The most draws in a sum whose tail takes a term for each.
STEEPEST_BETA = 1e6  # The largest tilt of a Beta law, whose mixture has about as many parts.


def _gamma(x: Real) -> Real:
    """The gamma function, where it is the value of its integral."""
    if not x > 0:
        raise Undecided("the moment may be infinite")
    return arb(x).gamma()


def _rational(order: Fraction) -> Real:
    return fmpq(order.numerator, order.denominator)


class Normal(Named):
    @property
    def declaration(self) -> Apply:
        return call("Normal", 0, 1)

    def tail(self, x: Real, upper: bool) -> Real:
        return fmpq(1, 2) if x == 0 else ((x if upper else -x) / arb(2).sqrt()).erfc() / 2

    def tail_formula(self, x: Term, upper: bool) -> Term:
        return super().tail_formula(-x if upper else x, False)

    def moment(self, order: int) -> Real:
        return fmpq(0 if order % 2 else prod(range(1, order, 2)))

    def absolute_moment(self, order: Fraction) -> Real:
        r = _rational(order)
        return arb(2) ** (r / 2) * _gamma((r + 1) / 2) / arb.const_sqrt_pi()

    def excess(self, x: Real) -> Real:
        return self.density(acb(x), False).real - x * self.tail(x, True)

    def density(self, z: Complex, analytic: bool) -> Complex:
        return (-z * z / 2).exp() / (2 * arb.pi()).sqrt()

    def cdf(self, z: Complex, analytic: bool) -> Complex:
        return (-z / arb(2).sqrt()).erfc() / 2

    def decay(self, upper: bool) -> Order:
        return Order(square=fmpq(-1, 2))

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        return rng.normal(tilt, 1, size)

    def cgf(self, tilt: float) -> float:
        return tilt * tilt / 2

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        return scipy().ndtri(mass) * (-1 if upper else 1)


class ChiSquared(Named):
    """Any gamma law, and so the exponential and its sums too."""

    def tail_formula(self, x: Term, upper: bool) -> Term:
        if self.parameters != (Number(2),):
            return super().tail_formula(x, upper)
        above = call("exp", -call("max", 0, x) / 2)
        return above if upper else 1 - above

    def total(self, count: int) -> Law:
        return ChiSquared((times(self.parameters[0], Number(count)),))

    def merged(self, other: Law) -> Law:
        if isinstance(other, ChiSquared):
            return ChiSquared((plus(*self.parameters, *other.parameters),))
        return super().merged(other)

    def tail(self, x: Real, upper: bool) -> Real:
        return gamma_tail(self.reals[0] / 2, x / 2, upper)

    def moment(self, order: int) -> Real:
        return prod((self.reals[0] + 2 * j for j in range(order)), start=fmpq(1))

    def absolute_moment(self, order: Fraction) -> Real:
        shape, r = self.reals[0] / 2, _rational(order)
        return arb(2) ** r * _gamma(shape + r) / _gamma(shape)

    def excess(self, x: Real) -> Real:
        (k,) = self.reals
        return k - x if x <= 0 else k * gamma_tail(k / 2 + 1, x / 2, True) - x * self.tail(x, True)

    def density(self, z: Complex, analytic: bool) -> Complex:
        shape = arb(self.reals[0]) / 2
        return (z / 2).pow(shape - 1, analytic) * (-z / 2 - shape.lgamma()).exp() / 2

    def cdf(self, z: Complex, analytic: bool) -> Complex:
        (k,) = self.reals
        if k == 2:
            return -(-z / 2).expm1()
        return (z / 2).gamma_lower(k / 2, regularized=1) if z.real > 0 else acb("nan")

    def decay(self, upper: bool) -> Order:
        shape = self.reals[0] / 2
        return Order(rate=fmpq(-1, 2), power=shape - 1) if upper else Order(power=-shape - 1)

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        return rng.chisquare(self.floats[0], size) / (1 - 2 * tilt)

    def cgf(self, tilt: float) -> float:
        return -self.floats[0] / 2 * log1p(-2 * tilt) if tilt < 0.5 else inf

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        inverse = scipy().gammainccinv if upper else scipy().gammaincinv
        return 2 * inverse(self.floats[0] / 2, mass)


class Uniform(Named):
    @property
    def declaration(self) -> Apply:
        return call("Uniform", 0, 1)

    def total(self, count: int) -> Law:
        return self if count == 1 else IrwinHall(self, count)

    def tail(self, x: Real, upper: bool) -> Real:
        return 1 - x if upper else x

    def moment(self, order: int) -> Real:
        return fmpq(1, order + 1)

    def absolute_moment(self, order: Fraction) -> Real:
        if order <= -1:
            raise Undecided("the moment is infinite")
        return 1 / (_rational(order) + 1)

    def excess(self, x: Real) -> Real:
        return IrwinHall(self, 1).excess(x)

    def density(self, z: Complex, analytic: bool) -> Complex:
        return acb(1)

    def cdf(self, z: Complex, analytic: bool) -> Complex:
        return z

    def decay(self, upper: bool) -> Order:
        return Order(power=-2)

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        draws = rng.random(size)
        if not tilt:
            return draws
        return (tilt > 0) + np.log1p(draws * expm1(-abs(tilt))) / tilt

    def cgf(self, tilt: float) -> float:
        return max(tilt, 0) + log(-expm1(-abs(tilt)) / abs(tilt)) if tilt else 0.0

    def quantile(self, mass: Floats, upper: bool) -> Floats:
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
    @property
    def declaration(self) -> Apply:
        return call("Laplace", 0, 1)

    def total(self, count: int) -> Law:
        return self if count == 1 else LaplaceSum(self, count)

    def tail(self, x: Real, upper: bool) -> Real:
        return LaplaceSum(self, 1).tail(x, upper)

    def moment(self, order: int) -> Real:
        return fmpq(0 if order % 2 else factorial(order))

    def absolute_moment(self, order: Fraction) -> Real:
        return _gamma(_rational(order) + 1)

    def excess(self, x: Real) -> Real:
        return LaplaceSum(self, 1).excess(x)

    def density(self, z: Complex, analytic: bool) -> Complex:
        return (-z.real_abs(analytic)).exp() / 2

    def cdf(self, z: Complex, analytic: bool) -> Complex:
        return 0.5 + z.real_sgn(analytic) * (0.5 - self.density(z, analytic))

    def decay(self, upper: bool) -> Order:
        return Order(rate=-1)

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        return LaplaceSum(self, 1).draw(rng, size, tilt)

    def cgf(self, tilt: float) -> float:
        return -log1p(-tilt) - log1p(tilt) if abs(tilt) < 1 else inf

    def quantile(self, mass: Floats, upper: bool) -> Floats:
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

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        up, down = (rng.standard_gamma(self.count, size) for _ in range(2))
        return up / (1 - tilt) - down / (1 + tilt)


class StudentT(Named):
    def tail(self, x: Real, upper: bool) -> Real:
        (df,) = self.reals
        if x == 0:
            return fmpq(1, 2)
        outer = beta_tail(df / 2, fmpq(1, 2), df / (df + x * x), upper=False) / 2
        return outer if (x > 0 if upper else x < 0) else (1 - outer if abs(x) > 0 else arb("nan"))

    def moment(self, order: int) -> Real:
        (df,) = self.reals
        if not order < df:
            raise Undecided("the moment may not exist")
        factors = (df * (j - 1) / (df - j) for j in range(2, order + 1, 2))
        return prod(factors, start=fmpq(1 - order % 2))

    def absolute_moment(self, order: Fraction) -> Real:
        (df,), r = self.reals, _rational(order)
        ratio = _gamma((r + 1) / 2) * _gamma((df - r) / 2) / _gamma(df / 2)
        return arb(df) ** (r / 2) * ratio / arb.const_sqrt_pi()

    def density(self, z: Complex, analytic: bool) -> Complex:
        (df,) = self.reals
        scale = _gamma((df + 1) / 2) / _gamma(df / 2) / (df * arb.pi()).sqrt()
        return scale * (1 + z * z / df).pow(-(df + 1) / 2, analytic)

    def decay(self, upper: bool) -> Order:
        return Order(power=-self.reals[0] - 1)

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        return rng.standard_t(self.floats[0], size)

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        return scipy().stdtrit(self.floats[0], mass) * (-1 if upper else 1)


class Pareto(Named):
    @property
    def declaration(self) -> Apply:
        return call("Pareto", 1, *self.parameters)

    def tail(self, x: Real, upper: bool) -> Real:
        (shape,) = self.reals
        if isinstance(x, fmpq) and isinstance(shape, fmpq) and shape.q == 1 and shape < 100:
            return 1 / x ** int(shape.p) if upper else 1 - 1 / x ** int(shape.p)
        exponent = -shape * arb(x - 1).log1p()
        return exponent.exp() if upper else -exponent.expm1()

    def moment(self, order: int) -> Real:
        return self.absolute_moment(Fraction(order))

    def absolute_moment(self, order: Fraction) -> Real:
        (shape,), r = self.reals, _rational(order)
        if not r < shape:
            raise Undecided("the moment may be infinite")
        return shape / (shape - r)

    def density(self, z: Complex, analytic: bool) -> Complex:
        (shape,) = self.reals
        return shape * z.pow(-shape - 1, analytic)

    def cdf(self, z: Complex, analytic: bool) -> Complex:
        return 1 - z.pow(-self.reals[0], analytic)

    def decay(self, upper: bool) -> Order:
        return Order(power=-self.reals[0] - 1 if upper else -2)

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        return 1 + rng.pareto(self.floats[0], size)

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        return (mass if upper else 1 - mass) ** (-1 / self.floats[0])


class Beta(Named):
    def tail(self, x: Real, upper: bool) -> Real:
        a, b = self.reals
        return beta_tail(a, b, x, upper)

    def moment(self, order: int) -> Real:
        a, b = self.reals
        return prod(((a + j) / (a + b + j) for j in range(order)), start=fmpq(1))

    def absolute_moment(self, order: Fraction) -> Real:
        (a, b), r = self.reals, _rational(order)
        return _gamma(a + r) * _gamma(a + b) / _gamma(a) / _gamma(a + b + r)

    def density(self, z: Complex, analytic: bool) -> Complex:
        a, b = self.reals
        scale = _gamma(a + b) / _gamma(a) / _gamma(b)
        return scale * z.pow(a - 1, analytic) * (1 - z).pow(b - 1, analytic)

    def decay(self, upper: bool) -> Order:
        return Order(power=-self.reals[upper] - 1)

    def _mixture(self, tilt: float) -> Floats:
        """Tilting adds a random k to one parameter: the log of each k's term in Kummer's series."""
        a, b = self.floats if tilt > 0 else self.floats[::-1]
        k = np.arange(int(abs(tilt) + 15 * abs(tilt) ** 0.5) + 50)
        return np.append(0.0, np.cumsum(np.log((a + k) * abs(tilt) / (a + b + k) / (k + 1))))

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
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

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        return (scipy().betainccinv if upper else scipy().betaincinv)(*self.floats, mass)
