"""The grammar of standard functions, norms and cases."""

import re
from contextlib import suppress
from functools import reduce
from operator import add, mul

from bounds.language.calculus import derivative
from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, braced, is_bracket, is_group, split, texts
from bounds.readers.dots import continued
from bounds.readers.entries import arguments_of, factors_of, logarithm, name_of, product_of
from bounds.readers.expressions import Arithmetic
from bounds.readers.groups import flat, latex
from bounds.readers.notation import Habit, Rank
from bounds.readers.parts import LATTICE, OF_FUNCTIONS, end_of_product, is_a_weight
from bounds.readers.tokens import Gap, Token
from bounds.terms import (
    EULER,
    ONE,
    ZERO,
    Apply,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    heads,
    is_a,
)
from bounds.terms.errors import Undecided, Unreadable
from bounds.vocabulary.functions import FUNCTIONS

_OF_MATRICES = {r"\det": "det", r"\tr": "trace"}
_NORMS = {"": "norm", "2": "norm", "1": "norm_1", r"\infty": "norm_inf", "op": "norm"}
_CONSTANT_LETTERS = symbols.GREEK | {*"abckmnpqtKNT"}
_AVERAGE = re.compile(r"\\frac 1 [A-Za-z]")  # Before a sum.
_DUALS = {"1": r"\infty", r"\infty": "1"}
_ANY_NORM = re.compile(r"|[tk]([+-]1)?|\(")
_CASE_WORDS = {
    symbols.QUOTE + word for word in ("if", "for", "when", "otherwise", "else", "o", "w")
}
_CALLS = symbols.APPLIED | symbols.EXTREMA | symbols.OPERATORS


class Applications(Arithmetic):
    def function(self, cursor: Cursor) -> Term:
        start, command = cursor.at, cursor.take().text
        scripts = self.scripts(cursor)
        if command in _OF_MATRICES and not cursor.peek().close:
            argument = self.factor(cursor)
            while self.continues(cursor) and cursor.peek().text not in _CALLS:
                if texts(cursor.peek().items[:2]) in (["1", "+"], ["1", "-"]):  # That is a number.
                    break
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
        base = self.log_base(command) if subscript is None else self.expression(subscript)
        return None if base is None else logarithm(argument, base)

    def log_base(self, command: str) -> Term | None:
        if command not in self.bases:  # One formula has one base.
            bases = {r"\ln": (EULER,), r"\lg": (Number(2), Number(10))}
            self.bases[command] = self.forks.one_of(bases.get(command, self.notation.log_bases))
        return self.bases[command]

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
        if cursor.peek().text == r"\sum" and _AVERAGE.fullmatch(latex(cursor.since(start))):
            return factors[0] * self.factor(cursor)
        while self.continues(cursor) and cursor.peek().text not in _CALLS:
            token = cursor.peek()
            is_run = token.gap == Gap.NONE and token.text.isalpha() and _is_run(factors, token)
            if not is_run and not self.forks.other_way():
                return product_of(factors)
            factors.append(self.factor(cursor))
        argument = product_of(factors)
        if cursor.peek().text in LATTICE and self.forks.other_way():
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

    def norm(self, inside: Items, cursor: Cursor) -> Term:
        scripts, body = self.scripts(cursor), self.expression(inside)
        script, above = scripts.get("_", ()), scripts.get("^", ())
        is_dual = "*" in (*texts(above[:1]), *texts(script[-1:]))
        script = [x for x in script if not (is_dual and x.text in ("*", ","))]
        above = above[texts(above[:1]) == ["*"] :]
        term = self.norm_of(body, script, is_dual=is_dual)
        if texts(above) == ["2"] and is_a(term, "sqrt"):
            return term.args[0]
        return term ** self.expression(above) if above else term

    def norm_of(self, body: Term, script: Items, *, is_dual: bool) -> Term:
        kind, habits = "".join(texts(script)), self.notation.habits
        if is_dual and not kind:
            habits.add(Habit.ANY_NORM)
        is_euclidean = Habit.EUCLIDEAN in habits or Habit.ANY_NORM not in habits
        if kind in _NORMS and (kind or is_euclidean) and (self.notation.in_document or not is_dual):
            return call(_NORMS[_DUALS.get(kind, kind) if is_dual else kind], body)
        if kind in ("F", "Fro", "HS"):
            return call("sqrt", call("trace", call("transpose", body) * body))
        if texts(script[:2]) in (["L", "^"], ["L", "_"]) and len(script) == 3:
            is_a_variable = any(names.stem(name) in ("X", "Y", "Z") for name in body.names)
            if is_a_variable and self.notation.in_document and r"\infty" not in flat(script):
                power = self.expression(script[2:])
                return call("E", call("abs", body) ** power) ** (1 / power)
        if is_a_weight(script):
            matrix = self.expression(script)
            return call("norm_by", body, matrix**-ONE if is_dual else matrix)
        written = [Token(r"\|\cdot\|"), *([Token("_"), braced(script)] if script else [])]
        argument = body if OF_FUNCTIONS.search(latex(script)) else call("array", body)
        term = self.opaque([*written, *[Token("^*")] * is_dual], "norm", [argument])
        self.notation.describe(term, lambda value, *_: value >= 0)
        self.notation.declared[name_of(term)] = Rank.NUMBER
        if not self.notation.in_document or not _ANY_NORM.fullmatch(kind):
            return term
        # Such a norm and its dual differ from each other and from Euclid's, as any norm may.
        metric = self.opaque(written, "metric")
        matrix = Symbol(name_of(metric), Sort.MATRIX, arity=len(arguments_of(metric)))
        self.notation.describe(
            metric,
            lambda *_: call("in", matrix, Apply("PositiveDefinite")),
            is_opaque=False,
            assumption="the norm is that of an inner product",
        )
        self.notation.declared[name_of(metric)] = Rank.MATRIX
        return call("either", term, call("norm_by", body, metric**-ONE if is_dual else metric))

    def cases(self, items: Items) -> Term:
        terms: list[Term] = []
        earlier: list[Term] = []
        own: list[Term] = []
        for row in filter(None, split(items, ("\\\\",))[0]):
            value, *rest = split(row, ("&",))[0]
            condition = [x for part in rest for x in part if x.text.lower() not in _CASE_WORDS]
            while value and value[-1].text in (",", ".", ";"):
                value.pop()
            is_last = set(texts(condition)) <= {",", ".", ";"}
            if "".join(texts(condition)).replace(symbols.QUOTE, "").startswith((".p", "withprob")):
                raise Unreadable("its cases are given by their probabilities")
            own = [] if is_last else [self.event(condition)]
            holds = all_of([*(~other for other in earlier), *own])
            if (term := self.expression(value)) != ZERO or not terms:  # It may be a vector's 0.
                terms.append(call("indicator", holds) * term)
            earlier += own
        if not earlier or (len(earlier) == 1 and own):
            raise Unreadable("cannot read the cases")
        return reduce(lambda left, right: left + right, terms)

    def with_dots(self, items: Items) -> Term:
        is_a_sum = "+" in texts(items)
        pieces = split(items, ("+",))[0] if is_a_sum else _around_dots(items)
        gaps = [at for at, piece in enumerate(pieces) if texts(piece) == [r"\dots"]]
        if gaps == [len(pieces) - 2] and all(pieces) and gaps[0] and "-" not in texts(items):
            *first, last = map(self.expression, [*pieces[:-2], pieces[-1]])
            first = first if is_a_sum else factors_of(first[0])
            for start in range(len(first)):  # The terms before it are no part of the pattern.
                if (
                    fold := continued("sum" if is_a_sum else "prod", first[start:], last)
                ) is not None:
                    return reduce(add if is_a_sum else mul, [*first[:start], fold])
        return self.unread(items, Unreadable("cannot tell what the dots leave out"))

    def derivative(self, cursor: Cursor, top: Items, bottom: Items) -> Term:
        start = cursor.at - 3
        cursor.at = end_of_product(cursor.items, start)
        if len(top) == 1 and len(bottom) == 2:
            with suppress(Undecided, Unreadable):
                body, name = self.expression(cursor.since(start + 3)), bottom[1].text
                is_one_term = cursor.at == start + 4 or cursor.at == len(cursor.items)
                is_plain = heads(body) <= {*"+-*/^", "neg", "e", "pi", "sum", *FUNCTIONS}
                are_fixed = (
                    x in _CONSTANT_LETTERS and self.notation.in_document
                    for x in body.names - {name}
                )
                if is_one_term and is_plain and all(are_fixed) and self.shows_all_of(name, body):
                    return derivative(body, name)
        if not self.notation.in_document:
            raise Unreadable("cannot read a derivative")
        return self.opaque(cursor.since(start))

    def shows_all_of(self, variable: str, body: Term) -> bool:
        """Whether it has the variable, and no name that an equation gives from the variable."""
        sources = self.notation.sources
        reached = body.names - {variable}
        for _ in range(3):
            reached = reached.union(*(sources.get(name, ()) for name in reached))
        return variable in body.names and variable not in reached


def _is_run(factors: list[Term], following: Token) -> bool:
    match factors:
        case [Number(), *rest] if all(isinstance(f, Symbol) or f == Apply("pi") for f in rest):
            return True
    letters = [factor.name if isinstance(factor, Symbol) else "" for factor in factors]
    return all(len(letter) == 1 for letter in (*letters, following.text))


def _around_dots(items: Items) -> list[list[Token]]:
    """What a product has before its dots, the dots, and what it has after."""
    at = texts(items).index(r"\dots")
    before, after = list(items[:at]), list(items[at + 1 :])
    is_spelled = texts(before[-1:]) == texts(after[:1]) == [r"\cdot"]
    if not (is_spelled or (before and before[-1].text == "(")):
        return []  # `X_1 \dots X_n` may be a list.
    return [before[:-1], [items[at]], after[1:]] if is_spelled else [before, [items[at]], after]
