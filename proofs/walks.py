"""The sums of a martingale's steps, and how likely they are ever to cross a boundary."""

from collections.abc import Callable
from dataclasses import dataclass

from bounds.logic.lemmas import Argument, Instance
from bounds.logic.quantifiers import by_logic, for_all
from bounds.logic.trusted import kernel
from bounds.logic.trusted.notation import PAST
from bounds.logic.trusted.syntax import substitute, unused
from bounds.logic.writing import *
from bounds.terms import Binder, Symbol, symbols
from bounds.terms.errors import Refused

from . import rates, supermartingales
from .events import at_most_certain
from .increments import Cumulant, Increment, fair_factor, fair_mixture
from .supermartingales import mixed


@dataclass(frozen=True)
class Rounds:
    """The times from `low` to `high`, or for ever. Terms at a time are written at `index`."""

    index: Symbol
    low: Term
    high: Term | None

    @property
    def last(self) -> Term:
        if self.high is None:
            raise Refused("the rounds have no end")
        return self.high

    def holds(self, time: Term, start: Term) -> Term:
        return time >= start if self.high is None else within(time, start, self.high)

    def each(self, proof: Proof, derive: Callable[[], Theorem]) -> Theorem:
        return for_all(proof, self.index, self.holds(self.index, self.low), derive)

    def table(self, term: Term) -> Callable[[Term], Term]:
        return lambda time: substitute(term, {self.index: time})

    def total(self, term: Term, end: Term) -> Binder:
        return Sum(term, self.index, self.low, end)

    @property
    def lemmas(self) -> supermartingales.Maximal:
        return supermartingales.FOR_EVER if self.high is None else supermartingales.UP_TO_N


@dataclass(frozen=True)
class Passage:
    """The event that at some time the condition holds. It is written at the rounds' index."""

    rounds: Rounds
    condition: Term

    def at(self, time: Term) -> Term:
        timely = self.rounds.holds(time, self.rounds.low - 1)
        return timely & self.rounds.table(self.condition)(time)

    @property
    def never(self) -> Binder:
        return ForAll(self.rounds.index, ~self.at(self.rounds.index))

    @property
    def event(self) -> Term:
        return ~self.never

    def includes(self, premise: Theorem, time: Term) -> Theorem:
        """From `q -> at(time)` conclude `q -> event`."""
        condition = premise.conclusion.args[0]  # type: ignore[attr-defined]
        return by_logic(
            implies(condition, self.event), premise, kernel.specialize(self.never, time)
        )

    def bounded(self, proof: Proof, lemma: Lemma, *by: Reason, **values: Argument) -> Theorem:
        """By one of the lemmas of its rounds."""
        rounds = self.rounds
        horizon = {} if rounds.high is None else {"n": rounds.high}
        instance = lemma(C=lambda k: ~self.at(k), F=PAST, low=rounds.low, **horizon, **values)
        return proof.note(instance.apply(proof, by), lemma.name)


@dataclass(frozen=True)
class Martingale:
    """At each allowed rate l, `fair` shows that `exp(l*step - psi(l)*variance)` is fair."""

    rounds: Rounds
    step: Term
    variance: Term
    shape: rates.TailShape
    scale: Term
    fair: Callable[[Proof, Term], Theorem]

    def psi(self, rate: Term) -> Term:
        return self.shape.psi(rate, self.scale)

    def allows(self, rate: Term) -> Term:
        return substitute(self.shape.allowed, {rates.l: rate, rates.c: self.scale})

    def reaching(self, x: Term, v: Term) -> Passage:
        """The sum is at least x while the variance is at most v."""
        total, time = self.rounds.total, self.rounds.index
        return Passage(
            self.rounds, (total(self.step, time) >= x) & (total(self.variance, time) <= v)
        )

    def tail(self, proof: Proof, x: Term, v: Term, L: Term, *by: Reason, **more: Term) -> Theorem:
        """`P(reaching(x, v)) <= exp(-L)`, by the best rate."""
        crossing, rounds = self.reaching(x, v), self.rounds
        stated = all_of(
            [crossing.event, L > 0, self.scale > 0, *(x.conclusion for x in proof.assumed)]
        )
        rate = unused(Symbol("lambda"), symbols(stated))

        def at_one_rate() -> Theorem:
            fair = rounds.each(proof, lambda: self.fair(proof, rate))
            tables = {"Y": rounds.table(self.step), "u": rounds.table(self.variance)}
            sign = _with(self.shape.sign, l=rate, c=self.scale).apply(proof, by)
            values = {"l": rate, "psi": self.psi(rate), "x": x, "v": v}
            return crossing.bounded(proof, rounds.lemmas.chernoff, fair, sign, **tables, **values)

        each_rate = for_all(proof, rate, self.allows(rate), at_one_rate)
        p, best = P(crossing.event), self.shape.best
        certain = at_most_certain(A=crossing.event).apply(proof)
        bound = _with(best, p=p, x=x, v=v, L=L, c=self.scale, **more).apply(
            proof, [each_rate, certain, *by]
        )
        return proof.note(bound, best.name)


def _with(lemma: Lemma, **values: Term) -> Instance:
    return lemma(**{name: value for name, value in values.items() if name in lemma.variables})


def walk(
    rounds: Rounds, step: Increment, bound: Cumulant, variance: Term, scale: Term, *by: Reason
) -> Martingale:
    """Of one increment, by a bound on its cumulant. The reasons are for that bound's conditions."""

    def fair(proof: Proof, rate: Term) -> Theorem:
        return step.fair(proof, fair_factor(bound), *by, l=rate, c=scale, u=variance)

    return Martingale(rounds, step.term, variance, bound.shape, scale, fair)


def mixture(rounds: Rounds, step: Term, variance: Term, rho: Term, L: Term) -> Passage:
    """The Gaussian mixture of the exponential supermartingales reaches `exp(L)`."""
    sums = (rounds.total(term, rounds.index) for term in (step, variance))
    return Passage(rounds, mixed(next(sums), next(sums) + rho) - mixed(Number(0), rho) >= L)


def mixture_bound(
    proof: Proof,
    rounds: Rounds,
    step: Increment,
    bound: Cumulant,
    variance: Term,
    rho: Term,
    L: Term,
    *by: Reason,
) -> Theorem:
    """That is at most `exp(-L)` likely, if the step is subgaussian with this variance."""
    before, spent = (rounds.total(term, rounds.index - 1) for term in (step.term, variance))

    def fair() -> Theorem:
        positive = proof.show(spent >= 0, [termwise(*by)])
        return step.fair(
            proof, fair_mixture(bound), positive, *by, u=variance, s=before, v=spent + rho
        )

    tables = {"Y": rounds.table(step.term), "u": rounds.table(variance)}
    crossing = mixture(rounds, step.term, variance, rho, L)
    return crossing.bounded(
        proof, rounds.lemmas.mixture, rounds.each(proof, fair), rho=rho, a=L, **tables
    )
