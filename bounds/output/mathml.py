"""Turns our own LaTeX into MathML. It holds no users' text but the letters and digits of names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from latex2mathml.converter import convert
from markupsafe import Markup

from bounds.output.layout import OPERATOR_NAMES, width

_SHORT = 12.0  # Ems of a formula that is kept on one line.
_OPERATORS = "|".join(map(re.escape, (*OPERATOR_NAMES, r"\min", r"\max")))
# Browsers do not space as TeX does: each pair is a pattern and what gives TeX's look.
_BEFORE = (
    (r"\\operatorname", r"\\text"),
    (rf"(?<=[\w}}]) (?=({_OPERATORS})\b)|(?<=\\log) ", r" \\, "),
    (r"(?<!left)\\lvert", r"\\left|"),
    (r"(?<!right)\\rvert", r"\\right|"),
)
_AFTER = (
    (r' xmlns="[^"]*"', ""),
    ('display="block"', 'displaystyle="true"'),
    ("<m[io]>(~|&#x0007E;)</m[io]>", "<mo>&#x223C;</mo>"),
    ("<mi>(&#x003[9A].;)", r'<mi mathvariant="normal">\1'),
    ("((?:[(\\[]|&#x00028;)</mo>)<mo>&#x02212;", r'\1<mo form="prefix">&#x02212;'),
)


@lru_cache(maxsize=8192)
def _element(tex: str, large: bool) -> Markup:
    for pattern, replacement in _BEFORE:
        tex = re.sub(pattern, replacement, tex)
    element = convert(tex, display="block" if large else "inline")
    for pattern, replacement in _AFTER:
        element = re.sub(pattern, replacement, element)
    return Markup(element)


def mathml(pieces: Sequence[str], *, large: bool = True) -> Markup:
    """An element for each piece of a long formula, since a line breaks only between elements."""
    if width(whole := " ".join(pieces)) < _SHORT:
        return _element(whole, large)
    spaced = [pieces[0], *(f"{{}} {piece}" for piece in pieces[1:])]
    return Markup("<wbr>").join(_element(piece, large) for piece in spaced)
