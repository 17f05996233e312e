"""Each command: from its arguments to its output and exit status."""

import _thread
import re
import shlex
import sys
import threading
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import asdict, fields, replace
from importlib.util import find_spec
from pathlib import Path

from bounds.frontends import api
from bounds.output import records, terminal
from bounds.output.annotations import annotations
from bounds.queries import deriving
from bounds.readers.claims import read_terms
from bounds.results import Derivation, Options, Result, Verdict
from bounds.results.jobs import Job
from bounds.results.outcomes import Results, exit_status
from bounds.running.dispatch import run
from bounds.storage import drafts, outputs
from bounds.terms.errors import BoundsError, Undecided


def execute(arguments: Namespace) -> int:
    chosen = {f.name: getattr(arguments, f.name) for f in fields(Options) if f.name in arguments}
    known = (check, prove, estimate, derive, latex, report, compare, lsp)
    return {f.__name__: f for f in known}[arguments.command](arguments, Options(**chosen))


def _jobs(arguments: Namespace) -> list[Job]:
    from bounds.running.collecting import collect  # `prove` does without the readers of files.

    if arguments.given and not arguments.targets:
        raise BoundsError("--given needs a claim file or a document")
    piped = _piped(arguments) if "-" in arguments.targets else {}
    targets = [next(iter(piped)) if target == "-" else target for target in arguments.targets]
    with drafts.reading(piped):
        jobs, files = collect(targets, arguments.given)
    if output := getattr(arguments, "output", None):
        outputs.check_writable(output, files, force=arguments.force)
    if missing := set(arguments.only) - {job.first.name for job in jobs}:
        raise BoundsError(f"no claim is named `{min(missing)}`")
    return [job for job in jobs if not arguments.only or job.first.name in arguments.only]


def _piped(arguments: Namespace) -> dict[Path, str]:
    from bounds.readers.tex import MAX_BYTES
    from bounds.running.collecting import has_claims

    if sys.stdin is None:
        raise BoundsError("standard input is closed")
    content = sys.stdin.buffer.read(4 * MAX_BYTES + 1)  # Still too long, once decoded.
    name = Path("stdin.toml" if has_claims(content) else "stdin.tex")
    return {getattr(arguments, "stdin_name", name): content.decode(errors="replace")}


def _checked(jobs: list[Job], arguments: Namespace, options: Options) -> Results:
    """After Ctrl-C, `check` and `prove` show what is finished, and the others write nothing."""
    with ExitStack() as bar:

        def show_finished(results: Results) -> None:
            bar.close()
            if arguments.command in ("check", "prove"):
                _show(results, arguments)

        progress = bar.enter_context(terminal.progress_bar("checking"))
        return run(jobs, options, progress, show_finished)


def _show(results: Results, arguments: Namespace) -> int:
    if arguments.json:
        print(records.dumps(records.results_record(results)))
    elif getattr(arguments, "format", "text") == "github":
        print(*annotations(results), sep="\n")
    else:
        terminal.show_results(results, explain=arguments.explain)
    return results.status


def check(arguments: Namespace, options: Options) -> int:
    return _show(_checked(_jobs(arguments), arguments, options), arguments)


def prove(arguments: Namespace, options: Options) -> int:
    job = api.job_of(arguments.subject, arguments.given)
    return _show(_checked([job], arguments, options), arguments)


def estimate(arguments: Namespace, options: Options) -> int:
    from bounds.queries import estimating
    from bounds.sampling.montecarlo.chunks import reporting

    given, term = read_terms(arguments.subject, arguments.given)
    timed_out = threading.Event()

    def expire() -> None:  # Like Ctrl-C, it leaves the runs that are finished.
        timed_out.set()
        _thread.interrupt_main()

    timer = threading.Timer(options.timeout, expire)
    try:
        if "timeout" in arguments:
            timer.start()
        with terminal.progress_bar("sampling") as progress, reporting(progress):
            found = estimating.estimate(term, given, options)
    except KeyboardInterrupt:
        if timed_out.is_set():
            raise Undecided(f"stopped at the timeout of {options.timeout:g} s") from None
        raise
    finally:
        timer.cancel()
    if arguments.json:
        print(records.dumps(asdict(found)))
    else:
        terminal.show_estimate(found, options.confidence)
    if found.interrupted and not timed_out.is_set():
        raise KeyboardInterrupt
    return 0


def derive(arguments: Namespace, options: Options) -> int:
    methods = {key: getattr(arguments, key) for key in ("solve", "minimize", "best")}
    found = api.derive(arguments.subject, arguments.given, **methods, **asdict(options))
    if arguments.json:
        print(records.dumps(records.derivations_record(found)))
    elif arguments.latex:
        print(api.latex(found, fragment=True), end="")
    else:
        terminal.show_derivations(found, explain=arguments.explain)
    verdicts = [x.verdict for x in found if not x.is_estimate] or [Verdict.UNKNOWN]
    return exit_status(verdict for verdict in verdicts if verdict is not Verdict.PROVED)


def _with_derivations(results: Results, options: Options) -> list[Result | Derivation]:
    """Adds the closed forms of the bundled theorems among the results."""
    names = {result.name for result in results if result.bundled}
    return [*results, *(deriving.bundled(options, names) if names else [])]


def _write(content: str, arguments: Namespace, results: Results | None = None) -> int:
    comment = outputs.LATEX_COMMENT if arguments.command == "latex" else outputs.HTML_COMMENT
    content = outputs.signed(content, comment)
    if output := arguments.output:
        outputs.save(output, content, force=arguments.force)
    if results is not None and arguments.json:
        inline = {} if output else {arguments.command: content}
        print(records.dumps(records.results_record(results) | inline))
    elif output:
        terminal.show_written(output, results.summary if results else "Open it in a browser.")
    else:
        print(content, end="")
    return results.status if results else 0


def compare(arguments: Namespace, options: Options) -> int:
    if arguments.output:
        outputs.check_writable(arguments.output, (), force=arguments.force)
    arms = [re.sub(r"^\s*\[(.*)\]\s*$", r"\1", listed) for listed in arguments.arms]
    if "horizon" in arguments and not arms:
        raise BoundsError("--horizon needs policies and --arms")
    horizon = {"horizon": arguments.horizon} if "horizon" in arguments else {}
    return _write(api.compare(arguments.policies, arms, **horizon, **asdict(options)), arguments)


def lsp(arguments: Namespace, options: Options) -> int:
    if find_spec("pygls") is None:
        raise BoundsError("the language server needs pygls: install the `editor` extra")
    from bounds.editor.server import serve

    serve(options)
    return 0


def latex(arguments: Namespace, options: Options) -> int:
    results = _checked(_jobs(arguments), arguments, options)
    form = {"fragment": arguments.fragment, "statements": arguments.statements}
    content = api.latex(_with_derivations(results, options), **form)
    return _write(content, arguments, results)


def report(arguments: Namespace, options: Options) -> int:
    results = _checked(_jobs(arguments), arguments, replace(options, test_proved=True, plots=True))
    given = (word for text in arguments.given for word in ("--given", text))
    words = ["bounds", "check", *arguments.targets, *given, "--seed", str(options.seed)]
    words += ["--timeout", f"{options.timeout:g}"] * ("timeout" in arguments)
    content = api.report(_with_derivations(results, options), shlex.join(words))
    return _write(content, arguments, results)
