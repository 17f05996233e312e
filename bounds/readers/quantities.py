"""The grammar of probabilities, expectations, variances and indicators."""

from abc import abstractmethod

from bounds.readers import symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, is_group, texts, unbraced
from bounds.readers.expressions import Arithmetic
from bounds.readers.groups import flat
from bounds.readers.names import UnknownKind, unknown
from bounds.readers.tokens import Token
from bounds.terms import Term, call

_QUANTITIES = {
    **dict.fromkeys(("P_bb", "P_bf", "Pr", "Prob"), "P"),
    **dict.fromkeys(("E_bb", "E_bf"), "E"),
    **dict.fromkeys(("V_bb", "Var", "var"), "Var"),
    **dict.fromkeys(("1_bb", "1_bf", "I_bb"), "indicator"),
}


class Quantities(Arithmetic):
    @abstractmethod
    def event(self, items: Items) -> Term: ...

    def quantity_head(self, base: str, subscript: Items, following: Token) -> str | None:
        if base not in ("P", "E") or subscript or base in self.notation.numbers:
            return _QUANTITIES.get(base)
        is_applied = is_group(following, "[") or (is_bracket(following) and base == "E")
        is_event = is_bracket(following) and symbols.RELATIONS & set(texts(following.items))
        return base if is_applied or is_event else None

    def quantity(self, head: str, cursor: Cursor, start: int, *, is_plain: bool) -> Term:
        r"""A probability, an expectation, a variance or an indicator."""
        if is_group(cursor.peek(), "{") and is_bracket(unbraced([cursor.peek()])[0]):
            cursor.items[cursor.at : cursor.at + 1] = unbraced([cursor.peek()])
        if self.notation.in_document or not is_plain or head == "indicator":
            return self.unknown_quantity(head, cursor, start)
        if not is_bracket(cursor.peek()) and head != "P":
            inside = self.factor(cursor)
            while self.continues(cursor) and self.forks.other_way():
                inside = inside * self.factor(cursor)
        elif head == "P":
            inside = self.event(unbraced(cursor.take().items))
        else:
            at, bracket = cursor.at, cursor.take()
            inside = self.expression(bracket.items)
            is_doubtful = (head, bracket.text, cursor.peek().text) == ("E", "(", "^")
            if is_doubtful and self.forks.other_way():
                inside = self.scripted(inside, cursor, at)
        return call(head, inside)

    def unknown_quantity(self, head: str, cursor: Cursor, start: int) -> Term:
        at = cursor.at
        if is_bracket(cursor.peek()) or is_group(cursor.peek(), "{"):
            bracket = cursor.take()
            inside: Items = bracket.items
            if head == "E" and bracket.text == "(" and cursor.accept("^"):
                self.script(cursor)
                inside = cursor.since(at)
        else:
            while head != "indicator" and self.continues(cursor):
                cursor.take()
            inside = cursor.since(at)
        if inside and cursor.peek(-1).close:  # `\Pr[A]` and `\mathbb{P}(A)` are one unknown.
            inside = [Token("(", items=(*inside,), close=")")]
        measure = cursor.items[start:at]
        measure = measure[texts(measure).index("_") :] if "_" in texts(measure) else []
        if "^" in texts(cursor.items[start:at]):
            return unknown(UnknownKind.OTHER, cursor.since(start))
        written = [Token(head), *measure, *inside]
        if head == "E":
            return unknown(
                UnknownKind.MOMENT if _is_a_size(inside) else UnknownKind.EXPECTATION, written
            )
        kinds = {
            "P": UnknownKind.PROBABILITY,
            "Var": UnknownKind.MOMENT,
            "indicator": UnknownKind.INDICATOR,
        }
        return unknown(kinds[head], written)


def _is_a_size(inside: Items) -> bool:
    """Whether what is averaged is plainly a square, a modulus or an exponential."""
    while len(inside) == 1 and is_bracket(inside[0]):
        inside = inside[0].items
    shape = [text for text in texts(inside) if text != "{"]
    if not shape or not {"+", "-", "|", r"\mid"}.isdisjoint(shape[1:]):
        return False
    if shape[0] in ("|", r"\|", "e", r"\exp"):
        return set(shape[1:]) <= {"^", "_", "2", "("} and shape[:2] not in (["e"], ["e", "_"])
    return texts(inside[1:2]) == ["^"] and flat(unbraced(inside[2:])) == ["2"]
