"""What a formula's reader knows beforehand, and the ways it can go where readers disagree."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from bounds.terms import Term
from bounds.terms.errors import Unreadable

MAX_READINGS = 16
T = TypeVar("T")


@dataclass(frozen=True)
class Function:
    """A function or sequence that a document defines."""

    parameters: tuple[str, ...]
    body: Term


@dataclass(frozen=True)
class Notation:
    numbers: Container[str] = ()  # Names known to be numbers, so that `n(1-p)` is a product.
    variables: Container[str] = ()  # Random ones, so that `\bar X_n` is a mean.
    in_document: bool = False  # Then what the language cannot express is an unknown.
    functions: Mapping[str, Function] = field(default_factory=dict)  # `h`, or `eta_` for `\eta_t`.
    applied: Container[str] = ()  # Names that the document uses as functions.
    normal_phi: bool = True  # Whether `\Phi` is the standard normal distribution function.


class Forks:
    """One path through the points where a formula can be read in two ways."""

    def __init__(self, path: list[bool]) -> None:
        self.path = path
        self.passed = 0

    def other_way(self) -> bool:
        self.passed += 1
        if self.passed > len(self.path):
            self.path.append(False)
        return self.path[self.passed - 1]


def every_reading(read: Callable[[Forks], T]) -> list[T]:
    """The distinct results of `read` over all paths. If one cannot be read, none is trusted."""
    found: list[T] = []
    path: list[bool] = []
    for _ in range(MAX_READINGS):
        if (reading := read(Forks(path))) not in found:
            found.append(reading)
        while path and path[-1]:
            path.pop()
        if not path:
            return found
        path[-1] = True
    raise Unreadable(f"the formula has more than {MAX_READINGS} readings: add brackets")
