"""Where vectors and matrices stand in a goal about sums: their prover is a leaf of the search."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import permutations

from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.matching import parts
from bounds.logic.trusted import folds as rules
from bounds.logic.trusted import kernel
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.words import has_vectors
from bounds.numerics.simplify import folded
from bounds.results import Step
from bounds.tactics.sequences import guesses
from bounds.tactics.sequences.induction import induction
from bounds.tactics.sequences.knowledge import (
    Deduction,
    Facts,
    by_logic,
    discharged,
    held,
    inferred,
    replaced,
)
from bounds.tactics.sequences.polynomials import (
    constant,
    folds,
    is_index,
    outer_parts,
    sums,
    unknowns,
)
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.terms import (
    Apply,
    Binder,
    Term,
    all_of,
    cached,
    call,
    children,
    equal,
    is_a,
    replace,
    symbols,
)

# For a short search and for any other. There are only two, so that later turns can reuse answers.
EFFORTS = (0.15, 0.6)
COST = 0.7  # Of a unit of that prover's work.
MOST_FAILED_GUESSES = 3


def attempts(situation: Situation, scope: Leeway) -> Iterator[Proved | None]:
    if not any(map(has_vectors, (situation.stated, *situation.known.facts))):
        return
    goal = situation.stated
    equations = [scope.guess(x, situation.general) for x in _simplifications(situation)]
    if equations and all(x.proved for x in equations):
        simpler = replace(goal, {children(x.formula)[0]: children(x.formula)[1] for x in equations})
        shown = replaced(goal, goal, equations, scope.guess(simpler, situation.general))
        yield situation.concluded(shown.proved)
    yield by_linear_algebra(situation, scope)
    if scope.depth > 1:
        yield scope.attempt(
            lambda x: next(filter(None, _with_consequences(situation, x)), None), 0.5
        )
    if vector_sums([goal]) and not folds(goal):
        yield scope.attempt(partial(induction, goal, situation.given), 0.7)


def _with_consequences(situation: Situation, scope: Leeway) -> Iterator[Proved | None]:
    from bounds.tactics.sequences.trajectories import consequences

    goal = situation.stated
    found = consequences(goal, situation.general, scope)
    situation.general.opened |= found.sources
    situation.given.opened |= found.sources
    richer = situation
    for facts in filter(None, (found.facts, found.totals)):
        richer = richer.anew(richer.general.plus(facts), scope)
        yield by_linear_algebra(richer, scope)
    if richer is situation:
        return
    totals = [total for fact in richer.facts for total in sums(fact.formula)]
    mention = Situation(
        all_of(x >= 0 for x in (*sums(richer.goal), *totals)), richer.general, scope
    )
    if (informed := guesses.informed(mention, scope)) is not mention:
        yield by_linear_algebra(richer.anew(informed.general, scope), scope)
    for bound in found.descents:
        yield situation.concluded(scope.attempt(partial(_from_bound, situation, bound), 0.6))


def _from_bound(situation: Situation, bound: Deduction, scope: Leeway) -> Proved | None:
    """With a sum of inner products replaced by what the descent of a potential allows it."""
    total, most = children(bound.formula)
    goal = normal(situation.stated)
    if (stronger := replace(goal, {normal(total): most})) == goal:
        return None
    lemma = scope.guess(stronger, situation.general)
    return by_logic(situation.stated, bound, lemma).proved


def _simplifications(situation: Situation) -> Iterator[Term]:
    """Equations that bring out a potential, or the hypothesis of an induction."""
    supposed = parts(all_of(situation.known.suppositions))
    for part in outer_parts(situation.stated):
        match part:
            case Apply("log", (Apply("/", (top, bottom)),)) if folds(situation.stated):
                if is_a(top, "det") and is_a(bottom, "det"):
                    yield equal(part, call("log", top) - call("log", bottom))
            case Apply("^", (base, exponent)) if exponent.names:
                for other in (x for x in supposed if is_a(x, "^") and children(x)[0] == base):
                    if constant(exponent - children(other)[1]) == 1:
                        yield equal(part, base * other)


def by_linear_algebra(situation: Situation, scope: Leeway) -> Proved | None:
    is_plain = not any(x.arity for x in symbols(situation.stated)) and not any(
        map(folds, (situation.stated, *(x.formula for x in situation.written)))
    )
    goal = situation.stated if is_plain else situation.goal
    facts = situation.written if is_plain else _relevant(goal, situation.facts)
    formulas = [goal, *(x.formula for x in facts)]
    if not any(map(has_vectors, formulas)) or _is_doubtful(situation, formulas):
        return None
    universals = [x for x in situation.known if is_a(x.formula, "forall")]
    shown = _shown(goal, [*_cuts(formulas, situation.known), *facts, *universals], scope)
    if is_plain or shown is None:
        return situation.concluded(shown)
    steps, normal_goal = list(shown.steps), folded(displayed(goal))
    if steps and steps[-1].formula == normal_goal and not steps[-1].depth:
        steps[-1] = Step(folded(displayed(situation.stated)), steps[-1].reason)
    return situation.finished(held(shown._replace(steps=tuple(steps))))


@cached
def _varying(term: Term) -> frozenset[Term]:
    """Its entries and folds."""
    if isinstance(term, Binder) or is_a(term, "at"):
        return frozenset([term])
    return frozenset[Term]().union(*map(_varying, children(term)))


def _relevant(goal: Term, facts: list[Deduction]) -> list[Deduction]:
    """Not those about other rounds, nor about a round that may be out of range."""
    facts = [x for x in facts if not _is_guarded(x.formula)]
    reached, size = set(_varying(goal)), 0
    if any(map(is_number, folds(goal))) or vector_sums([goal]):
        return facts
    while size < len(reached):
        size = len(reached)
        reached = reached.union(*(own for x in facts if (own := _varying(x.formula)) & reached))
    has_sums = any(isinstance(x, Binder) for x in reached)
    return [x for x in facts if has_sums or not reached or _varying(x.formula) <= reached]


def _is_guarded(formula: Term) -> bool:
    return is_a(formula, "implies") and all(map(is_index, unknowns(children(formula)[0])))


def _is_doubtful(situation: Situation, formulas: list[Term]) -> bool:
    """Samples take a sum of numbers for any number, so they do not see what linearity gives."""
    from bounds.tactics.vectors.samples import VectorSamples, calls_for_linearity

    is_split = calls_for_linearity(situation.goal, formulas)
    if is_split and any(has_vectors(x) for formula in formulas for x in sums(formula)):
        return False
    return isinstance(situation.samples, VectorSamples) and situation.samples.break_goal()


@lru_cache(maxsize=256)
def _implied(goal: Term, facts: tuple[Term, ...], effort: float) -> tuple[Proved | None, float]:
    from bounds.tactics import vectors

    return vectors.prove(goal, [*map(kernel.assume, facts)], effort)


def _shown(goal: Term, facts: list[Deduction], scope: Leeway) -> Proved | None:
    """Only the facts that it needs are then proved."""
    for _ in range(MOST_FAILED_GUESSES):
        usable = {x.formula: x for x in facts if not x.has_failed}
        found, work = _implied(goal, tuple(usable), EFFORTS[scope.effort > EFFORTS[0]])
        if found is None:
            scope.work.spend(COST * work)
            break
        theorem, needed = discharged(found.theorem), found.theorem.hypotheses
        premises = [*(usable[x] for x in needed), held(found._replace(theorem=theorem))]
        if proved := inferred(goal, premises, partial(kernel.detach, goal)).proved:
            return proved
    return None


def vector_sums(formulas: list[Term]) -> list[Binder]:
    found = (x for formula in formulas for x in parts(formula) if isinstance(x, Binder))
    return [x for x in dict.fromkeys(found) if x.head == "sum" and not is_number(x)]


def _cuts(formulas: list[Term], known: Facts) -> list[Deduction]:
    """A sum of vectors that is empty, or a few terms longer than another."""
    totals, found = vector_sums(formulas), []
    for total in totals:
        if is_empty := known.evident(call(">", *total.limits)):
            found.append(by_logic(equal(total, 0 * total), held(kernel.unfold(total)), is_empty))
    for total, other in permutations(totals, 2):
        (low, high), (start, end) = total.limits, other.limits
        if other.between(low, high) != total or (low != start and high != end):
            continue
        middle = end if low == start else normal(start - 1)
        if inside := known.evident((middle + 1 >= low) & (middle <= high)):
            whole = equal(total, total.between(low, middle) + total.between(middle + 1, high))
            found.append(by_logic(whole, held(rules.split(total, middle)), inside).normal)
    return found
