"""Proves or refutes a step by its skeleton alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bounds.algebra import decide
from bounds.algebra.prover import prove
from bounds.algebra.refutation.points import meets
from bounds.algebra.refutation.refute import refute, witness
from bounds.closed_forms.repair import repair
from bounds.language.claims import Claim
from bounds.referee.readings import ScalarReading
from bounds.results import Counterexample, Options, Result, Verdict
from bounds.terms import Term, all_of

GLANCE, MODEST, FULL = 0.05, 0.3, 1.0  # Efforts.


def _unknown(claim: Claim, reason: str) -> Result:
    return Result.of(claim, Verdict.UNKNOWN, reason=reason)


def stages(reading: ScalarReading, options: Options) -> Iterator[Result]:
    claim, caveat = reading.claim, reading.caveat
    found = _counterexample(claim, (), GLANCE, options)
    if found is None:
        for result in decide.stages(claim, options, MODEST if caveat else FULL):
            if result.verdict is Verdict.REFUTED:
                found = result.counterexample
            elif result.verdict is Verdict.INVALID:
                yield _unknown(claim, result.reason)
            else:
                yield result
    if found is None:
        return
    yield _unknown(claim, caveat or "it fails only where the text may not mean it to hold")
    if not caveat and (found := _in_every_regime(reading, found, options)) is not None:
        refuted = Result.of(claim, Verdict.REFUTED, counterexample=found)
        yield refuted
        if options.repair:
            yield _repaired(refuted, reading, found, options)


def why_undefined(reading: ScalarReading) -> str:
    for region in reading.undefined:
        if witness(region, effort=GLANCE) is not None:
            return f"it is undefined where {region[-1]}, which the text allows"
    return ""


def _counterexample(
    claim: Claim, also: Sequence[Term], effort: float, options: Options
) -> Counterexample | None:
    return refute((*claim.assumptions, *also), claim.goal, effort, options.seed, claim.parameters)


def _in_every_regime(
    reading: ScalarReading, found: Counterexample, options: Options
) -> Counterexample | None:
    effort = FULL if len(reading.regimes) == 1 else MODEST
    for regime in ((*reading.precautions, *ranges) for ranges in reading.regimes):
        if not (all_of(regime).names <= found.values.keys() and meets(regime, dict(found.values))):
            if (within := _counterexample(reading.claim, regime, effort, options)) is None:
                return None
            found = within
    return replace(found, values={name: found.values[name] for name in reading.claim.parameters})


def _repaired(
    refuted: Result, reading: ScalarReading, found: Counterexample, options: Options
) -> Result:
    claim = reading.claim
    ranges = [bound for bound in reading.usual if bound not in claim.given]
    claim = replace(claim, given=(*ranges, *claim.given))

    def proves(candidate: Claim) -> bool:
        results = decide.stages(candidate, options, MODEST)
        return any(result.verdict is Verdict.PROVED for result in results)

    mended = repair(claim, found, proves)
    if mended and ranges:
        mended = replace(mended, change=f"{mended.change}, taking {', '.join(map(str, ranges))}")
    return replace(refuted, repair=mended)


def needed(reading: ScalarReading, options: Options) -> str:
    """The least that the text leaves unsaid and that would make the step right."""
    claim = reading.claim

    def survives(also: Sequence[Term]) -> bool:
        return bool(also) and _counterexample(claim, also, GLANCE, options) is None

    unsaid = (reading.least, reading.usual, (*reading.usual, *reading.precautions))
    enough = [*next(filter(survives, dict.fromkeys(unsaid)), ())]
    if not enough or witness((*claim.assumptions, *enough), effort=GLANCE) is None:
        return ""
    for bound in enough[::-1]:
        rest = [other for other in enough if other is not bound]
        enough = rest if survives(rest) else enough
    is_proved = prove((*claim.assumptions, *enough), claim.goal, MODEST) is not None
    if reading.caveat and not is_proved:
        return ""
    verb = "holds" if is_proved else "seems to hold"
    return f"it {verb} if {' and '.join(map(str, enough))}, which the text does not give here"
