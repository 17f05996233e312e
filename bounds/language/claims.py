"""A claim, and what its givens say about each name."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from bounds.terms import Apply, Symbol, Term, all_of, conjuncts, heads, substitute
from bounds.vocabulary.laws import validity

QUANTITIES = frozenset(("P", "E", "Var", "regret", "pulls"))


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    cell: int | None = None  # Counted from 1, in a notebook.

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f" (cell {self.cell})" if self.cell else "")


@dataclass(frozen=True)
class Claim:
    """For all values that satisfy everything in `given`, `show` holds."""

    given: tuple[Term, ...]
    show: Term
    name: str = "claim"
    note: str = ""
    place: Place | None = None

    @cached_property
    def definitions(self) -> dict[str, Term]:
        """The defined names in order, each in terms of names that are not defined."""
        found: dict[str, Term] = {}
        mentioned: set[str] = set()
        for given in self.given:
            match given:
                case Apply("=", (Symbol(name), body)) if name not in mentioned | body.names:
                    found[name] = substitute(body, found)
            mentioned |= given.names
        return found

    def inline(self, term: Term) -> Term:
        """`term` with every defined name written out."""
        return substitute(term, self.definitions)

    @cached_property
    def variables(self) -> dict[str, Apply]:
        """Each random variable's law or class, with definitions written out."""
        found = {}
        for given in self.given:
            match self.inline(given):
                case Apply("~", (Symbol(name), Apply() as law)):
                    found[name] = law
        return found

    def assumed(self, given: Term) -> list[Term]:
        """What one given says of the parameters. A declaration says that they are valid."""
        match self.inline(given):
            case Apply("~", (_, Apply() as law)):
                return conjuncts(validity(law))
            case Apply("=", (left, right)) if left == right:
                return []
            case condition:
                return conjuncts(condition)

    @cached_property
    def assumptions(self) -> tuple[Term, ...]:
        """What the givens say of the parameters: no chains, definitions or declarations."""
        return tuple(dict.fromkeys(part for given in self.given for part in self.assumed(given)))

    @cached_property
    def goal(self) -> Term:
        """`show` with definitions written out."""
        return self.inline(self.show)

    @property
    def formula(self) -> Term:
        """The whole claim as one implication."""
        return Apply("implies", (all_of(self.given), self.show)) if self.given else self.show

    @cached_property
    def names(self) -> frozenset[str]:
        return self.show.names.union(*(formula.names for formula in self.given))

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names that range over numbers freely, roughly in order of appearance."""
        names = (name for term in (*self.given, self.show) for name in sorted(term.names))
        fixed = self.definitions.keys() | self.variables.keys()
        return tuple(name for name in dict.fromkeys(names) if name not in fixed)

    @cached_property
    def integers(self) -> frozenset[str]:
        """The parameters declared `in Integers`."""
        return frozenset(
            name
            for name in self.parameters
            if Apply("integer", (Symbol(name),)) in self.assumptions
        )

    def is_plain(self, term: Term) -> bool:
        """Whether a term with no defined names is free of probability."""
        return not (term.names & self.variables.keys() or heads(term) & QUANTITIES)

    @cached_property
    def is_random(self) -> bool:
        return not all(map(self.is_plain, (*self.given, self.show)))
