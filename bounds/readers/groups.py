"""From a formula's tokens to what a reader sees: no layout, one spelling, brackets matched.

Afterwards a letter or a word that is a name is a token of plain letters, such as `x`, `Delta` or
`Reg`, and a word of prose starts with `QUOTE`.
"""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

from bounds.readers import symbols
from bounds.readers.symbols import QUOTE
from bounds.readers.tokens import OVERLONG, Gap, Stream, Token, tokenize
from bounds.terms.errors import Unreadable

MAX_TOKENS = 20_000
MAX_DEPTH = 40
COMMA_IN_DOUBT = "{,}"

_OPERATORS = symbols.APPLIED | symbols.EXTREMA | symbols.OPERATORS
_WORDS = {command[1:]: command for command in _OPERATORS | {r"\sqrt"}}
_WORDS |= {"Tr": r"\tr", "trace": r"\tr", "Trace": r"\tr"}
_LOOKS_LIKE_A_WORD = re.compile(
    r"Var|Cov|Pr|KL|regret|[A-Z][a-z]{4,}|(?=.{4})[A-Za-z]*[aiouy][a-z]{2,}"
)
_LAYOUT = re.compile(
    r"\\(begin|end)\{(align(ed)?(at)?|split|gather(ed)?|multline(d)?|equation|eqnarray|flalign)"
    r"\*?\}"
)
_TYPED = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_CLOSERS = {
    "(": (")", "]"),
    "[": ("]", ")"),
    "{": ("}",),
    r"\{": (r"\}",),
    r"\lceil": (r"\rceil",),
    r"\lfloor": (r"\rfloor",),
    r"\langle": (r"\rangle",),
    r"\lvert": (r"\rvert",),
    r"\lVert": (r"\rVert",),
}
_CLOSING = frozenset(closer for closers in _CLOSERS.values() for closer in closers)
_BARS = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}
_BARE = {sided: bar for bar, sides in _BARS.items() for sided in sides}
_SPACED = symbols.RELATIONS | {"+", "-", "/", r"\cdot"}  # Braces around these only change spacing.
_LONGEST_INTERVAL = 60  # Symbols.
_SHAPES = {
    **dict.fromkeys("0123456789", "0"),
    **dict.fromkeys(symbols.RELATIONS, "<"),
    **dict.fromkeys((".", ";", "&", "\\\\", r"\quad"), " "),
    "=": "=",
    ",": ",",
    "_": "_",
    "^": "_",
}
_BEFORE_AN_OPERAND = symbols.RELATIONS | _OPERATORS | {"+", "-", "/", ",", r"\cdot"}


def grouped(tokens: Sequence[Token], words: Container[str] = ()) -> list[Token]:
    """`words` are runs of letters that are known to be one name."""
    if len(tokens) > MAX_TOKENS or any(token.text == OVERLONG for token in tokens):
        raise Unreadable(f"the formula has more than {MAX_TOKENS:,} symbols")
    return _with_decimal_commas(_matched(_with_round_ends(_Normaliser(tokens, words).run())))


def _with_round_ends(tokens: list[Token]) -> list[Token]:
    r"""The French `\in ]0, 1[` as `\in (0, 1)`."""
    for start in (at + 1 for at, token in enumerate(tokens) if token.text == r"\in"):
        ahead = range(start, min(start + _LONGEST_INTERVAL, len(tokens)))
        ends = [at for at in ahead if tokens[at].text in ("[", "]")][:2]
        between = [token.text for token in tokens[start : ends[-1]]] if len(ends) == 2 else []
        is_closed = between.count(")") > between.count("(") or r"\in" in between
        if {",", ";"} & set(between) and set(between[: ends[0] - start]) <= {"{"} and not is_closed:
            for at, (outward, bracket) in zip(ends, (("]", "("), ("[", ")")), strict=True):
                if tokens[at].text == outward and between[-1] not in _BEFORE_AN_OPERAND:
                    tokens[at] = tokens[at].like(bracket)
    return tokens


def _with_decimal_commas(items: list[Token]) -> list[Token]:
    """Outside brackets and longer lists, `0,5` is `0{,}5`, or else cannot be read."""
    shape = "".join(_SHAPES.get(item.text, "x") for item in items)
    for number in re.finditer(r"(?<![0,_])0+(?:,0+|(?:,000)+)(?!0|,.)", shape):
        before, after = shape[: number.start()], shape[number.end() :]
        is_a_side = re.search("[=<]$", before) and re.match("[=<]", after)  # `x > 1,0 < y`
        is_a_value = re.fullmatch("(.*[ ,])?x(_.)?=", before) and re.match("$|[ ,]", after)
        may_be_a_list = is_a_side or (is_a_value and len(number[0]) == 3)  # `k = 1,2`
        for at in range(*number.span()):
            if shape[at] == "," and not items[at + 1].gap:
                braced = items[at]._replace(text="{", items=(items[at],), close="}")
                items[at] = items[at].like(COMMA_IN_DOUBT) if may_be_a_list else braced
    return items


def flat(items: Iterable[Token]) -> list[str]:
    """The spelling of each token, brackets included."""
    return [
        text for item in items for text in (item.text, *flat(item.items), item.close) if text != ""
    ]


def latex(items: Iterable[Token]) -> str:
    """LaTeX with a space between any two symbols, and no braces around a single one."""
    words = ("\\" + text if text in symbols.GREEK else text.lstrip(QUOTE) for text in flat(items))
    return re.sub(r"(?<!\\)\{ (\S+) \}", r"\1", " ".join(words))


def compact(spaced: str) -> str:
    """What `latex` gives, spaced as people type it."""
    tight = re.sub(r"(\\[A-Za-z]+ (?=[A-Za-z0-9]))| ", lambda found: found[1] or "", spaced)
    return re.sub(r"[<>!:]?=:?|[<>]", lambda sign: f" {_TYPED.get(sign[0], sign[0])} ", tight)


def _spelled(source: str, token: Token) -> list[Token]:
    return [Token(part.text, token.place) for part in tokenize(source)]


class _Normaliser:
    def __init__(self, tokens: Sequence[Token], words: Container[str]) -> None:
        self.stream, self.words = Stream(tokens), words
        self.done: list[Token] = []
        self.gap = Gap.NONE
        self.rereads = 0

    def run(self) -> list[Token]:
        while self.stream:
            token = self.stream.take()
            self.gap = max(self.gap, token.gap)
            self.read(token, symbols.SYNONYMS.get(token.text, token.text))
        return self.done

    def emit(self, token: Token, text: str) -> None:
        if self.done and (joined := symbols.LIGATURES.get((self.done[-1].text, text))):
            self.done[-1] = self.done[-1].like(joined)
        else:
            self.done.append(Token(text, token.place, self.gap))
        self.gap = Gap.NONE

    def reread(self, tokens: list[Token]) -> None:
        self.rereads += len(tokens)
        if self.rereads > MAX_TOKENS * 5:
            raise Unreadable("the formula is nested too deeply")
        self.stream.push(tokens)

    def read(self, token: Token, text: str) -> None:
        stream = self.stream
        if text.isascii() and text.isalpha():
            self.read_letters(token, text)
        elif text == "." and stream.peek() == ".":
            while stream.accept("."):
                pass
            self.emit(token, r"\dots")
        elif text in symbols.USUAL_MACROS:
            before, _, after = symbols.USUAL_MACROS[text].partition("#")
            inside = stream.argument() if after else []
            self.reread([*_spelled(before, token), *inside, *_spelled(after, token)])
        elif text in symbols.SPACES:
            self.gap = Gap.TYPESET
        elif text in symbols.KERNS:
            while stream.accept(*"+-.0123456789"):
                pass
            stream.accept("mu", "em", "ex", "pt", "mm", "cm")
        elif text in (r"\rm", r"\sf") and stream.peek().isalpha():
            self.read_word(token, stream.take().text)
        elif text == r"\!" and self.is_struck_twice():
            self.done[-1] = self.done[-1].like(r"\mathbb")
        elif text in symbols.INVISIBLE or text[0] == "%":
            pass
        elif text in symbols.SIZES:
            self.read_sized(token)
        elif text in symbols.ANNOTATIONS:
            stream.accept("*")
            note = stream.argument()
            if text == r"\tag" and any(part.text in symbols.SIGNS_OF_ORDER for part in note):
                self.read_prose([token.like("since"), *note])
        elif text == r"\substack":
            self.reread([x.like(";") if x.text == "\\\\" else x for x in stream.argument()])
        elif text == r"\buildrel":
            label = [token.like("{"), *stream.until(r"\over"), token.like("}")]
            self.reread([token.like(r"\stackrel"), *label])
        elif text == "{" and stream.peek() in _BARE and stream.peek(1) == "}":
            self.reread(stream.until("}"))
        elif text in symbols.WRAPPERS or text == r"\textcolor":
            if text == r"\textcolor":
                stream.argument()
            self.reread(stream.argument())
        elif text in (r"\stackrel", r"\overset", r"\underset"):
            self.read_stacked(token)
        elif text in (r"\underbrace", r"\overbrace"):
            body = stream.argument()
            if stream.accept("_", "^"):
                stream.argument()
            self.reread([token.like("{"), *body, token.like("}")])
        elif text in symbols.UPRIGHT or text in symbols.TEXT:
            stream.accept("*")
            self.read_text(token)
        elif text in (r"\intertext", r"\shortintertext"):
            self.emit(token, "\\\\")
            self.read_prose(stream.argument())
            self.reread([token.like("\\\\")])
        elif layout := _LAYOUT.fullmatch(text):
            if layout[1] == "begin" and stream.peek() == "[" and stream.peek(1) in ("t", "b", "c"):
                stream.option()
            if layout[1] == "begin" and layout[4]:
                stream.argument()
        elif not text.isascii() and len(text) == 1:
            self.read_unicode(token)
        else:
            if text == "\\\\" and stream.peek() == "[" and not stream.gap():
                stream.option()
            self.emit(token, text)

    def is_struck_twice(self) -> bool:
        r"""Of `I\!E` and `1\!\!1`, which look like `\mathbb E` and `\mathbb 1`."""
        last = self.done[-1].text if self.done else ""
        return last + self.stream.peek() in ("IE", "IP", "IR", "IN", "11", "1I")

    def read_letters(self, token: Token, text: str) -> None:
        in_script = bool(self.done) and self.done[-1].text in ("_", "^")
        if text != token.text or len(text) == 1:
            self.emit(token, text)
        elif not in_script and (
            text in _WORDS or text in self.words or _LOOKS_LIKE_A_WORD.fullmatch(text)
        ):
            self.read_word(token, text)
        else:
            for letter in text:
                self.emit(token, letter)

    def read_word(self, token: Token, word: str) -> None:
        self.emit(token, QUOTE + word if word in symbols.PROSE else _WORDS.get(word, word))

    def read_sized(self, size: Token) -> None:
        """Only a bar needs its size, which may tell whether it opens or closes."""
        if self.stream.accept("."):
            return
        sign = self.stream.peek()
        bar = symbols.SYNONYMS.get(sign, sign)
        if bar in _BARS and not size.text.endswith(("big", "Big", "gg")):
            self.stream.take()
            opens, closes = size.text.endswith(("left", "l")), size.text.endswith(("right", "r"))
            for text in [_BARS[bar][closes]] if opens or closes else [r"\mid"] * len(bar):
                self.emit(size, text)
        elif bar in ("<", ">"):
            self.emit(self.stream.take(), r"\langle" if bar == "<" else r"\rangle")

    def read_stacked(self, token: Token) -> None:
        label, body = self.stream.argument(), self.stream.argument()
        note = {part.text for part in label}
        if [part.text for part in body] == ["="]:
            if note & {"def", "Def", r"\Delta", r"\triangle"} and note.isdisjoint({"(", r"\ref"}):
                body = [body[0].like(":=")]
            elif note - {"{", "}"} - symbols.TEXT - symbols.UPRIGHT in ({"d"}, {"!"}, {"?"}):
                body = [body[0].like(r"\simeq")]  # In law, or only wished for.
        elif token.text == r"\underset" and body and body[-1].text not in symbols.SYNONYMS:
            body += [token.like("_"), token.like("{"), *label, token.like("}")]
        self.reread(body)

    def read_text(self, token: Token) -> None:
        inside = self.stream.argument()
        seen = [p.text for p in inside if p.text not in symbols.SPACES | symbols.INVISIBLE]
        is_text = token.text in symbols.TEXT
        phrase = is_text and any(p.gap or p.text in symbols.SPACES for p in inside[1:])
        if (word := "".join(seen)).isascii() and word.isalpha() and not phrase:
            self.read_word(token, word)
        elif is_text:
            self.read_prose(inside)
        else:
            self.reread(inside)

    def read_prose(self, tokens: list[Token]) -> None:
        parts: list[Token] = []
        in_mathematics = False
        for token in tokens:
            if token.text in ("$", r"\(", r"\)"):
                in_mathematics = not in_mathematics
            elif in_mathematics or token.text in (".", ","):
                parts.append(token)
            elif token.text.isalnum() or token.text == "(":
                parts.append(token.like(QUOTE + token.text))
        self.reread(parts)

    def read_unicode(self, token: Token) -> None:
        sign = token.text
        if script := symbols.script_of(sign):
            while symbols.script_of(self.stream.peek()) == script:
                sign += self.stream.take().text
            spelling = script + "{" + "".join(map(symbols.as_latex, sign)) + "}"
        elif (accent := symbols.accent_of(sign)) and self.done:
            self.done.insert(-1, token.like(accent))
            return
        elif (spelling := symbols.as_latex(sign)) == sign:
            self.emit(token, sign)
            return
        self.reread(_spelled(spelling, token))


@dataclass
class _Open:
    bracket: Token
    items: list[Token] = field(default_factory=list)

    def closed_by(self, text: str) -> bool:
        opener = self.bracket.text
        if opener.startswith(r"\begin"):
            return text.startswith(r"\end{")
        if opener + text in ("(]", "[)"):  # Only an interval ends so.
            return any(item.text in (",", ";") for item in self.items)
        return text in _CLOSERS.get(opener, ()) or (opener, text) in (("|", r"\rvert"),)


def _matched(tokens: list[Token]) -> list[Token]:
    """A bracket without a partner stays a plain token, which the grammar then refuses."""
    stack = [_Open(Token(""))]

    def close(text: str) -> None:
        top = stack.pop()
        opener = _BARE.get(top.bracket.text, top.bracket.text)
        group = top.bracket._replace(text=opener, items=(*top.items,), close=_BARE.get(text, text))
        outer = stack[-1].items
        is_a_script = bool(outer) and outer[-1].text in ("^", "_")
        only_spaces = len(top.items) < 2 and all(item.text in _SPACED for item in top.items)
        is_integrated = len(top.items) == 1 and top.items[0].text == "d"  # `{\rm d}x`
        only_spaces |= is_integrated and any(item.text == r"\int" for item in outer)
        outer += top.items if opener == "{" and only_spaces and not is_a_script else [group]

    def abandon() -> None:
        top = stack.pop()
        stack[-1].items += [top.bracket, *top.items]

    for token, following in zip(tokens, [*tokens[1:], Token("")], strict=False):
        text = token.text
        if text in _BARS and _bar_closes(stack[-1], text, following):
            close(text)
        elif text in _BARS or text in _CLOSERS or text.startswith(r"\begin{"):
            stack.append(_Open(token))
            if len(stack) > MAX_DEPTH:
                raise Unreadable(f"brackets are nested more than {MAX_DEPTH} deep")
        elif (text in _CLOSING or text.startswith(r"\end{")) and any(
            waiting.closed_by(text) for waiting in stack
        ):
            while not stack[-1].closed_by(text):
                abandon()
            close(text)
        else:
            stack[-1].items.append(token)
    while len(stack) > 1:
        abandon()
    return stack[0].items


def _bar_closes(top: _Open, bar: str, following: Token) -> bool:
    """A bar closes if it can, except in `|2|x| - 1|`: nobody asks for the size of a number."""
    if top.bracket.text != bar or not top.items:
        return False
    last = len(top.items) - 1
    while last > 1 and top.items[last - 1].text in ("^", "_"):
        last -= 2
    if top.items[last].text in _BEFORE_AN_OPERAND:
        return top.items[-1].text == r"\cdot" and len(top.items) == 1
    return any(map(str.isalpha, flat(top.items))) or not following.text.isalpha()
