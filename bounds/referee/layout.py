r"""Cuts a display into its chains of relations and the remarks beside them."""

from dataclasses import dataclass, field

from bounds.readers import symbols
from bounds.readers.cursor import Items, is_group, split, texts
from bounds.readers.documents import Formula
from bounds.readers.formulas import has_relation
from bounds.readers.groups import flat, grouped
from bounds.readers.symbols import QUOTE, RELATIONS
from bounds.readers.tokens import Token

_OPERATORS = frozenset(("+", "-", "/", r"\cdot", r"\wedge", r"\vee"))
_JOINING = RELATIONS | _OPERATORS
_PADDING = ("&", r"\quad")
_STOPS = (",", ";", ".", ":")
_ARROWS = symbols.commands("implies iff impliedby Leftarrow Longleftarrow leftrightarrow")
_QUANTIFIERS = {r"\forall": ("for", "all"), r"\exists": ("there", "exists")}
_CONDITIONS = frozenset(
    ("for", "if", "where", "when", "whenever", "since", "because", "as", "with", "provided", "by")
) | {"using", "exists", "that", "t"}


@dataclass
class Chain:
    """`a <= b < c`, on however many rows."""

    items: list[Token]
    remarks: list[str | Items] = field(default_factory=list)  # Words and formulas.
    caveat: str = ""  # Why it may not be asserted as it is read.


def chains(display: Formula) -> list[Chain]:
    items = grouped(display.tokens)
    while len(items) == 1 and is_group(items[0], "{", r"\begin{array}"):
        inside = items[0].items
        items = [*(inside if items[0].text == "{" else inside[1:])]
    cutter = _Cutter(wraps="multline" in display.environment)
    for row in split(items, ("\\\\",))[0]:
        cutter.add_row(row)
    if cutter.found:
        cutter.found[-1].remarks += cutter.waiting
    for chain in cutter.found:
        chain.items = _without_layout(chain.items)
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
        if breaks is None:
            formula.append(item)
        elif formula and breaks:
            found.append((breaks, []))
        else:
            words += breaks
    return found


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
    if item.text in _QUANTIFIERS:
        return [*_QUANTIFIERS[item.text]]
    is_aside = item.text == "(" and item.items and formula and item.gap
    if is_aside and (item.items[0].text[0] == QUOTE or item.items[0].text in _QUANTIFIERS):
        return []
    return None


def _opened(row: Items) -> list[Token]:
    r"""A row without the brackets around an aside such as `(\text{since } x > 0)`."""
    opened: list[Token] = []
    for item in row:
        is_aside = is_group(item, "(", "[") and (
            any(text[0] == QUOTE or text in _QUANTIFIERS for text in texts(item.items[:1]))
            or has_relation(item.items)
        )
        starts_apart = not opened or opened[-1].text in (*_PADDING, *_STOPS)
        if is_aside and (starts_apart or (item is row[-1] and item.items[0].text[0] == QUOTE)):
            opened += [item.like(QUOTE + "since"), *item.items]
        else:
            opened.append(item)
    return opened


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
        self.found: list[Chain] = []
        self.waiting: list[str | Items] = []  # Remarks that come before their chain.
        self.is_stopped = True
        self.caveat = ""

    def add_row(self, row: Items) -> None:
        remarks: list[str | Items] | None = None
        has_chain = False
        segments = _segments(_opened(row))
        for number, (words, formula) in enumerate(segments):
            if _ARROWS.intersection(words):
                self.caveat = "it is one side of an implication"
                for chain in self.found[-1:]:
                    chain.caveat = self.caveat
            is_led = not _CONDITIONS.isdisjoint(words)
            is_long = len(split(formula, RELATIONS)[0][0]) > 3 or formula[:1] == []
            goes_on = remarks is not None and (
                has_chain or not is_long or not has_relation(formula)
            )
            continues = number == 0 and bool(formula) and formula[0].text in _JOINING
            if not continues and (is_led or goes_on or (has_chain and _is_a_range(formula))):
                if remarks is None:
                    remarks = self.found[-1].remarks if has_chain else self.waiting
                    remarks += [] if is_led else ["for"]
                _add_remark(remarks, words, formula)
            elif formula:
                self.add_formula(words, formula, starts_row=not has_chain)
                remarks, has_chain = None, True
            elif words[:1] in ([","], ["."], [";"]):
                self.is_stopped = True

    def add_formula(self, words: list[str], formula: list[Token], *, starts_row: bool) -> None:
        last = self.found[-1] if self.found else None
        if last and starts_row and not _ARROWS.intersection(words) and self.goes_on(last, formula):
            last.items += formula
            last.remarks += self.waiting
        else:
            if last and not has_relation(formula) and not self.is_stopped:
                is_prose = any(word.isalpha() for word in words)
                is_tag = len(formula) == 1 and is_group(formula[0], "(")
                if not is_tag and not (is_prose and len(formula) > 3):
                    last.caveat = "it is not clear where the formula ends"
            if last and not starts_row and not has_relation(formula):
                return
            self.found.append(Chain(formula, self.waiting, self.caveat))
        self.waiting, self.is_stopped = [], False

    def goes_on(self, last: Chain, formula: Items) -> bool:
        if formula[0].text in RELATIONS or last.items[-1].text in _JOINING:
            return True
        if self.is_stopped:
            return False
        if formula[0].text == "-" and has_relation(formula) and has_relation(last.items):
            last.caveat = self.caveat = "it is not clear where the formula ends"
            return False
        return formula[0].text in _OPERATORS or self.wraps


def _add_remark(remarks: list[str | Items], words: list[str], formula: list[Token]) -> None:
    r"""Commas inside `a, b > 0` and `t = 1, \dots, T` do not part formulas."""
    previous = remarks[-1] if remarks else ""
    if words == [","] and formula and not isinstance(previous, str):
        remarks[-1] = [*previous, formula[0].like(","), *formula]
    else:
        remarks += [*(word for word in words if word != ","), *([formula] if formula else [])]
