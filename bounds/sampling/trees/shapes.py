"""The shapes of tree that are tried for a claim, the plainest first."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from bounds.algebra.refutation.points import meets
from bounds.language.claims import Claim, unconditional
from bounds.sampling.trees.branches import Family
from bounds.sampling.trees.growing import Coin, Shape, random_tables
from bounds.sampling.trees.tree import law_at
from bounds.terms import ONE, Number, Term, heads
from bounds.vocabulary.laws import LAWS

COIN = (Fraction(1, 2),) * 2
# The probabilities on a space with no time.
SPACES: list[Coin] = [
    COIN,
    (None,) * 2,
    (Fraction(1, 4),) * 4,
    (None,) * 3,
    (Fraction(1, 2), Fraction(3, 8), Fraction(1, 8)),
    (Fraction(1, 3),) * 3,
    (Fraction(1, 6),) * 6,
    (None,) * 4,
]
# Each depth, family, and whether conditional terms stop.
TREES = [
    (1, Family.SIGNS, False),
    (2, Family.SIGNS, False),
    (1, Family.SKEWED, False),
    (2, Family.ENDS, False),
    (3, Family.SIGNS, False),
    (1, Family.CONSTANT, False),
    (2, Family.SKEWED, False),
    (4, Family.ENDS, False),
    (2, Family.TRIPLE, False),
    (2, Family.SHRUNK, False),
    (3, Family.SKEWED, False),
    (7, Family.RARE, True),
]


def shapes(claim: Claim, used: Term) -> Iterator[Shape]:
    """`used` holds all the formulas that the tree is to settle."""
    drawn = [name for name in (*claim.variables, *claim.sequences) if name in used.names]
    is_timed = bool(claim.declared("Predictable") & used.names) or "past" in heads(used)
    if not (drawn or is_timed):
        yield from (Shape(first=space) for space in SPACES)
        for count in (4, 8) if random_tables(claim) else ():
            sizes = _fitted(
                claim, [x for x in claim.parameters if x in claim.integers], count - 1, set()
            )
            yield Shape(first=(Fraction(1, count),) * count, orthogonal=True, sizes=sizes)
        return
    seen = []
    for shape in _with_laws(claim, drawn) if drawn else _with_time_alone():
        for sizes in _sizes(claim, shape.depth):
            if (sized := replace(shape, sizes=sizes)) not in seen:
                seen.append(sized)
                yield sized


def independent_shapes(claim: Claim) -> Iterator[Shape]:
    """Each has one outcome, and leaves the terms with their declared laws."""
    laws = [law_at(claim, name, ONE) for name in (*claim.variables, *claim.sequences)]
    may_tie = sum(law.head == "Conditionally" for law in laws) > 1
    for depth in (1, 2, 3) if laws else ():
        for sizes in islice(_sizes(claim, depth), 1):
            yield Shape(depth, None, tie=int(may_tie and depth == 1), sizes=sizes)


def _with_time_alone() -> Iterator[Shape]:
    yield Shape(1, spare=COIN)
    yield Shape(2, spare=COIN)
    yield Shape(1, first=COIN, spare=COIN)
    yield Shape(1, spare=(None,) * 2)
    yield Shape(3, spare=COIN)
    yield Shape(2, spare=(None,) * 2)


def _with_laws(claim: Claim, drawn: list[str]) -> Iterator[Shape]:
    laws = [law_at(claim, name, ONE) for name in drawn]
    conditional = sum(law.head == "Conditionally" for law in laws)
    records = [LAWS[unconditional(law).head] for law in laws]
    has_ends = any(x.is_class and x.low and x.high and not x.variance_bound for x in records)
    has_class = any(record.is_class for record in records)
    is_free = bool(claim.declared("Random", "Predictable"))
    for depth, family, stops in TREES:
        if not has_class or (family is Family.ENDS and not has_ends):
            family = Family.SIGNS
        if family is Family.SIGNS and has_ends:
            family = Family.ENDS
        if stops and not conditional:
            continue
        shape = Shape(depth, family, stops=stops)
        yield from (replace(shape, tie=tie) for tie in (1, -1) if conditional > 1)
        yield shape
        if is_free and depth == 1:  # Something other than the declared terms may be random.
            yield replace(shape, first=COIN)


def _sizes(claim: Claim, depth: int) -> Iterator[Mapping[str, int]]:
    """Small integers, with which short folds are written out, if the givens allow any."""
    names = [name for name in claim.parameters if name in claim.integers]
    found = [_fitted(claim, names, depth, small) for small in (set(), *({x} for x in names[:3]))]
    is_endless = "inf" in heads(claim.goal)  # Then the depth is read, whatever the integers.
    yield from (x for x in found if is_endless or max(x.values(), default=depth) >= depth)


def _fitted(claim: Claim, names: list[str], depth: int, small: Set[str]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for name in names:
        wishes = range(1, depth + 3) if name in small else range(depth, depth + 3)
        for wish in (*wishes, *range(depth - 1, -1, -1)):
            point = {x: Number(k) for x, k in {**sizes, name: wish}.items()}
            if meets((x for x in claim.assumptions if name in x.names <= point.keys()), point):
                sizes[name] = wish
                break
    return sizes
