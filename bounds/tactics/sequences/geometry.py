"""Where vectors and matrices stand in a goal about sums: their prover is a leaf of the search."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import permutations

from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.matching import is_a, parts
from bounds.logic.trusted import folds as rules
from bounds.logic.trusted import kernel
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.words import has_vectors
from bounds.tactics.sequences import guesses
from bounds.tactics.sequences.knowledge import Deduction, Facts, by_logic, held, inferred
from bounds.tactics.sequences.polynomials import folds
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.terms import (
    Binder,
    Term,
    call,
    equal,
    symbols,
)

COST = 60
MOST_FAILED_GUESSES = 3


def attempts(situation: Situation, scope: Leeway) -> Iterator[Proved | None]:
    if not any(map(has_vectors, (situation.stated, *situation.known.facts))):
        return
    from bounds.tactics.sequences.trajectories import enriched

    yield by_linear_algebra(situation, scope)
    goal = situation.stated
    if scope.depth > 1 and (known := enriched(goal, situation.general, scope)):
        richer = Situation(goal, known, scope)
        yield situation.concluded(by_linear_algebra(richer, scope))
        if (informed := guesses.informed(richer, scope)) is not richer:
            yield situation.concluded(by_linear_algebra(informed, scope))
        yield situation.concluded(scope.prove(goal, known, share=0.5))


def by_linear_algebra(situation: Situation, scope: Leeway) -> Proved | None:
    if not any(map(has_vectors, (situation.goal, *(x.formula for x in situation.facts)))):
        return None
    is_plain = not (folds(situation.stated) or any(x.arity for x in symbols(situation.stated)))
    is_plain = is_plain and not any(folds(x.formula) for x in situation.written)
    is_identity = is_a(situation.goal, "=") and folds(situation.goal)
    if not is_identity and _is_doubtful(situation):
        return None
    universals = [x for x in situation.known if is_a(x.formula, "forall")]
    if is_plain:
        facts = [*situation.written, *universals]
        return situation.concluded(_shown(situation.stated, facts, scope))
    cuts = _cuts([situation.goal, *(x.formula for x in situation.facts)], situation.known)
    shown = _shown(situation.goal, [*cuts, *situation.facts, *universals], scope)
    return shown and situation.finished(held(shown))


def _is_doubtful(situation: Situation) -> bool:
    from bounds.tactics.vectors.samples import VectorSamples

    return isinstance(situation.samples, VectorSamples) and situation.samples.break_goal()


@lru_cache(maxsize=64)
def _implied(goal: Term, facts: tuple[Term, ...], effort: float) -> Proved | None:
    from bounds.tactics import vectors

    return vectors.prove(goal, [*map(kernel.assume, facts)], effort)


def _shown(goal: Term, facts: list[Deduction], scope: Leeway) -> Proved | None:
    """Only the facts that it needs are then proved."""
    for _ in range(MOST_FAILED_GUESSES):
        scope.work.spend(COST)
        usable = {x.formula: x for x in facts if not x.has_failed}
        if (found := _implied(goal, tuple(usable), scope.effort)) is None:
            break
        theorem, needed = found.theorem, found.theorem.hypotheses
        for hypothesis in needed:
            theorem = kernel.discharge(hypothesis, theorem)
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
