"""Decides a claim with `O(...)`: finds a constant that serves, or shows that none does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from bounds.algebra.decide import MIDDLING, QUICK, vet
from bounds.algebra.prover import prove
from bounds.algebra.refutation.rays import rays, slow_rate
from bounds.algebra.refutation.refute import refute
from bounds.algebra.search.unbinding import unbound
from bounds.algebra.trusted.checker import certifies
from bounds.algebra.trusted.families import Family
from bounds.language.asymptotics import excess_and_order, with_constant
from bounds.language.claims import Claim
from bounds.numerics.simplify import folded
from bounds.results import Counterexample, Options, Result, Step, Verdict
from bounds.terms import ONE, Number, Term, call, equal, fresh, heads, substitute
from bounds.terms.binders import BINDERS

Method = Callable[[Claim], Iterator[Result]]
CONSTANTS = (1, 2, 4, 10, 30, 100, 1000, 10**4, 10**6, 10**9)
LONGEST_RATE = 60  # Characters.
OPEN = "found no constant for which it is proved, nor points at which none is enough"


def stages(claim: Claim, options: Options, method: Method) -> Iterator[Result]:
    """Ever better results. `method` decides a claim that has a number in place of the constant."""
    if claim.is_about_numbers and not claim.is_random:
        yield from _scalar_stages(claim, options)
        return
    yield Result.of(claim, Verdict.UNKNOWN, reason=OPEN)
    for constant in CONSTANTS[1:-2:2]:
        concrete = replace(claim, show=with_constant(claim.show, Number(constant)))
        for result in method(concrete):
            if result.verdict is Verdict.PROVED:
                yield replace(result, claim=claim, proof=_naming(claim, constant, result.proof))
                return
            if result.verdict is Verdict.INVALID:
                yield replace(result, claim=claim)
                return
        if constant == CONSTANTS[1] and result.verdict is Verdict.REFUTED and not claim.is_random:
            excess, order = excess_and_order(claim.show)
            vanishing = replace(claim, given=(*claim.given, equal(order, 0)), show=excess <= 0)
            for result in method(vanishing):
                if result.verdict is Verdict.REFUTED:
                    yield _vanishing(claim, order, result.counterexample)
                    return


def _naming(claim: Claim, constant: int, steps: tuple[Step, ...]) -> tuple[Step, ...]:
    return Step(claim.show, f"with the constant C = {constant}"), *steps


def _vanishing(claim: Claim, order: Term, found: Counterexample | None) -> Result:
    reason = f"no constant is enough where {order} is 0"
    return Result.of(claim, Verdict.REFUTED, counterexample=found, reason=reason)


def _scalar_stages(claim: Claim, options: Options) -> Iterator[Result]:
    if fault := vet(replace(claim, show=with_constant(claim.show, ONE)), options):
        yield replace(fault, claim=claim)
        return
    yield Result.of(claim, Verdict.UNKNOWN, reason=OPEN)
    given, (excess, order) = claim.assumptions, excess_and_order(claim.goal)
    if result := _at_a_point(claim, excess, order):
        yield result
        return

    def seems_enough(constant: int) -> bool:
        return refute(given, with_constant(claim.goal, Number(constant)), QUICK) is None

    def proof(constant: int, effort: float) -> Result | None:
        goal = with_constant(claim.goal, Number(constant))
        if (found := prove(given, goal, effort)) is None or not certifies(found, given, goal):
            return None
        return Result.of(claim, Verdict.PROVED, proof=_naming(claim, constant, found.steps))

    if result := _along_a_ray(claim):
        yield result
    elif least := next(filter(seems_enough, CONSTANTS), None):
        # Room to spare makes a proof easier.
        attempts = (1, QUICK), (4, QUICK), (100, MIDDLING), (2, MIDDLING), (10, 1)
        results = (proof(least * room, effort) for room, effort in attempts)
        yield from islice(filter(None, results), 1)


def _at_a_point(claim: Claim, excess: Term, order: Term) -> Result | None:
    """The excess is positive where the order is not. If it is negative, so must the constant be."""
    given = claim.assumptions
    if prove(given, order > 0, QUICK / 10):
        return None
    if found := refute(given, call("!=", order, 0) | (excess <= 0), 2 * QUICK):
        return _vanishing(claim, order, found)
    found = refute(given, (order >= 0) | (excess <= 0), 2 * QUICK)
    if found and refute(given, (order <= 0) | (excess < 0), 2 * QUICK):
        reason = f"no constant is enough where {order} is negative: other points need C >= 0"
        return Result.of(claim, Verdict.REFUTED, counterexample=found, reason=reason)
    return None


def _along_a_ray(claim: Claim) -> Result | None:
    given, k = claim.assumptions, fresh("k", claim.names)
    exact, order = excess_and_order(claim.goal)
    excess, size = (unbound(term, given, roughly=True) for term in (exact, order))
    room = 1 if (excess, size) == (exact, order) else 4
    for values in rays(given, excess, size, k):
        rate = folded(substitute(excess / size / room, values))
        rate = rate if heads(rate).isdisjoint(BINDERS) else slow_rate(rate, k)
        for first in (2, 100):
            family = Family(values, k, first, rate)
            if family.refutes(given, claim.goal, partial(prove, effort=2 * QUICK)):
                least = rate if len(str(rate)) <= LONGEST_RATE else "a term"
                how = f"for each integer {k} >= {first}, it must be at least {least}"
                reason = f"no constant is enough: {how}, which grows without bound"
                found = Counterexample(values, method="the prover, and a limit")
                return Result.of(claim, Verdict.REFUTED, counterexample=found, reason=reason)
    return None
