"""Decides a deterministic claim, by turns searching and proving, the cheapest attempts first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from bounds.algebra.crossings import crossing
from bounds.algebra.divergence import divergence
from bounds.algebra.prover import ExplainedCertificate, prove
from bounds.algebra.refutation.evidence import evidence
from bounds.algebra.refutation.margins import links, negation
from bounds.algebra.refutation.points import TIE_EFFORT
from bounds.algebra.refutation.refute import CounterexampleSearch, refute, witness
from bounds.algebra.trusted.vetting import Vetting
from bounds.language.claims import Claim
from bounds.language.domains import Obligation
from bounds.numerics.quadrature import limits_in
from bounds.results import Counterexample, Options, Result, Verdict
from bounds.terms import FALSE, Binder, Number, Term, all_of, call, subterms

QUICK, MIDDLING = 0.05, 0.25  # Shares of the effort.
Finding = ExplainedCertificate | Counterexample | None
_prove_tie = partial(prove, effort=TIE_EFFORT)


def _fault(vetting: Vetting, effort: float, seed: int) -> Result | None:
    """Work on what is still open. Returns the `invalid` result, if that is the outcome."""
    claim, given = vetting.claim, vetting.given
    for need in list(vetting.obligations):
        if not vetting.discharge(need, partial(prove, effort=effort / 10)):
            # A guard that speaks of probability may rule out any point found without it.
            is_plain = all(map(claim.is_plain, need.given))
            if is_plain and (fault := _undefined(claim, need, effort, seed)):
                return fault
            vetting.discharge(need, partial(prove, effort=effort))
    if not vetting.is_satisfiable:
        vetting.meet(witness(given, effort=0), _prove_tie)
    if not vetting.is_satisfiable and prove(given, FALSE, effort) is not None:
        reason = "the givens contradict each other: no values meet them all"
        return Result.of(claim, Verdict.INVALID, reason=reason)
    if not vetting.is_satisfiable:
        vetting.meet(witness(given, effort=max(effort, 0.1)), _prove_tie)
    if not vetting.is_satisfiable:
        vetting.meet(crossing(given, effort), partial(prove, effort=effort))
    return None


def _undefined(claim: Claim, need: Obligation, effort: float, seed: int) -> Result | None:
    if isinstance(need.term, Binder) and need.condition == call("converges", need.term):
        if (divergent := divergence(need.given, need.term, effort)) is None:
            return None
        point, why = divergent
        return _undefined_at(claim, need.term, point, "the prover", f": {why}")
    if found := refute(need.given, need.condition, max(effort, 0.1), seed):
        return _undefined_at(claim, need.term, found.values, found.method)
    if root := crossing([*need.given, negation(need.condition)], effort):
        return Result.of(claim, Verdict.INVALID, reason=f"{need.term} is undefined at {root}")
    return None


def _undefined_at(
    claim: Claim, term: Term, point: Mapping[str, Term], method: str, remark: str = ""
) -> Result:
    where = ", ".join(f"{name} = {x}" for name, x in point.items())
    reason = f"{term} is undefined{f' at {where}' if where else ''}{remark}"
    named = Counterexample(point, term, method=method)
    return Result.of(claim, Verdict.INVALID, reason=reason, counterexample=named)


def _open_question(vetting: Vetting) -> str:
    if not vetting.is_satisfiable:
        return "found no values that meet the givens, nor a proof that there are none"
    if vetting.obligations:
        return f"could not show that {vetting.obligations[0].term} is always defined"
    return ""


def vet(claim: Claim, options: Options) -> Result | None:
    """None if the claim's deterministic parts are defined and some point meets those givens."""
    vetting = Vetting(claim)
    for effort in (QUICK, MIDDLING, 1):
        if (fault := _fault(vetting, effort, options.seed)) is not None or vetting.is_settled:
            return fault
    return Result.of(claim, Verdict.UNKNOWN, reason=_open_question(vetting))


def _is_delicate(claim: Claim) -> bool:
    """A strict sign or a rounded constant is where a claim tends to be false by a hair."""
    parts = subterms(all_of([*claim.assumptions, claim.goal]))
    rounded = any(isinstance(x, Number) and x.value.denominator > 20 for x in parts)
    return rounded or any(link.head in ("<", ">", "!=") for link in links(claim.goal))


def stages(claim: Claim, options: Options, effort: float = 1.0) -> Iterator[Result]:
    """Ever better results. The last is final, and any earlier one is honest as far as it goes."""
    search = CounterexampleSearch(claim.assumptions, claim.goal, claim.parameters, options.seed)

    def proof(share: float) -> Callable[[], Finding]:
        return partial(prove, claim.assumptions, claim.goal, share * effort)

    dig = partial(search.dig, effort)
    attempts: list[Callable[[], Finding]] = (
        [proof(QUICK / 10), search.probe, proof(QUICK), dig, proof(MIDDLING), proof(1)]
        if _is_delicate(claim)
        else [proof(QUICK), search.probe, proof(MIDDLING), dig, proof(1)]
    )
    if limits_in(claim.goal):  # Even a glance is slow.
        found = attempts.pop(0)() or search.glance()
    else:
        found = search.glance() or attempts.pop(0)()
    vetting = Vetting(claim, found)
    vetting.meet(
        found.values if isinstance(found, Counterexample) else search.witness(), _prove_tie
    )
    for share in (QUICK, MIDDLING, 1):
        if (fault := _fault(vetting, share * effort, options.seed)) is not None:
            yield fault
            return
        if vetting.is_settled:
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


def _result(claim: Claim, found: Finding, search: CounterexampleSearch, vetting: Vetting) -> Result:
    if isinstance(found, Counterexample):
        return Result.of(claim, Verdict.REFUTED, counterexample=found)
    if found is not None and vetting.accepts(found):
        return Result.of(claim, Verdict.PROVED, proof=found.steps)
    if claim.parameters and search.examples and search.witness() is not None:
        reason = _open_question(vetting) or "found neither a proof nor a counterexample"
        return Result.of(claim, Verdict.SUPPORTED, reason=reason, evidence=evidence(search))
    reason = _open_question(vetting) or "found no proof, and no point at which to compare the sides"
    return Result.of(claim, Verdict.UNKNOWN, reason=reason)
