"""Turns a step and the facts around it into a job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bounds.language.claims import Claim, Place
from bounds.readers import names
from bounds.readers.formulas import failing_as_unreadable
from bounds.referee import ordinary
from bounds.referee.cancel import cancelled
from bounds.referee.freedom import Freedom
from bounds.referee.givens import claim_of, short_names, short_place
from bounds.referee.ranges import bounds_in, is_same, occurrences
from bounds.referee.readings import StepReading, stages
from bounds.referee.relevance import narrowed
from bounds.referee.scope import Force, Premise
from bounds.results import Result, Role, Verdict
from bounds.results.jobs import Job
from bounds.terms import Apply, Symbol
from bounds.terms.errors import BoundsError


@dataclass(frozen=True)
class DocumentStep:
    """One relation of a document."""

    place: Place | None
    source: str
    caveat: str = ""  # Why it cannot be checked, or if it has links, why it may not be refuted.
    links: Sequence[Apply] = ()  # One for each reading.
    facts: Sequence[Premise] = ()
    time: int = 0
    is_inline: bool = False


def job_of(
    step: DocumentStep, history: Mapping[str, Sequence[Premise]], *, is_a_level: bool
) -> Job | None:
    """None for a relation in the prose that algebra alone cannot judge: it is no step."""
    title = short_place(step.place) if step.place else "step"
    first = Result(title, Verdict.UNKNOWN, None, step.place, role=Role.STEP, source=step.source)
    freedom = partial(Freedom, step.facts, history, step.time, is_a_level)
    short = short_names([*step.links, *(fact.formula for fact in step.facts)])
    try:
        with failing_as_unreadable():
            posed = [
                _pose(link, freedom(occurrences(link)), short, step.caveat) for link in step.links
            ]
        reason = step.caveat
    except BoundsError as error:
        posed, reason = [], str(error)
    if not posed:
        return None if step.is_inline else Job(replace(first, reason=reason))
    readings = tuple(reading for reading, _ in posed)
    caveat = next((reading.caveat for reading in readings if reading.caveat), "")
    if caveat and step.is_inline:
        return None
    claim = replace(readings[0].claim, name=title, place=step.place)
    first = replace(first, claim=claim, origins=posed[0][1], reason=caveat)
    is_hopeless = bool(caveat) and _bounds_an_unknown(claim, short)
    return Job(first, None if is_hopeless else partial(stages, readings))


def _bounds_an_unknown(claim: Claim, short: Mapping[str, Symbol]) -> bool:
    """An unknown that is a whole side, and that nothing ties to the other, may be anything."""
    tied = {name for given in claim.assumptions if len(given.names) > 1 for name in given.names}
    loose = {name.name for name in short.values()} - tied
    return any(bound.name in loose and bound.limit.names for bound in bounds_in(claim.goal))


def _pose(
    link: Apply, freedom: Freedom, short: Mapping[str, Symbol], caveat: str
) -> tuple[StepReading, tuple[str, ...]]:
    """A reading, and the origins of its givens."""
    freedom = freedom.without_idle_definitions(link.names)
    fixed = {name for name in link.names if freedom.why_fixed(name)}
    bare = cancelled(link, fixed, freedom.given)
    if fixed and bare is not None and bare.args[0] != bare.args[1]:
        link, freedom = bare, replace(freedom, facts=narrowed(freedom.facts, bare.names))
    claim, origins, assumed = claim_of(link, freedom.facts, short)
    free = sorted(set(claim.parameters) - {name.name for name in short.values()})
    unranged = [name for name in free if not freedom.is_ranged(name)]
    least = tuple(bound for name in unranged for bound in ordinary.least(name))
    usual = tuple(bound for name in unranged for bound in ordinary.usual(name))
    precautions = tuple(freedom.precautions(claim, free))
    caveat = caveat or _why_irrefutable(link, claim, freedom, free)
    silent = [name for name in unranged if not freedom.is_mentioned(name)]
    regimes = () if caveat else ordinary.regimes(silent)
    undefined = tuple(freedom.undefined_regions(claim, assumed, precautions))
    return StepReading(claim, caveat, precautions, least, usual, regimes, undefined), origins


def _why_irrefutable(link: Apply, claim: Claim, freedom: Freedom, free: Sequence[str]) -> str:
    if any(f.force is Force.GIVEN and is_same(f.formula, link) for f in freedom.facts):
        return "it repeats what the text assumes"
    unknowns_first = sorted(link.names, key=lambda name: (not names.is_unknown(name), name))
    reasons = map(freedom.why_fixed, (*unknowns_first, *free))
    return next(filter(None, reasons), "") or freedom.why_a_condition(claim)
