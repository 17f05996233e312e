r"""What an `\underbrace` says of its part of a formula: a name for it, or a bound on it."""

from collections.abc import Iterator, Sequence

from bounds.readers import symbols
from bounds.readers.cursor import Items, is_group, texts, unbraced
from bounds.readers.groups import flat, grouped, latex
from bounds.readers.tokens import Stream, Token
from bounds.referee.definitions import is_a_name

_BRACES = symbols.commands("underbrace overbrace")
_SUMS = symbols.commands("sum prod int max min sup inf")


def annotations(tokens: Sequence[Token]) -> Iterator[Items]:
    """Each as a formula. A name is defined by `:=`."""
    if _BRACES.isdisjoint(texts(tokens)):
        return
    stream, whole = Stream(tokens), f" {latex(grouped(tokens))} "
    is_under_a_sum = False  # Then it may hold for some indices only.
    while stream:
        token = stream.take()
        if symbols.SYNONYMS.get(token.text, token.text) in symbols.RELATIONS:
            is_under_a_sum &= stream.peek(1) == "}" or stream.peek(2) == "}"
        is_under_a_sum |= token.text in _SUMS
        if token.text not in _BRACES:
            continue
        part = grouped(stream.argument())
        label = unbraced(grouped(stream.argument())) if stream.accept("_", "^") else []
        sign = label[0].text if label else ""
        name = label[1:] if sign in symbols.DEFINING else label
        if len(name) == 1 and is_group(name[0], "(") and "".join(flat(name[0].items)).isupper():
            name = name[0].items
        is_new = f" {latex(name)} " not in whole and texts(name[1:2]) in ([], ["_"])
        if is_new and is_a_name(name) and len(name) <= 3 and not is_under_a_sum:
            yield [*name, token.like(":="), *part]
        elif sign in symbols.ORDERS and (not is_under_a_sum or texts(label[1:]) == ["0"]):
            yield [*part, *label]
