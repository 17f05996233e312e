"""Splits claim text into tokens, and spells Unicode mathematics in ASCII."""

import re
import unicodedata
from collections.abc import Iterator, Set
from typing import NamedTuple

from bounds.terms.errors import Unreadable

_GREEK = "Α-Ωα-ωϑϕϵϱµ∆\u2126"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<name>(?:[{_GREEK}][0-9]*|[A-Za-z_][A-Za-z0-9]*)"
    rf"(?:_[{_GREEK}]|_[A-Za-z0-9]*|[₀-₉ᵢⱼₖₙₜ]+)*)"
    r"|(?P<exponent>⁻?[⁰¹²³⁴-⁹]+)"
    r"|(?P<sign>\*\*|[<>=!]=|[^\s\u200b\ufeff])"
)
_SPELLINGS = {
    "**": "^", "==": "=", "≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=",
    "≠": "!=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "÷": "/", "∼": "~",
    "∈": "in", "ℤ": "Integers", "√": "sqrt", "ℙ": "P", "𝔼": "E", "¬": "not", "∞": "inf",
    "⌈": "ceil (", "⌉": ")", "⌊": "floor (", "⌋": ")",
}  # fmt: skip
# Second forms that authors use as letters of their own. Those of ε and φ depend on the font.
_VARIANTS = str.maketrans({"ϑ": "vartheta", "ϱ": "varrho", "ς": "varsigma"})
_KEYWORDS = ("and", "or", "not", "in")


class Lexeme(NamedTuple):
    kind: str  # number, name, sign or end
    text: str
    column: int


def _letter(match: re.Match[str]) -> str:
    _, case, *_, name = unicodedata.name(match[0]).lower().replace("lamda", "lambda").split()
    return name.capitalize() if case == "capital" else name


def _ascii_name(name: str) -> str:
    name = re.sub("[₀-₉ᵢⱼₖₙₜ]+", r"_\g<0>", name).replace("∆", "Δ").translate(_VARIANTS)
    return re.sub(f"[{_GREEK}]", _letter, unicodedata.normalize("NFKC", name))


def refuse_lookalikes(sources: str, names: Set[str]) -> None:
    """Two spellings in one claim may be meant as one name or as two."""
    for first, second in ("εϵ", "φϕ"):
        if first in sources and second in sources:
            raise Unreadable(f"`{first}` and `{second}` are one letter: use one of them")
    if "eps" in names and {"ε", "ϵ"} & set(sources):
        raise Unreadable("`ε` is read as `epsilon`, which is not `eps`: use one spelling")


def _word(text: str, column: int) -> Lexeme:
    is_name = text.isascii() and text.isidentifier() and text not in _KEYWORDS
    return Lexeme("name" if is_name else "sign", text, column)


def tokens(source: str) -> Iterator[Lexeme]:
    for match in _TOKEN.finditer(source):
        text, column = match[0], match.start()
        if match.lastgroup == "number":
            yield Lexeme("number", text.replace("−", "-"), column)
        elif match.lastgroup == "exponent":
            if source[match.end() :].lstrip().startswith(("^", "**", *"⁻⁰¹²³⁴⁵⁶⁷⁸⁹")):
                raise Unreadable("ambiguous power: write (x^2)^3 or x^(2^3)", source, column)
            yield Lexeme("sign", "^", column)
            if text.startswith("⁻"):
                yield Lexeme("sign", "-", column)
            yield Lexeme("number", unicodedata.normalize("NFKC", text.lstrip("⁻")), column)
        elif text == "\u03a2":  # The one gap in the Greek block.
            raise Unreadable("unknown character", source, column)
        elif match.lastgroup == "name":
            yield _word(text if text.isascii() else _ascii_name(text), column)
        else:
            yield from (_word(part, column) for part in _SPELLINGS.get(text, text).split(" "))
    yield Lexeme("end", "", len(source.rstrip()))
