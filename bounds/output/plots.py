"""Lays out the plot of a bound against its estimates. The template draws it as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bounds.results import Trial

SIDE = 240.0
_DECADES = 12  # The most that a logarithmic axis spans.
_MOST_MARKS = 150


class Marker(NamedTuple):
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class Plot:
    """Both axes share one scale, so a bound is attained on the diagonal."""

    marks: list[Marker]  # The tightest comes last.
    ticks: list[tuple[float, str]]
    left_out: int
    is_logarithmic: bool


def plot(trials: Sequence[Trial]) -> Plot | None:
    finite = [t for t in trials if math.isfinite(t.bound) and math.isfinite(t.estimate.value)]
    finite.sort(key=lambda trial: trial.tightness)
    positive = [t for t in finite if min(t.bound, t.estimate.value) > 1e-300]
    is_logarithmic = 3 * len(positive) > len(finite)

    def scaled(value: float) -> float:
        return math.log10(max(value, 1e-300)) if is_logarithmic else math.asinh(value)

    candidates = positive if is_logarithmic else finite
    if not candidates:
        return None
    centre = scaled(candidates[-1].bound)
    shown = [
        t
        for t in candidates
        if all(abs(scaled(v) - centre) <= _DECADES for v in (t.bound, t.estimate.value))
    ] or candidates
    shown = shown[:: -math.ceil(len(shown) / _MOST_MARKS)][::-1]
    heights = [scaled(value) for t in shown for value in (t.bound, t.estimate.value)]
    low, high = math.floor(min(heights) - 0.01), math.ceil(max(heights) + 0.01)

    def position(value: float) -> float:
        return round(SIDE * min(1, max(0, (scaled(value) - low) / (high - low))), 1)

    marks = [
        Marker(*map(position, (t.bound, t.estimate.value, t.estimate.low, t.estimate.high)))
        for t in shown
    ]
    levels = range(low, high + 1, math.ceil((high - low) / 5))
    values = [
        10.0**k if is_logarithmic else float(f"{math.sinh(k):.1g}") for k in levels if abs(k) < 300
    ]
    ticks = [(position(value), f"{value:g}") for value in values]
    return Plot(marks, ticks, len(trials) - len(shown), is_logarithmic)
