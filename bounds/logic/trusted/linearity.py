"""The axiom `linear` as a normal form: each `E` goes through sums and past what is fixed."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from bounds.logic.trusted.kernel import Theorem, _theorem
from bounds.logic.trusted.ring import Factors, expansion, normal, rank, written
from bounds.logic.trusted.syntax import E, implies, is_fixed, sort_of
from bounds.terms import ZERO, Apply, Binder, Term, cached, heads, is_infinite


def linearize(formula: Term) -> Theorem:
    """The formula and its linear form imply each other."""
    sort_of(formula)
    result = linear_form(formula)
    return _theorem(implies(formula, result) & implies(result, formula), axiom="linear")


def linear_form(term: Term) -> Term:
    return normal(_distributed(term))


@cached
def _distributed(term: Term) -> Term:
    if not isinstance(term, Apply) or "E" not in heads(term) or term.head == "~":
        return term
    term = term.rebuilt(map(_distributed, term.args))
    return _mean(term.args[0]) if term.head == "E" else term


def _mean(variable: Term) -> Term:
    total = ZERO
    for factors, c in expansion(variable).items():
        fixed = frozenset(factor for factor in factors if is_fixed(factor[0]))
        total += written({fixed: c}) * _mean_of_product(factors - fixed)
    return total


def _mean_of_product(factors: Factors) -> Term:
    product = written({factors: Fraction(1)})
    if not factors:
        return product
    if (total := first_sum(factors)) is None:
        return E(product)
    inside = taken_inside(factors, total)
    return inside.over(_mean(inside.body))


def first_sum(factors: Factors) -> Binder | None:
    """A factor that is a sum of a fixed and finite number of terms."""
    sums = [
        atom
        for atom, _ in factors
        if isinstance(atom, Binder) and atom.head == "sum"
        if all(is_fixed(end) and not is_infinite(end) for end in atom.limits)
    ]
    return min(sums, key=rank, default=None)


def taken_inside(factors: Factors, total: Binder) -> Binder:
    """The product as one sum, with the other factors inside this one."""
    others = frozenset((Counter(dict(factors)) - Counter([total])).items())
    rest = written({others: Fraction(1)})
    index, body = total.opened(rest.names)
    return Binder("sum", (rest * body, index, *total.limits))
