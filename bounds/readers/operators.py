r"""The grammar of `\sum`, `\max`, `\int` and the other operators that bind a variable."""

import re

from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, braced, is_bracket, split, texts, unbraced
from bounds.readers.entries import TENDING, name_of
from bounds.readers.folds import Folds, is_only_a_label
from bounds.readers.groups import compact, flat, latex
from bounds.readers.limits import Domain, Variable
from bounds.readers.notation import Rank, Usage
from bounds.readers.parts import BINDING, bound_in, end_of_product, is_a_statement, stands_in
from bounds.readers.ranges import slots_of
from bounds.readers.tokens import Token
from bounds.terms import (
    INFINITY,
    ONE,
    TRUE,
    Apply,
    Symbol,
    Term,
    all_of,
    call,
    is_a,
    substitute,
    subterms,
)
from bounds.terms.errors import Unreadable

_EXTREMES = {
    **dict.fromkeys(("max", "sup", "argmax"), "greatest"),
    **dict.fromkeys(("min", "inf", "argmin"), "least"),
}
_LIMITS = ("lim", "limsup", "liminf")


def _is_a_subscript(index: Symbol, term: Term) -> bool:
    for part in subterms(term):
        if is_a(part, "at", "apply"):
            scripts = names.layout(name_of(part)).partition("(")[0].count("#")
            indices = part.args[1:] if part.head == "at" else part.args[1 : 1 + scripts]
            if any(index.name in x.names for x in indices):
                return True
    return False


class Operators(Folds):
    def operator(self, cursor: Cursor) -> Term:
        r"""`\min` of a list, or an operator such as `\sum` that takes the rest of the product."""
        start, head = cursor.at, cursor.take().text[1:]
        limits = self.scripts(cursor)
        if head == "int":
            return self.integral(cursor, start, limits)
        if head in _EXTREMES and not limits and cursor.peek().close:
            return self.of_a_list(head, cursor, start)
        body = cursor.at
        cursor.at = end_of_product(cursor.items, body + (cursor.peek().text == "-"))
        lower = limits.get("_") or self.implied_index(cursor.since(body))
        if head in _LIMITS and (limit := self.limit(cursor, start, body, lower)) is not None:
            return limit
        if not lower and head in _EXTREMES and cursor.at == len(cursor.items):
            return self.unclear(cursor.items[start:body], self.expression(cursor.since(body)))
        if not lower or head not in ("sum", "prod", *_EXTREMES):
            if head not in ("sum", "prod"):
                cursor.at = len(cursor.items)  # Nothing shows where it ends.
            return self.opaque(cursor.since(start))
        domain = self.domain(lower, limits.get("^"), cursor.items[body:])
        indices = [variable.index for variable in domain.variables]
        if head.startswith("arg"):
            cursor.at = len(cursor.items)
        else:
            self.settle_reach(cursor, body, {names.stem(index.name) for index in indices})
        with self.binding(indices):
            term = domain.with_plain_letters(self.expression(cursor.since(body)))
        hidden = [index for index in indices if self.is_hidden(index, term)]
        if head not in _EXTREMES:
            return self.opaque(cursor.since(start)) if hidden else self.folded(head, domain, term)
        # Only a plain letter can own what depends on it: see `owners`.
        if not all("_" not in x.name if x in hidden else x.name in term.names for x in indices):
            return self.unclear(cursor.items[start:body], self.expression(cursor.since(body)))
        return self.extreme(head, domain, term, may_count=not hidden)

    def unclear(self, operator: Items, body: Term) -> Term:
        """Of such an extreme, only that it rises with its body is known."""
        if not self.notation.in_document or operator[0].text.startswith(r"\arg"):
            raise Unreadable(f"cannot read the range of `{compact(latex(operator))}`")
        return self.opaque(operator, "Extreme", [body])

    def limit(self, cursor: Cursor, start: int, body: int, lower: Items) -> Term | None:
        r"""Such as `\lim_{n \to \infty} a_n`."""
        if texts(lower[1:2]) not in ([r"\to"], [r"\rightarrow"]) or not self.notation.in_document:
            return None
        if not lower[0].text.isalpha() or cursor.at == body:
            return None
        index = Symbol(lower[0].text)
        self.settle_reach(cursor, body, {index.name})
        with self.binding([index]):
            term = self.expression(cursor.since(body))
        if index.name not in term.names or self.is_hidden(index, term):
            return None
        operator = [cursor.items[start], Token("_"), braced([Token(r"\cdot"), *lower[1:]])]
        return self.unclear(operator, substitute(term, {index.name: Symbol(index.name + TENDING)}))

    def implied_index(self, body: Items) -> Items:
        r"""The `i` of `\sum a_i b_i`."""
        spelled = flat(body)
        letters = {x for x in "ijk" if x in spelled and x not in self.indices} - bound_in(body)
        is_clear = len(letters) == 1 and "_" in spelled and self.notation.in_document
        return [Token(letters.pop())] if is_clear else ()

    def settle_reach(self, cursor: Cursor, body: int, letters: set[str]) -> None:
        r"""It stops at another operator with its index. In `\sum_t a_t - b_t` it may go on."""
        for at in range(body + 1, cursor.at):
            before = cursor.items[at - 1].text
            is_an_operand = before in symbols.APPLIED or before in BINDING or before == "-"
            if letters & bound_in(cursor.items[at : at + 3]) and not is_an_operand:
                if letters & {*flat(cursor.items[body:at])}:
                    cursor.at = at - (before in ("/", r"\cdot"))
                return
        end = at = cursor.at
        while at < len(cursor.items) and cursor.items[at].text in ("+", "-"):
            start, at = at, end_of_product(cursor.items, at + 1)
            if letters & bound_in(cursor.items[start:at]):
                break
            if stands_in(cursor.items[start:at], letters):
                end = at
        if end > cursor.at and self.forks.other_way():
            cursor.at = end

    def of_a_list(self, head: str, cursor: Cursor, start: int) -> Term:
        bracket = unbraced([cursor.peek()])[0] if cursor.peek().items else cursor.peek()
        listed = cursor.take()
        inside = (bracket if is_bracket(bracket) else listed).items
        choices, _ = split(inside, (",",))
        typed = "".join(" " * bool(item.gap) + item.text for item in bracket.items)
        if len(choices) > 2 and re.search(r"\d,\d", typed):
            raise Unreadable("ambiguous: a comma between digits may be decimal; add a space")
        if (
            len(choices) > 1
            and not {r"\dots", ":", r"\mid"} & set(texts(inside))
            and head[:3] != "arg"
        ):
            return Apply(
                "max" if _EXTREMES[head] == "greatest" else "min", map(self.expression, choices)
            )
        sides, bars = split(inside, (":", r"\mid", "|"))
        if len(bars) == 1 and self.notation.in_document and is_a_statement(sides[1]):
            return self.of_a_set(head, *sides)
        return self.opaque(cursor.since(start))

    def of_a_set(self, head: str, member: Items, condition: Items) -> Term:
        r"""Such as `\max\{f(x) : x \in S\}` or `\min\{t \ge 1 : S_t > a\}`."""
        is_ranged = is_a_statement(member) or len(member) == 1
        limits = [*member, Token(":"), *condition] if is_ranged else condition
        domain = self.domain(limits, body=member)
        index = domain.variables[0].index
        with self.binding([variable.index for variable in domain.variables]):
            body = index if is_ranged else domain.with_plain_letters(self.expression(member))
        if index.name not in body.names:
            raise Unreadable(f"cannot read the set of `{compact(latex(member))}`")
        return self.extreme(head, domain, body, may_count=not is_ranged)

    def counts(self, variable: Variable, body: Term) -> bool:
        """Whether a variable that no sum binds takes only integer values."""
        index = variable.index
        if variable.home:
            if re.search(
                rf"\\sum _ \{{ \S+ \\in {re.escape(latex(variable.home))} \}}", latex(self.formula)
            ):
                return True  # The formula sums over that set, which is therefore finite.
            is_a_label = self.is_only_a_label(index, body)
            is_finite = self.notation.has("set:" + latex(variable.home), Usage.ALONE)
            return is_a_label and (is_finite or names.stem(index.name) in ("a", "i", "j", "k", "s"))
        if not (variable.is_integer or self.notation.shape(index.name) in (None, Rank.NUMBER)):
            return False
        if variable.is_integer or (
            _is_a_subscript(index, body) and re.fullmatch("[a-ln-t]|m|ell", names.stem(index.name))
        ):
            return True
        if variable.low is None and variable.high is None:
            return is_only_a_label(index, body) and bool(
                self.notation.ranges.usual(slots_of(index, body))
            )
        return index.name in ("i", "j", "k", "m", "n")

    def extreme(self, head: str, domain: Domain, body: Term, *, may_count: bool = True) -> Term:
        """Over finitely many values it is a binder. `witnesses` names a point for the others."""
        binder, is_argument = _EXTREMES[head], head.startswith("arg")
        if is_argument and len(domain.variables) > 1:
            raise Unreadable(f"cannot read \\{head} over several variables")
        is_finite = all(
            self.counts(x, body) and (x.low is None or x.high not in (None, INFINITY))
            for x in domain.variables
        )
        if may_count and is_finite and not domain.others:
            term = body
            for variable in reversed(domain.variables):
                term, (low, high), condition = self.ranged(variable, term)
                if condition != TRUE or is_argument:
                    within = [
                        call("integer", variable.index),
                        low <= variable.index,
                        variable.index <= high,
                    ]
                    term = call(
                        binder, call("where", term, all_of([*within, condition])), variable.index
                    )
                    term = call("argument" if is_argument else "attained", term)
                else:
                    term = call(binder, term, variable.index, low, high)
            return term
        if not self.notation.in_document:
            raise Unreadable(rf"\{head} needs a range of integers, as in \{head}_{{1 \le i \le n}}")
        term, conditions = body, self.conditions_on(domain, body)
        for variable in reversed(domain.variables):
            own = [x for x in conditions if variable.index.name in x.names]
            conditions = [x for x in conditions if x not in own]
            kind = (
                "argument"
                if is_argument
                else "attained"
                if head in ("max", "min")
                else "approached"
            )
            term = call(kind, call(binder, call("where", term, all_of(own)), variable.index))
        return term

    def conditions_on(self, domain: Domain, body: Term) -> list[Term]:
        conditions = [*domain.stated]
        for variable in domain.variables:
            index = variable.index
            if variable.home:
                conditions.append(self.belongs(index, variable.home))
            elif self.counts(variable, body) and not self.is_hidden(index, body):
                conditions.insert(0, call("integer", index))
                if variable.low is not None and variable.high is not None:
                    conditions += [index >= variable.low, index <= variable.high][
                        : 2 - (variable.high == INFINITY)
                    ]
        return [*dict.fromkeys(conditions)]

    def is_endless(self, variable: Variable, body: Term) -> bool:
        """With no range, a time goes on for ever. A label has the range of its sums."""
        if (variable.low, variable.high, variable.home) != (None, None, ()):
            return False
        is_a_label = names.stem(variable.index.name) in ("a", "f", "h", "i", "j")
        return not (is_a_label and self.notation.ranges.usual(slots_of(variable.index, body)))

    def quantified(self, head: str, domain: Domain, body: Term, *, is_an_event: bool) -> Term:
        """Over the integers it has ends. In a document, a variable may range over its sort."""

        def guarded(formula: Term, condition: Term) -> Term:
            if condition == TRUE:
                return formula
            return condition & formula if head == "exists" else ~condition | formula

        variables = domain.variables
        has_ends = all(x.low is not None and x.high is not None for x in variables)
        is_closed = has_ends or is_an_event or not self.notation.in_document
        if is_closed and all(self.counts(variable, body) for variable in variables):
            body = guarded(body, all_of(domain.others))
            for variable in reversed(variables):
                if not self.notation.in_document and variable.low is None:
                    variable.low, variable.high = (
                        -INFINITY,
                        INFINITY if variable.high is None else variable.high,
                    )
                elif self.is_endless(variable, body):
                    variable.low = ONE
                    self.notation.amend(
                        variable.index.name, assumption=f"${variable.index}$ starts at 1"
                    )
                body, ends, condition = self.ranged(variable, body)
                body = call(head, guarded(body, condition), variable.index, *ends)
            return body
        if is_an_event or not self.notation.in_document:
            raise Unreadable(rf"\{head} needs a range of integers, as in \{head} t \in [T]")
        condition = all_of(self.conditions_on(domain, body))
        if condition != TRUE:
            body = condition & body if head == "exists" else call("implies", condition, body)
        for variable in reversed(variables):
            body = call(head, body, variable.index)
        return body
