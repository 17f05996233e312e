"""Moves that put a goal in another form: logs of both sides, squares, and new variables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from bounds.algebra.search.moves import (
    LOG_LIKE,
    PREFERRED,
    Move,
    Offers,
    away_from_zero,
    chain,
    core,
    difficulty,
    grouped,
    log_groups,
    move,
    transcendentals,
)
from bounds.algebra.search.samples import EXP_LIKE, cloud_of
from bounds.algebra.trusted import normal, rules
from bounds.algebra.trusted.factors import factor, primitive
from bounds.algebra.trusted.polynomials import (
    BINDING,
    ONE,
    Fact,
    Poly,
    as_poly,
    product_of,
    total,
    variable,
)
from bounds.algebra.trusted.problems import Problem, solve
from bounds.algebra.trusted.signs import PLUS
from bounds.algebra.trusted.smt import exponents_in
from bounds.terms.errors import Refused


def logarithms(problem: Problem) -> Offers:
    poly, cloud = problem.goal.poly, cloud_of(problem)
    if problem.goal.relation not in (">", ">=", "="):
        return
    groups = [key * c for key, c in grouped(poly, EXP_LIKE).items()]
    exponents = (e for monomial in poly.terms for _, e in monomial)
    if len(groups) == 1 and any(e.denominator > 3 or not -8 <= e <= 8 for e in exponents):
        groups = poly.parts
    signs = [cloud.sign(group) for group in groups]
    if len(groups) > 1 and all(signs) and 1 in (signs.count(1), signs.count(-1)):
        larger = total(group for group, sign in zip(groups, signs, strict=True) if sign > 0)
        sides = larger, larger - poly
        parts = (part for side in sides for part, _ in factor(side)[1])
        edges = [away_from_zero(problem, part * cloud.sign(part)) for part in dict.fromkeys(parts)]
        mixed = any(a.head in ("sum", *LOG_LIKE) and a.names for a in poly.atoms)
        longest = max(len(part.terms) for side in sides for part, _ in ((ONE, 1), *factor(side)[1]))
        price = (0.5 if longest <= 2 else 1) + (len(groups) > 2) / 2 + mixed
        price = PREFERRED if longest == 1 and not mixed else price
        yield price, chain(*edges, move(rules.compare, larger, "log"))


def exponentials(problem: Problem) -> Offers:
    """Take exp of both sides, if they are sums of logs with small whole coefficients."""
    poly = problem.goal.poly
    logs = {atom.poly: poly.terms.get(((atom, 1),)) for atom in poly.atoms if atom.head == "log"}
    alone = len(logs) == len(poly.terms) - bool(poly.constant)
    if logs and all(logs.values()) and (alone or any(map(exponents_in, logs))):
        scale = abs(primitive(total(log.scaled(c) for log, c in logs.items()))[0])
        unit = Fact(poly.scaled(1 / scale), problem.goal.relation)
        if all(abs(c / scale) <= 8 for c in logs.values()) and unit.is_inequality:
            larger = total(part for part in unit.poly.parts if part.items[0][1] > 0)
            scaling = None if scale == 1 else move(rules.decompose, as_poly(scale) > 0, unit)
            others = len(poly.terms) - len(logs) - bool(poly.constant)
            yield others / 2, chain(scaling, move(rules.compare, larger, "exp"))


def squares(problem: Problem) -> Offers:
    """Put a root alone on one side, and raise both to a power."""
    poly, cloud = problem.goal.poly, cloud_of(problem)
    roots = {a: e for m, _ in poly.items for a, e in m if e.denominator > 1 and a.head != "exp"}
    for atom, e in roots.items() if problem.goal.relation in (">", ">=", "=") else ():
        if atom.names and atom.head != "name" and e.denominator <= 3:
            side = total(Poly({m: c}) for m, c in poly.items if dict(m).get(atom, 0) % 1)
            larger = side if cloud.sign(side) > 0 else poly - side
            count, step = len(transcendentals(poly)), move(rules.compare, larger, e.denominator)
            # If the root alone holds the functions, squaring multiplies none of them together.
            if count and len(side.terms) == 1 and not transcendentals(poly - side):
                yield 0.25, step
            if cloud.sign(larger - poly) > 0 or side != larger:
                yield 1 + count / 2, step
            else:
                yield 1.5, move(rules.split, larger - poly > 0)


def _without_numbers(poly: Poly) -> Poly:
    """A sum or product with its constant terms, or constant factors, left out."""
    poly = total(part for part in poly.parts if part.names)
    if len(poly.terms) == 1:
        return product_of((atom, e) for atom, e in poly.items[0][0] if atom.names)
    return primitive(poly)[1]


def _meanings(problem: Problem) -> Iterator[Poly]:
    """Expressions that may deserve a name of their own."""
    poly = problem.goal.poly
    inner = [arg for atom in poly.all_atoms if atom.head not in BINDING for arg in atom.args]
    for expression in (*exponents_in(poly), *inner):
        yield from expression.parts
        yield expression
    for expression in (poly, *inner):
        for logs in log_groups(expression).values():
            yield logs
            with suppress(Refused):
                yield normal.exp(primitive(logs)[1])
    yield from (atom.poly for atom in poly.all_atoms if atom.head in ("log", "exp"))
    if 1 < len(poly.names) <= 4:
        names = [variable(name) for name in sorted(poly.names)]
        yield from (normal.divide(x, y) for x, y in permutations(names, 2))
        for first, second in permutations(poly.parts[:4], 2):
            if not transcendentals(first + second):
                yield normal.divide(first, second)


def _changes(problem: Problem, meaning: Poly) -> Iterator[tuple[float, Move]]:
    cloud, new = cloud_of(problem), problem.fresh("y")
    sign = cloud.sign(meaning)
    meaning = meaning * (sign or 1)
    y, strict = variable(new), problem.signs.sign(meaning) == PLUS
    known = (Fact(y, ">" if strict else ">="),) if sign else ()
    signs = problem.signs.assuming(known)
    for old in sorted(meaning.names):
        if bound := solve(Fact(meaning - y, "="), old, signs):
            goal = normal.rewrite(problem.goal.poly, {old: bound.value}, signs)
            loses_a_name = len(core(goal).names) < len(core(problem.goal.poly).names)
            after = difficulty(goal) - 8 * loses_a_name
            after += problem.signs.is_integer(variable(old)) / 2 + (bound.value.size > 12) * 4
            yield after, move(rules.change, old, bound.value, new, meaning, known)


def new_variables(problem: Problem) -> Offers:
    poly, found = problem.goal.poly, list[tuple[float, Move]]()
    nested = any(transcendentals(atom.args[0]) for atom in transcendentals(poly))
    if len(poly.names) + nested + bool(transcendentals(poly)) < 3:
        return
    before = difficulty(poly)
    meanings = dict.fromkeys(map(_without_numbers, _meanings(problem)))
    for meaning in list(meanings)[:16]:
        if meaning.names and meaning.size > 2:
            with suppress(Refused):
                found += _changes(problem, meaning)
        if any(after < before - 12 for after, _ in found):
            break
    found.sort(key=lambda option: option[0])
    for rank, (after, step) in enumerate(found[:3]):
        if after < before - 12 and not rank:
            yield PREFERRED, step
        elif after < before - 0.5:
            yield rank + (0.5 if after < before - 4 else 1), step
