"""Walks through a document, sentence by sentence, and makes a job of each step."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from bounds.readers.documents import Boundary, Document, Mark, Sentence
from bounds.referee import prose
from bounds.referee.context import TextContext
from bounds.referee.conventions import Conventions
from bounds.referee.hypotheses import Hypotheses
from bounds.referee.ledger import Ledger
from bounds.referee.outline import Outline
from bounds.referee.questions import job_of
from bounds.referee.sentences import SentenceReader
from bounds.results import Result, Verdict
from bounds.results.jobs import Job
from bounds.terms import Term


def document_jobs(document: Document, given: Sequence[Term] = ()) -> list[Job]:
    """A job for each part of a document that cannot be read, and then one for each step."""
    context = TextContext(
        Conventions(part for part in document.parts if isinstance(part, Sentence))
    )
    Hypotheses(context).declare(given, None)
    ledger = Ledger(context)
    outline = Outline(context.scope, ledger.assertions.statements)
    reader = SentenceReader(context, ledger, outline)
    parts = [*_as_a_reader_takes_them(document.parts)]
    for at, part in enumerate(parts):
        if at == 0 or _is_a_heading(parts[at - 1]):
            section = takewhile(lambda later: not _is_a_heading(later), islice(parts, at, None))
            context.survey(later.parts for later in section if isinstance(later, Sentence))
        if isinstance(part, Sentence):
            reader.read(part)
            context.scope.end_sentence()
        elif part.mark is Mark.DIRECTIVE:
            reader.obey(part)
        else:
            outline.cross(part, context.time, len(ledger.steps))
    history = context.scope.history
    steps = (job_of(step, history, is_a_level=context.is_a_level) for step in ledger.steps)
    faults, name = (*document.faults, *ledger.faults), document.path.name
    unread = [Result(name, Verdict.INVALID, None, f.place, f.message) for f in faults]
    return [*map(Job, unread), *filter(None, steps)]


def _is_a_heading(part: Sentence | Boundary) -> bool:
    return isinstance(part, Boundary) and part.mark is Mark.HEADING


def _as_a_reader_takes_them(parts: list[Sentence | Boundary]) -> Iterator[Sentence | Boundary]:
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
