"""The operator norm of a matrix of rationals."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from flint import arb, fmpq, fmpq_mat

from bounds.vocabulary.functions import Ball


def squared_norm(rows: Sequence[Sequence[Fraction]]) -> Fraction | Ball:
    """Of the operator norm. It is exact if it is rational and the precision suffices to tell."""
    matrix = fmpq_mat([[fmpq(*x.as_integer_ratio()) for x in row] for row in rows])
    _, factors = (matrix.transpose() * matrix).charpoly().factor()
    rational = [-f[0] / f[1] for f, _ in factors if f.degree() == 1]
    others = [root.real for f, _ in factors if f.degree() > 1 for root, _ in f.complex_roots()]
    if rational and all(root < max(rational) for root in others):
        return Fraction(int(max(rational).p), int(max(rational).q))
    return reduce(arb.max, [*others, *map(arb, rational)])
