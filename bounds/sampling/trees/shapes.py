"""The shapes of tree that are tried for a claim, the plainest first."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace
from fractions import Fraction

from bounds.algebra.refutation.points import meets
from bounds.language.claims import Claim, unconditional
from bounds.sampling.trees.branches import Spread
from bounds.sampling.trees.growing import Coin, Sizes, TreeShape, tables
from bounds.sampling.trees.trusted.tree import is_conditional, law_at
from bounds.terms import ONE, Number, Term, heads
from bounds.vocabulary.laws import LAWS

COIN: Coin = (Fraction(1, 2),) * 2
ANY_COIN: Coin = (None,) * 2
# The probabilities on a space with no time.
SPACES: list[Coin] = [
    (Fraction(1),),
    COIN,
    ANY_COIN,
    (Fraction(1, 4),) * 4,
    (None,) * 3,
    (Fraction(1, 2), Fraction(3, 8), Fraction(1, 8)),
    (Fraction(1, 3),) * 3,
    (Fraction(1, 6),) * 6,
    (None,) * 4,
]
TREES = [
    TreeShape(1, Spread.SIGNS),
    TreeShape(2, Spread.SIGNS),
    TreeShape(1, Spread.SKEWED),
    TreeShape(3, Spread.SIGNS),
    TreeShape(1, Spread.CONSTANT),
    TreeShape(1, Spread.TRIPLE),
    TreeShape(2, Spread.TRIPLE),
    TreeShape(2, Spread.SKEWED),
    TreeShape(4, Spread.SIGNS),
    TreeShape(2, Spread.SHRUNK),
    TreeShape(3, Spread.SKEWED),
    TreeShape(8, first=ANY_COIN, run=1),
    TreeShape(8, first=ANY_COIN, run=-1),
    TreeShape(6, run=1),
    TreeShape(6, run=-1),
]


def shapes(claim: Claim, used: Term) -> Iterator[TreeShape]:
    """`used` holds all the formulas that the tree is to settle."""
    drawn = [name for name in claim.drawn if name in used.names]
    is_timed = bool(claim.declared("Predictable") & used.names) or "past" in heads(used)
    if not (drawn or is_timed):
        yield from (TreeShape(first=space) for space in SPACES)
        for count in (4, 8) if tables(claim, "Random") else ():
            sizes = _fitted(claim, count - 1, set())
            yield TreeShape(first=(Fraction(1, count),) * count, orthogonal=True, sizes=sizes)
        return
    for shape in dict.fromkeys(_with_laws(claim, drawn) if drawn else _with_time_alone()):
        yield from (replace(shape, sizes=sizes) for sizes in sizes_for(claim, shape.depth))


def _with_time_alone() -> Iterator[TreeShape]:
    yield TreeShape(1, spare=COIN)
    yield TreeShape(2, spare=COIN)
    yield TreeShape(1, first=COIN, spare=COIN)
    yield TreeShape(1, spare=ANY_COIN)
    yield TreeShape(3, spare=COIN)
    yield TreeShape(2, spare=ANY_COIN)


def _with_laws(claim: Claim, drawn: list[str]) -> Iterator[TreeShape]:
    conditional = sum(is_conditional(claim, name) for name in drawn)
    records = [LAWS[unconditional(law_at(claim, name, ONE)).head] for name in drawn]
    has_ends = any(x.is_class and x.low and x.high and not x.variance_bound for x in records)
    has_class = any(record.is_class for record in records)
    for shape in (x for x in TREES if conditional or not x.run):
        if shape.spread is Spread.SIGNS and has_ends:
            shape = replace(shape, spread=Spread.ENDS)
        elif shape.spread is not Spread.CONSTANT and not has_class:
            shape = replace(shape, spread=Spread.SIGNS)
        yield from (replace(shape, tie=tie) for tie in (1, -1) if conditional > 1)
        yield shape
        if claim.declared("Random", "Predictable") and shape.depth == 1:
            yield replace(shape, first=COIN)  # Something other than the terms may be random.


def sizes_for(claim: Claim, depth: int) -> list[Sizes]:
    """Small integers, with which short folds are written out, if the givens allow any."""
    smalls = [set(), *({name} for name in _integers(claim)[:3])]
    found = dict.fromkeys(_fitted(claim, depth, small) for small in smalls)
    is_endless = "inf" in heads(claim.goal)  # Then the depth is read, whatever the integers.
    return [x for x in found if is_endless or max(dict(x).values(), default=depth) >= depth]


def _integers(claim: Claim) -> list[str]:
    return [name for name in claim.parameters if name in claim.integers]


def _fitted(claim: Claim, depth: int, small: Set[str]) -> Sizes:
    sizes: dict[str, int] = {}
    for name in _integers(claim):
        wishes = range(1, depth + 3) if name in small else range(depth, depth + 3)
        for wish in (*wishes, *range(depth - 1, -1, -1)):
            point: dict[str, Term] = {x: Number(k) for x, k in {**sizes, name: wish}.items()}
            if meets((x for x in claim.assumptions if name in x.names <= point.keys()), point):
                sizes[name] = wish
                break
    return tuple(sizes.items())
