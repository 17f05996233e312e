"""Learns a text's notation from its formulas: which names are functions, arrays or random."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from bounds.readers import names
from bounds.readers.cursor import Items, split, texts
from bounds.readers.divergences import UNUSUAL_DIVERGENCE
from bounds.readers.entries import all_names, name_of
from bounds.readers.formulas import Statements, failing_as_unreadable
from bounds.readers.groups import latex
from bounds.readers.inference import ARRAYS, bold_shapes, inferred
from bounds.readers.notation import COUNTERS, Forks, Habit, Notation, Rank, Usage
from bounds.readers.randomness import note_randomness
from bounds.readers.ranges import TableSlot, is_a_space
from bounds.readers.sorting import elaborated
from bounds.readers.symbols import RELATIONS
from bounds.terms import ONE, Apply, Binder, Term, all_of, conjuncts, subterms
from bounds.terms.errors import Unreadable

_SHAPES = {
    "number": Rank.NUMBER,
    "integer": Rank.NUMBER,
    "vector": Rank.VECTOR,
    "matrix": Rank.MATRIX,
    "positive definite": Rank.MATRIX,
    "symmetric": Rank.MATRIX,
}
_USES = {
    "function": Usage.APPLIED, "random": Usage.RANDOM,  "event": Usage.EVENT,
    "distribution": Usage.LAW,
}  # fmt: skip
_HABITS = {"euclidean": Habit.EUCLIDEAN, "norm": Habit.ANY_NORM, "bregman": Habit.BREGMAN}
_DEFINED = re.compile(r"\\?([A-Za-z]+) \( \\?[A-Za-z]+ \) :?= (?![Oo] \()")
_ITERATE = re.compile(  # `x^{t+1} = ...`, `\hat y^{t+1}` or `x^0`
    r"(?:^(?=.{,25}\} =)|\\(?:hat|bar|tilde) |(?=\\theta)|(?<![\w\\])(?=\S+ \^ 0))"
    r"\\?([uvwxyz]|theta|beta|lambda|pi) \^ (?:\{ [tk] \+ 1 \}|0)"
)
_JOINT_LAW = re.compile(r"\b[pP] \( [xyz] (?:,|\||\\mid) [xyz] \)")
_APPLIED = re.compile(r"(?<![_^] )(?<![A-Za-z])([A-Za-z]+) \( \\?[A-Za-z]+ \)(?! \^)")  # `f(x)`
_GRAM = re.compile(
    r"((?:\\(?:mathbf|vec) \S+|\b[A-Z])(?: _ \S+)?) (?:(?:\^ )?' \1 |\1 (?:\^ )?')"
)  # `X'X`
_SMALL_T = re.compile(
    r"(?<!\S)(\S+(?: _ \S+)?) (?:\1 \^ t\b|\^ t \\?[A-Z].{,20} \1(?! \^))"
)  # `x x^t`
_CONDITIONAL_LAW = re.compile(r"(?:[pPq]|pi|mu|rho)(?:_\w+)?:([^(]*\(#)\|")  # `\pi(a | s)`
_RANKS = (Rank.NUMBER, Rank.ARRAY, Rank.MATRIX, Rank.VECTOR)  # A later one overrides.
_SIGNS = {
    Habit.PRIMES_TRANSPOSE: _GRAM,
    Habit.T_TRANSPOSES: _SMALL_T,
    Habit.ARGUMENTS_NAME_LAWS: _JOINT_LAW,
    Habit.OWN_DIVERGENCES: UNUSUAL_DIVERGENCE,
}


def _first_reading(items: Items, notation: Notation) -> list[Term]:
    """Of the whole formula, or else of those of its sides that can be read."""
    with suppress(Unreadable), failing_as_unreadable():
        return Statements(notation, Forks([]), items).statements(items)
    sides, signs = split(items, RELATIONS)
    return [term for side in sides if signs for term in _first_reading(side, notation)]


def _declare(items: Items, word: str, notation: Notation) -> None:
    """Take in what prose says of the names in a list such as `A, B`, or of a relation's subject."""
    if word in _HABITS:
        notation.habits.add(_HABITS[word])
        return
    for piece in split(split(items, RELATIONS | {":"})[0][0], (",",))[0]:
        for name in filter(None, map(name_of, _first_reading(piece, notation))):
            if word in _SHAPES:
                notation.declared[name] = _SHAPES[word]
            if word in _USES:
                notation.note(names.base(name) if word == "distribution" else name, _USES[word])
            if word == "integer":
                notation.amend(name, is_integer=True)


def survey(
    formulas: Iterable[Items], notation: Notation, described: Sequence[tuple[Items, str]] = ()
) -> None:
    """Take in a section's formulas, and its words for some. They override what came before."""
    uses, letters = notation.uses, notation.letters
    shapes = {x: y for x, y in (notation.shapes | notation.declared).items() if x[:5] != "Term:"}
    _begin_section(notation, shapes)
    distinct = {latex(items): items for items in formulas if len(items) > 1}
    _note_habits(distinct, notation)
    for subject, word in described:
        _declare(subject, word, notation)
    # A law comes last, when the others have shown how its values are written.
    in_turn = sorted(distinct.values(), key=lambda items: (r"\sim" in texts(items), len(items)))
    read = [_first_reading(items, notation) for items in in_turn]
    notation.shapes = shapes | _shapes_in(read, notation)
    terms = [link for terms in read for term in terms for link in conjuncts(term)]
    for term in terms:
        _note_indices(term, notation)
        match term:
            case Apply("=", (left, right)) if name_of(left):
                notation.sources.setdefault(name_of(left), set()).update(right.names)
    note_randomness(terms, notation)
    _settle_ranges(notation)
    for name, use in uses.items():
        is_still_random = Usage.RANDOM in use and not notation.has(name, Usage.FIXED)
        notation.uses.setdefault(name, use & ~Usage.LAW)
        notation.note(name, Usage.RANDOM if is_still_random else Usage.NONE)
    notation.letters = letters | notation.letters


def _begin_section(notation: Notation, shapes: dict[str, Rank]) -> None:
    for slot in notation.ranges.laws:
        notation.amend(slot.name, facts=None)
    for name, gloss in list(notation.entries.items()):
        is_of_a_letter = bool(gloss.assumption) and not names.layout(name)
        if gloss.chances and name in COUNTERS:
            notation.amend(name, chances=None)
        if gloss.ranges or gloss.may_be_random or is_of_a_letter:
            assumption = "" if is_of_a_letter else gloss.assumption
            notation.amend(name, ranges=(), may_be_random=False, assumption=assumption)
    notation.ranges.begin_section()
    notation.uses, notation.letters = {}, {}
    notation.habits -= {Habit.ANY_NORM, Habit.EUCLIDEAN, Habit.T_TRANSPOSES}
    notation.shapes = {name: shape for name, shape in shapes.items() if shape in ARRAYS}
    notation.declared = {x: y for x, y in notation.declared.items() if notation.entry(x).is_opaque}


def _note_habits(formulas: Collection[str], notation: Notation) -> None:
    notation.habits.update(x for x, sign in _SIGNS.items() if any(map(sign.search, formulas)))
    for written in formulas:
        for letter in _APPLIED.findall(written):
            notation.note(letter, Usage.APPLIED)
        for letter in _ITERATE.findall(written) if "^" in written else ():
            notation.note(letter, Usage.RAISED)
        if found := _DEFINED.match(written):
            notation.note(found[1], Usage.DEFINED)


def _settle_ranges(notation: Notation) -> None:
    """Now that all sums are seen, give each law its range, and each table those of its indices."""
    ranges = notation.ranges
    ranges.is_open = False
    for name, letters in notation.letters.items():
        if notation.has(names.base(name), Usage.LAW) and notation.shape(name) not in ARRAYS:
            outcomes = [at for at, seen in enumerate(letters, 1) if seen & set("aijkxy")]
            ranges.laws.update(TableSlot(name, at) for at in outcomes if len(outcomes) == 1)
        if found := _CONDITIONAL_LAW.match(name):
            slot = TableSlot(name, found[1].count("#"))
            spaces = map(notation.space, {*map(names.stem, letters[slot.position - 1])} & {*"asxy"})
            if slot in (*ranges.stated, *ranges.groups) and notation.range_of([slot]) in spaces:
                ranges.laws.add(slot)
    for slot in sorted(ranges.laws):
        notation.describe_law(slot)
    of_laws = ranges.group([*ranges.laws])
    for slot in sorted(of_laws.union(ranges.stated)):
        ends = notation.range_of([slot]) if slot in of_laws else ranges.usual([slot])
        if slot.position and not slot.is_a_time and ends and ends[0] == ONE:
            known = [x for x in notation.entry(slot.name).ranges if x[0] != slot.position]
            is_closed = slot in of_laws or slot in ranges.closed or is_a_space(ends[1])
            notation.amend(slot.name, ranges=(*known, (slot.position, ends, is_closed)))


def _shapes_in(formulas: list[list[Term]], notation: Notation) -> dict[str, Rank]:
    """Each formula speaks first for itself. Then vectors and matrices spread to the other names."""
    found: dict[str, Rank] = {}
    for terms in formulas:
        for name, shape in _evidence(terms, notation.declared, notation).items():
            found[name] = max(shape, found.get(name, shape), key=_RANKS.index)
            notation.note(name, Usage.NUMBER if shape is Rank.NUMBER else Usage.NONE)
    named = [(terms, all_of(terms).names) for terms in formulas]  # A bound letter may be reused.
    for terms, own in named * 2:
        known = {x: rank for x in own if (rank := notation.declared.get(x) or found.get(x))}
        is_open = len(known) < len(own) or Rank.ARRAY in known.values()
        if is_open and any(shape in ARRAYS for shape in known.values()):
            found |= {x: y for x, y in _evidence(terms, known, notation).items() if x in own}
    return found


def _evidence(terms: list[Term], known: dict[str, Rank], notation: Notation) -> dict[str, Rank]:
    """A formula that is ill sorted shows nothing."""
    own = all_names(terms)
    shapes = inferred(terms, bold_shapes(own) | {x: known[x] for x in own & known.keys()})
    try:
        if any(shape in ARRAYS for shape in shapes.values()):
            with failing_as_unreadable():
                elaborated(terms, shapes, notation)
    except Unreadable:
        return {}
    return {name: shape for name, shape in shapes.items() if not name.startswith("Term:")}


def _note_indices(term: Term, notation: Notation) -> None:
    for part in subterms(term):
        if isinstance(part, Binder) and part.limits and part.head != "integral":
            for name in (part.index.name, *all_of(part.limits).names):
                notation.note(name, Usage.INDEX)
