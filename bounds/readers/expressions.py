r"""The grammar of expressions: sums, products, powers, brackets and functions.

It is deterministic. Where readers disagree it asks `forks`, so each run gives one reading. Its
terms have no sorts yet, and some heads of their own: see `sorting`.
"""

import re
from abc import abstractmethod
from collections.abc import Sequence

from bounds.language.parser import DEEPEST_TERM
from bounds.readers import names, symbols
from bounds.readers.cursor import (
    END,
    Cursor,
    Items,
    is_a_point,
    is_bracket,
    is_group,
    split,
    texts,
    unbraced,
)
from bounds.readers.entries import applied, name_of
from bounds.readers.groups import MAX_DEPTH, flat, latex
from bounds.readers.notation import Gloss, Habit, Rank, Usage
from bounds.readers.numerals import Numerals
from bounds.readers.parts import (
    DECORATIONS,
    LATTICE,
    MAX_OPERANDS,
    SIGNS,
    end_of_product,
    is_a_statement,
    is_a_weight,
    is_digit,
)
from bounds.readers.tokens import Token
from bounds.terms import EULER, ONE, Apply, Number, Symbol, Term, call, children, is_a
from bounds.terms.errors import Unreadable

_TIMES = (r"\cdot", "*")
_PRODUCTS = {r"\otimes": "outer", r"\odot": "entrywise"}
_ENDS_A_PRODUCT = frozenset(("", "/", *SIGNS, *_TIMES, *LATTICE))
_ENCLOSED = {"|": "abs", r"\lceil": "ceil", r"\lfloor": "floor"}
_FRACTIONS = {r"\frac": "/", r"\binom": "binomial", r"\over": "/", r"\choose": "binomial"}
_TRANSPOSES = ([r"\top"], [r"\intercal"])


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


class Arithmetic(Numerals):
    @abstractmethod
    def named(self, cursor: Cursor) -> Term:
        """What starts with a letter, or with a command that arithmetic does not know."""

    @abstractmethod
    def with_dots(self, items: Items) -> Term: ...

    @abstractmethod
    def derivative(self, cursor: Cursor, top: Items, bottom: Items) -> Term: ...

    @abstractmethod
    def function(self, cursor: Cursor) -> Term: ...

    @abstractmethod
    def norm(self, inside: Items, cursor: Cursor) -> Term: ...

    @abstractmethod
    def cases(self, items: Items) -> Term: ...

    def expression(self, items: Items) -> Term:
        pieces, bars = split(items, (r"\over", r"\choose"))
        if len(bars) == 1:
            return call(_FRACTIONS[bars[0].text], *map(self.expression, pieces))
        if r"\dots" in texts(items):
            return self.with_dots(items)
        if self.notation.in_document and _ends_with_a_stray_bracket(items):
            return self.expression(items[:-1])
        cursor = Cursor(items)
        term = self.sum(cursor)
        if cursor.peek() is not END:
            cursor.refuse()
        return term

    def sum(self, cursor: Cursor) -> Term:
        total: Term | None = None
        while (sign := cursor.accept(*SIGNS)) or total is None:
            negative = sign is not None and sign.text == "-"
            term = self.summand(cursor, negated=negative and total is None)
            while cursor.peek().text in LATTICE:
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
        return call(LATTICE[sign], left, right)

    def product(self, cursor: Cursor, *, negated: bool = False) -> Term:
        term = self.factor(cursor)
        term = -term if negated else term
        while True:
            if cursor.accept("/"):
                term = term / self.denominator(cursor)
            elif cursor.accept(*_TIMES):
                term = call("cdot", term, self.signed(cursor))
            elif sign := cursor.accept(*_PRODUCTS):
                term = call(_PRODUCTS[sign.text], term, self.factor(cursor))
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
            self.notation.has(letter, Usage.APPLIED) and not self.notation.has(letter, Usage.NUMBER)
            for letter in letters
        )
        is_plain = first.text == "{" and not is_inverse
        are_functions &= bool(letters) and "(" not in spelled and is_group(bracket, "(")
        is_evaluated = first.text == "(" and not is_inverse and is_a_point(bracket, cursor.peek(2))
        if is_plain or not (are_functions or (is_evaluated and letters)):
            return None
        cursor.at += 4 if is_inverse else 2
        arguments = [*map(self.expression, split(bracket.items, (",",))[0])]
        return self.opaque(cursor.items[start : cursor.at - 1], "Function", arguments)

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
            elif mark.text == "_" and (entry := self.coordinate(term, script)) is not None:
                term = entry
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

    def coordinate(self, term: Term, script: Items) -> Term | None:
        """Such as `(Ax)_i` or `[AB]_{ij}`."""
        letters = [text for text in texts(unbraced(script)) if text != ","]
        if not (self.notation.in_document and letters[2:] == [] and {*letters} <= {*"ijkl", "ell"}):
            return None
        return self.entry_of(term, [*map(Symbol, letters)]) if letters else None

    def entry_of(self, array: Term, indices: Sequence[Term]) -> Term:
        name = "of:_#,#" if indices[1:] else "of:_#"
        self.notation.entries.setdefault(name, Gloss("(#)" + name[3:], is_opaque=True))
        self.notation.declared[name] = Rank.NUMBER
        return applied(name, [call("matrix" if indices[1:] else "array", array), *indices])

    def transposes(self, term: Term, script: Items, following: Token) -> bool:
        """`T` may also be an exponent, and `t` or a prime may be a label."""
        mark = texts(unbraced(script))
        if mark in _TRANSPOSES or mark not in (["T"], ["t"], ["'"], [r"\prime"]):
            return mark in _TRANSPOSES
        own = {name_of(term)} if name_of(term) else term.names
        shapes = {self.notation.shape(name) for name in own}
        is_array = bool(shapes - {None, Rank.NUMBER}) or any(map(names.is_a_vector, own))
        is_a_factor = following.text.isalpha() or following.text in (*DECORATIONS, r"\nabla", "(")
        next_shapes = {self.notation.shape(following.text + layout) for layout in ("", ":_#")}
        if mark == ["t"] and Habit.T_TRANSPOSES in self.notation.habits:
            is_array |= any(
                x[0].isupper() or names.stem(x) in ("theta", "mu", *"uvwxyz") for x in own
            )
            return is_array
        if mark != ["T"]:
            is_array |= mark == ["t"] and Rank.MATRIX in next_shapes and Rank.NUMBER not in shapes
            return is_array and (is_a_factor or not name_of(term))
        if is_array or not own or Rank.NUMBER in shapes:
            return is_array
        if not self.notation.in_document:
            return False
        return is_a_factor and not (self.notation.has("T", Usage.ALONE) and self.forks.other_way())

    def is_exponent(self, script: Items) -> bool:
        """Not a transpose, a dual or the like."""
        return len(script) != 1 or script[0].text.isalnum() or bool(script[0].close)

    def power(self, base: Term, exponent: Term) -> Term:
        if base == names.as_a_variable("e") and exponent.names and self.forks.other_way():
            base = EULER  # A text with an edge `e` still writes `e^x`.
        is_declared = self.notation.has("i", Usage.INDEX) or "i" in self.indices
        is_bare = {"i"} < exponent.names and Symbol("i") in _operands(exponent)
        if base == EULER and is_bare and self.notation.in_document and not is_declared:
            raise Unreadable("`i` may be the imaginary unit")
        if exponent == ONE / 2 and _is_a_mean_size(base) and self.notation.in_document:
            return call("sqrt", base)
        return call("exp", exponent) if base == EULER else base**exponent

    def primary(self, cursor: Cursor) -> Term:
        token = cursor.peek()
        if texts(cursor.items[cursor.at : cursor.at + 2]) == ["1", "_"]:  # An indicator.
            cursor.items.insert(cursor.at, Token(r"\mathbb"))
            return self.named(cursor)
        if token.text == r"\#" and (count := self.size([cursor.peek(1)])) is not None:
            cursor.at += 2
            return count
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
            is_indexed = cursor.peek().text.isalpha() and cursor.peek(1).text == "_"
            if is_indexed:  # `\sqrt d_j`
                cursor.at += 3
            radicand = self.expression(cursor.since(start) or self.script_or_bracket(cursor))
            if is_digit(cursor.items[start]) and cursor.at - start > 1:
                raise Unreadable("put braces around the number under the root")
            return radicand ** (1 / self.expression(degree)) if degree else call("sqrt", radicand)
        if token.text in symbols.APPLIED:
            return self.function(cursor)
        return self.named(cursor)

    def script_or_bracket(self, cursor: Cursor) -> Items:
        return [cursor.take()] if is_group(cursor.peek(), "(") else self.script(cursor)

    def group(self, cursor: Cursor) -> Term:
        before, token, after = cursor.peek(-1), cursor.take(), cursor.peek()
        start, inside = cursor.at - 1, unbraced(token.items)
        is_doubled = token.text == "|" and len(inside) == 1 and is_group(inside[0], "|")
        if is_doubled and (self.notation.in_document or after.text == "_"):
            return self.norm(inside[0].items, cursor)
        if token.text == r"\|":
            return self.norm(inside, cursor)
        if token.text == r"\langle" and len(pair := split(inside, (",", "|", r"\mid"))[0]) == 2:
            sides = [*map(self.expression, pair)]
            if not cursor.accept("_"):
                return call("dot", *sides)
            if is_a_weight(script := self.script(cursor)):
                return call("dot", sides[0], call("matrix", self.expression(script)) * sides[1])
            return self.opaque([token.like(r"\langle\rangle"), *script], extra=sides)
        if token.text in (r"\begin{cases}", r"\begin{dcases}"):
            return self.cases(token.items)
        if token.text in (r"\{", "[") and is_a_statement(inside) and self.notation.in_document:
            return call("indicator", self.event(inside))
        is_a_set = token.text == r"\{" and (len(inside) < 2 or {",", ":"} & set(texts(inside)))
        is_a_tuple = is_bracket(token) and {",", ";", "|", r"\mid"} & set(texts(inside)) - {"|"}
        if is_a_set or is_a_tuple or token.text.startswith((r"\begin", r"\langle")):
            if (
                is_a_tuple
                and after.text == "^"
                and texts(unbraced([cursor.peek(1)])) in (*_TRANSPOSES, ["T"])
            ):
                cursor.at += 2  # It only stands the list upright.
            term = self.opaque(cursor.since(start))
            if re.match(r"\\begin\{(array|[pbB]?matrix)", token.text):
                self.notation.declared[name_of(term)] = Rank.ARRAY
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
        is_alone = before.text in ("", "+") and after.text in ("", *SIGNS)
        if is_fraction or is_alone:
            return self.expression(token.items)
        is_letter = len(token.items) == 1 or _is_one_symbol(token.items)
        is_raised = after.text in ("^", "!") and "^" not in later
        is_doubtful = is_raised or not later.isdisjoint((*SIGNS, "/"))
        if is_letter or (is_doubtful and self.forks.other_way()):
            cursor.at = start
            cursor.items[cursor.at : cursor.at + 1] = token.items
            return self.primary(cursor)
        return self.expression(token.items)

    @abstractmethod
    def size(self, items: Items) -> Term | None:
        """How many members a set has, if it is one."""


def _operands(term: Term) -> list[Term]:
    """What is computed with, unlike a subscript."""
    return [term] if name_of(term) else [x for part in children(term) for x in _operands(part)]


def _is_a_mean_size(term: Term) -> bool:
    """A number that is made of squares or sizes, and so surely no matrix."""
    match term:
        case Apply("E" | "sum", (body, *_)):
            return _is_a_mean_size(body)
        case Apply("^", (base, exponent)):
            return exponent == Number(2) and not names.is_capital(name_of(base) or "x")
    return is_a(term, "abs", "P", "Var")


def _is_one_symbol(items: Items) -> bool:
    return bool(items) and items[0].text in DECORATIONS and not {*SIGNS, "/"} & set(texts(items))


def _ends_with_a_stray_bracket(items: Items) -> bool:
    """After one term, whose value no missing partner would change."""
    is_stray = len(items) > 1 and items[-1].text in (")", "]") and bool(items[-2].close)
    return is_stray and {*SIGNS, "/", "(", "["}.isdisjoint(x.text for x in items if not x.close)


def _is_a_derivative(top: Items, bottom: Items) -> bool:
    is_differential = texts(top[:1]) == texts(bottom[:1]) and texts(top[:1]) in (
        ["d"],
        [r"\partial"],
    )
    is_a_sum = any(item.text in SIGNS for item in top)
    return is_differential and not is_a_sum and "".join(texts(bottom[1:2])).isalpha()
