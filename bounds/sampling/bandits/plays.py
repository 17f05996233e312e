"""A closed `regret(...)` or `pulls(...)` term, checked and taken apart."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, cmp_to_key, lru_cache

from bounds.language.domains import conditions, in_unit_interval
from bounds.numerics.constants import compare, floor, fold, minus
from bounds.numerics.rigorous import approximate, holds
from bounds.sampling.laws.custom import frozen
from bounds.sampling.laws.standard import Standard, standard
from bounds.terms import ONE, ZERO, Apply, Number, Term, as_term, call, heads
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary.laws import LAWS, Law, items
from bounds.vocabulary.policies import POLICIES, Policy, Rule, rule_of

MOST_ATOMS = 256  # The values of a law that are worth listing.
SCIPY_ACCURACY = 1e-8  # Of the mean of a user's law, which may come from a quadrature.


@dataclass(frozen=True)
class Play:
    """The sum over the arms of their score times their expected pulls. A worker needs no more."""

    policy: Apply
    record: Policy
    rule: Rule | None
    arms: tuple[Standard, ...]
    horizon: int
    turns: int  # It opens with so many pulls of each arm in turn.
    scores: tuple[Term, ...]
    gaps: tuple[Term, ...]  # All 0 if some arm has no mean.
    score_error: float  # The mean of a user's law is only a float.

    @property
    def is_exact(self) -> bool:
        return not self.score_error

    @property
    def opening(self) -> int:
        """The rounds in which the arms take turns."""
        arms = len(self.arms)
        return self.horizon if arms == 1 else min(self.turns * arms, self.horizon)

    @cached_property
    def constants(self) -> tuple[float, ...]:
        exact = self.record.constants(*self.policy.args)
        return tuple(approximate(x) if isinstance(x, Term) else float(x) for x in exact)

    @cached_property
    def weight(self) -> float:
        """The weight in the index of the last round, or 0 if the rule is not known."""
        return abs(approximate(self.rule.weight_at(self.horizon))) if self.rule else 0.0

    @cached_property
    def float_scores(self) -> list[float]:
        return list(map(approximate, self.scores))

    @cached_property
    def float_gaps(self) -> list[float]:
        return list(map(approximate, self.gaps))


def play_of(term: Apply) -> Play:
    return _play_of(term, *(POLICIES.get(head) or LAWS.get(head) for head in sorted(heads(term))))


@lru_cache(256)
def _play_of(term: Apply, *_records: Policy | Law | None) -> Play:
    """The records are part of the key, since a user may register a name again."""
    if term.names:
        raise BoundsError(f"{term} needs a value for {', '.join(sorted(term.names))}")
    policy, listed, horizon, *chosen = term.args
    laws = [law for law in items(listed) if isinstance(law, Apply)]
    if not (isinstance(policy, Apply) and laws):
        raise BoundsError(f"{term} needs a policy and at least one arm")
    _check_defined(term)
    record, arms = POLICIES[policy.head], tuple(map(standard, laws))
    for law in laws if record.unit_rewards else ():
        if not _lies_in_unit_interval(law):
            raise Undefined(f"{policy.head} needs rewards in [0, 1], and those of {law} are not")
    means = [mean for law in laws if (mean := _mean(law)) is not None]
    gaps = (ZERO,) * len(laws)
    if len(means) == len(laws):
        best = max(means, key=cmp_to_key(compare))
        gaps = tuple(minus(best, mean) if compare(best, mean) else ZERO for mean in means)
    elif not chosen:
        lacking = next(law for law in laws if _mean(law) is None)
        raise Undefined(f"the regret is undefined: {lacking} has no mean")
    scores, error = gaps, 0.0
    if chosen:
        scores = tuple(ONE if arm + 1 == floor(chosen[0]) else ZERO for arm in range(len(laws)))
    elif not all(LAWS[law.head].mean for law in laws):
        error = SCIPY_ACCURACY * max(1e-100, *(abs(approximate(mean)) for mean in means))
    if record.rounds_rewards and all(LAWS[law.head].mean for law in laws):
        arms = tuple(standard(call("Bernoulli", mean)) for mean in means)
    turns = floor(record.turns(horizon, *policy.args)) if record.turns else 0
    return Play(policy, record, rule_of(policy), arms, floor(horizon), turns, scores, gaps, error)


def turn_counts(rounds: int, arms: int) -> list[int]:
    """The pulls of each arm when they take turns."""
    return [(rounds + arms - 1 - arm) // arms for arm in range(arms)]


def _check_defined(term: Apply) -> None:
    """All but the laws, which `standard` checks."""
    policy, listed, *counts = term.args
    stand_ins = Apply("list", [ZERO] * len(items(listed)))
    for given, needed, _ in conditions(term.rebuilt((policy, stand_ins, *counts))):
        if not needed.names and all(map(holds, given)) and not holds(needed):
            raise Undefined(f"{term} is undefined: it needs {needed}")


def _lies_in_unit_interval(law: Apply) -> bool:
    if (distribution := frozen(law)) is None:
        return holds(in_unit_interval(law))
    low, high = distribution.support()
    return bool(low >= 0 and high <= 1)


def _mean(law: Apply) -> Term | None:
    facts = LAWS[law.head]
    if facts.mean is None:
        distribution = frozen(law)
        if distribution is None:
            raise Undecided(f"the mean of {law} is not known")
        mean = float(distribution.mean())
        return Number(Fraction(mean)) if math.isfinite(mean) else None
    if facts.moments_below and compare(as_term(facts.moments_below(*law.args)), ONE) <= 0:
        return None
    return fold(as_term(facts.mean(*law.args)))
