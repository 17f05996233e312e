"""Iterative deepening over priced moves, within a budget of work."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from bounds.algebra.search import tidying
from bounds.algebra.search.moves import (
    PREFERRED,
    Move,
    Offers,
    binders,
    difficulty,
    is_convergence,
    move,
)
from bounds.algebra.search.samples import looks_true
from bounds.algebra.trusted import rules
from bounds.algebra.trusted.checker import Inference, ProofTree
from bounds.algebra.trusted.polynomials import BINDING
from bounds.algebra.trusted.problems import Problem, Unsettled
from bounds.terms.errors import Refused

Strategy = tuple[float, Callable[[Problem], Offers]]  # None of its moves is cheaper than this.
DEPTHS = (0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
DEEPEST = 9  # A problem that has failed at this depth looks false.
RELIEF = 1.5  # More depth once the last binder is gone, since floats then vouch for what is left.
LONGEST_PATH = 60


class Exhausted(Exception):
    """The budget is spent."""


class ProofSearch:
    def __init__(self, strategies: Callable[[Problem], list[Strategy]], budget: float) -> None:
        self.strategies, self.budget = strategies, budget
        self.proved: dict[Problem, ProofTree] = {}
        self.failed: dict[Problem, float] = {}
        self.offers: dict[tuple[Problem, Strategy], list[tuple[float, Move]]] = {}
        self.applied: dict[tuple[Problem, Move], list[Inference] | None] = {}
        self.path: list[Problem] = []

    def spend(self, work: float) -> None:
        """Work is in units of about a millisecond, counted and never timed."""
        self.budget -= work
        if self.budget < 0:
            raise Exhausted

    def prove(self, problems: list[Problem]) -> tuple[ProofTree, ...] | None:
        with suppress(Exhausted):
            if all(any(self.within(p, depth) for depth in DEPTHS) for p in problems):
                return tuple(self.proved[problem] for problem in problems)
        return None

    def within(self, problem: Problem, depth: float) -> ProofTree | None:
        if problem in self.proved:
            return self.proved[problem]
        if self.failed.get(problem, -1) >= depth or len(self.path) > LONGEST_PATH:
            return None
        if problem in self.path:
            return None
        self.path.append(problem)
        proof = self.explore(problem, depth)
        self.path.pop()
        if proof:
            self.proved[problem] = proof
        else:
            self.failed[problem] = max(depth, self.failed.get(problem, -1))
        return proof

    def explore(self, problem: Problem, depth: float) -> ProofTree | None:
        self.spend(0.05)
        if plan := self.apply(problem, move(rules.evident)):
            return self.complete(plan, depth)
        for _, step in self.listed(problem, (0, tidying.forced)):
            if plan := self.apply(problem, step, screen=False):
                return self.complete(plan, depth)
        if not looks_true(problem):
            self.failed[problem] = DEEPEST
            return None
        waiting: list[tuple[float, Move]] = []
        for strategy in (*self.strategies(problem), None):
            least = strategy[0] if strategy else DEEPEST
            waiting.sort(key=lambda offer: offer[0])
            while waiting and max(waiting[0][0], 0) <= min(least, depth):
                price, step = waiting.pop(0)
                plan = self.apply(problem, step)
                if plan and (proof := self.complete(plan, depth - max(price, 0))):
                    return proof
                if plan and price == PREFERRED:
                    depth -= 1
            if least > depth or strategy is None:
                break
            waiting += self.listed(problem, strategy)
        return None

    def listed(self, problem: Problem, strategy: Strategy) -> list[tuple[float, Move]]:
        if (problem, strategy) not in self.offers:
            (least, offers), poly = strategy, problem.goal.poly
            weight = (0.05 if least else 0.003) * (1 + poly.size / 200)
            self.spend(weight * poly.size * (1 + len(poly.names)) * _cost_factor(problem))
            found = self.offers[problem, strategy] = []
            with suppress(Refused):
                found.extend(offers(problem))
        return self.offers[problem, strategy]

    def apply(self, problem: Problem, step: Move, screen: bool = True) -> list[Inference] | None:
        """The inferences of a move, unless one is refused or leaves something that looks false."""
        if (problem, step) not in self.applied:
            plan: list[Inference] = []
            self.applied[problem, step] = None
            current, following = problem, step
            self.spend(0.1 + problem.goal.poly.size / 50)
            try:
                while True:
                    plan.append(self.infer(current, following))
                    if following.then is None:
                        break
                    current, following = plan[-1].premises[-1], following.then
                if screen and not all(map(self.may_hold, _open_premises(plan)[::-1])):
                    return None
            except Refused:
                return None
            self.applied[problem, step] = plan
        return self.applied[problem, step]

    def infer(self, problem: Problem, step: Move) -> Inference:
        try:
            return Inference(problem, step.rule, step.args)
        except Unsettled as failure:
            self.spend(failure.work)
            raise

    def may_hold(self, problem: Problem) -> bool:
        self.spend(_cost_factor(problem))
        return problem in self.proved or (
            self.failed.get(problem) != DEEPEST and looks_true(problem)
        )

    def complete(self, plan: list[Inference], depth: float) -> ProofTree | None:
        # The hardest is the likeliest to fail, but floats have not vouched for convergence.
        premises = sorted(_open_premises(plan), key=lambda p: -difficulty(p.goal.poly))
        depths = dict.fromkeys(sorted(premises, key=is_convergence, reverse=True), depth)
        if premises and binders(plan[0].problem):
            for premise in [premise for premise in depths if not binders(premise)]:
                depths[premise] = min(depths.pop(premise) + RELIEF, DEPTHS[-1])
        for premise, allowed in depths.items():
            if not self.within(premise, allowed):
                return None
        proof = None
        for inference in reversed(plan):
            needed = inference.premises[:-1] if proof else inference.premises
            proofs = [self.proved[premise] for premise in needed]
            proof = ProofTree(inference, (*proofs, proof) if proof else tuple(proofs))
        return proof


def _open_premises(plan: list[Inference]) -> list[Problem]:
    return [p for inference in plan[:-1] for p in inference.premises[:-1]] + list(plan[-1].premises)


def _cost_factor(problem: Problem) -> int:
    """Binders are slow to sample and to rewrite."""
    return 5 if any(atom.head in BINDING for atom in problem.atoms) else 1
