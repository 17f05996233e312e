r"""The grammar of what has a name: letters, applied functions, sums, expectations."""

from bounds.language.calculus import derivative
from bounds.language.errors import Unreadable
from bounds.language.terms import (
    EULER,
    PI,
    Apply,
    Name,
    Number,
    Term,
    call,
    replace,
    substitute,
)
from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, is_group, split, texts, unbraced
from bounds.readers.expressions import Arithmetic, product_of
from bounds.readers.groups import flat, latex
from bounds.readers.names import Kind, unknown
from bounds.readers.notation import Forks, Notation
from bounds.readers.tokens import Token

_CONSTANTS = {"e": EULER, "pi": PI}
_QUANTITIES = {
    **dict.fromkeys(("P_bb", "P_bf", "Pr", "Prob"), "P"),
    **dict.fromkeys(("E_bb", "E_bf"), "E"),
    **dict.fromkeys(("V_bb", "Var", "var"), "Var"),
    **dict.fromkeys(("1_bb", "1_bf", "I_bb"), "indicator"),
}
_SPELLED_OUT = ("abs", "ceil", "floor", "factorial")
_FUNCTION_LETTERS = frozenset(("f", "g", "h", "F", "phi", "varphi", "psi", "Psi", "Gamma", "ell"))
_ASYMPTOTIC = frozenset(("O", "o", "Omega", "omega", "Theta"))
_ITERATES = frozenset(("x", "y", "z", "u", "v", "w", "theta"))
_LONGEST_PRODUCT = 20


class Grammar(Arithmetic):
    def __init__(self, notation: Notation, forks: Forks, formula: Items) -> None:
        super().__init__(notation, forks)
        spelled = flat(formula)
        # A letter that stands somewhere without an argument is a number.
        self.bare = {a for a, b in zip(spelled, [*spelled[1:], ""], strict=False) if b != "("}
        self.indices: list[str] = []  # Of the sums that enclose this point.

    def event(self, items: Items) -> Term:
        raise Unreadable(f"cannot read the event `{latex(items)}`")

    def named(self, cursor: Cursor) -> Term:
        if cursor.peek().text in symbols.OPERATORS | symbols.EXTREMA:
            return self.operator(cursor)
        start = cursor.at
        parts, subscript, exponent = self.symbol(cursor)
        base, following = "_".join(parts), cursor.peek()
        if head := self.quantity_head(base, subscript, following):
            return self.quantity(head, cursor, start, is_plain=not (subscript or exponent))
        if parts[0] in _ASYMPTOTIC and is_group(following, "(") and not subscript:
            raise Unreadable("an asymptotic term has no value")
        term = self.letter(parts, subscript, cursor.since(start))
        if isinstance(term, Name) and exponent and self.is_an_index(term.name, exponent):
            term, exponent = unknown(Kind.OTHER, cursor.since(start)), None
        if isinstance(term, Name) and is_bracket(following):
            end = cursor.at
            term = self.applied(term, cursor, start, is_raised=exponent is not None)
            is_swallowed = cursor.at > end and isinstance(term, Name)
            exponent = None if is_swallowed and names.is_unknown(*term.names) else exponent
        elif parts[1:] == ["bar"] and subscript and parts[0] in self.notation.variables:
            term = call("mean", Name(parts[0]), self.expression(subscript))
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
                    parts += ["sup", label]
                elif texts(script) == ["+"]:
                    subscript = subscript or script
                    if subscript is not script:
                        cursor.refuse()
                elif script:
                    exponent = script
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
            if self.notation.in_document or len(script[0].items) == 1:
                return names.spelling(script[0].items)
            return None
        is_word = len(text) > 1 and text.isalpha() and text not in symbols.GREEK
        is_sign = not self.is_exponent(script) and (text != "+" or self.notation.in_document)
        return names.spelling(script) if is_word or is_sign else None

    def letter(self, parts: list[str], subscript: Items, written: Items) -> Term:
        base = "_".join(parts)
        if not base[0].isalpha():
            return unknown(Kind.OTHER, written)
        if not subscript:
            return _CONSTANTS.get(base, Name(base))
        if texts(subscript) == ["+"] and not self.notation.in_document:
            return call("max", Name(base), 0)
        sequence = self.notation.functions.get(base + "_")
        if sequence and not {"^", "_", ",", "*", r"\min", r"\max"} & set(texts(subscript)):
            return substitute(sequence.body, {sequence.parameters[0]: self.expression(subscript)})
        if (ending := names.spelling(subscript)) is None:
            return unknown(Kind.OTHER, written)
        return Name(f"{base}_{ending}")

    def applied(self, name: Name, cursor: Cursor, start: int, *, is_raised: bool) -> Term:
        """`name` before a bracket: a function's value, or only the first factor of a product."""
        arguments, _ = split(cursor.peek().items, (",", ";", "|", r"\|", r"\mid"))
        root = name.name.replace("_prime", "")
        function = self.notation.functions.get(root)
        if function and len(function.parameters) == len(arguments):
            cursor.take()
            body = function.body
            for _ in range(name.name.count("_prime")):
                body = derivative(body, function.parameters[0])
            values = map(self.expression, arguments)
            return substitute(body, dict(zip(function.parameters, values, strict=True)))
        is_normal = name.name == "Phi" and self.notation.normal_phi and not is_raised
        if (is_normal or name.name in _SPELLED_OUT) and len(arguments) == 1:
            return call(name.name, self.expression(cursor.take().items))
        if len(arguments) == 1 and self.multiplies(name.name, cursor, is_raised=is_raised):
            return name
        cursor.take()
        is_event = not symbols.RELATIONS.isdisjoint(texts(cursor.peek(-1).items))
        kind = Kind.PROBABILITY if names.stem(name.name) == "P" and is_event else Kind.OTHER
        return unknown(Kind.NORM if root in ("KL", "kl") else kind, cursor.since(start))

    def multiplies(self, name: str, cursor: Cursor, *, is_raised: bool) -> bool:
        letter, inside = names.stem(name), set(texts(cursor.peek().items))
        if inside & symbols.RELATIONS:
            return False
        if names.is_unknown(name):
            return False
        is_number = name in self.notation.numbers or name in self.indices
        is_function = letter in _FUNCTION_LETTERS or name in self.notation.applied
        is_bare = not is_function and (is_raised or (name == letter and letter in self.bare))
        if not self.notation.in_document:
            return is_number or is_bare or self.forks.other_way()
        if inside.isdisjoint(("+", "-", "/", r"\frac")):
            # Nobody brackets a lone factor, except to raise it: this is `N_i(n)`.
            is_plain = name == letter and (is_number or (is_bare and not is_raised))
            return is_plain and cursor.peek(1).text == "^"
        return is_bare or (is_number and (name == letter or not is_function))

    def quantity_head(self, base: str, subscript: Items, following: Token) -> str | None:
        if base not in ("P", "E") or subscript or base in self.notation.numbers:
            return _QUANTITIES.get(base)
        is_applied = is_group(following, "[") or (is_bracket(following) and base == "E")
        is_event = is_bracket(following) and symbols.RELATIONS & set(texts(following.items))
        return base if is_applied or is_event else None

    def quantity(self, head: str, cursor: Cursor, start: int, *, is_plain: bool) -> Term:
        r"""A probability, an expectation, a variance or an indicator."""
        if is_group(cursor.peek(), "{") and is_bracket(unbraced([cursor.peek()])[0]):
            cursor.items[cursor.at : cursor.at + 1] = unbraced([cursor.peek()])
        if self.notation.in_document or not is_plain or head == "indicator":
            return self.unknown_quantity(head, cursor, start)
        if not is_bracket(cursor.peek()) and head != "P":
            inside = self.factor(cursor)
            while self.continues(cursor) and self.forks.other_way():
                inside = inside * self.factor(cursor)
        elif head == "P":
            inside = self.event(unbraced(cursor.take().items))
        else:
            at, bracket = cursor.at, cursor.take()
            inside = self.expression(bracket.items)
            is_doubtful = (head, bracket.text, cursor.peek().text) == ("E", "(", "^")
            if is_doubtful and self.forks.other_way():
                inside = self.scripted(inside, cursor, at)
        return call(head, inside)

    def unknown_quantity(self, head: str, cursor: Cursor, start: int) -> Term:
        at = cursor.at
        if is_bracket(cursor.peek()) or is_group(cursor.peek(), "{"):
            bracket = cursor.take()
            inside: Items = bracket.items
            if head == "E" and bracket.text == "(" and cursor.accept("^"):
                self.script(cursor)
                inside = cursor.since(at)
        else:
            while head != "indicator" and self.continues(cursor):
                cursor.take()
            inside = cursor.since(at)
        if inside and cursor.peek(-1).close:  # `\Pr[A]` and `\mathbb{P}(A)` are one unknown.
            inside = [Token("(", items=(*inside,), close=")")]
        measure = cursor.items[start:at]
        measure = measure[texts(measure).index("_") :] if "_" in texts(measure) else []
        if "^" in texts(cursor.items[start:at]):
            return unknown(Kind.OTHER, cursor.since(start))
        written = [Token(head), *measure, *inside]
        if head == "E":
            return unknown(Kind.MOMENT if _is_a_size(inside) else Kind.EXPECTATION, written)
        kinds = {"P": Kind.PROBABILITY, "Var": Kind.MOMENT, "indicator": Kind.INDICATOR}
        return unknown(kinds[head], written)

    def operator(self, cursor: Cursor) -> Term:
        r"""`\min` of a list, or an operator such as `\sum` that takes the rest of the product."""
        start, head = cursor.at, cursor.take().text[1:]
        limits: dict[str, Items] = {}
        while cursor.peek().text in {"_", "^"} - limits.keys():
            mark = cursor.take().text
            limits[mark] = self.script(cursor)
        bracket = unbraced([cursor.peek()])[0] if cursor.peek().items else cursor.peek()
        if head in ("min", "max") and not limits and (bracket.close or cursor.peek().close):
            listed = cursor.take()
            choices, _ = split((bracket if is_bracket(bracket) else listed).items, (",",))
            if len(choices) > 1 and not {r"\dots", ":", r"\mid", "|"} & set(texts(bracket.items)):
                return Apply(head, map(self.expression, choices))
            return unknown(Kind.OTHER, cursor.since(start))
        body = cursor.at
        while cursor.peek().text not in ("", "+", "-", r"\wedge", r"\vee") or cursor.at == body:
            if cursor.take().text in ("^", "_"):
                cursor.take()
        ends = self.ends(limits)
        below = split(limits.get("_", ()), symbols.RELATIONS | {":"})[0][0]
        self.bound += [item.text for item in below[:1] if item.text.isalpha()]
        if head in ("sum", "prod") and ends:
            self.indices.append(ends[0])
            passed = len(self.bound)
            term = self.series(head, self.expression(cursor.since(body)), *ends)
            del self.indices[-1], self.bound[passed:]
            if term is not None:
                return term
        return unknown(Kind.SUM if head == "sum" else Kind.OTHER, cursor.since(start))

    def ends(self, limits: dict[str, Items]) -> tuple[str, Term, Term] | None:
        r"""The index and ends of `_{k=1}^n`, `_{1 \le k \le n}` or `_{k \in [n]}`."""
        pieces, signs = split(unbraced(limits.get("_", ())), symbols.RELATIONS)
        upper = limits.get("^")
        if {r"\infty", ","} & set(flat([*limits.get("_", ()), *(upper or ())])):
            return None
        match texts(signs), pieces:
            case ["="], [index, low] if upper:
                first, last = self.expression(low), self.expression(upper)
            case ["<=" | "<" as left, "<=" | "<" as right], [low, index, high] if not upper:
                first, last = self.expression(low), self.expression(high)
                first, last = (
                    first + 1 if left == "<" else first,
                    last - 1 if right == "<" else last,
                )
            case [r"\in"], [index, [Token(text="[", close="]") as count]] if not upper:
                first, last = Number(1), self.expression(count.items)
            case _:
                return None
        name = self.expression(index)
        return (name.name, first, last) if isinstance(name, Name) else None

    def series(self, head: str, body: Term, index: str, first: Term, last: Term) -> Term | None:
        if first == Number(1) and head == "sum" and isinstance(body, Name):
            sample = body.name.removesuffix("_" + index)
            if sample != body.name and sample in self.notation.variables:
                return call("total", Name(sample), last)
        if index in last.names or any(names.mentions(name, index) for name in body.names):
            return None
        if head == "sum":
            return call("sum", body, Name(index), first, last)
        if index not in body.names and first == Number(1):
            return body**last
        match first, last:
            case Number(low), Number(high) if (
                low.denominator == 1 and 0 <= high - low < _LONGEST_PRODUCT
            ):
                steps = range(int(low), int(high) + 1)
                return product_of([replace(body, {Name(index): Number(k)}) for k in steps])
        return None


def _is_a_size(inside: Items) -> bool:
    """Whether what is averaged is plainly a square, a modulus or an exponential."""
    while len(inside) == 1 and is_bracket(inside[0]):
        inside = inside[0].items
    shape = [text for text in texts(inside) if text != "{"]
    if not shape or not {"+", "-", "|", r"\mid"}.isdisjoint(shape[1:]):
        return False
    if shape[0] in ("|", r"\|", "e", r"\exp"):
        return set(shape[1:]) <= {"^", "_", "2", "("} and shape[:2] not in (["e"], ["e", "_"])
    return len(inside) == 3 and flat(unbraced(inside[2:])) == ["2"] and shape[1] == "^"
