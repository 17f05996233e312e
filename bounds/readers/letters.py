r"""The grammar of letters: their accents and scripts, and what they are called in a claim."""

import re
from dataclasses import dataclass

from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, is_group, split, texts, unbraced
from bounds.readers.divergences import Divergences
from bounds.readers.entries import applied, name_of
from bounds.readers.groups import flat, latex
from bounds.readers.notation import CONSTANTS, FUNCTION_SYMBOLS, Forks, Notation, Usage
from bounds.readers.tokens import Token
from bounds.terms import Symbol, Term, call
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

FUNCTION_LETTERS = frozenset(
    ("f", "g", "h", "F", "phi", "varphi", "psi", "Psi", "ell", *FUNCTION_SYMBOLS)
)
SEPARATORS = {",": ",", ";": ",", ":": ":", "|": "|", r"\mid": "|", r"\|": "|"}
COUNTER = r"(?:[abhijklmnstT]|ell|tau)"


@dataclass
class WrittenLetter:
    """A letter as it is written, before its scripts are read."""

    parts: list[str]  # The letter, its accents and its marks.
    subscript: Items = ()
    superscript: Items = ()
    is_transposed: bool = False

    @property
    def base(self) -> str:
        return "_".join(self.parts)


class Letters(Divergences):
    def __init__(self, notation: Notation, forks: Forks, formula: Items) -> None:
        super().__init__(notation, forks, formula)
        spelled = flat(formula)
        # A letter that stands somewhere without an argument is a number.
        self.bare = {
            letter
            for before, letter, after in zip(
                ["", *spelled], spelled, [*spelled[1:], ""], strict=False
            )
            if after != "(" and not (notation.in_document and after == "_")
            if not (letter in "PQ" and {before, after} <= {*"()", *SEPARATORS})  # `KL(P, Q)`
        }

    def letter(self, cursor: Cursor) -> WrittenLetter:
        decorations: list[str] = []
        while (text := cursor.peek().text) in symbols.ACCENTS or text in symbols.FONTS:
            cursor.take()
            decorations.append(symbols.FONTS.get(text, text[1:]))
            if is_group(cursor.peek(), "{"):
                self.unwrap(cursor)
        is_ornate = text in ("0", "1") and decorations
        if not ((text.isascii() and text.isalpha()) or text == r"\Pr" or is_ornate):
            cursor.refuse()
        letter = WrittenLetter([cursor.take().text.lstrip("\\"), *sorted(decorations)])
        is_raised = False
        while True:
            if cursor.accept("'"):
                letter.parts.append("prime")
            elif not letter.subscript and cursor.accept("_"):
                letter.subscript = unbraced(self.script(cursor))
            elif not is_raised and cursor.accept("^"):
                script = unbraced(self.script(cursor))
                while script and script[0].text in names.MARKS:
                    letter.parts.append(names.MARKS[script[0].text])
                    script = script[1:]
                if texts(script[-1:]) in ([r"\top"], [r"\intercal"]):
                    letter.is_transposed, script = True, script[:-1]
                    script = [*script, script[0].like("1")] if texts(script) == ["-"] else script
                letter.superscript, is_raised = script, bool(script)
            elif cursor.peek().text == "^":
                raise Unreadable("a double superscript needs braces")
            else:
                return letter

    def unwrap(self, cursor: Cursor) -> None:
        r"""Open the braces of `\hat{\mu_n}`; those of `\overline{x+y}` hold no one symbol."""
        inside = unbraced(cursor.peek().items)
        if len(inside) > 1 and all(len(item.text) == 1 and item.text.isalpha() for item in inside):
            inside = [inside[0].like("".join(texts(inside)))]
        marks = {"_", "^", "'"}
        letters = [
            item
            for before, item in zip(["", *texts(inside)], inside, strict=False)
            if before not in ("_", "^")
            and item.text not in {*marks, *symbols.ACCENTS, *symbols.FONTS}
        ]
        if len(letters) != 1 or ("^" in texts(inside) and "*" not in flat(inside)):
            raise Unreadable(f"cannot read an accent or font on `{latex(inside)}`")
        cursor.items[cursor.at : cursor.at + 1] = inside

    def label(self, letter: WrittenLetter) -> str | None:
        r"""A superscript that is part of a name, as in `R^{\text{UCB}}`."""
        script = letter.superscript
        if len(script) != 1 or letter.base == "e":
            return None
        text = script[0].text
        if is_group(script[0], "("):
            is_a_label = len(script[0].items) == 1 and not self.notation.in_document
            return names.spelling(script[0].items) if is_a_label else None
        is_word = len(text) > 1 and text.isalpha() and text not in symbols.GREEK
        is_sign = not self.is_exponent(script) and (text not in "+-" or self.notation.in_document)
        is_word |= text == "e" and self.notation.in_document
        return names.spelling(script) if is_word or is_sign else None

    def in_a_claim(self, letter: WrittenLetter, cursor: Cursor, start: int) -> Term:
        """A subscript is part of the name, unless the claim has made the letter a table."""
        table = self.notation.tables.get(letter.base)
        if label := self.label(letter):
            letter.parts += ["sup", label + "_" * bool(letter.subscript)]
            letter.superscript = ()
        elif texts(letter.superscript) in (["+"], ["-"]) and not letter.subscript:
            letter.subscript, letter.superscript = letter.superscript, ()
        base, subscript = letter.base, letter.subscript
        is_bound = not set(self.indices).isdisjoint(flat(subscript))
        if letter.parts[1:] == ["bar"] and subscript and letter.parts[0] in self.notation.variables:
            return call("mean", Symbol(letter.parts[0]), self.expression(subscript))
        if texts(subscript) in (["+"], ["-"]):
            return self.part(Symbol(base), subscript[0].text)
        term: Term
        if subscript and (table or is_bound) and not is_a_word(subscript):
            indices = [self.expression(x) for x in self.pieces(subscript)[0]]
            table = self.notation.tables.setdefault(base, base)
            term = Symbol(table, arity=len(indices))(*indices)
        elif not subscript:
            term = CONSTANTS.get(base, Symbol(base))
        elif ending := names.spelling(subscript):
            term = Symbol(f"{base}_{ending}")
        else:
            return self.opaque(cursor.since(start))
        self.settle_transpose(letter, term, cursor)
        if not (name := name_of(term)) or not is_bracket(cursor.peek()):
            return term
        arguments, _ = split(cursor.peek().items, SEPARATORS)
        if (value := self.standard_value(name, letter, cursor)) is not None:
            return value
        if self.notation.has(name, Usage.APPLIED) and isinstance(term, Symbol):
            cursor.take()
            return applied(name, [*map(self.expression, arguments)])
        if len(arguments) == 1 and self.multiplies(name, letter, cursor, start):
            return term
        cursor.take()
        return self.opaque(cursor.since(start))

    def settle_transpose(self, letter: WrittenLetter, term: Term, cursor: Cursor) -> None:
        if letter.superscript and self.transposes(term, letter.superscript, cursor.peek()):
            letter.superscript, letter.is_transposed = (), True

    def standard_value(self, name: str, letter: WrittenLetter, cursor: Cursor) -> Term | None:
        head = FUNCTION_SYMBOLS.get(name) if is_bracket(cursor.peek()) else None
        is_a_number = not self.notation.in_document and self.notation.has(name, Usage.ALONE)
        if not head or name not in self.notation.standard or is_a_number or letter.superscript:
            return None
        arguments, _ = self.listed(cursor.peek().items)
        if FUNCTIONS[head].arity != len(arguments):
            return None
        cursor.take()
        return call(head, *map(self.expression, arguments))

    def pieces(self, script: Items) -> tuple[list[Items], list[str]]:
        """The indices in a script, and what parts them. `ij` and `1i` are two."""
        spelled = " ".join(texts(script))
        counter = "|".join((COUNTER, *map(re.escape, self.indices)))
        if re.fullmatch(rf"(?:{counter}|[01])(?: (?:{counter})){{1,2}}|(?:{counter}) \d", spelled):
            return [[item] for item in script], [","] * (len(script) - 1)
        return self.listed(script)

    def listed(self, items: Items) -> tuple[list[Items], list[str]]:
        pieces: list[list[Token]] = [[]]
        signs = []
        for item in items:
            if item.text not in SEPARATORS or item.close:
                pieces[-1].append(item)
            elif pieces[-1]:
                pieces.append([])
                signs.append(SEPARATORS[item.text])
        return [unbraced(piece) for piece in pieces], signs

    def multiplies(self, name: str, letter: WrittenLetter, cursor: Cursor, start: int) -> bool:
        """Whether a name before a bracket is only the first factor of a product."""
        stem, inside = letter.parts[0], set(texts(cursor.peek().items))
        if inside & symbols.RELATIONS:
            return False
        if inside & {"+", "-"} and f" {latex(cursor.since(start))} " in latex([cursor.peek()]):
            return stem not in FUNCTION_LETTERS  # No function is its own argument: `p(1-p)`.
        is_a_factor = bool(letter.superscript or letter.is_transposed) and len(inside) > 1
        is_bare = stem not in FUNCTION_LETTERS and (is_a_factor or name in self.bare)
        is_alone = self.notation.has(name, Usage.ALONE) or name in self.indices
        return is_alone or is_bare or self.forks.other_way()


def is_a_word(script: Items) -> bool:
    r"""Such as `\text{opt}`, `max` or `XY`, unlike `ij`."""
    spelled = "".join(texts(script))
    if len(script) == 1:
        is_text = spelled.isalpha() and len(spelled) > 1 and spelled not in symbols.GREEK
        return is_text or spelled in symbols.EXTREMA or spelled.startswith(symbols.QUOTE)
    if re.fullmatch(r"0-?\d+", spelled):
        return True
    is_letters = all(len(text) == 1 and text.isalpha() for text in texts(script))
    return is_letters and not re.fullmatch(rf"{COUNTER}{{2,3}}", spelled)
