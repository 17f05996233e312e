r"""The grammar of letters: their accents, labels and indices, and whether `f(x)` is a product."""

import re
from dataclasses import dataclass, field, replace

from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, is_group, split, texts, unbraced
from bounds.readers.divergences import Divergences
from bounds.readers.expressions import applied, end_of_product, name_of
from bounds.readers.groups import flat, latex
from bounds.readers.notation import CONSTANTS, FUNCTION_SYMBOLS, Forks, Notation, Shape, Use
from bounds.readers.tokens import Token
from bounds.terms import Symbol, Term, call
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

_FUNCTION_LETTERS = frozenset(
    ("f", "g", "h", "F", "phi", "varphi", "psi", "Psi", "ell", *FUNCTION_SYMBOLS)
)
_ASYMPTOTIC = frozenset(("O", "o", "Omega", "omega", "Theta"))
_OPERATIONS = frozenset(("+", "-", "/", r"\frac", r"\sqrt"))
_ITERATES = frozenset(("x", "y", "z", "u", "v", "w", "theta"))
_SEPARATORS = {",": ",", ";": ",", ":": ":", "|": "|", r"\mid": "|", r"\|": "|"}
_COUNTER = r"(?:[abhijklmnstT]|ell|tau)"
_RANDOM_LABELS = re.compile(r"[UVWXYZ]")  # As in `P_X`, which does not depend on the value of `X`.


@dataclass
class Letter:
    """A letter as it is written, before its scripts are read."""

    parts: list[str]  # The letter, its accents and its marks.
    subscript: Items = ()
    superscript: Items = ()
    is_transposed: bool = False

    @property
    def base(self) -> str:
        return "_".join(self.parts)


@dataclass
class Indexed:
    """A name with the indices and arguments that have been read so far."""

    base: str
    layout: str = ""
    arguments: list[Term] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.base}:{self.layout}" if self.layout else self.base


class Letters(Divergences):
    def __init__(self, notation: Notation, forks: Forks, formula: Items) -> None:
        super().__init__(notation, forks)
        spelled = flat(formula)
        # A letter that stands somewhere without an argument is a number.
        pairs = zip(spelled, [*spelled[1:], ""], strict=False)
        self.bare = {a for a, b in pairs if b != "(" and not (notation.in_document and b == "_")}

    def named(self, cursor: Cursor) -> Term:
        start = cursor.at
        if cursor.peek().text == r"\nabla":
            return self.gradient(cursor)
        if cursor.peek().text in symbols.OPERATORS or cursor.peek().text in symbols.EXTREMA:
            return self.operator(cursor)
        letter = self.letter(cursor)
        base, following = letter.base, cursor.peek()
        if head := self.quantity_head(letter.parts, letter.subscript, following):
            measure = [*cursor.items[start : cursor.at]]
            return self.quantity(head, cursor, measure, letter.subscript, letter.superscript)
        if letter.parts[0] in _ASYMPTOTIC and is_group(following, "(") and not letter.subscript:
            if base not in ("O", "O_cal"):
                raise Unreadable("an asymptotic term has no value")
            return call("O", self.expression(cursor.take().items))
        if not base[0].isalpha():
            return self.opaque(cursor.since(start))
        if not self.notation.in_document:
            term = self.in_a_claim(letter, cursor, start)
        elif (known := self.divergence(cursor.since(start), following)) is not None:
            cursor.take()
            term = known
        else:
            term = self.in_a_document(letter, cursor, start)
        if letter.superscript:
            term = self.power(term, self.expression(letter.superscript))
        return call("transpose", term) if letter.is_transposed else term

    def letter(self, cursor: Cursor) -> Letter:
        decorations: list[str] = []
        while (text := cursor.peek().text) in symbols.ACCENTS or text in symbols.FONTS:
            cursor.take()
            decorations.append(symbols.FONTS.get(text, text[1:]))
            if is_group(cursor.peek(), "{"):
                self.unwrap(cursor)
        is_ornate = text in ("0", "1") and decorations
        if not ((text.isascii() and text.isalpha()) or text == r"\Pr" or is_ornate):
            cursor.refuse()
        letter = Letter([cursor.take().text.lstrip("\\"), *sorted(decorations)])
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

    def label(self, letter: Letter) -> str | None:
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

    def in_a_claim(self, letter: Letter, cursor: Cursor, start: int) -> Term:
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
        if subscript and (table or is_bound) and not _is_a_word(subscript):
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
        arguments, _ = split(cursor.peek().items, _SEPARATORS)
        if (value := self.standard_value(name, letter, cursor)) is not None:
            return value
        if self.notation.has(name, Use.APPLIED) and isinstance(term, Symbol):
            cursor.take()
            return applied(name, [*map(self.expression, arguments)])
        if len(arguments) == 1 and self.multiplies(name, letter, cursor, start):
            return term
        cursor.take()
        return self.opaque(cursor.since(start))

    def settle_transpose(self, letter: Letter, term: Term, cursor: Cursor) -> None:
        if letter.superscript and self.transposes(term, letter.superscript, cursor.peek()):
            letter.superscript, letter.is_transposed = (), True

    def standard_value(self, name: str, letter: Letter, cursor: Cursor) -> Term | None:
        arguments, _ = split(cursor.peek().items, _SEPARATORS)
        arguments = [argument for argument in arguments if argument]
        head = FUNCTION_SYMBOLS.get(name)
        is_a_number = not self.notation.in_document and self.notation.has(name, Use.ALONE)
        if not head or name not in self.notation.standard or is_a_number or letter.superscript:
            return None
        if FUNCTIONS[head].arity != len(arguments):
            return None
        cursor.take()
        return call(head, *map(self.expression, arguments))

    def in_a_document(self, letter: Letter, cursor: Cursor, start: int) -> Term:
        if label := self.label(letter):
            letter.parts += ["sup", label]
            letter.superscript = ()
        self.settle_prime(letter, cursor)
        read = Indexed(letter.base)
        self.add_script(read, "_", letter.subscript)
        plain = read.name
        if (
            is_bracket(cursor.peek())
            and (x := self.standard_value(plain, letter, cursor)) is not None
        ):
            return x
        has_arguments = self.has_arguments(plain, letter, cursor, start)
        if plain in CONSTANTS and not has_arguments:
            is_usual = plain in self.notation.standard and not (
                plain == "pi" and letter.superscript and self.is_an_index(plain, letter, False)
            )
            if is_usual:
                return CONSTANTS[plain]
            read.base = names.as_a_variable(plain).name
        if not has_arguments:
            self.settle_transpose(letter, applied(read.name, read.arguments), cursor)
        is_doubtful = False
        if letter.superscript and self.is_an_index(plain, letter, has_arguments):
            script = letter.superscript
            is_marked = len(script) == 1 and is_group(script[0], "(")
            is_doubtful = not (is_marked or has_arguments or self.is_array(plain))
            self.add_script(read, "^", script[0].items if is_marked else script)
            letter.superscript = ()
        elif not has_arguments and not any(map(str.isalpha, flat(letter.superscript))):
            self.notation.note(plain, Use.ALONE)
        if has_arguments:
            self.notation.note(plain, Use.APPLIED)
            self.add_arguments(read, cursor.take())
        if read.name not in self.notation.entries:
            self.enter(read, letter, is_doubtful=is_doubtful, has_arguments=has_arguments)
        return applied(read.name, read.arguments)

    def enter(
        self, read: Indexed, letter: Letter, *, is_doubtful: bool, has_arguments: bool
    ) -> None:
        entry = self.notation.entry(read.name)
        if is_doubtful:  # It may be a power after all.
            entry = replace(entry, is_opaque=True, hidden=(letter.parts[0],))
        if has_arguments:
            entry = replace(entry, hidden=(letter.parts[0],))
        if has_arguments and "prime" in letter.parts:
            primitive = read.name.replace("_prime", "", 1)
            entry = replace(entry, is_opaque=True, derivative_of=primitive)
        self.notation.entries[read.name] = entry

    def is_array(self, name: str) -> bool:
        return self.notation.shape(name) not in (None, Shape.NUMBER) or names.is_a_vector(name)

    def settle_prime(self, letter: Letter, cursor: Cursor) -> None:
        """Between two vectors a prime is a transpose."""
        if letter.parts[-1] != "prime" or letter.superscript:
            return
        read = Indexed("_".join(letter.parts[:-1]))
        self.add_script(read, "_", letter.subscript)
        is_vector = self.notation.shape(read.name) is Shape.VECTOR or names.is_a_vector(read.name)
        term = applied(read.name, read.arguments)
        if (
            is_vector
            and cursor.peek().text != "("
            and self.transposes(term, [Token("'")], cursor.peek())
        ):
            letter.parts.pop()
            letter.is_transposed = True

    def pieces(self, script: Items) -> tuple[list[Items], list[str]]:
        """The indices in a script, and what parts them. `ij` and `1i` are two."""
        spelled = " ".join(texts(script))
        counter = "|".join((_COUNTER, *map(re.escape, self.indices)))
        if re.fullmatch(rf"(?:{counter}|[01])(?: (?:{counter})){{1,2}}|(?:{counter}) \d", spelled):
            return [[item] for item in script], [","] * (len(script) - 1)
        pieces: list[list[Token]] = [[]]
        signs = []
        for item in script:
            if item.text not in _SEPARATORS or item.close:
                pieces[-1].append(item)
            elif pieces[-1]:
                pieces.append([])
                signs.append(_SEPARATORS[item.text])
        return [unbraced(piece) for piece in pieces], signs

    def add_script(self, read: Indexed, mark: str, script: Items) -> None:
        if not script:
            return
        pieces, signs = self.pieces(script)
        layout = ""
        for sign, piece in zip(["", *signs], pieces, strict=True):
            if self.is_a_label(piece) and (label := names.spelling(piece)):
                read.base += "_" + ("sup_" if mark == "^" else "") + label
            else:
                layout += sign * bool(layout) + "#"
                read.arguments.append(self.argument(piece))
        read.layout += mark * bool(layout) + layout

    def is_a_label(self, piece: Items) -> bool:
        if not set(self.indices).isdisjoint(texts(piece)) and len(piece) < 3:
            return False
        spelled = "".join(texts(piece))
        is_a_sign = len(piece) == 1 and not spelled.isalnum() and not piece[0].close
        is_a_count = self.notation.has(spelled, Use.INDEX)
        is_random = bool(_RANDOM_LABELS.fullmatch(spelled)) and not is_a_count
        return is_a_sign or is_random or _is_a_word(piece)

    def argument(self, piece: Items) -> Term:
        if texts(piece) in (["e"], ["pi"]):
            return names.as_a_variable(piece[0].text)
        try:
            return self.expression(piece)
        except Unreadable:
            return self.opaque(piece)

    def add_arguments(self, read: Indexed, bracket: Token) -> None:
        inside = unbraced(bracket.items)
        pieces, signs = self.pieces(
            [Token("{", items=(*inside,), close="}")] if _is_a_run(inside) else inside
        )
        read.layout += "(" + "".join(sign + "#" for sign in ["", *signs]) + ")"
        read.arguments += [
            self.expression(x) if texts(x) == ["pi"] else self.argument(x) for x in pieces
        ]

    def is_an_index(self, name: str, letter: Letter, has_arguments: bool) -> bool:
        r"""`V^\pi`, `x^{(t)}` and the iterate `x^t` are no powers."""
        script = letter.superscript
        letters = {text for text in flat(script) if text.isalpha()}
        is_a_number = self.notation.shape(name) is Shape.NUMBER
        if len(script) == 1 and is_group(script[0], "("):
            is_computed = _OPERATIONS - {"+", "-"} & set(texts(script[0].items))
            is_a_power = is_a_number and name == letter.parts[0] and len(script[0].items) > 1
            return not (is_computed or is_a_power or name == "e")
        if not letters or name == "e":
            return (
                not letters
                and self.notation.shape(name) is Shape.VECTOR
                and texts(script) in (["0"], ["1"])
            )
        if has_arguments or "pi" in texts(script[:1]) or "," in texts(script):
            return True
        if self.notation.shape(name) is Shape.VECTOR:
            return True
        is_a_counter = re.fullmatch(rf"{_COUNTER}(?:[+-]\d|\^\*|_.)?", "".join(flat(script)))
        is_alone = self.notation.has(name, Use.ALONE) or (
            name in self.bare and name not in _ITERATES and self.is_written_alone(name)
        )
        if name in _ITERATES or ":" in name:
            return bool(is_a_counter) and not is_a_number
        return bool(is_a_counter) and not (is_alone or is_a_number or name in self.indices)

    def is_written_alone(self, name: str) -> bool:
        return not self.notation.uses.get(name)

    def has_arguments(self, name: str, letter: Letter, cursor: Cursor, start: int) -> bool:
        bracket = cursor.peek()
        if not is_bracket(bracket) or letter.is_transposed or not bracket.items:
            return False
        inside = unbraced(bracket.items)
        if any(item.text in _SEPARATORS and not item.close for item in inside):
            return True
        if texts(letter.superscript) in (["T"], ["-", "1"]) and self.is_array(name):
            return False
        if name in CONSTANTS:
            is_lone = _OPERATIONS.isdisjoint(texts(inside)) and cursor.peek(1).text != "^"
            return is_lone and bracket.text == "(" and (name == "pi" or not letter.superscript)
        return not self.multiplies(name, letter, cursor, start)

    def multiplies(self, name: str, letter: Letter, cursor: Cursor, start: int) -> bool:
        """Whether a name before a bracket is only the first factor of a product."""
        notation, stem, bracket = self.notation, letter.parts[0], cursor.peek()
        inside = set(texts(unbraced(bracket.items)))
        if inside & symbols.RELATIONS:
            return False
        if inside & {"+", "-"} and f" {latex(cursor.since(start))} " in latex([bracket]):
            return stem not in _FUNCTION_LETTERS  # No function is its own argument: `p(1-p)`.
        is_applied = notation.has(name, Use.APPLIED)
        is_function = stem in _FUNCTION_LETTERS or is_applied
        is_a_factor = bool(letter.superscript) and len(inside) > 1
        is_bare = not is_function and (is_a_factor or (name == stem and stem in self.bare))
        is_alone = notation.has(name, Use.ALONE) or name in self.indices
        if not notation.in_document:
            return is_alone or is_bare or self.forks.other_way()
        is_a_number = notation.shape(name) is Shape.NUMBER or name in self.indices
        is_a_value = is_a_number or notation.shape(name) is Shape.MATRIX
        is_compound = not (inside.isdisjoint(_OPERATIONS) and inside.isdisjoint(_SUMMING))
        if not is_compound:
            # Nobody brackets a lone factor, except to raise it: this is `N_i(n)`.
            is_raised = cursor.peek(1).text == "^" and (len(bracket.items) > 1 or name == stem)
            is_a_factor = is_raised or bracket.text != "(" or _is_a_run(bracket.items)
            return is_a_factor and not is_applied and (is_a_value or (is_bare and name == stem))
        if is_applied and name == stem and stem in self.bare and is_a_number:
            return True
        if is_function and not is_a_value:
            return False
        if is_applied:
            return self.forks.other_way()
        return (
            is_bare or is_a_value or is_alone or bracket.text != "(" or not self.forks.other_way()
        )

    def gradient(self, cursor: Cursor) -> Term:
        r"""`\nabla f(x)` is the value of an unknown function, as `f(x)` is."""
        start = cursor.at
        cursor.take()
        is_second = texts(cursor.items[cursor.at : cursor.at + 2]) == ["^", "2"]
        cursor.at += 2 * is_second
        if self.notation.in_document and (
            cursor.peek().text.isalpha()
            or cursor.peek().text[1:] in ("hat", "tilde", "bar", "mathcal")
        ):
            letter = self.letter(cursor)
            if is_bracket(cursor.peek()) and not letter.is_transposed:
                read = Indexed(letter.base)
                self.add_script(read, "_", letter.subscript)
                self.notation.note(read.name, Use.APPLIED)
                self.add_script(read, "^", letter.superscript)
                self.add_arguments(read, cursor.take())
                name = read.name.replace(":", "_hessian:" if is_second else "_gradient:", 1)
                written = r"\nabla" + "^2" * is_second + " " + names.as_latex(read.name)
                self.notation.entries[name] = replace(
                    self.notation.entry(name),
                    latex=written,
                    is_opaque=True,
                    hidden=(letter.parts[0],),
                )
                self.notation.declared[name] = Shape.MATRIX if is_second else Shape.VECTOR
                return applied(name, read.arguments)
        cursor.at = end_of_product(cursor.items, start)
        term = self.opaque(cursor.since(start))
        self.notation.declared[name_of(term)] = Shape.MATRIX if is_second else Shape.VECTOR
        return term


_SUMMING = symbols.OPERATORS | symbols.APPLIED


def _is_a_run(items: Items) -> bool:
    return len(items) > 1 and all(item.text.isalnum() for item in items)


def _is_a_word(script: Items) -> bool:
    r"""Such as `\text{opt}`, `max` or `XY`, unlike `ij`."""
    spelled = "".join(texts(script))
    if len(script) == 1:
        is_text = spelled.isalpha() and len(spelled) > 1 and spelled not in symbols.GREEK
        return is_text or spelled in symbols.EXTREMA or spelled.startswith(symbols.QUOTE)
    is_letters = all(len(text) == 1 and text.isalpha() for text in texts(script))
    return is_letters and not re.fullmatch(rf"{_COUNTER}{{2,3}}", spelled)
