"""The probability with which a policy pulls each arm, in rationals or Arb's balls."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from flint import acb, arb, ctx, fmpq, fmpq_poly

from bounds.numerics.constants import Real, real, sign
from bounds.numerics.rigorous import holds
from bounds.sampling.bandits.plays import Play
from bounds.terms import ZERO, Number, Term, call
from bounds.terms.errors import Undecided
from bounds.vocabulary.policies import Rule, Selection
from bounds.vocabulary.policies.divergence import solve_index

# The probability of each reward, in a unit that makes it an integer.
Masses: TypeAlias = dict[int, Real]
Record: TypeAlias = tuple[int, int]  # An arm's pulls and total reward.
State: TypeAlias = tuple[Record, ...]

INTEGRAL_STEPS = 500  # For each pair of arms.


class ExactSelection(ABC):
    """Unless it says otherwise, it remembers each arm's record. An object serves one precision."""

    cost = 0.5  # The steps for each arm in each state.

    def __init__(self, play: Play, unit: int) -> None:
        self.play, self.unit, self.arms = play, unit, len(play.arms)

    def steps(self, masses: list[Masses]) -> float:
        atoms = sum(map(len, masses))
        return math.comb(self.play.horizon - 1 + atoms, atoms) * self.arms * self.cost

    def start(self) -> State:
        return ((0, 0),) * self.arms

    def after(self, state: State, arm: int, reward: int) -> State:
        pulls, total = state[arm]
        return (*state[:arm], (pulls + 1, total + reward), *state[arm + 1 :])

    @abstractmethod
    def choices(self, state: State, t: int) -> Mapping[int, Real]:
        """For a round past the opening."""


class ByIndex(ExactSelection):
    """The first arm with the largest index, which grows with the total at given pulls."""

    def __init__(self, play: Play, unit: int) -> None:
        super().__init__(play, unit)
        self.index, self.beats = cache(self._index), cache(self._beats)

    def steps(self, masses: list[Masses]) -> float:
        is_certain = sum(map(len, masses)) == self.arms
        return self.play.horizon * self.arms * self.cost if is_certain else super().steps(masses)

    def choices(self, state: State, t: int) -> Mapping[int, Real]:
        leader = 0
        for arm in range(1, self.arms):
            leader = arm if self.beats(state[arm], state[leader], t) else leader
        return {leader: 1}

    def _beats(self, record: Record, earlier: Record, t: int) -> bool:
        if record[0] == earlier[0]:
            return record[1] > earlier[1]
        own, other = self.index(record, t), self.index(earlier, t)
        if own > other or own < other:
            return bool(own > other)
        return self._narrowly_beats(record, earlier, t)

    @abstractmethod
    def _index(self, record: Record, t: int) -> Real: ...

    @abstractmethod
    def _narrowly_beats(self, record: Record, earlier: Record, t: int) -> bool: ...


class ByWidth(ByIndex):
    """The index is mean + sqrt(weight/pulls)."""

    def __init__(self, play: Play, unit: int) -> None:
        super().__init__(play, unit)
        self.weight_value = cache(lambda weight: abs(arb(real(weight))))

    @abstractmethod
    def weight(self, pulls: int, t: int) -> Term: ...

    def _index(self, record: Record, t: int) -> Real:
        pulls, total = record
        weight = self.weight_value(self.weight(pulls, t))
        return fmpq(total, pulls * self.unit) + (weight / pulls).sqrt()

    def _narrowly_beats(self, record: Record, earlier: Record, t: int) -> bool:
        def index(pulls: int, total: int) -> Term:
            mean, weight = Number(Fraction(total, self.unit * pulls)), self.weight(pulls, t)
            return mean if weight == ZERO else mean + call("sqrt", weight / pulls)

        return holds(index(*record) > index(*earlier))


class ByRule(ByWidth):
    def __init__(self, play: Play, unit: int, rule: Rule) -> None:
        super().__init__(play, unit)
        self.rule, self.explores = rule, sign(rule.eps)
        self.weight_at = cache(rule.weight_at)
        self.exploration = cache(lambda t: real(rule.exploration(t)))

    def steps(self, masses: list[Masses]) -> float:
        return ExactSelection.steps(self, masses) if self.explores else super().steps(masses)

    def weight(self, pulls: int, t: int) -> Term:
        return self.weight_at(t)

    def choices(self, state: State, t: int) -> Mapping[int, Real]:
        greedy = super().choices(state, t if self.rule.anytime else 0)
        if not self.explores:
            return greedy
        rate = self.exploration(t)
        return {arm: rate / self.arms + (1 - rate) * (arm in greedy) for arm in range(self.arms)}


class ByShrinkingWidth(ByWidth):
    def weight(self, pulls: int, t: int) -> Term:
        share = Fraction(self.play.horizon, self.arms * pulls)
        return int(self.play.constants[0]) * call("log", Number(share)) if share > 1 else ZERO

    def choices(self, state: State, t: int) -> Mapping[int, Real]:
        return super().choices(state, 0)


class ByDivergence(ByIndex):
    def _index(self, record: Record, t: int) -> Real:
        """As -log(1 - q). Floats find it, and balls confirm that it lies in a bracket."""
        (pulls, total), level = record, arb(t).log()
        mean = fmpq(total, pulls * self.unit)
        if mean == 1:
            return arb.pos_inf()

        def excess(index: Real) -> Real:
            heads = mean * (mean / -(-index).expm1()).log() if mean else 0
            return pulls * (heads + (1 - mean) * (arb(1 - mean).log() + index)) - level

        guess = arb(solve_index(float(mean), float(level) / pulls)[0])
        low, high = guess * (1 - fmpq(1, 10**9)), guess * (1 + fmpq(1, 10**9))
        if not excess(low) < 0 < excess(high):
            raise Undecided("an index could not be enclosed")
        return low.union(high)

    def _narrowly_beats(self, record: Record, earlier: Record, t: int) -> bool:
        if earlier[1] != earlier[0] * self.unit:
            raise Undecided("two indices are too close to call")
        return False


class ByBetaDraws(ExactSelection):
    """On coins. With integer parameters, each density is a polynomial."""

    cost = 4

    def choices(self, state: State, t: int) -> Mapping[int, Real]:
        laws = [_beta_polynomials(*record) for record in state]
        return {
            arm: math.prod(
                (cdf for _, cdf in laws[:arm] + laws[arm + 1 :]), start=density
            ).integral()(1)
            for arm, (density, _) in enumerate(laws)
        }


@cache
def _beta_polynomials(pulls: int, successes: int) -> tuple[fmpq_poly, fmpq_poly]:
    x, scale = fmpq_poly([0, 1]), (pulls + 1) * math.comb(pulls, successes)
    density = scale * x**successes * (1 - x) ** (pulls - successes)
    return density, density.integral()


class ByNormalDraws(ExactSelection):
    def steps(self, masses: list[Masses]) -> float:
        return super().steps(masses) * (10 if self.arms == 2 else 2 * self.arms * INTEGRAL_STEPS)

    def choices(self, state: State, t: int) -> Mapping[int, Real]:
        laws = [(arb(fmpq(total, pulls * self.unit)), arb(pulls).rsqrt()) for pulls, total in state]
        probabilities = largest_normal(laws, self.arms**2 * INTEGRAL_STEPS * 64)
        if probabilities is None:
            raise Undecided("an integral is not narrow enough")
        return dict(enumerate(probabilities))


class ByExponentialWeights(ExactSelection):
    """It remembers each loss in order, as its arm and its size."""

    cost = 3

    def __init__(self, play: Play, unit: int) -> None:
        super().__init__(play, unit)
        self.rate = arb(real(play.policy.args[0]))
        self.standing = cache(self._standing)

    def steps(self, masses: list[Masses]) -> float:
        losses = sum(reward != self.unit for law in masses for reward in law)
        return max(losses, 2.0) ** min(self.play.horizon, 40) * self.arms * self.cost

    def start(self) -> State:
        return ()

    def after(self, state: State, arm: int, reward: int) -> State:
        return state if reward == self.unit else (*state, (arm, self.unit - reward))

    def choices(self, state: State, t: int) -> Mapping[int, Real]:
        return self.standing(state)

    def _standing(self, losses: State) -> dict[int, Real]:
        if not losses:
            return dict.fromkeys(range(self.arms), arb(1) / self.arms)
        before, (arm, loss) = self.standing(losses[:-1]), losses[-1]
        decay = _share((-self.rate * loss / (self.unit * before[arm])).exp())
        weights = before | {arm: before[arm] * decay}
        return {each: _share(weight / sum(weights.values())) for each, weight in weights.items()}


def _share(x: Real) -> Real:
    """For a number in [0, 1]. Balls blow up after a pull that had next to no probability."""
    return x if x.rad() < 1 else arb(0).union(1)


_SELECTIONS: dict[Selection, type[ExactSelection]] = {
    Selection.SHRINKING_WIDTH: ByShrinkingWidth,
    Selection.DIVERGENCE: ByDivergence,
    Selection.BETA_DRAWS: ByBetaDraws,
    Selection.NORMAL_DRAWS: ByNormalDraws,
    Selection.EXPONENTIAL_WEIGHTS: ByExponentialWeights,
}


def selection_of(play: Play, unit: int) -> ExactSelection | None:
    if play.rule:
        return ByRule(play, unit, play.rule)
    return _SELECTIONS[play.record.selection](play, unit) if play.record.selection else None


def normal_cdf(x: Real) -> Real:
    return (-x / arb(2).sqrt()).erfc() / 2


def largest_normal(normals: list[tuple[Real, Real]], steps: int) -> list[Real] | None:
    """The probability that each of these means and deviations gives the largest draw."""
    if len(normals) == 2:
        (mean, sigma), (other_mean, other_sigma) = normals
        lead = (mean - other_mean) / (sigma**2 + other_sigma**2).sqrt()
        return [normal_cdf(lead), normal_cdf(-lead)]
    if len(normals) ** 2 * INTEGRAL_STEPS * (ctx.prec / 64) ** 2 > steps:
        return None
    reach = math.isqrt(3 * ctx.prec // 2) + 1
    tails = arb(0).union(2 * normal_cdf(arb(-reach)))

    def probability(arm: int) -> Real:
        mean, sigma = normals[arm]
        lines = [((mean - m) / s, sigma / s) for m, s in normals[:arm] + normals[arm + 1 :]]

        def density(z: Real, _analytic: bool) -> Real:  # It is entire.
            return math.prod((normal_cdf(a + b * z) for a, b in lines), start=(-z * z / 2).exp())

        area = acb.integral(density, -reach, reach, eval_limit=steps // len(normals) ** 2 * 4)
        return area.real / (2 * arb.pi()).sqrt() + tails

    probabilities = [probability(arm) for arm in range(len(normals))]
    return probabilities if all(each.rad() < 1e-9 for each in probabilities) else None
