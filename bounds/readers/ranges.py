r"""What a sum ranges over when it does not say, as `\sum_i` and `\mathbb{E}_{i \sim p}` do not.

The arguments that share an index in such a sum share a range: that of the text's other sums over
them, or else over the same letter.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from bounds.readers import names
from bounds.readers.entries import name_of
from bounds.terms import ENTRIES, Apply, Symbol, Term, subterms

Ends: TypeAlias = tuple[Term, Term]


class TableSlot(NamedTuple):
    """An argument of a table, or with position 0 a letter as an index."""

    name: str
    position: int = 0
    is_a_time: bool = False  # `x_t` may be an iterate where `x_i` is a coordinate.


def slots_of(index: Symbol, term: Term) -> list[TableSlot]:
    values = (x for x in subterms(term) if isinstance(x, Apply) and x.head in ENTRIES)
    is_a_time = names.stem(index.name) in ("t", "tau")
    return [
        TableSlot(name_of(x), at, is_a_time)
        for x in values
        for at, y in enumerate(x.args)
        if y == index
    ]


def is_a_space(size: Term) -> bool:
    r"""Whether it counts a set such as `\mathcal{X}`, of which other sets are parts."""
    return name_of(size).startswith((r"size:\mathcal", r"size:\mathscr", r"size:\Omega")) and not (
        {"_", "^", "("} & set(name_of(size))
    )


class SumRanges:
    def __init__(self) -> None:
        self.stated: dict[TableSlot, set[Ends]] = {}  # In this section.
        self.earlier: dict[TableSlot, set[Ends]] = {}
        self.groups: dict[TableSlot, set[TableSlot]] = {}
        self.letters: dict[TableSlot, Counter[str]] = {}
        self.is_open = True  # Until the section has been surveyed.
        self.closed: set[TableSlot] = set()  # Only a member of the range can stand in these.
        self.laws: set[TableSlot] = set()  # The values add up to 1 along these.

    def begin_section(self) -> None:
        self.earlier |= self.stated
        self.is_open, self.closed = True, set()
        self.stated, self.groups, self.letters, self.laws = {}, {}, {}, set()

    def record(self, slots: Iterable[TableSlot], ends: Ends) -> None:
        for slot in slots if self.is_open else ():
            self.stated.setdefault(slot, set()).add(ends)

    def link(self, slots: Sequence[TableSlot], letter: str) -> None:
        if not self.is_open:  # Or a sum's range would depend on what was read before it.
            return
        group = self.group(slots)
        self.groups |= dict.fromkeys(group, group)
        for slot in slots if letter else ():
            self.letters.setdefault(slot, Counter())[letter] += 1

    def group(self, slots: Sequence[TableSlot]) -> set[TableSlot]:
        return set(slots).union(*(self.groups.get(slot, ()) for slot in slots))

    def letter_of(self, slots: Sequence[TableSlot]) -> str:
        """The one that most often stands for these arguments."""
        seen = sum((self.letters.get(x, Counter()) for x in self.group(slots)), Counter[str]())
        return max(sorted(seen), key=seen.__getitem__, default="")

    def usual(self, slots: Sequence[TableSlot], letter: str = "") -> Ends | None:
        """That of the text's sums over these arguments, if they agree."""
        for record in (self.stated, self.earlier):
            for among in (self.group(slots), slots, [TableSlot(letter)]):
                seen = {ends for slot in among for ends in record.get(slot, ())}
                counted = {ends for ends in seen if not name_of(ends[1]).startswith("size:")}
                found = counted or {ends for ends in seen if is_a_space(ends[1])} or seen
                if len(found) == 1:
                    return found.pop()
            if any(slot in record for slot in slots):
                break
        return None
