"""What a formula's reader knows beforehand, and the ways it can go where readers disagree."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from bounds.terms import EULER, PI, Term
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

MAX_READINGS = 16
T = TypeVar("T")
CONSTANTS = {"e": EULER, "pi": PI}
FUNCTION_SYMBOLS = {
    function.symbol: head for head, function in FUNCTIONS.items() if function.symbol
}


@dataclass(frozen=True)
class DefinedFunction:
    """A function or sequence that a document defines."""

    parameters: tuple[str, ...]
    body: Term


@dataclass(frozen=True)
class Notation:
    numbers: Container[str] = ()  # Names known to be numbers, so that `n(1-p)` is a product.
    variables: Container[str] = ()  # Random ones, so that `\bar X_n` is a mean.
    in_document: bool = False  # Then what the language cannot express is an unknown.
    # By the name `h`, or `eta_` for `\eta_t`.
    functions: Mapping[str, DefinedFunction] = field(default_factory=dict)
    applied: Container[str] = ()  # Names that the document uses as functions.
    standard: Container[str] = (*CONSTANTS, *FUNCTION_SYMBOLS)  # Those with their usual meaning.
    log_bases: Sequence[Term | None] = (EULER,)  # What that of `\log` may be. None is unknown.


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

    def one_of(self, choices: Sequence[T]) -> T:
        return next((choice for choice in choices[:-1] if not self.other_way()), choices[-1])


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
