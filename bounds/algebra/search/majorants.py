"""Moves that bound an integral or a series by a simpler one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from bounds.algebra.search.antiderivatives import integral
from bounds.algebra.search.enclosing import is_enclosed
from bounds.algebra.search.evaluations import by_steps, evaluations, exact_value
from bounds.algebra.search.improper import Improper, opened_in
from bounds.algebra.search.moves import Move, Offers, chain, move
from bounds.algebra.search.sums import integral_tests
from bounds.algebra.trusted import integrals, normal, rules
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import content, divided
from bounds.algebra.trusted.lemmas import INFINITE_SERIES
from bounds.algebra.trusted.normal import HALF, divide, rewrite
from bounds.algebra.trusted.polynomials import (
    ONE,
    ZERO,
    Atom,
    Poly,
    exponent_of,
    product_of,
    separate,
    total,
    variable,
)
from bounds.algebra.trusted.problems import Problem
from bounds.terms.errors import Refused


def _simpler_bodies(s: Improper) -> Iterator[Poly]:
    """With one factor held at an end, one term of a base, or the tangent to an exponent."""
    if s.index not in s.body.names:
        return
    x, [monomial, *_] = variable(s.index), separate(s.body, s.index)
    for atom in s.body.all_atoms:
        if s.index not in atom.names or atom.head == "name":
            continue
        values = [*atom.args] if atom.head == "max" else []
        if atom.head == "base":
            terms = [product_of(m) * c for m, c in separate(atom.poly, s.index).items()]
            values += [
                *terms,
                *([2 * normal.maximum(terms[0], terms[1])] if len(terms) == 2 else []),
            ]
        if atom.head == "indicator":
            values += [ZERO, ONE]
        if atom.head == "ceil":
            values += [atom.args[0], atom.args[0] + 1]
        for value in (*values, *_extremes(s, atom)):
            with suppress(Refused):
                yield normal.replace(s.body, ((atom, value),), s.signs)
    with suppress(Refused):
        exponent = exponent_of(monomial)
        tangent = s.at(exponent, s.low) + s.at(derivative(exponent, s.index), s.low) * (x - s.low)
        yield s.body * normal.exp(tangent - exponent, s.signs)
        yield s.body * normal.exp(
            s.at(exponent, s.low) + s.at(exponent, x - s.low) - exponent, s.signs
        )
    for power in (1, -1, 2):
        with suppress(Refused):
            yield s.body * normal.power(divide(x, s.low), power)


def _by_concavity(s: Improper) -> Iterator[Poly]:
    """With a root of a sum taken apart, or with the tangent at the mean, as Jensen has it."""
    for atom, e in content(s.body):
        is_curved = e != 1 or atom.head == "log"
        if s.index not in atom.names or atom.head == "exp" or not is_curved:
            continue
        weight, u = divided(s.body, [(atom, e)]), atom.args[0] if e == 1 else atom.poly
        with suppress(Refused):
            if 0 < e < 1 and len(parts := separate(u, s.index)) > 1:
                roots = (normal.power(product_of(m) * c, e, s.signs) for m, c in parts.items())
                yield weight * total(roots)
        with suppress(Refused):
            signs = s.problem.signs
            mean = divide(exact_value(s, weight * u), exact_value(s, weight), signs)
            mean = normal.cancel(mean, signs)
            change = divide(u, mean, signs) - 1
            if e == 1:
                yield weight * (normal.log(mean, signs) + change)
            else:
                yield weight * normal.power(mean, e, signs) * (1 + change * e)


def _extremes(s: Improper, atom: Atom) -> Iterator[Poly]:
    for end in s.atom.operands:
        with suppress(Refused):
            yield s.at(atom.poly, end)
    if normal.is_recorded(atom):
        yield from (ONE, -ONE)


def _from_the_goal(s: Improper) -> Iterator[tuple[float, Poly]]:
    """What is still to come after the index, if the claimed bound says so."""
    x, claimed = variable(s.index), s.claimed()
    if claimed is None:
        return
    yield from ((0.25, rest) for rest in s.moved(claimed, s.low, x))
    shapes = [s.body, s.body * x, normal.power(x, -1)]
    for high in s.atom.operands[1:]:
        yield from ((0.25, -area) for area in s.moved(claimed, high, x))
        shapes = [high - x]
    for shape in shapes:
        with suppress(Refused):
            yield 0.5, claimed * divide(shape, s.at(shape, s.low), s.signs)
    if s.is_discrete and (area := integral(s.body, s.index, s.signs)) not in (None, ZERO):
        shape = s.at(area, x - 1)
        yield 1, claimed * normal.exp(exponent_of(shape.items[0][0]), s.signs)


def _from_the_terms(s: Improper) -> Iterator[tuple[float, Poly]]:
    """The tail of a series, by the ratio test, or by integrals as Euler and Maclaurin do."""
    k = variable(s.index)
    with suppress(Refused):
        ratio = normal.cancel(divide(s.at(s.body, k + 1), s.body, s.signs), s.signs)
        yield 0.25, divide(s.body, 1 - s.at(rewrite(ratio, {}, s.signs), s.low), s.signs)
    for price, body in ((0.25, s.body), *((0.75, body) for body in _simpler_bodies(s))):
        if (area := integral(body, s.index, s.signs)) is not None:
            for shift in (0, 1, HALF):
                with suppress(Refused):
                    yield price, -s.at(area, k - shift)
            yield price + 0.25, body - area
            yield price + 0.25, body / 2 - area
            yield price + 0.5, body / 2 - area - derivative(body, s.index) / 12


def _exponential_series(s: Improper, side: int) -> Iterator[Move]:
    """The one that the claimed bound suggests, and Chernoff's, which is tight at the first term."""
    options = []
    for part in (s.claimed() or ZERO).parts if s.is_discrete else ():
        if (x := exponent_of(part.items[0][0])) != ZERO:
            options.append((x, part * normal.exp(-x)))
    if any(atom.head == "factorial" for atom in s.body.atoms) and s.low.names:
        with suppress(Refused):
            term = INFINITE_SERIES["the series of exp"](s.low, s.low).term
            scale = rewrite(divide(s.at(s.body, s.low), term), {}, s.problem.signs)
            options.append((s.low, scale))
    for x, scale in options:
        args = "the series of exp", (x,), ZERO, scale, side
        yield move(integrals.known_series, s.atom, s.index, *args)


def _by_another_body(s: Improper, side: int) -> Offers:
    """Evaluate with that body at once, or else go on with it."""
    for body in dict.fromkeys([s.body, *_simpler_bodies(s), *_by_concavity(s)]):
        if s.cloud.admits((body - s.body) * side >= 0):
            with suppress(Refused):
                steps = [s.named(step) for step in evaluations(s, body, side)]
                yield from ((0.5, step) for step in steps)
                other = s.over(body)
                if not steps and other.head == s.atom.head and other != s.atom:
                    weights = (other, ONE), (s.atom, -ONE)
                    yield 1, s.bounded(move(integrals.pointwise, weights, side))


def comparisons(problem: Problem) -> Offers:
    for s in [s for s in opened_in(problem) if not is_enclosed(s.atom)][:2]:
        rests: list[tuple[float, Poly]] = [(0, ZERO)]
        for source in (_from_the_goal, _from_the_terms)[: 1 + s.is_discrete]:
            with suppress(Refused):
                rests.extend(source(s))
        for side in (0,) if problem.goal.relation == "=" else s.sides():
            if s.is_discrete and side:
                price = 0.5 if integral(s.body, s.index, s.signs) is None else 0.25
                yield from ((price, step) for step in integral_tests(s, side))
            for price, rest in rests:
                with suppress(Refused):
                    yield price, s.named(by_steps(s, rest if s.is_discrete else -rest, side))
            yield from _by_another_body(s, side) if side else ()
            yield from ((0.75, s.named(step)) for step in _exponential_series(s, side))
        if s.is_discrete:
            for price, count in ((0.5, 1), (1, 2), (1, 5), (1.5, 16)):
                yield price, move(integrals.cut, s.atom, s.low + count - 1)
        elif len(s.atom.operands) == 1 and not problem.signs.shows(s.low >= 1):
            yield 1, chain(move(rules.split, s.low >= 1), move(integrals.cut, s.atom, ONE))
