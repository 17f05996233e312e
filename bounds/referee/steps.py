"""Walks through a document, sentence by sentence, and collects its steps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bounds.jobs import Job
from bounds.language.claims import Place
from bounds.language.errors import BoundsError
from bounds.language.terms import Term
from bounds.readers.documents import Boundary, Mark, Sentence, read_document
from bounds.readers.macros import Fault
from bounds.referee import prose
from bounds.referee.context import Context
from bounds.referee.questions import job_of
from bounds.referee.scope import Frame
from bounds.referee.sentences import SentenceReader
from bounds.results import Result, Verdict

# What these environments say holds after them.
_OPEN_ENDED = re.compile(
    r"assum|asm|hypoth|condition|def|notation|setting|setup|item|enum|descr|list|frame|document|"
    r"abstract|appendi|block|column|box|framed|shaded"
)
_PROOF = re.compile(r"proof|^pf$|^sol")
_STATEMENT = re.compile(r"\W*(?:\d+\W+)*(theorem|lemma|proposition|corollary|claim|proof)\b")


def jobs(path: Path, given: Sequence[Term] = ()) -> list[Job]:
    """A job for each step of a document, after one for each part that cannot be read."""
    try:
        parts, faults = read_document(path)
    except BoundsError as error:
        parts, faults = [], [Fault(Place(str(path), 1), str(error))]
    referee = _Referee(faults)
    referee.context.declare(given, None)
    for part in _with_explanations(parts):
        if isinstance(part, Sentence):
            referee.read(part)
        else:
            referee.cross(part)
    history, is_a_level = referee.context.scope.history, referee.reader.is_a_level
    found = [job_of(step, history, is_a_level=is_a_level) for step in referee.reader.steps]
    steps = zip(referee.reader.steps, found, strict=True)
    return [
        *(Job(Result(path.name, Verdict.INVALID, None, f.place, f.message)) for f in faults),
        *(job for step, job in steps if not step.is_inline or _is_refutable(job)),
    ]


def _is_refutable(job: Job) -> bool:
    return job.stages is not None and job.first.reason == "ran out of time"


def _with_explanations(parts: list[Sentence | Boundary]) -> Iterator[Sentence | Boundary]:
    """Join to a display the next sentence, if that explains it."""
    held: Sentence | None = None
    breaks: list[Boundary] = []
    for part in parts:
        if held and isinstance(part, Boundary) and part.mark is Mark.PARAGRAPH:
            breaks.append(part)
            continue
        if held and isinstance(part, Sentence) and prose.refers_back(part.parts):
            held = replace(held, parts=(*held.parts, "where", *part.parts))
            continue
        yield from ([held, *breaks] if held else [])
        held, breaks = None, []
        if isinstance(part, Sentence) and any(map(prose.is_display, part.parts)):
            held = part
        else:
            yield part
    yield from [held] if held else []


class _Referee:
    def __init__(self, faults: list[Fault]) -> None:
        self.faults = faults
        self.context = Context()
        self.reader = SentenceReader(self.context)
        self.labelled: dict[str, Frame] = {}
        self.statement: Frame | None = None  # The theorem that a proof without a title proves.
        self.steps_before = 0  # The innermost block.

    def read(self, sentence: Sentence) -> None:
        self.reader.read(sentence.parts)
        self.context.scope.end_sentence()

    def cross(self, boundary: Boundary) -> None:
        scope, kind = self.context.scope, boundary.text
        cited = [self.labelled[label] for label in boundary.cites if label in self.labelled]
        match boundary.mark:
            case Mark.HEADING:
                self.begin_section(boundary, cited)
            case Mark.BEGIN if not _OPEN_ENDED.search(kind) or _PROOF.search(kind):
                self.begin(kind, cited, is_titled=bool(boundary.cites))
            case Mark.END if any(block.kind == kind for block in scope.blocks):
                self.end(kind)
            case Mark.RUN_IN:
                self.run_in(kind)
            case Mark.LABEL:
                if scope.blocks and not _PROOF.search(scope.blocks[-1].kind):
                    self.labelled[kind] = scope.blocks[-1]
            case Mark.DIRECTIVE:
                self.obey(boundary)
            case _:
                scope.end_paragraph()
                is_stated = len(self.reader.steps) > self.steps_before and boundary.text != "item"
                if is_stated and scope.blocks and scope.blocks[-1].kind != "proof.":
                    self.run_in("")

    def begin_section(self, heading: Boundary, cited: list[Frame]) -> None:
        self.run_in("")
        title = _STATEMENT.match(heading.text)
        section = Frame(title[1] if title else "", heading.level, self.context.time)
        is_a_proof = section.kind == "proof"
        proves = [self.statement] if self.statement and not heading.cites else cited
        self.context.scope.begin_section(section, proves if is_a_proof else ())
        self.statement = section if title and not is_a_proof else None

    def begin(self, kind: str, cited: list[Frame], *, is_titled: bool = False) -> None:
        self.steps_before = len(self.reader.steps)
        proves = cited if is_titled or not self.statement else [self.statement]
        self.context.scope.begin_block(kind, proves if _PROOF.search(kind) else ())

    def end(self, kind: str) -> None:
        scope = self.context.scope
        block = next(block for block in reversed(scope.blocks) if block.kind == kind)
        scope.end_blocks(lambda closed: closed is block)
        if _PROOF.search(kind):
            self.statement = None
        elif not re.search("remark|rem|figure|table|tabular|algo", kind):
            self.statement = block

    def run_in(self, kind: str) -> None:
        """Begin a block as Markdown does, by a word in bold. Its kind ends with a full stop."""
        blocks = self.context.scope.blocks
        if blocks and blocks[-1].kind.endswith("."):
            self.end(blocks[-1].kind)
        if kind:
            self.begin(kind + ".", [])

    def obey(self, directive: Boundary) -> None:
        from bounds.readers.claims import read_terms

        command, _, formula = directive.text.partition(" ")
        try:
            if command == "skip":
                self.reader.skips_next = True
            elif command == "given":
                self.context.declare([read_terms(formula, ())[1]], directive.place)
            else:
                raise BoundsError(
                    f"expected `bounds: given ...` or `bounds: skip`, not `{command}`"
                )
        except BoundsError as error:
            self.faults.append(Fault(directive.place, str(error)))
