"""Builds a tree of a given shape for a claim, with unknowns where the shape leaves a choice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TypeAlias

from bounds.language.claims import Claim
from bounds.language.sorts import NUMBERS
from bounds.numerics.simplify import folded
from bounds.sampling.trees.branches import Branch, Spread, branches
from bounds.sampling.trees.trusted.tree import Path, Tree, is_conditional
from bounds.terms import ONE, Number, Symbol, Term, equal, symbols
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS, added, multiplied

MOST_OUTCOMES = 40
Coin: TypeAlias = tuple[Fraction | None, ...]  # Its probabilities, with None for an unknown one.
Sizes: TypeAlias = tuple[tuple[str, int], ...]  # The values of some of the claim's integers.
Joint: TypeAlias = list[tuple[dict[str, Term], Term]]  # Some terms' values, with their probability.


@dataclass(frozen=True)
class TreeShape:
    depth: int = 0
    spread: Spread = Spread.SIGNS
    first: Coin = (Fraction(1),)  # The probabilities of the first branches,
    spare: Coin = (Fraction(1),)  # and of those at each time that no term needs.
    tie: int = 0  # Whether conditional terms of one time move together (1), or against each other.
    run: int = 0  # Whether they turn constant once one misses its highest value (1), or its lowest.
    orthogonal: bool = False  # Whether `Random` tables start with pairwise independent signs.
    sizes: Sizes = ()


def grow(claim: Claim, shape: TreeShape, names: Set[str]) -> Tree:
    """Only the sequences among `names` branch."""
    tree = Tree(claim, shape.depth, dict(shape.sizes))
    sequences = [name for name in claim.drawn if name in names]
    level: dict[Path, Term] = {(k,): p for k, p in enumerate(_coin(tree, shape.first, 0))}
    weights = tables(claim, "Predictable") if shape.run else []
    for _ in range(shape.depth):
        parents, level = level, {}
        tree.levels |= _levels(weights, parents)
        for path, mass in parents.items():
            for k, (values, p) in enumerate(_step(tree, shape, sequences, path)):
                level[(*path, k)] = folded(mass * p)
                tree.terms |= {(name, (*path, k)): x for name, x in values.items()}
            if len(level) > MOST_OUTCOMES:
                raise Undecided("the tree is too large")
    tree.outcomes = level
    tree.levels |= _levels(weights, level)
    for table in tables(claim, "Random") if shape.orthogonal else ():
        for (k,), i in product(list(level)[1:], range(1, len(level))):  # Walsh's functions.
            sign, size = (-1) ** (i & k).bit_count(), tree.copy(table, (0,))(i)
            tree.conditions.append(equal(tree.copy(table, (k,))(i), sign * size))
    return tree


def _levels(weights: list[Symbol], nodes: Iterable[Path]) -> dict[tuple[Symbol, Path], Term]:
    """A weight has one value during a run, and one after it."""
    return {
        (x, node): Symbol(f"{x} {'after' if any(node) else 'during'} the run", x.sort)
        for x, node in product(weights, nodes)
    }


def tables(claim: Claim, home: str) -> list[Symbol]:
    """Those of numbers, with one index, that are declared in it."""
    found = (x for x in symbols(claim.formula) if x.arity == 1 and x.sort in NUMBERS)
    return sorted((x for x in found if x.name in claim.declared(home)), key=str)


def _coin(tree: Tree, coin: Coin, time: int) -> list[Term]:
    *given, _ = coin
    first = [
        Symbol(f"probability {k} at {time}") if p is None else Number(p)
        for k, p in enumerate(given)
    ]
    probabilities = [*first, folded(1 - added(first))]
    tree.conditions += [p > 0 for p in probabilities if p.names]
    return probabilities


def _step(
    tree: Tree, shape: TreeShape, names: list[str], path: Path
) -> Iterator[tuple[dict[str, Term], Term]]:
    """The joint law of the terms of one time. The parts that it multiplies are independent."""
    parts: list[Joint] = []
    tied: Joint = []  # That of the first conditional term, and of those that move with it.
    for name in names:
        conditional = is_conditional(tree.claim, name)
        own = _branches(tree, shape, name, path)
        turned = own[:: shape.tie or 1]
        if conditional and shape.tie and [p for _, p in tied] == [p for _, p in turned]:
            for (values, _), (x, _) in zip(tied, turned, strict=True):
                values[name] = x
            continue
        parts.append([({name: x}, p) for x, p in own])
        tied = tied or (parts[-1] if conditional else [])
    parts.append([({}, p) for p in _coin(tree, shape.spare, len(path))])
    for case in product(*parts):
        values = {name: x for part, _ in case for name, x in part.items()}
        yield values, multiplied(p for _, p in case)


def _branches(tree: Tree, shape: TreeShape, name: str, path: Path) -> list[Branch]:
    time, conditional = len(path), is_conditional(tree.claim, name)
    law = tree.law(name, Number(time), path)
    # Independent terms have one law at each time, and identical ones have one in all.
    owner = name if name in tree.claim.variables else f"{name} {time}"
    owner = f"{time}" if conditional and shape.tie else owner
    node = f"{owner} at {'.'.join(map(str, path))}" if conditional else owner
    has_stopped = conditional and shape.run and any(path)
    spread = Spread.CONSTANT if has_stopped else shape.spread
    found = branches(law, spread, partial(_unknown, tree, owner, node))[:: shape.run or 1]
    if spread is Spread.CONSTANT and not LAWS[law.head].is_class and found[-1].probability.names:
        tree.conditions.append(equal(found[-1].probability, 1))
        return [Branch(found[-1].value, ONE)]
    tree.conditions += [p > 0 for _, p in found if not (isinstance(p, Number) and p.value > 0)]
    return found


def _unknown(tree: Tree, odds_owner: str, share_owner: str, kind: str) -> Term:
    unknown = Symbol(f"{kind} of {odds_owner if kind == 'odds' else share_owner}")
    tree.conditions += [unknown > 0] if kind == "odds" else [unknown >= 0, unknown <= 1]
    return unknown
