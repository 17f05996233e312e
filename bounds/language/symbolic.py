"""Converts terms to and from SymPy, which suggests but never certifies."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from bounds.language.claims import Claim
from bounds.language.domains import is_function
from bounds.language.elaboration import definition_in
from bounds.language.parser import parse
from bounds.language.sorts import is_number
from bounds.language.sympy_forms import Expression, Predicate, random_variable
from bounds.numerics.evaluator import ARITHMETIC
from bounds.terms import (
    EULER,
    FALSE,
    INFINITY,
    PI,
    RELATIONS,
    TRUE,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    call,
    is_formula,
    substitute,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

_CONSTRUCTORS = {
    **ARITHMETIC, "^": operator.pow, "neg": operator.neg, "list": sympy.Tuple,
    "and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies,
    "pi": lambda: sympy.pi, "e": lambda: sympy.E, "inf": lambda: sympy.oo,
    "integer": lambda x: sympy.Contains(x, sympy.Integers, evaluate=False),
}  # fmt: skip
_HEADS = {
    **{f.sympy: head for head, f in FUNCTIONS.items() if isinstance(f.sympy, str)},
    "And": "and", "Or": "or", "Not": "not", "Tuple": "list",
}  # fmt: skip
_FOLDS = {fold.sympy: head for head, fold in BINDERS.items() if fold.sympy}
_AVERAGES = {"P": "Probability", "E": "Expectation", "Var": "Variance", "Cov": "Covariance"}
_CONSTANTS = {
    sympy.pi: PI, sympy.E: EULER, sympy.true: TRUE, sympy.false: FALSE,
    sympy.oo: INFINITY, -sympy.oo: -INFINITY,
}  # fmt: skip


def claim_to_sympy(claim: Claim) -> Expression:
    """`Implies(And(*given), show)`, in which each random name is a variable of `sympy.stats`."""
    from sympy.stats.rv import RandomSymbol

    known: dict[str, Expression] = {name: RandomSymbol(name) for name in claim.random_names}
    for name, law in claim.variables.items():
        with suppress(ValueError):  # SymPy refuses parameters that are out of range.
            known[name] = random_variable(name, law.head, *map(to_sympy, law.args))
    # Among SymPy's unordered givens a definition is an equation, so it must be of plain numbers.
    written_out = {
        name: x for name, x in claim.definitions.items() if not (claim.is_plain(x) and is_number(x))
    } | claim.defined_tables
    kept = (g for g in claim.given if not (d := definition_in(g)) or d[0].name not in written_out)
    *given, show = (to_sympy(substitute(x, written_out), known) for x in (*kept, claim.show))
    return sympy.Implies(sympy.And(*given), show) if given else show


def to_sympy(term: Term, symbols: Mapping[str, Expression] = {}) -> Expression:
    """Names that `symbols` lacks become real symbols, and heads that SymPy lacks, functions."""
    match term:
        case Number(value):
            return sympy.Rational(*value.as_integer_ratio())
        case Symbol(name) if name in symbols:
            return symbols[name]
        case Symbol(name, sort=Sort.VECTOR | Sort.MATRIX):
            return sympy.Symbol(name, commutative=False)
        case Symbol(name):
            return sympy.Symbol(name, real=True)
        case Binder():
            return _fold_to_sympy(term, symbols)
        case Apply("at" | "apply", (Symbol(name, sort=Sort.INT | Sort.REAL), *indices)):
            entry = sympy.IndexedBase(name, real=True)[[to_sympy(x, symbols) for x in indices]]
            return _stats().rv.RandomIndexedSymbol(entry) if name in symbols else entry
        case Apply(_, parts):
            return _applied(term, [to_sympy(part, symbols) for part in parts])
    raise TypeError(f"{term} has no SymPy form")


def _stats() -> Any:
    from sympy import stats  # It is slow to load.

    return stats


def _applied(term: Apply, args: list[Expression]) -> Expression:
    head = term.head
    if head in RELATIONS:
        return sympy.Rel(*args, "==" if head == "=" else head, evaluate=False)
    if is_function(term):
        twin = FUNCTIONS[head].sympy
        return getattr(sympy, twin)(*args) if isinstance(twin, str) else twin(sympy, *args)
    if head in _CONSTRUCTORS:
        return _CONSTRUCTORS[head](*args)
    if is_formula(term):
        return Predicate(head, *args)
    # SymPy would take the mean of anything that it does not know to be random for that thing.
    name = _AVERAGES.get("P" if head == "P|" else head)
    if name and all(arg.has(_stats().rv.RandomSymbol) for arg in args):
        return getattr(_stats(), name)(*args)
    return sympy.Function(head)(*args)


def _fold_to_sympy(binder: Binder, symbols: Mapping[str, Expression]) -> Expression:
    fold = BINDERS[binder.head]
    index, body = binder.opened(symbols)
    bound = sympy.Symbol(index.name, **{"integer" if fold.over_integers else "real": True})
    inside = to_sympy(body, {**symbols, index.name: bound})
    limits = [to_sympy(limit, symbols) for limit in binder.limits]
    if fold.sympy is None:
        args = (sympy.Lambda(bound, inside), *limits)
        return (
            Predicate(binder.head, *args)
            if fold.is_quantifier
            else sympy.Function(binder.head)(*args)
        )
    first, last = limits
    if fold.over_integers and not _runs_forward(first, last):
        last = sympy.Max(last, first - 1)
    return getattr(sympy, fold.sympy)(inside, (bound, first, last))


def _runs_forward(first: Expression, last: Expression) -> bool:
    """Over a backward range our sum is 0, and SymPy's is minus the terms between the ends."""
    return bool((last - first + 1).is_extended_nonnegative or sympy.Max(last, first - 1) == last)


def from_sympy(expression: Expression) -> Term:
    """The term as an author would lay it out: differences, fractions and roots."""
    kind, args = type(expression).__name__, expression.args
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
        return Apply("=" if expression.rel_op == "==" else expression.rel_op, map(from_sympy, args))
    if isinstance(expression, sympy.Contains) and args[1] == sympy.Integers:
        return call("integer", from_sympy(args[0]))
    if isinstance(expression, sympy.Indexed):
        table = Symbol(_name(expression.base).name, arity=len(args) - 1)
        return table(*map(from_sympy, args[1:]))
    if kind in ("RandomSymbol", "RandomIndexedSymbol", "Idx"):
        return from_sympy(args[0])
    if isinstance(expression, Predicate):
        return _own(str(args[0]), args[1:])
    if isinstance(expression, AppliedUndef):
        return _own(kind, args)
    if kind in _FOLDS and all(len(ends) == 3 for ends in expression.limits):
        return reduce(partial(_fold, _FOLDS[kind]), expression.limits, from_sympy(args[0]))
    if kind in _AVERAGES.values():
        return _average(next(h for h, name in _AVERAGES.items() if name == kind), expression)
    if kind in _HEADS:
        return Apply(_HEADS[kind], map(from_sympy, args))
    raise Unreadable(f"SymPy's {kind} is not in the claim language")


def _own(head: str, args: Sequence[Expression]) -> Term:
    if head in BINDERS and args and isinstance(args[0], sympy.Lambda):
        args = (args[0].expr, *args[0].variables, *args[1:])
    return Apply(head, map(from_sympy, args))


def _fold(head: str, body: Term, limits: Sequence[Expression]) -> Term:
    index, first, last = limits
    forward = call(head, body, *map(from_sympy, limits))
    if not BINDERS[head].over_integers or _runs_forward(first, last):
        return forward
    backward = call(head, body, *map(from_sympy, (index, last + 1, first - 1)))
    return forward - backward if BINDERS[head].join == "+" else forward / backward


def _average(head: str, expression: Expression) -> Term:
    """SymPy's last argument may be an event to condition on."""
    args = [from_sympy(arg) for arg in expression.args]
    if len(args) == (2 if head == "Cov" else 1):
        return Apply(head, args)
    if head == "P":
        return Apply("P|", args)
    if head == "E":
        return call("E", args[0] * call("indicator", args[1])) / call("P", args[1])
    raise Unreadable(f"write the conditional {_AVERAGES[head].lower()} with expectations")


def _name(symbol: Expression) -> Symbol:
    """As typed text would read it, so that `δ` is `delta`."""
    with suppress(Unreadable):
        if symbol.name.isidentifier() and isinstance(name := parse(symbol.name), Symbol):
            return name
    raise Unreadable(f"`{symbol.name}` cannot name a variable")


def _difference(expression: Expression) -> Term:
    first, *rest = sorted(expression.as_ordered_terms(), key=lambda t: t.could_extract_minus_sign())
    total = from_sympy(first)
    for part in rest:
        negative = part.could_extract_minus_sign()
        total = total - from_sympy(-part) if negative else total + from_sympy(part)
    return total


def _power(base: Expression, exponent: Expression) -> Term:
    if exponent == 1:
        return from_sympy(base)
    if exponent == sympy.S.Half:
        return call("sqrt", from_sympy(base))
    return from_sympy(base) ** from_sympy(exponent)


def _fraction(expression: Expression) -> Term:
    coefficient, rest = expression.as_coeff_Mul(rational=True)
    top: list[Term] = [Number(abs(coefficient.p))] if abs(coefficient.p) != 1 else []
    bottom: list[Term] = [Number(coefficient.q)] if coefficient.q != 1 else []
    for factor in rest.as_ordered_factors():
        base, exponent = factor.args if isinstance(factor, sympy.Pow) else (factor, sympy.S.One)
        if not base.is_commutative and exponent.is_Integer and exponent > 0 and base.is_Symbol:
            top += [from_sympy(base)] * int(exponent)  # A matrix has no powers.
        elif exponent.is_Number and exponent < 0:
            bottom.append(_power(base, -exponent))
        else:
            top.append(_power(base, exponent))
    top = top or [Number(1)]
    if coefficient < 0:
        top[0] = -top[0]
    product: Term = reduce(operator.mul, top)
    return product / reduce(operator.mul, bottom) if bottom else product
