"""The axioms of probability. Each concludes an implication from its side conditions."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bounds.logic.trusted.kernel import Theorem, _theorem
from bounds.logic.trusted.syntax import (
    L1,
    E,
    Entry,
    ForAll,
    Indep,
    body_at,
    implies,
    is_fixed,
    require_fixed,
    unused,
)
from bounds.terms import (
    Apply,
    Binder,
    Kind,
    Sort,
    Symbol,
    Term,
    all_of,
    any_of,
    call,
    equal,
    symbols,
)
from bounds.terms.errors import Refused

STATEMENTS = {
    "constant": "a constant c is integrable, and E(c) = c",
    "linear": "E(a*Y + b*Z) = a*E(Y) + b*E(Z), which is integrable if Y and Z are",
    "sandwich": "if U <= Y <= V with U and V integrable, so is Y, and E(U) <= E(Y) <= E(V)",
    "absolute": "if Y is integrable, so is abs(Y)",
    "product": "E(Y*Z) = E(Y)*E(Z), for independent integrable Y and Z",
    "image": "functions of independent variables are independent",
    "blocks": "functions of disjoint sets of independent variables are independent",
    "law": "a variable has the facts of its law, which a moment generating function determines",
    "measurable": "a function of what is known is known",
    "tower": "E(Y | G) is known from G, and E(W*E(Y | G)) = E(W*Y) for W known from G",
    "freezing": "a bound for every variable of a law holds given G, with known terms as constants",
    "null": "if Y >= 0 and E(Y) = 0, then Y = 0 almost surely",
    "monotone": "a bound on the means of rising variables holds for what they reach",
    "tail": "the mean of Y >= 0 is the integral of its tail",
    "mixing": "a subgaussian bound may be integrated over its rate, against a Gaussian density",
}


def constant(c: Term) -> Theorem:
    require_fixed(c)
    return _theorem(L1(c) & equal(E(c), c), axiom="constant")


def linear(a: Term, Y: Term, b: Term, Z: Term) -> Theorem:
    require_fixed(a, b)
    total = a * Y + b * Z
    exists = implies(L1(Y) & L1(Z), L1(total))
    return _theorem(exists & equal(E(total), a * E(Y) + b * E(Z)), axiom="linear")


def sandwich(order: Theorem) -> Theorem:
    """Its premise is a theorem, not a condition, since the order must hold almost surely."""
    match order.conclusion:
        case Apply("and", (Apply("<=", (U, Y)), Apply("<=", (middle, V)))) if middle == Y:
            result = all_of([L1(Y), E(U) <= E(Y), E(Y) <= E(V)])
            return _theorem(implies(L1(U) & L1(V), result), (order,), axiom="sandwich")
    raise Refused(f"{order.conclusion} does not have the form U <= Y and Y <= V")


def absolute(Y: Term) -> Theorem:
    return _theorem(implies(L1(Y), L1(call("abs", Y))), axiom="absolute")


def product(Y: Term, Z: Term) -> Theorem:
    result = L1(Y * Z) & equal(E(Y * Z), E(Y) * E(Z))
    return _theorem(implies(all_of([Indep(Y, Z), L1(Y), L1(Z)]), result), axiom="product")


def image(f: Entry, Y: Term, g: Entry, Z: Term) -> Theorem:
    """`f` and `g` have fixed parameters and bodies: all their randomness is their argument's."""
    require_fixed(*f.parameters, f.body, *g.parameters, g.body)
    return _theorem(implies(Indep(Y, Z), Indep(f(Y), g(Z))), axiom="image")


def blocks(Y: Term, Z: Term) -> Theorem:
    """`|- (Y and Z read no cell in common) -> Indep(Y, Z)`."""
    taken = symbols(Y) | symbols(Z)
    spare = (unused(Symbol(f"c{number}", Sort.INT), taken) for number in itertools.count())
    apart = []
    for y, z in itertools.product(_cells(Y, spare), _cells(Z, spare)):
        if y.source == z.source:
            differ = any_of(call("!=", *pair) for pair in zip(y.indices, z.indices, strict=True))
            for index, within in reversed((*y.ranges, *z.ranges)):
                differ = ForAll(index, implies(within, differ))
            apart.append(differ)
    return _theorem(implies(all_of(apart), Indep(Y, Z)), axiom="blocks")


class _Cell(NamedTuple):
    source: Symbol
    indices: Sequence[Term] = ()
    ranges: tuple[tuple[Symbol, Term], ...] = ()  # Of each index that is bound around it.


def _cells(term: Term, spare: Iterator[Symbol]) -> Iterator[_Cell]:
    """The cells that the term may read. Which they are must not itself depend on the outcome."""
    if is_fixed(term):
        return
    match term:
        case Symbol(kind=Kind.SOURCE):
            yield _Cell(term)
        case Symbol() | Apply("Given"):
            raise Refused(f"{term} is random, and is not a source")
        case Apply("at", (Symbol(kind=Kind.SOURCE) as source, *indices)):
            require_fixed(*indices)
            yield _Cell(source, indices)
        case Binder(limits=limits):
            require_fixed(*limits)
            index = next(spare)
            within = all_of([limits[0] <= index, index <= limits[1]] if limits else [])
            body = body_at(term, index)
            match body:
                case Apply("implies", (condition, consequence)) if is_fixed(condition):
                    within, body = all_of([within, condition]), consequence
            for cell in _cells(body, spare):
                yield cell._replace(ranges=((index, within), *cell.ranges))
        case Apply(_, args):
            for arg in args:
                yield from _cells(arg, spare)
