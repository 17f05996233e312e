"""Exact expectations: a closed form, else a sum or an integral against one law, else by parts."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from math import prod

from flint import fmpq

from bounds.numerics.constants import Real, real, times
from bounds.sampling.exact.linear import linear, tidy
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.exact.moments import Monomial, closed_form, expand
from bounds.sampling.exact.quadrature import integral
from bounds.terms import Symbol, Term, substitute, subterms
from bounds.terms.errors import Undecided

FEW = 16  # Going through this many outcomes is quick, and keeps rationals exact.
CASE_COST = 8  # A case that is still random costs as much as this many outcomes.


def expectation(term: Term, model: BlockModel, budget: float) -> Real:
    """E(term), for a term that is almost surely defined. A value shows that it exists."""
    term = tidy(term)
    if not term.names:
        return real(term)
    if len(term.names) == 1:
        outcomes = model.laws[min(term.names)].outcomes
        if outcomes > FEW:
            with suppress(Undecided):
                return closed_form(term, model)
        return (
            _by_cases(term, model, budget) if outcomes <= budget else integral(term, model, budget)
        )
    with suppress(Undecided):
        return closed_form(term, model)
    with suppress(Undecided):
        return expectation(*_as_one_law(term, model), budget)
    with suppress(Undecided):
        return _by_parts(term, model, budget)
    return _by_cases(term, model, budget / CASE_COST)


def _by_cases(term: Term, model: BlockModel, budget: float) -> Real:
    count, cases = model.cases(term, budget)
    return sum((mass * expectation(case, model, budget / count) for case, mass in cases), fmpq(0))


def _as_one_law(term: Term, model: BlockModel) -> tuple[Term, BlockModel]:
    """The term as a function of one linear form, such as a sum of Gaussians."""
    for part in subterms(term):
        form = linear(part) if part.names == term.names else None
        if form is not None and form.is_plain and form.parts:
            law, shift, scale = model.law_of(form.subject)
            first, total = min(form.subject.names), Symbol("the sum")
            rest = form.subject - Symbol(first)
            reduced = tidy(substitute(term, {first: shift + scale * total - rest}))
            if law is not None and reduced.names == total.names:
                return reduced, BlockModel({total.name: law})
    raise Undecided(f"{term} depends on several laws")


def _by_parts(term: Term, model: BlockModel, budget: float) -> Real:
    """By linearity, and as a product over independent factors."""
    split = [(c, _independent(monomial, model)) for monomial, c in expand(term).items()]
    distinct = {factor for _, factors in split for factor in factors}
    if any(factor.names == term.names for factor in distinct):
        raise Undecided(f"{term} does not come apart")
    means = {factor: expectation(factor, model, budget / len(distinct)) for factor in distinct}
    return sum((prod((means[f] for f in factors), start=c) for c, factors in split), fmpq(0))


def _independent(monomial: Monomial, model: BlockModel) -> list[Term]:
    groups: list[Term] = []
    for base, power in sorted(monomial, key=str):
        factor = base**power
        shared = [group for group in groups if model.blocks(group) & model.blocks(factor)]
        groups = [
            *(group for group in groups if group not in shared),
            reduce(times, shared, factor),
        ]
    return groups
