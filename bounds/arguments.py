"""The command line's grammar."""

import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from bounds.language.errors import BoundsError
from bounds.results import Options

_TARGETS = "claim files, documents, folders or bundled theorems' names (default: the whole suite)"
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
    "--fragment": {"action": "store_true", "default": False, "help": "no preamble, for \\input"},
}
_COMMON = "--given --json --timeout --jobs --seed"
_CHECKING = "--only --no-repair --no-cache --scheduler"
_COMMANDS = {
    "check": ("check the bundled suite, claim files or documents", f"--explain {_CHECKING}"),
    "prove": ("check one claim", "--explain --no-repair"),
    "estimate": (
        "the value of a probability, expectation or regret",
        "--samples --confidence --simulate --scheduler",
    ),
    "derive": (
        "closed forms: bounds, widths, minimisers, best constants",
        "--solve --minimize --best",
    ),
    "latex": ("write a LaTeX document of the results", f"--fragment {_CHECKING}"),
    "report": ("write one HTML page of the results", _CHECKING),
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BoundsError(f"{message}; see `{self.prog} --help`")


def parse_arguments(words: Sequence[str]) -> Namespace:
    parser = _Parser(prog="bounds", description="Prove or refute concentration and regret bounds.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {}
    for name, (purpose, options) in _COMMANDS.items():
        command = commands.add_parser(
            name, help=purpose, description=purpose, argument_default=SUPPRESS
        )
        parsers[name] = command
        if name in ("prove", "estimate"):
            command.add_argument("subject", metavar="SHOW" if name == "prove" else "EXPRESSION")
        elif name == "derive":
            command.add_argument("subject", nargs="?", default=None, help="default: the suite's")
        else:
            command.add_argument("targets", nargs="*", default=[], metavar="PATH", help=_TARGETS)
        if name in ("latex", "report"):
            command.add_argument(
                "-o",
                "--output",
                type=Path,
                default=None,
                metavar="FILE",
                help="default: standard output",
            )
        for option in f"{_COMMON} {options}".split():
            command.add_argument(option, **_OPTIONS[option])
    if not words or words[0] not in parsers:
        return parser.parse_args(words or ["--help"])
    rest = list(map(_shielded, words[1:]))
    return parsers[words[0]].parse_intermixed_args(rest, Namespace(command=words[0]))


def _shielded(word: str) -> str:
    """A leading space keeps argparse from taking the formula `-x^2<=0` for an option."""
    return f" {word}" if re.match(r"-[^-].*[<>=^*(]|-\(", word) else word
