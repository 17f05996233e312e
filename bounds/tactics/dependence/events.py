"""Bounds a probability from above: by a union over its occasions, and by each one's tail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from typing import Any

from bounds.logic.linear import linear_in
from bounds.logic.quantifiers import by_logic, for_all
from bounds.logic.sums import termwise
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import P, Sum, indicator
from bounds.logic.trusted.ring import expansion, normal
from bounds.logic.trusted.syntax import E, ForAll, implies, sort_of, substitute
from bounds.proofs import expectations
from bounds.tactics.dependence import cells, comparison, means, shapes, tails
from bounds.tactics.dependence.cases import Occasion, at_some_value, cover, included, inside
from bounds.tactics.dependence.ranges import Ceilings, is_random
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import (
    added,
    count,
    event_of,
    gap,
    line,
    outermost,
    product,
    reduced,
)
from bounds.terms import (
    INFINITY,
    ZERO,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    call,
    children,
    equal,
    heads,
    is_a,
    symbols,
)
from bounds.terms.errors import Refused

MOST_ESTIMATES = 3


def by_events(proof: ModelProof, goal: Term) -> Theorem:
    """For a goal that bounds one probability, or one of several from above."""
    slack = gap(goal)
    if slack is None or is_a(goal, "="):
        raise Refused(f"{goal} is not an inequality")
    found = linear_in(slack, lambda x: is_a(x, "E") and event_of(children(x)[0]) is not None)

    def by(choice: tuple[int, Term]) -> Theorem:
        sign, probability = choice
        event = event_of(children(probability)[0])
        if event is None or (own := line(slack, normal(probability))) is None:
            raise Refused(f"{goal} is not linear in {probability}")
        slope, rest = own
        if sign < 0:
            return proof.algebra(goal, at_most(proof, event, reduced(rest / -slope)))
        others = proof.note(
            means.expected(proof, equal(indicator(event), 1 - indicator(~event))), "complement"
        )
        return means.linearly(
            proof, goal, others, at_most(proof, ~event, reduced(1 + rest / slope))
        )

    signed = [(Ceilings(proof).sign(normal(c)), probability) for c, probability in found.terms]
    return proof.first(by, [x for x in signed if x[0] < 0 or (x[0] and len(signed) == 1)][:2])


def at_most(proof: ModelProof, event: Term, bound: Term) -> Theorem:
    """`P(event) <= bound`."""
    if "E" in heads(bound) and cells.reads_a_sequence(proof, bound):
        valued, steps = means.with_values(proof, bound >= 0)
        if steps:
            value = children(valued)[0]
            return means.linearly(
                proof,
                P(event) <= bound,
                at_most(proof, event, value),
                proof.show(equal(bound, value)),
            )
    splits = (True,) if cells.reads_a_sequence(proof, event) else (False, True)
    covers = [cover(proof, event, sides=sides) for sides in splits]
    covers = [x for place, x in enumerate(covers) if not place or x[0] != covers[0][0]]

    def by_cover(found: tuple[list[Occasion], Theorem]) -> Theorem:
        union = children(found[1].conclusion)[1]
        shown = _of_occasions(proof, found[0], union, bound)
        if union == event:
            return shown
        return proof.note(
            by_logic(P(event) <= bound, included(proof, found[1]), shown), "inclusion"
        )

    return proof.any_of(
        lambda: proof.first(by_cover, covers), lambda: _strictly(proof, event, bound)
    )


def _strictly(proof: ModelProof, event: Term, bound: Term) -> Theorem:
    """A strict event is the limit of others, in which a level that may be 0 is positive."""
    match event:
        case (
            Apply(">", (large, small))
            | Apply("<", (small, large))
            | Apply("not", (Apply("<=", (large, small)) | Apply(">=", (small, large)),))
        ):
            pass
        case _:
            raise Refused(f"{event} is not strict")
    if not cells.reads_a_sequence(proof, event):
        raise Refused("only a tail bound needs a positive level")
    a, excess = proof.fresh("epsilon", event, bound, sort=Sort.REAL), large - small
    each = for_all(proof, a, a > 0, lambda: at_most(proof, excess >= a, bound))
    limit = expectations.strictly(U=excess, c=bound).apply(proof, [each])
    same = included(proof, by_logic(implies(event, excess > 0)))
    return proof.note(by_logic(P(event) <= bound, limit, same), "strictly")


def _of_occasions(
    proof: ModelProof, occasions: list[Occasion], event: Term, bound: Term
) -> Theorem:
    first = occasions[0]
    barriers = [*tails.barriers(proof, first)] if len(first.indices) < 2 else []
    at_once = [x for x in barriers if all(symbols(x.total.end) >= {i} for i, *_ in first.indices)]

    def on_both_sides(method: tails.BothSides) -> Theorem:
        return proof.first(lambda x: method(x, occasions, event, bound), at_once)

    def alone() -> Theorem:
        if len(occasions) > 1:
            return _by_parts(proof, occasions, event, bound)
        return proof.any_of(
            lambda: tails.by_ville(proof, first, bound),
            lambda: proof.first(lambda x: tails.by_best_rate(x, bound), at_once),
            lambda: proof.first(lambda x: tails.by_one_rate(x, bound), at_once),
            lambda: _by_union(proof, first, bound),
        )

    ways = [alone, lambda: on_both_sides(tails.by_variance)]
    return proof.any_of(
        lambda: on_both_sides(tails.by_mixture),
        *(ways if any(x.bets for x in at_once) else ways[::-1]),
        lambda: proof.first(lambda x: _by_count(x, bound), at_once if len(occasions) == 1 else ()),
    )


def of_occasion(proof: ModelProof, occasion: Occasion, bound: Term) -> Theorem:
    shown = proof.tried(_of_occasions, proof, [occasion], occasion.event, bound)
    if shown is None and not occasion.indices:
        return comparison.compare(proof, P(occasion.event) <= bound)
    if shown is None:
        raise Refused(f"{occasion.event} is not bounded")
    return shown


def _by_parts(proof: ModelProof, occasions: list[Occasion], event: Term, bound: Term) -> Theorem:
    def by(shares: Sequence[Term]) -> Theorem:
        enough = proof.algebra(added([*shares]) <= bound)
        each = [of_occasion(proof, *pair) for pair in zip(occasions, shares, strict=True)]
        order = indicator(event) <= added([indicator(x.event) for x in occasions])
        union = means.expected(proof, order, by_logic(order))
        return proof.note(
            means.linearly(proof, P(event) <= bound, union, enough, *each), "union bound"
        )

    def choices() -> Iterator[Sequence[Term]]:
        terms = [product(factors, c) for factors, c in expansion(bound).items()]
        if len(terms) == len(occasions) == 2:
            yield from permutations(terms)
        yield [normal(bound / len(occasions))] * len(occasions)
        yield from zip(
            *(islice(estimates(proof, x), MOST_ESTIMATES) for x in occasions), strict=False
        )

    return proof.first(by, choices())


def _by_union(proof: ModelProof, occasion: Occasion, bound: Term) -> Theorem:
    if not occasion.indices:
        raise Refused("there is no index")
    (index, low, high), inner = occasion.indices[0], occasion.inner

    def by(share: Term) -> Theorem:
        if high is None:
            enough = _partial_sums(proof, Sum(share, index, low, INFINITY), bound)
        else:
            enough = proof.show(Sum(share, index, low, high) <= bound)

        def each_one() -> Theorem:
            same = included(proof, by_logic(implies(~~inner.event, inner.event)))
            return by_logic(P(~~inner.event) <= share, same, of_occasion(proof, inner, share))

        each = for_all(proof, index, inside(index, low, high), each_one)
        values: dict[str, Any] = {
            "B": lambda j: substitute(~inner.event, {index: j}),
            "d": lambda j: substitute(share, {index: j}),
            "low": low,
        }
        if high is None:
            union = expectations.union_over_all_time(c=bound, **values).apply(proof, [each, enough])
        else:
            union = expectations.union_over_time(n=high, **values).apply(proof, [each])
        return proof.note(by_logic(P(occasion.event) <= bound, union, enough), "union bound")

    def shares() -> Iterator[Term]:
        found = linear_in(
            bound,
            lambda x: (
                isinstance(x, Binder)
                and x.head == "sum"
                and x.limits == (low, INFINITY if high is None else high)
            ),
        )
        if found.terms:
            yield normal(
                added(
                    [c * total.at(index) for c, total in found.terms if isinstance(total, Binder)]
                )
            )
        elif high is not None:
            yield reduced(bound / count(low, high))
        with proof.assuming(inside(index, low, high)):
            guesses = [*islice(estimates(proof, inner), MOST_ESTIMATES)]
        yield from guesses

    return proof.first(by, shares())


def _partial_sums(proof: ModelProof, series: Binder, bound: Term) -> Theorem:
    """None is above the bound."""
    low, n = series.limits[0], proof.fresh("n", series, bound)
    goal = ForAll(n, series.between(low, n) <= bound)

    def by_limit() -> Theorem:
        small = proof.algebra(series <= bound) if series != bound else by_logic(series <= bound)
        lemma = expectations.below_the_series(d=series.at, low=low, n=n)
        below = lemma.apply(proof, [proof.algebra(call("converges", series))])
        return proof.show(goal, [by_logic(series.between(low, n) <= bound, below, small)])

    return proof.any_of(by_limit, lambda: proof.algebra(goal))


def _by_count(barrier: tails.Barrier, bound: Term) -> Theorem:
    """A level that depends on a random count is fixed for each value of that."""
    proof, event = barrier.proof, barrier.occasion.event

    def is_count(term: Term) -> bool:
        is_whole = is_a(term, "sum") or (isinstance(term, Symbol) and term.sort == Sort.INT)
        return is_whole and is_random(term) and not cells.reads_a_sequence(proof, term)

    def by(total: Term) -> Theorem:
        ranges = Ceilings(proof, also=barrier.occasion.formulas)
        low, high = ranges.high(-total), ranges.high(total)
        if low is None or high is None:
            raise Refused(f"{total} is not bounded")
        index = (
            proof.fresh("j", event, bound),
            shapes.whole(reduced(-low)),
            shapes.whole(reduced(high)),
        )
        facts = []
        if isinstance(total, Binder):
            whole = expectations.whole_sum(Y=total.at, low=total.limits[0], n=total.limits[1])
            facts.append(whole.apply(proof))
        some = at_some_value(proof, event, total, index, shapes.whole(total), *facts)
        larger = children(some.conclusion)[1]
        return by_logic(P(event) <= bound, included(proof, some), at_most(proof, larger, bound))

    return proof.first(by, () if barrier.occasion.indices else outermost(barrier.level, is_count))


def _stated_bound(proof: ModelProof, event: Term, given: Term) -> Term | None:
    """What a bound on the probability of a larger event, or of its complement, says of this."""
    slack, others = gap(given), shapes.events_in(normal(given))
    if slack is None or len(others) != 1 or not (own := line(slack, P(others[0]))):
        return None
    (slope, rest), sign = own, Ceilings(proof).sign(own[0])
    if sign and proof.evident(normal(implies(event, others[0] if sign < 0 else ~others[0]))):
        return reduced(rest / -slope if sign < 0 else 1 + rest / slope)
    return None


def estimates(proof: ModelProof, occasion: Occasion) -> Iterator[Term]:
    """Guesses at a bound on its probability."""
    for fact in comparison.givens(proof, occasion.body) if not occasion.indices else ():
        if (bound := _stated_bound(proof, occasion.body, fact.conclusion)) is not None:
            yield bound
    for barrier in tails.barriers(proof, occasion):
        if all(index in symbols(barrier.total.end) for index, *_ in occasion.indices):
            yield from (estimate for _, estimate in tails.estimates(barrier))
    if occasion.indices and (high := occasion.indices[0][2]) is not None:
        index, low, _ = occasion.indices[0]
        with proof.assuming(inside(index, low, high)):
            inner = [*islice(estimates(proof, occasion.inner), 1)]
        yield from (reduced(Sum(share, index, low, high)) for share in inner)


def estimated(proof: ModelProof, event: Term) -> Theorem:
    """`P(event)` is at most the first guess that can be proved."""
    occasions, _ = cover(proof, event, sides=cells.reads_a_sequence(proof, event))
    guesses = zip(*(islice(estimates(proof, x), MOST_ESTIMATES) for x in occasions), strict=False)
    return proof.first(lambda shares: proof.show(P(event) <= normal(added([*shares]))), guesses)


def by_tail_sum(proof: ModelProof, count: Term) -> Theorem:
    """The mean of a count is at most the series of any bound on its tail."""
    if sort_of(count) != Sort.INT:
        raise Refused(f"{count} is not a count")
    k, n = proof.fresh("k", count), proof.fresh("n", count)
    each = for_all(proof, k, k >= 0, lambda: estimated(proof, count > k))
    share = children(children(each.conclusion.body)[1])[1]  # type: ignore[attr-defined]
    series = Sum(share, k, 0, INFINITY)
    partial = proof.show(Sum(P(count > k), k, 0, n) <= series.between(ZERO, n), [termwise(each)])
    below = by_logic(
        Sum(P(count > k), k, 0, n) <= series,
        partial,
        proof.at(_partial_sums(proof, series, series), n),
    )
    tail = expectations.tail_sum(N=count, c=series).apply(proof, [below])
    return proof.note(kernel.detach(E(count) <= series, [tail]), "the sum of the tail")
