"""Checks the text in an editor at each change: the edited step first, and only while fresh."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path

from bounds.readers.documents import SUFFIXES, read_document
from bounds.readers.tex import project_folders, read_source
from bounds.results import Options, Result, Role
from bounds.results.jobs import Job
from bounds.results.outcomes import Results
from bounds.running.collecting import collect, is_claim_file
from bounds.running.dispatch import Watcher, run
from bounds.storage.drafts import reading
from bounds.terms.errors import BoundsError


@dataclass(frozen=True)
class Change:
    """Where the author last typed, and all the text that is open."""

    path: Path
    line: int
    drafts: Mapping[Path, str]


def is_checked(path: Path, drafts: Mapping[Path, str]) -> bool:
    with reading(drafts):
        return path.suffix.lower() in {*SUFFIXES} - {".ipynb"} or is_claim_file(path)


def is_in(result: Result, path: Path) -> bool:
    return result.place is not None and Path(result.place.file).resolve() == path.resolve()


@dataclass
class Checker:
    options: Options
    roots: dict[Path, Path] = field(default_factory=dict)
    claims: dict[object, Result] = field(default_factory=dict)  # Steps have the cache on disk.

    def root_of(self, path: Path) -> Path:
        """The document that includes the file. Alone, a part would lack its hypotheses."""
        if path not in self.roots:
            is_part = path.suffix.lower() == ".tex" and not _is_whole(path, "{subfiles}")
            folders = project_folders(path.parent) if is_part else []
            wholes = (x for folder in folders for x in sorted(folder.glob("*.tex")) if _is_whole(x))
            found = (x for x in wholes if x != path and path.resolve() in read_document(x).texts)
            self.roots[path] = next(found, path)
        return self.roots[path]

    def jobs(self, change: Change) -> list[Job]:
        with reading(change.drafts):
            found = collect([self.root_of(change.path)], must_find=False).jobs
        return [self._remembered(job) for job in found]

    def _remembered(self, job: Job) -> Job:
        first = job.first
        if first.role is Role.CLAIM and (known := self.claims.get(_statement(first))):
            return Job(replace(known, name=first.name, place=first.place, claim=first.claim))
        return job

    def check(
        self, change: Change, is_stale: Callable[[], bool], show: Callable[[Results], object]
    ) -> None:
        """`show` gets the results so far at each new alarm, and at the end."""

        def distance(job: Job) -> float:
            place = job.first.place
            return abs(place.line - change.line) if place and is_in(job.first, change.path) else inf

        results = run(self.jobs(change), self.options, watcher=Watcher(distance, is_stale, show))
        if not is_stale():
            show(results)
        finished = (x for x in results.of(Role.CLAIM) if x.claim and not x.unfinished)
        self.claims |= {_statement(result): result for result in finished}


def _statement(result: Result) -> object:
    return result.claim and (result.claim.given, result.claim.show)


def _is_whole(path: Path, unless: str = "\0") -> bool:
    with suppress(BoundsError):
        source = read_source(path)
        return r"\documentclass" in source and unless not in source
    return False
