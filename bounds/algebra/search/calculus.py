"""Moves along one variable: monotonicity, concavity, and splits where the slope turns."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

import numpy as np

from bounds.algebra.search.moves import (
    PREFERRED,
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
from bounds.algebra.search.samples import Cloud, cloud_of
from bounds.algebra.trusted import analysis, normal, rules
from bounds.algebra.trusted.analysis import End
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import factor
from bounds.algebra.trusted.normal import rewrite
from bounds.algebra.trusted.polynomials import (
    ONE,
    ZERO,
    Fact,
    Poly,
    Refused,
    as_poly,
    total,
    variable,
)
from bounds.algebra.trusted.problems import Problem, bounds_on, requirements, solve
from bounds.algebra.trusted.smt import exponents_in

SMOOTH = ("name", "base", "exp", "log", "Phi")


def smooth_names(problem: Problem) -> list[str]:
    poly = problem.goal.poly
    rough = [atom.names for atom in poly.all_atoms if atom.head not in SMOOTH]
    return sorted(poly.names.difference(*rough)) if problem.goal.is_inequality else []


def _divisors(poly: Poly, name: str) -> Iterator[Poly]:
    """What to divide by, so that a derivative loses a function or a degree."""
    yield ONE
    for coefficient in grouped(poly, ("log", "Phi"), name).items():
        if coefficient[0] != ONE:
            yield coefficient[1]
    groups = grouped(poly, ("exp",), name)
    for exponential, coefficient in groups.items() if len(groups) > 1 else ():
        yield exponential
        if not transcendentals(coefficient):
            yield exponential * coefficient
    below = [normal.power(part, e) for part, e in factor(poly)[1] if e < 0]
    yield math.prod(below, start=ONE)
    degrees = {dict(m).get(variable(name).atoms[0], 0) for m in poly.terms}
    if transcendentals(poly):
        yield from (normal.power(variable(name), e) for e in sorted(degrees)[-2:])


@lru_cache(maxsize=1 << 10)
def _forms(problem: Problem, name: str) -> list[tuple[float, Poly, Poly, Poly]]:
    """Divisors with the quotient and its derivative, by the difficulty of that derivative."""
    poly, signs, cloud, found = problem.goal.poly, problem.signs, cloud_of(problem), {}
    for candidate in _divisors(poly, name):
        with suppress(Refused):
            powers = [(part, e) for part, e in factor(candidate)[1] if name in part.names]
            divisor = math.prod((normal.power(part, e, signs) for part, e in powers), start=ONE)
            inverse = math.prod((normal.power(part, -e, signs) for part, e in powers), start=ONE)
            if (seen := cloud.sign(divisor)) and divisor * seen not in found:
                groups = grouped(poly, TRANSCENDENTAL).items()
                form = total(key * normal.cancel(c * inverse * seen, signs) for key, c in groups)
                form = poly if divisor == ONE else form
                slope = derivative(form, name)
                cost = difficulty(slope)
                found[divisor * seen] = cost, divisor * seen, form, slope
    return sorted(found.values(), key=lambda form: form[0])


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
    return not any(cloud_of(problem).fails(need).any() for need in needs)


def ends(problem: Problem, poly: Poly, name: str, side: int) -> list[End]:
    """The bounds on one side of a name, the nearest first, or else infinity."""
    cloud, x = cloud_of(problem), variable(name)
    values = [b.value for b in bounds_on(name, problem.signs) if b.side == side]
    if not values:
        end = problem.signs.range(x)[side < 0]
        whole = end.is_finite() and abs(end) < 1e9 and (end.floor() if side > 0 else end.ceil())
        values = [] if whole is False else [as_poly(whole.unique_fmpz())]
    values.sort(key=lambda value: -side * np.nanmedian(np.append(cloud.values(value), 0)))
    found = [End(v, side, not _is_defined_at(problem, poly, name, v)) for v in values[:3]]
    return found or [End(None, side)]


def _approach(problem: Problem, name: str, end: End) -> Move | None:
    if end.value is None or not end.open:
        return None
    return away_from_zero(problem, (variable(name) - end.value) * end.side)


def _price(problem: Problem, cost: float) -> float:
    """Of a derivative. With one name there is little else to try, and often many are needed."""
    ratio = cost / difficulty(problem.goal.poly)
    if len(problem.names) == 1:
        return 0.25 if ratio < 1.05 else 0.75 if ratio < 1.3 else 1.5
    return 0.5 if ratio < 0.8 else 1 if ratio < 1 else 1.5 if ratio < 1.3 else 2.5


def monotonicity(problem: Problem) -> Offers:
    cloud, offers = cloud_of(problem), []
    for name in smooth_names(problem):
        rank = 0
        for cost, divisor, form, slope in _forms(problem, name):
            if not (side := cloud.sign(slope)):
                continue
            price, rank = _price(problem, cost) + rank * 0.75, rank + 1
            options = ends(problem, form, name, side)
            for end in options:
                start = [*_dividing(problem, divisor, form), _approach(problem, name, end)]
                for strictly in (False, True)[: 1 + (problem.goal.relation == ">")]:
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
                    strictly = problem.goal.relation == ">" and problem.signs.shows(
                        end.holds(variable(name), inside=True)[0]
                    )
                    yield PREFERRED, move(analysis.monotone, name, end, strictly)
                    return


def _roots(problem: Problem, poly: Poly, name: str) -> Iterator[Poly]:
    for part, _ in factor(poly)[1]:
        if name in part.names and (bound := solve(Fact(part, "="), name, problem.signs)):
            yield bound.value


def _landmarks(problem: Problem, name: str) -> list[Poly]:
    """Values of a name at which the goal may be tight."""
    poly = problem.goal.poly
    logs = [atom.args[0] for atom in poly.all_atoms if atom.head == "log"]
    zeros = [
        *exponents_in(poly),
        *(u - 1 for u in logs),
        *(u - v for u, v in combinations(logs, 2)),
    ]
    zeros += [*grouped(poly, TRANSCENDENTAL, name).values(), *log_groups(poly).values()]
    found = [ZERO, ONE, ONE / 2, -ONE, normal.exp(ONE)]
    found += map(variable, sorted(poly.names - {name}))
    for zero in [zero for zero in zeros if name in zero.names][:12]:
        with suppress(Refused):
            found += _roots(problem, zero, name)
    return list(dict.fromkeys(found))


def log_groups(poly: Poly) -> dict[Poly, Poly]:
    """Sums of logs whose coefficients are in proportion, by that coefficient."""
    groups: dict[Poly, Poly] = {}
    for key, coefficient in grouped(poly, ("log",)).items():
        if key != ONE:
            scale = coefficient.items[0][1]
            unit = coefficient.scaled(1 / scale)
            groups[unit] = groups.get(unit, ZERO) + key.scaled(scale)
    return groups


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

        forms = _forms(problem, name)
        for value in filter(is_inside, _landmarks(problem, name)):
            if _vanishes_at(problem, poly, name, value):
                found[value] = 0.5 if forms[0][0] < 1.2 * difficulty(poly) else 1
        for cost, _, _, slope in forms:
            for value in filter(is_inside, _roots(problem, slope, name)):
                found.setdefault(value, _price(problem, cost) + value.size // 16 / 2)
        for value in found:
            sides = cloud.signs(x - value)
            easier = (slope for cost, _, _, slope in forms if cost < difficulty(poly))
            if any((cloud.signs(slope) * sides >= 0).all() for slope in easier):
                found[value] = 0  # It is the minimum, and all that is left is to go there.
        for divisor in _divisors(poly, name):
            for value in filter(is_inside, _roots(problem, divisor, name)):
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
    for rank, (_, _, _, slope) in enumerate(_forms(problem, name)[:2]):
        signs = cloud.signs(slope)[order]
        points, signs = cloud.columns[name][order][signs != 0], signs[signs != 0]
        turns = np.flatnonzero(np.diff(signs))
        for side in (1, -1) if len(turns) else ():
            end = ends(problem, poly, name, side)[0]
            if end.value is None or end.open or _vanishes_at(problem, poly, name, end.value):
                near = points[turns[0]] if side > 0 else points[turns[-1] + 1]
                far = near - side * (1 + abs(near)) if end.value is None else points[-(side < 0)]
                if near != far:
                    cut = _decimal_between(*sorted((near, far)))
                    yield 0.25 + rank, move(rules.split, x >= cut)
                    break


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
        price = _price(problem, difficulty(curvature)) if concave else 2.5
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
