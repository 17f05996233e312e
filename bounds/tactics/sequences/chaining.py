"""Puts a known bound in place of a sum or an entry, and goes on with the stronger goal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from bounds.logic.lemmas import Proved
from bounds.logic.trusted.notation import Abs
from bounds.logic.trusted.ring import normal
from bounds.tactics.sequences import laws, leaves
from bounds.tactics.sequences.guesses import summed_facts
from bounds.tactics.sequences.knowledge import Deduction
from bounds.tactics.sequences.polynomials import (
    Excess,
    added,
    coefficient,
    constant,
    excess,
    folds,
    is_index,
    outer_parts,
    sums,
    unknowns,
)
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.terms import ZERO, Binder, Term, call, is_a, replace

MOST_LINKS = 3


def by_chaining(situation: Situation, scope: Leeway) -> Proved | None:
    if (goal := excess(situation.stated)) is None:
        return None
    known = situation.general
    for atom, factor, fact, said in islice(_links(goal, situation, scope), MOST_LINKS):
        inside = known.plus([])
        inside.replaced |= {atom}
        rest = scope.guess(
            call(goal.relation, normal(goal.term - factor * said.term), 0), inside, 0.7
        )
        if fact.proved and rest.proved:
            facts = [fact, rest, *laws.multiple(factor, said, scope.guess(factor >= 0, known))]
            if proved := leaves.linearly(situation.extended(facts), scope):
                return proved
    return None


def _links(
    goal: Excess, situation: Situation, scope: Leeway
) -> Iterator[tuple[Term, Term, Deduction, Excess]]:
    """An unknown of the goal, and the multiple of a fact that trades it for other folds."""
    known = situation.general
    atoms = [x for x in unknowns(goal.term) if not is_index(x) and x not in known.replaced]
    stated = (x for x in situation.written if x.formula not in known.guesses)
    for fact in chain(stated, _triangles(goal, situation, scope), summed_facts(situation, scope)):
        said = excess(fact.formula)
        if said is None or (goal.relation == "=" != said.relation):
            continue
        for atom in atoms:
            mine, theirs = coefficient(goal.term, atom), coefficient(said.term, atom)
            if not (mine and theirs and constant(theirs[0]) and folds(theirs[1])):
                continue
            factor = normal(mine[0] / theirs[0])
            stronger = call(goal.relation, goal.term - factor * said.term, 0)
            if not scope.doubts(
                stronger if said.relation == "=" else stronger & (factor >= 0), known
            ):
                yield atom, factor, fact, said
                break


def _triangles(goal: Excess, situation: Situation, scope: Leeway) -> Iterator[Deduction]:
    """The triangle inequality for each inner sum whose size is summed."""
    for total in sums(goal.term):
        summation = Summation(total, situation.general, scope, situation.goal)
        body = total.at(summation.index)
        sizes = (x for x in outer_parts(body) if is_a(x, "abs"))
        larger = {x: bound for x in sizes if (bound := _sum_of_sizes(x.args[0])) is not None}
        if larger:
            each = summation.guess(body <= replace(body, larger))
            yield summation.summed(each).told("the triangle inequality")


def _sum_of_sizes(term: Term) -> Term | None:
    inner = sums(term)
    lines = [line for x in inner if (line := coefficient(term, x))]
    if len({x.limits for x in inner}) != 1 or len(lines) < len(inner):
        return None
    index, _ = inner[0].opened(term.names)
    rest = normal(term - added(slope * x for (slope, _), x in zip(lines, inner, strict=True)))
    body = added(slope * x.at(index) for (slope, _), x in zip(lines, inner, strict=True))
    total = Binder("sum", (Abs(body), index, *inner[0].limits))
    return total if rest == ZERO else total + Abs(rest)
