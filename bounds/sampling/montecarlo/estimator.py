"""Simulates one `P`, `E` or `Var` with a fixed number of draws."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import exp, inf, isfinite, log, nextafter
from sys import float_info

import numpy as np
from flint import arb
from numpy.random import Generator, SeedSequence, default_rng

from bounds.numerics.floats import Array, array
from bounds.numerics.intervals import enclosure
from bounds.results import Estimate, Options
from bounds.sampling.exact.events import normal
from bounds.sampling.exact.linear import tidy
from bounds.sampling.exact.model import BlockModel
from bounds.sampling.exact.moments import closed_form
from bounds.sampling.exact.norms import moment_bound
from bounds.sampling.exact.values import RandomQuantity
from bounds.sampling.montecarlo import confidence as intervals
from bounds.sampling.montecarlo.chunks import gather
from bounds.sampling.montecarlo.confidence import Summary
from bounds.sampling.montecarlo.draws import Draws, check_defined, cost, draw, gauge, hits, rounded
from bounds.sampling.montecarlo.tilting import Region, cover, jumps_apart, log_bound, weights
from bounds.terms import FALSE, TRUE, Symbol, Term, substitute
from bounds.terms.errors import Undecided, Undefined

RARE = log(0.2)  # An event whose bound is smaller is sampled by importance.
UNDERFLOW = -750.0  # The log of a number below every positive float.
CHUNK_DRAWS, CHUNK_SAMPLES = 2**21, 2**16
COSTLIEST_SAMPLE = 2**24  # In raw draws.


@dataclass(frozen=True)
class Experiment:
    """A random number whose mean is the quantity."""

    term: Term
    model: BlockModel
    doubted: Term | None  # The body, if it was not shown to be defined almost surely.

    @property
    def cost(self) -> int:
        """The work of one sample, in raw draws."""
        return cost(self.model)

    def run(self, samples: int, error: float, options: Options, stream: int) -> Estimate:
        draws = self.cost
        if draws > COSTLIEST_SAMPLE:
            raise Undecided(f"one sample would take {draws:,} draws, past {COSTLIEST_SAMPLE:,}")
        chunk = min(CHUNK_SAMPLES, max(1, CHUNK_DRAWS // draws))
        work = partial(self._chunk, self.limits(samples, error))
        try:
            gathered = gather(work, pooled, samples, chunk, options, stream)
        except Undefined:
            raise Undefined("the random term is undefined at a value that was drawn") from None
        found = self.conclude(gathered.total, samples, error)
        if self.doubted is not None:
            found = perhaps_undefined(found)
        return replace(found, samples=gathered.samples, interrupted=gathered.interrupted)

    def _chunk(self, limits: tuple[float, float], seed: SeedSequence, size: int) -> list[Summary]:
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            draws = self.draw(default_rng(seed), size)
            if self.doubted is not None:
                check_defined(self.doubted, self.model, draws)
            scores = (np.broadcast_to(score, size) for score in self.scores(draws))
            return [Summary.of(np.clip(score, *limits)) for score in scores]

    def draw(self, rng: Generator, size: int) -> Draws:
        return draw(self.model, {}, rng, size)

    def limits(self, samples: int, error: float) -> tuple[float, float]:
        """The range that each score is clipped to."""
        return 0.0, 1.0

    def scores(self, draws: Draws) -> list[Array]:
        raise NotImplementedError

    def conclude(self, summaries: list[Summary], planned: int, error: float) -> Estimate:
        raise NotImplementedError


def pooled(first: list[Summary], second: list[Summary]) -> list[Summary]:
    return [a + b for a, b in zip(first, second, strict=True)]


def perhaps_undefined(found: Estimate) -> Estimate:
    method = f"{found.method} (asymptotic: not shown to be defined)"
    return replace(found, method=method, asymptotic=True)


def frequency_interval(surely: Summary, maybe: Summary, error: float) -> tuple[float, float]:
    """From the draws at which an event surely holds, and those at which it may."""
    trials = surely.count
    low, _ = intervals.clopper_pearson(round(surely.mean * trials), trials, error)
    _, high = intervals.clopper_pearson(round(maybe.mean * trials), trials, error)
    return low, high


class Frequency(Experiment):
    def scores(self, draws: Draws) -> list[Array]:
        return list(hits(self.term, self.model, draws))

    def conclude(self, summaries: list[Summary], planned: int, error: float) -> Estimate:
        trials = summaries[0].count
        surely, maybe = (round(summary.mean * trials) for summary in summaries)
        low, high = frequency_interval(summaries[0], summaries[1], error)
        if self.term in (TRUE, FALSE):
            low = high = surely / trials
        return Estimate((surely + maybe) / 2 / trials, low, high, "simulation")


@dataclass(frozen=True)
class RareEvent(Experiment):
    regions: list[Region]
    complement: bool  # The quantity is the probability that the event does not happen.

    @property
    def cost(self) -> int:
        return super().cost + sum(len(region.changes) for region in self.regions)

    def run(self, samples: int, error: float, options: Options, stream: int) -> Estimate:
        if log_bound(self.regions) < UNDERFLOW:
            return self._signed(Estimate(0.0, 0.0, nextafter(0, 1), "Chernoff bound"))
        return super().run(samples, error, options, stream)

    def draw(self, rng: Generator, size: int) -> Draws:
        shares = np.exp([r.log_bound - log_bound(self.regions) for r in self.regions])
        counts = zip(self.regions, rng.multinomial(size, shares / shares.sum()), strict=True)
        parts = [draw(self.model, region.changes, rng, count) for region, count in counts if count]
        return {name: np.concatenate([part[name] for part in parts]) for name in self.model.laws}

    def scores(self, draws: Draws) -> list[Array]:
        weight = weights(self.regions, self.model, draws)
        return [np.where(hit, weight, 0.0) for hit in hits(self.term, self.model, draws)]

    def conclude(self, summaries: list[Summary], planned: int, error: float) -> Estimate:
        (surely, maybe), bound = summaries, exp(log_bound(self.regions))
        low = bound * intervals.betting(surely, 0, 1, error)[0] * (1 - 1e-9)
        high = nextafter(bound * intervals.betting(maybe, 0, 1, error)[1] * (1 + 1e-9), 1)
        middle = bound * (surely.mean + maybe.mean) / 2
        return self._signed(Estimate(middle, nextafter(low, 0), high, "importance sampling"))

    def _signed(self, found: Estimate) -> Estimate:
        if not self.complement:
            return found
        low, high = nextafter(1 - found.high, 0), nextafter(1 - found.low, 1)
        return replace(found, value=1 - found.value, low=low, high=high)


@dataclass(frozen=True)
class Average(Experiment):
    """A term with a long range is clipped, and a moment bounds what that can lose."""

    floor: float
    ceiling: float
    moments: dict[float, float]  # Bounds on E(abs(term)^order), by order.
    rigorous: bool

    def _clipping(self, samples: int, error: float) -> tuple[float, float]:
        """The level that balances the loss against the cost of a long range, and the loss."""
        rate = log(40 / error) / samples
        levels = {p: (moment / rate) ** (1 / p) for p, moment in self.moments.items()}
        # x - level is at most x^p * level^(1 - p) * (p - 1)^(p - 1) / p^p.
        losses = {x: x * rate * (p - 1) ** (p - 1) / p**p for p, x in levels.items()}
        return min(losses.items(), default=(inf, 0.0))

    def limits(self, samples: int, error: float) -> tuple[float, float]:
        level, _ = self._clipping(samples, error)
        return max(self.floor, -level), min(self.ceiling, level)

    def scores(self, draws: Draws) -> list[Array]:
        """The values; or if `rigorous`, the least and the most that floats leave them to be."""
        if not self.rigorous:
            return [array(self.term, draws)]
        values, slack = gauge(self.model, draws)(self.term)
        return [np.fmax(values - slack, -inf), np.fmin(values + slack, inf)]

    def conclude(self, summaries: list[Summary], planned: int, error: float) -> Estimate:
        least, most, (floor, ceiling) = summaries[0], summaries[-1], self.limits(planned, error)
        mean = least.mean / 2 + most.mean / 2
        if not isfinite(mean + least.squares + most.squares):
            raise Undecided("the draws pass the range of floating point")
        if not (self.rigorous or isfinite(ceiling - floor)):
            low, high = intervals.asymptotic(least, error)
            low, high = max(low, floor), min(high, ceiling)
            return Estimate(mean, low, high, "asymptotic simulation", asymptotic=True)
        low, _ = intervals.betting(least, floor, ceiling, error)
        _, high = intervals.betting(most, floor, ceiling, error)
        _, loss = self._clipping(planned, error)
        low = max(self.floor, low - loss * (floor > self.floor))
        high = min(self.ceiling, high + loss * (ceiling < self.ceiling))
        return Estimate(min(max(mean, low), high), low, high, "simulation")


def experiment(quantity: RandomQuantity, rigorous: bool) -> Experiment:
    """With `rigorous`, an end that only asymptotics could give is left infinite."""
    body, model = quantity.body, quantity.model
    doubted = None if quantity.defined else body
    if quantity.source.head == "P":
        try:
            return _event(body, model, doubted)
        except Undefined as error:  # Or `prepare` would have raised it.
            raise Undecided(f"{error}, though perhaps behind a guard") from error
    quantity.check_existence()
    if quantity.source.head == "Var":  # Half the squared difference of two independent copies.
        laws = {f"{name}'": law for name, law in model.laws.items()}
        totals = {f"{peak}'": f"{total}'" for peak, total in model.totals.items()}
        model = BlockModel({**model.laws, **laws}, {**model.totals, **totals})
        body = (body - substitute(body, {name: Symbol(f"{name}'") for name in body.names})) ** 2 / 2
    body = tidy(body)
    floor, ceiling = enclosure(body, model.box).floats
    return Average(rounded(body), model, doubted, floor, ceiling, _moments(body, model), rigorous)


def _event(body: Term, model: BlockModel, doubted: Term | None) -> Experiment:
    if doubted is None:
        event, apart = jumps_apart(body, model)
        for complement in (False, True):
            rare = normal(event, apart, complement)
            regions = cover(rare, apart)
            if regions and log_bound(regions) < RARE:
                return RareEvent(rare, apart, None, regions, complement)
    return Frequency(normal(body, model), model, doubted)


def _moments(term: Term, model: BlockModel) -> dict[float, float]:
    def bound(order: Fraction) -> float:
        least = moment_bound(term, order, model)
        if order % 2 == 0:
            with suppress(Undecided):
                least = min(least, arb(closed_form(term**order, model)).upper())
        return max(float(least) * (1 + 1e-9), float_info.min)

    found = {order: bound(order) for order in map(Fraction, (8, 4, 2))}
    if not isfinite(found[Fraction(8)]):  # Close in on the highest moment that is finite.
        low = max((order for order in found if isfinite(found[order])), default=Fraction(1))
        high = 2 * low
        for _ in range(5):
            middle = (low + high) / 2
            found[middle] = bound(middle)
            low, high = (middle, high) if isfinite(found[middle]) else (low, middle)
    return {float(order): moment for order, moment in found.items() if isfinite(moment)}
