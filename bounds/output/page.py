"""Writes results as HTML with MathML. The templates escape all text, and load nothing."""

import shlex
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup

from bounds.language.terms import Term
from bounds.outcomes import Results, passes
from bounds.output import findings, plots
from bounds.output.statements import Math, Sentence, Statement
from bounds.results import SUPPOSE, Derivation, Result, Role, Step


class Page(str):
    """A whole HTML page. Jupyter shows it in a frame."""

    def _repr_html_(self) -> str:
        frame = Markup('<iframe srcdoc="{}" style="border: 0; height: 46em; width: 100%"></iframe>')
        return str(frame.format(str(self)))


@lru_cache(maxsize=4096)
def _mathml(tex: str, *, large: bool = False) -> Markup:
    """Only for our own LaTeX, which holds no users' text but the letters and digits of names."""
    element = convert(tex).replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")
    return Markup(element.replace('display="inline"', 'displaystyle="true"' if large else ""))


def _prose(sentence: Sentence) -> Markup:
    return Markup().join(_mathml(p.tex) if isinstance(p, Math) else p for p in sentence)


def _pieces(pieces: Sequence[str]) -> Markup:
    """One element for each piece, since browsers break a line only between elements."""
    spaced = [pieces[0], *(f"{{}} {piece}" for piece in pieces[1:])]
    return Markup("<wbr>").join(_mathml(piece, large=True) for piece in spaced)


def _formula(statement: Statement, term: Term) -> Markup:
    return _pieces(statement.tex.pieces(term))


def _lines(statement: Statement, steps: Sequence[Step]) -> Iterator[tuple[Markup, int, str]]:
    """Each step's formula, indentation and reason."""
    for previous, step in zip((None, *steps), steps, strict=False):
        if link := findings.continuation(step, previous):
            yield _pieces(statement.tex.signed(*link)), step.depth + 1, step.reason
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
        Statement=Statement, prose=_prose, formula=_formula, lines=_lines, passes=passes,
        reproduction=_reproduction, findings=findings, plots=plots,
    )  # fmt: skip
    return environment


def page(results: Results, derivations: Sequence[Derivation], command: str) -> str:
    template = templates().get_template("report.jinja")
    return Page(template.render(results=results, derivations=derivations, command=command))
