"""Breaks formulas into lines that fit the page, and escapes text for LaTeX."""

import re
import unicodedata
from collections.abc import Iterator

from bounds.vocabulary.functions import FUNCTIONS

LINE = 41.5  # Ems of a 10pt article with the margins of our preamble, less a margin of error.

_TEX_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
# The commands that TeX sets as upright words, such as `\log`.
OPERATOR_NAMES = sorted({name for function in FUNCTIONS.values() for name in function.commands})
_WIDTHS = {
    **dict.fromkeys(OPERATOR_NAMES, 2.1),
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\sim", r"\perp"), 1.35),
    **dict.fromkeys(("+", "-", "M", "W", r"\exp", r"\log", r"\sqrt", r"\quad"), 1.3),
    **dict.fromkeys((r"\sum", r"\max", r"\min", r"\qquad"), 2.1),
    **dict.fromkeys((r"\left", r"\right", "(", ")", "[", "]", ",", "i", "j", "l", "t"), 0.42),
    **dict.fromkeys((r"\mathbb", r"\mathrm", r"\mathit", r"\mathbf", r"\hat", r"\bar"), 0.0),
    **dict.fromkeys(("m", "w", r"\Delta", r"\text", r"\cdot"), 0.9),
    **dict.fromkeys((r"\bigl", r"\bigr", r"\Bigl", r"\Bigr"), 0.2),
    r"\implies": 3.0,
}
_ESCAPES = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    '"': r"\texttt{\char34}", "`": r"\textasciigrave{}", "’": "'", "‘": "`", "“": "``", "”": "''",
    "–": "--", "—": "---", "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}", "≤": r"$\le$", "≥": r"$\ge$",
    "−": "$-$", "·": r"$\cdot$", "×": r"$\times$", "∈": r"$\in$", "²": "$^2$", "√": r"$\surd$",
    "α": r"$\alpha$", "β": r"$\beta$", "γ": r"$\gamma$", "δ": r"$\delta$", "Δ": r"$\Delta$",
    "ε": r"$\varepsilon$", "η": r"$\eta$", "θ": r"$\theta$", "λ": r"$\lambda$", "μ": r"$\mu$",
    "π": r"$\pi$", "ρ": r"$\rho$", "σ": r"$\sigma$", "τ": r"$\tau$", "χ": r"$\chi$",
}  # fmt: skip
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip


def _character(c: str) -> str:
    if c in _ESCAPES or (c.isascii() and c.isprintable()):
        return _ESCAPES.get(c, c)
    letter, *marks = list(unicodedata.normalize("NFD", c))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(c):04X}{{]}}"  # pdflatex has no glyph for it.


def escaped(text: str) -> str:
    """Text that prints as itself. A very long word may break."""

    def word(match: re.Match[str]) -> str:
        parts = re.findall(".{1,24}", match[0])
        return r"\allowbreak{}".join("".join(map(_character, part)) for part in parts)

    spaced = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    return re.sub(r"\S+", word, spaced)


def width(tex: str) -> float:
    """A formula's width in ems, erring on the wide side."""
    return _group_width(iter(_TEX_TOKEN.findall(tex)))


def _group_width(tokens: Iterator[str]) -> float:
    total = 0.0
    while (token := next(tokens, "}")) != "}":
        total += _atom_width(token, tokens)
    return total


def _atom_width(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _group_width(tokens)
    if token in ("^", "_"):
        return 0.7 * _atom_width(next(tokens), tokens)
    if token in (r"\frac", r"\binom"):
        top, bottom = (_atom_width(next(tokens), tokens) for _ in range(2))
        return max(top, bottom) + (0.3 if token == r"\frac" else 1.6)
    return _WIDTHS.get(token, 0.82 if token.isupper() else 0.58)


def fitted(tex: str, room: float) -> str:
    """Scaled down if it is too wide."""
    if width(tex) <= room:
        return tex
    return rf"\resizebox{{{int(room)}em}}{{!}}{{$\displaystyle {tex}$}}"


def wrapped(pieces: list[str], room: float) -> list[str]:
    """The pieces on as few lines as fit."""
    lines: list[str] = []
    for piece in pieces:
        if lines and width(f"{lines[-1]} {piece}") <= room:
            lines[-1] += f" {piece}"
        else:
            lines.append(rf"\qquad {{}} {piece}" if lines else piece)
    return [fitted(line, room) for line in lines]
