"""Moves along one variable: monotonicity and concavity."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bounds.algebra.search.moves import (
    LOG_LIKE,
    PREFERRED,
    SMOOTH,
    TRANSCENDENTAL,
    Move,
    Offers,
    at_least,
    away_from_zero,
    chain,
    difficulty,
    grouped,
    move,
    transcendentals,
)
from bounds.algebra.search.samples import cloud_of
from bounds.algebra.trusted import analysis, normal, rules
from bounds.algebra.trusted.analysis import End
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import factor
from bounds.algebra.trusted.normal import rewrite
from bounds.algebra.trusted.polynomials import ONE, ZERO, Fact, Poly, as_poly, total, variable
from bounds.algebra.trusted.problems import Problem, bounds_on, requirements
from bounds.terms.errors import Refused

LARGEST = 400


def smooth_names(problem: Problem) -> list[str]:
    poly = problem.goal.poly
    if poly.size > LARGEST or not problem.goal.is_inequality:
        return []
    rough = [atom.names for atom in poly.all_atoms if atom.head not in ("name", "base", *SMOOTH)]
    return sorted(poly.names.difference(*rough))


def divisors(poly: Poly, name: str) -> Iterator[Poly]:
    """What to divide by, so that a derivative loses a function or a degree."""
    yield ONE
    yield from (c for key, c in grouped(poly, LOG_LIKE, name).items() if key != ONE)
    groups = grouped(poly, ("exp",), name)
    for exponential, coefficient in groups.items() if len(groups) > 1 else ():
        yield exponential
        if not transcendentals(coefficient):
            yield exponential * coefficient
    yield normal.product((part, e) for part, e in factor(poly)[1] if e < 0)
    degrees = {dict(m).get(variable(name).as_atom, 0) for m in poly.terms}
    if transcendentals(poly):
        yield from (normal.power(variable(name), e) for e in sorted(degrees)[-2:])


class Form(NamedTuple):
    cost: float
    divisor: Poly
    quotient: Poly
    slope: Poly


@lru_cache(maxsize=1 << 10)
def forms_of(problem: Problem, name: str) -> list[Form]:
    """Divisors with the quotient and its derivative, by the difficulty of that derivative."""
    poly, signs, cloud, found = problem.goal.poly, problem.signs, cloud_of(problem), {}
    for candidate in divisors(poly, name):
        with suppress(Refused):
            powers = [(part, e) for part, e in factor(candidate)[1] if name in part.names]
            divisor = normal.product(powers, signs)
            inverse = normal.product(((part, -e) for part, e in powers), signs)
            if (seen := cloud.sign(divisor)) and divisor * seen not in found:
                groups = grouped(poly, TRANSCENDENTAL).items()
                form = total(key * normal.cancel(c * inverse * seen, signs) for key, c in groups)
                form = poly if divisor == ONE else form
                slope = derivative(form, name)
                found[divisor * seen] = Form(difficulty(slope), divisor * seen, form, slope)
    return sorted(found.values(), key=lambda form: form.cost)


def _dividing(problem: Problem, divisor: Poly, form: Poly) -> list[Move | None]:
    if divisor == ONE:
        return []
    vanishing = (part for part, e in factor(divisor)[1] if e > 0)
    edges = [away_from_zero(problem, part * cloud_of(problem).sign(part)) for part in vanishing]
    return [*edges, move(rules.decompose, divisor > 0, Fact(form, problem.goal.relation))]


def _is_defined_at(problem: Problem, poly: Poly, name: str, value: Poly) -> bool:
    try:
        rewrite(poly, {name: value})
        needs = [need.at({name: value}).goal for need in requirements(poly)]
    except Refused:
        return False
    return all(map(cloud_of(problem).admits, needs))


def ends(problem: Problem, poly: Poly, name: str, side: int) -> list[End]:
    """The bounds on one side of a name, the nearest first, or else infinity."""
    cloud, x = cloud_of(problem), variable(name)
    values = [b.value for b in bounds_on(name, problem.signs) if b.side == side]
    if not values and abs(end := float(problem.signs.range(x)[0 if side > 0 else 1])) < 1e9:
        values = [as_poly(math.floor(end) if side > 0 else math.ceil(end))]
    values.sort(key=lambda value: -side * np.nanmedian(np.append(cloud.values(value), 0)))
    found = [End(v, side, not _is_defined_at(problem, poly, name, v)) for v in values[:3]]
    return found or [End(None, side)]


def _approach(problem: Problem, name: str, end: End) -> Move | None:
    if end.value is None or not end.open:
        return None
    return away_from_zero(problem, (variable(name) - end.value) * end.side)


def price_of(problem: Problem, cost: float) -> float:
    """Of a derivative. With one name there is little else to try, and often many are needed."""
    ratio = cost / difficulty(problem.goal.poly)
    if len(problem.names) == 1:
        return 0.25 if ratio < 1.05 else 0.75 if ratio < 1.3 else 1.5
    return 0.5 if ratio < 0.8 else 1 if ratio < 1 else 1.5 if ratio < 1.3 else 2.5


def monotonicity(problem: Problem) -> Offers:
    cloud, offers = cloud_of(problem), []
    for name in smooth_names(problem):
        rank = 0
        for cost, divisor, form, slope in forms_of(problem, name):
            if not (side := cloud.sign(slope)):
                continue
            price, rank = price_of(problem, cost) + rank * 0.75, rank + 1
            options = ends(problem, form, name, side)
            for end in options:
                start = [*_dividing(problem, divisor, form), _approach(problem, name, end)]
                for strictly in (False, True) if problem.goal.relation == ">" else (False,):
                    step = chain(*start, move(analysis.monotone, name, end, strictly))
                    offers.append((cost, price, step))
            if len(options) > 1 and rank == 1:
                first, second = (end.value or ZERO for end in options[:2])
                if not cloud.sign(first - second):
                    offers.append((cost, price + 0.5, move(rules.split, first >= second)))
    yield from ((price, step) for _, price, step in sorted(offers, key=lambda offer: offer[0]))


def elimination(problem: Problem) -> Offers:
    """Put a name at its one bound, if it stands outside all functions and plainly helps."""
    poly, atoms = problem.goal.poly, transcendentals(problem.goal.poly)
    for name in smooth_names(problem) if atoms else ():
        if all(name not in atom.names for atom in atoms):
            slope = derivative(poly, name)
            side = cloud_of(problem).sign(slope)
            if side and problem.signs.shows(slope * side >= 0):
                end, *others = ends(problem, poly, name, side)
                if not others and not end.open and end.value is not None:
                    [away] = end.holds(variable(name), inside=True)
                    strictly = problem.goal.relation == ">" and problem.signs.shows(away)
                    yield PREFERRED, move(analysis.monotone, name, end, strictly)
                    return


def extremes(problem: Problem) -> Offers:
    cloud, poly = cloud_of(problem), problem.goal.poly
    for name in smooth_names(problem):
        slope = derivative(poly, name)
        if cloud.sign(slope) or not transcendentals(poly):
            continue
        curvature = derivative(slope, name)
        concave = cloud.sign(curvature) < 0 or curvature == ZERO
        low, high = (ends(problem, poly, name, side)[0] for side in (1, -1))
        edges = (_approach(problem, name, end) for end in (low, high))
        price = price_of(problem, difficulty(curvature)) if concave else 2.5
        yield price, chain(*edges, move(analysis.extremes, name, low, high, concave))


def worst_ends(problem: Problem) -> Offers:
    """Put a name at its worst end in each term apart, where the term is monotone."""
    cloud, poly = cloud_of(problem), problem.goal.poly
    for name in smooth_names(problem):
        groups = grouped(poly, TRANSCENDENTAL, name).items()
        parts = [key * c for key, c in groups if name in key.names | c.names]
        sides = [cloud.sign(derivative(part, name)) for part in parts if 1 < len(parts) <= 4]
        bounded = {bound.side for bound in bounds_on(name, problem.signs)}
        steps, lower = [], poly
        for part, side in zip(parts, sides, strict=True) if len(set(sides)) > 1 else ():
            end = ends(problem, part, name, side)[0] if side in bounded else None
            if end and end.value is not None and not end.open:
                lower = lower - part + rewrite(part, {name: end.value}, problem.signs)
                steps.append(at_least(problem, lower))
        if steps and difficulty(lower) < difficulty(poly) + 8:
            yield 0.25 if name not in lower.names else 0.5, chain(*steps)
