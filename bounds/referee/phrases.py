r"""Relations said in words, as formulas: `$p$ lies in $[0, 1]$` becomes `$p \in [0, 1]$`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bounds.readers import symbols
from bounds.readers.cursor import split, texts
from bounds.readers.documents import Formula
from bounds.readers.parts import has_relation
from bounds.readers.tokens import Token, tokenize
from bounds.referee.prose import Parts, is_an_interval, is_display, words_of
from bounds.terms.errors import BoundsError

_LONGEST_NAME = 9  # Symbols.
_SIGNS = {
    r"\in": r"(?:in|to|over|from)(?: the(?: open| closed| half open)? (?:interval|range|set))?",
    ">=": r"at least|not? (?:less|smaller) than|(?:greater|larger) than or equal to",
    "<=": r"at most|not? (?:more|greater|larger) than|(?:less|smaller) than or equal to|not exceed",
    ">": r"(?:greater|larger|bigger) than|above|exceeds",
    "<": r"(?:less|smaller) than|below",
    "between": "between",
}
_COMPARED = re.compile(
    r"(?P<names>(?:\$\d+ (?:, and|,|and) ){0,4}\$\d+) (?:, which )?"
    r"(?P<verb>(?:is|are|be|being|does|lies?|belongs?|ranges?|var(?:y|ies)|stays) )?(?:both )?"
    r"(?P<noun>(?:an? |any )?(?:positive |real )?"
    r"(?:numbers?|reals?|integers?|probabilit(?:y|ies)|parameters?) "
    r"(?:, |that is |which is |of (?=at ))?)?"
    rf"(?P<strictly>strictly )?(?P<sign>{'|'.join(_SIGNS.values())}) "
    r"\$(?P<limit>\d+)(?: and \$(?P<top>\d+))?"
)
_PLURAL = ("are ", "be ", "lie ", "belong ", "range ", "vary ")
_ROLE = r"(?:the (?:[a-z]+ ){1,2})?"
# Only the end of the clause tells `take $x$ to be $L$` from `take $f$ to be $L$-smooth`.
_CHOSEN = re.compile(
    rf"\b(?:(?:tak|choos|pick|set|let|defin|put|with)\w* {_ROLE}\$(\d+) "
    r"(?:to be|(?:be )?equal(?: to)?|to|as|denote)|"
    rf"(?:replac|substitut)\w+ {_ROLE}\$(\d+) (?:by|with)|"
    r"writ\w+ \$(\d+) for|"
    r"the (?:best|optimal) \$(\d+) is|"
    r"(?<=\$)(\d+) (?:is (?:given by|defined (?:as|by|to be)|equal to)|equals|stands for)|"
    r"(?<=let \$)(\d+) (?:be|denote) the (?:matrix|vector|quantity|sum|number|ratio|function)|"
    r"denote by \$(\d+) the (?:ratio|quantity|number|value)) \$(?P<value>\d+)"
    r"(?=$| [,;:]| (?:and|so|we|then|in|to|gives|yields|turns|makes|shows|leaves|balances)\b)"
)
_DRAWN = re.compile(
    r"\b(?:draw|sampl|choos|pick|select|play|pull)\w* (?:[a-z]+ ){0,3}\$(\d+) "
    r"(?:at random |randomly )?(?:from|according to) "
    r"(?:the )?(?:probability )?(?:distribution )?\$(\d+)"
)
_AT_RANDOM = r"(?:uniformly(?: at random| distributed)?|at random|uniform)"
_DRAWN_UNIFORMLY = re.compile(
    r"\$(\d+) (?:(?:is|be|are) )?(?:(?:drawn|sampled|chosen|picked|selected|distributed) )?"
    rf"(?:independently (?:and )?)?{_AT_RANDOM}(?: (?:from|on|in|over|among) (?:the set )?\$(\d+))?"
    r"\b(?! from)(?!.* (?:according|probabilit|proportional|distribution|weight|replacement))"
)
_UNIFORM_LAW = re.compile(
    r"(?:\$(\d+) (?:is|be|denotes?) the uniform distribution|the uniform distribution \$(\d+)) "
    r"(?:on|over) (?:the set )?\$(\d+)"
)
_EVENT = re.compile(
    r"(?:\$(\d+) (?:be|is|denotes?|as|for) the (?:\w+ )?event|event \$(\d+) (?:as|by|to be)) "
    r"(?:that |where |in which )?\$(\d+)(?: holds)?(?=$| ;| , (?:then|so|we)\b)"
)
_NUMERALS = ("zero", "one", "two")
Rewrite = tuple[int, int, list[str | Formula]]  # The first and last parts, and what replaces them.


def with_signs_for_words(parts: Parts) -> Parts:
    of_laws = (_draws, _uniform_draws, _uniform_laws)
    for rewrites in (_quantifiers, _loops, _numerals, _choices, *of_laws, _events, _comparisons):
        done = [*parts]
        for first, last, replacement in [*rewrites(parts)][::-1]:
            done[first : last + 1] = replacement
        parts = done
    return parts


def _quantifiers(parts: Parts) -> Iterator[Rewrite]:
    r"""The other way round: `$\forall n \ge N$` becomes `for all $n \ge N$`."""
    for at, part in enumerate(parts):
        if isinstance(part, Formula) and not is_display(part):
            pieces, signs = split(part.tokens, symbols.QUANTIFIERS)
            said = [(), *(symbols.QUANTIFIERS[sign.text] for sign in signs)]
            rewritten: list[str | Formula] = []
            for words, piece in zip(said, pieces, strict=True):
                rewritten += [*words, *([Formula((*piece,), part.place)] if piece else [])]
            if signs and "{" not in (token.text.lstrip("\\") for token in pieces[0]):
                yield at, at, rewritten


def _loops(parts: Parts) -> Iterator[Rewrite]:
    r"""`for $t = 1$ to $T$`, and `for $t = 1 : T$`, as `for $t = 1, \dots, T$`."""
    for at, part in enumerate(parts):
        if isinstance(part, str) or is_display(part) or "for" not in parts[max(at - 3, 0) : at]:
            continue
        sides, signs = split(part.tokens, ("=", r"\gets", r"\leftarrow", ":"))
        is_spelled = "to" in parts[at + 1 : at + 2] and at + 2 < len(parts)
        if not (is_spelled or texts(signs[1:]) == [":"]):
            continue
        sides += [[*_tokens(parts[at + 2])]] if is_spelled else []
        if len(sides) == 3 and all(sides) and signs[0].text != ":" and _is_a_name(sides[0]):
            listed = [*sides[1], *tokenize(r", \dots,"), *sides[2]]
            yield at, at + 2 * is_spelled, [_joined(sides[0], "=", listed)]


def _numerals(parts: Parts) -> Iterator[Rewrite]:
    """`exceeds one`, at the end of a clause."""
    for at in range(1, len(parts)):
        word, after = parts[at], [*parts[at + 1 : at + 2], ","][0]
        is_compared = parts[at - 1] in ("than", "exceeds", "least", "most", "above", "below")
        if word in _NUMERALS and is_compared and after in (",", ";", "and", "so", "then", "we"):
            yield at, at, [Formula((Token(str(_NUMERALS.index(word))),), None)]


def _choices(parts: Parts) -> Iterator[Rewrite]:
    for phrase in _CHOSEN.finditer(words_of(parts)):
        at, last = map(int, filter(None, phrase.groups()))
        name, value = _tokens(parts[at]), parts[last]
        if not (_is_a_name(name) and isinstance(value, Formula)) or is_an_interval(value):
            continue
        if _tokens(value):
            yield at, last, [_joined(name, "=", value.tokens)]
        elif is_display(value):
            with suppress(BoundsError):
                if not has_relation(value.items):
                    sign = Token(":=", value.place)
                    yield at, last, [replace(value, tokens=(*name, sign, *value.tokens))]


def _draws(parts: Parts) -> Iterator[Rewrite]:
    r"""`draws $I_t$ from $p_t$` as `$I_t \sim p_t$`."""
    for phrase in _DRAWN.finditer(words_of(parts)):
        at, last = map(int, phrase.groups())
        name, law = _tokens(parts[at]), _tokens(parts[last])
        if _is_a_name(name) and _is_a_name(law) and law[0].text in ("p", "q", r"\pi"):
            yield at, last, [_joined(name, r"\sim", law)]


def _uniform_draws(parts: Parts) -> Iterator[Rewrite]:
    r"""`$I$ is drawn uniformly from $[K]$`, and `$I \in [K]$ is drawn at random`."""
    for phrase in _DRAWN_UNIFORMLY.finditer(words_of(parts)):
        at, last = int(phrase[1]), int(phrase[2] or phrase[1])
        said = parts[at]
        sides = split(said.tokens, (r"\in",))[0] if isinstance(said, Formula) else []
        name, home = (_tokens(said), _tokens(parts[last])) if phrase[2] else (sides[0], sides[-1])
        if _is_a_name(name) and (phrase[2] or sides[1:]) and _count(home):
            yield at, last, [_joined(name, r"\sim", [*tokenize("U("), *home, Token(")")])]


def _uniform_laws(parts: Parts) -> Iterator[Rewrite]:
    r"""`the uniform distribution $u$ on $[K]$` has `$u = \mathbf{1}/K$`."""
    for phrase in _UNIFORM_LAW.finditer(words_of(parts)):
        at, last = map(int, filter(None, phrase.groups()))
        if _is_a_name(name := _tokens(parts[at])) and (count := _count(_tokens(parts[last]))):
            value = [*tokenize(r"\frac{\mathbf 1}{"), *count, Token("}")]
            yield at, at, [_joined(name, "=", value)]


def _count(home: Sequence[Token]) -> Sequence[Token]:
    r"""The `K` of `[K]` or `\{1, \dots, K\}`."""
    pieces = split(home[1:-1], (",",))[0]
    is_listed = texts(home[:3]) == [r"\{", "1", ","] and "dots" in "".join(texts(home))
    return pieces[-1] if is_listed or (texts(home[:1]) == ["["] and len(pieces) == 1) else ()


def _events(parts: Parts) -> Iterator[Rewrite]:
    r"""`$A$ be the event that $X > 1$` as `$A = \{X > 1\}$`."""
    for phrase in _EVENT.finditer(words_of(parts)) if "event" in parts else ():
        at, last = map(int, filter(None, phrase.groups()))
        name, said = _tokens(parts[at]), parts[last]
        if (
            _is_a_name(name)
            and isinstance(said, Formula)
            and not (is_display(said) or _tokens(said))
        ):
            is_a_set = r"\{" in texts(said.tokens[:2])
            event = said.tokens if is_a_set else (Token(r"\{"), *said.tokens, Token(r"\}"))
            yield at, last, [_joined(name, "=", event)]


def _comparisons(parts: Parts) -> Iterator[Rewrite]:
    for phrase in _COMPARED.finditer(words_of(parts)):
        sign = next(sign for sign, words in _SIGNS.items() if re.fullmatch(words, phrase["sign"]))
        listed = [int(at) for at in re.findall(r"\d+", phrase["names"])]
        is_plural = phrase["verb"] in _PLURAL and all(_is_a_name(_tokens(parts[n])) for n in listed)
        first, *others = listed if is_plural else listed[-1:]
        names, last = _tokens(parts[first]), int(phrase["limit"])
        limit = _tokens(parts[last])
        if not (_is_a_name(names) and limit):
            continue
        for at in others:
            names = _joined(names, ",", _tokens(parts[at])).tokens
        words: list[str | Formula] = []
        if "integer" in (phrase["noun"] or ""):
            words = ["are", "integers"] if others else ["is", "an", "integer"]
        if "positive" in (phrase["noun"] or ""):
            words = [*(words or ["is"]), "positive"]
        if sign == r"\in":
            if is_an_interval(parts[last]):
                yield first, last, [_joined(names, sign, limit), *words]
        elif not (phrase["verb"] or phrase["noun"] or phrase["sign"] == "exceeds"):
            continue
        elif sign != "between":
            yield first, last, [_joined(names, sign, limit), *words]
        elif phrase["top"] and (top := _tokens(parts[int(phrase["top"])])):
            sign = "<" if phrase["strictly"] else "<="
            if not (phrase["strictly"] or "integer" in (phrase["noun"] or "")):
                words = [*(words or ["are" if others else "is"]), "inside", ","]
            above = _joined(limit, sign, names).tokens
            yield first, int(phrase["top"]), [_joined(above, sign, top), *words]


def _tokens(part: str | Formula) -> Sequence[Token]:
    """Of a formula in the prose that is no relation itself."""
    if isinstance(part, str) or is_display(part):
        return ()
    has_a_sign = any(token.text in symbols.SIGNS_OF_ORDER for token in part.tokens)
    return () if has_a_sign else part.tokens


def _is_a_name(tokens: Sequence[Token]) -> bool:
    return 0 < len(tokens) <= _LONGEST_NAME


def _joined(left: Sequence[Token], sign: str, right: Sequence[Token]) -> Formula:
    return Formula((*left, Token(sign, left[0].place), *right), left[0].place)
