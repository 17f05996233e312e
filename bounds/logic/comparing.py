"""Proves a claim about bandits by comparing it with the bounds that the theorems give."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from importlib import import_module
from itertools import product, tee, zip_longest
from typing import NamedTuple

from bounds.algebra.refute import refute
from bounds.logic.failures import Unproved
from bounds.logic.lemmas import Lemma
from bounds.logic.matching import is_a, quantifiers, routes
from bounds.logic.proof import Proof, Reason
from bounds.logic.trusted import kernel
from bounds.logic.trusted.games import BanditModel, Game
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Abstraction
from bounds.terms import Apply, Term, all_of, conjuncts

GLANCE = 0.05
LONG_LOOKS = 2


class Bound(NamedTuple):
    theorem: Theorem
    source: Lemma


def relations(formula: Term) -> Iterator[tuple[list[Term], Apply]]:
    """The comparisons that the formula makes outside any quantifier, each with its conditions."""
    for route in routes(formula):
        if (
            isinstance(end := route.end, Apply)
            and is_a(end, "<=", ">=", "=")
            and not route.variables
        ):
            yield [part for _, gate in route.gates for part in conjuncts(gate)], end


def possible_best(proof: Proof, game: Game) -> list[int]:
    """Arms of which one is best."""
    arms = range(1, len(game.arms) + 1)
    certain = next((arm for arm in arms if proof.attempt(game.is_best(arm))), None)
    return [certain] if certain else [arm for arm in arms if not proof.attempt(~game.is_best(arm))]


def prove_games(proof: Proof, model: BanditModel) -> list[Reason]:
    """The reasons from which the goal follows, with one case for each arm that may be best."""
    applications = import_module("bounds.proofs.applications")
    reasons: list[Reason] = [*applications.counts_exist(proof, model)]
    goals = [
        goal for goal in conjuncts(model.goal) if not any(is_a(r.end, "L1") for r in routes(goal))
    ]
    cases = (tuple(map(game.is_best, possible_best(proof, game))) for game in model.games.values())
    for case in product(*dict.fromkeys(cases)):
        with proof.assuming(*(part for part in case if not proof.attempt(part))):
            # A copy of a tee starts from the same place, so no bound is derived twice.
            streams = [tee(applications.known_bounds(proof, model, x))[0] for x in model.quantities]
            reasons += [_compared(proof, goal, streams) for goal in goals]
    return reasons


def _compared(proof: Proof, goal: Term, streams: Sequence[Iterator[Bound]]) -> Theorem:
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


def _parts(bounds: Iterable[Bound]) -> tuple[list[Term], list[Term]]:
    """All that the bounds need, and what they then say."""
    found = [next(relations(bound.theorem.conclusion)) for bound in bounds]
    return [*dict.fromkeys(x for needs, _ in found for x in needs)], [fact for _, fact in found]


def _attempts(
    proof: Proof, plain: Sequence[Term], goal: Term, streams: Sequence[Iterator[Bound]]
) -> Iterator[tuple[Sequence[Bound], float]]:
    """Choices of bounds that no counterexample rules out, each with the effort that it is worth."""

    def applies(bounds: Sequence[Bound]) -> bool:
        return bool(proof.attempt(all_of(_parts(bounds)[0])))

    def may_suffice(bounds: Sequence[Bound]) -> bool:
        conditions, facts = _parts(bounds)
        named = Abstraction()
        wanted, *given = map(named, (goal, *plain, *conditions, *facts))
        is_void = bool(conditions) and proof.attempt(~all_of(conditions))
        return not is_void and refute([*given, *named.facts], wanted, GLANCE) is None

    seen: list[list[Bound]] = [[] for _ in streams]
    outright: list[Sequence[Bound]] = []
    conditional: list[Sequence[Bound]] = []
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
    streams: Sequence[Iterator[Bound]], seen: list[list[Bound]]
) -> Iterator[Sequence[Bound]]:
    """No bound at all, and then one for each quantity, drawing on the streams as late as can be."""
    yield ()
    for arrivals in zip_longest(*map(copy, streams)):
        for place, bound in enumerate(arrivals):
            if bound:
                seen[place].append(bound)
                yield from product(*seen[:place], [bound], *seen[place + 1 :])
