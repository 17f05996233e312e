"""The command line's grammar."""

import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from bounds.results import Options
from bounds.terms.errors import BoundsError

_POSITIONALS: dict[str, dict[str, Any]] = {
    "PATH": {
        "dest": "targets",
        "nargs": "*",
        "default": [],
        "help": "claim files, documents, folders or bundled theorems' names (default: the suite)",
    },
    "SHOW": {"dest": "subject"},
    "EXPRESSION": {"dest": "subject"},
    "SUBJECT": {"dest": "subject", "nargs": "?", "default": None, "help": "default: the suite's"},
}
_OPTIONS: dict[str, dict[str, Any]] = {
    "--given": {
        "action": "append",
        "default": [],
        "metavar": "G",
        "help": "an assumption; repeats",
    },
    "--json": {"action": "store_true", "default": False, "help": "print one JSON object"},
    "--timeout": {
        "type": float,
        "metavar": "SECONDS",
        "help": f"for each claim (default: {Options.timeout:g})",
    },
    "--jobs": {"type": int, "metavar": "N", "help": "workers (default: every core)"},
    "--seed": {"type": int, "metavar": "N", "help": f"of all randomness (default: {Options.seed})"},
    "--scheduler": {"metavar": "ADDRESS", "help": "run on a Dask cluster"},
    "--explain": {
        "action": "store_true",
        "default": False,
        "help": "print proofs, and why steps were skipped",
    },
    "--no-repair": {"action": "store_false", "dest": "repair", "help": "do not look for repairs"},
    "--no-cache": {
        "action": "store_false",
        "dest": "cache",
        "help": "check documents' unchanged steps again",
    },
    "--only": {
        "action": "append",
        "default": [],
        "metavar": "NAME",
        "help": "just this claim; repeats",
    },
    "--samples": {"type": int, "metavar": "N", "help": "draws or runs (default: enough for 5%%)"},
    "--confidence": {
        "type": float,
        "metavar": "P",
        "help": f"of the interval (default: {Options.confidence})",
    },
    "--simulate": {"action": "store_true", "help": "set exact formulas aside"},
    "--solve": {"metavar": "NAME", "default": None, "help": "invert a relation for this name"},
    "--minimize": {
        "metavar": "NAME",
        "default": None,
        "help": "minimise an expression over this name",
    },
    "--best": {
        "metavar": "NAME",
        "default": None,
        "help": "the best constant for which a claim holds",
    },
    "--output": {"type": Path, "default": None, "metavar": "FILE", "help": "default: print it"},
    "--force": {
        "action": "store_true",
        "default": False,
        "help": "replace a file that bounds did not write",
    },
    "--fragment": {"action": "store_true", "default": False, "help": "no preamble, for \\input"},
}
_RUNNING = "--given --json --timeout --jobs --seed"
_CHECKING = f"{_RUNNING} --only --no-repair --no-cache --scheduler"
_WRITING = "--output --force"
_COMMANDS = {
    "check": ("check the bundled suite, claim files or documents", f"PATH --explain {_CHECKING}"),
    "prove": ("check one claim", f"SHOW --explain --no-repair {_RUNNING}"),
    "estimate": (
        "the value of a probability, expectation or regret",
        f"EXPRESSION --samples --confidence --simulate --scheduler {_RUNNING}",
    ),
    "derive": (
        "closed forms: bounds, widths, minimisers, best constants",
        f"SUBJECT --solve --minimize --best {_RUNNING}",
    ),
    "latex": ("write a LaTeX document of the results", f"PATH {_WRITING} --fragment {_CHECKING}"),
    "report": ("write one HTML page of the results", f"PATH {_WRITING} {_CHECKING}"),
    "compare": (
        "write an interactive page of ETC against UCB",
        f"{_WRITING} --samples --jobs --seed",
    ),
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BoundsError(f"{message}; see `{self.prog} --help`")


def parse_arguments(words: Sequence[str]) -> Namespace:
    """An option that is left out is absent, unless it has a default here."""
    parser = _Parser(prog="bounds", description="Prove or refute concentration and regret bounds.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, keys) in _COMMANDS.items():
        command = commands.add_parser(
            name, help=purpose, description=purpose, argument_default=SUPPRESS
        )
        for key in keys.split():
            if key in _POSITIONALS:
                command.add_argument(metavar=key, **_POSITIONALS[key])
            else:
                flags = ("-o", key) if key == "--output" else (key,)
                command.add_argument(*flags, **_OPTIONS[key])
    if not words or words[0] not in _COMMANDS:
        return parser.parse_args(words or ["--help"])
    chosen: ArgumentParser = commands.choices[words[0]]
    return chosen.parse_intermixed_args(
        list(map(_shielded, words[1:])), Namespace(command=words[0])
    )


def _shielded(word: str) -> str:
    """A leading space keeps argparse from taking the formula `-x^2<=0` for an option."""
    return f" {word}" if re.match(r"-[^-].*[<>=^*(]|-\(", word) else word
