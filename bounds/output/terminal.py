"""Shows results in a terminal. Users' text goes in as `Text`, so it is never read as markup."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from time import monotonic

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from bounds.output.findings import (
    by_clause,
    findings,
    heading,
    location,
    printable,
    setting,
    step_lines,
    tightness,
)
from bounds.results import Derivation, Estimate, Result, Role, Verdict
from bounds.results.outcomes import Results, passes
from bounds.terms import conjuncts, is_a

_COLOURS = {
    Verdict.PROVED: "green",
    Verdict.REFUTED: "red",
    Verdict.SUSPECT: "dark_orange",
    Verdict.SUPPORTED: "cyan",
    Verdict.UNKNOWN: "yellow",
    Verdict.INVALID: "magenta",
}
_QUIET_SECONDS = 0.5  # Shorter work shows no progress bar.
_PIPED = 160  # Columns, where there is no terminal.
MOST_EXTRA_ROWS = 5
_LEGEND = "Tightness: the largest share of its bound that a tested value was sure to reach."


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which means "refuted".


def _console() -> Console:
    console = _Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPED
    return console


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _block(console: Console, title: Text, lines: Iterable[tuple[str, str]]) -> None:
    console.print(title, soft_wrap=True)
    for label, text in lines:
        body = _text(text.replace("\n", "\n" + " " * 11))
        console.print(Text.assemble((f"  {label:9}", "dim"), body), soft_wrap=True)


def _describe(console: Console, result: Result, explain: bool) -> None:
    place = _text(f"{location(result.place)}: " if result.place else "", "bold")
    title = Text.assemble(place, _text(heading(result), f"bold {_COLOURS[result.verdict]}"))
    _block(console, title, findings(result, explain=explain))


def _main_clause(result: Result) -> str:
    """A bundled theorem is known by its first plain inequality."""
    if not (result.claim and result.bundled):
        return by_clause(result.claim.show) if result.claim else ""
    links = conjuncts(result.claim.show)
    bounds = (x for x in links if is_a(x, "<", "<=", ">", ">="))
    return f"{next(bounds, links[0])}{', ...' * (len(links) > 1)}"


def _grid(*titles: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for title in titles:
        is_short = title in ("verdict", "tightness", "value")
        justify: JustifyMethod = "right" if is_short and title != "verdict" else "left"
        table.add_column(title, no_wrap=is_short, overflow="fold", justify=justify)
    return table


def _table(results: Sequence[Result]) -> Table:
    is_tested = any(map(tightness, results))
    table = _grid("verdict", "claim", "statement", *["tightness"] * is_tested)
    for result in results:
        cells = (result.name, _main_clause(result), *[tightness(result)] * is_tested)
        table.add_row(Text(result.verdict, _COLOURS[result.verdict]), *map(_text, cells))
    return table


def _errata(results: Sequence[Result]) -> Table:
    table = _grid("known error", "refuted at", "corrected by")
    for result in results:
        found = result.counterexample
        where = setting(found.values) if found else ""
        table.add_row(*map(_text, (result.name, where, ", ".join(result.uses))))
    return table


def show_results(
    results: Results, *, explain: bool = False, console: Console | None = None
) -> None:
    console = console or _console()
    claims = results.of(Role.CLAIM, Role.ERRATUM)
    if len(results) == len(claims) == 1:
        _describe(console, results[0], explain)
        return
    _show_overview(console, claims, explain)
    for result in results:
        has_remark = result.repair if result.role is Role.STEP else result.reason
        if explain or has_remark or not passes(result):
            _describe(console, result, explain)
            console.print()
    console.print(results.summary, style="bold", soft_wrap=True)


def _show_overview(console: Console, claims: Sequence[Result], explain: bool) -> None:
    """Of the whole suite, only the core gets rows, so that it fits on a screen."""
    errata = [x for x in claims if x.role is Role.ERRATUM and passes(x)]
    extra = [
        x for x in claims if x.bundled and x.role is Role.CLAIM and passes(x) and not x.is_core
    ]
    extra = extra if errata and len(extra) > MOST_EXTRA_ROWS and not explain else []
    aside = {id(x) for x in (*errata, *extra)}
    if rows := [x for x in claims if id(x) not in aside]:
        console.print(_table(rows))
        if any(map(tightness, rows)):
            console.print(_LEGEND, style="dim")
        console.print()
    if extra:
        console.print(f"Also proved: {', '.join(x.name for x in extra)}.\n")
    if errata:
        console.print(_errata(errata), "")


def show_written(path: Path, remark: str) -> None:
    _console().print(_text(f"Wrote {path}. {remark}"), soft_wrap=True)


def show_derivations(
    derivations: Sequence[Derivation], *, explain: bool = False, console: Console | None = None
) -> None:
    console = console or _console()
    if not derivations:
        console.print("unknown: no closed form was found")
    is_suite = len(derivations) > 2 and all(found.meaning for found in derivations)
    for position, found in enumerate(() if is_suite and not explain else derivations):
        lines = []
        if found.value is not None and str(found.expression) != f"{found.value:.6g}":
            lines.append(("value", f"{found.value:.6g}"))
        if found.claim and found.claim.given:
            lines.append(("given", "; ".join(map(str, found.claim.given))))
        if found.claim:
            lines.append(("show", str(found.claim.show)))
        if found.steps and explain:
            lines.append(("steps", "\n".join(step_lines(found.steps))))
        if found.reason:
            lines.append(("note", found.reason))
        if position:
            console.print()
        title = Text.assemble(
            _text(f"{found.name}: {found.expression}  ", "bold"),
            (found.verdict, _COLOURS[found.verdict]),
        )
        _block(console, title, lines)
    if len(derivations) > 2:
        console.print(*[""] * (explain or not is_suite), _closed_forms(derivations))


def _closed_forms(derivations: Sequence[Derivation]) -> Table:
    has_values = any(found.value is not None and not found.meaning for found in derivations)
    table = _grid("verdict", "name", *["value"] * has_values, "closed form")
    for found in derivations:
        value = "" if found.value is None else f"{found.value:.6g}"
        form = Text.assemble(_text(str(found.expression)), _text(f"  {found.meaning}", "dim"))
        cells = map(_text, (found.name, *[value] * has_values))
        table.add_row(Text(found.verdict, _COLOURS[found.verdict]), *cells, form)
    return table


def as_text(subject: Result | Results | Derivation) -> str:
    """What the command prints of it."""
    console = _Console(
        file=(text := StringIO()),
        width=_PIPED,
        highlight=False,
        markup=False,
        emoji=False,
        force_jupyter=False,
        color_system=None,
    )
    if isinstance(subject, Derivation):
        show_derivations([subject], console=console)
    elif isinstance(subject, Result):
        _describe(console, subject, explain=False)
    else:
        show_results(subject, console=console)
    return text.getvalue().rstrip()


def show_estimate(estimate: Estimate, confidence: float) -> None:
    lines = [("method", estimate.method)]
    if estimate.samples:
        ends = f"[{estimate.low:.6g}, {estimate.high:.6g}] at {100 * confidence:.10g}% confidence"
        lines += [
            ("interval", ends),
            ("samples", f"{estimate.samples:,} in {estimate.seconds:.2f} s"),
        ]
    digits = 6 if estimate.samples else 12
    _block(_console(), Text(f"{estimate.value:.{digits}g}", "bold"), lines)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for (done, planned). It draws on standard error, and starts no thread."""
    console = _Console(stderr=True)
    due, bar = monotonic() + _QUIET_SECONDS, None

    def update(done: int, planned: int) -> None:
        nonlocal due, bar
        if not console.is_terminal or monotonic() < due:
            return
        if bar is None:
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
            bar = Progress(
                *columns,
                console=console,
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            bar.add_task(label)
            bar.start()
        bar.update(bar.task_ids[0], completed=done, total=planned, refresh=True)
        due = monotonic() + 0.1

    try:
        yield update
    finally:
        if bar is not None:
            bar.stop()
