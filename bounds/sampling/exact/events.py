"""Events as `and` and `or` of cuts. A cut compares a random subject with a number."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import prod

from bounds.numerics.constants import fold, over, sign
from bounds.numerics.rigorous import holds
from bounds.sampling.exact.linear import Linear, branches, linear
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.laws.discrete import SURE
from bounds.terms import (
    FALSE,
    MIRRORED,
    ONE,
    OPPOSITE,
    RELATIONS,
    TRUE,
    ZERO,
    Apply,
    Number,
    Symbol,
    Term,
    call,
    is_a,
)

MOST_BRANCHES = 64  # Of the `abs`, `max` and `min` in one relation, all told.


def join(head: str, parts: Iterable[Term]) -> Term:
    """A flat `and` or `or`, which reads no part past one that decides it."""
    decisive = FALSE if head == "and" else TRUE
    kept: dict[Term, None] = {}
    for part in parts:
        if part == decisive:
            return part
        flat = part.args if isinstance(part, Apply) and part.head == head else (part,)
        kept.update(dict.fromkeys(flat))
    return next(iter(kept)) if len(kept) == 1 else Apply(head, kept)


def leaves(event: Term) -> Iterator[Apply]:
    if is_a(event, "and", "or"):
        for part in event.args:
            yield from leaves(part)
    elif isinstance(event, Apply):
        yield event


def assume(event: Term, known: dict[Term, bool]) -> Term:
    if is_a(event, "and", "or"):
        return join(event.head, (assume(part, known) for part in event.args))
    return _constant(known[event]) if event in known else event


def normal(event: Term, model: BlockModel, negated: bool = False) -> Term:
    """Almost surely the same event, given that it is defined."""
    match event:
        case Apply("and" | "or" as head, parts):
            joined = "and" if (head == "and") != negated else "or"
            return join(joined, (normal(part, model, negated) for part in parts))
        case Apply("not", (part,)):
            return normal(part, model, not negated)
        case Apply(head, (left, right)) if head in RELATIONS:
            return _related(OPPOSITE[head] if negated else head, left - right, model)
        case Apply("integer", (inner,)) if is_diffuse(inner, model):
            return _constant(negated)
        case Apply("integer", (inner,)) if inner.names and is_integer_valued(inner, model):
            return _constant(not negated)
    if not event.names:
        return _constant(holds(event) != negated)
    return ~event if negated else event


def is_diffuse(term: Term, model: BlockModel) -> bool:
    """Whether the term surely takes no value with positive probability."""
    form = linear(term)
    names = (atom for atom in form.parts if isinstance(atom, Symbol))
    return any(
        all(other == name or not model.blocks(name) & model.blocks(other) for other in form.parts)
        for name in names
        if not model.laws[name.name].discrete
    )


def is_integer_valued(term: Term, model: BlockModel) -> bool:
    form = linear(term)
    numbers = (form.constant, *form.parts.values())
    if not all(isinstance(x, Number) and x.value.denominator == 1 for x in numbers):
        return False
    return form.is_plain and all(model.laws[name].integer_valued for name in form.term.names)


def _constant(truth: bool) -> Term:
    return TRUE if truth else FALSE


def _related(relation: str, difference: Term, model: BlockModel) -> Term:
    """The normal form of `difference relation 0`."""
    if relation in ("=", "!="):
        if is_diffuse(difference, model):
            return _constant(relation == "!=")
        head, sides = ("and", ("<=", ">=")) if relation == "=" else ("or", ("<", ">"))
        return join(head, (_related(side, difference, model) for side in sides))
    form = linear(difference)
    if not form.parts:
        return _constant(sign(form.constant) in SURE[relation])
    kinks = [atom for atom in form.parts if branches(atom)]
    if kinks and (len(kinks) == 1 or prod(len(branches(k)) for k in kinks) <= MOST_BRANCHES):
        kink, factor = kinks[0], form.parts[kinks[0]]
        largest = (getattr(kink, "head", "") != "min") == (sign(factor) > 0)
        rest = Linear(form.constant, {a: c for a, c in form.parts.items() if a != kink}).term
        cases = (rest + factor * branch for branch in branches(kink))
        head = "or" if largest == (relation[0] == ">") else "and"
        return join(head, (_related(relation, case, model) for case in cases))
    relation = relation if sign(form.lead) > 0 else MIRRORED[relation]
    inverted = _inverted(form.subject, relation, form.root) if len(form.parts) == 1 else None
    return call(relation, form.subject, form.root) if inverted is None else normal(inverted, model)


def _inverted(atom: Term, relation: str, level: Term) -> Term | None:
    """`atom relation level` as an event about the arguments of the atom."""
    below_range = _constant(relation[0] == ">")
    match atom:
        case Apply("exp", (inner,)):
            return call(relation, inner, _log(level)) if sign(level) > 0 else below_range
        case Apply("log", (inner,)):
            return call(relation, inner, call("exp", level))
        case Apply("^", (base, exponent)) if not base.names and sign(base) > 0:
            return call(relation, call("exp", exponent * _log(base)), level)
        case Apply("^", (base, Number(power))) if power < 0:
            return _quotient(ONE, base**-power, relation, level)
        case Apply("^", (base, Number(power))) if power % 2 == 1:
            return call(relation, base, sign(level) * fold(call("abs", level) ** (1 / power)))
        case Apply("^", (base, exponent)) if not exponent.names and sign(exponent) > 0:
            if sign(level) < 0:
                return below_range
            if isinstance(exponent, Number) or not holds(call("integer", exponent)):
                return call(relation, call("abs", base), level ** over(ONE, exponent))
        case Apply("*", (top, Apply("^", (bottom, Number(power))))) if power < 0:
            return _quotient(top, bottom**-power, relation, level)
        case Apply("*", (a, b)) if level == ZERO:
            at_zero = call("=", b, 0) & _constant(0 in SURE[relation])
            return _quotient(a, b, relation, level) | at_zero
        case Apply("floor", (inner,)):
            first = call("floor", level) + 1 if relation in (">", "<=") else call("ceil", level)
            return inner >= first if relation[0] == ">" else inner < first
        case Apply("ceil", (inner,)):
            return call(relation, -call("floor", -inner), level)
    return None


def _quotient(top: Term, bottom: Term, relation: str, level: Term) -> Term:
    rising, falling = (call(head, top, level * bottom) for head in (relation, MIRRORED[relation]))
    return ((bottom > 0) & rising) | ((bottom < 0) & falling)


def _log(term: Term) -> Term:
    match term:
        case Apply("exp", (inner,)):
            return inner
    return call("log", term)
