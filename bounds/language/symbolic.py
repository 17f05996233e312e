"""Converts terms to and from SymPy, which suggests but never certifies."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from bounds.language.parser import parse
from bounds.numerics.evaluator import ARITHMETIC
from bounds.terms import (
    EULER,
    FALSE,
    PI,
    RELATIONS,
    TRUE,
    Apply,
    Number,
    Symbol,
    Term,
    call,
)
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

_CONSTRUCTORS = {
    **ARITHMETIC, "^": operator.pow, "neg": operator.neg, "list": sympy.Tuple,
    "and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies,
    "pi": lambda: sympy.pi, "e": lambda: sympy.E,
    "~": sympy.Function("Distributed"),
    "integer": lambda x: sympy.Contains(x, sympy.Integers, evaluate=False),
}  # fmt: skip
_HEADS = {
    **{f.sympy: head for head, f in FUNCTIONS.items() if isinstance(f.sympy, str)},
    "And": "and", "Or": "or", "Not": "not", "Tuple": "list",
}  # fmt: skip
_CONSTANTS = {sympy.pi: PI, sympy.E: EULER, sympy.true: TRUE, sympy.false: FALSE}


def to_sympy(term: Term, symbols: Mapping[str, Any] = {}) -> Any:
    """Names that `symbols` lacks become real symbols; `P`, `E` and laws, undefined functions."""
    match term:
        case Number(value):
            return sympy.Rational(*value.as_integer_ratio())
        case Symbol(name):
            return symbols[name] if name in symbols else sympy.Symbol(name, real=True)
        case Apply("sum", (body, Symbol(name), low, high)):
            index = sympy.Symbol(name, integer=True)
            first, last = to_sympy(low, symbols), to_sympy(high, symbols)
            # Over a backward range our sum is 0, and SymPy's is minus the terms between the ends.
            last = last if _runs_forward(first, last) else sympy.Max(last, first - 1)
            return sympy.Sum(to_sympy(body, {**symbols, name: index}), (index, first, last))
        case Apply(head, parts):
            args = [to_sympy(part, symbols) for part in parts]
            if head in RELATIONS:
                return sympy.Rel(*args, "==" if head == "=" else head, evaluate=False)
            if head in FUNCTIONS:
                twin = FUNCTIONS[head].sympy
                return getattr(sympy, twin)(*args) if isinstance(twin, str) else twin(sympy, *args)
            if head in _CONSTRUCTORS:
                return _CONSTRUCTORS[head](*args)
            return sympy.Function(head)(*args)
    raise TypeError(f"{term} has no SymPy form")


def _runs_forward(first: Any, last: Any) -> bool:
    return bool((last - first + 1).is_nonnegative or sympy.Max(last, first - 1) == last)


def from_sympy(expression: Any) -> Term:
    """The term as an author would lay it out: differences, fractions and roots."""
    kind = type(expression).__name__
    if expression in _CONSTANTS:
        return _CONSTANTS[expression]
    if isinstance(expression, sympy.Symbol):
        return _name(expression)
    if isinstance(expression, sympy.Float):
        return Number(Fraction(str(expression)))
    if isinstance(expression, sympy.Rational):
        return Number(Fraction(expression.p, expression.q))
    if isinstance(expression, sympy.Add):
        return _difference(expression)
    if isinstance(expression, sympy.Mul | sympy.Pow):
        return _fraction(expression)
    if isinstance(expression, sympy.Rel):
        head = "=" if expression.rel_op == "==" else expression.rel_op
        return Apply(head, map(from_sympy, expression.args))
    if isinstance(expression, sympy.Contains) and expression.args[1] == sympy.Integers:
        return call("integer", from_sympy(expression.args[0]))
    if isinstance(expression, sympy.Sum) and all(len(ends) == 3 for ends in expression.limits):
        total = from_sympy(expression.function)
        for index, first, last in expression.limits:
            forward = call("sum", total, *map(from_sympy, (index, first, last)))
            backward = call("sum", total, *map(from_sympy, (index, last + 1, first - 1)))
            total = forward if _runs_forward(first, last) else forward - backward
        return total
    if isinstance(expression, AppliedUndef):
        return Apply("~" if kind == "Distributed" else kind, map(from_sympy, expression.args))
    if kind in _HEADS:
        return Apply(_HEADS[kind], map(from_sympy, expression.args))
    raise Unreadable(f"SymPy's {kind} is not in the claim language")


def _name(symbol: Any) -> Symbol:
    """As typed text would read it, so that `δ` is `delta`."""
    with suppress(Unreadable):
        if symbol.name.isidentifier() and isinstance(name := parse(symbol.name), Symbol):
            return name
    raise Unreadable(f"`{symbol.name}` cannot name a variable")


def _difference(expression: Any) -> Term:
    first, *rest = sorted(expression.as_ordered_terms(), key=lambda t: t.could_extract_minus_sign())
    total = from_sympy(first)
    for part in rest:
        negative = part.could_extract_minus_sign()
        total = total - from_sympy(-part) if negative else total + from_sympy(part)
    return total


def _power(base: Any, exponent: Any) -> Term:
    if exponent == 1:
        return from_sympy(base)
    if exponent == sympy.S.Half:
        return call("sqrt", from_sympy(base))
    return from_sympy(base) ** from_sympy(exponent)


def _fraction(expression: Any) -> Term:
    coefficient, rest = expression.as_coeff_Mul(rational=True)
    top: list[Term] = [Number(abs(coefficient.p))] if abs(coefficient.p) != 1 else []
    bottom: list[Term] = [Number(coefficient.q)] if coefficient.q != 1 else []
    for factor in rest.as_ordered_factors():
        base, exponent = factor.args if isinstance(factor, sympy.Pow) else (factor, sympy.S.One)
        if exponent.is_Number and exponent < 0:
            bottom.append(_power(base, -exponent))
        else:
            top.append(_power(base, exponent))
    top = top or [Number(1)]
    if coefficient < 0:
        top[0] = -top[0]
    product: Term = reduce(operator.mul, top)
    return product / reduce(operator.mul, bottom) if bottom else product
