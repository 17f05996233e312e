"""The terms of the logic: typed symbols, binders, and substitution that keeps randomness apart.

`E`, `L1` and `Indep` *close* their arguments: they speak of all outcomes at once, so they are fixed
numbers or truths however random their arguments are.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import count
from typing import Any

from bounds.terms import CONNECTIVES, RELATIONS, Apply, Name, Number, Operand, Term, call
from bounds.terms.errors import BoundsError
from bounds.vocabulary.functions import FUNCTIONS

CLOSING = ("E", "L1", "Indep")
remembered = lru_cache(maxsize=1 << 16, typed=True)


class Refused(BoundsError):
    """The term is ill formed, or the rule does not apply."""


class Sort(StrEnum):
    BOOL = "Bool"
    INT = "Int"
    REAL = "Real"


class Kind(StrEnum):
    FIXED = "fixed"
    RANDOM = "random"
    SOURCE = "source"  # Random, and all cells of all sources are mutually independent.


class Symbol(Name):
    """A variable, or with `arity` integer indices a table of them: `X(i, s)`."""

    __slots__ = ("arity", "kind", "sort")
    sort: Sort
    kind: Kind
    arity: int

    def __init__(self, name: str, sort: Sort, kind: Kind = Kind.FIXED, arity: int = 0) -> None:
        fields = {"name": name, "sort": Sort(sort), "kind": Kind(kind), "arity": arity}
        self._freeze(tuple(fields.values()), names=frozenset((name,)), **fields)

    def __call__(self, *indices: Operand) -> Term:
        return call("at", self, *indices)


class _Level(Symbol):
    """Stands for a binder's index when binders are compared."""

    __slots__ = ()


class Binder(Term):
    """A `forall`, or a `sum` or `greatest` between two limits.

    Binders that differ only in the name of the index are equal.
    """

    __slots__ = ("body", "head", "index", "limits")
    head: str
    body: Term
    index: Symbol
    limits: tuple[Term, ...]

    def __init__(self, head: str, body: Term, index: Symbol, *limits: Term) -> None:
        if len(limits) != {"forall": 0, "sum": 2, "greatest": 2}.get(head):
            raise Refused(f"{head} with {len(limits)} limits is not a binder")
        if not isinstance(index, Symbol) or index.kind != Kind.FIXED or index.arity:
            raise Refused(f"cannot bind {index}: it is not a fixed variable")
        nameless = substitute(body, {index: _Level(str(_height(body)), index.sort)})
        names = Apply("sum", (body, index, *limits)).names
        key = (head, index.sort, nameless, *limits)
        self._freeze(key, head=head, body=body, index=index, limits=limits, names=names)

    def __reduce__(self) -> tuple[Any, ...]:
        return Binder, (self.head, self.body, self.index, *self.limits)

    def __repr__(self) -> str:
        return f"({Apply(self.head, (self.body, self.index, *self.limits))})"

    def between(self, low: Term, high: Term) -> Binder:
        return Binder(self.head, self.body, self.index, low, high)

    def at(self, value: Term) -> Term:
        return substitute(self.body, {self.index: value})


@dataclass(frozen=True)
class Function:
    """What replaces a symbol that has indices."""

    parameters: tuple[Symbol, ...]
    body: Term

    def __call__(self, *values: Term) -> Term:
        return substitute(self.body, dict(zip(self.parameters, values, strict=True)))


Value = Term | Function


def children(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Binder):
        return (term.body, *term.limits)
    return term.args if isinstance(term, Apply) else ()


@remembered
def _height(term: Term) -> int:
    return isinstance(term, Binder) + max(map(_height, children(term)), default=0)


@remembered
def symbols(value: Value) -> frozenset[Symbol]:
    """The free symbols."""
    match value:
        case Symbol():
            return frozenset((value,))
        case Function(parameters, body):
            return symbols(body).difference(parameters)
        case Binder():
            return (symbols(value.body) - {value.index}).union(*map(symbols, value.limits))
    return frozenset[Symbol]().union(*map(symbols, children(value)))


@remembered
def is_fixed(term: Term) -> bool:
    """Whether the value is the same at every outcome, by its form alone."""
    if isinstance(term, Symbol):
        return term.kind == Kind.FIXED
    return is_closing(term) or all(map(is_fixed, children(term)))


def is_closing(term: Term) -> bool:
    return isinstance(term, Apply) and term.head in CLOSING


@remembered
def sort_of(term: Term) -> Sort:
    """The sort of a well-formed term. Any other is refused."""
    match term:
        case Number(value):
            return Sort.INT if value.denominator == 1 else Sort.REAL
        case Symbol(arity=0):
            return term.sort
        case Apply("at", (Symbol() as table, *indices)) if 0 < table.arity == len(indices):
            if all(sort_of(index) == Sort.INT for index in indices):
                return table.sort
        case Binder(head="forall") if sort_of(term.body) == Sort.BOOL:
            # Only countably many events may be intersected, so that all stays measurable.
            if term.index.sort == Sort.INT or is_fixed(term.body):
                return Sort.BOOL
        case Binder(head="sum" | "greatest") if sort_of(term.body) != Sort.BOOL:
            if all(sort_of(part) == Sort.INT for part in (term.index, *term.limits)):
                return sort_of(term.body)
        case Apply(head, args):
            if sort := _result(head, args, [sort_of(arg) for arg in args]):
                return sort
    raise Refused(f"{term} is ill formed: check the sorts, the indices and what is random")


def _result(head: str, args: tuple[Term, ...], sorts: list[Sort]) -> Sort | None:
    if head in CONNECTIVES:
        fits = len(args) == {"not": 1, "implies": 2}.get(head, len(args))
        return Sort.BOOL if fits and set(sorts) <= {Sort.BOOL} else None
    if head == "ite" and sorts[:1] == [Sort.BOOL]:
        sorts = sorts[1:]
    elif head == "ite":
        return None
    if Sort.BOOL in sorts:
        return None
    widest = Sort.REAL if Sort.REAL in sorts else Sort.INT
    match head, len(sorts):
        case ("+" | "-" | "*" | "ite", 2) | ("neg" | "abs", 1):
            return widest
        case "min" | "max", size if size:
            return widest
        case "^", 2:
            return sorts[0] if small_power(args[1]) is not None else Sort.REAL
        case "ceil" | "floor", 1:
            return Sort.INT
        case ("/", 2) | ("E", 1) | ("pi" | "e", 0):
            return Sort.REAL
        case ("L1" | "integer", 1) | ("Indep", 2):
            return Sort.BOOL
        case _, 2 if head in RELATIONS:
            return Sort.BOOL
    return Sort.REAL if head in FUNCTIONS and len(sorts) == FUNCTIONS[head].arity else None


def small_power(exponent: Term) -> int | None:
    """The exponent, if it is a natural number small enough to multiply out."""
    is_small = isinstance(exponent, Number) and exponent.value in range(17)
    return int(exponent.value) if isinstance(exponent, Number) and is_small else None


def unused(symbol: Symbol, taken: Iterable[Symbol]) -> Symbol:
    """A symbol like this one whose name is not taken."""
    names = {other.name for other in taken}
    candidates = (f"{symbol.name}_{number}" if number else symbol.name for number in count())
    name = next(name for name in candidates if name not in names)
    return Symbol(name, symbol.sort, symbol.kind, symbol.arity)


def substitute(term: Term, values: Mapping[Symbol, Value]) -> Term:
    """Replace free symbols all at once, capturing no index and no randomness.

    In `E(X(s))` the index `s` is one number for all outcomes. A random count in its place would
    be swallowed by `E`, and mean something else.
    """
    free = symbols(term)
    values = {old: new for old, new in values.items() if old in free}
    if not values:
        return term
    match term:
        case Symbol():
            if isinstance(new := values[term], Term) and _fits(new, term):
                return new
            raise Refused(f"cannot put {new} in place of the {term.sort} symbol {term}")
        case Apply("at", (Symbol() as table, *indices)) if isinstance(values.get(table), Function):
            function = values[table]
            if isinstance(function, Function) and _fits(function.body, table):
                return function(*(substitute(index, values) for index in indices))
            raise Refused(f"cannot put {function} in place of the {table.sort} symbol {table}")
        case Binder(body=body, index=index):
            inside = {old: new for old, new in values.items() if old != index}
            incoming = frozenset[Symbol]().union(*map(symbols, inside.values()))
            if index in incoming:
                inside[term.index] = index = unused(index, incoming | free)
            limits = (substitute(limit, values) for limit in term.limits)
            return Binder(term.head, substitute(body, inside), index, *limits)
    if is_closing(term):
        for old, new in values.items():
            if not keeps_fixed(old, new):
                raise Refused(f"cannot put the random {new} in place of {old} inside {term}")
    assert isinstance(term, Apply)  # Nothing else has free symbols.
    return Apply(term.head, (substitute(arg, values) for arg in term.args))


def keeps_fixed(old: Symbol, new: Value) -> bool:
    return old.kind != Kind.FIXED or is_fixed(new.body if isinstance(new, Function) else new)


def _fits(new: Term, old: Symbol) -> bool:
    if isinstance(new, Symbol) and new.arity:
        return (new.arity, new.sort) == (old.arity, old.sort)
    return sort_of(new) == old.sort or (sort_of(new), old.sort) == (Sort.INT, Sort.REAL)


def E(variable: Operand) -> Term:
    """The expectation. Unless `L1(variable)` holds, it is a number of which nothing is known."""
    return call("E", variable)


def L1(variable: Operand) -> Term:
    """The variable is integrable."""
    return call("L1", variable)


def Indep(left: Operand, right: Operand) -> Term:
    return call("Indep", left, right)


def implies(condition: Term, consequence: Term) -> Term:
    return call("implies", condition, consequence)


def ForAll(index: Symbol, body: Term) -> Binder:
    return Binder("forall", body, index)
