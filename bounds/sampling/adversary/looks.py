"""The settings that a search has measured, and the account that it gives of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import inf, isfinite
from operator import attrgetter

from bounds.algebra.space import Genes
from bounds.numerics.rigorous import approximate, ball
from bounds.results import Trial
from bounds.sampling.adversary.meter import Meter
from bounds.sampling.adversary.readings import Comparison, Reading
from bounds.sampling.adversary.settings import Setting
from bounds.terms.errors import Undecided

MOST_TRIALS = 200


@dataclass(frozen=True)
class Look:
    """A setting as it was last measured."""

    meter: Meter
    reading: Reading
    genes: Genes | None
    pursued: bool = False

    @property
    def is_suspect(self) -> bool:
        return self.reading.broken and bool(self.meter.estimates)

    @property
    def score(self) -> float:
        return self.reading.score

    @property
    def setting(self) -> Setting:
        return self.meter.setting

    @property
    def size(self) -> float:
        return self.reading.comparison.size if self.reading.comparison else 0.0

    @property
    def ratio(self) -> float:
        """The tightness at the point estimates."""
        return self.reading.comparison.tightness if self.reading.comparison else 0.0

    @property
    def is_informative(self) -> bool:
        return self.reading.comparison is not None and not self.reading.comparison.is_trivial

    @cached_property
    def trial(self) -> Trial | None:
        if (compared := self.reading.comparison) is None:
            return None
        estimate = self.meter.interval(compared, compared.bounded)
        bound = float(ball(compared.sides[1 - compared.bounded]))
        return Trial(self.setting.values, bound, estimate, self._tightness(compared))

    def _tightness(self, compared: Comparison) -> float:
        """A simulated side counts at the end of its interval that flatters the claim."""
        if not self.meter.estimates:
            return compared.tightness
        if compared.link.head in ("=", "!="):
            return compared.tightness if self.reading.refutes else 1.0
        left, right = (self.meter.interval(compared, side) for side in range(2))
        ends = (left.low, right.high) if compared.link.head[0] == "<" else (left.high, right.low)
        if not all(map(isfinite, ends)):
            return 0.0
        return Comparison(compared.link, Fraction(ends[0]), Fraction(ends[1]), None).tightness


def trials(tested: Sequence[Look], simulated: Mapping[Setting, Look]) -> tuple[Trial, ...]:
    """Those simulated, the tightest others and some of the rest. Trivial ones are a last resort."""
    drawn, others = [], []
    for look in [look for look in tested if look.is_informative] or tested:
        again = simulated[look.setting].trial if look.setting in simulated else None
        if again and look.trial and not look.meter.estimates:  # The exact value knows better.
            again = replace(again, tightness=look.trial.tightness)
        if again:
            drawn.append(again)
        elif look.trial:
            others.append(look.trial)
    others.sort(key=attrgetter("tightness"), reverse=True)
    half = MOST_TRIALS // 2
    return (*drawn, *others[:half], *others[half :: len(others) // half + 1])


def span_of(name: str, tested: Sequence[Look]) -> tuple[float, float]:
    """The least and the largest value that a parameter took."""
    floats = []
    for term in {look.setting.point[name] for look in tested}:
        with suppress(Undecided):
            floats.append(approximate(term))
    return min(floats, default=-inf), max(floats, default=inf)
