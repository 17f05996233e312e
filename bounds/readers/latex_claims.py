"""Reads the LaTeX strings of one claim, which share their tables and their sorts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from bounds.language.claims import Claim
from bounds.language.elaboration import SETS
from bounds.readers import names
from bounds.readers.coordinates import Coordinates, has_matrices
from bounds.readers.cursor import Items
from bounds.readers.entries import all_names, arguments_of, name_of
from bounds.readers.formulas import failing_as_unreadable, unsorted_readings
from bounds.readers.groups import grouped
from bounds.readers.inference import bold_shapes, inferred
from bounds.readers.notation import Notation, Rank, Usage
from bounds.readers.sorting import with_sorts
from bounds.readers.tokens import tokenize
from bounds.terms import TRUE, Apply, Sort, Symbol, Term, all_of, call, equal, heads, is_a, symbols
from bounds.terms.errors import Unreadable

_SHAPES = {Sort.VECTOR: Rank.VECTOR, Sort.MATRIX: Rank.MATRIX}
_SORTS = {Rank.ARRAY: Sort.MATRIX} | {shape: sort for sort, shape in _SHAPES.items()}


def read_formula(source: str, declared: Sequence[Term] = ()) -> list[Term]:
    """One expression, or each statement of a list such as `a, b > 0`, after some givens."""
    return read_latex([list(declared), source])[-1]


def read_latex(sources: Sequence[str | list[Term]]) -> list[list[Term]]:
    """The statements of each source. The declarations that they imply come before them all."""
    notation = Notation(tables=_tables(sources))
    read = _read(sources, notation)
    written = _written(read, sources)
    notation.shapes = inferred(written, bold_shapes(all_of(written).names) | notation.declared)
    with failing_as_unreadable():
        read = [
            with_sorts(terms, notation) if isinstance(source, str) else terms
            for terms, source in zip(read, sources, strict=True)
        ]
    formulas = [x for terms in read for x in terms]
    sizes = {x for entry in notation.entries.values() if (x := entry.dimension) is not None}
    if notation.rectangular or len(sizes) > 1:
        raise Unreadable("all vectors and matrices of a claim have one dimension")
    used = sorted(symbols(all_of(formulas)), key=lambda x: (x.name, x.arity))
    arrays = {
        x.name: Symbol(x.name, _SORTS[shape], arity=x.arity)
        for x in used
        if (shape := notation.shape(x.name)) in _SORTS
    }
    if any(notation.tables.get(name, name) != name for name in arrays):
        return _in_coordinates(read, list(sizes))
    # A definition gives its name a sort, and would be an equation after a declaration.
    settled = {name for x in formulas if _home(x) is not None for name in x.names}
    settled |= Claim(tuple(x for terms in read[:-1] for x in terms), TRUE).definitions.keys()
    implied: list[Term] = [
        call("in", x, Apply("Vectors" if x.sort == Sort.VECTOR else "Matrices"))
        for name, x in arrays.items()
        if name not in settled
    ]
    for size in sizes:
        if arrays and size.names <= all_of(formulas).names:
            array = next(iter(arrays.values()))
            measured = array(*[1] * array.arity) if array.arity else array
            implied.append(equal(size, call("dim", measured)))
    return [implied, *read]


def _written(read: list[list[Term]], sources: Sequence[str | list[Term]]) -> list[Term]:
    pairs = zip(read, sources, strict=True)
    return [term for terms, source in pairs if isinstance(source, str) for term in terms]


def _in_coordinates(read: list[list[Term]], sizes: list[Term]) -> list[list[Term]]:
    """Each vector becomes a table, if the claim has both a vector `x` and its `x_i`."""
    whole = all_of(x for terms in read for x in terms)
    if not sizes or has_matrices(whole) or "apply" in heads(whole):
        raise Unreadable(
            r"coordinates need a dimension, as in x \in \mathbb{R}^d, and no matrices or functions"
        )

    def entry(vector: Term, at: Sequence[Term]) -> Term:
        indices = (*arguments_of(vector), *at)
        return Symbol(name_of(vector) + "_", arity=len(indices))(*indices)

    coordinates = Coordinates(entry, sizes[0], frozenset(all_names([whole])))
    with failing_as_unreadable():
        read = [[coordinates.written_out(x) for x in terms if _home(x) is None] for terms in read]
    return [[call("integer", sizes[0]), sizes[0] >= 1], *read]


def _home(given: Term) -> Sort | None:
    match given:
        case Apply("in", (Symbol(), Apply(home))):
            return SETS[home]
    return None


def _tables(sources: Sequence[str | list[Term]]) -> dict[str, str]:
    """The letters with a bound index as a subscript. If there are any, those with several too."""
    plain = [x for source in sources if not isinstance(source, str) for x in source]
    tables = {x.name: x.name for x in symbols(all_of(plain)) if x.arity}
    notation = Notation(tables=tables)
    read = _written(_read(sources, notation, is_lenient=True), sources)
    read += [x for x in plain if not _declares(x)]
    free = {x.name for x in symbols(all_of(read)) if not x.arity}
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
    return is_a(given, "in", "integer")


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
                notation.note(name, Usage.APPLIED if is_a_function else Usage.ALONE)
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
