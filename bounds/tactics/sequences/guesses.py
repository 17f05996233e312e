"""Facts about the folds in sight that samples of their terms suggest, and facts summed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations

import numpy as np

from bounds.language.sorts import is_number
from bounds.logic.proof import Proof
from bounds.logic.sums import cauchy_schwarz, product_is_positive
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.ring import expansion, normal
from bounds.tactics.sequences.induction import recurrences
from bounds.tactics.sequences.instances import instance
from bounds.tactics.sequences.knowledge import Deduction, Facts, by_logic, by_rule, on_condition
from bounds.tactics.sequences.polynomials import (
    coefficient,
    excess,
    folds,
    range_of,
    sums,
    unknowns,
)
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.terms import ONE, ZERO, Apply, Binder, Term, all_of, cached, children, is_a, symbols

MOST_FOLDS, MOST_TRIPLES, MOST_SUMMED = 10, 6, 12
PROBE_COST = 6
TALLEST = 3  # Folds within folds.


def informed(situation: Situation, scope: Leeway, tallest: int = TALLEST) -> Situation:
    """The same goal, with the guesses among its facts. It is the same object if there are none."""
    chosen = [fold for fold in _worth_a_guess(situation) if _height(fold) <= tallest]
    known = situation.general.plus([])
    fresh = set(chosen) - known.opened
    known.opened |= fresh
    for height in sorted(set(map(_height, chosen))):
        for group in by_range([fold for fold in chosen if _height(fold) <= height]):
            if any(_height(fold) == height for fold in fresh.intersection(group)):
                known = known.plus(_about(group, height, known, scope))
    known = known.plus(_signs_of_entries(situation, known, scope))
    new = known.facts.keys() - situation.general.facts.keys()
    known.guesses |= new
    situation.general.opened = known.opened
    return situation.anew(known, scope) if new else situation


def _signs_of_entries(situation: Situation, known: Facts, scope: Leeway) -> list[Deduction]:
    """A recurrence may keep a table positive."""
    recurrent, found = recurrences(known) - known.opened, []
    for entry in unknowns(situation.goal):
        if is_a(entry, "at") and entry.args[0] in recurrent:
            inside = known.plus([])
            inside.opened |= {entry.args[0]}  # Or its proof would guess the same again.
            for sign in (entry >= 0, entry > 0) if is_number(entry) else ():
                is_new = not situation.known.evident(sign) and sign != situation.stated
                if is_new and scope.believes(sign, known):
                    found.append(replace(scope, may_induct=True).guess(sign, inside, share=0.3))
    return found


def probe(summation: Summation, terms: Sequence[Term]) -> Situation:
    """What is known of these terms at the fresh index."""
    summation.scope.work.spend(PROBE_COST)
    mention = all_of(term >= 0 for term in terms)
    seen = Situation(mention, summation.inside, summation.scope)
    tallest = min(_height(mention), _height(summation.fold) - 1)
    return informed(seen, summation.scope, tallest) if tallest else seen


@cached
def _height(term: Term) -> int:
    return isinstance(term, Binder) + max(map(_height, children(term)), default=0)


def by_range(found: Sequence[Binder]) -> list[list[Binder]]:
    groups: dict[tuple[Term, ...], list[Binder]] = {}
    for fold in found:
        groups.setdefault(tuple(map(normal, fold.limits)), []).append(fold)
    return list(groups.values())


def _worth_a_guess(situation: Situation) -> list[Binder]:
    """The basic sums and products, and sums as written, in which a square may still be seen."""
    tables = {x for x in symbols(situation.goal) if x.arity}
    near = (x for x in situation.firm if not tables.isdisjoint(symbols(x.formula)))
    basic = [situation.goal, *(fact.formula for fact in (*situation.layers[-1], *near))]
    written = [situation.stated, *(fact.formula for fact in situation.written)]
    found = [fold for formula in basic for fold in folds(formula)]
    present = set(found)
    for fold in (fold for formula in written for fold in sums(formula)):
        pieces = situation.translated(fold)
        if len(expansion(normal(fold))) > 1 and present.intersection(folds(pieces)):
            found.append(fold)
    wanted = (x for x in dict.fromkeys(found) if x.head in ("sum", "prod") and is_number(x))
    return [x for x in wanted if not is_series(x)][:MOST_FOLDS]


def _about(group: list[Binder], height: int, known: Facts, scope: Leeway) -> list[Deduction]:
    summation = Summation(group[0], known, scope, *group)
    bodies = {fold: fold.at(summation.index) for fold in group}
    seen = probe(summation, list(bodies.values()))
    # Samples know too little of what a recurrence or an inner fold implies.
    is_deep = height > 1 or not recurrences(known).isdisjoint(symbols(all_of(group)))

    def guess(formula: Term) -> Deduction | None:
        is_likely = seen.samples.support(seen.translated(formula)) or (
            is_deep and ONE not in children(formula) and scope.believes(formula, summation.inside)
        )
        return summation.guess(formula) if is_likely else None

    found: list[Deduction] = []
    signs: dict[Term, Deduction] = {ONE: by_logic(ONE >= 0)}
    for fold, body in bodies.items():
        if sign := guess(body > 0) or guess(body >= 0):
            weak = _either(body >= 0, sign, summation.guess(body >= 0))
            if fold.head == "sum":
                signs[body] = weak
            if _height(fold) == height:
                found += _signs(summation, fold, sign, weak)
        elif fold.head == "sum" and (sign := guess(body <= 0)):
            found.append(summation.summed(sign).told("term by term"))
    terms = [ONE, *(body for fold, body in bodies.items() if fold.head == "sum")]
    for small, large in permutations(dict.fromkeys(terms), 2):
        if below := guess(small <= large):
            found.append(summation.summed(below).told("term by term"))
            if small not in signs and (above := guess(-small <= large)):
                found.append(summation.summed(above).told("term by term"))
    found += _vanishing(summation, signs)
    factors = [ONE, *(body for fold, body in bodies.items() if fold.head == "prod")]
    for small, large in permutations(dict.fromkeys(factors), 2):
        if (sign := guess(small >= 0)) and (below := guess(small <= large)):
            found.append(summation.multiplied(sign, below).told("factor by factor"))
    return [*found, *_cauchy_schwarz(summation, terms, signs, seen)]


def _vanishing(summation: Summation, signs: dict[Term, Deduction]) -> Iterator[Deduction]:
    """A weighted sum of positive terms is 0 only if the sum of its weights is."""
    for product, weight in permutations(signs, 2):
        factor = coefficient(normal(product), normal(weight)) if weight != ONE else None
        if factor and factor[1] == ZERO:
            total = summation.total(product)
            inside = summation.inside.assuming(total <= 0)
            _, terms = summation.positive(product, signs[product])
            cited = inside.plus([instance(terms, summation.index)], is_local=True)
            if not summation.scope.doubts(factor[0] > 0, summation.inside):
                each = summation.summed(summation.scope.guess(weight <= 0, cited))
                yield on_condition(total <= 0, each).told("each term is 0")


def _either(formula: Term, strict: Deduction, weak: Deduction) -> Deduction:
    """A term that seems positive may only be at least 0."""
    if strict.formula == formula:
        return strict
    return Deduction(formula, lambda: by_logic(formula, strict).proved or weak.proved)


def _signs(summation: Summation, fold: Binder, sign: Deduction, weak: Deduction) -> list[Deduction]:
    body = fold.at(summation.index)
    if fold.head == "sum":
        total, terms = summation.positive(body, weak)
        strict = [summation.summed(sign)] if sign is not weak and summation.is_occupied else []
        return [x.told("term by term") for x in (total, *strict)] + [terms]
    low, high = fold.limits
    lemma = product_is_positive(f=fold.at, low=low, high=high)
    return [
        by_rule(
            x.formula.rebuilt((fold, ZERO)), lambda: lemma.apply(Proof()), [summation.everywhere(x)]
        ).told("factor by factor")
        for x in dict.fromkeys((weak, sign))
        if isinstance(x.formula, Apply)
    ]


def _cauchy_schwarz(
    summation: Summation, terms: list[Term], signs: dict[Term, Deduction], seen: Situation
) -> Iterator[Deduction]:
    """Wherever one term's square seems at most the product of two others, the tightest first."""
    values = {term: seen.samples.of(seen.translated(term)) for term in terms}
    triples = []
    for u, v in combinations(signs, 2):
        for w in (term for term in terms if term not in (u, v)):
            with np.errstate(all="ignore"):
                ratios = values[w] ** 2 / (values[u] * values[v])
            ratios = ratios[~np.isnan(ratios)]
            if len(ratios) and 0.9 < ratios.max() < 1 + 1e-6:
                triples.append((-ratios.mean(), u, v, w))
    for _, u, v, w in sorted(triples, key=lambda triple: triple[0])[:MOST_TRIPLES]:
        yield _squared(summation, u, v, w, signs).told("Cauchy-Schwarz")


def _squared(
    summation: Summation, u: Term, v: Term, w: Term, signs: dict[Term, Deduction]
) -> Deduction:
    A, B, C = map(summation.total, (u, v, w))
    low, high = A.limits
    lemma = cauchy_schwarz(f=A.at, g=B.at, root=C.at, low=low, high=high)
    each = (signs[u], signs[v], summation.guess(w**2 <= u * v))
    return by_rule(C**2 <= A * B, lambda: lemma.apply(Proof()), [*map(summation.everywhere, each)])


def summed_facts(situation: Situation, scope: Leeway) -> list[Deduction]:
    """Each universal fact about the tables in sight, summed over the ranges in sight or its own."""
    known = situation.general
    formulas = [situation.goal, *(fact.formula for fact in situation.layers[-1])]
    tables = {x for formula in (*formulas, *known.local) for x in symbols(formula) if x.arity}
    ranges = [group[0] for group in by_range([x for f in formulas for x in sums(f)])]
    relevant = (fact for fact in known if not tables.isdisjoint(symbols(fact.formula)))
    found = (x for fact in relevant for x in _summed(fact, ranges, known, scope))
    return [x.told("summing over the range") for x in islice(found, MOST_SUMMED)]


def _summed(
    fact: Deduction, ranges: list[Binder], known: Facts, scope: Leeway
) -> Iterator[Deduction]:
    own = range_of(fact.formula)
    if own is None or _is_of_a_sum(fact.formula):
        return
    low, high = own.limits
    inside = [x for x in ranges if known.evident((x.limits[0] >= low) & (x.limits[1] <= high))]
    for fold in inside or [own]:
        summation = Summation(fold, known, scope, *ranges)
        for piece in summation.inside.add(instance(fact, summation.index)):
            for relation in (piece, *_summed(piece, ranges, summation.inside, scope)):
                if (found := excess(relation.formula)) and len(expansion(found.term)) > 1:
                    yield summation.summed(relation)


def _is_of_a_sum(universal: Term) -> bool:
    """Whether it only says that a sum is at least each of its terms."""
    match universal:
        case Binder(body=Apply("implies", (_, Apply("<=", (term, Binder(head="sum") as total))))):
            return term == total.at(universal.index)
    return False
