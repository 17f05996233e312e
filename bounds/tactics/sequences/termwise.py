"""A combination of sums over one range is not negative if its terms are not.

The coefficients are the slopes of the goal in its sums, so they may hold the sums themselves, and
a convex goal is shown by its tangent. What stands outside the sums is shared among the terms, by
any weights whose sum is known, or telescopes. Samples choose the multiples of other known sums.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from bounds.language.calculus import derivative
from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.matching import parts
from bounds.logic.trusted.ring import expansion, normal, written
from bounds.numerics.simplify import simplified, size
from bounds.tactics.sequences import laws, leaves
from bounds.tactics.sequences.guesses import by_range, probe
from bounds.tactics.sequences.induction import recurrences
from bounds.tactics.sequences.multipliers import multipliers
from bounds.tactics.sequences.polynomials import (
    Excess,
    added,
    coefficient,
    constant,
    excess,
    folds,
    is_index,
    length,
    monomials,
    sums,
    unknowns,
)
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.tactics.sequences.telescoping import telescoped
from bounds.terms import ONE, ZERO, Binder, Symbol, Term, all_of, call, symbols
from bounds.terms import replace as replaced
from bounds.terms.errors import Undecided

MOST_TRIALS, MOST_IDENTITIES, MOST_CONSTRAINTS = 4, 8, 6


Products = tuple[tuple[Term, Excess], ...]  # Facts, each with its multiplier.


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
    products: Products = ()
    weight: Term = ONE  # The factor by which the goal has been multiplied.


def termwise(situation: Situation, scope: Leeway) -> Proved | None:
    goal = excess(situation.goal)
    if goal is None:
        return None
    for group in by_range([x for x in sums(goal.term) if scope.attends_to(x)]):
        summation = Summation(group[0], situation.general, scope, situation.goal)
        for trial in islice(_likely(situation, summation, goal), MOST_TRIALS):
            if found := scope.attempt(partial(_tried, trial, goal, situation, summation), 0.7):
                return found
    return None


def _weak(goal: Excess) -> str:
    return "=" if goal.relation == "=" else ">="


def _remainder(trial: Summand, goal: Excess, summation: Summation) -> Term:
    products = added(factor * fact.term for factor, fact in trial.products)
    return normal(trial.weight * goal.term - summation.total(trial.body) - products)


def _tried(
    trial: Summand, goal: Excess, situation: Situation, summation: Summation, scope: Leeway
) -> Proved | None:
    known, left = situation.general, _remainder(trial, goal, summation)
    is_strict = goal.relation == ">" and not scope.believes(left > 0, known)
    relation = ">=" if is_strict else goal.relation
    claim = call(">" if is_strict else _weak(goal), normal(trial.body), 0)
    each = scope.under(summation.index).guess(claim, summation.inside)
    facts = [summation.summed(each).told("term by term")]
    for factor, fact in trial.products:
        facts += laws.multiple(factor, fact, scope.guess(factor >= 0, known))
    if trial.weight != ONE:
        facts += [laws.applied(laws.CANCEL, trial.weight, goal.term)]
        facts += [scope.guess(trial.weight > 0, known)]
    if (found := leaves.linearly(situation.extended(facts), scope)) or each.has_failed:
        return found
    own = {x for x in sums(goal.term) if x.limits == summation.fold.limits}
    simpler = scope if own.isdisjoint(sums(left)) else replace(scope, depth=1)
    rest = simpler.guess(call(relation, left, 0), known.plus(situation.written))
    return leaves.linearly(situation.extended([*facts, rest]), scope)


def _tangent(term: Term, summation: Summation) -> Tangent | None:
    own = [x for x in sums(term) if x.limits == summation.fold.limits]
    try:
        slopes = {total: _slope(term, total) for total in own}
    except Undecided:
        return None
    body = added(slope * total.at(summation.index) for total, slope in slopes.items())
    return Tangent(body, normal(term - added(slope * total for total, slope in slopes.items())))


def _taken_inside(term: Term, summation: Summation) -> Tangent:
    """With each factor that is a sum over the range opened, as in `S*log(S) = sum(a*log(S))`."""
    body, rest = list[Term](), list[Term]()
    for factors, c in expansion(term).items():
        own = (x for x, _ in factors if x in sums(term))
        totals = [x for x in own if isinstance(x, Binder) and x.limits == summation.fold.limits]
        if totals:
            total = max(totals, key=size)  # Another may be a part of it.
            others = frozenset((Counter(dict(factors)) - Counter([total])).items())
            body.append(written({others: c}) * total.at(summation.index))
        else:
            rest.append(written({factors: c}))
    return Tangent(added(body), normal(added(rest)))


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


def _likely(situation: Situation, summation: Summation, goal: Excess) -> Iterator[Summand]:
    """The trials that neither samples nor worlds refute."""
    if (tangent := _tangent(goal.term, summation)) is None:
        return
    constraints, tried = _constraints(situation, summation), set()
    constraints = [x for x in constraints if goal.relation != "=" or x.fact.relation == "="]
    steps = telescoped(tangent.rest, summation)
    others = (Tangent(normal(tangent.body + x), normal(tangent.rest - own)) for x, own in steps)
    inside = _taken_inside(goal.term, summation)
    is_whole = inside.rest == ZERO != tangent.rest
    for variant in chain([inside] * is_whole, [tangent], others):
        seen = probe(summation, [variant.body, variant.rest, *(x.body for x in constraints)])
        trials = _trials(variant, constraints, summation, seen)
        for trial in islice(trials, MOST_IDENTITIES if goal.relation == "=" else None):
            if (each := call(_weak(goal), normal(trial.body), 0)) in tried:
                continue
            tried.add(each)
            if not _may_hold(each, seen, summation):
                continue
            signs = (factor >= 0 for factor, fact in trial.products if fact.relation != "=")
            needs = all_of([*signs, call(_weak(goal), _remainder(trial, goal, summation), 0)])
            if not summation.scope.doubts(needs, summation.outside):
                yield trial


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
    starts = list(_cancelled(tangent, constraints, summation.index, seen))
    for (body, rest), products in starts:
        if (share := _share(rest, number)) != ZERO:
            yield Summand(body + share, products)
        yield Summand(body, products)
    for (body, rest), products in starts:
        for weight in weights if rest != ZERO else ():
            total = normal(-weight.rest)
            scaled = tuple((total * factor, fact) for factor, fact in products)
            yield Summand(total * body + rest * weight.body, (*scaled, (-rest, weight.fact)), total)
    body, rest = tangent
    for weight in weights:
        total = normal(-weight.rest)
        shared = total * body + rest * weight.body
        for other in (x for x in (*constraints, counted) if x.fact.term != weight.fact.term):
            direction = total * other.body + other.rest * weight.body
            scales = _scales(tangent, other, summation, seen)
            is_signed = other.fact.relation == "="
            for factor in multipliers(shared, direction, scales, seen, is_signed=is_signed):
                products = ((total * factor, other.fact), (factor * other.rest - rest, weight.fact))
                yield Summand(shared - factor * direction, products, total)


def _opposite(constraint: SumFact) -> SumFact:
    fact, body, rest = constraint
    return SumFact(Excess(normal(-fact.term), "="), normal(-body), normal(-rest))


def _share(rest: Term, number: Term) -> Term:
    """What there is of the rest for each index, if it grows in step with their number."""
    if (count := constant(number)) is not None:
        return rest / count if count > 0 else ZERO
    for unknown in unknowns(number):
        line, unit = coefficient(rest, unknown), coefficient(number, unknown)
        if line and unit and constant(unit[0]):
            return normal(line[0] / unit[0])
    return ZERO


def _cancelled(
    tangent: Tangent, constraints: Sequence[SumFact], index: Symbol, seen: Situation
) -> Iterator[tuple[Tangent, Products]]:
    """The goal, and the goal less multiples of facts that cancel some of its sums or its rest."""

    def factors(goal: Tangent, other: SumFact) -> Iterator[Term]:
        mine, theirs = (Tangent(seen.translated(x.body), x.rest) for x in (goal, other))
        found = _ratios(mine, theirs, index)
        return (x for x in found if other.fact.relation == "=" or (constant(x) or 0) >= 0)

    def less(goal: Tangent, factor: Term, other: SumFact) -> Tangent:
        body, rest = goal.body - factor * other.body, goal.rest - factor * other.rest
        return Tangent(normal(body), normal(rest))

    yield tangent, ()
    running, used = tangent, Products()
    for other in constraints:
        for factor in factors(tangent, other):
            yield less(tangent, factor, other), ((factor, other.fact),)
        for factor in islice(factors(running, other), 1):
            running, used = less(running, factor, other), (*used, (factor, other.fact))
    if len(used) > 1:
        yield running, used


def _ratios(goal: Tangent, fact: Tangent, index: Symbol) -> Iterator[Term]:
    """The factors, free of the index, by which a monomial of the fact becomes the goal's."""
    found: dict[Term, None] = {}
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


def _scales(goal: Tangent, fact: SumFact, summation: Summation, seen: Situation) -> list[Term]:
    """What a multiplier may be made of: the goal's own slopes and rest, and the names in sight."""

    def is_outside(term: Term) -> bool:
        return summation.index not in symbols(term)

    slopes = (frozenset(x for x in m if is_outside(x[0])) for m in expansion(goal.body))
    own = [written({factors: Fraction(1)}) for factors in (*expansion(goal.rest), *slopes)]
    inverse = [] if constant(fact.rest) is not None else [1 / normal(-fact.rest)]
    names = (x for y in seen.facts for x in unknowns(y.formula) if is_number(x) and not is_index(x))
    return list(dict.fromkeys([ONE, *inverse, *own, *filter(is_outside, names)]))
