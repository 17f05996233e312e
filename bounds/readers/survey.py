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
from bounds.readers.notation import Forks, Notation, Shape, Use
from bounds.readers.sorting import ARRAY_HEADS, ARRAYS, all_names, inferred
from bounds.readers.symbols import RELATIONS
from bounds.terms import Apply, Binder, Symbol, Term, children, conjuncts, heads, subterms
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
    notation.uses, notation.ranges = {}, {}
    kept = {x: shape for x, shape in notation.declared.items() if notation.entry(x).is_opaque}
    shapes = notation.shapes | notation.declared
    notation.shapes = {name: shape for name, shape in shapes.items() if shape in ARRAYS}
    notation.declared = kept
    distinct = {latex(items): items for items in formulas if len(items) > 1}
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
    notation.ranges = ranges | notation.ranges


def _shapes_in(formulas: list[list[Term]], notation: Notation) -> dict[str, Shape]:
    """Each formula speaks first for itself. Then vectors and matrices spread through the others."""
    found: dict[str, Shape] = {}
    named = [(terms, all_names(terms)) for terms in formulas if terms]
    for is_first in (True, False, False):
        known = notation.declared if is_first else found | notation.declared
        for terms, own in named:
            seed = {name: known[name] for name in own if name in known}
            has_arrays = any(shape in ARRAYS for shape in seed.values())
            if is_first or has_arrays or any(heads(term) & ARRAY_HEADS for term in terms):
                for name, shape in inferred(terms, seed).items():
                    found[name] = max(shape, found.get(name, shape), key=_RANKS.index)
    return found


def _note_indices(term: Term, notation: Notation) -> None:
    for part in subterms(term):
        if isinstance(part, Binder):
            for name in (part.index.name, *(x for limit in part.limits for x in limit.names)):
                notation.note(
                    name, Use.INDEX if part.limits and part.head != "integral" else Use.NONE
                )
        elif isinstance(part, Apply) and part.head == "apply":
            seen = notation.letters.setdefault(name_of(part), [set() for _ in part.args[1:]])
            for letters, argument in zip(seen, part.args[1:], strict=False):
                letters.update(argument.names if len(argument.names) == 1 else ())


def _likelihood(name: str, notation: Notation) -> int:
    """How like a random variable a name looks. From 2 it is one, unless it is seen to be fixed."""
    letter, *marks = names.base(name).split("_")
    if letter in ("size", "H") or notation.has(name, Use.INDEX) and not names.layout(name):
        return 0
    if re.fullmatch("[UVWXYZ]|xi", letter) or {"hat", "tilde"} & set(marks):
        return 3
    is_indexed = names.layout(name)[:1] in ("_", "^") or notation.entry(name).is_opaque
    return 2 if is_indexed or "bar" in marks or re.fullmatch("[A-Z]", letter) else 1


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
