"""What a text has shown of its notation, and the ways a reader can go where readers disagree."""

from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, Flag, auto
from typing import Any, TypeAlias, TypeVar

from bounds.readers import names
from bounds.readers.entries import all_names, applied, arguments_of, name_of, parameters
from bounds.readers.ranges import Ends, SumRanges, TableSlot, is_a_space
from bounds.terms import EULER, ONE, PI, Lambda, Symbol, Term, all_of, call, equal, fresh
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

MAX_READINGS = 16
T = TypeVar("T")
CONSTANTS = {"e": EULER, "pi": PI}
COUNTERS = frozenset("ijknt")  # Never vectors, and never random.
FUNCTION_SYMBOLS = {
    function.symbol: head for head, function in FUNCTIONS.items() if function.symbol
}


class Habit(Enum):
    PRIMES_TRANSPOSE = auto()
    T_TRANSPOSES = auto()  # A small `t` does.
    ANY_NORM = auto()  # A plain norm need not be Euclidean.
    EUCLIDEAN = auto()  # The prose says that it is.
    BREGMAN = auto()  # A projection need not be Euclidean.
    OWN_DIVERGENCES = auto()  # It defines one in an unusual way.
    ARGUMENTS_NAME_LAWS = auto()  # `p(x)` and `p(y)` are the marginals of `p(x, y)`.


class Rank(Enum):
    NUMBER = auto()
    VECTOR = auto()
    ROW = auto()  # A transposed vector.
    MATRIX = auto()
    ARRAY = auto()  # A vector or a matrix.


class Usage(Flag):
    NONE = 0
    ALONE = auto()  # With no argument and no letter above. Of a set: its members are labels.
    APPLIED = auto()
    RAISED = auto()  # Its superscripts are indices.
    DEFINED = auto()  # A formula starts with `f(x) =`.
    NUMBER = auto()  # Somewhere it is one, whatever its shape elsewhere.
    EVENT = auto()
    LAW = auto()  # Its coordinates are probabilities.
    INDEX = auto()  # A subscript, an end of a sum, or a set that is summed over.
    PART = auto()  # Of a set: something lies outside it.
    RANDOM = auto()
    FIXED = auto()  # It stands outside every expectation of a formula that has some.


@dataclass(frozen=True)
class Gloss:
    """What is known of one name of a document."""

    latex: str  # With a `#` for each argument.
    is_opaque: bool = False  # The text ties its value in ways that were not read.
    is_random: bool = False
    is_integer: bool = False
    is_a_law: bool = False  # Of a vector whose coordinates are probabilities.
    is_approached: bool = False  # Of the point of a supremum, which may not exist.
    may_be_random: bool = False  # Unless a claim has it outside its expectations.
    assumption: str = ""  # What its reading takes for granted.
    hidden: tuple[str, ...] = ()  # The letters that it depends on, apart from its arguments.
    facts: Lambda | None = None  # What holds at any arguments.
    chances: Lambda | None = None  # Of a random choice: the sum of those of its values.
    dimension: Term | None = None
    derivative_of: str = ""
    # The ranges of some arguments, by position, and whether even a free letter is within them.
    ranges: tuple[tuple[int, Ends, bool], ...] = ()
    variables: tuple[str, ...] = ()  # Those whose joint law or entropy it is.
    unit: Term | None = None  # The base of an entropy's logarithms.


Glossary: TypeAlias = Mapping[str, Gloss]


@dataclass
class Notation:
    in_document: bool = False  # Then all that has indices is a function, and the rest is opaque.
    standard: Container[str] = (*CONSTANTS, *FUNCTION_SYMBOLS)  # Those with their usual meaning.
    log_bases: Sequence[Term | None] = (EULER,)  # What that of `\log` may be. None is unknown.
    uses: dict[str, Usage] = field(default_factory=dict)
    shapes: dict[str, Rank] = field(default_factory=dict)
    declared: dict[str, Rank] = field(default_factory=dict)  # No use overrides these.
    rectangular: set[str] = field(default_factory=set)
    habits: set[Habit] = field(default_factory=set)
    ranges: SumRanges = field(default_factory=SumRanges)
    letters: dict[str, list[set[str]]] = field(default_factory=dict)  # Seen in each argument.
    sources: dict[str, set[str]] = field(default_factory=dict)  # What equations give each from.
    entries: dict[str, Gloss] = field(default_factory=dict)
    # Only in a claim: the letters declared with `~`, and the names of those that have indices.
    variables: Collection[str] = ()
    tables: dict[str, str] = field(default_factory=dict)

    def has(self, name: str, use: Usage) -> bool:
        return use in self.uses.get(name, Usage.NONE)

    def note(self, name: str, use: Usage) -> None:
        self.uses[name] = self.uses.get(name, Usage.NONE) | use

    def shape(self, name: str) -> Rank | None:
        shape = self.declared.get(name) or self.shapes.get(name)
        return Rank.NUMBER if shape and name in COUNTERS else shape

    def entry(self, name: str) -> Gloss:
        if name not in self.entries:
            self.entries[name] = Gloss(names.as_latex(name))
        return self.entries[name]

    def amend(self, name: str, **changes: Any) -> None:
        self.entries[name] = replace(self.entry(name), **changes)

    def describe(self, term: Term, facts: Callable[..., Term], **changes: Any) -> None:
        """Record what holds of a function: `facts` takes its value and its arguments."""
        name, free = name_of(term), parameters(len(arguments_of(term)))
        self.amend(name, facts=Lambda(free, facts(applied(name, free), *free)), **changes)

    def describe_size(self, size: Term, written: str) -> None:
        self.describe(
            size,
            lambda value, *_: value >= int(is_a_space(size)),
            latex=f"|{names.layout(name_of(size))}|",
            is_integer=True,
            is_opaque=not is_a_space(size),
            assumption=f"${written}$ is finite",
        )

    def space(self, letter: str) -> Ends:
        r"""The members of `\mathcal{X}`, for the letter `x`."""
        written = r"\mathcal " + (letter.upper() if len(letter) == 1 else letter)
        if (size := Symbol("size:" + written)).name not in self.entries:
            self.describe_size(size, written)
        return ONE, size

    def range_of(self, slots: Sequence[TableSlot], letter: str = "") -> Ends:
        letter = self.ranges.letter_of(slots) or letter or "x"
        return self.ranges.usual(slots, letter) or self.space(letter)

    def describe_law(self, slot: TableSlot, letter: str = "") -> None:
        free, ends = parameters(names.layout(slot.name).count("#")), self.range_of([slot], letter)
        index = fresh("i", all_of(ends).names)
        each = applied(slot.name, [*free[: slot.position - 1], index, *free[slot.position :]])
        facts = call("forall", each >= 0, index, *ends) & equal(call("sum", each, index, *ends), 1)
        self.ranges.laws.add(slot)
        self.declared[slot.name] = Rank.NUMBER
        self.amend(slot.name, facts=Lambda(free, facts))

    def glossary(self, terms: Iterable[Term]) -> dict[str, Gloss]:
        """The entries of the names in these terms, and of the names in those entries."""
        found: dict[str, Gloss] = {}
        waiting = list(terms)
        while waiting:
            for name in all_names([waiting.pop()]) - found.keys():
                entry = self.entry(name)
                if not entry.is_random and self.is_random(name):
                    entry = replace(entry, is_random=True)
                if self.has(names.base(name).removesuffix("_best"), Usage.LAW):
                    entry = replace(entry, is_a_law=True)
                found[name] = entry
                waiting += (x.body for x in (entry.facts, entry.chances) if x)
                waiting += (end for _, ends, _ in entry.ranges for end in ends)
        return dict(sorted(found.items()))

    def is_random(self, name: str) -> bool:
        return self.has(name, Usage.RANDOM) or self.entry(name).is_random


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
