"""Hands a goal and its ground facts to z3 and the prover of real inequalities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from bounds.logic.lemmas import Proved
from bounds.logic.routine import by_prover
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Theory, z3_core
from bounds.logic.trusted.syntax import is_closing
from bounds.tactics.sequences import laws
from bounds.tactics.sequences.instances import quantifiers
from bounds.tactics.sequences.knowledge import Deduction, discharged, inferred
from bounds.tactics.sequences.polynomials import folds, outer_parts
from bounds.tactics.sequences.samples import Samples
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.terms import Term, all_of, cached, heads
from bounds.terms.errors import Refused

COSTS = {Theory.LINEAR: 3, Theory.GROUND: 15, Theory.POLYNOMIAL: 30}
GLANCE = 0.04
PROVER_COSTS = {GLANCE: 120, 0.3: 700}  # Of a failure, at each effort.
MOST_DROPPED = 10
MOST_FAILED_GUESSES = 4


def linearly(situation: Situation, scope: Leeway) -> Proved | None:
    """With each product as an unknown of its own."""
    formulas = (situation.goal, *(fact.formula for fact in situation.facts))
    cancelled = (law for formula in formulas for law in laws.cancellations(formula))
    shown = by_z3(situation.goal, [*situation.facts, *cancelled], Theory.LINEAR, scope)
    return situation.finished(shown) if shown else None


def thoroughly(situation: Situation, scope: Leeway) -> Proved | None:
    """From as few of the facts as samples say may be enough."""
    goal = situation.goal
    if situation.samples.refute(goal):
        return None
    layers = (layer for layer in situation.layers if _may_suffice(layer, situation, scope))
    for facts, _ in zip(layers, range(2), strict=False):
        if shown := _nonlinearly(goal, facts, scope):
            return situation.finished(shown)
    return None


def by_algebra(situation: Situation, scope: Leeway) -> Proved | None:
    return linearly(situation, scope) or thoroughly(situation, scope)


def _may_suffice(facts: Sequence[Deduction], situation: Situation, scope: Leeway) -> bool:
    samples = Samples([fact.formula for fact in facts if not fact.has_failed])
    scope.work.spend(1 + samples.work)
    return not samples.refute(situation.goal)


def _nonlinearly(goal: Term, facts: list[Deduction], scope: Leeway) -> Deduction | None:
    formulas = [goal, *(fact.formula for fact in facts)]
    informed = [*facts, *laws.about_functions(formulas)]
    is_algebraic = not any(laws.is_transcendental(x) for f in formulas for x in outer_parts(f))
    for theory in (Theory.GROUND, Theory.POLYNOMIAL)[: 2 if is_algebraic else 1]:
        if shown := by_z3(goal, informed, theory, scope):
            return shown
    if not is_algebraic and (shown := _by_prover(goal, facts, scope)):
        return shown
    return None if is_algebraic else by_z3(goal, informed, Theory.POLYNOMIAL, scope)


def by_z3(
    goal: Term, facts: Sequence[Deduction], theory: Theory, scope: Leeway
) -> Deduction | None:
    """Only the facts that z3 needs are then proved."""
    for _ in range(MOST_FAILED_GUESSES):
        scope.work.spend(COSTS[theory] + len(facts) / 10)
        facts = [fact for fact in facts if not fact.has_failed]
        if (core := z3_core(goal, [fact.formula for fact in facts], theory)) is None:
            break
        needed = [facts[place] for place in core]
        if all(fact.proved for fact in needed):
            return _if_proved(goal, needed, lambda shown: _smt(goal, shown, theory))
    return None


def _smt(goal: Term, premises: list[Theorem], theory: Theory) -> Theorem:
    if theory is Theory.GROUND:  # Its search is not the same with fewer facts.
        with suppress(Refused):
            return kernel.smt(goal, premises, theory)
        theory = Theory.POLYNOMIAL
    return kernel.smt(goal, premises, theory)


def _by_prover(goal: Term, facts: Sequence[Deduction], scope: Leeway) -> Deduction | None:
    """A glance, and then in earnest if there is work left. Guesses are proved only if it helps."""
    plain = [x for x in facts if not quantifiers(x.formula, True) and not is_closing(x.formula)]
    is_slow = "inf" in heads(all_of([goal, *(fact.formula for fact in plain)]))
    for effort, cost in PROVER_COSTS.items():
        if (is_slow or cost > scope.work.left) and effort > GLANCE:
            break
        usable = [fact for fact in plain if not fact.has_failed]
        if _implication(goal, tuple(fact.formula for fact in usable), effort):
            needed = [fact for fact in _fewer(goal, usable) if fact.proved]
            if rule := _implication(goal, tuple(fact.formula for fact in needed), effort):
                return _if_proved(goal, needed, lambda shown: kernel.detach(goal, [rule, *shown]))
        scope.work.spend(cost)
    return None


def _fewer(goal: Term, facts: list[Deduction]) -> list[Deduction]:
    """Without each fact about folds that samples and a glance agree is not needed."""
    kept = facts
    for fact in reversed([x for x in facts if folds(x.formula)][:MOST_DROPPED]):
        others = [x for x in kept if x is not fact]
        if not Samples([x.formula for x in others]).refute(goal):
            kept = others
    formulas = tuple(fact.formula for fact in kept)
    return kept if kept is facts or _implication(goal, formulas, GLANCE) else facts


@cached
def _implication(goal: Term, facts: tuple[Term, ...], effort: float) -> Theorem | None:
    try:
        return discharged(by_prover(goal, [*map(kernel.assume, facts)], effort))
    except Refused:
        return None


def _if_proved(
    goal: Term, facts: Sequence[Deduction], rule: Callable[[list[Theorem]], Theorem]
) -> Deduction | None:
    finding = inferred(goal, facts, rule)
    return finding if finding.proved else None
