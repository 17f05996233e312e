"""What the words of a sentence say of it as a whole, and of the display before it."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from bounds.readers.documents import Formula

Parts = Sequence[str | Formula]
_REACH = 120  # Words after a formula that can qualify it.


def words_of(parts: Parts) -> str:
    """The sentence with `$3` for a formula that is its fourth part."""
    return " ".join(p if isinstance(p, str) else f"${at}" for at, p in enumerate(parts))


def is_display(part: str | Formula) -> bool:
    return isinstance(part, Formula) and bool(part.environment)


_STILL_ABOUT_THE_DISPLAY = re.compile(
    r"(?:[,;] )?(?:and )?(?:(?:which|this) )?(?:(?:is |are )?(?:holds?|valid|true|follows) )?"
    r"(?:where|here|for|if|when|whenever|provided|since|because|as|using|with(?! equality)|by|"
    r"in the|once|under|thanks|due|on account|uniformly|assuming|given|so long|in which|recall\w*|"
    r"(?:after|on|upon) (?:\w+ing|the range)|at(?= \$)|the \w+ (?:step|inequality|equality|line))\b"
)
_MOVES_ON = re.compile(
    r"\b(?:so(?! long)|hence|thus|therefore|then|giving|yielding|equality|tight|while|whereas|but|"
    r"which(?! (?:holds|is valid|is true|follows))|and (?:this|we|it|for|if|when))\b|;"
)
_REFERS_BACK = re.compile(
    r"here\b|(?:\S+ ){0,4}(?:last|first|second|third|final|previous|above|middle|this|both) "
    r"(?:two )?(?:step|inequalit|line|equalit|identit|bound|estimate)\S* "
    r"(?:\S+ ){0,3}(?:use|hold|follow|need|require|rel|is (?:valid|true|due|because|where))|"
    r"(?:this|these) (?:holds?|uses?|needs?|requires?|follows|(?:is|are) (?:valid|true|because))|"
    r"(?:in|for) (?:\S+ ){1,3}(?:step|inequalit|line|equalit|equation)\S* (?:\S+ ){0,3}use|"
    r"(?:step |inequality |in )?[a-e] (?:we )?(?:use|hold|follow)"
)


def trailing(parts: Parts, display: int) -> range:
    """The parts after a display that qualify it, as `where u = ...` does."""
    limit = min(len(parts), display + _REACH)
    end = next((at for at in range(display + 1, limit) if is_display(parts[at])), limit)
    words = [part if isinstance(part, str) else "$" for part in parts[display + 1 : end]]
    text = " ".join(words)
    if not (start := _STILL_ABOUT_THE_DISPLAY.match(text)):
        return range(0)
    if end < limit and "and" in words[:2]:
        return range(0)  # `..., and for x > 1,` leads to the next display.
    if stop := _MOVES_ON.search(text, start.end()):
        end = display + 1 + len(text[: stop.start()].split())
    return range(display + 1, end)


_CARRIES_ON = re.compile(r"(?:\S+ ){0,2}(?:also|similarly|likewise|hence|thus|therefore|so|then)\b")
_LEAVES_THE_CASE = re.compile(
    r"(?:\S+ ){0,2}(?:in (?:general|(?:any|either|all|both) cases?)|"
    r"without (?:this|that|any) (?:condition|assumption|restriction))\b"
)

_STATEMENT = r"(?:\w+ ){0,2}(?:ref|(?:theorem|lemma|proposition|corollary) \d)"
_ANNOUNCES = re.compile(rf"\b(?:prov(?:e|es|ing)|proof of|establish\w*) {_STATEMENT}")
_BEGINS = re.compile(
    rf"(?:^(?:to|we|let us)|\b(?:now|next|ready to|able to)) (?:\w+ )?prove {_STATEMENT}|"
    rf"(?:^|\b(?:turn to|give|present|conclude|complete) (?:the|our) )proof of {_STATEMENT}"
)
_BORROWS = re.compile(
    r"\b(?:(?:assumptions?|hypothes[ei]s|conditions?|setting|setup|notation) (?:as )?(?:of|in)|"
    rf"(?:\$\d+|be) as in) {_STATEMENT}"
)
_SUPPOSES_AN_EVENT = re.compile(
    r"\b(?:on|under|given|assum(?:e|ing)|suppose|if|when(?:ever)?)"
    r"(?: that| the| good| clean| events?| \$ and)*$"
)
_INDUCTIVELY = re.compile(
    r"\b(?:assum\w+|suppose) (?:\w+ ){0,5}(?:holds|true) (?:for|at) (?:[a-z]+ ){0,2}\$(\d+)"
)
_QUANTIFIERS = frozenset(("for", "all", "every", "each", "any", "some", "exists"))
_PLAIN = re.compile(
    r"(?:arm|round|time|step|timestep|index|indice|iteration|state|action|integer|real|number|"
    r"point|vector|epoch|episode|stage|phase|coordinate|expert|pair|value|agent|client|node|"
    r"sample|polic(?:y|ie)|two|the|of|fixed|given|positive|and|,)s?"
)
_DENIALS = frozenset(
    ("not", "false", "fails", "unlike", "without", "instead", "violated", "either")
)


def carries_on(parts: Parts) -> bool:
    return bool(_CARRIES_ON.match(words_of(parts[:4])))


def leaves_the_case(parts: Parts) -> bool:
    return bool(_LEAVES_THE_CASE.match(words_of(parts[:6])))


def announces_a_proof(parts: Parts) -> bool:
    return bool(_ANNOUNCES.search(words_of(parts)))


def begins_a_proof(parts: Parts) -> bool:
    """Unlike `We prove Lemma 2 in the appendix`, and `In the proof of Lemma 2, ...`."""
    return bool(_BEGINS.search(words_of(parts))) and "appendix" not in parts


def borrows_hypotheses(parts: Parts) -> bool:
    return bool(_BORROWS.search(words_of(parts)))


def is_narrowed(parts: Parts, at: int) -> bool:
    """Whether words leave only some values to a letter, as in `for every suboptimal arm $i$`."""
    before = takewhile(lambda part: isinstance(part, str), reversed(parts[max(at - 5, 0) : at]))
    words = [str(word) for word in before]
    opening = next((n for n, word in enumerate(words) if word in _QUANTIFIERS), None)
    if opening is None:
        return False
    return words[opening] in ("some", "exists") or not all(map(_PLAIN.fullmatch, words[:opening]))


def supposes_an_event(parts: Parts, at: int) -> bool:
    before = " ".join(p if isinstance(p, str) else "$" for p in parts[max(at - 7, 0) : at])
    return bool(_SUPPOSES_AN_EVENT.search(before)) and not denies(parts)


def induction_hypothesis(parts: Parts) -> int | None:
    """Where the `n - 1` of `suppose that the claim holds for n - 1` stands."""
    return int(found[1]) if (found := _INDUCTIVELY.search(words_of(parts))) else None


def denies(parts: Parts) -> bool:
    return any(part in _DENIALS for part in parts if isinstance(part, str))


def refers_back(parts: Parts) -> bool:
    """Whether a sentence explains the display before it: `The last step uses n >= 3`."""
    return bool(_REFERS_BACK.match(words_of(parts))) and not any(map(is_display, parts))


_DISOWNED = re.compile(
    r"\b(?:(?:is|be|are) (?:\w+ )?(?:false|wrong|incorrect|impossible(?! to))|tempting|mistake to|"
    r"erroneous\w*|wrongly|incorrectly|not (?:true|hold|valid)|contradict\w*|absurd|"
    r"(?:^|(?<=[;,] )|(?<=and ))otherwise(?! (?:, )?(?:if|when) \$)|"
    r"in the other case|conjecture|heuristic\w*)\b|"
    r"(?<=\d )fails(?=$| [,;]| in general)"
)
_PSEUDOCODE = re.compile(
    r"(?:^|(?<=[,;:] ))(?:repeat\b|while(?= \$))|\b(?:go (?:back )?to step|end (?:for|while|if))\b"
)
_UPDATES = re.compile(
    r"(?:^|(?<=[,;:] )|(?<=then )|(?<=and )|(?<=we )|(?<=\d ))(?:update|increment|decrement|"
    r"increase|decrease|(?:re)?assign|overwrite|reset|replace(?= \$\d+$))\b|"
    r"\b(?:updates|updated|incremented|overwritten)\b"
)
_LOOSELY = re.compile(  # Not of a remark that an exact formula then backs.
    r"\b(?:roughly|approximately|ignoring|asymptotically|eventually|from some \w+ on\w*|"
    r"(?<!agree )(?<!tight )(?<!sharp )(?<!optimal )up to (?:a |log\w* )?(?:constant|factor)s?)\b"
    r"(?![a-z ]*(?:, )?(?:since|because) \$)"
)
_EVENTUALLY = re.compile(
    r"\b(?:for|when|if|once|provided|with|choos\w+|tak\w+|assum\w+) (?:\S+ ){0,3}?"
    r"(?P<words>sufficiently (?:large|small)|(?:large|small|big) enough|(?:large|small)(?= \$)|"
    r"(?:near|around|close to)(?= (?:\$|zero|0|the origin))|neighbou?rhood|"
    r"but finitely|infinitely many)"
)
_FROM_SOME_POINT = re.compile(
    r"\b(?:exists?|there is|find) (?:\w+ ){0,3}\$(\d+) (?:\S+ ){0,3}?"
    r"(?:for(?: all| every| any)?|whenever|if) \$(\d+)"
)
_IN_PASSING = re.compile(
    r"\b(?:would|for (?:example|instance)|e g|say(?! that)|typically|in practice)\b"
)
_FOR_THE_SECTION = re.compile(r"\b(?:this|rest of the) (?:sub)?section\b")
_FOR_GOOD = re.compile(
    r"\b(?:throughout|henceforth|from now on|always|in what follows|here and below|standing)\b"
)
_ADDS_ON = re.compile(r"\b(?:moreover|further\w*|also|in addition|additionally|in particular)\b")
_OPTIMISES = re.compile(r"\b(?:(?:opt|min|max)imi[sz]\w+|balanc\w+|is (?:small|larg)est)\b")
_CONCLUDES = re.compile(
    r"\b(?:therefore|thus|hence|so|then|consequently|gives?|yields?|implies|follows|leads|becomes|"
    r"we (?:\w+ )?(?:have|get|obtain|find|see|conclude|deduce|arrive)|recall|note|notice|observe|"
    r"by (?:the )?definition|re ?writ\w+|be (?:written|expressed)|simplifies|indeed)\b"
)
_NAMES_A_NOTION = re.compile(
    r"\b(?:we (?:say|call)|(?:is|are) (?:said|called)|means that|to mean)\b"
)
_SETS_A_GOAL = re.compile(
    r"\b(?:(?:we|will|shall|now|first|next|us) (?:show|prove|claim)|"
    r"(?:remains|left|goal is|aim is|going|ready) to (?:show|prove|verify))\b"
)
_RECALLS = re.compile(r"\b(?:be the|generated|produced|defined|given by|ref|above|iterates)\b")


class Tone(NamedTuple):
    """What holds for a sentence as a whole."""

    hedge: str = ""  # The words by which it stops short of asserting its formulas, if any.
    in_passing: bool = False
    is_conditional: bool = False
    for_the_section: bool = False
    for_good: bool = False
    says_some: bool = False  # As in `for some constant`.
    says_constant: bool = False
    says_real: bool = False
    adds_on: bool = False  # As in `moreover, if`.
    optimises: bool = False  # Then `gives x = 1/n` chooses `x`.
    names_a_notion: bool = False  # As in `we say that`.
    announces: bool = False  # As in `it remains to show that`.
    updates: bool = False  # Then a lone equation is an assignment.
    concludes: bool = False  # As `therefore` does.
    recalls: bool = False  # As in `let $f$ be the function above`.


def is_an_interval(part: str | Formula) -> bool:
    signs = [t.text for t in part.tokens if t.text != r"\left"] if isinstance(part, Formula) else []
    return "," in signs and signs[0] in ("(", "[")


def _is_a_threshold(parts: Parts, name: int, bound: int) -> bool:
    """Whether the one formula is the end of the other, as `N` is of `n > N`."""
    short, long = (
        "".join(t.text for t in getattr(parts[at], "tokens", ())) for at in (name, bound)
    )
    return long.endswith(re.split(r"\\in|[<>]|\\[lg]e", short)[0].rstrip("\\,"))


def _hedge(parts: Parts, text: str) -> str:
    if disowned := _DISOWNED.search(text) or _LOOSELY.search(text) or _PSEUDOCODE.search(text):
        return disowned[0]
    if eventually := _EVENTUALLY.search(text):
        return eventually["words"]
    if (found := _FROM_SOME_POINT.search(text)) and _is_a_threshold(
        parts, *map(int, found.groups())
    ):
        return "there exists"
    for at, part in enumerate(parts):
        if at and parts[at - 1] in ("on", "over", "interval") and is_an_interval(part):
            around = (*parts[max(at - 2, 0) : at], *parts[at + 1 : at + 5])
            if any(isinstance(other, Formula) for other in around) and "so" not in around:
                return "on an interval"
    return ""


def tone_of(parts: Parts) -> Tone:
    text = words_of(parts)
    for_the_section = bool(_FOR_THE_SECTION.search(text))
    return Tone(
        _hedge(parts, text),
        bool(_IN_PASSING.search(text)),
        any(part in ("if", "when", "whenever", "case", "event") for part in parts),
        for_the_section,
        bool(_FOR_GOOD.search(text)) and not for_the_section,
        "some" in parts,
        "constant" in text,
        "real" in parts,
        bool(_ADDS_ON.search(text)),
        bool(_OPTIMISES.search(text)),
        bool(_NAMES_A_NOTION.search(text)),
        bool(_SETS_A_GOAL.search(text)),
        bool(_UPDATES.search(text)),
        bool(_CONCLUDES.search(text)),
        bool(_RECALLS.search(text)),
    )
