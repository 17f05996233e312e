"""Moves for inequalities in several names: as homogeneous forms, by tangents, or name by name."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import numpy as np

from bounds.algebra.search.moves import Move, Offers, at_least, chain, move, transcendentals
from bounds.algebra.search.samples import cloud_of, looks_true
from bounds.algebra.trusted import normal, rules
from bounds.algebra.trusted.polynomials import (
    ONE,
    Fact,
    Monomial,
    Poly,
    as_exponent,
    product_of,
    total,
    variable,
)
from bounds.algebra.trusted.problems import Problem, stripped
from bounds.algebra.trusted.signs import Signs, signs_under
from bounds.terms.errors import Refused

QUICK, THOROUGH = 20_000, 200_000
MOST_NAMES = 5


def _degree(monomial: Monomial) -> Fraction:
    """A root of a form counts as a form of lower degree."""
    degrees = Fraction(0)
    for atom, e in monomial:
        if atom.head == "base" and atom.names:
            [inner, *others] = {_degree(m) for m in atom.poly.terms}
            if others:
                raise Refused("it is not homogeneous")
            degrees += e * inner
        elif atom.names:
            degrees += e
    return degrees


def _homogenised(poly: Poly, unit: Poly, degree: Fraction, signs: Signs = normal.BLIND) -> Poly:
    """With each term brought to one degree by powers of `unit`, a form of that degree."""
    lifted = poly
    for atom in poly.atoms:
        if atom.head == "base" and atom.names:
            value = _homogenised(atom.poly, unit, degree, signs)
            lifted = normal.replace(lifted, ((atom, value),))
    top = max(map(_degree, lifted.terms))
    counts = [(top - _degree(m)) / degree for m, _ in lifted.items]
    powers = (normal.power(unit, as_exponent(count), signs) for count in counts)
    return total(x * power for x, power in zip(lifted.parts, powers, strict=True))


def _is_polynomial(poly: Poly) -> bool:
    powers = (pair for monomial in poly.terms for pair in monomial)
    return all(atom.head == "name" and isinstance(e, int) and e > 0 for atom, e in powers)


def _as_form(poly: Poly, most: int) -> Move:
    """Each root of a name is a variable of the form, and so is 1 if the degrees differ."""
    if any(a.head != "name" or e < 0 for m in poly.terms for a, e in m):
        raise Refused("it is not a polynomial")
    root = math.lcm(*(e.denominator for m in poly.terms for _, e in m))
    values = {f"#{a.label}": product_of([(a, Fraction(1, root))]) for a in poly.atoms}
    form = total(
        product_of((variable(f"#{a.label}").as_atom, int(e * root)) for a, e in m).scaled(c)
        for m, c in poly.items
    )
    if len(set(map(_degree, form.terms))) > 1:
        form, values["#"] = _homogenised(form, variable("#"), Fraction(1)), ONE
    if not 2 < len(values) <= MOST_NAMES:
        raise Refused("other methods suit it better")
    return move(rules.nonnegative_form, form, tuple(values.items()), most)


def _is_candidate(problem: Problem) -> bool:
    goal = problem.goal
    return goal.relation == ">=" and len(goal.poly.names) > 1 and not transcendentals(goal.poly)


def by_differences(problem: Problem) -> Offers:
    if _is_candidate(problem):
        yield 0, _as_form(problem.goal.poly, QUICK)
        yield 1, _as_form(problem.goal.poly, THOROUGH)


@lru_cache(maxsize=64)
def homogeneous(problem: Problem) -> Move | None:
    """Make the goal a form by a fact that fixes the scale, if differences then prove it.

    To solve that fact for one name would spoil the symmetry.
    """
    for fact in problem.facts if _is_candidate(problem) and len(problem.names) > 2 else ():
        poly, rest = fact.poly, tuple(other for other in problem.facts if other != fact)
        if not (len(poly.names) > 2 and poly.constant and _is_polynomial(poly)):
            continue
        with suppress(Refused):
            unit, free = (poly - poly.constant).scaled(-1 / poly.constant), signs_under(rest)
            form = _homogenised(problem.goal.poly, unit, _degree(((unit.as_atom, 1),)), free)
            if form != problem.goal.poly and looks_true(problem.showing(problem.goal.poly >= form)):
                step = _as_form(stripped(form >= 0, free).poly, THOROUGH)
                step.rule(Problem(rest, form >= 0), *step.args)
                return chain(at_least(problem, form), move(rules.keep, rest))
    return None


def name_by_name(problem: Problem) -> Offers:
    """Give each part that has a name to itself its own least value, if that is a simple number."""
    poly, cloud = problem.goal.poly, cloud_of(problem)
    if len(poly.names) < 3 or not cloud.size or not problem.goal.is_inequality:
        return
    for name in sorted(poly.names):
        part = total(part for part in poly.parts if name in part.names)
        if part.names == {name} and np.isfinite(least := np.min(cloud.values(part))):
            floors = (Fraction(math.floor(least * q + 1e-9), q) for q in (1, 4, 12, 64))
            for lower in (poly - part + floor for floor in floors):
                if cloud.admits(Fact(lower, problem.goal.relation)):
                    yield 0, at_least(problem, lower)
                    return
            return
