"""Builds a tree of a given shape for a claim, with unknowns where the shape leaves a choice."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TypeAlias

from bounds.language.claims import Claim, unconditional
from bounds.language.sorts import NUMBERS
from bounds.numerics.simplify import folded
from bounds.sampling.trees.branches import Branch, Family, branches, has_branches
from bounds.sampling.trees.tree import Node, Path, Tree, law_at
from bounds.terms import ONE, Apply, Number, Symbol, Term, as_term, equal, symbols
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS, added, multiplied
from bounds.vocabulary.laws.record import deviation

MOST_OUTCOMES = 40
Coin: TypeAlias = tuple[
    Fraction | None, ...
]  # Its probabilities. The search settles those of None.
Joint: TypeAlias = list[tuple[dict[str, Term], Term]]  # Some terms' values, with their probability.


@dataclass(frozen=True)
class Shape:
    depth: int = 0
    family: Family | None = Family.SIGNS  # None leaves each term with its declared law or class.
    first: Coin = (Fraction(1),)  # The probabilities of the first branches,
    spare: Coin = (Fraction(1),)  # and of those at each time that no term needs.
    tie: int = 0  # Whether conditional terms of one time move together (1), or against each other.
    stops: bool = False  # Whether they turn constant once one has missed its highest value.
    orthogonal: bool = False  # Whether `Random` tables start with pairwise independent signs.
    sizes: Mapping[str, int] = field(default_factory=dict)  # Of some of the integers.


def grow(claim: Claim, shape: Shape, names: Set[str]) -> Tree:
    """Only the sequences among `names` branch."""
    tree = Tree(claim, shape.depth)
    sequences = [name for name in (*claim.variables, *claim.sequences) if name in names]
    level: dict[Path, Term] = {(k,): p for k, p in enumerate(_coin(tree, shape.first, 0))}
    for _ in range(shape.depth):
        parents, level = level, {}
        for path, mass in parents.items():
            for k, (values, p) in enumerate(_step(tree, shape, sequences, path)):
                level[(*path, k)] = folded(mass * p)
                tree.terms |= {(name, (*path, k)): x for name, x in values.items()}
            if len(level) > MOST_OUTCOMES:
                raise Undecided("the tree is too large")
    tree.outcomes = level
    for table in random_tables(claim) if shape.orthogonal else ():
        for (k,), i in product(list(level)[1:], range(1, len(level))):  # Walsh's functions.
            sign = (-1) ** (i & k).bit_count()
            tree.conditions.append(
                equal(tree.copy(table, (k,))(i), sign * tree.copy(table, (0,))(i))
            )
    return tree


def random_tables(claim: Claim) -> list[Symbol]:
    tables = (x for x in symbols(claim.formula) if x.arity == 1 and x.sort in NUMBERS)
    return sorted((x for x in tables if x.name in claim.declared("Random")), key=str)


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
    tree: Tree, shape: Shape, names: list[str], path: Path
) -> Iterator[tuple[dict[str, Term], Term]]:
    """The joint law of the terms of one time. The parts that it multiplies are independent."""
    parts: list[Joint] = []
    tied: Joint = []  # That of the first conditional term, and of those that move with it.
    for name in names:
        is_conditional = law_at(tree.claim, name, Number(len(path))).head == "Conditionally"
        own = _branches(tree, shape, name, path, is_conditional)
        turned = own[:: shape.tie or 1]
        if is_conditional and shape.tie and [p for _, p in tied] == [p for _, p in turned]:
            for (values, _), (x, _) in zip(tied, turned, strict=True):
                values[name] = x
            continue
        parts.append([({name: x}, p) for x, p in own])
        tied = tied or (parts[-1] if is_conditional else [])
    parts.append([({}, p) for p in _coin(tree, shape.spare, len(path))])
    for case in product(*parts):
        values = {name: x for part, _ in case for name, x in part.items()}
        yield values, multiplied(p for _, p in case)


def _branches(tree: Tree, shape: Shape, name: str, path: Path, conditional: bool) -> list[Branch]:
    time = len(path)
    law = tree.at(unconditional(law_at(tree.claim, name, Number(time))), path)
    assert isinstance(law, Apply)
    if shape.family is None or not has_branches(law):
        return [Branch(_variable(tree, name, time, law, conditional and shape.tie > 0), ONE)]
    # Independent terms have one law at each time, and identical ones have one in all.
    owner = name if name in tree.claim.variables else f"{name} {time}"
    owner = f"{time}" if conditional and shape.tie else owner
    has_stopped = conditional and shape.stops and any(path[1:])
    family = Family.CONSTANT if has_stopped else shape.family
    if family is Family.RARE:
        family = Family.SKEWED if time == 1 or name in tree.claim.variables else Family.SIGNS
    if has_stopped and (bound := LAWS[law.head].variance_bound):  # A constant needs no variance.
        allowed = as_term(bound(*law.args))
        tree.conditions += (
            [equal(deviation(allowed), 0)] if allowed.names & tree.copies.keys() else []
        )
    node = f"{owner} at {'.'.join(map(str, path))}" if conditional else owner
    found = branches(law, family, partial(_unknown, tree, owner, node))
    tree.nodes.append(Node(law, found))
    tree.conditions += [p > 0 for _, p in found if not (isinstance(p, Number) and p.value > 0)]
    return found


def _unknown(tree: Tree, odds_owner: str, share_owner: str, kind: str) -> Term:
    unknown = Symbol(f"{kind} of {odds_owner if kind == 'odds' else share_owner}")
    tree.conditions += [unknown > 0] if kind == "odds" else [unknown >= 0, unknown <= 1]
    return unknown


def _variable(tree: Tree, name: str, time: int, law: Apply, is_tied: bool) -> Term:
    """A term that keeps its declared law, whatever the past. A tied one repeats another."""
    variable = Symbol(f"{name}[{time}]")
    for other in tree.claim.sequences if is_tied else ():
        twin = Symbol(f"{other}[{time}]")
        if (
            tree.variables.get(twin) == law
            and law_at(tree.claim, other, ONE).head == "Conditionally"
        ):
            return twin
    if tree.variables.setdefault(variable, law) != law:
        raise Undecided(f"the law of {variable} changes with the past")
    return variable
