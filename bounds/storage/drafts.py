"""Text that stands in for a file: an editor's unsaved buffer, or standard input."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_drafts: ContextVar[Mapping[Path, str] | None] = ContextVar("drafts", default=None)


@contextmanager
def reading(drafts: Mapping[Path, str]) -> Iterator[None]:
    token = _drafts.set({path.resolve(): text for path, text in drafts.items()})
    try:
        yield
    finally:
        _drafts.reset(token)


def draft_of(path: Path) -> str | None:
    """With its lines ended as reading a file would end them."""
    text = drafts.get(path.resolve()) if (drafts := _drafts.get()) else None
    return text and text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
