"""The grammar of probabilities, expectations, variances and indicators."""

import re
from collections.abc import Iterator

from bounds.readers import names, symbols
from bounds.readers.cursor import (
    Cursor,
    Items,
    braced,
    is_bracket,
    is_group,
    members,
    split,
    texts,
    unbraced,
)
from bounds.readers.entries import all_names, name_of
from bounds.readers.events import Events
from bounds.readers.groups import compact, flat, latex
from bounds.readers.limits import Variable
from bounds.readers.notation import COUNTERS, Usage
from bounds.readers.parts import has_relation, is_a_statement
from bounds.readers.randomness import is_uniform, likelihood
from bounds.readers.ranges import Ends, slots_of
from bounds.readers.tokens import Token
from bounds.terms import ONE, Apply, Symbol, Term, all_of, call, children, equal, replace
from bounds.terms.errors import Unreadable

_QUANTITIES = {
    **dict.fromkeys(("P_bb", "P_bf", "Pr", "Prob", "Pr_bf"), "P"),
    **dict.fromkeys(("E_bb", "E_bf"), "E"),
    **dict.fromkeys(("V_bb", "Var", "var", "Var_bf", "Var_bb"), "Var"),
    **dict.fromkeys(("Cov", "cov"), "Cov"),
    **dict.fromkeys(("1_bb", "1_bf", "I_bb", "I_bf", "Ind", "ind"), "indicator"),
}
_MEASURES = ("Q", "Q_bb", "Pi", "Pi_bb", "rho", "pi")  # Each is always a probability law.
_FILTRATIONS = {r"\mathcalF", r"\mathscrF", "F", r"\mathcalH", r"\mathcalG"}
_VARIABLES = {*"BISUVWXYZguvwxyz", "sigma", "xi", "zeta", "epsilon", "varepsilon", "omega"}
_LABELS = frozenset("ijkabcsy")  # Letters that take finitely many values.


def _is_a_bar(item: Token) -> bool:
    return item.text in ("|", r"\mid") and not item.close


def _given(items: Items) -> tuple[Items, Items]:
    """What stands before a conditioning bar, and what after."""
    at = next((at for at, item in enumerate(items) if _is_a_bar(item)), len(items))
    return items[:at], items[at + 1 :]


def _stems(items: Items) -> Iterator[str]:
    """The letters that stand in no script."""
    for before, item in zip(["", *texts(items)], items, strict=False):
        if before not in ("_", "^"):
            yield from [item.text] if item.text.isalpha() else _stems(item.items)


class Quantities(Events):
    is_averaging = False  # Whether an expectation encloses this point.
    is_guessing = False  # Whether it reads tokens that the text does not have.

    def quantity_head(self, parts: list[str], subscript: Items, following: Token) -> str | None:
        base = "_".join(part for part in parts if part != "prime")
        is_event = is_bracket(following) and is_a_statement(_given(following.items)[0])
        if (head := _QUANTITIES.get(base)) == "indicator":
            is_applied = (is_bracket(following) and following.text != "(") or is_event
            is_named = bool(subscript) and base[0] == "1" and names.is_capital(latex(subscript))
            is_set = is_a_statement(subscript) or texts(subscript) in ([r"\{"], ["["], ["("])
            is_set |= any(text.startswith(symbols.QUOTE) for text in texts(subscript))
            is_applied |= is_bracket(following) and base == "1_bb"
            return head if is_applied or is_named or is_set else None
        if base in _MEASURES and self.notation.in_document and is_event:
            is_a_comparison = {"<", "<=", ">", ">="} & {*texts(_given(following.items)[0])}
            return "P" if is_a_comparison and "," not in texts(following.items) else None
        if base not in ("P", "E") or (not self.notation.in_document and subscript):
            return head
        if not self.notation.in_document and self.notation.has(base, Usage.ALONE):
            return None
        is_event |= base == "P" and self.is_an_event(following.items, is_likely=False)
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
        if next(_stems(written), "") in _MEASURES:
            measure, subscript = [*written], ()
        if measure and not self.notation.in_document:
            return self.opaque(cursor.since(start))
        if r"\sim" in texts(subscript) and head in ("E", "P") and not conditions:
            drawn = self.drawn(head, subscript, inside)
            if drawn is not None:
                return drawn
        time = self.time_in(subscript) if measure == [*subscript] and not conditions else None
        known = [] if time is None else [self.after(time)]
        is_partial = self.is_averaging or (
            self.names_variables(measure) and self.has_a_rival(measure)
        )
        if measure and time is None and is_partial:  # It leaves the rest random.
            known = [self.opaque(measure, "rest")]
        if time is not None or self.names_variables(measure):
            measure = []
        was_averaging, self.is_averaging = self.is_averaging, True
        try:
            if head == "P":
                bodies = [self.event(inside)]
            elif head == "E" and len(parts := split(inside, (";",))[0]) == 2:  # `E[X; A]`
                bodies = [self.expression(parts[0]) * call("indicator", self.event(parts[1]))]
            else:
                bodies = [*map(self.expression, split(inside, (",",))[0])]
            if len(bodies) != 1 + (head == "Cov"):
                raise Unreadable(f"cannot read `{compact(latex(cursor.since(start)))}`")
            counters = COUNTERS - {*flat(conditions)} if head == "E" else frozenset()
            counters &= {*flat(subscript)} if subscript and time is None else counters
            if (mean := self.over_a_counter(bodies[0], counters)) != bodies[0]:
                if not (is_squared or any(likelihood(name) > 2 for name in mean.names)):
                    return mean
                bodies = [mean]
            varying = {*_stems(subscript)} if self.names_variables(subscript) else ()
            for name in (x for x in all_of(bodies).names if names.base(x) in varying):
                self.notation.note(name, Usage.RANDOM)
            term = self.average(head, bodies, conditions, known, measure)
        finally:
            self.is_averaging = was_averaging
        return term**2 if is_squared else term

    def over_a_counter(self, body: Term, counters: frozenset[str]) -> Term:
        """An `i` that is drawn uniformly is averaged at once, since sums have that letter too."""
        for name in sorted(body.names & counters - {*self.indices}):
            if (law := self.notation.entry(name).chances) and is_uniform(law):
                chance, *ends = children(law.body)
                body = chance * call("sum", body, Symbol(name), *ends)
        return body

    def averaged(self, head: str, cursor: Cursor, *, is_plain: bool) -> Items:
        """The tokens of what is averaged."""
        start, first = cursor.at, cursor.peek()
        is_whole = is_group(first, "{") and cursor.peek(1).text not in ("^", "_", "(")
        if is_bracket(first) or is_whole or head == "P":
            cursor.take()
            if (head, first.text, cursor.peek().text) != ("E", "(", "^"):
                if (head, first.text) == ("E", "("):
                    self.notation.note("E", Usage.APPLIED)
                return first.items or [first]
            is_usual = self.notation.in_document and not (
                is_plain and self.notation.has("E", Usage.APPLIED)
            )
            if not (is_usual and len(first.items) > 1) and not self.forks.other_way():
                return first.items
            cursor.take()
            self.script(cursor)
            return cursor.since(start)
        self.factor(cursor)
        while self.continues(cursor):
            is_another = cursor.peek().text in (r"\mathbb", r"\Pr")
            if self.notation.in_document and is_another and "1" not in flat([cursor.peek(1)]):
                break
            if not self.notation.in_document and not self.forks.other_way():
                break
            self.factor(cursor)
        return cursor.since(start)

    def time_in(self, subscript: Items) -> Term | None:
        r"""The `t` of `\mathbb{E}_t` or `\mathcal{F}_t`."""
        is_a_time = re.fullmatch(r"[tsnk](?:[+-]1)?", "".join(texts(subscript)))
        return self.expression(subscript) if is_a_time else None

    def names_variables(self, subscript: Items) -> bool:
        r"""Whether it says what is random, as in `\mathbb{E}_\sigma`, and not under which law."""
        letters = {*_stems(subscript)}
        return bool(letters) and letters <= _VARIABLES and not has_relation(subscript)

    def has_a_rival(self, subscript: Items) -> bool:
        """Whether an outermost mean of the formula is over other variables."""
        items, own = self.formula, {*filter(str.isalpha, flat(subscript))}
        marks = [at for at in range(len(items) - 2) if latex(items[at : at + 2]) == "E _"]
        return any(own.isdisjoint(flat([items[at + 2]])) for at in marks if at - 4 not in marks)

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
        self, head: str, bodies: list[Term], conditions: Items, known: list[Term], measure: Items
    ) -> Term:
        events: list[Term] = []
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
            known = [self.opaque(conditions, "history", known[:1])]
        weights: list[Term] = [call("indicator", all_of(events))] if events else []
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
        density = self.opaque([x for x in unbraced(measure) if x.text != r"\mathbf"], "density")
        self.notation.describe(
            density, lambda value, *_: (value >= 0) & equal(call("E", value), 1), is_random=True
        )
        return density

    def drawn(self, head: str, draws: Items, inside: Items) -> Term | None:
        r"""`\mathbb{E}_{i \sim p}` as a finite sum, if the body shows how it depends on `i`."""
        pairs = [split(draw, (r"\sim",))[0] for draw in split(draws, (",",))[0]]
        if len(pairs) == 2 and len(pairs[0]) == 1:  # `s, a \sim d`
            pairs = [[[braced([*pairs[0][0], Token(","), *pairs[1][0]], "(", ")")], *pairs[1][1:]]]
        if any(len(pair) != 2 for pair in pairs):
            return None
        variables = [[*map(self.expression, members(variable))] for variable, _ in pairs]
        with self.binding([x for drawn in variables for x in drawn if isinstance(x, Symbol)]):
            body = self.expression(inside) if head == "E" else call("indicator", self.event(inside))
            for drawn, (written, law) in zip(variables[::-1], pairs[::-1], strict=True):
                if (mean := self.draw(drawn, written, law, body)) is None:
                    return None
                body = mean
        return body

    def draw(self, drawn: list[Term], written: Items, law: Items, body: Term) -> Term | None:
        first, name = drawn[0], name_of(drawn[0])
        letters = [x for x in drawn if isinstance(x, Symbol) and not names.is_capital(x.name)]
        if len(letters) == len(drawn):
            if body.names.isdisjoint(all_of(drawn).names) or any(
                self.is_hidden(x, body) for x in letters
            ):
                return None
            index = letters[0]
            weight = self.weight(law, written, index)
            is_counted = names.stem(name) in _LABELS or name_of(weight) in self.notation.letters
            if len(drawn) > 1 or not (is_counted and self.is_only_a_label(index, body)):
                return self.averaged_over([*map(Variable, letters)], law, body)
            return call("sum", weight * body, index, *self.support(weight, index, body, name))
        is_a_choice = bool(name) and names.is_capital(name) and names.layout(name) in ("", "_#")
        if len(drawn) > 1 or not (name in body.names or is_a_choice):
            return None
        self.notation.note(name, Usage.RANDOM)
        index, letter = (
            self.new_index("j", {*all_names([body]), *flat(law)}),
            names.stem(name).lower(),
        )
        if letter not in _LABELS or name in ("S", "Y"):  # A sample.
            return None
        with self.binding([index]):
            weight = self.weight(law, written, index)
        ends = self.support(weight, index, replace(body, {first: index}), letter)
        return call("sum", weight * call("with", body, first, index), index, *ends)

    def weight(self, law: Items, variable: Items, index: Symbol) -> Term:
        """The probability of `index` under a law, written as the text writes it, if it does."""
        at = braced(variable) if "_" in index.name and variable else Token(index.name)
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

    def support(self, weight: Term, index: Symbol, body: Term, letter: str = "") -> Ends:
        """The range of a law's index. From now on its weights are known to add up to 1."""
        own = slots_of(index, weight)
        slots, letter = [*own, *slots_of(index, body)], names.stem(letter)
        self.notation.ranges.link(slots, letter)
        for slot in own if len(own) == 1 else ():
            self.notation.describe_law(slot, letter)
        return self.notation.range_of(slots, letter)
