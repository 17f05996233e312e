"""Writes the prover's polynomials and facts back as terms and formulas."""

from __future__ import annotations

from functools import reduce
from operator import add, mul

from bounds.algebra.trusted.normal import HALF, divide, rewrite
from bounds.algebra.trusted.polynomials import (
    ABSURD,
    BINDING,
    CONVERGENCE,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Fact,
    Monomial,
    Poly,
    Rational,
    exponent_of,
    variable,
)
from bounds.terms import EULER, FALSE, INFINITY, Apply, Number, Symbol, Term, call, children, fresh


def atom_term(atom: Atom) -> Term:
    if atom.head in BINDING:
        index = fresh("x" if atom.head.startswith("integra") else "k", atom.names).name
        poly = rewrite(atom.args[0], {atom.label: variable(index)})
        body = _event(poly) if atom.head == "exists" else to_term(poly)
        low, high, *_ = *map(to_term, atom.operands), INFINITY
        head = {"series": "sum", "summable": "sum", "integrable": "integral"}.get(atom.head)
        binder = call(head or atom.head, body, Symbol(index), low, high)
        if atom.head in CONVERGENCE.values():
            return call("indicator", call("converges", binder))
        return call("indicator", binder) if atom.head == "exists" else binder
    if atom.head == "indicator":
        return call("indicator", to_formula(atom.args[0] > 0))
    if atom.head == "name":
        return Symbol(atom.label)
    return to_term(atom.poly) if atom.head == "base" else Apply(atom.head, map(to_term, atom.args))


def _event(truth: Poly) -> Term:
    """The formula of which it is the indicator."""
    for sign, atom in ((1, truth.as_atom), (-1, (1 - truth).as_atom)):
        if atom.head == "indicator":
            return to_formula(atom.args[0] > 0 if sign > 0 else atom.args[0] <= 0)
    return to_formula(truth > 0)


def _power_term(atom: Atom, e: Exponent) -> Term:
    base = atom_term(atom)
    return base if e == 1 else call("sqrt", base) if e == HALF else base**e


def _exponential_terms(exponent: Poly) -> list[Term]:
    """`exp(n*log(x))` is shown as `x^n`, if `x` has just that one exponent."""
    powers = []
    for atom in exponent.atoms:
        parts = [part for part in exponent.parts if (atom, 1) in part.items[0][0]]
        if atom.head == "log" and len(parts) == 1:
            powers.append(to_term(atom.args[0]) ** to_term(divide(parts[0], atom.poly)))
            exponent -= parts[0]
    rest = EULER if exponent == ONE else call("exp", to_term(exponent))
    return powers if exponent == ZERO else [*powers, rest]


def _monomial_term(monomial: Monomial, c: Rational) -> Term:
    plain = [(atom, e) for atom, e in monomial if atom.head != "exp"]
    above = [Number(int(c.p))] * (c.p != 1) + [_power_term(a, e) for a, e in plain if e > 0]
    below = [Number(int(c.q))] * (c.q != 1) + [_power_term(a, -e) for a, e in plain if e < 0]
    above += _exponential_terms(exponent_of(monomial))
    top: Term = reduce(mul, above) if above else Number(1)
    return top / reduce(mul, below) if below else top


def to_term(poly: Poly) -> Term:
    plus = [_monomial_term(monomial, c) for monomial, c in poly.items if c > 0]
    minus = [_monomial_term(monomial, -c) for monomial, c in poly.items if c < 0]
    result: Term = reduce(add, plus) if plus else -minus.pop(0) if minus else Number(0)
    for term in minus:
        result -= term
    return result


def to_formula(fact: Fact) -> Term:
    poly, relation = fact
    for truth, atom in ((True, poly.as_atom), (False, (-poly).as_atom)):
        if atom.head == "exists" and relation == (">" if truth else ">="):
            [event] = children(atom_term(atom))
            return event if truth else ~event
    if fact.is_integrality:
        is_integer = call("integer", to_term(poly))
        return is_integer if relation == "integer" else ~is_integer
    larger = Poly({monomial: c for monomial, c in poly.terms.items() if c > 0})
    left, right = to_term(larger), to_term(larger - poly)
    if larger.is_number and fact.is_inequality:
        return FALSE if fact == ABSURD else call(relation.replace(">", "<"), right, left)
    return call(relation, left, right)
