"""Checks the text in an editor at each change: the edited step first, and only while fresh."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path

from bounds.editor.rereading import Rereader
from bounds.language.claims import Place
from bounds.readers.documents import SUFFIXES, read_document
from bounds.readers.tex import project_folders, read_source
from bounds.results import Options, Result, Role
from bounds.results.jobs import Job
from bounds.results.outcomes import ALARMS, Results
from bounds.running.collecting import collect, is_claim_file, without_collection
from bounds.running.dispatch import Watcher, run
from bounds.storage.drafts import reading
from bounds.terms.errors import BoundsError

_NEAR = 5  # Lines.


@dataclass(frozen=True)
class Change:
    """Where the author last typed, and all the text that is open."""

    path: Path
    line: int
    drafts: Mapping[Path, str]

    def distance(self, place: Place | None) -> float:
        """In lines."""
        is_here = place and Path(place.file).resolve() == self.path.resolve()
        return abs(place.line - self.line) if place and is_here else inf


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
    rereaders: dict[Path, Rereader] = field(default_factory=lambda: defaultdict(Rereader))
    shown: dict[Path, tuple[Mapping[Path, str], list[Result]]] = field(default_factory=dict)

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
        root = self.root_of(change.path)
        watcher = Watcher(lambda job: change.distance(job.first.place), is_stale, show)
        is_a_document = root.suffix.lower() in SUFFIXES
        jobs = self._reread(root, change, watcher) if is_a_document else self.jobs(change)
        results = run(jobs, self.options, watcher=watcher)
        if not is_stale():
            show(results)
            self.shown[root] = change.drafts, [x for x in results if x.verdict in ALARMS]
        finished = (x for x in results.of(Role.CLAIM) if x.claim and not x.unfinished)
        self.claims |= {_statement(result): result for result in finished}

    def _reread(self, root: Path, change: Change, watcher: Watcher) -> list[Job]:
        """The steps near the edit are checked as they are met, ahead of the text after them."""
        rereader, kept = self.rereaders[root], self._unmoved(root, change)
        with without_collection():
            with reading(change.drafts):
                document = read_document(root)
            for steps in rereader.steps(document):
                if watcher.is_stale():
                    return []
                near = [step for step in steps if change.distance(step.place) <= _NEAR]
                if jobs := rereader.early_jobs(near):
                    early = run([*kept, *jobs], self.options, watcher=watcher)
                    kept = [*map(Job, early)]
            return rereader.walk.jobs(document)

    def _unmoved(self, root: Path, change: Change) -> list[Job]:
        """The alarms last shown that are far from the edit, and still on their lines."""
        drafts, alarms = self.shown.get(root, ({}, []))
        old, new = (texts.get(change.path, "").split("\n") for texts in (drafts, change.drafts))
        same = {line for line, (x, y) in enumerate(zip(old, new, strict=False), 1) if x == y}
        return [
            Job(alarm)
            for alarm in alarms
            if alarm.place and change.distance(alarm.place) > _NEAR
            if alarm.place.line in same or not is_in(alarm, change.path)
        ]


def _statement(result: Result) -> object:
    return result.claim and (result.claim.given, result.claim.show)


def _is_whole(path: Path, unless: str = "\0") -> bool:
    with suppress(BoundsError):
        source = read_source(path)
        return r"\documentclass" in source and unless not in source
    return False
