"""Sets out the values of a finite tree as a table, with a row for each outcome."""

from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

from bounds.results import PROBABILITY
from bounds.terms import Term, children


class TreeTable(NamedTuple):
    fixed: dict[str, Term]  # The same at every outcome.
    columns: list[str]  # The random terms, if there are several outcomes.
    rows: list[tuple[Term, ...]]  # A probability, and then a value for each column.


def listing(values: Mapping[str, Term]) -> TreeTable:
    fixed = {name: values[name] for name in takewhile(lambda x: x != PROBABILITY, values)}
    names = [name for name in values if name not in fixed]
    rows = zip(*(children(values[name]) for name in names), strict=True)
    return TreeTable(fixed, names[1:], list(rows))


def as_text(found: TreeTable) -> list[str]:
    rows = [["probability", *found.columns], *([*map(str, row)] for row in found.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows] if found.rows else []
