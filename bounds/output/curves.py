"""Lays out curves. A template draws them as SVG, with places in hundredths of the chart."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_DECADES = 12  # The most that a logarithmic axis spans.


@dataclass(frozen=True)
class Ruler:
    end: float
    start: float = 0.0
    is_logarithmic: bool = False

    @staticmethod
    def around(values: Sequence[float], may_be_logarithmic: bool = False) -> Ruler:
        low, high = min(values), max(values)
        least = min((x for x in values if x > 0), default=high)
        if may_be_logarithmic and low >= 0 and high > 300 * least:
            top = math.ceil(math.log10(high))
            bottom = max(math.floor(math.log10(least)), top - _DECADES)
            return Ruler(10.0 ** min(top, 308), 10.0 ** max(bottom, -307), is_logarithmic=True)
        start, end = min(low, 0.0), max(high, 0.0)
        return Ruler(end if end > start else start + 1, start)

    def place(self, value: float) -> float:
        """What is off the chart stays near it."""
        x, start, end = value, self.start, self.end
        if self.is_logarithmic:
            x, start, end = (math.log10(max(each, 1e-320)) for each in (x, start, end))
        return round(100 * max(-1, min((x - start) / (end - start), 2)), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        if self.is_logarithmic:
            low, high = round(math.log10(self.start)), round(math.log10(self.end))
            values = [10.0**power for power in range(high, low - 1, -math.ceil((high - low) / 5))]
        else:
            length = self.end - self.start
            decade = 10.0 ** math.floor(math.log10(length / 4))
            step = next(k * decade for k in (1, 2, 5, 10, 20) if length / (k * decade) <= 6.001)
            counts = range(math.ceil(self.start / step), math.floor(self.end / step + 1e-9) + 1)
            values = [count * step for count in counts]
        return [(self.place(value), _short(value)) for value in values]


def points(across: Ruler, up: Ruler, pairs: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{across.place(x)},{100 - up.place(y):.2f}" for x, y in pairs)


def with_interval(value: float, low: float, high: float) -> str:
    """No more decimals than the interval can bear, and its ends are rounded outwards."""
    if low == high:
        return f"{value:,.6g}"
    decimals = max(0, math.ceil(-math.log10((high - low) / 2)))
    low, high = math.floor(low * 10**decimals), math.ceil(high * 10**decimals)
    ends = (f"{end / 10**decimals:,.{decimals}f}" for end in (low, high))
    return f"{value:,.{decimals}f} ({' to '.join(ends)})"


def _short(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return f"{value:g}"
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{float(mantissa):g}e{int(exponent)}"
