"""What words say of a name: `a positive integer $k$`, `$C$ is a universal constant`."""

import re
from enum import Enum
from typing import NamedTuple

from bounds.readers import symbols
from bounds.readers.documents import Formula
from bounds.referee.prose import Parts, words_of
from bounds.terms import Symbol, Term, call

_ROLE = (
    r"(?:(?:time )?horizon|(?:step|sample|block|batch) size|(?:learning )?rate|gap|threshold|"
    r"accuracy|tolerance|dimension|budget|radius|scale|variance|width)"
)
_NOT_REAL = (
    r"\b(?:matri(?:x|ces)|vectors?|operators?|tensors?|quaternions?|complex|imaginary|hermitian|"
    r"self adjoint|(?:semi ?)?definite|psd|roots? of unity|permutations?|"
    r"hessian|jacobian|invertible|orthogonal|(?:of|in|on) (?:an?|the) (?:\w+ )?"
    r"(?:group|ring|algebra|circle|dis[ck]|plane|space))\b(?! (?:norm|dimension))"
)
# Words of size or sign. Near a name, they may give it a range that its letter would not.
_SIZE = (
    r"\b(?:(?<!non )negative|non ?positive|not positive|beyond|huge|exceed\w*|surpass\w*|"
    r"at least|at most|"
    r"(?:larg|small|great|bigg|low|high|few)er than|(?:less|more) than|"
    r"(?:above|below|over|under|beneath|equals?|equal to) (?:zero|one|two|unity|\d))\b"
)
_NEGATED = r"\b(?:not|never|neither|nor|non(?! negative))(?: \w+ly| be| an?)* \w+"


class Quality(Enum):
    """Each value is a pattern for the words."""

    INTEGER = r"integers?|whole numbers?|natural numbers?"
    NATURAL = r"natural numbers?"
    REAL = r"reals?\b(?! valued)"
    POSITIVE = r"(?<!non )\bpositive\b(?! (?:semi|definite|part))"
    NONNEGATIVE = r"\bnon ?negative\b"
    NEGATIVE = r"^(?:an? )?(?:strictly )?negative(?: real| number| integer| constant)*$"
    NONPOSITIVE = r"^(?:an? )?non ?positive(?: real| number| integer| constant)*$"
    PROBABILITY = r"^(?:an? )?probabilit(?:y|ies)$"
    ARBITRARY = r"^(?:an? )?(?:any|arbitrary|free)\b"
    EVEN = r"\beven (?:\w+ )?(?:integer|number)"
    ODD = r"\bodd (?:\w+ )?(?:integer|number)"
    BETWEEN = r"\binside$"  # Its range may or may not include the ends.
    NOT_REAL = rf"(?!vector){_NOT_REAL}"  # The formulas show what is a vector, and where.
    ROLE = rf"{_ROLE}|probability"  # One that the usual range of its letter suits.
    # A feature of the problem, which may be a parameter or the very thing to be bounded.
    FEATURE = (
        r"\bthe (?:\w+ ){0,2}(?:expect\w+|probability|(?:small|larg)est (?:\w+ ){0,2}(?:loss|"
        r"reward|cost|gap|mean|variance|deviation|eigenvalue|norm|weight|increment|distance))\b"
    )
    # These fix a name's value elsewhere, or restrict it in a way that cannot be read.
    CONSTANT = r"(?:universal|absolute|numerical|suitable|appropriate|certain) (?:\w+ )?constant"
    ANY_CONSTANT = r"\bconstant"  # Unless the text lets it be any.
    TUNED = r"^(?:(?:so as )?to )?(?:(?:opt|min|max)imi[sz]|tun[ei]|best|optimal|balance)"
    RANDOM = r"random (?:variable|vector|matri|quantit|time)|stopping time|martingale|rademacher"
    DERIVED = (
        r"\bthe (?:\w+ ){0,2}(?:event|regret|solution|root|"
        r"m[ai][nx]imi[sz]er|supremum|infimum|limit)\b"
    )
    EXTREME = r"\bthe (?:\w+ ){0,2}(?:smallest|largest|least|optimal)\b"
    RESTRICTED = (
        r"\b(?:sufficiently|enough|(?:even|odd)(?! (?:\w+ )?(?:integer|number))|prime"
        rf"|power of|multiple of|divisible|between|close to|small|large|not|never)\b|{_SIZE}"
    )

    def fits(self, words: str) -> bool:
        return bool(re.search(self.value, words))


class Description(NamedTuple):
    qualities: frozenset[Quality]
    is_plural: bool  # Whether it is of every name in the formula.
    sorts: tuple[str, ...] = ()  # What the formulas' reader is to take the names for.


NOTHING = Description(frozenset(), is_plural=False)

_LIST = r"\$\d+(?:(?: ,| and| , and) \$\d+){0,8}"
_QUALITY = (
    r"(?:strictly|(?:non ?)?positive|(?:non ?)?negative|non ?zero|real|"
    r"natural|whole|integer|fixed|given|arbitrary|"
    r"universal|absolute|numerical|suitable|appropriate|certain|independent|random|rademacher|"
    r"sufficiently|large|small|enough|even|odd|prime|complex|imaginary|hermitian|"
    r"(?:semi ?)?definite)"
)
_NOUN = (
    r"(?:integer|number|real|constant|variable|parameter|scalar|vector|matri[xc]e?|operator|"
    r"tensor|distribution|function|weight)s?"
)
_BEFORE = re.compile(
    rf"\b(?P<words>(?:{_QUALITY} ){{0,5}}(?:{_NOUN}|{_QUALITY})(?: {_ROLE})?) (?P<list>{_LIST})"
)
_AFTER_A_VERB = re.compile(
    rf"(?P<list>{_LIST}) (?:the (?:[a-z]+ ){{1,4}}(?=be )|, which )?"
    r"(?P<verb>is|are|be|being|denotes?|for(?= the)) "
    r"(?P<words>(?:(?!and |with |such |let |where |that |of |so |we )[a-z]+ ?){1,6}"
    r"(?:(?<=sequence )of (?:[a-z]+ ?){1,3}|of)?)"
)
_AFTER = re.compile(  # Not `$n$ positive numbers`, which counts them.
    rf"(?P<list>{_LIST}) (?P<words>(?:an? )?(?:{_QUALITY} ){{0,5}}(?:integer|{_QUALITY}))"
    r"(?=$| [,;:$]| (?:and|with|such|so|we|then)\b)"
)
_SET_OFF = re.compile(rf"(?P<list>\$\d+) , (?P<words>an? (?:{_QUALITY} ){{0,3}}{_NOUN})(?=$| [,;])")
_BOTH = re.compile(
    rf"(?P<list>\$\d+ (?:[a-z]+ )?and (?:[a-z]+ ){{0,4}}\$\d+) (?:[a-z]+ )?(?:, both|are both|are) "
    rf"(?P<words>(?:{_QUALITY} ){{0,3}}integers)"
)
_TUNED_BEFORE = re.compile(
    r"\b(?P<words>(?:opt|min|max)imi[sz](?:e|ing) (?:[a-z]+ ){0,4}(?:over|in)|optimi[sz](?:e|ing)|"
    r"tun(?:e|ing)|(?:best|optimal)(?: choice of| value of)?) (?P<list>\$\d+)"
)
_TUNED_AFTER = re.compile(
    r"(?P<list>\$\d+) (?P<words>(?:so as )?to (?:balance|(?:opt|min|max)imi[sz]e))\b"
)
_SAME_CLAUSE = r"(?!(?:and|with|such|let|where|so|we|then|if|for) )"
_NO_NUMBER = re.compile(  # `$A$ and $B$ are symmetric $d \times d$ matrices`
    rf"(?P<list>{_LIST}) (?:, |which )*"
    r"(?P<verb>is|are|be|denotes?|lies?|for(?= the)|(?=an? |the )) ?"
    rf"(?P<words>(?:{_SAME_CLAUSE}(?!(?:of|on|in|to|by) )\S+ ){{0,7}}{_NOT_REAL})"
)
_SIZED = re.compile(rf"(?P<list>{_LIST}) (?:{_SAME_CLAUSE}[a-z,]+ ){{0,6}}?(?P<words>{_SIZE})")
_SIZED_BEFORE = re.compile(rf"(?P<words>\b(?<!non )negative) (?:[a-z]+ ){{0,3}}(?P<list>{_LIST})")
_SQUARE = re.compile(  # `Let $A, B$ be $n \times n$`
    rf"(?P<list>{_LIST}) (?:is|are|be) (?:[a-z]+ ){{0,3}}?(?<!on )(?<!in )(?<!over )\$(?P<size>\d+)"
)
_PHRASES = (
    *(_BEFORE, _AFTER_A_VERB, _AFTER, _SET_OFF, _BOTH, _TUNED_BEFORE, _TUNED_AFTER),
    *(_NO_NUMBER, _SIZED, _SIZED_BEFORE),
)
_SORTS = {
    "matrix": r"\b(?:matri(?:x|ces)\b(?! norm)|(?:semi ?)?definite|psd|hessian|invertible)",
    "distribution": r"\b(?:distributions?|probability vectors?)\b",
    "vector": r"\bvectors?\b(?! (?:norm|space))",
    "random": Quality.RANDOM.value,
    "function": r"\bfunctions?\b",
    "number": r"\b(?:scalars?|(?:real|positive) numbers?)\b",
}
_NORMS = {
    "euclidean": r"euclidean norm",
    "norm": r"\b(?:any|arbitrary|general|some|dual) norm",
    "bregman": "bregman",
}
_NO_COUNT = frozenset((r"\in", "=", *symbols.GREEK))


def descriptions(parts: Parts) -> dict[int, Description]:
    """By the position of the formula described."""
    text = words_of(parts)
    found: dict[int, Description] = {}
    for pattern in _PHRASES:
        for phrase in pattern.finditer(text):
            words = phrase["words"].strip()
            affirmed = words if Quality.NONPOSITIVE.fits(words) else re.sub(_NEGATED, "", words)
            qualities = frozenset(quality for quality in Quality if quality.fits(affirmed))
            if pattern in (_SIZED, _SIZED_BEFORE):  # `The negative gradient` has no sign.
                qualities -= {Quality.NEGATIVE, Quality.NONPOSITIVE}
            if Quality.RESTRICTED.fits(words):
                qualities |= {Quality.RESTRICTED}
            is_plural = _is_plural(words, phrase.groupdict().get("verb"))
            listed = [int(at) for at in re.findall(r"\d+", phrase["list"])]
            nearest_first = listed if pattern in (_BEFORE, _SIZED_BEFORE) else listed[::-1]
            head = re.split(r" (?:of|on|in|over|for|from|to|with)\b", affirmed)[0]
            sort = next((sort for sort, noun in _SORTS.items() if re.search(noun, head)), "")
            described = nearest_first if is_plural else nearest_first[:1]
            for at in _reached(parts, described, qualities) if qualities or sort else ():
                old = found.get(at, NOTHING)
                sorts = old.sorts or (sort,) * bool(sort)
                found[at] = Description(old.qualities | qualities, is_plural, sorts)
    for phrase in _SQUARE.finditer(text):
        size = parts[int(phrase["size"])]
        if isinstance(size, Formula) and any(t.text in (r"\times", "×") for t in size.tokens):
            square = Description(frozenset((Quality.NOT_REAL,)), True, ("matrix",))
            found |= dict.fromkeys(map(int, re.findall(r"\d+", phrase["list"])), square)
    return found


def norms_named(parts: Parts) -> list[str]:
    """What the formulas' reader is to take the double bars for, and projections."""
    text = words_of(parts) if "norm" in parts or "bregman" in parts else ""
    return [norm for norm, words in _NORMS.items() if re.search(words, text)]


def ranges_in_words(x: Symbol, qualities: frozenset[Quality]) -> list[Term]:
    is_integer = bool(qualities & {Quality.INTEGER, Quality.EVEN, Quality.ODD})
    found: list[Term] = [call("integer", x)] if is_integer else []
    if qualities & {Quality.EVEN, Quality.ODD}:
        found.append(call("integer", (x if Quality.EVEN in qualities else x + 1) / 2))
    if Quality.POSITIVE in qualities:
        return [*found, x >= 1 if is_integer else x > 0]
    if qualities & {Quality.NONNEGATIVE, Quality.NATURAL, Quality.PROBABILITY}:
        return [*found, x >= 0, *([x <= 1] if Quality.PROBABILITY in qualities else [])]
    if qualities & {Quality.NEGATIVE, Quality.NONPOSITIVE}:
        return [*found, x < 0 if Quality.NEGATIVE in qualities else x <= 0]
    return found


def _is_plural(words: str, verb: str | None) -> bool:
    if verb in ("is", "are"):
        return verb == "are"
    noun = re.search(rf"\b{_ROLE}$", words) or re.search(rf"\b{_NOUN}\b", words)
    return noun[0].endswith("s") if noun else not re.match(r"(?:an?|the)\b", words)


def _reached(parts: Parts, listed: list[int], qualities: frozenset[Quality]) -> list[int]:
    r"""In `integers $m, n$ and $\delta \in (0, 1)$` the description stops before `\delta`."""
    reached: list[int] = []
    for at in listed:
        formula = parts[at]
        tokens = formula.tokens if isinstance(formula, Formula) else ()
        spelled = {symbols.SYNONYMS.get(token.text, token.text) for token in tokens}
        if reached and spelled & (_NO_COUNT if Quality.INTEGER in qualities else symbols.RELATIONS):
            break
        reached.append(at)
        if "," in spelled:
            break
    return reached
