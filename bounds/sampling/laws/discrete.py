"""The discrete laws."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from math import comb, exp, expm1, factorial, inf, log1p, prod
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_poly, fmpz
from numpy.random import Generator

from bounds.language.errors import Undecided
from bounds.language.exact import approximate
from bounds.language.terms import Apply, Number, Term, call
from bounds.sampling.constants import (
    MINUS_ONE,
    ONE,
    Real,
    compare,
    floor,
    minus,
    over,
    plus,
    real,
    sign,
    times,
)
from bounds.sampling.laws.base import (
    LARGEST_COUNT,
    LONGEST_RATIONAL,
    SLAB,
    Floats,
    Law,
    Named,
    Order,
    Sum,
)
from bounds.sampling.laws.special import beta_tail, gamma_tail, scipy

MOST_TALLIED = 5000  # Draws or values, if every way to tally the draws is to be gone through.
MOST_WORK = 20_000  # Outcomes, for one tail of a sum of draws from a finite law.
PEELING_COST = 10  # A binomial tail costs as much as this many outcomes.
SURE = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}  # The signs that meet each relation.


class Count(Named):
    """A law on 0, 1, 2, ..."""

    @property
    def whole(self) -> bool:
        return True

    def chance(self, relation: str, x: Term) -> Real:
        upper = relation[0] == ">"
        first = floor(x) + 1 if relation in (">", "<=") else -floor(times(MINUS_ONE, x))
        if first <= 0:
            return fmpq(int(upper))
        return fmpq(int(not upper)) if first >= self.outcomes else self.split(first, upper)

    def split(self, first: int, upper: bool) -> Real:
        """The mass from `first` on, or before it."""
        raise NotImplementedError

    def mass(self, k: int) -> Real:
        raise NotImplementedError

    def factorial_moment(self, order: int) -> Real:
        raise NotImplementedError

    def moment(self, order: int) -> Real:
        terms = (fmpz.stirling_s2(order, j) * self.factorial_moment(j) for j in range(order + 1))
        return sum(terms, fmpq(0))

    def excess(self, x: Real) -> Real:
        if isinstance(x, arb):  # The excess moves no faster than x.
            return self.excess(x.mid().fmpq()) + arb(0, x.rad())
        first = int(x.floor()) + 1
        return self.partial_mean(first) - x * self.chance(">=", Number(first))

    def partial_mean(self, first: int) -> Real:
        """The part of the mean that comes from `first` on."""
        raise NotImplementedError

    def rough_tail(self, counts: Floats, upper: bool) -> Floats:
        """The mass above each count, or up to it."""
        raise NotImplementedError

    def quantile(self, mass: Floats, upper: bool) -> Floats:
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

    def total(self, count: int) -> Law:
        return Binomial((Number(self.trials * count), self.parameters[1]))

    @property
    def summands(self) -> tuple[Law, int]:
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

    def factorial_moment(self, order: int) -> Real:
        return prod(((self.trials - j) * self.reals[1] for j in range(order)), start=fmpq(1))

    @cached_property
    def _logs(self) -> tuple[float, float]:
        """The logs of 1 - p and of p."""
        p = self.parameters[1]
        return approximate(call("log", minus(ONE, p))), approximate(call("log", p))

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        if self.trials > LARGEST_COUNT:
            raise Undecided("too many trials to simulate")
        odds = self._logs[1] + tilt - self._logs[0]
        rarer = rng.binomial(self.trials, exp(-abs(odds) - log1p(exp(-abs(odds)))), size)
        return (rarer if odds < 0 else self.trials - rarer).astype(float)

    def cgf(self, tilt: float) -> float:
        return self.trials * float(np.logaddexp(self._logs[0], self._logs[1] + tilt))

    def partial_mean(self, first: int) -> Real:
        others = Binomial((Number(self.trials - 1), self.parameters[1]))
        return self.moment(1) * others.chance(">=", Number(first - 1))

    def rough_tail(self, counts: Floats, upper: bool) -> Floats:
        tail = scipy().betainc if upper else scipy().betaincc
        return tail(counts + 1, self.trials - counts, self.floats[1])


class Poisson(Count):
    def total(self, count: int) -> Law:
        return Poisson((times(Number(count), *self.parameters),))

    def merged(self, other: Law) -> Law:
        if isinstance(other, Poisson):
            return Poisson((plus(*self.parameters, *other.parameters),))
        return super().merged(other)

    def mass(self, k: int) -> Real:
        rate = arb(self.reals[0])
        return (k * rate.log() - rate - arb(k + 1).lgamma()).exp()

    def split(self, first: int, upper: bool) -> Real:
        return gamma_tail(fmpq(first), self.reals[0], not upper)

    def factorial_moment(self, order: int) -> Real:
        return self.reals[0] ** order

    def decay(self, upper: bool) -> Order:
        return Order(rate=arb.neg_inf())  # Faster than any exponential, slower than any Gaussian.

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        rate = self.floats[0] * exp(tilt)
        if rate > LARGEST_COUNT / 2:
            raise Undecided("the rate is too large to simulate")
        return rng.poisson(rate, size).astype(float)

    def cgf(self, tilt: float) -> float:
        return self.floats[0] * expm1(tilt) if tilt < 700 else inf

    def partial_mean(self, first: int) -> Real:
        return self.moment(1) * self.chance(">=", Number(first - 1))

    def rough_tail(self, counts: Floats, upper: bool) -> Floats:
        return (scipy().gammainc if upper else scipy().gammaincc)(counts + 1, self.floats[0])


class Tabulated(Law):
    """A law whose tails are sums over its atoms."""

    @property
    def discrete(self) -> bool:
        return True

    def chance(self, relation: str, x: Term) -> Real:
        met = (mass for atom, mass in self.atoms() if compare(atom, x) in SURE[relation])
        return sum(met, fmpq(0))


@dataclass(frozen=True)
class Discrete(Tabulated, Named):
    """The parameters are rising values, and `weights` their positive probabilities."""

    weights: tuple[Term, ...] = ()

    @property
    def whole(self) -> bool:
        return all(isinstance(x, Number) and x.value % 1 == 0 for x in self.parameters)

    @property
    def declaration(self) -> Apply:
        return call("Discrete", Apply("list", self.parameters), Apply("list", self.weights))

    @property
    def outcomes(self) -> float:
        return len(self.weights)

    def atoms(self) -> Iterator[tuple[Term, Real]]:
        return zip(self.parameters, map(real, self.weights), strict=True)

    def total(self, count: int) -> Law:
        return self if count == 1 else DiscreteSum(self, count)

    def moment(self, order: int) -> Real:
        return sum(mass * real(x**order) for x, mass in self.atoms())

    @cached_property
    def _logs(self) -> Floats:
        return np.array([approximate(call("log", weight)) for weight in self.weights])

    def exactly(self, drawn: float) -> Term | None:
        unique = self.floats.count(drawn) == 1
        return self.parameters[self.floats.index(drawn)] if unique else None

    def tilted(self, tilt: float) -> Floats:
        weights = np.exp(self._logs + tilt * np.array(self.floats) - self.cgf(tilt))
        return weights / weights.sum()

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        return rng.choice(self.floats, size, p=self.tilted(tilt))

    def cgf(self, tilt: float) -> float:
        return float(np.logaddexp.reduce(self._logs + tilt * np.array(self.floats)))

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        step = -1 if upper else 1
        reached = np.cumsum(self.tilted(0)[::step])[:-1]
        return np.array(self.floats[::step])[np.searchsorted(reached, mass)]


class DiscreteSum(Tabulated, Sum):
    base: Discrete

    @cached_property
    def _lattice(self) -> list[int] | None:
        """The values, if a power of the generating polynomial is the quicker way to the atoms."""
        if not (self.whole and all(isinstance(weight, Number) for weight in self.base.weights)):
            return None
        values = [floor(x) for x in self.base.parameters]
        return values if values[-1] * self.count < tallies(self.base, self.count) else None

    @property
    def outcomes(self) -> float:
        if self._lattice is None:
            return tallies(self.base, self.count)
        return self._lattice[-1] * self.count + 1

    @property
    def work(self) -> float:
        others = len(self.base.weights) - 2
        peeled = comb(self.count + others, others) * PEELING_COST
        return min(peeled, inf if self._lattice is None else self.outcomes)

    def chance(self, relation: str, x: Term) -> Real:
        """From the atoms, or else given each number of draws of the largest value."""
        if self.work > MOST_WORK:
            raise Undecided("too many atoms")
        if self._lattice is not None and self.work == self.outcomes:
            return super().chance(relation, x)
        (*values, top), (*weights, weight) = self.base.parameters, self.base.weights
        weights = [over(other, minus(ONE, weight)) for other in weights]
        rest: Law = Discrete(tuple(values), tuple(weights))
        unit = ONE
        if len(values) == 2:
            rest, unit = Binomial((ONE, weights[1])), values[1]
        total = fmpq(0)
        for tops, mass in enumerate(m for _, m in Binomial((Number(self.count), weight)).atoms()):
            left = over(minus(x, times(Number(tops), top)), unit)
            if tops < self.count:
                total += mass * rest.total(self.count - tops).chance(relation, left)
            elif sign(times(MINUS_ONE, left)) in SURE[relation]:
                total += mass
        return total

    def atoms(self) -> Iterator[tuple[Term, Real]]:
        if self._lattice is None:
            return ((total, mass) for total, _, mass in joint_atoms(self.base, self.count))
        polynomial = fmpq_poly()
        for x, weight in zip(self._lattice, self.base.weights, strict=True):
            polynomial[x] = real(weight)
        power = polynomial**self.count
        exact = self.count <= LONGEST_RATIONAL  # Reducing long fractions is slow.
        scale = fmpq(1, power.denom()) if exact else 1 / arb(power.denom())
        return ((Number(k), scale * mass) for k, mass in enumerate(power.numer().coeffs()) if mass)

    @property
    def cost(self) -> int:
        return len(self.base.weights)

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        if self.count > LARGEST_COUNT:
            raise Undecided("too many draws to simulate")
        weights = self.base.tilted(tilt)
        totals, left = np.zeros(size), np.full(size, self.count)
        order = np.argsort(weights)  # The rarest first, lest rounding lose it.
        for index, rest in zip(order, np.cumsum(weights[order][::-1])[::-1], strict=True):
            drawn = rng.binomial(left, weights[index] / rest)
            totals, left = totals + drawn * self.base.floats[index], left - drawn
        return totals


def tallies(law: Law, count: int) -> float:
    """How many outcomes `joint_atoms` goes through, or infinity if they are far too many."""
    if max(law.outcomes, count) > MOST_TALLIED:
        return inf
    return min(comb(count + int(law.outcomes) - 1, count), LARGEST_COUNT)


def joint_atoms(law: Law, count: int) -> Iterator[tuple[Term, Term, Real]]:
    """The total, the maximum and the probability of each way to tally draws from a finite law."""
    values, masses = zip(*law.atoms(), strict=True)
    for chosen in combinations_with_replacement(range(len(values)), count):
        tally = Counter(chosen).items()
        ways = factorial(count) // prod(factorial(n) for _, n in tally)
        total = reduce(plus, (times(Number(n), values[i]) for i, n in tally))
        yield total, values[chosen[-1]], ways * prod(masses[i] ** n for i, n in tally)
