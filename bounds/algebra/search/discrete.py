"""Moves for integers and factorials."""

from __future__ import annotations

from bounds.algebra.search.estimates import subtracting
from bounds.algebra.search.moves import Offers, chain, move
from bounds.algebra.search.samples import bounds_on
from bounds.algebra.trusted import analysis, rules
from bounds.algebra.trusted.lemmas import LEMMAS
from bounds.algebra.trusted.polynomials import variable
from bounds.algebra.trusted.problems import Problem, at


def _integers(problem: Problem) -> list[str]:
    return [x for x in sorted(problem.names) if problem.signs.is_integer(variable(x))]


def small_values(problem: Problem) -> Offers:
    """Try each of a few values, or set the first apart."""
    for name in _integers(problem):
        low, high = problem.signs.range(variable(name))
        if high - low < rules.MOST_VALUES and abs(low) < 1e15:
            price = 0 if len(problem.names) == 1 else 1 if high - low < 12 else 3
            yield price, move(rules.each, name, int(float(low)), int(float(high)))
        elif name in problem.goal.poly.names:
            for bound in bounds_on(name, problem.signs):
                if problem.signs.is_integer(bound.value):
                    yield 2, move(rules.split, bound.on(variable(name) - bound.side))


def induction(problem: Problem) -> Offers:
    atoms = problem.goal.poly.all_atoms
    for name in _integers(problem) if problem.goal.relation in (">", ">=", "=") else ():
        if any(atom.head in ("factorial", "^") and name in atom.names for atom in atoms):
            for side, value, _ in bounds_on(name, problem.signs):
                if problem.signs.is_integer(value):
                    yield 1, move(analysis.induct, name, value, side)


def stirling(problem: Problem) -> Offers:
    """Once logs are taken, put Stirling's bounds in place of each factorial."""
    for atom in problem.goal.poly.atoms if problem.goal.is_inequality else ():
        if (
            atom.head == "log"
            and atom.names
            and (inner := atom.args[0].atoms[0]).head == "factorial"
        ):
            [n] = inner.args
            if not problem.signs.shows(n >= 1):
                yield 0, move(rules.split, n >= 1)
                return
            for name in ("Stirling's upper bound", "Stirling's lower bound"):
                fact = at(LEMMAS[name](n).conclusion, {}, problem.signs)
                if found := subtracting(problem, fact, atom.poly):
                    yield 0, chain(found[1], move(rules.lemma, name, (n,)))
                    return
            yield 0.5, move(rules.split, n >= int(max(float(problem.signs.range(n)[0]), 1)) + 4)
            return
