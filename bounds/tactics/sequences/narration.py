"""The lines that a reader is shown of a proof."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from bounds.language.sorts import is_number
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.ring import normal
from bounds.numerics.simplify import folded
from bounds.results import SUPPOSE, Step
from bounds.terms import FALSE, ZERO, Apply, Binder, Term, is_infinite

Steps = tuple[Step, ...]
ROUTINE = "algebra"


def with_line(steps: Steps, formula: Term, reason: str) -> Steps:
    line = Step(shown(formula), "a contradiction" if formula == FALSE else reason)
    if steps and steps[-1].formula == line.formula and not steps[-1].depth:
        return steps
    last = [(step.reason, step.depth) for step in steps[-2:]]
    if last == [(SUPPOSE, 0), (ROUTINE, 1)] and reason.endswith(("by term", "by factor")):
        steps = steps[:-2]  # The line itself shows the terms.
    return (*steps, line)


def under(condition: Term, steps: Steps) -> Steps:
    deeper = tuple(replace(step, depth=step.depth + 1) for step in steps)
    return (Step(shown(condition), SUPPOSE), *deeper) if steps else ()


def joined(parts: Iterable[Steps]) -> Steps:
    """Each line once. A supposition goes together with all that stands under it."""
    blocks: list[Steps] = []
    for step in (step for part in parts for step in part):
        if step.depth and blocks:
            blocks[-1] += (step,)
        else:
            blocks.append((step,))
    return tuple(step for block in dict.fromkeys(blocks) for step in block)


def shown(formula: Term) -> Term:
    return folded(displayed(_tidied(formula)))


def _tidied(term: Term) -> Term:
    """With `k + 2` for the index `k + 1 + 1`, and 0 for a sum of zeros."""
    match term:
        case Binder(head="sum") if term.body == ZERO:
            return ZERO
        case Binder():
            ends = (x if is_infinite(x) else normal(x) for x in term.limits)
            return term.rebuilt((_tidied(term.body), term.index, *ends))
        case Apply("at", (table, *places)) if all(map(is_number, places)):
            return term.rebuilt((table, *map(normal, places)))
        case Apply(head, args) if head != "~":
            return term.rebuilt(map(_tidied, args))
    return term
