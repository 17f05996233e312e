"""Draws out what facts about every round say of numbers: potentials, totals and lengths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from bounds.language.sorts import is_number
from bounds.logic.matching import parts
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.syntax import body_at, sort_of
from bounds.logic.trusted.words import NORMS, has_vectors
from bounds.tactics.sequences.geometry import vector_sums
from bounds.tactics.sequences.instances import instance
from bounds.tactics.sequences.knowledge import Deduction, Facts, by_logic, held, inferred
from bounds.tactics.sequences.polynomials import excess, length, range_of
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.tactics.vectors import rounds, sums
from bounds.tactics.vectors.numbers import oriented
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    equal,
    is_a,
    subterms,
    symbols,
)


class Consequences(NamedTuple):
    facts: list[Deduction]  # About numbers. Each is proved only once it is used.
    totals: list[Deduction]  # About sums of vectors, which make for a longer proof.
    sources: set[Term]

    @property
    def descents(self) -> Iterator[Deduction]:
        """The bounds on a sum of inner products whose steps differ from round to round."""
        for fact in self.facts:
            match fact.formula:
                case Apply("=" | "<=", (Binder(body=Apply("dot")), Binder() as most)):
                    if any(
                        is_a(x, "/") and most.index in symbols(x.args[1])
                        for x in subterms(most.body)
                    ):
                        yield fact


def consequences(goal: Term, known: Facts, scope: Leeway) -> Consequences:
    """Of the universal facts and the sums of vectors that have given none yet."""
    whole = all_of([goal, *known.facts])
    sources = [x for x in known if has_vectors(x.formula) and x.formula not in known.opened]
    sources = [x for x in sources if range_of(x.formula) is not None and scope.focus is None]
    found = [x for fact in sources for x in _over_rounds(fact, whole, known, scope)]
    unrolled = [x for x in found if vector_sums([x.formula])]
    found = [x for x in found if x not in unrolled]
    totals = vector_sums([whole, *(x.formula for x in unrolled)])
    totals = [x for x in totals if x not in known.opened]
    totals += [x for total in totals for x in _recentred(total, whole)]
    sizes = [x for total in dict.fromkeys(totals) for x in _triangles(total, whole, known, scope)]
    return Consequences(found, [*unrolled, *sizes], {*totals, *(x.formula for x in sources)})


def _sizes(term: Term, index: Symbol) -> list[Term]:
    """Its norms and inner products, with this index for that of each outermost binder."""
    binders = (x for x in parts(term) if isinstance(x, Binder) and x.index.sort == index.sort)
    bodies = [term, *(body_at(x, index) for x in binders)]
    return [x for body in bodies for x in parts(body) if is_a(x, "dot", *NORMS)]


def _over_rounds(fact: Deduction, whole: Term, known: Facts, scope: Leeway) -> Iterator[Deduction]:
    fold = range_of(fact.formula)
    assert fold is not None
    summation = Summation(fold, known, scope, whole)
    index, sizes = summation.index, _sizes(whole, summation.index)
    totals = (x for x in parts(whole) if isinstance(x, Binder) and x.limits == fold.limits)
    masses = (x for x in totals if is_a(x.body, "at") and is_number(x))
    weights = [x.at(index) for x in dict.fromkeys(masses) if known.evident(equal(x, 1))]
    for relation in summation.inside.add(instance(fact, index)):
        if excess(relation.formula) and has_vectors(relation.formula):
            yield from _summed(summation, relation, weights)
        for square in rounds.squares(relation.formula, index, sizes):
            yield from _summed(summation, summation.guess(square), weights)
        step, is_forward = rounds.step_of(relation.formula, index), known.evident(length(fold) >= 0)
        if step and is_forward and sort_of(step[0]) == Sort.VECTOR:
            yield _unrolled(summation, *step)


def _summed(summation: Summation, fact: Deduction, weights: list[Term]) -> Iterator[Deduction]:
    """Where there are probabilities, its mean."""
    if not weights:
        yield summation.summed(fact).told("summing over the range")
    for weight in weights:
        assert isinstance(fact.formula, Apply)
        weighted = fact.formula.rebuilt(weight * side for side in fact.formula.args)
        if not is_a(weighted, "<", ">"):
            yield summation.summed(summation.guess(weighted)).told("averaging")


def _unrolled(summation: Summation, entry: Term, step: Term) -> Deduction:
    total, index = summation.total(step), summation.index
    equation = partial(rounds.unrolled, total, entry)
    low, high = total.limits
    each = summation.guess(rounds.unrolled(total.between(index, index), entry, lambda x: x, ONE))
    is_forward = summation.scope.guess(high >= low - 1, summation.outside)

    def rule(shown: Sequence[Theorem]) -> Theorem:
        return sums.termwise(total, equation, kernel.discharge(summation.range, shown[0]), shown[1])

    formula = equation(total.over, high - low + 1)
    return inferred(formula, [each, is_forward], rule).normal.told("unrolling")


def _recentred(total: Binder, whole: Term) -> Iterator[Binder]:
    """With the same weights, over each difference whose length is in sight at its index."""
    index, body = total.opened(whole.names)
    if multiple := rounds.as_multiple(body):
        weight, vector = multiple
        for size in (x for x in _sizes(whole, index) if is_a(x, *NORMS)):
            if is_a(moved := children(size)[0], "+", "-") and vector in children(moved):
                terms = weight * moved if index in symbols(weight) else moved
                yield Binder("sum", (terms, index, *total.limits))


def _triangles(total: Binder, whole: Term, known: Facts, scope: Leeway) -> Iterator[Deduction]:
    """In each norm that is in sight."""
    sizes = (x for x in _sizes(whole, total.index) if isinstance(x, Apply) and x.head in NORMS)
    kinds = {(x.head, x.args[1:]): x for x in sizes if sort_of(x.args[0]) == sort_of(total)}
    summation = Summation(total, known, scope, whole)
    for size in kinds.values():
        if any(total.index in symbols(weight) for weight in size.args[1:]):
            continue
        theorem = rounds.norm_of_sum(size, total)
        bound = held(theorem)
        if is_a(theorem.conclusion, "implies"):
            condition, formula = children(theorem.conclusion)
            bound = by_logic(formula, bound, scope.guess(condition, known))
        yield bound.told("the triangle inequality")
        yield from _termwise_sizes(size, total.at(summation.index), summation)


def _termwise_sizes(size: Apply, body: Term, summation: Summation) -> Iterator[Deduction]:
    """The sum of the terms' lengths, with their factors outside the norm and its bounds put in."""
    is_scaled = is_a(body, "*") and is_number(children(body)[0])
    if not (multiple := rounds.as_multiple(body) or (is_scaled and children(body))):
        return
    factor, direction = multiple
    whole, inner = (size.rebuilt((x, *size.args[1:])) for x in (body, direction))
    near = Situation(factor * inner >= 0, summation.inside, summation.scope).known
    signed = (x for x in (factor, normal(-factor)) if near.evident(x >= 0))
    factor = next(signed, call("abs", factor))
    if whole != inner:
        yield summation.summed(summation.guess(equal(whole, factor * inner)))
    for sides in map(oriented, near.facts) if summation.index in symbols(factor) else ():
        if sides and normal(sides.small) == normal(inner):
            yield summation.summed(summation.guess(whole <= factor * sides.large))
