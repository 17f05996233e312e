"""A combination of sums over one range is not negative if its terms are not.

The coefficients are the slopes of the goal in its sums, so they may hold the sums themselves, and
a convex goal is shown by its tangent. What stands outside the sums is shared among the terms, by
any weights whose sum is known, or telescopes. Samples choose the multiples of other known sums.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from bounds.language.calculus import derivative
from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.matching import parts
from bounds.logic.trusted.ring import expansion, normal, written
from bounds.numerics.simplify import simplified
from bounds.tactics.sequences import laws, leaves
from bounds.tactics.sequences.guesses import by_range, probe
from bounds.tactics.sequences.induction import recurrences
from bounds.tactics.sequences.knowledge import Deduction
from bounds.tactics.sequences.polynomials import (
    Excess,
    added,
    coefficient,
    constant,
    entries,
    excess,
    folds,
    is_index,
    length,
    monomials,
    sums,
    unknowns,
)
from bounds.tactics.sequences.samples import FEWEST
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.terms import ONE, ZERO, Apply, Binder, Symbol, Term, symbols
from bounds.terms import replace as replaced
from bounds.terms.errors import Undecided

MOST_TRIALS, MOST_CONSTRAINTS, MOST_SCALES = 3, 6, 8


class Tangent(NamedTuple):
    """A term as the sum of `body` over the range, plus `rest`."""

    body: Term
    rest: Term


class SumFact(NamedTuple):
    """A fact, with its excess as a tangent."""

    fact: Excess
    body: Term
    rest: Term


@dataclass(frozen=True)
class Summand:
    """If `body` is nowhere negative, the goal may follow with the help of these products."""

    body: Term
    products: tuple[tuple[Term, Excess], ...] = ()
    weight: Term = ONE  # The factor by which the goal has been multiplied.


def termwise(situation: Situation, scope: Leeway) -> Proved | None:
    goal = excess(situation.goal)
    if goal is None or goal.relation == "=":
        return None
    groups = by_range([x for x in sums(goal.term) if scope.attends_to(x)])
    if not groups:  # The goal may follow from a fact about sums.
        return None
    for group in groups:
        summation = Summation(group[0], situation.general, scope, situation.goal)
        for trial, lemma in islice(_likely(situation, summation, goal), MOST_TRIALS):
            products = [x for pair in trial.products for x in _product(*pair, situation, scope)]
            cancel = laws.applied(laws.CANCEL, trial.weight, goal.term)
            positive = scope.guess(trial.weight > 0, situation.general)
            more = situation.extended([lemma, *products, cancel, positive])
            if found := leaves.linearly(more, scope):
                return found
            if not lemma.has_failed and (
                found := leaves.thoroughly(situation.extended([lemma]), scope)
            ):
                return found
            if len(groups) > 1 and not lemma.has_failed:
                situation = situation.extended([lemma])
                break
    return None


def _product(factor: Term, fact: Excess, situation: Situation, scope: Leeway) -> list[Deduction]:
    if fact.relation == "=":
        return [laws.applied(laws.NULL_PRODUCT, factor, fact.term)]
    sign = scope.guess(factor >= 0, situation.general)
    return [laws.applied(laws.PRODUCT, factor, fact.term), sign]


def _tangent(term: Term, summation: Summation) -> Tangent | None:
    own = [x for x in sums(term) if x.limits == summation.fold.limits]
    try:
        slopes = {total: _slope(term, total) for total in own}
    except Undecided:
        return None
    body = added(slope * total.at(summation.index) for total, slope in slopes.items())
    return Tangent(body, normal(term - added(slope * total for total, slope in slopes.items())))


def _slope(term: Term, total: Binder) -> Term:
    if line := coefficient(term, total):
        return line[0]
    names = {x: Symbol(f"#{number}") for number, x in enumerate(unknowns(term))}
    slope = derivative(replaced(term, names), names[total].name)
    return normal(replaced(simplified(slope), {name: x for x, name in names.items()}))


def _constraints(situation: Situation, summation: Summation) -> list[SumFact]:
    """The facts that are linear in the sums over the range. Guesses are not among them."""
    found = []
    for fact in situation.firm:
        if (said := excess(fact.formula)) is None:
            continue
        own = [x for x in sums(said.term) if x.limits == summation.fold.limits]
        lines = [coefficient(said.term, x) for x in own]
        is_linear = all(line and not set(own) & set(parts(line[0])) for line in lines)
        if own and is_linear and (tangent := _tangent(said.term, summation)):
            found.append(SumFact(said, *tangent))
    return found[:MOST_CONSTRAINTS]


def _likely(
    situation: Situation, summation: Summation, goal: Excess
) -> Iterator[tuple[Summand, Deduction]]:
    """The trials that samples do not refute, each with what it would show of the sums."""
    if (tangent := _tangent(goal.term, summation)) is None:
        return
    constraints = _constraints(situation, summation)
    tried = set()
    for variant in (tangent, *_telescoped(tangent, summation)):
        mentioned = [variant.body, variant.rest, *(x.body for x in constraints)]
        seen = probe(summation, mentioned)
        for trial in _trials(variant, constraints, summation, seen):
            each = trial.body >= 0
            if each in tried or not _may_hold(each, seen, summation):
                continue
            tried.add(each)
            is_strict = goal.relation == ">" and _may_hold(trial.body > 0, seen, summation)
            lemma = summation.summed(summation.guess(trial.body > 0 if is_strict else each))
            yield trial, lemma.told("term by term")


def _may_hold(formula: Term, seen: Situation, summation: Summation) -> bool:
    """Samples know too little of a fold inside the sum to refute anything."""
    summation.scope.work.spend(0.5)
    is_nested = any(summation.index in symbols(x) for x in folds(normal(formula)))
    is_nested |= not recurrences(summation.outside).isdisjoint(symbols(formula))
    if not is_nested and seen.samples.refute(seen.translated(formula)):
        return False
    return not summation.scope.doubts(formula, summation.inside)


def _trials(
    tangent: Tangent, constraints: Sequence[SumFact], summation: Summation, seen: Situation
) -> Iterator[Summand]:
    number = length(summation.fold)
    counted = SumFact(Excess(ZERO, "="), ONE, -number)
    known = [x for x in constraints if x.fact.relation == "=" and x.rest != ZERO]
    weights = [x if (constant(x.rest) or -1) < 0 else _opposite(x) for x in known]
    weights += [counted] if summation.is_occupied else []
    starts = list(_cancelled(tangent, constraints, summation))
    for (body, rest), products in starts:
        if (share := _share(rest, number)) != ZERO:
            yield Summand(body + share, products)
        yield Summand(body, products)
    for (body, rest), products in starts:
        for weight in weights if rest != ZERO else ():
            total = normal(-weight.rest)
            scaled = tuple((total * factor, fact) for factor, fact in products)
            yield Summand(total * body + rest * weight.body, (*scaled, (rest, weight.fact)), total)
    body, rest = tangent
    for weight in weights:
        total = normal(-weight.rest)
        shared = total * body + rest * weight.body
        for other in (x for x in (*constraints, counted) if x.fact.term != weight.fact.term):
            direction = total * other.body + other.rest * weight.body
            for factor in _multipliers(shared, direction, other, summation, seen):
                products = ((total * factor, other.fact), (rest - factor * other.rest, weight.fact))
                yield Summand(shared - factor * direction, products, total)


def _opposite(constraint: SumFact) -> SumFact:
    fact, body, rest = constraint
    return SumFact(Excess(normal(-fact.term), "="), normal(-body), normal(-rest))


def _share(rest: Term, number: Term) -> Term:
    """What there is of the rest for each index, if it grows in step with their number."""
    if (size := constant(number)) is not None:
        return rest / size if size > 0 else ZERO
    for unknown in unknowns(number):
        line, unit = coefficient(rest, unknown), coefficient(number, unknown)
        if line and unit and constant(unit[0]):
            return normal(line[0] / unit[0])
    return ZERO


def _cancelled(
    tangent: Tangent, constraints: Sequence[SumFact], summation: Summation
) -> Iterator[tuple[Tangent, tuple[tuple[Term, Excess], ...]]]:
    """The goal, and the goal less multiples of facts that cancel some of its sums or its rest."""
    yield tangent, ()
    running, used = tangent, tuple[tuple[Term, Excess], ...]()
    for fact, body, rest in constraints:
        for factor in _ratios(tangent, Tangent(body, rest), summation.index):
            if fact.relation == "=" or (constant(factor) or 0) >= 0:
                left = Tangent(
                    normal(tangent.body - factor * body), normal(tangent.rest - factor * rest)
                )
                yield left, ((factor, fact),)
        for factor in islice(_ratios(running, Tangent(body, rest), summation.index), 1):
            if fact.relation == "=" or (constant(factor) or 0) >= 0:
                running = Tangent(
                    normal(running.body - factor * body), normal(running.rest - factor * rest)
                )
                used += ((factor, fact),)
    if len(used) > 1:
        yield running, used


def _ratios(goal: Tangent, fact: Tangent, index: Symbol) -> Iterator[Term]:
    """The factors, free of the index, by which a monomial of the fact becomes the goal's."""
    found = {}
    for mine, theirs in zip(goal, fact, strict=True):
        for small in monomials(theirs):
            ((factors, c),) = expansion(small).items()
            multiples = {m - factors: d / c for m, d in expansion(mine).items() if factors <= m}
            kept = {
                m: d for m, d in multiples.items() if all(index not in symbols(x) for x, _ in m)
            }
            if kept and (factors or mine is goal.rest):
                found[written(kept)] = None
    return islice(found, 3)


def _multipliers(
    body: Term, direction: Term, fact: SumFact, summation: Summation, seen: Situation
) -> Iterator[Term]:
    """Factors f for which samples allow `body >= f*direction`: a simple number times a scale."""
    if len(start := seen.samples.of(seen.translated(body))) < FEWEST:
        return
    free = (x for fact in seen.facts for x in unknowns(fact.formula) if is_number(x))
    names = [
        x for x in dict.fromkeys(free) if summation.index not in symbols(x) and not is_index(x)
    ]
    inverse = [] if constant(fact.rest) is not None else [1 / normal(-fact.rest)]
    for scale in [ONE, *inverse, *names][:MOST_SCALES]:
        step = seen.samples.of(seen.translated(scale * direction))
        with np.errstate(all="ignore"):
            limits = start / step
        low = np.nanmax(limits[step < -1e-9], initial=-math.inf)
        high = np.nanmin(limits[step > 1e-9], initial=math.inf)
        low = low if fact.fact.relation == "=" else max(low, 0)
        if number := _simplest(low - 1e-7, high + 1e-7):
            yield number * scale


def _simplest(low: float, high: float) -> Fraction | None:
    for denominator in (1, 2, 4, 3, 8, 6):
        nearest = min(
            max(0, math.ceil(max(low, -99) * denominator)), math.floor(min(high, 99) * denominator)
        )
        if low <= nearest / denominator <= high:
            return Fraction(nearest, denominator)
    return None


def _telescoped(tangent: Tangent, summation: Summation) -> Iterator[Tangent]:
    """With what the rest says of one end of the range as a potential, whose steps join the body."""
    index, (low, high) = summation.index, summation.fold.limits
    for end, sign in ((low, -1), (normal(high + 1), 1)):
        moved = {}
        for entry in (x for x in parts(tangent.rest) if isinstance(x, Apply) and x.head == "at"):
            near = [constant(place - end) in (0, -1) for place in entry.args[1:]]
            if any(near):
                places = zip(entry.args[1:], near, strict=True)
                moved[entry] = entry.args[0](
                    *(x - end + index if is_near else x for x, is_near in places)
                )
        own = added(x for x in monomials(tangent.rest) if not moved.keys().isdisjoint(parts(x)))
        if own == ZERO:
            continue
        potential = normal(sign * replaced(own, moved))
        for factor in (ONE, *_integrating_factors(potential, summation, end, sign)):
            now = factor * potential
            step = replaced(now, {index: index + 1}) - now
            yield Tangent(normal(tangent.body + step), normal(tangent.rest - own))


def _integrating_factors(
    potential: Term, summation: Summation, end: Term, sign: int
) -> Iterator[Term]:
    """The powers that undo the growth of a linear recurrence, and are 1 at this end."""
    index = summation.index
    for now in entries(potential, index)[:1]:
        if not is_number(now):
            continue
        later = normal(replaced(now, {index: index + 1}))
        for fact in Situation(later >= now, summation.inside, summation.scope).facts:
            if found := excess(fact.formula):
                first, second = coefficient(found.term, now), coefficient(found.term, later)
                if first and second and index not in symbols(first[0] + second[0]):
                    top, bottom = (second[0], first[0]) if sign < 0 else (first[0], second[0])
                    if (rate := normal(-top / bottom)) != ONE:
                        yield rate ** (sign * (end - index))
