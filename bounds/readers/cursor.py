"""A position in a list of grouped tokens, and ways to cut such lists."""

from collections.abc import Container, Sequence
from typing import NoReturn

from bounds.readers.groups import latex
from bounds.readers.tokens import Token
from bounds.terms.errors import Unreadable

END = Token("")
Items = Sequence[Token]


class Cursor:
    def __init__(self, items: Items) -> None:
        self.items = list(items)
        self.at = 0

    def peek(self, ahead: int = 0) -> Token:
        at = self.at + ahead
        return self.items[at] if 0 <= at < len(self.items) else END

    def take(self) -> Token:
        if (token := self.peek()) is END:
            self.refuse()
        self.at += 1
        return token

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.peek().text in texts else None

    def since(self, start: int) -> list[Token]:
        return self.items[start : self.at]

    def argument(self) -> Items:
        """What TeX gives a command: the inside of braces, or one symbol."""
        token = self.take()
        return token.items if is_group(token, "{") else [token]

    def refuse(self) -> NoReturn:
        token = self.peek()
        if token is END:
            last = latex(self.items[-1:])
            raise Unreadable(f"something is missing after `{last}`" if last else "nothing to read")
        if token.text[:6] in ("(", ")", "[", "]", "{", "}", "|") and not token.close:
            raise Unreadable(f"the bracket `{token.text}` has no partner")
        raise Unreadable(f"cannot read `{latex([token.like(token.text)])}` here")


def is_group(token: Token, *openers: str) -> bool:
    return bool(token.close) and token.text in openers


def is_bracket(token: Token) -> bool:
    return token.text + token.close in ("()", "[]", r"\{\}")


def is_a_point(bracket: Token, following: Token) -> bool:
    """Such as `(s)` or `(s_0, a)`, which nobody writes as a factor."""
    pieces = split(bracket.items, (",",))[0] if is_group(bracket, "(") else []
    are_letters = all(
        x and x[0].text.isalpha() and texts(x[1:2]) in ([], ["_"], ["'"]) and len(x) < 4
        for x in pieces
    )
    return bool(pieces) and are_letters and following.text not in ("^", "_")


def is_applied(items: Items) -> bool:
    r"""Whether a formula is a letter with letters as arguments, as `\psi_n(u)` is."""
    if len(items) not in (2, 4) or not items[0].text.isalpha() or not is_group(items[-1], "("):
        return False
    arguments = texts(items[-1].items)
    return texts(items[1:-2]) in ([], ["_"]) and all(a.isalpha() or a == "," for a in arguments)


def texts(items: Items) -> list[str]:
    return [item.text for item in items]


def split(items: Items, separators: Container[str]) -> tuple[list[list[Token]], list[Token]]:
    """The pieces between separators, and the separators."""
    pieces: list[list[Token]] = [[]]
    found: list[Token] = []
    for item in items:
        if item.text in separators:
            found.append(item)
            pieces.append([])
        else:
            pieces[-1].append(item)
    return pieces, found


def members(side: Items) -> list[list[Token]]:
    """Of a list or a tuple."""
    return split(side[0].items if len(side) == 1 and is_group(side[0], "(") else side, (",",))[0]


def unbraced(items: Items) -> Items:
    while len(items) == 1 and is_group(items[0], "{"):
        items = items[0].items
    return items


def braced(items: Items, opener: str = "{", closer: str = "}") -> Token:
    return Token(opener, items=(*items,), close=closer)
