"""Makes a setting as simple to read as it can be while it still shows what it showed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product
from math import log
from time import process_time

from bounds.algebra.refutation.points import SIMPLE, fit, near
from bounds.algebra.refutation.space import Exact, decimal_number
from bounds.numerics.rigorous import approximate
from bounds.sampling.adversary.settings import Member, Setting
from bounds.sampling.adversary.witnesses import WEIGHTS, families_of
from bounds.terms import Number, Term
from bounds.terms.errors import Undecided, Undefined

MOST_SHRINKS, SHRINK_SECONDS = 400, 1.0
ROUND = tuple(Number(x) for x in (0, 1, 2, 3, 4, 5, 10, 20, 50, 100))
EXTREMITIES = tuple(map(Fraction, ("1", "1/2", "9/10", "99/100")))


def shrunk(setting: Setting, accept: Callable[[Setting], bool]) -> Setting:
    """Make one change at a time, for as long as that shortens the setting and `accept` agrees."""
    changes: list[Callable[[Setting], Iterator[Setting | None]]] = [
        _all_rounded,
        *(partial(_law_changed, name) for name in setting.members),
        *(partial(_value_changed, name) for name in setting.point),
        _rescaled,
    ]
    tried, deadline, start = {setting}, process_time() + SHRINK_SECONDS, None
    while setting is not start:
        start = setting
        for change in changes:
            for other in change(setting):
                if len(tried) > MOST_SHRINKS or process_time() > deadline:
                    return setting
                if other and other not in tried and _intricacy(other) < _intricacy(setting):
                    tried.add(other)
                    if accept(other):
                        setting = other
                        break
    return setting


def _intricacy(setting: Setting) -> float:
    """Its length in print, with more weight on the parameters, and their distance from 1."""
    numbers = [abs(x.value) for x in setting.point.values() if isinstance(x, Number) and x.value]
    distance = sum(abs(log(x.numerator) - log(x.denominator)) for x in numbers)
    length = sum(3 * len(str(x)) for x in setting.point.values())
    return length + distance + sum(len(str(law)) for law in setting.laws.values())


def _moved(setting: Setting, values: Exact, members: Mapping[str, Member]) -> Setting | None:
    point = fit(setting.space.parameters, {**setting.point, **values})
    return None if point is None else setting.space.setting(point, {**setting.members, **members})


def _all_rounded(setting: Setting) -> Iterator[Setting | None]:
    with suppress(Undecided, Undefined):
        for digits in (1, 2, 3):
            values = {name: _rounded(approximate(x), digits) for name, x in setting.point.items()}
            members = {
                name: Member(family, _rounded(approximate(reach, setting.point), digits))
                for name, (family, reach, _) in setting.members.items()
            }
            yield _moved(setting, values, members)


def _law_changed(name: str, setting: Setting) -> Iterator[Setting | None]:
    family, reach, extremity = setting.members[name]
    reaches = list(setting.space.thresholds[name])
    with suppress(Undecided, Undefined):
        x = approximate(reach, setting.point)
        reaches += [*near(x), *near(1.05 * x)[:2], *near(1.3 * x)[:2], *ROUND[1:]]
    families = families_of(setting.space.classes[name])
    members = [
        *(Member(other) for other in families if WEIGHTS.get(other, 1)),
        *(Member(family, other, extremity) for other in reaches),
        *(Member(family, reach, other) for other in EXTREMITIES),
    ]
    return (_moved(setting, {}, {name: member}) for member in members)


def _value_changed(name: str, setting: Setting) -> Iterator[Setting | None]:
    values: list[Term] = [*ROUND, *SIMPLE]
    with suppress(Undecided, Undefined):
        x = approximate(setting.point[name])
        values += [*(_rounded(x * share, 1) for share in (1e-3, 0.1, 0.5, 2)), *near(x)]
    return (_moved(setting, {name: other}, {}) for other in dict.fromkeys(values))


def _rescaled(setting: Setting) -> Iterator[Setting | None]:
    """Set one value to 1 and carry others along, as a bound in t/sigma or in n*eps^2 allows."""
    numbers = {name: x.value for name, x in setting.point.items() if isinstance(x, Number)}
    sizes = {name: float(x) for name, x in numbers.items() if 1e-30 < abs(x) < 1e30}
    for name, size in sizes.items():
        others = [other for other in sizes if other != name]
        groups = [others, *([other] for other in others)] if size > 0 and size != 1 else []
        for group, power in product(groups, (-1, 1, 0.5, 2)):
            carried = {other: _rounded(sizes[other] * size**power, 2) for other in group}
            yield _moved(setting, {name: Number(1), **carried}, {})


def _rounded(x: float, digits: int) -> Term:
    return decimal_number(float(f"{max(-1e300, min(x, 1e300)):.{digits}g}"))
