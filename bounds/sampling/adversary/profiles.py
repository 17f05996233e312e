"""Follows a bound and what it bounds along one parameter, for a plot."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import isfinite, log

from bounds.language.claims import Claim
from bounds.numerics.rigorous import approximate, ball, holds
from bounds.results import Estimate, Profile, Result, Sample, Verdict
from bounds.sampling.adversary.assessments import bounded_side
from bounds.sampling.adversary.measurement import Effort, Measurement
from bounds.sampling.adversary.settings import SearchSpace, Setting
from bounds.terms import RELATIONS, Apply, Number, Term, all_of, conjuncts, subterms
from bounds.terms.errors import BoundsError

EFFORT = Effort(seconds=0.02, samples=20_000)
STEPS, FEWEST_SAMPLES, MOST_STARTS = 24, 6, 6


def with_profile(result: Result, claim: Claim) -> Result:
    """`claim` is the result's own, or the instance of it that was tested."""
    if result.profile or not (claim.is_iid if claim.is_random else claim.is_scalar):
        return result
    space = SearchSpace(claim)
    for values, link in list(_starts(result))[:MOST_STARTS]:
        if set(space.claim.parameters).union(space.classes) <= values.keys():
            for name in _parameters(space, link):
                if profile := _along(space, values, link, name):
                    return replace(result, profile=profile)
    return result


def _starts(result: Result) -> Iterator[tuple[Mapping[str, Term], Term]]:
    """The counterexample; or else the plainest settings tested, if the bound said something."""
    if result.verdict is Verdict.REFUTED and (found := result.counterexample):
        if found.link is not None and result.claim:
            yield found.values, result.claim.inline(found.link)
    elif result.evidence:
        trials = [x for x in result.evidence.trials if x.is_inequality and x.tightness > 0.05]
        for trial in sorted(trials, key=lambda trial: _oddness(trial.values)):
            if trial.link is not None:
                yield trial.values, trial.link


def _oddness(values: Mapping[str, Term]) -> float:
    """Long numbers, and those far from 1, make a poor example."""
    numbers = (x.value for term in values.values() for x in subterms(term) if isinstance(x, Number))
    return sum(log(abs(x.numerator) + x.denominator) + 3 * (x == 0) for x in numbers)


def _parameters(space: SearchSpace, link: Term) -> list[str]:
    """A horizon first, then a threshold, then a sample size. The laws of a class must not move."""
    counts, laws = all_of(space.counts).names, all_of(space.claim.variables.values()).names
    sides = link.args if isinstance(link, Apply) else ()

    def rank(name: str) -> tuple[bool, bool, int]:
        is_count = name in counts
        return (
            name in laws,
            is_count == bool(space.claim.variables),
            -sum(name in x.names for x in sides),
        )

    fixed = all_of(space.classes.values()).names
    return sorted((x for x in space.claim.parameters if x in link.names - fixed), key=rank)


def _along(space: SearchSpace, values: Mapping[str, Term], link: Term, name: str) -> Profile | None:
    point = {x: values[x] for x in space.claim.parameters}
    laws = {x: law for x in space.classes if isinstance(law := values[x], Apply)}
    places, samples = _places(space, point, name), []
    for x in places:
        with suppress(BoundsError):
            setting = Setting(space, {**point, name: Number(x)}, {}, laws)
            if (
                (found := _measured(setting, link))
                and isfinite(found[0])
                and isfinite(found[1].value)
            ):
                samples.append(Sample(float(x), *found))
    if len(samples) < FEWEST_SAMPLES or len({(s.bound, s.estimate.value) for s in samples}) < 3:
        return None
    others = {x: value for x, value in values.items() if x != name}
    assert isinstance(link, Apply)
    measured = bounded_side(link) if space.claim.is_random else 0
    return Profile(name, others, space.as_written(link), measured, tuple(samples))


def _places(space: SearchSpace, point: Mapping[str, Term], name: str) -> list[Fraction]:
    """Even steps past the value in hand, within the givens."""
    own = Fraction(f"{approximate(point[name]):.3g}")
    is_count = name in space.claim.integers
    end = max(4 * own, Fraction(10 * STEPS)) if is_count else 3 * own or Fraction(3)
    for reach in (end, end / 4, end / 16):
        steps = {reach * step / STEPS for step in range(1, STEPS + 1)}
        allowed = []
        for x in sorted({Fraction(round(x)) for x in steps} if is_count else steps):
            with suppress(BoundsError):
                allowed += [x] * holds(all_of(space.plain), {**point, name: Number(x)})
        if len(allowed) >= STEPS / 3:
            break
    return allowed


def _measured(setting: Setting, link: Term) -> tuple[float, Estimate] | None:
    """None where a given fails, or a guard sets the link aside."""
    if not (isinstance(link, Apply) and link.head in RELATIONS):
        return None
    if not setting.space.claim.is_random:
        left, right = (approximate(side, setting.point) for side in link.args)
        is_stated = link in conjuncts(setting.space.goal)
        return (right, Estimate(left, left, left, "exact")) if is_stated else None
    measurement = Measurement(setting, EFFORT)
    if (compared := measurement.comparison_at(link)) is None:
        return None
    bound = float(ball(compared.sides[1 - compared.bounded]))
    return bound, measurement.interval(compared, compared.bounded)
