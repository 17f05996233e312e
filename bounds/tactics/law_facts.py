"""Asks the kernel for the facts of a law, and keeps track of them for the reader."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from bounds.language.claims import Claim
from bounds.logic.trusted import distributions, kernel
from bounds.logic.trusted.distributions import LawFact, source_of
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.model import ClaimModel
from bounds.terms import TRUE, Apply, Kind, Term, children, conjuncts, is_a, symbols
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS, Law


class LawModel(ClaimModel):
    """A plan takes each fact as a hypothesis, so that its theorem shows which ones were used."""

    def __init__(self, claim: Claim) -> None:
        super().__init__(claim)
        self.labels: dict[Term, str] = {}
        self.proofs: dict[Term, Theorem] = {}  # Of each fact, from the declarations.
        self.defining = cache(self._defining)

    def declared(self, cell: Term) -> Distributed:
        if (name := source_of(cell).name) not in self.laws:
            raise Refused(f"{cell} is not a term of a declared sequence")
        return Distributed(self, self.laws[name], cell)

    def _defining(self, cell: Term, law: Apply, wanted: LawFact) -> list[Theorem]:
        rules = distributions.defining(cell, law, wanted)
        return [self.assumed(rule, f"the {wanted} of {law.head}") for rule in rules]

    def assumed(self, rule: Theorem, label: str) -> Theorem:
        """What the rule gives, from the hypothesis that it holds for all values of any index."""
        condition, fact = children(rule.conclusion)
        if declarations := [kernel.assume(x) for x in conjuncts(condition) if is_a(x, "~")]:
            rule = kernel.detach(fact, [rule, *declarations])
        fixed = (x for x in symbols(rule.conclusion) if x.kind == Kind.FIXED)
        general, instances = rule, []
        for index in sorted(fixed, key=lambda x: x.name):
            if index.name not in self.claim.parameters:
                universal = kernel.generalize(index, kernel.discharge(TRUE, general))
                general = kernel.detach(children(universal.conclusion)[1], [universal])
                instances.append(kernel.specialize(general.conclusion, index))
        self.labels[general.conclusion], self.proofs[general.conclusion] = label, general
        return kernel.detach(rule.conclusion, [kernel.assume(general.conclusion), *instances])

    def justified(self, theorem: Theorem) -> Theorem:
        """The theorem from the claim's declarations, in place of the facts that it assumed."""
        for hypothesis in theorem.hypotheses:
            if hypothesis in self.proofs:
                theorem = kernel.cut(self.proofs[hypothesis], theorem)
        return theorem


@dataclass(frozen=True)
class Distributed:
    """A variable, and the law that it is declared or guessed to have."""

    model: LawModel
    law: Apply
    variable: Term

    @property
    def record(self) -> Law:
        return LAWS[self.law.head]

    def fact(self, label: str, rule: Callable[..., Theorem], *arguments: object) -> Theorem:
        """What a rule of `distributions` says of it."""
        known_by = "" if is_a(self.variable, "at") else ", known by its moment generating function"
        label = f"the {label} of {self.law.head}{known_by}"
        return self.model.assumed(rule(self.variable, self.law, *arguments), label)

    def defining(self, wanted: LawFact) -> list[Theorem]:
        return self.model.defining(self.variable, self.law, wanted)
