"""Terms: one frozen tree, from the parser to the kernel, that never simplifies.

A term is a `Number`, a `Symbol` or an `Apply(head, args)`, which may be a `Binder`. The heads:

    + - * / ^            two arguments            neg             one argument
    < <= > >= = !=       two arguments            and, or         any number; `not` has one
    pi, e                none                     integer         `x in Integers`
    exp, Normal, dot...  see `vocabulary`         sum, forall...  see `binders`
    at, apply            a table, its indices     inf             an end of a binder
    ~                    name or entry, law       in              name, `Vectors` or the like
    P, E, Var, O, indicator, past, Conditionally  one argument    P|, E|, Cov     two
    mean, total, maximum variable, count          regret, pulls   policy, arms, n[, i]
    list                 any number

Some heads cannot be typed: `converges` (a series or integral), and the logic's `ite`, `implies`,
`L1`, `Indep`, `Known`, `Given` and `SubG`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from itertools import count
from operator import is_
from typing import Any, NoReturn, TypeAlias, TypeGuard

from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused

Operand: TypeAlias = "Term | int | Fraction"

RELATIONS = ("<", "<=", ">", ">=", "=", "!=")
CONNECTIVES = ("and", "or", "not", "implies")
_PREDICATES = {
    *RELATIONS, *CONNECTIVES, "integer", "in", "~", "converges", "L1", "Indep", "Known", "SubG",
}  # fmt: skip
ENTRIES = ("at", "apply")  # Of a table at integers, and of an unknown function anywhere.
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}

cached = lru_cache(maxsize=1 << 16, typed=True)
_set = object.__setattr__
_NO_NAMES = frozenset[str]()


class Sort(StrEnum):
    BOOL = "Bool"
    INT = "Int"
    REAL = "Real"
    VECTOR = "Vector"
    MATRIX = "Matrix"


class Kind(StrEnum):
    FIXED = "fixed"
    RANDOM = "random"
    SOURCE = "source"  # Random, and all cells of all sources are mutually independent.


def _operator(head: str, *, reflected: bool = False) -> Callable[[Term, Operand], Term]:
    def build(self: Term, other: Operand) -> Term:
        return Apply(head, (as_term(other), self) if reflected else (self, as_term(other)))

    return build


class Term:
    """Python's operators build terms, except `==`, which compares trees: use `equal`."""

    __slots__ = ("_hash", "_key", "names")
    _hash: int
    _key: tuple[Any, ...]
    names: frozenset[str]  # The free names.

    def _freeze(self, key: tuple[Any, ...], names: frozenset[str]) -> None:
        _set(self, "_key", key)
        _set(self, "_hash", hash(key))
        _set(self, "names", names)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms cannot be changed")

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self) or self._hash != other._hash:
            return False
        if self._key is not other._key:
            if self._key != other._key:
                return False
            # Equal terms come to share one key, so that their trees are compared only once.
            shared = min(self._key, other._key, key=id)
            _set(self, "_key", shared)
            _set(other, "_key", shared)
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._key

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value: write `a < b < c` as `(a < b) & (b < c)`")

    def __repr__(self) -> str:
        from bounds.terms.printer import text

        return text(self)

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __pow__, __rpow__ = _operator("^"), _operator("^", reflected=True)
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")
    __and__, __or__ = _operator("and"), _operator("or")

    def __neg__(self) -> Term:
        return Apply("neg", (self,))

    def __invert__(self) -> Term:
        return Apply("not", (self,))


class Number(Term):
    """An exact rational. `digits` keeps the author's spelling, such as `0.05`, for printing."""

    __slots__ = ("digits", "value")
    __match_args__ = ("value",)
    value: Fraction
    digits: str

    def __init__(self, value: int | Fraction, digits: str = "") -> None:
        _set(self, "value", Fraction(value))
        _set(self, "digits", digits)
        self._freeze((self.value,), _NO_NAMES)

    def __reduce__(self) -> tuple[Any, ...]:
        return Number, (self.value, self.digits)


class Symbol(Term):
    """A variable, or with `arity` integer indices a table of them.

    A claim's numbers are all real symbols: that one is an integer, or random, is among its givens.
    """

    __slots__ = ("arity", "kind", "name", "sort")
    __match_args__ = ("name",)
    name: str
    sort: Sort
    kind: Kind
    arity: int

    def __init__(
        self, name: str, sort: Sort = Sort.REAL, kind: Kind = Kind.FIXED, arity: int = 0
    ) -> None:
        _set(self, "name", name)
        _set(self, "sort", sort)
        _set(self, "kind", kind)
        _set(self, "arity", arity)
        self._freeze((name, sort, kind, arity), frozenset((name,)))

    def __call__(self, *indices: Operand) -> Term:
        return call("at", self, *indices)

    def renamed(self, name: str) -> Symbol:
        return Symbol(name, self.sort, self.kind, self.arity)


class Apply(Term):
    """`Apply(head, args)` makes a `Binder` or a `Call`, as the head demands."""

    __slots__ = ("args", "head")
    __match_args__ = ("head", "args")
    head: str
    args: tuple[Term, ...]

    def __new__(cls, head: str, args: Iterable[Term] = ()) -> Apply:
        made: type[Apply] = cls if cls is not Apply else Binder if head in BINDERS else Call
        return object.__new__(made)

    def __init__(self, head: str, args: Iterable[Term] = ()) -> None:
        args, names = tuple(args), _NO_NAMES
        for arg in args:  # A set that has them all is shared, which saves time and memory.
            if not arg.names <= names:
                names = arg.names if names <= arg.names else names | arg.names
        _set(self, "head", head)
        _set(self, "args", args)
        self._freeze((head, args), names)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.head, self.args)

    def rebuilt(self, args: Iterable[Term]) -> Apply:
        args = tuple(args)
        is_same = len(args) == len(self.args) and all(map(is_, args, self.args))
        return self if is_same else type(self)(self.head, args)


class Call(Apply):
    """Not `Apply` itself, or Python would mirror `call <= binder` to ask the subclass first."""

    __slots__ = ()


class Binder(Apply):
    """`head(body, index, low, high)`. With no limits, the index ranges over its whole sort.

    Binders that differ only in the name of the index are equal.
    """

    __slots__ = ("body", "index", "limits")
    body: Term
    index: Symbol
    limits: tuple[Term, ...]

    def __init__(self, head: str, args: Iterable[Term]) -> None:
        body, index, *limits = args = tuple(args)
        if head not in BINDERS or len(limits) not in (0, 2):
            raise Refused(f"{head} with {len(limits)} limits is not a binder")
        if not isinstance(index, Symbol) or index.kind != Kind.FIXED or index.arity:
            raise Refused(f"cannot bind {index}: it is not a fixed variable")
        _set(self, "head", head)
        _set(self, "args", args)
        _set(self, "body", body)
        _set(self, "index", index)
        _set(self, "limits", tuple(limits))
        inside = frozenset(symbol.name for symbol in symbols(body) - {index})
        key = (head, index.sort, _nameless(body, (index,)), *limits)
        self._freeze(key, inside.union(*(limit.names for limit in limits)))

    def at(self, value: Operand) -> Term:
        return replace(self.body, {self.index: as_term(value)})

    def between(self, low: Term, high: Term) -> Binder:
        return Binder(self.head, (self.body, self.index, low, high))

    def over(self, body: Term) -> Binder:
        return Binder(self.head, (body, self.index, *self.limits))

    def opened(self, taken: Iterable[str] = ()) -> tuple[Symbol, Term]:
        """The index under a name that is neither free here nor taken, and the body at it."""
        index = self.index.renamed(fresh(self.index.name, self.names.union(taken)).name)
        return index, self.body if index == self.index else self.at(index)


@cached
def _nameless(term: Term, bound: tuple[Symbol, ...]) -> object:
    """The term with de Bruijn's numbers in place of the bound indices, innermost first."""
    if symbols(term).isdisjoint(bound):
        return term
    if isinstance(term, Symbol):
        return bound.index(term)
    if isinstance(term, Binder):
        limits = (_nameless(limit, bound) for limit in term.limits)
        return term.head, term.index.sort, _nameless(term.body, (term.index, *bound)), *limits
    assert isinstance(term, Apply)  # A number has no symbols.
    return type(term), term.head, *(_nameless(arg, bound) for arg in term.args)


@dataclass(frozen=True)
class Lambda:
    """What replaces a table: its entry at any indices."""

    parameters: tuple[Symbol, ...]
    body: Term

    def __call__(self, *indices: Term) -> Term:
        return replace(self.body, dict(zip(self.parameters, indices, strict=True)))


class Chain(Apply):
    """The `and` of the links of `a <= b < c`. Unlike a plain `and`, no link guards the next."""

    __slots__ = ()


class Phrase(Apply):
    """A hypothesis in words, for a reader only. The head has a `{}` for each argument."""

    __slots__ = ()


def as_term(value: Operand) -> Term:
    if isinstance(value, Term):
        return value
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        raise TypeError(f"{value!r} is not exact: use an int or a Fraction, and equal() for ==")
    return Number(value)


def call(head: str, *args: Operand) -> Apply:
    return Apply(head, map(as_term, args))


def equal(left: Operand, right: Operand) -> Apply:
    return call("=", left, right)


ZERO: Term = Number(0)
ONE: Term = Number(1)
PI, EULER = Apply("pi"), Apply("e")
TRUE, FALSE = Apply("and"), Apply("or")
INFINITY = Apply("inf")  # Only ever an end of a binder, as is its negative.


def is_infinite(limit: Term) -> bool:
    return limit in _INFINITIES


_INFINITIES = (INFINITY, -INFINITY)


def all_of(parts: Iterable[Term]) -> Term:
    kept = [part for part in parts if part != TRUE]
    return kept[0] if len(kept) == 1 else Apply("and", kept)


def any_of(parts: Iterable[Term]) -> Term:
    kept = [part for part in parts if part != FALSE]
    return kept[0] if len(kept) == 1 else Apply("or", kept)


def conjuncts(formula: Term) -> list[Term]:
    if isinstance(formula, Apply) and formula.head == "and":
        return [link for part in formula.args for link in conjuncts(part)]
    return [formula]


def is_a(term: Term, *heads: str) -> TypeGuard[Apply]:
    return isinstance(term, Apply) and term.head in heads


def is_formula(term: Term) -> bool:
    if isinstance(term, Binder):
        return BINDERS[term.head].is_quantifier
    return isinstance(term, Phrase) or (isinstance(term, Apply) and term.head in _PREDICATES)


def children(term: Term) -> tuple[Term, ...]:
    """The arguments, but for a binder's index."""
    if isinstance(term, Binder):
        return (term.body, *term.limits)
    return term.args if isinstance(term, Apply) else ()


@cached
def symbols(term: Term | Lambda) -> frozenset[Symbol]:
    """The free symbols."""
    match term:
        case Symbol():
            return frozenset((term,))
        case Lambda(parameters, body):
            return symbols(body).difference(parameters)
        case Binder():
            return (symbols(term.body) - {term.index}).union(*map(symbols, term.limits))
    return frozenset[Symbol]().union(*map(symbols, children(term)))


def subterms(term: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first. Those under a binder may mention its index."""
    seen, stack = set(), [term]
    while stack:
        if (top := stack.pop()) not in seen:
            seen.add(top)
            yield top
            if isinstance(top, Apply):
                stack.extend(reversed(top.args))


@cached
def heads(term: Term) -> frozenset[str]:
    own = [term.head] if isinstance(term, Apply) else []
    return frozenset(own).union(*map(heads, children(term)))


def fresh(stem: str, taken: Iterable[str]) -> Symbol:
    used = set(taken)
    candidates = (f"{stem}_{number}" if number else stem for number in count())
    return Symbol(next(name for name in candidates if name not in used))


def replace(term: Term, replacements: Mapping[Any, Term | Lambda]) -> Term:
    """Replace whole subterms, or tables, all at once and outermost first. No index is captured."""
    done = {old: new for old, new in replacements.items() if isinstance(new, Term)}
    are_named = all(old.names for old in replacements)
    names = frozenset[str]().union(*(old.names for old in replacements))

    def visit(part: Term) -> Term:
        if are_named and names.isdisjoint(part.names):
            return part
        if part not in done and isinstance(part, Apply):
            done[part] = visit_binder(part) if isinstance(part, Binder) else visit_args(part)
        return done.get(part, part)

    def visit_args(part: Apply) -> Term:
        if part.head in ENTRIES and isinstance(entry := replacements.get(part.args[0]), Lambda):
            return entry(*map(visit, part.args[1:]))
        return part.rebuilt(map(visit, part.args))

    def visit_binder(part: Binder) -> Term:
        free = symbols(part.body) - {part.index}
        inside = {old: new for old, new in replacements.items() if symbols(old) <= free}
        index = part.index
        incoming = {symbol.name for new in inside.values() for symbol in symbols(new)}
        if index.name in incoming:
            index = index.renamed(fresh(index.name, incoming | part.body.names).name)
            inside[part.index] = index
        return part.rebuilt((replace(part.body, inside), index, *map(visit, part.limits)))

    return visit(term)


def substitute(term: Term, values: Mapping[str, Operand | Lambda]) -> Term:
    """Put values in place of free names, all at once."""
    if term.names.isdisjoint(values):
        return term
    named = ((old, values[old.name]) for old in symbols(term) if old.name in values)
    return replace(term, {old: x if isinstance(x, Lambda) else as_term(x) for old, x in named})
