"""Finite sums: their order and linearity, derived by induction, and tactics that apply them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bounds.logic.lemmas import Argument, Lemma, lemma
from bounds.logic.linear import linear_in
from bounds.logic.matching import parts
from bounds.logic.proof import Proof, Reason, tactic
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import (
    Greatest,
    Sum,
    each,
    exp,
    indicator,
    integers,
    ite,
    log,
    randoms,
    unequal,
    within,
)
from bounds.logic.trusted.syntax import ForAll, body_at, implies, substitute, unused
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Term,
    all_of,
    call,
    equal,
    is_a,
    symbols,
)
from bounds.terms.errors import Refused

f, g = randoms("f g", arity=1)
(h,) = randoms("h", arity=2)
a, b = randoms("a b")
high, chosen = randoms("high chosen", sort=Sort.INT)
i, j, k, low, first, last = integers("i j k low first last")


@tactic("the last term apart")
def unfolding(proof: Proof, goal: Term, by: Sequence[Reason]) -> Iterator[Theorem]:
    """Each sum or maximum in the goal is empty, or a shorter one and its last term."""
    for fold in parts(goal):
        if isinstance(fold, Binder) and fold.limits:
            start, end = fold.limits
            match end:
                case Apply("+", (shorter, Number(1))):
                    ends = [shorter]
                case Number(value):
                    ends = [end, Number(value - 1)]
                case _:
                    ends = [end]
            for end in ends:
                try:
                    yield kernel.unfold(fold.between(start, end))
                except Refused:  # Its limit is random, and a closing node holds its index.
                    continue


def by_length(
    proof: Proof, formula: Term, *step: Reason, empty: Sequence[Reason] = ()
) -> list[Reason]:
    """The formula, about sums from `low` to `high`, by induction on the upper limit."""
    up_to_k = substitute(formula, {high: k})
    base = [unfolding, *empty]
    none = proof.have(implies(high < low, formula), by=base)
    longer = proof.induction(k, low - 1, up_to_k, base=base, step=[unfolding, *step])
    return [none, longer, kernel.specialize(longer.conclusion, high)]


def total(body: Term) -> Term:
    return Sum(body, j, low, high)


_CONSTANT = equal(total(a), ite(high < low, 0, (high - low + 1) * a))
_LINEAR = equal(total(a * f(j) + b * g(j)), a * total(f(j)) + b * total(g(j)))
_ORDER = implies(each(j, low, high, f(j) <= g(j)), total(f(j)) <= total(g(j)))
_TERM = implies(
    each(j, low, high, f(j) >= 0),
    (total(f(j)) >= 0) & implies(within(chosen, low, high), f(chosen) <= total(f(j))),
)
_SELECT = equal(
    total(indicator(equal(chosen, j)) * f(j)), ite(within(chosen, low, high), f(chosen), 0)
)
_ONCE = equal(total(indicator(equal(chosen, j))), indicator(within(chosen, low, high)))
_SWAP = equal(total(Sum(h(i, j), i, first, last)), Sum(total(h(i, j)), i, first, last))


@lemma(show=_CONSTANT)
def sum_of_constant(proof: Proof) -> list[Reason]:
    return by_length(proof, _CONSTANT)


@lemma(show=_LINEAR)
def sum_is_linear(proof: Proof) -> list[Reason]:
    return by_length(proof, _LINEAR)


@lemma(show=_ORDER)
def sum_is_monotone(proof: Proof) -> list[Reason]:
    return by_length(proof, _ORDER)


@lemma(show=_TERM)
def sum_exceeds_term(proof: Proof) -> list[Reason]:
    """A sum of terms that are not negative is at least 0, and at least each of them."""
    return by_length(proof, _TERM)


@lemma(show=_SELECT)
def sum_selects(proof: Proof) -> list[Reason]:
    return by_length(proof, _SELECT)


@lemma(show=_ONCE)
def sum_counts_once(proof: Proof) -> list[Reason]:
    return by_length(proof, _ONCE)


@tactic("term by term")
def termwise(proof: Proof, goal: Term, by: Sequence[Reason]) -> Iterator[Theorem]:
    """Compares linear combinations of sums over one range, by comparing their terms.

    What stands outside the sums is shared equally among the terms. A random condition may stand
    before the comparison.
    """
    conditions = []
    while is_a(goal, "implies"):
        conditions.append(goal.args[0])
        goal = goal.args[1]
    if not is_a(goal, "<=", ">=", "="):
        return
    sums = linear_in(Apply("-", goal.args), lambda part: is_a(part, "sum")).terms
    if not sums:
        return
    model = sums[0][1]
    assert isinstance(model, Binder)
    index, (start, end) = model.index, model.limits
    if index in (taken := symbols(call("and", goal, *conditions))):
        index = unused(index, taken)
    count = end if start == ONE else end - start + 1

    def is_alike(part: Term) -> bool:
        return isinstance(part, Binder) and part.head == "sum" and part.limits == model.limits

    def instance(name: Lemma, **values: Argument) -> Theorem:
        return name(low=start, high=end, **values).apply(proof)

    def function(body: Term) -> Argument:
        return lambda value: substitute(body, {index: value})

    sides = []
    for side in goal.args:
        found = linear_in(side, is_alike)
        if len(found.terms) == 1 and found.terms[0] == (ONE, side):
            assert isinstance(side, Binder)
            sides.append(body_at(side, index))
            continue
        summand = ZERO if found.constant == ZERO else found.constant / count
        yield instance(sum_of_constant, a=summand)
        for coefficient, atom in found.terms:
            assert isinstance(atom, Binder)
            body = body_at(atom, index)
            yield instance(sum_is_linear, a=1, f=function(summand), b=coefficient, g=function(body))
            summand = ONE * summand + coefficient * body
        sides.append(summand)

    def everywhere(formula: Term) -> Term:
        formula = each(index, start, end, formula)
        return implies(call("and", *conditions), formula) if conditions else formula

    each_term = proof.show(everywhere(Apply(goal.head, sides)), by)
    for smaller, larger in {"<=": [sides], ">=": [sides[::-1]], "=": [sides, sides[::-1]]}[
        goal.head
    ]:
        yield proof.show(everywhere(smaller <= larger), [each_term])
        yield instance(sum_is_monotone, f=function(smaller), g=function(larger))


@lemma(show=_SWAP)
def sums_commute(proof: Proof) -> list[Reason]:
    def rows(end: Term) -> Term:
        return Sum(Sum(h(i, j), j, low, end), i, first, last)

    with proof.assuming(k < low):
        empty = proof.have(equal(rows(k), 0), by=[termwise(unfolding)])
    with proof.assuming(k >= low - 1):
        column = Sum(h(i, k + 1), i, first, last)
        longer = proof.have(equal(rows(k + 1), rows(k) + column), by=[termwise(unfolding)])
    empties = proof.have(ForAll(k, implies(k < low, equal(rows(k), 0))), by=[empty])
    swap = substitute(_SWAP, {high: k})
    long = proof.induction(k, low - 1, swap, base=[unfolding, empties], step=[unfolding, longer])
    short = proof.have(implies(high < low, _SWAP), by=[unfolding, empties])
    return [short, long, kernel.specialize(long.conclusion, high)]


_PRODUCT = Binder("prod", (f(j), j, low, high))
_SIGN = implies(each(j, low, high, f(j) >= 0), _PRODUCT >= 0) & implies(
    each(j, low, high, f(j) > 0), _PRODUCT > 0
)


@lemma(show=_SIGN)
def product_is_positive(proof: Proof) -> list[Reason]:
    return by_length(proof, _SIGN)


_ONES = equal(_PRODUCT.over(ONE), 1)
_BELOW = each(j, low, high, f(j) >= 0) & each(j, low, high, f(j) <= g(j))
_PRODUCT_ORDER = implies(_BELOW, (_PRODUCT >= 0) & (_PRODUCT <= _PRODUCT.over(g(j))))
_ELSEWHERE = each(j, low, high, implies(unequal(j, chosen), equal(f(j), g(j))))
_THERE = ite(within(chosen, low, high), f(chosen) - g(chosen), 0)
_DIFFERENCE = implies(_ELSEWHERE, equal(total(f(j)), total(g(j)) + _THERE))


_EXPONENTIAL = implies(each(j, low, high, f(j) > 0), equal(_PRODUCT, exp(total(log(f(j))))))


@lemma(show=_EXPONENTIAL)
def product_is_exponential(proof: Proof) -> list[Reason]:
    none = proof.have(equal(exp(0), 1))
    more = proof.show(implies(b > 0, equal(exp(a + log(b)), exp(a) * b)), [])
    step = kernel.instantiate(more, {a: Sum(log(f(j)), j, low, k), b: f(k + 1)})
    return by_length(proof, _EXPONENTIAL, step, empty=[none])


@lemma(show=_ONES)
def product_of_ones(proof: Proof) -> list[Reason]:
    return by_length(proof, _ONES)


@lemma(show=_PRODUCT_ORDER)
def product_is_monotone(proof: Proof) -> list[Reason]:
    return by_length(proof, _PRODUCT_ORDER)


@lemma(show=_DIFFERENCE)
def sum_differs_once(proof: Proof) -> list[Reason]:
    return by_length(proof, _DIFFERENCE)


(root,) = randoms("root", arity=1)
_A, _B, _C = total(f(j)), total(g(j)), total(root(j))
_BELOW_MEAN = all_of(
    each(j, low, high, x) for x in (f(j) >= 0, g(j) >= 0, root(j) ** 2 <= f(j) * g(j))
)
_CAUCHY = implies(_BELOW_MEAN, _C**2 <= _A * _B)


@lemma(show=_CAUCHY)
def cauchy_schwarz(proof: Proof) -> list[Reason]:
    """In the form that needs no square root."""
    signs = (_A >= 0) & (_B >= 0)
    stronger = implies(_BELOW_MEAN, signs & (_C**2 <= _A * _B))
    return [proof.have(stronger, by=by_length(proof, stronger))]


_largest = Greatest(f(j), j, low, last)


@lemma(given=[last >= low], show=each(j, low, last, f(j) <= _largest))
def greatest_exceeds_terms(proof: Proof) -> Theorem:
    claim = implies(within(j, low, k), f(j) <= Greatest(f(j), j, low, k))
    return proof.induction(k, low, claim, base=[unfolding], step=[unfolding])


@lemma(given=[last >= low], show=~each(j, low, last, f(j) < _largest))
def greatest_is_attained(proof: Proof) -> Theorem:
    claim = implies(each(j, low, k, f(j) < a), Greatest(f(j), j, low, k) < a)
    below = proof.induction(k, low, claim, base=[unfolding], step=[unfolding])
    at_last = proof.show(substitute(claim, {k: last}), by=[below])
    return kernel.instantiate(at_last, {a: _largest})
