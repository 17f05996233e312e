"""Exponential weights on coins. A round with no loss changes no weight.

Node j of `tree` holds the sum of nodes 2*j and 2*j + 1, and the arms are its second half. An arm
with most of the weight is played apart from the tree, with the odds against it as the only state.
"""

import math
from typing import Any

import numpy as np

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
LONGEST_ODDS = 0.2  # Against an arm that is played apart.
FAINT, MOST_LOSS = 1e-100, 100.0  # Within these, a weight that underflows cannot matter.


@kernel
def play_streaks(
    seeds: Seeds,
    coins: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    tree: Floats,
    rate: float,
) -> None:
    work, tree, means = borrowed(work), borrowed(tree), borrowed(coins)[:, 2]
    leaves = u64(len(tree) >> 1)
    for run in range(len(seeds)):
        state, played = seeds[run], 0.0
        work[:] = 0
        _weigh(tree, work[LOSS])
        for mark in range(len(times)):
            while played < times[mark]:
                state, u = uniform(state)
                arm, point = _descend(tree, u * tree[1])
                weight = tree[leaves + arm]
                if not likely(weight > 0):  # A rounding led past the last arm.
                    continue
                played += 1
                work[PULLS, arm] += 1
                if point >= means[arm] * weight:
                    _charge(tree, work, arm, rate * tree[1] / weight)
                    if tree[leaves + arm] * (1 + LONGEST_ODDS) > tree[1]:
                        left = times[mark] - played
                        state, rounds = _streak(state, tree, work, means, arm, rate, left)
                        played += rounds
            copy(pulls[run, mark], work[PULLS])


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
    _charge(tree, work, leader, loss)
    return state, rounds


@inlined
def _exp(x: float) -> float:
    if likely(abs(x) < 2**-6):  # Then these terms give every bit.
        square = x * x
        tail = (1 / 24 + x * (1 / 120)) + square * (1 / 720 + x * (1 / 5040))
        return (1 + x) + square * ((1 / 2 + x * (1 / 6)) + square * tail)
    return math.exp(x)


@inlined
def _descend(tree: Floats, point: float) -> tuple[Any, float]:
    """The arm whose weight covers the point, and the point's place in that weight."""
    node, leaves = u64(1), u64(len(tree) >> 1)
    while node < leaves:
        left = tree[node + node]
        beyond = point >= left
        node, point = node + node + u64(beyond), point - left * np.float64(beyond)
    return node - leaves, point


@inlined
def _set(tree: Floats, node: Any, weight: float) -> None:
    while node > 1:
        tree[node] = weight
        node, weight = node >> u64(1), weight + tree[node ^ u64(1)]
    tree[1] = weight


@inlined
def _charge(tree: Floats, work: Floats, arm: Any, loss: float) -> None:
    leaf = u64(len(tree) >> 1) + arm
    work[LOSS, arm] += loss
    _set(tree, leaf, tree[leaf] * _exp(-loss))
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
