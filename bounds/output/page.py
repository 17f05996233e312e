"""Writes results as HTML with MathML. The templates escape all text, and load nothing."""

import shlex
from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bounds.output import curves, findings, plots
from bounds.output.formulas import clauses
from bounds.output.mathml import mathml
from bounds.output.statements import Math, Sentence, Wording, named
from bounds.output.trees import listing
from bounds.results import SUPPOSE, Derivation, Entrant, Result, Role, Step
from bounds.results.outcomes import Results, passes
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


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("bounds.output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        Wording=Wording, prose=_prose, formula=_formula, lines=_lines, passes=passes,
        reproduction=_reproduction, findings=findings, plots=plots, clauses=clauses,
        listing=listing, named=named,
    )  # fmt: skip
    return environment


def page(results: Results, derivations: Sequence[Derivation], command: str) -> str:
    template = templates().get_template("report.jinja")
    return Page(template.render(results=results, derivations=derivations, command=command))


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
            points=curves.points,
            with_interval=curves.with_interval,
            zip=zip,
        )
    )
    return Page(html)
