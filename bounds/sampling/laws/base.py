"""What the engine asks of a law, and the total of independent draws from any law.

A method that has no rigorous answer raises `Undecided`. So does an infinite moment.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil, comb, inf
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq
from numpy.random import Generator

from bounds.numerics.constants import INFINITY, Real, compare, fold, real, times
from bounds.numerics.rigorous import approximate, ball
from bounds.numerics.spans import Span
from bounds.terms import OPPOSITE, Apply, Number, Term, as_term, call
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS

Floats: TypeAlias = Any  # A NumPy array.
Shape: TypeAlias = int | tuple[int, int]  # Of an array.
Complex: TypeAlias = Any  # flint's `acb`
Edge: TypeAlias = tuple[str, Term]  # A relation and its right side: one end of an interval.

LARGEST_COUNT = 2**53  # Floats hold every integer up to here.
SLAB = 2**20  # The most raw draws held at once.
LONGEST_RATIONAL = 400  # Past this many trials, rational tails give way to balls.


class Order(NamedTuple):
    """The growth of exp(square*y^2 + rate*y) * y^power as y tends to infinity."""

    square: Any = 0
    rate: Any = 0
    power: Any = 0


class Law:
    @property
    def discrete(self) -> bool:
        return self.whole

    @property
    def whole(self) -> bool:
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
    def span(self) -> Span:
        low = -INFINITY if self.low is None else arb(real(self.low))
        return Span.around(low, INFINITY if self.high is None else arb(real(self.high)))

    @property
    def outcomes(self) -> float:
        """How many values `atoms` goes through."""
        return inf

    @property
    def work(self) -> float:
        """The cost of `chance`, in outcomes."""
        return 1

    def atoms(self) -> Iterator[tuple[Term, Real]]:
        """Each value of a finite law, with its probability."""
        raise Undecided("the law is not finite")

    def total(self, count: int) -> Law:
        return self if count == 1 else Sum(self, count)

    def merged(self, other: Law) -> Law:
        """The law of the sum of independent draws from this and from `other`."""
        (first, m), (second, n) = self.summands, other.summands
        if first != second:
            raise Undecided("the sum has no known law")
        return first.total(m + n)

    @property
    def summands(self) -> tuple[Law, int]:
        """The law that a draw adds up, and how many times."""
        return self, 1

    def chance(self, relation: str, x: Term) -> Real:
        """P(X relation x) for `<`, `<=`, `>` or `>=`, accurate far into either tail."""
        upper = relation[0] == ">"
        if self.low is not None and compare(x, self.low) <= 0:
            return fmpq(int(upper))
        if self.high is not None and compare(x, self.high) >= 0:
            return fmpq(int(not upper))
        return self.tail(real(x), upper)

    def between(self, start: Edge | None, end: Edge | None) -> Real:
        if start is None or end is None:
            edge = start or end
            return fmpq(1) if edge is None else self.chance(*edge)
        above = self.chance(*start)
        if above < fmpq(1, 2):  # Subtract the two small tails.
            return above - self.chance(OPPOSITE[end[0]], end[1])
        return self.chance(*end) - self.chance(OPPOSITE[start[0]], start[1])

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

    def density(self, z: Complex, analytic: bool) -> Complex:
        """With `analytic`, it is not finite on a ball where it may not be analytic."""
        raise Undecided("no closed form for the density")

    def cdf(self, z: Complex, analytic: bool) -> Complex:
        raise Undecided("no closed form for the distribution function")

    def decay(self, upper: bool) -> Order:
        """The order of the density of y, where X is +-y or, at a finite end, 1/y inside it."""
        raise Undecided("the decay of the density is not known")

    @property
    def cost(self) -> int:
        """The raw draws that one draw takes."""
        return 1

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        """Draws from the density times exp(tilt*x - cgf(tilt))."""
        raise NotImplementedError

    def exactly(self, drawn: float) -> Term | None:
        """The value that a draw stands for, if rounding has not lost it."""
        return Number(int(drawn)) if self.whole and abs(drawn) <= LARGEST_COUNT else None

    def rough_chance(self, relation: str, x: float) -> float:
        return float(self.chance(relation, Number(Fraction(x))))

    def cgf(self, tilt: float) -> float:
        """log E(exp(tilt*X)), or infinity if the law cannot be tilted so."""
        return inf if tilt else 0.0

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        """The points with that mass above or below them."""
        raise Undecided("no quantile function")


@dataclass(frozen=True)
class Named(Law):
    """A law of the claim language, under the name of its class."""

    parameters: tuple[Term, ...] = ()

    @property
    def declaration(self) -> Apply:
        return call(type(self).__name__, *self.parameters)

    def end(self, upper: bool) -> Term | None:
        facts = LAWS[self.declaration.head]
        fact = facts.high if upper else facts.low
        return None if fact is None else fold(as_term(fact(*self.declaration.args)))

    @property
    def reals(self) -> list[Real]:
        return [real(parameter) for parameter in self.parameters]

    @cached_property
    def floats(self) -> list[float]:
        return [approximate(parameter) for parameter in self.parameters]

    def tail_formula(self, x: Term, upper: bool) -> Term:
        """The mass of a continuous law above or below any x."""
        cdf = LAWS[self.declaration.head].cdf
        if cdf is None:
            raise Undecided("no formula for the tail")
        below = as_term(cdf(x, *self.declaration.args))
        return 1 - below if upper else below

    def mgf(self, t: Term) -> tuple[Term, Term]:
        facts, args = LAWS[self.declaration.head], self.declaration.args
        if not (facts.mgf and facts.mgf_domain):
            return super().mgf(t)
        return as_term(facts.mgf(t, *args)), facts.mgf_domain(t, *args)


@dataclass(frozen=True)
class Copies(Law):
    """A statistic of `count` independent draws."""

    base: Law
    count: int

    @property
    def discrete(self) -> bool:
        return self.base.discrete

    @property
    def whole(self) -> bool:
        return self.base.whole

    def slabs(self, rng: Generator, size: int, tilt: float = 0.0) -> Iterator[Floats]:
        """The raw draws, `size` to a row and a few rows at a time."""
        rows = max(1, SLAB // size)
        for start in range(0, self.count, rows):
            yield self.base.draw(rng, (min(rows, self.count - start), size), tilt)


class Sum(Copies):
    def end(self, upper: bool) -> Term | None:
        single = self.base.end(upper)
        return None if single is None else times(Number(self.count), single)

    @property
    def summands(self) -> tuple[Law, int]:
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
            if order < 0 and not self.base.span.low >= 0:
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

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        return sum(slab.sum(axis=0) for slab in self.slabs(rng, size, tilt))

    def cgf(self, tilt: float) -> float:
        return self.count * self.base.cgf(tilt)
