"""What a text has shown of its notation, and the ways a reader can go where readers disagree."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, Flag, auto
from typing import TypeAlias, TypeVar

from bounds.readers import names
from bounds.terms import EULER, PI, Lambda, Symbol, Term, subterms
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

MAX_READINGS = 16
T = TypeVar("T")
CONSTANTS = {"e": EULER, "pi": PI}
FUNCTION_SYMBOLS = {
    function.symbol: head for head, function in FUNCTIONS.items() if function.symbol
}
# Habits of a text, which `Notation.uses` holds beside those of its names.
PRIMES_TRANSPOSE, DUAL_NORMS = "'", r"\|"
Ends: TypeAlias = tuple[Term, Term]
Slot: TypeAlias = tuple[str, int, bool]  # A name, one of its arguments, and whether it is a time.


class Shape(Enum):
    NUMBER = auto()
    VECTOR = auto()
    ROW = auto()  # A transposed vector.
    MATRIX = auto()
    ARRAY = auto()  # A vector or a matrix.


class Use(Flag):
    NONE = 0
    ALONE = auto()  # With no argument and no letter above. Of a set: its members are labels.
    APPLIED = auto()
    RAISED = auto()  # Its superscripts are indices.
    NUMBER = auto()  # Somewhere it is one, whatever its shape elsewhere.
    EVENT = auto()
    LAW = auto()  # Its values are the probabilities of an index.
    INDEX = auto()  # A subscript, an end of a sum, or a set that is summed over.
    RANDOM = auto()
    FIXED = auto()  # It stands outside every expectation of a formula that has some.


@dataclass(frozen=True)
class Entry:
    """What is known of one name of a document."""

    latex: str  # With a `#` for each argument.
    is_opaque: bool = False  # The text ties its value in ways that were not read.
    is_random: bool = False
    is_integer: bool = False
    assumption: str = ""  # What its reading takes for granted.
    hidden: tuple[str, ...] = ()  # The letters that it depends on, apart from its arguments.
    facts: Lambda | None = None  # What holds at any arguments.
    dimension: Term | None = None
    derivative_of: str = ""


Glossary: TypeAlias = Mapping[str, Entry]


@dataclass(frozen=True)
class DefinedFunction:
    parameters: tuple[str, ...]
    body: Term


@dataclass
class Notation:
    in_document: bool = False  # Then all that has indices is a function, and the rest is opaque.
    standard: Container[str] = (*CONSTANTS, *FUNCTION_SYMBOLS)  # Those with their usual meaning.
    log_bases: Sequence[Term | None] = (EULER,)  # What that of `\log` may be. None is unknown.
    uses: dict[str, Use] = field(default_factory=dict)
    shapes: dict[str, Shape] = field(default_factory=dict)
    declared: dict[str, Shape] = field(default_factory=dict)  # No use overrides these.
    rectangular: set[str] = field(default_factory=set)
    ranges: dict[Slot, Counter[Ends]] = field(default_factory=dict)  # Of the sums over each.
    letters: dict[str, list[set[str]]] = field(default_factory=dict)  # Seen in each argument.
    entries: dict[str, Entry] = field(default_factory=dict)
    # Only in a claim: the letters declared with `~`, and the names of those that have indices.
    variables: Container[str] = ()
    tables: dict[str, str] = field(default_factory=dict)

    def has(self, name: str, use: Use) -> bool:
        return use in self.uses.get(name, Use.NONE)

    def note(self, name: str, use: Use) -> None:
        self.uses[name] = self.uses.get(name, Use.NONE) | use

    def shape(self, name: str) -> Shape | None:
        return self.declared.get(name) or self.shapes.get(name)

    def entry(self, name: str) -> Entry:
        return self.entries.get(name) or Entry(names.as_latex(name))

    def glossary(self, terms: Iterable[Term]) -> dict[str, Entry]:
        """The entries of the names in these terms, and of the names in those entries."""
        found: dict[str, Entry] = {}
        waiting = list(terms)
        while waiting:
            for part in subterms(waiting.pop()):
                if isinstance(part, Symbol) and (name := part.name) not in found:
                    entry = self.entry(name)
                    is_random = entry.is_random or self.has(name, Use.RANDOM)
                    is_unwritten = self.has(name, Use.LAW) and name not in self.letters
                    is_opaque = entry.is_opaque or is_unwritten
                    found[name] = replace(entry, is_random=is_random, is_opaque=is_opaque)
                    waiting += [entry.facts.body] if entry.facts else []
        return dict(sorted(found.items()))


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
