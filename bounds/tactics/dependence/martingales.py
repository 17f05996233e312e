"""Reads a term as a sum of martingale differences, and finds fair bets on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from bounds.logic.linear import linear_in
from bounds.logic.proof import Proof
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import PAST, Greatest, Sum, sqrt
from bounds.logic.trusted.ring import expansion, normal
from bounds.logic.trusted.syntax import is_fixed
from bounds.proofs import increments, rates, supermartingales
from bounds.proofs.increments import Cumulant, Increment
from bounds.proofs.walks import Martingale, Rounds
from bounds.tactics.dependence import cells
from bounds.tactics.dependence.ranges import Ceilings
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import added, counted, line, product, reduced
from bounds.terms import ONE, ZERO, Binder, Symbol, Term, all_of, children, symbols
from bounds.terms.errors import Refused


@dataclass(frozen=True)
class RunningSum:
    """A term is a positive multiple of `rest` plus the summands from `low` to `end`."""

    index: Symbol
    low: Term
    end: Term
    summand: Term
    rest: Term


def running_sum(proof: ModelProof, term: Term, *others: Term, exactly: bool = False) -> RunningSum:
    """With `exactly`, the multiple is 1."""
    t = proof.fresh("t", term, *others)

    def is_noisy(part: Term) -> bool:
        if not (isinstance(part, Binder) and part.head == "sum") or is_series(part):
            return False
        return any(children(cell)[1] == t for cell in cells.cells(proof, part.at(t)))

    found = linear_in(term, is_noisy)
    if not found.terms:
        found = linear_in(term, lambda part: cells.is_cell(proof, part))
        found = found.mapped(lambda x: Sum(x.rebuilt((x.args[0], t)), t, x.args[1], x.args[1]))  # type: ignore[attr-defined]
    sums = [(c, total) for c, total in found.terms if isinstance(total, Binder)]
    sums = _window(sums) or sums
    if len({tuple(map(normal, total.limits)) for _, total in sums}) != 1:
        raise Refused(f"{term} is not one sum of random terms")
    scale = ONE if exactly else _size(proof, sums[0][0])
    summand = added([reduced(c / scale) * total.at(t) for c, total in sums])
    low, high = sums[0][1].limits
    return RunningSum(t, low, high, summand, reduced(found.constant / scale))


def _window(sums: list[tuple[Term, Binder]]) -> list[tuple[Term, Binder]]:
    """A sum less the same to an earlier end, as the terms between."""
    match sums:
        case [(c, long), (opposite, short)] if normal(c + opposite) == ZERO and long != short:
            if long.between(long.limits[0], short.limits[1]) == short:
                return [(c, long.between(short.limits[1] + 1, long.limits[1]))]
    return []


def _size(proof: ModelProof, coefficient: Term) -> Term:
    """A coefficient that is not fixed is taken to have the sign that it is written with."""
    sign = Ceilings(proof).sign(normal(coefficient))
    if (
        not sign
        and is_fixed(coefficient)
        and not any(x.sort == "Int" for x in symbols(coefficient))
    ):
        return ONE
    sign = sign or (1 if min(expansion(coefficient).values()) > 0 else -1)
    return normal(sign * coefficient)


@dataclass(frozen=True)
class Differences:
    """A summand as `drift` plus increments. Those that may be tied to each other come first."""

    steps: tuple[Increment, ...]
    drift: Term

    @property
    def term(self) -> Term:
        return added([step.term for step in self.steps])


def differences(proof: ModelProof, summand: Term, time: Symbol) -> Differences:
    now = [x for x in cells.cells(proof, normal(summand)) if children(x)[1] == time]
    steps: list[Increment] = []
    for cell in sorted(now, key=cells.is_independent):
        if (found := line(summand, cell)) is None:
            raise Refused(f"{summand} is not linear in {cell}")
        last = bool(steps) and cells.is_independent(cell)
        steps.append(cells.increment(proof, cell, found[0], last=last))
    if not steps:
        raise Refused(f"{summand} has no random term")
    return Differences(tuple(steps), normal(summand - added([step.term for step in steps])))


@dataclass(frozen=True)
class Bet:
    """A bound on one increment's cumulant. One that is tied to others gets a share of the stake."""

    step: Increment
    bound: Cumulant
    share: Term
    variance: Term

    def exponent(self, rate: Term, scale: Term) -> Term:
        return rate * self.step.term - self.bound.shape.psi(rate, scale) * self.variance

    @property
    def scales(self) -> list[Term]:
        return [normal(self.step.at(scale)) for scale in self.bound.scales]


def bets(proof: ModelProof, found: Differences) -> Iterator[list[Bet]]:
    """One for each increment, all with one shape of tail. The time must be in its range."""
    options = []
    for step, share in zip(found.steps, _shares(found.steps), strict=True):
        step = step if share == ONE else step._replace(weight=normal(step.weight / share))
        own = []
        for bound in increments.cumulants(step.general_law):
            signs = (x for x in bound.conditions if symbols(x).isdisjoint((rates.l, rates.c)))
            if proof.evident(step.at(all_of(signs))):
                own.append(Bet(step, bound, share, normal(reduced(step.at(bound.variance)))))
        options.append(own)
    for first in options[0]:
        alike = ([x for x in own if x.bound.shape is first.bound.shape] for own in options[1:])
        if all(others := list(alike)):
            yield [first, *(own[0] for own in others)]


def _shares(steps: Sequence[Increment]) -> list[Term]:
    """In proportion to their deviations."""
    tied = [step for step in steps if not cells.is_independent(step.cell)]
    if len(tied) < 2:
        return [ONE] * len(steps)
    bounds = [increments.cumulants(step.general_law) for step in tied]
    if not all(bounds):
        raise Refused("a term has no exponential moment")
    sizes = [normal(step.at(own[0].variance)) for step, own in zip(tied, bounds, strict=True)]
    roots = [ONE if len(set(sizes)) == 1 else reduced(sqrt(size)) for size in sizes]
    return [*(reduced(root / added(roots)) for root in roots), *[ONE] * (len(steps) - len(tied))]


def total_variance(chosen: Sequence[Bet]) -> Term:
    return normal(added([bet.share * bet.variance for bet in chosen]))


def mean_and_proxy(proof: ModelProof, term: Term, *others: Term) -> tuple[Term, Term]:
    """Of a subgaussian sum. Both may be random."""
    total = running_sum(proof, term, *others, exactly=True)
    rounds, found = (
        Rounds(total.index, total.low, total.end),
        differences(proof, total.summand, total.index),
    )
    with proof.assuming(rounds.holds(total.index, total.low)):
        chosen = next((x for x in bets(proof, found) if x[0].bound.name == "subgaussian"), None)
    if chosen is None:
        raise Refused(f"{term} is not subgaussian")
    drift, variance = (
        counted(rounds.total(x, total.end)) for x in (found.drift, total_variance(chosen))
    )
    return total.rest + drift, variance


def scale_for(proof: ModelProof, chosen: Sequence[Bet], rounds: Rounds) -> Term:
    """A fixed bound on the scales of all rounds. The time must be in its range."""
    t, scales = rounds.index, [scale for bet in chosen for scale in bet.scales]
    ranges = Ceilings(proof, lambda x: not is_fixed(x) or t in symbols(x))
    ends = [end for end in map(ranges.high, scales) if end is not None]
    if not scales or (
        ends and all(proof.evident(x <= reduce(ranges.larger, ends)) for x in scales)
    ):
        return reduce(ranges.larger, ends or [ZERO])
    ends = [end for end in map(Ceilings(proof).high, scales) if end is not None]
    if rounds.high is None or len(ends) < len(scales):
        raise Refused("the terms have no common scale")
    end = reduce(ranges.larger, ends)
    ((factors, c),) = expansion(end).items() if len(expansion(end)) == 1 else [(None, 1)]
    return c * Greatest(end if factors is None else product(factors), t, rounds.low, rounds.high)


def martingale(
    rounds: Rounds, found: Differences, chosen: Sequence[Bet], scale: Term
) -> Martingale:
    shape, variance, past = chosen[0].bound.shape, total_variance(chosen), PAST(rounds.index)

    def fair(proof: Proof, rate: Term) -> Theorem:
        def alone(bet: Bet) -> Theorem:
            lemma = increments.fair_factor(bet.bound)
            return bet.step.fair(proof, lemma, l=rate, c=scale, u=bet.variance)

        first, *others = chosen
        U, shown, stake = first.exponent(rate, scale), alone(first), first.share
        for bet in others:
            V, both = bet.exponent(rate, scale), [shown, alone(bet)]
            if bet.share == ONE:
                joined = supermartingales.one_after_another(
                    U=U, V=V, Q=U + V, G=past, R=bet.step.past
                )
                U += V
            else:
                theta, stake = reduced(stake / (stake + bet.share)), stake + bet.share
                Q = theta * U + (1 - theta) * V
                joined, U = supermartingales.stake_shared(U=U, V=V, Q=Q, G=past, theta=theta), Q
            shown = proof.note(joined.apply(proof, both), joined.name)
        wanted = rate * found.term - shape.psi(rate, scale) * variance
        return weakened(proof, shown, U, wanted, past)

    return Martingale(rounds, found.term, variance, shape, scale, fair)


def weakened(
    proof: Proof, fair: Theorem, known: Term, wanted: Term, past: Term, *by: Theorem
) -> Theorem:
    if known == wanted:
        return fair
    return supermartingales.smaller_exponent(U=known, Q=wanted, G=past).apply(proof, [fair, *by])


def fair_exponent(proof: ModelProof, rounds: Rounds, summand: Term, rate: Term) -> Theorem:
    """`exp(rate*summand)` is a fair factor, since its drift pays for its noise."""
    found = differences(proof, summand, rounds.index)

    def by(chosen: list[Bet]) -> Theorem:
        scale = scale_for(proof, chosen, rounds)
        steps = martingale(rounds, found, chosen, scale)
        allowed = proof.show(steps.allows(rate))
        cost = steps.psi(rate) * steps.variance
        paid = proof.algebra(cost <= -rate * found.drift, allowed, *_hints(proof, steps, rate))
        known = rate * steps.step - cost
        return weakened(
            proof, steps.fair(proof, rate), known, rate * summand, PAST(rounds.index), paid
        )

    return proof.first(by, bets(proof, found))


def _hints(proof: ModelProof, steps: Martingale, rate: Term) -> list[Theorem]:
    if steps.shape is not rates.SUB_POISSON:
        return []
    hint = proof.tried(rates.poisson_below_parabola(l=rate, c=steps.scale).apply, proof)
    return [hint] if hint else []
