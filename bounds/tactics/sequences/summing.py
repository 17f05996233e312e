"""From what holds at each index to what holds of a sum."""

from __future__ import annotations

from bounds.language.domains import in_range
from bounds.logic.lemmas import Proved
from bounds.logic.proof import Proof
from bounds.logic.sums import product_is_monotone
from bounds.logic.trusted import folds as rules
from bounds.tactics.sequences.instances import instance
from bounds.tactics.sequences.knowledge import (
    Deduction,
    Facts,
    by_logic,
    by_rule,
    generalized,
    supposing,
)
from bounds.tactics.sequences.scope import Leeway
from bounds.terms import TRUE, Apply, Binder, Term, all_of, call


class Summation:
    """The range of a fold, with a fresh index in it."""

    def __init__(self, fold: Binder, known: Facts, scope: Leeway, *others: Term) -> None:
        self.fold, self.outside = fold, known
        self.index = known.fresh(fold.index, fold, *others)
        self.range = all_of(in_range(fold, self.index))
        self.inside = known.assuming(self.range)
        self.scope = scope.under(self.index)
        self.is_occupied = known.evident(call("<=", *fold.limits))

    def total(self, body: Term) -> Binder:
        return Binder("sum", (body, self.index, *self.fold.limits))

    def guess(self, formula: Term) -> Deduction:
        """Of the fresh index."""
        return self.scope.guess(formula, self.inside)

    def everywhere(self, fact: Deduction) -> Deduction:
        """A fact about the fresh index, as one about all."""

        def derive() -> Proved | None:
            if (proved := fact.proved) and self.range != TRUE:
                proved = supposing(self.range, proved)
            return proved and generalized(self.index, proved)

        return Deduction(rules.everywhere(self.fold, self.index, fact.formula), derive)

    def positive(
        self, body: Term, fact: Deduction, *more: Deduction
    ) -> tuple[Deduction, Deduction]:
        """That the sum is at least 0, and at least each term: by the fact, none is negative."""
        total = self.total(body)
        each = self.everywhere(by_logic(body >= 0, fact))
        both = (total >= 0, rules.everywhere(total, self.index, body <= total))
        first, second = (by_rule(x, lambda: rules.positive(total), [each, *more]) for x in both)
        return first, second

    def summed(self, fact: Deduction) -> Deduction:
        """A relation at the fresh index, between the sums of its sides."""
        assert isinstance(fact.formula, Apply)
        head, (left, right) = fact.formula.head, fact.formula.args
        body = right - left if "<" in head else left - right
        weak, terms = self.positive(body, fact)
        reasons = [weak]
        if head == "=":
            reasons.append(self.positive(-body, fact)[0])
        elif head in ("<", ">") and self.is_occupied:
            low = self.fold.limits[0]
            reasons = [instance(terms, low), instance(self.everywhere(fact), low), self.is_occupied]
        elif head in ("<", ">"):
            head += "="
        return by_logic(call(head, self.total(left), self.total(right)), *reasons)

    def multiplied(self, sign: Deduction, below: Deduction) -> Deduction:
        """An order between factors that are not negative, as one between their products."""
        assert isinstance(below.formula, Apply)
        small, large = (
            Binder("prod", (x, self.index, *self.fold.limits)) for x in below.formula.args
        )
        low, high = self.fold.limits
        lemma = product_is_monotone(f=small.at, g=large.at, low=low, high=high)
        each = [self.everywhere(sign), self.everywhere(below)]
        return by_rule(small <= large, lambda: lemma.apply(Proof()), each)
