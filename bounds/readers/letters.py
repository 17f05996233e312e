r"""The grammar of letters: their accents and scripts, and whether `f(x)` is a product."""

from collections.abc import Sequence

from bounds.language.calculus import derivative
from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, is_group, split, texts, unbraced
from bounds.readers.expressions import within_limits
from bounds.readers.groups import flat, latex
from bounds.readers.names import UnknownKind, unknown
from bounds.readers.notation import CONSTANTS, FUNCTION_SYMBOLS, DefinedFunction, Forks, Notation
from bounds.readers.operators import Operators
from bounds.readers.quantities import Quantities
from bounds.terms import Symbol, Term, call, substitute
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

_FUNCTION_LETTERS = frozenset(
    ("f", "g", "h", "F", "phi", "varphi", "psi", "Psi", "ell", *FUNCTION_SYMBOLS)
)
_ASYMPTOTIC = frozenset(("O", "o", "Omega", "omega", "Theta"))
_OPERATIONS = frozenset(("+", "-", "/", r"\frac"))
_ITERATES = frozenset(("x", "y", "z", "u", "v", "w", "theta"))


class Letters(Quantities, Operators):
    def __init__(self, notation: Notation, forks: Forks, formula: Items) -> None:
        super().__init__(notation, forks)
        spelled = flat(formula)
        # A letter that stands somewhere without an argument is a number.
        self.bare = {a for a, b in zip(spelled, [*spelled[1:], ""], strict=False) if b != "("}

    def named(self, cursor: Cursor) -> Term:
        if cursor.peek().text in symbols.OPERATORS or cursor.peek().text in symbols.EXTREMA:
            return self.operator(cursor)
        start = cursor.at
        parts, subscript, exponent = self.symbol(cursor)
        base, following = "_".join(parts), cursor.peek()
        if head := self.quantity_head(base, subscript, following):
            return self.quantity(head, cursor, start, is_plain=not (subscript or exponent))
        if parts[0] in _ASYMPTOTIC and is_group(following, "(") and not subscript:
            raise Unreadable("an asymptotic term has no value")
        term = self.letter(parts, subscript, cursor.since(start))
        has_an_argument = is_group(following, "(") and _OPERATIONS.isdisjoint(
            texts(following.items)
        )
        if term in CONSTANTS.values() and has_an_argument and cursor.peek(1).text != "^":
            term = names.as_a_variable(base) if self.notation.in_document else term  # `\pi(a)`
        if isinstance(term, Symbol) and exponent and self.is_an_index(term.name, exponent):
            term, exponent = unknown(UnknownKind.OTHER, cursor.since(start)), None
        if isinstance(term, Symbol) and is_bracket(following):
            end = cursor.at
            term = self.applied(term, cursor, start, is_raised=exponent is not None)
            is_swallowed = cursor.at > end and isinstance(term, Symbol)
            exponent = None if is_swallowed and names.is_unknown(*term.names) else exponent
        elif parts[1:] == ["bar"] and subscript and parts[0] in self.notation.variables:
            term = call("mean", Symbol(parts[0]), self.expression(subscript))
        return term if exponent is None else self.power(term, self.expression(exponent))

    def is_an_index(self, name: str, superscript: Items) -> bool:
        r"""In a document, `v^\pi` and the iterate `x^t` are no powers."""
        letters = {text for text in flat(superscript) if text.isalpha()}
        if not self.notation.in_document or not letters or name in self.notation.numbers:
            return False
        is_an_iterate = name in _ITERATES and letters <= {"t", "s", "k"}
        return "pi" in letters or "_" in name or is_an_iterate

    def symbol(self, cursor: Cursor) -> tuple[list[str], Items, Items | None]:
        """A letter with its accents and marks, its subscript, and its exponent."""
        decorations: list[str] = []
        while (text := cursor.peek().text) in symbols.ACCENTS or text in symbols.FONTS:
            cursor.take()
            decorations.append(symbols.FONTS.get(text, text[1:]))
            if is_group(cursor.peek(), "{"):
                self.unwrap(cursor)
        letter = cursor.peek().text
        is_indicator = letter == "1" and decorations
        if not ((letter.isascii() and letter.isalpha()) or letter == r"\Pr" or is_indicator):
            cursor.refuse()
        parts = [cursor.take().text.lstrip("\\"), *sorted(decorations)]
        subscript: Items = ()
        exponent: Items | None = None
        while True:
            if cursor.accept("'"):
                parts.append("prime")
            elif not subscript and cursor.accept("_"):
                subscript = self.script(cursor)
            elif exponent is None and cursor.accept("^"):
                script = unbraced(self.script(cursor))
                while script and script[0].text in names.MARKS:
                    parts.append(names.MARKS[script[0].text])
                    script = script[1:]
                if script and (label := self.label(script, letter)):
                    parts += ["sup", label + "_" * bool(subscript or cursor.peek().text == "_")]
                elif texts(script) in (["+"], ["-"]):
                    subscript = subscript or script
                    if subscript is not script:
                        cursor.refuse()
                elif script:
                    exponent = script
            elif cursor.peek().text == "^":
                raise Unreadable("a double superscript needs braces")
            else:
                return parts, subscript, exponent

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

    def label(self, script: Items, letter: str) -> str | None:
        r"""A superscript that is part of a name, as in `x^{(t)}`, `x^\top` and `R^{\text{UCB}}`."""
        if len(script) > 1 or letter == "e":
            return None
        text = script[0].text
        if is_group(script[0], "("):
            is_an_index = self.notation.in_document and letter not in self.notation.numbers
            inside = script[0].items
            return names.spelling(inside) if is_an_index or len(inside) == 1 else None
        is_word = len(text) > 1 and text.isalpha() and text not in symbols.GREEK
        is_sign = not self.is_exponent(script) and (text not in "+-" or self.notation.in_document)
        return names.spelling(script) if is_word or is_sign else None

    def letter(self, parts: list[str], subscript: Items, written: Items) -> Term:
        base = "_".join(parts)
        if not base[0].isalpha():
            return unknown(UnknownKind.OTHER, written)
        if not subscript and base in CONSTANTS:
            return CONSTANTS[base] if base in self.notation.standard else names.as_a_variable(base)
        if not subscript:
            return Symbol(base)
        if texts(subscript) in (["+"], ["-"]) and not self.notation.in_document:
            return self.part(Symbol(base), subscript[0].text)
        sequence = self.notation.functions.get(base + "_")
        if sequence and not {"^", "_", ",", "*", r"\min", r"\max"} & set(texts(subscript)):
            return self.value_at(sequence, [subscript])
        if (ending := names.spelling(subscript)) is None:
            return unknown(UnknownKind.OTHER, written)
        return Symbol(f"{base}_{ending}")

    def applied(self, name: Symbol, cursor: Cursor, start: int, *, is_raised: bool) -> Term:
        """`name` before a bracket: a function's value, or only the first factor of a product."""
        arguments, _ = split(cursor.peek().items, (",", ";", "|", r"\|", r"\mid"))
        root = name.name.replace("_prime", "")
        function = self.notation.functions.get(root)
        if function and len(function.parameters) == len(arguments):
            cursor.take()
            body = function.body
            for _ in range(name.name.count("_prime")):
                body = within_limits(derivative(body, function.parameters[0]))
            return self.value_at(DefinedFunction(function.parameters, body), arguments)
        head = FUNCTION_SYMBOLS.get(name.name)
        is_standard = name.name in self.notation.standard and name.name not in self.notation.numbers
        if head and is_standard and not is_raised and FUNCTIONS[head].arity == len(arguments):
            cursor.take()
            return call(head, *map(self.expression, arguments))
        if len(arguments) == 1 and self.multiplies(name.name, cursor, start, is_raised=is_raised):
            return name
        cursor.take()
        is_event = not symbols.RELATIONS.isdisjoint(texts(cursor.peek(-1).items))
        kind = (
            UnknownKind.PROBABILITY
            if names.stem(name.name) == "P" and is_event
            else UnknownKind.OTHER
        )
        return unknown(UnknownKind.NORM if root.upper() == "KL" else kind, cursor.since(start))

    def value_at(self, function: DefinedFunction, arguments: Sequence[Items]) -> Term:
        values = (within_limits(self.expression(argument)) for argument in arguments)
        point = dict(zip(function.parameters, values, strict=True))
        return within_limits(substitute(function.body, point))

    def multiplies(self, name: str, cursor: Cursor, start: int, *, is_raised: bool) -> bool:
        letter, inside = names.stem(name), set(texts(cursor.peek().items))
        if inside & symbols.RELATIONS or names.is_unknown(name):
            return False
        if inside & {"+", "-"} and f" {latex(cursor.since(start))} " in latex([cursor.peek()]):
            return letter not in _FUNCTION_LETTERS  # No function is its own argument: `p(1-p)`.
        is_number = name in self.notation.numbers or name in self.indices
        is_function = letter in _FUNCTION_LETTERS or name in self.notation.applied
        is_a_factor = is_raised and len(inside) > 1
        is_bare = not is_function and (is_a_factor or (name == letter and letter in self.bare))
        if not self.notation.in_document:
            return is_number or is_bare or self.forks.other_way()
        if inside.isdisjoint(_OPERATIONS):
            # Nobody brackets a lone factor, except to raise it: this is `N_i(n)`.
            is_plain = name == letter and (is_number or (is_bare and not is_raised))
            return is_plain and cursor.peek(1).text == "^"
        return is_bare or (is_number and (name == letter or not is_function))
