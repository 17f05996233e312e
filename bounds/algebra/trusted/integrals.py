"""The rules for integrals and infinite series.

One that a problem mentions is defined, and so converges absolutely. Any other must be shown to.
A `side` of 1 gives an upper bound, -1 a lower bound, and 0 the exact value.
"""

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.analysis import body_of, on_side
from bounds.algebra.trusted.derivatives import derivative, is_locally_bounded, smoothness
from bounds.algebra.trusted.factors import content, divided
from bounds.algebra.trusted.lemmas import INFINITE_SERIES, INTEGRALS
from bounds.algebra.trusted.limits import is_integrable, limit
from bounds.algebra.trusted.normal import rewrite
from bounds.algebra.trusted.polynomials import (
    CONVERGENCE,
    ONE,
    ZERO,
    Atom,
    Fact,
    Poly,
    separate,
    total,
    variable,
)
from bounds.algebra.trusted.problems import Problem, defined
from bounds.algebra.trusted.rules import all_defined, require
from bounds.algebra.trusted.signs import Signs
from bounds.vocabulary.functions import FUNCTIONS

Closed = tuple[bool, bool]  # At each end, whether a function is read there, or else in the limit.


def ends_of(atom: Atom) -> list[tuple[Poly | None, int]]:
    """Each end, None if it is infinite, with the side of it on which the range lies."""
    low, *high = atom.operands
    return [(low, 1), (high[0] if high else None, -1)]


def within(problem: Problem, atom: Atom, index: str) -> Problem:
    return problem.assuming(*normal.inside(atom.head, variable(index), atom.operands))


def _forward(problem: Problem, atom: Atom) -> list[Problem]:
    low, *high = atom.operands
    return [problem.showing(end > low) for end in high]


def _constant(problem: Problem, index: str, *polys: Poly) -> list[Problem]:
    require(all(index not in poly.names for poly in polys), "a constant moves with the index")
    return all_defined(problem, *polys)


def _smooth(inside: Problem, poly: Poly, index: str) -> list[Problem]:
    return [*defined(inside, poly), *map(inside.showing, smoothness(poly, index))]


def _finite_limit(problem: Problem, poly: Poly, index: str, end: Poly | None, side: int) -> Poly:
    value, infinite = limit(poly, index, end, side, problem.signs)
    require(not infinite, "the limit may be infinite")
    return value


def cut(problem: Problem, atom: Atom, middle: Poly) -> list[Problem]:
    """Cut the range in two: at `middle`, or after the term there."""
    index = problem.fresh("k", middle)
    body = body_of(problem, atom, index, "prod", *CONVERGENCE, *CONVERGENCE.values())
    low, *high = atom.operands
    is_discrete = atom.head not in ("integral", "integrable")
    start = middle + 1 if is_discrete else middle
    facts = [start >= low, *(middle <= end for end in high)]
    facts += [Fact(middle, "integer")] if is_discrete else []
    value = normal.binding(atom.head, body, index, (start, *high))
    if atom.head != "summable":
        head = "sum" if atom.head == "series" else atom.head
        first = normal.binding(head, body, index, (low, middle), problem.signs)
        value = first + value if atom.head in CONVERGENCE else first * value
    return [*defined(problem, middle), *map(problem.showing, facts), problem.replacing(atom, value)]


def pointwise(problem: Problem, weights: tuple[tuple[Atom, Poly], ...], side: int) -> list[Problem]:
    """A combination over one range is on the same side of 0 as the combination of the bodies."""
    first, polys = weights[0][0], [poly for atom, w in weights for poly in (atom.poly, w)]
    require(first.head in CONVERGENCE, "it is neither a series nor an integral")
    ranges = {(atom.head, atom.operands) for atom, _ in weights}
    require(len(ranges) == 1, "the ranges differ")
    index = problem.fresh("k", *polys)
    body = total(rewrite(atom.args[0], {atom.label: variable(index)}) * w for atom, w in weights)
    new = [atom.poly for atom, _ in weights if atom not in problem.atoms]
    return [
        *_forward(problem, first),
        *all_defined(problem, *new, *(weight for _, weight in weights)),
        within(problem, first, index).showing(on_side(body, side)),
        problem.assuming(on_side(total(atom.poly * weight for atom, weight in weights), side)),
    ]


def comparison_test(problem: Problem, atom: Atom, closed: Closed) -> list[Problem]:
    """Decide convergence by the size of the body near each end that is not `closed`."""
    index = problem.fresh("k")
    body, ends = body_of(problem, atom, index, *CONVERGENCE.values()), ends_of(atom)
    if atom.head == "summable":
        for sign in body.atoms:  # A factor such as `(-1)^k` leaves the size as it is.
            if sign.head == "^" and sign.args[0] == -ONE:
                body = min(body, body * sign.poly, key=lambda form: form.size)
        converges = is_integrable(body, index, None, -1, problem.signs)
        return [problem.replacing(atom, ONE if converges else ZERO)]
    needs = defined(within(problem, atom, index), body)
    for (end, side), is_closed in zip(ends, closed, strict=True):
        if is_closed and end is not None:
            needs += defined(problem, body, {index: end})
            continue
        size = _amplitude(body, index, problem.signs) if end is None else body
        if not is_integrable(size, index, end, side, problem.signs):
            return [*_forward(problem, atom), problem.replacing(atom, ZERO)]
    require(is_locally_bounded(body, index), "the integrand may be unbounded")
    return [*_forward(problem, atom), *needs, problem.replacing(atom, ONE)]


def _amplitude(body: Poly, index: str, signs: Signs) -> Poly:
    """Without one factor that is a steady wave, which is large on a fixed share of each period."""
    for atom, e in content(body):
        if atom.head in FUNCTIONS and FUNCTIONS[atom.head].is_wave and e > 0:
            slopes = separate(atom.args[0], index)
            slopes.pop((), ZERO)
            frequency = slopes.pop(variable(index).items[0][0], ZERO)
            if not slopes and signs.shows(Fact(frequency, "!=")):
                return divided(body, [(atom, e)])
    return body


def rescale(problem: Problem, atom: Atom, shift: Poly, scale: Poly) -> list[Problem]:
    """Put `shift + scale*u` in place of the variable of an integral."""
    index = problem.fresh("k", shift, scale)
    body = body_of(problem, atom, index, "integral")
    body = rewrite(body, {index: shift + scale * variable(index)})
    ends = [normal.cancel(normal.divide(end - shift, scale)) for end in atom.operands]
    value = scale * normal.binding("integral", body, index, ends, problem.signs)
    needs = all_defined(problem, shift, scale)
    return [*needs, problem.showing(scale > 0), problem.replacing(atom, value)]


def integral_test(
    problem: Problem, atom: Atom, index: str, height: Poly, back: int, side: int
) -> list[Problem]:
    """Compare term `k` with `height`, as `index` runs from `k - back` to `k - back + 1`."""
    require(index not in problem.names, "the name is taken")
    k, x = problem.fresh("k", height, variable(index)), variable(index)
    body, (low, *high) = body_of(problem, atom, k, "sum", "series"), atom.operands
    ends = low - back, *(end - back + 1 for end in high)
    area = normal.binding("integral", height, index, ends)
    cell = within(problem, atom, k).assuming(x > variable(k) - back, x < variable(k) - back + 1)
    return [
        *(problem.showing(end >= low - 1) for end in high),
        *defined(cell, height),
        *defined(problem, area),
        cell.showing(on_side(height - body, side)),
        problem.assuming(on_side(area - atom.poly, side)),
    ]


def antiderivative(
    problem: Problem, atom: Atom, index: str, area: Poly, closed: Closed, side: int
) -> list[Problem]:
    """Compare the integrand with the derivative of `area`, which is smooth between the ends."""
    body, inside = body_of(problem, atom, index, "integral"), within(problem, atom, index)
    needs, values = _smooth(inside, area, index), []
    for (end, direction), is_closed in zip(ends_of(atom), closed, strict=True):
        if is_closed and end is not None:
            needs += defined(problem, area, {index: end})
            values.append(rewrite(area, {index: end}))
        else:
            values.append(_finite_limit(problem, area, index, end, direction))
    return [
        *_forward(problem, atom),
        *needs,
        inside.showing(on_side(derivative(area, index) - body, side)),
        problem.assuming(on_side(values[1] - values[0] - atom.poly, side)),
    ]


def tail(problem: Problem, atom: Atom, index: str, rest: Poly, side: int) -> list[Problem]:
    """Compare each term of a series with the amount by which `rest` falls after it."""
    body, inside = body_of(problem, atom, index, "series"), within(problem, atom, index)
    fall = rest - rewrite(rest, {index: variable(index) + 1})
    whole = rewrite(rest, {index: atom.operands[0]}) - _finite_limit(problem, rest, index, None, -1)
    return [
        *defined(inside, rest),
        inside.showing(on_side(fall - body, side)),
        problem.assuming(on_side(whole - atom.poly, side)),
    ]


def known_series(
    problem: Problem,
    atom: Atom,
    index: str,
    name: str,
    args: tuple[Poly, ...],
    shift: Poly,
    scale: Poly,
    side: int,
) -> list[Problem]:
    """Compare term `index` with a multiple of term `index + shift` of a known series."""
    body, start = body_of(problem, atom, index, "series"), atom.operands[0] + shift
    needs = _constant(problem, index, shift, scale, *args)
    known = INFINITE_SERIES[name](variable(index), *args)
    conditions = (*known.conditions, Fact(shift, "integer"), start >= known.first)
    term = rewrite(known.term, {index: variable(index) + shift})
    skipped = normal.binding("sum", known.term, index, (known.first, start - 1))
    return [
        *needs,
        *map(problem.showing, conditions),
        within(problem, atom, index).showing(on_side(scale * term - body, side)),
        problem.assuming(on_side(scale * (known.total - skipped) - atom.poly, side)),
    ]


def known_integral(
    problem: Problem,
    atom: Atom,
    index: str,
    name: str,
    args: tuple[Poly, ...],
    change: Poly,
    direction: int,
    scale: Poly,
    side: int,
) -> list[Problem]:
    """Compare with a multiple of a known integral, whose variable is `change`.

    That rises (`direction` 1) or falls through the known range: all of it, but for an upper bound.
    """
    require(direction in (1, -1), "the change has no direction")
    body, inside = body_of(problem, atom, index, "integral"), within(problem, atom, index)
    needs = _constant(problem, index, scale, *args) + _smooth(inside, change, index)
    known, slope = INTEGRALS[name](change, *args), derivative(change, index) * direction
    facts = [*known.conditions, *([scale >= 0] if side == 1 else [])]
    in_range = slope > 0, *normal.inside("integral", change, known.ends)
    goals = (*known.ends, None)[:2][::direction] if side != 1 else ()
    for (end, inward), goal in zip(ends_of(atom), goals, strict=False):
        value, infinite = limit(change, index, end, inward, problem.signs)
        require(infinite == (goal is None), "the change misses an end")
        facts.append(value > 0 if goal is None else Fact(value - goal, "="))
    return [
        *_forward(problem, atom),
        *needs,
        *map(problem.showing, facts),
        *map(inside.showing, in_range),
        inside.assuming(*in_range).showing(on_side(scale * known.integrand * slope - body, side)),
        problem.assuming(on_side(scale * known.total - atom.poly, side)),
    ]
