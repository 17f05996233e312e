"""Upper bounds on absolute moments.

A finite one shows that an expectation exists, and limits what cutting off its tails can cost.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import ceil, floor

from flint import arb

from bounds.numerics.constants import real, sign
from bounds.numerics.intervals import INFINITY, enclosure, magnitude
from bounds.numerics.rigorous import approximate, ball
from bounds.sampling.exact.linear import branches, in_exponentials, linear, tidy
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.exact.moments import closed_form
from bounds.sampling.laws.maximum import Maximum
from bounds.terms import ONE, ZERO, Apply, Number, Symbol, Term, call, replace, subterms
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions import Ball

ORDERS = tuple(1 + Fraction(1, 2**k) for k in range(6))  # From 2 down towards 1.
MOST_KINKS = 6


def moment_bound(term: Term, order: Fraction, model: BlockModel) -> Ball:
    """An exact ball, perhaps infinite, that is at least E(abs(term)^order)."""
    term = tidy(term)
    extreme = magnitude(enclosure(term, model.box))[order > 0]
    if extreme == 0:
        return arb(0) if order > 0 else _by_structure(term, order, model)
    by_range = extreme ** ball(order) if extreme.is_finite() else INFINITY
    return min(_top(by_range), _by_structure(term, order, model))


def _top(x: Ball) -> Ball:
    return arb(x).upper() if arb(x).is_finite() else INFINITY


def _by_structure(term: Term, order: Fraction, model: BlockModel) -> Ball:
    form, r = linear(term), ball(order)
    with suppress(Undecided):
        if form.constant == ZERO and len(form.parts) == 1:
            return _top(arb(abs(real(form.lead))) ** r * _atom(form.subject, order, model))
        if order > 0 and form.parts:
            root = ball(1 / max(order, Fraction(1)))  # Minkowski, or subadditivity below order 1.
            parts = [form.constant, *(factor * atom for atom, factor in form.parts.items())]
            sizes = [moment_bound(part, order, model) for part in parts]
            return _top(sum(size**root for size in sizes if size != 0) ** (1 / root))
    return INFINITY


def _atom(atom: Term, order: Fraction, model: BlockModel) -> Ball:
    def bound(term: Term, power: Fraction = order) -> Ball:
        return moment_bound(term, power, model) if power else arb(1)

    match atom:
        case Symbol(name):
            return model.laws[name].moment_bound(order)
        case Apply("abs" | "max" | "min", args):
            return sum(map(bound, args))
        case Apply("*", (a, b)):
            if not model.blocks(a) & model.blocks(b):
                return bound(a) * bound(b)
            shares = (Fraction(1, 2), Fraction(1, 8), Fraction(7, 8))  # Hölder
            return min(
                _top(bound(a, order / s) ** ball(s) * bound(b, order / (1 - s)) ** ball(1 - s))
                for s in shares
            )
        case Apply("^", (base, Number(power))):
            return bound(base, order * power)
        case Apply("^", (base, exponent)) if not exponent.names:
            near = 64 * approximate(exponent)
            ends = (floor(near) - 1, ceil(near) + 1)
            return sum(bound(base, order * Fraction(end, 64)) for end in ends)
        case Apply("^", (base, exponent)) if not base.names and sign(base) > 0:
            return bound(call("exp", exponent * call("log", base)))
        case Apply("exp", (inner,)):
            return _exponential(tidy(inner * order), model)
        case _ if order > 0 and (definition := in_exponentials(atom)) is not None:
            return bound(definition)
        case Apply("floor" | "ceil", (inner,)) if order > 0:
            return bound(call("abs", inner) + ONE)
        case Apply("log", (inner,)) if order > 0:  # abs(log(u)) <= max(u^s, u^-s)/s
            small = Fraction(1, 8)
            return (bound(inner, small) + bound(inner, -small)) * ball(order / small) ** ball(order)
    return INFINITY


def _exponential(exponent: Term, model: BlockModel) -> Ball:
    """At least E(exp(exponent))."""
    with suppress(Undecided):
        return closed_form(call("exp", exponent), model)
    if (top := enclosure(exponent, model.box).high).is_finite():
        return top.exp()
    kinks = [part for part in subterms(exponent) if branches(part) and part.names]
    if 0 < len(kinks) <= MOST_KINKS:
        cases = (tidy(replace(exponent, {kinks[0]: branch})) for branch in branches(kinks[0]))
        return sum(_exponential(case, model) for case in cases)
    for name in sorted(exponent.names):
        law = model.laws[name]
        if isinstance(law, Maximum) and not model.is_dependent(exponent):  # It is one of its draws.
            return law.count * _exponential(exponent, BlockModel({**model.laws, name: law.base}))
    form = linear(exponent)
    for atom, factor in form.parts.items():
        if (top := enclosure(factor * atom, model.box).high).is_finite():
            return top.exp() * _exponential(tidy(exponent - factor * atom), model)
    return INFINITY
