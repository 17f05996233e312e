"""Hunts for the worst setting of a claim, and keeps count of what it tried."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from math import asinh, inf, isfinite, log
from operator import attrgetter

import numpy as np

from bounds.algebra.space import DIGITS, LEVEL, ON_EDGE, Genes
from bounds.language.errors import Undecided, Undefined
from bounds.language.exact import approximate, ball
from bounds.language.terms import Apply, Term
from bounds.results import Evidence, Trial, Verdict
from bounds.sampling.adversary.meter import (
    GLANCE,
    Effort,
    Meter,
    Reading,
    bound_is_right,
    tightness,
)
from bounds.sampling.adversary.settings import Arena, Setting
from bounds.sampling.adversary.verdicts import Court, Finding, undefined_at

CLOSER, CLOSEST = 8, 3  # A suspect gets this many times the samples, at most this many times over.
MOST_TRIALS = 200


@dataclass(frozen=True)
class Look:
    """A setting as it was last measured."""

    meter: Meter
    reading: Reading
    genes: Genes | None
    depth: int = 0  # How many closer looks it has had.

    @property
    def score(self) -> float:
        return self.reading.score

    def trial(self) -> Trial:
        link, sides = self.reading.link, (self.reading.left, self.reading.right)
        assert isinstance(link, Apply)
        bounded = 0 if bound_is_right(link) else 1
        estimate = self.meter.interval(link.args[bounded], sides[bounded])
        bound = float(ball(sides[1 - bounded]))
        return Trial(self.meter.setting.values, bound, estimate, tightness(self.reading))


class Search:
    """Breeds from the tightest setting of each niche: its families of laws and its magnitudes.

    One best setting would not do. Many bounds are attained somewhere trivial, and break elsewhere.
    """

    def __init__(self, arena: Arena, seed: int) -> None:
        self.arena, self.seed = arena, seed
        self.rng = np.random.default_rng(seed)
        self.seeds = count(int(self.rng.integers(2**40)))
        self.court = Court(self.seeds)
        self.looks: dict[Setting, Look | None] = {}
        self.elites: dict[tuple[object, ...], Look] = {}
        self.simulated: list[Look] = []
        self.finding: Finding | None = None
        self.samples = 0
        self.obstacle = ""  # Why the last setting that could not be measured could not.

    def visit(self, setting: Setting | None, genes: Genes | None = None) -> Look | None:
        if setting is None or self.finding:
            return None
        if setting not in self.looks:
            self._keep(setting, self.measure(setting, GLANCE, genes))
        return self.looks[setting]

    def visit_all(self, genes: Genes) -> None:
        for row, setting in enumerate(self.arena.settings(genes)):
            self.visit(setting, genes[:, :, row])
            if self.finding:
                break

    def measure(self, setting: Setting, effort: Effort, genes: Genes | None = None) -> Look | None:
        """Also tries the setting in court if it seems certainly to break the claim."""
        meter = Meter(setting, replace(effort, seed=next(self.seeds)))
        try:
            reading = meter.read()
            if reading and reading.broken and reading.certain:
                if counterexample := self.court.convict(setting):
                    self.finding = Finding(Verdict.REFUTED, counterexample)
        except Undecided as error:
            self.obstacle = str(error)
            return None
        except Undefined as error:
            self.finding = undefined_at(setting, error)
            return None
        finally:
            self.samples += meter.samples
        return None if reading is None else Look(meter, reading, genes)

    def _keep(self, setting: Setting, look: Look | None) -> None:
        self.looks[setting] = look
        if look and look.genes is not None:
            size = look.reading.size
            niche = (
                setting.families[:2],
                round(log(setting.longest_count) / 2),
                0 if self.arena.has_plays else round(asinh(size)) if isfinite(size) else str(size),
            )
            held = self.elites.get(niche)
            if held is None or held.score <= look.score or held.meter.setting is setting:
                self.elites[niche] = look

    def explore(self, rows: int, spread: float) -> None:
        self.visit_all(self.arena.draw(rows, self.rng, spread))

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
        axes = len(self.arena.space.axes)
        genes[DIGITS, :axes][moved[:axes]] = 4
        others = self.arena.draw(rows, rng, spread=2)
        swapped = rng.random(genes.shape) < 0.05
        swapped[:, axes:] |= rng.random(genes[:, axes:].shape) < 0.1
        self.visit_all(np.where(swapped, others, genes))

    def pursue(self) -> None:
        """Give more samples to the most promising setting whose estimate breaks the claim."""
        suspects = [
            look
            for look in self.elites.values()
            if look.reading.broken and look.meter.estimates and look.depth < CLOSEST
        ]
        if suspects and not self.finding:
            look = max(suspects, key=lambda one: one.score / CLOSER**one.depth)
            factor, setting = CLOSER ** (look.depth + 1), look.meter.setting
            effort = Effort(GLANCE.seconds * factor, GLANCE.samples * factor)
            closer = self.measure(setting, effort, look.genes) or look
            self._keep(setting, replace(closer, depth=look.depth + 1))

    def simulate(self, settings: int, effort: Effort) -> None:
        """Really draw at the tightest settings, of as many different families of laws as may be."""
        done = {look.meter.setting for look in self.simulated}
        fresh = [look for look in self.measured if look.meter.setting not in done]
        fresh.sort(key=lambda look: (abs(look.reading.size) < 30, look.score))
        best = {look.meter.setting.families: look for look in fresh}
        chosen = [*sorted(best.values(), key=attrgetter("score"), reverse=True), *reversed(fresh)]
        for setting in list(dict.fromkeys(look.meter.setting for look in chosen))[:settings]:
            if not self.finding and (look := self.measure(setting, replace(effort, simulate=True))):
                self.simulated.append(look)

    @property
    def measured(self) -> list[Look]:
        return [look for look in self.looks.values() if look and look.reading.is_measured]

    @property
    def examples(self) -> int:
        return sum(look is not None for look in self.looks.values())

    def evidence(self) -> Evidence:
        redone = {look.meter.setting for look in self.simulated if look.reading.is_measured}
        looks = [x for x in self.measured if not (x.meter.estimates and x.meter.setting in redone)]
        looks.sort(key=lambda look: tightness(look.reading), reverse=True)
        half = MOST_TRIALS // 2
        kept = looks[:half] + looks[half :: len(looks) // half + 1]
        kept = [look for look in self.simulated if look.reading.is_measured] + kept
        tried = [setting for setting, look in self.looks.items() if look]
        ranges = {x: _range(one.point[x] for one in tried) for x in self.arena.claim.parameters}
        return Evidence(
            examples=len(tried),
            samples=self.samples + self.court.samples,
            seed=self.seed,
            ranges=ranges if tried else {},
            trials=tuple(look.trial() for look in kept),
        )


def _range(values: Iterable[Term]) -> tuple[float, float]:
    floats = []
    for term in set(values):
        with suppress(Undecided):
            floats.append(approximate(term))
    return min(floats, default=-inf), max(floats, default=inf)
