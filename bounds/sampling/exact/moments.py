"""Expectations in closed form: of polynomials, exponentials and absolute values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from math import prod
from typing import TypeAlias

from flint import arb, fmpq

from bounds.language.calculus import derivative
from bounds.numerics.constants import Real, as_real, as_value, minus, over, real, sign
from bounds.numerics.rigorous import truth, value
from bounds.sampling.exact.linear import in_exponentials, linear
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.laws.base import Distribution
from bounds.sampling.laws.continuous import Normal
from bounds.terms import Apply, Number, Symbol, Term, call
from bounds.terms.errors import Undecided

Monomial: TypeAlias = frozenset[tuple[Term, Fraction]]  # Factors, each with its power.
Polynomial: TypeAlias = Mapping[Monomial, Real]

UNIT: Monomial = frozenset()
MOST_PRODUCTS = 5000  # Of monomials, in one multiplication.
HIGHEST_POWER = 200
HIGHEST_DERIVATIVE = 4


def expand(term: Term) -> Polynomial:
    form = linear(term)
    total: dict[Monomial, Real] = defaultdict(fmpq, {UNIT: real(form.constant)})
    for atom, factor in form.parts.items():
        scale = real(factor)
        for monomial, coefficient in _expand_atom(atom).items():
            total[monomial] += scale * coefficient
    return {monomial: c for monomial, c in total.items() if not c == 0}  # noqa: SIM201


def _expand_atom(atom: Term) -> Polynomial:
    match atom:
        case Apply("*", (a, b)):
            return _multiply(expand(a), expand(b))
        case Apply("^", (Apply("abs", (inner,)), Number(power))) if power % 2 == 0:
            return expand(inner**power)
        case Apply("^", (base, Number(power))):
            if power % 1 == 0 and 0 < power <= HIGHEST_POWER:
                return reduce(_multiply, [expand(base)] * int(power))
            return {frozenset([(base, power)]): fmpq(1)}
        case Apply("^", (base, exponent)) if not base.names and sign(base) > 0:
            return expand(call("exp", exponent * call("log", base)))
        case _ if (definition := in_exponentials(atom)) is not None:
            return expand(definition)
        case Apply("max" | "min" as head, (a, b)):
            gap = call("abs", a - b)
            return expand((a + b + gap if head == "max" else a + b - gap) / 2)
    return {frozenset([(atom, Fraction(1))]): fmpq(1)}


def _multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > MOST_PRODUCTS:
        raise Undecided("the polynomial is too long")
    product: dict[Monomial, Real] = defaultdict(fmpq)
    for first, a in left.items():
        for second, b in right.items():
            powers = dict(first)
            for factor, power in second:
                powers[factor] = powers.get(factor, Fraction(0)) + power
            product[frozenset(pair for pair in powers.items() if pair[1])] += a * b
    return product


def closed_form(term: Term, model: BlockModel) -> Real:
    """E(term). A value also shows that the expectation exists."""
    if model.is_dependent(term):
        raise Undecided("a maximum depends on its total")
    return sum((c * _monomial(factors, model) for factors, c in expand(term).items()), fmpq(0))


def _monomial(factors: Monomial, model: BlockModel) -> Real:
    powers: dict[str, Fraction] = defaultdict(Fraction)
    sizes: dict[str, Fraction] = defaultdict(Fraction)  # The powers of each absolute value.
    rates: dict[str, list[Real]] = defaultdict(lambda: [fmpq(0), fmpq(0)])  # Of x and of x^2.
    constant = fmpq(0)
    for factor, power in factors:
        match factor:
            case Apply("abs", (inner,)) if len(factors) == 1 and power == 1 and _is_offset(inner):
                return _deviation(inner, model)
            case Apply("abs", (inner,)) if len(factors) == 1 and power % 2 == 0:
                return closed_form(inner**power, model)
            case Symbol(name):
                powers[name] += power
            case Apply("abs", (inner,)) if len(inner.names) == 1 and not _is_offset(inner):
                sizes[min(inner.names)] += power
            case Apply("exp", (inner,)):
                for monomial, coefficient in expand(inner * power).items():
                    match list(monomial):
                        case []:
                            constant += coefficient
                        case [(Symbol(name), degree)] if degree in (1, 2):
                            rates[name][int(degree) - 1] += coefficient
                        case _:
                            raise Undecided(f"no closed form for {factor}")
            case _:
                raise Undecided(f"no closed form for {factor}")
    names = sorted({*powers, *sizes, *rates})
    parts = [_moment(model.laws[x], powers[x], sizes[x], *rates[x]) for x in names]
    return prod(parts, start=fmpq(1) if constant == 0 else arb(constant).exp())


def _is_offset(term: Term) -> bool:
    """Whether it is anything but a name or its negative."""
    form = linear(term)
    unit = form.is_plain and len(form.parts) == 1 and form.lead in (Number(1), Number(-1))
    return not (unit and form.constant == Number(0))


def _moment(law: Distribution, power: Fraction, size: Fraction, rate: Real, square: Real) -> Real:
    """E(X^power * |X|^size * exp(rate*X + square*X^2))."""
    natural = size == 0 and power % 1 == 0 and 0 <= power <= HIGHEST_POWER
    if rate == 0 and square == 0:
        if natural:
            return law.moment(int(power))
        if power % 2 == 0 or law.support.low >= 0:
            return law.absolute_moment(power + size)
    elif natural and square == 0 and power <= HIGHEST_DERIVATIVE:
        formula, condition = law.mgf(Symbol("t"))
        if truth(condition, {"t": as_value(rate)}):
            for _ in range(int(power)):
                formula = derivative(formula, "t")
            return as_real(value(formula, {"t": as_value(rate)}))
    elif natural and power == 0 and isinstance(law, Normal) and 2 * square < 1:
        precision = arb(1 - 2 * square)
        return (rate * rate / precision / 2).exp() / precision.sqrt()
    raise Undecided("no closed form for the moment")


def _deviation(inner: Term, model: BlockModel) -> Real:
    """E(abs(inner)), for a linear form."""
    form = linear(inner)
    law, shift, scale = model.law_of(form.subject)
    assert law is not None
    x = real(over(minus(form.root, shift), scale))
    return abs(real(form.lead)) * real(scale) * (2 * law.excess(x) + x - law.moment(1))
