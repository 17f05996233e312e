r"""Cuts a display into its chains of relations and the remarks beside them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from bounds.readers import symbols
from bounds.readers.cursor import Items, is_group, split, texts
from bounds.readers.documents import Formula
from bounds.readers.groups import flat
from bounds.readers.parts import has_relation
from bounds.readers.symbols import QUOTE, RELATIONS
from bounds.readers.tokens import Gap, Token

UNCLEAR = r"\dots?"  # Ends a side that the next row may or may not continue.
_OPERATORS = frozenset(("+", "-", "/", r"\cdot", r"\wedge", r"\vee"))
_JOINING = RELATIONS | _OPERATORS
_PADDING = ("&", r"\quad")
_STOPS = frozenset(",;.:")
_ELLIPSES = ([r"\dots"], [r"\vdots"])
_ARROWS = symbols.commands("implies iff impliedby Leftarrow Longleftarrow leftrightarrow")
_FORWARD = symbols.commands("implies iff")
IMPLICATION = "it is one side of an implication"
_AS_WORDS = {**symbols.QUANTIFIERS, r"\because": ("since",)}
_CONDITIONS = frozenset(
    ("for", "if", "where", "when", "whenever", "since", "because", "as", "with", "provided", "by")
) | {"using", "exists", "that", "t"}


@dataclass(eq=False)
class DisplayChain:
    """`a <= b < c`, on however many rows."""

    items: list[Token]
    remarks: list[str | Items] = field(default_factory=list)  # Words and formulas.
    caveat: str = ""  # Why it may not be asserted as it is read.
    implied_by: DisplayChain | None = None  # What stands before its arrow.


def chains(display: Formula) -> list[DisplayChain]:
    return chains_in(display.items, wraps="multline" in display.environment)


def chains_in(items: Items, *, wraps: bool = False) -> list[DisplayChain]:
    while len(items) == 1 and is_group(items[0], "{", r"\begin{array}"):
        inside = items[0].items
        items = [*(inside if items[0].text == "{" else inside[1:])]
    cutter = _Cutter(wraps=wraps)
    for row in split(items, ("\\\\",))[0]:
        cutter.add_row(row)
    if cutter.found:
        cutter.found[-1].remarks += cutter.waiting
    for chain in cutter.found:
        chain.items = _without_layout(chain.items)
        if texts(chain.items[-1:]) == [r"\cdot"]:  # A full stop, raised to the bar of a fraction.
            chain.items.pop()
    return [chain for chain in cutter.found if has_relation(chain.items)]


def _without_layout(items: Items) -> list[Token]:
    """Brackets may span rows."""
    return [
        item._replace(items=(*_without_layout(item.items),))
        if item.items and not item.text.startswith(r"\begin")
        else item
        for item in items
        if item.text not in (*_PADDING, "\\\\")
    ]


def _segments(row: Items) -> list[tuple[list[str], list[Token]]]:
    """The formulas of a row, each with the words and signs that part it from the one before."""
    found: list[tuple[list[str], list[Token]]] = [([], [])]
    for at, item in enumerate(row):
        words, formula = found[-1]
        breaks = _breaks(row, at, formula)
        if (
            breaks is None
            and item.gap == Gap.TYPESET
            and _is_a_quantifier(words, formula, row[at:])
        ):
            found.append(([","], [item]))
        elif breaks is None:
            formula.append(item)
        elif formula and breaks:
            found.append((breaks, []))
        else:
            words += breaks
    return found


def _is_a_quantifier(words: list[str], formula: Items, rest: Items) -> bool:
    r"""Whether `formula` is all of the range in `\forall x > 0 \; x < 2x`."""
    is_whole = has_relation(formula) and _JOINING.isdisjoint((formula[-1].text, rest[0].text))
    return words[-1:] == ["all"] and is_whole and has_relation(rest)


def _breaks(row: Items, at: int, formula: Items) -> list[str] | None:
    """The words that an item stands for, or None if it is part of a formula."""
    item = row[at]
    following = next((t.text for t in row[at + 1 : at + 12] if t.text not in _PADDING), "")
    if item.text in _PADDING:
        is_inside = not formula or formula[-1].text in _JOINING or following in _JOINING
        return [] if is_inside or (item.text == "&" and not has_relation(formula)) else [","]
    if item.text[0] == QUOTE:
        return [item.text[1:].lower()]
    if item.text == "." and following.isdigit():
        return None
    if item.text in _STOPS or item.text in _ARROWS:
        return [item.text]
    if item.text in _AS_WORDS:
        return [*_AS_WORDS[item.text]]
    return None


def _opened(row: Items) -> list[Token]:
    r"""A row without the brackets around an aside such as `(\text{since } x > 0)`."""
    opened: list[Token] = []
    for item in row:
        is_aside = is_group(item, "(", "[") and (
            any(text[0] == QUOTE or text in _AS_WORDS for text in texts(item.items[:1]))
            or has_relation(item.items)
        )
        starts_apart = not opened or opened[-1].text in (*_PADDING, *_STOPS)
        if is_aside and (starts_apart or (item is row[-1] and item.items[0].text[0] == QUOTE)):
            opened += [item.like(QUOTE + "since"), *item.items]
        else:
            opened.append(item)
    return opened


def _with_a_name(row: Items) -> Items:
    r"""The words of `\text{total regret} = ...` are one name."""
    side = split(row, RELATIONS)[0][0]
    words = [item.text[1:] for item in side if item.text[0] == QUOTE]
    is_a_phrase = all(item.text[0] == QUOTE or item.text in _PADDING for item in side)
    name = "".join(word.capitalize() for word in words if word.isalpha())
    is_a_phrase &= symbols.PROSE.isdisjoint(map(str.lower, words))
    if is_a_phrase and name and row[len(side) :]:
        return [side[0].like(name), *row[len(side) :]]
    return row


def _is_a_range(formula: Items) -> bool:
    r"""Such as `x \ge 0` or `0 < p < 1`, which beside another formula is its condition."""
    sides, signs = split(formula, RELATIONS)
    is_bound = bool(signs) and not {"=", ":=", "=:"} & set(texts(signs))
    subject = sides[1] if len(sides) == 3 else sides[0]
    is_a_name = 0 < len(subject) <= 3 and texts(subject[1:2]) in ([], ["_"], ["'"], [","])
    others = [text for side in sides if side is not subject for text in flat(side)]
    return is_bound and is_a_name and subject[0].text not in others


class _Cutter:
    def __init__(self, *, wraps: bool) -> None:
        self.wraps = wraps  # In `multline`, every row goes on from the last.
        self.found: list[DisplayChain] = []
        self.waiting: list[str | Items] = []  # Remarks that come before their chain.
        self.is_stopped = True  # Whether punctuation has ended the last chain.
        self.caveat = ""
        self.premise: DisplayChain | None = None  # Of the arrow just met, if it points forward.

    def add_row(self, row: Items) -> None:
        remarks: list[str | Items] | None = None
        has_chain = False
        is_indented = bool(row) and row[0].text in _PADDING
        segments = _segments(_opened(row if self.found else _with_a_name(row)))
        last = next((formula for _, formula in segments[::-1] if formula), None)
        for words, formula in segments:
            if has_arrow := not _ARROWS.isdisjoint(words):
                self.caveat = IMPLICATION
                for chain in self.found[-1:]:
                    chain.caveat = self.caveat
                    self.premise = None if _FORWARD.isdisjoint(words) else chain
            self.is_stopped |= has_chain and not formula and not _STOPS.isdisjoint(words)
            is_remark = _is_a_remark(words, formula, has_chain=has_chain, goes_on=bool(remarks))
            # In `\forall x > 0, x < 2y`, the last formula is what is said of `x`.
            is_said = formula is last and not self.found and _CONDITIONS.isdisjoint(words)
            if (
                is_remark
                and not has_arrow
                and not (is_said and _is_quantified(remarks or (), words))
            ):
                if remarks is None:
                    remarks = self.found[-1].remarks if has_chain else self.waiting
                    remarks += ["for"] if _CONDITIONS.isdisjoint(words) else []
                _add_remark(remarks, words, formula)
            elif formula:
                if not has_chain and not has_arrow and self.goes_on(formula, is_indented):
                    self.found[-1].items += formula
                    self.found[-1].remarks += self.waiting
                else:
                    self.begin(formula)
                remarks, has_chain, self.waiting, self.is_stopped = None, True, [], False

    def goes_on(self, formula: Items, is_indented: bool) -> bool:
        """Whether a row that starts with `formula` continues the last chain."""
        if not self.found:
            return False
        first = formula[0].text
        if first in RELATIONS or self.found[-1].items[-1].text in _JOINING:
            return True
        starts_anew = first == "-" and has_relation(formula) and not is_indented
        return not self.is_stopped and (self.wraps or (first in _OPERATORS and not starts_anew))

    def begin(self, formula: list[Token]) -> None:
        if texts(formula) in _ELLIPSES and self.found:
            return
        if not self.is_stopped and not has_relation(formula):
            self.found[-1].items.append(formula[0].like(UNCLEAR))
        self.found.append(DisplayChain(formula, self.waiting, self.caveat, self.premise))
        self.premise = None


def _is_a_remark(words: list[str], formula: Items, *, has_chain: bool, goes_on: bool) -> bool:
    if not has_chain and formula and formula[0].text in _JOINING:
        return False
    if not _CONDITIONS.isdisjoint(words):
        return True
    if has_chain:
        is_set_off = any(word.isalpha() or word == "(" for word in words) or _is_a_tag(formula)
        is_aside = is_set_off and (not has_relation(formula) or "(" in words)
        is_listed = words == [","] and len(formula) == 1 and formula[0].text.isalpha()  # `s, t > 0`
        return goes_on or is_aside or is_listed or _is_a_range(formula)
    return goes_on and (not has_relation(formula) or _is_a_range(formula))


def _is_quantified(remarks: Sequence[str | Items], words: list[str]) -> bool:
    """Whether the remarks so far are a whole quantifier, unlike the `x` of `x, y > 0`."""
    has_a_range = any(not isinstance(part, str) and has_relation(part) for part in remarks)
    return has_a_range or (bool(remarks) and ":" in words) or "all" in remarks[:2]


def _is_a_tag(formula: Items) -> bool:
    return len(formula) == 1 and is_group(formula[0], "(")


def _add_remark(remarks: list[str | Items], words: list[str], formula: list[Token]) -> None:
    r"""Commas inside `a, b > 0` and `t = 1, \dots, T` do not part formulas."""
    previous = remarks[-1] if remarks else ""
    if words == [","] and formula and not isinstance(previous, str):
        remarks[-1] = [*previous, formula[0].like(","), *formula]
    else:
        remarks += [*(word for word in words if word != ","), *([formula] if formula else [])]
