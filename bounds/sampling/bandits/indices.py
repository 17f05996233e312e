"""The indices that the plain loop and the fast paths share."""

import math

import numpy as np

from bounds.sampling.bandits.compiling import inlined

SCALES = np.sqrt(2 * np.log(np.arange(1, 1 << 16)))  # UCB1's sqrt(2*log(t)) in the early rounds.


@inlined
def upper_index(total: float, pulls: float, weight: float) -> float:
    """mean + sqrt(weight/pulls). One division makes equal rationals equal floats."""
    return (total + math.sqrt(weight * pulls)) / pulls
