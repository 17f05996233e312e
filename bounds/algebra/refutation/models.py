"""Points that z3 finds for the algebraic part of some formulas. They still need confirming."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import z3

from bounds.algebra.refutation.roots import roots
from bounds.algebra.refutation.space import Exact
from bounds.numerics.evaluator import ARITHMETIC
from bounds.numerics.floats import COMPARISONS
from bounds.numerics.rigorous import approximate
from bounds.numerics.simplify import folded
from bounds.terms import ZERO, Apply, Number, Symbol, Term, call
from bounds.terms.errors import Undecided, Undefined

Z3Term: TypeAlias = Any  # z3's `ExprRef`

HIGHEST_POWER = 12
_OPERATIONS = {
    **ARITHMETIC, **COMPARISONS, "neg": operator.neg, "not": z3.Not, "implies": z3.Implies,
    "abs": lambda x: z3.If(x < 0, -x, x),
    "min": lambda *xs: reduce(lambda a, b: z3.If(a < b, a, b), xs),
    "max": lambda *xs: reduce(lambda a, b: z3.If(a < b, b, a), xs),
}  # fmt: skip


class _ModelEncoder:
    """What is not algebraic becomes a free variable, or a close rational if it is a constant."""

    def __init__(self, integers: set[str]) -> None:
        self.context = z3.Context()  # Its own, so that earlier work cannot change the answer.
        self.integers = integers
        self.facts: list[Z3Term] = []
        self.known: dict[Term, Z3Term] = {}

    def __call__(self, term: Term) -> Z3Term:
        if term not in self.known:
            self.known[term] = self.encode(term)
        return self.known[term]

    def unknown(self, is_integer: bool = False) -> Z3Term:
        if is_integer:
            return z3.ToReal(z3.FreshInt(ctx=self.context))
        return z3.FreshReal(ctx=self.context)

    def encode(self, term: Term) -> Z3Term:
        match term:
            case Number(number):
                return z3.RealVal(str(number), self.context)
            case Symbol(name):
                return self.unknown(name in self.integers)
            case Apply("and" | "or" as head, parts):
                return (z3.And if head == "and" else z3.Or)(*map(self, parts), self.context)
            case Apply("integer", (Symbol(name),)) if name in self.integers:
                return z3.BoolVal(True, self.context)
            case Apply("integer", (inner,)):
                return self(call("floor", inner)) == self(inner)
            case Apply("floor", (inner,)):
                floor = self.unknown(is_integer=True)
                self.facts += [floor <= self(inner), self(inner) < floor + 1]
                return floor
            case Apply("ceil", (inner,)):
                return -self(call("floor", -inner))
            case Apply("sqrt", (inner,)):
                return self.power(self(inner), Fraction(1, 2))
            case Apply("^", (base, Number(k))) if (
                max(abs(k.numerator), k.denominator) <= HIGHEST_POWER
            ):
                return self.power(self(base), k)
            case Apply(head, args) if head in _OPERATIONS:
                if head == "/":
                    self.facts.append(self(args[1]) != 0)
                return _OPERATIONS[head](*map(self, args))
        if term.names:
            return self.unknown()
        return self(Number(Fraction(approximate(term))))

    def power(self, base: Z3Term, exponent: Fraction) -> Z3Term:
        if exponent.denominator > 1:
            root = self.unknown()
            self.facts += [root >= 0, math.prod([root] * exponent.denominator) == base]
            base = root
        product = math.prod([base] * abs(exponent.numerator), start=self(Number(1)))
        return product if exponent >= 0 else 1 / product


def model(formulas: Sequence[Term], names: Sequence[str], effort: float) -> Exact | None:
    integers = {name for name in names if call("integer", Symbol(name)) in formulas}
    encode = _ModelEncoder(integers)
    solver = z3.Solver(ctx=encode.context)
    solver.set(rlimit=int(400_000 * effort), timeout=int(4000 * effort))
    try:
        solver.add(*(encode(folded(formula)) for formula in formulas), *encode.facts)
    except (Undecided, Undefined, OverflowError, ValueError, z3.Z3Exception):
        return None
    if solver.check() != z3.sat:
        return None
    found = solver.model()
    return {name: _exact(found.eval(encode(Symbol(name)), model_completion=True)) for name in names}


def _exact(number: Z3Term) -> Term:
    """The number itself if it is rational or a surd, and else a rational close to it."""
    if not z3.is_algebraic_value(number):
        return Number(number.as_fraction())
    close, x = number.approx(40).as_fraction(), Symbol("x")
    terms = (c.as_fraction() * x**degree for degree, c in enumerate(number.poly()) if degree)
    polynomial = folded(sum(terms, Number(number.poly()[0].as_fraction())))
    for root in roots(polynomial, ZERO, "x"):
        try:
            if math.isclose(approximate(root), close):
                return root
        except Undefined:
            continue
    return Number(close)
