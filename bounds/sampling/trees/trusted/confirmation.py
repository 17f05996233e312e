"""On a tree, a random claim is a deterministic one. A model of that is one of the claim, if the
terms on the tree have the laws that the claim declares.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

from bounds.algebra.trusted.checker import Prover
from bounds.algebra.trusted.finite import RANKS, FiniteModel, Table, unit, written
from bounds.algebra.trusted.models import ModelValues
from bounds.language.claims import random_part, unconditional
from bounds.sampling.adversary.membership import belongs
from bounds.sampling.paths.horizons import weakened, with_entries
from bounds.sampling.trees.trusted.tree import Path, Tree, is_conditional, law_at
from bounds.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Number,
    Term,
    all_of,
    as_term,
    equal,
    heads,
    is_a,
    replace,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.vocabulary.laws import LAWS, added, validity
from bounds.vocabulary.laws.classes import finite_law

MOST_CASES = 2
TIMELESS_HORIZON = 3  # Where endless folds are cut short on a space with no time.
Masses: TypeAlias = Mapping[tuple[Term, ...], Term]  # The joint law of some terms.


@dataclass(frozen=True)
class Reduced:
    """A claim on one tree. Where `givens` hold and `goal` fails, the claim does."""

    tree: Tree
    givens: tuple[Term, ...]
    goal: Term
    weakened: Term  # What the claim's goal implies, and `goal` stands for.


def reduced(tree: Tree, givens: Sequence[Term], goal: Term) -> Reduced:
    claim = tree.claim
    horizon = tree.depth or TIMELESS_HORIZON
    weaker = weakened(with_entries(goal, claim.drawn), horizon, claim.random_names)
    surely = (part for given in givens for part in tree.surely(tree.prepared(given)))
    all_givens = dict.fromkeys([*tree.conditions, *(_by_cases(x, tree) for x in surely)])
    show = tree.prepared(weaker)
    is_event = random_part(show, claim.random_names)  # Then it is to hold at every outcome.
    goal = all_of(dict.fromkeys(tree.surely(show))) if is_event else tree.at(show)
    return Reduced(tree, tuple(all_givens), goal, weaker)


def _by_cases(given: Term, tree: Tree) -> Term:
    """With no indicator of an endless index, which the scalar prover could not read."""
    if not (isinstance(given, Binder) and given.head == "forall" and "inf" in heads(given)):
        return given
    if heads(body := given.body).isdisjoint(BINDERS):
        found = [x for x in subterms(body) if is_a(x, "indicator")]
        found = [x for x in found if len(tree.outcomes) == 1 or "at" not in heads(x)]
        for part in found[:MOST_CASES]:
            [event], (no, yes) = part.args, (replace(body, {part: x}) for x in (ZERO, ONE))
            body = (~event | yes) & (event | no)
    return given.over(body)


@dataclass(frozen=True)
class TreeModel:
    reduced: Reduced
    model: FiniteModel  # Of the reduced givens, in which the reduced goal fails.
    prover: Prover  # For ties between irrational numbers.

    def value(self, term: Term) -> Term:
        """Of a term on the tree. A name that nothing spoke of is 0."""
        values = dict(self.model.values)
        for x in symbols(term):
            zero = 0 * unit(RANKS.get(x.sort, 0), self.model.dimension)
            values.setdefault(x.name, Table() if x.arity else zero)
        return written(ModelValues(FiniteModel(values, self.model.dimension), self.prover)(term))

    def holds(self, formulas: Iterable[Term]) -> bool:
        return self.value(all_of(formulas)) == ONE

    def closed(self, law: Apply) -> Apply:
        """With a value for each parameter, or for each item of one that is a list."""
        return law.rebuilt(self.closed(x) if is_a(x, "list") else self.value(x) for x in law.args)


def is_as_declared(found: TreeModel) -> bool:
    """A sequence that does not branch is not read, so it may have any valid law."""
    tree, claim = found.reduced.tree, found.reduced.tree.claim
    laws = [unconditional(law_at(claim, name, ONE)) for name in claim.drawn]
    if any(validity(law, unknown=TRUE) != validity(law, unknown=FALSE) for law in laws):
        return False  # The givens do not say when a user's law is valid.
    masses = list(tree.outcomes.values())
    if tree.variables or not found.holds([equal(added(masses), 1), *(p > 0 for p in masses)]):
        return False
    names = sorted({name for name, _ in tree.terms})
    nodes = {path[:time] for path in tree.outcomes for time in range(1, tree.depth + 1)}
    first_seen: dict[tuple[str, int], Masses] = {}
    for node, (place, name) in product(sorted(nodes), enumerate(names)):
        time, in_turn = len(node), [name, *names[:place], *names[place + 1 :]]
        joint = _joint_law(found, node, in_turn)
        own = _gathered((values[:1], p) for values, p in joint.items())
        if not _is_of(found, own, found.closed(tree.law(name, Number(time), node))):
            return False
        if not is_conditional(claim, name):
            # It has one law whatever the past, and an i.i.d. sequence has one at all times.
            usual = first_seen.setdefault((name, 1 if name in claim.variables else time), own)
            others = _gathered((values[1:], p) for values, p in joint.items())
            independent = {x + y: p * q for x, p in usual.items() for y, q in others.items()}
            if not _are_same(found, joint, independent):
                return False
    return True


def _joint_law(found: TreeModel, node: Path, names: Sequence[str]) -> Masses:
    """Of the terms that follow a node, given that it is reached."""
    tree, time = found.reduced.tree, len(node)
    inside = {path: found.value(p) for path, p in tree.outcomes.items() if path[:time] == node}
    mass = added([*inside.values()])
    return _gathered(
        (tuple(found.value(tree.terms[name, path[: time + 1]]) for name in names), p / mass)
        for path, p in inside.items()
    )


def _gathered(cases: Iterable[tuple[tuple[Term, ...], Term]]) -> Masses:
    masses: dict[tuple[Term, ...], list[Term]] = {}
    for values, p in cases:
        masses.setdefault(values, []).append(p)
    return {values: added(ps) for values, ps in masses.items()}


def _are_same(found: TreeModel, first: Masses, second: Masses) -> bool:
    return found.holds(equal(first.get(x, ZERO), second.get(x, ZERO)) for x in {*first, *second})


def _is_of(found: TreeModel, own: Masses, declared: Apply) -> bool:
    record = LAWS[declared.head]
    if record.is_class:
        return belongs(finite_law(*((x, found.value(p)) for (x,), p in own.items())), declared)
    listed = record.outcomes(*declared.args) if record.outcomes else []
    named = _gathered(((found.value(as_term(x)),), as_term(p)) for x, p in listed)
    return _are_same(found, own, named)
