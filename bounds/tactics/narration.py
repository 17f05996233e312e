"""Carries plans out, and keeps beside each theorem the steps that a reader is shown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bounds.logic.lemmas import Proved
from bounds.logic.proof import pruned
from bounds.logic.trusted import kernel
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.solvers import Theory
from bounds.numerics.simplify import folded
from bounds.results import SUPPOSE, Step
from bounds.tactics.context import Assumptions
from bounds.tactics.plans import Plan
from bounds.terms import Term, all_of
from bounds.terms.errors import Refused


def _in_order(plan: Plan, seen: set[Plan]) -> Iterator[Plan]:
    if plan not in seen:
        seen.add(plan)
        for premise in plan.premises:
            yield from _in_order(premise, seen)
        yield plan


def _worded(formula: Term) -> Term:
    return folded(pruned(displayed(formula)))


def carried_out(plan: Plan, context: Assumptions) -> Proved:
    theorem = kernel.detach(plan.formula, [plan.carried_out(context, {})])
    told = [step for step in _in_order(plan, set()) if step.reason]
    steps = dict.fromkeys(Step(_worded(step.formula), step.reason) for step in told)
    lemmas = (step.lemma for step in told if step.lemma)
    return Proved(theorem, tuple(steps), tuple(lemmas), tuple(sorted(plan.credits)))


def supposing(conditions: Sequence[Term], shown: Proved) -> Proved:
    """What was shown under these conditions, as an implication."""
    theorem = shown.theorem
    for condition in reversed(conditions):
        theorem = kernel.discharge(condition, theorem)
    if not (conditions and shown.steps):
        return shown._replace(theorem=theorem)
    inner = (replace(step, depth=step.depth + 1) for step in shown.steps)
    steps = (Step(_worded(all_of(conditions)), SUPPOSE), *inner)
    return shown._replace(theorem=theorem, steps=steps)


def joined(goal: Term, parts: Sequence[Proved]) -> Proved:
    """The goal, which follows from the parts by logic."""
    theorems = [part.theorem for part in parts]
    steps = tuple(step for part in parts for step in part.steps)
    lemmas = tuple(lemma for part in parts for lemma in part.lemmas)
    credits = tuple(name for part in parts for name in part.credits)
    with suppress(Refused):
        return Proved(kernel.detach(goal, theorems), steps, lemmas, credits)
    return Proved(kernel.smt(goal, theorems, Theory.QUICK), steps, lemmas, credits)
