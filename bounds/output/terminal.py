"""Shows results in a terminal. Users' text goes in as `Text`, so it is never read as markup."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bounds.output.findings import by_clause, findings, heading, location, printable, step_lines
from bounds.results import Derivation, Estimate, Result, Role, Verdict
from bounds.results.outcomes import Results, passes

_COLOURS = {
    Verdict.PROVED: "green",
    Verdict.REFUTED: "red",
    Verdict.SUSPECT: "dark_orange",
    Verdict.SUPPORTED: "cyan",
    Verdict.UNKNOWN: "yellow",
    Verdict.INVALID: "magenta",
}
_QUIET_SECONDS = 0.5  # Shorter work shows no progress bar.
_WIDE = 120  # Columns that leave room for the statement beside its figures.


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which means "refuted".


def _console() -> Console:
    console = _Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 160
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


def _figures(result: Result) -> tuple[str, str, str]:
    trial = result.evidence and result.evidence.tightest
    if not trial or result.verdict is Verdict.REFUTED:
        return "", "", ""
    return f"{trial.bound:.4g}", f"{trial.estimate.value:.4g}", f"{trial.tightness:.0%}"


def _table(results: list[Result], width: int) -> Table:
    has_figures = any(any(_figures(result)) for result in results)
    has_statements = width >= _WIDE or not has_figures
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("verdict", no_wrap=True)
    for title in ("claim", "statement")[: 1 + has_statements]:
        table.add_column(title, overflow="fold")
    for title in ("bound", "estimate", "tightness") * has_figures:
        table.add_column(title, justify="right", no_wrap=True)
    for result in results:
        is_known_error = result.role is Role.ERRATUM and passes(result)
        table.add_row(
            Text("known error", "blue")
            if is_known_error
            else Text(result.verdict, _COLOURS[result.verdict]),
            _text(result.name),
            *[_text(by_clause(result.claim.show) if result.claim else "")] * has_statements,
            *_figures(result) * has_figures,
        )
    return table


def show_results(results: Results, *, explain: bool = False) -> None:
    console = _console()
    claims = results.of(Role.CLAIM, Role.ERRATUM)
    if len(results) == len(claims) == 1:
        _describe(console, results[0], explain)
        return
    if claims:
        console.print(_table(claims, console.width))
        console.print()
    for result in results:
        has_remark = result.repair if result.role is Role.STEP else result.reason
        if explain or has_remark or not passes(result):
            _describe(console, result, explain)
            console.print()
    console.print(results.summary, style="bold", soft_wrap=True)


def show_written(path: Path, remark: str) -> None:
    _console().print(_text(f"Wrote {path}. {remark}"), soft_wrap=True)


def show_derivations(derivations: Sequence[Derivation]) -> None:
    console = _console()
    if not derivations:
        console.print("unknown: no closed form was found")
    for position, found in enumerate(derivations):
        lines = []
        if found.value is not None:
            lines.append(("value", f"{found.value:.6g}"))
        if found.claim and found.claim.given:
            lines.append(("given", "; ".join(map(str, found.claim.given))))
        if found.claim:
            lines.append(("show", str(found.claim.show)))
        if found.steps:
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
        console.print()
        console.print(_closed_forms(derivations))


def _closed_forms(derivations: Sequence[Derivation]) -> Table:
    has_values = any(found.value is not None for found in derivations)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title in ("verdict", "name", *["value"] * has_values, "closed form"):
        table.add_column(title, overflow="fold")
    for found in derivations:
        value = "" if found.value is None else f"{found.value:.6g}"
        cells = (found.name, *[value] * has_values, str(found.expression))
        table.add_row(Text(found.verdict, _COLOURS[found.verdict]), *map(_text, cells))
    return table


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
