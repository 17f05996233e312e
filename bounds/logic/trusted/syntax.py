"""Which terms the logic admits, and substitution that keeps randomness apart.

`E`, `L1`, `Indep`, `Known` and `~` *close* their arguments: they speak of all outcomes at once, so
they are fixed numbers or truths however random their arguments are. A conditional mean closes its
arguments too, but is random.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from bounds.language import sorts
from bounds.terms import (
    ENTRIES,
    INFINITY,
    RELATIONS,
    TRUE,
    Apply,
    Binder,
    Kind,
    Lambda,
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
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.linear_algebra import OPERATIONS

CLOSING = ("E", "L1", "Indep", "Known", "~", "Given")

_ARITIES = {
    **dict.fromkeys(("pi", "e"), 0),
    **dict.fromkeys(("neg", "not", "integer", "E", "L1"), 1),
    **dict.fromkeys(("+", "-", "*", "/", "^", "implies", "Indep", "Known", "Given", *RELATIONS), 2),
    "ite": 3,
}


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
    if isinstance(term, Apply) and term.head in CLOSING:
        return term.head != "Given"
    return all(map(is_fixed, children(term)))


def require_fixed(*terms: Term) -> None:
    for term in terms:
        if not is_fixed(term):
            raise Refused(f"{term} is random, where a fixed term is needed")


def is_closing(term: Term) -> bool:
    return isinstance(term, Apply) and term.head in CLOSING


def is_opaque(term: Term) -> bool:
    """Whether algebra must take it whole: it binds, closes, or has parts that are not numbers."""
    if not isinstance(term, Apply):
        return False
    if isinstance(term, Binder) or term.head in (*CLOSING, *OPERATIONS, "converges", "in"):
        return True
    args = term.args[1:] if term.head in ENTRIES else term.args
    return any(sorts.sort_of(arg) in (Sort.VECTOR, Sort.MATRIX) for arg in args)


@cached
def sort_of(term: Term) -> Sort:
    """The sort of a term that the logic admits. Any other is refused."""
    match term:
        case Apply("~", (Symbol(kind=Kind.SOURCE, arity=1), Apply() as law)) if is_fixed(law):
            return Sort.BOOL
        case Apply("~", (Y, Apply("Conditionally", (Apply(), G)))):
            sort_of(Y + G)
        case Apply() if not _is_admitted(term):
            raise Refused(f"{term} is ill formed: check the sorts, the indices and what is random")
    return sorts.sort_of(term)


def _is_admitted(term: Apply) -> bool:
    """Only countably many events may be joined, so that every term is measurable."""
    match term:
        case Apply("at", (Symbol(), *indices)):
            return all(sort_of(index) == Sort.INT for index in indices)
        case Apply("apply", (Symbol(kind=Kind.FIXED), *args)):
            return all(sort_of(arg) != Sort.BOOL for arg in args)
        case Apply("in", (matrix, Apply("PositiveDefinite", ()))):
            return sort_of(matrix) == Sort.MATRIX
        case Apply("converges", (Binder(head="sum" | "integral") as series,)):
            return sort_of(series) != Sort.BOOL
        case Binder(head="forall", limits=()):
            is_countable = term.index.sort == Sort.INT or is_fixed(term.body)
            return sort_of(term.body) == Sort.BOOL and is_countable
        case Binder(limits=(low, high)) if not BINDERS[term.head].is_quantifier:
            fold = BINDERS[term.head]
            ends = [end for end, far in ((low, -INFINITY), (high, INFINITY)) if end != far]
            if sort_of(term.body) == Sort.BOOL or (len(ends) < 2 and not fold.may_be_infinite):
                return False
            of_ends = {sort_of(end) for end in ends}
            if fold.over_integers:
                return of_ends | {term.index.sort} == {Sort.INT}
            return term.index.sort == Sort.REAL and is_fixed(term)
        case Binder():
            return False
    for arg in term.args:
        sort_of(arg)
    if term.head in FUNCTIONS:
        return bool(term.args) and FUNCTIONS[term.head].arity in (None, len(term.args))
    return term.head in ("and", "or", *OPERATIONS) or _ARITIES.get(term.head) == len(term.args)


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
    """The expectation. Unless `L1(variable)` holds, it is a number with no meaning of its own.

    Those numbers are chosen so that `E` is linear: a linear map extends to any larger space.
    """
    return call("E", variable)


def Given(variable: Term, G: Term) -> Term:
    """`E(variable | G)`. Unless `L1(variable)` holds, it is just some function of G."""
    return call("Given", variable, G)


def Known(variable: Term, G: Term) -> Term:
    """The variable is almost surely a measurable function of G."""
    return call("Known", variable, G)


def Follows(variable: Term, law: Term, G: Term) -> Term:
    """Given G, the law is valid, and the variable has it, or has one law of this class."""
    return call("~", variable, call("Conditionally", law, G))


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
