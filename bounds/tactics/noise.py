"""Centred variables, built from a claim's by multiples and independent sums, and their classes.

Each method gives plans for what is known of one trait, or none if the variable may lack it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from bounds.logic.lemmas import Argument, Lemma
from bounds.logic.trusted import distributions
from bounds.logic.trusted.distributions import LawFact, mean_of
from bounds.logic.trusted.notation import HasMean, MgfAtMost, VarianceAtMost
from bounds.logic.trusted.syntax import substitute
from bounds.numerics.simplify import simplified
from bounds.proofs import bounded, closure, named_laws, subgaussian
from bounds.tactics.law_facts import Distributed
from bounds.tactics.plans import Plan, algebra, applied, at, known, met, part
from bounds.tactics.polynomials import logarithm
from bounds.tactics.rewriting import chained, restated
from bounds.terms import ZERO, Term, as_term, call, children
from bounds.vocabulary.laws import LAWS


class NoiseFact(NamedTuple):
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
    def centred(self) -> list[NoiseFact]:
        """`HasMean(term, 0)`."""

    @abstractmethod
    def end(self, side: int) -> list[NoiseFact]:
        """`term <= value` for side 1, and `term >= value` for -1."""

    @abstractmethod
    def variance(self) -> list[NoiseFact]:
        """`VarianceAtMost(term, value)`."""

    @abstractmethod
    def subgaussian(self) -> list[NoiseFact]:
        """`SubG(term, value)`."""

    @abstractmethod
    def cumulant(self, rate: Term, exact: bool) -> list[NoiseFact]:
        """`E(exp(rate*term))` exists, and is exactly or at most `exp(value)`."""

    def sub_gamma(self, side: int = 1) -> list[NoiseFact]:
        """`SubGamma(term, value, scale)`, or for side -1 the same of `-1*term`."""
        return []

    def moment(self, order: int) -> list[NoiseFact]:
        """`HasMean(term**order, value)`."""
        return []


def valued(plan: Plan) -> NoiseFact:
    return NoiseFact(plan, plan.value)


def exponent_of(plan: Plan) -> NoiseFact:
    return NoiseFact(plan, children(plan.value)[0])


@dataclass(frozen=True)
class Cell(Noise):
    """One term of a declared sequence, less its mean. `spread` may name its unknown variance."""

    source: Distributed
    spread: Plan | None = None

    @cached_property
    def mean(self) -> Term:
        return mean_of(self.source.law)

    @property
    def term(self) -> Term:
        return self.source.variable - self.mean

    @property
    def cells(self) -> list[Cell]:
        return [self]

    def facts(self, wanted: LawFact) -> list[Plan]:
        return [met(known(theorem)) for theorem in self.source.defining(wanted)]

    def centred(self) -> list[NoiseFact]:
        values = {"Y": self.source.variable, "mu": self.mean}
        return [valued(applied(closure.centring, x, **values)) for x in self.facts(LawFact.MEAN)]

    def end(self, side: int) -> list[NoiseFact]:
        head = "<=" if side > 0 else ">="
        ends = (fact for fact in self.facts(LawFact.SUPPORT) if fact.relation.head == head)
        moved = (algebra(call(head, self.term, x.value - self.mean), x) for x in ends)
        return [valued(restated(plan)) for plan in moved]

    def _in_range(self, lemma: Lemma, **values: Argument) -> Iterator[tuple[Plan, Term, Term]]:
        for mean, low, high in product(self.centred(), self.end(-1), self.end(1)):
            plans, a, b = (mean.plan, low.plan, high.plan), low.value, high.value
            yield applied(lemma, *plans, Y=self.term, a=a, b=b, **values).told(), a, b

    def variance(self) -> list[NoiseFact]:
        exact = [
            NoiseFact(algebra(VarianceAtMost(self.term, x.value), x.plan), x.value)
            for x in self.moment(2)
        ]
        return exact or self._variance_bounds()

    def _variance_bounds(self) -> list[NoiseFact]:
        by_range = [valued(plan) for plan, *_ in self._in_range(bounded.bounded_variance)]
        return by_range or [
            valued(applied(subgaussian.subgaussian_variance, x.plan, Y=self.term, v=x.value).told())
            for x in self.subgaussian()
        ]

    def moment(self, order: int) -> list[NoiseFact]:
        if order == 2 and self.spread:
            same = known(self.source.fact("common spread", distributions.same_spread, self.mean))
            named = chained(same, self.spread)
            exists = (bound.plan for bound in self._variance_bounds())
            return [valued(part(HasMean(self.term**2, named.value), x, named)) for x in exists]
        if order == 2:
            return list(map(valued, self.facts(LawFact.VARIANCE)))
        if not (self.source.record.raw_moment or self.source.record.outcomes):
            return []
        raw = met(known(self.source.fact("moments", distributions.central_moment, order)))
        tidy = restated(raw)
        return [valued(part(HasMean(self.term**order, tidy.value), raw, tidy))]

    def _memberships(self, kind: str, **values: Term) -> Iterator[NoiseFact]:
        law = self.source.law
        values |= dict(zip(LAWS[law.head].parameters, law.args, strict=True))
        for entry in named_laws.LIGHT_TAILS.get(law.head, ()):
            if entry.kind == kind:
                labels = (LawFact.MEAN, LawFact.MGF)
                facts = [known(x) for label in labels for x in self.source.defining(label)]
                plan = applied(entry.lemma, *facts, Y=self.source.variable, **values).told()
                own = {
                    entry.lemma.variables[x]: values[x]
                    for x in values.keys() & entry.lemma.variables
                }
                yield NoiseFact(plan, substitute(entry.value, own), substitute(entry.scale, own))

    def subgaussian(self) -> list[NoiseFact]:
        record = self.source.record
        if record.is_class and record.variance_proxy:
            proxy = as_term(record.variance_proxy(*self.source.law.args))
            return [NoiseFact(plan, proxy) for plan in self.facts(LawFact.DEFINITION)]
        by_range = self._in_range(bounded.hoeffding_lemma)
        hoeffding = (NoiseFact(plan, (b - a) ** 2 / 4) for plan, a, b in by_range)
        return list(self._memberships("subgaussian")) or list(hoeffding)

    def sub_gamma(self, side: int = 1) -> list[NoiseFact]:
        if side > 0:
            return list(self._memberships("above"))
        values = {"Y": self.source.variable, "mu": self.mean}
        return [
            x._replace(
                plan=applied(closure.sub_gamma_mirrored, x.plan, w=x.value, c=x.scale, **values)
            )
            for x in self._memberships("below")
        ]

    def cumulant(self, rate: Term, exact: bool) -> list[NoiseFact]:
        found = []
        for fact in self.source.defining(LawFact.MGF):
            mgf = at(known(fact), rate)
            exponent = simplified(logarithm(mgf.value) - rate * self.mean)
            values = {"Y": self.source.variable, "mu": self.mean, "m": mgf.value}
            plan = applied(closure.cumulant_centred, mgf, l=rate, c=exponent, **values)
            found.append(plan if exact else algebra(MgfAtMost(self.term, rate, exponent), plan))
        if not exact:
            found += [x.plan for x in self._memberships("cumulant", l=rate)]
            found += [at(x.plan, rate) for x in self.subgaussian()]
            found += [at(x.plan, rate) for x in self.sub_gamma()]
            found += [plan for plan, *_ in self._in_range(bounded.two_points_are_worst, l=rate)]
        return list(map(exponent_of, found))
