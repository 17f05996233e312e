"""Proves a claim about bandits by comparing it with the bounds that the theorems give."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import product, tee, zip_longest

from bounds.algebra.refutation.refute import refute
from bounds.logic.failures import Unproved
from bounds.logic.lemmas import Lemma, Proved
from bounds.logic.matching import quantifiers, routes
from bounds.logic.proof import Proof, Reason
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.solvers import Abstraction
from bounds.tactics.context import GLANCE
from bounds.tactics.game_bounds import (
    GameBound,
    counts_exist,
    known_bounds,
    possible_best,
    relations,
)
from bounds.terms import Term, all_of, conjuncts, is_a

LONG_LOOKS = 2


def prove_games(model: ClaimModel, effort: float = 1.0) -> Proved:
    return Lemma("", model.hypotheses, model.goal, partial(_by_cases, model, effort)).proved


def _by_cases(model: ClaimModel, effort: float, proof: Proof) -> list[Reason]:
    """The reasons from which the goal follows, with one case for each arm that may be best."""
    proof.effort = effort
    reasons: list[Reason] = [*counts_exist(proof, model)]
    goals = [
        goal for goal in conjuncts(model.goal) if not any(is_a(r.end, "L1") for r in routes(goal))
    ]
    cases = (tuple(map(game.is_best, possible_best(proof, game))) for game in model.games.values())
    for case in product(*dict.fromkeys(cases)):
        with proof.assuming(*(part for part in case if not proof.attempt(part))):
            # A copy of a tee starts from the same place, so no bound is derived twice.
            streams = [tee(known_bounds(proof, model, x))[0] for x in model.quantities]
            reasons += [_compared(proof, goal, streams) for goal in goals]
    return reasons


def _compared(proof: Proof, goal: Term, streams: Sequence[Iterator[GameBound]]) -> Theorem:
    """Where the bounds that suffice have conditions, the opposite case is compared afresh."""
    plain = [fact.conclusion for fact in proof.assumed if not quantifiers(fact.conclusion)]
    for bounds, effort in _attempts(proof, plain, goal, streams):
        conditions, facts = _parts(bounds)
        with suppress(Unproved):
            theorem = Proof([*plain, *conditions, *facts], effort).show(goal)
            break
    else:
        raise Unproved(goal)

    with proof.assuming(*(part for part in conditions if not proof.attempt(part))):
        for fact, bound in zip(facts, bounds, strict=True):
            proof.methods[bound.source] = None
            used = kernel.detach(fact, [bound.theorem, *map(proof.show, conditions)])
            theorem = kernel.cut(proof.note(used, bound.source.name), theorem)
        for condition in conditions:
            theorem = kernel.cut(proof.show(condition), theorem)
        proof.note(theorem, "algebra")
    if proof.attempt(all_of(conditions)):
        return theorem
    with proof.assuming(~all_of(conditions)):
        otherwise = _compared(proof, goal, streams)
    return proof.have(goal, by=[theorem, otherwise])


def _parts(bounds: Iterable[GameBound]) -> tuple[list[Term], list[Term]]:
    """All that the bounds need, and what they then say."""
    found = [next(relations(bound.theorem.conclusion)) for bound in bounds]
    return [*dict.fromkeys(x for needs, _ in found for x in needs)], [fact for _, fact in found]


def _attempts(
    proof: Proof, plain: Sequence[Term], goal: Term, streams: Sequence[Iterator[GameBound]]
) -> Iterator[tuple[Sequence[GameBound], float]]:
    """Choices of bounds that no counterexample rules out, each with the effort that it is worth."""

    def applies(bounds: Sequence[GameBound]) -> bool:
        return bool(proof.attempt(all_of(_parts(bounds)[0])))

    def may_suffice(bounds: Sequence[GameBound]) -> bool:
        conditions, facts = _parts(bounds)
        named = Abstraction()
        wanted, *given = map(named, (goal, *plain, *conditions, *facts))
        is_void = bool(conditions) and proof.attempt(~all_of(conditions))
        return not is_void and refute([*given, *named.facts], wanted, GLANCE) is None

    seen: list[list[GameBound]] = [[] for _ in streams]
    outright: list[Sequence[GameBound]] = []
    conditional: list[Sequence[GameBound]] = []
    for bounds in _selections(streams, seen):
        if not applies(bounds):
            conditional.append(bounds)
        elif may_suffice(bounds):
            outright.append(bounds)
            yield bounds, GLANCE
    if proof.effort <= GLANCE:
        return
    conditional = [bounds for bounds in conditional if may_suffice(bounds)]
    together = filter(may_suffice, [[x for own in seen for x in own if applies([x])]])
    yield from ((bounds, proof.effort) for bounds in outright[:LONG_LOOKS])
    yield from ((bounds, GLANCE) for bounds in conditional)
    yield from ((bounds, proof.effort) for bounds in (*conditional[:1], *together))


def _selections(
    streams: Sequence[Iterator[GameBound]], seen: list[list[GameBound]]
) -> Iterator[Sequence[GameBound]]:
    """No bound at all, and then one for each quantity, drawing on the streams as late as can be."""
    yield ()
    for arrivals in zip_longest(*map(copy, streams)):
        for place, bound in enumerate(arrivals):
            if bound:
                seen[place].append(bound)
                yield from product(*seen[:place], [bound], *seen[place + 1 :])
