"""Moves for integrals and infinite series: cut the range, evaluate, split, or compare."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import wraps

import numpy as np

from bounds.algebra.search import tidying
from bounds.algebra.search.antiderivatives import integral, irreducible_part
from bounds.algebra.search.evaluations import by_steps, closed_ends, evaluations
from bounds.algebra.search.moves import PREFERRED, Move, Offers, chain, move
from bounds.algebra.search.opened import Opened
from bounds.algebra.search.samples import Cloud, along, cloud_of
from bounds.algebra.trusted import integrals, normal, rules
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import content, divided, factor
from bounds.algebra.trusted.limits import UnknownSign
from bounds.algebra.trusted.normal import HALF, divide, rewrite
from bounds.algebra.trusted.polynomials import (
    ABSURD,
    BINDING,
    CONVERGENCE,
    ONE,
    ZERO,
    Atom,
    Fact,
    Poly,
    as_poly,
    exponent_of,
    powers_in,
    product_of,
    separate,
    variable,
)
from bounds.algebra.trusted.problems import Problem, solve
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS
from bounds.numerics.floats import Array
from bounds.terms.errors import Refused

Source = Callable[[Problem], Offers]
NEGLIGIBLE = 1e-8
TESTS = tuple(CONVERGENCE.values())


class _Improper(Opened):
    """Its body takes the side of each kink on which the whole range seems to lie."""

    def __init__(self, problem: Problem, atom: Atom) -> None:
        super().__init__(problem, atom, problem.fresh("k" if atom.head == "series" else "x"))
        for kink in self.body.all_atoms if atom.head in CONVERGENCE else ():
            if kink.head in ("abs", "max"):
                u, v, *_ = *kink.args, -kink.args[0]
                if side := self.cloud.sign(u - v):
                    self.body = normal.replace(self.body, ((kink, u if side > 0 else v),))

    @property
    def cloud(self) -> Cloud:
        return cloud_of(self.inside)

    @property
    def is_discrete(self) -> bool:
        return self.atom.head in ("series", "summable")

    def over(self, body: Poly) -> Atom:
        """The atom with another body."""
        ends, signs = self.atom.operands, self.problem.signs
        return normal.binding(self.atom.head, body, self.index, ends, signs).as_atom


def _opened(problem: Problem, heads: Iterable[str] = CONVERGENCE) -> list[_Improper]:
    return [_Improper(problem, atom) for atom in problem.atoms if atom.head in heads]


def _signed(problem: Problem, poly: Poly) -> tuple[Fact, Move]:
    """A strict sign that it seems to have, and the move that proves it or sets the rest aside."""
    signs, possible = cloud_of(problem).signs(poly), problem.signs.sign(poly)
    is_positive = (signs > 0).any() or (not (signs < 0).any() and possible & PLUS)
    fact = poly > 0 if is_positive else poly < 0
    is_certain = len(signs) > 20 and (signs == (1 if is_positive else -1)).all()
    return fact, move(rules.have, fact) if is_certain else move(rules.split, fact.negation)


def _settling_signs(source: Source) -> Source:
    """Where a limit turns on a sign, settle that first."""

    @wraps(source)
    def offers(problem: Problem) -> Offers:
        steps: list[Move] = []
        for _ in range(4):
            try:
                yield from ((price, chain(*steps, step)) for price, step in source(problem))
            except UnknownSign as unknown:
                if not unknown.poly.names <= problem.names or not unknown.poly.names:
                    return
                fact, step = _signed(problem, unknown.poly)
                problem, steps = problem.assuming(fact), [*steps, step]
            else:
                return

    return offers


def cases(problem: Problem) -> Offers:
    yield from tidying.cases(problem)
    goal = problem.goal
    if goal.relation == "!=" and not goal.poly.names:
        yield from tidying.signs_of_factors(problem)
    if goal.relation == "!=":
        yield from ((0.5, move(rules.have, goal.poly * side > 0)) for side in (1, -1))
    plain = tuple(f for f in problem.facts if all(a.head not in BINDING for a in f.poly.all_atoms))
    if plain != problem.facts:
        yield 0, move(rules.keep, plain)
    elif cloud_of(problem).size == 0:
        yield 0, move(rules.have, ABSURD)
    for atom in problem.atoms:  # Perhaps it cancels, or the facts say enough about it.
        if atom.head in BINDING and plain != problem.facts:
            yield 0, move(rules.abbreviate, atom, problem.fresh("S"))
            return


def _gaps(s: _Improper) -> Iterator[Poly]:
    """What vanishes where the body has a kink or a pole."""
    for atom, e in powers_in(s.body):
        if s.index in atom.names:
            if atom.head == "max" and s.atom.head in CONVERGENCE:
                yield atom.args[0] - atom.args[1]
            elif atom.head in ("abs", "^") and s.atom.head != "summable":
                yield atom.args[0]
            elif e < 0 and atom.head != "exp" and not s.is_discrete:
                yield atom.poly


def _cut_at_root(s: _Improper, gap: Poly) -> Iterator[Move]:
    cloud = cloud_of(s.problem)
    for end in s.atom.operands:
        with suppress(Refused):
            if len({1, -1} & set(cloud.signs(at_end := s.at(gap, end)))) == 2:
                yield move(rules.split, at_end >= 0)
    for part, _ in factor(gap)[1]:
        if s.index in part.names and (root := solve(Fact(part, "="), s.index, s.signs)):
            middle = rewrite(root.value, {}, s.problem.signs)
            if s.is_discrete:
                middle = normal.ceiling(middle, s.problem.signs) - 1
            facts = (
                middle + int(s.is_discrete) >= s.low,
                *(middle <= x for x in s.atom.operands[1:]),
            )
            if all((cloud.signs(fact.poly) > 0).any() for fact in facts):
                doubts = (move(rules.split, fact) for fact in facts if not cloud.admits(fact))
                yield next(doubts, move(integrals.cut, s.atom, middle))


def ranges(problem: Problem) -> Offers:
    """Make the range run forward, with no kink or pole inside."""
    for s in _opened(problem, (*CONVERGENCE, *TESTS)):
        for high in s.atom.operands[1:]:
            if not problem.signs.shows(high > s.low):
                yield PREFERRED, _signed(problem, high - s.low)[1]
                return
        if s.is_discrete and any(a.head == "^" and a.args[0] == ZERO for a in s.body.all_atoms):
            yield PREFERRED, move(integrals.cut, s.atom, s.low)  # 0^k is 0 after the first term.
            return
        for gap in _gaps(s):
            if s.signs.sign(gap) not in (PLUS, MINUS):
                for step in _cut_at_root(s, gap):
                    yield 0, step
                    return


@_settling_signs
def convergence(problem: Problem) -> Offers:
    for s in _opened(problem, TESTS)[:1]:
        closed = (False, False) if s.is_discrete else closed_ends(s, s.body)
        step = move(integrals.comparison_test, s.atom, closed)
        step.rule(problem, *step.args)
        yield PREFERRED, step


@_settling_signs
def closed_forms(problem: Problem) -> Offers:
    for s in _opened(problem):
        for step in evaluations(s, s.body, 0):
            try:
                value, whole = s.value(step), s.evaluated(step)
            except UnknownSign:
                raise
            except Refused:
                continue
            for atom, e in powers_in(value):
                if e < 0 and atom.head != "exp" and problem.signs.sign(atom.poly) & NULL:
                    whole = chain(_signed(problem, atom.poly)[1], whole)
            yield PREFERRED, whole
            return


def _replaced(s: _Improper, *weights: tuple[Atom, Poly]) -> Move:
    """Write the atom as a combination of others."""
    step = move(integrals.pointwise, (*weights, (s.atom, -ONE)), 0)
    return s.evaluated(step)


def linearity(problem: Problem) -> Offers:
    opened = _opened(problem)
    for s in opened[:1]:
        weights, rest = [], problem.goal.poly
        for other in opened:
            if (other.atom.head, other.atom.operands) == (s.atom.head, s.atom.operands):
                named = normal.replace(rest, ((other.atom, variable("#S")),))
                weights.append((other.atom, derivative(named, "#S")))
        if len(weights) > 1 and all("#S" not in weight.names for _, weight in weights):
            for side in (0,) if problem.goal.relation == "=" else (1,):
                names = [
                    move(rules.abbreviate, a, problem.fresh(f"S{i}"))
                    for i, (a, _) in enumerate(weights)
                ]
                yield 0, chain(move(integrals.pointwise, tuple(weights), side), *names)
    for s in opened[:2]:
        common = [(atom, e) for atom, e in content(s.body) if s.index not in atom.names]
        if s.over(core := divided(s.body, common)).names < s.atom.names:
            yield 0, _replaced(s, (s.over(core), product_of(common)))
        groups = [product_of(m) * c for m, c in separate(s.body, s.index).items()]
        if s.is_discrete and (part := irreducible_part(s.body, s.index, s.signs)) not in (
            s.body,
            ZERO,
        ):
            yield 0, _replaced(s, (s.over(part), ONE), (s.over(s.body - part), ONE))
        if 1 < len(groups) <= 6:
            yield 0.25, _replaced(s, *((s.over(part), ONE) for part in groups))


def _simpler_bodies(s: _Improper) -> Iterator[Poly]:
    """With one factor held at an end, one term of a base, or the tangent to an exponent."""
    x, [monomial, *_] = variable(s.index), separate(s.body, s.index)
    for atom in s.body.all_atoms:
        if s.index not in atom.names or atom.head == "name":
            continue
        values = [*atom.args] if atom.head == "max" else []
        if atom.head == "base":
            values += [product_of(m) * c for m, c in separate(atom.poly, s.index).items()]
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


def _extremes(s: _Improper, atom: Atom) -> Iterator[Poly]:
    for end in s.atom.operands:
        with suppress(Refused):
            yield s.at(atom.poly, end)
    if normal.is_recorded(atom):
        yield from (ONE, -ONE)


def _from_the_goal(s: _Improper) -> Iterator[tuple[float, Poly]]:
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
    if s.is_discrete and (area := integral(s.body, s.index, s.signs)) is not None:
        shape = s.at(area, x - 1)
        yield 1, claimed * normal.exp(exponent_of(shape.items[0][0]), s.signs)


def _from_the_terms(s: _Improper) -> Iterator[tuple[float, Poly]]:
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


def _exponential_series(s: _Improper, side: int) -> Iterator[Move]:
    if s.is_discrete and (claimed := s.claimed()) is not None:
        for part in claimed.parts:
            if (x := exponent_of(part.items[0][0])) != ZERO:
                args = "the series of exp", (x,), ZERO, part * normal.exp(-x), side
                yield move(integrals.known_series, s.atom, s.index, *args)


def comparisons(problem: Problem) -> Offers:
    for s in [s for s in _opened(problem) if s.atom.names or not _is_enclosed(s)][:2]:
        rests: list[tuple[float, Poly]] = [(0.25, ZERO)]
        for source in (_from_the_goal, _from_the_terms)[: 1 + s.is_discrete]:
            with suppress(Refused):
                rests.extend(source(s))
        for side in (0,) if problem.goal.relation == "=" else s.sides():
            for price, rest in rests:
                with suppress(Refused):
                    yield price, s.named(by_steps(s, rest if s.is_discrete else -rest, side))
            for body in dict.fromkeys([s.body, *_simpler_bodies(s)]) if side else ():
                if s.cloud.admits((body - s.body) * side >= 0):
                    with suppress(Refused):
                        yield from ((0.5, s.named(x)) for x in evaluations(s, body, side))
            yield from ((0.75, s.named(step)) for step in _exponential_series(s, side))
        if s.is_discrete:
            for price, count in ((0.5, 1), (1, 2), (1, 5), (1.5, 16)):
                yield price, move(integrals.cut, s.atom, s.low + count - 1)
        elif len(s.atom.operands) == 1 and not problem.signs.shows(s.low > 0):
            yield 1, chain(move(rules.split, s.low > 1), move(integrals.cut, s.atom, ONE))


def _near(s: _Improper, end: Poly | None, inward: int, distances: Array) -> Array:
    """The body at these distances from a finite end, or else from 0."""
    points = distances if end is None else Cloud({}, 1).values(end) + inward * distances
    return np.nan_to_num(along(s.body, s.index, points))


def _power_above(s: _Improper, end: Poly | None, inward: int, reach: float, side: int) -> Poly:
    """The area under a power of the distance, which bounds the body from `reach` to the end."""
    distances = reach * 2.0 ** (np.arange(0, 12, 0.125) * (1 if end is None else -1))
    values = _near(s, end, inward, distances) * side
    if (values <= 0).all():
        return ZERO
    sizes = np.log2([abs(part).max() + 1e-300 for part in (values[:16], values[16:32])])
    growth = 1 + (sizes[1] - sizes[0]) / np.log2(distances[16] / reach)  # Of the area.
    if not (power := Fraction(int(6 * np.clip(growth, -4, 1)), 8)):  # Less, to leave room.
        raise Refused("it falls too slowly")
    height = Fraction(f"{2 * np.max(abs(values) * distances ** float(1 - power)):.1e}")
    x = variable(s.index)
    distance, direction = (x, 1) if end is None else ((x - end) * inward, inward)
    return normal.power(distance, power, s.signs) * (height * side * direction / power)


def _is_enclosed(s: _Improper) -> bool:
    return all(end.is_finite() for end in s.problem.signs.range(s.atom.poly))


def numerically(problem: Problem) -> Offers:
    """With no names, cut off each end that Arb cannot reach, and bound it crudely."""
    for s in [s for s in _opened(problem) if not s.atom.names and not _is_enclosed(s)][:1]:
        if s.is_discrete:
            for price, count in ((0.25, 9), (0.5, 60)) if problem.signs.shows(s.low < 9) else ():
                yield price, move(integrals.cut, s.atom, s.low + count)
            return
        ends = zip(integrals.ends_of(s.atom), closed_ends(s, s.body), strict=True)
        for end, inward in [end for end, is_closed in ends if not is_closed][-1:]:
            distances = 2.0 ** (np.arange(3, 31) * (1 if end is None else -1))
            areas = abs(_near(s, end, inward, distances)) * distances
            reach = distances[min(np.flatnonzero(areas > NEGLIGIBLE).max(initial=-1) + 1, 27)]
            middle = as_poly(Fraction(reach)) if end is None else end + inward * Fraction(reach)
            if all(map(problem.signs.shows, normal.inside("integral", middle, s.atom.operands))):
                yield 0, move(integrals.cut, s.atom, middle)
            else:
                for side in s.sides():
                    yield 0, s.named(by_steps(s, _power_above(s, end, inward, reach, side), side))
