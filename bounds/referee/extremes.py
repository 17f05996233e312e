"""Compares two maxima through one point, and two maximisers through their objectives.

Trusted: a step holds if every goal of one of its comparisons does.
"""

from collections.abc import Iterator, Set
from dataclasses import replace as changed
from itertools import islice, product

from bounds.language.domains import condition
from bounds.readers.background import facts_of
from bounds.readers.entries import is_an_extreme, name_of, occurrences, symbol_of
from bounds.readers.notation import Glossary
from bounds.readers.owners import resolved
from bounds.readers.witnesses import is_a_witness
from bounds.referee.arrangements import factors, multiplied, summands
from bounds.referee.congruence import Goal
from bounds.referee.tuning import stationary
from bounds.terms import (
    ONE,
    TRUE,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    children,
    conjuncts,
    equal,
    fresh,
    is_a,
    replace,
    subterms,
)

MOST_SCALES = 5
_CLOSURES = {"<": "<=", "<=": "<=", ">": ">=", ">=": ">="}


def comparisons(goal: Goal, glossary: Glossary, taken: Set[str]) -> Iterator[list[Goal]]:
    """If each side has one maximum or minimum that the other lacks, or the step has only one."""
    if not isinstance(link := goal.formula, Apply) or link.head not in ("<=", ">=", "="):
        return
    left, right = link.args
    match [*_points(left) - _points(right)], [*_points(right) - _points(left)]:
        case [a], [b] if symbol_of(a).sort == symbol_of(b).sort:
            pass
        case _:
            yield from _worked_out(goal, glossary, taken)
            return
    if link == equal(a, b):
        yield from _same_optima(goal, glossary, taken)
        return
    left_at_b, right_at_a = resolved(replace(left, {a: b})), resolved(replace(right, {b: a}))
    if right_at_a == left or not (_is_defined_at_any(a, left) and _is_defined_at_any(b, right)):
        return
    if link.head == "=":
        alike = [equal(left, right_at_a), equal(left_at_b, right)]
        ways = [[*alike, right_at_a <= right, left_at_b <= left]]
        ways += [[*alike, right_at_a >= right, left_at_b >= left]]
    else:
        ways = [[link.rebuilt((left, right_at_a)), link.rebuilt((right_at_a, right))]]
        ways += [[link.rebuilt((left_at_b, right)), link.rebuilt((left, left_at_b))]]
    yield from ([*map(goal.to, way)] for way in ways)


def at_one_point(goal: Goal, glossary: Glossary, taken: Set[str]) -> Iterator[list[Goal]]:
    """The goal with a point in the place of an optimum's, and what makes that say the same."""
    left, right = children(link := goal.formula)
    match [*_points(left) - _points(right)], [*_points(right) - _points(left)]:
        case [a], [b] if is_a(link, "=") and link != equal(a, b):
            x = Symbol("#", symbol_of(a).sort)
            kinds = {(symbol_of(y).sort, name_of(y).split()[0]) for y in (a, b)}
            if len(kinds) == 1 and _problem(a, x, glossary)[0] == _problem(b, x, glossary)[0]:
                yield [goal.to(equal(left, resolved(replace(right, {b: a}))))]
    if is_a(link, "=") and is_an_extreme(left) and children(left)[:-1] == children(right)[:-1]:
        yield [goal.to(equal(children(left)[-1], children(right)[-1]))]
    yield from _worked_out(goal, glossary, taken)


def _worked_out(goal: Goal, glossary: Glossary, taken: Set[str]) -> Iterator[list[Goal]]:
    """A lone optimum over an interval, at an end or where its slope is 0."""
    best, *others = _points(goal.formula) or [ONE]
    if others or not is_a_witness(best) or symbol_of(best).sort is not Sort.REAL:
        return
    home, objective = _problem(best, x := fresh("point", taken), glossary)
    ends = [end for end in conjuncts(home) if is_a(end, *_CLOSURES) and x in end.args]
    if len(ends) < len(conjuncts(home)) or not (points := stationary(objective, x)):
        return
    anywhere = changed(goal, indices=(*goal.indices, x), ranges=(*goal.ranges, *ends))
    closed = (end.args[end.args[0] == x] for end in ends if end.head in ("<=", ">="))
    for point in (*points, *closed):
        # The value at an open end is approached from within.
        within = (replace(Apply(_CLOSURES[end.head], end.args), {x: point}) for end in ends)
        is_best = anywhere.to(objective <= replace(objective, {x: point}))
        yield [*map(goal.to, (replace(goal.formula, {best: point}), *within)), is_best]


def _points(side: Term) -> set[Term]:
    """Those at which its extremes are reached, unless they change within a sum."""
    return {
        part
        for part, around in occurrences(side)
        if is_a_witness(part) and all(binder.index.name not in part.names for binder in around)
    }


def _is_defined_at_any(point: Term, side: Term) -> bool:
    parts = (x for x in subterms(side) if isinstance(x, Apply) and not isinstance(x, Binder))
    return all(name_of(point) not in condition(part).names for part in parts)


def _same_optima(goal: Goal, glossary: Glossary, taken: Set[str]) -> Iterator[list[Goal]]:
    """The objectives differ by a positive factor and a constant."""
    first, second = children(goal.formula)
    x, y = (Symbol(fresh(name, taken).name, symbol_of(first).sort) for name in ("point", "rival"))
    (home, f), (other_home, g) = (_problem(best, x, glossary) for best in (first, second))
    if home != other_home:
        return
    ranges = (*goal.ranges, *conjuncts(home), *conjuncts(replace(home, {x: y})))
    goal = changed(goal, indices=(*goal.indices, x, y), ranges=ranges)
    ratios = (a / b for a, b in product(_weights(f, x), _weights(g, x)) if a != b)
    rises = [resolved(h) - resolved(replace(h, {x: y})) for h in (f, g)]
    for scale in islice(dict.fromkeys((ONE, *ratios)), MOST_SCALES):
        yield [goal.to(equal(rises[0], scale * rises[1])), *[goal.to(scale > 0)] * (scale != ONE)]


def _problem(best: Term, x: Symbol, glossary: Glossary) -> tuple[Term, Term]:
    """Where `x` may lie, and what of it is made greatest."""
    law = facts_of(best, glossary)[-1]
    assert isinstance(law, Binder)
    match law.at(x):
        case Apply("implies", (home, bound)):
            pass
        case bound:
            home = TRUE
    assert isinstance(bound, Apply)
    return home, bound.args[0] if bound.head == "<=" else -bound.args[0]


def _weights(objective: Term, x: Symbol) -> Iterator[Term]:
    for _, summand in summands(objective):
        if x.name in summand.names:
            fixed = (pair for pair in factors(summand) if x.name not in pair[1].names)
            yield multiplied([pair for pair in fixed if pair[1] != -ONE])
