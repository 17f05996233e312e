r"""The labels that a text defines and cites: `\eqref{a}`, `Lemma 3` and `(3)`."""

import re
from collections.abc import Iterable, Sequence

from bounds.readers import symbols
from bounds.readers.tokens import Token

REFERENCES = symbols.commands("ref eqref cref Cref autoref nameref vref")
_COMMANDS = "|".join(map(re.escape, sorted(REFERENCES)))
_NUMBERED = re.compile(rf"\b({symbols.BLOCKS})[ ~]*((?:[A-Z]\.)?\d+(?:\.\d+)*)", re.IGNORECASE)
_CITED = re.compile(rf"(?:{_COMMANDS})\*? ?\{{([^{{}}]*)\}}|\\hyperref\[([^\]]*)\]")
_LABELLED = re.compile(r"\\label ?\{([^{}]*)\}|\\tag\*? ?\{\(?(\d[\d.]*)\)?\}")
_IN_BRACKETS = re.compile(r"\(\d[\d.]*\)")
PREVIOUS = "the previous statement"  # A label that no author can have chosen.
_THE_PREVIOUS = re.compile(
    rf"\b(?:previous|preceding|above|last) (?:{symbols.BLOCKS})\b", re.IGNORECASE
)


def _text(tokens: Iterable[Token]) -> str:
    return "".join(" " * bool(token.gap) + token.text for token in tokens)


def _tight(label: str) -> str:
    return "".join(label.split())


def labels_in(tokens: Sequence[Token]) -> tuple[str, ...]:
    return (*(_tight(label) or f"({tag})" for label, tag in _LABELLED.findall(_text(tokens))),)


def numbered_in(tokens: Sequence[Token]) -> tuple[str, ...]:
    """Such as `lemma 3`."""
    return (*(f"{kind.lower()} {number}" for kind, number in _NUMBERED.findall(_text(tokens))),)


def cited_in(tokens: Sequence[Token], *, is_prose: bool = True) -> tuple[str, ...]:
    text = _text(tokens)
    listed = ",".join(map("".join, _CITED.findall(text)))
    found = [*filter(None, _tight(listed).split(",")), *numbered_in(tokens)]
    found += [PREVIOUS] * bool(_THE_PREVIOUS.search(text))
    return (*found, *(_IN_BRACKETS.findall(text) if is_prose else ()))
