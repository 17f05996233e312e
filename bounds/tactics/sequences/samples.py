"""Floats at which some facts hold. They spare the solvers false goals, and prove nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from bounds.language.sorts import is_number, sort_of
from bounds.logic.trusted.ring import expansion
from bounds.logic.trusted.solvers import is_closed_form
from bounds.numerics.evaluator import ARITHMETIC
from bounds.numerics.floats import Array, nearest_float
from bounds.tactics.sequences.polynomials import (
    coefficient,
    excess,
    factors_of,
    is_integer,
    is_unknown,
    unknowns,
)
from bounds.terms import ENTRIES, Apply, Number, Sort, Term, cached
from bounds.vocabulary.functions import FUNCTIONS

DRAWS, SWEEPS = 400, 8
ROUNDING = 1e-9
MARGIN = 1e-6  # A formula is taken to fail only by more than this.
FEWEST = 12  # Points, below which a guess is not worth trying.


@cached
def _movable(term: Term) -> list[tuple[Term, Term, Term]]:
    """The unknowns in which it is affine, each with its slope and the rest."""
    atoms = filter(is_unknown, factors_of(expansion(term)))
    return [(atom, *line) for atom in atoms if (line := coefficient(term, atom))]


class Samples:
    """Each unknown is drawn freely, and then moved until the facts hold."""

    def __init__(self, facts: Sequence[Term]) -> None:
        self._random = np.random.default_rng(0)
        self._columns: dict[Term, Array] = {}
        self._values: dict[Term, Array] = {}
        with np.errstate(all="ignore"):
            pending = [self._unmet(fact) for fact in facts]
            for _ in range(SWEEPS):
                if np.count_nonzero(~np.any(pending, axis=0)) > DRAWS // 2:
                    break
                for fact in facts:
                    self._repair(fact)
                pending = [self._unmet(fact) for fact in facts]
            self.valid: Array = ~np.any([*pending, *self._clashes()], axis=0)

    def refute(self, formula: Term) -> bool:
        with np.errstate(all="ignore"):
            return bool(np.any(self.valid & (self._margin(formula) < -MARGIN)))

    def support(self, formula: Term) -> bool:
        with np.errstate(all="ignore"):
            holding = self.valid & (self._margin(formula) >= -MARGIN)
        return np.count_nonzero(holding) >= FEWEST and not self.refute(formula)

    def of(self, term: Term) -> Array:
        """Its values at the points that meet the facts."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._value(term), DRAWS)[self.valid]

    def _unmet(self, fact: Term) -> Array:
        return ~np.broadcast_to(self._margin(fact) >= -ROUNDING, DRAWS)

    def _clashes(self) -> list[Array]:
        """Where a table has two values at one place."""
        found = [np.zeros(DRAWS, bool)]
        read = [x for x in self._columns if isinstance(x, Apply) and x.head in ENTRIES]
        for x, y in combinations(read, 2):
            pairs = [(a, b) for a, b in zip(x.args, y.args, strict=False) if a != b]
            if x.args[0] == y.args[0] and all(is_number(a) for a, _ in pairs):
                same = [self._value(a) == self._value(b) for a, b in pairs]
                differ = self._value(x) != self._value(y)
                found.append(np.all(np.broadcast_arrays(differ, *same), axis=0))
        return found

    def _repair(self, fact: Term, where: Array = True) -> None:
        unmet = self._unmet(fact) & where
        if not unmet.any():
            return
        match fact:
            case Apply("implies", (_, consequence)):
                self._repair(consequence, unmet)
            case Apply("and" | "or", members):
                for member in members:
                    self._repair(member, unmet & self._unmet(fact))
            case Apply("<=" | "<", (Apply("abs", (x,)), y)) | Apply(
                ">=" | ">", (y, Apply("abs", (x,)))
            ):
                self._repair((y >= 0) & (x <= y) & (-x <= y), unmet)
            case Apply("not", (inner,)) if inner in self._columns:
                self._move(inner, -np.ones(DRAWS), unmet)
            case _ if fact in self._columns:
                self._move(fact, np.ones(DRAWS), unmet)
            case Apply() if found := excess(fact):
                self._solve(fact, found.term, found.relation, unmet)

    def _solve(self, fact: Apply, term: Term, relation: str, unmet: Array) -> None:
        options = _movable(term)
        options = [x for x in options if not is_integer(x[0])] or options
        if relation == "=":
            options = [x for x in options if x[0] in fact.args][:1] or options
        if not options:
            for atom in unknowns(term):
                self._move(atom, self._drawn(atom), unmet & (self._random.random(DRAWS) < 0.6))
            return
        choice = self._random.integers(len(options), size=DRAWS)
        for number, (atom, slope, rest) in enumerate(options):
            root = -self._value(rest) / self._value(slope)
            share = self._random.random(DRAWS) ** 2 * (relation != "=")
            if relation == ">=":
                share *= self._random.random(DRAWS) > 0.15
            value = root + share * (root - self._value(atom))
            if is_integer(atom):
                up = self._value(slope) > 0
                value = np.where(up, np.ceil(value - ROUNDING), np.floor(value + ROUNDING))
            self._move(atom, value, unmet & (choice == number) & np.isfinite(value))

    def _move(self, atom: Term, value: Array, where: Array) -> None:
        self._columns[atom] = np.where(where, value, self._value(atom))
        self._values = {}

    def _drawn(self, atom: Term) -> Array:
        size = np.exp(self._random.normal(0, 1.2, DRAWS))
        value = np.where(self._random.random(DRAWS) < 0.7, size, -size)
        if sort_of(atom) == Sort.BOOL:
            return np.sign(value)
        return np.round(2 * value) if is_integer(atom) else value

    def _margin(self, formula: Term) -> Array:
        """Negative where it fails, by how much relative to its sides."""
        match formula:
            case Apply("and", members):
                return np.min(np.broadcast_arrays(1.0, *map(self._margin, members)), axis=0)
            case Apply("or", members):
                return np.fmax.reduce(np.broadcast_arrays(-1.0, *map(self._margin, members)))
            case Apply("implies", (condition, consequence)):
                return np.fmax(self._margin(~condition), self._margin(consequence))
            case Apply("not", (inner,)):
                margin = self._margin(inner)
                return np.where(margin >= -ROUNDING, -1.0, np.where(np.isnan(margin), margin, 1))
            case Apply("!=", (left, right)):
                return self._margin(~Apply("=", (left, right)))
            case Apply("integer", (x,)):
                return np.where(self._value(x) % 1 == 0, 1.0, -1.0)
            case Apply("<" | "<=" | ">" | ">=" | "=" as head, (left, right)) if is_number(left):
                a, b = self._value(left), self._value(right)
                gap = (b - a if "<" in head else a - b) / (1 + abs(a) + abs(b))
                if head in ("<", ">"):
                    return np.where(gap == 0, -1.0, gap)
                return -abs(gap) if head == "=" else gap
        return self._column(formula)

    def _column(self, atom: Term) -> Array:
        if atom not in self._columns:
            self._columns[atom] = self._drawn(atom)
        return self._columns[atom]

    def _value(self, term: Term) -> Array:
        if term not in self._values:
            self._values[term] = self._computed(term)
        return self._values[term]

    def _computed(self, term: Term) -> Array:
        match term:
            case Number(value):
                return nearest_float(value)
            case Apply("pi" | "e" as name):
                return np.float64(getattr(math, name))
            case _ if is_closed_form(term):
                return np.full(DRAWS, np.nan)  # It is not free, and may be long.
            case _ if is_unknown(term):
                return self._column(term)
            case Apply("neg", (x,)):
                return -self._value(x)
            case Apply("^", (a, b)):
                return self._value(a) ** self._value(b)
            case Apply("ite", (test, yes, no)):
                return np.where(self._margin(test) >= -ROUNDING, self._value(yes), self._value(no))
            case Apply(head, args) if head in ARITHMETIC:
                return ARITHMETIC[head](*map(self._value, args))
            case Apply(head, args) if head in FUNCTIONS and not FUNCTIONS[head].uses_scipy:
                return FUNCTIONS[head].array(*map(self._value, args))
        return np.full(DRAWS, np.nan)
