"""Series that read tables: each is compared with one that does not, which the prover can add up."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from bounds.logic.lemmas import Proved
from bounds.logic.trusted import folds as rules
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.notation import Abs
from bounds.logic.trusted.ring import expansion, normal, written
from bounds.logic.trusted.solvers import is_closed_form
from bounds.tactics.sequences import congruence, leaves
from bounds.tactics.sequences.alignment import centred
from bounds.tactics.sequences.knowledge import Deduction, Facts, by_logic, by_rule, held
from bounds.tactics.sequences.majorants import majorants
from bounds.tactics.sequences.polynomials import added, coefficient, entries, excess, folds
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.terms import ONE, ZERO, Binder, Term, call, equal, is_infinite


def _converges(total: Binder) -> Term:
    return call("converges", total)


def _closed_bounds(body: Term, summation: Summation, sign: int) -> Iterator[Term]:
    """What its monomials share that reads no table, times a bound on the rest."""
    index, polynomial = summation.index, expansion(body)
    shared = frozenset.intersection(*polynomial) if polynomial else frozenset()
    shared = frozenset(x for x in shared if not entries(x[0], index))
    rest = written({factors - shared: c for factors, c in polynomial.items()})
    weight = written({shared: Fraction(1)})
    for factor, part in dict.fromkeys([(weight, rest), (ONE, body)]):
        for bound in majorants(part, summation, sign=sign):
            if not entries(bound, index):
                yield factor * bound


def convergence(total: Binder, known: Facts, scope: Leeway) -> Proved | None:
    if is_closed_form(total) or scope.depth <= 0:
        return None
    summation = Summation(total, known, scope)
    body = total.at(summation.index)
    above, below = (next(_closed_bounds(normal(body), summation, x), None) for x in (1, -1))
    if above is None or below is None:
        return None
    for bound in (above, below, Abs(above) + Abs(below)):
        each, larger = summation.guess(Abs(body) <= Abs(bound)), summation.total(bound)
        premises = [summation.everywhere(each), scope.guess(_converges(larger), known)]
        test = by_rule(_converges(total), lambda: rules.dominated(total, larger), premises)  # noqa: B023
        if test.proved:
            return test.told("comparison").proved
    return None


def _moves(own: list[Binder], goal: Term, known: Facts, scope: Leeway) -> Iterator[Deduction]:
    """Changes of index that centre a table, and cuts where another fold of the goal ends."""
    for total in own:
        exists = scope.guess(_converges(total), known)
        if (change := centred(total)) and not change[1]:
            yield by_logic(equal(total, change[2]), held(rules.reindex(total, change[0])), exists)
        low, high = total.limits
        for start, end in (x.limits for x in folds(goal) if not is_infinite(x.limits[0])):
            middle = normal(start - 1) if is_infinite(end) else end
            if is_infinite(low) or middle == normal(low - 1):
                continue
            if inside := known.evident(middle + 1 >= low):
                pieces = total.between(low, middle) + total.between(middle + 1, high)
                cut = held(rules.split(total, middle))
                yield by_logic(equal(total, pieces), cut, inside, exists)


def by_comparison(situation: Situation, scope: Leeway) -> Proved | None:
    """The goal must be linear in the series."""
    known, goal = situation.general, excess(situation.goal)
    own = [x for x in folds(situation.goal) if is_series(x) and not is_closed_form(x)]
    if not own:
        return None
    if goal is None or any(coefficient(goal.term, x) is None for x in own):
        return situation.concluded(
            congruence.by_laws(congruence.UNDONE, situation.stated, known, scope)
        )
    for equation in _moves(own, situation.goal, known, scope):
        return situation.after([equation], lambda left: scope.prove(left, known))
    if len({x.limits for x in own}) > 1 or goal.relation == "=":
        return None
    parts = [(line[0], x) for x in own if (line := coefficient(goal.term, x))]
    summation = Summation(own[0], known, scope, situation.goal)
    body = added(c * x.at(summation.index) for c, x in parts)
    for bound in [ZERO] if body == ZERO else _closed_bounds(body, summation, -1):
        more = situation.extended([_at_least(parts, bound, summation)])
        if proved := leaves.by_algebra(more, scope):
            return proved
    return None


def _at_least(parts: list[tuple[Term, Binder]], bound: Term, summation: Summation) -> Deduction:
    """That a combination of series is at least the series of a bound on its terms."""
    index, scope, known = summation.index, summation.scope, summation.outside
    combined = sum((c * x for c, x in parts), ZERO)
    least = summation.total(bound) if normal(bound) != ZERO else ZERO
    parts = [*parts, (-ONE, least)] if isinstance(least, Binder) else parts
    body = sum((c * x.at(index) for c, x in parts), ZERO)
    total = summation.total(body)
    same = summation.everywhere(by_logic(equal(body, body)))
    each = [scope.guess(_converges(x), known) for _, x in parts]
    value = equal(total, sum((c * x for c, x in parts), ZERO))
    both = by_rule(
        _converges(total) & value, lambda: rules.linear_series(total, parts), [same, *each]
    )
    sign, _ = summation.positive(body, summation.guess(body >= 0), both)
    return by_logic(combined >= least, sign, both).told("term by term")
