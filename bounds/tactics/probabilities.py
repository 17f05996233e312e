"""Rules for the probability of an event, by the way that it is put together."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from bounds.logic.trusted.notation import Abs, Min, P
from bounds.logic.trusted.syntax import E, implies, is_fixed
from bounds.numerics.simplify import simplified
from bounds.proofs import events, extremes
from bounds.tactics import exact_values, tail_bounds
from bounds.tactics.context import is_plain
from bounds.tactics.half_lines import ORDERS, normal, opposite
from bounds.tactics.plans import TRIVIAL, Plan, algebra, applied, attempts, need
from bounds.tactics.variables import sequence, sources
from bounds.terms import ZERO, Apply, Binder, Term, call, children, equal, is_a

if TYPE_CHECKING:
    from bounds.tactics.planner import Planner


def rules(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    """Plans that relate the probability to terms that are nearer to being plain."""
    if side:
        lemma = events.at_most_certain if side > 0 else events.possible
        yield applied(lemma, A=event).credited(TRIVIAL)
    if event not in planner.normal_events:
        found = normal(planner.variables, event)
        planner.normal_events.update(_members(found.event))
        if found.event != event:
            same = algebra(events.iff(event, found.event), *found.facts)
            yield applied(events.same, same, A=event, B=found.event).told("the same event")
            return
    if is_fixed(event):
        makers = [_decided]
    elif is_a(event, "or", "and"):
        makers = [_union if is_a(event, "or") else _intersection, _independent]
    elif is_a(event, *ORDERS):
        makers = [tail_bounds.bounds, _by_moments, _maximum, _by_complement]
        if planner.is_thorough:
            makers.append(exact_values.distribution)
    else:
        makers = []
    yield from attempts(*(partial(make, planner, event, side) for make in makers))


def _members(event: Term) -> Iterator[Term]:
    yield from (event, opposite(event))
    for member in children(event) if is_a(event, "and", "or") else ():
        yield from _members(member)


def _decided(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    if is_plain(event):
        yield applied(events.certain, need(event), A=event).told()
        yield applied(events.impossible, need(~event), A=event).told()


def _by_complement(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    """Only for a lower bound, so that no rule leads back to where it began."""
    if side < 0:
        yield complement(event)


def complement(event: Term) -> Plan:
    return applied(events.complement, A=event, B=opposite(event)).told()


def _union(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    first, second = children(event)
    if side > 0:
        yield applied(events.union, A=first, B=second).told()
    if side < 0:
        for member in first, second:
            yield applied(events.includes, A=event, B=member).told()
    lines = {x.head[0]: x for x in (first, second) if isinstance(x, Apply) and x.head in ORDERS}
    if len(lines) == 2 and lines["<"].args[0] == lines[">"].args[0]:
        yield from _both_tails(planner, event, lines["<"], lines[">"], side)


def _both_tails(
    planner: Planner, event: Term, low: Apply, high: Apply, side: int
) -> Iterator[Plan]:
    (variable, a), b = low.args, high.args[1]
    if not is_plain(a + b):
        return
    apart = a < b if "=" in low.head and "=" in high.head else a <= b
    first, second = children(event)
    if side <= 0:
        yield applied(events.disjoint_union, need(apart), A=first, B=second).told()
        covered = a >= b if "=" in low.head + high.head else a > b
        yield applied(events.certain, need(covered), A=event).told()
    middle, radius = simplified((a + b) / 2), simplified((b - a) / 2)
    error = variable if middle == ZERO else variable - middle
    ends = algebra(equal(a, middle - radius)), algebra(equal(b, middle + radius))
    if side > 0:
        far = algebra(implies(event, Abs(error) >= radius), *ends)
        orders = (2, 1, 4) if planner.is_thorough else (2,)
        yield from attempts(*(partial(_power_of, planner, event, far, k) for k in orders))
    if side < 0 and planner.is_thorough:
        sizes = algebra(implies(error**2 > radius**2, Abs(error) > radius), need(radius >= 0))
        large = algebra(implies(error**2 > radius**2, event), sizes, *ends)
        yield from _often_large(planner, event, large)
    for centre in planner.estimates(E(variable), 0)[:1] if side > 0 else ():
        if simplified(centre.value - middle) != ZERO:
            nearer = Min(centre.value - a, b - centre.value)
            far = algebra(implies(event, Abs(variable - centre.value) >= nearer))
            yield from _power_of(planner, event, far, 2)


def _often_large(planner: Planner, event: Term, large: Plan) -> Iterator[Plan]:
    """Paley and Zygmund's inequality, where `large` says that a large term implies the event."""
    term, level = children(children(large.formula)[0])
    exist = planner.integrable(term), planner.integrable(term**2)
    for m, w in product(planner.estimates(E(term), 0)[:1], planner.estimates(E(term**2), 1)):
        values = {"A": event, "Y": term, "t": level, "m": m.value, "w": w.value}
        yield applied(events.paley_zygmund, *exist, m, w, large, **values).told()


def _power_of(planner: Planner, event: Term, far: Plan, order: int) -> Iterator[Plan]:
    """Markov's inequality for a power, where `far` says that the event makes a size large."""
    size, level = children(children(far.formula)[1])
    (error,) = children(size)
    exists = planner.integrable(size if order == 1 else error**order)
    yield applied(events.BY_POWER[order], exists, far, A=event, Y=error, t=level).credited()


def _intersection(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    yield complement(event)


def _independent(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    first, second = children(event)
    if not sources(first) & sources(second):
        lemma = events.independent_union if is_a(event, "or") else events.independent_events
        yield applied(lemma, A=first, B=second).told()


def _by_moments(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    assert isinstance(event, Apply)
    variable, level = event.args
    if side <= 0 or not is_plain(level):
        return
    rises = ">" in event.head

    def markov() -> Iterator[Plan]:
        signs = planner.variables.everywhere(variable >= 0), planner.integrable(variable)
        yield applied(events.markov_for_event, *signs, A=event, Y=variable, t=level).credited()

    def about(centre: Term, order: int) -> Iterator[Plan]:
        error = variable if centre == ZERO else variable - centre
        gap = level - centre if rises else centre - level
        same = algebra(equal(gap, simplified(gap)))
        far = algebra(implies(event, Abs(error) >= simplified(gap)), same)
        yield from _power_of(planner, event, far, order)

    if tail_bounds.is_affine(planner, variable):
        if planner.is_thorough:
            mean = planner.variables.affine(variable).mean
            yield from attempts(partial(about, mean, 4), partial(about, ZERO, 2))
    elif not is_a(variable, "greatest"):
        if rises:
            yield from attempts(markov)
        for centre in planner.estimates(E(variable), 0)[:1]:
            yield from attempts(partial(about, centre.value, 2))


def _maximum(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    assert isinstance(event, Apply)
    largest, level = event.args
    if not (isinstance(largest, Binder) and largest.head == "greatest"):
        return
    source = sequence(largest)
    values = {"Z": source, "n": largest.limits[1], "t": level}
    each_term = planner.estimates(P(call(event.head, source(planner.variables.index), level)), side)
    for one in each_term if "<" in event.head else ():
        lemma = extremes.ALL_BELOW[event.head, one.relation.head]
        yield applied(lemma, one, p=one.value, **values).told()
    if ">" in event.head and side >= 0:
        for one in each_term if side else ():
            at_most = algebra(call("<=", *one.relation.args), one)
            lemma = extremes.SOME_ABOVE[event.head]
            yield applied(lemma, at_most, p=one.value, **values).told()
        yield complement(event)
