"""The arms as the simulators see them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cmp_to_key, lru_cache

import numpy as np
from numpy.random import Generator

from bounds.numerics.constants import compare, minus, over, times
from bounds.numerics.rigorous import approximate
from bounds.sampling.bandits.compiling import Floats
from bounds.sampling.bandits.walks import Walk
from bounds.sampling.laws.base import Distribution
from bounds.sampling.laws.continuous import Normal
from bounds.sampling.laws.discrete import Binomial
from bounds.sampling.laws.standard import Standard
from bounds.terms import ONE, ZERO, Number
from bounds.terms.errors import Undecided

FINEST_LATTICE = 10**12
LARGEST = 1e100  # The simulators square the rewards.
LARGEST_DRAW = 1e190  # Scaled, and summed over the longest horizon, it is still a float.


@dataclass(frozen=True)
class Arms:
    """A simulated reward is `(reward - origin)*unit`, which is `shift + scale*X`.

    That keeps a large common mean from swamping the noise. It also makes the values of discrete
    arms integers where it can, so that their sums are exact and a tie is a tie.
    """

    origin: float
    unit: float
    laws: list[Distribution | None]
    shifts: list[float]
    scales: list[float]
    on_lattice: list[bool]  # Whether the shift and the scale are exact integers.
    walks: Floats | None  # One `Walk` a row, if every arm has one.

    def totals(self, arm: int, pulls: int, random: Generator, size: int) -> Floats:
        """Sums of that many rewards."""
        law = self.laws[arm]
        draws = np.zeros(size) if law is None else law.total(pulls).draw(random, size)
        if not abs(draws).max() < LARGEST_DRAW:
            raise Undecided("the rewards of an arm pass the range of floating point")
        return np.asarray(self.shifts[arm] * pulls + self.scales[arm] * draws)


@lru_cache(256)
def arms_of(arms: tuple[Standard, ...]) -> Arms:
    discrete = [arm for arm in arms if arm.law is None or arm.law.discrete]
    origin = max((arm.shift for arm in discrete or arms), key=cmp_to_key(compare))
    step = next((arm.scale for arm in discrete if arm.law), ONE)
    lengths = {
        arm: (over(minus(arm.shift, origin), step), over(arm.scale, step) if arm.law else ONE)
        for arm in arms
    }
    rationals = {
        arm: math.lcm(shift.value.denominator, scale.value.denominator)
        for arm, (shift, scale) in lengths.items()
        if arm in discrete and isinstance(shift, Number) and isinstance(scale, Number)
    }
    parts = math.lcm(*rationals.values())
    parts = parts if parts <= FINEST_LATTICE else 1
    on_lattice = [arm in rationals and parts % rationals[arm] == 0 for arm in arms]
    shifts, scales = (
        [approximate(times(lengths[arm][which], Number(parts))) for arm in arms] for which in (0, 1)
    )
    unit, laws = approximate(over(Number(parts), step)), [arm.law for arm in arms]
    # A small shift is lost in a continuous arm's noise, but it parts two discrete arms.
    leads = [abs(shifts[arms.index(arm)]) for arm in discrete if compare(arm.shift, origin)]
    sizes = [*scales, *leads, unit, 1 + max(map(abs, shifts))]
    if not 1 / LARGEST <= min(sizes) <= max(sizes) <= LARGEST:
        raise Undecided(f"a simulation needs rewards on a scale from {1 / LARGEST} to {LARGEST}")
    walks = list(map(_walk, laws, shifts, scales))
    table = None if None in walks else np.array(walks, float)
    return Arms(approximate(origin), unit, laws, shifts, scales, on_lattice, table)


def raw_arms(arms: tuple[Standard, ...]) -> Arms:
    """With the rewards as they are."""
    shifts, scales = [approximate(x.shift) for x in arms], [approximate(x.scale) for x in arms]
    return replace(arms_of(arms), origin=0.0, unit=1.0, shifts=shifts, scales=scales, walks=None)


@lru_cache(256)
def coins_of(arms: tuple[Standard, ...]) -> Floats | None:
    """One `Walk` a row, if every reward is 0 or 1."""
    walks = []
    for law, shift, scale in arms:
        if law is None and shift in (ZERO, ONE):
            walks.append(Walk(0, 1, approximate(shift)))
        elif (shift, scale) == (ZERO, ONE) and (walk := _walk(law, 0, 1)) and walk.probability >= 0:
            walks.append(walk)
    return np.array(walks, float) if len(walks) == len(arms) else None


def _walk(law: Distribution | None, shift: float, scale: float) -> Walk | None:
    match law:
        case None:
            return Walk(shift, 1, 0)
        case Normal():
            return Walk(shift, scale, -1)
        case Binomial(trials=1):
            return Walk(shift, scale, law.floats[1])
    return None
