"""Random terms as linear forms. Every name here is random, so a term without names is a number."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce

from bounds.numerics.constants import MINUS_ONE, fold, over, plus, sign, times
from bounds.terms import ONE, ZERO, Apply, Number, Symbol, Term, call, heads
from bounds.vocabulary.functions import FUNCTIONS


@dataclass(frozen=True)
class Linear:
    """A constant plus multiples of atoms: names, and terms that are not linear."""

    constant: Term
    parts: Mapping[Term, Term]  # Each atom's coefficient, which is not 0.

    def __add__(self, other: Linear) -> Linear:
        parts = dict(self.parts)
        for atom, coefficient in other.parts.items():
            parts[atom] = plus(parts.get(atom, ZERO), coefficient)
            if atom in self.parts and sign(parts[atom]) == 0:
                del parts[atom]
        ordered = sorted(parts, key=lambda atom: atom.name if isinstance(atom, Symbol) else "")
        return Linear(plus(self.constant, other.constant), {atom: parts[atom] for atom in ordered})

    def scaled(self, factor: Term) -> Linear:
        if sign(factor) == 0:
            return Linear(ZERO, {})
        parts = {atom: times(factor, coefficient) for atom, coefficient in self.parts.items()}
        return Linear(times(factor, self.constant), parts)

    @property
    def term(self) -> Term:
        summands = (times(coefficient, atom) for atom, coefficient in self.parts.items())
        return plus(reduce(plus, summands, ZERO), self.constant)

    @property
    def lead(self) -> Term:
        return next(iter(self.parts.values()))

    @property
    def subject(self) -> Term:
        """The form without its constant and over its `lead`: the same for all that are parallel."""
        return Linear(ZERO, {atom: over(c, self.lead) for atom, c in self.parts.items()}).term

    @property
    def root(self) -> Term:
        """The value of `subject` at which the form is 0."""
        return over(times(MINUS_ONE, self.constant), self.lead)

    @property
    def is_plain(self) -> bool:
        return all(isinstance(atom, Symbol) for atom in self.parts)


def tidy(term: Term) -> Term:
    """An equal term, wherever this one is defined, with every linear part collected."""
    return linear(term).term


@lru_cache(4096)
def linear(term: Term) -> Linear:
    if not term.names:
        return Linear(fold(term), {})
    match term:
        case Apply("+", (a, b)):
            return linear(a) + linear(b)
        case Apply("-", (a, b)):
            return linear(a) + linear(b).scaled(MINUS_ONE)
        case Apply("neg", (a,)):
            return linear(a).scaled(MINUS_ONE)
        case Apply("*", (a, b)):
            return _product(linear(a), linear(b))
        case Apply("/", (a, b)):
            return _product(linear(a), _power(linear(b), MINUS_ONE))
        case Apply("sqrt", (a,)):
            return _power(linear(a), Number(Fraction(1, 2)))
        case Apply("^", (Apply("e"), b)):
            return linear(call("exp", b))
        case Apply("^", (a, b)):
            return _power(linear(a), tidy(b))
        case Apply("abs", (a,)):
            factor, inner = _factored(linear(a))
            return _atom(call("abs", inner)).scaled(factor)
        case Apply(head, args) if head in FUNCTIONS:
            return _atom(Apply(head, map(tidy, args)))
    return _atom(term)


def branches(atom: Term) -> tuple[Term, ...]:
    """The terms that an `abs`, `max` or `min` chooses from; none for any other."""
    match atom:
        case Apply("abs", (inner,)):
            return inner, -inner
        case Apply("max" | "min", args):
            return args
    return ()


def in_exponentials(atom: Term) -> Term | None:
    """The definition of a function, such as a hyperbolic one, if it is written in `exp`."""
    if isinstance(atom, Apply) and (function := FUNCTIONS.get(atom.head)) and function.definition:
        general = function.definition(*map(Symbol, function.parameters))
        return function.definition(*atom.args) if "exp" in heads(general) else None
    return None


def _atom(term: Term) -> Linear:
    return Linear(ZERO, {term: ONE}) if term.names else linear(term)


def _factored(form: Linear) -> tuple[Term, Term]:
    """A positive number and a term whose product is the form."""
    if form.constant != ZERO or len(form.parts) != 1:
        return ONE, form.term
    direction = Number(sign(form.lead))
    return times(direction, form.lead), times(direction, form.subject)


def _product(a: Linear, b: Linear) -> Linear:
    if not a.parts:
        return b.scaled(a.constant)
    if not b.parts:
        return a.scaled(b.constant)
    (first, x), (second, y) = _factored(a), _factored(b)
    return _atom(x**2 if x == y else x * y).scaled(times(first, second))


def _power(base: Linear, exponent: Term) -> Linear:
    if exponent.names:
        return _atom(base.term**exponent)
    if exponent in (ZERO, ONE):
        return base if exponent == ONE else Linear(ONE, {})
    factor, inner = _factored(base)
    return _atom(inner**exponent).scaled(fold(factor**exponent))
