"""Puts a name in the place of a part of a step, so that the rest can be judged."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from bounds.language.sorts import NUMBERS
from bounds.readers.entries import is_an_extreme
from bounds.readers.notation import Gloss
from bounds.referee.congruence import MEANS
from bounds.referee.matching import gist, sort_or_none
from bounds.referee.skeletons import spelled
from bounds.terms import Apply, Binder, Sort, Symbol, Term, call, heads, is_formula, symbols
from bounds.terms.errors import Unreadable

_WHOLES = {*MEANS, "norm", "norm_1", "norm_inf", "norm_by", "dot", "trace", "det"}


class Hiding:
    """Gives a name to each part that no method can read."""

    def __init__(self, glossary: Mapping[str, Gloss], whole: Term) -> None:
        self.glossary, self.names = dict(glossary), dict[Term, str]()
        self.is_scalar = heads(whole).isdisjoint({"apply", "forall", *MEANS})
        self.is_safe = "with" not in heads(whole)  # A name would not change with the draw.

    def __call__(self, term: Term, bound: tuple[Symbol, ...] = ()) -> Term:
        if is_an_extreme(term):  # It is no function of its body's value at one point.
            if not self.is_safe:
                raise Unreadable("it has a limit or a supremum beside a draw")
            return self.named(term, bound)
        if not isinstance(term, Apply) or not self.is_hard(term):
            return term
        inner = (*bound, term.index) if isinstance(term, Binder) else bound
        is_an_integral = term.head == "integral" and not self.is_scalar
        part = term if is_an_integral else term.rebuilt(self(arg, inner) for arg in term.args)
        if not self.is_safe or is_formula(part) or (sort_or_none(part) and not is_an_integral):
            return part
        if part.head not in ("integral", *MEANS, "dot", "norm", "norm_by", "trace", "det"):
            return part  # It may be no number.
        return self.named(term, bound)

    def named(self, term: Term, bound: tuple[Symbol, ...]) -> Term:
        indices = [index for index in bound if index in symbols(term)]
        name = self.names.setdefault(Apply("list", [term, *indices]), f"Part:{len(self.names)}")
        is_random = any(self.glossary[x].is_random for x in term.names & self.glossary.keys())
        self.glossary[name] = Gloss(spelled(term), is_opaque=True, is_random=is_random)
        symbol = Symbol(name, arity=len(indices))
        return call("apply", symbol, *indices) if indices else symbol

    def is_hard(self, term: Term) -> bool:
        has_an_extreme = any(map(is_an_extreme, symbols(term)))
        return has_an_extreme or "integral" in heads(term) or sort_or_none(term) is None


class Outlining(Hiding):
    """Gives a name to each outermost sum and mean, the same for those that are only rearranged."""

    def __init__(self, glossary: Mapping[str, Gloss], whole: Term) -> None:
        super().__init__(glossary, whole)
        self.parts: dict[Hashable, tuple[Symbol, Term]] = {}

    def __call__(self, term: Term, bound: tuple[Symbol, ...] = ()) -> Term:
        if not is_a_whole(term):
            return term.rebuilt(map(self, term.args)) if isinstance(term, Apply) else term
        name = Symbol(f"Part:{len(self.parts)}")
        name, first = self.parts.setdefault(gist(term) if _commutes(term) else term, (name, term))
        self.glossary[name.name] = Gloss(spelled(first), is_opaque=True)
        return name

    def reads(self, fact: Term) -> bool:
        return heads(fact).isdisjoint(("forall", "exists")) and _commutes(self(fact))


def _commutes(term: Term) -> bool:
    return all(symbol.sort in NUMBERS for symbol in symbols(term))


def is_a_whole(term: Term) -> bool:
    """Whether it is a number that is made of many."""
    is_made = isinstance(term, Binder) or (isinstance(term, Apply) and term.head in _WHOLES)
    return (is_made or is_an_extreme(term)) and sort_or_none(term) is Sort.REAL
