"""Where to cut the range of a variable, so that calculus or boxes can settle each piece."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

import numpy as np

from bounds.algebra.search.calculus import divisors, ends, forms_of, price_of, smooth_names
from bounds.algebra.search.moves import (
    TRANSCENDENTAL,
    Offers,
    difficulty,
    grouped,
    log_groups,
    move,
    roots,
    transcendentals,
)
from bounds.algebra.search.samples import Cloud, cloud_of
from bounds.algebra.trusted import normal, rules
from bounds.algebra.trusted.normal import rewrite
from bounds.algebra.trusted.polynomials import ONE, ZERO, Poly, variable
from bounds.algebra.trusted.problems import Problem
from bounds.algebra.trusted.smt import exponents_in
from bounds.terms.errors import Refused


def _landmarks(problem: Problem, name: str) -> list[Poly]:
    """Values of a name at which the goal may be tight."""
    poly = problem.goal.poly
    logs = [atom.args[0] for atom in poly.all_atoms if atom.head == "log"]
    zeros = [*exponents_in(poly), *(u - 1 for u in logs)]
    zeros += (u - v for u, v in combinations(logs, 2))
    zeros += [*grouped(poly, TRANSCENDENTAL, name).values(), *log_groups(poly).values()]
    found = [ZERO, ONE, ONE / 2, -ONE, normal.exp(ONE)]
    found += map(variable, sorted(poly.names - {name}))
    for zero in [zero for zero in zeros if name in zero.names][:12]:
        with suppress(Refused):
            found += roots(zero, name, problem.signs)
    return list(dict.fromkeys(found))


def _vanishes_at(problem: Problem, poly: Poly, name: str, value: Poly) -> bool:
    with suppress(Refused):
        cloud = cloud_of(problem)
        moved = Cloud({**cloud.columns, name: cloud.values(value)}, cloud.size)
        if moved.sign(poly):
            return False
        values, errors = cloud.rounded(rewrite(poly, {name: value}))
        return bool((abs(values) <= errors).any() and not (abs(values) > errors).any())
    return False


def turning_points(problem: Problem) -> Offers:
    """Split where the goal is tight or stationary, or where a divisor changes sign."""
    cloud, poly = cloud_of(problem), problem.goal.poly
    for name in smooth_names(problem) if transcendentals(poly) else ():
        x, found = variable(name), dict[Poly, float]()

        def is_inside(value: Poly, x: Poly = x) -> bool:
            return {1, -1} <= set(cloud.signs(x - value))

        forms = forms_of(problem, name)
        for value in filter(is_inside, _landmarks(problem, name)):
            if _vanishes_at(problem, poly, name, value):
                found[value] = 0.5 if forms[0].cost < 1.2 * difficulty(poly) else 1
        for cost, _, _, slope in forms:
            for value in filter(is_inside, roots(slope, name, problem.signs)):
                found.setdefault(value, price_of(problem, cost) + value.size // 16 / 2)
        for value in found:
            sides = cloud.signs(x - value)
            easier = (slope for cost, _, _, slope in forms if cost < difficulty(poly))
            if any((cloud.signs(slope) * sides >= 0).all() for slope in easier):
                found[value] = 0  # It is the minimum, and all that is left is to go there.
        for divisor in divisors(poly, name):
            for value in filter(is_inside, roots(divisor, name, problem.signs)):
                found.setdefault(value, 1.5)
        yield from ((price, move(rules.split, x >= value)) for value, price in found.items())


def _decimal_between(low: float, high: float) -> Fraction:
    """A short decimal in the middle half of a range."""
    middle = math.sqrt(low * high) if low >= 1 and high > 9 * low else (low + high) / 2
    step = Fraction(10) ** math.floor(math.log10(min(middle - low, high - middle)))
    return round(Fraction(middle) / step) * step


def pieces(problem: Problem) -> Offers:
    """With one name, cut off each end that boxes cannot settle, where the goal is monotone."""
    if len(problem.names) != 1 or not smooth_names(problem):
        return
    [name], cloud, poly = problem.names, cloud_of(problem), problem.goal.poly
    x, order = variable(name), np.argsort(cloud.columns[name])
    for rank, (_, _, _, slope) in enumerate(forms_of(problem, name)[:2]):
        signs = cloud.signs(slope)[order]
        points, signs = cloud.columns[name][order][signs != 0], signs[signs != 0]
        turns = np.flatnonzero(np.diff(signs))
        for side in (1, -1) if len(turns) else ():
            end = ends(problem, poly, name, side)[0]
            if end.value is None or end.open or _vanishes_at(problem, poly, name, end.value):
                near = points[turns[0]] if side > 0 else points[turns[-1] + 1]
                last = points[0] if side > 0 else points[-1]
                far = near - side * (1 + abs(near)) if end.value is None else last
                if near != far:
                    cut = _decimal_between(*sorted((near, far)))
                    yield 0.25 + rank, move(rules.split, x >= cut)
                    break
