"""The axioms of probability. Each concludes an implication from its side conditions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from itertools import product as pairs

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
    "linear": "E(a*Y + b*Z) = a*E(Y) + b*E(Z), for integrable Y and Z",
    "sandwich": "if U <= Y <= V with U and V integrable, so is Y, and E(U) <= E(Y) <= E(V)",
    "absolute": "if Y is integrable, so is abs(Y)",
    "product": "E(Y*Z) = E(Y)*E(Z), for independent integrable Y and Z",
    "image": "functions of independent variables are independent",
    "blocks": "functions of disjoint sets of independent variables are independent",
}


def _require_fixed(*terms: Term) -> None:
    for term in terms:
        if not is_fixed(term):
            raise Refused(f"{term} is random, where a fixed term is needed")


def constant(c: Term) -> Theorem:
    _require_fixed(c)
    return _theorem(L1(c) & equal(E(c), c), axiom="constant")


def linear(a: Term, Y: Term, b: Term, Z: Term) -> Theorem:
    _require_fixed(a, b)
    total = a * Y + b * Z
    result = L1(total) & equal(E(total), a * E(Y) + b * E(Z))
    return _theorem(implies(L1(Y) & L1(Z), result), axiom="linear")


def sandwich(order: Theorem) -> Theorem:
    """Its premise is a theorem, not a condition, since the order must hold at every outcome."""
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
    _require_fixed(*f.parameters, f.body, *g.parameters, g.body)
    return _theorem(implies(Indep(Y, Z), Indep(f(Y), g(Z))), axiom="image")


def blocks(Y: Term, Z: Term) -> Theorem:
    """`|- (Y and Z read no cell in common) -> Indep(Y, Z)`."""
    taken = symbols(Y) | symbols(Z)
    spare = (unused(Symbol(f"c{number}", Sort.INT), taken) for number in count())
    apart = []
    for (y, y_ranges), (z, z_ranges) in pairs(_cells(Y, spare), _cells(Z, spare)):
        if y[0] == z[0]:
            differ = any_of(call("!=", *pair) for pair in zip(y[1:], z[1:], strict=True))
            for index, within in reversed((*y_ranges, *z_ranges)):
                differ = ForAll(index, implies(within, differ))
            apart.append(differ)
    return _theorem(implies(all_of(apart), Indep(Y, Z)), axiom="blocks")


# A source and its indices, with the range of each index that is bound around it.
_Cell = tuple[tuple[Term, ...], tuple[tuple[Symbol, Term], ...]]


def _cells(term: Term, spare: Iterator[Symbol]) -> Iterator[_Cell]:
    """The cells that the term may read. Which they are must not itself depend on the outcome."""
    if is_fixed(term):
        return
    match term:
        case Symbol(kind=Kind.SOURCE):
            yield (term,), ()
        case Symbol():
            raise Refused(f"{term} is random, and is not a source")
        case Apply("at", (Symbol(kind=Kind.SOURCE), *indices)):
            _require_fixed(*indices)
            yield term.args, ()
        case Binder(limits=limits):
            _require_fixed(*limits)
            index = next(spare)
            within = all_of([limits[0] <= index, index <= limits[1]] if limits else [])
            for cell, ranges in _cells(body_at(term, index), spare):
                yield cell, ((index, within), *ranges)
        case Apply(_, args):
            for arg in args:
                yield from _cells(arg, spare)
