"""The laws that stand for a class in a search. They are suggestions: see `membership`.

A family of laws has two knobs. `reach` places an atom, in units of the class's own scale and with a
sign. `dial` lies in (0, 1], and 1 is the most extreme. The first family of a class is its plainest.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

import numpy as np

from bounds.algebra.roots import folded
from bounds.numerics.rigorous import holds
from bounds.terms import Apply, Number, Operand, Term, call
from bounds.vocabulary.laws import validity

FARTHEST_TWO_POINT = 12  # In sigmas. The far atom then has a probability of about 1e-32.
FARTHEST_THREE_POINT = 6
CLOSEST = Fraction(9999, 10000)  # A probability found in floats is at most this share of the best.
ZERO, ONE = Number(0), Number(1)


def witness(law_class: Apply, family: str, reach: Fraction, dial: Fraction) -> Apply | None:
    """A law of the family, if it has one here. The class has closed parameters.

    It is a named law, or `shift + scale*law` where the class has no named law heavy enough.
    """
    law = FAMILIES[law_class.head][family](reach, dial, *law_class.args)
    if law is None or law.head == "+":
        return law
    law = law.rebuilt(map(folded, law.args))
    return law if law.head == "Discrete" or holds(validity(law)) else None


def reach_of(atom: Term, law_class: Apply) -> Term:
    """The reach that puts an atom at this value."""
    match law_class.head, law_class.args:
        case "NonNegative", (mu,):
            return atom / mu - 1
        case "Bounded", (a, b, mu):
            return call("ite", atom > mu, (atom - mu) / (b - mu), (atom - mu) / (mu - a))
    mu, sigma = law_class.args
    return (atom - mu) / sigma


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in [low, high], for 0 < low <= high."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def _discrete(*atoms: tuple[Term, Operand]) -> Apply:
    kept = [(x, p) for x, p in atoms if p != 0]
    return call(
        "Discrete", call("list", *(x for x, _ in kept)), call("list", *(p for _, p in kept))
    )


def _pair(mu: Term, unit: Term, reach: Fraction, chance: Fraction) -> Apply:
    """An atom at `reach` with this chance, and one on the other side that balances it."""
    atoms = sorted([(reach, chance), (-reach * chance / (1 - chance), 1 - chance)])
    return _discrete(*((mu + unit * offset, p) for offset, p in atoms))


def _constant(mu: Term) -> Apply:
    return _discrete((mu, 1))


def _nonnegative_pair(reach: Fraction, dial: Fraction, mu: Term) -> Apply | None:
    if mu == ZERO or reach == 0:
        return None
    if reach > 0:
        return _pair(mu, mu, reach, dial / (reach + dial))
    return _pair(mu, mu, max(reach, Fraction(-1)), min(dial, CLOSEST))


def _nonnegative_pareto(reach: Fraction, _: Fraction, mu: Term) -> Apply | None:
    return call("Pareto", mu / (1 + abs(reach)), 1 + 1 / abs(reach)) if reach else None


def _between(low: Term, high: Term, mu: Term) -> Apply | None:
    if not holds((low < mu) & (mu < high)):
        return None
    if (folded(low), folded(high)) == (ZERO, ONE):
        return call("Bernoulli", mu)
    return _discrete((low, (high - mu) / (high - low)), (high, (mu - low) / (high - low)))


def _bounded_pair(reach: Fraction, dial: Fraction, a: Term, b: Term, mu: Term) -> Apply | None:
    near = abs(reach) if abs(reach) <= 1 else 1 / abs(reach)
    down, up = (dial, near) if reach > 0 else (near, dial)
    return _between(mu - (mu - a) * down, mu + (b - mu) * up, mu)


def _bounded_triple(_: Fraction, dial: Fraction, a: Term, b: Term, mu: Term) -> Apply | None:
    if not holds((a < mu) & (mu < b)):
        return None
    ends = dial / 2
    return _discrete((a, (b - mu) / (b - a) * ends), (mu, 1 - ends), (b, (mu - a) / (b - a) * ends))


def _bounded_uniform(_: Fraction, dial: Fraction, a: Term, b: Term, mu: Term) -> Apply:
    room = mu - a if holds(mu - a <= b - mu) else b - mu
    return call("Uniform", mu - room * dial, mu + room * dial)


def _variance_pair(reach: Fraction, _: Fraction, mu: Term, sigma: Term) -> Apply | None:
    return _pair(mu, sigma, reach, 1 / (1 + reach**2)) if reach else None


def _triple(mu: Term, sigma: Term, *ends: tuple[Fraction, Fraction]) -> Apply:
    middle = (Fraction(0), 1 - sum((p for _, p in ends), Fraction(0)))
    return _discrete(*((mu + sigma * offset, p) for offset, p in sorted([*ends, middle])))


def _variance_triple(reach: Fraction, dial: Fraction, mu: Term, sigma: Term) -> Apply | None:
    if reach**2 * dial < 1:
        return None
    chance = 1 / (reach**2 * (1 + dial))
    return _triple(mu, sigma, (reach, chance), (-reach * dial, chance / dial))


def _variance_uniform(_: Fraction, __: Fraction, mu: Term, sigma: Term) -> Apply:
    radius = sigma * call("sqrt", 3)
    return call("Uniform", mu - radius, mu + radius)


def _variance_student(reach: Fraction, _: Fraction, mu: Term, sigma: Term) -> Apply | None:
    share = 1 / (1 + abs(reach))
    if not reach:
        return None
    return call("+", mu, folded(sigma * share) * call("StudentT", 2 / (1 - share**2)))


def _just_under(best: float, dial: Fraction) -> Fraction:
    """A simple chance below the best. The lower the dial, the further below it may lie."""
    return simplest_between(Fraction(best) * CLOSEST**2 * dial, Fraction(best) * CLOSEST)


@lru_cache(maxsize=1024)
def _kearns_saul_chance(reach: float) -> float:
    """The most that a two-point, 1-subgaussian law can put at `reach`. It bisects the logit."""
    low, high = -100.0, 30.0
    for _ in range(45):
        logit = (low + high) / 2
        width = reach * (1 + math.exp(logit))
        fits = width**2 * math.tanh(logit / 2) / (2 * logit) <= 1
        low, high = (logit, high) if fits else (low, logit)
    return 1 / (1 + math.exp(-low))


def _subgaussian_pair(reach: Fraction, dial: Fraction, mu: Term, sigma: Term) -> Apply | None:
    if not 0 < abs(reach) <= FARTHEST_TWO_POINT:
        return None
    return _pair(mu, sigma, reach, _just_under(_kearns_saul_chance(float(abs(reach))), dial))


def _subgaussian_triple(reach: Fraction, dial: Fraction, mu: Term, sigma: Term) -> Apply | None:
    """Atoms at -reach, 0 and reach, with as much at the ends as the mgf allows."""
    if not 0 < abs(reach) <= FARTHEST_THREE_POINT:
        return None
    if reach**2 <= 3:
        ends = min(Fraction(1), 1 / reach**2)
    else:
        rates = np.linspace(0.01, 2, 400) * float(reach)
        room = np.expm1(rates**2 / 2) / (np.cosh(rates * float(reach)) - 1)
        ends = _just_under(float(room.min()), dial)
    return _triple(mu, sigma, (reach, ends / 2), (-reach, ends / 2))


FAMILIES: dict[str, dict[str, Callable[..., Apply | None]]] = {
    "NonNegative": {
        "two-point": _nonnegative_pair,
        "constant": lambda reach, dial, mu: _constant(mu),
        "exponential": lambda reach, dial, mu: None if mu == ZERO else call("Exponential", 1 / mu),
        "Poisson": lambda reach, dial, mu: call("Poisson", mu),
        "Pareto": _nonnegative_pareto,
    },
    "Bounded": {
        "ends": lambda reach, dial, a, b, mu: _between(a, b, mu),
        "constant": lambda reach, dial, a, b, mu: _constant(mu),
        "two-point": _bounded_pair,
        "three-point": _bounded_triple,
        "uniform": _bounded_uniform,
    },
    "FiniteVariance": {
        "two-point": _variance_pair,
        "three-point": _variance_triple,
        "normal": lambda reach, dial, mu, sigma: call("Normal", mu, sigma),
        "Laplace": lambda reach, dial, mu, sigma: call("Laplace", mu, sigma / call("sqrt", 2)),
        "uniform": _variance_uniform,
        "Student": _variance_student,
    },
    "SubGaussian": {
        "normal": lambda reach, dial, mu, sigma: call("Normal", mu, sigma),
        "signs": lambda reach, dial, mu, sigma: _pair(mu, sigma, Fraction(1), Fraction(1, 2)),
        "constant": lambda reach, dial, mu, sigma: _constant(mu),
        "two-point": _subgaussian_pair,
        "three-point": _subgaussian_triple,
    },
}
SLOW_TO_ADD = frozenset(("three-point", "uniform", "Laplace", "Pareto", "Student"))
# How often a search draws each family, if not once. A shifted Student law is not in the claim
# language, so it serves only to show that a moment may be infinite.
WEIGHTS = {"two-point": 4, "three-point": 2, "ends": 4, "signs": 2, "normal": 3, "Student": 0}
