"""Turns a step and the facts around it into a job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

from bounds.jobs import Job
from bounds.language.claims import Claim, Place
from bounds.language.domains import conditions
from bounds.language.errors import BoundsError
from bounds.language.terms import TRUE, Apply, Name, Number, Term, call, fresh, substitute, subterms
from bounds.language.wellformed import make_claim
from bounds.readers import names
from bounds.readers.names import Kind
from bounds.referee import ordinary
from bounds.referee.cancel import cancelled
from bounds.referee.freedom import Freedom
from bounds.referee.judge import Question, Reading, judge
from bounds.referee.ordinary import Use
from bounds.referee.ranges import Signs, bounds_in, is_a_law
from bounds.referee.relevance import in_order, relevant
from bounds.referee.scope import Fact, Force
from bounds.results import Result, Role, Verdict

DEFINED = "where the step is defined"


@dataclass(frozen=True)
class Step:
    """One relation of a document."""

    place: Place | None
    source: str
    readings: Sequence[Apply] = ()  # None if it cannot be checked at all.
    caveat: str = ""  # Why not, or why it may not be refuted.
    facts: Sequence[Fact] = ()
    time: int = 0
    is_inline: bool = False


def job_of(step: Step, history: Mapping[str, Sequence[Fact]], *, is_a_level: bool) -> Job:
    title = f"{PurePath(step.place.file).name}:{step.place.line}" if step.place else "step"
    first = Result(
        title, Verdict.UNKNOWN, None, step.place, step.caveat, role=Role.STEP, source=step.source
    )
    if not step.readings:
        return Job(first)
    freedom = Freedom(step.facts, history, step.time, is_a_level)
    shown = _short_names([*step.readings, *(fact.formula for fact in step.facts)])
    try:
        posed = [_pose(link, freedom, shown, step.caveat) for link in step.readings]
    except BoundsError as error:
        return Job(replace(first, reason=str(error)))
    reading, origins, _ = posed[0]
    excuse = next((excuse for *_, excuse in posed if excuse), "")
    for name in shown:
        excuse = excuse.replace(f"`{name}`", f"`{names.shown(name)}`")
    claim = replace(reading.claim, name=title, place=step.place)
    first = replace(first, claim=claim, origins=origins, reason=excuse or "ran out of time")
    if excuse and _is_hopeless(reading.claim, {short.name for short in shown.values()}):
        return Job(first)
    return Job(first, partial(judge, Question((*(reading for reading, *_ in posed),), excuse)))


def _is_hopeless(claim: Claim, unknowns: set[str]) -> bool:
    """An unknown that is a whole side, and of which nothing is said, may be anything."""
    said = {
        name for formula in claim.assumptions if len(formula.names) > 1 for name in formula.names
    }
    return any(
        bound.name in unknowns - said and bound.number not in (0, 1)
        for bound in bounds_in(claim.goal)
    )


def _pose(
    link: Apply, freedom: Freedom, shown: Mapping[str, Name], caveat: str
) -> tuple[Reading, tuple[str, ...], str]:
    """A reading, the origins of its givens, and why it may not be refuted, if it may not."""
    freedom = replace(freedom, facts=_without_idle_definitions(freedom.facts, link))
    fixed = {name: reason for name in sorted(link.names) if (reason := freedom.why_fixed(name))}
    bare = cancelled(link, fixed.keys(), Signs(freedom.given))
    if bare is not None and fixed and bare.args[0] != bare.args[1]:
        facts = freedom.facts
        lookup = lambda name: [fact for fact in facts if name in fact.names]  # noqa: E731
        link, freedom = bare, replace(freedom, facts=relevant(bare.names, lookup))
    claim, origins = _claim(link, freedom.facts, shown)
    free = set(claim.parameters) - {short.name for short in shown.values()}
    unranged = sorted(name for name in free if not freedom.is_ranged(name))
    known = free | claim.definitions.keys()
    excuse = caveat or (min(fixed.items(), key=_unknowns_first)[1] if bare is None else "")
    excuse = excuse or next(filter(None, map(freedom.why_fixed, sorted(free))), "")
    excuse = excuse or freedom.why_a_condition(claim)
    precautions = [claim.inline(formula) for formula in freedom.precautions(free, known)]
    partly = [name for name in unranged if freedom.is_mentioned(name)]
    if len(partly) < len(unranged) or any(map(freedom.is_remote, free)):
        precautions += freedom.unsaid_tops(free)
    precautions += [bound for name in partly for bound in ordinary.usual(name)]
    silent = set(unranged) - set(partly)
    regimes = [] if excuse else [(*precautions, *r) for r in ordinary.regimes(silent)]
    least = [bound for name in unranged for bound in ordinary.least(name)]
    usual = [bound for name in unranged for bound in ordinary.usual(name)]
    unsaid = (least, usual, [*usual, *precautions]) if not fixed or bare is not None else (least,)
    return Reading(claim, (*regimes,), (*dict.fromkeys(map(tuple, unsaid)),)), origins, excuse


def _unknowns_first(item: tuple[str, str]) -> bool:
    return not names.is_unknown(item[0])


def _without_idle_definitions(facts: Sequence[Fact], link: Term) -> list[Fact]:
    """A gap `mu_1 - mu_i`, or a count `|S|`, is a free parameter if nothing else is said of these."""
    uses = [link.names, *(fact.names for fact in facts if len(fact.names) > 1)]
    idle = set()
    for fact in facts:
        use, parts = ordinary.use_of(fact.defines), fact.names - {fact.defines}
        match fact.formula:
            case Apply("=", (_, Apply("-", (Name(), Name())))) if use is Use.GAP:
                pass
            case Apply("=", (_, Apply("abs", (Name(),)))) if use in (Use.HORIZON, Use.COUNT):
                pass
            case _:
                continue
        if not parts & link.names and sum(fact.defines in names for names in uses) > 1:
            idle.add(fact)
    kept = [fact for fact in facts if fact not in idle]
    return relevant(link.names, lambda name: [f for f in kept if name in f.names]) if idle else kept


def _claim(
    link: Term, facts: Iterable[Fact], shown: Mapping[str, Name]
) -> tuple[Claim, tuple[str, ...]]:
    """A step speaks only of the points where it and its assumptions are defined."""
    stated = [f for f in facts if f.force is Force.GIVEN and f.formula not in (TRUE, link)]
    stated = [
        f for f in stated if not (is_a_law(link) and f.names == link.names and is_a_law(f.formula))
    ]
    given: dict[Term, str] = {}
    mentioned = link.names.union(*(fact.names for fact in stated))
    defined = {fact.defines for fact in stated}
    for name in filter(names.is_unknown, sorted(mentioned - defined)):
        for bound in _known_of(name):
            given[bound] = f"{shown[name]} is {names.shown(name)}"

    def guard(formula: Term) -> None:
        for guards, needed, _ in conditions(formula):
            if not any(isinstance(other, Apply) and other.head == "not" for other in guards):
                for condition in _factored(needed):
                    is_outside_sums = condition.names and condition.names <= formula.names
                    if is_outside_sums and not Signs(given).is_evident(condition):
                        given[condition] = DEFINED

    for fact in in_order(stated):
        guard(fact.formula)
        given.setdefault(fact.formula, _origin(fact))
    guard(link)
    claim = make_claim((substitute(g, shown) for g in given), substitute(link, shown))
    return claim, (*given.values(),)


def _factored(condition: Term) -> list[Term]:
    """`a*b^2 != 0` as `a != 0` and `b != 0`."""
    match condition:
        case Apply("!=", (Apply("*", parts), Number(0))):
            return [part for factor in parts for part in _factored(call("!=", factor, 0))]
        case Apply("!=", (Apply("^", (base, Number(power))), Number(0))) if power > 0:
            return _factored(call("!=", base, 0))
    return [condition]


def _known_of(unknown: str) -> list[Term]:
    kind, x = names.kind_of(unknown), Name(unknown)
    if kind in (Kind.PROBABILITY, Kind.INDICATOR):
        return [x >= 0, x <= 1]
    return [x >= 0] if kind in (Kind.MOMENT, Kind.NORM) else []


def _short_names(terms: Sequence[Term]) -> dict[str, Name]:
    """`Pr_1`, `Ex_2` and so on for the unknowns."""
    parts = (part for term in terms for part in subterms(term))
    mentioned = [*dict.fromkeys(part.name for part in parts if isinstance(part, Name))]
    unknowns = filter(names.is_unknown, mentioned)
    return {
        name: fresh(f"{names.kind_of(name)}_{number}", mentioned)
        for number, name in enumerate(unknowns, 1)
    }


def _origin(fact: Fact) -> str:
    return f"{PurePath(fact.place.file).name}:{fact.place.line}" if fact.place else "--given"
