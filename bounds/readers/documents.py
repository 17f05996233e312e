"""A document as a list of sentences and of the boundaries between them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from bounds.language.claims import Place
from bounds.readers import symbols
from bounds.readers.citations import REFERENCES, cited_in, numbered_in
from bounds.readers.cursor import Items
from bounds.readers.groups import grouped
from bounds.readers.macros import RESTATE, Fault
from bounds.readers.tex import TOKENIZERS, ProjectExpander, body_of
from bounds.readers.tokens import DIRECTIVE, LONGEST_STRETCH, OVERLONG, PARAGRAPH, Stream, Token
from bounds.terms.errors import BoundsError

SUFFIXES = (*TOKENIZERS,)  # In lower case.
_LEVELS = {
    "\\" + name: level
    for level, name in enumerate(
        ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
    )
}
_SILENT = symbols.commands(
    """cite citep citet citealp includegraphics caption index title author date vspace hspace color
    todo bibliography citeauthor citeyear addcontentsline Comment COMMENT tcp tcc"""
)
_FONTS = symbols.commands("textbf textit textsc emph bf it em sc bfseries itshape underline")
_ENDS_OF_PROOFS = symbols.commands("qed endproof QED square Box blacksquare qedsymbol")
_LONGEST_TITLE = 40  # Tokens.
# The commands of pseudocode, in lower case. What a branch sets holds in the branch alone.
_LINES = symbols.commands("state statex require ensure return kwin kwout kwdata endfor ;")
_LOOPS = symbols.commands("for forall foreach lfor")
_BRANCHES = symbols.commands("if eif uif lif while")
_OTHER_BRANCHES = symbols.commands("else elsif elseif uelse uelseif lelse")
_BRANCH_ENDS = symbols.commands("endif endwhile")
_INLINE = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
_ABBREVIATIONS = frozenset(("eq", "eqn", "lem", "thm", "fig", "sec", "cf", "al", "resp", "prop"))


@dataclass(frozen=True)
class Formula:
    tokens: tuple[Token, ...]
    place: Place | None
    environment: str = ""  # What opened a display; nothing for a formula in the line.
    directives: tuple[Boundary, ...] = ()  # Those since the last display of its sentence.

    @cached_property
    def items(self) -> Items:
        return grouped(self.tokens)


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
    RESTATED = auto()  # A theorem is printed again, ahead of its proof.
    LABEL = auto()
    DIRECTIVE = auto()


@dataclass(frozen=True)
class Boundary:
    mark: Mark
    text: str = ""
    level: int = 0
    cites: tuple[str, ...] = ()  # The labels in its title.
    label: str = ""  # Such as `lemma 3`, if its title is that.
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
        expander.read_settings(path)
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
        self.prose: list[Token] = []  # Of the sentence so far.
        self.footnotes: list[Token] = []  # They are read once their sentence is over.
        self.in_pseudocode = False
        self.is_lost = False  # Whether mathematics has been met outside any formula since the last.

    def walk(self) -> list[Sentence | Boundary]:
        while self.stream:
            self.read(self.stream.take())
            if not self.stream:
                self.end_sentence()
            if self.footnotes and not self.parts:
                self.stream.push([*self.footnotes, Token("."), Token(" ")])
                self.footnotes = []
        return self.found

    def end_sentence(self) -> None:
        if self.parts:
            self.found.append(Sentence((*self.parts,), cited_in(self.prose)))
        self.found += self.directives
        self.parts, self.directives, self.prose = [], [], []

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
            self.prose.append(token)
        elif text in ("(", ")"):
            self.prose.append(token)
        elif text in (".", "?", "!"):
            self.prose.append(token)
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
        elif text == OVERLONG:
            message = f"more than {LONGEST_STRETCH:,} characters have no blank line or formula"
            self.faults.append(Fault(token.place, message))
        elif text[0] == "\\":
            self.read_command(token)

    def read_stop(self) -> None:
        last, following = self.parts[-1] if self.parts else "", self.stream.peek()
        is_short = isinstance(last, str) and (last in _ABBREVIATIONS or len(last) == 1)
        is_short |= following in ("~", "\\ ") or following in REFERENCES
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
            label = "".join(numbered_in(title[:8])[:1]) if "proof" not in words else ""
            self.mark(
                Boundary(Mark.HEADING, words, _LEVELS[text], cited_in(title), label, token.place)
            )
        elif environment := re.fullmatch(r"\\(begin|end)\{(.*?)\*?\}", text):
            self.read_environment(environment[2].lower(), opens=environment[1] == "begin")
        elif text == symbols.RUN_IN or (text in _FONTS and self.starts_a_block()):
            stream.accept("{")
            self.read_run_in()
        elif text == r"\proof":
            stream.push([token.like("Proof")])
            self.read_run_in()
        elif text in _ENDS_OF_PROOFS:
            self.mark(Boundary(Mark.RUN_IN))
        elif text == r"\item":
            stream.option()
            self.mark(Boundary(Mark.PARAGRAPH, "item"))
        elif text == r"\label":
            self.found.append(Boundary(Mark.LABEL, stream.word()))
        elif text == RESTATE:
            self.mark(Boundary(Mark.RESTATED, cites=(stream.word(),)))
        elif text in REFERENCES:
            stream.accept("*")
            self.prose += [token, Token("{"), Token(stream.word()), Token("}")]
            self.parts.append("ref")
        elif text == r"\footnote":
            stream.option()
            self.footnotes += [*stream.argument(), Token(".")]
        elif self.in_pseudocode and self.read_pseudocode(token):
            pass
        elif text in _SILENT:
            stream.accept("*")
            stream.option()
            stream.argument()
        elif text == r"\ensuremath":
            self.parts.append(Formula((*stream.argument(),), token.place))

    def read_environment(self, name: str, *, opens: bool) -> None:
        stream = self.stream
        title = (stream.option() or []) if opens else []
        if name == "restatable" and opens:
            name = f"{stream.word()} {name}"
            stream.push([Token(r"\label"), Token("{"), *stream.argument(), Token("}")])
        elif opens and "proof" in name and not title:
            title = self.leading_title()
        if "algo" in name:
            self.in_pseudocode = opens
        if name not in symbols.LAYOUTS:
            self.mark(Boundary(Mark.BEGIN if opens else Mark.END, name, cites=cited_in(title)))

    def leading_title(self) -> list[Token]:
        r"""Such as `{Lemma 2}`, `(of Lemma 2)` or `\textbf{Lemma 2}`, at the start of a proof."""
        stream = self.stream
        if stream.peek() in _FONTS or stream.peek() == "{":
            stream.accept(*_FONTS)
            title = stream.argument()
        else:
            title = stream.until(")", PARAGRAPH) if stream.accept("(") else []
        if not cited_in(title, is_prose=False) or len(title) > _LONGEST_TITLE:
            stream.push(title)
            return []
        return title

    def starts_a_block(self) -> bool:
        r"""Whether a paragraph opens as `\textbf{Proof.}` does."""
        word = self.stream.peek(self.stream.peek() == "{")
        opens = not self.parts and all(isinstance(last, Boundary) for last in self.found[-1:])
        return opens and word in symbols.BLOCKS.split("|")

    def read_run_in(self) -> None:
        """The title runs to the first stop that is no part of a number."""
        stream, title = self.stream, list[Token]()
        while stream and len(title) < _LONGEST_TITLE and stream.peek() not in (PARAGRAPH, "$"):
            title.append(stream.take())
            if title[-1].text in (".", ":") and (stream.gap() or not stream.peek().isalnum()):
                break
        stream.push(title[1:])
        kind = "".join(token.text.lower() for token in title[:1])
        is_of = [token.text for token in title if token.text != "}"][1:2] in (["of"], ["("], ["["])
        own = [label for label in numbered_in(title)[:1] if label.startswith(kind)]
        self.mark(Boundary(Mark.RUN_IN, kind, 0, cited_in(title) if is_of else (), "".join(own)))

    def read_pseudocode(self, token: Token) -> bool:
        stream, command = self.stream, token.text.lower()
        if command in _BRANCH_ENDS | _OTHER_BRANCHES:
            self.mark(Boundary(Mark.END, "branch"))
        if command in _BRANCHES | _OTHER_BRANCHES:
            self.mark(Boundary(Mark.BEGIN, "branch"))
        if command in _BRANCHES | _OTHER_BRANCHES | _LOOPS:
            self.end_sentence()
            self.parts.append("for" if command in _LOOPS else "if")
            parts: list[Token] = []
            while stream.peek() == "{":
                parts += [*stream.argument(), token.like(r"\state")]
            has_a_body = sum(part.text == r"\state" for part in parts) > 1
            stream.push([*parts, *[token.like(r"\endif")] * (has_a_body and command not in _LOOPS)])
        elif command in (r"\to", r"\kwto"):
            self.parts.append("to")
        elif command in _LINES or command == "\\\\":
            self.end_sentence()
        return command != r"\ensuremath" and token.text not in _SILENT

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
        if len(tokens) == 1 and tokens[0].text in _ENDS_OF_PROOFS:
            stream.push(tokens)
            return
        environment = "" if opener.text in _INLINE else opener.text
        directives = (*self.directives,) if environment else ()
        del self.directives[: len(directives)]
        self.parts.append(Formula((*tokens,), opener.place, environment, directives))
        self.is_lost = False
        seen = [token.text for token in tokens[-40:] if token.text not in symbols.SPACES]
        if re.search(r"(?<!\\right)\.(\\[a-z]+(\{[^{}]*\})?|\\\\)*$", "".join(seen)):
            self.end_sentence()
