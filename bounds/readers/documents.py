"""A document as a list of sentences and of the boundaries between them."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from bounds.language.claims import Place
from bounds.readers import symbols
from bounds.readers.macros import Fault
from bounds.readers.tex import TOKENIZERS, ProjectExpander, body_of
from bounds.readers.tokens import DIRECTIVE, PARAGRAPH, Stream, Token
from bounds.terms.errors import BoundsError

SUFFIXES = (*TOKENIZERS,)  # In lower case.
_LEVELS = {
    "\\" + name: level
    for level, name in enumerate(
        ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
    )
}
_REFERENCES = symbols.commands("ref eqref cref Cref autoref nameref")
_SILENT = symbols.commands(
    """cite citep citet citealp includegraphics caption index title author date vspace hspace color
    todo bibliography"""
)
_INLINE = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
_ABBREVIATIONS = frozenset(("eq", "eqn", "lem", "thm", "fig", "sec", "cf", "al", "resp", "prop"))


@dataclass(frozen=True)
class Formula:
    tokens: tuple[Token, ...]
    place: Place | None
    environment: str = ""  # What opened a display; nothing for a formula in the line.
    directives: tuple[Boundary, ...] = ()  # Those since the last display of its sentence.

    @property
    def labels(self) -> tuple[str, ...]:
        return _arguments(self.tokens, {r"\label"})

    @property
    def cites(self) -> tuple[str, ...]:
        return _arguments(self.tokens, _REFERENCES)


@dataclass(frozen=True)
class Sentence:
    """Words in lower case, punctuation and formulas."""

    parts: tuple[str | Formula, ...]
    cites: tuple[str, ...] = ()  # The labels that its words refer to.


class Mark(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    BEGIN = auto()
    END = auto()
    RUN_IN = auto()  # A bold `Lemma` or `Proof`, which nothing closes but the next one.
    LABEL = auto()
    DIRECTIVE = auto()


@dataclass(frozen=True)
class Boundary:
    mark: Mark
    text: str = ""
    level: int = 0
    cites: tuple[str, ...] = ()  # The labels in its title.
    place: Place | None = None


@dataclass(frozen=True)
class Document:
    path: Path
    parts: list[Sentence | Boundary]
    faults: list[Fault]
    files: frozenset[Path]  # Every file that was read for it, resolved.
    texts: frozenset[Path]  # Those whose text is part of it, unlike a package's.


def read_document(path: Path) -> Document:
    expander = ProjectExpander(path)
    try:
        parts = _Walker(body_of(expander.read(path)), expander.faults).walk()
    except BoundsError as error:
        parts, expander.faults = [], [Fault(Place(str(path), 1), str(error))]
    files, texts = frozenset(expander.seen), frozenset(expander.texts)
    return Document(path, parts, expander.faults, files, texts)


def read_documents(paths: Iterable[Path]) -> list[Document]:
    """Leaves out a file that another includes: alone, it would lack its hypotheses."""
    documents = [*map(read_document, paths)]
    covered: set[Path] = set()
    kept: set[Path] = set()
    for document in sorted(documents, key=lambda document: -len(document.texts)):
        if document.path.resolve() not in covered:
            kept.add(document.path)
            covered |= document.texts
    return [document for document in documents if document.path in kept]


class _Walker:
    def __init__(self, tokens: list[Token], faults: list[Fault]) -> None:
        self.stream, self.faults = Stream(tokens), faults
        self.found: list[Sentence | Boundary] = []
        self.parts: list[str | Formula] = []
        self.directives: list[Boundary] = []
        self.cites: list[str] = []
        self.is_lost = False  # Whether mathematics has been met outside any formula since the last.

    def walk(self) -> list[Sentence | Boundary]:
        while self.stream:
            self.read(self.stream.take())
        self.end_sentence()
        return self.found

    def end_sentence(self) -> None:
        if self.parts:
            self.found.append(Sentence((*self.parts,), (*self.cites,)))
        self.found += self.directives
        self.parts, self.directives, self.cites = [], [], []

    def mark(self, boundary: Boundary) -> None:
        self.end_sentence()
        self.found.append(boundary)
        self.is_lost = False

    def follows_a_display(self) -> bool:
        return any(isinstance(part, Formula) and part.environment for part in self.parts[-1:])

    def read(self, token: Token) -> None:
        text, stream = token.text, self.stream
        if text.isalnum():
            if text[0].isupper() and self.follows_a_display():
                self.end_sentence()
            self.parts.append(text.lower())
        elif text in (".", "?", "!"):
            self.read_stop()
        elif text in (",", ";", ":"):
            self.parts.append(text)
        elif closer := _INLINE.get(text) or symbols.closer_of(text):
            self.read_formula(token, closer)
        elif text == PARAGRAPH and stream.peek() != PARAGRAPH:
            # Markdown sets a display apart by blank lines, even in mid-sentence.
            goes_on = self.follows_a_display() and stream.peek()[:1].islower()
            if not goes_on and not symbols.closer_of(stream.peek()) and stream.peek() != r"\item":
                self.mark(Boundary(Mark.PARAGRAPH))
        elif text[0] == "%" and (directive := DIRECTIVE.match(text)):
            # It must not reach back to a display that its sentence already holds.
            is_late = any(isinstance(part, Formula) and part.environment for part in self.parts)
            found = Boundary(Mark.DIRECTIVE, directive[1].strip(), place=token.place)
            (self.directives if is_late else self.found).append(found)
        elif text in symbols.ONLY_IN_FORMULAS and not self.is_lost:
            message = "this looks like mathematics, but its display is not recognised"
            self.faults.append(Fault(token.place, message))
            self.is_lost = True
        elif text[0] == "\\":
            self.read_command(token)

    def read_stop(self) -> None:
        last, following = self.parts[-1] if self.parts else "", self.stream.peek()
        is_short = isinstance(last, str) and (last in _ABBREVIATIONS or len(last) == 1)
        is_tight = following.isalnum() and not self.stream.gap()
        if not is_tight and not (is_short and not following[:1].isupper()):
            self.end_sentence()

    def read_command(self, token: Token) -> None:
        text, stream = token.text, self.stream
        if text in _LEVELS:
            stream.accept("*")
            stream.option()
            title = stream.argument()
            words = " ".join(part.text.lower() for part in title)
            self.mark(Boundary(Mark.HEADING, words, _LEVELS[text], _arguments(title, _REFERENCES)))
        elif environment := re.fullmatch(r"\\(begin|end)\{(.*?)\*?\}", text):
            opens = environment[1] == "begin"
            title = (stream.option() or []) if opens else []
            if environment[2] not in symbols.LAYOUTS:
                mark = Mark.BEGIN if opens else Mark.END
                self.mark(
                    Boundary(mark, environment[2].lower(), cites=_arguments(title, _REFERENCES))
                )
        elif text == symbols.RUN_IN:
            self.mark(Boundary(Mark.RUN_IN, stream.take().text if stream else ""))
        elif text == r"\qed":
            self.mark(Boundary(Mark.RUN_IN))
        elif text == r"\item":
            self.mark(Boundary(Mark.PARAGRAPH, "item"))
        elif text == r"\label":
            self.found.append(Boundary(Mark.LABEL, stream.word()))
        elif text in _REFERENCES:
            self.cites += stream.word().split(",")
            self.parts.append("ref")
        elif text in _SILENT:
            stream.accept("*")
            stream.option()
            stream.argument()
        elif text == r"\ensuremath":
            self.parts.append(Formula((*stream.argument(),), token.place))

    def read_formula(self, opener: Token, closer: str) -> None:
        stream = self.stream
        if re.search(r"alignat|IEEEeqnarray|empheq", opener.text):
            stream.option()
            stream.argument()
        tokens: list[Token] = []
        depth = 0
        while stream and not (stream.peek() == closer and (depth <= 0 or closer != "$")):
            token = stream.take()
            if closer == "$" and depth <= 0 and token.text == "$$":  # Two formulas that touch.
                stream.push([token.like("$"), token.like("$")])
            elif token.text in _LEVELS or (token.text == PARAGRAPH and closer == "$"):
                stream.push([token])
                break
            elif token.text[0] == "%":
                self.read(token)
            else:
                depth += (token.text == "{") - (token.text == "}")
                tokens.append(token)
        if not stream.accept(closer):
            self.faults.append(Fault(opener.place, f"`{opener.text}` is never closed"))
            return
        environment = "" if opener.text in _INLINE else opener.text
        directives = (*self.directives,) if environment else ()
        del self.directives[: len(directives)]
        self.parts.append(Formula((*tokens,), opener.place, environment, directives))
        self.is_lost = False
        seen = [token.text for token in tokens[-40:] if token.text not in symbols.SPACES]
        if re.search(r"(?<!\\right)\.(\\[a-z]+(\{[^{}]*\})?|\\\\)*$", "".join(seen)):
            self.end_sentence()


def _arguments(tokens: Iterable[Token], commands: Container[str]) -> tuple[str, ...]:
    stream, labels = Stream(tokens), []
    while stream:
        if stream.take().text in commands:
            labels.append(stream.word())
    return (*labels,)
