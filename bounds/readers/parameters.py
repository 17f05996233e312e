"""How a macro takes its arguments, in each of the ways that LaTeX can define one."""

import re
from typing import NamedTuple

from bounds.readers.tokens import Stream, Token

NO_VALUE = (Token(r"\NoValue"),)  # What xparse gives for an optional argument that is left out.
_LONGEST_OPTION = 2_000  # Tokens.
_BRACKETED = re.compile(r"(?P<opener>[\[(<])#\d(?P<closer>[\])>])|#\d")


class Parameter(NamedTuple):
    opener: str = ""  # What an optional argument starts with. Nothing for a required one.
    closer: str = ""  # Nothing for a lone sign such as a star, and for a script.
    default: tuple[Token, ...] = NO_VALUE

    def take(self, stream: Stream) -> list[Token]:
        if not self.opener:
            return stream.argument()
        ahead = (stream.peek(at) for at in range(1, min(len(stream), _LONGEST_OPTION)))
        if stream.peek() != self.opener or (self.closer and self.closer not in ahead):
            return [*self.default]
        sign = stream.take()
        if self.closer:
            return _balanced(stream, self.opener, self.closer)
        return stream.argument() if sign.text in "^_" else [sign]


def _balanced(stream: Stream, opener: str, closer: str) -> list[Token]:
    taken = stream.until(closer)
    while stream and opener != "{" and (texts := [token.text for token in taken]):
        if texts.count(opener) <= texts.count(closer) or len(taken) > _LONGEST_OPTION:
            break
        taken += [Token(closer), *stream.until(closer)]
    return taken


REQUIRED, STAR, OPTION = Parameter(), Parameter("*"), Parameter("[", "]")


def of_a_command(stream: Stream) -> tuple[Parameter, ...]:
    r"""The `[2][default]` of `\newcommand`."""
    count, default = stream.option(), stream.option()
    arity = int(count[0].text) if count and count[0].text in "123456789" else 0
    first = REQUIRED if default is None else OPTION._replace(default=(*default,))
    return (first, *[REQUIRED] * arity)[:arity]


def of_a_pattern(pattern: str) -> tuple[Parameter, ...] | None:
    r"""The `[#1]#2` of `\def`. None if it is delimited in another way."""
    if len(pattern) == 1:  # `\def\one1{...}` is used as `\one1`.
        return (Parameter(pattern),)
    found = [*_BRACKETED.finditer(pattern)]
    if "".join(part[0] for part in found) != pattern:
        return None
    return (*(Parameter(part["opener"] or "", part["closer"] or "", ()) for part in found),)


def of_a_signature(signature: list[Token]) -> tuple[Parameter, ...] | None:
    r"""The `s O{1} m` of `\NewDocumentCommand`. None if it has another kind of argument."""
    stream, found = Stream(signature), []
    while stream:
        match kind := stream.word():
            case "+" | "!":
                continue
            case "m" | "s":
                found.append(REQUIRED if kind == "m" else STAR)
            case "o" | "O":
                found.append(OPTION)
            case "g" | "G":
                found.append(Parameter("{", "}"))
            case "d" | "D" | "r" | "R":
                found.append(Parameter(stream.word(), stream.word()))
            case "e":
                found += (Parameter(sign.text) for sign in stream.argument())
            case _:
                return None
        if kind.isupper():
            found[-1] = found[-1]._replace(default=(*stream.argument(),))
    return (*found,)
