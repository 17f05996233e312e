"""What each martingale inequality would say of a probability or a width. None of it is proved."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.logic.trusted.linearity import linear_form
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import Max, P, exp, log, sqrt
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.syntax import E, is_fixed
from bounds.numerics.simplify import folded
from bounds.proofs import rates
from bounds.tactics.dependence import martingales, means, tails
from bounds.tactics.dependence.cases import cover
from bounds.tactics.dependence.search import Inquiry
from bounds.tactics.dependence.shapes import (
    count,
    counted,
    decay,
    events_in,
    gap,
    line,
    outermost,
    reduced,
)
from bounds.tactics.dependence.tails import Barrier
from bounds.terms import Symbol, Term, children, is_a, replace, symbols
from bounds.terms.errors import BoundsError

NO_SUM = "no bound applies: write the event as a sum of declared terms against a level"


class Offer(NamedTuple):
    name: str  # As a step of its proof gives its reason.
    value: Term
    needs: tuple[Term, ...] = ()  # What is to be positive, and may not be.


def _barrier(proof: Inquiry, event: Term) -> tuple[Barrier, int]:
    """The first side's, and the number of sides."""
    occasions, _ = cover(proof, event, sides=True)
    if (barrier := next(tails.barriers(proof, occasions[0]), None)) is None:
        raise BoundsError(NO_SUM)
    return barrier, len(occasions)


def _variance(barrier: Barrier) -> Term | None:
    """Of the whole sum, if the laws give it."""
    rounds = barrier.rounds
    if rounds.high is None:
        return None
    total = rounds.total(E(barrier.noise.term**2), rounds.high)
    facts = means.evaluations(barrier.proof, total >= 0, means.conditioned)
    value = linear_form(total)
    for fact in facts:
        mean, bound = children(fact.conclusion)
        value = linear_form(replace(value, {mean: bound}))
    return (
        reduced(value) if barrier.proof.model.claim.random_names.isdisjoint(value.names) else None
    )


def tail_bounds(claim: Claim) -> Iterator[Offer]:
    """For the probability on the left of the claim."""
    proof = Inquiry(model := ClaimModel(claim), effort=1.0)
    quantity = children(model.term(claim.goal))[0]
    if [P(event) for event in events_in(quantity)] != [quantity]:
        raise BoundsError("for random sequences, advice is on one probability: P(...)")
    barrier, sides = _barrier(proof, events_in(quantity)[0])
    level = barrier.lowest

    def offer(name: str, value: Term, *positive: Term) -> Offer:
        return Offer(
            name,
            reduced(value),
            tuple(x > 0 for x in positive if not proof.tried(proof.algebra, x > 0)),
        )

    if not barrier.varies(level):
        for wager in tails.wagers(barrier):
            bound = wager.bets[0].bound
            positive = (level, wager.variance, *([wager.scale] if bound.scales else []))
            yield offer(bound.name, sides * decay(wager.exponent(level)), *positive)
        if (variance := _variance(barrier)) is not None:
            yield offer("kolmogorov", variance / level**2, level)
    for chosen in barrier.bets if barrier.varies(level) else ():
        for start, slope in tails.lines(barrier) if chosen[0].bound.name == "subgaussian" else ():
            ratio = reduced(slope / martingales.total_variance(chosen))
            if is_fixed(ratio) and barrier.rounds.index not in symbols(ratio):
                yield offer(
                    "exponential-supermartingale",
                    sides * exp(reduced(-2 * start * ratio)),
                    start,
                    ratio,
                )


def widths(claim: Claim, name: str) -> Iterator[tuple[Term, Offer]]:
    """Values of the name, or of its entry at a time, at which the claim's event is rare enough."""
    proof = Inquiry(model := ClaimModel(claim), effort=1.0)
    goal = model.term(claim.goal)
    slack, events = gap(goal), events_in(goal)
    if slack is None or len(events) != 1 or not (own := line(slack, normal(P(events[0])))):
        raise BoundsError("this needs one probability against a level, as in P(...) <= 0.05")
    is_rare = bool(proof.evident(own[0] < 0))
    delta = reduced(own[1] / -own[0] if is_rare else 1 + own[1] / own[0])
    barrier, sides = _barrier(proof, events[0] if is_rare else ~events[0])
    unknown = outermost(
        barrier.level, lambda x: name in x.names and (isinstance(x, Symbol) or is_a(x, "at"))
    )
    if len(unknown) != 1 or not (own := line(barrier.level, unknown[0])):
        raise BoundsError(f"the level of the event is not linear in {name}")
    levels = _anytime if barrier.varies(unknown[0]) else _fixed
    for method, level in levels(barrier, sides, delta):
        yield unknown[0], Offer(method, folded((level - own[1]) / own[0]))


def _fixed(barrier: Barrier, sides: int, delta: Term) -> Iterator[tuple[str, Term]]:
    L = log(reduced(sides / delta))
    for wager in tails.wagers(barrier):
        bound, root = wager.bets[0].bound, sqrt(reduced(2 * wager.variance * L))
        if bound.shape is rates.SUBGAUSSIAN:
            yield bound.name, root
        elif bound.shape is rates.SUB_GAMMA:
            yield bound.name, root + reduced(wager.scale * L)
        elif bound.shape is rates.SUBEXPONENTIAL:
            yield bound.name, Max(root, reduced(2 * wager.scale * L))
    if (variance := _variance(barrier)) is not None:
        yield "kolmogorov", sqrt(reduced(variance / delta))


def _anytime(barrier: Barrier, sides: int, delta: Term) -> Iterator[tuple[str, Term]]:
    """The mixture's prior is worth one round."""
    rounds, end = barrier.rounds, barrier.total.end
    for chosen in (x for x in barrier.bets if x[0].bound.name == "subgaussian"):
        variance = martingales.total_variance(chosen)
        spent, k = counted(rounds.total(variance, end)), count(rounds.low, end)
        if is_fixed(variance) and rounds.index not in symbols(variance):
            yield (
                "method-of-mixtures",
                sqrt(reduced(variance * (k + 1)) * log(reduced((k + 1) / delta**2))),
            )
        else:
            yield "method-of-mixtures", sqrt((spent + 1) * log((spent + 1) / delta**2))
        looks = k * (k + 1) if rounds.high is None else count(rounds.low, rounds.high)
        yield "union bound", sqrt(reduced(2 * spent) * log(reduced(sides * looks / delta)))
