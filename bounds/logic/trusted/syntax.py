"""Which terms the logic admits, and substitution that keeps randomness apart.

`E`, `L1`, `Indep` and `~` *close* their arguments: they speak of all outcomes at once, so they are
fixed numbers or truths however random their arguments are.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from bounds.terms import (
    RELATIONS,
    TRUE,
    Apply,
    Binder,
    Kind,
    Lambda,
    Number,
    Operand,
    Sort,
    Symbol,
    Term,
    cached,
    call,
    children,
    fresh,
    replace,
    symbols,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS

CLOSING = ("E", "L1", "Indep", "~")


class Entry(Lambda):
    """What replaces a table in the logic, where its indices may be random."""

    def __call__(self, *indices: Term) -> Term:
        return substitute(self.body, dict(zip(self.parameters, indices, strict=True)))


Value = Term | Entry


def body_at(binder: Binder, value: Term) -> Term:
    """The body with this value for the index."""
    return substitute(binder.body, {binder.index: value})


@cached
def is_fixed(term: Term) -> bool:
    """Whether the value is the same at every outcome, by its form alone."""
    if isinstance(term, Symbol):
        return term.kind == Kind.FIXED
    return is_closing(term) or all(map(is_fixed, children(term)))


def require_fixed(*terms: Term) -> None:
    for term in terms:
        if not is_fixed(term):
            raise Refused(f"{term} is random, where a fixed term is needed")


def is_closing(term: Term) -> bool:
    return isinstance(term, Apply) and term.head in CLOSING


@cached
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
        case Apply("~", (Symbol(kind=Kind.SOURCE, arity=1), Apply() as law)) if is_fixed(law):
            return Sort.BOOL
        case Binder(head="forall", limits=()) if sort_of(term.body) == Sort.BOOL:
            # Only countably many events may be intersected, so that all stays measurable.
            if term.index.sort == Sort.INT or is_fixed(term.body):
                return Sort.BOOL
        case Binder(head="sum" | "greatest", limits=(_, _)) if sort_of(term.body) != Sort.BOOL:
            if all(sort_of(part) == Sort.INT for part in (term.index, *term.limits)):
                return sort_of(term.body)
        case Apply(head, args) if not isinstance(term, Binder):
            if sort := _result(head, args, [sort_of(arg) for arg in args]):
                return sort
    raise Refused(f"{term} is ill formed: check the sorts, the indices and what is random")


def _result(head: str, args: tuple[Term, ...], sorts: list[Sort]) -> Sort | None:
    match head, sorts:
        case ("not", [Sort.BOOL]) | ("implies", [Sort.BOOL, Sort.BOOL]):
            return Sort.BOOL
        case "and" | "or", _ if all(sort == Sort.BOOL for sort in sorts):
            return Sort.BOOL
        case "ite", [Sort.BOOL, *branches]:
            sorts = branches
        case "ite", _:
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
    match exponent:
        case Number(value) if value.denominator == 1 and 0 <= value <= 16:
            return value.numerator
    return None


def unused(symbol: Symbol, taken: Iterable[Symbol]) -> Symbol:
    """A symbol like this one whose name is not taken."""
    return symbol.renamed(fresh(symbol.name, (other.name for other in taken)).name)


def substitute(term: Term, values: Mapping[Symbol, Value]) -> Term:
    """Replace free symbols all at once, capturing no index and no randomness.

    In `E(X(s))` the index `s` is one number for all outcomes. A random count in its place would
    be swallowed by `E`, and mean something else.
    """
    free = symbols(term)
    values = {old: new for old, new in values.items() if old in free}
    for old, new in values.items():
        if not _fits(new, old):
            raise Refused(f"cannot put {new} in place of the {old.sort} symbol {old}")
        if not keeps_fixed(old, new) and old in _enclosed(term):
            raise Refused(f"cannot put the random {new} in place of {old} inside {term}")
    return replace(term, values) if values else term


@cached
def _enclosed(term: Term) -> frozenset[Symbol]:
    """The free symbols that stand under a closing node."""
    if is_closing(term):
        return symbols(term)
    if isinstance(term, Binder):
        return (_enclosed(term.body) - {term.index}).union(*map(_enclosed, term.limits))
    return frozenset[Symbol]().union(*map(_enclosed, children(term)))


def keeps_fixed(old: Symbol, new: Value) -> bool:
    return old.kind != Kind.FIXED or is_fixed(new.body if isinstance(new, Entry) else new)


def _fits(new: Value, old: Symbol) -> bool:
    if isinstance(new, Symbol) and new.arity:
        return (new.arity, new.sort) == (old.arity, old.sort)
    arity, value = (len(new.parameters), new.body) if isinstance(new, Entry) else (0, new)
    is_widened = (sort_of(value), old.sort) == (Sort.INT, Sort.REAL)
    return arity == old.arity and (sort_of(value) == old.sort or is_widened)


def E(variable: Operand) -> Term:
    """The expectation. Unless `L1(variable)` holds, it is a number of which nothing is known."""
    return call("E", variable)


def L1(variable: Operand) -> Term:
    """The variable is integrable."""
    return call("L1", variable)


def Indep(left: Operand, right: Operand) -> Term:
    return call("Indep", left, right)


def Declared(source: Symbol, law: Apply) -> Term:
    """The law is valid, and all terms of the source have it, or have one law of this class."""
    return call("~", source, law)


def provided(condition: Term, formula: Term) -> Term:
    return formula if condition == TRUE else implies(condition, formula)


def implies(condition: Term, consequence: Term) -> Term:
    return call("implies", condition, consequence)


def ForAll(index: Symbol, body: Term) -> Binder:
    return Binder("forall", (body, index))
