"""Reads claim files. Each `[[claim]]` is read by itself, so a fault in one spares the rest."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any

from bounds.language.claims import Claim, Place
from bounds.language.wellformed import make_claim
from bounds.readers.claims import read_terms
from bounds.results import Result, Verdict
from bounds.storage.drafts import draft_of
from bounds.terms import Term
from bounds.terms.errors import Unreadable

LARGEST_FILE = 10_000_000
KEYS = ("name", "show", "given", "note")
_SCANNER = re.compile(
    r"(?P<header>^[ \t]*\[\[[^\n\[\],]*\]\])"
    r'|"""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\''
    r'|(?P<quoted>"(?:\\[^\n]|[^"\\\n])*)"?|\'[^\'\n]*\'?|#[^\n]*',
    re.MULTILINE | re.DOTALL,
)


def read_claim_file(path: Path, given: Sequence[str | Term] = ()) -> list[Claim | Result]:
    """The claims in order, with an `invalid` result in place of each that cannot be read."""
    whole, draft = _ClaimText(str(path), "", 1), draft_of(path)
    try:
        if (path.stat().st_size if draft is None else len(draft)) > LARGEST_FILE:
            return [whole.fault(f"too large: the limit is {LARGEST_FILE:,} bytes")]
        text = path.read_text(encoding="utf-8-sig") if draft is None else draft
    except OSError as error:
        return [whole.fault(f"cannot be opened: {error.strerror}")]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start)
        return [whole.fault("not UTF-8: save the file with that encoding", line)]
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    found = [entry for part in _claim_texts(str(path), text) for entry in part.entries(given)]
    return found or [whole.fault("no claims: each starts with a line [[claim]]")]


@dataclass(frozen=True)
class _ClaimText:
    file: str
    text: str
    line: int

    def offset(self, pattern: str) -> int:
        """How many lines down the pattern first appears."""
        match = re.search(pattern, self.text, re.MULTILINE)
        return self.text.count("\n", 0, match.start()) if match else 0

    def key_offset(self, key: str) -> int:
        return self.offset(rf"^[ \t\[\"']*{re.escape(key)}\b")

    def fault(self, reason: str, offset: int = 0) -> Result:
        named = re.search(r"^[ \t]*name[ \t]*=[ \t]*([\"'])(.+?)\1", self.text, re.MULTILINE)
        name = named[2] if named else Path(self.file).name
        return Result(name, Verdict.INVALID, None, Place(self.file, self.line + offset), reason)

    def entries(self, given: Sequence[str | Term]) -> list[Claim | Result]:
        for match in _SCANNER.finditer(self.text):
            quoted = match["quoted"] or ""
            # TOML would turn the start of \frac, \nu or \tau into a control character.
            if quoted.startswith('"$') and re.search(
                r"\\(?!u[0-9a-fA-F]{4})", quoted.replace("\\\\", "")
            ):
                reason = "a backslash inside \"...\" is an escape: put LaTeX in '...'"
                return [self.fault(reason, self.offset(re.escape(quoted)))]
        try:
            content = tomllib.loads(self.text)
        except ValueError as error:
            return [self.syntax_fault(str(error))]
        except RecursionError:
            return [self.fault("not valid TOML: nested too deeply")]
        if stray := sorted(content.keys() - {"claim"}):
            reason = f"unknown key `{stray[0]}`: everything belongs under a line [[claim]]"
            return [self.fault(reason, self.key_offset(stray[0]))]
        tables = content.get("claim", [])
        return [self.entry(t, given) for t in (tables if isinstance(tables, list) else [tables])]

    def syntax_fault(self, message: str) -> Result:
        lines = self.text.rstrip().split("\n")
        at = re.search(r"\(at line (\d+), column (\d+)\)", message)
        offset = min(int(at[1]), len(lines)) - 1 if at else len(lines) - 1
        column = int(at[2]) - 1 if at else len(lines[offset])
        hint = " (use straight quotes)" if set("“”‘’") & set(lines[offset]) else ""
        reason = f"not valid TOML: {message.partition(' (at ')[0]}{hint}"
        return self.fault(str(Unreadable(reason, lines[offset], column)), offset)

    def entry(self, table: Any, extra: Sequence[str | Term]) -> Claim | Result:
        if not isinstance(table, dict):
            return self.fault("a claim starts with a line [[claim]]")
        if isinstance(table.get("given"), str):
            table["given"] = [table["given"]]
        for key in dict.fromkeys((*table, "name", "show")):
            if problem := _problem(key, table.get(key)):
                return self.fault(problem, self.key_offset(key))
        try:
            given, show = read_terms(table["show"], [*extra, *table.get("given", [])])
            place = Place(self.file, self.line)
            return make_claim(given, show, table["name"], table.get("note", ""), place)
        except Unreadable as error:
            quoted = rf"[\"'$]\s*{re.escape(error.source.strip())}\s*[\"'$]"
            return self.fault(str(error), self.offset(quoted) if error.source else 0)


def _problem(key: str, value: object) -> str:
    if key not in KEYS:
        close = get_close_matches(key.lower(), KEYS, n=1)
        hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(KEYS)}"
        return f"unknown key `{key}`: {hint}"
    if value is None:
        return f"the claim has no `{key}`"
    if key == "given":
        is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
        return "" if is_texts else "`given` must be a list of strings"
    return "" if isinstance(value, str) else f"`{key}` must be one string"


def _claim_texts(file: str, text: str) -> Iterator[_ClaimText]:
    headers = [match.start() for match in _SCANNER.finditer(text) if match["header"]]
    line = 1
    for start, end in pairwise([0, *headers, len(text)]):
        yield _ClaimText(file, text[start:end], line)
        line += text.count("\n", start, end)
