"""Turns a suspect setting into a confirmed counterexample, in the simplest values that will do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bounds.algebra.refutation.points import meets
from bounds.numerics.rigorous import ball, decimal
from bounds.results import Counterexample, Verdict
from bounds.sampling.adversary.assessments import Assessment
from bounds.sampling.adversary.measurement import GLANCE, NO_SAMPLES, Effort, Measurement
from bounds.sampling.adversary.membership import belongs
from bounds.sampling.adversary.settings import Setting, closed
from bounds.sampling.adversary.shrinking import shrunk
from bounds.terms.errors import Undecided, Undefined

TESTS = 100  # On fresh samples, for one claim.
TEST_ERROR = 5e-12  # Of each. All of them together err with probability under 1e-9.
TEST_EFFORTS = (NO_SAMPLES, Effort(0.02, 10**4), Effort(0.15, 10**5), Effort(0.8, 2 * 10**6))
CLEAR_MARGIN = 1e-3  # Shrinking keeps a violation plain to see.


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    counterexample: Counterexample
    reason: str = ""


def is_admitted(setting: Setting) -> bool:
    """Whether it is certain that the values meet the plain givens and each law is of its class."""
    space, point = setting.space, dict(setting.point)
    members = (belongs(law, closed(space.classes[x], point)) for x, law in setting.laws.items())
    return meets(space.plain, point) and all(members)


class Confirmer:
    """Confirms suspects, and keeps the account of the error that its tests may make."""

    def __init__(self, seeds: Iterator[int]) -> None:
        self.seeds, self.tests, self.samples = seeds, 0, 0
        self.undefined: Finding | None = None  # Shrinking may stumble on it.

    def confirm(self, suspect: Setting, efforts: Sequence[Effort] = TEST_EFFORTS) -> Finding | None:
        """A counterexample at the suspect or at a simpler setting, if the suspect is one."""
        for effort in efforts:
            measurement, assessment = self._test(suspect, effort)
            if assessment and (assessment.certain or not assessment.broken):
                break
        if not (assessment and assessment.refutes and is_admitted(suspect)):
            return None
        # An eighth of the samples at the usual error foretell how a test will end.
        screen = effort.times(1 / 8)
        simple = shrunk(
            suspect, partial(self._seems_to_refute, screen, min(assessment.score, CLEAR_MARGIN))
        )
        if simple is not suspect:
            second, retest = self._test(simple, effort)
            if retest and retest.refutes and is_admitted(simple):
                measurement, assessment = second, retest
        return self.undefined or Finding(Verdict.REFUTED, _described(measurement, assessment))

    def _seems_to_refute(self, effort: Effort, margin: float, setting: Setting) -> bool:
        _, assessment = self._assess(setting, effort)
        return assessment is not None and assessment.refutes and assessment.score >= margin

    def _test(self, setting: Setting, effort: Effort) -> tuple[Measurement, Assessment | None]:
        allowed = replace(effort, error=TEST_ERROR) if self.tests < TESTS else NO_SAMPLES
        measurement, assessment = self._assess(setting, allowed)
        self.tests += bool(measurement.samples)
        return measurement, assessment

    def _assess(self, setting: Setting, effort: Effort) -> tuple[Measurement, Assessment | None]:
        measurement, assessment = Measurement(setting, replace(effort, seed=next(self.seeds))), None
        try:
            with suppress(Undecided):
                assessment = measurement.assess()
        except Undefined as error:
            self.undefined = self.undefined or undefined_at(setting, error)
        self.samples += measurement.samples
        return measurement, assessment


def _described(measurement: Measurement, assessment: Assessment) -> Counterexample:
    method, texts = "exact or ball arithmetic", ["", ""]
    if measurement.samples:
        method = f"a test on {measurement.samples:,} fresh samples"
        method += ", which errs with probability under 1e-9"
    if compared := assessment.comparison:
        for digits in (6, 12, 24, 60):
            if texts[0] == texts[1]:
                texts = [decimal(side, digits) for side in compared.sides]
        for index in range(2):
            if measurement.is_estimated(compared.link.args[index]):
                found = measurement.interval(compared, index)
                between = f"between {found.low:.6g} and {found.high:.6g}"
                texts[index] = f"{found.value:.6g} ({between})" if found.samples else between
    left = float(ball(compared.sides[0])) if compared else None
    link = measurement.setting.space.as_written(assessment.link)
    return Counterexample(measurement.setting.values, link, texts[0], texts[1], method, left)


def undefined_at(setting: Setting, error: Undefined) -> Finding | None:
    """`error` was raised at `setting`. This names the simplest setting found that raises one."""
    reasons = {setting: str(error)}

    def is_undefined(other: Setting) -> bool:
        try:
            with suppress(Undecided):
                Measurement(other, GLANCE).assess()
        except Undefined as again:
            reasons[other] = str(again)
        return other in reasons

    for chosen in (shrunk(setting, is_undefined), setting):
        if is_admitted(chosen):
            where = f" at {chosen}" if chosen.values else ""
            return Finding(Verdict.INVALID, Counterexample(chosen.values), reasons[chosen] + where)
    return None
