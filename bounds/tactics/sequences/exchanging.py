"""Writes a fold another way: a double sum in the other order, a product as an exponential."""

from __future__ import annotations

from collections.abc import Sequence

from bounds.logic.lemmas import Proved
from bounds.logic.proof import Proof
from bounds.logic.sums import product_is_exponential
from bounds.logic.trusted import folds as rules
from bounds.logic.trusted.notation import exp, log
from bounds.logic.trusted.ring import normal
from bounds.tactics.sequences.knowledge import Deduction, by_logic, by_rule, held
from bounds.tactics.sequences.polynomials import coefficient, folds, sums
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.terms import Apply, Binder, equal, symbols

MOST_CHOICES = 4


def swaps(total: Binder) -> list[Deduction]:
    """One equation for each sum over a fixed range that is a factor of its terms."""
    found = []
    index, body = total.opened()
    for inner in sums(body):
        line = coefficient(body, inner)
        if line and all(index not in symbols(end) for end in inner.limits):
            other, term = inner.opened(body.names | index.names | total.names)
            rows = Binder("sum", (line[0] * term, other, *inner.limits))
            rule = rules.exchange(Binder("sum", (rows, index, *total.limits)))
            assert isinstance(rule.conclusion, Apply)
            before, after = map(normal, rule.conclusion.args)
            if before == total != after:
                found.append(by_logic(equal(total, after), held(rule)))
    return [equation.told("exchanging the sums") for equation in found]


def are_crossed(totals: Sequence[Binder]) -> bool:
    """Whether two double sums have the same two ranges, in opposite orders."""
    orders = {(x.limits, y.limits) for x in totals if x.head == "sum" for y in sums(x.body)}
    return any(outer != inner and (inner, outer) in orders for outer, inner in orders)


def exchanged(situation: Situation, scope: Leeway) -> Proved | None:
    """Those that become another of the goal's, then all over one range, then each in turn."""
    own = [x for x in sums(situation.goal) if _is_open(x, situation, scope)]
    options = [(total, equation) for total in own for equation in swaps(total)]
    together = (
        {other: equation for other, equation in options if other.limits == total.limits}
        for total, _ in options
    )
    twins: dict[Binder, Deduction] = {}
    for total, equation in options:
        if {*folds(equation.formula)} & ({*own} - {total, *twins}):
            twins[total] = equation
    choices = [
        (*twins.values(),),
        *(tuple(x.values()) for x in together),
        *((x,) for _, x in options),
    ]
    choices = [choice for choice in choices if choice]
    found = (_rewritten(x, situation, scope) for x in list(dict.fromkeys(choices))[:MOST_CHOICES])
    return next(filter(None, found), None)


def by_logarithms(situation: Situation, scope: Leeway) -> Proved | None:
    own = [x for x in folds(situation.goal) if x.head == "prod" and _is_open(x, situation, scope)]
    equations = [_as_exponential(x, situation, scope) for x in own]
    return _rewritten(equations, situation, scope) if own else None


def _is_open(fold: Binder, situation: Situation, scope: Leeway) -> bool:
    return scope.attends_to(fold) and fold not in situation.general.replaced


def _as_exponential(product: Binder, situation: Situation, scope: Leeway) -> Deduction:
    summation = Summation(product, situation.general, scope)
    factor, (low, high) = product.at(summation.index), product.limits
    lemma = product_is_exponential(f=product.at, low=low, high=high)
    positive = summation.everywhere(summation.guess(factor > 0))
    equation = equal(product, exp(summation.total(log(factor))))
    return by_rule(equation, lambda: lemma.apply(Proof()), [positive]).told("taking logarithms")


def _rewritten(
    equations: Sequence[Deduction], situation: Situation, scope: Leeway
) -> Proved | None:
    known = situation.general.plus([])
    known.replaced |= {x for equation in equations for x in folds(equation.formula)}
    return situation.after(equations, lambda goal: scope.prove(goal, known, 0.7))
