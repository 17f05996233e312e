"""Looks for a finite tree that meets a claim's givens, and on which a formula fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from bounds.algebra.trusted.finite import FiniteModel, Table
from bounds.algebra.trusted.models import is_model
from bounds.language.claims import Claim
from bounds.models.search import ModelSearch, tie_prover
from bounds.sampling.trees.growing import TreeShape, grow
from bounds.sampling.trees.shapes import shapes
from bounds.sampling.trees.trusted.confirmation import Reduced, TreeModel, is_as_declared, reduced
from bounds.terms import FALSE, Number, Term, all_of
from bounds.terms.errors import Refused, Undecided, Undefined

EFFORT = 0.04  # For one shape.


class TreeSearch:
    """With the goal `FALSE`, any tree that meets the givens will do."""

    def __init__(self, claim: Claim, givens: Sequence[Term], goal: Term, seed: int) -> None:
        self.claim, self.givens, self.goal, self.seed = claim, givens, goal, seed
        self.used = all_of([*givens, goal])
        self.started: list[tuple[Reduced, ModelSearch]] = []
        self.found: TreeModel | None = None

    @property
    def shapes(self) -> Iterator[TreeShape]:
        return shapes(self.claim, self.used)

    @property
    def examples(self) -> int:
        return sum(search.examples for _, search in self.started)

    def attempt(self, shape: TreeShape, effort: float, seed: int = 0) -> TreeModel | None:
        with suppress(Undecided, Undefined, Refused):
            problem = reduced(grow(self.claim, shape, self.used.names), self.givens, self.goal)
            search = ModelSearch(problem.givens, problem.goal, self.seed + len(self.started) + seed)
            self.started.append((problem, search))
            self.resume(problem, search, effort)
        return self.found

    def resume(self, problem: Reduced, search: ModelSearch, effort: float) -> None:
        """Goes on with one shape until this much has been spent on it."""
        with suppress(Undecided, Undefined, Refused):
            if model := search.run(effort):
                found = TreeModel(problem, _trimmed(model, problem), tie_prover)
                self.found = found if is_as_declared(found) else None

    def first(self, effort: float, most: int) -> TreeModel | None:
        """Constants are tried before the first so many shapes, and after them with new seeds."""
        tried = [*dict.fromkeys([TreeShape(), *islice(self.shapes, most)]), *[TreeShape()] * most]
        return next(filter(None, (self.attempt(shape, effort) for shape in tried)), None)


def _trimmed(model: FiniteModel, problem: Reduced) -> FiniteModel:
    """Without the entries past the depth, if it needs none of them."""

    def is_early(key: tuple[Term, ...]) -> bool:
        return not any(isinstance(k, Number) and k.value > problem.tree.depth for k in key)

    tables = {
        name: replace(table, entries={k: x for k, x in table.entries.items() if is_early(k)})
        for name, table in model.values.items()
        if isinstance(table, Table)
    }
    shorter = replace(model, values={**model.values, **tables})
    may_trim = problem.tree.depth and problem.goal != FALSE
    is_enough = may_trim and is_model(shorter, [*problem.givens, ~problem.goal], tie_prover)
    return shorter if is_enough else model
