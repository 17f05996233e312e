"""A claim, and what its givens say about each name."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property

from bounds.language.elaboration import definition_in
from bounds.language.sorts import NUMBERS
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Lambda,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    heads,
    substitute,
    symbols,
)
from bounds.vocabulary.laws import validity
from bounds.vocabulary.linear_algebra import OPERATIONS

AVERAGES = frozenset(("P", "P|", "E", "Var", "Cov"))
QUANTITIES = AVERAGES | {"regret", "pulls"}
_LOGIC = {"forall", "exists", "greatest", "least", "indicator"}


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    cell: int | None = None  # Counted from 1, in a notebook.
    column: int | None = field(default=None, compare=False)  # Counted from 1, in a document.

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
        return {name: x for name, x in self._defined.items() if isinstance(x, Term)}

    @cached_property
    def defined_tables(self) -> dict[str, Lambda]:
        return {name: x for name, x in self._defined.items() if isinstance(x, Lambda)}

    @cached_property
    def _defined(self) -> dict[str, Term | Lambda]:
        found: dict[str, Term | Lambda] = {}
        mentioned: set[str] = set()
        for given in self.given:
            if (defined := definition_in(given)) and defined[0].name not in mentioned:
                name, indices, body = defined
                body = substitute(_spelled_out(body), found)
                found[name.name] = Lambda(indices, body) if indices else body
            mentioned |= given.names
        return found

    def inline(self, term: Term) -> Term:
        """`term` with every defined name written out, and `P(A | B)` and `Cov` too."""
        return substitute(_spelled_out(term), self._defined)

    @cached_property
    def variables(self) -> dict[str, Apply]:
        """Each random variable's law or class, with definitions written out."""
        found = {}
        for given in self.given:
            match self.inline(given):
                case Apply("~", (Symbol(name), Apply() as law)):
                    found[name] = law
        return found

    @cached_property
    def sequences(self) -> dict[str, Lambda]:
        """The law at each index of those declared as `X[i] ~ ...`. It may be `Conditionally`."""
        found = {}
        for given in self.given:
            match self.inline(given):
                case Binder(body=Apply("~", (Apply("at", (Symbol(name), _)), law)), index=index):
                    found[name] = Lambda((index,), law)
        return found

    def declared(self, *sets: str) -> frozenset[str]:
        """The names that are declared in any of these, such as `Random` or `PositiveDefinite`."""
        found: set[str] = set()
        for given in self.given:
            match given:
                case Apply("in", (Symbol(name), Apply(home))) if home in sets:
                    found.add(name)
        return frozenset(found)

    @cached_property
    def drawn(self) -> tuple[str, ...]:
        """The names that are declared with `~`."""
        return (*self.variables, *self.sequences)

    @cached_property
    def random_names(self) -> frozenset[str]:
        return self.declared("Random", "Predictable").union(self.drawn)

    def assumed(self, given: Term) -> list[Term]:
        """What one given says of the parameters. A declaration says that they are valid."""
        match self.inline(given):
            case Apply("~", (_, Apply() as law)):
                return conjuncts(validity(law))
            case Binder(body=Apply("~", (_, Apply() as law))) as declaration:
                valid = validity(unconditional(law))
                return [] if valid == TRUE else [declaration.over(valid)]
            case Apply("=", (left, right)) if left == right:
                return []
            case Binder() if (defined := definition_in(given)) and defined[0].name in self._defined:
                return []
            case Apply("integer", (Symbol(sort=Sort.INT, arity=arity),)) if arity:
                return []  # That is the table's sort.
            case Apply("in", (_, Apply(home))) if home != "PositiveDefinite":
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
        """The names that are neither defined nor random, roughly in order of appearance."""
        names = (name for term in (*self.given, self.show) for name in sorted(term.names))
        fixed = self._defined.keys() | self.random_names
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
        return not (term.names & self.random_names or heads(term) & QUANTITIES)

    @cached_property
    def is_random(self) -> bool:
        return not all(map(self.is_plain, (*self.given, self.show)))

    @cached_property
    def is_scalar(self) -> bool:
        """Whether, with definitions written out, it has no table, vector or quantifier."""
        return self.is_about_numbers and not heads(self._written) & _LOGIC

    @cached_property
    def is_about_numbers(self) -> bool:
        """Whether, with definitions written out, it has no table or vector."""
        return not (self.sequences or heads(self._written) & OPERATIONS.keys()) and all(
            symbol.sort in NUMBERS and not symbol.arity for symbol in symbols(self._written)
        )

    @cached_property
    def _written(self) -> Term:
        laws = (*self.variables.values(), *(law.body for law in self.sequences.values()))
        return all_of([*self.assumptions, *self.definitions.values(), *laws, self.goal])

    @cached_property
    def is_iid(self) -> bool:
        """Whether it is scalar, and all that is random in it is declared as `X ~ LAW`."""
        is_declared = self.random_names == self.variables.keys()
        is_unconditional = "E|" not in heads(self.formula)
        are_fixed = not any(random_part(given, self.random_names) for given in self.assumptions)
        return self.is_scalar and is_declared and is_unconditional and are_fixed


def random_part(term: Term, random_names: Set[str]) -> list[Term]:
    """The random names and conditional means in it that no `P`, `E` or `Var` encloses."""
    match term:
        case Symbol(name) if name in random_names:
            return [term]
        case Apply("E|"):
            return [term]
        case Apply(head) if head not in AVERAGES and (term.names & random_names):
            inside = random_names - term.index.names if isinstance(term, Binder) else random_names
            return [part for child in children(term) for part in random_part(child, inside)]
    return []


def unconditional(law: Apply) -> Apply:
    """The law inside `Conditionally`, if there is one."""
    inner = law.args[0] if law.head == "Conditionally" else law
    assert isinstance(inner, Apply)
    return inner


def _spelled_out(term: Term) -> Term:
    if not (isinstance(term, Apply) and heads(term) & {"P|", "Cov"}):
        return term
    match term := term.rebuilt(map(_spelled_out, term.args)):
        case Apply("P|", (event, condition)):
            return call("P", condition & event) / call("P", condition)
        case Apply("Cov", (x, y)):
            return call("E", (x - call("E", x)) * (y - call("E", y)))
    return term
