"""Reads a term as a linear combination, which is how `E` and finite sums pass through it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from bounds.terms import ONE, ZERO, Apply, Term


@dataclass(frozen=True)
class Combination:
    """`constant` plus each coefficient times its atom."""

    constant: Term = ZERO
    terms: tuple[tuple[Term, Term], ...] = ()

    def __add__(self, other: Combination) -> Combination:
        constants = [part for part in (self.constant, other.constant) if part != ZERO] or [ZERO]
        return Combination(sum(constants[1:], constants[0]), self.terms + other.terms)

    def scaled(self, scale: Callable[[Term], Term]) -> Combination:
        constant = ZERO if self.constant == ZERO else scale(self.constant)
        return Combination(constant, tuple((scale(c), atom) for c, atom in self.terms))

    def mapped(self, image: Callable[[Term], Term]) -> Combination:
        return Combination(self.constant, tuple((c, image(atom)) for c, atom in self.terms))

    @property
    def term(self) -> Term:
        terms = [atom if c == ONE else c * atom for c, atom in self.terms]
        if self.constant != ZERO or not terms:
            terms.append(self.constant)
        return sum(terms[1:], terms[0])


def combination(term: Term, is_constant: Callable[[Term], bool]) -> Combination:
    def read(part: Term) -> Combination:
        if is_constant(part):
            return Combination(part)
        match part:
            case Apply("+", (left, right)):
                return read(left) + read(right)
            case Apply("-", (left, right)):
                return read(left) + read(-right)
            case Apply("neg", (inner,)):
                return read(inner).scaled(lambda c: -c)
            case Apply("*", (factor, inner)) if is_constant(factor):
                return read(inner).scaled(lambda c: factor if c == ONE else factor * c)
            case Apply("*", (inner, factor)) if is_constant(factor):
                return read(factor * inner)
            case Apply("/", (inner, divisor)) if is_constant(divisor):
                return read(inner).scaled(lambda c: c / divisor)
        return Combination(terms=((ONE, part),))

    return read(term)


def linear_in(term: Term, is_atom: Callable[[Term], bool]) -> Combination:
    """The term as a combination of such atoms. A part not linear in them is constant."""

    def is_constant(part: Term) -> bool:
        match part:
            case Apply("+" | "-" | "neg" | "*", args):
                return all(map(is_constant, args)) or (
                    part.head == "*" and not any(map(is_constant, args))
                )
            case Apply("/", (top, bottom)):
                return is_constant(top) or not is_constant(bottom)
        return not is_atom(part)

    return combination(term, is_constant)
