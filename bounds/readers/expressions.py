r"""The grammar of expressions: sums, products, powers, brackets and functions.

It is deterministic. Where readers disagree it asks `forks`, so each run gives one reading. Its
terms have no sorts yet, and some heads of their own: see `sorting`.
"""

import dataclasses
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

from bounds.language.calculus import derivative
from bounds.language.parser import DEEPEST_TERM
from bounds.readers import names, symbols
from bounds.readers.cursor import (
    END,
    Cursor,
    Items,
    braced,
    is_bracket,
    is_group,
    split,
    texts,
    unbraced,
)
from bounds.readers.groups import COMMA_IN_DOUBT, MAX_DEPTH, compact, flat, latex
from bounds.readers.notation import DUAL_NORMS, Ends, Entry, Forks, Notation, Shape, Slot, Use
from bounds.readers.tokens import Gap, Token
from bounds.terms import (
    EULER,
    ONE,
    Apply,
    Lambda,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    heads,
    replace,
)
from bounds.terms.errors import Undecided, Unreadable

MAX_OPERANDS = 1000
MAX_DIGITS = 1000
_SIGNS = ("+", "-")
_TIMES = (r"\cdot", "*")
_LATTICE = {r"\wedge": "min", r"\vee": "max"}
_ENDS_A_PRODUCT = frozenset(("", "/", *_SIGNS, *_TIMES, *_LATTICE))
_ENCLOSED = {"|": "abs", r"\lceil": "ceil", r"\lfloor": "floor"}
_FRACTIONS = {r"\frac": "/", r"\binom": "binomial", r"\over": "/", r"\choose": "binomial"}
_OF_MATRICES = {r"\det": "det", r"\tr": "trace"}
_TRANSPOSES = ([r"\top"], [r"\intercal"])
_NORMS = {"": "norm", "2": "norm", "1": "norm_1", r"\infty": "norm_inf", "op": "norm"}
# No one value can stand for a term with these in it.
_VALUELESS = symbols.commands(r"pm mp infty dots? quad implies iff forall exists mid") | {
    *symbols.RELATIONS, *"()[]{}|,;:&", r"\{", r"\}", r"\|", "\\\\", COMMA_IN_DOUBT,
}  # fmt: skip
_ASYMPTOTIC = re.compile(r"(?<![A-Za-z])(O|o|\\Omega|\\omega|\\Theta) (_ \S+ )?\(")
_DECORATIONS = frozenset((*symbols.ACCENTS, *symbols.FONTS))
_CASE_WORDS = {
    symbols.QUOTE + word for word in ("if", "for", "when", "otherwise", "else", "o", "w")
}
_CALLS = symbols.APPLIED | symbols.EXTREMA | symbols.OPERATORS


def product_of(factors: list[Term]) -> Term:
    return reduce(lambda left, right: left * right, factors)


def within_limits(term: Term) -> Term:
    """Later stages recurse."""
    level, size = [term], 0
    for _ in range(DEEPEST_TERM):
        size += len(level)
        if size > 5 * MAX_OPERANDS:
            break
        if not (level := [arg for part in level if isinstance(part, Apply) for arg in part.args]):
            return term
    raise Unreadable("the formula is too long or too deep")


def is_digit(token: Token) -> bool:
    return len(token.text) == 1 and token.text in "0123456789"


def applied(name: str, arguments: Sequence[Term]) -> Term:
    symbol = Symbol(name, arity=len(arguments))
    return call("apply", symbol, *arguments) if arguments else symbol


def name_of(term: Term) -> str:
    """That of a symbol, an entry or a function's value. Other terms have none."""
    match term:
        case Symbol(name) | Apply("at" | "apply", (Symbol(name), *_)):
            return name
    return ""


def parameters(count: int) -> tuple[Symbol, ...]:
    return tuple(Symbol(f"#{number}") for number in range(count))


def end_of_product(items: Items, start: int) -> int:
    """Where the next `+` or `-` stands that is not part of a factor."""
    for at in range(start + 1, len(items)):
        is_a_sign = items[at].text in (*_SIGNS, *_LATTICE)
        if is_a_sign and items[at - 1].text not in ("^", "_", "/", r"\cdot"):
            return at
    return len(items)


class Arithmetic(ABC):
    def __init__(self, notation: Notation, forks: Forks) -> None:
        self.notation, self.forks = notation, forks
        self.depth = self.operands = 0
        self.indices: list[str] = []  # Of the binders that enclose this point.
        self.bases: dict[str, Term | None] = {}
        self.unranged: list[tuple[Slot, Ends]] = []  # The ranges given to sums that had none.

    @abstractmethod
    def named(self, cursor: Cursor) -> Term:
        """What starts with a letter, or with a command that arithmetic does not know."""

    @abstractmethod
    def event(self, items: Items) -> Term: ...

    def opaque(self, items: Items, stem: str = "Term", extra: Sequence[Term] = ()) -> Term:
        """An unknown function of the small letters in `items`, and of `extra`."""
        if not self.notation.in_document:  # It is refused later, unless it is one of two readings.
            return Symbol(f"Term:{compact(latex(items))}")
        self.count()
        words, arguments, hidden = latex(items).split(), [], set()
        for at, (before, word, after) in enumerate(
            zip(["", *words], words, [*words[1:], ""], strict=False)
        ):
            letter = word.lstrip("\\") if word[1:] in symbols.GREEK else word
            if not (letter in symbols.GREEK or (len(letter) == 1 and letter.isalpha())):
                continue
            is_plain = after not in ("_", "'") and before not in _DECORATIONS
            is_plain &= words[at + 1 : at + 3] != ["^", "*"]
            is_plain &= after != "(" or not self.notation.has(letter, Use.APPLIED)
            is_small = letter.islower() and letter not in ("e", "pi")
            if letter in self.indices or (is_plain and is_small):
                words[at] = "#"
                arguments.append(Symbol(letter))
            if not (is_plain and words[at] == "#"):
                hidden.add(letter)
        written = compact(" ".join(words))
        name = f"{stem}:{written}" + "@" * len(extra)
        entry = Entry(written, is_opaque=True, hidden=tuple(sorted(hidden)))
        self.notation.entries.setdefault(name, entry)
        return applied(name, [*arguments, *extra])

    def unread(self, items: Items, fault: Unreadable) -> Term:
        """In a document, a term that cannot be read does not cost the rest of its formula."""
        outside = {item.text for item in items if not item.close} - {r"\infty"}
        is_valueless = not items or not _VALUELESS.isdisjoint(outside)
        is_prose = any(text.startswith(symbols.QUOTE) for text in outside)
        is_vague = _ASYMPTOTIC.search(latex(items)) or {r"\pm", r"\mp"} & set(flat(items))
        is_infinite = r"\infty" in texts(items[:1])
        if is_valueless or is_prose or is_vague or is_infinite or not self.notation.in_document:
            raise fault
        return self.opaque(items)

    def expression(self, items: Items) -> Term:
        pieces, bars = split(items, (r"\over", r"\choose"))
        if len(bars) == 1:
            return call(_FRACTIONS[bars[0].text], *map(self.expression, pieces))
        if r"\dots" in texts(items):
            return self.with_dots(items)
        cursor = Cursor(items)
        term = self.sum(cursor)
        if cursor.peek() is not END:
            cursor.refuse()
        return term

    def with_dots(self, items: Items) -> Term:
        r"""`a_1 + \dots + a_n` is a sum, if its terms differ only in one index."""
        fault = Unreadable("cannot tell what the dots leave out")
        pieces, _ = split(items, ("+",))
        gaps = [at for at, piece in enumerate(pieces) if texts(piece) == [r"\dots"]]
        if len(gaps) != 1 or gaps[0] not in range(1, len(pieces) - 1) or "-" in texts(items):
            return self.unread(items, fault)
        *first, last = map(self.expression, [*pieces[: gaps[0]], pieces[gaps[0] + 1]])
        ends = _differences(first[0], last)
        if len(ends) != 1 or len(pieces) > gaps[0] + 2 or name_of(ends[0][1]).count(":"):
            return self.unread(items, fault)
        (low, high), index = ends[0], Symbol("k_" if "k" in last.names else "k")
        body = replace(last, {high: index})
        is_counted = isinstance(low, Number) and first == [
            replace(body, {index: Number(low.value + step)}) for step in range(len(first))
        ]
        if not is_counted or (len(first) == 1 and "apply" not in heads(body) and low != ONE):
            return self.unread(items, fault)
        return call("sum", body, index, low, high)

    def sum(self, cursor: Cursor) -> Term:
        total: Term | None = None
        while (sign := cursor.accept(*_SIGNS)) or total is None:
            negative = sign is not None and sign.text == "-"
            term = self.summand(cursor, negated=negative and total is None)
            while cursor.peek().text in _LATTICE:
                if (total is not None or negative) and self.forks.other_way():
                    term = term if total is None else total - term if negative else total + term
                    total, negative = None, False
                term = self.lattice(term, cursor)
            total = term if total is None else total - term if negative else total + term
        return total

    def summand(self, cursor: Cursor, *, negated: bool) -> Term:
        start, items, depth, indices = cursor.at, [*cursor.items], self.depth, [*self.indices]
        try:
            return self.product(cursor, negated=negated)
        except Unreadable as fault:
            self.depth, self.indices = depth, indices
            cursor.items, cursor.at = items, end_of_product(items, start)
            if symbols.OPERATORS & set(texts(cursor.since(start))):
                cursor.at = len(items)  # The operator may reach that far.
                if negated or (start > 0 and items[start - 1].text == "-"):
                    raise
            term = self.unread(cursor.since(start), fault)
            return -term if negated else term

    def lattice(self, left: Term, cursor: Cursor) -> Term:
        r"""No precedence is agreed between `\wedge`, `\vee` and `+`."""
        sign, start = cursor.take().text, cursor.at
        right = self.product(cursor, negated=bool(cursor.accept("-")))
        if cursor.peek().text not in ("", sign) and self.forks.other_way():
            cursor.at = start
            right = self.sum(cursor)
        return call(_LATTICE[sign], left, right)

    def product(self, cursor: Cursor, *, negated: bool = False) -> Term:
        term = self.factor(cursor)
        term = -term if negated else term
        while True:
            if cursor.accept("/"):
                term = term / self.denominator(cursor)
            elif cursor.accept(*_TIMES):
                term = call("cdot", term, self.signed(cursor))
            elif cursor.accept(r"\otimes"):
                term = call("outer", term, self.factor(cursor))
            elif self.continues(cursor):
                term = term * self.factor(cursor)
            else:
                return term

    def continues(self, cursor: Cursor) -> bool:
        return cursor.peek().text not in _ENDS_A_PRODUCT

    def signed(self, cursor: Cursor) -> Term:
        return -self.factor(cursor) if cursor.accept("-") else self.factor(cursor)

    def denominator(self, cursor: Cursor) -> Term:
        """`1/2n` may be `(1/2)n` or `1/(2n)`, and `a/b/c` is no clearer."""
        term = self.signed(cursor)
        while self.continues(cursor) and self.forks.other_way():
            term = term * self.factor(cursor)
        if cursor.peek().text == "/" and self.forks.other_way():
            cursor.take()
            return term / self.denominator(cursor)
        return term

    def factor(self, cursor: Cursor) -> Term:
        self.depth += 1
        self.count()
        if self.depth > MAX_DEPTH:
            raise Unreadable(f"the formula is nested more than {MAX_DEPTH} deep")
        start = cursor.at
        term = self.composite(cursor)
        term = self.scripted(self.primary(cursor) if term is None else term, cursor, start)
        self.depth -= 1
        return term

    def composite(self, cursor: Cursor) -> Term | None:
        r"""The value of a function that is itself in brackets, as in `(\psi^*)^{-1}(x)`."""
        start, first = cursor.at, cursor.peek()
        if not (is_group(first, "(", "{") and self.notation.in_document):
            return None
        is_inverse = latex(cursor.items[start + 1 : start + 3]) == "^ { - 1 }"
        bracket, spelled = cursor.peek(3 if is_inverse else 1), flat(first.items)
        letters = [text for text in spelled if text.isalpha()]
        are_functions = all(
            self.notation.has(letter, Use.APPLIED) and not self.notation.has(letter, Use.NUMBER)
            for letter in letters
        )
        is_plain = first.text == "{" and not is_inverse
        if is_plain or not (letters and are_functions and is_group(bracket, "(")) or "(" in spelled:
            return None
        cursor.at += 4 if is_inverse else 2
        arguments = [*map(self.expression, split(bracket.items, (",",))[0])]
        return self.opaque(cursor.items[start : cursor.at - 1], extra=arguments)

    def count(self) -> None:
        self.operands += 1
        if self.operands > MAX_OPERANDS:
            raise Unreadable(f"the formula has more than {MAX_OPERANDS:,} operands")

    def scripted(self, term: Term, cursor: Cursor, start: int) -> Term:
        """`term` with the powers, factorials and other marks that follow it."""
        raised = False
        while mark := cursor.accept("^", "_", "!", "'"):
            self.count()
            if mark.text == "!":
                if cursor.peek().text in ("!", "="):
                    cursor.refuse()
                term = call("factorial", term)
                continue
            script = [mark] if mark.text == "'" else self.script(cursor)
            if texts(script) in (["+"], ["-"]) and is_bracket(cursor.items[start]):
                term = self.part(term, script[0].text)
            elif mark.text != "_" and self.transposes(term, script, cursor.peek()):
                term = call("transpose", term)
            elif mark.text != "^" or not self.is_exponent(script):
                term = self.opaque(cursor.since(start))
            elif raised:
                raise Unreadable("a double superscript needs braces")
            else:
                term, raised = self.power(term, self.expression(script)), True
        return term

    def part(self, term: Term, sign: str) -> Term:
        """The positive part, or the negative one, on whose sign authors disagree."""
        if sign == "+":
            return call("max", term, 0)
        return call("min", term, 0) if self.forks.other_way() else call("max", -term, 0)

    def transposes(self, term: Term, script: Items, following: Token) -> bool:
        """`T` may also be an exponent, and `t` or a prime may be a label."""
        mark = texts(unbraced(script))
        if mark in _TRANSPOSES or mark not in (["T"], ["t"], ["'"], [r"\prime"]):
            return mark in _TRANSPOSES
        own = {name_of(term)} if name_of(term) else term.names
        shapes = {self.notation.shape(name) for name in own}
        is_array = bool(shapes - {None, Shape.NUMBER}) or any(map(names.is_a_vector, own))
        is_a_factor = following.text.isalpha() or following.text in (*_DECORATIONS, r"\nabla", "(")
        next_shapes = {self.notation.shape(following.text + layout) for layout in ("", ":_#")}
        if mark != ["T"]:
            is_array |= mark == ["t"] and Shape.MATRIX in next_shapes and Shape.NUMBER not in shapes
            return is_array and (is_a_factor or not name_of(term))
        if is_array or not own or Shape.NUMBER in shapes:
            return is_array
        if not self.notation.in_document:
            return False
        return is_a_factor and not (self.notation.has("T", Use.ALONE) and self.forks.other_way())

    def is_exponent(self, script: Items) -> bool:
        """Not a transpose, a dual or the like."""
        return len(script) != 1 or script[0].text.isalnum() or bool(script[0].close)

    def power(self, base: Term, exponent: Term) -> Term:
        if base == names.as_a_variable("e") and exponent.names and self.forks.other_way():
            base = EULER  # A text with an edge `e` still writes `e^x`.
        is_declared = self.notation.has("i", Use.INDEX) or "i" in self.indices
        if (
            base == EULER
            and {"i"} < exponent.names
            and self.notation.in_document
            and not is_declared
        ):
            raise Unreadable("`i` may be the imaginary unit")
        return call("exp", exponent) if base == EULER else base**exponent

    def script(self, cursor: Cursor) -> Items:
        r"""TeX takes one symbol, though the author of `x^10` meant two."""
        start, first = cursor.at, cursor.peek()
        script = cursor.argument()
        if is_digit(first) and self.digit_follows(cursor):
            if self.forks.other_way():
                return script
            while self.digit_follows(cursor):
                cursor.take()
        elif first.text in symbols.FONTS or first.text in symbols.ACCENTS or first.text == r"\sqrt":
            cursor.take()
        elif first.text == r"\frac":
            cursor.take(), cursor.take()
        elif is_group(first, "("):
            raise Unreadable(f"put braces around the script `{latex([first])}`")
        else:
            return script
        return cursor.since(start)

    def scripts(self, cursor: Cursor) -> dict[str, Items]:
        """What stands below and above, by its mark."""
        found: dict[str, Items] = {}
        while cursor.peek().text in {"_", "^"} - found.keys():
            mark = cursor.take().text
            found[mark] = unbraced(self.script(cursor))
        return found

    def digit_follows(self, cursor: Cursor) -> bool:
        return is_digit(cursor.peek()) and not cursor.peek().gap

    def primary(self, cursor: Cursor) -> Term:
        token = cursor.peek()
        if is_digit(token) or (token.text == "." and is_digit(cursor.peek(1))):
            return self.number(cursor)
        if token.close:
            return self.group(cursor)
        if token.text == r"\{" and is_group(cursor.peek(1), r"\begin{array}"):
            cursor.take()
            return self.cases(cursor.take().items[1:])
        if token.text in (r"\frac", r"\binom"):
            cursor.take()
            top, bottom = cursor.argument(), cursor.argument()
            if _is_a_derivative(top, bottom):
                return self.derivative(cursor, top, bottom)
            return call(_FRACTIONS[token.text], self.expression(top), self.expression(bottom))
        if cursor.accept(r"\sqrt"):
            degree = cursor.take().items if is_group(cursor.peek(), "[") else None
            start = cursor.at
            radicand = self.expression(self.script_or_bracket(cursor))
            if is_digit(cursor.items[start]) and cursor.at - start > 1:
                raise Unreadable("put braces around the number under the root")
            return radicand ** (1 / self.expression(degree)) if degree else call("sqrt", radicand)
        if token.text in symbols.APPLIED:
            return self.function(cursor)
        return self.named(cursor)

    def derivative(self, cursor: Cursor, top: Items, bottom: Items) -> Term:
        start = cursor.at - 3
        if len(top) == 1 and len(bottom) == 2 and is_bracket(cursor.peek()):
            body = self.expression(cursor.take().items)
            is_explicit = not heads(body) & {"apply", "cdot"} and body.names == {bottom[1].text}
            if is_explicit and cursor.peek().text in ("", *_SIGNS):
                with suppress(Undecided):
                    return derivative(body, bottom[1].text)
        if not self.notation.in_document:
            raise Unreadable("cannot read a derivative")
        cursor.at = end_of_product(cursor.items, start)
        return self.opaque(cursor.since(start))

    def script_or_bracket(self, cursor: Cursor) -> Items:
        return [cursor.take()] if is_group(cursor.peek(), "(") else self.script(cursor)

    def number(self, cursor: Cursor) -> Term:
        digits = ""
        while True:
            token, ahead = cursor.peek(), [cursor.peek(1), cursor.peek(2)]
            if (
                is_digit(token)
                and digits[-1:].isdigit()
                and token.gap
                and not all(map(is_digit, ahead))
            ):
                raise Unreadable(f"an operator is missing after {digits}")
            if is_digit(token) or (token.text == "." and "." not in digits and is_digit(ahead[0])):
                digits += cursor.take().text
            elif is_group(token, "{") and texts(token.items) == [","] and is_digit(ahead[0]):
                digits += ","
                cursor.take()
            else:
                break
        digits = self.without_commas(digits) if "," in digits else digits
        if cursor.peek().text == COMMA_IN_DOUBT:
            raise Unreadable(f"ambiguous: the comma after {digits} may be decimal, or part a list")
        if len(digits) > MAX_DIGITS:
            raise Unreadable(f"a number has more than {MAX_DIGITS:,} digits")
        number = Number(Fraction(digits), digits if "." in digits else "")
        following = "".join(flat(cursor.items[cursor.at : cursor.at + 7]))
        if following[:2] == "e-" and following[2:3].isdigit() and (digits == "1" or "." in digits):
            raise Unreadable(rf"write {digits} \cdot 10^{{-k}}: in LaTeX, `e` is Euler's number")
        if cursor.peek().text == r"\frac" and "." not in digits:
            parts = [flat([cursor.peek(step)]) for step in (1, 2)]
            is_mixed = all(text.isdigit() or text in "{}" for part in parts for text in part)
            if is_mixed and self.forks.other_way():
                return number + self.primary(cursor)
        return number

    def without_commas(self, digits: str) -> str:
        """`0,125` has a decimal comma, `10,000` has none, and `1,645` may have either."""
        is_decimal = re.fullmatch(r"\d+,\d+", digits)
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits) and not (
            is_decimal and not digits.endswith(",000") and self.forks.other_way()
        ):
            return digits.replace(",", "")
        if not is_decimal:
            raise Unreadable(f"cannot read the number `{digits}`")
        return digits.replace(",", ".")

    def group(self, cursor: Cursor) -> Term:
        before, token, after = cursor.peek(-1), cursor.take(), cursor.peek()
        start, inside = cursor.at - 1, unbraced(token.items)
        if token.text == "|" and len(inside) == 1 and is_group(inside[0], "|"):
            return self.norm(inside[0].items, cursor)
        if token.text == r"\|":
            return self.norm(inside, cursor)
        if token.text == r"\langle" and len(pair := split(inside, (",", "|", r"\mid"))[0]) == 2:
            sides = [*map(self.expression, pair)]
            if cursor.accept("_"):
                return self.opaque(
                    [token.like(r"\langle\rangle"), *self.script(cursor)], extra=sides
                )
            return call("dot", *sides)
        if token.text in (r"\begin{cases}", r"\begin{dcases}"):
            return self.cases(token.items)
        if token.text in (r"\{", "[") and is_a_statement(inside) and self.notation.in_document:
            return call("indicator", self.event(inside))
        is_a_set = token.text == r"\{" and (len(inside) < 2 or {",", ":"} & set(texts(inside)))
        is_a_tuple = is_bracket(token) and {",", ";", "|", r"\mid"} & set(texts(inside)) - {"|"}
        if is_a_set or is_a_tuple or token.text.startswith((r"\begin", r"\langle")):
            term = self.opaque([token])
            if re.match(r"\\begin\{(array|[pbB]?matrix)", token.text):
                self.notation.declared[name_of(term)] = Shape.ARRAY
            return term
        if token.text == "|" and (size := self.size(inside)) is not None:
            return size
        if token.text in _ENCLOSED:
            return call(_ENCLOSED[token.text], self.expression(token.items))
        if token.text != "{":
            if not is_bracket(token):
                raise Unreadable(f"`{token.text}` is closed by `{token.close}`")
            return self.expression(token.items)
        # Braces are not printed, so `{a+b}c` looks like `a+bc`, and `{x}_i` is `x_i`.
        later = set(texts(token.items[1:]))
        is_fraction = not later.isdisjoint(_FRACTIONS.keys() - {r"\frac", r"\binom"})
        is_alone = before.text in ("", "+") and after.text in ("", *_SIGNS)
        if is_fraction or is_alone:
            return self.expression(token.items)
        is_letter = len(token.items) == 1 or _is_one_symbol(token.items)
        is_raised = after.text in ("^", "!") and "^" not in later
        is_doubtful = is_raised or not later.isdisjoint((*_SIGNS, "/"))
        if is_letter or (is_doubtful and self.forks.other_way()):
            cursor.at = start
            cursor.items[cursor.at : cursor.at + 1] = token.items
            return self.primary(cursor)
        return self.expression(token.items)

    @abstractmethod
    def size(self, items: Items) -> Term | None:
        """How many members a set has, if it is one."""

    def norm(self, inside: Items, cursor: Cursor) -> Term:
        scripts, body = self.scripts(cursor), self.expression(inside)
        script, above = scripts.get("_", ()), scripts.get("^", ())
        if texts(above[:1]) == ["*"]:
            script, above = [above[0], *script], above[1:]
        term = self.norm_of(body, script)
        return term ** self.expression(above) if above else term

    def norm_of(self, body: Term, script: Items) -> Term:
        kind_of_norm = "".join(texts(script))
        if kind_of_norm == "*":
            self.notation.note(DUAL_NORMS, Use.APPLIED)  # With a dual, the plain norm may be any.
        if kind_of_norm in _NORMS and (script or not self.notation.has(DUAL_NORMS, Use.APPLIED)):
            return call(_NORMS[kind_of_norm], body)
        if kind_of_norm == "F":
            return call("sqrt", call("trace", call("transpose", body) * body))
        letters = [text for text in flat(script) if text.isalpha()]
        if (
            letters
            and names.is_capital(letters[0])
            and not re.search(r"mathcal|^L|[A-Z]{2}", latex(script))
        ):
            return call("norm_by", body, self.expression(script))
        written = [Token(r"\|\cdot\|"), *([Token("_"), braced(script)] if script else [])]
        term = self.opaque(written, "norm", [call("array", body)])
        self.describe(term, lambda value, *_: value >= 0)
        self.notation.declared[name_of(term)] = Shape.NUMBER
        return term

    def describe(self, term: Term, facts: Callable[..., Term], **changes: Any) -> None:
        """Record what holds of a function: `facts` takes its value and its arguments."""
        name = name_of(term)
        free = parameters(len(term.args) - 1 if isinstance(term, Apply) else 0)
        stated = Lambda(free, facts(applied(name, free), *free))
        self.notation.entries[name] = dataclasses.replace(
            self.notation.entry(name), facts=stated, **changes
        )

    def cases(self, items: Items) -> Term:
        terms: list[Term] = []
        earlier: list[Term] = []
        for row in filter(None, split(items, ("\\\\",))[0]):
            value, *rest = split(row, ("&",))[0]
            condition = [x for part in rest for x in part if x.text.lower() not in _CASE_WORDS]
            while value and value[-1].text in (",", ".", ";"):
                value.pop()
            is_last = set(texts(condition)) <= {",", ".", ";"}
            own = [] if is_last else [self.event(condition)]
            holds = all_of([*(~other for other in earlier), *own])
            terms.append(call("indicator", holds) * self.expression(value))
            earlier += own
        if len(terms) < 2:
            raise Unreadable("cannot read the cases")
        return reduce(lambda left, right: left + right, terms)

    def function(self, cursor: Cursor) -> Term:
        start, command = cursor.at, cursor.take().text
        scripts = self.scripts(cursor)
        if command in _OF_MATRICES and not cursor.peek().close:
            argument = self.factor(cursor)
            while self.continues(cursor) and cursor.peek().text not in _CALLS:
                argument = argument * self.factor(cursor)
        else:
            argument = self.operand(cursor, is_logarithm=command in symbols.LOGARITHMS)
        value = self.value_of(command, argument, scripts.get("_"))
        if value is None or texts(scripts.get("^", ())) in (["+"], ["*"], ["("]):
            return self.opaque(cursor.since(start))
        if "^" not in scripts:
            return value
        if texts(scripts["^"]) == ["-", "1"] and self.forks.other_way():
            is_natural = value == call("log", argument)
            return call("exp", argument) if is_natural else self.opaque(cursor.since(start))
        return value ** self.expression(scripts["^"])

    def value_of(self, command: str, argument: Term, subscript: Items | None) -> Term | None:
        if command not in symbols.LOGARITHMS:
            head = symbols.HEADS.get(command) or _OF_MATRICES.get(command)
            return call(head, argument) if head and subscript is None else None
        if subscript is not None:
            base: Term | None = self.expression(subscript)
        else:
            if command not in self.bases:  # One formula has one base.
                bases = {r"\ln": (EULER,), r"\lg": (Number(2), Number(10))}
                self.bases[command] = self.forks.one_of(bases.get(command, self.notation.log_bases))
            base = self.bases[command]
        if base is None:
            return None
        return call("log", argument) if base == EULER else call("log", argument) / call("log", base)

    def operand(self, cursor: Cursor, *, is_logarithm: bool) -> Term:
        r"""A function's argument. Without brackets it is one factor, or a run like `2n` or `KT`."""
        start, first = cursor.at, cursor.peek()
        if is_bracket(first) or is_group(first, "{"):
            inside = self.expression(cursor.take().items)
            is_doubtful = is_logarithm or first.text == "{"
            if cursor.peek().text in ("^", "!") and is_doubtful and self.forks.other_way():
                return self.scripted(inside, cursor, start)
            return inside
        factors = [self.signed(cursor)]
        while self.continues(cursor) and cursor.peek().text not in _CALLS:
            token = cursor.peek()
            is_run = token.gap == Gap.NONE and token.text.isalpha() and _is_run(factors, token)
            if not is_run and not self.forks.other_way():
                return product_of(factors)
            factors.append(self.factor(cursor))
        argument = product_of(factors)
        if cursor.peek().text in _LATTICE and self.forks.other_way():
            return self.lattice(argument, cursor)
        if cursor.peek().text == "/":
            # `\log n/\Delta` divides the logarithm, but `\log K/\delta` often does not.
            is_clear = is_logarithm and len(factors) == 1 and bool(argument.names)
            is_doubtful = not is_clear or cursor.peek(1).text == "delta"
            is_evident = is_logarithm and argument == Number(1) and self.notation.in_document
            if is_evident or (is_doubtful and self.forks.other_way()):
                cursor.take()
                return argument / self.denominator(cursor)
        return argument


def is_a_statement(items: Items) -> bool:
    r"""Unlike the set `x : x > 0`."""
    signs = set(texts(items))
    is_bound = not signs.isdisjoint(symbols.QUANTIFIERS)
    is_a_set = any(item.text in (":", "|", r"\mid") and not item.close for item in items)
    return is_bound or not (is_a_set or signs.isdisjoint(symbols.RELATIONS))


def _is_one_symbol(items: Items) -> bool:
    return bool(items) and items[0].text in _DECORATIONS and not {*_SIGNS, "/"} & set(texts(items))


def _is_a_derivative(top: Items, bottom: Items) -> bool:
    is_differential = texts(top[:1]) == texts(bottom[:1]) and texts(top[:1]) in (
        ["d"],
        [r"\partial"],
    )
    is_a_sum = any(item.text in _SIGNS for item in top)
    return is_differential and not is_a_sum and "".join(texts(bottom[1:2])).isalpha()


def _differences(first: Term, last: Term) -> list[tuple[Term, Term]]:
    """The pairs of subterms in which two terms differ."""
    if first == last:
        return []
    match first, last:
        case Apply(head, these), Apply(other, those) if (head, len(these)) == (other, len(those)):
            pairs = (
                pair for both in zip(these, those, strict=True) for pair in _differences(*both)
            )
            return [*dict.fromkeys(pairs)]
    return [(first, last)]


def _is_run(factors: list[Term], following: Token) -> bool:
    match factors:
        case [Number(), *rest] if all(isinstance(f, Symbol) or f == Apply("pi") for f in rest):
            return True
    letters = [factor.name if isinstance(factor, Symbol) else "" for factor in factors]
    return all(len(letter) == 1 for letter in (*letters, following.text))
