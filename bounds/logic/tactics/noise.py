"""Centred variables, built from a claim's by multiples and independent sums, and their classes.

Each method gives plans for what is known of one trait, or none if the variable may lack it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from bounds.language.laws import LAWS
from bounds.language.terms import Apply, Number, Term, as_term, call
from bounds.logic.distributions import OUTCOMES, RAW_MOMENTS, Distributed
from bounds.logic.lemmas import Argument, Lemma
from bounds.logic.linear import ZERO
from bounds.logic.notation import HasMean, MgfAtMost, Sum, VarianceAtMost
from bounds.logic.syntax import Symbol, children, substitute
from bounds.logic.tactics.context import Context
from bounds.logic.tactics.plans import Plan, algebra, applied, at, known, library, met, need, part
from bounds.logic.tactics.polynomials import logarithm, simplified
from bounds.logic.tactics.rewriting import chained, inside, restated

MOST_PAIRS = 9


class Trait(NamedTuple):
    plan: Plan
    value: Term
    scale: Term = ZERO  # Of a sub-gamma variable.


class Noise(ABC):
    @property
    @abstractmethod
    def term(self) -> Term: ...

    @property
    @abstractmethod
    def cells(self) -> list[Cell]:
        """One term of each sequence that it is built from."""

    @abstractmethod
    def centred(self) -> list[Trait]:
        """`HasMean(term, 0)`."""

    @abstractmethod
    def end(self, side: int) -> list[Trait]:
        """`term <= value` for side 1, and `term >= value` for -1."""

    @abstractmethod
    def variance(self) -> list[Trait]:
        """`VarianceAtMost(term, value)`."""

    @abstractmethod
    def subgaussian(self) -> list[Trait]:
        """`SubG(term, value)`."""

    @abstractmethod
    def cumulant(self, rate: Term, exact: bool) -> list[Trait]:
        """`E(exp(rate*term))` exists, and is exactly or at most `exp(value)`."""

    def sub_gamma(self, side: int = 1) -> list[Trait]:
        """`SubGamma(term, value, scale)`, or for side -1 the same of `-1*term`."""
        return []

    def moment(self, order: int) -> list[Trait]:
        """`HasMean(term**order, value)`."""
        return []


def _valued(plan: Plan) -> Trait:
    return Trait(plan, plan.value)


def _exponent(plan: Plan) -> Trait:
    return Trait(plan, children(plan.value)[0])


@dataclass(frozen=True)
class Cell(Noise):
    """One term of a declared sequence, less its mean. `spread` may name its unknown variance."""

    source: Distributed
    spread: Plan | None = None

    @cached_property
    def mean(self) -> Term:
        law = self.source.law
        mean = LAWS[law.head].mean
        assert mean
        return as_term(mean(*law.args))

    @property
    def term(self) -> Term:
        return self.source.variable - self.mean

    @property
    def cells(self) -> list[Cell]:
        return [self]

    def facts(self, label: str) -> list[Plan]:
        return [met(known(theorem)) for theorem in self.source.defining(label)]

    def centred(self) -> list[Trait]:
        values = {"Y": self.source.variable, "mu": self.mean}
        return [_valued(applied("closure.centring", x, **values)) for x in self.facts("mean")]

    def end(self, side: int) -> list[Trait]:
        head = "<=" if side > 0 else ">="
        ends = (fact for fact in self.facts("support") if fact.relation.head == head)
        moved = (algebra(call(head, self.term, x.value - self.mean), x) for x in ends)
        return [_valued(restated(plan)) for plan in moved]

    def _in_range(self, lemma: str, **values: Argument) -> Iterator[tuple[Plan, Term, Term]]:
        for mean, low, high in product(self.centred(), self.end(-1), self.end(1)):
            plans, a, b = (mean.plan, low.plan, high.plan), low.value, high.value
            yield applied(lemma, *plans, Y=self.term, a=a, b=b, **values).told(), a, b

    def variance(self) -> list[Trait]:
        exact = [
            Trait(algebra(VarianceAtMost(self.term, x.value), x.plan), x.value)
            for x in self.moment(2)
        ]
        return exact or self._variance_bounds()

    def _variance_bounds(self) -> list[Trait]:
        bounded = [_valued(plan) for plan, *_ in self._in_range("bounded.bounded_variance")]
        return bounded or [
            _valued(
                applied("subgaussian.subgaussian_variance", x.plan, Y=self.term, v=x.value).told()
            )
            for x in self.subgaussian()
        ]

    def moment(self, order: int) -> list[Trait]:
        if order == 2 and self.spread:
            same = known(self.source.model.same_spread(self.source.variable, self.mean))
            named = chained(same, self.spread)
            exists = (bound.plan for bound in self._variance_bounds())
            return [_valued(part(HasMean(self.term**2, named.value), x, named)) for x in exists]
        if order == 2:
            return list(map(_valued, self.facts("variance")))
        if self.source.law.head not in RAW_MOMENTS.keys() | OUTCOMES.keys():
            return []
        raw = met(known(self.source.central_moment(order)))
        tidy = restated(raw)
        return [_valued(part(HasMean(self.term**order, tidy.value), raw, tidy))]

    def _memberships(self, kind: str, **values: Term) -> Iterator[Trait]:
        law = self.source.law
        values |= dict(zip(LAWS[law.head].parameters, law.args, strict=True))
        for entry in library("named_laws.LIGHT_TAILS").get(law.head, ()):
            if entry.kind == kind:
                labels = ("mean", "moment generating function")
                facts = [known(x) for label in labels for x in self.source.defining(label)]
                plan = applied(entry.lemma, *facts, Y=self.source.variable, **values).told()
                own = {
                    entry.lemma.variables[x]: values[x]
                    for x in values.keys() & entry.lemma.variables
                }
                yield Trait(plan, substitute(entry.value, own), substitute(entry.scale, own))

    def subgaussian(self) -> list[Trait]:
        defined = [Trait(x, self.source.law.args[1] ** 2) for x in self.facts("definition")]
        bounded = self._in_range("bounded.hoeffding_lemma")
        hoeffding = (Trait(plan, (b - a) ** 2 / 4) for plan, a, b in bounded)
        return defined or list(self._memberships("subgaussian")) or list(hoeffding)

    def sub_gamma(self, side: int = 1) -> list[Trait]:
        if side > 0:
            return list(self._memberships("above"))
        values = {"Y": self.source.variable, "mu": self.mean}
        return [
            x._replace(
                plan=applied("closure.sub_gamma_mirrored", x.plan, w=x.value, c=x.scale, **values)
            )
            for x in self._memberships("below")
        ]

    def cumulant(self, rate: Term, exact: bool) -> list[Trait]:
        found = []
        for fact in self.source.defining("moment generating function"):
            mgf = at(known(fact), rate)
            exponent = simplified(logarithm(mgf.value) - rate * self.mean)
            values = {"Y": self.source.variable, "mu": self.mean, "m": mgf.value}
            plan = applied("closure.cumulant_centred", mgf, l=rate, c=exponent, **values)
            found.append(plan if exact else algebra(MgfAtMost(self.term, rate, exponent), plan))
        if not exact:
            found += [x.plan for x in self._memberships("cumulant", l=rate)]
            found += [at(x.plan, rate) for x in self.subgaussian()]
            found += [at(x.plan, rate) for x in self.sub_gamma()]
            found += [plan for plan, *_ in self._in_range("bounded.two_points_are_worst", l=rate)]
        return list(map(_exponent, found))


@dataclass(frozen=True)
class Scaled(Noise):
    factor: Term
    inner: Noise
    context: Context

    @property
    def term(self) -> Apply:
        return call("*", self.factor, self.inner.term)

    @property
    def cells(self) -> list[Cell]:
        return self.inner.cells

    def _closed(self, lemma: str, trait: Trait, **values: Term) -> Plan:
        return applied(lemma, trait.plan, Y=self.inner.term, c=self.factor, v=trait.value, **values)

    def centred(self) -> list[Trait]:
        return [_valued(self._closed("closure.centred_multiple", x)) for x in self.inner.centred()]

    def end(self, side: int) -> list[Trait]:
        trend = 1 if self.context.holds(self.factor >= 0).mean() > 1 / 2 else -1
        sign = need(self.factor >= 0 if trend > 0 else self.factor <= 0)
        ends = self.inner.end(side * trend)
        return [_valued(restated(inside(self.term, 1, x.plan, trend, sign))) for x in ends]

    def variance(self) -> list[Trait]:
        lemma = "closure.variance_of_multiple"
        return [_valued(self._closed(lemma, x)) for x in self.inner.variance()]

    def subgaussian(self) -> list[Trait]:
        return [
            Trait(self._closed("subgaussian.subgaussian_scale", x).told(), self.factor**2 * x.value)
            for x in self.inner.subgaussian()
        ]

    def sub_gamma(self, side: int = 1) -> list[Trait]:
        return self.inner.sub_gamma(-1) if self.factor == Number(-1) and side > 0 else []

    def cumulant(self, rate: Term, exact: bool) -> list[Trait]:
        lemma = "closure.cumulant_of_multiple" if exact else "closure.mgf_of_multiple"
        inner = simplified(rate * self.factor)
        return [
            _exponent(self._closed(lemma, x, l=rate, u=inner, d=x.value))
            for x in self.inner.cumulant(inner, exact)
        ]


@dataclass(frozen=True)
class Series(Noise):
    """The sum of `count` independent terms, of which `inner` is that at `index`."""

    inner: Noise
    index: Symbol
    count: Term

    @property
    def term(self) -> Term:
        return Sum(self.inner.term, self.index, 1, self.count)

    @property
    def cells(self) -> list[Cell]:
        return self.inner.cells

    def by(self, lemma: Lemma | str, *traits: Trait, **values: Argument) -> Plan:
        """A lemma about the terms `Z(1), ..., Z(n)`."""

        def each_term(index: Term) -> Term:
            return substitute(self.inner.term, {self.index: index})

        return applied(lemma, *(x.plan for x in traits), Z=each_term, n=self.count, **values)

    def centred(self) -> list[Trait]:
        return [_valued(self.by("tails.centred_sum", x)) for x in self.inner.centred()]

    def end(self, side: int) -> list[Trait]:
        lemma = "closure.greatest_sum" if side > 0 else "closure.least_sum"
        return [_valued(self.by(lemma, x, a=x.value, b=x.value)) for x in self.inner.end(side)]

    def variance(self) -> list[Trait]:
        pairs = product(self.inner.centred(), self.inner.variance())
        return [_valued(self.by("tails.variance_of_sum", m, v, v=v.value).told()) for m, v in pairs]

    def moment(self, order: int) -> list[Trait]:
        if order == 2:
            pairs = product(self.inner.centred(), self.inner.moment(2))
            lemma = "closure.second_moment_of_sum"
            return [_valued(self.by(lemma, m, v, v=v.value).told()) for m, v in pairs]
        found = []
        for m, v, u, w in product(self.inner.centred(), *map(self.inner.moment, (2, 3, 4))):
            plan = self.by(
                "closure.four_moments_of_sum", m, v, u, w, v=v.value, u=u.value, w=w.value
            )
            found += [
                _valued(part(x, plan).told("four-moments-of-sum"))
                for x in children(plan.formula)[order - 1 : order]
            ]
        return found

    def subgaussian(self) -> list[Trait]:
        return [
            Trait(
                self.by("subgaussian.subgaussian_series", x, v=x.value).told(), self.count * x.value
            )
            for x in self.inner.subgaussian()
        ]

    def cumulant(self, rate: Term, exact: bool) -> list[Trait]:
        lemma = "closure.cumulant_of_sum" if exact else "chernoff.mgf_of_series"
        each_term = self.inner.cumulant(rate, exact)
        return [_exponent(self.by(lemma, x, l=rate, c=x.value)) for x in each_term]


@dataclass(frozen=True)
class Added(Noise):
    """The sum of two that are independent."""

    first: Noise
    second: Noise

    @property
    def term(self) -> Apply:
        return call("+", self.first.term, self.second.term)

    @property
    def cells(self) -> list[Cell]:
        return self.first.cells + self.second.cells

    def _closed(self, lemma: str, *traits: Trait, **values: Term) -> Plan:
        plans = (trait.plan for trait in traits)
        return applied(lemma, *plans, Y=self.first.term, W=self.second.term, **values)

    def centred(self) -> list[Trait]:
        pairs = product(self.first.centred(), self.second.centred())
        return [_valued(self._closed("closure.centred_pair", *pair)) for pair in pairs]

    def end(self, side: int) -> list[Trait]:
        head = "<=" if side > 0 else ">="
        return [
            _valued(algebra(call(head, self.term, x.value + y.value), x.plan, y.plan))
            for x, y in product(self.first.end(side), self.second.end(side))
        ]

    def variance(self) -> list[Trait]:
        both = (self.first, self.second)
        cases = product(*(x.variance() for x in both), *(x.centred() for x in both))
        return [
            _valued(
                self._closed("closure.variance_of_pair", v, w, *means, v=v.value, w=w.value).told()
            )
            for v, w, *means in cases
        ]

    def subgaussian(self) -> list[Trait]:
        lemma = "subgaussian.subgaussian_sum"
        return [
            Trait(self._closed(lemma, v, w, v=v.value, w=w.value).told(), v.value + w.value)
            for v, w in product(self.first.subgaussian(), self.second.subgaussian())
        ]

    def cumulant(self, rate: Term, exact: bool) -> list[Trait]:
        lemma = "closure.cumulant_of_pair" if exact else "chernoff.mgf_of_sum"
        pairs = product(self.first.cumulant(rate, exact), self.second.cumulant(rate, exact))
        return [
            _exponent(self._closed(lemma, c, d, l=rate, c=c.value, d=d.value))
            for c, d in islice(pairs, MOST_PAIRS)
        ]
