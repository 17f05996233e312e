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
from bounds.terms import ENTRIES, Apply, Number, Sort, Term, cached, is_a
from bounds.vocabulary.functions import FUNCTIONS

ROUNDING = 1e-9
MARGIN = 1e-6  # A formula is taken to fail only by more than this.
FEWEST = 12  # Points, below which a guess is not worth trying.
MOST_WORK, MOST_OPTIONS = 40, 3
UNKNOWN = np.float64(np.nan)

Line = tuple[Term, Term, Term]  # An unknown, its slope in some term, and the rest of that term.


@cached
def _lines(term: Term) -> list[Line]:
    """One for each unknown in which it is affine."""
    atoms = filter(is_unknown, factors_of(expansion(term)))
    return [(atom, *line) for atom in atoms if (line := coefficient(term, atom))]


class Samples:
    """Each unknown, even a sum, is drawn freely, and then moved until the facts hold."""

    draws, enough, sweeps, spread = 400, 200, 8, 1.2

    def __init__(self, facts: Sequence[Term]) -> None:
        self.work = 0.0  # In the search's units.
        self._random = np.random.default_rng(0)
        self._is_loose: Array = np.True_  # Whether a repair may overshoot.
        self._columns: dict[Term, Array] = {}
        self._values: dict[Term, Array] = {}
        self._margins: dict[Term, Array] = {}
        with np.errstate(all="ignore"):
            self.valid: Array = self._meeting(facts)
            for _ in range(self.sweeps):
                if np.count_nonzero(self.valid) > self.enough or self.work > MOST_WORK:
                    break
                self._sweep(facts)
                self.valid = self._meeting(facts)
            self.valid &= ~self._clashes()

    def refute(self, formula: Term) -> bool:
        with np.errstate(all="ignore"):
            return bool(np.any(self.valid & (self._margin(formula) < -MARGIN)))

    def support(self, formula: Term) -> bool:
        with np.errstate(all="ignore"):
            holding = self.valid & (self._margin(formula) >= -MARGIN)
        return int(holding.sum()) >= FEWEST and not self.refute(formula)

    def of(self, term: Term) -> Array:
        """Its values at the points that meet the facts."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._value(term), self.draws)[self.valid]

    def _meeting(self, facts: Sequence[Term]) -> Array:
        met = np.ones(self.draws, bool)
        for fact in facts:
            met = met & ~self._unmet(fact)
        return met

    def _unmet(self, fact: Term) -> Array:
        return np.logical_not(self._margin(fact) >= -ROUNDING)

    def _unsettled(self, fact: Term) -> Array:
        return self._unmet(fact)

    def _clashes(self) -> Array:
        """Where a table has two values at one place."""
        found = np.zeros(self.draws, bool)
        read = [x for x in self._columns if isinstance(x, Apply) and x.head in ENTRIES]
        for x, y in combinations(read, 2):
            pairs = [(a, b) for a, b in zip(x.args, y.args, strict=False) if a != b]
            if x.args[0] == y.args[0] and all(is_number(a) for a, _ in pairs):
                clash = self._value(x) != self._value(y)
                for a, b in pairs:
                    clash = clash & (self._value(a) == self._value(b))
                found |= clash
        return found

    def _sweep(self, facts: Sequence[Term]) -> None:
        for fact in facts:
            self._repair(fact, np.ones(self.draws, bool))

    def _repair(self, fact: Term, where: Array) -> None:
        unmet = self._unsettled(fact) & where
        if not unmet.any():
            return
        match fact:
            case Apply("implies", (condition, consequence)):
                self._repair(consequence, unmet & ~self._unmet(condition))
            case Apply("and" | "or", members):
                for member in members:
                    self._repair(member, unmet & (fact.head == "and" or self._unmet(fact)))
            case Apply("<=" | "<", (Apply("abs", (x,)), y)) | Apply(
                ">=" | ">", (y, Apply("abs", (x,)))
            ):
                self._repair((y >= 0) & (x <= y) & (-x <= y), unmet)
            case Apply("not", (inner,)) if is_unknown(inner):
                self._move(inner, -1.0, unmet)
            case _ if is_unknown(fact):
                self._move(fact, 1.0, unmet)
            case Apply() if found := excess(fact):
                self._solve(fact, found.term, found.relation, unmet)

    def _solve(self, fact: Apply, term: Term, relation: str, unmet: Array) -> None:
        """Moves one unknown to where the fact is tight, or a little further."""
        options = self._preferred(_lines(term), fact)[:MOST_OPTIONS]
        if not options:
            for atom in unknowns(term):
                anew = self._drawn(sort_of(atom), unmet.shape)
                self._move(atom, anew, unmet & (self._random.random(unmet.shape) < 0.6))
            return
        choice, moves = self._choice(fact, len(options)), []
        for number, (atom, slope, rest) in enumerate(options):
            root = -self._value(rest) / self._value(slope)
            share = self._random.random(unmet.shape) ** 2 * (relation != "=") * self._is_loose
            if relation == ">=":
                share *= self._random.random(unmet.shape) > 0.15
            value = root + share * self._overshoot(root, self._value(atom))
            if relation != "=":  # What only creeps towards 0 would pass for it within rounding.
                value = np.where(abs(value) < 1e-4, 0, value)
            if is_integer(atom):
                up = self._value(slope) > 0
                value = np.where(up, np.ceil(value - ROUNDING), np.floor(value + ROUNDING))
            moves.append((atom, value, unmet & (choice == number) & (abs(value) < 1e6)))
        for move in moves:
            self.work += 0.1
            self._move(*move)

    def _overshoot(self, root: Array, value: Array) -> Array:
        """Short of a change of sign, which another fact is likely to forbid."""
        step = root - value
        is_crossing = (root * step < 0) & (abs(step) > abs(root))
        return np.where(is_crossing & (self._random.random(self.draws) < 0.8), -root, step)

    def _preferred(self, options: list[Line], fact: Apply) -> list[Line]:
        options = [x for x in options if not is_integer(x[0])] or options
        return [x for x in options if fact.head == "=" and x[0] in fact.args][:1] or options

    def _choice(self, fact: Term, count: int) -> Array:
        return self._random.integers(count, size=self.draws)

    def _move(self, atom: Term, value: Array, where: Array) -> None:
        self._columns[atom] = np.where(where, value, self._column(atom))
        self._values, self._margins = {}, {}

    def _counted(self, value: Array) -> Array:
        self.work += 0.012 + np.size(value) / 200_000
        return value

    def _drawn(self, sort: Sort, shape: tuple[int, ...]) -> Array:
        size = np.exp(self._random.normal(0, self.spread, shape))
        value = np.where(self._random.random(shape) < 0.7, size, -size)
        if sort == Sort.BOOL:
            return np.sign(value)
        value *= self._random.random(shape) > 0.06  # Or a square would seem to be positive.
        return np.round(2 * value) if sort == Sort.INT else value

    def _margin(self, formula: Term) -> Array:
        """Negative where it fails, by how much relative to its sides. NaN where that is unclear."""
        if formula not in self._margins:
            self._margins[formula] = self._counted(self._judged(formula))
        return self._margins[formula]

    def _judged(self, formula: Term) -> Array:
        match formula:
            case Apply("and", members):
                margin: Array = np.float64(1)
                for other in map(self._margin, members):
                    least = np.fmin(margin, other)
                    margin = np.where(least < -ROUNDING, least, np.minimum(margin, other))
                return margin
            case Apply("or", members):
                margin = np.float64(-1)
                for other in map(self._margin, members):
                    most = np.fmax(margin, other)
                    margin = np.where(most >= -ROUNDING, most, np.maximum(margin, other))
                return margin
            case Apply("implies", (condition, consequence)):
                return self._margin(~condition | consequence)
            case Apply("not", (inner,)):
                margin = self._margin(inner)
                return np.where(margin >= -ROUNDING, -1.0, np.where(margin < 0, 1.0, UNKNOWN))
            case Apply("!=", (left, right)):
                return self._margin(~Apply("=", (left, right)))
            case Apply("integer", (x,)):
                return np.where(self._value(x) % 1 == 0, 1.0, -1.0)
            case Apply("<" | "<=" | ">" | ">=" | "=" as head, (left, right)) if is_number(left):
                a, b = self._value(left), self._value(right)
                gap = (b - a if "<" in head else a - b) / (1 + abs(a) + abs(b))
                if head in ("<", ">"):
                    return np.where(gap == 0, -1.0, np.where(abs(gap) < ROUNDING, UNKNOWN, gap))
                return -abs(gap) if head == "=" else gap
        return self._column(formula)

    def _column(self, atom: Term) -> Array:
        if is_closed_form(atom) or is_a(atom, "converges"):
            return UNKNOWN  # It is not free, and may be long.
        if atom not in self._columns:
            self._columns[atom] = self._drawn(sort_of(atom), (self.draws,))
        return self._columns[atom]

    def _value(self, term: Term) -> Array:
        if term not in self._values:
            self._values[term] = self._counted(self._computed(term))
        return self._values[term]

    def _computed(self, term: Term) -> Array:
        match term:
            case Number(value):
                return np.float64(nearest_float(value))
            case Apply("pi" | "e" as name):
                return np.float64(getattr(math, name))
            case _ if is_unknown(term):
                return self._column(term)
            case Apply("neg", (x,)):
                return -self._value(x)
            case Apply("^", (a, b)):
                value = self._value(a) ** self._value(b)
                return value if isinstance(b, Number) else _moderate(value)
            case Apply("ite", (test, yes, no)):
                margin = self._margin(test)
                otherwise = np.where(margin < 0, self._value(no), UNKNOWN)
                return np.where(margin >= -ROUNDING, self._value(yes), otherwise)
            case Apply(head, args) if head in ARITHMETIC:
                return ARITHMETIC[head](*map(self._value, args))
            case Apply(head, args) if head in FUNCTIONS and not FUNCTIONS[head].uses_scipy:
                value = FUNCTIONS[head].array(*map(self._value, args))
                return _moderate(value) if head == "exp" else value
        return UNKNOWN


def _moderate(value: Array) -> Array:
    """A power that is nearly 0 would let a fact pass within rounding."""
    return np.where((abs(value) > 1e5) | ((value != 0) & (abs(value) < 1e-5)), UNKNOWN, value)
