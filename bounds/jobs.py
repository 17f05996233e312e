"""The unit of work that a worker runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bounds.results import Options, Result


@dataclass(frozen=True)
class Job:
    """`stages` yields ever better results, and the last one before the timeout stands.

    `first` stands until then, and for good if there are no stages. `stages` must pickle: use a
    `functools.partial` of a module's function.
    """

    first: Result
    stages: Callable[[Options], Iterator[Result]] | None = None
