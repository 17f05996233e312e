"""Putting equals for equals, and bounds for what they bound, one operation at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache

from bounds.logic.lemmas import Lemma, by_calculus
from bounds.logic.matching import is_atom, parts
from bounds.logic.proof import Proof, Reasons
from bounds.logic.trusted.notation import randoms
from bounds.numerics.simplify import simplified
from bounds.tactics.plans import Plan, algebra, applied
from bounds.terms import MIRRORED, Apply, Term, call, children, equal, is_a, is_formula

_x, _y, _z = randoms("x y z")

# What makes an operation rise (1) or fall (-1) with one argument, from the smaller of that
# argument's two values, and the other argument if there is one.
Needs = Callable[..., list[Term]]
_ALWAYS: Needs = lambda *_: []  # noqa: E731
_BY_SIGN: dict[int, Needs] = {1: lambda _, y: [y >= 0], -1: lambda _, y: [y <= 0]}
TRENDS: dict[tuple[str, int], dict[int, Needs]] = {
    **{(head, place): {1: _ALWAYS} for head in ("+", "min", "max") for place in (0, 1)},
    **{(head, 0): {1: _ALWAYS} for head in ("-", "exp")},
    ("-", 1): {-1: _ALWAYS},
    ("neg", 0): {-1: _ALWAYS},
    ("*", 0): _BY_SIGN,
    ("*", 1): _BY_SIGN,
    ("/", 0): {1: lambda _, y: [y > 0], -1: lambda _, y: [y < 0]},
    ("/", 1): {-1: lambda x, y: [x > 0, y >= 0]},
    ("^", 0): {1: lambda x, y: [x >= 0, y > 0]},
    ("abs", 0): {1: lambda x: [x >= 0]},
    ("sqrt", 0): {1: lambda x: [x >= 0]},
    ("log", 0): {1: lambda x: [x > 0]},
}
RELATION = {1: "<=", 0: "=", -1: ">="}  # Of a term to its estimate from each side.
SIDE = {"<": 1, "<=": 1, "=": 0, ">=": -1, ">": -1}


def _with(args: tuple[Term, ...], place: int, new: Term) -> tuple[Term, ...]:
    return (*args[:place], new, *args[place + 1 :])


def _general(head: str, arity: int, place: int) -> tuple[Apply, Apply, tuple[Term, ...]]:
    """The operation at x and at y, and its other arguments."""
    args = randoms(" ".join(f"z{number}" for number in range(arity)))
    before, after = (Apply(head, _with(args, place, new)) for new in (_x, _y))
    return before, after, (*args[:place], *args[place + 1 :])


@cache
def _congruence(head: str, arity: int, place: int) -> Lemma:
    before, after, _ = _general(head, arity, place)

    def script(proof: Proof) -> Reasons:
        return [proof.show(equal(1 / _x, 1 / _y))] if (head, place) == ("/", 1) else []

    return Lemma("equals", (equal(_x, _y),), equal(before, after), script)


@cache
def _monotonicity(head: str, arity: int, place: int, trend: int, side: int) -> Lemma:
    before, after, others = _general(head, arity, place)
    needs = TRENDS[head, place][trend](_x if side > 0 else _y, *others)
    given = (call(RELATION[side], _x, _y), *needs)
    return by_calculus("monotonicity", call(RELATION[side * trend], before, after), *given)


@cache
def _transitivity(first: str, second: str) -> Lemma:
    joined = next(
        (head for head in (first, second) if head in "<>"), first if first != "=" else second
    )
    given = (call(first, _x, _y), call(second, _y, _z))
    return by_calculus("transitivity", call(joined, _x, _z), *given)


@cache
def _symmetry(head: str) -> Lemma:
    return by_calculus("symmetry", call(MIRRORED[head], _y, _x), call(head, _x, _y))


def reflexive(term: Term) -> Plan:
    return algebra(equal(term, term))


def turned(plan: Plan) -> Plan:
    left, right = plan.relation.args
    return applied(_symmetry(plan.relation.head), plan, x=left, y=right)


def chained(first: Plan, *later: Plan) -> Plan:
    """The relation between the two ends of a chain."""
    for link in later:
        if first.relation == equal(first.value, first.value):
            first = link
        elif link.relation != equal(link.value, link.value):
            rule = _transitivity(first.relation.head, link.relation.head)
            first = applied(
                rule, first, link, x=first.relation.args[0], y=first.value, z=link.value
            )
    return first


def restated(plan: Plan) -> Plan:
    """With its right side simplified."""
    simple = simplified(plan.value)
    return plan if simple == plan.value else chained(plan, algebra(equal(plan.value, simple)))


def side_conditions(term: Apply, place: int, trend: int, inner: Plan) -> list[Term]:
    """What `inside` needs, to bound the term by way of this bound on one argument."""
    if not (side := SIDE[inner.relation.head]):
        return []
    others = (*term.args[:place], *term.args[place + 1 :])
    return TRENDS[term.head, place][trend](inner.relation.args[side < 0], *others)


def inside(term: Apply, place: int, inner: Plan, trend: int = 0, *needed: Plan) -> Plan:
    """Relates the term to what it becomes when one argument gives way to its estimate."""
    shape, side = (term.head, len(term.args), place), SIDE[inner.relation.head]
    rule = _monotonicity(*shape, trend, side) if side else _congruence(*shape)
    others = {f"z{number}": arg for number, arg in enumerate(term.args)}
    return applied(rule, inner, *needed, x=term.args[place], y=inner.value, **others)


def congruent(term: Term, equations: Mapping[Term, Plan]) -> Plan:
    """The term equals what it becomes with these parts, outside any expectation, replaced."""
    if term in equations:
        return equations[term]
    if not isinstance(term, Apply) or is_atom(term) or equations.keys().isdisjoint(parts(term)):
        return reflexive(term)
    if is_a(term, "ite"):
        inner = {x: congruent(x, equations) for x in _numbers_in(term)}
        return algebra(equal(term, _replaced(term, inner)), *inner.values())
    plan = reflexive(term)
    for place, arg in enumerate(term.args):
        assert isinstance(plan.value, Apply)
        if (argument := congruent(arg, equations)).value != arg:
            plan = chained(plan, inside(plan.value, place, argument))
    return plan


def _numbers_in(term: Term) -> Iterator[Term]:
    for arg in children(term):
        yield from _numbers_in(arg) if is_formula(arg) else [arg]


def _replaced(term: Term, plans: Mapping[Term, Plan]) -> Term:
    assert isinstance(term, Apply)
    return term.rebuilt(_replaced(x, plans) if is_formula(x) else plans[x].value for x in term.args)
