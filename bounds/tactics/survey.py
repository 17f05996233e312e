"""Every bound that the library has for a quantity: one for each theorem, the strongest first."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bounds.language.claims import Claim
from bounds.logic.failures import Unproved
from bounds.numerics.simplify import simplified, size
from bounds.tactics.claims import first_case, with_stated
from bounds.tactics.context import GLANCE, Assumptions, for_floats
from bounds.tactics.law_facts import LawModel
from bounds.tactics.planner import Planner, hardness
from bounds.tactics.plans import EXACT, TRIVIAL, Plan
from bounds.terms import Term, heads

LONGEST_BOUND = 160  # Nodes. A long sum of binomial terms is no closed form.
TINY = 1e-15  # Floats cannot tell a smaller 1 - p from 0.


class CreditedBound(NamedTuple):
    """`value` bounds the quantity wherever `conditions` hold. Both are in the claim's words."""

    name: str
    value: Term
    conditions: tuple[Term, ...]
    plan: Plan
    model: LawModel


class _Surveyor(Planner):
    """Keeps estimates that rest on one theorem each, however weak."""

    most_operands = 24

    def _best(self, plans: Iterable[Plan], side: int) -> list[Plan]:
        groups: dict[frozenset[str], list[Plan]] = {}
        for plan in plans:
            if len(plan.credits) < 2:
                groups.setdefault(plan.credits, []).append(plan)
        best = super()._best
        return [plan for group in groups.values() for plan in best(group, side)[:2]]


def survey(claim: Claim, quantity: Term, side: int) -> list[CreditedBound]:
    """Upper bounds for side 1, lower for -1. Those that hold most widely come first."""
    model = LawModel(claim)
    case = with_stated(first_case(model, GLANCE))
    surveyor = _Surveyor(case.planner.variables, case.stated, is_thorough=True)
    is_probability = "P" in heads(quantity)
    plans = [
        plan
        for plan in surveyor.estimates(model.term(quantity), side)
        if size(plan.value) <= LONGEST_BOUND and TRIVIAL not in plan.credits
    ]
    widest = max((surveyor.valid(plan).mean() for plan in plans), default=0)

    def weakness(plan: Plan) -> tuple[bool, float, int]:
        """By the mean logarithm, in which the far tail counts for most."""
        valid = surveyor.valid(plan)
        values = np.nan_to_num(case.context.floats(plan.value), nan=side)[valid]
        sizes = np.log(np.clip(values if side > 0 else 1 - values, TINY, 1))
        mean = sizes.mean() if is_probability else side * values.mean()
        return valid.mean() < 0.8 * widest, round(mean, 9), hardness(plan.value)

    found: dict[Term, CreditedBound] = {}
    seen = set()
    for plan in sorted(plans, key=weakness):
        name = min(plan.credits, default=EXACT if plan.relation.head == "=" else "moments")
        value = for_floats(simplified(plan.value))
        if name not in seen and value not in found:
            found[value] = CreditedBound(name, value, _unmet(case.context, plan), plan, model)
        seen.add(name)
    return list(found.values())


def _unmet(context: Assumptions, plan: Plan) -> tuple[Term, ...]:
    unmet = []
    for condition in plan.conditions:
        try:
            context.show(condition)
        except Unproved:
            context = context.assuming(condition)
            unmet.append(for_floats(simplified(condition)))
    return tuple(unmet)
