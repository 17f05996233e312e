"""Exact probabilities and means, for variables whose law is named or can be recognised."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bounds.logic.matching import named
from bounds.logic.trusted import distributions
from bounds.logic.trusted.distributions import LawFact, outcomes
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import HasMean, sqrt
from bounds.logic.trusted.syntax import Entry, ForAll, body_at
from bounds.numerics.simplify import simplified
from bounds.proofs import averages, closure, events
from bounds.tactics.combinations import IndependentSum
from bounds.tactics.context import Assumptions, for_floats, is_plain
from bounds.tactics.half_lines import opposite
from bounds.tactics.law_facts import Distributed
from bounds.tactics.noise import Noise
from bounds.tactics.plans import EXACT, Plan, algebra, applied, for_all, known, met, part
from bounds.tactics.polynomials import polynomial
from bounds.tactics.rewriting import chained, congruent, restated
from bounds.tactics.variables import Variables, atoms, sources
from bounds.terms import (
    MIRRORED,
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Term,
    call,
    children,
    conjuncts,
    equal,
    is_a,
)
from bounds.vocabulary.laws import LAWS, added

if TYPE_CHECKING:
    from bounds.tactics.planner import Planner

MOST_MASSES = 600
MOST_OUTCOMES = 64
HALF = Number(1) / 2


class Image(NamedTuple):
    """A term is `factor*source.variable + shift`, by `same`. `premises` show its law."""

    source: Distributed
    factor: Term
    shift: Term
    same: Plan
    premises: tuple[Plan, ...] = ()


def _images(variables: Variables, term: Term) -> Iterator[Image]:
    terms = polynomial(term)
    shift = terms.pop((), ZERO)
    match list(terms.items()):
        case [(((Apply("at") as cell, 1),), factor)] if is_plain(factor + shift):
            same = algebra(equal(term, factor * cell + shift))
            yield Image(source := variables.model.declared(cell), factor, shift, same)
            if source.law.head != "Binomial":  # Its failures are binomial too.
                return
    parts, mean, facts = variables.affine(term)
    for law, scale, centre in _guesses(parts):
        noise, rate = variables.combined(parts), variables.fresh("lambda")
        source = Distributed(variables.model, law, scale * noise.term + centre)
        universal = conjuncts(distributions.has_law(source.variable, law))[-1]
        assert isinstance(universal, Binder)
        tilted, wanted = children(conjuncts(body_at(universal, rate))[-1])
        (exponential,) = children(tilted)
        at_rate = simplified(rate * scale)
        for cumulant in noise.cumulant(at_rate, exact=True):
            values = {"W": noise.term, "l": at_rate, "c": cumulant.value, "m": rate * centre}
            mgf = applied(
                closure.exponential_mean, cumulant.plan, Y=children(exponential)[0], **values
            )
            formula = chained(mgf, algebra(equal(mgf.value, wanted), effort=0.25))
            body = part(HasMean(exponential, wanted), mgf, formula)
            has_law = for_all(ForAll(rate, body.formula), body).told(
                f"so it has the law {for_floats(law)}"
            )
            factor, shift = simplified(1 / scale), simplified(mean - centre / scale)
            same = algebra(equal(term, factor * source.variable + shift), *facts)
            yield Image(source, factor, shift, same, (has_law,))


def _guesses(parts: list[tuple[Term, Noise]]) -> Iterator[tuple[Apply, Term, Term]]:
    """A law, which some multiple of the noise may have once it is moved to this centre."""
    blocks = [
        (c, x.cells[0].source.law, x.count if isinstance(x, IndependentSum) else ONE)
        for c, x in parts
    ]
    heads = {law.head for _, law, _ in blocks}
    factor, law, _ = blocks[0]
    if heads == {"Normal"}:
        variance = added([c**2 * count * own.args[1] ** 2 for c, own, count in blocks])
        yield call("Normal", 0, sqrt(simplified(variance))), ONE, ZERO
    elif any(c != factor for c, *_ in blocks):
        return
    elif heads == {"Poisson"}:
        rate = simplified(added([count * own.args[0] for _, own, count in blocks]))
        yield call("Poisson", rate), simplified(1 / factor), rate
    elif heads <= {"Bernoulli", "Binomial"} or heads == {"Rademacher"}:
        success, step = (law.args[-1], ONE) if law.args else (HALF, Number(2))
        sizes = [count * (own.args[0] if own.head == "Binomial" else 1) for _, own, count in blocks]
        trials = simplified(added(sizes))
        for p, sign in (success, 1), (simplified(1 - success), -1):
            yield call("Binomial", trials, p), simplified(sign / (step * factor)), trials * p


def distribution(planner: Planner, event: Term, side: int) -> Iterator[Plan]:
    assert isinstance(event, Apply)
    (variable, level), context = event.args, planner.variables.context
    for source, factor, shift, same, premises in _images(planner.variables, variable):
        if not is_plain(level):
            return
        sign = context.sign(factor) or 1
        x = simplified((level - shift) / factor)
        own = call(event.head if sign > 0 else MIRRORED[event.head], source.variable, x)
        below = own if "<" in own.head else opposite(own)
        values = {"x": variable, "y": level, "c": factor, "Y": source.variable, "t": x}
        moved = algebra(equal(variable - level, factor * (source.variable - x)), same)
        rescaled = applied(events.rescaled if sign > 0 else events.reversed_, moved, **values)
        same_event = applied(
            events.same if below == own else events.complement, rescaled, A=event, B=below
        )
        for fact in _below(source, context, x, strict=is_a(below, "<")):
            value = met(known(fact), *premises)
            plan = chained(same_event, congruent(same_event.value, {value.relation.args[0]: value}))
            yield (
                restated(plan)
                .told(f"the distribution function of {source.law.head}")
                .credited(EXACT)
            )


def _below(source: Distributed, context: Assumptions, x: Term, strict: bool) -> Iterator[Theorem]:
    """By the formula, and by the masses if the last integer below x is the same at every sample."""
    if source.record.cdf:
        yield source.fact(LawFact.CDF, distributions.distribution_function, x, strict)
    if source.record.mass:
        values = np.round(context.floats(x), 9)
        last = set(np.ceil(values) - 1 if strict else np.floor(values))
        if len(last) == 1 and 0 <= min(last) <= MOST_MASSES:
            yield source.fact(LawFact.CDF, distributions.summed_masses, x, strict, int(min(last)))


def mean_size(planner: Planner, inner: Term) -> Iterator[Plan]:
    """`HasMean(abs(inner), value)`."""
    for source, factor, shift, same, premises in _images(planner.variables, inner):
        if source.record.absolute_moment:
            x = simplified(-shift / factor)
            size = met(
                known(source.fact("absolute moment", distributions.absolute_moment, x)), *premises
            )
            moved = algebra(equal(inner, factor * (source.variable - x)), same)
            values = {"Y": inner, "W": source.variable - x, "c": factor, "m": size.value}
            plan = applied(averages.size_of_multiple, size, moved, **values)
            yield restated(plan).told(f"the absolute moment of {source.law.head}")


def enumerated(planner: Planner, body: Term) -> Iterator[Plan]:
    """`HasMean(body, value)`, for a function of variables that have few values."""
    cells, model = atoms(body), planner.variables.model
    if not cells or not all(is_a(cell, "at") for cell in cells) or len(sources(body)) < len(cells):
        return
    laws = [model.declared(cell).law for cell in cells]
    counts = [len(outcomes(law)) if LAWS[law.head].outcomes else np.inf for law in laws]
    if np.prod(counts) <= MOST_OUTCOMES:
        names = {cell: planner.variables.fresh(f"x_{n}") for n, cell in enumerate(cells)}
        function = Entry(tuple(names.values()), named(body, names))
        label = f"the distribution of {' and '.join(dict.fromkeys(law.head for law in laws))}"
        mean = model.assumed(distributions.enumeration(function, cells, laws), label)
        yield known(mean).told("the values and their probabilities")
