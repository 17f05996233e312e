"""The grammar of events."""

from abc import abstractmethod

from bounds.readers import names, symbols
from bounds.readers.cursor import Items, is_bracket, split, texts, unbraced
from bounds.readers.entries import name_of
from bounds.readers.groups import compact, flat, latex
from bounds.readers.notation import Usage
from bounds.readers.operators import Operators
from bounds.readers.parts import is_a_statement
from bounds.terms import Term, all_of, any_of, equal
from bounds.terms.errors import Unreadable

_UNIONS = {r"\bigcup": "exists", r"\cup": "exists", r"\bigcap": "forall", r"\cap": "forall"}


class Events(Operators):
    @abstractmethod
    def statement_of_an_event(self, items: Items) -> Term: ...

    def is_an_event(self, items: Items, *, is_likely: bool) -> bool:
        if any(item.text in _UNIONS or item.text in (r"\neg", r"\{") for item in items):
            return True
        letters = [text for text in flat(items) if text.isalpha()]
        is_usual = (
            bool(letters)
            and letters[0] in ("A", "B", "E", "G", "Omega")
            and r"\mathcal" not in texts(items)
        ) or latex(items[:2]) == r"\mathcal E"
        is_seen = bool(letters) and self.notation.has(letters[0], Usage.EVENT)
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
        self.notation.note(name_of(named), Usage.EVENT | Usage.RANDOM)
        self.notation.note(names.stem(name_of(named)), Usage.EVENT)
        return equal(named, 1)
