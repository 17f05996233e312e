"""Learns a text's notation from its formulas: which names are functions, arrays or random."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from bounds.language.claims import AVERAGES
from bounds.readers import names
from bounds.readers.cursor import Items, split
from bounds.readers.expressions import name_of
from bounds.readers.formulas import Statements, failing_as_unreadable
from bounds.readers.groups import latex
from bounds.readers.notation import PRIMES_TRANSPOSE, Forks, Notation, Shape, Use
from bounds.readers.sorting import ARRAYS, all_names, bold_shapes, elaborated, inferred
from bounds.readers.symbols import RELATIONS
from bounds.terms import Apply, Binder, Symbol, Term, all_of, children, conjuncts, heads, subterms
from bounds.terms.errors import Unreadable

_AVERAGES = AVERAGES | {"E|"}
_SHAPES = {
    "number": Shape.NUMBER,
    "integer": Shape.NUMBER,
    "vector": Shape.VECTOR,
    "matrix": Shape.MATRIX,
    "positive definite": Shape.MATRIX,
}
_USES = {"function": Use.APPLIED, "random": Use.RANDOM, "fixed": Use.FIXED, "event": Use.EVENT}
_APPLIED = re.compile(r"(?<![_^] )(?<![A-Za-z])([A-Za-z]+) \( \\?[A-Za-z]+ \)(?! \^)")  # `f(x)`
_GRAM = re.compile(
    r"((?:\\(?:mathbf|vec) \S+|\b[A-Z])(?: _ \S+)?) (?:(?:\^ )?' \1 |\1 (?:\^ )?')"
)  # `X'X`
_PARAMETERS = frozenset("alpha beta gamma delta Delta eta lambda mu sigma theta".split())  # noqa: SIM905
_RANKS = (Shape.NUMBER, Shape.ARRAY, Shape.MATRIX, Shape.VECTOR)  # A later one overrides.


def _first_reading(items: Items, notation: Notation) -> list[Term]:
    """Of the whole formula, or else of those of its sides that can be read."""
    with suppress(Unreadable), failing_as_unreadable():
        return Statements(notation, Forks([]), items).statements(items)
    sides, signs = split(items, RELATIONS)
    return [term for side in sides if signs for term in _first_reading(side, notation)]


def declare(items: Items, word: str, notation: Notation) -> None:
    """Take in what prose says of the names in a list such as `A, B`, or of a relation's subject."""
    for piece in split(split(items, RELATIONS | {":"})[0][0], (",",))[0]:
        for name in filter(None, map(name_of, _first_reading(piece, notation))):
            if word in _SHAPES:
                notation.declared[name] = _SHAPES[word]
            if word in _USES:
                notation.note(name, _USES[word])
            if word == "fixed":
                notation.uses[name] &= ~Use.RANDOM
            if word == "integer":
                notation.entries[name] = replace(notation.entry(name), is_integer=True)


def survey(formulas: Iterable[Items], notation: Notation) -> None:
    """Take in the formulas of a section. What they show overrides what earlier ones did."""
    uses, ranges = notation.uses, notation.ranges
    for name in (name for name, use in uses.items() if Use.LAW in use):
        notation.entries[name] = replace(notation.entry(name), facts=None)
    letters = notation.letters
    notation.uses, notation.ranges, notation.letters = {}, {}, {}
    kept = {x: shape for x, shape in notation.declared.items() if notation.entry(x).is_opaque}
    shapes = notation.shapes | notation.declared
    notation.shapes = {name: shape for name, shape in shapes.items() if shape in ARRAYS}
    notation.declared = kept
    distinct = {latex(items): items for items in formulas if len(items) > 1}
    if PRIMES_TRANSPOSE in uses or any(map(_GRAM.search, distinct)):
        notation.note(PRIMES_TRANSPOSE, Use.APPLIED)
    for letter in {x for written in distinct for x in _APPLIED.findall(written)}:
        notation.note(letter, Use.APPLIED)
    read = [_first_reading(items, notation) for items in sorted(distinct.values(), key=len)]
    notation.shapes = shapes | _shapes_in(read, notation)
    terms = [link for terms in read for term in terms for link in conjuncts(term)]
    for term in terms:
        _note_indices(term, notation)
    _note_randomness(terms, notation)
    for name, use in uses.items():
        is_still_random = Use.RANDOM in use and not notation.has(name, Use.FIXED)
        notation.uses.setdefault(name, use)
        notation.note(name, Use.RANDOM if is_still_random else Use.NONE)
    notation.ranges, notation.letters = ranges | notation.ranges, letters | notation.letters


def _shapes_in(formulas: list[list[Term]], notation: Notation) -> dict[str, Shape]:
    """Each formula speaks first for itself. Then vectors and matrices spread to the other names."""
    found: dict[str, Shape] = {}
    for terms in formulas:
        for name, shape in _evidence(terms, notation.declared, notation).items():
            found[name] = max(shape, found.get(name, shape), key=_RANKS.index)
            notation.note(name, Use.NUMBER if shape is Shape.NUMBER else Use.NONE)
    named = [(terms, all_names(terms)) for terms in formulas]
    for terms, own in named * 2:
        known = {x: shape for x in own if (shape := notation.declared.get(x) or found.get(x))}
        is_open = len(known) < len(own) or Shape.ARRAY in known.values()
        if is_open and any(shape in ARRAYS for shape in known.values()):
            found |= _evidence(terms, known, notation)
    return found


def _evidence(terms: list[Term], known: dict[str, Shape], notation: Notation) -> dict[str, Shape]:
    """A formula that is ill sorted shows nothing."""
    own = all_names(terms)
    shapes = inferred(terms, bold_shapes(own) | {x: known[x] for x in own & known.keys()})
    try:
        if any(shape in ARRAYS for shape in shapes.values()):
            with failing_as_unreadable():
                elaborated(terms, shapes, notation)
    except Unreadable:
        return {}
    return shapes


def _note_indices(term: Term, notation: Notation) -> None:
    for part in subterms(term):
        if isinstance(part, Binder) and part.limits and part.head != "integral":
            for name in (part.index.name, *all_of(part.limits).names):
                notation.note(name, Use.INDEX)


def _likelihood(name: str, notation: Notation) -> int:
    """How like a random variable a name looks. From 2 it is one, unless it is seen to be fixed."""
    letter, *marks = names.base(name).split("_")
    layout = names.layout(name)
    is_a_count = notation.has(name, Use.INDEX) and not layout
    if is_a_count or letter in ("size", "norm", "in", "weight") or name.startswith("H:H"):
        return 0
    if re.fullmatch("[UVWXYZ]|xi", letter) or {"hat", "tilde"} & set(marks):
        return 3
    if letter in _PARAMETERS or "star" in marks or layout.startswith("("):
        return 1
    return 2 if layout or "bar" in marks or re.fullmatch("[A-Z]", letter) else 1


def _outside_averages(term: Term) -> Iterator[str]:
    if isinstance(term, Symbol):
        yield term.name
    elif isinstance(term, Apply) and term.head not in _AVERAGES:
        for child in children(term):
            yield from _outside_averages(child)


def _note_randomness(terms: list[Term], notation: Notation) -> None:
    bodies: list[frozenset[str]] = []
    for term in terms:
        averages = [x for x in subterms(term) if isinstance(x, Apply) and x.head in _AVERAGES]
        bodies += [average.names for average in averages]
        if averages and "E|" not in heads(term):
            for name in _outside_averages(term):
                notation.note(name, Use.FIXED)
    for body in bodies:
        ranks = {name: _likelihood(name, notation) for name in body}
        chosen = [
            name
            for name, rank in ranks.items()
            if rank - notation.has(name, Use.FIXED) >= 2 or notation.has(name, Use.RANDOM)
        ]
        for name in chosen or [x for x, rank in ranks.items() if rank == max(ranks.values())]:
            notation.note(name, Use.RANDOM)
    equations = [x.args for x in terms if isinstance(x, Apply) and x.head == "="]
    for _ in range(3):  # What is defined by something random is random.
        for left, right in equations:
            is_random = any(notation.has(x, Use.RANDOM) for x in _outside_averages(right))
            if (name := name_of(left)) and is_random and not notation.has(name, Use.FIXED):
                notation.note(name, Use.RANDOM)
