"""A move is a rule to try, with what to do next. This module also measures problems."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple, TypeAlias

from bounds.algebra.search.samples import cloud_of
from bounds.algebra.trusted import rules
from bounds.algebra.trusted.checker import Rule
from bounds.algebra.trusted.factors import content, divided, factor
from bounds.algebra.trusted.lemmas import lemma_at
from bounds.algebra.trusted.polynomials import (
    BINDING,
    CONVERGENCE,
    ONE,
    ZERO,
    Atom,
    Fact,
    Monomial,
    Poly,
    product_of,
    total,
)
from bounds.algebra.trusted.problems import Problem, solve
from bounds.algebra.trusted.rules import Instance
from bounds.algebra.trusted.signs import NULL, Signs
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS

TRANSCENDENTAL = (
    *BINDING,
    "^",
    "indicator",
    *(head for head in FUNCTIONS if head not in ("abs", "max", "ceil")),
)
SMOOTH = tuple(head for head, function in FUNCTIONS.items() if function.derivative)
LOG_LIKE = tuple(head for head in SMOOTH if head != "exp")  # Logs of both sides do not help.


class Move(NamedTuple):
    rule: Rule
    args: tuple[object, ...] = ()
    then: Move | None = None  # Applied to the last premise.


# Each move comes with a price, which is taken from the depth that the search may still go to.
Offers: TypeAlias = Iterator[tuple[float, Move]]
PREFERRED = -1  # Free itself, and once it applies every other move costs 1 more.


def move(rule: Rule, *args: object) -> Move:
    return Move(rule, args)


def chain(*moves: Move | None) -> Move:
    first, *others = (step for step in moves if step)
    rest = [step for step in (first.then, *others) if step]
    return first._replace(then=chain(*rest)) if rest else first


@lru_cache(maxsize=1 << 10)
def binders(problem: Problem) -> list[Atom]:
    """Those that need moves of their own before any other. A finite sum does not."""
    return [atom for atom in problem.atoms if atom.head in BINDING and atom.head != "sum"]


def is_convergence(problem: Problem) -> bool:
    return any(atom.head in CONVERGENCE.values() for atom in problem.goal.poly.atoms)


@lru_cache(maxsize=1 << 12)
def transcendentals(poly: Poly) -> list[Atom]:
    return [atom for atom in poly.all_atoms if atom.names and atom.head in TRANSCENDENTAL]


@lru_cache(maxsize=1 << 12)
def core(poly: Poly) -> Poly:
    """Without the factors that all terms share, if that is shorter."""
    if len(poly.terms) < 2:
        return poly
    common = [(atom, e) for atom, e in content(poly) if e > 0 or atom.head != "base"]
    return min(poly, divided(poly, common), key=lambda form: form.size)


@lru_cache(maxsize=1 << 12)
def difficulty(poly: Poly) -> float:
    """Grows with the names, the functions, their nesting and the length."""
    poly = core(poly)
    atoms = transcendentals(poly)
    nested = sum(len(atom.names) + 3 * len(transcendentals(atom.args[0])) for atom in atoms)
    inside = frozenset[str]().union(*(atom.names for atom in atoms))
    mixed = len(inside & {atom.label for atom in poly.atoms})  # As `x` is in `x + exp(x)`.
    return 4 * (len(poly.names) + len(atoms)) + 2 * nested + 3 * mixed + math.pow(poly.size, 0.75)


def grouped(poly: Poly, heads: tuple[str, ...], name: str | None = None) -> dict[Poly, Poly]:
    """Each product of atoms with these heads (and this name), with its coefficient."""
    groups: dict[Monomial, list[Poly]] = {}
    for monomial, c in poly.items:
        inside = tuple(
            (atom, e)
            for atom, e in monomial
            if atom.head in heads and (name in atom.names if name else atom.names)
        )
        outside = tuple(pair for pair in monomial if pair not in inside)
        groups.setdefault(inside, []).append(Poly({outside: c}))
    return {product_of(inside): total(parts) for inside, parts in groups.items()}


def at_least(problem: Problem, lower: Poly) -> Move:
    """Show that the goal is at least `lower`, and go on with that."""
    return move(rules.decompose, ONE > 0, Fact(lower, problem.goal.relation))


def away_from_zero(problem: Problem, positive: Poly) -> Move | None:
    """Set aside the case in which something nonnegative vanishes, if it can."""
    vanishes = (
        problem.signs.sign(positive) & NULL and (cloud_of(problem).signs(positive) == 0).any()
    )
    return move(rules.split, positive <= 0) if vanishes else None


def roots(poly: Poly, name: str, signs: Signs) -> Iterator[Poly]:
    """The value of the name at which each factor vanishes, if that can be solved for."""
    for part, _ in factor(poly)[1]:
        if name in part.names and (root := solve(Fact(part, "="), name, signs)):
            yield root.value


def log_groups(poly: Poly) -> dict[Poly, Poly]:
    """Sums of logs whose coefficients are in proportion, by that coefficient."""
    groups: dict[Poly, Poly] = {}
    for key, coefficient in grouped(poly, ("log",)).items():
        if key != ONE:
            scale = coefficient.items[0][1]
            unit = coefficient.scaled(1 / scale)
            groups[unit] = groups.get(unit, ZERO) + key.scaled(scale)
    return groups


def facts_about(head: str, arguments: Sequence[Poly]) -> Iterator[Instance]:
    """The facts in a function's record, at each choice of these arguments."""
    for name, statement in FUNCTIONS[head].facts.items():
        for args in permutations(arguments, statement.__code__.co_argcount):
            with suppress(Refused):
                lemma_at(name, args)
                yield name, args
