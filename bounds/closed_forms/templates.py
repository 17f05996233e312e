"""The places in a claim where a constant may be wrong, or a factor may be missing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from bounds import terms
from bounds.language.claims import Claim
from bounds.language.domains import condition, is_function, literal
from bounds.results import Repair
from bounds.terms import (
    RELATIONS,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    all_of,
    fresh,
    heads,
    is_a,
    subterms,
)

_UNDER = {"exp": " in the exponent", "sqrt": " under the root"}


class Slot(NamedTuple):
    """A term with a hole where the constant `old` stood, or for a new factor."""

    term: Term
    old: Number | None
    where: str = ""

    @property
    def innocence(self) -> float:
        """A 1, as in `1 - p` or `1/n`, is seldom the mistake, and a decimal often is."""
        if self.old is None:
            return 0.7
        return 1.0 if self.old.value == 1 else -0.5 if "." in self.old.digits else 0


class Template(NamedTuple):
    claim: Claim
    hole: Symbol
    slot: Slot
    cost: float

    @property
    def old(self) -> Fraction:
        return Fraction(1) if self.slot.old is None else self.slot.old.value

    def filled(self, value: Term) -> Repair:
        *given, show = (self._filled(x, value) for x in (*self.claim.given, self.claim.show))
        change = f"{value} in place of {self.slot.old}"
        if self.slot.old is None:
            change = f"a factor of {value}{self.slot.where}"
        return Repair(replace(self.claim, given=tuple(given), show=show), f"holds with {change}")

    def _filled(self, term: Term, value: Term) -> Term:
        """A factor of 1 is left out, and one of 1/k becomes a division."""
        for part in subterms(term):
            match part, value:
                case Apply("*" | "/", (x, hole)), Number(1) if hole == self.hole:
                    return terms.replace(term, {part: x})
                case Apply("*", (hole, x)), Number(k) if hole == self.hole and k.numerator == 1:
                    return terms.replace(term, {part: x if k == 1 else x / k.denominator})
        return terms.substitute(term, {self.hole.name: value})


def assuming(claim: Claim, assumption: Term) -> Repair:
    return Repair(replace(claim, given=(*claim.given, assumption)), f"holds for {assumption}")


def showing(claim: Claim, show: Term, new: Term | str, old: Term | str) -> Repair:
    return Repair(replace(claim, show=show), f"holds with {new} in place of {old}")


def _counts(term: Apply) -> bool:
    """Whether its arguments must be integers."""
    return term.head == "integer" or (is_function(term) and "integer" in heads(condition(term)))


def _slots(term: Term, hole: Symbol) -> Iterator[Slot]:
    """Powers, indices, the ends of sums and the parameters of laws stay as they are."""
    if (number := literal(term)) is not None and number.value > 0:
        yield Slot(hole, number)
    elif isinstance(term, Apply) and term.head not in ("~", "list", "at") and not _counts(term):
        fixed = isinstance(term, Binder) or (term.head == "^" and isinstance(term.args[1], Number))
        inner = [
            (i, slot)
            for i, arg in enumerate(term.args[: 1 if fixed else None])
            for slot in _slots(arg, hole)
        ]
        if term.head in _UNDER and term.names and all(slot.innocence > 0 for _, slot in inner):
            inner.append((0, Slot(hole * term.args[0], None, _UNDER[term.head])))
        for i, slot in inner:
            yield slot._replace(term=term.rebuilt((*term.args[:i], slot.term, *term.args[i + 1 :])))


def templates(claim: Claim) -> list[Template]:
    """The likeliest faults first: in the bound, a given, what is bounded, or a definition."""
    hole = fresh("C", all_of([*claim.given, claim.show]).names)
    found = []

    def add(changed: Claim, slot: Slot, cost: float) -> None:
        found.append(Template(changed, hole, slot, cost + slot.innocence))

    for link in terms.conjuncts(claim.show):
        if isinstance(link, Apply) and link.head in RELATIONS:
            left, right = link.args
            factor = [] if isinstance(right, Number) else [Slot(hole * right, None)]
            changes = [((left, slot.term), slot, 0.0) for slot in (*_slots(right, hole), *factor)]
            changes += [((slot.term, right), slot, 0.6) for slot in _slots(left, hole)]
            for sides, slot, cost in changes:
                links = (
                    link.rebuilt(sides) if x == link else x for x in terms.conjuncts(claim.show)
                )
                add(replace(claim, show=all_of(links)), slot, cost)
    for i, given in enumerate(claim.given):
        # To change a definition is to speak of something else.
        cost = 1.7 if is_a(given, "=") else 0.2
        for slot in _slots(given, hole) if len(given.names) > 1 else ():  # Not a mere range.
            changed = (*claim.given[:i], slot.term, *claim.given[i + 1 :])
            add(replace(claim, given=changed), slot, cost)
    return sorted(found, key=lambda template: template.cost)
