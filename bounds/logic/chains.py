"""A calculation: relations joined end to end, each with its reasons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from bounds.logic.failures import WrongStep, authors_line
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import randoms
from bounds.logic.trusted.syntax import implies
from bounds.terms import Operand, Term, all_of, as_term, call
from bounds.terms.errors import Refused

if TYPE_CHECKING:
    from bounds.logic.proof import Proof, Reason

_STRONGEST_FIRST = ("<", ">", "<=", ">=", "=")
_x, _y, _z = randoms("x y z")


@cache
def _transitivity(first: str, second: str, joined: str) -> Theorem:
    links = all_of([call(first, _x, _y), call(second, _y, _z)])
    return kernel.smt(implies(links, call(joined, _x, _z)), [])


@dataclass(frozen=True)
class Calculation:
    """`a <= b = c < d`, one link at a time. So far, `first` stands in `relation` to `last`."""

    proof: Proof
    first: Term
    last: Term
    relation: str = "="
    theorem: Theorem | None = None

    def _link(self, relation: str, right: Operand, by: Sequence[Reason]) -> Calculation:
        right = as_term(right)
        link = self.proof.have(call(relation, self.last, right), by)
        joined = min(self.relation, relation, key=_STRONGEST_FIRST.index)
        if self.theorem:
            if {self.relation[0], relation[0]} == {"<", ">"}:
                cause = Refused(f"a chain cannot join {self.relation} to {relation}")
                raise WrongStep(link.conclusion, cause, authors_line())
            rule = _transitivity(self.relation, relation, joined)
            rule = kernel.instantiate(rule, {_x: self.first, _y: self.last, _z: right})
            link = kernel.detach(call(joined, self.first, right), [rule, self.theorem, link])
        return replace(self, last=right, relation=joined, theorem=link)

    def eq(self, right: Operand, by: Sequence[Reason] = ()) -> Calculation:
        return self._link("=", right, by)

    def le(self, right: Operand, by: Sequence[Reason] = ()) -> Calculation:
        return self._link("<=", right, by)

    def lt(self, right: Operand, by: Sequence[Reason] = ()) -> Calculation:
        return self._link("<", right, by)

    def ge(self, right: Operand, by: Sequence[Reason] = ()) -> Calculation:
        return self._link(">=", right, by)

    def gt(self, right: Operand, by: Sequence[Reason] = ()) -> Calculation:
        return self._link(">", right, by)

    def qed(self) -> Theorem:
        """The relation between the two ends."""
        if not self.theorem:
            raise Refused(f"{authors_line()}: a chain needs at least one link")
        self.proof.known.append(self.theorem)
        return self.theorem
