"""Shows that an expectation does not exist, from how its term grows at an end or at a pole."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from bounds.algebra.refutation.points import confirm
from bounds.numerics.constants import MINUS_ONE, Real, compare, real, sign
from bounds.numerics.intervals import INFINITY
from bounds.sampling.exact.events import is_diffuse
from bounds.sampling.exact.linear import branches, in_exponentials, linear, tidy
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.exact.moments import expand
from bounds.sampling.exact.probabilities import probability
from bounds.sampling.laws.base import Order
from bounds.terms import ONE, Apply, Symbol, Term, call, substitute, subterms
from bounds.terms.errors import Undecided, Undefined

FAR = Symbol("far away")  # It tends to infinity.
FLAT = Order()


class Leading(NamedTuple):
    """The term is (factor + o(1)) times a function of that order. Other names are held fixed."""

    factor: Term
    order: Order


def diverges(term: Term, model: BlockModel) -> bool:
    """Whether E(abs(term)) is surely infinite. It is `Undecided` if it may only just be so."""
    if model.is_dependent(term):
        return False
    on_edge = False
    for name in sorted(term.names):
        for path, density in _approaches(term, name, model):
            with suppress(Undecided, Undefined):
                factor, order = _leading(substitute(term, {name: path}), model)
                square, rate, _ = order = _add(order, density)
                on_edge |= square == 0 and 0 < arb(rate).rad() < 1 and arb(rate).contains(0)
                if _compare(order, Order(power=-1)) >= 0 and _occurs(factor, model):
                    return True
    if on_edge and not _passes_mgf_domain(term, model):
        raise Undecided("cannot tell whether the expectation is finite")
    return on_edge


def _passes_mgf_domain(term: Term, model: BlockModel) -> bool:
    """Orders are balls, which cannot place a rate exactly on an irrational edge of that domain."""
    match list(linear(term).parts):
        case [Apply("^", (base, exponent))] if not base.names and sign(base) > 0:
            return _passes_mgf_domain(call("exp", exponent * call("log", base)), model)
        case [Apply("exp", (exponent,))] if (form := linear(exponent)).is_plain:
            for name, rate in form.parts.items():
                if (law := model.laws[min(name.names)]).high is None:
                    with suppress(Undecided):
                        if confirm(~law.mgf(rate)[1], {}):
                            return True
    return False


def _approaches(term: Term, name: str, model: BlockModel) -> Iterator[tuple[Term, Order]]:
    """Paths of the name to each end of its support and each possible pole, with their densities."""
    law = model.laws[name]
    for upper, end, way in ((True, law.high, ONE), (False, law.low, MINUS_ONE)):
        if end is None or not law.discrete:
            with suppress(Undecided):
                yield way * FAR if end is None else end - way / FAR, law.decay(upper)
    forms = [linear(part) for part in subterms(term) if part.names == {name}]
    roots = dict.fromkeys(form.root for form in forms if form.parts.keys() == {Symbol(name)})
    for root in () if law.discrete else roots:
        with suppress(Undecided):
            law.decay(True)  # A law that has one has a positive density inside its support.
            above = law.low is None or compare(root, law.low) > 0
            if above and (law.high is None or compare(root, law.high) < 0):
                yield from ((root + way / FAR, Order(power=-2)) for way in (ONE, MINUS_ONE))


def _add(a: Order, b: Order) -> Order:
    return Order(*(x + y for x, y in zip(a, b, strict=True)))


def _compare(a: Order, b: Order) -> int:
    for x, y in zip(a, b, strict=True):
        if x > y or x < y:
            return 1 if x > y else -1
        if not x == y or x == INFINITY or x == -INFINITY:
            raise Undecided("the orders are too close to call")
    return 0


def _surely_nonzero(term: Term, model: BlockModel) -> bool:
    form = linear(term)
    if not form.parts:
        return sign(form.constant) != 0
    if sign(form.constant) == 0 and len(form.parts) == 1:
        match form.subject:
            case Apply("exp"):
                return True
            case Apply("*" | "abs", args):
                return all(_surely_nonzero(arg, model) for arg in args)
            case Apply("^", (base, _)):
                return _surely_nonzero(base, model)
    return is_diffuse(term, model)


def _occurs(factor: Term, model: BlockModel) -> bool:
    return _surely_nonzero(factor, model) or probability(call("!=", factor, 0), model, 1000) > 0


def _leading(term: Term, model: BlockModel) -> Leading:
    if FAR.name not in term.names:
        return Leading(term, FLAT)
    form = linear(term)
    parts = [Leading(form.constant, FLAT)] if sign(form.constant) or not form.parts else []
    for atom, coefficient in form.parts.items():
        factor, order = _atom(atom, model)
        parts.append(Leading(coefficient * factor, order))
    return reduce(_dominant, parts)


def _dominant(a: Leading, b: Leading) -> Leading:
    difference = _compare(a.order, b.order)
    return Leading(a.factor + b.factor, a.order) if difference == 0 else a if difference > 0 else b


def _atom(atom: Term, model: BlockModel) -> Leading:
    if FAR.name not in atom.names:
        return Leading(atom, FLAT)
    match atom:
        case Symbol():
            return Leading(ONE, Order(power=1))
        case Apply("*", (a, b)):
            first, second = _leading(a, model), _leading(b, model)
            return Leading(first.factor * second.factor, _add(first.order, second.order))
        case Apply("^", (base, exponent)) if not exponent.names:
            factor, order = _leading(base, model)
            if sign(exponent) > 0 or _surely_nonzero(factor, model):
                return Leading(factor**exponent, Order(*(x * real(exponent) for x in order)))
        case Apply("^", (base, exponent)) if not base.names and sign(base) > 0:
            return _atom(call("exp", exponent * call("log", base)), model)
        case Apply("abs", (inner,)):
            factor, order = _leading(inner, model)
            return Leading(call("abs", factor), order)
        case Apply("max" | "min"):
            return _leading(_eventually(atom, model), model)
        case _ if (definition := in_exponentials(atom)) is not None:
            return _leading(definition, model)
        case Apply("floor" | "ceil", (inner,)):
            leading = _leading(inner, model)
            if _compare(leading.order, FLAT) > 0:
                return leading
        case Apply("exp", (inner,)):
            return _exponential(inner, model)
    raise Undecided(f"cannot tell how {atom} grows")


def _eventual_sign(term: Term, model: BlockModel) -> int:
    factor = tidy(_leading(term, model).factor)
    if factor.names or sign(factor) == 0:
        raise Undecided(f"cannot tell the sign of {term}")
    return sign(factor)


def _eventually(term: Term, model: BlockModel) -> Term:
    """The term far enough out, where each `abs`, `max` and `min` has made its choice."""
    if FAR.name not in term.names or not isinstance(term, Apply):
        return term
    term = term.rebuilt(_eventually(arg, model) for arg in term.args)
    if not branches(term):
        return term
    wanted = -1 if term.head == "min" else 1
    return reduce(lambda a, b: a if _eventual_sign(a - b, model) == wanted else b, branches(term))


def _exponential(exponent: Term, model: BlockModel) -> Leading:
    rates: dict[int, Real] = {1: fmpq(0), 2: fmpq(0)}
    exponent = _eventually(exponent, model)
    for monomial, coefficient in expand(exponent).items():
        powers = dict(monomial)
        if powers.keys() == {FAR} and powers[FAR] in rates:
            rates[int(powers[FAR])] = coefficient
        elif any(FAR.name in factor.names for factor in powers):
            return _extreme_exponential(exponent, model)
    return Leading(call("exp", substitute(exponent, {FAR.name: 0})), Order(rates[2], rates[1]))


def _extreme_exponential(exponent: Term, model: BlockModel) -> Leading:
    order, way = _leading(exponent, model).order, _eventual_sign(exponent, model) * INFINITY
    if _compare(order, Order(power=2)) > 0:
        return Leading(ONE, Order(square=way))
    if order.square == 0 and order.rate == 0 and (0 < order.power < 1 or 1 < order.power < 2):
        return Leading(ONE, Order(power=way) if order.power < 1 else Order(rate=way))
    raise Undecided(f"cannot tell how exp({exponent}) grows")
