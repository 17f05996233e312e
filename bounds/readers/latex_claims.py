"""Reads the LaTeX strings of one claim, which share their tables and their sorts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from bounds.language.claims import Claim
from bounds.language.elaboration import SETS
from bounds.readers import names
from bounds.readers.cursor import Items
from bounds.readers.formulas import failing_as_unreadable, unsorted_readings
from bounds.readers.groups import grouped
from bounds.readers.notation import Notation, Shape, Use
from bounds.readers.sorting import inferred, with_sorts
from bounds.readers.tokens import tokenize
from bounds.terms import (
    TRUE,
    Apply,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    equal,
    symbols,
)
from bounds.terms.errors import Unreadable

_SHAPES = {Sort.VECTOR: Shape.VECTOR, Sort.MATRIX: Shape.MATRIX}
_HOMES = {Sort.VECTOR: "Vectors", Sort.MATRIX: "Matrices"}


def read_formula(source: str, declared: Sequence[Term] = ()) -> list[Term]:
    """One expression, or each statement of a list such as `a, b > 0`, after some givens."""
    return read_latex([list(declared), source])[-1]


def read_latex(sources: Sequence[str | list[Term]]) -> list[list[Term]]:
    """The statements of each source. The declarations that they imply come before them all."""
    tables = _tables(sources)
    notation = Notation(tables=tables)
    read = _read(sources, notation)
    written = [
        x
        for terms, source in zip(read, sources, strict=True)
        for x in terms
        if isinstance(source, str)
    ]
    stated = {x.args[0].names for terms in read for x in terms if _home(x) is not None}
    notation.shapes = inferred(written, notation.declared | _bold(written))
    with failing_as_unreadable():
        read = [
            with_sorts(terms, notation) if isinstance(source, str) else terms
            for terms, source in zip(read, sources, strict=True)
        ]
    whole = all_of(x for terms in read for x in terms)
    used = {
        symbol.name: symbol
        for symbol in sorted(symbols(whole), key=lambda x: (x.name, x.sort in _HOMES))
    }
    for name, shape in notation.declared.items():
        if name in used and used[name].sort not in _HOMES:  # Only plain strings have it.
            used[name] = Symbol(
                name, Sort.VECTOR if shape is Shape.VECTOR else Sort.MATRIX, arity=used[name].arity
            )
    arrays = [symbol for symbol in used.values() if symbol.sort in _HOMES]
    defined = _defined(read[:-1])
    homes = [
        call("in", x, Apply(_HOMES[x.sort]))
        for x in arrays
        if x.names not in stated and x.name not in defined
    ]
    return [[*homes, *_dimension(arrays, whole, notation)], *read]


def _bold(terms: list[Term]) -> dict[str, Shape]:
    bold = (name for term in terms for name in term.names if names.is_a_vector(name))
    return {name: Shape.ARRAY if names.is_capital(name) else Shape.VECTOR for name in bold}


def _home(given: Term) -> Sort | None:
    match given:
        case Apply("in", (Symbol(), Apply(home))):
            return SETS[home]
    return None


def _defined(givens: list[list[Term]]) -> set[str]:
    """A definition gives its name a sort, and would be an equation after a declaration."""
    return set(Claim(tuple(x for terms in givens for x in terms), TRUE).definitions)


def _dimension(arrays: list[Symbol], whole: Term, notation: Notation) -> list[Term]:
    sizes = {x for entry in notation.entries.values() if (x := entry.dimension) is not None}
    if notation.rectangular or len(sizes) > 1:
        raise Unreadable("all vectors and matrices of a claim have one dimension")
    for array in arrays:
        if notation.tables.get(array.name, array.name) != array.name and not array.arity:
            raise Unreadable(f"the claim language has no coordinates of the vector `{array}`")
    measured = [array(*[1] * array.arity) if array.arity else array for array in arrays[:1]]
    used = (size for size in sizes if size.names <= whole.names)
    return [equal(size, call("dim", array)) for size in used for array in measured]


def _tables(sources: Sequence[str | list[Term]]) -> dict[str, str]:
    """The letters with a bound index as a subscript. If there are any, those with several too."""
    plain = [x for source in sources if not isinstance(source, str) for x in source]
    tables = {x.name: x.name for x in symbols(all_of(plain)) if x.arity}
    notation = Notation(tables=tables)
    read = [x for terms in _read(sources, notation, is_lenient=True) for x in terms]
    free = {x.name for x in symbols(all_of(x for x in read if not _declares(x))) if not x.arity}
    endings = defaultdict(set)
    for name in free:
        letter, _, ending = name.partition("_")
        if re.fullmatch(r"([ijklmnstT]|\d)(_(plus|minus)_\d)?", ending):
            endings[letter].add(ending)
    if tables.keys() - set(notation.variables):
        is_indexed = (
            x for x, found in endings.items() if len(found) > 1 and not all(map(str.isdigit, found))
        )
        tables |= {letter: letter for letter in is_indexed}
    return {x: x + "_" * (x in free and x not in notation.variables) for x in tables}


def _declares(given: Term) -> bool:
    return isinstance(given, Apply) and given.head in ("in", "integer")


def _items(source: str, words: set[str]) -> Items:
    if "%" in source.replace(r"\%", ""):
        raise Unreadable("`%` starts a comment in LaTeX", source, source.index("%"))
    items = grouped(tokenize(source.strip().strip("$")), words=words)
    return [item for item in items if item.text not in ("&", "\\\\")]


def _read(
    sources: Sequence[str | list[Term]], notation: Notation, *, is_lenient: bool = False
) -> list[list[Term]]:
    """A name in an earlier given is no function, unless that declares it one."""
    read: list[list[Term]] = []
    for source in sources:
        earlier = [x for terms in read for x in terms]
        notation.variables = Claim(tuple(earlier), TRUE).variables
        terms = [] if isinstance(source, str) else source
        if isinstance(source, str):
            with suppress(*[Unreadable] * is_lenient):
                first, *others = unsorted_readings(
                    _items(source, {*all_of(earlier).names}), notation
                )
                terms = first if is_lenient else _only(first, others)
        for term in terms:
            is_a_function = isinstance(term, Apply) and term.args[1:] == (Apply("Functions"),)
            for name in term.names:
                notation.note(name, Use.APPLIED if is_a_function else Use.ALONE)
            if (sort := _home(term)) is not None:
                notation.declared |= dict.fromkeys(term.names, _SHAPES[sort])
        read.append(terms)
    return read


def _only(first: list[Term], others: list[list[Term]]) -> list[Term]:
    if others:
        raise Unreadable(f"ambiguous: either {_shown(first)} or {_shown(others[0])}; add brackets")
    for name in sorted(all_of(first).names):
        if names.layout(name):
            raise Unreadable(f"the claim language has no value for `{names.layout(name)}`")
    return first


def _shown(reading: list[Term]) -> str:
    text = ", ".join(str(with_sorts([term], Notation())[0]) for term in reading)
    return f"`{text.replace('Term:', '')}`"
