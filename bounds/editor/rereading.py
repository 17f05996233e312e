"""Reads a document again after an edit, from the last bookmark that the edit leaves in place."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO

from bounds.readers.documents import Document
from bounds.readers.notation import Gloss
from bounds.readers.tokens import Token
from bounds.referee.matching import TextFact
from bounds.referee.questions import DocumentStep, job_of
from bounds.referee.scope import Premise
from bounds.referee.steps import DocumentWalk, TextPassage, conventions_of, passages_of
from bounds.results.jobs import Job
from bounds.terms import Term

_BOOKMARKS = 16
_UNCHANGING = (Term, Token, Gloss, TextFact, Premise, DocumentStep)


class _Bookmark:
    """A walk as it stood. It shares with the walk all that never changes."""

    def __init__(self, walk: DocumentWalk) -> None:
        shared = self.shared = dict[int, object]()

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: object) -> int | None:
                is_shared = isinstance(value, _UNCHANGING)
                return id(shared.setdefault(id(value), value)) if is_shared else None

        Pickler(file := BytesIO()).dump(walk)
        self.state = file.getvalue()

    def opened(self) -> DocumentWalk:
        class Unpickler(pickle.Unpickler):
            persistent_load = self.shared.__getitem__

        walk: DocumentWalk = Unpickler(BytesIO(self.state)).load()
        return walk


class Rereader:
    def __init__(self) -> None:
        self.passages: list[TextPassage] = []
        self.bases: Sequence[Term | None] = ()
        self.bookmarks: dict[int, _Bookmark] = {}  # By the number of passages before each.
        self.finished: DocumentWalk | None = None  # The last that reached the end.

    def steps(self, document: Document) -> Iterator[list[DocumentStep]]:
        """Those of each passage that is read again."""
        passages = passages_of(document)
        conventions = conventions_of(passages)
        pairs = enumerate(zip([*self.passages, None], passages, strict=False))
        same = next((at for at, (old, new) in pairs if old != new), len(passages))
        same *= conventions.possible_bases == self.bases
        self.passages, self.bases = passages, conventions.possible_bases
        self.bookmarks = {at: mark for at, mark in self.bookmarks.items() if at <= same}
        last = max(self.bookmarks, default=0)
        self.walk = walk = self.bookmarks[last].opened() if last else DocumentWalk(conventions)
        for at, passage in enumerate(passages[last:], last):
            if passage.section and at - last > len(passages) / _BOOKMARKS:
                with suppress(RecursionError):  # An earlier bookmark will do.
                    self.bookmarks[last := at] = _Bookmark(walk)
            known = len(walk.ledger.steps)
            walk.through(passage)
            yield walk.ledger.steps[known:]
        self.finished = walk

    def early_jobs(self, steps: Sequence[DocumentStep]) -> list[Job]:
        """For steps just read. What the later text says of their names is as it was last read."""
        if not (steps and self.finished):
            return []
        new, old = self.walk.context, self.finished.context
        history = {name: [*said] for name, said in new.scope.history.items()}
        for name, said in old.scope.history.items():
            history.setdefault(name, []).extend(fact for fact in said if fact.time >= new.time)
        is_a_level = new.is_a_level or old.is_a_level
        return [*filter(None, (job_of(step, history, is_a_level=is_a_level) for step in steps))]
