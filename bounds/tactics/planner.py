"""Bounds any term with probabilities and expectations in it by plain ones, in many ways at once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from bounds.logic.failures import Unproved
from bounds.logic.trusted.syntax import L1, is_closing, is_fixed
from bounds.proofs import averages
from bounds.tactics import exact_values, means, probabilities
from bounds.tactics.context import ROUNDING, SPECIAL, Floats, is_plain
from bounds.tactics.plans import Plan, algebra, applied, attempts, need, part
from bounds.tactics.rewriting import (
    RELATION,
    SIDE,
    TRENDS,
    chained,
    congruent,
    inside,
    reflexive,
    side_conditions,
    turned,
)
from bounds.tactics.variables import Variables
from bounds.terms import Apply, Binder, Number, Term, cached, call, children, is_a
from bounds.vocabulary.functions import FUNCTIONS

MOST_ESTIMATES = 48  # Kept for one term.
_HARDNESS = {
    **{head: 10 for head, function in FUNCTIONS.items() if function.uses_scipy},
    **dict.fromkeys(SPECIAL, 40),
    "log": 12,
    "exp": 4,
    "sqrt": 2,
}


@cached
def hardness(term: Term) -> int:
    """A guess at how hard it is for the algebra to compare the term with another."""
    own = _HARDNESS.get(term.head, 1) if isinstance(term, Apply) else 1
    return own + sum(map(hardness, children(term)))


class Planner:
    """`stated` are the claim's givens that speak of probabilities or expectations.

    Unless it `is_thorough`, it bounds a tail only in the few ways that most claims need.
    """

    most_operands = 10  # How many estimates of one term are paired with those of another.

    def __init__(self, variables: Variables, stated: Sequence[Plan], is_thorough: bool) -> None:
        self.is_thorough = is_thorough
        self.variables, self.context, self.stated = variables, variables.context, stated
        self.normal_events: set[Term] = set()
        self.monomials: set[Term] = set()  # Products of noises that are independent.
        self._estimates: dict[tuple[Term, int], list[Plan]] = {}
        self._integrable: dict[Term, Plan | None] = {}
        self._valid: dict[Term, Floats] = {}

    def valid(self, plan: Plan) -> Floats:
        """At which samples its conditions hold."""
        for condition in plan.conditions:
            if condition not in self._valid:
                self._valid[condition] = self.context.holds(condition)
        return np.all([self.context.everywhere, *(self._valid[x] for x in plan.conditions)], 0)

    def widest(self, plans: Iterable[Plan]) -> Plan | None:
        """The first that is valid at all samples, or else at the most."""
        best, most = None, 0
        for plan in plans:
            if (valid := self.valid(plan)).all():
                return plan
            if valid.sum() > most:
                best, most = plan, valid.sum()
        return best

    def integrable(self, body: Term) -> Plan:
        if body not in self._integrable:
            self._integrable[body] = None
            found = self.widest(self._existence(body))
            self._integrable[body] = found and part(L1(body), found)
        if (plan := self._integrable[body]) is None:
            raise Unproved(L1(body))
        return plan

    def _existence(self, body: Term) -> Iterator[Plan]:
        yield from attempts(partial(self._with_inner_values, body))
        yield from means.existence(self, body)

    def _with_inner_values(self, body: Term) -> Iterator[Plan]:
        """As in a variance, where a mean stands inside another."""
        inner = {x: self.widest(self.estimates(x, 0)) for x in _quantities(body)}
        if values := {x: plan for x, plan in inner.items() if plan}:
            yield means.rewritten(self, congruent(body, values))

    def estimates(self, term: Term, side: int) -> list[Plan]:
        """Plain upper bounds for side 1, lower bounds for -1, and equal terms for any side."""
        if (term, side) not in self._estimates:
            self._estimates[term, side] = []
            found = attempts(partial(self._found, term, side))
            self._estimates[term, side] = self._best(found, side)
        return self._estimates[term, side]

    def _found(self, term: Term, side: int) -> Iterator[Plan]:
        if is_plain(term):
            yield reflexive(term)
        elif is_a(term, "E"):
            for rule in self._rules(term, side):
                if SIDE.get(rule.relation.head) in (0, side) and self.valid(rule).any():
                    yield from (chained(rule, x) for x in self.estimates(rule.value, side))
        elif isinstance(term, Apply) and not isinstance(term, Binder):
            places = [place for place, arg in enumerate(term.args) if not is_plain(arg)]
            most = MOST_ESTIMATES if len(places) == 1 else self.most_operands
            found = [reflexive(term)]
            for place in places:
                steps = ((x, y) for x in found for y in self._stepped(x.value, place, side, most))
                found = [chained(x, y) for x, y in steps]
            yield from found

    def _rules(self, quantity: Term, side: int) -> Iterator[Plan]:
        for given in self.stated:
            for way in given, turned(given):
                left, right = way.relation.args
                if left == quantity and is_plain(right):
                    yield algebra(call(RELATION[SIDE[way.relation.head]], left, right), way)
        (body,) = children(quantity)
        if is_fixed(body):
            yield applied(averages.constant, c=body)
            return
        if inner := list(attempts(partial(self._with_inner_values, body))):
            yield from inner
            return
        yield from exact_values.enumerated(self, body)
        match body:
            case Apply("ite", (event, Number(1), Number(0))):
                yield from probabilities.rules(self, event, side)
            case _:
                yield from means.rules(self, body, side)

    def _stepped(self, term: Term, place: int, side: int, most: int) -> Iterator[Plan]:
        """With one argument made plain."""
        assert isinstance(term, Apply)
        trends = TRENDS.get((term.head, place), {}) if side and len(term.args) < 3 else {}
        used = set()
        for trend in trends:
            for inner in self.estimates(term.args[place], side * trend)[:most]:
                if inner.value not in used or SIDE[inner.relation.head]:
                    used.add(inner.value)
                    needed = [self.shown(x) for x in side_conditions(term, place, trend, inner)]
                    if all(needed):
                        plan = inside(term, place, inner, trend, *filter(None, needed))
                        if self.valid(plan).any():
                            yield plan
        if not trends:
            yield from (inside(term, place, x) for x in self.estimates(term.args[place], 0)[:most])

    def shown(self, relation: Term) -> Plan | None:
        """A plan for the sign of a term."""
        if is_plain(relation):
            return need(relation) if self.context.holds(relation).any() else None
        assert isinstance(relation, Apply)
        term, limit = relation.args
        bounds = self.estimates(term, 1 if "<" in relation.head else -1)
        return self.widest(
            algebra(relation, x, need(call(relation.head, x.value, limit))) for x in bounds
        )

    def _best(self, plans: Iterable[Plan], side: int) -> list[Plan]:
        """Without those that an easier one betters, unless there is room for them."""
        front: list[tuple[Plan, Floats]] = []
        spare, seen = [], set()
        for plan in sorted(plans, key=lambda plan: hardness(plan.value)):
            valid = self.valid(plan)
            if not valid.any() or (key := (plan.value, valid.tobytes())) in seen:
                continue
            seen.add(key)
            with np.errstate(all="ignore"):
                values = np.where(valid, side * self.context.floats(plan.value), np.inf)
                slack = ROUNDING * np.where(np.isfinite(values), abs(values), 0)
            better = [x for x, theirs in front if not (theirs > values + slack).any()]
            if not better:
                front.append((plan, values))
            elif not isinstance(better[0].value, Number):
                spare.append(plan)
        return [*_by_merit(front), *spare][:MOST_ESTIMATES]


def _by_merit(front: Sequence[tuple[Plan, Floats]]) -> list[Plan]:
    """By turns, the easiest for how widely it holds, and the one that is most often the best."""
    if not front:
        return []
    values = np.nan_to_num([values for _, values in front], nan=np.inf, posinf=np.inf)
    wins, shares = np.bincount(values.argmin(0), minlength=len(front)), (values < np.inf).mean(1)
    numbers = range(len(front))
    easy = sorted(numbers, key=lambda n: hardness(front[n][0].value) / (shares[n] + 0.01) ** 4)
    strong = sorted(numbers, key=lambda n: -wins[n])
    return [front[n][0] for n in dict.fromkeys(chain(*zip(easy, strong, strict=True)))]


def _quantities(term: Term) -> list[Term]:
    """The outermost expectations in it."""
    if is_closing(term):
        return [term]
    return (
        [x for child in children(term) for x in _quantities(child)]
        if isinstance(term, Apply) and not isinstance(term, Binder)
        else []
    )
