r"""What a text says of notation with a usual meaning: `e`, `\pi`, `\Phi` and the base of `\log`."""

import re
from collections.abc import Iterable, Sequence

from bounds.readers import names, symbols
from bounds.readers.cursor import Items, split, texts
from bounds.readers.documents import Sentence
from bounds.readers.notation import CONSTANTS, FUNCTION_SYMBOLS
from bounds.referee.cues import Cue
from bounds.referee.prose import Parts
from bounds.terms import EULER, Number, Term
from bounds.vocabulary.functions import FUNCTIONS

# The words of a sentence in which a symbol has its usual meaning.
_NAMED_BY = dict.fromkeys(
    CONSTANTS,
    r"euler|napier|natural log|circumference|(?<!denote )\b(?:by|of|than|base) \$(?:e|\\pi)\$",
) | {symbol: FUNCTIONS[head].named_by for symbol, head in FUNCTION_SYMBOLS.items()}
_ALWAYS = frozenset(symbol for symbol, words in _NAMED_BY.items() if words == "")
_BARE_LOG = r"\$\\log(?:\(?(?:[a-z]|\\cdot)\)?)?"
_LOGARITHMS = rf"(?:\blog(?:arithm)?s?\b|{_BARE_LOG}\$)"
_BASE = re.compile(
    r"\b(?:base|radix) (?:(?:of|for|the|all|every|our|is|will|be|always|taken|to|equals?|"
    rf"{_LOGARITHMS}) )*(\d(?: ?\d)*|two|ten|e\b|\$\S+|arbitrary)|"
    rf"\b(binary|dyadic|natural|decimal|common) (?=log|ones?\b|throughout|$)|"
    r"\bin (bits|nats)\b|\b(\d+|two|ten)\$? as (?:the|our) base|"
    rf"{_BARE_LOG}(?::?=|\\equiv|\$ [a-z ]+ \$)\\(log_\w|log_10|ln|lg)"
)
_BASES: dict[str, Term] = {
    **dict.fromkeys(("2", "two", "binary", "dyadic", "bits", "log_2"), Number(2)),
    **dict.fromkeys(("10", "ten", "decimal", "common"), Number(10)),
    **dict.fromkeys(("e", "natural", "nats", "ln", "log_e"), EULER),
}
_IN_GENERAL = re.compile(
    rf"\b(?:all|every|throughout|always|logarithms (?:\w+ )?are|logs are|base of)\b|"
    rf"{_BARE_LOG}[$:=]"
)
_IN_PART = re.compile(
    r"\b(?:(?:sub)?section|chapter|appendix|proof|example|here(?! and)|now|"
    r"if|when|not|some|except|only)\b"
)


class Conventions:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.standard = {*CONSTANTS, *_ALWAYS}
        self.just_named: set[str] = set()
        mentioned = (base for sentence in sentences for base in _bases_in(sentence.parts))
        # Wherever the text does not settle the base, it may be any that the text mentions.
        self.possible_bases = self.log_bases = (*dict.fromkeys((EULER, *mentioned)),)

    def notice(self, parts: Parts, *, is_local: bool) -> None:
        """Take in the words of a sentence, before its formulas are read."""
        text = _spelled(parts)
        if (bases := _bases_in(parts)) and bases != self.log_bases:
            is_general = _IN_GENERAL.search(text) and re.search(
                rf"{_LOGARITHMS}|{_BARE_LOG}[:=]", text
            )
            is_settled = is_general and not (is_local or _IN_PART.search(text))
            self.log_bases = bases if is_settled else self.possible_bases
        tokens = (token for part in parts if not isinstance(part, str) for token in part.tokens)
        written = {symbols.SYNONYMS.get(token.text, token.text) for token in tokens}
        self.just_named = {
            symbol
            for symbol, pattern in _NAMED_BY.items()
            if symbol in written and pattern is not None and re.search(pattern, text)
        }
        if self.log_bases == (EULER,):  # A divergence in bits is not the record's.
            self.standard |= self.just_named - CONSTANTS.keys()

    def introduce(self, sides: Sequence[Items], signs: Items, cue: Cue) -> list[str]:
        """A symbol that a formula introduces loses its usual meaning. Gives such constants."""
        if (cue in (Cue.THEN, Cue.SINCE) and signs) or r"\approx" in texts(signs):
            return []
        subject = sides[len(sides) == 3 and signs[0].text[0] == "<"]
        listed = [texts(piece) for piece in split(subject, (",",))[0]]
        constants = {name for name in CONSTANTS if [name] in listed} - self.just_named
        if cue in (Cue.LET, Cue.DEFINE, Cue.WHERE, Cue.NONE) and texts(signs[:1]) in (
            [],
            ["="],
            [":="],
        ):
            self.standard -= (FUNCTION_SYMBOLS.keys() & texts(subject[:1])) - self.just_named
        self.standard -= constants
        return [names.as_a_variable(name).name for name in sorted(constants)]


def _spelled(parts: Parts) -> str:
    """A sentence with its formulas between dollars, and without their spaces and braces."""
    return " ".join(
        part
        if isinstance(part, str)
        else f"${''.join(t for t in texts(part.tokens) if t not in '{}')}$"
        for part in parts
    )


def _bases_in(parts: Parts) -> tuple[Term | None, ...]:
    r"""Those that a sentence gives to `\log`. None stands for one that cannot be read."""
    text = _spelled(parts)
    if not re.search(rf"{_LOGARITHMS}|{_BARE_LOG}\W|\bin (?:bits|base)\b", text):
        return ()
    clauses = [
        clause
        for clause in re.split(r" (?:[,;]|and|while|whereas|but|unless|except) ", text)
        if re.search(rf"{_BARE_LOG}[$:=\\]", clause) or not re.search(r"\$\\(?:ln|lg|log_)", clause)
    ]
    found = (base for clause in clauses for base in _BASE.finditer(clause + " "))
    words = (re.sub(r"[ $]", "", "".join(filter(None, base.groups()))) for base in found)
    return (*dict.fromkeys(map(_BASES.get, words)),)
