"""The symbols and abbreviations that proofs are written in, and how they are shown to a reader."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from bounds.logic.trusted.syntax import L1, E, ForAll, Given, Indep, implies, unused
from bounds.terms import (
    Apply,
    Binder,
    Chain,
    Kind,
    Number,
    Operand,
    Phrase,
    Sort,
    Symbol,
    Term,
    all_of,
    as_term,
    call,
    equal,
    subterms,
    symbols,
)


def reals(names: str, arity: int = 0) -> tuple[Symbol, ...]:
    return tuple(Symbol(name, Sort.REAL, Kind.FIXED, arity) for name in names.split())


def integers(names: str, arity: int = 0) -> tuple[Symbol, ...]:
    return tuple(Symbol(name, Sort.INT, Kind.FIXED, arity) for name in names.split())


def randoms(names: str, arity: int = 0, sort: Sort = Sort.REAL) -> tuple[Symbol, ...]:
    return tuple(Symbol(name, sort, Kind.RANDOM, arity) for name in names.split())


def source(name: str, arity: int = 1) -> Symbol:
    """A table of variables that are independent of each other and of every other source."""
    return Symbol(name, Sort.REAL, Kind.SOURCE, arity)


PAST = Symbol("the past", Sort.REAL, Kind.RANDOM, 1)  # Before each time. No claim has the name.


def _function(head: str) -> Callable[..., Term]:
    return partial(call, head)


exp, log, sqrt, ceil, floor = map(_function, ("exp", "log", "sqrt", "ceil", "floor"))
Abs, Min, Max, ite, unequal = map(_function, ("abs", "min", "max", "ite", "!="))


def indicator(event: Term) -> Term:
    return ite(event, 1, 0)


def P(event: Term) -> Term:
    return E(indicator(event))


def Var(variable: Term) -> Term:
    return E((variable - E(variable)) ** 2)


def Sum(body: Operand, index: Symbol, low: Operand, high: Operand) -> Binder:
    return Binder("sum", (as_term(body), index, as_term(low), as_term(high)))


def Mean(term: Callable[[Term], Term], count: Term) -> Term:
    """The average of `term(1), ..., term(count)`."""
    j = unused(Symbol("j", Sort.INT), symbols(term(Number(0))))
    return Sum(term(j), j, 1, count) / count


def Greatest(body: Term, index: Symbol, low: Operand, high: Operand) -> Binder:
    """The largest of the terms. Of no terms, it is a number of which nothing is known."""
    return Binder("greatest", (body, index, as_term(low), as_term(high)))


def within(value: Term, low: Operand, high: Operand) -> Term:
    return (value >= low) & (value <= high)


def each(index: Symbol, low: Operand, high: Operand, formula: Term) -> Binder:
    """The formula holds for each index from `low` to `high`."""
    return ForAll(index, implies(within(index, low, high), formula))


def Fair(factor: Term, G: Term) -> Term:
    """Given G, a bet that multiplies a fortune by this factor gains nothing on average."""
    return all_of([factor >= 0, L1(factor), Given(factor, G) <= 1])


def HasMean(variable: Term, mean: Operand) -> Term:
    return L1(variable) & equal(E(variable), mean)


def MgfAtMost(variable: Term, rate: Term, exponent: Operand) -> Term:
    """The moment generating function exists at this rate, and is at most `exp(exponent)`."""
    tilted = exp(rate * variable)
    return L1(tilted) & (E(tilted) <= exp(exponent))


def SubG(variable: Term, variance: Operand) -> Term:
    """Centred and subgaussian. It carries sigma^2, so that sums need no square root."""
    rate = unused(Symbol("l", Sort.REAL), symbols(variable * variance))
    bound = ForAll(rate, MgfAtMost(variable, rate, rate**2 * variance / 2))
    return HasMean(variable, 0) & bound


def VarianceAtMost(centred: Term, variance: Operand) -> Term:
    return L1(centred**2) & (E(centred**2) <= variance)


def SubGamma(centred: Term, variance: Operand, scale: Operand) -> Term:
    """Its upper tail is Gaussian near 0, and exponential with this scale far out."""
    rate = unused(Symbol("l", Sort.REAL), symbols(centred * variance * scale))
    bound = MgfAtMost(centred, rate, rate**2 / (2 * (1 - scale * rate)) * variance)
    return ForAll(rate, implies((rate >= 0) & (scale * rate < 1), bound))


def Independent(term: Callable[[Term], Term], count: Term) -> Term:
    """Each of `term(1), ..., term(count)` is independent of the sum of those before it."""
    taken = symbols(term(count) + count)
    j, k = (unused(index, taken) for index in integers("j k"))
    return each(k, 1, count - 1, Indep(Sum(term(j), j, 1, k), term(k + 1)))


def displayed(term: Term) -> Term:
    """The same term with its abbreviations folded up, in the heads that the outputs know."""
    match term:
        case Symbol(name):
            return Symbol(name)
        case Apply("at", (table, time)) if table == PAST:
            return call("past", displayed(time))
        case Apply("Given", args):
            return Apply("E|", map(displayed, args))
        case Apply("Known", args):
            return Phrase("{} is known from {}", map(displayed, args))
        case Apply("~", (variable, Apply("Conditionally", args))):
            return Phrase("{} is {} given {}", map(displayed, (variable, *args)))
        case Apply("ite", (event, Number(1), Number(0))):
            return call("indicator", displayed(event))
        case Apply("E", (Apply("ite", (event, Number(1), Number(0))),)):
            return call("P", displayed(event))
        case Apply("E", (Apply("^", (Apply("-", (variable, _)), _)),)) if term == Var(variable):
            return call("Var", displayed(variable))
        case Apply("and", (Apply(">=", (x, low)), Apply("<=", (same, high)))) if x == same:
            return Chain("and", (displayed(call("<=", low, x)), displayed(x <= high)))
        case Apply("and", (Apply("<=", (_, x)), Apply("<=", (same, _))) as links) if x == same:
            return Chain("and", map(displayed, links))
        case Apply("and", (Apply("and", (Apply("L1", (variable,)), _)), Binder() as bound)):
            for part in subterms(bound.body):
                match part:
                    case Apply("*", (_, variance)) if term == SubG(variable, variance):
                        return call("SubG", displayed(variable), displayed(variance))
        case Binder():
            index, body = term.opened()  # A reader tells symbols apart by name.
            return term.rebuilt(map(displayed, (body, index, *term.limits)))
    return term.rebuilt(map(displayed, term.args)) if isinstance(term, Apply) else term
