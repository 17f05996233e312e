"""Proves a claim about bandits by comparing it with the bounds that the theorems give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import chain, product, zip_longest

from bounds.algebra.refute import refute
from bounds.language.terms import Term, all_of, conjuncts
from bounds.logic import kernel
from bounds.logic.failures import Unproved
from bounds.logic.games import BanditModel
from bounds.logic.kernel import Theorem
from bounds.logic.lemmas import Lemma
from bounds.logic.matching import is_a, parts, quantifiers
from bounds.logic.proof import Proof, Reason
from bounds.logic.solvers import Abstraction

_GLANCE = 0.05


def prove_games(proof: Proof, model: BanditModel) -> list[Reason]:
    """The reasons from which the goal follows, with one case for each arm that may be best."""
    applications = import_module("bounds.proofs.applications")
    exist = [p for p in conjuncts(model.goal) if any(is_a(x, "L1") for x in parts(p))]
    goal = all_of(part for part in conjuncts(model.goal) if part not in exist)
    cases = dict.fromkeys(
        applications.cases(proof, model, quantity) for quantity in model.quantities
    )
    reasons: list[Reason] = [applications.integrable(proof, model, part) for part in exist]
    for case in product(*cases):
        with proof.assuming(*(part for part in case if not proof.attempt(part))):
            streams = [applications.known_bounds(proof, model, q) for q in model.quantities]
            reasons.append(
                _compared(proof, goal, filter(None, chain.from_iterable(zip_longest(*streams))))
            )
    return reasons


def _compared(proof: Proof, goal: Term, bounds: Iterator[tuple[Theorem, Lemma]]) -> Theorem:
    plain = [fact.conclusion for fact in proof.assumed if not quantifiers(fact.conclusion)]
    sources: dict[Theorem, Lemma] = {}

    def may_suffice(chosen: Sequence[Theorem]) -> bool:
        named = Abstraction()
        wanted, *given = map(named, (goal, *plain, *(bound.conclusion for bound in chosen)))
        return refute([*given, *named.facts], wanted, effort=0.2) is None

    def attempts() -> Iterator[tuple[Sequence[Theorem], float]]:
        """A glance at each new bound as it comes, and then a long look at those not ruled out."""
        hopeful: list[list[Theorem]] = []
        for bound, source in bounds:
            sources[bound] = source
            if may_suffice(chosen := list(sources)):
                for older in chosen[:-1]:
                    if may_suffice(fewer := [x for x in chosen if x is not older]):
                        chosen = fewer
                hopeful.append(chosen)
                yield chosen, _GLANCE
        yield from ((chosen, proof.effort) for chosen in hopeful[:3])

    for chosen, effort in attempts():
        with suppress(Unproved):
            conditions = [bound.conclusion for bound in chosen]
            theorem = Proof([*plain, *conditions], effort).show(goal)
            for bound in chosen:
                proof.methods[sources[bound]] = None
                theorem = kernel.cut(proof.note(bound, sources[bound].name), theorem)
            return proof.note(theorem, "algebra")
    raise Unproved(goal)
