"""Rules for an expectation, by the form of what is under it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from bounds.logic.expectation import greatest_is_integrable
from bounds.logic.failures import Unproved
from bounds.logic.linear import linear_in
from bounds.logic.trusted.distributions import LawFact
from bounds.logic.trusted.notation import Abs, HasMean, Max, log
from bounds.logic.trusted.syntax import L1, E, is_fixed
from bounds.numerics.simplify import simplified
from bounds.proofs import averages, closure, extremes
from bounds.tactics import exact_values
from bounds.tactics.context import is_plain
from bounds.tactics.envelopes import argument_of, envelopes, where_true
from bounds.tactics.plans import Plan, algebra, applied, attempts, part, routine
from bounds.tactics.polynomials import Polynomial, polynomial, product_of
from bounds.tactics.rewriting import RELATION, chained, restated
from bounds.tactics.tail_bounds import is_affine
from bounds.tactics.variables import atoms, sequence, sources
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Term,
    call,
    children,
    conjuncts,
    equal,
    is_a,
)

if TYPE_CHECKING:
    from bounds.tactics.planner import Planner


def rules(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    """Plans that relate `E(body)` to simpler terms. Some also say that it exists."""
    makers = (_block_moment, _expanded, _exponential, _size, _extreme, _maximum, _compared)
    yield from attempts(*(partial(make, planner, body, side) for make in makers))


def rewritten(planner: Planner, same: Plan) -> Plan:
    """`HasMean(Y, E(W))`, from `Y = W`."""
    old, new = same.relation.args
    return applied(averages.rewritten, same, planner.integrable(new), Y=old, W=new)


def linear(planner: Planner, body: Term, terms: Polynomial, *facts: Plan) -> Plan:
    """`HasMean(body, value)`, where the body is this polynomial by algebra from the facts."""
    plan = applied(averages.constant, c=terms.get((), ZERO))
    for monomial, c in terms.items():
        if monomial:
            (so_far,), atom = children(plan.relation.args[0]), product_of(monomial)
            exists = planner.integrable(atom)
            plan = applied(averages.one_more, plan, exists, W=so_far, m=plan.value, c=c, Y=atom)
    (total,) = children(plan.relation.args[0])
    same = applied(averages.rewritten, algebra(equal(body, total), *facts), plan, Y=body, W=total)
    value = chained(same, plan)
    return part(HasMean(body, value.value), same, value).told("linearity of E")


def at_each_outcome(planner: Planner, goal: Term) -> Plan:
    """Compares linear combinations of expectations by comparing what is under them."""
    if not (isinstance(goal, Apply) and goal.head in RELATION.values() and is_fixed(goal)):
        raise Unproved(goal)
    found = linear_in(Apply("-", goal.args), lambda x: is_a(x, "E"))
    if len(found.terms) < 2 or not all(is_plain(x) for x in (found.constant, *dict(found.terms))):
        raise Unproved(goal)
    total = found.mapped(lambda x: children(x)[0])
    terms: Polynomial = {(): total.constant}
    for c, body in total.terms:
        terms[((body, 1),)] = terms[((body, 1),)] + c if ((body, 1),) in terms else c
    mean, nothing = linear(planner, total.term, terms), applied(averages.constant, c=0)
    order = planner.variables.everywhere(call(goal.head, total.term, 0)).told("at each outcome")
    lemma = {"<=": averages.below, "=": averages.rewritten, ">=": averages.above}[goal.head]
    compared = applied(lemma, order, mean, nothing, Y=total.term, W=0)
    return algebra(goal, compared, mean, nothing).told("monotonicity of E")


def _powers(body: Term) -> list[tuple[Term, int]]:
    match body:
        case Apply("*", (left, right)):
            return _powers(left) + _powers(right)
        case Apply("^", (base, Number(order))) if order.denominator == 1 and order > 0:
            return [(base, int(order))]
    return [(body, 1)]


def _block_moment(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    (base, order), *others = _powers(body)
    if others or not (noise := planner.variables.noises.get(base)):
        return
    traits = noise.centred() if order == 1 and body == base else noise.moment(order)
    yield from (trait.plan for trait in traits)
    if side > 0 and order == 2 and not traits:
        yield from (trait.plan for trait in noise.variance())


def _expanded(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    variables, powers = planner.variables, _powers(body)
    are_noises = all(base in variables.noises for base, _ in powers)
    if is_a(body, "*") and not any(map(is_fixed, children(body))):
        left, right = children(body)
        are_blocks = are_noises and len({base for base, _ in powers}) == len(powers)
        if (are_blocks and body in planner.monomials) or not sources(left) & sources(right):
            exist = planner.integrable(left), planner.integrable(right)
            yield applied(averages.factored, *exist, Y=left, W=right).told()
            return
    if are_noises and len(powers) == 1:
        return
    try:
        terms, facts = variables.expansion(body)
        planner.monomials.update(map(product_of, terms))
    except Unproved:
        terms, facts = polynomial(body), []
    if [(product_of(monomial), c) for monomial, c in terms.items()] != [(body, ONE)]:
        yield linear(planner, body, terms, *facts)
    else:  # It may be a noise that only this expansion has made known.
        yield from _block_moment(planner, body, side)


def _exponential(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    if not is_a(body, "exp"):
        return
    (exponent,) = children(body)
    parts, mean, facts = planner.variables.affine(exponent)
    rate, noise = parts[0] if len(parts) == 1 else (ONE, planner.variables.combined(parts))
    same = algebra(equal(exponent, rate * noise.term + mean), *facts)
    for is_exact in (True, False) if side > 0 else (True,):
        lemma = closure.exponential_mean if is_exact else closure.exponential_mean_at_most
        for cumulant in noise.cumulant(rate, is_exact):
            values = {"Y": exponent, "W": noise.term, "l": rate, "c": cumulant.value, "m": mean}
            plan = applied(lemma, cumulant.plan, same, **values)
            tidy = restated(plan)
            yield part(L1(body) & tidy.formula, plan, tidy).told("the moment generating function")


def _size(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    """A size, or a power of one."""
    base, order = children(body) if is_a(body, "^") else (body, ONE)
    is_even = isinstance(order, Number) and order.value % 2 == 0
    if not is_plain(order) or not (is_a(base, "abs") or is_even):
        return
    inner = children(base)[0] if is_a(base, "abs") else base

    def by_squares() -> Iterator[Plan]:
        yield applied(averages.cauchy_schwarz, planner.integrable(inner**2), Y=inner).told()

    def by_fourth_powers() -> Iterator[Plan]:
        exist = [planner.integrable(x) for x in (inner, inner**2, inner**4)]
        for square in planner.estimates(E(inner**2), 0)[:1]:
            for fourth in planner.estimates(E(inner**4), 1):
                values = {"Y": inner, "v": square.value, "w": fourth.value}
                yield applied(
                    averages.fourth_moment_method, *exist, square, fourth, **values
                ).told()

    def subgaussian() -> Iterator[Plan]:
        parts, mean, facts = planner.variables.affine(inner)
        noise = planner.variables.noises.get(inner) or planner.variables.combined(parts)
        for light in noise.subgaussian() if mean == ZERO else ():
            bound = applied(
                averages.subgaussian_moments, light.plan, Y=noise.term, v=light.value, p=order
            )
            size = Abs(noise.term) ** order
            same = algebra(equal(body, size), algebra(equal(inner, noise.term), *facts))
            moved = applied(averages.rewritten, same, bound.told(), Y=body, W=size)
            plan = chained(moved, bound)
            yield part(L1(body) & plan.formula, moved, plan)

    if is_even and inner != base:
        yield rewritten(planner, algebra(equal(body, inner**order)))
    elif body == base:
        yield from attempts(partial(exact_values.mean_size, planner, inner))
        if side:
            yield from attempts(by_squares if side > 0 else by_fourth_powers)
    elif side > 0 and order != Number(2):
        yield from subgaussian()
    elif side < 0 and is_even and order != Number(2):
        root = base ** simplified(order / 2)
        exist = planner.integrable(root), planner.integrable(body)
        yield applied(averages.jensen_for_squares, *exist, Y=root, W=body).told()


def _extreme(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    """The larger of two terms is their average and half their distance."""
    if is_a(body, "max", "min") and len(body.args) > 1:
        first, *others = body.args
        second = others[0] if len(others) == 1 else Apply(body.head, others)
        distance = Abs(first - second) if body.head == "max" else -Abs(first - second)
        yield linear(planner, body, polynomial((first + second + distance) / 2))


def _maximum(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    if not (isinstance(body, Binder) and body.head == "greatest" and side):
        return
    source, count, variables = sequence(body), body.limits[1], planner.variables
    exists, cell = planner.integrable(body), variables.cell(source(variables.index))
    values = {"Z": source, "n": count, "mu": cell.mean}
    first = {"Y": body, "W": source(1)}
    if side < 0 or variables.context.holds(equal(count, 1)).all():
        order = applied(extremes.at_least_first if side < 0 else extremes.only_term, **values)
        lemma = averages.above if side < 0 else averages.below
        yield applied(lemma, order, exists, planner.integrable(source(1)), **first).told()
        return
    for light in cell.subgaussian():
        yield applied(extremes.maximum_about_mean, light.plan, v=light.value, **values).credited()
    for spread in cell.variance():
        premises = (spread.plan, *cell.facts(LawFact.MEAN))
        yield applied(extremes.maximum_by_variance, *premises, v=spread.value, **values).credited()
    levels = [end.value for end in cell.facts(LawFact.SUPPORT) if is_a(end.formula, ">=")]
    levels += [cell.mean - x.scale + x.scale * log(count) for x in cell.sub_gamma()]
    for level in map(simplified, levels):
        excess = E(Max(cell.source.variable - level, 0))
        for one in planner.estimates(excess, 1):
            premises = (one, *cell.facts(LawFact.MEAN))
            yield applied(
                extremes.maximum_by_excess, *premises, c=level, d=one.value, **values
            ).told()


def _compared(planner: Planner, body: Term, side: int) -> Iterator[Plan]:
    is_polynomial = all(
        atoms(x) == [x] or x in planner.variables.noises for m in polynomial(body) for x, _ in m
    )
    if not side or (
        is_polynomial and any(planner.valid(x).all() for x in planner.estimates(E(body), 0))
    ):
        return
    for order in envelopes(planner, body, side):
        exist = planner.integrable(body), planner.integrable(order.value)
        lemma = averages.below if side > 0 else averages.above
        yield applied(lemma, order, *exist, Y=body, W=order.value).told()


def existence(planner: Planner, body: Term) -> Iterator[Plan]:
    """Plans whose formula includes `L1(body)`, the plainest first."""

    def from_parts() -> Iterator[Plan]:
        if is_fixed(body) or is_a(body, "ite"):
            yield routine(L1(body))
        elif is_a(body, "abs", "max", "min"):
            yield routine(L1(body), *map(planner.integrable, children(body)))
        elif is_a(body, "greatest"):
            assert isinstance(body, Binder)
            each_term = planner.integrable(sequence(body)(planner.variables.index))
            source, count = sequence(body), body.limits[1]
            yield applied(greatest_is_integrable, each_term, Y=source, low=1, high=count)

    def squeezed() -> Iterator[Plan]:
        for low in islice(envelopes(planner, body, -1), 1):
            for high in chain(envelopes(planner, body, 1), attempts(parabola)):
                ends = planner.integrable(low.value), planner.integrable(high.value)
                yield applied(
                    averages.squeezed, low, high, *ends, U=low.value, Y=body, V=high.value
                )

    def parabola() -> Iterator[Plan]:
        inner = argument_of(body)
        return where_true(planner, (body <= 1 + inner**order for order in (2, 4)))

    def saying_so(*makers: Callable[[], Iterable[Plan]]) -> Iterator[Plan]:
        return (plan for plan in attempts(*makers) if L1(body) in conjuncts(plan.formula))

    by_rule = (partial(make, planner, body, 1) for make in (_block_moment, _expanded, _exponential))
    plan = None
    for plan in saying_so(from_parts, partial(exact_values.enumerated, planner, body), *by_rule):
        yield plan
    # The lines round an affine term are longer affine terms, so there that would never end.
    if plan is None and not is_affine(planner, body):
        yield from saying_so(squeezed, partial(_size, planner, body, 1))
