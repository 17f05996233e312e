"""Bounds a sum by putting the known bounds on its entries in their place."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from bounds.logic.lemmas import Proved
from bounds.logic.trusted.ring import normal
from bounds.tactics.sequences import leaves
from bounds.tactics.sequences.guesses import probe
from bounds.tactics.sequences.polynomials import entries, outer_parts, sums
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.terms import ZERO, Apply, Symbol, Term, is_a, replace

MOST_CANDIDATES, MOST_SUMS = 40, 4


def _bounds(seen: Situation, index: Symbol) -> dict[Term, list[Term]]:
    """What the facts bound by terms that read no table at the index."""
    found: dict[Term, list[Term]] = {}
    for fact in seen.firm:
        match fact.formula:
            case Apply("<" | "<=" | ">" | ">=" | "=", sides):
                for part, bound in (sides, sides[::-1]):
                    if entries(part, index) and not entries(bound, index):
                        found.setdefault(part, []).append(bound)
                        if is_a(part, "abs"):
                            for signed in (part.args[0], normal(-part.args[0])):
                                found.setdefault(signed, []).extend((bound, -bound))
    return found


def _candidates(body: Term, seen: Situation, index: Symbol) -> Iterator[Term]:
    """With all of its bounded parts replaced, and then with fewer."""
    bounds = _bounds(seen, index)
    places = [part for part in outer_parts(body) if part in bounds]
    for values in product(*([*dict.fromkeys(bounds[place]), place] for place in places)):
        chosen = {old: new for old, new in zip(places, values, strict=True) if old != new}
        if chosen:
            yield replace(body, chosen)


def majorants(body: Term, summation: Summation, *, sign: int) -> list[Term]:
    """Simpler terms that seem to be at least the body (at most, if the sign is -1).

    For each set of entries that is left in them, the tightest.
    """
    seen, index = probe(summation, [body]), summation.index
    best: dict[frozenset[Term], tuple[float, Term]] = {}
    for candidate in islice(_candidates(body, seen, index), MOST_CANDIDATES):
        gap = seen.translated(sign * (candidate - body))
        if seen.samples.support(gap >= 0):
            left = frozenset(entries(normal(candidate), index))
            gaps = seen.samples.of(gap)
            slack = float(np.nanmean(gaps / (1 + abs(gaps))))
            if left not in best or slack < best[left][0]:
                best[left] = slack, candidate
    return [best[left][1] for left in sorted(best, key=len)]


def by_majorants(situation: Situation, scope: Leeway) -> Proved | None:
    found = []
    own = (x for x in sums(situation.goal) if scope.attends_to(x) and entries(x.body, x.index))
    for total in islice(own, MOST_SUMS):
        summation = Summation(total, situation.general, scope, situation.goal)
        body = total.at(summation.index)
        for sign in (1, -1):
            for bound in majorants(body, summation, sign=sign)[:2]:
                if normal(bound) != ZERO:
                    each = summation.guess(body <= bound if sign > 0 else body >= bound)
                    found.append(summation.summed(each).told("term by term"))
    return leaves.by_algebra(situation.extended(found), scope) if found else None
