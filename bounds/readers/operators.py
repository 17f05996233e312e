r"""The grammar of `\sum`, `\prod`, `\max` and the other operators with limits."""

import re

from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, split, texts, unbraced
from bounds.readers.expressions import Arithmetic, product_of
from bounds.readers.groups import flat
from bounds.readers.names import UnknownKind, unknown
from bounds.readers.tokens import Token
from bounds.terms import Apply, Number, Symbol, Term, call, replace
from bounds.terms.errors import Unreadable

_LONGEST_PRODUCT = 20  # That is written out.


class Operators(Arithmetic):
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
            typed = "".join(" " * bool(item.gap) + item.text for item in bracket.items)
            if len(choices) > 2 and re.search(r"\d,\d", typed):
                raise Unreadable("ambiguous: a comma between digits may be decimal; add a space")
            if len(choices) > 1 and not {r"\dots", ":"} & set(texts(bracket.items)):
                return Apply(head, map(self.expression, choices))
            return unknown(UnknownKind.OTHER, cursor.since(start))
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
        return unknown(UnknownKind.SUM if head == "sum" else UnknownKind.OTHER, cursor.since(start))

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
        return (name.name, first, last) if isinstance(name, Symbol) else None

    def series(self, head: str, body: Term, index: str, first: Term, last: Term) -> Term | None:
        if first == Number(1) and head == "sum" and isinstance(body, Symbol):
            sample = body.name.removesuffix("_" + index)
            if sample != body.name and sample in self.notation.variables:
                return call("total", Symbol(sample), last)
        # An event or a function may change with the index without showing it.
        varies = any(names.is_unknown(name) or names.mentions(name, index) for name in body.names)
        if varies or index in last.names:
            return None
        if head == "sum":
            return call("sum", body, Symbol(index), first, last)
        if index not in body.names and first == Number(1):
            return body**last
        if body == Symbol(index) and first == Number(1):
            return call("factorial", last)
        match first, last:
            case Number(low), Number(high) if (
                low.denominator == 1 and 0 <= high - low < _LONGEST_PRODUCT
            ):
                steps = range(int(low), int(high) + 1)
                return product_of([replace(body, {Symbol(index): Number(k)}) for k in steps])
        return call("exp", call("sum", call("log", body), Symbol(index), first, last))
