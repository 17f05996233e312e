"""The grammar of probabilities, expectations, variances, events and indicators."""

import re
from abc import abstractmethod
from dataclasses import replace

from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, is_group, split, texts, unbraced
from bounds.readers.expressions import is_a_statement, name_of, parameters
from bounds.readers.groups import compact, flat, latex
from bounds.readers.notation import Ends, Use
from bounds.readers.operators import Operators, Variable, slots_of
from bounds.readers.tokens import Token
from bounds.terms import (
    ONE,
    Apply,
    Lambda,
    Symbol,
    Term,
    all_of,
    any_of,
    call,
    children,
    equal,
    fresh,
    substitute,
)
from bounds.terms.errors import Unreadable

_QUANTITIES = {
    **dict.fromkeys(("P_bb", "P_bf", "Pr", "Prob", "Pr_bf"), "P"),
    **dict.fromkeys(("E_bb", "E_bf"), "E"),
    **dict.fromkeys(("V_bb", "Var", "var", "Var_bf", "Var_bb"), "Var"),
    **dict.fromkeys(("Cov", "cov"), "Cov"),
    **dict.fromkeys(("1_bb", "1_bf", "I_bb", "I_bf", "Ind", "ind"), "indicator"),
}
_UNIONS = {r"\bigcup": "exists", r"\cup": "exists", r"\bigcap": "forall", r"\cap": "forall"}


def _is_a_bar(item: Token) -> bool:
    return item.text in ("|", r"\mid") and not item.close


def _given(items: Items) -> tuple[Items, Items]:
    """What stands before a conditioning bar, and what after."""
    at = next((at for at, item in enumerate(items) if _is_a_bar(item)), len(items))
    return items[:at], items[at + 1 :]


class Quantities(Operators):
    is_averaging = False  # Whether an expectation encloses this point.
    is_guessing = False  # Whether it reads tokens that the text does not have.

    def quantity_head(self, parts: list[str], subscript: Items, following: Token) -> str | None:
        base = "_".join(part for part in parts if part != "prime")
        is_event = is_bracket(following) and is_a_statement(_given(following.items)[0])
        if (head := _QUANTITIES.get(base)) == "indicator":
            is_applied = (is_bracket(following) and following.text != "(") or is_event
            is_named = bool(subscript) and base[0] == "1" and names.is_capital(latex(subscript))
            is_set = is_a_statement(subscript) or texts(subscript) in ([r"\{"], ["["], ["("])
            is_applied |= is_bracket(following) and base == "1_bb"
            return head if is_applied or is_named or is_set else None
        if base not in ("P", "E") or (not self.notation.in_document and subscript):
            return head
        if not self.notation.in_document and self.notation.has(base, Use.ALONE):
            return None
        is_applied = is_group(following, "[") or (
            is_bracket(following) and base == "E" and not subscript
        )
        return base if is_applied or is_event or r"\sim" in texts(subscript) else None

    def quantity(
        self, head: str, cursor: Cursor, written: Items, subscript: Items, superscript: Items
    ) -> Term:
        """A probability, an expectation, a variance or an indicator, after its sign."""
        start = cursor.at - len(written)
        if is_group(cursor.peek(), "{") and is_bracket(unbraced([cursor.peek()])[0]):
            cursor.items[cursor.at : cursor.at + 1] = unbraced([cursor.peek()])
        if head == "indicator":
            if (
                subscript
                and is_group(cursor.peek(), "(")
                and not is_a_statement(unbraced(subscript)[0].items or subscript)
            ):
                return call(head, self.belongs(self.expression(cursor.take().items), subscript))
            return call(head, self.event(subscript or cursor.take().items))
        inside, conditions = _given(unbraced(self.averaged(head, cursor, is_plain=not subscript)))
        is_squared = texts(superscript) == ["2"]
        is_primed = "'" in texts(written) or "*" in flat(written)
        measure = [*subscript, *(() if is_squared else superscript), *[Token("'")] * is_primed]
        if measure and not self.notation.in_document:
            return self.opaque(cursor.since(start))
        if r"\sim" in texts(subscript) and head in ("E", "P") and not conditions:
            drawn = self.drawn(head, subscript, inside)
            if drawn is not None:
                return drawn
        time = self.time_in(subscript) if measure == [*subscript] and not conditions else None
        if measure and time is None and self.is_averaging:
            return self.opaque(cursor.since(start))  # It may be conditional, and so random.
        was_averaging, self.is_averaging = self.is_averaging, True
        try:
            if head == "P":
                bodies = [self.event(inside)]
            else:
                bodies = [*map(self.expression, split(inside, (",",))[0])]
            if len(bodies) != 1 + (head == "Cov"):
                raise Unreadable(f"cannot read `{compact(latex(cursor.since(start)))}`")
            term = self.average(head, bodies, conditions, time, measure if time is None else ())
        finally:
            self.is_averaging = was_averaging
        return term**2 if is_squared else term

    def averaged(self, head: str, cursor: Cursor, *, is_plain: bool) -> Items:
        """The tokens of what is averaged."""
        start, first = cursor.at, cursor.peek()
        is_whole = is_group(first, "{") and cursor.peek(1).text not in ("^", "_", "(")
        if is_bracket(first) or is_whole or head == "P":
            cursor.take()
            if (head, first.text, cursor.peek().text) != ("E", "(", "^"):
                if (head, first.text) == ("E", "("):
                    self.notation.note("E", Use.APPLIED)
                return first.items or [first]
            is_usual = self.notation.in_document and not (
                is_plain and self.notation.has("E", Use.APPLIED)
            )
            if not (is_usual and len(first.items) > 1) and not self.forks.other_way():
                return first.items
            cursor.take()
            self.script(cursor)
            return cursor.since(start)
        self.factor(cursor)
        while self.continues(cursor):
            if self.notation.in_document:
                if texts(cursor.items[cursor.at : cursor.at + 1]) in (
                    [r"\mathbb"],
                    [r"\Pr"],
                ) and "1" not in flat([cursor.peek(1)]):
                    break
            elif not self.forks.other_way():
                break
            self.factor(cursor)
        return cursor.since(start)

    def time_in(self, subscript: Items) -> Term | None:
        r"""The `t` of `\mathbb{E}_t` or `\mathcal{F}_t`."""
        is_a_time = re.fullmatch(r"[tsnk](?:[+-]1)?", "".join(texts(subscript)))
        return self.expression(subscript) if is_a_time else None

    def past(self, items: Items) -> Term | None:
        r"""`\mathcal{F}_{t-1}` is the past before `t`."""
        before, marks = split(items, ("_",))
        if (
            len(marks) != 1
            or "".join(flat(before[0])).strip("{}").replace("{", "") not in _FILTRATIONS
        ):
            return None
        return self.after(self.expression(before[1]))

    def after(self, time: Term) -> Term:
        match time:
            case Apply("-", (earlier, step)) if step == ONE:
                return call("past", earlier)
        return call("past", time + 1)

    def average(
        self, head: str, bodies: list[Term], conditions: Items, time: Term | None, measure: Items
    ) -> Term:
        events: list[Term] = []
        known: list[Term] = [] if time is None else [self.after(time)]
        for piece in filter(None, split(conditions, (",",))[0]):
            is_an_event = is_a_statement(piece) or self.is_an_event(piece, is_likely=head == "P")
            if (past := self.past(piece)) is not None:
                known.append(past)
            elif (
                self.notation.in_document and piece[0].text in symbols.GREEK and "=" in texts(piece)
            ):
                measure = [*measure, *piece]  # A parameter's value, which may have probability 0.
            elif is_an_event:
                events.append(self.event(piece))
            else:
                known.append(
                    self.opaque(conditions)
                    if texts(piece) == [r"\dots"]
                    else self.expression(piece)
                )
        if not (known or measure) and (not events or head == "P"):
            return call("P|", *bodies, all_of(events)) if events else call(head, *bodies)
        if len(known) > 1:
            known = [self.opaque(conditions, "history")]
        weights = [call("indicator", all_of(events))] if events else []
        if measure:
            weights.append(self.density(measure))

        def plain(body: Term) -> Term:
            return call("E|", body, *known) if known else call("E", body)

        def mean(body: Term) -> Term:
            if not weights:
                return plain(body)
            weight = weights[0] * weights[1] if len(weights) > 1 else weights[0]
            if not (known or measure):
                return plain(weight * body) / call("P", all_of(events))
            return plain(weight * body) / plain(weight) if known or events else plain(weight * body)

        if head in ("E", "P"):
            return mean(call("indicator", bodies[0]) if head == "P" else bodies[0])
        deviations = [body - mean(body) for body in bodies]
        return mean(deviations[0] ** 2 if head == "Var" else deviations[0] * deviations[1])

    def density(self, measure: Items) -> Term:
        """Finitely many laws all have densities against their mixture."""
        density = self.opaque(measure, "density")
        self.describe(
            density, lambda value, *_: (value >= 0) & equal(call("E", value), 1), is_random=True
        )
        return density

    def drawn(self, head: str, draws: Items, inside: Items) -> Term | None:
        r"""`\mathbb{E}_{i \sim p}` as a finite sum, if the body shows how it depends on `i`."""
        pairs = [split(draw, (r"\sim",))[0] for draw in split(draws, (",",))[0]]
        if any(len(pair) != 2 for pair in pairs):
            return None
        variables = [self.expression(variable) for variable, _ in pairs]
        with self.binding([variable for variable in variables if isinstance(variable, Symbol)]):
            body = self.expression(inside) if head == "E" else call("indicator", self.event(inside))
            for variable, (written, law) in zip(variables[::-1], pairs[::-1], strict=True):
                name = name_of(variable)
                is_dummy = isinstance(variable, Symbol) and not names.is_capital(name)
                is_a_choice = names.is_capital(name or " ") and names.layout(name) in ("", "_#")
                if not (name in body.names or (name and is_a_choice)) or (
                    is_dummy and self.is_hidden(Symbol(name), body)
                ):
                    return None
                index = (
                    Symbol(name)
                    if is_dummy
                    else fresh("j", {*body.names, *self.indices, *flat(law)})
                )
                if not is_dummy:
                    self.notation.note(name, Use.RANDOM)
                    body = call("with", body, variable, index)
                with self.binding([index]):
                    weight = self.weight(law, written, index)
                is_a_label = not is_dummy or self.is_only_a_label(index, body)
                if is_a_label and names.stem(name).lower() in "ijkabcsy":
                    body = call("sum", weight * body, index, *self.support(weight, index, body))
                    continue
                counter = Variable(index)
                body = self.over_members(counter, law, body)
                weight = self.opaque(law, "weight", [counter.index])
                ends = self.support(weight, counter.index, ONE, (ONE, self.size_of(law)))
                body = call("sum", weight * body, counter.index, *ends)
        return body

    def weight(self, law: Items, variable: Items, index: Symbol) -> Term:
        """The probability of `index` under a law, written as the text writes it, if it does."""
        at = Token(index.name)
        if (
            is_bracket(law[-1])
            and (first := _given(law[-1].items)[0])
            and latex(first) in (r"\cdot", latex(variable))
        ):
            bracket = law[-1]._replace(items=(at, *law[-1].items[len(first) :]))
            return self.expression([*law[:-1], bracket])
        stem, *scripts = split(law, ("_",))[0]
        time = [*unbraced(scripts[0][:1])] if len(scripts) == 1 else []
        rest = scripts[0][1:] if time else []
        comma = [Token(",")] * bool(time)
        forms = [[*law, Token("(", items=(at,), close=")")]] + [
            [*stem, Token("_"), Token("{", items=(*indices,), close="}"), *rest]
            for indices in ([at, *comma, *time], [*time, *comma, at])
        ]
        if any(item.close and item.text != "{" for item in law) or len(scripts) > 1:
            return self.opaque(law, "weight", [index])
        self.is_guessing = True
        try:
            weights = [*map(self.expression, forms)]
        finally:
            self.is_guessing = False
        times = {text for text in texts(time) if text.isalpha()}
        for weight in weights:
            seen = self.notation.letters.get(name_of(weight), ())
            others = (x for x, arg in zip(seen, children(weight)[1:], strict=False) if arg != index)
            if seen and (not times or any(times & letters for letters in others)):
                return weight
        is_a_table = bool(name_of(weights[0]))
        return weights[0] if is_a_table else self.opaque(law, "weight", [index])

    def support(self, weight: Term, index: Symbol, body: Term, ends: Ends | None = None) -> Ends:
        """The range of a law's index. From now on its weights are known to add up to 1."""
        slots = slots_of(index, weight)
        ends = ends or self.usual_range(slots) or self.usual_range(slots_of(index, body))
        if ends is None:
            letter = names.base(name_of(weight)).partition("_")[0]
            ends = (
                ONE,
                self.size_of(
                    [Token(r"\mathcal"), Token(letter.upper() if len(letter) == 1 else letter)]
                ),
            )
        if len(slots) == 1 and isinstance(weight, Apply):
            self.record(slots, ends)
            self.notation.note(name_of(weight), Use.LAW)
            free = parameters(len(weight.args) - 1)
            entry = self.notation.entry(name := name_of(weight))
            general = weight.rebuilt((weight.args[0], *free))
            each = substitute(general, {free[slots[0][1] - 1].name: index})
            facts = call("forall", each >= 0, index, *ends) & equal(
                call("sum", each, index, *ends), 1
            )
            self.notation.entries[name] = replace(entry, facts=Lambda(free, facts))
        return ends

    def is_an_event(self, items: Items, *, is_likely: bool) -> bool:
        if any(item.text in _UNIONS or item.text in (r"\neg", r"\{") for item in items):
            return True
        letters = [text for text in flat(items) if text.isalpha()]
        is_usual = (
            bool(letters)
            and letters[0] in ("A", "B", "E", "G", "Omega")
            and r"\mathcal" not in texts(items)
        ) or latex(items[:2]) == r"\mathcal E"
        is_seen = bool(letters) and self.notation.has(letters[0], Use.EVENT)
        return is_seen or (is_likely and is_usual)

    def event(self, items: Items) -> Term:
        items = unbraced(items)
        if (
            len(items) == 1
            and is_bracket(items[0])
            and (items[0].text != r"\{" or is_a_statement(items[0].items))
        ):
            return self.event(items[0].items)
        if not items:
            raise Unreadable("an event is missing")
        if is_a_statement(items):
            return self.statement_of_an_event(items)
        if items[0].text in _UNIONS and texts(items[1:2]) == ["_"]:
            is_limited = texts(items[3:4]) == ["^"]
            domain = self.domain(unbraced(items[2:3]), unbraced(items[4:5]) if is_limited else None)
            with self.binding([variable.index for variable in domain.variables]):
                body = self.event(items[5 if is_limited else 3 :])
            return self.quantified(_UNIONS[items[0].text], domain, body, is_an_event=True)
        ors, ands = (r"\cup", r"\vee", '"or'), (r"\cap", r"\wedge", '"and', ",")
        for signs, join in ((ors, any_of), (ands, all_of)):
            if len(parts := split(items, signs)[0]) > 1:
                return join(map(self.event, parts))
        if len(parts := split(items, (r"\setminus",))[0]) == 2:
            return self.event(parts[0]) & ~self.event(parts[1])
        if items[0].text in (r"\neg", r"\bar"):
            return ~self.event([*unbraced(items[1:2]), *items[2:]])
        for at, item in enumerate(items[:-1]):
            if item.text == "^" and latex(unbraced([items[at + 1]])) in ("c", "C", r"\complement"):
                return ~self.event([*items[:at], *items[at + 2 :]])
        if not self.notation.in_document:
            raise Unreadable(f"`{compact(latex(items))}` is not a relation")
        is_prose = any(text.startswith(symbols.QUOTE) for text in texts(items))
        named = self.opaque(items) if is_prose else self.expression(items)
        if not name_of(named):
            named = self.opaque(items)
        self.notation.note(name_of(named), Use.EVENT | Use.RANDOM)
        self.notation.note(names.stem(name_of(named)), Use.EVENT)
        return equal(named, 1)

    @abstractmethod
    def statement_of_an_event(self, items: Items) -> Term: ...


_FILTRATIONS = {r"\mathcalF", r"\mathscrF", "F", r"\mathcalH", r"\mathcalG"}
