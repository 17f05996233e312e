"""The `bounds` command."""

import io
import os
import sys
from collections.abc import Sequence
from dataclasses import fields

from bounds.frontends.arguments import parse_arguments
from bounds.results import Options
from bounds.terms.errors import BoundsError, Undecided


def main(words: Sequence[str] | None = None) -> int:
    # The work is spread over processes, and starting BLAS's threads would slow every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if words is None else words
    try:
        arguments = parse_arguments(words)
        options = {
            f.name: getattr(arguments, f.name) for f in fields(Options) if f.name in arguments
        }
        from bounds.frontends import commands

        status: int = getattr(commands, arguments.command)(arguments, options)
        sys.stdout.flush()
    except BoundsError as error:
        from bounds.output.findings import printable
        from bounds.output.records import dumps

        if "--json" in words:
            print(dumps({"error": str(error)}))
        print(f"bounds: {printable(str(error))}", file=sys.stderr)
        return 3 if isinstance(error, Undecided) else 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
