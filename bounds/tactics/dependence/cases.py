"""Covers an event by occasions: that for some indices, some relations all hold."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, product

from bounds.logic.quantifiers import by_logic, exists, supposing, whichever
from bounds.logic.trusted import folds, kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import log, sqrt, within
from bounds.logic.trusted.ring import expansion, normal
from bounds.logic.trusted.syntax import body_at, implies, is_fixed, substitute
from bounds.proofs import events
from bounds.proofs.walks import Passage, Rounds
from bounds.tactics.dependence import means
from bounds.tactics.dependence.ranges import Ceilings, is_random
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import gap, outermost, split
from bounds.terms import (
    OPPOSITE,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    all_of,
    any_of,
    call,
    children,
    conjuncts,
    equal,
    heads,
    is_a,
    symbols,
)
from bounds.terms import replace as replaced
from bounds.terms.errors import Refused

MOST_OCCASIONS = 8
Index = tuple[Symbol, Term, Term | None]  # With its first and last values, which are fixed.


def inside(index: Term, low: Term, high: Term | None) -> Term:
    return index >= low if high is None else within(index, low, high)


@dataclass(frozen=True)
class Occasion:
    formulas: tuple[Term, ...]
    indices: tuple[Index, ...] = ()

    @property
    def body(self) -> Term:
        return all_of(self.formulas)

    @property
    def inner(self) -> Occasion:
        """At one value of the first index."""
        return replace(self, indices=self.indices[1:])

    @property
    def event(self) -> Term:
        if not self.indices:
            return self.body
        return exists(self.indices[0][0], inside(*self.indices[0]), self.inner.event)

    def varies(self, term: Term) -> bool:
        return is_random(term) or any(index in symbols(term) for index, *_ in self.indices)

    def rounds(self, proof: ModelProof, index: Symbol, low: Term, end: Term) -> Rounds:
        """Enough for a sum to this end."""
        limits = [x for index in self.indices for x in conjuncts(inside(*index))]
        return Rounds(index, low, Ceilings(proof, self.varies, (*limits, *self.formulas)).high(end))

    def implying(self, proof: ModelProof, result: Term, derive: Callable[[], Theorem]) -> Theorem:
        """`event -> result`, where `derive` shows `body -> result` for indices in their ranges."""
        if not self.indices:
            return derive()
        each = supposing(
            proof, inside(*self.indices[0]), lambda: self.inner.implying(proof, result, derive)
        )
        never = children(self.event)[0]
        assert isinstance(never, Binder)
        return whichever(never, self.indices[0][0], result, each)

    def passes(
        self,
        proof: ModelProof,
        passage: Passage,
        time: Term,
        *by: Theorem,
        instead: Term | None = None,
    ) -> Theorem:
        """The occasion implies the passage. By the facts, `instead` implies its condition."""

        def derive() -> Theorem:
            wanted = conjuncts(passage.at(time))
            needed = wanted if instead is None else [*wanted[:-1], *conjuncts(instead)]
            shown = [proof.algebra(implies(self.body, part)) for part in needed]
            return passage.includes(
                by_logic(implies(self.body, passage.at(time)), *shown, *by), time
            )

        return self.implying(proof, passage.event, derive)


def included(proof: ModelProof, implication: Theorem) -> Theorem:
    smaller, larger = children(implication.conclusion)
    return events.included(A=smaller, B=larger).apply(proof, [implication])


Cover = tuple[list[Occasion], Theorem]  # The event implies that of some occasion.


def cover(proof: ModelProof, event: Term, *, sides: bool) -> Cover:
    """With `sides`, an absolute value or a square is split into its two sides."""

    def through(simpler: Term, *facts: Theorem) -> Cover:
        found, implication = cover(proof, simpler, sides=sides)
        return _joined(event, found, implication, *facts)

    match event:
        case Apply("not", (Apply("not", (inner,)),)):
            return through(inner)
        case Apply("not", (Apply("and" | "or" as head, members),)):
            return through(call("or" if head == "and" else "and", *(~x for x in members)))
        case Apply("not", (Apply("implies", (condition, consequence)),)):
            return through(condition & ~consequence)
        case Apply("not", (Apply(head, (left, right)),)) if head in OPPOSITE:
            return through(call(OPPOSITE[head], left, right))
        case Apply("not", (Binder(head="forall") as universal,)) if limits := _limits(universal):
            index = proof.fresh(universal.index.name, event)
            formula = ~children(body_at(universal, index))[1]
            return _at_some_index(proof, universal, (index, *limits), formula, sides)
        case Apply("or" | "and" as head, members):
            covers = [cover(proof, member, sides=sides) for member in members]
            members_own = [own for own, _ in covers]
            found = _together(members_own) if head == "and" else [*chain(*members_own)]
            if found is None:
                return _whole(event)
            return _joined(event, found, *(implication for _, implication in covers))
        case Apply("<" | "<=" | ">" | ">="):
            if "E" in heads(event) and (valued := means.with_values(proof, event))[1]:
                return through(valued[0], *valued[1])
            if unfolded := _unfolded(proof, event, sides):
                return unfolded
            simpler = _undone(event, sides)
            if simpler is not None and (
                step := proof.tried(proof.algebra, implies(event, simpler))
            ):
                return through(simpler, step)
    return _whole(event)


def _whole(event: Term) -> Cover:
    return _joined(event, [Occasion(tuple(conjuncts(event)))])


def _joined(event: Term, found: list[Occasion], *facts: Theorem) -> Cover:
    if len(found) > MOST_OCCASIONS:
        raise Refused("the event has too many parts")
    return found, by_logic(implies(event, any_of(x.event for x in found)), *facts)


def _together(covers: list[list[Occasion]]) -> list[Occasion] | None:
    if any(occasion.indices for own in covers for occasion in own):
        return None
    return [Occasion(tuple(x for one in all for x in one.formulas)) for all in product(*covers)]


def _limits(universal: Binder) -> tuple[Term, Term | None] | None:
    match universal.body:
        case Apply("implies", (Apply("and", (Apply(">=", (i, low)), Apply("<=", (j, high)))), _)):
            is_range = i == j == universal.index and is_fixed(low + high)
            return (low, high) if is_range else None
        case Apply("implies", (Apply(">=", (i, low)), _)) if i == universal.index and is_fixed(low):
            return low, None
    return None


def _at_some_index(
    proof: ModelProof, universal: Binder, index: Index, formula: Term, sides: bool
) -> Cover:
    """Of the event that the universal fails, at which index the formula holds."""
    inner: list[Occasion] = []

    def derive() -> Theorem:
        found, implication = cover(proof, formula, sides=sides)
        inner.extend(found)
        return implication

    each = supposing(proof, inside(*index), derive)
    found = [replace(x, indices=(index, *x.indices)) for x in inner]
    some = [kernel.specialize(children(x.event)[0], index[0]) for x in found]
    result = any_of(x.event for x in found)
    return found, whichever(universal, index[0], result, each, *some)


def at_some_value(
    proof: ModelProof, event: Term, part: Term, index: Index, value: Term, *facts: Theorem
) -> Theorem:
    """The event holds with some index in place of the part, which has this value."""
    formula = replaced(event, {part: index[0]}) & equal(part, index[0])
    some = exists(index[0], inside(*index), formula)
    there = kernel.specialize(children(some)[0], value)
    holds = substitute(inside(*index) & formula, {index[0]: value})
    return by_logic(implies(event, some), there, proof.algebra(implies(event, holds), *facts))


def _unfolded(proof: ModelProof, event: Term, sides: bool) -> Cover | None:
    """An extreme is one of its terms, and an entry at a random index is one at a fixed index."""
    for fold in outermost(event, lambda x: is_a(x, "greatest", "least") and is_random(x)):
        assert isinstance(fold, Binder)
        if all(map(is_fixed, fold.limits)):
            index = proof.fresh(fold.index.name, event)
            formula, (low, high) = replaced(event, {fold: fold.at(index)}), fold.limits
            some = exists(index, within(index, low, high), formula)
            never = folds.everywhere(fold, index, ~equal(fold.at(index), fold))
            same = proof.algebra(implies(event & equal(fold.at(index), fold), formula))
            there = kernel.specialize(children(some)[0], index)
            each = whichever(never, index, implies(event, some), same, there)
            found, implication = cover(proof, some, sides=sides)
            return _joined(
                event, found, implication, each, folds.extreme(fold), proof.algebra(low <= high)
            )
    for entry in outermost(
        event, lambda x: is_a(x, "at") and not all(map(is_fixed, children(x)[1:]))
    ):
        chosen = next(x for x in children(entry)[1:] if is_random(x))
        if (depth := Ceilings(proof).high(-chosen)) is not None:
            index, ends = proof.fresh("j", event), (normal(-depth), Ceilings(proof).high(chosen))
            some = exists(index, inside(index, *ends), replaced(event, {chosen: index}))
            there = kernel.specialize(children(some)[0], chosen)
            found, implication = cover(proof, some, sides=sides)
            return _joined(event, found, implication, there, proof.algebra(inside(chosen, *ends)))
    return None


def _undone(relation: Apply, sides: bool) -> Term | None:
    """A weaker formula, without the function that stands around the random part."""
    corners = ("abs", "max", "min") if sides else ("max",)
    for corner in outermost(relation, lambda x: is_random(x) and not is_a(x, *_LINEAR)):
        if is_a(corner, *corners):
            values = (
                children(corner)
                if not is_a(corner, "abs")
                else [children(corner)[0], -children(corner)[0]]
            )
            if any(map(is_random, values)) and _is_large_side(relation, corner):
                return any_of(replaced(relation, {corner: value}) for value in values)
    large, small = relation.args if ">" in relation.head else relation.args[::-1]
    above = relation.head.replace("<", ">")
    match large:
        case Apply("exp", (inner,)) if is_random(inner) and sides:
            return call(above, inner, log(small))
        case Apply("^", (inner, Number(2))) if is_random(inner) and sides:
            return call(above, call("abs", inner), sqrt(small))
    return None


_LINEAR = ("+", "-", "*", "/", "neg", "<", "<=", ">", ">=")


def _is_large_side(relation: Apply, part: Term) -> bool:
    """As it is written, the relation asks the part to be large."""
    if (excess := gap(relation)) is None:
        return False
    slopes = [c for c, factors in split(excess, lambda x: x == normal(part)) if factors]
    return any(c > 0 for slope in slopes for c in expansion(slope).values())
