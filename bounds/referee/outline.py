"""Follows a document's sections, theorems and proofs, and opens and closes their scopes."""

import re

from bounds.readers.documents import Boundary, Mark
from bounds.referee.scope import Frame, Scope

# What these environments say holds after them.
_OPEN_ENDED = re.compile(
    r"assum|asm|hypoth|condition|def|notation|setting|setup|item|enum|descr|list|frame|document|"
    r"abstract|appendi|block|column|box|framed|shaded"
)
_CLOSED = re.compile(r"theo|thm|lemm|prop|corol|claim|proof")  # Even as `theorembox`.
_PROOF = re.compile(r"proof|^pf$|^sol")
_INTERLUDE = re.compile(
    r"^re?ma?r?k?$|figure|table|tabular|algo"
)  # May come between theorem and proof.
_TITLE = re.compile(
    r"\W*(?:\d+\W+)*(theorem|lemma|proposition|corollary|claim|proof|example)\b|.*\b(case|regime)\b"
)
_IN_BOLD = "."  # Ends the kind of a block that Markdown begins with a word in bold.


def is_a_statement(frame: Frame) -> bool:
    return bool(_CLOSED.search(frame.kind)) and not _PROOF.search(frame.kind)


class Outline:
    def __init__(self, scope: Scope, labelled: dict[str, Frame]) -> None:
        self.scope, self.labelled = scope, labelled
        self.statement: Frame | None = None  # The theorem that a proof without a title proves.
        self.steps = self.steps_before_block = 0

    def cross(self, boundary: Boundary, time: int, steps: int) -> None:
        """`time` and `steps` count the sentences and the steps before the boundary."""
        scope, kind, self.steps = self.scope, boundary.text, steps
        match boundary.mark:
            case Mark.HEADING:
                self.begin_section(boundary, time)
            case Mark.BEGIN if not _OPEN_ENDED.search(kind) or _CLOSED.search(kind):
                self.begin(kind, self.proved_by(boundary))
            case Mark.END if any(block.kind == kind for block in scope.blocks):
                self.end(kind)
            case Mark.RUN_IN:
                self.end_bold_block()
                if kind:
                    self.begin(kind + _IN_BOLD, self.proved_by(boundary))
            case Mark.LABEL:
                if scope.blocks and not _PROOF.search(scope.blocks[-1].kind):
                    self.labelled[kind] = scope.blocks[-1]
            case _:
                scope.end_paragraph()
                is_stated = steps > self.steps_before_block and kind != "item"
                if is_stated and scope.blocks and not _PROOF.search(scope.blocks[-1].kind):
                    self.end_bold_block()

    def proved_by(self, proof: Boundary) -> list[Frame]:
        if proof.cites or not self.statement:
            return [self.labelled[label] for label in proof.cites if label in self.labelled]
        return [self.statement]

    def begin_section(self, heading: Boundary, time: int) -> None:
        self.end_bold_block()
        title = _TITLE.match(heading.text)
        section = Frame((title[1] or title[2]) if title else "", heading.level, time)
        is_a_proof = section.kind == "proof"
        self.scope.begin_section(section, self.proved_by(heading) if is_a_proof else ())
        self.statement = section if title and title[1] and not is_a_proof else None

    def begin(self, kind: str, theorems: list[Frame]) -> None:
        self.steps_before_block = self.steps
        self.scope.begin_block(kind, theorems if _PROOF.search(kind) else ())

    def end(self, kind: str) -> None:
        block = next(block for block in reversed(self.scope.blocks) if block.kind == kind)
        self.scope.end_blocks(block)
        if _PROOF.search(kind):
            self.statement = None
            for theorem in block.proves:
                theorem.is_proved = True
        elif not _INTERLUDE.search(kind):
            self.statement = block

    def end_bold_block(self) -> None:
        if self.scope.blocks and self.scope.blocks[-1].kind.endswith(_IN_BOLD):
            self.end(self.scope.blocks[-1].kind)
