"""The order in which methods are tried on a goal, all of whose symbols are fixed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.solvers import is_closed_form
from bounds.logic.trusted.syntax import body_at, implies
from bounds.tactics.sequences import congruence, geometry, guesses, leaves, majorants, series
from bounds.tactics.sequences.chaining import by_chaining
from bounds.tactics.sequences.exchanging import are_crossed, by_logarithms, exchanged
from bounds.tactics.sequences.induction import induction, is_recursive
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
from bounds.tactics.sequences.narration import ROUTINE
from bounds.tactics.sequences.polynomials import folds, is_integer, outer_parts, sums
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.termwise import termwise
from bounds.tactics.sequences.tidying import tidied
from bounds.terms import FALSE, Apply, Binder, Term, all_of, is_a
from bounds.terms.errors import Refused

Approach = Callable[[Situation, Leeway], Proved | None]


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
                    return None if scope.doubts(goal, known) else induction(goal, known, scope)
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
        case Apply("integer", (x,)) if is_integer(x):
            return by_logic(goal).proved
        case Apply("converges", (Binder() as total,)):
            if proved := series.convergence(total, known, scope):
                return proved
    for proved in _attempts(goal, known, scope):
        if proved:
            return told(proved, "the above" if proved.steps else ROUTINE)
    return None


def _attempts(goal: Term, known: Facts, scope: Leeway) -> Iterator[Proved | None]:
    """Cheapest first."""
    plain = Situation(goal, known, scope)
    yield leaves.linearly(plain, scope)
    if scope.doubts(goal, known):
        return
    yield from geometry.attempts(plain, scope)
    yield scope.attempt(partial(congruence.by_laws, congruence.SHARED, goal, known), 0.7)
    yield scope.attempt(partial(congruence.by_arguments, goal, known), 0.7)
    factored = scope.attempt(partial(congruence.by_factoring, goal, plain.known), 0.7)
    yield plain.concluded(factored)
    if any(map(scope.attends_to, sums(plain.goal))):
        yield scope.attempt(partial(congruence.by_laws, congruence.CORNERS, goal, known), 0.7)

    situation = guesses.informed(plain, scope) if scope.depth > 0 else plain
    if situation is not plain:
        yield leaves.linearly(situation, scope)
    approaches = list(_approaches(situation, scope))
    for approach, share in approaches:
        is_last = approach is approaches[-1][0]
        yield scope.attempt(partial(approach, situation), 1 if is_last else share)


def _approaches(situation: Situation, scope: Leeway) -> Iterator[tuple[Approach, float]]:
    """Each with the share of the remaining work that it may take."""
    own = [fold for fold in folds(situation.goal) if scope.attends_to(fold)]
    yield leaves.thoroughly, 0.3 if own else 0.6
    if scope.depth <= 0:
        return
    is_about_folds = bool(own) or (
        scope.focus is None and any(folds(x.formula) for x in situation.layers[-1])
    )
    if any(is_series(fold) and not is_closed_form(fold) for fold in own):
        yield _by_parts, 0.8
        yield series.by_comparison, 1
        return
    if is_first := scope.may_induct and is_recursive(situation):
        yield _inductively, 0.6
    is_general = situation.has_instances or any(is_a(x, "forall") for x in situation.given.local)
    if is_about_folds or (is_general and scope.focus is None):
        yield _by_summing, 0.3
    if own:
        yield tidied, 0.8
    if are_crossed(own):
        yield exchanged, 0.7
    if is_about_folds:
        yield termwise, 0.6
    if own:
        yield _by_parts, 0.6
        yield from [(exchanged, 0.5)] * (not are_crossed(own))
        yield congruence.by_tangents, 0.5
        yield majorants.by_majorants, 0.4
        yield _undone, 0.5
    if scope.may_induct and not is_first and (own or situation.has_instances):
        yield _inductively, 0.6
    if is_about_folds:
        yield by_chaining, 0.6
    if own:
        yield by_logarithms, 0.6
        yield _by_cases, 0.7
    yield _in_parallel, 1


def _inductively(situation: Situation, scope: Leeway) -> Proved | None:
    return induction(situation.stated, situation.given, scope)


def _in_parallel(situation: Situation, scope: Leeway) -> Proved | None:
    return congruence.by_laws(congruence.PARALLEL, situation.stated, situation.given, scope)


def _undone(situation: Situation, scope: Leeway) -> Proved | None:
    goal, known = situation.stated, situation.general
    for form in dict.fromkeys([goal, *congruence.isolated(goal, scope)]):
        if proved := congruence.by_laws(congruence.UNDONE, form, known, scope):
            return situation.concluded(by_logic(goal, held(proved)).proved)
    return None


def _by_summing(situation: Situation, scope: Leeway) -> Proved | None:
    summed = guesses.summed_facts(situation, scope)
    return leaves.by_algebra(situation.extended(summed), scope) if summed else None


def _by_parts(situation: Situation, scope: Leeway) -> Proved | None:
    """Relations and alternatives that come down to inequalities."""
    goal, known = situation.stated, situation.general
    ways: list[list[Term]] = []
    match goal:
        case Apply("=", (left, right)) if is_number(left):
            ways = [[left <= right, left >= right]]
        case Apply("!=", (left, right)) if is_number(left):
            ways = [[left > right], [left < right]]
        case Apply("or", members):
            others = (all_of(negated(x) for x in members if x != one) for one in members)
            ways = [[implies(rest, one)] for rest, one in zip(others, members, strict=True)][::-1]
    shown = (by_logic(goal, *(scope.guess(x, known) for x in way)).proved for way in ways)
    return situation.concluded(next(filter(None, shown), None))


def _by_cases(situation: Situation, scope: Leeway) -> Proved | None:
    goal, known = situation.stated, situation.general
    if (condition := next(_distinctions(situation, scope), None)) is None:
        return None
    scope = replace(scope, may_induct=False)
    cases = (scope.guess(implies(case, goal), known) for case in (condition, negated(condition)))
    return situation.concluded(by_logic(goal, *cases).proved)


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
