"""Bounds the probability that a sum of martingale differences crosses a barrier."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property

from bounds.logic.matching import parts
from bounds.logic.quantifiers import by_logic
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Max, P, exp, log
from bounds.logic.trusted.ring import expansion, normal
from bounds.logic.trusted.syntax import E, implies, is_fixed, substitute
from bounds.proofs import rates, second_moments, walks
from bounds.proofs.walks import Passage, Rounds
from bounds.tactics.dependence import martingales, means, products
from bounds.tactics.dependence.cases import Occasion, included
from bounds.tactics.dependence.martingales import Bet, Differences, RunningSum
from bounds.tactics.dependence.ranges import Ceilings, is_random
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import (
    added,
    count,
    counted,
    decay,
    gap,
    outermost,
    product,
    reduced,
    split,
)
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Symbol,
    Term,
    children,
    conjuncts,
    heads,
    is_a,
    subterms,
    symbols,
)
from bounds.terms import replace as replaced
from bounds.terms.errors import Refused


@dataclass(frozen=True)
class Barrier:
    """On the occasion, the differences up to the sum's end add up to at least `level`."""

    proof: ModelProof
    occasion: Occasion
    total: RunningSum

    @cached_property
    def rounds(self) -> Rounds:
        return self.occasion.rounds(self.proof, self.total.index, self.total.low, self.total.end)

    @cached_property
    def noise(self) -> Differences:
        return martingales.differences(self.proof, self.total.summand, self.total.index)

    @cached_property
    def level(self) -> Term:
        level = counted(-self.total.rest - self.rounds.total(self.noise.drift, self.total.end))
        formulas = [*self.occasion.formulas, *(fact.conclusion for fact in self.proof.facts)]
        equations = (children(normal(x)) for x in formulas if is_a(x, "="))
        return reduced(
            replaced(level, {left: right for left, right in equations if is_a(left, "sum")})
        )

    @cached_property
    def lowest(self) -> Term:
        """The level, with what is random in it at its least if that is known."""
        least = Ceilings(self.proof, also=self.occasion.formulas).high(-self.level)
        return self.level if least is None or is_fixed(self.level) else reduced(-least)

    def varies(self, term: Term) -> bool:
        return self.occasion.varies(term)

    def in_a_round(self) -> AbstractContextManager[None]:
        return self.proof.assuming(self.rounds.holds(self.rounds.index, self.rounds.low))

    @cached_property
    def bets(self) -> list[list[Bet]]:
        with self.in_a_round():
            return self.proof.tried(list, martingales.bets(self.proof, self.noise)) or []

    def within(
        self, passage: Passage, *occasions: Occasion, by: Sequence[Theorem] = ()
    ) -> list[Theorem]:
        """Each occasion implies the passage."""
        return [
            x.passes(self.proof, passage, self.total.end, *by) for x in occasions or [self.occasion]
        ]


BothSides = Callable[[Barrier, Sequence[Occasion], Term, Term], Theorem]


def barriers(proof: ModelProof, occasion: Occasion) -> Iterator[Barrier]:
    for formula in occasion.formulas:
        if (term := gap(formula)) is not None:
            total = proof.tried(martingales.running_sum, proof, term, occasion.body)
            if total and not occasion.varies(total.low):
                found = Barrier(proof, occasion, total)
                if proof.tried(lambda: found.level) is not None:  # noqa: B023
                    yield found


def exponents(proof: ModelProof, event: Term, bound: Term) -> Iterator[tuple[Term, Theorem]]:
    """Each L that suggests itself, with the fact that `exp(-L)` is within the bound."""
    found: list[Term] = []
    for c, factors in split(bound, lambda x: is_a(x, "exp")):
        if len(factors) == 1 and is_a(power := product(factors), "exp"):
            found.append(normal(-children(power)[0] - (ZERO if c == ONE else log(c))))
    logs = (x for x in parts(event) if is_a(x, "log") and is_fixed(x))
    found += [x for x in logs if symbols(bound) <= symbols(x)]
    for L in dict.fromkeys([*found, -log(reduced(bound))]):
        if L not in found and found and any(is_a(x, "exp") for x in subterms(bound)):
            return
        if small := proof.tried(_decays, proof, L, bound):
            yield L, small


def _decays(proof: ModelProof, L: Term, bound: Term) -> Theorem:
    match L:
        case Apply("log", (y,)):
            known = rates.inverse_of_log(x=y).apply(proof)
        case Apply("neg", (Apply("log", (y,)),)):
            known = rates.inverse_of_minus_log(x=y).apply(proof)
        case _:
            return proof.algebra(exp(-L) <= bound)
    return proof.algebra(exp(-L) <= bound, known)


@dataclass(frozen=True)
class Wager:
    """Bets whose variances add up to at most `variance` on the occasion, it is hoped."""

    bets: list[Bet]
    scale: Term
    variance: Term

    def values(self, level: Term) -> dict[str, Term]:
        ratio = ZERO if self.variance == ZERO else reduced(self.scale * level / self.variance)
        return {"c": self.scale, "v": self.variance, "x": level, "r": ratio}

    def exponent(self, level: Term) -> Term:
        values = {Symbol(name): x for name, x in self.values(level).items()}
        return substitute(self.bets[0].bound.shape.exponent, values)


def wagers(barrier: Barrier, L: Term | None = None) -> Iterator[Wager]:
    """For a subgaussian tail that is to be `exp(-L)`, also the most variance that would do."""
    for chosen in barrier.bets:
        with barrier.in_a_round():
            scale = barrier.proof.tried(
                martingales.scale_for, barrier.proof, chosen, barrier.rounds
            )
            relaxed = _relaxed(barrier.proof, barrier.rounds, chosen)
        if scale is None:
            continue
        totals: dict[Term, list[Bet]] = {}
        for bets in relaxed:
            for total in _totals(barrier, martingales.total_variance(bets)):
                totals.setdefault(total, bets)
        if L is not None and chosen[0].bound.shape is rates.SUBGAUSSIAN:
            totals.setdefault(reduced(barrier.level**2 / (2 * L)), chosen)
        yield from (Wager(x, scale, v) for v, x in totals.items() if not barrier.varies(v))


def _relaxed(proof: ModelProof, rounds: Rounds, chosen: list[Bet]) -> list[list[Bet]]:
    """With the variances as they are, fixed, without what they subtract, and constant."""

    def is_timed(term: Term) -> bool:
        return is_random(term) or rounds.index in symbols(term)

    def gross(variance: Term) -> Term | None:
        kept = added([product(factors, c) for factors, c in expansion(variance).items() if c > 0])
        return (
            normal(kept) if normal(kept) != variance and proof.evident(variance <= kept) else None
        )

    found = [chosen]
    for relax in (Ceilings(proof).high, gross, Ceilings(proof, is_timed).high):
        variances = [relax(bet.variance) for bet in chosen]
        found.append(
            [
                x if u is None else replace(x, variance=u)
                for x, u in zip(chosen, variances, strict=True)
            ]
        )
    return [x for place, x in enumerate(found) if x not in found[:place]]


def _totals(barrier: Barrier, variance: Term) -> Iterator[Term]:
    rounds, occasion = barrier.rounds, barrier.occasion
    spent = counted(rounds.total(variance, barrier.total.end))
    if is_fixed(variance) and rounds.high is not None:
        yield (spent := counted(rounds.total(variance, rounds.high)))
    bound = Ceilings(barrier.proof, lambda x: occasion.varies(x) or _has_sum(x), occasion.formulas)
    if (stated := bound.high(spent)) is not None and not occasion.varies(stated):
        yield counted(stated)


def _has_sum(term: Term) -> bool:
    return any(isinstance(part, Binder) for part in subterms(term))


def estimates(barrier: Barrier) -> Iterator[tuple[str, Term]]:
    """What each bound on the cumulants would give."""
    if not barrier.varies(barrier.level):
        for wager in wagers(barrier):
            yield wager.bets[0].bound.name, decay(wager.exponent(barrier.level))


def by_best_rate(barrier: Barrier, bound: Term) -> Theorem:
    """For a fixed level. Hoeffding, Azuma, Bernstein, Bennett and Freedman all come this way."""
    proof, level = barrier.proof, barrier.lowest
    if barrier.varies(level):
        raise Refused(f"{level} is not fixed")

    def by(wager: Wager, L: Term, small: Theorem | None) -> Theorem:
        steps = martingales.martingale(barrier.rounds, barrier.noise, wager.bets, wager.scale)
        values = wager.values(level)
        enough = [proof.algebra(x) for x in conjuncts(steps.shape.suffices(L=L, **values))]
        small = small or proof.algebra(exp(-L) <= bound)
        passage = steps.reaching(level, wager.variance)
        inside = barrier.within(passage)
        tail = steps.tail(proof, level, wager.variance, L, *enough, r=values["r"])
        return _concluded(proof, barrier.occasion.event, bound, passage, inside, tail, small)

    def choices() -> Iterator[tuple[Wager, Term, Theorem | None]]:
        for L, small in exponents(proof, barrier.occasion.body, bound):
            yield from ((wager, L, small) for wager in wagers(barrier, L))
        yield from ((wager, wager.exponent(level), None) for wager in wagers(barrier))

    return proof.first(lambda choice: by(*choice), choices())


def _concluded(
    proof: ModelProof,
    event: Term,
    bound: Term,
    passage: Passage,
    inside: list[Theorem],
    *facts: Theorem,
) -> Theorem:
    smaller = included(proof, by_logic(implies(event, passage.event), *inside))
    return proof.algebra(P(event) <= bound, smaller, *facts)


def by_one_rate(barrier: Barrier, bound: Term) -> Theorem:
    """For a level that grows in step with the variance."""
    proof, rounds = barrier.proof, barrier.rounds

    def by(start: Term, slope: Term, L: Term, small: Theorem) -> Theorem:
        rate, summand = reduced(L / start), barrier.noise.term - slope
        passage = Passage(rounds, rounds.total(rate * summand, rounds.index) >= L)
        fair = rounds.each(proof, lambda: martingales.fair_exponent(proof, rounds, summand, rate))
        inside = barrier.within(passage)
        tail = passage.bounded(
            proof, rounds.lemmas.exponential, fair, Z=rounds.table(rate * summand), a=L
        )
        return _concluded(proof, barrier.occasion.event, bound, passage, inside, tail, small)

    straight = [*lines(barrier)]
    levels = exponents(proof, barrier.occasion.body, bound) if straight else ()
    return proof.first(lambda choice: by(*choice), ((*x, *L) for L in levels for x in straight))


def lines(barrier: Barrier) -> Iterator[tuple[Term, Term]]:
    """The level as a fixed start, and what each round adds to it."""
    total, start, slopes = barrier.total, [], []
    for c, factors in split(
        barrier.level, lambda x: barrier.varies(x) or _has_sum(x) or x == total.end
    ):
        part = product(factors)
        if (
            isinstance(part, Binder)
            and part.head == "sum"
            and part.limits == (normal(total.low), normal(total.end))
        ):
            slopes.append(c * part.at(total.index))
        elif (
            factors
            and not barrier.varies(offset := normal(part - count(total.low, total.end)))
            and not _has_sum(part)
        ):
            slopes.append(c)
            start.append(c * offset)
        elif barrier.varies(part):
            return
        else:
            start.append(c * part)
    first, slope = normal(added(start)), normal(added(slopes))
    if slopes and first != ZERO:
        yield first, slope
    for index, low, _ in barrier.occasion.indices:
        if slopes and index == total.end and is_fixed(slope) and total.index not in symbols(slope):
            waited = count(total.low, low)  # The tangent to the parabola at the first time.
            yield reduced((first + slope * waited) / 2), reduced((first / waited + slope) / 2)


def by_mixture(
    barrier: Barrier, occasions: Sequence[Occasion], event: Term, bound: Term
) -> Theorem:
    """For a level that grows as the root of the variance and of its logarithm, on either side."""
    proof, rounds, end = barrier.proof, barrier.rounds, barrier.total.end
    logs = [x for x in parts(barrier.level) if is_a(x, "log") and barrier.varies(x)]
    chosen = [x[0] for x in barrier.bets if len(x) == 1 and x[0].bound.name == "subgaussian"]
    if not (logs and chosen):
        raise Refused("no mixture is in sight")
    bet = chosen[0]

    def by(variance: Term, rho: Term, L: Term, small: Theorem) -> Theorem:
        passage = walks.mixture(rounds, bet.step.term, variance, rho, L)
        S, V = (rounds.total(term, end) for term in (bet.step.term, variance))
        outside = rates.outside_the_mixture(S=S, V=V, rho=rho, L=L).apply(proof)
        condition = children(outside.conclusion)[0]
        inside = [x.passes(proof, passage, end, outside, instead=condition) for x in occasions]
        tail = walks.mixture_bound(proof, rounds, bet.step, bet.bound, variance, rho, L)
        return _concluded(proof, event, bound, passage, inside, tail, small)

    priors = []
    with barrier.in_a_round():
        choices = _relaxed(proof, rounds, [bet])
    for relaxed in choices:
        spent = counted(rounds.total(relaxed[0].variance, end))
        priors += [(relaxed[0].variance, rho) for rho in _priors(barrier, spent, logs)]
    levels = exponents(proof, barrier.occasion.body, bound) if priors else ()
    return proof.first(lambda choice: by(*choice), ((*x, *L) for L in levels for x in priors))


def _priors(barrier: Barrier, spent: Term, logs: Sequence[Term]) -> list[Term]:
    """Each rho such that a multiple of `spent + rho` stands under a logarithm."""
    found = []
    for part in (x for term in logs for x in parts(term) if is_a(x, "+")):
        pieces = {
            bool(factors): c * product(factors)
            for c, factors in split(counted(part), barrier.varies)
        }
        if len(pieces) == 2 and not barrier.varies(
            rho := reduced(pieces[False] * spent / pieces[True])
        ):
            found.append(rho)
    return list(dict.fromkeys(found))


def by_variance(
    barrier: Barrier, occasions: Sequence[Occasion], event: Term, bound: Term
) -> Theorem:
    """Kolmogorov's inequality, for either side."""
    proof, rounds, end, level = barrier.proof, barrier.rounds, barrier.total.end, barrier.level
    (step, *others), t = barrier.noise.steps, rounds.index
    if others or rounds.high is None or not is_fixed(level) or "log" in heads(level):
        raise Refused("Kolmogorov's inequality is for one sequence, to a horizon")
    for index, low, _ in barrier.occasion.indices:
        level = substitute(level, {index: Max(t, low)}) if index == end else level
    weight = 1 / level**2
    passage = Passage(rounds, weight * rounds.total(step.term, t) ** 2 >= 1)
    small = proof.show(rounds.total(weight * E(step.term**2), rounds.high) <= bound)
    inside = [x.passes(proof, passage, end) for x in occasions]
    steps = rounds.each(proof, lambda: means.difference(proof, step))
    tables = {"Y": rounds.table(step.term), "c": rounds.table(weight)}
    tail = passage.bounded(proof, second_moments.kolmogorov, steps, **tables)
    return _concluded(proof, event, bound, passage, inside, tail, small)


def by_ville(proof: ModelProof, occasion: Occasion, bound: Term) -> Theorem:
    """For a product of fair factors."""

    def by(fortune: Term) -> Theorem:
        assert isinstance(fortune, Binder)
        t = proof.fresh("t", occasion.body)
        rounds = occasion.rounds(proof, t, *fortune.limits)
        level, so_far = reduced(1 / bound), fortune.between(rounds.low, t)
        passage = Passage(rounds, so_far >= level)
        inside = [occasion.passes(proof, passage, fortune.limits[1])]
        fair = rounds.each(proof, lambda: products.fair_factor(proof, rounds, fortune.at(t)))
        steps = products.recursion(rounds, so_far)
        tail = passage.bounded(
            proof, rounds.lemmas.ville, fair, *steps, M=rounds.table(so_far), L=fortune.at, a=level
        )
        return _concluded(proof, occasion.event, bound, passage, inside, tail)

    return proof.first(by, outermost(occasion.body, lambda x: is_a(x, "prod") and is_random(x)))
