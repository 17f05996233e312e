"""What the engine asks of a law, and the total of independent draws from any law.

A method that has no rigorous answer raises `Undecided`. So does an infinite moment, and a draw
that floats or a library would get wrong.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import ceil, comb, floor, inf, isfinite, log10
from threading import RLock
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb, fmpq
from numpy.random import Generator

from bounds.numerics.constants import Real, compare, fold, real, times
from bounds.numerics.floats import Array
from bounds.numerics.intervals import INFINITY, Interval, between
from bounds.numerics.rigorous import approximate, ball, refine
from bounds.terms import OPPOSITE, Apply, Number, Term, as_term, call
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions.record import ComplexBall
from bounds.vocabulary.laws import LAWS, Law

Shape: TypeAlias = int | tuple[int, ...]  # Of an array.
Edge: TypeAlias = tuple[str, Term]  # A relation and its right side: one end of an interval.

LARGEST_COUNT = 2**53  # Floats hold every integer up to here.
# Of binomial trials or a gamma shape. Their rejection tests err by about 1e-16 times as much.
LARGEST_SHAPE = 10**11
DRAW_ERROR, TINY = 1e-13, 1e-300  # A draw is trusted to within this share, plus this amount.
QUANTILE_ERROR = 1e-5  # Of the mass.
SLAB = 2**20  # The most raw draws held at once.
LONGEST_RATIONAL = 400  # Past this many trials, rational tails give way to balls.

exact_arithmetic = RLock()  # Flint's precision is shared by all threads.
NAMED: dict[str, type[Named]] = {}


class Order(NamedTuple):
    """The growth of exp(square*y^2 + rate*y) * y^power as y tends to infinity."""

    square: Any = 0
    rate: Any = 0
    power: Any = 0


class Distribution:
    is_symmetric = False  # About 0, or else about the middle of a support that starts at 0.
    tilts_poorly = False  # One draw is better sampled beyond its threshold.

    @property
    def discrete(self) -> bool:
        return self.integer_valued

    @property
    def integer_valued(self) -> bool:
        """Whether it lives on the integers."""
        return False

    def end(self, upper: bool) -> Term | None:
        """An end of the support, if it is finite."""
        raise NotImplementedError

    @cached_property
    def low(self) -> Term | None:
        return self.end(False)

    @cached_property
    def high(self) -> Term | None:
        return self.end(True)

    @property
    def support(self) -> Interval:
        low = -INFINITY if self.low is None else arb(real(self.low))
        return between(low, INFINITY if self.high is None else arb(real(self.high)))

    @property
    def outcomes(self) -> float:
        """How many values `atoms` goes through."""
        return inf

    @property
    def work(self) -> float:
        """The cost of `probability`, in outcomes."""
        return 1

    def atoms(self) -> Iterator[tuple[Term, Real]]:
        """Each value of a finite law, with its probability."""
        raise Undecided("the law is not finite")

    def total(self, count: int) -> Distribution:
        return self if count == 1 else Sum(self, count)

    def merged(self, other: Distribution) -> Distribution:
        """The law of the sum of independent draws from this and from `other`."""
        (first, m), (second, n) = self.summands, other.summands
        if first != second:
            raise Undecided("the sum has no known law")
        return first.total(m + n)

    @property
    def summands(self) -> tuple[Distribution, int]:
        """The law that a draw adds up, and how many times."""
        return self, 1

    def probability(self, relation: str, x: Term) -> Real:
        """P(X relation x) for `<`, `<=`, `>` or `>=`, accurate far into either tail."""
        if self.discrete:  # An end of the support may be an atom.
            raise Undecided("no closed form for the tail")
        upper = relation[0] == ">"
        if self.low is not None and compare(x, self.low) <= 0:
            return fmpq(int(upper))
        if self.high is not None and compare(x, self.high) >= 0:
            return fmpq(int(not upper))
        return self.tail(real(x), upper)

    def between(self, start: Edge | None, end: Edge | None) -> Real:
        if start is None or end is None:
            edge = start or end
            return fmpq(1) if edge is None else self.probability(*edge)
        above = self.probability(*start)
        if above < fmpq(1, 2):  # Subtract the two small tails.
            return above - self.probability(OPPOSITE[end[0]], end[1])
        return self.probability(*end) - self.probability(OPPOSITE[start[0]], start[1])

    def tail(self, x: Real, upper: bool) -> Real:
        """The mass above or below a point inside the support of a continuous law."""
        raise Undecided("no closed form for the tail")

    def moment(self, order: int) -> Real:
        raise Undecided("no closed form for the moment")

    def absolute_moment(self, order: Fraction) -> Real:
        if order == 1:
            return 2 * self.excess(fmpq(0)) - self.moment(1)
        raise Undecided("no closed form for the moment")

    def moment_bound(self, order: Fraction) -> Real:
        """At least E|X|^order."""
        try:
            return self.absolute_moment(order)
        except Undecided:
            if order < 0:
                raise
        even = 2 * ceil(order / 2)
        return arb(self.moment(even)) ** ball(order / even)

    def excess(self, x: Real) -> Real:
        """E(max(X - x, 0))."""
        raise Undecided("no closed form for the excess")

    def mgf(self, t: Term) -> tuple[Term, Term]:
        """A formula for E(exp(t*X)), and the condition under which it holds."""
        raise Undecided("no closed form for the moment generating function")

    def density(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        """With `analytic`, it is not finite on a ball where it may not be analytic."""
        raise Undecided("no closed form for the density")

    def cdf(self, z: ComplexBall, analytic: bool) -> ComplexBall:
        raise Undecided("no closed form for the distribution function")

    def decay(self, upper: bool) -> Order:
        """The order of the density of y, where X is +-y or, at a finite end, 1/y inside it."""
        raise Undecided("the decay of the density is not known")

    @property
    def cost(self) -> int:
        """The raw draws that one draw takes."""
        return 1

    def is_faithful(self, tilt: float = 0.0) -> bool:
        """Whether `sample` is known to follow the law, to within about 1e-5 in total variation."""
        return False

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        raise NotImplementedError

    def draw(self, rng: Generator, size: Shape, tilt: float = 0.0) -> Array:
        """Draws from the density times exp(tilt*x - cgf(tilt))."""
        if not self.is_faithful(tilt):
            raise Undecided(f"{self} is outside the range in which its sampler is faithful")
        if not np.isfinite(draws := self.sample(rng, size, tilt)).all():
            raise Undecided(f"a draw from {self} passes the range of floating point")
        return draws

    def exactly(self, drawn: float) -> Term | None:
        """The value that a draw stands for, if rounding has not lost it."""
        return Number(int(drawn)) if self.integer_valued and abs(drawn) <= LARGEST_COUNT else None

    def rough_probability(self, relation: str, x: float) -> float:
        def accurate() -> float:
            mass = arb(self.probability(relation, Number(Fraction(x))))
            if not mass.rad() <= abs(mass.mid()) * 1e-9:
                raise Undecided("the tail needs more digits")
            return float(mass)

        return refine(accurate, (96, 512))

    def cgf(self, tilt: float) -> float:
        """log E(exp(tilt*X)), or infinity if the law cannot be tilted so."""
        return inf if tilt else 0.0

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        raise Undecided("no quantile function")

    def quantile(self, mass: Array, upper: bool) -> Array:
        """The points with that mass above or below them.

        Libraries go wrong far out, each release in its own places, so every decade is checked.
        """
        least, most = mass.min(initial=1), mass.max(initial=TINY)
        decades = range(floor(log10(max(least, TINY))), ceil(log10(most)) + 1)
        if least < TINY or not all(_inverts(self, min(10.0**k, 0.9), upper) for k in decades):
            raise Undecided(f"the quantiles of {self} cannot be trusted at a mass of {least:.0e}")
        return self.rough_quantile(mass, upper)


@lru_cache(1024)
def _inverts(law: Distribution, mass: float, upper: bool) -> bool:
    """Whether the tails on each side of a quantile enclose its mass."""
    with exact_arithmetic, suppress(Undecided), np.errstate(all="ignore"):
        (x,) = law.rough_quantile(np.array([mass]), upper).tolist()
        relation, step = (
            ">=" if upper else "<=",
            (DRAW_ERROR * abs(x) + TINY) * (1 if upper else -1),
        )
        if isfinite(x + step):
            outer, inner = (law.rough_probability(relation, y) for y in (x + step, x - step))
            return outer <= mass * (1 + QUANTILE_ERROR) and mass * (1 - QUANTILE_ERROR) <= inner
    return False


@dataclass(frozen=True)
class Named(Distribution):
    """The numeric side of the law that has the name of its class, with standard parameters."""

    parameters: tuple[Term, ...]

    def __init_subclass__(cls) -> None:
        NAMED[cls.__name__] = cls

    def __str__(self) -> str:
        return str(self.declaration)

    @property
    def declaration(self) -> Apply:
        return call(type(self).__name__, *self.parameters)

    @property
    def facts(self) -> Law:
        return LAWS[type(self).__name__]

    def end(self, upper: bool) -> Term | None:
        fact = self.facts.high if upper else self.facts.low
        return None if fact is None else fold(as_term(fact(*self.declaration.args)))

    def moment(self, order: int) -> Real:
        limit = self.facts.moments_below
        if limit and not order < real(as_term(limit(*self.parameters))):
            raise Undecided("the moment may not exist")
        return real(_raw_moment(self.declaration, order))

    @property
    def reals(self) -> list[Real]:
        return [real(parameter) for parameter in self.parameters]

    @cached_property
    def floats(self) -> list[float]:
        return [approximate(parameter) for parameter in self.parameters]

    def tail_formula(self, x: Term, upper: bool) -> Term:
        """The mass of a continuous law above or below any x."""
        cdf = self.facts.cdf
        if cdf is None or self.discrete:
            raise Undecided("no formula for the tail")
        below = as_term(cdf(x, *self.declaration.args))
        return 1 - below if upper else below

    def mgf(self, t: Term) -> tuple[Term, Term]:
        facts, args = self.facts, self.declaration.args
        if not (facts.mgf and facts.mgf_domain):
            return super().mgf(t)
        return as_term(facts.mgf(t, *args)), facts.mgf_domain(t, *args)


@lru_cache(1024)
def _raw_moment(law: Apply, order: int) -> Term:
    if (formula := LAWS[law.head].raw_moment) is None:
        raise Undecided("no closed form for the moment")
    return fold(formula(order, *law.args))


@dataclass(frozen=True)
class Copies(Distribution):
    """A statistic of `count` independent draws."""

    base: Distribution
    count: int

    def __str__(self) -> str:
        return f"a block of {self.count} draws from {self.base}"

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return self.count <= LARGEST_SHAPE and self.base.is_faithful(tilt)

    @property
    def discrete(self) -> bool:
        return self.base.discrete

    @property
    def integer_valued(self) -> bool:
        return self.base.integer_valued

    def slabs(self, rng: Generator, size: Shape, tilt: float = 0.0) -> Iterator[Array]:
        """The raw draws, `size` to a row and a few rows at a time."""
        rows = max(1, SLAB // int(np.prod(size)))
        for start in range(0, self.count, rows):
            yield self.base.draw(rng, (min(rows, self.count - start), *np.atleast_1d(size)), tilt)


class Sum(Copies):
    def end(self, upper: bool) -> Term | None:
        single = self.base.end(upper)
        return None if single is None else times(Number(self.count), single)

    @property
    def summands(self) -> tuple[Distribution, int]:
        return self.base, self.count

    def moment(self, order: int) -> Real:
        # J. C. P. Miller's recurrence for a power of a series, here that of the moments.
        single = [self.base.moment(k) for k in range(1, order + 1)]
        found = [fmpq(1)]
        for k in range(1, order + 1):
            weights = (self.count * comb(k - 1, j) - comb(k - 1, j + 1) for j in range(k))
            found.append(sum(w * single[j] * found[k - 1 - j] for j, w in enumerate(weights)))
        return found[order]

    def moment_bound(self, order: Fraction) -> Real:
        try:
            return super().moment_bound(order)
        except Undecided:
            if order < 0 and not self.base.support.low >= 0:
                raise
        return self.base.moment_bound(order) * arb(self.count) ** ball(max(order, Fraction(1)))

    def mgf(self, t: Term) -> tuple[Term, Term]:
        formula, condition = self.base.mgf(t)
        return formula**self.count, condition

    def decay(self, upper: bool) -> Order:
        single = self.base.decay(upper)
        if self.end(upper) is not None:  # Every draw is near the end.
            return Order(power=self.count * (single.power + 1) - 1)
        if single.square == 0 and single.rate == 0:  # One draw is far out.
            return single
        return super().decay(upper)

    @property
    def cost(self) -> int:
        return self.count

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return sum(slab.sum(axis=0) for slab in self.slabs(rng, size, tilt))

    def cgf(self, tilt: float) -> float:
        return self.count * self.base.cgf(tilt)
