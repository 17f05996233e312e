"""Finds the jobs that paths and names stand for."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from bounds.checking import claims as checking
from bounds.language.claims import Claim, Place
from bounds.readers.claim_files import read_claim_file
from bounds.readers.claims import read_givens
from bounds.results import Result, Verdict
from bounds.results.jobs import Job
from bounds.terms import Term

DOCUMENTS = (".tex", ".md", ".ipynb")


def collect(targets: Sequence[str | Path], given: Sequence[str | Term] = ()) -> list[Job]:
    """A target is a file, a folder or the name of a bundled theorem. None is the whole suite."""
    if not targets:
        return _suite()
    return [job for target in targets for job in _jobs(Path(target), given)]


def _suite() -> list[Job]:
    from bounds import suite

    return suite.jobs()


def _fault(path: Path, reason: str) -> list[Job]:
    return [Job(Result(path.name, Verdict.INVALID, None, Place(str(path), 1), reason))]


def _jobs(path: Path, given: Sequence[str | Term]) -> list[Job]:
    if path.is_dir():
        return list(_folder(path, given)) or _fault(path, "the folder holds nothing to check")
    if path.suffix.lower() == ".toml":
        entries = read_claim_file(path, given)
        return [checking.job(e) if isinstance(e, Claim) else Job(e) for e in entries]
    if path.suffix.lower() in DOCUMENTS:
        from bounds.referee.steps import jobs

        return jobs(path, read_givens(given))
    if path.suffix or path.exists():
        return _fault(path, f"only .toml, {', '.join(DOCUMENTS)} files and folders are checked")
    bundled = {job.first.name: job for job in _suite()}
    if str(path) in bundled:
        return [bundled[str(path)]]
    hint = "".join(f"; did you mean `{n}`?" for n in get_close_matches(str(path), bundled, n=1))
    return _fault(path, f"no such file, folder or bundled theorem{hint}")


def _mentions(path: Path, marker: bytes) -> bool:
    try:
        return marker in path.read_bytes()
    except OSError:
        return True  # Its reader will say what is wrong.


def _folder(folder: Path, given: Sequence[str | Term]) -> Iterator[Job]:
    """Skips hidden files, other TOML files, and parts that a main file has brought in."""
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]
    claim_files = [
        path
        for path in paths
        if path.suffix == ".toml" and (".claims" in path.suffixes or _mentions(path, b"[[claim"))
    ]
    documents = [path for path in paths if path.suffix in DOCUMENTS]
    documents.sort(key=lambda path: not _mentions(path, rb"\documentclass"))
    covered: set[Path] = set()
    for path in (*claim_files, *documents):
        if path.resolve() not in covered:
            jobs = _jobs(path, given)
            files = {job.first.place.file for job in jobs if job.first.place}
            covered |= {Path(file).resolve() for file in files}
            yield from jobs
