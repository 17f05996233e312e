"""The steps of a proof about vectors as a reader is shown them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace as changed

from bounds.language.sorts import is_number
from bounds.logic.matching import parts
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.words import DIMENSION
from bounds.numerics.simplify import folded
from bounds.results import Step
from bounds.terms import ONE, Apply, Number, Term, children, is_a, replace, subterms

LINEARITY = "linearity"


def _unsigned(term: Term) -> Term | None:
    """Its negative, if it is written with a minus sign."""
    match term:
        case Apply("neg", (inner,)):
            return inner
        case Apply("-", (Number(0), inner)):
            return inner
        case Number(value) if value < 0:
            return Number(-value)
        case Apply("*" | "/", (first, second)) if (rest := _unsigned(first)) is not None:
            return second if rest == ONE and term.head == "*" else term.rebuilt((rest, second))
    return None


def tidied(term: Term) -> Term:
    """An equal term, without what substituting and multiplying out leave behind."""
    if not isinstance(term, Apply):
        return term
    term = term.rebuilt(map(tidied, term.args))
    match term:
        case Apply("+" | "-" as head, (left, right)) if (rest := _unsigned(right)) is not None:
            return left - rest if head == "+" else left + rest
        case Apply("neg", (inner,)) if (rest := _unsigned(inner)) is not None:
            return rest
        case Apply("*", (factor, Apply("/", (Number(1), divisor)))):
            return factor / divisor
        case Apply("*", (Apply("identity"), other) | (other, Apply("identity"))):
            return term if is_number(other) else other
        case Apply("det", (Apply("identity"),)):
            return ONE
        case Apply("at", (table, *indices)):
            return term.rebuilt((table, *map(normal, indices)))
    return term


def worded(steps: Sequence[Step], stated: Sequence[Term]) -> tuple[Step, ...]:
    """`stated` are the goal and the facts that its proof assumes."""
    seen = {x for formula in stated for x in parts(formula)}
    totals = {x for x in seen if is_a(x, "sum") and not is_number(x)}
    dimension = min((x for x in seen if is_a(x, "dim")), key=str, default=DIMENSION)
    found: dict[object, Step] = {}
    for step in steps:
        assert step.formula is not None
        if step.reason == LINEARITY:
            total, pieces = children(step.formula)
            is_linked = not totals or total in totals or not totals.isdisjoint(subterms(pieces))
            if total not in seen or not is_linked:
                continue
        formula = replace(tidied(step.formula), {DIMENSION: dimension})
        shown = changed(step, formula=folded(displayed(formula)))
        found.setdefault((shown.formula, shown.depth), shown)
    return tuple(found.values())
