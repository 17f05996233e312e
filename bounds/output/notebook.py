"""Makes terms, claims and results render as mathematics in Jupyter."""

import sys
from functools import partial

from bounds.language.claims import Claim
from bounds.output.findings import plain
from bounds.output.formulas import latex
from bounds.results import Derivation, Estimate, Result
from bounds.results.outcomes import Results
from bounds.terms import Term


def _html(kind: str, subject: object) -> str:
    from bounds.output.page import templates

    return templates().get_template("cell.jinja").render(kind=kind, subject=subject)


def render_as_mathematics() -> None:
    if (shell := sys.modules["IPython"].get_ipython()) is None:
        return
    formatters = shell.display_formatter.formatters
    for kind in (Claim, Result, Results, Derivation, Estimate):
        formatters["text/html"].for_type(kind, partial(_html, kind.__name__))
    formatters["text/html"].for_type(list, _derivations)
    formatters["text/latex"].for_type(Term, lambda term: rf"$\displaystyle {latex(term)}$")
    formatters["text/plain"].for_type(Result, lambda result, out, _: out.text(plain(result)))
    formatters["text/plain"].for_type(Results, lambda results, out, _: out.text(results.summary))


def _derivations(members: list[object]) -> str | None:
    is_ours = members and all(isinstance(member, Derivation) for member in members)
    return _html("Derivations", members) if is_ours else None
