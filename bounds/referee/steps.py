"""Walks through a document, sentence by sentence, and makes a job of each step."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from bounds.readers.citations import PREVIOUS, cited_in
from bounds.readers.documents import Boundary, Document, Formula, Mark, Sentence
from bounds.referee import prose
from bounds.referee.context import TextContext
from bounds.referee.conventions import Conventions
from bounds.referee.hypotheses import Hypotheses
from bounds.referee.ledger import Ledger
from bounds.referee.outline import Outline
from bounds.referee.questions import job_of
from bounds.referee.scope import BlockRole, role_of
from bounds.referee.sentences import SentenceReader
from bounds.results import Result, Verdict
from bounds.results.jobs import Job
from bounds.terms import Term

Part = Sentence | Boundary
_LONGEST_BLOCK = 400  # Parts.


class TextPassage(NamedTuple):
    """A part of a document, with all the later text that bears on how it is read."""

    part: Part
    section: Sequence[prose.Parts] | None  # The sentences of the section that it opens, if any.
    cited: dict[str, list[Part]]  # The statements that the proof that it opens cites, by label.


def document_jobs(document: Document, given: Sequence[Term] = ()) -> list[Job]:
    passages = passages_of(document)
    walk = DocumentWalk(conventions_of(passages), given)
    for passage in passages:
        walk.through(passage)
    return walk.jobs(document)


def passages_of(document: Document) -> list[TextPassage]:
    parts = [*_as_a_reader_takes_them(document.parts)]
    statements = {
        part.text: block
        for block in (_block(parts, at, BlockRole.STATEMENT) for at in range(len(parts)))
        for part in block
        if isinstance(part, Boundary) and part.mark is Mark.LABEL
    }
    passages = []
    for at, part in enumerate(parts):
        rest = takewhile(lambda later: not _is_a_heading(later), islice(parts, at, None))
        opens = at == 0 or _is_a_heading(parts[at - 1])
        section = [later.parts for later in rest if isinstance(later, Sentence)] if opens else None
        labels = _cited(_block(parts, at, BlockRole.PROOF))
        passages.append(
            TextPassage(part, section, {x: statements[x] for x in labels if x in statements})
        )
    return passages


def conventions_of(passages: Iterable[TextPassage]) -> Conventions:
    return Conventions(x.part for x in passages if isinstance(x.part, Sentence))


class DocumentWalk:
    def __init__(self, conventions: Conventions, given: Sequence[Term] = ()) -> None:
        self.context = TextContext(conventions)
        self.ledger = Ledger(self.context)
        self.outline = Outline(self.context.scope, self.ledger.assertions.statements)
        self.reader = SentenceReader(self.context, self.ledger, self.outline)
        Hypotheses(self.context).declare(given, None)

    def jobs(self, document: Document) -> list[Job]:
        """One for each part of the document that cannot be read, and then one for each step."""
        history, is_a_level = self.context.scope.history, self.context.is_a_level
        steps = (job_of(step, history, is_a_level=is_a_level) for step in self.ledger.steps)
        faults, name = (*document.faults, *self.ledger.faults), document.path.name
        unread = [Result(name, Verdict.INVALID, None, f.place, f.message) for f in faults]
        return [*map(Job, unread), *filter(None, steps)]

    def through(self, passage: TextPassage) -> None:
        if passage.section is not None:
            self.context.survey(passage.section)
        if passage.cited:
            self.look_ahead(passage.cited)
        self.read(passage.part)

    def read(self, part: Part) -> None:
        if isinstance(part, Sentence):
            self.reader.read(part)
            self.context.scope.end_sentence()
        elif part.mark is Mark.DIRECTIVE:
            self.reader.obey(part)
        else:
            self.outline.cross(part, self.context.time, len(self.ledger.steps))

    def look_ahead(self, statements: Mapping[str, list[Part]]) -> None:
        """Read the lemmas that a proof cites, if the text states them only later."""
        outline, ledger = self.outline, self.ledger
        kept = [*outline.unproved], outline.statements([PREVIOUS])
        steps, faults = len(ledger.steps), len(ledger.faults)
        for label, statement in statements.items():
            if label not in outline.labelled:
                for part in statement:
                    self.read(part)
        del ledger.steps[steps:], ledger.faults[faults:]
        outline.unproved = kept[0]
        outline.labelled.update((PREVIOUS, frame) for frame in kept[1])


def _block(parts: list[Part], start: int, role: BlockRole) -> list[Part]:
    """The environment of this role that begins at this position, or nothing."""
    match parts[start]:
        case Boundary(Mark.BEGIN, kind) if role_of(kind) is role:
            closing = Boundary(Mark.END, kind)
            block = [*parts[start : start + _LONGEST_BLOCK], closing]
            return block[: block.index(closing) + 1]
    return []


def _cited(parts: Iterable[Part]) -> Iterator[str]:
    for sentence in parts:
        if isinstance(sentence, Sentence) and not prose.announces_a_proof(sentence.parts):
            yield from sentence.cites
            displays = (p for p in sentence.parts if isinstance(p, Formula) and p.environment)
            yield from (x for display in displays for x in cited_in(display.tokens, is_prose=False))


def _is_a_heading(part: Part) -> bool:
    return isinstance(part, Boundary) and part.mark is Mark.HEADING


def _as_a_reader_takes_them(parts: list[Part]) -> Iterator[Part]:
    """A display is joined by a sentence that explains it, and blank lines may mean nothing."""
    held: Sentence | None = None  # The last sentence, if it has a display.
    breaks: list[Boundary] = []
    for part in parts:
        words, cites = (part.parts, part.cites) if isinstance(part, Sentence) else ((), ())
        if held and isinstance(part, Boundary) and part.mark is Mark.PARAGRAPH:
            breaks.append(part)
        elif held and prose.refers_back(words):
            held = Sentence((*held.parts, "where", *words), (*held.cites, *cites))
        else:
            if held:
                yield held
                yield from () if prose.carries_on(words) else breaks
            if prose.leaves_the_case(words):
                yield Boundary(Mark.PARAGRAPH)
            held, breaks = Sentence(words, cites) if any(map(prose.is_display, words)) else None, []
            if not held:
                yield part
    if held:
        yield held
