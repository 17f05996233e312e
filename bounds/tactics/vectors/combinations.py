"""An inequality as a sum of known ones, each times a multiplier that depends on the parameters.

Floats at one choice of the parameters pick the facts. Their multipliers are then found exactly.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from bounds.logic.trusted.solvers import Abstraction
from bounds.logic.trusted.syntax import sort_of
from bounds.logic.trusted.words import DIMENSION, NORMS, Form, Product, term_order, written
from bounds.numerics.floats import Array, array
from bounds.numerics.ratios import as_ratio, as_sum, atoms_of
from bounds.numerics.simplify import folded
from bounds.tactics.vectors.knowledge import Reasoned, values_in
from bounds.terms import ONE, ZERO, Apply, Sort, Symbol, Term, cached, children, is_a

DRAWS, SAMPLES = 300, 12
MOST_ROWS = 400
TINY = 1e-9

Monomial: TypeAlias = tuple[Term, ...]  # Sorted, with repeats.


class Row(NamedTuple):
    """`factors` times `form` is `> >= =` zero, by `source`. With none it is plain algebra."""

    form: Form
    relation: str
    source: Reasoned | None = None
    factors: Monomial = ()

    @property
    def products(self) -> dict[Monomial, Fraction]:
        return {_sorted(p.numbers + self.factors): c for p, c in self.form.items()}


def _sorted(atoms: Sequence[Term]) -> Monomial:
    return tuple(sorted(atoms, key=term_order))


@cached
def is_geometric(atom: Term) -> bool:
    """Whether it depends on vectors or matrices by more than their dimension."""
    return any(
        sort_of(x) in (Sort.VECTOR, Sort.MATRIX) and x not in children(DIMENSION)
        for x in values_in(atom)
    ) or (is_a(atom, "sum") and bool(values_in(atom)))


def lowest(term: Term) -> Term:
    """A ratio of polynomials in lowest terms."""
    if not (atoms := atoms_of(term)):
        return folded(term)
    top, bottom = as_ratio(term, atoms)
    scale = bottom.leading_coefficient()
    top, bottom = (as_sum((x / scale).terms(), atoms) for x in (top, bottom))
    return top if bottom == ONE else top / bottom


class Parameters:
    """The numbers that multipliers may depend on, at points that meet what is known of them."""

    def __init__(self, rows: Sequence[Row], facts: Sequence[Term]) -> None:
        self.names: set[str] = set()
        monomials = [monomial for row in rows for monomial in row.products]
        for monomial in monomials:
            plain = [atom for atom in monomial if not is_geometric(atom)]
            for atom in plain:
                is_name = isinstance(atom, Symbol) or is_a(atom, "at", "apply", "sum")
                if len(plain) < len(monomial) or not is_name or plain.count(atom) > 1:
                    self.names |= _own_names(atom)
        atoms = [x for monomial in monomials for x in monomial if self.holds(x)]
        self.facts = [formula for formula in facts if self.holds(formula)]
        self._plain = Abstraction()
        formulas = [self._plain(formula) for formula in self.facts]
        for atom in atoms:
            self._plain(atom)
        self._columns = _points(self._plain, formulas)
        self._values: dict[Term, Array] = {}

    def holds(self, term: Term) -> bool:
        return not is_geometric(term) and _own_names(term) <= self.names

    def values(self, term: Term) -> Array:
        if term not in self._values:
            self._values[term] = array(self._plain(term), self._columns) * np.ones(SAMPLES)
        return self._values[term]

    def coefficients(self, row: Row) -> dict[Monomial, dict[Product, Fraction]]:
        """What multiplies each product of unknowns."""
        found: dict[Monomial, dict[Product, Fraction]] = {}
        for monomial, c in row.products.items():
            unknown = tuple(atom for atom in monomial if not self.holds(atom))
            found.setdefault(unknown, {})[Product(tuple(filter(self.holds, monomial)))] = c
        return found

    def table(self, rows: Sequence[Row]) -> tuple[list[Monomial], Array]:
        """The products of unknowns, and their coefficients by sample, row and product."""
        split = [self.coefficients(row) for row in rows]
        places = {x: k for k, x in enumerate(dict.fromkeys(x for row in split for x in row))}
        table = np.zeros((SAMPLES, len(rows), len(places)))
        for number, row in enumerate(split):
            for unknown, form in row.items():
                for product, c in form.items():
                    value = np.prod([self.values(x) for x in product.numbers], axis=0)
                    table[:, number, places[unknown]] += float(c) * value
        return list(places), np.nan_to_num(table, posinf=0, neginf=0)

    def exact(self, row: Row) -> dict[Monomial, Term]:
        return {x: written(form, Sort.REAL) for x, form in self.coefficients(row).items()}


@cached
def _own_names(term: Term) -> frozenset[str]:
    """Its names, but for indices."""
    if is_a(term, "at", "apply"):
        return children(term)[0].names
    if isinstance(term, Apply) and term.head != "sum":
        return frozenset[str]().union(*map(_own_names, term.args))
    return term.names


def _points(plain: Abstraction, formulas: Sequence[Term]) -> dict[str, Array]:
    """Those that meet the most formulas, positive ones first."""
    generator = np.random.default_rng(0)
    columns = {}
    for term, name in plain.names.items():
        draws = np.exp(generator.normal(0, 1, DRAWS))
        draws[DRAWS // 2 :] *= generator.choice([-1, 1], DRAWS - DRAWS // 2)
        columns[name.name] = np.ceil(3 * draws) if sort_of(term) == Sort.INT else draws
    met = np.zeros(DRAWS)
    for formula in formulas:
        match formula:
            case Apply("=", (Symbol(defined), value)) | Apply("=", (value, Symbol(defined))):
                columns[defined] = array(value, columns) * np.ones(DRAWS)
    for formula in formulas:
        met += array(formula, columns)
    best = np.argsort(-met, kind="stable")[:SAMPLES]
    best = np.where(met[best] == met[best[0]], best, best[0])
    return {name: draws[best] for name, draws in columns.items()}


def is_size(atom: Term) -> bool:
    return is_a(atom, *NORMS, "abs")


def with_products(rows: Sequence[Row], wanted: Sequence[Row], known: Parameters) -> list[Row]:
    """The rows, and their multiples by norms wherever those match a product that is in sight."""
    found = list(rows)
    leading = [(row, x) for row in rows for x in known.coefficients(row) if 0 < len(x) < 3]
    pending = [x for row in (*wanted, *rows) for x in known.coefficients(row) if len(x) > 1]
    pending = list(dict.fromkeys(pending))
    made: set[tuple[int, Monomial]] = set()
    for monomial in pending:
        whole = Counter(monomial)
        for row, divisor in leading:
            if len(divisor) >= len(monomial) or not Counter(divisor) <= whole:
                continue
            factors = _sorted([*(whole - Counter(divisor)).elements()])
            if (id(row), factors) in made or not all(map(is_size, factors)):
                continue
            made.add((id(row), factors))
            found.append(row._replace(factors=factors))
            more = known.coefficients(found[-1])
            pending += [x for x in more if 1 < len(x) <= len(monomial) and x not in pending]
        if len(found) > MOST_ROWS:
            break
    return found


def _nonnegative_solution(matrix: Array, target: Array) -> Array | None:
    """Lawson and Hanson's least squares, if it fits exactly. SciPy is too slow to load."""
    weights, chosen = np.zeros(matrix.shape[1]), np.zeros(matrix.shape[1], dtype=bool)
    for _ in range(3 * len(target) + 10):
        residual = target - matrix @ weights
        if np.linalg.norm(residual) < TINY:
            return weights
        gains = np.where(chosen, 0, matrix.T @ residual)
        if gains.max() < TINY**1.5:
            return None
        chosen[gains.argmax()] = True
        while chosen.any():
            fit = np.zeros_like(weights)
            fit[chosen] = np.linalg.lstsq(matrix[:, chosen], target, rcond=None)[0]
            if not (blocked := chosen & (fit <= 0)).any():
                weights = fit
                break
            gaps = np.maximum((weights - fit)[blocked], TINY**2)
            weights += (weights[blocked] / gaps).min() * (fit - weights)
            chosen &= weights > TINY**1.5
    return None


def solved(
    goal: Row, rows: Sequence[Row], known: Parameters, unknowns: Sequence[Monomial]
) -> list[Term]:
    """The multipliers with which the rows match the goal at these unknowns, by elimination."""
    exact = [known.exact(row) for row in (*rows, goal)]
    system = [[row.get(unknown, ZERO) for row in exact] for unknown in unknowns]
    pivots: list[list[Term]] = []
    for k in range(len(rows)):
        usable = [line for line in system if abs(known.values(line[k])[0]) > TINY]
        if not usable:
            return []
        line = min(usable, key=lambda line: sum(x != ZERO for x in line))
        system.remove(line)
        pivot = [x if x == ZERO else lowest(x / line[k]) for x in line]
        for other in (*system, *pivots):
            if (factor := other[k]) != ZERO:
                other[:] = [
                    x if y == ZERO else lowest(x - factor * y)
                    for x, y in zip(other, pivot, strict=True)
                ]
        pivots.append(pivot)
    return [pivot[-1] for pivot in pivots]


def combinations(
    goal: Row, rows: Sequence[Row], known: Parameters
) -> Iterator[list[tuple[Term, Row]]]:
    """Multipliers that give the goal, and have the right signs at every sample."""
    sizes = {x for row in (goal, *rows) for x in known.coefficients(row) if all(map(is_size, x))}
    unit = {Product(): Fraction(1)}
    rows = [*rows, *(Row(unit, ">", None, x) for x in sorted({(), *sizes}, key=str))]
    unknowns, table = known.table([goal, *rows])
    signed = [(k, 1) for k in range(len(rows))]
    signed += [(k, -1) for k, row in enumerate(rows) if row.relation == "="]
    places, signs = np.array(signed).T
    tried: set[tuple[int, ...]] = set()
    for sample in table[:3]:
        target, matrix = sample[0], sample[1:][places].T * signs
        lengths = np.maximum(np.linalg.norm(matrix, axis=0), TINY)
        weights = _nonnegative_solution(matrix / lengths, target / (np.linalg.norm(target) + TINY))
        if weights is None:
            return
        support = tuple(int(k) for k in places[weights > TINY])
        if support not in tried:
            tried.add(support)
            used = [rows[k] for k in support]
            found = list(zip(solved(goal, used, known, unknowns), used, strict=False))
            if found and all(
                row.relation == "=" or (known.values(factor) > -TINY).all() for factor, row in found
            ):
                yield found
