"""Decides a step. This runs in a worker, and knows nothing of files and lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bounds.algebra import decide
from bounds.algebra.prover import prove
from bounds.algebra.refute import refute, witness
from bounds.language.claims import Claim
from bounds.language.terms import Term
from bounds.results import Counterexample, Options, Result, Verdict

GLANCE, SEARCH, EFFORT = 0.05, 0.3, 0.5


@dataclass(frozen=True)
class Reading:
    claim: Claim
    regimes: tuple[tuple[Term, ...], ...]  # It is wrong only if it fails within each of these.
    unsaid: tuple[tuple[Term, ...], ...]  # Ever stronger assumptions that the author may have made.


@dataclass(frozen=True)
class Question:
    readings: tuple[Reading, ...]
    excuse: str = ""  # Why no counterexample would show the step to be wrong.


def judge(question: Question, options: Options) -> Iterator[Result]:
    first, *others = question.readings
    if not others:
        yield from _judged(first, question.excuse, options)
        return
    results = [[*_judged(each, question.excuse, options)][-1] for each in question.readings]
    verdicts = {result.verdict for result in results}
    if len(verdicts) == 1:
        yield results[0]
        return
    best = next((r for r in results if r.verdict is Verdict.PROVED), None)
    shows = " or ".join(f"`{reading.claim.show}`" for reading in question.readings[:2])
    holds = f"; it holds as `{best.claim.show}`" if best and best.claim else ""
    yield _unknown(first.claim, f"it is ambiguous: either {shows}{holds}")


def _unknown(claim: Claim, reason: str) -> Result:
    return Result.of(claim, Verdict.UNKNOWN, reason=reason)


def _judged(reading: Reading, excuse: str, options: Options) -> Iterator[Result]:
    claim = reading.claim
    if _counterexample(claim, (), GLANCE, options) is None:
        last = _unknown(claim, "found neither a proof nor a counterexample")
        for last in decide.stages(claim, options, GLANCE if excuse else EFFORT):
            if last.verdict is Verdict.PROVED:
                yield last
                return
            if last.verdict is not Verdict.REFUTED:
                yield _unknown(claim, excuse or last.reason)
        if last.verdict is not Verdict.REFUTED:
            return
    yield _unknown(claim, excuse or "it fails only outside the ordinary ranges of its names")
    if not excuse and (found := _wrong_everywhere(reading, options)) is not None:
        refuted = Result.of(claim, Verdict.REFUTED, counterexample=found)
        yield refuted
        yield _repaired(refuted, reading, found)
    elif (needed := _needed(reading, options)) is not None:
        yield _unknown(claim, needed)


def _counterexample(
    claim: Claim, also: Sequence[Term], effort: float, options: Options
) -> Counterexample | None:
    return refute((*claim.assumptions, *also), claim.goal, effort, options.seed, claim.parameters)


def _wrong_everywhere(reading: Reading, options: Options) -> Counterexample | None:
    found = None
    for regime in reading.regimes:
        if (found := _counterexample(reading.claim, regime, SEARCH, options)) is None:
            if len(reading.regimes) == 1 and not regime:
                return _counterexample(reading.claim, regime, 1.0, options)
            return None
    return found


def _repaired(refuted: Result, reading: Reading, found: Counterexample) -> Result:
    from bounds.derive.repair import repair

    claim = reading.claim
    ranges = [bound for bound in reading.unsaid[0] if bound not in claim.given]
    claim = replace(claim, given=(*ranges, *claim.given))

    def proves(candidate: Claim) -> bool:
        return prove(candidate.assumptions, candidate.goal, SEARCH) is not None

    return replace(refuted, repair=repair(claim, found, proves))


def _needed(reading: Reading, options: Options) -> str | None:
    """The least that the text leaves unsaid and that would make the step right."""
    claim = reading.claim

    def survives(also: Sequence[Term], effort: float = GLANCE) -> bool:
        return _counterexample(claim, also, effort, options) is None

    enough = next(([*also] for also in reading.unsaid if also and survives(also)), None)
    if enough is None or witness((*claim.assumptions, *enough), effort=GLANCE) is None:
        return None
    for bound in enough[::-1]:
        rest = [other for other in enough if other is not bound]
        enough = rest if rest and survives(rest) else enough
    is_proved = prove((*claim.assumptions, *enough), claim.goal, SEARCH) is not None
    conditions = " and ".join(map(str, enough))
    return f"it {'holds' if is_proved else 'seems to hold'} if {conditions}, which the text does not say"
