"""Moves that give something away: a term is replaced by a bound from a fact or a lemma."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

import numpy as np

from bounds.algebra.search.moves import (
    LOG_LIKE,
    PREFERRED,
    TRANSCENDENTAL,
    Move,
    Offers,
    at_least,
    chain,
    difficulty,
    facts_about,
    grouped,
    log_groups,
    move,
)
from bounds.algebra.search.samples import cloud_of
from bounds.algebra.trusted import normal, rules
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import primitive
from bounds.algebra.trusted.lemmas import lemma_at
from bounds.algebra.trusted.polynomials import ONE, ZERO, Fact, Poly, as_poly, total
from bounds.algebra.trusted.problems import Problem, at, bounds_on
from bounds.algebra.trusted.ranges import as_rational
from bounds.algebra.trusted.rules import Instance
from bounds.terms.errors import Refused


def _coefficient(poly: Poly, target: Poly) -> Poly:
    """What multiplies a product of functions."""
    heads = tuple({atom.head for atom in target.atoms})
    if any(head in ("sum", *LOG_LIKE) for head in heads):
        pair = target.items[0][0][0]
        terms = ((m, c) for m, c in poly.items if pair in m)
        return total(Poly({tuple(p for p in m if p != pair): c}) for m, c in terms)
    return grouped(poly, heads).get(target, ZERO)


def subtracting(problem: Problem, fact: Fact, target: Poly) -> tuple[Poly, Move] | None:
    """Take from the goal the multiple of a fact that rids it of `target`, if that looks safe."""
    cloud, signs = cloud_of(problem), problem.signs
    wanted, available = (_coefficient(poly, target) for poly in (problem.goal.poly, fact.poly))
    if ZERO in (wanted, available) or not cloud.sign(available):
        return None
    multiple = normal.cancel(normal.divide(wanted, available, signs), signs)
    if cloud.sign(multiple) <= 0:
        return None
    rest = problem.goal.poly - multiple * fact.poly
    if not cloud.admits(rest >= 0):
        return None
    rest = total(key * normal.cancel(c, signs) for key, c in grouped(rest, TRANSCENDENTAL).items())
    if problem.goal.relation == fact.relation == ">" and signs.shows(multiple > 0):
        return rest, move(rules.decompose, multiple > 0, fact, False)
    return rest, move(rules.decompose, multiple >= 0, fact, problem.goal.relation == ">")


def _targets(poly: Poly) -> list[Poly]:
    plain = [a.poly for a in poly.atoms if a.names and a.head in ("sum", *LOG_LIKE)]
    return plain + [key for key in grouped(poly, ("exp",)) if key != ONE]


def from_facts(problem: Problem) -> Offers:
    for fact in problem.facts if problem.goal.is_inequality else ():
        for target in _targets(fact.poly) if fact.relation in (">", ">=", "=") else ():
            for side in (1, -1) if fact.relation == "=" else (1,):
                oriented = fact if fact.is_inequality else fact.poly * side >= 0
                with suppress(Refused):
                    if found := subtracting(problem, oriented, target):
                        easier = difficulty(found[0]) < difficulty(problem.goal.poly)
                        yield 0.25 if easier else 1.5, found[1]


def _instances(problem: Problem) -> Iterator[tuple[Instance, Poly]]:
    """Lemmas that bound a function in the goal, the crudest first."""
    poly = problem.goal.poly
    exponentials = [key for key in grouped(poly, ("exp",)) if key != ONE]
    options = [(normal.log(key), key) for key in exponentials]
    for logs in log_groups(poly).values():
        logs = primitive(logs)[1]
        if all(part.atoms[0].poly == part.scaled(1 / part.items[0][1]) for part in logs.parts):
            options.append((logs, logs.atoms[0].poly))
    options += [(a.poly, a.poly) for a in poly.atoms if a.names and a.head == "log"]
    for name in ("exp is above its tangents", "the trapezoid bound", "the midpoint bound"):
        for a, target in dict.fromkeys(options):
            yield from (((name, pair), target) for pair in permutations((a, ZERO)))
    for a, target in options[: len(exponentials)]:
        yield ("exp is above its cubic", (a,)), target
        yield ("exp is below its quadratic", (a,)), target
        for atom in a.atoms:
            if atom.head == "name" and len(a.names) > 1:
                for name in ("exp is below its chords", "Bernoulli's inequality"):
                    yield (name, (normal.divide(a, atom.poly), atom.poly)), target
    for atom in filter(normal.is_recorded, poly.atoms):
        for instance in facts_about(atom.head, [atom.args[0]]):
            if atom in lemma_at(*instance).conclusion.poly.atoms:
                yield instance, atom.poly


def using_lemma(problem: Problem, instance: Instance, target: Poly) -> tuple[Poly, Move] | None:
    """What is left of the goal if a lemma rids it of `target`, and the move that does so."""
    with suppress(Refused):
        conditions, conclusion = lemma_at(*instance)
        if not all(map(cloud_of(problem).admits, conditions)):
            return None
        if found := subtracting(problem, at(conclusion, {}, problem.signs), target):
            return found[0], chain(found[1], move(rules.lemma, *instance))
    return None


def from_lemmas(problem: Problem) -> Offers:
    instances = _instances(problem) if problem.goal.is_inequality else ()
    found = dict(filter(None, (using_lemma(problem, *pair) for pair in instances)))
    for rank, rest in enumerate(sorted(found, key=difficulty)[:5]):
        if difficulty(rest) < difficulty(problem.goal.poly) + 2:
            yield 0.75 + rank / 4, found[rest]


def _at_ends(problem: Problem, poly: Poly, side: int) -> Iterator[Poly]:
    """Lower (`side` 1) or upper bounds on an expression, from a name in which it is monotone."""
    for name in sorted(poly.names) if len(problem.names) > 1 else ():
        with suppress(Refused):
            direction = cloud_of(problem).sign(derivative(poly, name)) * side
            for bound in bounds_on(name, problem.signs):
                if bound.side == direction and bound.value.names:
                    value = normal.rewrite(poly, {name: bound.value}, problem.signs)
                    if difficulty(value) < difficulty(poly):
                        yield value


def from_ranges(problem: Problem) -> Offers:
    """Drop a nonnegative part, or put a function at the end of its range."""
    poly, cloud, found = problem.goal.poly, cloud_of(problem), {}
    groups = grouped(poly, TRANSCENDENTAL) if problem.goal.is_inequality else {}
    for key, coefficient in groups.items():
        side = cloud.sign(coefficient)
        if key == ONE or not side:
            continue
        end = problem.signs.range(key)[0 if side > 0 else 1]
        values = [ZERO] if cloud.sign(key) == side else []
        if end.is_finite() and 1e-6 < abs(end) < 1e6:
            scaled = as_rational(end) * 64
            values.append(as_poly(scaled.floor() if side > 0 else scaled.ceil()) / 64)
        values += _at_ends(problem, key, side)
        for value in values:
            lower = poly + (value - key) * coefficient
            if cloud.admits(Fact(lower, problem.goal.relation)):
                found[lower] = at_least(problem, lower)
                break
    for rank, lower in enumerate(sorted(found, key=difficulty)[:3]):
        yield 0.5 + rank / 2, found[lower]


def rounding(problem: Problem) -> Offers:
    """Put a short decimal in place of a long constant term, if there is room."""
    poly = problem.goal.poly
    constant = total(part for part in poly.parts if not part.names)
    low = problem.signs.range(constant)[0] if constant.size > 16 and poly.names else None
    if low is not None and 1e-8 < abs(low) < 1e15 and problem.goal.is_inequality:
        decimal = as_poly((as_rational(low) * 10**8).floor()) / 10**8
        yield PREFERRED, at_least(problem, poly - constant + decimal)


def shares(problem: Problem) -> Offers:
    """Give each of several small terms its own share of the one large term."""
    cloud, parts = cloud_of(problem), problem.goal.poly.parts
    signs = [cloud.sign(part) for part in parts]
    if signs.count(1) != 1 or not 2 <= signs.count(-1) == len(parts) - 1 <= 6:
        return
    large = parts.pop(signs.index(1))
    ratios = (-cloud.values(part) / cloud.values(large) for part in parts)
    needs = [float(np.max(ratio, initial=0, where=np.isfinite(ratio))) for ratio in ratios]
    if sum(needs) < 1 + 1e-9 and len(problem.goal.poly.names) > 1 and problem.goal.is_inequality:
        spare, lower, steps = max(1 - sum(needs), 0) / len(parts), problem.goal.poly, []
        for part, need in zip(parts[:-1], needs, strict=False):
            lower -= part + large * Fraction(need + spare).limit_denominator(24)
            steps.append(at_least(problem, lower))
        yield 0.25, chain(*steps)
