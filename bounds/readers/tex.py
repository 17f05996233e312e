r"""A document as tokens, with the files that it includes."""

import os
import re
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

from bounds.language.claims import Place
from bounds.readers.fences import macros_in
from bounds.readers.macros import PER_TOKEN, Expander, Fault
from bounds.readers.markdown import markdown_tokens, notebook_tokens
from bounds.readers.symbols import commands
from bounds.readers.tokens import Stream, Token, blank, tokenize
from bounds.storage.drafts import draft_of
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
# Where the books of Quarto, MyST and R Markdown keep the macros of all their chapters.
_SETTINGS = ("_quarto.yml", "_metadata.yml", "myst.yml", "_config.yml", "_output.yml", "index.Rmd")
_ROOT = re.compile(r"^%+ *! *TEX +root *= *(\S+)", re.IGNORECASE | re.MULTILINE)
_CLASS = re.compile(r"^[ \t]*\\documentclass", re.MULTILINE)
_INCLUDED = re.compile(r"^[^%\n]*?\\(?:input|include)\{([^{}\n]*?)(?:\.tex)?\}", re.MULTILINE)
_BARS = r"\DeclarePairedDelimiter\abs\lvert\rvert \DeclarePairedDelimiter\norm\lVert\rVert"
_PACKAGES = {  # What matters here of those that are not part of a project.
    "physics": _BARS + r"\def\qty{} \def\dd{\mathrm d} \def\grad{\nabla}",
    "commath": _BARS + r"\DeclarePairedDelimiter\del() \DeclarePairedDelimiter\sbr[] \def\dif{d}",
}
_PART_OF_TEX = frozenset(("glyphtounicode", "epsf", "psfig", "xy", "xypic", "amssym", "pdfcolor"))


def read_source(path: Path) -> str:
    draft = draft_of(path)
    try:
        if draft is None and not os.path.isfile(path):
            raise BoundsError("there is no such file")
        if (path.stat().st_size if draft is None else len(draft)) > MAX_BYTES:
            raise BoundsError(f"the file is larger than {MAX_BYTES // 10**6} MB")
        # Accents in another encoding cost nothing, as they are no part of a formula.
        source = path.read_text(encoding="utf-8-sig", errors="replace") if draft is None else draft
    except OSError as error:
        raise BoundsError(f"cannot read the file: {error.strerror}") from error
    if "\0" in source:
        raise BoundsError("this is not UTF-8 text: save the file as UTF-8")
    return source


def tex_tokens(source: str, file: str) -> list[Token]:
    source = _NOT_TEXT.sub(lambda found: found["kept"] or blank(found[0]), source)
    return tokenize(source, Place(file, 1))


TOKENIZERS = {".tex": tex_tokens, ".ipynb": notebook_tokens} | dict.fromkeys(
    (".md", ".markdown", ".qmd", ".rmd"), markdown_tokens
)


def project_folders(folder: Path) -> list[Path]:
    """`folder` and those above it, up to the working folder or the enclosing repository."""
    above = [folder.resolve(), *folder.resolve().parents]
    repository = next((path for path in above if os.path.exists(path / ".git")), None)
    top = max(at for at, path in enumerate(above) if path in (above[0], repository, Path.cwd()))
    return [folder, *above[1 : top + 1]]


class ProjectExpander(Expander):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.folders = project_folders(path.parent)
        self.reading: list[Path] = []
        self.opened = 0
        self.seen: set[Path] = set()
        self.texts = {path.resolve()}  # The files of which more is read than their macros.
        self.included: list[Token] = []
        self.commands |= {
            **dict.fromkeys(commands("input include subfile import subimport"), self.include),
            **dict.fromkeys(commands("usepackage RequirePackage"), self.use_package),
            **dict.fromkeys(commands("documentclass LoadClass"), self.use_package),
            r"\endinput": lambda _, stream: stream.truncate(0),
        }

    def read_settings(self, path: Path) -> None:
        """Take the macros that a document has from its project, without naming a file."""
        with suppress(BoundsError):
            main = self.main_file(path) if path.suffix.lower() == ".tex" else None
            if main and main.resolve() != path.resolve():
                self.read(main, only_preamble=True)
        files = (folder / name for folder in self.folders[::-1] for name in _SETTINGS)
        for file in files if path.suffix.lower() != ".tex" else ():
            with suppress(BoundsError):
                if self.is_inside(file) and file.resolve() != path.resolve():
                    self.expand(tex_tokens(macros_in(read_source(file)), str(file)))
                    self.seen.add(file.resolve())
        self.faults.clear()
        self.texts = {path.resolve()}

    def main_file(self, chapter: Path) -> Path | None:
        """The one that the chapter names, or else the nearest that includes it."""
        source, start = read_source(chapter), Token("", Place(str(chapter), 1))
        if root := _ROOT.search(source[:1000]):
            with suppress(BoundsError):  # The line is often left over from another project.
                return self.locate(root[1], ".tex", start)
        others = (file for folder in self.folders for file in sorted(folder.glob("*.tex")))
        for file in islice(others, 0 if _CLASS.search(source) else MAX_FILES):
            with suppress(BoundsError):
                is_a_root = self.is_inside(file) and _CLASS.search(read_source(file))
                if is_a_root and chapter.resolve() in self.parts_of(file):
                    return file
        return None

    def parts_of(self, main: Path) -> list[Path]:
        """The files that it includes, itself or through others."""
        found = [main.resolve()]
        for file in islice(found, MAX_FILES):
            with suppress(BoundsError):
                names = _INCLUDED.findall(read_source(file)) if self.is_inside(file) else []
                paths = (base / f"{x}.tex" for x in names for base in (main.parent, file.parent))
                found += {path.resolve() for path in paths if os.path.isfile(path)} - {*found}
        return found

    def read(self, path: Path, *, only_preamble: bool = False) -> list[Token]:
        is_copy = path.resolve() in self.seen
        self.seen.add(path.resolve())
        tokens = TOKENIZERS.get(path.suffix.lower(), tex_tokens)(read_source(path), str(path))
        if only_preamble:
            tokens = [*takewhile(lambda token: token.text != r"\begin{document}", tokens)]
        self.opened += 1
        if is_copy:  # A file earns its share of the budget only once.
            self.budget -= (PER_TOKEN + 1) * len(tokens)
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
            path = self.locate(name, ".tex", command)
            self.texts.add(path.resolve())
            tokens = self.read(path)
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

    def locate(self, name: str, suffix: str, command: Token) -> Path:
        beside = [Path(command.place.file).parent] if command.place else []
        bases = (self.folders[0], *beside, *self.folders[1:])
        candidates = [base / (name + end) for base in bases for end in (suffix, "")]
        path = next(filter(os.path.isfile, filter(self.is_inside, candidates)), None)
        if path is None:
            is_missing = all(map(self.is_inside, candidates[:2]))
            raise BoundsError("there is no such file" if is_missing else "it is outside the folder")
        if path.resolve() in self.reading:
            raise BoundsError("the files include each other without end")
        if len(self.reading) >= MAX_NESTING:
            raise BoundsError(f"files are nested more than {MAX_NESTING} deep")
        if self.opened >= MAX_FILES or self.budget < 0:
            raise BoundsError(f"more than {MAX_FILES:,} files, or too many copies, are included")
        return path

    def is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.folders[-1].resolve())

    def use_package(self, command: Token, stream: Stream) -> None:
        """Take the macros of a package or class of the project, or of a subfile's main file."""
        option = "".join(token.text for token in stream.option() or ())
        suffix = ".cls" if "class" in command.text.lower() else ".sty"
        known = len(self.faults)
        for name in stream.word().split(","):
            self.expand(tokenize(_PACKAGES.get(name, "")))
            wanted = (option, ".tex") if name + suffix == "subfiles.cls" else (name, suffix)
            with suppress(BoundsError):
                if (path := self.locate(*wanted, command)).resolve() not in self.seen:
                    self.read(path, only_preamble=path.suffix == ".tex")
        del self.faults[known:]  # A package is a program, which need not be followed.


def body_of(tokens: list[Token]) -> list[Token]:
    texts = [token.text for token in tokens]
    start = texts.index(r"\begin{document}") + 1 if r"\begin{document}" in texts else 0
    end = texts.index(r"\end{document}") if r"\end{document}" in texts else len(texts)
    preamble = [token for token in tokens[:start] if token.text[0] == "%"]
    return preamble + tokens[start:end]
