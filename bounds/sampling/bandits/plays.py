"""A closed `regret(...)` or `pulls(...)` term, checked and put into numbers."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key, lru_cache

from bounds.language.domains import conditions
from bounds.numerics.constants import ONE, ZERO, compare, floor, fold, minus
from bounds.numerics.rigorous import approximate, holds
from bounds.sampling.bandits.policies import INDICES, Index, Rule, rule_of
from bounds.sampling.laws.custom import frozen
from bounds.sampling.laws.standard import Standard, standard
from bounds.terms import Apply, Number, Term, as_term
from bounds.terms.errors import BoundsError, Undefined
from bounds.vocabulary.laws import LAWS, items


@dataclass(frozen=True)
class Quantity:
    """The sum over the arms of their score times their expected pulls."""

    policy: Apply
    arms: tuple[Standard, ...]
    horizon: int
    scores: tuple[Term, ...]
    gaps: tuple[Term, ...]  # All 0 if some arm has no mean.
    is_exact: bool  # The mean of a user's law is only a float.


@dataclass(frozen=True)
class Play:
    """A quantity in floats, with all that a worker needs to simulate it."""

    rule: Rule
    arms: tuple[Standard, ...]
    horizon: int
    scores: tuple[float, ...]
    gaps: tuple[float, ...]
    index: Index | None = None  # A user's policy.
    parameters: tuple[float, ...] = ()

    @property
    def opening(self) -> int:
        """The rounds in which the arms take turns."""
        arms = len(self.arms)
        return self.horizon if arms == 1 else int(min(self.rule.turns * arms, self.horizon))


def quantity_of(term: Apply) -> Quantity:
    if term.names:
        raise BoundsError(f"{term} needs a value for {', '.join(sorted(term.names))}")
    policy, listed, horizon, *chosen = term.args
    laws = [law for law in items(listed) if isinstance(law, Apply)]
    if not (isinstance(policy, Apply) and laws):
        raise BoundsError(f"{term} needs a policy and at least one arm")
    _check_defined(term)
    arms = tuple(map(standard, laws))
    means = [mean for law in laws if (mean := _mean(law)) is not None]
    gaps = (ZERO,) * len(laws)
    if len(means) == len(laws):
        best = max(means, key=cmp_to_key(compare))
        gaps = tuple(minus(best, mean) if compare(best, mean) else ZERO for mean in means)
    elif not chosen:
        lacking = next(law for law in laws if _mean(law) is None)
        raise Undefined(f"the regret is undefined: {lacking} has no mean")
    scores = gaps
    if chosen:
        scores = tuple(ONE if arm + 1 == floor(chosen[0]) else ZERO for arm in range(len(laws)))
    is_exact = bool(chosen) or all(LAWS[law.head].mean for law in laws)
    return Quantity(policy, arms, floor(horizon), scores, gaps, is_exact)


def play_of(term: Apply) -> Play:
    quantity = quantity_of(term)
    index = INDICES.get(quantity.policy.head)
    return Play(
        rule_of(quantity.policy),
        quantity.arms,
        quantity.horizon,
        tuple(map(approximate, quantity.scores)),
        tuple(map(approximate, quantity.gaps)),
        index,
        tuple(map(approximate, quantity.policy.args)) if index else (),
    )


def turn_counts(rounds: int, arms: int) -> list[int]:
    """The pulls of each arm when they take turns."""
    return [(rounds + arms - 1 - arm) // arms for arm in range(arms)]


@lru_cache(256)
def _check_defined(term: Apply) -> None:
    """All but the laws, which `standard` checks."""
    policy, listed, *counts = term.args
    stand_ins = Apply("list", [ZERO] * len(items(listed)))
    for given, needed, _ in conditions(term.rebuilt((policy, stand_ins, *counts))):
        if not needed.names and all(map(holds, given)) and not holds(needed):
            raise Undefined(f"{term} is undefined: it needs {needed}")


def _mean(law: Apply) -> Term | None:
    facts = LAWS[law.head]
    if facts.mean is None:
        mean = float(frozen(law).mean())
        return Number(Fraction(mean)) if math.isfinite(mean) else None
    if facts.moments_below and compare(as_term(facts.moments_below(*law.args)), ONE) <= 0:
        return None
    return fold(as_term(facts.mean(*law.args)))
