"""Regret and pulls in rationals or Arb's balls, where a formula or a short recursion gives them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from flint import acb, arb, ctx, fmpq

from bounds.numerics.constants import ZERO, Real, as_value, floor, plus, real, times
from bounds.numerics.rigorous import Value, holds, value
from bounds.sampling.bandits.plays import Quantity, quantity_of, turn_counts
from bounds.sampling.bandits.policies import INDICES, rule_of
from bounds.sampling.laws.continuous import Normal
from bounds.sampling.laws.standard import Standard
from bounds.terms import Apply, Number, Term, call
from bounds.terms.errors import Undecided

Masses: TypeAlias = dict[int, Real]  # The probability of each value, in a unit that makes it whole.
Record: TypeAlias = tuple[int, int]  # An arm's pulls and total reward.

QUICK = 5_000  # Steps of a few microseconds each.
INTEGRAL_STEPS = 500  # For each pair of arms.
LONGEST_RATIONAL_SUM = 64
MOST_ATOMS = 256


def enclose_play(term: Apply, steps: int = QUICK) -> Value | None:
    """The value at the current precision, or None if it would take more than so many steps."""
    quantity = quantity_of(term)
    if not quantity.is_exact:
        return None
    if set(quantity.scores) == {ZERO}:
        return Fraction(0)
    try:
        pulls = _expected_pulls(quantity, steps)
    except Undecided:
        return None
    if pulls is None:
        return None
    return as_value(sum(real(w) * count for w, count in zip(quantity.scores, pulls, strict=True)))


def _expected_pulls(quantity: Quantity, steps: int) -> list[Real] | None:
    policy, arms, horizon = quantity.policy, len(quantity.arms), quantity.horizon
    turns = floor(policy.args[0]) if policy.head == "ETC" else 1
    if policy.head == "RoundRobin" or arms == 1 or horizon <= turns * arms:
        return turn_counts(horizon, arms)
    if policy.head == "ETC":
        chances = _chances_to_win(quantity.arms, turns, steps)
        return chances and [turns + (horizon - turns * arms) * chance for chance in chances]
    if policy.head in INDICES:
        return None
    if _exploration(policy, horizon) == 1:
        return [fmpq(horizon, arms)] * arms
    return _play_every_history(quantity, steps)


def _exploration(policy: Apply, t: int) -> Real:
    """The chance that round t pulls an arm at random."""
    match policy:
        case Apply("EpsilonGreedy", (eps,)):
            return real(eps)
        case Apply("DecayingGreedy", (c,)):
            return real(call("min", 1, c / t))
    return 0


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


def _chances_to_win(arms: Sequence[Standard], turns: int, steps: int) -> list[Real] | None:
    """For each arm, the chance that it is the first with the largest sum of `turns` rewards."""
    normals = {
        arm: (arb(real(shift)) * turns, real(scale) * arb(turns).sqrt())
        for arm, (law, shift, scale) in enumerate(arms)
        if isinstance(law, Normal)
    }
    if len(normals) == len(arms):
        return _normal_chances([*normals.values()], steps)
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

    # Sweep upwards, later arms first, so that `below` is the chance that an arm is beaten.
    chances: list[Real] = [lost] * len(arms)
    below: dict[int, Real] = dict.fromkeys(others, 0)
    for total, negated, mass in sorted(events, key=lambda event: event[:2]):
        beaten = [chance for arm, chance in below.items() if arm != -negated]
        beaten += [_phi((fmpq(total, unit) - mean) / sigma) for mean, sigma in normals.values()]
        chances[-negated] += math.prod(beaten, start=mass)
        below[-negated] += mass
    for arm in normals:
        chances[arm] = 1 - sum(chances[other] for other in others)
    return chances


def _sum_of(law: Masses, turns: int, steps: int) -> tuple[Masses, Real] | None:
    """The masses of a sum of that many draws, and an enclosure of the mass that is left out."""
    if len(law) == 1:
        return {turns * min(law): fmpq(1)}, 0
    if len(law) == 2:
        return _binomial_sum(law, turns, steps)
    span = (max(law) - min(law)) // math.gcd(*(x - min(law) for x in law))
    values = min(span * turns + 1, math.comb(turns + len(law) - 1, len(law) - 1))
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


def _normal_chances(normals: list[tuple[Real, Real]], steps: int) -> list[Real] | None:
    if len(normals) == 2:
        (mean, sigma), (other_mean, other_sigma) = normals
        lead = (mean - other_mean) / (sigma**2 + other_sigma**2).sqrt()
        return [_phi(lead), _phi(-lead)]
    if len(normals) ** 2 * INTEGRAL_STEPS * (ctx.prec / 64) ** 2 > steps:
        return None
    reach = math.isqrt(3 * ctx.prec // 2) + 1
    tails = arb(0).union(2 * _phi(arb(-reach)))

    def chance(arm: int) -> Real:
        mean, sigma = normals[arm]
        lines = [((mean - m) / s, sigma / s) for m, s in normals[:arm] + normals[arm + 1 :]]

        def density(z: Real, _analytic: bool) -> Real:  # It is entire.
            return math.prod((_phi(a + b * z) for a, b in lines), start=(-z * z / 2).exp())

        area = acb.integral(density, -reach, reach, eval_limit=steps // len(normals) ** 2 * 4)
        return area.real / (2 * arb.pi()).sqrt() + tails

    chances = [chance(arm) for arm in range(len(normals))]
    return chances if all(each.rad() < 1e-9 for each in chances) else None


def _play_every_history(quantity: Quantity, steps: int) -> list[Real] | None:
    """Carry the law of all the arms' records forward, a round at a time."""
    policy, arms, horizon = quantity.policy, len(quantity.arms), quantity.horizon
    if horizon > steps or (lattice := _lattice(quantity.arms)) is None:
        return None
    unit, masses = lattice
    atoms = sum(map(len, masses))
    if math.comb(horizon - 1 + atoms, atoms) * arms > 2 * steps:
        return None
    rule = rule_of(policy)

    @cache
    def exact_index(record: Record, t: int) -> Term:
        pulls, total = record
        mean = Number(Fraction(total, unit * pulls))
        if policy.head not in ("UCB", "UCB1"):
            return mean
        log = call("log", 1 / policy.args[0] if policy.head == "UCB" else t)
        return mean + call("sqrt", 2 * log / pulls)

    @cache
    def beats(record: Record, earlier: Record, t: int) -> bool:
        weight = 2 * math.log(t) if rule.is_ucb1 else rule.weight
        lead = (record[1] * earlier[0] - earlier[1] * record[0]) / (record[0] * earlier[0] * unit)
        lead += math.sqrt(weight / record[0]) - math.sqrt(weight / earlier[0])
        if abs(lead) > 1e-9 * (1 + weight):  # Far more than the floats can be off by.
            return lead > 0
        return record != earlier and holds(exact_index(record, t) > exact_index(earlier, t))

    pulls: list[Real] = [fmpq(0)] * arms
    states: dict[tuple[Record, ...], Real] = {((0, 0),) * arms: 1}
    for t in range(1, horizon + 1):
        exploring = _exploration(policy, t) if t > arms else 0
        earlier_states, states = states, defaultdict(int)
        for state, mass in earlier_states.items():
            leader = t - 1 if t <= arms else 0
            for arm in range(1, arms if t > arms else 0):
                if beats(state[arm], state[leader], t if rule.is_ucb1 else 0):
                    leader = arm
            choices = [(leader, mass)]
            if t > arms and rule.eps:
                choices = [(arm, mass * exploring / arms) for arm in range(arms)]
                choices.append((leader, mass * (1 - exploring)))
            for arm, chance in choices:
                pulls[arm] += chance
                count, total = state[arm]
                for x, p in masses[arm].items():
                    states[*state[:arm], (count + 1, total + x), *state[arm + 1 :]] += chance * p
    return pulls
