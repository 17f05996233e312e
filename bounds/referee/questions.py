"""Turns a step and the facts around it into a job."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from bounds.language.claims import Claim, Place
from bounds.language.sorts import NUMBERS
from bounds.readers.formulas import failing_as_unreadable
from bounds.referee import ordinary
from bounds.referee.cancel import cancelled
from bounds.referee.freedom import Freedom
from bounds.referee.givens import DEFINED, claim_of, short_names, short_place
from bounds.referee.ranges import is_same, occurrences
from bounds.referee.readings import DEEP, ScalarReading, StepProblem, StepReading, stages
from bounds.referee.relevance import narrowed
from bounds.referee.scope import Force, Premise
from bounds.referee.skeletons import is_unknown
from bounds.results import Result, Role, StepKind, Verdict
from bounds.results.jobs import Job
from bounds.terms import Apply, Symbol, call, heads, symbols
from bounds.terms.errors import BoundsError


class PlacedProblem(NamedTuple):
    problem: StepProblem
    places: Sequence[tuple[Place, ...]]  # Of each of its facts.
    caveat: str  # Why a failure would not be suspect.


@dataclass(frozen=True)
class DocumentStep:
    """One relation of a document."""

    place: Place | None
    source: str
    caveat: str = ""  # Why it cannot be checked, or if it has links, why it may raise no alarm.
    kind: StepKind = StepKind.CLAIM
    time: int = 0
    is_inline: bool = False
    links: Sequence[Apply] = ()  # The skeleton of each reading.
    facts: Sequence[Premise] = ()  # Those that bear on the skeletons.
    problems: Sequence[PlacedProblem] = ()

    @property
    def is_a_claim(self) -> bool:
        return self.kind in (StepKind.CLAIM, StepKind.STATEMENT)


def job_of(
    step: DocumentStep, history: Mapping[str, Sequence[Premise]], *, is_a_level: bool
) -> Job | None:
    """None for a relation in the prose that cannot be read, or is not plainly asserted."""
    title = short_place(step.place) if step.place else "step"
    first = Result(title, Verdict.UNKNOWN, None, step.place, step.caveat, role=Role.STEP)
    first = replace(first, source=step.source, kind=step.kind)
    freedom = partial(Freedom, step.facts, history, step.time, is_a_level)
    short = short_names([*step.links, *(fact.formula for fact in step.facts)])
    readings: list[StepReading] = []
    for link, (problem, _, caveat) in zip(step.links, step.problems, strict=True):
        is_an_identity = link.head == "=" and len(link.args[0].names & link.args[1].names) > 1
        scalar, caveat = None, "" if any(map(is_unknown, link.names)) or is_an_identity else caveat
        with suppress(BoundsError), failing_as_unreadable():
            if all(symbol.sort in NUMBERS for symbol in symbols(link)):
                scalar, origins = _pose(link, freedom(occurrences(link)), short, step.caveat)
                if not readings:
                    claim = replace(scalar.claim, name=title, place=step.place)
                    first = replace(first, claim=claim, origins=origins, reason=scalar.caveat)
                is_loose = link.head != "=" and "apply" not in heads(problem.link)
                fixed = freedom(occurrences(link)).why_itself_fixed
                is_held = not scalar.caveat.startswith("`") or any(map(fixed, link.names))
                if scalar.is_plain and is_loose and is_held and "is random" not in scalar.caveat:
                    caveat = caveat or scalar.caveat
                if scalar.is_plain:
                    caveat = caveat or freedom(occurrences(link)).why_a_condition(scalar.claim)
        is_deep = step.kind is StepKind.STATEMENT and _bounds_an_unknown(link, problem.link)
        readings.append(StepReading(problem, scalar, step.caveat or DEEP * is_deep, caveat))
    is_plain = bool(readings) and all(r.scalar and not r.scalar.caveat for r in readings)
    if step.is_inline and not is_plain and (step.caveat or not readings):
        return None
    if not readings:
        return Job(first)
    finish = partial(_with_places, first, step.problems[0].places)
    return Job(first, partial(stages, (*readings,)), finish, step.is_inline and not is_plain)


def _bounds_an_unknown(skeleton: Apply, link: Apply) -> bool:
    """Unlike an equation, or an inequality whose sides speak of the same tables and vectors."""
    left, right = ({x for x in symbols(s) if x.arity or x.sort not in NUMBERS} for s in link.args)
    is_unknown_alone = left != right if left | right else any(map(is_unknown, skeleton.names))
    return link.head != "=" and is_unknown_alone


def _with_places(first: Result, places: Sequence[tuple[Place, ...]], found: Result) -> Result:
    """A worker gives the number of a fact in place of its line, and nothing for a skeleton's."""
    if found.claim and first.claim and not found.origins and not found.uses:
        origin_of = dict(zip(first.claim.given, first.origins, strict=True))
        return replace(found, origins=(*(origin_of.get(g, DEFINED) for g in found.claim.given),))
    cited: list[Place] = []

    def spelled(number: re.Match[str]) -> str:
        where = places[int(number[1])]
        cited.extend(where)
        return short_place(where[0]) if where else "--given"

    def resolved(texts: Sequence[str]) -> tuple[str, ...]:
        cited.clear()
        return (*(re.sub(r"#(\d+)", spelled, text) for text in texts),)

    origins, given = resolved(found.origins), [*cited]
    uses = resolved(found.uses)
    cited += given if found.verdict is Verdict.PROVED else ()  # A suspect step's are its repair's.
    is_backed = found.verdict in (Verdict.PROVED, Verdict.SUSPECT)
    return replace(found, origins=origins, uses=uses, premises=(*cited,) if is_backed else ())


def _pose(
    link: Apply, freedom: Freedom, short: Mapping[str, Symbol], caveat: str
) -> tuple[ScalarReading, tuple[str, ...]]:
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
    whole = [name for name in silent if call("integer", Symbol(name)) in claim.given]
    regimes = () if caveat else ordinary.regimes(silent, whole)
    undefined = tuple(freedom.undefined_regions(claim, assumed, precautions))
    is_plain = not any(map(is_unknown, link.names))
    reading = ScalarReading(claim, caveat, is_plain, precautions, least, usual, regimes, undefined)
    return reading, origins


def _why_irrefutable(link: Apply, claim: Claim, freedom: Freedom, free: Sequence[str]) -> str:
    if any(f.force is Force.GIVEN and is_same(f.formula, link) for f in freedom.facts):
        return "it repeats what the text assumes"
    unknowns_first = sorted(link.names, key=lambda name: (not is_unknown(name), name))
    reasons = map(freedom.why_fixed, (*unknowns_first, *free))
    return next(filter(None, reasons), "") or freedom.why_a_condition(claim)
