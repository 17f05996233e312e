"""The one walk that evaluates terms. A number type supplies its arithmetic, in a subclass.

A formula's value is a number too: 1 where it holds, and 0 where it fails.
"""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import Generic, Self, TypeVar

from flint import arb

from bounds.terms import (
    ENTRIES,
    ONE,
    RELATIONS,
    ZERO,
    Apply,
    Binder,
    Chain,
    Number,
    Symbol,
    Term,
    cached,
    call,
    is_infinite,
)
from bounds.terms.binders import BINDERS
from bounds.vocabulary.functions import FUNCTIONS, Ball
from bounds.vocabulary.linear_algebra import OPERATIONS

Given = TypeVar("Given")  # What a point holds for each name.
N = TypeVar("N")  # The number type.

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
CONSTANTS = {"pi": arb.pi, "e": arb.const_e}
_SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "=": (0,), "!=": (-1, 1)}


class Evaluator(ABC, Generic[Given, N]):
    """Call it on a term. Each subterm is computed once."""

    outer: Self | None = None  # Under a binder, it computes whatever is free of the index.
    index = ""

    def __init__(self, point: Mapping[str, Given]) -> None:
        self.point = point
        self.known: dict[Term, N] = {}

    def __call__(self, term: Term) -> N:
        if (found := self.known.get(term)) is None:
            if self.outer and self.index not in term.names:
                return self.outer(term)
            found = self.known[term] = self.compute(term)
        return found

    def within(self, binder: Binder, index: Given) -> Self:
        """The evaluator for a binder's body at one index."""
        inner = object.__new__(type(self))  # As `copy` does, but several times as fast.
        vars(inner).update(vars(self))
        inner.outer, inner.index = self, binder.index.name
        inner.point, inner.known = {**self.point, inner.index: index}, {}
        return inner

    def compute(self, term: Term) -> N:
        if isinstance(term, Number):
            return self.number(term.value)
        if isinstance(term, Symbol):
            return self.symbol(self.point[term.name])
        assert isinstance(term, Apply)
        head, args = term.head, term.args
        if head in ARITHMETIC:
            return self.arithmetic(term, self(args[0]), self(args[1]))
        if head in ENTRIES:
            return self.entry(term)
        if head in RELATIONS:
            return self.compare(term, self(args[0]), self(args[1]))
        if head in FUNCTIONS:
            return self.function(term, [self(arg) for arg in args])
        if head in CONSTANTS:
            return self.number(CONSTANTS[head]())
        if isinstance(term, Binder) and term.limits:
            if not BINDERS[head].over_integers or any(map(is_infinite, term.limits)):
                return self.limit(term)
            return self.fold(term, self(term.limits[0]), self(term.limits[1]))
        if head in OPERATIONS:
            return self.operation(term)
        match head, args:
            case "^", (base, exponent):
                return self.power(term, self(base), self(exponent))
            case "neg", (inner,):
                return self.negative(self(inner))
            case "integer", (inner,):
                return self.is_integer(self(inner))
            case "indicator", (event,):
                return self(event)
            case "ite", (test, then, otherwise):
                return self.choose(self(test), then, otherwise)
            case "not", (part,):
                return self.choose(self(part), ZERO, ONE)
            case "implies", (premise, conclusion):
                return self.choose(self(premise), conclusion, ONE)
            case "and", links if isinstance(term, Chain):  # No link guards the next.
                return self(call("min", *links))
            case "and", parts:
                return reduce(lambda so_far, p: self.choose(so_far, p, ZERO), parts, self(ONE))
            case "or", parts:
                return reduce(lambda so_far, p: self.choose(so_far, ONE, p), parts, self(ZERO))
        return self.unknown(term)

    @abstractmethod
    def number(self, x: Fraction | Ball) -> N: ...

    @abstractmethod
    def symbol(self, given: Given) -> N: ...

    @abstractmethod
    def negative(self, a: N) -> N: ...

    @abstractmethod
    def arithmetic(self, term: Apply, a: N, b: N) -> N: ...

    @abstractmethod
    def power(self, term: Apply, a: N, b: N) -> N: ...

    @abstractmethod
    def function(self, term: Apply, args: list[N]) -> N: ...

    @abstractmethod
    def compare(self, term: Apply, a: N, b: N) -> N: ...

    @abstractmethod
    def is_integer(self, a: N) -> N: ...

    @abstractmethod
    def choose(self, test: N, then: Term, otherwise: Term) -> N:
        """The value of one branch. The other may be undefined."""

    @abstractmethod
    def unknown(self, term: Term) -> N:
        """What a term comes to if this type has no rule for it."""

    def fold(self, term: Binder, low: N, high: N) -> N:
        return self.unknown(term)

    def limit(self, term: Binder) -> N:
        """An integral, or a binder with an infinite end."""
        return self.unknown(term)

    def entry(self, term: Apply) -> N:
        """Of a table or an unknown function."""
        return self.unknown(term)

    def operation(self, term: Apply) -> N:
        """On vectors or matrices."""
        return self.unknown(term)


@cached
def needs(term: Apply) -> Term:
    """What a function needs of its arguments."""
    return FUNCTIONS[term.head].domain(*term.args)


def join_of(binder: Binder) -> tuple[str, int | None]:
    """The operation on numbers that joins its values, and its value over no indices, if any."""
    fold = BINDERS[binder.head]
    return {"and": ("min", 1), "or": ("max", 0)}.get(fold.join, (fold.join, fold.empty))


def compared_with_zero(relation: str, low: Fraction | Ball, high: Fraction | Ball) -> bool | None:
    """The truth of `x relation 0`, if it is the same for every x from `low` to `high`."""
    # A comparison of balls is true only if it holds for every point in them.
    excluded = {-1: low >= 0, 0: low > 0 or high < 0, 1: high <= 0}
    outcomes = {sign in _SIGNS[relation] for sign in (-1, 0, 1) if not excluded[sign]}
    return outcomes.pop() if len(outcomes) == 1 else None
