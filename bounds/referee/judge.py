"""Decides a step. This runs in a worker, and knows nothing of files and lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bounds.readers.entries import name_of
from bounds.referee import scalars
from bounds.referee.congruence import Goal
from bounds.referee.examination import RUNGS, Examination, outcome
from bounds.referee.extremes import at_one_point
from bounds.referee.readings import DEEP, StepReading
from bounds.referee.samples import judged_on_draws
from bounds.referee.suspicion import Suspicion
from bounds.results import Options, Result, Verdict
from bounds.terms import ZERO, Apply, heads
from bounds.terms.errors import BUGS, BoundsError


def judge(readings: Sequence[StepReading], options: Options) -> Iterator[Result]:
    """A step has a verdict if every reading has it, or if notation alone made it ambiguous."""
    if len(readings) == 1:
        yield from _guarded(readings[0], options)
        return
    results: list[Result] = []
    for reading in readings:
        is_cleared = any(x.verdict in (Verdict.UNKNOWN, Verdict.SUPPORTED) for x in results)
        caveat = reading.caveat or "another reading of it raises no alarm" * is_cleared
        results.append(last := [*_guarded(replace(reading, caveat=caveat), options)][-1])
        if last.verdict is Verdict.PROVED and not (reading.scalar and reading.scalar.is_plain):
            yield replace(last, uses=(*last.uses, "one of its readings, which is shown"))
            return
    if len({result.verdict for result in results}) == 1:
        yield results[0]
        return
    shows = [f"`{result.claim.show}`" for result in results if result.claim]
    proved = [r.claim.show for r in results if r.claim and r.verdict is Verdict.PROVED]
    reason = "it is ambiguous: either " + " or ".join(shows[:2])
    yield _unknown(results[0], reason + "".join(f"; `{show}` holds" for show in proved[:1]))


def _unknown(result: Result, reason: str) -> Result:
    unknown = Result(result.name, Verdict.UNKNOWN, result.claim)
    return replace(unknown, reason=reason, origins=result.origins, uses=result.uses)


def _guarded(reading: StepReading, options: Options) -> Iterator[Result]:
    result = Result("step", Verdict.UNKNOWN, reading.scalar.claim if reading.scalar else None)
    try:
        for result in _judged(reading, options):
            yield result
    except BoundsError as error:
        yield _unknown(result, str(error))
    except BUGS as error:
        if result.verdict is not Verdict.REFUTED:
            yield _unknown(result, f"a method failed on it: {error!r}")


def _judged(reading: StepReading, options: Options) -> Iterator[Result]:
    """First by the skeleton, which alone can refute a step. Then with the step's facts."""
    result, scalar = Result("step", Verdict.UNKNOWN), reading.scalar
    if scalar and (scalar.is_plain or not scalar.caveat):
        reason = scalars.why_undefined(scalar)
        for result in scalars.stages(scalar, options):
            is_void = reason and result.verdict in (Verdict.PROVED, Verdict.SUPPORTED)
            yield _unknown(result, reason) if is_void else result
        if reason or result.verdict in (Verdict.PROVED, Verdict.REFUTED):
            return
    # A skeleton that nothing kept from being refuted holds in some regime that may be meant.
    caveat = reading.caveat or (result.reason if scalar and not scalar.caveat else "")
    found = _examined(reading, caveat, options)
    if scalar and scalar.is_plain and found.verdict is not Verdict.PROVED:
        if result.verdict is not Verdict.SUPPORTED and (needed := scalars.needed(scalar, options)):
            yield _unknown(result, needed)
            return
        if found.verdict is Verdict.UNKNOWN:
            return
    yield found


def _examined(reading: StepReading, caveat: str, options: Options) -> Result:
    """With a `caveat`, a failure is not suspect."""
    problem = reading.problem
    examination = Examination(problem, options.seed)
    if "O" in heads(problem.link):  # Both sides may have the same such term.
        rest, *others = examination.reductions(Goal(problem.link))[-1]
        found = None if others or "O" in heads(rest.formula) else examination.proof(rest)
        return found or Result("step", Verdict.UNKNOWN, reason="it is asymptotic")
    if found := (
        examination.proof(Goal(problem.link))
        or judged_on_draws(examination, options, may_suspect=caveat in ("", DEEP))
        or examination.support()
    ):
        return found
    suspicion = Suspicion(examination)
    if not caveat and (found := suspicion.result(needs_a_line=bool(reading.reservation))):
        return found
    if not (caveat or reading.reservation) and (found := suspicion.refitted()):
        return found
    ways = () if caveat else at_one_point(Goal(problem.link), problem.glossary, examination.taken)
    for pointwise, *needed in ways:
        link = pointwise.formula
        if (
            isinstance(link, Apply)
            and suspicion.fullest_failing
            and all(map(examination.proof, needed))
        ):
            objectives = Suspicion(Examination(replace(problem, link=link), options.seed))
            if found := objectives.result(needs_a_line=False):
                return found
    is_plain = reading.scalar and reading.scalar.is_plain
    is_a_sign = ZERO in problem.link.args and any(map(name_of, problem.link.args))
    failing = None if is_plain or is_a_sign else suspicion.fullest_failing  # It would be assumed.
    wary = failing and examination.attempt(failing, is_wary=True)
    if wary and not examination.fails(wary) and (found := examination.supported(wary)):
        return found
    whole = examination.rung(Goal(problem.link), *RUNGS[-1])
    if whole is None:
        return Result("step", Verdict.UNKNOWN, reason=examination.obstacle)
    reason = "found no proof, and no model in which to test it"
    if examination.fails(whole):
        reason = caveat or reading.reservation or "it does not follow from what was read"
    return outcome(whole, Verdict.UNKNOWN, reason)
