"""Decides a deterministic claim, by turns searching and proving, the cheapest attempts first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bounds.algebra.evidence import evidence
from bounds.algebra.prover import prove
from bounds.algebra.refute import Search, witness
from bounds.language.claims import Claim
from bounds.language.domains import Obligation, obligations
from bounds.language.terms import FALSE, TRUE, Term
from bounds.results import Counterexample, Options, Result, Verdict

QUICK, MIDDLING = 0.05, 0.25  # Shares of the effort.


class Vetting:
    """What must hold before a claim means anything: it is defined, and its givens can be met."""

    def __init__(self, claim: Claim, options: Options, skip_show: bool = False) -> None:
        self.claim, self.seed = claim, options.seed
        self.given = [formula for formula in claim.assumptions if claim.is_plain(formula)]
        self.doubts = [
            Obligation(tuple(filter(claim.is_plain, given)), condition, term)
            for given, condition, term in obligations(
                replace(claim, show=TRUE) if skip_show else claim
            )
            if claim.is_plain(condition) and condition not in given
        ]
        self.met = False

    def fault(self, effort: float, thorough: bool = False) -> Result | None:
        """Work on what is still in doubt. Returns the `invalid` result, if that is the outcome."""
        self.doubts = [
            d for d in self.doubts if prove(d.given, d.condition, QUICK * effort) is None
        ]
        searches = {
            doubt: Search(doubt.given, doubt.condition, seed=self.seed) for doubt in self.doubts
        }
        for attempt in (Search.glance, Search.probe):
            for doubt, search in searches.items():
                if (found := attempt(search)) is not None:
                    return self.undefined(doubt.term, found)
        if thorough:
            for doubt, search in searches.items():
                if prove(doubt.given, doubt.condition, effort) is not None:
                    self.doubts.remove(doubt)
                elif (found := search.dig(effort)) is not None:
                    return self.undefined(doubt.term, found)
        return self.contradiction(effort, thorough)

    def contradiction(self, effort: float, thorough: bool) -> Result | None:
        for share in (QUICK, 1) if thorough else (QUICK,):
            self.met = self.met or witness(self.given, effort=max(share * effort, 0.1)) is not None
            if not self.met and prove(self.given, FALSE, share * effort) is not None:
                reason = "the givens contradict each other: no values meet them all"
                return Result.of(self.claim, Verdict.INVALID, reason=reason)
        return None

    def undefined(self, term: Term, found: Counterexample) -> Result:
        where = ", ".join(f"{name} = {x}" for name, x in found.values.items())
        reason = f"{term} is undefined" + (f" at {where}" if where else "")
        found = Counterexample(found.values, term, method=found.method)
        return Result.of(self.claim, Verdict.INVALID, reason=reason, counterexample=found)

    @property
    def open_question(self) -> str:
        if not self.met:
            return "found no values that meet the givens, nor a proof that there are none"
        if self.doubts:
            return f"could not show that {self.doubts[0].term} is always defined"
        return ""


def vet(claim: Claim, options: Options) -> Result | None:
    """None if the claim's deterministic parts are defined and some point meets its givens."""
    vetting = Vetting(claim, options)
    fault = vetting.fault(1.0, thorough=True)
    if fault is None and vetting.open_question:
        return Result.of(claim, Verdict.UNKNOWN, reason=vetting.open_question)
    return fault


def stages(claim: Claim, options: Options, effort: float = 1.0) -> Iterator[Result]:
    """Ever better results. The last is final, and any earlier one is honest as far as it goes."""
    given, goal = claim.assumptions, claim.goal
    search = Search(given, goal, claim.parameters, options.seed)
    found = search.glance()
    proof = None if found else prove(given, goal, QUICK * effort)
    vetting = Vetting(claim, options, skip_show=proof is not None)  # A proof covers its own goal.
    vetting.met = found is not None or search.witness() is not None

    def result() -> Result:
        if found is not None:
            return Result.of(claim, Verdict.REFUTED, counterexample=found)
        if proof is not None and not vetting.open_question:
            tried = evidence(search) if options.test_proved else None
            return Result.of(claim, Verdict.PROVED, proof=proof.steps, evidence=tried)
        reason = vetting.open_question or "found neither a proof nor a counterexample"
        if vetting.met and search.examples and claim.parameters:
            return Result.of(claim, Verdict.SUPPORTED, reason=reason, evidence=evidence(search))
        if not vetting.open_question:
            reason = "found no proof, and the values are too large or too close to compare"
        return Result.of(claim, Verdict.UNKNOWN, reason=reason)

    fault = vetting.fault(effort)
    if fault is None and found is None and (proof is None or options.test_proved):
        found = search.probe()
    if fault is None and vetting.open_question:
        yield result()
        fault = vetting.fault(effort, thorough=True)
    if fault is not None:
        yield fault
        return
    if found is None and proof is None:
        yield result()
        proof = prove(given, goal, MIDDLING * effort)
    if found is None and proof is None and (found := search.dig(effort)) is None:
        yield result()
        proof = prove(given, goal, effort)
    vetting.met |= found is not None
    yield result()
