"""Exponential weights on coins. A round with no loss changes no weight.

Node j of `tree` holds the sum of nodes 2*j and 2*j + 1, and the arms are its second half. An arm
with most of the weight is played apart from the tree, with the odds against it as the only state.
"""

import math
from typing import Any

from bounds.sampling.bandits.compiling import (
    Floats,
    Seeds,
    borrowed,
    helper,
    inlined,
    kernel,
    likely,
)
from bounds.sampling.bandits.indices import PULLS, copy
from bounds.sampling.bandits.variates import State, u64, uniform

LOSS = 0  # The row of `work` with each estimated loss, times the rate. A weight is exp(-that).
LONGEST_ODDS = 0.1  # Against an arm that is played apart.
FAINT, MOST_LOSS = 1e-100, 100.0  # Within these, a weight that underflows cannot matter.


@kernel
def play_streaks(
    seeds: Seeds,
    coins: Floats,
    times: Floats,
    pulls: Floats,
    works: Floats,
    trees: Floats,
    clocks: Floats,
    rate: float,
) -> None:
    """Several runs take turns, so that none waits on its own last step."""
    works, trees, coins, clocks = (
        borrowed(works),
        borrowed(trees),
        borrowed(coins),
        borrowed(clocks),
    )
    leaves = u64(trees.shape[1] >> 1)
    for first in range(0, len(seeds), len(trees)):
        state, lanes = seeds[first], min(len(trees), len(seeds) - first)
        works[:], clocks[:] = 0, 0
        for lane in range(lanes):
            _weigh(trees[lane], works[lane, LOSS])
        for mark in range(len(times)):
            playing = lanes
            while playing:
                playing = 0
                for lane in range(lanes):
                    tree, work = trees[u64(lane)], works[u64(lane)]
                    state, u = uniform(state)
                    arm, point = _descend(tree, u * tree[1])
                    weight, left = tree[leaves + arm], times[mark] - clocks[u64(lane)]
                    playing += left > 0
                    if left == 0 or weight == 0:  # A rounding can lead past the last arm.
                        continue
                    work[PULLS, arm] += 1
                    clocks[u64(lane)] += 1
                    has_lost = _is_positive(point - coins[arm, 2] * weight)
                    _charge(tree, work, arm, rate * tree[1] / weight, has_lost)
                    if tree[leaves + arm] * (1 + LONGEST_ODDS) > tree[1]:
                        state, rounds = _streak(state, tree, work, coins[:, 2], arm, rate, left - 1)
                        clocks[lane] += rounds
            for lane in range(lanes):
                copy(pulls[first + lane, mark], works[lane, PULLS])


@helper
def _streak(
    state: State, tree: Floats, work: Floats, means: Floats, leader: Any, rate: float, left: float
) -> tuple[State, float]:
    """Play while the odds against the leader are short. Meanwhile the tree holds the others."""
    leaves, mean = u64(len(tree) >> 1), means[leader]
    weight = tree[leaves + leader]
    _set(tree, leaves + leader, 0.0)
    odds, loss, rounds, others = tree[1] / weight, 0.0, 0.0, 0.0
    while rounds < left:
        state, u = uniform(state)
        point, rounds = u * (1 + odds), rounds + 1
        if likely(point < mean):
            continue
        if point < 1:
            loss += rate * (1 + odds)
            odds *= _exp(rate * (1 + odds))
            if not (odds < 2 * LONGEST_ODDS and loss < MOST_LOSS):
                break
            continue
        arm, point = _descend(tree, (point - 1) / odds * tree[1])
        own, rest = tree[leaves + arm], tree[1]
        if own == 0:
            rounds -= 1
            continue
        others += 1
        work[PULLS, arm] += 1
        if point >= means[arm] * own:
            charge = rate * (1 + odds) * rest / (odds * own)
            work[LOSS, arm] += charge
            _set(tree, leaves + arm, own * _exp(-charge))
            odds *= tree[1] / rest
    work[PULLS, leader] += rounds - others
    tree[leaves + leader] = weight
    _charge(tree, work, leader, loss, 1.0)
    return state, rounds


@inlined
def _exp(x: float) -> float:
    if likely(abs(x) < 2**-6):  # Then these terms give every bit.
        square = x * x
        tail = (1 / 24 + x * (1 / 120)) + square * (1 / 720 + x * (1 / 5040))
        return (1 + x) + square * ((1 / 2 + x * (1 / 6)) + square * tail)
    return math.exp(x)


@inlined
def _is_positive(x: float) -> float:
    """1 or 0, with 1 at 0. A comparison would become a branch that cannot be predicted."""
    return 0.5 + math.copysign(0.5, x)


@inlined
def _descend(tree: Floats, point: float) -> tuple[Any, float]:
    """The arm whose weight covers the point, and the point's place in that weight."""
    node, leaves = u64(1), u64(len(tree) >> 1)
    while node < leaves:
        left = tree[node + node]
        node, point = node + node + u64(point >= left), point - left * _is_positive(point - left)
    return node - leaves, point


@inlined
def _set(tree: Floats, node: Any, weight: float) -> None:
    while node > 1:
        tree[node] = weight
        node, weight = node >> u64(1), weight + tree[node ^ u64(1)]
    tree[1] = weight


@inlined
def _charge(tree: Floats, work: Floats, arm: Any, loss: float, has_lost: float) -> None:
    leaf = u64(len(tree) >> 1) + arm
    work[LOSS, arm] += has_lost * loss
    _set(tree, leaf, tree[leaf] * (has_lost * math.exp(-loss) + (1 - has_lost)))
    if not likely(tree[1] > FAINT):
        _weigh(tree, work[LOSS])


@helper
def _weigh(tree: Floats, losses: Floats) -> None:
    """Afresh from the losses, since an arm whose weight underflowed can come back."""
    leaves = len(tree) >> 1
    losses -= losses.min()
    for arm in range(len(losses)):
        tree[leaves + arm] = math.exp(-losses[arm])
    for node in range(leaves - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]
