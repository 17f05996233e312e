"""Looks for a finite tree that meets a claim's givens, and on which a formula fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from bounds.algebra.trusted.finite import RANKS, FiniteModel, Table, unit, written
from bounds.algebra.trusted.models import ModelValues
from bounds.language.claims import Claim, random_part, unconditional
from bounds.models.search import ModelSearch, tie_prover
from bounds.sampling.adversary.membership import belongs
from bounds.sampling.paths.horizons import unrolled, weakened, with_entries
from bounds.sampling.trees.branches import Family
from bounds.sampling.trees.growing import Shape, grow
from bounds.sampling.trees.shapes import shapes
from bounds.sampling.trees.tree import Node, Tree, law_at
from bounds.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Term,
    all_of,
    heads,
    replace,
    substitute,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused, Undecided, Undefined
from bounds.vocabulary.laws import LAWS, validity
from bounds.vocabulary.laws.classes import finite_law

MOST_CASES = 2
TIMELESS_HORIZON = 3  # Where endless folds are cut short on a space with no time.


@dataclass(frozen=True)
class Reduced:
    """A claim on one tree. Where `givens` hold and `goal` fails, the claim does."""

    tree: Tree
    shape: Shape
    givens: tuple[Term, ...]
    goal: Term
    weakened: Term  # What the claim's goal implies, and `goal` stands for.

    def of(self, term: Term) -> Term:
        return self.tree.at(_prepared(term, self.tree.claim, self.shape))


@dataclass(frozen=True)
class TreeModel:
    reduced: Reduced
    model: FiniteModel

    def value(self, term: Term) -> Term:
        """Of a term on the tree. A name that nothing spoke of is 0."""
        values = dict(self.model.values)
        for x in symbols(term):
            zero = 0 * unit(RANKS.get(x.sort, 0), self.model.dimension)
            values.setdefault(x.name, Table() if x.arity else zero)
        return written(ModelValues(FiniteModel(values, self.model.dimension), tie_prover)(term))

    def law(self, law: Apply) -> Apply:
        """With a value for each parameter, or for each item of one that is a list."""
        return law.rebuilt(
            self.law(x) if isinstance(x, Apply) and x.head == "list" else self.value(x)
            for x in law.args
        )


def reduced(claim: Claim, givens: Sequence[Term], goal: Term, shape: Shape) -> Reduced:
    drawn = {*claim.variables, *claim.sequences}
    weaker = weakened(
        with_entries(goal, drawn), shape.depth or TIMELESS_HORIZON, claim.random_names
    )
    *prepared, show = (_prepared(formula, claim, shape) for formula in (*givens, weaker))
    tree = grow(claim, shape, all_of([*prepared, show]).names)
    surely = [part for given in prepared for part in tree.surely(given)]
    surely = [*map(_by_cases, surely)] if len(tree.outcomes) == 1 else surely
    all_givens = dict.fromkeys(substitute(x, shape.sizes) for x in (*tree.conditions, *surely))
    is_event = random_part(show, claim.random_names)  # Then it is to hold at every outcome.
    goal = all_of(dict.fromkeys(tree.surely(show))) if is_event else tree.at(show)
    return Reduced(tree, shape, tuple(all_givens), goal, weaker)


def _by_cases(given: Term) -> Term:
    """With no indicator of an endless index, which the scalar prover could not read."""
    if not (isinstance(given, Binder) and given.head == "forall" and "inf" in heads(given)):
        return given
    if heads(body := given.body).isdisjoint(BINDERS):
        found = [x for x in subterms(body) if isinstance(x, Apply) and x.head == "indicator"]
        for part in found[:MOST_CASES]:
            [event], (no, yes) = part.args, (replace(body, {part: x}) for x in (ZERO, ONE))
            body = (~event | yes) & (event | no)
    return given.over(body)


def _prepared(term: Term, claim: Claim, shape: Shape) -> Term:
    """Where there is time, folds are written out so that each term has a known one."""
    term = substitute(with_entries(term, {*claim.variables, *claim.sequences}), shape.sizes)
    is_kept = not shape.depth or (claim.is_plain(term) and shape.family is not None)
    return term if is_kept else unrolled(term, shape.depth)


class TreeSearch:
    """With the goal `FALSE`, any tree that meets the givens will do."""

    def __init__(self, claim: Claim, givens: Sequence[Term], goal: Term, seed: int) -> None:
        self.claim, self.givens, self.goal, self.seed = claim, givens, goal, seed
        self.started: list[tuple[Reduced, ModelSearch]] = []
        self.found: TreeModel | None = None

    @property
    def shapes(self) -> Iterator[Shape]:
        return shapes(self.claim, all_of([*self.givens, self.goal]))

    @property
    def examples(self) -> int:
        return sum(search.examples for _, search in self.started)

    def attempt(self, shape: Shape, effort: float, seed: int | None = None) -> TreeModel | None:
        with suppress(Undecided, Undefined, Refused):
            problem = reduced(self.claim, self.givens, self.goal, shape)
            if _has_plain_validity(self.claim) and not problem.tree.variables:
                search = ModelSearch(
                    problem.givens,
                    problem.goal,
                    self.seed + len(self.started) if seed is None else seed,
                )
                self.started.append((problem, search))
                self.resume(problem, search, effort)
        return self.found

    def resume(self, problem: Reduced, search: ModelSearch, effort: float) -> TreeModel | None:
        with suppress(Undecided, Undefined):
            if model := search.run(effort):
                found = TreeModel(problem, model)
                if all(_is_as_declared(node, found) for node in problem.tree.nodes):
                    self.found = found
        return self.found

    def first(self, effort: float, most: int) -> TreeModel | None:
        """Constants are tried before the first so many shapes."""
        tried = [Shape(family=Family.CONSTANT), *islice(self.shapes, most)]
        return next(filter(None, (self.attempt(shape, effort) for shape in tried)), None)


def _is_as_declared(node: Node, found: TreeModel) -> bool:
    """A named law's branches are its own outcomes. Those of a class are only a suggestion."""
    if not LAWS[node.declared.head].is_class:
        return True
    law = finite_law(*((found.value(x), found.value(p)) for x, p in node.branches))
    return belongs(law, found.law(node.declared))


def _has_plain_validity(claim: Claim) -> bool:
    """Whether the givens say all that makes each law valid, which those of a user's may not."""
    laws = (
        unconditional(law_at(claim, name, ONE)) for name in (*claim.variables, *claim.sequences)
    )
    return all(validity(law, unknown=TRUE) == validity(law, unknown=FALSE) for law in laws)
