"""The `bounds` command: from its words to its exit status."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from bounds.running import workers
from bounds.terms.errors import BoundsError, Undecided


def main(words: Sequence[str] | None = None) -> int:
    # The work is spread over processes, and starting BLAS's threads would slow every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if words is None:  # The process is ours, so let SIGTERM stop the workers on its way out.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        words = sys.argv[1:]
    try:
        return _execute(words)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except Exception as error:  # Left to Python, it would exit 1, which means "refuted".
        return _complain(error, as_json="--json" in words)
    finally:
        _flush_or_discard()


def _execute(words: Sequence[str]) -> int:
    if sys.stdout is None:
        raise BoundsError("standard output is closed")
    if words and words[0] in ("prove", "check", "derive", "latex", "report", "lsp"):
        workers.start_one()
    from bounds.frontends.arguments import parse_arguments

    arguments = parse_arguments(words)
    from bounds.frontends import commands

    status = commands.execute(arguments)
    sys.stdout.flush()
    return status


def _complain(error: Exception, *, as_json: bool) -> int:
    from bounds.output.findings import printable
    from bounds.output.records import dumps

    if isinstance(error, OSError):
        error = BoundsError(f"input or output failed: {error}")
    elif not isinstance(error, BoundsError):
        error = workers.internal_error(error)
    with suppress(OSError):
        print(f"bounds: {printable(str(error))}", file=sys.stderr)
    with suppress(OSError):
        if as_json:
            print(dumps({"error": str(error)}))
    return 3 if isinstance(error, Undecided) else 4 if isinstance(error, workers.Unfinished) else 2


def _flush_or_discard() -> None:
    """Or Python would try again as it exits, and change the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
