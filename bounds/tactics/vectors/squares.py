"""Completes squares: which vectors' squared lengths make up the goal, less the facts."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bounds.numerics.floats import Array
from bounds.numerics.ratios import as_ratio, as_sum, atoms_of
from bounds.numerics.simplify import folded
from bounds.tactics.vectors.combinations import (
    TINY,
    Monomial,
    Parameters,
    Row,
    is_size,
    lowest,
    solved,
)
from bounds.tactics.vectors.knowledge import Metric
from bounds.terms import ONE, ZERO, Symbol, Term

MOST_FACTS = 4  # In one combination.
MOST_TRIALS = 30_000


class Gram(NamedTuple):
    """Vectors, and their inner products in one metric, where those are among the unknowns."""

    metric: Metric
    vectors: Sequence[Term]
    entries: Mapping[tuple[int, int], Monomial]  # On and below the diagonal.


def completed(
    goal: Row, rows: Sequence[Row], grams: Sequence[Gram], known: Parameters
) -> Iterator[tuple[list[Row], list[tuple[Metric, Term]]]]:
    """Some facts, and the squares that are left. Each fact is taken so as to cancel one unknown."""
    if not grams:
        return
    unknowns, table = known.table([goal, *rows])
    trials = 0
    for count in range(min(len(rows), MOST_FACTS) + 1):
        for chosen in itertools.combinations(range(len(rows)), count):
            block = table[:, [k + 1 for k in chosen]]
            touched = np.flatnonzero(abs(block[0]).sum(axis=0))
            choices = list(itertools.islice(itertools.combinations(touched, count), 3000))
            if (trials := trials + len(choices) + 100) > MOST_TRIALS:
                return
            used = [rows[k] for k in chosen]
            cancelled = np.array(choices, dtype=int).reshape(len(choices), count)
            for target, facts in zip(table[:, 0], block, strict=True):
                if len(cancelled):
                    cancelled = _promising(target, facts, cancelled, used, unknowns, grams)
            for places in cancelled[:1]:
                weights = solved(goal, used, known, [unknowns[k] for k in places])
                left = known.exact(goal)
                for factor, row in zip(weights, used, strict=False):
                    for unknown, c in known.exact(row).items():
                        left[unknown] = lowest(left.get(unknown, ZERO) - factor * c)
                yield used, [(x.metric, v) for x in grams for v in _squares(x, left, known)]


def _promising(
    target: Array,
    facts: Array,
    cancelled: Array,
    rows: Sequence[Row],
    unknowns: Sequence[Monomial],
    grams: Sequence[Gram],
) -> Array:
    """The choices of unknowns to cancel that leave something nonnegative, at one sample."""
    systems = facts.T[cancelled]
    is_regular = abs(np.linalg.det(systems)) > TINY**2
    cancelled, systems = cancelled[is_regular], systems[is_regular]
    weights = np.linalg.solve(systems, target[cancelled][..., None])[..., 0]
    left = (target - weights @ facts) / (abs(target).max() + TINY)
    is_good = ((weights > TINY) | np.array([row.relation == "=" for row in rows], bool)).all(axis=1)
    for gram in grams:
        matrix = np.zeros((len(left), len(gram.vectors), len(gram.vectors)))
        for (i, j), unknown in gram.entries.items():
            if unknown in unknowns:
                place = unknowns.index(unknown)
                matrix[:, i, j] = left[:, place] / (1 if i == j else 2)
                left[:, place] = 0
        is_good &= np.linalg.eigvalsh(matrix)[:, 0] > -TINY
    is_signed = np.array([all(map(is_size, unknown)) for unknown in unknowns])
    is_good &= (np.where(is_signed, -left, abs(left)) < TINY).all(axis=1)
    return cancelled[is_good]


def _squares(gram: Gram, form: dict[Monomial, Term], known: Parameters) -> Iterator[Term]:
    """Lagrange's reduction, with the pivots that divide least."""
    rest = list(range(len(gram.vectors)))
    matrix = dict.fromkeys(itertools.product(rest, rest), ZERO)
    for (i, j), unknown in gram.entries.items():
        matrix[i, j] = matrix[j, i] = lowest(form.get(unknown, ZERO) / (1 if i == j else 2))
    while rest := [i for i in rest if abs(known.values(matrix[i, i])).max() > TINY]:
        ratios = {i: {j: lowest(matrix[i, j] / matrix[i, i]) for j in rest} for i in rest}
        pivot = min(rest, key=lambda i: sum(len(str(x)) for x in ratios[i].values()))
        weights = [(x, gram.vectors[j]) for j, x in ratios[pivot].items() if x != ZERO]
        terms = [vector if x == ONE else x * vector for x, vector in weights]
        yield sum(terms[1:], terms[0])
        rest.remove(pivot)
        for i, j in itertools.product(rest, rest):
            if matrix[i, pivot] != ZERO:
                matrix[i, j] = lowest(matrix[i, j] - matrix[i, pivot] * ratios[pivot][j])


def factors(row: Row, gram: Gram, known: Parameters) -> Iterator[Term]:
    """The vectors u and v, if the row's quadratic part is `dot(u, v)`.

    Where the row is tight, one of them is 0, and so a proof may need its square.
    """
    names = [Symbol(f"?{k}") for k in range(len(gram.vectors))]
    form = known.exact(row)
    terms = [form[x] * names[i] * names[j] for (i, j), x in gram.entries.items() if x in form]
    if len(terms) < 2:
        return
    quadratic = sum(terms[1:], terms[0])
    atoms = list(dict.fromkeys([*names, *atoms_of(quadratic)]))
    for factor, _ in as_ratio(quadratic, atoms)[0].factor()[1]:
        if {sum(powers[: len(names)]) for powers in factor.monoms()} == {1}:
            slopes = [factor.derivative(k) for k in range(len(names))]
            parts = [
                as_sum(c.terms(), atoms) * v for c, v in zip(slopes, gram.vectors, strict=True) if c
            ]
            yield folded(sum(parts[1:], parts[0]))
