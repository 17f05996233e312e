"""Each declared law as a shift and a scale of a standard one."""

from __future__ import annotations

from fractions import Fraction
from functools import cmp_to_key, lru_cache
from math import gcd, lcm
from typing import NamedTuple

from bounds.numerics.constants import compare, fold, minus, over, plus, sign
from bounds.numerics.rigorous import holds
from bounds.sampling.laws import continuous, power  # noqa: F401  They fill `NAMED`.
from bounds.sampling.laws.base import NAMED, Distribution
from bounds.sampling.laws.custom import Registered, frozen
from bounds.sampling.laws.discrete import Binomial
from bounds.sampling.laws.finite import Discrete
from bounds.terms import FALSE, ONE, ZERO, Apply, Number, Term, as_term, conjuncts
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary.laws import LAWS, validity


class Standard(NamedTuple):
    """The law of shift + scale*X, with a positive scale; without a law, the constant `shift`."""

    law: Distribution | None
    shift: Term = ZERO
    scale: Term = ONE


def standard(declared: Apply) -> Standard:
    if LAWS[declared.head].is_class:
        raise BoundsError(f"{declared} is a class of laws: a value needs one law, such as Normal")
    if declared.names:
        raise BoundsError(f"{declared} needs a value for {', '.join(sorted(declared.names))}")
    if LAWS[declared.head].distribution is not None:
        _check_valid(declared)
        return Standard(Registered(frozen(declared)))
    return _built_in(declared)


@lru_cache(256)
def _built_in(declared: Apply) -> Standard:
    _check_valid(declared)
    facts, args = LAWS[declared.head], declared.args
    if facts.outcomes:
        return _finite([(fold(as_term(x)), fold(as_term(p))) for x, p in facts.outcomes(*args)])
    counts = facts.integer_valued and facts.all_moments
    if counts and facts.mean and facts.variance and sign(as_term(facts.variance(*args))) == 0:
        return Standard(None, fold(as_term(facts.mean(*args))))
    plain, shift, scale = facts.standard(*args) if facts.standard else (declared, 0, 1)
    if plain.head not in NAMED:
        raise Undecided(f"no values are known for {declared}")
    law = NAMED[plain.head](tuple(map(fold, plain.args)))
    return Standard(law, fold(as_term(shift)), fold(as_term(scale)))


def _check_valid(law: Apply) -> None:
    if not all(map(_holds, conjuncts(validity(law)))):
        raise Undefined(f"the parameters of {law} are not valid")
    if validity(law, unknown=FALSE) == FALSE:
        raise Undecided(f"cannot tell whether the parameters of {law} are valid")


def _holds(condition: Term) -> bool:
    match condition:
        case Apply("=", (left, right)):  # Irrational probabilities add up to 1.
            return compare(left, right) == 0
    return holds(condition)


def _finite(outcomes: list[tuple[Term, Term]]) -> Standard:
    masses: dict[Term, Term] = {}
    for x, weight in outcomes:
        if sign(weight):
            same = next((known for known in masses if compare(known, x) == 0), x)
            masses[same] = plus(masses.get(same, ZERO), weight)
    values = sorted(masses, key=cmp_to_key(compare))
    lowest, gaps = values[0], [minus(x, values[0]) for x in values]
    if len(values) == 1:
        return Standard(None, lowest)
    if len(values) == 2:
        return Standard(Binomial((ONE, masses[values[1]])), lowest, gaps[1])
    step = _step(gaps)
    law = Discrete(tuple(over(gap, step) for gap in gaps), tuple(masses[x] for x in values))
    return Standard(law, lowest, step)


def _step(gaps: list[Term]) -> Term:
    """A unit in which rational gaps are integers."""
    rationals = [gap.value for gap in gaps if isinstance(gap, Number)]
    if len(rationals) < len(gaps):
        return gaps[1]
    tops, bottoms = zip(*(gap.as_integer_ratio() for gap in rationals), strict=True)
    return Number(Fraction(gcd(*tops), lcm(*bottoms)))
