"""Where vectors and matrices stand in a goal about sums: their prover is a leaf of the search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bounds.logic.lemmas import Proved
from bounds.logic.matching import is_a
from bounds.logic.trusted import kernel
from bounds.logic.trusted.words import has_vectors
from bounds.tactics.sequences.knowledge import Deduction, held
from bounds.tactics.sequences.polynomials import folds
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.terms import Term, symbols

COST = 100


def attempts(situation: Situation, scope: Leeway) -> Iterator[Proved | None]:
    if any(map(has_vectors, (situation.goal, *(x.formula for x in situation.facts)))):
        yield by_linear_algebra(situation, scope)


def by_linear_algebra(situation: Situation, scope: Leeway) -> Proved | None:
    if situation.samples.refute(situation.goal) and not is_a(situation.goal, "="):
        return None
    universals = [x for x in situation.known if is_a(x.formula, "forall")]
    if any(x.arity for x in symbols(situation.stated)) or folds(situation.stated):
        shown = _shown(situation.goal, [*situation.facts, *universals], scope)
        return shown and situation.finished(held(shown))
    return situation.concluded(_shown(situation.stated, [*situation.written, *universals], scope))


def _shown(goal: Term, facts: Sequence[Deduction], scope: Leeway) -> Proved | None:
    """Only the facts that it needs are then proved."""
    from bounds.tactics import vectors

    scope.work.spend(COST)
    usable = {x.formula: x for x in facts if not x.has_failed}
    if (found := vectors.prove(goal, [*map(kernel.assume, usable)], scope.effort)) is None:
        return None
    theorem, needed, steps = found.theorem, found.theorem.hypotheses, []
    for hypothesis in needed:
        theorem = kernel.discharge(hypothesis, theorem)
    premises = []
    for hypothesis in needed:
        if (proved := usable[hypothesis].proved) is None:
            return None
        premises.append(proved.theorem)
        steps += proved.steps
    steps += found.steps
    return Proved(kernel.detach(goal, [theorem, *premises]), tuple(dict.fromkeys(steps)))
