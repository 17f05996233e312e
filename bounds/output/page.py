"""Writes results as HTML with MathML. The templates escape all text, and load nothing."""

import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bounds.language.claims import Place
from bounds.output import curves, findings
from bounds.output.formulas import clauses
from bounds.output.mathml import mathml
from bounds.output.statements import Math, Sentence, Wording, named
from bounds.output.trees import listing
from bounds.results import SUPPOSE, Derivation, Entrant, Profile, Result, Role, Step
from bounds.results.outcomes import ALARMS, Results, passes
from bounds.terms import Term


class Page(str):
    """A whole HTML page. Jupyter shows it in a frame."""

    def _repr_html_(self) -> str:
        frame = Markup('<iframe srcdoc="{}" style="border: 0; height: 46em; width: 100%"></iframe>')
        return str(frame.format(str(self)))


def _prose(sentence: Sentence) -> Markup:
    return Markup().join(
        mathml(p.pieces, large=False) if isinstance(p, Math) else p for p in sentence
    )


def _formula(statement: Wording, term: Term) -> Markup:
    return mathml(statement.tex.pieces(term))


def _lines(statement: Wording, steps: Sequence[Step]) -> Iterator[tuple[Markup, int, str]]:
    """Each step's formula, indentation and reason."""
    for previous, step in zip((None, *steps), steps, strict=False):
        if link := findings.continuation(step, previous):
            yield mathml(statement.tex.signed(*link)), step.depth + 1, step.reason
        elif step.reason == SUPPOSE and step.formula is not None:
            yield "Suppose " + _formula(statement, step.formula), step.depth, ""
        else:
            formula = Markup() if step.formula is None else _formula(statement, step.formula)
            yield formula, step.depth, step.reason


def _reproduction(result: Result, command: str) -> str:
    is_selectable = command and result.role is not Role.STEP
    return f"{command} --only={shlex.quote(result.name)}" if is_selectable else command


def _printable(value: object) -> object:
    """Users' text with its control and direction characters spelt out."""
    is_text = isinstance(value, str | Place | Term) and not isinstance(value, Markup)
    return findings.printable(str(value)) if is_text else value


def _rulers(profile: Profile) -> tuple[curves.Ruler, curves.Ruler]:
    heights = [y for sample in profile.samples for y in (sample.bound, sample.estimate.value)]
    across = curves.Ruler.around([sample.place for sample in profile.samples])
    return across, curves.Ruler.around(heights, may_be_logarithmic=True)


def _index(results: Results) -> list[tuple[int, Result]]:
    """The alarms first. Of a document's steps, only they are listed."""
    listed = [(n, x) for n, x in enumerate(results, 1) if x.role is not Role.STEP or not passes(x)]
    return sorted(listed, key=lambda pair: (passes(pair[1]), pair[1].verdict not in ALARMS))


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("bounds.output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.globals.update(
        Wording=Wording, prose=_prose, formula=_formula, lines=_lines, passes=passes,
        reproduction=_reproduction, findings=findings, points=curves.points, zip=zip,
        clauses=clauses, rulers=_rulers, index=_index, listing=listing, named=named,
    )  # fmt: skip
    return environment


def page(results: Results, derivations: Sequence[Derivation], command: str) -> str:
    template = templates().get_template("report.jinja")
    anchors: dict[str, str] = {}  # By a claim's name, and by a step's file and line.
    for number, result in enumerate(results, 1):
        is_step = result.role is Role.STEP and result.place
        anchors.setdefault(_line(result.place) if is_step else result.name, f"c{number}")
    files = [*dict.fromkeys(Path(x.place.file).name for x in results if x.place and not x.bundled)]
    subject = ", ".join(files[:3]) + " and others" * (len(files) > 3)
    if not subject and any(result.bundled for result in results):
        subject = "the bundled theorems"
    shown = {"derivations": derivations, "command": command, "anchors": anchors, "subject": subject}
    return Page(template.render(results=results, **shown))


def _line(place: Place | None) -> str:
    return f"{Path(place.file).name}:{place.line}" if place else ""


def contest(entrants: Sequence[Entrant], confidence: float) -> Page:
    simulated = max(entrant.regret[-1] for entrant in entrants) or 1.0
    ends = [end for x in entrants for end in (x.regret[-1], x.high[-1], x.ceiling or 0)]
    # A loose bound or interval leaves the chart, so that it cannot flatten the curves.
    top = max([simulated, *(end for end in ends if end <= 2 * simulated)])
    html = (
        templates()
        .get_template("contest.jinja")
        .render(
            entrants=entrants,
            arms=entrants[0].arms,
            confidence=confidence,
            across=curves.Ruler(entrants[0].times[-1]),
            up=curves.Ruler(1.05 * top),
            with_interval=curves.with_interval,
        )
    )
    return Page(html)
