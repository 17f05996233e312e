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
    "POLICY": {"dest": "policies", "nargs": "*", "default": [], "help": "default: ETC and UCB"},
    "SHOW": {"dest": "subject"},
    "EXPRESSION": {"dest": "subject"},
    "SUBJECT": {"dest": "subject", "nargs": "?", "default": None, "help": "default: the suite's"},
}


def _flag(purpose: str) -> dict[str, Any]:
    return {"help": purpose, "action": "store_true", "default": False}


def _value(metavar: str, purpose: str, **settings: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": purpose, **settings}


_OPTIONS = {
    "--given": _value("G", "an assumption; repeats", action="append", default=[]),
    "--json": _flag("print one JSON object"),
    "--timeout": _value("SECONDS", f"for each claim (default: {Options.timeout:g})", type=float),
    "--jobs": _value("N", "workers (default: every core)", type=int),
    "--seed": _value("N", f"of all randomness (default: {Options.seed})", type=int),
    "--scheduler": _value("ADDRESS", "run on a Dask cluster"),
    "--explain": _flag("print proofs, and why steps were skipped"),
    "--no-repair": {"action": "store_false", "dest": "repair", "help": "do not look for repairs"},
    "--no-cache": {"action": "store_false", "dest": "cache", "help": "check unchanged steps again"},
    "--only": _value("NAME", "just this claim; repeats", action="append", default=[]),
    "--samples": _value("N", "draws or runs (default: enough for 5%%)", type=int),
    "--confidence": _value("P", f"of the interval (default: {Options.confidence})", type=float),
    "--simulate": _flag("set exact formulas aside"),
    "--arms": _value("LAWS", "separated by commas; repeats", action="append", default=[]),
    "--horizon": _value("N", "the rounds to play (default: 10000)"),
    "--format": _value(
        "KIND",
        "text (default), or github for annotations",
        choices=("text", "github"),
        default="text",
    ),
    "--stdin-name": _value("FILE", "what `-` stands for (default: LaTeX, or claims)", type=Path),
    "--solve": _value("NAME", "invert a relation for this name", default=None),
    "--minimize": _value("NAME", "minimise an expression over this name", default=None),
    "--best": _value("NAME", "the best constant for which a claim holds", default=None),
    "--output": _value("FILE", "default: print it", type=Path, default=None),
    "--force": _flag("replace a file that bounds did not write"),
    "--statements": _flag("leave the proofs out"),
    "--latex": _flag("print what is found as LaTeX, for \\input"),
    "--fragment": _flag("no preamble, for \\input"),
}
_RUNNING = "--given --json --timeout --jobs --seed"
_CHECKING = f"{_RUNNING} --only --no-repair --no-cache --scheduler --stdin-name"
_WRITING = "--output --force"
_COMMANDS = {
    "check": (
        "check the bundled suite, claim files or documents",
        f"PATH --explain --format {_CHECKING}",
    ),
    "prove": ("check one claim", f"SHOW --explain --no-repair {_RUNNING}"),
    "estimate": (
        "the value of a probability, expectation or regret",
        f"EXPRESSION --samples --confidence --simulate --scheduler {_RUNNING}",
    ),
    "derive": (
        "closed forms: bounds, widths, minimisers, best constants",
        f"SUBJECT --solve --minimize --best --explain --latex {_RUNNING}",
    ),
    "latex": (
        "write a LaTeX document of the results",
        f"PATH {_WRITING} --fragment --statements {_CHECKING}",
    ),
    "report": ("write one HTML page of the results", f"PATH {_WRITING} {_CHECKING}"),
    "lsp": ("serve an editor, over standard input and output", "--timeout --jobs --seed"),
    "compare": (
        "write a page of policies' regret curves and proved bounds",
        f"POLICY --arms --horizon {_WRITING} --samples --confidence --timeout --jobs --seed "
        "--scheduler",
    ),
}


class _RaisingParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BoundsError(f"{message}; see `{self.prog} --help`")


def parse_arguments(words: Sequence[str]) -> Namespace:
    """An option that is left out is absent, unless it has a default here."""
    parser = _RaisingParser(
        prog="bounds", description="Prove or refute concentration and regret bounds."
    )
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
