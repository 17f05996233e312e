"""What the words of a sentence say about the formulas in it."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from bounds.readers.documents import Formula

Parts = Sequence[str | Formula]
_REACH = 60  # Words that a cue can govern.


class Cue(Enum):
    """The word that governs a formula. Each value lists the words."""

    LET = "let fix fixed consider"
    DEFINE = "set define defined write denote choose take pick put select abbreviate introduce"
    ASSUME = "assume assuming assumed suppose supposing throughout"
    WHERE = "where here"
    WITH = """with choosing setting taking letting picking putting writing defining denoting
        plugging substituting inserting choice given"""
    ANY = "all any every each arbitrary"
    FOR = "for over"
    IF = "if when whenever provided once case cases regime"
    SINCE = "since because as using use uses used note recall recalling noting observe fact"
    AT = "at"
    ASIDE = "attained achieved"  # Also `both sides vanish at x = 0`.
    EXISTS = "exists exist some"
    THEN = """then hence thus therefore so gives give giving yields yield yielding get gets obtain
        obtains implies imply implying shows show conclude follows prove proves claim becomes
        find see deduce leads means have has satisfies satisfy reads arrive which"""
    WISH = """need needs want wants require requires requiring ensure ensures guarantee iff
        equivalent equivalently whether unless until solve solves solving suffices enough
        sufficient violates"""
    NONE = ""


_CUES = {word: cue for cue in Cue for word in cue.value.split()}
# These govern a clause of their own, which a comma ends.
_SUBORDINATE = (
    Cue.FOR,
    Cue.IF,
    Cue.ANY,
    Cue.SINCE,
    Cue.WITH,
    Cue.AT,
    Cue.ASIDE,
    Cue.EXISTS,
    Cue.WISH,
)
_DECLARING = (Cue.LET, Cue.DEFINE, Cue.ASSUME, Cue.IF, Cue.WHERE, Cue.ANY, Cue.FOR, Cue.EXISTS)
_CONTINUES_A_LIST = frozenset(("and", "a", "an", "integer", "integers", "real", "positive"))


def words_of(parts: Parts) -> str:
    """The sentence with `$3` for a formula that is its fourth part."""
    return " ".join(p if isinstance(p, str) else f"${at}" for at, p in enumerate(parts))


def is_display(part: str | Formula) -> bool:
    return isinstance(part, Formula) and bool(part.environment)


def cue_of(parts: Parts, at: int) -> Cue:
    """The nearest cue before a formula, unless its clause has ended."""
    clause_ended = False
    for back in range(at - 1, max(at - _REACH, -1), -1):
        part, following = parts[back], parts[back + 1]
        if is_display(part) or part == ";":
            break
        if part in (",", ":"):
            is_word = isinstance(following, str) and following not in _CONTINUES_A_LIST
            clause_ended |= is_word or (part == "," and is_display(following))
        elif isinstance(part, str) and (cue := _cue_at(parts, back)):
            return Cue.THEN if clause_ended and cue in _SUBORDINATE else cue
    return Cue.NONE


def cue_of_display(parts: Parts, at: int) -> Cue:
    """A display is asserted, unless the words just before it say otherwise."""
    cue, previous = cue_of(parts, at), parts[at - 1] if at else ""
    if previous == "," and at > 1 and isinstance(parts[at - 2], Formula):
        is_inserted = "that" in parts[:at] and parts[parts.index("that") + 1] in (",", "for")
        return cue if is_inserted and cue is Cue.ASSUME else Cue.THEN
    if cue in (Cue.FOR, Cue.ANY, Cue.AT, Cue.ASIDE) and previous not in _CUES:
        return Cue.THEN
    is_a_result = previous in ("is", "are", "equals", "most", "least", "by")
    return Cue.THEN if is_a_result and cue in (Cue.WITH, Cue.IF, Cue.ASSUME) else cue


def cue_of_inline(parts: Parts, at: int, *, is_trailing: bool) -> Cue:
    """`is_trailing` if the formula qualifies one before it."""
    cue, before, after = cue_of(parts, at), parts[max(at - 2, 0) : at], parts[at + 1 : at + 3]
    for pair in (before, after[::-1]):
        if len(pair) == 2 and isinstance(pair[0], Formula) and pair[1] == "or":
            return Cue.WISH  # One of two alternatives is not assumed.
    if is_trailing:
        return Cue.SINCE if cue in (Cue.NONE, Cue.THEN, Cue.WISH) else cue
    is_set_off = len(before) == 2 and isinstance(before[0], Formula) and before[1] == ","
    is_last = not after or after[0] in ("holds", "for", "where", "so")
    return Cue.THEN if is_set_off and is_last and cue in _SUBORDINATE else cue  # `If A, B.`


def _cue_at(parts: Parts, at: int) -> Cue | None:
    word = str(parts[at])
    before = [part if isinstance(part, str) else "$" for part in parts[max(at - 4, 0) : at]]
    after = parts[at + 1]
    previous = before[-1] if before else ""
    cue = _CUES.get(word)
    if word == "that" and previous == "such":
        return Cue.EXISTS if cue_of(parts, at - 1) is Cue.EXISTS else Cue.ASSUME
    if word == "so" and after == "that" and _is_being_chosen(parts, at):
        return Cue.ASSUME
    if word == "as":
        if previous in ("long", "soon"):
            return Cue.IF
        return cue if previous in ("", ",") and isinstance(after, Formula) else None
    if word in ("satisfies", "satisfy", "satisfying", "has", "have") and previous != "we":
        outer = cue_of(parts, at) if previous != "," else Cue.NONE
        if outer in _DECLARING or word == "satisfying":
            return outer if outer in _DECLARING else Cue.ASSUME
    if word == "for" and (after in ("example", "instance") or "write" in before[-2:]):
        return None
    if word == "at":
        is_in_passing = isinstance(after, Formula) and previous not in ("", ",", "evaluating")
        return None if after in ("most", "least") else Cue.ASIDE if is_in_passing else cue
    if word == "with" and after in ("probability", "high", "respect"):
        return None
    if cue in (Cue.IF, Cue.FOR) and {"equality", "tight", "attained", "sharp"} & set(before):
        return Cue.ASIDE
    if word in ("some", "fixed") and cue_of(parts, at) in _DECLARING[:3]:
        return None
    if word == "if" and previous == "only":
        return Cue.WISH
    if word in ("any", "all", "every", "each") and cue_of(parts, at) in _DECLARING[:3]:
        return None
    if cue and {"not", "longer", "never", "cannot"} & set(before[-2:]):
        return Cue.WISH
    if word == "not" and isinstance(after, Formula):
        return Cue.WISH
    return cue


def _is_being_chosen(parts: Parts, at: int) -> bool:
    """`Choose n so that`, but not `Choose n = 4, so that`."""
    before = parts[at - 1] if at else ""
    is_settled = isinstance(before, Formula) and any(t.text == "=" for t in before.tokens)
    return before != "," and not is_settled and cue_of(parts, at) in (Cue.DEFINE, Cue.LET, Cue.WITH)


_STILL_ABOUT_THE_DISPLAY = re.compile(
    r"(?:[,;] )?(?:and )?(?:(?:which|this) )?(?:(?:is |are )?(?:holds?|valid|true|follows) )?"
    r"(?:where|here|for|if|when|whenever|provided|since|because|as|using|with(?! equality)|by|"
    r"in the|once|under|thanks|due|on account|uniformly|assuming)\b"
)
_MOVES_ON = re.compile(
    r"\b(?:so|hence|thus|therefore|then|giving|yielding|equality|tight|while|whereas|but|"
    r"which(?! (?:holds|is valid|is true|follows))|and (?:this|we|it|for|if|when))\b|;"
)
_REFERS_BACK = re.compile(
    r"here\b|(?:\S+ ){0,4}(?:last|first|second|third|final|previous|above|middle|this|both) "
    r"(?:two )?(?:step|inequalit|line|equalit|identit|bound|estimate)\S* "
    r"(?:\S+ ){0,3}(?:use|hold|follow|need|require|rel|is (?:valid|true|due|because|where))|"
    r"(?:this|these) (?:holds?|uses?|needs?|requires?|(?:is|are) (?:valid|true))|"
    r"(?:step |inequality |in )?[a-e] (?:we )?(?:use|hold|follow)"
)


def trailing(parts: Parts, display: int) -> range:
    """The parts after a display that qualify it, as `where u = ...` does."""
    end = next((at for at in range(display + 1, len(parts)) if is_display(parts[at])), len(parts))
    words = [part if isinstance(part, str) else "$" for part in parts[display + 1 : end]]
    text = " ".join(words)
    if not (start := _STILL_ABOUT_THE_DISPLAY.match(text)):
        return range(0)
    if end < len(parts) and "and" in words[:2]:
        return range(0)  # `..., and for x > 1,` leads to the next display.
    if stop := _MOVES_ON.search(text, start.end()):
        end = display + 1 + len(text[: stop.start()].split())
    return range(display + 1, end)


_CARRIES_ON = re.compile(r"(?:\S+ ){0,2}(?:also|similarly|likewise|hence|thus|therefore|so|then)\b")
_LEAVES_THE_CASE = re.compile(r"(?:\S+ ){0,2}in (?:general|(?:any|either|all|both) cases?)\b")


def carries_on(parts: Parts) -> bool:
    return bool(_CARRIES_ON.match(words_of(parts[:4])))


def leaves_the_case(parts: Parts) -> bool:
    return bool(_LEAVES_THE_CASE.match(words_of(parts[:6])))


def refers_back(parts: Parts) -> bool:
    """Whether a sentence explains the display before it: `The last step uses n >= 3`."""
    return bool(_REFERS_BACK.match(words_of(parts))) and not any(map(is_display, parts))


_DISOWNED = re.compile(
    r"\b(?:false|wrong|incorrect|tempting|mistake|erroneous|not (?:true|hold|valid)|"
    r"contradict\w*|absurd|impossible|otherwise|other case|conjecture|heuristic\w*|roughly|"
    r"approximately|ignoring|up to (?:a |log\w* )?(?:constant|factor)s?|asymptotically)\b"
)
_EVENTUALLY = re.compile(
    r"\b(?:sufficiently (?:large|small)|(?:large|small|big) enough|for (?:all )?(?:large|small)(?= \$)|"
    r"(?:near|around|close to)(?= (?:\$|zero|0|the origin))|neighbou?rhood)"
)
_IN_PASSING = re.compile(r"\b(?:would|example|instance|e g|say|typical\w*|in practice)\b")
_FOR_THE_SECTION = re.compile(r"\b(?:this|rest of the) (?:sub)?section\b")
_FOR_GOOD = re.compile(r"\b(?:throughout|henceforth|from now on|always|in what follows|standing)\b")
BINARY_LOGARITHM = re.compile(r"\blog\w* (?:\S+ ){0,8}base (?:2|two|\$)|\bbase (?:2|two) log")
NORMAL_LAW = re.compile(
    r"\b(?:normal|gaussian)\b.*\b(?:cdf|distribution function|c d f)|"
    r"\b(?:cdf|distribution function)\b.*\b(?:normal|gaussian)\b"
)


class Tone(NamedTuple):
    """What holds for a sentence as a whole."""

    hedge: str = ""  # The words by which it stops short of asserting its formulas, if any.
    in_passing: bool = False
    is_conditional: bool = False
    for_the_section: bool = False
    for_good: bool = False


def _is_an_interval(part: str | Formula) -> bool:
    signs = [t.text for t in part.tokens if t.text != r"\left"] if isinstance(part, Formula) else []
    return "," in signs and signs[0] in ("(", "[")


def tone_of(parts: Parts) -> Tone:
    text = words_of(parts)
    hedge = _DISOWNED.search(text) or _EVENTUALLY.search(text)
    on_an_interval = any(
        a in ("on", "over", "interval") and _is_an_interval(b) for a, b in pairwise(parts)
    )
    for_the_section = bool(_FOR_THE_SECTION.search(text))
    return Tone(
        hedge[0] if hedge else "on an interval" * on_an_interval,
        bool(_IN_PASSING.search(text)),
        any(part in ("if", "when", "whenever", "case", "event") for part in parts),
        for_the_section,
        bool(_FOR_GOOD.search(text)) and not for_the_section,
    )
