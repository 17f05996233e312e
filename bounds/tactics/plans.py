"""A plan is a proof not yet carried out. It is cheap to make, and says what it will need.

Whatever cannot make a plan raises `Unproved`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

from bounds.logic.failures import Unproved
from bounds.logic.lemmas import Argument, Lemma
from bounds.logic.matching import parts
from bounds.logic.proof import Proof
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.syntax import body_at, substitute
from bounds.tactics.context import GLANCE, Assumptions, is_plain
from bounds.terms import Apply, Binder, Term, children, conjuncts, is_a
from bounds.terms.errors import Refused

EXACT, TRIVIAL = "exact", "trivial"  # Credits that are no theorem's.
T = TypeVar("T")
Recipe = Callable[[Assumptions, Sequence[Theorem]], Theorem]


@dataclass(frozen=True, eq=False)
class Plan:
    """`method` proves `formula` from the theorems of `premises`."""

    formula: Term
    method: Recipe
    premises: tuple[Plan, ...] = ()
    reason: str = ""  # A plan with a reason is a step that the reader sees.
    lemma: Lemma | None = None
    is_condition: bool = False
    credit: str = ""  # The theorem to which it owes its bound.

    @cached_property
    def credits(self) -> frozenset[str]:
        if self.credit:
            return frozenset((self.credit,))
        return frozenset[str]().union(*(premise.credits for premise in self.premises))

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """What the parameters must meet. Where they do not, another plan is needed."""
        found = [x for premise in self.premises for x in premise.conditions]
        return (self.formula,) if self.is_condition else tuple(dict.fromkeys(found))

    @cached_property
    def relation(self) -> Apply:
        """What it says, apart from integrability."""
        last = conjuncts(self.formula)[-1]
        assert isinstance(last, Apply)
        return last

    @property
    def value(self) -> Term:
        return self.relation.args[1]

    def told(self, reason: str = "") -> Plan:
        """As a step for the reader: with this reason, or else citing its own lemma."""
        if self.lemma and not reason:
            return self.citing(self.lemma)
        return replace(self, reason=reason or "algebra", lemma=None)

    def citing(self, lemma: Lemma) -> Plan:
        """As a step for the reader, for which this lemma does the work."""
        return replace(self, reason=lemma.name, lemma=lemma)

    def credited(self, name: str = "") -> Plan:
        """As a bound that is owed to this theorem, or else to its own lemma, which it cites."""
        if self.lemma and not name:
            return replace(self.told(), credit=self.lemma.name)
        return replace(self, credit=name)

    def carried_out(self, context: Assumptions, done: dict[Plan, Theorem]) -> Theorem:
        if self not in done:
            theorems = [premise.carried_out(context, done) for premise in self.premises]
            done[self] = self.method(context, theorems)
        return done[self]


def attempts(*makers: Callable[[], Iterable[T]]) -> Iterator[T]:
    """All that each maker yields before it finds that it does not apply."""
    for make in makers:
        with suppress(Unproved):
            yield from make()


def known(theorem: Theorem) -> Plan:
    return Plan(theorem.conclusion, lambda *_: theorem)


def algebra(formula: Term, *premises: Plan, effort: float = GLANCE) -> Plan:
    return Plan(formula, lambda context, cited: context.show(formula, cited, effort), premises)


def need(condition: Term) -> Plan:
    return replace(algebra(condition), is_condition=True)


def part(formula: Term, *premises: Plan) -> Plan:
    """What follows by modus ponens and the rules for `and`."""
    return Plan(formula, lambda _, cited: kernel.detach(formula, cited), premises)


def at(universal: Plan, value: Term) -> Plan:
    quantifier = conjuncts(universal.formula)[-1]
    assert isinstance(quantifier, Binder)
    instance = known(kernel.specialize(quantifier, value))
    return met(part(body_at(quantifier, value), universal, instance))


def met(plan: Plan, *premises: Plan) -> Plan:
    """The consequence of an implication. Its plain conditions become needs."""
    if not is_a(plan.formula, "implies"):
        return plan
    condition, consequence = children(plan.formula)
    needs = [need(x) for x in conjuncts(condition) if is_plain(x)]
    return met(part(consequence, plan, *premises, *needs))


def for_all(universal: Term, body: Plan) -> Plan:
    """The body speaks of the quantifier's own index."""
    return Plan(universal, partial(_hypothesis, universal), (body,))


def applied(lemma: Lemma, *premises: Plan, **arguments: Argument) -> Plan:
    """An instance of a lemma. Its plain inequalities become needs, and the premises give the rest.

    A premise about the j-th term serves for a hypothesis about each term.
    """
    values = lemma(**{x: arguments[x] for x in lemma.variables}).values
    wanted = (substitute(x, values) for x in lemma.given if is_plain(x) and not is_a(x, "="))
    needs = [need(x) for x in wanted if is_plain(x)]

    def method(context: Assumptions, cited: Sequence[Theorem]) -> Theorem:
        theorem = general = kernel.instantiate(lemma.proved.theorem, values)
        for hypothesis in general.hypotheses:
            theorem = kernel.cut(_hypothesis(hypothesis, context, cited), theorem)
        return theorem

    return Plan(substitute(lemma.show, values), method, (*premises, *needs), lemma=lemma)


def _hypothesis(goal: Term, context: Assumptions, cited: Sequence[Theorem]) -> Theorem:
    with suppress(Refused):
        return kernel.detach(goal, cited)
    if not any(is_a(x, "forall", "L1", "Indep") for x in parts(goal)):
        return context.show(goal, cited)
    if is_a(goal, "and"):
        return kernel.detach(goal, [_hypothesis(x, context, cited) for x in children(goal)])
    return by_form(goal, context, cited)


def by_form(goal: Term, context: Assumptions, cited: Sequence[Theorem]) -> Theorem:
    """Generalisation, independence and integrability, as a written proof finds them."""
    facts = [*cited, *context.facts]
    hypotheses = [x for fact in facts for x in fact.hypotheses]
    proof = Proof(dict.fromkeys(hypotheses), effort=0)
    proof.assumed += context.facts
    return proof.show(goal, cited)


def routine(formula: Term, *premises: Plan) -> Plan:
    return Plan(formula, partial(by_form, formula), premises)
