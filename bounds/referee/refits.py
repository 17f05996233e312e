"""The neighbours of an identity with two slips. Models give the coefficients that would mend it."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from bounds.numerics.floats import Array
from bounds.referee.arrangements import added, factors, multiplied, summands
from bounds.referee.edits import neighbours
from bounds.referee.matching import sort_or_none
from bounds.terms import ZERO, Apply, Number, Sort, Term, children, equal

MOST_SUMMANDS, MOST_VARIANTS = 8, 12  # The variants are of each summand.
FEWEST_MODELS = 30
_COEFFICIENTS = [Fraction(k, 4) for k in (1, 2, 4, 8, 16)]


class Refit(NamedTuple):
    changes: list[tuple[Term, Term]]  # Two summands, each with what takes its place.
    whole: Term


def refits(link: Apply, values_of: Callable[[Sequence[Term]], Array]) -> Iterator[Refit]:
    """Two summands get new coefficients, and one of them may have another edit too."""
    left, right = map(summands, link.args)
    terms = [added([x]) for x in (*left, *right)]
    cores = [*map(_without_coefficient, terms)]
    is_copied = not {*cores[: len(left)]}.isdisjoint(cores[len(left) :])
    if is_copied or not 3 <= len(terms) <= MOST_SUMMANDS or sort_or_none(terms[0]) is not Sort.REAL:
        return
    options = [*enumerate(cores)]
    options += [(at, x) for at, core in enumerate(cores) for x in _variants(core) if x not in cores]
    values = values_of([*terms, *(x for _, x in options)])
    values = values[:, np.isfinite(values[: len(terms)]).all(axis=0)]
    signs = np.array([1] * len(left) + [-1] * len(right))
    old, new = signs[:, None] * values[: len(terms)], values[len(terms) :]
    for row, (first, edited) in enumerate(options) if values.shape[1] >= FEWEST_MODELS else ():
        for second in (at for at in range(len(terms)) if at != first):
            columns = np.array([signs[first] * new[row], signs[second] * new[second]])
            if pair := _fit(columns, old[first] + old[second] - old.sum(axis=0), abs(old).sum(0)):
                mended = [*terms]
                mended[first], mended[second] = map(_times, pair, (edited, cores[second]))
                sides = mended[: len(left)], mended[len(left) :]
                whole = equal(*(added([y for x in side for y in summands(x)]) for side in sides))
                yield Refit([x for x in zip(terms, mended, strict=True) if x[0] != x[1]], whole)


def _without_coefficient(term: Term) -> Term:
    return multiplied([(power, x) for power, x in factors(term) if x.names])


def _variants(core: Term) -> Iterator[Term]:
    edited = (children(edit.whole)[0] for edit in neighbours(equal(core, ZERO)))
    return islice((x for x in edited if x.names == core.names), MOST_VARIANTS)


def _fit(columns: Array, target: Array, scale: Array) -> list[Fraction] | None:
    """The plain coefficients with which the columns add up to the target in every model."""
    columns, target = columns / (scale + 1e-9), target / (scale + 1e-9)
    if not np.isfinite(columns).all():
        return None
    found, _, rank, _ = np.linalg.lstsq(columns.T, target, rcond=1e-6)
    plain = [Fraction(round(4 * x), 4) for x in found]
    is_exact = abs(np.array(plain, float) @ columns - target).max() < 1e-6
    return plain if rank == 2 and is_exact and {*map(abs, plain)} <= {*_COEFFICIENTS} else None


def _times(coefficient: Fraction, core: Term) -> Term:
    scaled = core if abs(coefficient) == 1 else Number(abs(coefficient)) * core
    return scaled if coefficient > 0 else -scaled
