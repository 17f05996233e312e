"""Turns a suspect setting into a confirmed counterexample, in the simplest values that will do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count, islice
from time import process_time

from bounds.algebra.points import SIMPLE, fit, meets, near
from bounds.language.errors import Undecided, Undefined
from bounds.language.exact import approximate, decimal
from bounds.language.terms import Apply, Number, Term
from bounds.results import Counterexample, Estimate, Verdict
from bounds.sampling.adversary.membership import belongs
from bounds.sampling.adversary.meter import Effort, Meter, Reading
from bounds.sampling.adversary.settings import Member, Setting, closed
from bounds.sampling.adversary.witnesses import FAMILIES

TESTS = 100  # On fresh samples, for one claim.
TEST_ERROR = 5e-12  # Of each. All of them together err with probability under 1e-9.
TEST_EFFORTS = ((0.02, 10**4), (0.2, 10**5), (1.5, 2 * 10**6))  # Seconds and samples.
CLEAR_MARGIN = 1e-3  # Shrinking keeps a violation plain to see.
MOST_SHRINKS, SHRINK_SECONDS = 400, 1.5
ROUND = tuple(Number(x) for x in (0, 1, 2, 3, 4, 5, 10, 20, 50, 100))
DIALS = tuple(map(Fraction, ("1", "1/2", "9/10", "99/100")))


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    counterexample: Counterexample
    reason: str = ""


def is_admitted(setting: Setting) -> bool:
    """Whether the values certainly meet the plain givens, and each law is certainly of its class."""
    arena = setting.arena
    return meets(arena.plain, dict(setting.point)) and all(
        belongs(law, closed(arena.classes[name], setting.point))
        for name, law in setting.laws.items()
    )


class Court:
    """Confirms suspects, and keeps the account of the error that its tests may make."""

    def __init__(self, seeds: Iterator[int]) -> None:
        self.seeds, self.tests, self.samples = seeds, 0, 0

    def convict(self, suspect: Setting) -> Counterexample | None:
        """A counterexample at the suspect or at a simpler setting, if the suspect is one."""
        for seconds, samples in TEST_EFFORTS:
            effort = Effort(seconds, samples, error=TEST_ERROR)
            meter, reading = self._test(suspect, effort)
            if not (reading and reading.broken):
                return None
            if reading.certain:
                break
        if not (reading.certain and is_admitted(suspect)):
            return None

        margin = min(reading.score, CLEAR_MARGIN)

        def seems_guilty(setting: Setting) -> bool:
            """An eighth of the samples at the usual error foretell the test."""
            if not meter.estimates:
                _, other = self._read(setting, Effort(0, 0))
                return other is not None and _is_certain(other) and other.score >= margin
            return _is_certain(self._read(setting, Effort(seconds / 8, samples // 8))[1])

        simple = shrunk(suspect, seems_guilty)
        retested = self._test(simple, replace(effort, seconds=2 * seconds, samples=2 * samples))
        if retested[1] and _is_certain(retested[1]) and is_admitted(simple):
            return _described(retested[0], retested[1])
        return _described(meter, reading)

    def _test(self, setting: Setting, effort: Effort) -> tuple[Meter, Reading | None]:
        meter, reading = self._read(setting, effort if self.tests < TESTS else Effort(0, 0))
        self.tests += bool(meter.estimates)
        return meter, reading

    def _read(self, setting: Setting, effort: Effort) -> tuple[Meter, Reading | None]:
        meter, reading = Meter(setting, replace(effort, seed=next(self.seeds))), None
        with suppress(Undecided):
            reading = meter.read()
        self.samples += meter.samples
        return meter, reading


def _is_certain(reading: Reading | None) -> bool:
    return reading is not None and reading.broken and reading.certain


def _described(meter: Meter, reading: Reading) -> Counterexample:
    values, link = meter.setting.values, reading.link
    shown = meter.setting.arena.as_written(link)
    if not reading.is_measured:
        return Counterexample(values, shown, method="exact or ball arithmetic")
    assert isinstance(link, Apply)
    for digits in (6, 12, 24, 60):
        texts = [decimal(reading.left, digits), decimal(reading.right, digits)]
        if texts[0] != texts[1]:
            break
    if not meter.estimates:
        return Counterexample(values, shown, *texts, "exact or ball arithmetic")
    for index, middle in enumerate((reading.left, reading.right)):
        if (found := meter.interval(link.args[index], middle)).samples:
            texts[index] = _with_interval(found)
    method = f"a test on {meter.samples:,} fresh samples, which errs with probability under 1e-9"
    return Counterexample(values, shown, *texts, method)


def _with_interval(found: Estimate) -> str:
    return f"{found.value:.6g} (between {found.low:.6g} and {found.high:.6g})"


def undefined_at(setting: Setting, error: Undefined) -> Finding | None:
    """The simplest setting found where the claim is undefined, and why it is."""
    reasons = {setting: str(error)}

    def is_undefined(other: Setting) -> bool:
        try:
            with suppress(Undecided):
                Meter(other, Effort(1e-4, 8)).read()
        except Undefined as again:
            reasons[other] = str(again)
        return other in reasons

    for chosen in (shrunk(setting, is_undefined), setting):
        if is_admitted(chosen):
            where = f" at {chosen}" if chosen.values else ""
            return Finding(Verdict.INVALID, Counterexample(chosen.values), reasons[chosen] + where)
    return None


def shrunk(setting: Setting, accept: Callable[[Setting], bool]) -> Setting:
    """Change one thing at a time for as long as that shortens the setting and `accept` agrees."""
    tried, deadline = {setting}, process_time() + SHRINK_SECONDS
    changes = [*setting.members, *setting.point, ""]
    for _ in count():
        start = setting
        for name in changes:
            for other in _variants(setting, name):
                if len(tried) > MOST_SHRINKS or process_time() > deadline:
                    return setting
                if other and other not in tried and _intricacy(other) < _intricacy(setting):
                    tried.add(other)
                    if accept(other):
                        setting = other
                        break
        if setting is start:
            break
    return setting


def _intricacy(setting: Setting) -> tuple[int, float]:
    """A simple parameter counts for more than a simple law, and a smaller one breaks a tie."""
    numbers = [x.value for x in setting.point.values() if isinstance(x, Number)]
    length = sum(3 * len(str(x)) for x in setting.point.values())
    return length + sum(len(str(law)) for law in setting.laws.values()), sum(map(abs, numbers))


def _variants(setting: Setting, name: str) -> Iterator[Setting | None]:
    """With that value or law changed. With no name, with two values changed at once."""
    arena, point = setting.arena, dict(setting.point)
    if name in setting.members:
        for member in _simpler_members(setting, name):
            yield arena.setting(point, {**setting.members, name: member})
        return
    wishes = ({name: x} for x in _simpler_numbers(point[name])) if name else _rescalings(point)
    for wish in wishes:
        if moved := fit(arena.space, point | wish):
            yield arena.setting(moved, setting.members)


def _simpler_numbers(term: Term) -> list[Term]:
    with suppress(Undecided, Undefined):
        x = approximate(term)
        smaller = [y for share in (0.1, 0.5, 2) for y in near(float(f"{x * share:.1g}"))[:1]]
        return list(dict.fromkeys([*ROUND, *SIMPLE, *smaller, *near(x)]))
    return []


def _rescalings(point: dict[str, Term]) -> Iterator[dict[str, Term]]:
    """Set one value to 1 and carry others along, as a bound in t/sigma or in n*eps^2 allows."""
    sizes = {name: x.value for name, x in point.items() if isinstance(x, Number) and x.value}

    def wishes() -> Iterator[dict[str, Term]]:
        for name, size in sizes.items():
            others = [other for other in sizes if other != name]
            for group in (others, *([other] for other in others)):
                for power in (-1, 1, 0.5, 2) if size > 0 and size != 1 else ():
                    moved = {x: float(sizes[x]) * float(size) ** power for x in group}
                    yield {name: Number(1), **{x: _rounded(y) for x, y in moved.items()}}

    return islice(wishes(), 60)


def _rounded(x: float) -> Term:
    return Number(Fraction(f"{x:.2g}"), f"{x:.2g}" if 1e-3 < abs(x) < 10 else "")


def _simpler_members(setting: Setting, name: str) -> Iterator[Member]:
    family, reach, dial = member = setting.members[name]
    yield from map(Member, FAMILIES[setting.arena.classes[name].head])
    yield from (Member(family, at, dial) for at in setting.arena.thresholds[name])
    with suppress(Undecided, Undefined):
        x = approximate(reach, setting.point)
        outwards = [y for share in (1.05, 1.3) for y in near(x * share)[:2]]
        yield from (Member(family, at, dial) for at in (*ROUND[1:], *near(x), *outwards))
    yield from (member._replace(dial=other) for other in DIALS)
