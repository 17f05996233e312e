"""Hunts for the worst setting of a claim, and keeps count of what it tried."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from math import asinh, inf, isfinite, log, log1p, sqrt
from operator import attrgetter
from time import process_time

import numpy as np

from bounds.algebra.refutation.space import DIGITS, LEVEL, ON_EDGE, Genes
from bounds.results import Evidence
from bounds.sampling.adversary.confirmation import Confirmer, Finding, undefined_at
from bounds.sampling.adversary.measurement import GLANCE, Effort, Measurement
from bounds.sampling.adversary.observations import Observation, range_tried, trials
from bounds.sampling.adversary.settings import SearchSpace, Setting
from bounds.terms.errors import Undecided, Undefined

CLOSER = (16, 100, 500)  # A suspect gets so many times the samples of a glance.
GLARING = 3  # So far past its bound, an estimate is held back only by the rarity of its bad runs.
LAST_RESORT = Effort(seconds=2.0, samples=4 * 10**6)
DULL_SIZE = 30  # A bound with a larger log or logit makes a dull simulation.


class Adversary:
    """Breeds from the tightest setting of each niche: its families of laws and its magnitudes.

    One best setting would not do. Many bounds are attained somewhere trivial, and break elsewhere.
    """

    def __init__(self, space: SearchSpace, seed: int) -> None:
        self.space, self.seed = space, seed
        self.rng = np.random.default_rng(seed)
        self.seeds = count(int(self.rng.integers(2**40)))
        self.confirmer = Confirmer(self.seeds)
        self.observations: dict[Setting, Observation | None] = {}
        self.elites: dict[tuple[object, ...], Observation] = {}
        self.simulated: dict[Setting, Observation] = {}
        self.deadline = inf  # In CPU time.
        self.glance = GLANCE  # The effort that a new setting gets.
        self.finding: Finding | None = None
        self.samples = 0
        self.obstacle = ""  # Why the last setting that could not be measured could not.

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        self.deadline = process_time() + seconds
        yield
        self.deadline = inf

    @property
    def is_over(self) -> bool:
        return self.finding is not None or process_time() > self.deadline

    def visit(self, setting: Setting | None, genes: Genes | None = None) -> Observation | None:
        if setting is None or self.finding:
            return None
        if setting not in self.observations:
            self._keep(setting, self.measure(setting, self.glance, genes))
        return self.observations[setting]

    def visit_all(self, genes: Genes) -> None:
        for row, setting in enumerate(self.space.settings(genes)):
            if self.is_over:
                break
            self.visit(setting, genes[:, :, row])

    def measure(
        self, setting: Setting, effort: Effort, genes: Genes | None = None
    ) -> Observation | None:
        """Also tries to confirm the setting if it seems certainly to break the claim."""
        measurement = Measurement(setting, replace(effort, seed=next(self.seeds)))
        try:
            assessment = measurement.assess()
            if assessment and assessment.refutes:
                self.finding = self.confirmer.confirm(setting)
        except Undecided as error:
            self.obstacle = str(error)
            return None
        except Undefined as error:
            self.finding = undefined_at(setting, error)
            return None
        finally:
            self.samples += measurement.samples
        return None if assessment is None else Observation(measurement, assessment, genes)

    def _keep(self, setting: Setting, seen: Observation | None) -> None:
        self.observations[setting] = seen
        if seen and seen.genes is not None:
            size = seen.size
            niche = (
                setting.families[:2],
                round(log(setting.longest_count) / 3),
                round(asinh(size)) if isfinite(size) else str(size),
            )
            held = self.elites.get(niche)
            if held is None or held.score <= seen.score or held.setting == setting:
                self.elites[niche] = seen

    def explore(self, rows: int, spread: float) -> None:
        self.visit_all(self.space.draw(rows, self.rng, spread))

    def breed(self, rows: int) -> None:
        """Move each parent a little, and along the line to another elite, which follows valleys."""
        elites, rng = sorted(self.elites.values(), key=attrgetter("score"), reverse=True), self.rng
        if not elites:
            return
        ranks = (rng.random((2, rows)) ** [[2.5], [1]] * len(elites)).astype(int)
        genes, mates = (np.stack([elites[rank].genes for rank in own], axis=2) for own in ranks)
        shape, level = genes.shape[1:], genes[LEVEL]
        moved = rng.random(shape) < 0.6
        step = rng.normal(size=shape) * np.exp(rng.normal(-0.7, 1, rows)) * moved
        free = (abs(level) < ON_EDGE) & (abs(mates[LEVEL]) < ON_EDGE)
        line = np.where(free, mates[LEVEL] - level, 0) * rng.normal(0, 0.5, rows)
        genes[LEVEL] += np.where(abs(level) < ON_EDGE, step + line * (rng.random(rows) < 0.3), 0)
        axes = len(self.space.parameters.axes)
        genes[DIGITS, :axes][moved[:axes]] = 4
        others = self.space.draw(rows, rng, spread=2)
        swapped = rng.random(genes.shape) < 0.05
        swapped[:, axes:] |= rng.random(genes[:, axes:].shape) < 0.1
        self.visit_all(np.where(swapped, others, genes))

    def pursue(self) -> None:
        """Give the likeliest new suspect ever more samples, until it is cleared or confirmed."""
        suspects = [seen for seen in self.elites.values() if seen.is_suspect and not seen.pursued]
        if not suspects or self.is_over:
            return
        seen = max(suspects, key=lambda one: log1p(one.ratio) * sqrt(one.measurement.samples))
        for factor in CLOSER:
            if seen.is_suspect and not self.finding:
                seen = self.measure(seen.setting, GLANCE.times(factor), seen.genes) or seen
        self._keep(seen.setting, replace(seen, pursued=True))
        if seen.is_suspect and seen.ratio > GLARING and not self.finding:
            self.finding = self.confirmer.confirm(seen.setting, [LAST_RESORT])

    def simulate(self, settings: int, effort: Effort) -> None:
        """Really draw at the tightest settings, of as many different families of laws as may be."""
        fresh = [seen for seen in self.tested if seen.setting not in self.simulated]
        fresh = [seen for seen in fresh if seen.is_informative] or fresh
        fresh.sort(key=lambda seen: (abs(seen.size) < DULL_SIZE, seen.score))
        best = {seen.setting.families: seen for seen in fresh}
        chosen = [*sorted(best.values(), key=attrgetter("score"), reverse=True), *reversed(fresh)]
        for setting in list(dict.fromkeys(seen.setting for seen in chosen))[:settings]:
            if not self.finding and (seen := self.measure(setting, replace(effort, simulate=True))):
                self.simulated[setting] = seen

    @property
    def tested(self) -> list[Observation]:
        return [seen for seen in self.observations.values() if seen]

    def evidence(self) -> Evidence:
        tested = self.tested
        names = self.space.claim.parameters if tested else ()
        ranges = {name: range_tried(name, tested) for name in names}
        samples = self.samples + self.confirmer.samples
        return Evidence(len(tested), samples, self.seed, ranges, trials(tested, self.simulated))
