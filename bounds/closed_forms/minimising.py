"""The value of a name that makes an expression least, and that least value."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bounds.algebra.refutation.points import seems_true
from bounds.algebra.refutation.refute import refute
from bounds.algebra.refutation.space import Space, decimal_number
from bounds.closed_forms.frontier import ENDLESS, frontier
from bounds.closed_forms.working import Givens, Working, joined, judged, number, plain, value_of
from bounds.language.calculus import derivative
from bounds.language.claims import Claim
from bounds.language.domains import domain
from bounds.results import Derivation, Verdict
from bounds.terms import Apply, Number, Term, all_of, call, equal, fresh, subterms
from bounds.terms.errors import Undecided


def minimize(expression: Term, name: str, given: Sequence[Term] = ()) -> list[Derivation]:
    """Two results: the minimiser under its own name, and then `minimum`."""
    given, expression = plain(given, expression)
    settings = Givens.of(name, given, expression).readings(expression)
    for setting in settings:
        for x, narrowed in _candidates(expression, setting):
            if found := (_over_integers if setting.is_integer else _minimum)(
                expression, x, narrowed
            ):
                return found
    return [] if settings[0].others else _decimal(expression, settings[0])


def critical_points(expression: Term, setting: Givens) -> list[Term]:
    """Where the slope is zero, or two branches of a `max`, `min` or `abs` meet."""
    differences = []
    with suppress(Undecided):
        differences.append(derivative(expression, setting.name))
    for part in subterms(expression):
        match part:
            case Apply("max" | "min", (a, *rest)) if setting.name in part.names:
                differences += [a - b for b in rest]
            case Apply("abs", (a,)):
                differences.append(a)
    usable = [d for d in differences if setting.name in d.names]
    return [x for d in usable for x in setting.zeros(d, setting.solutions(d))]


def _clipped(x: Term, setting: Givens) -> Term:
    """`x`, or the closed edge of the unknown's range if it may lie beyond."""
    for side, at in _closed_edges(setting):
        if refute(setting.background, x >= at if side > 0 else x <= at, 0.1):
            x = call("max" if side > 0 else "min", at, x)
    return x


def _closed_edges(setting: Givens) -> list[tuple[int, Term]]:
    axis = Space(setting.confines, [setting.name], last=setting.name).axes[-1]
    return [(edge.side, edge.at) for edge in axis.edges if edge.side and not edge.strict]


def _candidates(expression: Term, setting: Givens) -> Iterator[tuple[Term, Givens]]:
    """Possible minimisers, each with the setting in which it is one."""
    confines = all_of(setting.confines)
    inside = []
    for x in critical_points(expression, setting):
        if any(seems_true(setting.at(confines, x), point) for point in setting.samples):
            inside.append((x, setting.defining(x)))
    yield from ((x, s) for x, s in inside if not refute(s.background, s.at(confines, x), 0.1))
    yield from ((at, setting) for _, at in _closed_edges(setting))
    for x, narrowed in inside:
        clipped = _clipped(x, narrowed)
        if clipped != x and not refute(narrowed.background, narrowed.at(confines, clipped), 0.1):
            yield clipped, narrowed
        yield x, narrowed.assuming(narrowed.at(condition, x) for condition in narrowed.confines)


def _minimum(expression: Term, x: Term, setting: Givens) -> list[Derivation]:
    real = (*setting.background, *setting.confines)
    attained = setting.at(expression, x)
    if refute(real, expression >= attained, 0.1) or refute(real, domain(expression), 0):
        return []
    least = setting.tidied(attained)
    if refute(setting.background, equal(attained, least), 0):
        least = attained
    claim = Claim(real, expression >= least)
    if not (verdict := judged(claim)):
        return []
    working = Working(setting)
    _show_slope(expression, x, working)
    if setting.confines:
        working.step_at(x, all_of(setting.confines), "that value is allowed")
    working.step_at(x, equal(expression, least), "the value there")
    return _pair(working, x, least, claim, verdict)


def _show_slope(expression: Term, x: Term, working: Working) -> None:
    setting, scratch = working.setting, Working(working.setting)
    with suppress(Undecided):
        slope = derivative(expression, setting.name)
        tidy = setting.tidied(slope)
        is_flat = scratch.aside(equal(setting.at(tidy, x), 0), "")
        if is_flat and scratch.aside(equal(slope, tidy), "", setting.given):
            working.step_at(x, equal(tidy, 0), "the slope is zero")


def _pair(
    working: Working, x: Term, least: Term, claim: Claim, verdict: Verdict, *remarks: str
) -> list[Derivation]:
    return [
        working.derivation(working.setting.name, x, claim, verdict, *remarks),
        replace(working, steps=[]).derivation("minimum", least, claim, verdict, *remarks),
    ]


def _over_integers(expression: Term, x: Term, setting: Givens) -> list[Derivation]:
    """The better neighbour of the real minimiser if that is a number, and else its ceiling."""
    if not setting.others and (best := _best_integer(expression, number(x, {}), Working(setting))):
        return best
    whole, found = call("ceil", x), []
    match x:
        case Apply("max", (Number(low) as edge, inner)) if low.denominator == 1:
            whole = call("max", edge, call("ceil", inner))
            found = _minimum(expression, inner, replace(setting, given=setting.background))
    if not (found := found or _minimum(expression, x, setting)):
        return []
    minimiser, least = found
    remark = f"the real minimiser is {minimiser.expression}: the integer below it may be better"
    reason = joined(minimiser.reason, remark)
    return [
        replace(minimiser, expression=whole, value=value_of(whole), reason=reason),
        replace(least, reason=joined(least.reason, "over the reals")),
    ]


def _best_integer(expression: Term, x: float | None, working: Working) -> list[Derivation]:
    setting = working.setting
    neighbours = [] if x is None else [Number(math.floor(x)), Number(math.ceil(x))]
    allowed = [k for k in neighbours if seems_true(setting.at(all_of(setting.confines), k), {})]
    if not allowed:
        return []
    whole = min(allowed, key=lambda k: number(setting.at(expression, k), {}) or 0)
    least = setting.tidied(setting.at(expression, whole))
    claim = Claim(setting.given, expression >= least)
    if not (verdict := judged(claim)):
        return []
    working.step_at(whole, equal(expression, least), "the value at the best integer")
    return _pair(working, whole, least, claim, verdict)


def _decimal(expression: Term, setting: Givens) -> list[Derivation]:
    """With no closed form: a decimal that comes within a proved hair of the minimum."""
    level = fresh("level", expression.names)
    lowest = frontier(setting.given, expression >= level, level.name, -1)
    if lowest is None or max(map(abs, lowest.point.values())) >= ENDLESS:
        return []
    at = lowest.point[setting.name]
    if setting.is_integer:
        return _best_integer(expression, at, Working(setting))
    x = decimal_number(float(f"{at:.6g}"))
    below, above = lowest.decimal(6), replace(lowest, direction=1).decimal(6)
    claim = Claim(setting.given, expression >= below)
    if not (verdict := judged(claim)):
        return []
    working = Working(setting)
    working.step_at(x, all_of([*setting.confines, expression <= above]), "the value there")
    remark = f"no closed form: the minimum lies between {below} and {above}"
    return _pair(working, x, below, claim, verdict, remark)
