"""Multiples and independent sums of noises, which inherit their traits."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice, product

from bounds.logic.lemmas import Argument, Lemma
from bounds.logic.trusted.notation import Sum
from bounds.logic.trusted.syntax import substitute
from bounds.numerics.simplify import simplified
from bounds.proofs import chernoff, closure, subgaussian, tails
from bounds.tactics.context import Assumptions
from bounds.tactics.noise import Cell, Noise, NoiseFact, exponent_of, valued
from bounds.tactics.plans import Plan, algebra, applied, need, part
from bounds.tactics.rewriting import inside, restated
from bounds.terms import Apply, Number, Symbol, Term, call, children

MOST_PAIRS = 9


@dataclass(frozen=True)
class Scaled(Noise):
    factor: Term
    inner: Noise
    context: Assumptions

    @property
    def term(self) -> Apply:
        return call("*", self.factor, self.inner.term)

    @property
    def cells(self) -> list[Cell]:
        return self.inner.cells

    def _closed(self, lemma: Lemma, trait: NoiseFact, **values: Term) -> Plan:
        return applied(lemma, trait.plan, Y=self.inner.term, c=self.factor, v=trait.value, **values)

    def centred(self) -> list[NoiseFact]:
        return [valued(self._closed(closure.centred_multiple, x)) for x in self.inner.centred()]

    def end(self, side: int) -> list[NoiseFact]:
        trend = 1 if self.context.holds(self.factor >= 0).mean() > 1 / 2 else -1
        sign = need(self.factor >= 0 if trend > 0 else self.factor <= 0)
        ends = self.inner.end(side * trend)
        return [valued(restated(inside(self.term, 1, x.plan, trend, sign))) for x in ends]

    def variance(self) -> list[NoiseFact]:
        lemma = closure.variance_of_multiple
        return [valued(self._closed(lemma, x)) for x in self.inner.variance()]

    def subgaussian(self) -> list[NoiseFact]:
        return [
            NoiseFact(
                self._closed(subgaussian.subgaussian_scale, x).told(), self.factor**2 * x.value
            )
            for x in self.inner.subgaussian()
        ]

    def sub_gamma(self, side: int = 1) -> list[NoiseFact]:
        return self.inner.sub_gamma(-1) if self.factor == Number(-1) and side > 0 else []

    def cumulant(self, rate: Term, exact: bool) -> list[NoiseFact]:
        lemma = closure.cumulant_of_multiple if exact else closure.mgf_of_multiple
        inner = simplified(rate * self.factor)
        return [
            exponent_of(self._closed(lemma, x, l=rate, u=inner, d=x.value))
            for x in self.inner.cumulant(inner, exact)
        ]


@dataclass(frozen=True)
class IndependentSum(Noise):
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

    def by(self, lemma: Lemma, *traits: NoiseFact, **values: Argument) -> Plan:
        """A lemma about the terms `Z(1), ..., Z(n)`."""

        def each_term(index: Term) -> Term:
            return substitute(self.inner.term, {self.index: index})

        return applied(lemma, *(x.plan for x in traits), Z=each_term, n=self.count, **values)

    def centred(self) -> list[NoiseFact]:
        return [valued(self.by(tails.centred_sum, x)) for x in self.inner.centred()]

    def end(self, side: int) -> list[NoiseFact]:
        lemma = closure.greatest_sum if side > 0 else closure.least_sum
        return [valued(self.by(lemma, x, a=x.value, b=x.value)) for x in self.inner.end(side)]

    def variance(self) -> list[NoiseFact]:
        pairs = product(self.inner.centred(), self.inner.variance())
        return [valued(self.by(tails.variance_of_sum, m, v, v=v.value).told()) for m, v in pairs]

    def moment(self, order: int) -> list[NoiseFact]:
        if order == 2:
            pairs = product(self.inner.centred(), self.inner.moment(2))
            lemma = closure.second_moment_of_sum
            return [valued(self.by(lemma, m, v, v=v.value).told()) for m, v in pairs]
        found = []
        for m, v, u, w in product(self.inner.centred(), *map(self.inner.moment, (2, 3, 4))):
            plan = self.by(closure.four_moments_of_sum, m, v, u, w, v=v.value, u=u.value, w=w.value)
            found += [
                valued(part(x, plan).told("four-moments-of-sum"))
                for x in children(plan.formula)[order - 1 : order]
            ]
        return found

    def subgaussian(self) -> list[NoiseFact]:
        return [
            NoiseFact(
                self.by(subgaussian.subgaussian_series, x, v=x.value).told(), self.count * x.value
            )
            for x in self.inner.subgaussian()
        ]

    def cumulant(self, rate: Term, exact: bool) -> list[NoiseFact]:
        lemma = closure.cumulant_of_sum if exact else chernoff.mgf_of_series
        each_term = self.inner.cumulant(rate, exact)
        return [exponent_of(self.by(lemma, x, l=rate, c=x.value)) for x in each_term]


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

    def _closed(self, lemma: Lemma, *traits: NoiseFact, **values: Term) -> Plan:
        plans = (trait.plan for trait in traits)
        return applied(lemma, *plans, Y=self.first.term, W=self.second.term, **values)

    def centred(self) -> list[NoiseFact]:
        pairs = product(self.first.centred(), self.second.centred())
        return [valued(self._closed(closure.centred_pair, *pair)) for pair in pairs]

    def end(self, side: int) -> list[NoiseFact]:
        head = "<=" if side > 0 else ">="
        return [
            valued(algebra(call(head, self.term, x.value + y.value), x.plan, y.plan))
            for x, y in product(self.first.end(side), self.second.end(side))
        ]

    def variance(self) -> list[NoiseFact]:
        both = (self.first, self.second)
        cases = product(*(x.variance() for x in both), *(x.centred() for x in both))
        return [
            valued(
                self._closed(closure.variance_of_pair, v, w, *means, v=v.value, w=w.value).told()
            )
            for v, w, *means in cases
        ]

    def subgaussian(self) -> list[NoiseFact]:
        lemma = subgaussian.subgaussian_sum
        return [
            NoiseFact(self._closed(lemma, v, w, v=v.value, w=w.value).told(), v.value + w.value)
            for v, w in product(self.first.subgaussian(), self.second.subgaussian())
        ]

    def cumulant(self, rate: Term, exact: bool) -> list[NoiseFact]:
        lemma = closure.cumulant_of_pair if exact else chernoff.mgf_of_sum
        pairs = product(self.first.cumulant(rate, exact), self.second.cumulant(rate, exact))
        return [
            exponent_of(self._closed(lemma, c, d, l=rate, c=c.value, d=d.value))
            for c, d in islice(pairs, MOST_PAIRS)
        ]
