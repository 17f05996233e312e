"""Finds the jobs that paths and names stand for."""

import gc
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from bounds.checking import claims as checking
from bounds.language.claims import Claim, Place
from bounds.readers.claim_files import read_claim_file
from bounds.readers.claims import read_givens
from bounds.readers.documents import SUFFIXES, read_documents
from bounds.results import Result, Verdict
from bounds.results.jobs import Job
from bounds.storage.drafts import draft_of
from bounds.storage.outputs import is_generated
from bounds.terms import Term

Givens = Sequence[str | Term]
_HEADER = re.compile(rb"\[\[\s*claim|^\[claim\]", re.MULTILINE)


class Collected(NamedTuple):
    jobs: list[Job]
    files: set[Path]  # All that were read, even those that gave no job.


def collect(targets: Sequence[str | Path], given: Givens = (), must_find: bool = True) -> Collected:
    """A target is a file, a folder or the name of a bundled theorem. None is the whole suite.

    With `must_find`, a target that holds nothing to check is a fault.
    """
    if not targets:
        return Collected(_suite(), set())
    return _joined(_target(Path(target), given, must_find) for target in targets)


def _joined(parts: Iterable[Collected]) -> Collected:
    whole = Collected([], set())
    for jobs, files in parts:
        whole.jobs.extend(jobs)
        whole.files.update(files)
    return whole


def _suite() -> list[Job]:
    from bounds import suite

    return [replace(job, first=replace(job.first, bundled=True)) for job in suite.jobs()]


def _fault(path: Path, reason: str) -> Collected:
    result = Result(path.name, Verdict.INVALID, None, Place(str(path), 1), reason)
    return Collected([Job(result)], {path})


def _target(path: Path, given: Givens, must_find: bool) -> Collected:
    if os.path.isdir(path):
        found, nothing = _folder(path, given), "the folder holds nothing to check"
    elif path.suffix.lower() in (".toml", *SUFFIXES):
        found, nothing = _file(path, given), "nothing was checked: no step was recognised in it"
    elif path.suffix or os.path.exists(path):
        return _fault(path, f"only .toml, {', '.join(SUFFIXES)} files and folders are checked")
    else:
        bundled = {job.first.name: job for job in _suite()}
        if str(path) in bundled:
            return Collected([bundled[str(path)]], set())
        hint = "".join(f"; did you mean `{n}`?" for n in get_close_matches(str(path), bundled, n=1))
        return _fault(path, f"no such file, folder or bundled theorem{hint}")
    return found if found.jobs or not must_find else _joined([found, _fault(path, nothing)])


def _file(path: Path, given: Givens) -> Collected:
    if path.suffix.lower() != ".toml":
        return _documents([path], given)
    entries = read_claim_file(path, given)
    return Collected([checking.job(e) if isinstance(e, Claim) else Job(e) for e in entries], {path})


def _documents(paths: list[Path], given: Givens) -> Collected:
    from bounds.referee.steps import document_jobs

    with without_collection():
        documents, givens = read_documents(paths), read_givens(given)
        return _joined(Collected(document_jobs(d, givens), {*d.files}) for d in documents)


@contextmanager
def without_collection() -> Iterator[None]:
    """Reading builds many small objects that last, which the collector would walk over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def has_claims(content: bytes) -> bool:
    return bool(_HEADER.search(content))


def is_claim_file(path: Path) -> bool:
    if path.suffix.lower() != ".toml":
        return False
    try:
        is_named, draft = ".claims." in path.name.lower(), draft_of(path)
        return is_named or has_claims(path.read_bytes() if draft is None else draft.encode())
    except OSError:
        return True  # Its reader will say what is wrong.


def _listing(folder: Path, errors: list[OSError]) -> list[Path]:
    """Without hidden files, pipes and devices. A broken link stays, for its reader to report."""
    paths = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths += [Path(parent, name) for name in files if not name.startswith(".")]
    return sorted(path for path in paths if os.path.isfile(path) or not os.path.exists(path))


def _folder(folder: Path, given: Givens) -> Collected:
    """Skips other TOML files, what `bounds` wrote, and parts that another file brings in."""
    errors: list[OSError] = []
    paths = _listing(folder, errors)
    documents = [p for p in paths if p.suffix.lower() in SUFFIXES and not is_generated(p)]
    return _joined(
        [
            *(_file(path, given) for path in paths if is_claim_file(path)),
            _documents(documents, given),
            *(_fault(Path(e.filename), f"cannot be opened: {e.strerror}") for e in errors),
        ]
    )
