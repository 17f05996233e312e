"""The files that commands write. Each carries a checksum, which tells it from a user's work."""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from bounds.storage.files import write_atomically
from bounds.terms.errors import BoundsError

LATEX_COMMENT, HTML_COMMENT = "% {}", "<!-- {} -->"


def signed(content: str, comment: str) -> str:
    """The checksum goes on the second line, as the first says what kind of file it is."""
    checksum = sha256(content.encode(errors="replace")).hexdigest()[:16]
    signature = comment.format(f"Written by bounds, checksum {checksum}")
    return content.replace("\n", f"\n{signature}\n", 1)


def is_generated(path: Path) -> bool:
    """Whether `bounds` wrote the file, and nobody has edited it since."""
    try:
        text = path.read_text(encoding="utf-8")
        first, _, rest = text.split("\n", 2)
    except (OSError, ValueError):
        return False
    return any(text == signed(f"{first}\n{rest}", c) for c in (LATEX_COMMENT, HTML_COMMENT))


def check_writable(path: Path, inputs: Iterable[Path], *, force: bool) -> None:
    """Refuse a path that cannot be written, or at which something would be lost."""
    if path.is_dir():
        raise BoundsError(f"cannot write {path}: it is a folder")
    folder = Path(os.path.realpath(path)).parent
    if not os.access(path if path.exists() else folder, os.W_OK):
        raise BoundsError(f"cannot write {path}: it is read-only, or its folder is missing")
    if not path.is_file():
        return
    if any(os.path.exists(read) and path.samefile(read) for read in inputs):
        raise BoundsError(f"{path} is an input: choose another file to write")
    if not (force or is_generated(path) or path.stat().st_size == 0):
        raise BoundsError(
            f"{path} was not written by bounds, or has been edited since: "
            "choose another file, or replace it with --force"
        )


def save(path: Path, content: str, *, force: bool) -> None:
    check_writable(path, (), force=force)  # It may have been edited during the run.
    try:
        write_atomically(path, content.encode(errors="replace"))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BoundsError(f"cannot write {path}: {error.strerror}") from error
