"""Decides a step. This runs in a worker, and knows nothing of files and lines."""

from collections.abc import Iterator, Sequence

from bounds.referee import scalars
from bounds.referee.examination import Examination
from bounds.referee.readings import StepReading
from bounds.results import Options, Result, Verdict
from bounds.terms.errors import BoundsError


def judge(readings: Sequence[StepReading], options: Options) -> Iterator[Result]:
    """A step has a verdict only if every reading of it has that verdict."""
    if len(readings) == 1:
        yield from _guarded(readings[0], options)
        return
    results = [[*_guarded(reading, options)][-1] for reading in readings]
    if len({result.verdict for result in results}) == 1:
        yield results[0]
        return
    shows = [f"`{result.claim.show}`" for result in results if result.claim]
    proved = [r.claim.show for r in results if r.claim and r.verdict is Verdict.PROVED]
    reason = "it is ambiguous: either " + " or ".join(shows[:2])
    yield _unknown(results[0], reason + "".join(f"; `{show}` holds" for show in proved[:1]))


def _unknown(result: Result, reason: str) -> Result:
    return Result(
        result.name,
        Verdict.UNKNOWN,
        result.claim,
        reason=reason,
        origins=result.origins,
        uses=result.uses,
    )


def _guarded(reading: StepReading, options: Options) -> Iterator[Result]:
    """Papers have terms that no method foresaw. That costs the step its verdict, and no more."""
    result = Result("step", Verdict.UNKNOWN, reading.scalar and reading.scalar.claim)
    try:
        for result in _judged(reading, options):
            yield result
    except BoundsError as error:
        yield _unknown(result, str(error))
    except (
        ArithmeticError,
        AssertionError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        if result.verdict is not Verdict.REFUTED:
            yield _unknown(result, f"a method failed on it: {error!r}")


def _judged(reading: StepReading, options: Options) -> Iterator[Result]:
    """First by the skeleton, which alone can refute a step. Then with the step's facts."""
    result, scalar = Result("step", Verdict.UNKNOWN), reading.scalar
    if scalar:
        reason = scalars.why_undefined(scalar)
        for result in scalars.stages(scalar, options):
            is_void = reason and result.verdict in (Verdict.PROVED, Verdict.SUPPORTED)
            yield _unknown(result, reason) if is_void else result
        if reason or result.verdict in (Verdict.PROVED, Verdict.REFUTED):
            return
    # A skeleton that nothing kept from being refuted holds in some regime that may be meant.
    caveat = reading.caveat or (result.reason if scalar and not scalar.caveat else "")
    found = Examination(reading.problem, options.seed).verdict(caveat)
    if scalar and scalar.is_plain and found.verdict in (Verdict.UNKNOWN, Verdict.SUSPECT):
        if needed := scalars.needed(scalar, options):
            yield _unknown(result, needed)
            return
        if found.verdict is Verdict.UNKNOWN:
            return
    yield found
