"""An index of an arm's own pulls, over short horizons: pull the leader until it falls behind.

Node j of `tree` holds the larger key of nodes 2*j and 2*j + 1. Its length is a power of 2, the arms
are its second half, and a leaf without an arm holds the least integer.
"""

from typing import Any

import numpy as np

from bounds.sampling.bandits.compiling import Floats, Seeds, inlined, kernel
from bounds.sampling.bandits.indices import (
    PULLS,
    ROUNDING,
    TOTAL,
    copy,
    larger,
    smaller,
    stays_above,
    upper_index,
)
from bounds.sampling.bandits.variates import u64
from bounds.sampling.bandits.walks import reward, walk_of


@kernel
def play_tournament(
    seeds: Seeds,
    walks: Floats,
    times: Floats,
    pulls: Floats,
    work: Floats,
    tree: Any,
    weights: Floats,
) -> None:
    """`weights` goes by an arm's pulls, and its last holds from there on."""
    last = len(weights) - 1.0
    leaves = u64(len(tree) >> 1)
    mask = np.int64(leaves) - 1
    for run in range(len(seeds)):
        state, played = seeds[run], float(len(walks))
        for arm in range(u64(len(walks))):
            state, gain = reward(state, walk_of(walks, arm))
            work[TOTAL, arm], work[PULLS, arm] = gain, 1
            tree[leaves + arm] = _key(upper_index(gain, 1.0, weights[1]), arm, mask)
        for parent in range(mask, 0, -1):
            tree[parent] = larger(tree[2 * parent], tree[2 * parent + 1])
        best = tree[1]
        for mark in range(len(times)):
            while played < times[mark]:
                leader = u64(~best & mask)
                walk, rival = walk_of(walks, leader), _runner_up(tree, leaves + leader, mask)
                total, count = work[TOTAL, leader], work[PULLS, leader]
                others = played - count
                most = times[mark] - others
                while True:
                    state, gain = reward(state, walk)
                    total, count = total + gain, count + 1
                    weight = weights[u64(np.int64(smaller(count, last)))]
                    if not stays_above(total, count, weight, rival) or count >= most:
                        break
                work[TOTAL, leader], work[PULLS, leader], played = total, count, others + count
                key = _key(upper_index(total, count, weight), leader, mask)
                best = _replay(tree, leaves + leader, key)
            copy(pulls[run, mark], work[PULLS])


@inlined
def _ordered(bits: Any) -> Any:
    """Turns the bits of a float into an integer that sorts as the float does, and back."""
    return bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)


@inlined
def _key(index: float, arm: Any, mask: Any) -> Any:
    """The index, with its last few bits given up to name the arm and to let the first arm win."""
    return (_ordered(np.float64(index + 0.0).view(np.int64)) | mask) - np.int64(arm)


@inlined
def _runner_up(tree: Any, leaf: Any, mask: Any) -> Any:
    """A little more than the largest index of the other arms."""
    node, key = leaf, tree[leaf ^ u64(1)]
    while node > 3:
        node >>= u64(1)
        key = larger(key, tree[node ^ u64(1)])
    index = np.int64(_ordered(key | mask)).view(np.float64)
    return index + ROUNDING * (abs(index) + 1e-100)  # Never a denormal: those are slow.


@inlined
def _replay(tree: Any, node: Any, key: Any) -> Any:
    """Give a leaf a new key, and return the winning key."""
    while node > 1:
        tree[node] = key
        key, node = larger(key, tree[node ^ u64(1)]), node >> u64(1)
    return key
