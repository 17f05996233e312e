"""Reads random terms as combinations of independent noises, and knows their ranges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from bounds.logic.failures import Unproved
from bounds.logic.matching import named
from bounds.logic.trusted import kernel
from bounds.logic.trusted.distributions import LawFact, source_of
from bounds.logic.trusted.notation import Sum
from bounds.logic.trusted.syntax import is_fixed, sort_of, unused
from bounds.numerics.simplify import simplified
from bounds.proofs import closure, extremes
from bounds.tactics.combinations import Added, IndependentSum, Scaled
from bounds.tactics.context import Assumptions, is_plain
from bounds.tactics.law_facts import LawModel
from bounds.tactics.noise import Cell, Noise
from bounds.tactics.plans import Plan, algebra, applied, known, need
from bounds.tactics.polynomials import Polynomial, polynomial
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Kind,
    Sort,
    Symbol,
    Term,
    all_of,
    children,
    equal,
    is_a,
    symbols,
)
from bounds.vocabulary.laws import LAWS


def atoms(term: Term) -> list[Term]:
    """The terms, totals and maxima of sequences that it is a function of."""
    if is_fixed(term):
        return []
    if is_a(term, "at") or isinstance(term, Binder):
        return [term]
    return list(dict.fromkeys(atom for child in children(term) for atom in atoms(child)))


def sources(term: Term) -> frozenset[Symbol]:
    return frozenset(x for atom in atoms(term) for x in symbols(atom) if x.kind == Kind.SOURCE)


def sequence(fold: Term) -> Symbol:
    """The sequence that this is a total or a maximum of."""
    match fold:
        case Binder(body=Apply("at", (Symbol() as source, index)), limits=(start, count)):
            if index == fold.index and start == ONE and is_plain(count):
                return source
    raise Unproved(fold)


class Expansion(NamedTuple):
    """A term equals `terms`, a polynomial in independent noises, by algebra from `facts`."""

    terms: Polynomial
    facts: list[Plan]


class Affine(NamedTuple):
    """A term equals `mean` plus each coefficient times its noise, by algebra from `facts`."""

    parts: list[tuple[Term, Noise]]
    mean: Term
    facts: list[Plan]


class Variables:
    """`spreads` holds, for some classes, an equation that names the unknown variance."""

    def __init__(self, model: LawModel, context: Assumptions, spreads: Mapping[str, Plan]) -> None:
        self.model, self.context, self.spreads = model, context, spreads
        self.noises: dict[Term, Noise] = {}  # Those that expansions have used.
        self._outcomes: dict[tuple[Term, ...], Assumptions] = {}  # With these atoms sampled too.
        self.index = self.fresh("j", Sort.INT)

    def fresh(self, name: str, sort: Sort = Sort.REAL) -> Symbol:
        written = all_of([*self.model.claim.given, self.model.claim.show]).names
        return unused(
            Symbol(name, sort), [*self.context.names, *(Symbol(x, sort) for x in written)]
        )

    def cell(self, term: Term) -> Cell:
        source = self.model.declared(term)
        if LAWS[source.law.head].mean is None:
            raise Unproved(term)
        return Cell(source, self.spreads.get(source_of(term).name))

    def expansion(self, term: Term) -> Expansion:
        found = dict.fromkeys(atom for monomial in polynomial(term) for atom, _ in monomial)
        if not all(is_a(atom, "at", "sum") for atom in found):
            raise Unproved(term)
        meanings: dict[Term, Polynomial] = {}
        facts: list[Plan] = []
        for source in sorted(sources(term), key=lambda x: x.name):
            own = [atom for atom in found if source in symbols(atom)]
            facts += self._blocks(source, own, meanings)
        return Expansion(polynomial(term, meanings), facts)

    def _blocks(
        self, source: Symbol, own: list[Term], meanings: dict[Term, Polynomial]
    ) -> list[Plan]:
        """Totals of one sequence overlap, so each is cut into stretches that do not."""

        def count(atom: Term) -> Term:
            return atom.limits[1] if isinstance(atom, Binder) and sequence(atom) == source else ONE

        def meaning(noise: Noise, size: Term) -> Polynomial:
            self.noises[noise.term] = noise
            return {((noise.term, 1),): ONE, (): size * noise.cells[0].mean}

        def total(size: Term) -> Term:
            return Sum(source(self.index), self.index, 1, size)

        facts, before = [], Polynomial()
        earlier: Term = ZERO
        for atom in sorted(
            own, key=lambda x: (np.mean(self.context.floats(count(x))), is_a(x, "sum"))
        ):
            if is_a(atom, "at"):
                before = meaning(self.cell(atom), ONE)
                if len(own) > 1:
                    facts.append(applied(closure.first_term, Z=source, n=1))
            elif self.context.holds(equal(count(atom), earlier)).all():
                same = need(equal(count(atom), earlier))
                facts.append(algebra(equal(atom, total(earlier)), same))
                if earlier == ZERO:
                    facts.append(applied(closure.no_terms, Z=source, n=0))
            else:
                is_first = earlier == ZERO
                size = count(atom) if is_first else count(atom) - earlier
                cell = self.cell(source(self.index if is_first else self.index + earlier))
                later = meaning(IndependentSum(cell, self.index, size), size)
                before = {**before, **later, (): before.get((), ZERO) + later[()]}
                shifted = source if is_first else lambda j, by=earlier: source(j + by)
                facts.append(applied(closure.deviations, Z=shifted, n=size, mu=cell.mean))
                if not is_first:
                    facts.append(
                        applied(closure.later_terms, Z=source, n=count(atom), count=earlier)
                    )
            meanings[atom], earlier = before, count(atom)
        return facts

    def affine(self, term: Term) -> Affine:
        terms, facts = self.expansion(term)
        random = {monomial: c for monomial, c in terms.items() if monomial}
        is_linear = all(len(monomial) == 1 and monomial[0][1] == 1 for monomial in random)
        if not (random and is_linear and all(map(is_plain, terms.values()))):
            raise Unproved(term)
        found = [(c, self.noises[monomial[0][0]]) for monomial, c in random.items()]
        return Affine(found, terms.get((), ZERO), facts)

    def combined(self, parts: Iterable[tuple[Term, Noise]]) -> Noise:
        scaled = (x if c == ONE else Scaled(c, x, self.context) for c, x in parts)
        return reduce(Added, scaled)

    def range_of(self, atom: Term) -> list[Plan]:
        """Its least and greatest values, as far as it has them."""
        if is_a(atom, "at"):
            return list(map(known, self.model.declared(atom).defining(LawFact.SUPPORT)))
        assert isinstance(atom, Binder)
        source, count = sequence(atom), atom.limits[1]
        found = []
        for end in self.range_of(source(self.index)):
            if not is_a(end.formula, "<=", ">="):
                continue
            values = {"Z": source, "n": count, "a": end.value, "b": end.value}
            if atom.head == "sum":
                lemma = closure.least_sum if is_a(end.formula, ">=") else closure.greatest_sum
                found.append(applied(lemma, end, **values))
            elif is_a(end.formula, "<="):
                found.append(applied(extremes.at_most_ceiling, end, **values))
            else:
                first = [applied(extremes.at_least_first, **values), *self.range_of(source(1))]
                found.append(algebra(atom >= end.value, *first))
        return found

    def ends(self, term: Term) -> list[Term]:
        """The least and the greatest value of an affine term, as far as it has them."""
        if atoms(term) == [term]:
            return [x.value for x in self.range_of(term) if is_a(x.formula, "<=", ">=")]
        parts, mean, _ = self.affine(term)
        noise = self.combined(parts)
        return [simplified(mean + end.value) for side in (-1, 1) for end in noise.end(side)]

    def everywhere(self, formula: Term, effort: float = 0.25) -> Plan:
        """It holds at every outcome, by the ranges of its atoms. Refused if samples say not."""
        ranges = [plan for atom in atoms(formula) for plan in self.range_of(atom)]
        names = {atom: self.fresh(f"outcome_{n}") for n, atom in enumerate(atoms(formula))}
        wanted, *given = (named(x, names) for x in (formula, *(plan.formula for plan in ranges)))
        if (key := tuple(names)) not in self._outcomes:
            facts = [*self.context.facts, *map(kernel.assume, filter(is_plain, given))]
            self._outcomes[key] = Assumptions(facts, self.context.names | set(names.values()))
        if not (is_plain(wanted) and _seems_true(wanted, self._outcomes[key])):
            raise Unproved(formula)
        return algebra(formula, *ranges, effort=effort)


def _seems_true(formula: Term, trial: Assumptions) -> bool:
    sides = [trial.floats(x) for x in children(formula) if sort_of(x) != Sort.BOOL]
    undefined = ~np.isfinite(sum(sides, trial.floats(ZERO)))
    return bool(trial.holds(formula, slack=1e-12).all() and 5 * undefined.sum() <= len(undefined))
