"""Reasoning at one outcome, where a random variable is just a number."""

from __future__ import annotations

from dataclasses import replace

from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.syntax import Entry, Value, is_closing, is_fixed, sort_of, unused
from bounds.results import Step
from bounds.terms import Apply, Binder, Lambda, Sort, Symbol, Term, substitute, symbols


class Freezer:
    """Gives a fixed name to each random symbol and conditional mean that nothing encloses."""

    def __init__(self, taken: frozenset[Symbol]) -> None:
        self.meanings: dict[Symbol, Value] = {}
        self._names: dict[Term, Symbol] = {}
        self._taken = set(taken)

    def __call__(self, term: Term) -> Term:
        if is_fixed(term):
            return term
        if isinstance(term, Symbol):
            return self._name(term, Symbol(term.name, term.sort, arity=term.arity), term)
        assert isinstance(term, Apply)
        if not is_closing(term):
            return term.rebuilt(map(self, term.args))
        places: dict[Symbol, Term] = {}
        shape = _shape(term, frozenset(), places)
        meaning = Entry(tuple(places), shape) if places else shape
        name = self._name(shape, Symbol("mean", sort_of(term), arity=len(places)), meaning)
        return name(*places.values()) if places else name

    def thawed(self, step: Step) -> Step:
        """The step in the words of the goal."""
        if step.formula is None or not self.meanings:
            return step
        values = {name.name: value for name, value in self.meanings.items()}
        return replace(
            step,
            formula=displayed(
                substitute(
                    step.formula,
                    {
                        name: Lambda(x.parameters, x.body) if isinstance(x, Entry) else x
                        for name, x in values.items()
                    },
                )
            ),
        )

    def _name(self, key: Term, like: Symbol, meaning: Value) -> Symbol:
        if key not in self._names:
            name = self._names[key] = unused(like, self._taken)
            self._taken.add(name)
            self.meanings[name] = meaning
        return self._names[key]


def _shape(term: Term, bound: frozenset[Symbol], places: dict[Symbol, Term]) -> Term:
    """With a parameter for each fixed integer in it, so that its instances are one table."""
    if not isinstance(term, Symbol) or not term.arity:
        is_place = is_fixed(term) and sort_of(term) == Sort.INT and bound.isdisjoint(symbols(term))
        if is_place:
            parameter = Symbol(f"#{len(places)}", Sort.INT)
            places[parameter] = term
            return parameter
    if isinstance(term, Binder):
        limits = [_shape(limit, bound, places) for limit in term.limits]
        return term.rebuilt((_shape(term.body, bound | {term.index}, places), term.index, *limits))
    match term:
        case Apply("^", (base, exponent)):
            return _shape(base, bound, places) ** exponent
        case Apply(head, args) if head != "inf":
            return term.rebuilt(_shape(arg, bound, places) for arg in args)
    return term
