"""Each command: from its arguments to its output and exit status."""

import _thread
import shlex
import threading
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bounds.frontends import api
from bounds.output import records, terminal
from bounds.queries import deriving
from bounds.results import Derivation, Options, Verdict
from bounds.results.outcomes import Results, exit_status
from bounds.running.collecting import collect
from bounds.running.dispatch import run
from bounds.storage.files import write_whole
from bounds.terms.errors import BoundsError

Settings = dict[str, Any]


def _checked(arguments: Namespace, options: Settings) -> Results:
    if arguments.given and not arguments.targets:
        raise BoundsError("--given needs a claim file or a document")
    jobs = collect(arguments.targets, arguments.given)
    if missing := set(arguments.only) - {job.first.name for job in jobs}:
        raise BoundsError(f"no claim is named `{min(missing)}`")
    chosen = [job for job in jobs if not arguments.only or job.first.name in arguments.only]
    with terminal.progress_bar("checking") as progress:
        return run(chosen, Options(**options), progress)


def _show(results: Results, arguments: Namespace) -> int:
    if arguments.json:
        print(records.dumps(records.results_record(results)))
    else:
        terminal.show_results(results, explain=arguments.explain)
    return results.status


def check(arguments: Namespace, options: Settings) -> int:
    return _show(_checked(arguments, options), arguments)


def prove(arguments: Namespace, options: Settings) -> int:
    return _show(Results([api.prove(arguments.subject, arguments.given, **options)]), arguments)


def estimate(arguments: Namespace, options: Settings) -> int:
    from bounds.sampling.montecarlo.chunks import reporting

    if "timeout" in options:  # Like Ctrl-C, it leaves the runs that are finished.
        timer = threading.Timer(options["timeout"], _thread.interrupt_main)
        timer.daemon = True
        timer.start()
    with terminal.progress_bar("sampling") as progress, reporting(progress):
        found = api.estimate(arguments.subject, arguments.given, **options)
    if arguments.json:
        print(records.dumps(asdict(found)))
    else:
        terminal.show_estimate(found, Options(**options).confidence)
    return 0


def derive(arguments: Namespace, options: Settings) -> int:
    methods = {key: getattr(arguments, key) for key in ("solve", "minimize", "best")}
    found = api.derive(arguments.subject, arguments.given, **methods, **options)
    if arguments.json:
        print(records.dumps(records.derivations_record(found)))
    else:
        terminal.show_derivations(found)
    verdicts = [x.verdict for x in found if not x.is_estimate] or [Verdict.UNKNOWN]
    return exit_status(verdict for verdict in verdicts if verdict is not Verdict.PROVED)


def _derivations(results: Results, options: Settings) -> list[Derivation]:
    """The closed forms of the bundled theorems among the results."""
    names = {
        result.name for result in results if result.place and result.place.file.endswith(".py")
    }
    return deriving.bundled(Options(**options), names) if names else []


def _save(content: str, path: Path) -> None:
    try:
        write_whole(path, content.encode(errors="replace"))
    except OSError as error:
        raise BoundsError(f"cannot write {path}: {error.strerror}") from error


def _write(content: str, results: Results, arguments: Namespace) -> int:
    if output := arguments.output:
        read = {*arguments.targets, *(result.place.file for result in results if result.place)}
        if output.resolve() in {Path(file).resolve() for file in read}:
            raise BoundsError(f"{output} is an input: choose another file to write")
        _save(content, output)
    if arguments.json:
        inline = {} if output else {arguments.command: content}
        print(records.dumps(records.results_record(results) | inline))
    elif output:
        terminal.show_written(output, results.summary)
    else:
        print(content, end="")
    return results.status


def compare(arguments: Namespace, options: Settings) -> int:
    if arguments.output:
        _save(api.compare(**options), arguments.output)
        terminal.show_written(arguments.output, "Open it in a browser.")
    else:
        print(api.compare(**options))
    return 0


def latex(arguments: Namespace, options: Settings) -> int:
    results = _checked(arguments, options)
    content = api.latex([*results, *_derivations(results, options)], fragment=arguments.fragment)
    return _write(content, results, arguments)


def report(arguments: Namespace, options: Settings) -> int:
    results = _checked(arguments, options | {"test_proved": True})
    given = (word for text in arguments.given for word in ("--given", text))
    seed = str(Options(**options).seed)
    command = shlex.join(["bounds", "check", *arguments.targets, *given, "--seed", seed])
    return _write(
        api.report([*results, *_derivations(results, options)], command), results, arguments
    )
