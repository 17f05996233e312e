"""A sum, product, series or integral of a problem, with a name for its index."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from bounds.algebra.search.moves import Move, at_least, chain, move
from bounds.algebra.search.samples import Cloud, cloud_of
from bounds.algebra.trusted import normal, rules
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.normal import divide, rewrite
from bounds.algebra.trusted.polynomials import (
    BINDING,
    ONE,
    ZERO,
    Atom,
    Poly,
    exponent_of,
    separate,
    variable,
)
from bounds.algebra.trusted.problems import Problem
from bounds.algebra.trusted.signs import Signs
from bounds.terms.errors import Refused

KINKS = ("abs", "max", "indicator")


def branches(kink: Atom) -> tuple[Poly, Poly, Poly]:
    """A gap, the value of the kink where that is positive, and its value elsewhere."""
    u, v = kink.args[0], kink.args[-1]
    return {"abs": (u, u, -u), "max": (u - v, u, v), "indicator": (u, ONE, ZERO)}[kink.head]


def smooth_forms(poly: Poly) -> Iterator[Poly]:
    """With each choice of a branch at each kink."""
    kink = next((atom for atom in poly.all_atoms if atom.head in KINKS), None)
    if kink is None:
        yield poly
        return
    for value in branches(kink)[1:]:
        with suppress(Refused):
            yield from smooth_forms(normal.replace(poly, ((kink, value),)))


class Opened:
    def __init__(self, problem: Problem, atom: Atom, index: str) -> None:
        self.problem, self.atom, self.index = problem, atom, index
        self.body = rewrite(atom.args[0], {atom.label: variable(index)})
        self.low = atom.operands[0]

    @property
    def high(self) -> Poly:
        return self.atom.operands[1]

    @property
    def inside(self) -> Problem:
        facts = normal.inside(self.atom.head, variable(self.index), self.atom.operands)
        return self.problem.assuming(*facts)

    @property
    def cloud(self) -> Cloud:
        return cloud_of(self.inside)

    @property
    def signs(self) -> Signs:
        return self.inside.signs

    def at(self, poly: Poly, value: Poly) -> Poly:
        return rewrite(poly, {self.index: value})

    def with_terms(self, count: int) -> Move | None:
        """Set aside the case of fewer terms."""
        enough = self.high >= self.low + count - 1
        return None if self.problem.signs.shows(enough) else move(rules.split, enough.negation)

    def named(self, *steps: Move | None) -> Move:
        return chain(*steps, move(rules.abbreviate, self.atom, self.problem.fresh("S")))

    def value(self, step: Move) -> Poly:
        """What a rule compares the atom with, if its `side` is 0."""
        return step.rule(self.problem, *step.args)[-1].facts[-1].poly + self.atom.poly

    def evaluated(self, step: Move) -> Move:
        """A rule that gives the exact value, which then takes the place of the atom."""
        substitution = move(rules.substitute, self.problem.fresh("S"), self.value(step))
        return chain(self.named(step), substitution)

    def bounded(self, step: Move) -> Move:
        """A rule that bounds the atom by another, which then takes its place in the goal."""
        *_, last = step.rule(self.problem, *step.args)
        gap = last.facts[-1].poly
        bound = self.atom.poly - gap.scaled(1 / gap.terms[self.atom.poly.items[0][0]])
        lower = normal.replace(self.problem.goal.poly, ((self.atom, bound),))
        return chain(step, at_least(self.problem, lower), move(rules.keep, self.problem.facts))

    def sides(self) -> tuple[int, ...]:
        """1 if the goal needs an upper bound on the atom, -1 if a lower bound."""
        with suppress(Refused):
            slope = rewrite(derivative(self._goal, "#S"), {"#S": self.atom.poly})
            if sign := cloud_of(self.problem).sign(slope):
                return (-sign,)
        return 1, -1

    def claimed(self) -> Poly | None:
        """What the goal compares the atom with."""
        groups = separate(self._goal, "#S")
        rest, weight = groups.pop((), ZERO), groups.pop(variable("#S").items[0][0], None)
        if groups or weight is None or any(a.head in BINDING for a in self._goal.atoms if a.names):
            return None
        return divide(-rest, weight, self.problem.signs)

    @property
    def _goal(self) -> Poly:
        return normal.replace(self.problem.goal.poly, ((self.atom, variable("#S")),))

    def moved(self, poly: Poly, end: Poly, value: Poly) -> Iterator[Poly]:
        """As it would be if that end were at `value`."""
        for name in sorted(end.names & poly.names):
            if name not in (offset := end - variable(name)).names:
                yield rewrite(poly, {name: value - offset})

    def ratios(self) -> list[Poly]:
        """Each `x` such that a term of the body has `x^index` as a factor."""
        found = []
        for monomial in separate(self.body, self.index):
            if self.index not in (slope := derivative(exponent_of(monomial), self.index)).names:
                found.append(normal.exp(slope))
                for atom, e in monomial:
                    if atom.head == "^" and self.index not in atom.args[0].names:
                        count = derivative(atom.args[1], self.index) * e
                        found[-1] *= normal.real_power(atom.args[0], count)
        return found
