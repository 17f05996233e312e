"""LaTeX as a sequence of tokens that remember where they stand."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from bounds.language.claims import Place

_TOKEN = re.compile(
    r"""(?P<space>\s+)
      | (?P<comment>%[^\n]*)
      | \\(?:begin|end)\s*\{[^{}\s]*\} | \\[A-Za-z@]+ | \\. | [A-Za-z]+ | \$\$ | .""",
    re.VERBOSE | re.DOTALL,
)
DIRECTIVE = re.compile(r"%+\s*bounds\s*:\s*(.*)")
PARAGRAPH = r"\par"
LONGEST_STRETCH = 200_000  # Characters between two breaks.
OVERLONG = r"\overlong@"  # Stands for a longer one, which is not cut into tokens.
_BREAK = re.compile(r"(\$|\\[][()]|\\(?:begin|end)\{[^{}\s]*\}|\n[ \t]*\n)")


class Gap(IntEnum):
    """What separates a token from the one before it."""

    NONE = 0
    BLANK = 1
    TYPESET = 2  # A command such as `\,`.


class Token(NamedTuple):
    """A command, word or sign. A bracket that `groups` has matched holds its `items`."""

    text: str
    place: Place | None = None
    gap: Gap = Gap.NONE
    items: tuple[Token, ...] = ()
    close: str = ""

    def like(self, text: str) -> Token:
        return Token(text, self.place, self.gap)


def tokenize(source: str, start: Place | None = None) -> list[Token]:
    """Drop comments, except those that speak to `bounds`, and mark paragraph breaks."""
    if len(source) > LONGEST_STRETCH:
        stretches = _BREAK.split(source)
        source = "".join(OVERLONG + blank(x) if len(x) > LONGEST_STRETCH else x for x in stretches)
    tokens: list[Token] = []
    gap, line, margin = Gap.NONE, start.line if start else 0, -1
    for match in _TOKEN.finditer(source):
        text = match[0]
        place = start and Place(start.file, line, start.cell, match.start() - margin)
        if match.lastgroup == "space":
            gap = Gap.BLANK
            if text.count("\n") > 1:
                tokens.append(Token(PARAGRAPH, place, gap))
        elif match.lastgroup != "comment" or DIRECTIVE.match(text):
            tokens.append(Token(_tidy(text) if text[0] == "\\" else text, place, gap))
            gap = Gap.NONE
        if "\n" in text:
            line, margin = line + text.count("\n"), match.start() + text.rindex("\n")
    return tokens


def blank(text: str) -> str:
    """Nothing, on as many lines."""
    return " " + "\n" * text.count("\n")


def _tidy(command: str) -> str:
    return "\\ " if command[1:].isspace() else "".join(command.split())


class Stream:
    """Tokens to be taken one by one, as TeX takes them."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._stack = list(tokens)[::-1]

    def __bool__(self) -> bool:
        return bool(self._stack)

    def __len__(self) -> int:
        return len(self._stack)

    def peek(self, ahead: int = 0) -> str:
        return self._stack[-1 - ahead].text if ahead < len(self._stack) else ""

    def gap(self) -> Gap:
        return self._stack[-1].gap if self._stack else Gap.NONE

    def top(self) -> Token:
        return self._stack[-1]

    def truncate(self, length: int) -> None:
        """Drop tokens from the front until `length` are left."""
        del self._stack[max(length, 0) :]

    def take(self) -> Token:
        return self._stack.pop()

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.peek() in texts else None

    def push(self, tokens: Iterable[Token]) -> None:
        self._stack.extend(reversed(list(tokens)))

    def until(self, *ends: str) -> list[Token]:
        """The tokens before the first of `ends` outside braces, which is dropped."""
        taken: list[Token] = []
        depth = 0
        while self._stack:
            token = self._stack.pop()
            if depth <= 0 and token.text in ends:
                break
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        return taken

    def argument(self) -> list[Token]:
        """A braced group without its braces, or one token, or the first letter of a word."""
        if self.peek() in ("", "}"):
            return []
        token = self.take()
        if token.text == "{":
            return self.until("}")
        if token.text.isalpha() and len(token.text) > 1:
            self.push([Token(token.text[1:], token.place)])
            return [token.like(token.text[0])]
        return [token]

    def option(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None

    def word(self) -> str:
        """An argument as plain text, such as a label or a file's name."""
        return "".join(token.text for token in self.argument())
