"""The sum of an arm's rewards as a random walk, and how to move it many pulls at a time.

The fast paths serve arms that are normal or take at most two values.
"""

import math
from typing import NamedTuple

from bounds.sampling.bandits.compiling import Floats, helper, inlined
from bounds.sampling.bandits.variates import State, binomial, normal, toss, u64

# A stretch is skipped if the probability that anything happens in it is below exp(-NEGLIGIBLE).
NEGLIGIBLE = 42.0


class Walk(NamedTuple):
    """A reward is `base + spread*x`, with x standard normal or else Bernoulli(probability)."""

    base: float
    spread: float
    probability: float  # Negative for a normal arm.


@inlined
def walk_of(walks: Floats, arm: int) -> Walk:
    return Walk(walks[u64(arm), 0], walks[u64(arm), 1], walks[u64(arm), 2])


@inlined
def mean_of(walk: Walk) -> float:
    return walk.base if walk.probability < 0 else walk.base + walk.spread * walk.probability


@inlined
def reward(state: State, walk: Walk) -> tuple[State, float]:
    if walk.probability < 0:
        state, x = normal(state)
        return state, walk.base + walk.spread * x
    state, heads = toss(state, walk.probability)
    return state, walk.base + (walk.spread if heads else 0.0)


@helper
def rewards(state: State, walk: Walk, pulls: float) -> tuple[State, float]:
    """The sum of that many rewards."""
    if walk.probability < 0:
        state, x = normal(state)
        x *= math.sqrt(pulls)
    else:
        state, x = binomial(state, pulls, walk.probability)
    return state, walk.base * pulls + walk.spread * x


@inlined
def safe_pulls(walk: Walk, room: float, drift: float) -> float:
    """For how many pulls the walk, with that drift, is all but certain not to lose `room`."""
    proxy = (
        walk.spread * walk.spread * (1.0 if walk.probability < 0 else 0.25)
    )  # Hoeffding's lemma.
    if 2 * room * drift >= NEGLIGIBLE * proxy:
        return math.inf
    # In so many pulls, the drift and a dip of sqrt(2*NEGLIGIBLE*proxy*pulls) fit in the room.
    return room * room / (2 * NEGLIGIBLE * proxy - (2 * drift * room if drift < 0 else 0.0))
