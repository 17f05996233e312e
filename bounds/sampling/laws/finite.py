"""Laws with finitely many values, and sums of draws from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from math import comb, factorial, inf, prod

import numpy as np
from flint import arb, fmpq, fmpq_poly
from numpy.random import Generator

from bounds.numerics.constants import (
    MINUS_ONE,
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
from bounds.numerics.floats import Array
from bounds.numerics.rigorous import approximate
from bounds.sampling.laws.base import (
    LARGEST_COUNT,
    LONGEST_RATIONAL,
    Distribution,
    Named,
    Shape,
    Sum,
)
from bounds.sampling.laws.discrete import SURE, Binomial
from bounds.terms import ONE, Apply, Number, Term, call
from bounds.terms.errors import Undecided

MOST_TALLIED = 5000  # Draws or values, if every way to tally the draws is to be gone through.
MOST_WORK = 20_000  # Outcomes, for one tail of a sum of draws from a finite law.
PEELING_COST = 10  # A binomial tail costs as much as this many outcomes.


class Tabulated(Distribution):
    """A law whose tails are sums over its atoms."""

    @property
    def discrete(self) -> bool:
        return True

    def probability(self, relation: str, x: Term) -> Real:
        met = (mass for atom, mass in self.atoms() if compare(atom, x) in SURE[relation])
        return sum(met, fmpq(0))


@dataclass(frozen=True)
class Discrete(Tabulated, Named):
    """The parameters are rising values, and `weights` their positive probabilities."""

    weights: tuple[Term, ...]
    tilts_poorly = True  # Chernoff's bound ignores the gaps between atoms.

    @property
    def integer_valued(self) -> bool:
        return all(isinstance(x, Number) and x.value % 1 == 0 for x in self.parameters)

    @property
    def declaration(self) -> Apply:
        return call("Discrete", Apply("list", self.parameters), Apply("list", self.weights))

    @property
    def outcomes(self) -> float:
        return len(self.weights)

    def atoms(self) -> Iterator[tuple[Term, Real]]:
        return zip(self.parameters, map(real, self.weights), strict=True)

    def total(self, count: int) -> Distribution:
        return self if count == 1 else DiscreteSum(self, count)

    def moment(self, order: int) -> Real:
        return sum(mass * real(x**order) for x, mass in self.atoms())

    @cached_property
    def _logs(self) -> Array:
        return np.array([approximate(call("log", weight)) for weight in self.weights])

    def exactly(self, drawn: float) -> Term | None:
        unique = self.floats.count(drawn) == 1
        return self.parameters[self.floats.index(drawn)] if unique else None

    def tilted(self, tilt: float) -> Array:
        weights = np.exp(self._logs + tilt * np.array(self.floats) - self.cgf(tilt))
        return weights / weights.sum()

    def is_faithful(self, tilt: float = 0.0) -> bool:
        return True

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        return rng.choice(self.floats, size, p=self.tilted(tilt))

    def cgf(self, tilt: float) -> float:
        return float(np.logaddexp.reduce(self._logs + tilt * np.array(self.floats)))

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        step = -1 if upper else 1
        reached = np.cumsum(self.tilted(0)[::step])[:-1]
        return np.array(self.floats[::step])[np.searchsorted(reached, mass)]


class DiscreteSum(Tabulated, Sum):
    base: Discrete

    @cached_property
    def _lattice(self) -> list[int] | None:
        """The values, if a power of the generating polynomial is the quicker way to the atoms."""
        if not (
            self.integer_valued and all(isinstance(weight, Number) for weight in self.base.weights)
        ):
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

    def probability(self, relation: str, x: Term) -> Real:
        """From the atoms, or else given each number of draws of the largest value."""
        if self.work > MOST_WORK:
            raise Undecided("too many atoms")
        if self._lattice is not None and self.work == self.outcomes:
            return super().probability(relation, x)
        (*values, top), (*weights, weight) = self.base.parameters, self.base.weights
        weights = [over(other, minus(ONE, weight)) for other in weights]
        rest: Distribution = Discrete(tuple(values), tuple(weights))
        unit = ONE
        if len(values) == 2:
            rest, unit = Binomial((ONE, weights[1])), values[1]
        total = fmpq(0)
        for tops, mass in enumerate(m for _, m in Binomial((Number(self.count), weight)).atoms()):
            left = over(minus(x, times(Number(tops), top)), unit)
            if tops < self.count:
                total += mass * rest.total(self.count - tops).probability(relation, left)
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

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        weights = self.base.tilted(tilt)
        totals, left = np.zeros(size), np.full(size, self.count)
        order = np.argsort(weights)  # The rarest first, lest rounding lose it.
        for index, rest in zip(order, np.cumsum(weights[order][::-1])[::-1], strict=True):
            drawn = rng.binomial(left, weights[index] / rest)
            totals, left = totals + drawn * self.base.floats[index], left - drawn
        return totals


def tallies(law: Distribution, count: int) -> float:
    """How many outcomes `joint_atoms` goes through, or infinity if they are far too many."""
    if max(law.outcomes, count) > MOST_TALLIED:
        return inf
    return min(comb(count + int(law.outcomes) - 1, count), LARGEST_COUNT)


def joint_atoms(law: Distribution, count: int) -> Iterator[tuple[Term, Term, Real]]:
    """The total, the maximum and the probability of each way to tally draws from a finite law."""
    values, masses = zip(*law.atoms(), strict=True)
    for chosen in combinations_with_replacement(range(len(values)), count):
        tally = Counter(chosen).items()
        ways = factorial(count) // prod(factorial(n) for _, n in tally)
        total = reduce(plus, (times(Number(n), values[i]) for i, n in tally))
        yield total, values[chosen[-1]], ways * prod(masses[i] ** n for i, n in tally)
