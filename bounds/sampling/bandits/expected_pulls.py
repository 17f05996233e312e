"""Regret and pulls in rationals or Arb's balls, where a formula or a short recursion gives them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from flint import acb, arb, ctx, fmpq

from bounds.numerics.constants import Real, as_value, plus, real, sign, times
from bounds.numerics.rigorous import Value, approximate, holds, value
from bounds.sampling.bandits.plays import MOST_ATOMS, Play, play_of, turn_counts
from bounds.sampling.laws.continuous import Normal
from bounds.sampling.laws.standard import Standard
from bounds.terms import ZERO, Apply, Number, Term, call
from bounds.terms.errors import Undecided
from bounds.vocabulary.policies import Rule

Masses: TypeAlias = dict[
    int, Real
]  # The probability of each value, in a unit that makes it an integer.
Record: TypeAlias = tuple[int, int]  # An arm's pulls and total reward.

QUICK = 5_000  # Steps of a few microseconds each.
INTEGRAL_STEPS = 500  # For each pair of arms.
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
    if rule is None:
        return None
    if rule.commits:
        probabilities = _probabilities_to_win(play.arms, play.turns, steps)
        return probabilities and [play.turns + (horizon - play.opening) * p for p in probabilities]
    if real(rule.exploration(horizon)) == 1:
        return [fmpq(horizon, arms)] * arms
    return _play_every_history(play, rule, steps)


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
        return _normal_probabilities([*normals.values()], steps)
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
        beaten += [_phi((fmpq(total, unit) - mean) / sigma) for mean, sigma in normals.values()]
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


def _phi(x: Real) -> Real:
    return (-x / arb(2).sqrt()).erfc() / 2


def _normal_probabilities(normals: list[tuple[Real, Real]], steps: int) -> list[Real] | None:
    if len(normals) == 2:
        (mean, sigma), (other_mean, other_sigma) = normals
        lead = (mean - other_mean) / (sigma**2 + other_sigma**2).sqrt()
        return [_phi(lead), _phi(-lead)]
    if len(normals) ** 2 * INTEGRAL_STEPS * (ctx.prec / 64) ** 2 > steps:
        return None
    reach = math.isqrt(3 * ctx.prec // 2) + 1
    tails = arb(0).union(2 * _phi(arb(-reach)))

    def probability(arm: int) -> Real:
        mean, sigma = normals[arm]
        lines = [((mean - m) / s, sigma / s) for m, s in normals[:arm] + normals[arm + 1 :]]

        def density(z: Real, _analytic: bool) -> Real:  # It is entire.
            return math.prod((_phi(a + b * z) for a, b in lines), start=(-z * z / 2).exp())

        area = acb.integral(density, -reach, reach, eval_limit=steps // len(normals) ** 2 * 4)
        return area.real / (2 * arb.pi()).sqrt() + tails

    probabilities = [probability(arm) for arm in range(len(normals))]
    return probabilities if all(each.rad() < 1e-9 for each in probabilities) else None


def _play_every_history(play: Play, rule: Rule, steps: int) -> list[Real] | None:
    """Carry the law of all the arms' records forward, a round at a time."""
    arms, horizon, opening = len(play.arms), play.horizon, play.opening
    if horizon > steps or (lattice := _lattice(play.arms)) is None:
        return None
    (unit, masses), explores = lattice, sign(rule.eps)
    atoms = sum(map(len, masses))
    is_certain = atoms == arms and not explores
    if (horizon if is_certain else math.comb(horizon - 1 + atoms, atoms)) * arms > 2 * steps:
        return None

    @cache
    def weight_at(t: int) -> float:
        return abs(approximate(rule.weight_at(t)))

    @cache
    def exact_index(record: Record, t: int) -> Term:
        pulls, total = record
        mean = Number(Fraction(total, unit * pulls))
        return mean + call("sqrt", rule.weight_at(t) / pulls) if rule.weight_at(t) != ZERO else mean

    @cache
    def beats(record: Record, earlier: Record, t: int) -> bool:
        if record[0] == earlier[0]:
            return record[1] > earlier[1]
        lead = (record[1] * earlier[0] - earlier[1] * record[0]) / (record[0] * earlier[0] * unit)
        lead += math.sqrt(weight_at(t) / record[0]) - math.sqrt(weight_at(t) / earlier[0])
        if abs(lead) > 1e-9 * (1 + weight_at(t)):  # Far more than the floats can be off by.
            return lead > 0
        return holds(exact_index(record, t) > exact_index(earlier, t))

    pulls: list[Real] = [fmpq(0)] * arms
    states: dict[tuple[Record, ...], Real] = {((0, 0),) * arms: 1}
    for t in range(1, horizon + 1):
        exploring = real(rule.exploration(t)) if explores else 0
        earlier_states, states = states, defaultdict(int)
        for state, mass in earlier_states.items():
            leader = (t - 1) % arms if t <= opening else 0
            for arm in range(1, arms if t > opening else 0):
                if beats(state[arm], state[leader], t if rule.anytime else 0):
                    leader = arm
            choices = [(leader, mass)]
            if t > opening and explores:
                choices = [(arm, mass * exploring / arms) for arm in range(arms)]
                choices.append((leader, mass * (1 - exploring)))
            for arm, probability in choices:
                pulls[arm] += probability
                count, total = state[arm]
                for x, p in masses[arm].items():
                    states[*state[:arm], (count + 1, total + x), *state[arm + 1 :]] += (
                        probability * p
                    )
    return pulls
