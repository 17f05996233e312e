"""Upper bounds on the tail of a linear combination: each of the library's, and Chernoff's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from bounds.algebra.refutation.roots import roots
from bounds.language.calculus import derivative
from bounds.language.domains import conditions
from bounds.logic.failures import Unproved
from bounds.logic.lemmas import Lemma
from bounds.logic.trusted.syntax import implies
from bounds.numerics.simplify import simplified
from bounds.proofs import chernoff, closure, events, tails
from bounds.tactics.combinations import IndependentSum, Scaled
from bounds.tactics.context import for_floats
from bounds.tactics.noise import Noise, NoiseFact
from bounds.tactics.plans import Plan, algebra, applied, need, part
from bounds.tactics.polynomials import quotient
from bounds.tactics.rewriting import chained, restated
from bounds.terms import ONE, Apply, Number, Sort, Term, equal

if TYPE_CHECKING:
    from bounds.tactics.planner import Planner

# What a tail bound may assume of each term: its symbol for the value, and how that is found.
_TRAITS: dict[Term, tuple[str, Callable[[Noise], list[NoiseFact]]]] = {
    tails.centred: ("mean", lambda noise: noise.centred()),
    tails.low: ("a", lambda noise: noise.end(-1)),
    tails.high: ("b", lambda noise: noise.end(1)),
    tails.variance: ("v", lambda noise: noise.variance()),
    tails.subgaussian: ("s", lambda noise: noise.subgaussian()),
    tails.sub_gamma: ("w", lambda noise: noise.sub_gamma()),
}


class Tail(NamedTuple):
    """The event is that `noise` reaches or passes `level`: by logic, from `facts`."""

    noise: Noise
    level: Term
    facts: list[Plan]


def is_affine(planner: Planner, variable: Term) -> bool:
    try:
        planner.variables.affine(variable)
    except Unproved:
        return False
    return True


def tail_of(planner: Planner, event: Apply) -> Tail:
    variables = planner.variables
    left, right = event.args if ">" in event.head else event.args[::-1]
    parts, mean, facts = variables.affine(left - right)
    (factor, block), *others = parts
    if not others and (sign := variables.context.sign(factor)):
        size, noise = simplified(sign * factor), block
        if sign < 0 and isinstance(block, IndependentSum):
            noise = IndependentSum(
                Scaled(Number(-1), block.inner, variables.context), block.index, block.count
            )
            facts = [*facts, block.by(closure.common_factor, c=-1)]
        elif sign < 0:
            noise = Scaled(Number(-1), block, variables.context)
    else:
        size, noise = ONE, variables.combined(parts)
    level = quotient(-mean, size)
    same = algebra(equal(left - right, size * (noise.term - level)), *facts)
    rescaled = applied(events.rescaled, same, x=left, y=right, c=size, Y=noise.term, t=level)
    return Tail(noise, level, [rescaled])


def bounds(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    assert isinstance(event, Apply)
    if side < 0:
        return
    noise, level, facts = tail_of(planner, event)
    for end in noise.end(1):
        past = need(level > end.value if "=" in event.head else level >= end.value)
        yield applied(events.impossible, end.plan, past, *facts, A=event).told("its range")
    if not side:
        return
    series = (
        noise
        if isinstance(noise, IndependentSum)
        else IndependentSum(noise, planner.variables.fresh("i", Sort.INT), ONE)
    )
    if series is not noise:
        facts = [*facts, applied(closure.one_term, Y=noise.term)]
    reached = series.term >= level
    included = applied(
        events.included, algebra(implies(event, reached), *facts), A=event, B=reached
    )
    lemmas = tails.TAIL_BOUNDS if planner.is_thorough else tails.PLAIN_TAIL_BOUNDS
    by_rate = _by_chernoff(planner, series, level) if planner.is_thorough else ()
    for bound in (*_from_library(lemmas, series, level), *by_rate):
        assert bound.lemma
        yield restated(chained(included, bound)).citing(bound.lemma).credited()


@cache
def _asked_by(lemma: Lemma) -> list[Term]:
    return [trait for trait in _TRAITS if tails.terms(trait)[-1] in lemma.given]


def _from_library(lemmas: Iterable[Lemma], series: IndependentSum, level: Term) -> Iterator[Plan]:
    known = cache(lambda trait: _TRAITS[trait][1](series.inner))
    for lemma in lemmas:
        asked = _asked_by(lemma)
        for chosen in product(*map(known, asked)):
            values = {_TRAITS[trait][0]: x.value for trait, x in zip(asked, chosen, strict=True)}
            yield series.by(lemma, *chosen, t=level, c=chosen[-1].scale, **values)


def _by_chernoff(planner: Planner, series: IndependentSum, level: Term) -> Iterator[Plan]:
    """For named laws, with the rate at which the exponent is stationary."""
    rate = planner.variables.fresh("lambda")
    exact = series.inner.cumulant(rate, exact=True)
    for number, general in enumerate(series.inner.cumulant(rate, exact=False)[: 2 * len(exact)]):
        slope = derivative(for_floats(simplified(series.count * general.value)), rate.name)
        for root in roots(slope, for_floats(level), rate.name):
            best = simplified(planner.variables.model.term(root))
            defined = [need(x.condition) for x in conditions(best) if not x.given]
            one = series.inner.cumulant(best, exact=False)[number]
            exponent = simplified(series.count * one.value - best * level)
            guarded = one._replace(plan=part(one.plan.formula, *defined, one.plan))
            yield series.by(
                chernoff.chernoff_for_sums, guarded, l=best, c=one.value, t=level, d=exponent
            )
