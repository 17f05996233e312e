"""The unit of work that a worker runs."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from bounds.results import Options, Result, Verdict

# Inside `with off_the_clock.get()():` a job loads or compiles what it turns out to need.
off_the_clock: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "off_the_clock", default=nullcontext
)


@dataclass(frozen=True)
class Job:
    """`stages` yields ever better results, and the last one before the timeout stands.

    `first` stands until then, and for good if there are no stages. `stages` must pickle: use a
    `functools.partial` of a module's function.
    """

    first: Result
    stages: Callable[[Options], Iterator[Result]] | None = None
    finish: Callable[[Result], Result] | None = None  # Adds what the worker was not told.
    is_optional: bool = False  # As a relation in the prose is, which may be no claim at all.

    def reports(self, result: Result) -> bool:
        is_open = result.verdict in (Verdict.UNKNOWN, Verdict.SUPPORTED)
        return result.unfinished or not (self.is_optional and is_open)
