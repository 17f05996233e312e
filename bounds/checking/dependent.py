"""Decides a claim on random sequences, by turns proving and searching, the cheapest first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from bounds.checking.claims import CONFLICT
from bounds.language.claims import Claim
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import off_the_clock
from bounds.sampling.trees import findings
from bounds.terms import ONE, ZERO

GLANCE, MIDDLING = 0.05, 0.25  # Efforts at a proof.
FIRST_SHAPES = 4
NO_WITNESS = "found no laws and values that meet the givens, nor a proof that there are none"
FOUND = (Verdict.REFUTED, Verdict.INVALID)


def stages(claim: Claim, options: Options) -> Iterator[Result]:
    """Ever better results. The last is final."""
    witness = findings.witness(claim, options.seed)
    proved = None if witness is None else _proof(claim, GLANCE)
    if proved is None:
        if fault := _fault(claim, options, is_met=witness is not None):
            yield fault
            return
        result = Result.of(claim, Verdict.UNKNOWN, reason=NO_WITNESS)
        for found in _attempts(claim, options, may_prove=witness is not None):
            if found.verdict is Verdict.PROVED:
                proved = found
                break
            if found.verdict in FOUND:
                yield found
                return
            yield (result := found)
        else:
            yield result
            return
    yield (proved := replace(proved, witness=witness))
    if options.test_proved:
        yield tested(proved, claim, options)


def tested(proved: Result, claim: Claim, options: Options) -> Result:
    """With the evidence of a property test."""
    from bounds.sampling.trees.properties import property_test

    test = property_test(claim, options)
    if test.verdict in FOUND:
        return replace(test, verdict=Verdict.UNKNOWN, reason=CONFLICT)
    return replace(proved, evidence=test.evidence)


def _proof(claim: Claim, effort: float) -> Result | None:
    from bounds.tactics.dependence import prove_claim

    return prove_claim(claim, effort)


def _fault(claim: Claim, options: Options, *, is_met: bool) -> Result | None:
    """The `invalid` result, if the givens contradict each other or a term may be undefined."""
    from bounds.checking import structured

    if not is_met:
        plain = Claim(tuple(filter(claim.is_plain, claim.assumptions)), ZERO < ONE)
        fault = structured.vet(plain, options)
        if fault and fault.verdict is Verdict.INVALID:
            return Result.of(claim, Verdict.INVALID, reason=fault.reason)
        if _proof(replace(claim, show=ONE < ZERO), MIDDLING):
            reason = "the givens contradict each other: no laws and values meet them all"
            return Result.of(claim, Verdict.INVALID, reason=reason)
    return findings.undefined(claim, options.seed)


def _attempts(claim: Claim, options: Options, *, may_prove: bool) -> Iterator[Result]:
    def proof(effort: float) -> Iterator[Result]:
        if may_prove and (proved := _proof(claim, effort)):
            yield proved

    on_trees = findings.on_trees(claim, options.seed)
    yield from islice(on_trees, FIRST_SHAPES)
    yield from proof(MIDDLING)
    yield from on_trees
    with off_the_clock.get()():
        from bounds.sampling.trees import independent, stopping
    yield from independent.with_few_terms(claim, options)
    with_totals = independent.with_constant_tables(claim, options)
    yield from islice(with_totals, 1)
    yield from proof(1.0)
    yield from stopping.refute(claim, options)
    yield from with_totals
