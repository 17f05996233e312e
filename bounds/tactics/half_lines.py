"""An event as unions and intersections of half-lines: `Y >= t`, with Y as plain as it can be."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from bounds.logic.failures import Unproved
from bounds.logic.trusted.notation import Abs
from bounds.logic.trusted.syntax import is_fixed
from bounds.proofs import events
from bounds.tactics.context import is_plain
from bounds.tactics.plans import Plan, algebra, applied, attempts
from bounds.tactics.polynomials import Monomial, polynomial, quotient, written
from bounds.tactics.variables import Variables
from bounds.terms import MIRRORED, ONE, OPPOSITE, ZERO, Apply, Number, Term, call, children, is_a

ORDERS = ("<", "<=", ">", ">=")
_KINKS = ("abs", "max", "min")


class NormalEvent(NamedTuple):
    """From `facts`, logic alone shows that `event` is the same as the one that it stands for."""

    event: Term
    facts: tuple[Plan, ...] = ()


def opposite(event: Term) -> Term:
    match event:
        case Apply("and" | "or" as head, members):
            return Apply("or" if head == "and" else "and", map(opposite, members))
        case Apply("not", (inner,)):
            return inner
        case Apply(head, sides) if head in OPPOSITE:
            return Apply(OPPOSITE[head], sides)
    return ~event


def normal(variables: Variables, event: Term) -> NormalEvent:
    match event:
        case Apply("not", (inner,)) if not is_a(inner, "integer"):
            return normal(variables, opposite(inner))
        case Apply("and" | "or" as head, members) if members:
            found = [normal(variables, member) for member in members]
            joined = reduce(lambda a, b: Apply(head, (a, b)), (x.event for x in found))
            return NormalEvent(joined, tuple(fact for x in found for fact in x.facts))
        case Apply("=", (left, right)):
            return normal(variables, (left >= right) & (left <= right))
        case Apply("!=", (left, right)):
            return normal(variables, (left < right) | (left > right))
        case Apply(head) if head in ORDERS and not is_fixed(event):
            line = _isolated(variables, event)
            for simpler in attempts(lambda: _opened(variables, line.event)):
                rest = normal(variables, simpler.event)
                return NormalEvent(rest.event, line.facts + simpler.facts + rest.facts)
            return line
    return NormalEvent(event)


def _priority(monomial: Monomial) -> bool:
    return not is_a(monomial[0][0], *_KINKS)


def _isolated(variables: Variables, event: Apply) -> NormalEvent:
    """All that is random on the left, with a leading coefficient of 1 if its sign is known."""
    left, right = event.args
    if is_fixed(right) and (is_a(left, *_KINKS) or _is_power(left)):
        return NormalEvent(event)
    if is_fixed(left) and (is_a(right, *_KINKS) or _is_power(right)):
        return NormalEvent(call(MIRRORED[event.head], right, left))
    terms = polynomial(left - right)
    constant = terms.pop((), ZERO)
    if not terms:
        return NormalEvent(new := call(event.head, constant, 0), (algebra(events.iff(event, new)),))
    leading = terms[min(terms, key=_priority)]
    sign = variables.context.sign(leading) if is_plain(leading) else 0
    if not sign:
        leading, sign = ONE, 1
    variable = written({monomial: quotient(c, leading) for monomial, c in terms.items()})
    level = quotient(-constant, leading)
    new = call(event.head if sign > 0 else MIRRORED[event.head], variable, level)
    lemma = events.rescaled if sign > 0 else events.reversed_
    if new == event:
        return NormalEvent(event)
    return NormalEvent(new, (applied(lemma, x=left, y=right, c=leading, Y=variable, t=level),))


def _is_power(term: Term) -> bool:
    return is_a(term, "^") and is_fixed(children(term)[1])


def _opened(variables: Variables, line: Term) -> Iterator[NormalEvent]:
    """The same half-line without its outermost function, or split at a kink."""
    if is_fixed(line):
        return
    assert isinstance(line, Apply)
    variable, level = line.args
    if not _is_power(variable):
        for term in polynomial(variable).items():
            match term:
                case ((Apply("abs" | "max" | "min") as kink, 1),), Number() as weight:
                    yield _split(line, kink, weight, polynomial(variable))
    match variable:
        case Apply("exp" | "log" | "sqrt" as head, (inner,)):
            undoing = {"exp": events.undo_exp, "log": events.undo_log, "sqrt": events.undo_sqrt}
            lemma, power = undoing[head], ONE
        case Apply("^", (inner, Number(2))):
            lemma, power = events.undo_square, ONE
        case Apply("^", (base, Number(power_value) as power)) if power_value % 2 == 0:
            same = call(line.head, Abs(base) ** power, level)
            if not is_a(base, "abs"):
                yield NormalEvent(same, (algebra(call("=", variable, Abs(base) ** power)),))
            lemma, inner = events.undo_power, base
        case Apply("^", (inner, power)) if is_plain(power):
            lemma = events.undo_power
        case _:
            return
    domain = {events.undo_log: [inner > 0], events.undo_exp: [], events.undo_square: []}
    signs = map(variables.everywhere, domain.get(lemma, [inner >= 0]))
    undone = applied(lemma, *signs, Y=inner, t=level, c=power)
    if not is_plain(level) or not variables.context.holds(call("and", *undone.conditions)).any():
        raise Unproved(line)
    equivalent = children(children(children(undone.formula)[0])[0])[1]
    yield NormalEvent(Apply(line.head, children(equivalent)), (undone,))


def _split(line: Apply, kink: Term, weight: Number, terms: dict[Monomial, Term]) -> NormalEvent:
    del terms[((kink, 1),)]
    branches = children(kink) if not is_a(kink, "abs") else (children(kink)[0], -children(kink)[0])
    rises = (weight.value > 0) != is_a(kink, "min")
    cases = [call(line.head, weight * x + written(terms), line.args[1]) for x in branches]
    either = Apply("or" if rises == (">" in line.head) else "and", cases)
    return NormalEvent(either, (algebra(events.iff(line, either)),))
