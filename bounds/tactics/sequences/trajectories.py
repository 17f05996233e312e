"""Draws out what facts about every round say of numbers: potentials, totals and lengths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from bounds.logic.matching import is_a, parts
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.syntax import body_at, sort_of
from bounds.logic.trusted.words import NORMS, has_vectors
from bounds.tactics.sequences.geometry import vector_sums
from bounds.tactics.sequences.guesses import range_of
from bounds.tactics.sequences.instances import instance
from bounds.tactics.sequences.knowledge import Deduction, Facts, by_logic, held, inferred
from bounds.tactics.sequences.polynomials import excess, length
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.summing import Summation
from bounds.tactics.vectors import rounds, sums
from bounds.terms import Apply, Binder, Symbol, Term, all_of, call, children, equal, symbols


def enriched(goal: Term, known: Facts, scope: Leeway) -> Facts | None:
    """With those consequences, if there are new ones. Each is proved only once it is used."""
    whole = all_of([goal, *known.facts])
    sources = [x for x in known if has_vectors(x.formula) and x.formula not in known.opened]
    sources = [x for x in sources if range_of(x.formula) is not None and scope.focus is None]
    found = [x for fact in sources for x in _over_rounds(fact, whole, known, scope)]
    totals = vector_sums([whole, *(x.formula for x in found)])
    totals = [x for x in totals if x not in known.opened]
    found += [x for total in totals for x in _triangles(total, whole, known, scope)]
    if not found:
        return None
    more = known.plus(found)
    more.opened |= {*totals, *more.facts}
    return more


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
    for relation in summation.inside.add(instance(fact, index)):
        if excess(relation.formula) and has_vectors(relation.formula):
            yield summation.summed(relation).told("summing over the range")
        for square in map(summation.guess, rounds.squares(relation.formula, index, sizes)):
            yield summation.everywhere(square)
            yield summation.summed(square).told("summing over the range")
        step, is_forward = rounds.step_of(relation.formula, index), known.evident(length(fold) >= 0)
        if step and is_forward:
            yield _unrolled(summation, *step)


def _unrolled(summation: Summation, entry: Term, step: Term) -> Deduction:
    total, index = summation.total(step), summation.index
    equation = partial(rounds.unrolled, total, entry)
    low, high = total.limits
    each = summation.guess(rounds.unrolled(total.between(index, index), entry, lambda x: x, 1))
    is_forward = summation.scope.guess(high >= low - 1, summation.outside)

    def rule(shown: Sequence[Theorem]) -> Theorem:
        return sums.termwise(total, equation, kernel.discharge(summation.range, shown[0]), shown[1])

    formula = equation(total.over, high - low + 1)
    return inferred(formula, [each, is_forward], rule).normal.told("unrolling")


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
        body = total.at(summation.index)
        if multiple := rounds.as_multiple(body):
            factor, direction = multiple
            signed = (x for x in (factor, normal(-factor)) if summation.inside.evident(x >= 0))
            factor = next(signed, call("abs", factor))
            left, right = (size.rebuilt((x, *size.args[1:])) for x in (body, direction))
            if left != right:
                yield summation.summed(summation.guess(equal(left, factor * right)))
