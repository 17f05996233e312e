"""The terms of declared sequences, and what their laws say of them given the past."""

from __future__ import annotations

from collections.abc import Iterator

from bounds.logic.trusted.distributions import mean_of
from bounds.logic.trusted.notation import PAST
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.syntax import Known, is_fixed
from bounds.proofs.increments import Increment
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import in_place, outermost, powers
from bounds.terms import ONE, Kind, Symbol, Term, all_of, children, is_a, symbols

_NOISE = Symbol("#noise")


def is_cell(proof: ModelProof, term: Term) -> bool:
    return is_a(term, "at") and children(term)[0] in proof.tables and is_fixed(children(term)[1])


def cells(proof: ModelProof, term: Term) -> list[Term]:
    return outermost(term, lambda part: is_cell(proof, part))


def reads_a_sequence(proof: ModelProof, term: Term) -> bool:
    return not proof.tables.isdisjoint(symbols(term))


def increment(
    proof: ModelProof, cell: Term, weight: Term = ONE, *, last: bool = False
) -> Increment:
    """With `last`, given the other terms at its time as well. It must be independent of them."""
    table, time = children(cell)
    assert isinstance(table, Symbol)
    past = proof.model.rest_of_round(table.name) if last else PAST
    return Increment(cell, proof.model.law_at(table.name, time), weight, past(time))


def is_independent(cell: Term) -> bool:
    table = children(cell)[0]
    return isinstance(table, Symbol) and table.kind == Kind.SOURCE


def latest(proof: ModelProof, cell: Term, *others: Term) -> Increment | None:
    """The cell, given something that tells all the other terms."""
    for last in (False, True)[: 1 + (is_independent(cell) and len(proof.tables) > 1)]:
        step = increment(proof, cell, last=last)
        if proof.attempt(all_of(Known(other, step.past) for other in others)):
            return step
    return None


def centred(proof: ModelProof, term: Term) -> Iterator[tuple[Increment, dict[int, Term]]]:
    """The term as a polynomial, with known coefficients, in one cell's deviation from its mean."""
    for cell in cells(proof, normal(term)):
        mean = mean_of(increment(proof, cell).law)
        found = powers(in_place(normal(term), cell, _NOISE + mean), _NOISE)
        if found and max(found) and (step := latest(proof, cell, *(found[q] for q in found if q))):
            yield step, found


def deviation(step: Increment, order: int) -> Term:
    centred = step.cell - mean_of(step.law)
    return centred if order == 1 else centred**order
