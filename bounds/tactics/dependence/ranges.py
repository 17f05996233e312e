"""Guesses bounds on a term that are free of what varies, from what the facts say of its parts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

from bounds.language.domains import in_range
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.notation import Abs, Max, sqrt
from bounds.logic.trusted.ring import Factors, normal
from bounds.logic.trusted.syntax import is_fixed
from bounds.numerics.simplify import folded
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import Predicate, added, atoms, product, split
from bounds.terms import ONE, ZERO, Apply, Binder, Number, Term, all_of, as_term, call, symbols
from bounds.vocabulary.functions import FUNCTIONS

LONGEST_CHAIN = 8  # Of bounds by bounds. A recurrence would give one without end.


def is_random(term: Term) -> bool:
    return not is_fixed(term)


@dataclass(frozen=True)
class Ceilings:
    proof: ModelProof
    varies: Predicate = is_random
    also: tuple[Term, ...] = ()  # Formulas to be taken for facts.
    pending: frozenset[tuple[Term, int]] = frozenset()

    def high(self, term: Term) -> Term | None:
        if not self.varies(term):
            return term
        pieces = []
        for c, factors in split(term, self.varies):
            if not factors:
                pieces.append(c)
            elif sign := self.sign(c):
                if (end := self._of_product(factors, sign)) is None:
                    return self._of_whole(term)
                pieces.append(sign * c * end)
            elif (size := self.size(product(factors))) is None:
                return self._of_whole(term)
            else:
                pieces.append(Abs(c) * size)
        whole = self._of_whole(term) if len(pieces) > 1 else None
        return normal(added(pieces)) if whole is None else whole

    def size(self, term: Term) -> Term | None:
        if (above := self.high(term)) is None or (below := self.high(-term)) is None:
            return None
        return self.larger(above, below)

    def sign(self, term: Term) -> int:
        """0 if it is not evident."""
        if isinstance(term, Number):
            return 1 if term.value >= 0 else -1
        return 1 if self.proof.evident(term >= 0) else -1 if self.proof.evident(term <= 0) else 0

    def larger(self, first: Term, second: Term) -> Term:
        return {1: first, -1: second, 0: Max(first, second)}[self.sign(normal(first - second))]

    def _of_product(self, factors: Factors, sign: int) -> Term | None:
        """A bound on the product times the sign."""
        whole, pairs = product(factors), atoms(factors)
        if (whole, sign) in self.pending or len(self.pending) > LONGEST_CHAIN:
            return None
        inner = replace(self, pending=self.pending | {(whole, sign)})
        stated = inner._stated(whole, sign)
        for bounds in ([x for x in stated if not self.varies(x)], stated):
            if ends := [end for end in map(inner.high, bounds) if end is not None]:
                return reduce(lambda a, b: b if self.sign(normal(b - a)) < 0 else a, ends)
        if [power for _, power in pairs] == [1]:
            return inner._by_form(whole, sign)
        if sign < 0 and self.proof.evident(whole >= 0):
            return ZERO
        bound = ONE
        for atom, power in pairs:
            if (size := inner.size(atom)) is None:
                return None
            bound *= size**power
        return bound

    def _of_whole(self, term: Term) -> Term | None:
        """From a fact about this very combination."""
        for formula in self._formulas(term):
            for slack in _slacks(formula):
                if not self.varies(bound := normal(slack + term)):
                    return bound
        return None

    def _formulas(self, term: Term) -> list[Term]:
        return [*self.also, *(x.conclusion for x in self.proof.stated(term, self.proof.facts))]

    def _stated(self, monomial: Term, sign: int) -> list[Term]:
        found: list[Term] = []
        for formula in self._formulas(monomial):
            match formula:
                case Apply("or", cases):
                    ends = [[*self._solved(case, monomial, sign)] for case in cases]
                    if all(ends):
                        found.append(call("max", *(end[0] for end in ends)))
                case _:
                    found += self._solved(formula, monomial, sign)
        return list(dict.fromkeys(map(_evaluated, found)))

    def _solved(self, formula: Term, monomial: Term, sign: int) -> Iterator[Term]:
        for slack in _slacks(formula):
            for c, factors in split(slack, self.varies):
                if product(factors) == monomial and isinstance(c, Number) and c.value * sign < 0:
                    yield normal((slack - c * monomial) / abs(c.value))

    def _by_form(self, atom: Term, sign: int) -> Term | None:
        match atom:
            case Apply("ite", (_, *values)) | Apply("min" | "max", (*values,)):
                ends = [x for value in values if (x := self.high(sign * value)) is not None]
                if ends and atom.head == ("min" if sign > 0 else "max"):
                    return ends[0]
                return _evaluated(call("max", *ends)) if len(ends) == len(values) else None
            case Apply(head) if (
                head in FUNCTIONS and (end := _end_of_range(head, sign)) is not None
            ):
                return end
            case Apply("abs", (inner,)):
                return self.size(inner)
            case Apply("sqrt" | "exp" | "log" as head, (inner,)):
                end = self.high(sign * inner)
                return None if end is None else sign * call(head, normal(sign * end))
            case Apply("/", (_, bottom)) if (low := self.high(-bottom)) is not None:
                if self.proof.evident(low < 0):
                    return ZERO if sign < 0 else 1 / normal(-low)
            case Binder(head="sum" | "greatest" | "least") if not is_series(atom):
                return self._of_fold(atom, sign)
        return None

    def _of_fold(self, fold: Binder, sign: int) -> Term | None:
        low, high = self.high(-fold.limits[0]), self.high(fold.limits[1])
        if low is None or high is None:
            return None
        index = self.proof.fresh(fold.index.name, fold)
        longest = fold.between(normal(-low), high)
        with self.proof.assuming(all_of(in_range(longest, index))):
            end = self.high(sign * fold.at(index))
        if end is None or (fold.head != "sum" and index not in symbols(end)):
            return end
        return Binder("sum" if fold.head == "sum" else "greatest", (end, index, *longest.limits))


def _end_of_range(head: str, sign: int) -> Term | None:
    end = FUNCTIONS[head].range.high if sign > 0 else FUNCTIONS[head].range.low
    return None if end is None else normal(sign * as_term(end))


def _slacks(formula: Term) -> list[Term]:
    """Terms that it says are not negative."""
    match formula:
        case Apply("<" | "<=", (size, bound)) | Apply(">" | ">=", (bound, size)):
            match size:
                case Apply("abs", (inner,)):
                    return [bound - size, bound - inner, bound + inner]
                case Apply("^", (inner, Number(2))):
                    return [bound - size, sqrt(bound) - inner, sqrt(bound) + inner]
            return [bound - size]
        case Apply("=", (left, right)):
            return [left - right, right - left]
    return []


def _evaluated(term: Term) -> Term:
    match term:
        case Apply("max", ends) if all(isinstance(end, Number) for end in ends):
            return folded(term)
    return term
