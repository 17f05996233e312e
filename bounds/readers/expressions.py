r"""The grammar of expressions: sums, products, powers, brackets and functions.

It is deterministic. Where readers disagree it asks `forks`, so each run gives one reading.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from bounds.language.parser import DEEPEST_TERM
from bounds.readers import names, symbols
from bounds.readers.cursor import END, Cursor, Items, is_bracket, is_group, split, texts
from bounds.readers.groups import COMMA_IN_DOUBT, MAX_DEPTH, flat, latex
from bounds.readers.names import UnknownKind, mentions, unknown
from bounds.readers.notation import Forks, Notation
from bounds.readers.tokens import Gap, Token
from bounds.terms import EULER, Apply, Number, Symbol, Term, call
from bounds.terms.errors import Unreadable

MAX_OPERANDS = 1000
MAX_DIGITS = 1000
_SIGNS = ("+", "-")
_TIMES = (r"\cdot", "*")
_LATTICE = {r"\wedge": "min", r"\vee": "max"}
_ENDS_A_PRODUCT = frozenset(("", "/", *_SIGNS, *_TIMES, *_LATTICE))
_ENCLOSED = {"|": "abs", r"\lceil": "ceil", r"\lfloor": "floor"}
_FRACTIONS = {r"\frac": "/", r"\binom": "binomial", r"\over": "/", r"\choose": "binomial"}
_CALLS = symbols.APPLIED | symbols.EXTREMA | symbols.OPERATORS


def product_of(factors: list[Term]) -> Term:
    return reduce(lambda left, right: left * right, factors)


def within_limits(term: Term) -> Term:
    """Functions that a document defines can make a short formula very large."""
    level, size = [term], 0
    for _ in range(DEEPEST_TERM):
        size += len(level)
        if size > 5 * MAX_OPERANDS:
            break
        if not (level := [arg for part in level if isinstance(part, Apply) for arg in part.args]):
            return term
    raise Unreadable("the formula is too long or too deep once it is written out")


def is_digit(token: Token) -> bool:
    return len(token.text) == 1 and token.text in "0123456789"


class Arithmetic(ABC):
    def __init__(self, notation: Notation, forks: Forks) -> None:
        self.notation, self.forks = notation, forks
        self.depth = self.operands = 0
        self.bound: list[str] = []  # The indices of the sums passed so far.
        self.indices: list[str] = []  # Of the sums that enclose this point.
        self.bases: dict[str, Term | None] = {}

    @abstractmethod
    def named(self, cursor: Cursor) -> Term:
        """What starts with a letter, or with a command that arithmetic does not know."""

    def expression(self, items: Items) -> Term:
        pieces, bars = split(items, (r"\over", r"\choose"))
        if len(bars) == 1:
            return call(_FRACTIONS[bars[0].text], *map(self.expression, pieces))
        cursor = Cursor(items)
        term = self.sum(cursor)
        if cursor.peek() is not END:
            cursor.refuse()
        return term

    def sum(self, cursor: Cursor) -> Term:
        total: Term | None = None
        indices: list[str] = []
        while (sign := cursor.accept(*_SIGNS)) or total is None:
            negative, passed = sign is not None and sign.text == "-", len(self.bound)
            term = self.product(cursor, negated=negative and total is None)
            while cursor.peek().text in _LATTICE:
                if (total is not None or negative) and self.forks.other_way():
                    term = term if total is None else total - term if negative else total + term
                    total, negative = None, False
                term = self.lattice(term, cursor)
            for index in set(indices) - set(self.bound[passed:]):
                if any(name == index or mentions(name, index) for name in term.names):
                    raise Unreadable(f"it is not clear where the range of `{index}` ends")
            indices += self.bound[passed:]
            total = term if total is None else total - term if negative else total + term
        return total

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
                term = term * self.signed(cursor)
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
        term = self.scripted(self.primary(cursor), cursor, start)
        self.depth -= 1
        return term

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
            elif mark.text != "^" or not self.is_exponent(script):
                term = unknown(UnknownKind.OTHER, cursor.since(start))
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

    def is_exponent(self, script: Items) -> bool:
        """Not a transpose, a dual or the like."""
        return len(script) != 1 or script[0].text.isalnum() or bool(script[0].close)

    def power(self, base: Term, exponent: Term) -> Term:
        if base == names.as_a_variable("e") and exponent.names and self.forks.other_way():
            base = EULER  # A text with an edge `e` still writes `e^x`.
        is_declared = "i" in self.notation.numbers or "i" in self.indices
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

    def digit_follows(self, cursor: Cursor) -> bool:
        return is_digit(cursor.peek()) and not cursor.peek().gap

    def primary(self, cursor: Cursor) -> Term:
        token = cursor.peek()
        if is_digit(token) or (token.text == "." and is_digit(cursor.peek(1))):
            return self.number(cursor)
        if token.close:
            return self.group(cursor)
        if token.text in (r"\frac", r"\binom"):
            cursor.take()
            top, bottom = cursor.argument(), cursor.argument()
            is_differential = texts(top[:1]) == texts(bottom[:1]) == ["d"]
            is_a_sum = any(item.text in _SIGNS for item in top)
            if is_differential and not is_a_sum and "".join(texts(bottom[1:2])).isalpha():
                raise Unreadable("cannot read a derivative")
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
        if token.text == r"\|":
            start = cursor.at - 1
            if cursor.accept("_"):
                self.script(cursor)
            return unknown(UnknownKind.NORM, cursor.since(start))
        is_a_set = token.text == r"\{" and (len(token.items) < 2 or "," in texts(token.items))
        if is_a_set or token.text == r"\langle" or token.text.startswith(r"\begin"):
            return unknown(UnknownKind.OTHER, [token])
        if token.text in _ENCLOSED:
            return call(_ENCLOSED[token.text], self.apart(self.expression, token.items))
        if token.text != "{":
            if not is_bracket(token):
                raise Unreadable(f"`{token.text}` is closed by `{token.close}`")
            return self.apart(self.expression, token.items)
        # Braces are not printed, so `{a+b}c` looks like `a+bc`, and `{x}_i` is `x_i`.
        inside = set(texts(token.items[1:]))
        is_fraction = not inside.isdisjoint(_FRACTIONS.keys() - {r"\frac", r"\binom"})
        is_alone = before.text in ("", "+") and after.text in ("", *_SIGNS)
        if is_fraction or is_alone:
            return self.expression(token.items)
        is_letter = len(token.items) == 1 or texts(token.items[:1]) in _DECORATED
        is_raised = after.text in ("^", "!") and "^" not in inside
        is_doubtful = is_raised or not inside.isdisjoint((*_SIGNS, "/"))
        if is_letter or (is_doubtful and self.forks.other_way()):
            cursor.at -= 1
            cursor.items[cursor.at : cursor.at + 1] = token.items
            return self.primary(cursor)
        return self.expression(token.items)

    def apart(self, read: Callable[[Items], Term], items: Items) -> Term:
        """Read inside brackets, where the range of any index ends."""
        passed = len(self.bound)
        term = read(items)
        del self.bound[passed:]
        return term

    def function(self, cursor: Cursor) -> Term:
        start, command = cursor.at, cursor.take().text
        scripts: dict[str, Items] = {}
        while cursor.peek().text in {"_", "^"} - scripts.keys():
            mark = cursor.take().text
            scripts[mark] = self.script(cursor)
        argument = self.operand(cursor, is_logarithm=command in symbols.LOGARITHMS)
        value = self.value_of(command, argument, scripts.get("_"))
        if value is None or texts(scripts.get("^", ())) in (["+"], ["*"], ["("]):
            return unknown(UnknownKind.OTHER, cursor.since(start))
        if "^" not in scripts:
            return value
        if texts(scripts["^"]) == ["-", "1"] and self.forks.other_way():
            is_natural = value == call("log", argument)
            return (
                call("exp", argument)
                if is_natural
                else unknown(UnknownKind.OTHER, cursor.since(start))
            )
        return value ** self.expression(scripts["^"])

    def value_of(self, command: str, argument: Term, subscript: Items | None) -> Term | None:
        if command not in symbols.LOGARITHMS:
            head = symbols.HEADS.get(command)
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
            inside = self.apart(self.expression, cursor.take().items)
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


_DECORATED = [[command] for command in (*symbols.ACCENTS, *symbols.FONTS)]


def _is_run(factors: list[Term], following: Token) -> bool:
    match factors:
        case [Number(), *rest] if all(isinstance(f, Symbol) or f == Apply("pi") for f in rest):
            return True
    letters = [factor.name if isinstance(factor, Symbol) else "" for factor in factors]
    return all(len(letter) == 1 for letter in (*letters, following.text))
