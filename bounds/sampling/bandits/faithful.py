"""Whether a simulation in floats plays as exact arithmetic would."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bounds.numerics.constants import sign
from bounds.numerics.rigorous import approximate
from bounds.sampling.bandits.arms import LARGEST, arms_of
from bounds.sampling.bandits.compiling import Floats
from bounds.sampling.bandits.plays import MOST_ATOMS, Play
from bounds.sampling.laws.standard import Standard
from bounds.terms.errors import Undecided

# A coin's probability is rounded to 2^-53. That is a millionth of the first limit, and within the
# second it changes one run in a billion.
RAREST_OUTCOME, LONGEST_WITH_ANY_COIN = 1e-10, 10**7
TOLERATED_DOUBT = 0.25
PROBED_PULLS = 32
RESOLUTION = 2.0**-46  # Indices that differ by less than this share may be misordered.
PRECISION = 2.0**-50  # A few roundings.


def check_faithful(play: Play, rigorous: bool) -> None:
    """Raise `Undecided` if rounding steers the play, or with `rigorous` if it ever might."""
    if any(map(sign, play.scores)) and not 1 / LARGEST <= max(play.float_scores) <= LARGEST:
        raise Undecided(f"a simulation needs gaps on a scale from {1 / LARGEST} to {LARGEST}")
    if play.opening == play.horizon:
        return
    # Steps that take raw rewards compare no two means, or else are a user's own code in floats.
    doubt, is_faithful = (0.0, True) if play.record.raw_rewards else _probe(play)
    if doubt > TOLERATED_DOUBT or (rigorous and (doubt or not is_faithful)):
        raise Undecided("floats cannot tell which of two arms leads")
    if rigorous and play.horizon > LONGEST_WITH_ANY_COIN and _has_rare_outcome(play):
        raise Undecided(f"an outcome is too rare to simulate over {play.horizon:,} rounds")


def _has_rare_outcome(play: Play) -> bool:
    coins = [arm.law for arm in play.arms if arm.law and arm.law.outcomes == 2]
    probabilities = [float(p) for coin in coins for _, p in coin.atoms()]
    if play.rule and sign(play.rule.eps):
        probabilities.append(approximate(play.rule.eps))
    return any(p < RAREST_OUTCOME for p in probabilities)


@lru_cache(256)
def _probe(play: Play) -> tuple[float, bool]:
    """Draw each arm's index after a few pulls.

    Returns the largest share of an arm's indices that are within rounding of another arm's, and
    whether later ties are right too: discrete arms compare exactly, and the others never repeat a
    reward. A tie between integer totals is in no doubt, unless their widths differ.
    """
    arms, count = arms_of(play.arms), len(play.arms)
    depth = play.turns if play.rule and play.rule.commits else play.horizon
    pulls, random = np.arange(1, min(depth, PROBED_PULLS) + 1), np.random.default_rng(0)
    shape = (max(16, 128 // count), len(pulls))
    draws = np.array([_draws(arm, random, shape) for arm in play.arms])
    numbers, shifts, scales, on_lattice = (
        np.array(row)[:, None, None]
        for row in (range(count), arms.shifts, arms.scales, arms.on_lattice)
    )
    width = math.sqrt(play.weight) * arms.unit
    indices = shifts + scales * draws.cumsum(axis=2) / pulls + width / np.sqrt(pulls)
    sizes = abs(shifts) + scales * abs(draws).cumsum(axis=2) / pulls
    if not play.rule:  # Such an index may take the rewards with their own origin and scale.
        sizes += (1 + abs(arms.origin)) * arms.unit

    # The tournament gives up the last bits of an index to name its arm.
    is_exact = (sizes * depth + width * math.sqrt(depth)) * count * PRECISION < 1
    is_exact &= on_lattice & (draws % 1 == 0).all(axis=(1, 2), keepdims=True)
    is_exact |= sizes == 0
    has_width = bool(width or (play.rule and sign(play.rule.weight)))  # Its float may be 0.
    if has_width:  # One more pull must narrow it by more than a rounding.
        is_exact &= width > sizes * PRECISION * min(depth, 1e6) ** 1.5

    discrete = np.array([arm.law is None or arm.law.discrete for arm in play.arms])
    is_faithful = (discrete.sum() < 2 or is_exact[discrete].all()) and all(
        np.unique(row).size == row.size for row in (shifts + scales * draws + width)[~discrete]
    )

    order = np.argsort(indices, axis=None)
    indices, sizes, is_exact, numbers, pulls = (
        np.broadcast_to(table, draws.shape).ravel()[order]
        for table in (indices, sizes + width / np.sqrt(pulls), is_exact, numbers, pulls)
    )
    is_apart = np.diff(indices) > RESOLUTION * np.maximum(sizes[1:], sizes[:-1])
    starts = np.flatnonzero(np.append(True, is_apart))

    def varies(values: ArrayLike) -> NDArray[np.bool_]:
        return np.minimum.reduceat(values, starts) < np.maximum.reduceat(values, starts)

    is_tie = np.logical_and.reduceat(is_exact, starts) & ~(varies(pulls) & has_width)
    in_doubt = np.repeat(varies(numbers) & ~is_tie, np.diff(starts, append=len(order)))
    return float(np.bincount(numbers, in_doubt).max() / math.prod(shape)), bool(is_faithful)


def _draws(arm: Standard, random: np.random.Generator, shape: tuple[int, int]) -> Floats:
    """Draws in which a rare value of a finite law is as common as any."""
    if arm.law is None:
        return np.zeros(shape)
    if arm.law.outcomes <= MOST_ATOMS:
        return random.choice([approximate(x) for x, _ in arm.law.atoms()], shape)
    return np.asarray(arm.law.draw(random, shape))
