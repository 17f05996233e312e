"""What a claim needs besides a proof: it is defined, and some point meets its givens."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bounds.algebra.trusted.checker import Prover, certifies
from bounds.algebra.trusted.confirming import holds_at
from bounds.language.claims import Claim
from bounds.language.domains import Obligation, domain, obligations
from bounds.terms import TRUE, Apply, Number, Symbol, Term, all_of, substitute, subterms
from bounds.vocabulary.functions import FUNCTIONS

_CONTINUOUS = {"+", "-", "*", "/", "neg", "^"} | {h for h, f in FUNCTIONS.items() if f.continuous}


@dataclass(frozen=True)
class Crossing:
    """With the other names at `point`, `gap` is 0 at some value of `name` from `low` to `high`."""

    gap: Term
    point: Mapping[str, Term]
    name: str
    low: Term
    high: Term

    def __str__(self) -> str:
        fixed = "".join(f"{name} = {x}, " for name, x in self.point.items())
        return f"{fixed}some {self.name} between {self.low} and {self.high}"

    def solves(self, formulas: Sequence[Term], prover: Prover) -> bool:
        """By the intermediate value theorem, with all but the equation true on the segment."""
        gaps, rest = gaps_of(formulas)
        gap, x = substitute(self.gap, self.point), Symbol(self.name)
        if self.gap not in gaps or gap.names != {self.name} or self.low.names | self.high.names:
            return False
        needed = [substitute(rest, self.point)]
        for part in subterms(gap):
            if isinstance(part, Apply) and part.names and part.head not in _CONTINUOUS:
                return False
            if isinstance(part, Apply) and part.head == "^" and part.args[1].names:
                needed.append(part.args[0] > 0)  # 0^y jumps at y = 0.
        left, right = (substitute(gap, {self.name: end}) for end in (self.low, self.high))
        if not holds_at((left * right < 0) & (self.low < self.high), {}, prover):
            return False
        segment, goal = (x >= self.low, x <= self.high), all_of(needed)
        return certifies(prover(segment, goal), segment, goal)


def gaps_of(formulas: Sequence[Term]) -> tuple[list[Term], Term]:
    """Terms and a formula: where one of the terms is 0 and the formula holds, all these do."""
    equations = [f for f in formulas if isinstance(f, Apply) and f.head == "="]
    if len(equations) != 1:
        return [], TRUE
    [equation], (left, right) = equations, equations[0].args
    rest = all_of([*(formula for formula in formulas if formula != equation), domain(equation)])
    return _factors(left) if right == Number(0) else [left - right], rest


def _factors(term: Term) -> list[Term]:
    match term:
        case Apply("*", parts):
            return [factor for part in parts for factor in _factors(part)]
        case Apply("^", (base, Number(power))) if power > 0:
            return _factors(base)
        case Apply("abs" | "sqrt" | "/", (inner, *_)):
            return _factors(inner)
    return [term]


class Vetting:
    """What is still open of the deterministic parts of a claim. Only evidence closes any of it."""

    def __init__(self, claim: Claim, proof: object = None) -> None:
        self.claim = claim
        self.given = tuple(filter(claim.is_plain, claim.assumptions))
        self.is_satisfiable = False
        # A proof shows by itself that its goal is defined.
        show = TRUE if certifies(proof, claim.assumptions, claim.goal) else claim.show
        self.obligations = [
            need
            for need in obligations(replace(claim, show=show))
            if claim.is_plain(need.condition) and need.condition not in need.given
        ]

    def discharge(self, need: Obligation, prover: Prover) -> bool:
        guards = tuple(filter(self.claim.is_plain, need.given))
        if is_shown := certifies(prover(guards, need.condition), guards, need.condition):
            self.obligations.remove(need)
        return is_shown

    def meet(self, point: Mapping[str, Term] | Crossing | None, prover: Prover) -> None:
        if isinstance(point, Crossing):
            self.is_satisfiable |= point.solves(self.given, prover)
        elif point is not None:
            self.is_satisfiable |= all(holds_at(given, point, prover) for given in self.given)

    @property
    def is_settled(self) -> bool:
        return self.is_satisfiable and not self.obligations

    def accepts(self, proof: object) -> bool:
        """Whether the claim is proved."""
        return self.is_settled and certifies(proof, self.claim.assumptions, self.claim.goal)
