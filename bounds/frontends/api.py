"""The commands, as Python functions. Keyword options are the fields of `Options`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from bounds.checking import claims as checking
from bounds.language.claims import Claim
from bounds.language.wellformed import make_claim
from bounds.queries import deriving
from bounds.readers.claims import read_claim, read_terms
from bounds.results import Derivation, Estimate, Options, Result, Verdict, described
from bounds.results.jobs import Job
from bounds.results.outcomes import Results
from bounds.running.dispatch import Progress, run, values_of
from bounds.terms import Term
from bounds.terms.errors import BoundsError, Unreadable

Input: TypeAlias = Any  # A string, a `Term` or a SymPy expression.


def _inputs(subject: Input, given: Input) -> tuple[str | Term, list[str | Term]]:
    """Each as a string or a term. What SymPy's symbols assume comes first among the givens."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    sources = [*(given if is_many else [given]), subject]
    if not all(isinstance(source, str | Term) for source in sources):
        from bounds.language.sympy_input import from_input

        sources = from_input(sources)
    return sources[-1], sources[:-1]


def claim(show: Input, given: Input = (), name: str = "claim") -> Claim:
    """Read a claim without checking it. Raises `Unreadable`."""
    return read_claim(*_inputs(show, given), name)


def theorem(name: str) -> Claim:
    """The statement of a bundled theorem."""
    from bounds.running.collecting import collect

    first = collect([name]).jobs[0].first
    if first.claim is None:
        raise BoundsError(first.reason)
    return first.claim


def to_sympy(subject: Claim | Term) -> Any:
    """A term's SymPy form. A claim's is `Implies(And(*given), show)`."""
    from bounds.language import symbolic

    if isinstance(subject, Claim):
        return symbolic.claim_to_sympy(subject)
    return symbolic.to_sympy(subject)


def random_variable(name: str, law: str, *parameters: Any) -> Any:
    """A variable of `sympy.stats` with any law or class of the claim language."""
    from bounds.language import sympy_forms

    return sympy_forms.random_variable(name, law, *parameters)


def job_of(show: Input, given: Input, name: str = "claim") -> Job:
    try:
        if isinstance(show, Claim):
            added, goal = read_terms(*_inputs(show.show, given))
            stated = make_claim([*added, *show.given], goal, show.name, show.note, show.place)
        else:
            stated = claim(show, given, name)
        return checking.job(stated)
    except Unreadable as error:
        return Job(Result(name, Verdict.INVALID, reason=str(error)))


def prove(show: Input, given: Input = (), *, name: str = "claim", **options: Any) -> Result:
    """Check one claim. One that cannot be read is `invalid`."""
    return run([job_of(show, given, name)], Options(**options))[0]


def check(
    *targets: str | Path, given: Input = (), progress: Progress | None = None, **options: Any
) -> Results:
    """Check claim files, documents, folders or bundled theorems; by default, the whole suite."""
    from bounds.running.collecting import collect

    return run(collect(targets, _inputs("", given)[1]).jobs, Options(**options), progress)


def estimate(expression: Input, given: Input = (), **options: Any) -> Estimate:
    """The value of a probability, an expectation or a regret, with an interval."""
    from bounds.queries import estimating

    givens, term = read_terms(*_inputs(expression, given))
    found = estimating.estimate(term, givens, Options(**options))
    if found.interrupted:
        raise KeyboardInterrupt
    return found


def derive(
    subject: Input = None,
    given: Input = (),
    *,
    solve: Input = None,
    minimize: Input = None,
    best: Input = None,
    **options: Any,
) -> list[Derivation]:
    """Closed forms: the suite's, a probability's bounds, or what one of the keywords asks for."""
    settings = Options(**options)
    methods = {"solve": solve, "minimize": minimize, "best": best}
    asked = [(method, str(name)) for method, name in methods.items() if name is not None]
    if len(asked) > (subject is not None):
        raise BoundsError("give a relation or an expression, and one of solve, minimize and best")
    if subject is None:
        return deriving.bundled(settings)
    givens, term = read_terms(*_inputs(subject, given))
    method, name = asked[0] if asked else (None, "")
    name = name and str(read_terms(name, ())[1])
    request = partial(deriving.derivations, term, givens, method, name, settings)
    return values_of([request], deriving.prepare, settings, [*givens, term])[0]


def latex(subject: Any, *, fragment: bool = False, statements: bool = False) -> str:
    """A document of results and derivations; or the formula of one term or string."""
    from bounds.output import document, formulas

    if isinstance(subject, str | Term):
        return formulas.latex(read_terms(subject, ())[1])
    return document.document(*_contents(subject), fragment=fragment, statements=statements)


def report(subject: Any, command: str = "") -> str:
    """One HTML page of results and derivations. `command` is shown as the way to rerun them."""
    from bounds.output import page

    return page.page(*_contents(subject), command)


def compare(
    policies: Sequence[str] = (),
    arms: Sequence[str] = (),
    horizon: int | str = 10_000,
    **options: Any,
) -> str:
    """One HTML page of the policies' regrets on the arms, simulated and bounded.

    With neither, its sliders set ETC against UCB.
    """
    from bounds.output import page
    from bounds.queries import comparing, contests

    settings = Options(**options)
    if policies or arms:
        policies, arms = ([x] if isinstance(x, str) else x for x in (policies, arms))
        entrants = contests.entrants(policies, arms, horizon, settings)
        return page.contest(entrants, settings.confidence)
    html = (
        page.templates()
        .get_template("comparison.jinja")
        .render(
            contenders=comparing.contenders(settings),
            gaps=comparing.GAPS,
            horizons=comparing.HORIZONS,
            times=comparing.TIMES,
            runs=settings.samples or comparing.RUNS,
        )
    )
    return page.Page(html)


def _contents(subject: Any) -> tuple[Results, list[Derivation]]:
    parts = [subject] if isinstance(subject, Result | Derivation) else list(subject)
    results = Results(part for part in parts if isinstance(part, Result))
    return results, [part for part in parts if isinstance(part, Derivation)]


@described.register(Result | Results | Derivation)
def _as_the_terminal_shows(subject: Result | Results | Derivation) -> str:
    from bounds.output.terminal import as_text

    return as_text(subject)


if "IPython" in sys.modules:
    from bounds.output.notebook import render_as_mathematics

    render_as_mathematics()
