"""Chooses among plans by floats, and splits into cases where none serves alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from bounds.logic.failures import Unproved
from bounds.logic.lemmas import Proved
from bounds.logic.matching import parts
from bounds.logic.trusted.syntax import is_fixed
from bounds.numerics.simplify import simplified
from bounds.tactics import means
from bounds.tactics.context import GLANCE, Assumptions, Floats, is_plain
from bounds.tactics.half_lines import opposite
from bounds.tactics.law_facts import LawModel
from bounds.tactics.narration import carried_out, joined, supposing
from bounds.tactics.planner import Planner, hardness
from bounds.tactics.plans import Plan, algebra, attempts
from bounds.tactics.rewriting import SIDE, chained, turned
from bounds.tactics.variables import Variables
from bounds.terms import FALSE, TRUE, ZERO, Apply, Term, call, children, equal, is_a
from bounds.terms import replace as replaced
from bounds.terms.errors import Refused

MOST_TRIES = 4  # Plans for one goal in one case.
SLACK = 1e-14  # What 1 - p loses to rounding.


class Way(NamedTuple):
    """A plan for a goal, and the plain comparison that it comes down to."""

    plan: Plan
    comparison: Term = TRUE


def _halves(comparison: Term) -> Iterator[list[Term]]:
    """A sum of two tails is small enough if twice each is, which is easier to show."""
    for part in parts(comparison):
        if is_a(part, "+") and all(is_a(x, "exp") for x in children(part)):
            yield [replaced(comparison, {part: 2 * x}) for x in children(part)]


@dataclass
class Budget:
    """A glance at a comparison is free. `effort` is spent on one at most `looks` times."""

    effort: float
    looks: int
    cases: int


@dataclass
class Case:
    model: LawModel
    context: Assumptions
    budget: Budget
    stated: Sequence[Plan] = ()
    spreads: Mapping[str, Plan] = field(default_factory=dict)
    is_thorough: bool = True

    @cached_property
    def planner(self) -> Planner:
        variables = Variables(self.model, self.context, self.spreads)
        return Planner(variables, self.stated, self.is_thorough)

    def within(self, *conditions: Term) -> Case:
        return replace(self, context=self.context.assuming(*conditions)) if conditions else self

    def prove(self, goal: Term) -> Proved:
        """The goal, or `Unproved`."""
        if not self.context.everywhere.any():
            return Proved(joined(goal, [Proved(self.context.show(FALSE, effort=0.25))]).theorem)
        match goal:
            case _ if is_plain(goal):
                self._compare(goal)
                return carried_out(algebra(goal).told(), self.context)
            case Apply("=", (left, right)) if left == right:
                return joined(goal, [])
            case Apply("<" | "<=" as head, (left, Apply("min", limits))) if is_fixed(goal):
                return joined(goal, [self.prove(call(head, left, limit)) for limit in limits])
            case Apply(">" | ">=" as head, (left, Apply("max", limits))) if is_fixed(goal):
                return joined(goal, [self.prove(call(head, left, limit)) for limit in limits])
            case Apply("and", members):
                return joined(goal, [self.prove(member) for member in dict.fromkeys(members)])
            case Apply("not", (inner,)) if is_fixed(goal):
                return joined(goal, [self.prove(opposite(inner))])
            case Apply("implies", (condition, consequence)) if is_fixed(goal):
                return joined(goal, [self.prove(opposite(condition) | consequence)])
            case Apply("or", members) if is_fixed(goal):
                return self._either(goal, members)
        with suppress(Unproved):
            return self._by_one_of(list(attempts(partial(self._ways, goal))), goal)
        with suppress(Unproved):
            return self._by_one_of([Way(means.at_each_outcome(self.planner, goal))], goal)
        match goal:
            case Apply("=", (left, right)):
                return joined(goal, [self.prove(left <= right), self.prove(left >= right)])
        raise Unproved(goal)

    def _either(self, goal: Term, members: Sequence[Term]) -> Proved:
        plain = [opposite(member) for member in members if is_plain(member)]
        case = self.within(*plain)
        for member in reversed(members):
            if not is_plain(member):
                with suppress(Unproved):
                    return joined(goal, [supposing(plain, case.prove(member))])
        raise Unproved(goal)

    def _ways(self, goal: Term) -> Iterator[Way]:
        match goal:
            case _ if not is_fixed(goal):
                yield Way(self.planner.variables.everywhere(goal))
            case Apply("L1", (body,)):
                yield Way(self.planner.integrable(body))
            case Apply("!=", (left, right)):
                for order in left > right, left < right:
                    yield from (
                        Way(algebra(goal, plan), comparison)
                        for plan, comparison in self._ways(order)
                    )
            case Apply("<" | "<=" | "=" | ">=" | ">" as head, (left, right)):
                side = SIDE[head]
                for first in self.planner.estimates(left, side):
                    for second in self.planner.estimates(right, -side):
                        comparison = call(head, first.value, second.value)
                        plan = chained(first, algebra(comparison).told(), turned(second))
                        yield Way(plan if plan.formula == goal else algebra(goal, plan), comparison)

    def _suffices(self, comparison: Term) -> Floats:
        if is_a(comparison, "=") and simplified(Apply("-", children(comparison))) == ZERO:
            return self.context.everywhere
        if is_a(comparison, "<", ">"):
            comparison = Apply(comparison.head + "=", comparison.args)
        return self.context.holds(comparison, SLACK)

    def _by_one_of(self, ways: Sequence[Way], goal: Term) -> Proved:
        ruled_out = set(map(opposite, self.context.given))  # Rounding may say that they hold.
        ways = [x for x in ways if ruled_out.isdisjoint(map(simplified, x.plan.conditions))]
        valid = {way: self.planner.valid(way.plan) for way in ways}
        works = {way: valid[way] & self._suffices(way.comparison) for way in ways}
        nowhere = ~self.context.everywhere
        covered = np.any([nowhere, *works.values()], 0)
        # Where no conditions are met, as at n = 1, a case of its own may be read another way.
        planned = np.any([nowhere, *(valid[way] for way in ways if not valid[way].all())], 0)
        if not covered.all() and (covered.mean() < 1 / 5 or (planned & ~covered).any()):
            raise Unproved(goal)

        def promise(way: Way) -> tuple[bool, float]:
            """One that meets the claim exactly is likely the one that its author had in mind."""
            sides, share = children(way.comparison), works[way].mean()
            is_tight = not sides or self.context.holds(equal(*sides), SLACK)[valid[way]].all()
            return not (is_tight and share > 1 / 2), hardness(way.comparison) / share**2

        ranked = sorted((way for way in ways if works[way].any()), key=promise)
        best = max(ranked, key=lambda way: works[way].sum())
        if not self.is_thorough and works[best].mean() < 3 / 4:
            raise Unproved(goal)  # A better bound is likelier than a patchwork.
        useful = [
            way
            for way in ranked
            if 2 * works[way].sum() > works[best].sum() or (works[way] & ~works[best]).any()
        ]
        sufficient = [way for way in useful if (works[way] == valid[way]).all()]
        tries = 0
        for way in sufficient:
            case, opened = self._where(way.plan.conditions)
            if tries == MOST_TRIES or case._is_broken(way.comparison):
                continue
            tries += 1
            try:
                case._compare(way.comparison)
                main = carried_out(way.plan, case.context)
            except (Unproved, Refused):
                continue
            return self._and_elsewhere(goal, opened, main)
        # The likeliest bound is too weak somewhere, so set aside where an easier one will do.
        others = [x for x in ranked if x not in sufficient and (works[x] & ~works[best]).any()]
        others.sort(key=lambda way: (-(works[way] & ~works[best]).sum(), hardness(way.comparison)))
        if others and covered.all():
            way = others[0]
            case, opened = self._where([*way.plan.conditions, way.comparison])
            return self._and_elsewhere(goal, opened, carried_out(way.plan, case.context))
        raise Unproved(goal)

    def _is_broken(self, comparison: Term) -> bool:
        with suppress(Unproved):
            self.context.show(comparison)
            return False
        return self.context.is_broken(comparison)

    def _compare(self, comparison: Term) -> None:
        with suppress(Unproved):
            self.context.show(comparison)
            return
        for halves in _halves(comparison):
            if all(self._suffices(half).all() for half in halves):
                for half in halves:
                    self._compare(half)
                self.context.cache(
                    self.context.show(comparison, list(map(self.context.show, halves)))
                )
                return
        if self.budget.looks <= 0:
            raise Unproved(comparison)
        self.budget.looks -= 1
        self.context.show(comparison, effort=self.budget.effort)

    def _where(self, conditions: Sequence[Term]) -> tuple[Case, list[Term]]:
        """The case in which they hold, and those that it has to assume."""
        case, opened = self, list[Term]()
        for condition in conditions:
            try:
                if not case.context.holds(condition).all():
                    raise Unproved(condition)
                case.context.show(condition, effort=max(GLANCE, self.budget.effort / 4))
            except Unproved:
                opened.append(simplified(condition))
                case = case.within(opened[-1])
        return case, opened

    def _and_elsewhere(self, goal: Term, opened: Sequence[Term], main: Proved) -> Proved:
        cases = [supposing(opened, main)]
        for number, condition in enumerate(opened):
            self.budget.cases -= 1
            if self.budget.cases < 0:
                raise Unproved(goal)
            rest = [*opened[:number], opposite(condition)]
            cases.append(supposing(rest, self.within(*rest).prove(goal)))
        return joined(goal, cases)
