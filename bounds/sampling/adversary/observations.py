"""The settings that a search has measured, and the account that it gives of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import inf, isfinite
from operator import attrgetter

from bounds.algebra.refutation.space import Genes
from bounds.numerics.rigorous import approximate, ball
from bounds.results import Trial
from bounds.sampling.adversary.assessments import Assessment, Comparison
from bounds.sampling.adversary.measurement import Measurement
from bounds.sampling.adversary.settings import Setting
from bounds.terms.errors import Undecided

MOST_TRIALS = 200


@dataclass(frozen=True)
class Observation:
    """A setting as it was last measured."""

    measurement: Measurement
    assessment: Assessment
    genes: Genes | None
    pursued: bool = False

    @property
    def is_suspect(self) -> bool:
        return self.assessment.broken and bool(self.measurement.estimates)

    @property
    def score(self) -> float:
        return self.assessment.score

    @property
    def setting(self) -> Setting:
        return self.measurement.setting

    @property
    def size(self) -> float:
        return self.assessment.comparison.size if self.assessment.comparison else 0.0

    @property
    def ratio(self) -> float:
        """The tightness at the point estimates."""
        return self.assessment.comparison.tightness if self.assessment.comparison else 0.0

    @property
    def is_informative(self) -> bool:
        return self.assessment.comparison is not None and not self.assessment.comparison.is_trivial

    @cached_property
    def trial(self) -> Trial | None:
        if (compared := self.assessment.comparison) is None:
            return None
        estimate = self.measurement.interval(compared, compared.bounded)
        bound = float(ball(compared.sides[1 - compared.bounded]))
        return Trial(self.setting.values, bound, estimate, self._tightness(compared), compared.link)

    def _tightness(self, compared: Comparison) -> float:
        """A simulated side counts at the end of its interval that flatters the claim."""
        if not self.measurement.estimates:
            return compared.tightness
        if compared.link.head in ("=", "!="):
            return compared.tightness if self.assessment.refutes else 1.0
        left, right = (self.measurement.interval(compared, side) for side in range(2))
        ends = (left.low, right.high) if compared.link.head[0] == "<" else (left.high, right.low)
        if not all(map(isfinite, ends)):
            return 0.0
        return Comparison(compared.link, Fraction(ends[0]), Fraction(ends[1]), None).tightness


def trials(
    tested: Sequence[Observation], simulated: Mapping[Setting, Observation]
) -> tuple[Trial, ...]:
    """Those simulated, the tightest others and some of the rest. Trivial ones are a last resort."""
    drawn, others = [], []
    for seen in [seen for seen in tested if seen.is_informative] or tested:
        again = simulated[seen.setting].trial if seen.setting in simulated else None
        if again and seen.trial and not seen.measurement.estimates:  # The exact value knows better.
            again = replace(again, tightness=seen.trial.tightness)
        if again:
            drawn.append(again)
        elif seen.trial:
            others.append(seen.trial)
    others.sort(key=attrgetter("tightness"), reverse=True)
    half = MOST_TRIALS // 2
    return (*drawn, *others[:half], *others[half :: len(others) // half + 1])


def range_tried(name: str, tested: Sequence[Observation]) -> tuple[float, float]:
    """The least and the largest value that a parameter took."""
    floats = []
    for term in {seen.setting.point[name] for seen in tested}:
        with suppress(Undecided):
            floats.append(approximate(term))
    return min(floats, default=-inf), max(floats, default=inf)
