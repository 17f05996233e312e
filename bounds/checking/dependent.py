"""Decides a claim on random sequences, by turns proving and searching, the cheapest first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from bounds.checking.claims import CONFLICT
from bounds.language.claims import AVERAGES, Claim, random_part
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import off_the_clock
from bounds.sampling.trees import faults, findings
from bounds.sampling.trees.search import TreeSearch
from bounds.terms import ONE, ZERO, Term, heads

GLANCE, MIDDLING = 0.05, 0.25  # Efforts at a proof.
FIRST_SHAPES = 4
THOROUGH = 3.0  # An effort at a search, over all shapes of tree.
NO_WITNESS = "found no laws and values that meet the givens, nor a proof that there are none"
CONTRADICTORY = "the givens contradict each other: no laws and values meet them all"
OPEN = "found neither a proof nor a counterexample"
UNTESTED = "found no proof, and no tree or law to test it on"
FOUND = (Verdict.REFUTED, Verdict.INVALID)


def stages(claim: Claim, options: Options) -> Iterator[Result]:
    """Ever better results. The last is final."""
    witness = findings.witness(claim, options.seed)
    result = _first_look(claim, options, is_met=witness is not None)
    for found in _attempts(claim, options, may_prove=witness is not None) if not result else ():
        if found.verdict in (Verdict.PROVED, *FOUND):
            result = found
            break
        if witness is not None and found.evidence:
            evidence = (
                result.evidence + found.evidence if result and result.evidence else found.evidence
            )
            yield (result := Result.of(claim, Verdict.SUPPORTED, reason=OPEN, evidence=evidence))
    if result is None:
        yield Result.of(claim, Verdict.UNKNOWN, reason=NO_WITNESS if witness is None else UNTESTED)
    elif result.verdict is Verdict.PROVED:
        yield (result := replace(result, witness=witness))
        if options.test_proved:
            yield _tested(result, claim, options)
    elif result.verdict is Verdict.REFUTED:  # Being undefined elsewhere outranks it.
        yield _undefined_off_trees(claim, options) or result
    elif result.verdict is Verdict.INVALID:
        yield result


def _tested(proved: Result, claim: Claim, options: Options) -> Result:
    """With the evidence of a property test."""
    from bounds.sampling.trees.properties import property_test

    test = property_test(claim, options)
    if test.verdict in FOUND:
        return replace(test, verdict=Verdict.UNKNOWN, reason=CONFLICT)
    return replace(proved, evidence=test.evidence)


def _proof(claim: Claim, effort: float) -> Result | None:
    from bounds.tactics.dependence import prove_claim

    return prove_claim(claim, effort)


def _first_look(claim: Claim, options: Options, *, is_met: bool) -> Result | None:
    """A quick proof, or `invalid` if a term may be undefined or the givens cannot hold."""
    from bounds.checking import structured

    if is_met:
        return _proof(claim, GLANCE) or faults.undefined(claim, options.seed)
    if fault := faults.undefined(claim, options.seed):
        return fault
    plain = Claim(tuple(filter(claim.is_plain, claim.assumptions)), ZERO < ONE)
    if faults.fail_far_out(claim) or any(_proof(x, MIDDLING) for x in _denials(claim)):
        return Result.of(claim, Verdict.INVALID, reason=CONTRADICTORY)
    if (fault := structured.vet(plain, options)) and fault.verdict is Verdict.INVALID:
        return Result.of(claim, Verdict.INVALID, reason=fault.reason)
    return None


def _denials(claim: Claim) -> Iterator[Claim]:
    from bounds.checking.structured import denials

    def is_about_averages(given: Term) -> bool:
        is_random = random_part(claim.inline(given), claim.random_names)
        return not is_random and bool(heads(given) & AVERAGES)

    return denials(claim, is_about_averages)


def _undefined_off_trees(claim: Claim, options: Options) -> Result | None:
    is_partial = any(not claim.is_plain(x.condition) for x in faults.open_obligations(claim))
    if not (is_partial or heads(claim.goal) & {"E", "Var"}) or claim.declared("Random"):
        return None
    with off_the_clock.get()():
        from bounds.sampling.trees import independent
    return independent.undefined(claim, options.seed)


def _attempts(claim: Claim, options: Options, *, may_prove: bool) -> Iterator[Result]:
    def proof(effort: float) -> Iterator[Result]:
        if may_prove and (proved := _proof(claim, effort)):
            yield proved

    search = TreeSearch(claim, claim.assumptions, claim.goal, options.seed)
    on_trees = findings.first_pass(search)
    yield from islice(on_trees, FIRST_SHAPES)
    yield from proof(MIDDLING)
    yield from on_trees
    with off_the_clock.get()():
        from bounds.sampling.trees import independent, stopping
    yield from filter(None, [_undefined_off_trees(claim, options)])
    yield from independent.with_few_terms(claim, options)
    with_totals = independent.with_constant_tables(claim, options)
    yield from islice(with_totals, 1)
    yield from stopping.refute(claim, options)
    yield from proof(1.0)
    yield from findings.another_pass(search, THOROUGH)
    yield from with_totals if claim.drawn else findings.another_pass(search, 3 * THOROUGH)
