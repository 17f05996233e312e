"""The laws that stand for a class in a search. They are suggestions: see `membership`.

A family has two parameters. `reach` places an atom, in units of the scale of the class and with a
sign. `extremity` lies in (0, 1]. The first family of a class is its plainest.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from bounds.numerics.rigorous import holds, value
from bounds.numerics.simplify import folded
from bounds.terms import ONE, ZERO, Apply, Term, as_term, call
from bounds.vocabulary.laws import LAWS, validity
from bounds.vocabulary.laws.classes import finite_law
from bounds.vocabulary.laws.record import Fact, deviation

FARTHEST_TWO_POINT = 12  # In sigmas. The far atom then has a probability of about 1e-32.
FARTHEST_THREE_POINT = 6
CLOSEST = Fraction(9999, 10000)  # A probability found in floats is at most this share of the best.

Family: TypeAlias = Callable[..., Apply | None]  # Takes the parameters, and the facts of the class.


def witness(law_class: Apply, family: str, reach: Fraction, extremity: Fraction) -> Apply | None:
    """A law of the family, if it has one here. The class has closed parameters.

    It is a named law, or `shift + scale*law` where the class has no named law heavy enough.
    """
    families, facts = _families_and_facts(law_class)
    law = families[family](reach, extremity, *facts)
    if law is None or law.head == "+":
        return law
    law = law.rebuilt(map(folded, law.args))
    return law if law.head == "Discrete" or holds(validity(law)) else None


def families_of(law_class: Apply) -> list[str]:
    return list(_families_and_facts(law_class)[0])


def _families_and_facts(law_class: Apply) -> tuple[dict[str, Family], list[Term]]:
    """The families that suit what the record demands, and the facts that they take."""
    law = LAWS[law_class.head]

    def stated(fact: Fact) -> Term:
        return as_term(fact(*law_class.args))

    if law.mean and law.subexponential:
        proxy, scale = law.subexponential(*law_class.args)
        return _SUBEXPONENTIAL, [stated(law.mean), deviation(proxy), scale]
    if law.mean and law.low and law.high and law.variance_bound:
        facts = (law.low, law.high, law.mean, law.variance_bound)
        return _BOUNDED_VARIANCE, [*map(stated, facts)]
    if law.mean and law.low and law.high:
        return _BOUNDED, [stated(law.low), stated(law.high), stated(law.mean)]
    if law.mean and (spread := law.variance or law.variance_proxy):
        families = _WITH_VARIANCE if law.variance else _SUBGAUSSIAN
        return families, [stated(law.mean), deviation(stated(spread))]
    return _NONNEGATIVE, [stated(law.mean) if law.mean else ONE]


def reach_of(atom: Term, law_class: Apply) -> Term:
    """The reach that puts an atom at this value."""
    families, facts = _families_and_facts(law_class)
    match facts[:2] if families is _SUBEXPONENTIAL else facts[:3]:
        case a, b, mu:
            return call("ite", atom > mu, (atom - mu) / (b - mu), (atom - mu) / (mu - a))
        case mu, sigma:
            return (atom - mu) / sigma
        case _:
            return atom / facts[0] - 1


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in [low, high], for 0 < low <= high."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    integer = math.floor(low)
    return integer + 1 / simplest_between(1 / (high - integer), 1 / (low - integer))


def _pair(mu: Term, unit: Term, reach: Fraction, probability: Fraction) -> Apply:
    """An atom at `reach` with this probability, and one on the other side that balances it."""
    atoms = sorted(
        [(reach, probability), (-reach * probability / (1 - probability), 1 - probability)]
    )
    return finite_law(*((mu + unit * offset, p) for offset, p in atoms))


def _nonnegative_pair(reach: Fraction, extremity: Fraction, mu: Term) -> Apply | None:
    if mu == ZERO or reach == 0:
        return None
    if reach > 0:
        return _pair(mu, mu, reach, extremity / (reach + extremity))
    return _pair(mu, mu, max(reach, Fraction(-1)), min(extremity, CLOSEST))


def _nonnegative_pareto(reach: Fraction, _: Fraction, mu: Term) -> Apply | None:
    return call("Pareto", mu / (1 + abs(reach)), 1 + 1 / abs(reach)) if reach else None


def _between(low: Term, high: Term, mu: Term) -> Apply | None:
    if not holds((low < mu) & (mu < high)):
        return None
    if (folded(low), folded(high)) == (ZERO, ONE):
        return call("Bernoulli", mu)
    return finite_law((low, (high - mu) / (high - low)), (high, (mu - low) / (high - low)))


def _bounded_pair(reach: Fraction, extremity: Fraction, a: Term, b: Term, mu: Term) -> Apply | None:
    near = abs(reach) if abs(reach) <= 1 else 1 / abs(reach)
    down, up = (extremity, near) if reach > 0 else (near, extremity)
    return _between(mu - (mu - a) * down, mu + (b - mu) * up, mu)


def _bounded_triple(_: Fraction, extremity: Fraction, a: Term, b: Term, mu: Term) -> Apply | None:
    if not holds((a < mu) & (mu < b)):
        return None
    ends = extremity / 2
    return finite_law(
        (a, (b - mu) / (b - a) * ends), (mu, 1 - ends), (b, (mu - a) / (b - a) * ends)
    )


def _bounded_uniform(_: Fraction, extremity: Fraction, a: Term, b: Term, mu: Term) -> Apply:
    extent = mu - a if holds(mu - a <= b - mu) else b - mu
    return call("Uniform", mu - extent * extremity, mu + extent * extremity)


def _narrow_pair(
    reach: Fraction, _: Fraction, a: Term, b: Term, mu: Term, variance: Term
) -> Apply | None:
    """An atom on the way to one end, and one as far the other way as the variance allows."""
    end, other = (b, a) if reach > 0 else (a, b)
    far = (end - mu) * min(abs(reach), Fraction(1))
    if not holds(far**2 > 0):
        return None
    near = other if holds((mu - other) * far <= variance) else mu - variance / far
    return _between(near, mu + far, mu) if reach > 0 else _between(mu + far, near, mu)


def _narrow_triple(
    reach: Fraction, _: Fraction, a: Term, b: Term, mu: Term, variance: Term
) -> Apply | None:
    if not holds((variance > 0) & (variance < (b - mu) * (mu - a))):
        return None
    p, q = variance / ((mu - a) * (b - a)), variance / ((b - mu) * (b - a))
    return finite_law((a, p), (mu, 1 - p - q), (b, q))


def _variance_pair(reach: Fraction, _: Fraction, mu: Term, sigma: Term) -> Apply | None:
    return _pair(mu, sigma, reach, 1 / (1 + reach**2)) if reach else None


def _triple(mu: Term, sigma: Term, *ends: tuple[Fraction, Fraction]) -> Apply:
    middle = (Fraction(0), 1 - sum((p for _, p in ends), Fraction(0)))
    return finite_law(*((mu + sigma * offset, p) for offset, p in sorted([*ends, middle])))


def _variance_triple(reach: Fraction, extremity: Fraction, mu: Term, sigma: Term) -> Apply | None:
    if reach**2 * extremity < 1:
        return None
    probability = 1 / (reach**2 * (1 + extremity))
    return _triple(mu, sigma, (reach, probability), (-reach * extremity, probability / extremity))


def _variance_student(reach: Fraction, _: Fraction, mu: Term, sigma: Term) -> Apply | None:
    share = 1 / (1 + abs(reach))
    if not reach:
        return None
    return call("+", mu, folded(sigma * share) * call("StudentT", 2 / (1 - share**2)))


def _just_under(best: float, extremity: Fraction) -> Fraction:
    """A simple probability below the best. The less extreme, the further below it may lie."""
    return simplest_between(Fraction(best) * CLOSEST**2 * extremity, Fraction(best) * CLOSEST)


@lru_cache(maxsize=1024)
def _kearns_saul_probability(reach: float) -> float:
    """The most that a two-point, 1-subgaussian law can put at `reach`. It bisects the logit."""
    low, high = -100.0, 30.0
    for _ in range(45):
        logit = (low + high) / 2
        width = reach * (1 + math.exp(logit))
        fits = width**2 * math.tanh(logit / 2) / (2 * logit) <= 1
        low, high = (logit, high) if fits else (low, logit)
    return 1 / (1 + math.exp(-low))


def _subgaussian_pair(reach: Fraction, extremity: Fraction, mu: Term, sigma: Term) -> Apply | None:
    if not 0 < abs(reach) <= FARTHEST_TWO_POINT:
        return None
    return _pair(
        mu, sigma, reach, _just_under(_kearns_saul_probability(float(abs(reach))), extremity)
    )


def _subgaussian_triple(
    reach: Fraction, extremity: Fraction, mu: Term, sigma: Term
) -> Apply | None:
    """Atoms at -reach, 0 and reach, with as much at the ends as the mgf allows."""
    if not 0 < abs(reach) <= FARTHEST_THREE_POINT:
        return None
    if reach**2 <= 3:
        ends = min(Fraction(1), 1 / reach**2)
    else:
        rates = np.linspace(0.01, 2, 400) * float(reach)
        extent = np.expm1(rates**2 / 2) / (np.cosh(rates * float(reach)) - 1)
        ends = _just_under(float(extent.min()), extremity)
    return _triple(mu, sigma, (reach, ends / 2), (-reach, ends / 2))


def _subexponential_triple(
    reach: Fraction, extremity: Fraction, mu: Term, nu: Term, scale: Term
) -> Apply | None:
    """Atoms at -reach, 0 and reach, with as much at the ends as Bennett's bound allows."""
    u = float(value(nu / scale)) * abs(reach)
    if not (abs(reach) >= 1 and 1e-4 < u < 100):
        return None
    ends = _just_under(u**2 / (2 * reach**2 * (math.expm1(u) - u)), extremity)
    return _triple(mu, nu, (reach, ends / 2), (-reach, ends / 2))


def _ignoring_scale(family: Family) -> Family:
    return lambda reach, extremity, mu, nu, scale: family(reach, extremity, mu, nu)


def _by_moments(law: Callable[[Term, Term], Apply]) -> Family:
    return lambda reach, extremity, mu, sigma: law(mu, sigma)


_NONNEGATIVE: dict[str, Family] = {
    "two-point": _nonnegative_pair,
    "constant": lambda reach, extremity, mu: finite_law((mu, 1)),
    "Exponential": lambda reach, extremity, mu: None if mu == ZERO else call("Exponential", 1 / mu),
    "Poisson": lambda reach, extremity, mu: call("Poisson", mu),
    "Pareto": _nonnegative_pareto,
}
_BOUNDED: dict[str, Family] = {
    "ends": lambda reach, extremity, a, b, mu: _between(a, b, mu),
    "constant": lambda reach, extremity, a, b, mu: finite_law((mu, 1)),
    "two-point": _bounded_pair,
    "three-point": _bounded_triple,
    "Uniform": _bounded_uniform,
}
_WITH_VARIANCE: dict[str, Family] = {
    "two-point": _variance_pair,
    "three-point": _variance_triple,
    **{name: _by_moments(law.with_moments) for name, law in LAWS.items() if law.with_moments},
    "Student": _variance_student,
}
_SUBGAUSSIAN: dict[str, Family] = {
    "Normal": _WITH_VARIANCE["Normal"],
    "signs": lambda reach, extremity, mu, sigma: _pair(mu, sigma, Fraction(1), Fraction(1, 2)),
    "constant": lambda reach, extremity, mu, sigma: finite_law((mu, 1)),
    "two-point": _subgaussian_pair,
    "three-point": _subgaussian_triple,
}
_BOUNDED_VARIANCE: dict[str, Family] = {
    "two-point": _narrow_pair,
    "constant": lambda reach, extremity, a, b, mu, variance: finite_law((mu, 1)),
    "three-point": _narrow_triple,
}
_SUBEXPONENTIAL: dict[str, Family] = {
    **{name: _ignoring_scale(family) for name, family in _SUBGAUSSIAN.items()},
    "far three-point": _subexponential_triple,
}
QUICK_TO_ADD = {"two-point", "constant", "ends", "signs", "Normal", "Exponential", "Poisson"}
HEAVIEST = ("Pareto", "Student", "Normal")  # The first of these that a class has.
# How often a search draws each family, if not once. A shifted Student law is not in the claim
# language, so it serves only to show that a moment may be infinite.
WEIGHTS = {"two-point": 4, "three-point": 2, "ends": 4, "signs": 2, "Normal": 3, "Student": 0}
