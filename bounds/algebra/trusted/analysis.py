"""The rules that move along one variable: calculus, induction, sums, products and maxima."""

from typing import NamedTuple

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.derivatives import derivative, smoothness
from bounds.algebra.trusted.lemmas import SERIES
from bounds.algebra.trusted.limits import limit
from bounds.algebra.trusted.normal import rewrite
from bounds.algebra.trusted.polynomials import EXTREMA, ONE, ZERO, Atom, Fact, Poly, total, variable
from bounds.algebra.trusted.problems import Problem, at, bounds_on, defined
from bounds.algebra.trusted.rules import all_defined, require
from bounds.terms.errors import Refused


class End(NamedTuple):
    """An end of a segment, below it (`side` 1) or above it (-1). A `value` of None is infinite.

    At an `open` or infinite end the goal need not be defined, and its limit counts.
    """

    value: Poly | None
    side: int
    open: bool = False

    def holds(self, x: Poly, *, inside: bool = False) -> tuple[Fact, ...]:
        if self.value is None:
            return ()
        return (Fact((x - self.value) * self.side, ">" if self.open or inside else ">="),)


def _within(problem: Problem, name: str, end: End) -> list[Problem]:
    """What puts the name on the right side of an end, unless a fact solves to just that."""
    for side, value, relation in bounds_on(name, problem.signs):
        is_enough = relation == ">" or (relation == ">=" and not end.open)
        if is_enough and (side, value) == (end.side, end.value):
            return []
    return [problem.showing(fact) for fact in end.holds(variable(name))]


def _ends_are_sound(problem: Problem, name: str, *ends: End) -> list[Problem]:
    require(problem.goal.is_inequality, "the goal is not an inequality")
    require(all(end.side in (1, -1) for end in ends), "an end has no side")
    values = [end.value for end in ends if end.value is not None]
    require(all(name not in value.names for value in values), "an end moves with the variable")
    return all_defined(problem, *values) + [
        need for end in ends for need in _within(problem, name, end)
    ]


def _freed(problem: Problem, name: str, *ends: End) -> tuple[Problem, Poly]:
    """The problem with a new name in the facts, which leaves the old one free to move."""
    values = [end.value for end in ends if end.value is not None]
    held = variable(problem.fresh(name, variable(name), *values))
    return problem.at({name: held}).showing(problem.goal), held


def _at_end(problem: Problem, name: str, end: End, relation: str) -> Problem:
    if end.value is not None and not end.open:
        return problem.showing(Fact(rewrite(problem.goal.poly, {name: end.value}), relation))
    value, infinite = limit(problem.goal.poly, name, end.value, end.side, problem.signs)
    return problem.showing(Fact(value, ">" if infinite else relation))


def _segment(free: Problem, name: str, *ends: End) -> tuple[list[Problem], Problem]:
    """What makes the goal continuous between the ends and smooth inside, and that inside."""
    x, poly = variable(name), free.goal.poly
    closed = free.assuming(*(fact for end in ends for fact in end.holds(x)))
    inside = free.assuming(*(fact for end in ends for fact in end.holds(x, inside=True)))
    continuous = [need for need in defined(closed, poly) if name in need.goal.poly.names]
    return continuous + [inside.showing(fact) for fact in smoothness(poly, name)], inside


def monotone(problem: Problem, name: str, end: End, strictly: bool = False) -> list[Problem]:
    """The goal holds at an end, and grows (`strictly`) on the way from there."""
    conditions = _ends_are_sound(problem, name, end)
    if strictly:
        conditions += _within(problem, name, end._replace(open=True))
    free, held = _freed(problem, name, end)
    regular, inside = _segment(free, name, end, End(held, -end.side))
    slope = Fact(derivative(problem.goal.poly, name) * end.side, ">" if strictly else ">=")
    start = _at_end(problem, name, end, ">=" if strictly else problem.goal.relation)
    return [*conditions, *regular, start, inside.showing(slope)]


def extremes(problem: Problem, name: str, low: End, high: End, concave: bool) -> list[Problem]:
    """The goal holds at both ends, and is concave or holds wherever it is stationary."""
    require((low.side, high.side) == (1, -1), "the ends are not in order")
    conditions = _ends_are_sound(problem, name, low, high)
    regular, inside = _segment(_freed(problem, name, low, high)[0], name, low, high)
    slope = derivative(problem.goal.poly, name)
    ends = [_at_end(problem, name, end, problem.goal.relation) for end in (low, high)]
    if concave:
        return [*conditions, *regular, *ends, inside.showing(derivative(slope, name) <= 0)]
    return [*conditions, *regular, *ends, inside.assuming(Fact(slope, "="))]


def induct(problem: Problem, name: str, first: Poly, side: int) -> list[Problem]:
    """Induction from `first`, upwards (`side` 1) or downwards (-1)."""
    require(name not in first.names and side in (1, -1), "the start moves with the variable")
    n, end = variable(name), End(first, side)
    facts = (Fact(n, "integer"), Fact(first, "integer"), *end.holds(n))
    free, held = _freed(problem, name, end)
    reached = free.assuming(*facts, (held - n) * side >= 0)
    step = free.assuming(*facts, (held - n) * side >= 1, problem.goal)
    return [
        *defined(problem, first),
        *map(problem.showing, facts),
        *defined(reached, problem.goal.poly),
        problem.showing(at(problem.goal, {name: first})),
        step.showing(at(problem.goal, {name: n + side})),
    ]


def on_side(poly: Poly, side: int) -> Fact:
    """It is at least 0 (`side` 1), at most 0 (-1) or 0."""
    require(side in (1, 0, -1), "the comparison is not known")
    return poly * side >= 0 if side else Fact(poly, "=")


def body_of(problem: Problem, atom: Atom, index: str, *heads: str) -> Poly:
    """Of an atom that has one of these heads, and is defined since the problem mentions it."""
    require(atom.head in heads and atom in problem.atoms, "the atom may be undefined")
    require(index not in problem.names, "the name is taken")
    return rewrite(atom.args[0], {atom.label: variable(index)})


def telescope(
    problem: Problem, atom: Atom, index: str, partial: Poly, exact: int, side: int
) -> list[Problem]:
    """Bound a sum by steps of `partial`: from above (`side` 1), below (-1) or exactly (0).

    The first few terms, as many as `exact`, are kept as they are.
    """
    require(exact >= 0, "the count is negative")
    body, (_, low, high), k = body_of(problem, atom, index, "sum"), atom.args, variable(index)
    start = low + exact - 1
    step = partial - rewrite(partial, {index: k - 1}) - body
    head = total(rewrite(body, {index: low + i}) for i in range(exact))
    bound = head + rewrite(partial, {index: high}) - rewrite(partial, {index: start})
    return [
        problem.showing(high >= start),
        *defined(problem.assuming(*normal.in_range(k, start, high)), partial),
        problem.assuming(*normal.in_range(k, start + 1, high)).showing(on_side(step, side)),
        problem.assuming(on_side(bound - atom.poly, side)),
    ]


def regroup(problem: Problem, atom: Atom, middle: Poly, shift: Poly) -> list[Problem]:
    """Cut a sum in two after the term at `middle`, and add `shift` to its index."""
    index = problem.fresh("k", middle, shift)
    body = rewrite(body_of(problem, atom, index, "sum"), {index: variable(index) - shift})
    _, low, high = atom.args
    ranges = (low, middle), (middle + 1, high)
    value = total(normal.binding("sum", body, index, (a + shift, b + shift)) for a, b in ranges)
    facts = Fact(middle, "integer"), Fact(shift, "integer"), middle >= low - 1, middle <= high
    conditions = all_defined(problem, middle, shift) + [problem.showing(fact) for fact in facts]
    return [*conditions, problem.replacing(atom, value)]


def termwise(
    problem: Problem, weights: tuple[tuple[Atom, Poly], ...], floor: Poly
) -> list[Problem]:
    """A combination of sums over one range is at least its length times a floor on its terms."""
    index = problem.fresh("k", floor, *(weight for _, weight in weights))
    _, low, high = weights[0][0].args
    term = total(body_of(problem, atom, index, "sum") * weight for atom, weight in weights)
    require(all(atom.args[1:] == (low, high) for atom, _ in weights), "the ranges differ")
    combination, length = total(atom.poly * weight for atom, weight in weights), high - low + 1
    return [
        *all_defined(problem, floor, *(weight for _, weight in weights)),
        problem.showing(floor * length <= floor * normal.maximum(length, ZERO)),
        problem.assuming(*normal.in_range(variable(index), low, high)).showing(term >= floor),
        problem.assuming(combination >= floor * length),
    ]


def series(
    problem: Problem, atom: Atom, name: str, args: tuple[Poly, ...], scale: Poly, exactly: bool
) -> list[Problem]:
    """A sum is at most, or `exactly`, a multiple of a known series, since each term is."""
    index = problem.fresh("k", scale, *args)
    body, (_, low, high) = body_of(problem, atom, index, "sum"), atom.args
    known, relation = SERIES[name](variable(index), *args), "=" if exactly else ">="
    conditions = [*known.conditions, Fact(low - known.first, relation)]
    if not exactly:
        conditions.append(scale >= 0)
    elif known.last is not None:
        conditions.append(high >= known.last)
    else:
        raise Refused("the series does not end")
    terms = problem.assuming(*normal.in_range(variable(index), low, high))
    return [
        *all_defined(problem, scale, *args),
        *map(problem.showing, conditions),
        terms.showing(Fact(scale * known.term - body, relation)),
        problem.assuming(Fact(scale * known.total - atom.poly, relation)),
    ]


def logarithms(problem: Problem, atom: Atom) -> list[Problem]:
    """A product of positive factors is the exponential of the sum of their logs."""
    index = problem.fresh("k")
    body = body_of(problem, atom, index, "prod")
    factors = problem.assuming(*normal.in_range(variable(index), *atom.operands))
    logs = normal.binding("sum", normal.log(body, factors.signs), index, atom.operands)
    return [factors.showing(body > 0), problem.replacing(atom, normal.exp(logs))]


def telescope_product(
    problem: Problem, atom: Atom, index: str, partial: Poly, side: int
) -> list[Problem]:
    """By induction, bound a product by `partial`: from above (`side` 1), below or exactly (0)."""
    body, (low, high), k = body_of(problem, atom, index, "prod"), atom.operands, variable(index)
    factors = problem.assuming(*normal.in_range(k, low, high))
    start, before, end = (rewrite(partial, {index: at}) for at in (low - 1, k - 1, high))
    return [
        problem.showing(high >= low - 1),
        *defined(problem.assuming(*normal.in_range(k, low - 1, high)), partial),
        *([factors.showing(body >= 0)] if side else []),
        problem.showing(on_side(start - 1, side)),
        factors.showing(on_side(partial - before * body, side)),
        problem.assuming(on_side(end - atom.poly, side)),
    ]


def attained(problem: Problem, atom: Atom, index: str) -> list[Problem]:
    """A greatest value is that at some index, and so is that of `exists`, unless it is 0."""
    body = body_of(problem, atom, index, *EXTREMA)
    found = *normal.inside(atom.head, variable(index), atom.operands), Fact(atom.poly - body, "=")
    if atom.head == "greatest":
        return [problem.assuming(*found)]
    return [problem.replacing(atom, ZERO), problem.assuming(*found).replacing(atom, ONE)]


def at_index(problem: Problem, atom: Atom, place: Poly) -> list[Problem]:
    """A greatest value is at least that at any index, and so is that of `exists`."""
    index = problem.fresh("k", place)
    value = rewrite(body_of(problem, atom, index, *EXTREMA), {index: place})
    is_inside = map(problem.showing, normal.inside(atom.head, place, atom.operands))
    return [*defined(problem, place), *is_inside, problem.assuming(atom.poly >= value)]
