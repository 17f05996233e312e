"""A nearby claim that is proved: with a better constant, or the assumption that was missing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice, permutations
from typing import NamedTuple

import numpy as np

from bounds.algebra.refutation.margins import precise_margin
from bounds.algebra.refutation.points import confirm
from bounds.algebra.refutation.refute import refute, witness
from bounds.algebra.refutation.roots import roots
from bounds.algebra.refutation.space import Exact, Space
from bounds.algebra.refutation.ties import closed_forms
from bounds.closed_forms.frontier import ENDLESS, Frontier, frontier
from bounds.closed_forms.templates import Template, assuming, showing, templates
from bounds.language.claims import Claim
from bounds.numerics.floats import array
from bounds.numerics.rigorous import approximate
from bounds.results import Counterexample, Repair
from bounds.terms import (
    MIRRORED,
    Apply,
    Number,
    Symbol,
    Term,
    call,
    conjuncts,
    is_a,
    substitute,
    subterms,
)
from bounds.terms import replace as replaced
from bounds.terms.errors import Undecided, Undefined

MOST_PROOFS = 3  # Of repairs that a search has failed to refute.
MOST_GUESSES = 6  # Where there is no such screen.
MOST_CONSTANTS = 5
ROUNDS = 40  # Of each descent.
LARGEST_FACTOR = 10  # A constant that must change by more is not what went wrong.
LEAST_KEPT = 0.02  # An assumption must leave this share of the sampled points.


class Proposal(NamedTuple):
    """Repairs of one kind, the best first. The lower the cost, the milder the change."""

    cost: float
    repairs: list[Repair]


def repair(
    claim: Claim, counterexample: Counterexample, proves: Callable[[Claim], bool]
) -> Repair | None:
    if not (claim.is_scalar or claim.is_random):
        from bounds.closed_forms.neighbours import neighbours

        return next((x for x in islice(neighbours(claim), MOST_PROOFS) if proves(x.claim)), None)
    point = {
        name: counterexample.values[name]
        for name in claim.parameters
        if name in counterexample.values
    }
    if len(point) < len(claim.parameters):
        return None
    if claim.is_random:
        candidates = islice(_guided(claim, counterexample, point), MOST_GUESSES)
    else:
        searched = chain(_relaxed(claim, point), _searched(claim, point))
        candidates = islice((r for r in searched if _survives(r.claim)), MOST_PROOFS)
    return next((candidate for candidate in candidates if proves(candidate.claim)), None)


def _survives(claim: Claim) -> bool:
    return refute(claim.assumptions, claim.goal, 0.1) is None


def _relaxed(claim: Claim, point: Exact) -> Iterator[Repair]:
    """For a tie, the inequality that is not strict."""
    links = [x for x in conjuncts(claim.show) if is_a(x, "<", ">")]
    ties = {
        x: Apply(x.head + "=", x.args) for x in links if precise_margin(claim.inline(x), point) == 0
    }
    for old, new in ties.items():
        yield showing(claim, replaced(claim.show, {old: new}), new.head, old.head)


def _searched(claim: Claim, point: Exact) -> Iterator[Repair]:
    proposals = [*_constants(claim, point), *_assumptions(claim, point), *_reversal(claim)]
    for proposal in sorted(proposals, key=lambda p: p.cost):
        yield from proposal.repairs


def _reversal(claim: Claim) -> Iterator[Proposal]:
    match claim.show:
        case Apply("<" | "<=" | ">" | ">=" as head, sides):
            turned = replace(claim, show=Apply(MIRRORED[head], sides))
            if refute(turned.assumptions, turned.goal, 0) is None:
                yield Proposal(1.9, [Repair(turned, "holds the other way round")])
        case Apply("=", sides):
            yield Proposal(1.5, [showing(claim, Apply(x, sides), x, "=") for x in ("<=", ">=")])


def _past(last: Frontier) -> list[Term]:
    """Values just past a frontier: the closest, and a rounder one that is easier to prove."""
    values = last.values((4, 2), last.closed_forms()[:1])
    return list(dict.fromkeys([values[0], values[-1]]))


def _constants(claim: Claim, point: Exact) -> Iterator[Proposal]:
    for template in templates(claim)[:MOST_CONSTANTS]:
        old = template.old
        search = _balancing(template, point) if is_a(claim.show, "=") else _sufficient(template)
        for values in search:
            if 1 / LARGEST_FACTOR <= (factor := approximate(values[0]) / old) <= LARGEST_FACTOR:
                cost = template.cost + abs(math.log(factor)) + _oddity(values[0], template)
                yield Proposal(cost, list(map(template.filled, values)))


def _oddity(new: Term, template: Template) -> float:
    """An author who wrote an integer more likely meant another one than 2.005.

    If another one also saves the bound as it was stated, that is all but surely the slip.
    """
    if template.old.denominator != 1:
        return 0
    bound = _sides(template.claim.show)[-1]
    saves_bound = (
        isinstance(new, Number)
        and new.value.denominator == 1
        and template.hole.name not in bound.names
    )
    return 0.2 * min(len(str(new)) - 3, 2) - 0.5 * saves_bound


def _balancing(template: Template, point: Exact) -> Iterator[list[Term]]:
    """An identity's constant is whatever balances it at the counterexample."""
    left, right = (substitute(side, point) for side in _sides(template.claim.goal))
    for root in roots(left, right, template.hole.name):
        with suppress(Undecided, Undefined):
            yield from ([form] for form in islice(closed_forms(approximate(root), 1e-12), 1))


def _sufficient(template: Template) -> Iterator[list[Term]]:
    """An inequality's constant must pass all the values for which it fails."""
    hole, claim, old = template.hole, template.claim, template.old
    for direction in (1, -1):
        far = old * Fraction(LARGEST_FACTOR) ** direction
        extreme = template.filled(Number(far)).claim
        if refute(extreme.assumptions, extreme.goal, 0) is None:
            within = [hole >= min(old, far), hole <= max(old, far)]
            last = frontier([*claim.assumptions, *within], claim.goal, hole.name, direction, ROUNDS)
            if last and not math.isclose(last.value, far, rel_tol=1e-3):
                yield _past(last)


def _sides(formula: Term) -> tuple[Term, ...]:
    return formula.args if isinstance(formula, Apply) else ()


def _head(formula: Term) -> str:
    return formula.head if isinstance(formula, Apply) else ""


def _comparisons(claim: Claim) -> Iterator[Term]:
    """Assumptions that authors forget: an order of two names, or the sign of a difference."""
    for first, second in permutations(claim.parameters[:5], 2):
        if (first in claim.integers) == (second in claim.integers):
            yield Symbol(first) <= Symbol(second)
    for part in subterms(claim.goal):
        match part:
            case Apply("-", (a, b)) if part.names <= set(claim.parameters) and len(str(part)) < 16:
                if len(part.names) > 1:
                    yield from (a >= b, a <= b)


def _assumptions(claim: Claim, point: Exact) -> Iterator[Proposal]:
    space = Space(claim.assumptions, claim.parameters)
    env = space.place(space.draw(512, np.random.default_rng(0), wild=0.3))
    feasible = np.broadcast_to(space.shortfall(env) == 0, 512)

    def proposed(options: list[Term], penalty: float) -> Iterator[Proposal]:
        kept = (array(_strictly(options[0]), env) & feasible).sum() / max(feasible.sum(), 1)
        if kept >= LEAST_KEPT and not _restates(options[0], claim):
            yield Proposal(penalty - math.log(kept), [assuming(claim, x) for x in options])

    for name in claim.parameters:
        for direction, head in ((1, ">="), (-1, "<=")):
            last = frontier(claim.assumptions, claim.goal, name, direction, ROUNDS)
            if last and abs(last.value) < ENDLESS:
                ends = [last.next_integer] if name in claim.integers else _past(last)
                oddity = 0.3 * (len(str(ends[0])) > 3)
                yield from proposed([call(head, Symbol(name), end) for end in ends], 0.1 + oddity)
    for assumption in dict.fromkeys(_comparisons(claim)):
        if confirm(~assumption, point) and not refute(
            [*claim.assumptions, assumption], claim.goal, 0
        ):
            yield from proposed([assumption], 0)


def _restates(assumption: Term, claim: Claim) -> bool:
    """Whether to assume this is to assume the claim, or a linear rearrangement of it."""
    operations = {part.head for part in subterms(claim.goal) if isinstance(part, Apply)}
    linear = operations <= {"+", "-", "*", "neg", "<", "<=", ">", ">=", "and", "e", "pi"}
    same = claim.goal.names == assumption.names and linear
    return same and refute([*claim.assumptions, claim.goal], assumption, 0) is None


def _guided(claim: Claim, counterexample: Counterexample, point: Exact) -> Iterator[Repair]:
    """For a claim about probabilities: the usual slips, screened at the counterexample alone."""
    scaled = []
    for template in templates(claim)[:MOST_CONSTANTS]:
        old = template.old
        for factor in map(Fraction, ("2", "1/2", "4", "1/4")):
            candidate = template.filled(Number(old * factor))
            if (room := _room(candidate.claim, claim, counterexample, point)) is not None:
                scaled.append((template.cost + abs(math.log(factor)), room, candidate))
    ranges = [
        assuming(claim, assumption)
        for name in claim.parameters
        for assumption in (
            Symbol(name) >= 0,
            Symbol(name) > 0,
            Symbol(name) <= 1,
            Symbol(name) >= 2,
        )
        if confirm(~assumption, point) and _possible(claim, _strictly(assumption))
    ]
    constants = [candidate for *_, candidate in sorted(scaled, key=lambda entry: entry[:2])]
    yield from chain(ranges[:1], constants[:4], ranges[1:], constants[4:])


def _strictly(assumption: Term) -> Term:
    """An assumption that only its own edge can meet leaves nothing worth claiming."""
    return Apply(_head(assumption)[0], _sides(assumption))


def _possible(claim: Claim, condition: Term) -> bool:
    return witness([*filter(claim.is_plain, claim.assumptions), condition], effort=0) is not None


def _room(new: Claim, old: Claim, counterexample: Counterexample, point: Exact) -> float | None:
    """The new bound's slack at the counterexample: None if it still fails, or can say nothing."""
    match new.goal:
        case Apply("<=" | "<" | ">=" | ">" | "=" as head, (quantity, bound)):
            pass
        case _:
            return None
    if not new.is_plain(bound) or not isinstance(old.goal, Apply):
        return None
    if is_a(quantity, "P") and not _possible(new, bound < 1 if "<" in head else bound > 0):
        return None
    if quantity != old.goal.args[0] or (seen := counterexample.left_value) is None:
        return 0.0  # The event has changed, so the counterexample has nothing to say.
    with suppress(Undecided, Undefined):
        allowed = approximate(bound, point)
        slack = {"<": allowed - seen, ">": seen - allowed, "=": -abs(seen - allowed)}[head[0]]
        return slack if slack >= -1e-5 * abs(seen) else None
    return 0.0
