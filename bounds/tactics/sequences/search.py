"""The order in which methods are tried on a goal, all of whose symbols are fixed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.trusted.syntax import body_at, implies
from bounds.tactics.sequences import congruence, geometry, guesses, leaves
from bounds.tactics.sequences.induction import induction
from bounds.tactics.sequences.knowledge import (
    Deduction,
    Facts,
    by_logic,
    generalized,
    held,
    negated,
    supposing,
    told,
)
from bounds.tactics.sequences.polynomials import folds, outer_parts, sums
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.termwise import termwise
from bounds.terms import FALSE, Apply, Binder, Term, all_of
from bounds.terms.errors import Refused

SITUATION_COST = 4


def search(goal: Term, known: Facts, scope: Leeway) -> Proved | None:
    try:
        if (evident := known.evident(goal)) and evident.proved:
            return evident.proved
        return _by_logic(goal, known, scope)
    except Refused:  # A rule's side condition fails, or a term is too long to multiply out.
        return None


def _by_logic(goal: Term, known: Facts, scope: Leeway) -> Proved | None:
    match goal:
        case Apply("and", members):
            shown: list[Deduction] = []
            for member in members:
                if (proved := search(member, known.plus(shown), scope)) is None:
                    return induction(goal, known, scope) if _may_induct(scope) else None
                shown.append(held(proved))
            return by_logic(goal, *shown).proved
        case Apply("implies", (condition, consequence)):
            proved = search(consequence, known.assuming(condition), scope)
            return proved and supposing(condition, proved)
        case Binder(head="forall"):
            index = known.fresh(goal.index, goal)
            proved = search(body_at(goal, index), known, replace(scope, focus=None))
            return proved and generalized(index, proved)
        case Apply("not", (Binder() as inner,)):
            proved = search(FALSE, known.assuming(inner), scope)
            return proved and by_logic(goal, held(supposing(inner, proved))).proved
        case Apply("not", (inner,)) if negated(inner) != goal:
            proved = search(negated(inner), known, scope)
            return proved and by_logic(goal, held(proved)).proved
    for proved in _attempts(goal, known, scope):
        if proved:
            return told(proved, "the above" if proved.steps else "algebra")
    return None


def _may_induct(scope: Leeway) -> bool:
    return scope.may_induct and scope.depth > 1


def _attempts(goal: Term, known: Facts, scope: Leeway) -> Iterator[Proved | None]:
    """Cheapest first."""
    scope.work.spend(SITUATION_COST)
    plain = Situation(goal, known)
    yield leaves.linearly(plain, scope)
    yield from geometry.attempts(plain, scope)
    level = replace(scope, depth=scope.depth + 1)  # For steps that only make the goal smaller.
    yield congruence.by_laws(congruence.SHARED, goal, known, level)
    yield congruence.by_arguments(goal, known, level)

    situation = guesses.informed(plain, scope) if scope.depth > 0 else plain
    if situation is not plain:
        yield leaves.linearly(situation, scope)
    yield leaves.thoroughly(situation, scope)
    if scope.depth <= 0:
        return

    own = [fold for fold in folds(situation.goal) if scope.attends_to(fold)]
    has_folds = bool(own) or (
        scope.focus is None and any(folds(x.formula) for x in situation.layers[-1])
    )
    if has_folds:
        yield termwise(situation, scope)
        if summed := guesses.summed_facts(situation, scope):
            more = situation.extended(summed)
            yield leaves.linearly(more, scope) or leaves.thoroughly(more, scope)
    if own:
        yield from _simpler_goals(situation, scope)
    if _may_induct(scope) and (own or scope.focus is None or plain.has_instances):
        yield induction(goal, known, scope)
    yield congruence.by_laws(congruence.PARALLEL, goal, known, scope)


def _simpler_goals(situation: Situation, scope: Leeway) -> Iterator[Proved | None]:
    goal, known = situation.stated, situation.general
    level = replace(scope, depth=scope.depth + 1)
    match goal:
        case Apply("=", (left, right)) if is_number(left):
            sides = [level.guess(left <= right, known), level.guess(left >= right, known)]
            yield situation.concluded(by_logic(goal, *sides).proved)
        case Apply("!=", (left, right)) if is_number(left):
            for side in (left > right, left < right):
                yield situation.concluded(by_logic(goal, level.guess(side, known)).proved)
        case Apply("or", (*others, last)):
            rest = implies(all_of(map(negated, others)), last)
            yield situation.concluded(by_logic(goal, level.guess(rest, known)).proved)
    yield situation.concluded(congruence.by_laws(congruence.UNDONE, goal, known, level))
    yield congruence.by_tangents(situation, scope)
    for condition in _distinctions(situation, scope):
        cases = (implies(case, goal) for case in (condition, negated(condition)))
        yield situation.concluded(by_logic(goal, *(scope.guess(x, known) for x in cases)).proved)
        break


def _distinctions(situation: Situation, scope: Leeway) -> Iterator[Term]:
    """Conditions that settle whether a range is empty, or which way a corner around a sum goes."""
    found: list[Term] = []
    for part in outer_parts(situation.goal):
        if any(map(scope.attends_to, folds(part))):
            match part:
                case Apply("abs", (x,)):
                    found.append(x >= 0)
                case Apply("min" | "max", (x, y)):
                    found.append(x <= y)
                case Apply("ite", (test, _, _)):
                    found.append(test)
    found += [x.limits[1] < x.limits[0] for x in sums(situation.goal) if scope.attends_to(x)]
    known = situation.known
    return (x for x in found if not (known.evident(x) or known.evident(negated(x))))
