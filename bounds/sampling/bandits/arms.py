"""The arms as the simulators see them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from bounds.numerics.constants import ONE, minus, over, times
from bounds.numerics.rigorous import approximate
from bounds.sampling.bandits.compiling import Floats
from bounds.sampling.bandits.walks import Walk
from bounds.sampling.laws.base import Law
from bounds.sampling.laws.continuous import Normal
from bounds.sampling.laws.discrete import Binomial
from bounds.sampling.laws.standard import Standard
from bounds.terms import Number, Term
from bounds.terms.errors import Undecided

FINEST_LATTICE = 10**9
PROBES = 2048  # Draws, which show ties that are likelier than about one in a million.
LARGEST = 1e100  # The simulators square the rewards.


@dataclass(frozen=True)
class Arms:
    """A simulated reward is `(reward - origin)*unit`, which is `shift + scale*X`.

    That keeps a large common mean from swamping the noise. It also makes the values of discrete
    arms whole where it can, so that their sums are exact and a tie is a tie.
    """

    origin: float
    unit: float
    laws: list[Law | None]
    shifts: list[float]
    scales: list[float]
    walks: Floats | None  # One `Walk` a row, if every arm has one.

    def totals(self, arm: int, pulls: int, random: Generator, size: int) -> Floats:
        """Sums of that many rewards."""
        law = self.laws[arm]
        draws = np.zeros(size) if law is None else law.total(pulls).draw(random, size)
        return np.asarray(self.shifts[arm] * pulls + self.scales[arm] * draws)


@lru_cache(256)
def arms_of(arms: tuple[Standard, ...]) -> Arms:
    discrete = [arm for arm in arms if arm.law is None or arm.law.discrete]
    origin = max((arm.shift for arm in discrete or arms), key=approximate)
    unit = _unit(discrete, origin)
    laws = [arm.law for arm in arms]
    shifts = [approximate(times(minus(arm.shift, origin), unit)) for arm in arms]
    scales = [approximate(times(arm.scale, unit)) for arm in arms]
    sizes = [*scales, approximate(unit), 1 + max(map(abs, shifts))]
    if not 1 / LARGEST <= min(sizes) <= max(sizes) <= LARGEST:
        raise Undecided(f"a simulation needs rewards on a scale from {1 / LARGEST} to {LARGEST}")
    walks = list(map(_walk, laws, shifts, scales))
    table = None if None in walks else np.array(walks, float)
    return Arms(approximate(origin), approximate(unit), laws, shifts, scales, table)


@lru_cache(256)
def has_false_ties(arms: tuple[Standard, ...], width: float) -> bool:
    """Whether floats merge the rewards of a continuous arm, in an index that adds this width."""
    simulated, random = arms_of(arms), np.random.default_rng(0)
    with np.errstate(all="ignore"):
        indices = [
            simulated.totals(arm, 1, random, PROBES) + width * simulated.unit
            for arm, law in enumerate(simulated.laws)
            if law and not law.discrete
        ]
    return any(len(np.unique(row)) < PROBES for row in indices)


def _unit(discrete: list[Standard], origin: Term) -> Term:
    lengths = [arm.scale for arm in discrete if arm.law] + [
        minus(a.shift, origin) for a in discrete
    ]
    step = lengths[0] if any(arm.law for arm in discrete) else ONE
    ratios = [over(length, step) for length in lengths]
    parts = math.lcm(*(ratio.value.denominator for ratio in ratios if isinstance(ratio, Number)))
    return over(Number(parts if parts <= FINEST_LATTICE else 1), step)


def _walk(law: Law | None, shift: float, scale: float) -> Walk | None:
    match law:
        case None:
            return Walk(shift, 1, 0)
        case Normal():
            return Walk(shift, scale, -1)
        case Binomial(trials=1):
            return Walk(shift, scale, law.floats[1])
    return None
