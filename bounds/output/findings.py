"""Says in plain text what was found for one result."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from bounds.language.claims import Place
from bounds.output import trees
from bounds.output.formulas import clauses
from bounds.output.statements import assignment
from bounds.results import SUPPOSE, Estimate, Evidence, Result, Role, Step, Verdict
from bounds.results.outcomes import plural
from bounds.terms import RELATIONS, Apply, Term
from bounds.terms.printer import BINDING, binding

_STATED = re.compile(r"--given|.+?:\d+(?=$|,)")  # Starts the origin of what the text states.


def location(place: Place) -> str:
    """`file:line:column`, which editors follow."""
    column, cell = f":{place.column}" * bool(place.column), f" (cell {place.cell})"
    return f"{place.file}:{place.line}{column}" + cell * bool(place.cell)


def stated_at(result: Result) -> list[str]:
    """The lines from which a step's givens come."""
    found = (_STATED.match(origin) for origin in result.origins)
    return [*dict.fromkeys(line[0] for line in found if line)]


def unstated(result: Result) -> list[Term]:
    """The givens of a step that the text does not state."""
    pairs = zip(result.claim.given if result.claim else (), result.origins, strict=False)
    return [given for given, origin in pairs if not _STATED.match(origin)]


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that none acts on a terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def by_clause(formula: Term) -> str:
    first, *rest = clauses(formula)
    return "\nand ".join(
        str(c) if binding(c) > BINDING["and"] or not rest else f"({c})" for c in (first, *rest)
    )


def setting(values: Mapping[str, Term]) -> str:
    found = trees.listing(values)
    fixed = ", ".join(str(assignment(name, value)) for name, value in found.fixed.items())
    return "\n".join(filter(None, [fixed, *trees.as_text(found)]))


def interval(estimate: Estimate) -> str:
    ends = f"{estimate.low:.4g}", f"{estimate.high:.4g}"
    return f"{estimate.value:.4g}" + (" in [{}, {}]".format(*ends) if ends[0] != ends[1] else "")


def tightness(result: Result) -> str:
    trial = result.evidence and result.evidence.tightest
    if not trial or result.verdict is Verdict.REFUTED:
        return ""
    return f"{trial.tightness:.0%}" if trial.is_inequality else "equal"


def effort(evidence: Evidence) -> str:
    samples = f" and {evidence.samples:,} draws or runs" if evidence.samples else ""
    return f"{plural(evidence.examples, 'setting')}{samples}, seed {evidence.seed}"


def continuation(step: Step, previous: Step | None) -> tuple[str, Term] | None:
    """The sign and right side of a step that goes on from the right side of the one before."""
    if (
        previous is None
        or previous.depth != step.depth
        or SUPPOSE in (previous.reason, step.reason)
    ):
        return None
    match previous.formula, step.formula:
        case Apply(before, (_, last)), Apply(sign, (first, right)) if last == first:
            return (sign, right) if before in RELATIONS and sign in RELATIONS else None
    return None


def step_lines(steps: Iterable[Step]) -> Iterator[str]:
    previous = None
    for step in steps:
        indent = "  " * step.depth
        if step.formula is None:
            yield indent + step.reason
        elif step.reason == SUPPOSE:
            yield f"{indent}{SUPPOSE} {step.formula}"
        else:
            link = continuation(step, previous)
            formula = "  {} {}".format(*link) if link else step.formula
            yield f"{indent}{formula}" + (f"   [{step.reason}]" if step.reason else "")
        previous = step


def findings(result: Result, *, explain: bool = False) -> Iterator[tuple[str, str]]:
    """Labelled lines, in the order that a reader needs them."""
    if result.source:
        yield "source", " ".join(result.source.split())
    if claim := result.claim:
        if result.origins:
            pairs = zip(claim.given, result.origins, strict=False)
            for origin, run in groupby(pairs, key=lambda pair: pair[1]):
                listed = [str(given) for given, _ in run]
                lines = listed if _STATED.match(origin) else ["; ".join(listed)]
                yield from (("given", f"{line}   ({origin})") for line in lines)
        elif claim.given:
            yield "given", "; ".join(map(str, claim.given))
        if result.role is Role.STEP and result.verdict is not Verdict.UNKNOWN and result.uses:
            yield "uses", "\n".join(result.uses)
        yield "read as" if result.role is Role.STEP else "show", by_clause(claim.show)
        if claim.note:
            yield "note", claim.note
    if result.reason:
        yield "remark" if result.verdict is Verdict.PROVED else "why", result.reason
    if found := result.counterexample:
        if found.values:
            yield "at" if result.verdict is Verdict.INVALID else "fails at", setting(found.values)
        if found.left:
            if found.link is not None and claim and found.link not in (claim.show, claim.goal):
                yield "in", str(found.link)
            yield "left", found.left
            yield "right", found.right
        if found.method:
            yield "checked", found.method
    if result.repair:
        yield "repair", f"{result.repair.change} (proved)"
        if claim:
            repaired, before = result.repair.claim, (*claim.given, claim.show)
            changed = (str(part) for part in (*repaired.given, repaired.show) if part not in before)
            yield from (("", part) for part in changed if part not in result.repair.change)
    if result.role is Role.ERRATUM and result.uses:
        yield "instead", ", ".join(result.uses)
    if result.evidence and result.verdict is not Verdict.REFUTED:
        yield "tested", effort(result.evidence)
        if trial := result.evidence.tightest:
            yield "tightest", f"{interval(trial.estimate)} against the bound {trial.bound:.4g}"
            if trial.values:
                yield "at", setting(trial.values)
    if explain and result.proof:
        for lemma in result.lemmas:
            stated = f"{lemma.name}: {lemma.claim.formula if lemma.claim else ''}"
            yield "lemma", "\n  ".join((stated, *step_lines(lemma.proof)))
        yield "proof", "\n".join(step_lines(result.proof))
        if result.witness:
            yield "met at", setting(result.witness)
        for label, names in (("uses", result.uses), ("rests on", result.rests_on)):
            if names and (label != "uses" or result.role is not Role.STEP):
                yield label, "\n".join(names)


def heading(result: Result) -> str:
    name = "" if result.role is Role.STEP or result.name == "claim" else f": {result.name}"
    return f"{result.verdict}{name}"


def alarm(result: Result) -> str:
    """In one line, for a margin."""
    parts, found = [result.reason.partition("\n")[0]], result.counterexample
    if found and found.values and result.verdict is not Verdict.INVALID:
        parts.append(f"fails at {setting(found.values)}")
    if found and found.left:
        parts.append(f"the sides are {found.left} and {found.right}")
    if result.repair:
        parts.append(result.repair.change)
    return printable(": ".join(filter(None, (heading(result), "; ".join(filter(None, parts))))))


def plain(result: Result) -> str:
    lines = [f"{location(result.place)}: {heading(result)}" if result.place else heading(result)]
    for label, text in findings(result):
        lines.append(f"  {label:9}" + text.replace("\n", "\n" + " " * 11))
    return printable("\n".join(lines))
