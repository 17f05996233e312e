r"""Rewrites a relation between sums over one range as the relation between their terms."""

from typing import NamedTuple

from bounds.readers import symbols
from bounds.readers.cursor import Items, split, texts, unbraced
from bounds.readers.groups import flat
from bounds.readers.tokens import Token

_IN_A_COEFFICIENT = frozenset((r"\frac", r"\sqrt", r"\cdot", "^", "_", ".", "{"))


class Termwise(NamedTuple):
    left: list[Token]
    right: list[Token]
    letter: str  # The index.
    ranges: list[Items]  # What the limits say of the index.


def termwise(left: Items, right: Items) -> Termwise | None:
    """None unless every summand of both sides is a multiple of a sum, all with the same limits."""
    sides: list[list[Token]] = []
    limits: list[Items] = []
    coefficients: list[Token] = []
    for side in (left, right):
        sides.append([])
        summands, signs = split(side, ("+", "-"))
        for summand, sign in zip(summands, [None, *signs], strict=True):
            sides[-1] += [sign] if sign else []
            if not summand:
                continue
            if r"\sum" not in texts(summand):
                return None
            at = texts(summand).index(r"\sum")
            end = at + (5 if texts(summand[at + 3 : at + 4]) == ["^"] else 3)
            limits.append(summand[at + 1 : end])
            coefficients += summand[:at]
            times = [Token(r"\cdot")] if at and summand[at - 1].text != r"\cdot" else []
            sides[-1] += [*summand[:at], *times, Token("(", items=(*summand[end:],), close=")")]
    if not limits or len(limits[0]) < 2 or limits[0][0].text != "_":
        return None
    lower = unbraced(limits[0][1:2])
    index = "".join(texts(lower[:1]))
    if (
        any(flat(other) != flat(limits[0]) for other in limits)
        or not index.isalpha()
        or texts(lower[1:2]) not in ([], ["="], [":"], [r"\in"], ["!="])
        or index in flat(coefficients)
        or not all(map(_is_in_a_coefficient, coefficients))
    ):
        return None
    return Termwise(sides[0], sides[1], index, _ranges(lower, limits[0][3:]))


def _is_in_a_coefficient(item: Token) -> bool:
    is_plain = len(item.text) == 1 or item.text in symbols.GREEK
    is_a_number = is_plain and item.text.isalnum() and item.text not in ("E", "P")
    return is_a_number or item.text in _IN_A_COEFFICIENT or item.text == "("


def _ranges(lower: Items, upper: Items) -> list[Items]:
    match texts(lower[1:2]):
        case [":"]:
            return [lower[2:]]
        case ["="]:
            top = [[lower[0], Token("<="), *upper]] if upper else []
            return [[lower[0], Token(">="), *lower[2:]], *top]
    return []
