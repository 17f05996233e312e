"""Lines that lie above or below a function of the outcome, and so bound its mean."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from bounds.language.calculus import derivative
from bounds.logic.failures import Unproved
from bounds.logic.matching import named
from bounds.logic.trusted.syntax import E, is_fixed, substitute
from bounds.numerics.simplify import simplified
from bounds.tactics.context import for_floats, is_plain
from bounds.tactics.plans import Plan, attempts
from bounds.tactics.polynomials import polynomial
from bounds.tactics.rewriting import RELATION
from bounds.tactics.variables import atoms
from bounds.terms import ZERO, Binder, Term, call, children, is_a
from bounds.terms.errors import Undecided

if TYPE_CHECKING:
    from bounds.tactics.planner import Planner


def argument_of(body: Term) -> Term:
    """The largest part of it, affine or an atom, through which it depends on the outcome."""
    if is_a(body, "at") or isinstance(body, Binder):
        return body
    if all(
        len(m) == 1 and m[0][1] == 1 and atoms(m[0][0]) == [m[0][0]] for m in polynomial(body) if m
    ):
        return body
    found = {argument_of(child) for child in children(body) if not is_fixed(child)}
    if len(found) > 1 and len(atoms(body)) > 1:
        raise Unproved(body)
    return found.pop() if len(found) == 1 else atoms(body)[0]


def envelopes(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    """Constants and lines that lie on this side of it: Jensen's tangent, and the chord."""
    guesses = [ZERO, *attempts(partial(_lines, planner, body))]
    return where_true(planner, (call(RELATION[side], body, x) for x in dict.fromkeys(guesses)))


def where_true(planner: Planner, formulas: Iterable[Term]) -> Iterator[Plan]:
    """Plans for those that seem to hold at every outcome."""
    for formula in formulas:
        with suppress(Unproved):
            yield planner.variables.everywhere(formula)


def _lines(planner: Planner, body: Term) -> Iterator[Term]:
    variables = planner.variables
    inner, y = argument_of(body), variables.fresh("y")
    curve = named(body, {inner: y})
    if not is_plain(curve):
        return

    def height(x: Term) -> Term:
        return simplified(substitute(curve, {y: x}))

    ends = list(attempts(partial(variables.ends, inner)))
    yield from map(height, ends)
    if inner == body:
        return
    if len(ends) == 2:
        low, high = ends
        yield height(low) + simplified((height(high) - height(low)) / (high - low)) * (inner - low)
    yield from (height(end) + sign * (inner - end) for end in ends for sign in (1, -1))
    if is_a(body, "abs"):
        yield from (children(body)[0], -children(body)[0])
        return
    for mean in planner.estimates(E(inner), 0)[:1]:
        try:
            slope = variables.model.term(derivative(for_floats(curve), y.name))
        except Undecided:
            return
        yield height(mean.value) + simplified(substitute(slope, {y: mean.value})) * (
            inner - mean.value
        )
