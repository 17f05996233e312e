r"""What symbols are called.

A decorated letter is its letter, then its accents, font and marks, then its labels, joined by `_`:
`\hat\mu^\star_{\max}` is `mu_hat_star_max`. In a document, a name with indices or arguments goes on
with a colon and their layout, so `x`, `x_t` and `x_t(i)` are `x`, `x:_#` and `x:_#(#)`.
"""

import re
from collections.abc import Sequence

from bounds.readers import symbols
from bounds.readers.groups import flat
from bounds.readers.tokens import Token
from bounds.terms import Symbol

MARKS = {"*": "star", "'": "prime", r"\prime": "prime", r"\dagger": "dagger", r"\circ": "circ"}
BLANK = "·"  # In the layout of `P(·|s)`, which is the vector of the values `P(x|s)`.
_SIGNS = MARKS | {"+": "plus", "-": "minus", "_": "sub", "^": "sup", ":": "to", "/": "over"}
_DECORATIONS = frozenset((*MARKS.values(), *symbols.FONTS.values())) | {
    accent[1:] for accent in symbols.ACCENTS
}
_RESERVED = _DECORATIONS | symbols.GREEK | set(_SIGNS.values())
_WHOLE_WORDS = _RESERVED | {"min", "max", "opt", "inf", "infty"}


def as_a_variable(constant: str) -> Symbol:
    """The `e` or `pi` to which a text has given a meaning of its own."""
    return Symbol(constant + "_")


def stem(name: str) -> str:
    return base(name).partition("_")[0]


def family(name: str) -> str:
    """`x_` for each of `x_1`, `x_t` and `x_star`."""
    return "".join(name.partition("_")[:2])


def is_decorated(name: str) -> bool:
    return not _DECORATIONS.isdisjoint(name.split("_")[1:])


def is_a_vector(name: str) -> bool:
    """Bold, or with an arrow."""
    return not {"bf", "vec"}.isdisjoint(base(name).split("_")[1:])


def mentions(name: str, index: str) -> bool:
    """Whether a name may change with `index`, as `x_ij` and `f(i)` do with `i`."""
    if layout(name):
        return stem(index) in layout(name).replace("\\", " ").split()
    letter = stem(index)
    return any(
        part == letter or (len(letter) == 1 and letter in part and part not in _WHOLE_WORDS)
        for part in re.findall(r"(?<=_)[^_]+(?:_(?![^_]))?", name)  # `x_pi_` is `x_{pi}`.
    )


def base(name: str) -> str:
    return name.partition(":")[0]


def layout(name: str) -> str:
    return name.partition(":")[2]


def is_capital(name: str) -> bool:
    return name[0].isupper()


def as_latex(name: str) -> str:
    letter, *marks = base(name).split("_")
    written = "\\" + letter if letter in symbols.GREEK else letter
    fonts = {short: font for font, short in symbols.FONTS.items()}
    for mark in filter(None, marks):
        if mark in fonts or "\\" + mark in symbols.ACCENTS:
            written = fonts.get(mark, "\\" + mark) + f"{{{written}}}"
        else:
            written = {"star": f"{written}^*", "prime": f"{written}'"}.get(
                mark, f"{{{written}}}_{{{mark}}}"
            )
    return written + re.sub(r"([_^])([^_^(\[]+)", r"\1{\2}", layout(name)).replace(BLANK, r"\cdot ")


def spelling(subscript: Sequence[Token]) -> str | None:
    """A subscript as the end of a name, or None if it holds a sign that has no spelling."""
    parts: list[str] = []
    run = ""
    for text in [*(text for text in flat(subscript) if text not in "{}"), ","]:
        if len(text) == 1 and text.isascii() and text.isalnum():
            run += text
            continue
        if run:
            parts.append(run + "_" * (run in _RESERVED))  # `x_{hat}` is not `\hat x`.
            run = ""
        word = text.lstrip("\\" + symbols.QUOTE)
        if text in _SIGNS:
            parts.append(_SIGNS[text])
        elif word.isascii() and word.isalpha():
            parts.append(word + "_" * (text in _DECORATIONS))
        elif text != ",":
            return None
    if parts and parts[0] in _DECORATIONS:
        parts.insert(0, "sub")  # `\mu_\star` is not `\mu^\star`.
    return "_".join(parts) or None
