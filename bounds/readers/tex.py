r"""A `.tex` file as tokens, with the files that it includes from its own folder."""

import os
import re
from contextlib import suppress
from pathlib import Path

from bounds.language.claims import Place
from bounds.readers.macros import PER_TOKEN, Expander, Fault
from bounds.readers.tokens import Stream, Token, tokenize
from bounds.terms.errors import BoundsError

MAX_BYTES = 20_000_000
MAX_NESTING = 20
MAX_FILES = 2_000

_NOT_TEXT = re.compile(
    r"""(?P<kept>%[^\n]*|\\[\\%])
      | \\begin\{(?P<name>[Vv]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?
                 |tikzpicture|thebibliography)\} .*? (?:\\end\{(?P=name)\}|\Z)
      | \\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s{[]) [^\n]*? (?:(?P=fence)|$)
      | \\(?:url|href|lstinline)\{[^{}\n]*\}""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PART_OF_TEX = frozenset(("glyphtounicode", "epsf", "psfig", "xy", "xypic", "amssym", "pdfcolor"))


def read_source(path: Path) -> str:
    try:
        if not os.path.isfile(path):
            raise BoundsError("there is no such file")
        if path.stat().st_size > MAX_BYTES:
            raise BoundsError(f"the file is larger than {MAX_BYTES // 10**6} MB")
        # Accents in another encoding cost nothing, as they are no part of a formula.
        source = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise BoundsError(f"cannot read the file: {error.strerror}") from error
    if "\0" in source:
        raise BoundsError("this is not UTF-8 text: save the file as UTF-8")
    return source


def blank(text: str) -> str:
    """Nothing, on as many lines."""
    return " " + "\n" * text.count("\n")


class TexExpander(Expander):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.folder = path.parent
        self.reading: list[Path] = []
        self.opened = 0
        self.seen: set[Path] = set()
        self.included: list[Token] = []
        self.commands |= {
            **dict.fromkeys((r"\input", r"\include", r"\subfile"), self.include),
            **dict.fromkeys((r"\import", r"\subimport"), self.include),
            **dict.fromkeys((r"\usepackage", r"\RequirePackage"), self.use_package),
            r"\endinput": lambda _, stream: stream.truncate(0),
        }

    def read(self, path: Path) -> list[Token]:
        source = _NOT_TEXT.sub(lambda found: found["kept"] or blank(found[0]), read_source(path))
        tokens = tokenize(source, Place(str(path), 1))
        self.opened += 1
        if path.resolve() in self.seen:  # A file earns its share of the budget only once.
            self.budget -= (PER_TOKEN + 1) * len(tokens)
        self.seen.add(path.resolve())
        self.reading.append(path.resolve())
        try:
            return self.expand(tokens)
        finally:
            self.reading.pop()

    def step(self, token: Token, stream: Stream, done: list[Token]) -> int | None:
        produced = super().step(token, stream, done)
        done += self.included
        self.included = []
        return produced

    def include(self, command: Token, stream: Stream) -> None:
        name = self.file_name(stream)
        if command.text.endswith("import"):
            name = f"{name}/{self.file_name(stream)}"
        if name.removesuffix(".tex") in _PART_OF_TEX:
            return
        try:
            tokens = self.read(self.locate(name, command))
        except BoundsError as error:
            fault = Fault(command.place, f"{command.text}{{{name}}}: {error}")
            self.faults += [fault] * (fault not in self.faults[-MAX_NESTING:])
        else:
            self.included = body_of(tokens)

    def file_name(self, stream: Stream) -> str:
        if stream.peek() == "{":
            parts = stream.argument()
        else:
            parts = [stream.take()] if stream else []
            while stream and not stream.gap():
                parts.append(stream.take())
        spelled = (self.macros[p.text].body if p.text in self.macros else [p] for p in parts)
        return "".join(" " * bool(t.gap) + t.text for part in spelled for t in part).strip(' "')

    def locate(self, name: str, command: Token) -> Path:
        beside = Path(command.place.file).parent if command.place else self.folder
        candidates = [base / (name + end) for base in (self.folder, beside) for end in (".tex", "")]
        inside = [path for path in candidates if self.is_inside(path)]
        path = next((path for path in inside if os.path.isfile(path)), None)
        if path is None:
            is_missing = len(inside) == len(candidates)
            raise BoundsError("there is no such file" if is_missing else "it is outside the folder")
        if path.resolve() in self.reading:
            raise BoundsError("the files include each other without end")
        if len(self.reading) >= MAX_NESTING:
            raise BoundsError(f"files are nested more than {MAX_NESTING} deep")
        if self.opened >= MAX_FILES or self.budget < 0:
            raise BoundsError(f"more than {MAX_FILES:,} files, or too many copies, are included")
        return path

    def is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.folder.resolve())

    def use_package(self, _: Token, stream: Stream) -> None:
        """Take the macros of a package that lies beside the document."""
        stream.option()
        for name in stream.word().split(","):
            path = self.folder / f"{name}.sty"
            is_new = path.resolve() not in self.seen and len(self.reading) < MAX_NESTING
            if is_new and self.is_inside(path) and os.path.isfile(path):
                known = len(self.faults)
                with suppress(BoundsError):
                    self.read(path)
                del self.faults[known:]  # A package is a program, which need not be followed.


def body_of(tokens: list[Token]) -> list[Token]:
    texts = [token.text for token in tokens]
    start = texts.index(r"\begin{document}") + 1 if r"\begin{document}" in texts else 0
    end = texts.index(r"\end{document}") if r"\end{document}" in texts else len(texts)
    preamble = [token for token in tokens[:start] if token.text[0] == "%"]
    return preamble + tokens[start:end]


def read_tex(path: Path) -> tuple[list[Token], list[Fault]]:
    expander = TexExpander(path)
    return body_of(expander.read(path)), expander.faults
