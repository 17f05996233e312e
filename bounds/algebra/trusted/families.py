"""What refutes a claim with `O(...)`: a family of points, along which no constant is enough."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bounds.algebra.trusted.checker import Prover, certifies
from bounds.algebra.trusted.limits import limit
from bounds.algebra.trusted.normal import BLIND, rewrite, to_poly
from bounds.algebra.trusted.signs import signs_under
from bounds.language.asymptotics import excess_and_order
from bounds.terms import Symbol, Term, all_of, call, substitute
from bounds.terms.errors import Refused


@dataclass(frozen=True)
class Family:
    """A point for each integer `index` from `first` on, where the constant must reach `rate`."""

    values: Mapping[str, Term]
    index: Symbol
    first: int
    rate: Term

    def refutes(self, given: Sequence[Term], conclusion: Term, prover: Prover) -> bool:
        excess, order = excess_and_order(conclusion)
        needed = substitute(all_of([*given, order > 0]), self.values)
        excess, order = (substitute(term, self.values) for term in (excess, order))
        goal = needed & (excess >= self.rate * order)
        indices = call("integer", self.index), self.index >= self.first
        if not (goal.names <= self.index.names and self._is_unbounded()):
            return False
        return certifies(prover(indices, goal), indices, goal)

    def _is_unbounded(self) -> bool:
        with suppress(Refused):
            k = to_poly(self.index)
            rate = rewrite(to_poly(self.rate), {}, signs_under((k >= self.first,)))
            value, infinite = limit(rate, self.index.name, None, -1, BLIND)
            return infinite and BLIND.shows(value > 0)
        return False
