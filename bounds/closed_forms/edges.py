"""Where a condition on one number stops holding. Only the caller knows that it does so once."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

Condition = Callable[[Fraction], bool | None]  # None where it cannot be told.

_SIZES = [step * Fraction(10) ** power for power in range(-12, 13) for step in (1, 2, 5)]
LADDER = sorted({Fraction(0), *_SIZES, *(-x for x in _SIZES), *(1 - x for x in _SIZES if x < 1)})


class Threshold(NamedTuple):
    """Neighbours: integers, or decimals of six digits."""

    holds: Fraction
    fails: Fraction


def find_edge(
    condition: Condition, allowed: Sequence[Fraction], is_integer: bool
) -> Threshold | None:
    """The allowed values are tried from the plainest outwards, since the far ones cost most."""
    known: dict[Fraction, bool] = {}
    for x in sorted(allowed, key=lambda x: abs(x.numerator) + x.denominator):
        if (answer := condition(x)) is not None:
            known[x] = answer
            if others := [y for y in known if known[y] != answer]:
                nearest = min(others, key=lambda y: abs(x - y))
                edge = Threshold(x, nearest) if answer else Threshold(nearest, x)
                return _narrowed(condition, edge, is_integer)
    return None


def _narrowed(condition: Condition, edge: Threshold, is_integer: bool) -> Threshold | None:
    holds, fails = edge
    while True:
        size = max(abs(holds), abs(fails))
        if 0 < min(holds, fails) < max(holds, fails) <= 1:  # A probability near 1 needs more.
            size = min(size, 100 * (1 - min(holds, fails)))
        power = 0 if is_integer else max(math.floor(math.log10(size)) - 5, -20)
        unit = Fraction(10) ** power
        middle = round((holds + fails) / 2 / unit) * unit
        if not min(holds, fails) < middle < max(holds, fails):
            return Threshold(holds, fails)
        if (answer := condition(middle)) is None:
            return None
        holds, fails = (middle, fails) if answer else (holds, middle)
