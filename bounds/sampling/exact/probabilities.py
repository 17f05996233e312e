"""Exact probabilities. `budget` is about how many outcomes may be gone through."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key
from itertools import groupby
from math import inf
from typing import TypeAlias

from flint import arb, ctx, fmpq

from bounds.numerics.constants import Real, compare, minus, over, sign
from bounds.numerics.intervals import between, truth_on
from bounds.numerics.rigorous import ball, holds
from bounds.sampling.exact.events import assume, leaves, normal
from bounds.sampling.exact.expectations import CASE_COST, expectation
from bounds.sampling.exact.linear import linear, tidy
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.laws.base import Distribution, Named
from bounds.sampling.laws.discrete import SURE, Count
from bounds.terms import FALSE, TRUE, Apply, Number, Symbol, Term, substitute
from bounds.terms.errors import Undecided

INTEGRAL_COST = 1000
MOST_CELLS = 1500  # In one bisection.

End: TypeAlias = Fraction | float  # A float only if infinite.


def probability(event: Term, model: BlockModel, budget: float) -> Real:
    """The probability of an event that is almost surely defined."""
    try:
        return _normal_probability(normal(event, model), model, budget)
    except Undecided:
        if len(event.names) != 1:
            raise
    # Inverting 2^N >= 8 leaves a tie between logarithms, where the event itself has none.
    _, cases = model.cases(event, budget)
    return sum((mass for case, mass in cases if holds(case)), fmpq(0))


def probability_term(event: Term, model: BlockModel) -> Term:
    """A formula for the probability of one cut."""
    if isinstance(event, Apply) and event.head in SURE:
        law, shift, scale = model.law_of(event.args[0])
        if isinstance(law, Named):
            return law.tail_formula(over(minus(event.args[1], shift), scale), event.head[0] == ">")
    raise Undecided("no formula for the probability")


def _normal_probability(event: Term, model: BlockModel, budget: float) -> Real:
    if event in (TRUE, FALSE):
        return fmpq(int(event == TRUE))
    cuts: dict[Term, list[Apply]] = defaultdict(list)
    for leaf in leaves(event):
        cuts[leaf.args[0] if leaf.head in SURE else leaf].append(leaf)
    for subject in cuts:
        others = (other for other in cuts if other != subject)
        if not any(model.blocks(subject) & model.blocks(other) for other in others):
            with suppress(Undecided):
                masses = _cells(event, subject, cuts[subject], model, budget)
                share = budget / max(1, len(masses.keys() - {TRUE, FALSE}))
                if share < 1:
                    break
                parts = (
                    mass * _normal_probability(rest, model, share) for rest, mass in masses.items()
                )
                return sum(parts, fmpq(0))
    if (settled := truth_on(event, model.box)) is not None:
        return fmpq(int(settled))
    if len(event.names) == 1:
        law = model.laws[min(event.names)]
        many = law.outcomes > min(budget, 100)
        if many and law.work <= budget and (law.integer_valued or not law.discrete):
            return _bisected(event, law)
        count, cases = model.cases(event, budget)
    else:
        try:
            count, cases = model.cases(event, budget / CASE_COST)
        except Undecided:
            if budget < INTEGRAL_COST or model.is_dependent(event):
                raise
            return _mixed(event, model, budget)
    return sum((mass * probability(case, model, budget / count) for case, mass in cases), fmpq(0))


def _mixed(event: Term, model: BlockModel, budget: float) -> Real:
    """Condition on all names but one, or on an unbounded count, and average."""
    if isinstance(event, Apply) and event.head in SURE:
        form = linear(event.args[0] - event.args[1])
        for atom, factor in form.parts.items():
            rest = tidy(Symbol(min(atom.names)) - form.term / factor)
            law = model.laws[min(atom.names)]
            if isinstance(atom, Symbol) and isinstance(law, Named) and atom.name not in rest.names:
                below = (event.head[0] == "<") == (sign(factor) > 0)
                with suppress(Undecided):
                    return expectation(law.tail_formula(rest, not below), model, budget)
    for name in sorted(event.names):
        law, total = model.laws[name], fmpq(0)
        if isinstance(law, Count) and law.high is None and law.moment(1) * CASE_COST < budget:
            if (count := 2 * int(float(law.moment(1))) + 200) * CASE_COST >= budget:
                continue
            for k in range(count):
                total += law.mass(k) * probability(
                    substitute(event, {name: k}), model, budget / count
                )
                if (doubt := law.split(k + 1, True)) < total * 2.0**-60:
                    break
            return total + arb(0).union(doubt)
    raise Undecided("the event depends on several laws")


def _cells(
    event: Term, subject: Term, cuts: list[Apply], model: BlockModel, budget: float
) -> dict[Term, Real]:
    """What is left of the event once the subject is known, with the probability of each remnant."""
    law, shift, scale = model.law_of(subject)
    if law is None or law.work > budget:
        raise Undecided("too many outcomes")

    def edge(cut: Apply) -> tuple[Term, bool]:
        """Where the cut lies, and whether it is just above an atom there."""
        return over(minus(cut.args[1], shift), scale), law.discrete and cut.head in (">", "<=")

    def order(a: Apply, b: Apply) -> int:
        return compare(a.args[1], b.args[1]) or edge(a)[1] - edge(b)[1]

    key = cmp_to_key(order)
    groups = [list(group) for _, group in groupby(sorted(cuts, key=key), key)]
    edges = [edge(group[0]) for group in groups]
    starts = [None, *((">" if above else ">=", x) for x, above in edges)]
    ends = [*(("<=" if above else "<", x) for x, above in edges), None]

    def remnant(cell: int) -> Term:
        placed = ((place, cut) for place, group in enumerate(groups) for cut in group)
        return assume(event, {cut: (cell > place) == (cut.head[0] == ">") for place, cut in placed})

    masses: dict[Term, Real] = defaultdict(fmpq)
    for rest, run in groupby(range(len(starts)), remnant):
        cells = list(run)
        if rest != FALSE:
            masses[rest] += law.between(starts[cells[0]], ends[cells[-1]])
    return {rest: mass for rest, mass in masses.items() if not mass == 0}  # noqa: SIM201


def _bisected(event: Term, law: Distribution) -> Real:
    """Halve the line until intervals settle the event. The mass left in doubt widens the ball."""
    (name,) = event.names
    first, last = (end.value if isinstance(end, Number) else None for end in (law.low, law.high))
    pending: list[tuple[End, End]] = [
        (-inf if first is None else first, inf if last is None else last)
    ]
    found: list[tuple[End, End, bool | None]] = []
    for _ in range(min(ctx.prec, 128)):
        cells, pending = pending, []
        for low, high in cells:
            if low == high:
                truth: bool | None = holds(event, {name: Fraction(low)})
            else:
                truth = truth_on(event, {name: between(_ball(low), _ball(high))})
            if truth is None:
                middle = _middle(low, high) // 1 if law.integer_valued else _middle(low, high)
                pending += [(low, middle), (middle + law.integer_valued, high)]
            else:
                found.append((low, high, truth))
        if len(found) + len(pending) > MOST_CELLS:
            raise Undecided("the event has too long a boundary")
    found += [(low, high, None) for low, high in pending]
    total = fmpq(0)
    for truth, run in groupby(sorted(found, key=lambda cell: cell[0]), lambda cell: cell[2]):
        if truth is not False:
            lows, highs, _ = zip(*run, strict=True)
            start = None if lows[0] == -inf else (">=", Number(lows[0]))
            mass = law.between(start, None if highs[-1] == inf else ("<=", Number(highs[-1])))
            total += mass if truth else arb(0).union(mass)
    return total


def _ball(end: End) -> Real:
    return arb(end) if isinstance(end, float) else ball(end)


def _middle(low: End, high: End) -> End:
    if high == inf:
        return Fraction(0) if low == -inf else 2 * max(low, -low) + 1
    return -_middle(-high, inf) if low == -inf else (low + high) / Fraction(2)
