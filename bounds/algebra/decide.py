"""Decides a deterministic claim, by turns searching and proving, the cheapest attempts first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bounds.algebra.crossings import crossing
from bounds.algebra.evidence import evidence
from bounds.algebra.margins import links, negation
from bounds.algebra.prover import ExplainedCertificate as Certificate
from bounds.algebra.prover import prove
from bounds.algebra.refute import Search, refute, witness
from bounds.language.claims import Claim
from bounds.language.domains import Obligation, obligations
from bounds.results import Counterexample, Options, Result, Verdict
from bounds.terms import FALSE, TRUE, Number, Term, all_of, subterms

QUICK, MIDDLING = 0.05, 0.25  # Shares of the effort.


class Vetting:
    """What must hold before a claim means anything: it is defined, and its givens can be met."""

    def __init__(self, claim: Claim, options: Options, show: Term) -> None:
        self.claim, self.seed = claim, options.seed
        self.given = tuple(filter(claim.is_plain, claim.assumptions))
        self.met = False
        self.doubts = [
            doubt
            for doubt in obligations(replace(claim, show=show))
            if claim.is_plain(doubt.condition) and doubt.condition not in doubt.given
        ]

    def fault(self, effort: float) -> Result | None:
        """Work on what is still in doubt. Returns the `invalid` result, if that is the outcome."""
        for doubt in list(self.doubts):
            guards = tuple(filter(self.claim.is_plain, doubt.given))
            if prove(guards, doubt.condition, effort / 10) is None:
                # A guard that speaks of probability may rule out any point found without it.
                if guards == doubt.given and (fault := self.undefined(doubt, effort)):
                    return fault
                if prove(guards, doubt.condition, effort) is None:
                    continue
            self.doubts.remove(doubt)
        self.met = self.met or witness(self.given, effort=0) is not None
        if not self.met and prove(self.given, FALSE, effort) is not None:
            reason = "the givens contradict each other: no values meet them all"
            return Result.of(self.claim, Verdict.INVALID, reason=reason)
        self.met = self.met or bool(
            witness(self.given, effort=max(effort, 0.1)) is not None or crossing(self.given, effort)
        )
        return None

    def undefined(self, doubt: Obligation, effort: float) -> Result | None:
        reason, named = f"{doubt.term} is undefined", None
        if found := refute(doubt.given, doubt.condition, max(effort, 0.1), self.seed):
            where = ", ".join(f"{name} = {x}" for name, x in found.values.items())
            named = Counterexample(found.values, doubt.term, method=found.method)
        elif root := crossing([*doubt.given, negation(doubt.condition)], effort):
            where = str(root)
        else:
            return None
        reason += f" at {where}" if where else ""
        return Result.of(self.claim, Verdict.INVALID, reason=reason, counterexample=named)

    @property
    def open_question(self) -> str:
        if not self.met:
            return "found no values that meet the givens, nor a proof that there are none"
        if self.doubts:
            return f"could not show that {self.doubts[0].term} is always defined"
        return ""


def vet(claim: Claim, options: Options) -> Result | None:
    """None if the claim's deterministic parts are defined and some point meets those givens."""
    vetting = Vetting(claim, options, claim.show)
    for effort in (QUICK, MIDDLING, 1):
        if (fault := vetting.fault(effort)) is not None or not vetting.open_question:
            return fault
    return Result.of(claim, Verdict.UNKNOWN, reason=vetting.open_question)


def _is_delicate(claim: Claim) -> bool:
    """A strict sign or a rounded constant is where a claim tends to be false by a hair."""
    parts = subterms(all_of([*claim.assumptions, claim.goal]))
    rounded = any(isinstance(x, Number) and x.value.denominator > 20 for x in parts)
    return rounded or any(link.head in ("<", ">", "!=") for link in links(claim.goal))


def stages(claim: Claim, options: Options, effort: float = 1.0) -> Iterator[Result]:
    """Ever better results. The last is final, and any earlier one is honest as far as it goes."""
    search = Search(claim.assumptions, claim.goal, claim.parameters, options.seed)

    def proof(share: float) -> Callable[[], Certificate | None]:
        return partial(prove, claim.assumptions, claim.goal, share * effort)

    dig = partial(search.dig, effort)
    attempts: list[Callable[[], Certificate | Counterexample | None]] = (
        [proof(QUICK / 10), search.probe, proof(QUICK), dig, proof(MIDDLING), proof(1)]
        if _is_delicate(claim)
        else [proof(QUICK), search.probe, proof(MIDDLING), dig, proof(1)]
    )
    found = search.glance() or attempts.pop(0)()
    # A proof shows by itself that its goal is defined.
    vetting = Vetting(claim, options, TRUE if isinstance(found, Certificate) else claim.show)
    vetting.met = isinstance(found, Counterexample) or search.witness() is not None
    for share in (QUICK, MIDDLING, 1):
        if (fault := vetting.fault(share * effort)) is not None:
            yield fault
            return
        if not vetting.open_question:
            break
        yield _result(claim, found, search, vetting)
    for attempt in attempts:
        if found is not None:
            break
        if attempt != search.probe:
            yield _result(claim, found, search, vetting)
        found = attempt()
    result = _result(claim, found, search, vetting)
    if found is None and (root := crossing([*claim.assumptions, negation(claim.goal)], effort)):
        reason = f"it is false at {root}, but that value has no exact form to give"
        result = Result.of(claim, Verdict.UNKNOWN, reason=reason)
    if result.verdict is Verdict.PROVED and options.test_proved:
        result = _result(claim, search.probe() or found, search, vetting)
        result = replace(result, evidence=evidence(search))
    yield result


def _result(
    claim: Claim, found: Certificate | Counterexample | None, search: Search, vetting: Vetting
) -> Result:
    if isinstance(found, Counterexample):
        return Result.of(claim, Verdict.REFUTED, counterexample=found)
    if found is not None and not vetting.open_question:
        return Result.of(claim, Verdict.PROVED, proof=found.steps)
    if claim.parameters and search.examples and search.witness() is not None:
        reason = vetting.open_question or "found neither a proof nor a counterexample"
        return Result.of(claim, Verdict.SUPPORTED, reason=reason, evidence=evidence(search))
    reason = vetting.open_question or "found no proof, and no point at which to compare the sides"
    return Result.of(claim, Verdict.UNKNOWN, reason=reason)
