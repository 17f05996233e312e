"""Lays out curves that rise from the origin. A template draws them as SVG."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Ruler:
    """From 0 to `end`. Places are in hundredths of its length."""

    end: float

    def place(self, value: float) -> float:
        return round(100 * min(value / self.end, 1.1), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        decade = 10.0 ** math.floor(math.log10(self.end / 5))
        step = next(k * decade for k in (1, 2, 5, 10, 20) if self.end / (k * decade) <= 5.001)
        values = (number * step for number in range(int(self.end / step + 1e-9) + 1))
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
    return f"{value:.3g}".replace("e+0", "e").replace("e+", "e") if value >= 1e5 else f"{value:g}"
