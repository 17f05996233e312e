"""Walks through a document, sentence by sentence, and makes a job of each step."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile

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


def document_jobs(document: Document, given: Sequence[Term] = ()) -> list[Job]:
    """A job for each part of a document that cannot be read, and then one for each step."""
    walk = _Walk([*_as_a_reader_takes_them(document.parts)])
    Hypotheses(walk.context).declare(given, None)
    walk.through()
    history, is_a_level = walk.context.scope.history, walk.context.is_a_level
    steps = (job_of(step, history, is_a_level=is_a_level) for step in walk.ledger.steps)
    faults, name = (*document.faults, *walk.ledger.faults), document.path.name
    unread = [Result(name, Verdict.INVALID, None, f.place, f.message) for f in faults]
    return [*map(Job, unread), *filter(None, steps)]


class _Walk:
    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.context = TextContext(Conventions(p for p in parts if isinstance(p, Sentence)))
        self.ledger = Ledger(self.context)
        self.outline = Outline(self.context.scope, self.ledger.assertions.statements)
        self.reader = SentenceReader(self.context, self.ledger, self.outline)
        self.statements = {
            part.text: block
            for block in self.blocks(BlockRole.STATEMENT, range(len(parts)))
            for part in block
            if isinstance(part, Boundary) and part.mark is Mark.LABEL
        }

    def through(self) -> None:
        for at, part in enumerate(self.parts):
            if at == 0 or _is_a_heading(self.parts[at - 1]):
                rest = islice(self.parts, at, None)
                section = takewhile(lambda later: not _is_a_heading(later), rest)
                self.context.survey(later.parts for later in section if isinstance(later, Sentence))
            for proof in self.blocks(BlockRole.PROOF, [at]):
                self.look_ahead(proof)
            self.read(part)

    def read(self, part: Part) -> None:
        if isinstance(part, Sentence):
            self.reader.read(part)
            self.context.scope.end_sentence()
        elif part.mark is Mark.DIRECTIVE:
            self.reader.obey(part)
        else:
            self.outline.cross(part, self.context.time, len(self.ledger.steps))

    def blocks(self, role: BlockRole, starts: Iterable[int]) -> Iterator[list[Part]]:
        """The environments of this role that begin at any of these positions."""
        for start in starts:
            match self.parts[start]:
                case Boundary(Mark.BEGIN, kind) if role_of(kind) is role:
                    closing = Boundary(Mark.END, kind)
                    block = [*self.parts[start : start + _LONGEST_BLOCK], closing]
                    yield block[: block.index(closing) + 1]

    def look_ahead(self, proof: list[Part]) -> None:
        """Read the lemmas that a proof cites, if the text states them only later."""
        outline, ledger = self.outline, self.ledger
        kept = [*outline.unproved], outline.statements([PREVIOUS])
        steps, faults = len(ledger.steps), len(ledger.faults)
        for label in _cited(proof):
            if label in self.statements and label not in outline.labelled:
                for part in self.statements[label]:
                    self.read(part)
        del ledger.steps[steps:], ledger.faults[faults:]
        outline.unproved = kept[0]
        outline.labelled.update((PREVIOUS, frame) for frame in kept[1])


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
