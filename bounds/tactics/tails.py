"""Upper bounds on the tail of a linear combination: each of the library's, and Chernoff's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from bounds.algebra.roots import roots
from bounds.language.calculus import derivative
from bounds.language.domains import conditions
from bounds.logic.failures import Unproved
from bounds.logic.lemmas import Lemma
from bounds.logic.linear import ONE
from bounds.logic.trusted.syntax import implies
from bounds.tactics.combinations import Scaled, Series
from bounds.tactics.context import for_floats
from bounds.tactics.noise import Noise, Trait
from bounds.tactics.plans import Plan, algebra, applied, library, need, part
from bounds.tactics.polynomials import quotient, simplified
from bounds.tactics.rewriting import chained, restated
from bounds.terms import Apply, Number, Sort, Term, equal

if TYPE_CHECKING:
    from bounds.tactics.planner import Planner

# The traits that a lemma of the library may ask of each term, by the name that it has for them.
_TRAITS: dict[str, Callable[[Noise], list[Trait]]] = {
    "centred": lambda noise: noise.centred(),
    "low": lambda noise: noise.end(-1),
    "high": lambda noise: noise.end(1),
    "variance": lambda noise: noise.variance(),
    "subgaussian": lambda noise: noise.subgaussian(),
    "sub_gamma": lambda noise: noise.sub_gamma(),
}
_SYMBOLS = {"low": "a", "high": "b", "variance": "v", "subgaussian": "s", "sub_gamma": "w"}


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
        if sign < 0 and isinstance(block, Series):
            noise = Series(
                Scaled(Number(-1), block.inner, variables.context), block.index, block.count
            )
            facts = [*facts, block.by("closure.common_factor", c=-1)]
        elif sign < 0:
            noise = Scaled(Number(-1), block, variables.context)
    else:
        size, noise = ONE, variables.combined(parts)
    level = quotient(-mean, size)
    same = algebra(equal(left - right, size * (noise.term - level)), *facts)
    rescaled = applied("events.rescaled", same, x=left, y=right, c=size, Y=noise.term, t=level)
    return Tail(noise, level, [rescaled])


def bounds(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    assert isinstance(event, Apply)
    if side < 0:
        return
    noise, level, facts = tail_of(planner, event)
    for end in noise.end(1):
        past = need(level > end.value if "=" in event.head else level >= end.value)
        yield applied("events.impossible", end.plan, past, *facts, A=event).told("its range")
    if not side:
        return
    series = (
        noise
        if isinstance(noise, Series)
        else Series(noise, planner.variables.fresh("i", Sort.INT), ONE)
    )
    if series is not noise:
        facts = [*facts, applied("closure.one_term", Y=noise.term)]
    reached = series.term >= level
    included = applied(
        "events.included", algebra(implies(event, reached), *facts), A=event, B=reached
    )
    lemmas = library("tails.TAIL_BOUNDS" if planner.is_thorough else "tails.PLAIN_TAIL_BOUNDS")
    by_rate = _by_chernoff(planner, series, level) if planner.is_thorough else ()
    for bound in (*_from_library(lemmas, series, level), *by_rate):
        assert bound.lemma
        yield restated(chained(included, bound)).citing(bound.lemma)


@cache
def _asked_by(lemma: Lemma) -> list[str]:
    of_each = {name: library("tails.terms")(library(f"tails.{name}"))[-1] for name in _TRAITS}
    return [name for name, hypothesis in of_each.items() if hypothesis in lemma.given]


def _from_library(lemmas: Iterable[Lemma], series: Series, level: Term) -> Iterator[Plan]:
    traits = cache(lambda name: _TRAITS[name](series.inner))
    for lemma in lemmas:
        asked = _asked_by(lemma)
        for chosen in product(*map(traits, asked)):
            values = {
                _SYMBOLS.get(name, name): x.value for name, x in zip(asked, chosen, strict=True)
            }
            yield series.by(lemma, *chosen, t=level, c=chosen[-1].scale, **values)


def _by_chernoff(planner: Planner, series: Series, level: Term) -> Iterator[Plan]:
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
                "chernoff.chernoff_for_sums", guarded, l=best, c=one.value, t=level, d=exponent
            )
