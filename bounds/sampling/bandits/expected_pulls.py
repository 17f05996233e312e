"""Regret and pulls in rationals or Arb's balls, where a formula or a short recursion gives them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from flint import arb, ctx, fmpq

from bounds.numerics.constants import Real, as_value, plus, real, times
from bounds.numerics.rigorous import Value, value
from bounds.sampling.bandits.plays import MOST_ATOMS, Play, play_of, turn_counts
from bounds.sampling.bandits.selections import (
    Masses,
    State,
    largest_normal,
    normal_cdf,
    selection_of,
)
from bounds.sampling.laws.continuous import Normal
from bounds.sampling.laws.standard import Standard
from bounds.terms import ZERO, Apply
from bounds.terms.errors import Undecided

QUICK = 5_000  # Steps of a few microseconds each.
LONGEST_RATIONAL_SUM = 64


def enclose_play(term: Apply, steps: int = QUICK) -> Value | None:
    """The value at the current precision, or None if it would take more than so many steps."""
    play = play_of(term)
    if not play.is_exact:
        return None
    if set(play.scores) == {ZERO}:
        return Fraction(0)
    try:
        pulls = _expected_pulls(play, steps)
    except (Undecided, OverflowError):
        return None
    if pulls is None:
        return None
    return as_value(sum(real(w) * count for w, count in zip(play.scores, pulls, strict=True)))


def _expected_pulls(play: Play, steps: int) -> list[Real] | None:
    rule, arms, horizon = play.rule, len(play.arms), play.horizon
    if play.opening == horizon:
        return turn_counts(horizon, arms)
    if rule and rule.commits:
        probabilities = _probabilities_to_win(play.arms, play.turns, steps)
        return probabilities and [play.turns + (horizon - play.opening) * p for p in probabilities]
    if rule and real(rule.exploration(horizon)) == 1:
        return [fmpq(horizon, arms)] * arms
    return _play_every_history(play, steps)


def _lattice(arms: Sequence[Standard]) -> tuple[int, list[Masses]] | None:
    """The unit and the masses of arms that each have a few rational values."""
    listed = []
    for law, shift, scale in arms:
        if law is not None and law.outcomes > MOST_ATOMS:
            return None
        atoms = [(ZERO, fmpq(1))] if law is None else law.atoms()
        listed.append([(value(plus(shift, times(scale, x))), p) for x, p in atoms])
    if not all(isinstance(x, Fraction) for atoms in listed for x, _ in atoms):
        return None
    unit = math.lcm(*(x.denominator for atoms in listed for x, _ in atoms))
    return unit, [{int(x * unit): p for x, p in atoms} for atoms in listed]


def _probabilities_to_win(arms: Sequence[Standard], turns: int, steps: int) -> list[Real] | None:
    """Each arm's probability to be the first with the largest sum of `turns` rewards."""
    normals = {
        arm: (arb(real(shift)) * turns, real(scale) * arb(turns).sqrt())
        for arm, (law, shift, scale) in enumerate(arms)
        if isinstance(law, Normal)
    }
    if len(normals) == len(arms):
        return largest_normal([*normals.values()], steps)
    others = [arm for arm in range(len(arms)) if arm not in normals]
    lattice = _lattice([arms[arm] for arm in others])
    if lattice is None or len(normals) > 1:
        return None
    unit, masses = lattice
    events, lost = [], fmpq(0)
    for arm, law in zip(others, masses, strict=True):
        if (summed := _sum_of(law, turns, steps // len(arms))) is None:
            return None
        events += [(total, -arm, mass) for total, mass in summed[0].items()]
        lost += summed[1]

    # Sweep upwards, later arms first, so that `below` is the probability that an arm is beaten.
    probabilities: list[Real] = [lost] * len(arms)
    below: dict[int, Real] = dict.fromkeys(others, 0)
    for total, negated, mass in sorted(events, key=lambda event: event[:2]):
        beaten = [probability for arm, probability in below.items() if arm != -negated]
        beaten += [
            normal_cdf((fmpq(total, unit) - mean) / sigma) for mean, sigma in normals.values()
        ]
        probabilities[-negated] += math.prod(beaten, start=mass)
        below[-negated] += mass
    for arm in normals:
        probabilities[arm] = 1 - sum(probabilities[other] for other in others)
    return probabilities


def _sum_of(law: Masses, turns: int, steps: int) -> tuple[Masses, Real] | None:
    """The masses of a sum of that many draws, and an enclosure of the mass that is left out."""
    if len(law) == 1:
        return {turns * min(law): fmpq(1)}, 0
    if len(law) == 2:
        return _binomial_sum(law, turns, steps)
    width = (max(law) - min(law)) // math.gcd(*(x - min(law) for x in law))
    values = min(width * turns + 1, math.comb(turns + len(law) - 1, len(law) - 1))
    if turns * values * len(law) > 4 * steps:
        return None
    sums: Masses = {0: 1 if turns <= LONGEST_RATIONAL_SUM else arb(1)}
    for _ in range(turns):
        earlier, sums = sums, defaultdict(int)
        for total, mass in earlier.items():
            for x, p in law.items():
                sums[total + x] += mass * p
    return sums, 0


def _binomial_sum(law: Masses, turns: int, steps: int) -> tuple[Masses, Real] | None:
    (low, q), (high, p) = sorted(law.items())
    first, last, lost = 0, turns, 0
    if turns > LONGEST_RATIONAL_SUM:
        p, q = arb(p), arb(q)
        if not (p > 0 and q > 0):
            return None
        # By Hoeffding's inequality, little mass is further than `reach` from the mean.
        reach = math.isqrt(turns * (ctx.prec + 32) // 2)
        first = max(first, int((turns * p - reach).lower().floor().unique_fmpz()))
        last = min(last, int((turns * p + reach).upper().ceil().unique_fmpz()))
        if last - first < turns:
            lost = arb(0).union(2 * arb(fmpq(-2 * reach**2, turns)).exp())
    if last - first > steps:
        return None
    mass = p**first * q ** (turns - first) * (arb(turns).bin(first) if first else 1)
    sums, odds = {}, p / q
    for heads in range(first, last + 1):
        sums[low * turns + (high - low) * heads] = mass
        mass = mass * odds * (turns - heads) / (heads + 1)
    return sums, lost


def _play_every_history(play: Play, steps: int) -> list[Real] | None:
    """Carry the law of all that the policy remembers forward, a round at a time."""
    arms, horizon = len(play.arms), play.horizon
    if horizon > steps or (lattice := _lattice(play.arms)) is None:
        return None
    unit, masses = lattice
    selection = selection_of(play, unit)
    if selection is None or selection.steps(masses) > steps:
        return None
    pulls: list[Real] = [fmpq(0)] * arms
    states: dict[State, Real] = {selection.start(): 1}
    for t in range(1, horizon + 1):
        earlier_states, states = states, defaultdict(int)
        for state, mass in earlier_states.items():
            choices = {(t - 1) % arms: 1} if t <= play.opening else selection.choices(state, t)
            for arm, share in choices.items():
                pulls[arm] += (probability := mass * share)
                for x, p in masses[arm].items() if t < horizon else ():
                    states[selection.after(state, arm, x)] += probability * p
    return pulls
