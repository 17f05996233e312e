"""Follows a document's sections, theorems and proofs, and opens and closes their scopes."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from bounds.readers.citations import PREVIOUS
from bounds.readers.documents import Boundary, Mark
from bounds.referee.scope import BlockRole, Frame, Scope, role_of

# What these environments say holds after them.
_OPEN_ENDED = (BlockRole.ASSUMPTION, BlockRole.DEFINITION, BlockRole.ALGORITHM, BlockRole.LAYOUT)
_TITLE = re.compile(
    r"\W*(?:\d+\W+)*(theorem|lemma|proposition|corollary|claim|proof|example)\b|.*\b(case|regime)\b"
)
_LECTURE = re.compile(r"(?:lec|lecture|week|class|session|chap|chapter)[\W_]*\d", re.IGNORECASE)
_SETUP = re.compile(r"setting|set ?up|prelim|notation|problem|assum|model|background|formulation")
_CHAPTER, _SECTION = 1, 2
_IN_BOLD = "."  # Ends the kind of a block that a word in bold begins.


def is_a_statement(frame: Frame) -> bool:
    return frame.role is BlockRole.STATEMENT


class _Setting(NamedTuple):
    """An open-ended environment."""

    kind: str
    start: int  # How many facts had been said before it.
    depth: int  # How many blocks enclose it.
    labels: list[str]


class Outline:
    def __init__(self, scope: Scope, labelled: dict[str, Frame]) -> None:
        self.scope, self.labelled = scope, labelled
        self.settings: list[_Setting] = []
        self.unproved: list[Frame] = []  # A proof without a title proves the last of these.
        self.file = ""  # Of the last section.
        self.time = self.steps = self.steps_before_block = 0

    def cross(self, boundary: Boundary, time: int, steps: int) -> None:
        """`time` and `steps` count the sentences and the steps before the boundary."""
        scope, kind = self.scope, boundary.text
        self.time, self.steps = time, steps
        match boundary.mark:
            case Mark.HEADING:
                self.begin_section(boundary)
            case Mark.BEGIN if role_of(kind) in _OPEN_ENDED:
                self.end_paragraph(kind)
                self.settings.append(_Setting(kind, len(scope.said), len(scope.blocks), []))
            case Mark.BEGIN:
                if role_of(kind) in (BlockRole.STATEMENT, BlockRole.PROOF):
                    self.end_bold_block()
                self.begin(kind, boundary)
            case Mark.END if any(block.kind == kind for block in scope.blocks):
                self.end(kind)
            case Mark.END if any(setting.kind == kind for setting in self.settings):
                self.end_setting(kind)
            case Mark.RUN_IN:
                self.end_bold_block()
                if kind:
                    self.begin(kind + _IN_BOLD, boundary)
            case Mark.RESTATED:
                self.unproved += self.statements(boundary.cites)
            case Mark.LABEL:
                self.label(kind)
            case _:
                self.end_paragraph(kind)
        roles = (role_of(setting.kind) for setting in reversed(self.settings))
        scope.setting = next((role for role in roles if role is not BlockRole.LAYOUT), None)

    def statements(self, labels: Iterable[str]) -> list[Frame]:
        return [self.labelled[label] for label in labels if label in self.labelled]

    def take_up(self, labels: Iterable[str]) -> None:
        """The text says that it now proves these statements."""
        theorems = [frame for frame in self.statements(labels) if not frame.is_proved]
        if not self.scope.blocks:
            self.unproved += theorems
            self.scope.resume(theorems[:1])

    def label(self, label: str) -> None:
        blocks = self.scope.blocks
        inner = [s for s in self.settings if s.depth >= len(blocks)]
        if named := [s for s in inner if role_of(s.kind) is not BlockRole.LAYOUT or not blocks]:
            named[-1].labels.append(label)
        elif blocks and blocks[-1].role is not BlockRole.PROOF:
            self.labelled[label] = blocks[-1]

    def end_paragraph(self, kind: str) -> None:
        self.scope.end_paragraph()
        blocks, is_stated = self.scope.blocks, self.steps > self.steps_before_block
        if is_stated and kind != "item" and blocks and blocks[-1].role is not BlockRole.PROOF:
            self.end_bold_block()

    def end_setting(self, kind: str) -> None:
        while (setting := self.settings.pop()).kind != kind:
            pass
        if role_of(kind) is BlockRole.ALGORITHM:
            for branch in self.scope.blocks[setting.depth :][:1]:
                self.scope.end_blocks(branch)
        self.end_paragraph(kind)
        said = self.scope.said[setting.start :]
        if role_of(kind) is not BlockRole.DEFINITION:  # To cite one is to say that it applies.
            said = [*filter(self.scope.is_live, said)]
        self.scope.labelled |= dict.fromkeys(setting.labels, said)

    def begin_section(self, heading: Boundary) -> None:
        self.end_bold_block()
        title = _TITLE.match(heading.text)
        file = PurePath(heading.place.file).name if heading.place else ""
        is_a_lecture = _LECTURE.match(heading.text) or (_LECTURE.match(file) and file != self.file)
        level = _CHAPTER if is_a_lecture and heading.level == _SECTION else heading.level
        if level <= _SECTION:
            self.file = file
            self.scope.is_setting_up |= level <= _CHAPTER
        self.scope.is_setting_up |= bool(_SETUP.search(heading.text))
        section = Frame((title[1] or title[2]) if title else "", level, self.time)
        cited = [frame for frame in self.statements(heading.cites) if not frame.is_open]
        is_a_proof = section.role is BlockRole.PROOF or (bool(cited) and "proof" in heading.text)
        proved = cited if heading.cites else self.unproved[-1:]
        self.scope.begin_section(section, proved if is_a_proof else ())
        self.unproved = cited[:1]
        if title and title[1] and not is_a_proof and not cited:
            self.unproved = [section]
            self.labelled[heading.label or PREVIOUS] = section

    def begin(self, kind: str, title: Boundary) -> None:
        self.steps_before_block = self.steps
        block, cited = Frame(kind, time=self.time), self.statements(title.cites)
        is_titled = bool(cited) or any(label[0] != "(" for label in title.cites)
        proved = cited if is_titled else self.unproved[-1:]
        self.scope.begin_block(block, proved if block.role is BlockRole.PROOF else ())
        if title.label:
            self.labelled[title.label] = block

    def end(self, kind: str) -> None:
        block = next(block for block in reversed(self.scope.blocks) if block.kind == kind)
        block.ended = self.time
        self.scope.end_blocks(block)
        if block.role is BlockRole.PROOF:
            for theorem in block.proves:
                theorem.is_proved = True
            self.unproved = [theorem for theorem in self.unproved if not theorem.is_proved]
        elif block.role is not BlockRole.INTERLUDE:
            self.unproved.append(block)
            if is_a_statement(block):
                self.labelled[PREVIOUS] = block
                self.scope.is_setting_up = False

    def end_bold_block(self) -> None:
        if self.scope.blocks and self.scope.blocks[-1].kind.endswith(_IN_BOLD):
            self.end(self.scope.blocks[-1].kind)
