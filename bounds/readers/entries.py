"""A document's tables and unknown functions, and the places where they stand in a term."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from bounds.language.claims import AVERAGES
from bounds.terms import ENTRIES, EULER, Apply, Binder, Sort, Symbol, Term, call, children, heads
from bounds.terms.binders import BINDERS

TENDING = "_tending"  # Ends the name of a limit's variable, of which no fact speaks.
Site = tuple[Term, tuple[Binder, ...]]  # A part, and the binders around it, the outermost first.


def applied(name: str, arguments: Sequence[Term], sort: Sort = Sort.REAL) -> Term:
    symbol = Symbol(name, sort, arity=len(arguments))
    return call("apply", symbol, *arguments) if arguments else symbol


def name_of(term: Term) -> str:
    """That of a symbol, an entry or a function's value. Other terms have none."""
    own = term.args[0] if isinstance(term, Apply) and term.head in ENTRIES else term
    return own.name if isinstance(own, Symbol) else ""


def arguments_of(term: Term) -> tuple[Term, ...]:
    return children(term)[1:]


def symbol_of(term: Term) -> Symbol:
    """The table or function of which a term is a value. A symbol is its own."""
    symbol = term.args[0] if isinstance(term, Apply) else term
    assert isinstance(symbol, Symbol)
    return symbol


def parameters(count: int) -> tuple[Symbol, ...]:
    return tuple(Symbol(f"#{number}") for number in range(count))


def product_of(factors: list[Term]) -> Term:
    return reduce(lambda left, right: left * right, factors)


def factors_of(term: Term) -> list[Term]:
    match term:
        case Apply("*" | "cdot", (left, right)):
            return [*factors_of(left), *factors_of(right)]
    return [term]


def logarithm(argument: Term, base: Term) -> Term:
    return call("log", argument) if base == EULER else call("log", argument) / call("log", base)


def all_names(terms: Iterable[Term]) -> set[str]:
    """Bound ones too."""
    return set[str]().union(*map(_names_in, terms))


def _names_in(term: Term) -> frozenset[str]:
    if not isinstance(term, Apply) or heads(term).isdisjoint(BINDERS):
        return term.names
    return term.names.union(*map(_names_in, term.args))


def occurrences(term: Term, around: tuple[Binder, ...] = ()) -> Iterator[Site]:
    """Of each symbol and function's value."""
    waiting = [(term, around)]
    while waiting:
        term, around = waiting.pop()
        if isinstance(term, Binder):
            waiting += [(limit, around) for limit in reversed(term.limits)]
            waiting.append((term.body, (*around, term)))
            continue
        if is_named := bool(name_of(term)):
            yield term, around
        if isinstance(term, Apply):
            waiting += [(arg, around) for arg in reversed(term.args[is_named:])]


def closed(fact: Term, around: Sequence[Binder]) -> Term:
    for binder in reversed(around):
        if binder.index.name in fact.names:
            limits = () if binder.head == "integral" else binder.limits
            fact = call("forall", fact, binder.index, *limits)
    return fact


def is_an_average(term: Term) -> bool:
    return isinstance(term, Apply) and term.head in (*AVERAGES, "E|")


def is_an_extreme(term: Term) -> bool:
    """A limit, or a supremum over what is not clear. Its last argument is its body."""
    return name_of(term).startswith("Extreme:")


def outside_averages(term: Term) -> Iterator[str]:
    if isinstance(term, Symbol):
        yield term.name
    elif isinstance(term, Apply) and not is_an_average(term):
        for child in children(term):
            yield from outside_averages(child)
