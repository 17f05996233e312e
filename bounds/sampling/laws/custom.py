"""Laws that users add from `scipy.stats`."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import inf, isfinite, isnan, nextafter

import numpy as np
from numpy.random import Generator

from bounds.numerics.constants import Real
from bounds.numerics.floats import Array
from bounds.numerics.rigorous import approximate, holds
from bounds.sampling.laws.base import LARGEST_COUNT, TINY, Distribution, Shape
from bounds.terms import FALSE, TRUE, Apply, Number, Term, equal
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary import laws
from bounds.vocabulary.laws.record import SciPyDistribution
from bounds.vocabulary.policies import POLICIES
from bounds.vocabulary.registering import free_head

LARGEST_PARAMETER = 1e9  # Of a shape, which SciPy may pass on to one of NumPy's samplers.


def register_law(name: str, distribution: SciPyDistribution) -> None:
    """Let claims declare `X ~ name(...)`. Such a law is only ever simulated.

    A frozen distribution, such as `lognorm(0.5)`, takes no parameters there. A family, such as
    `lognorm`, takes its shape parameters in SciPy's order.
    """
    head = free_head(name, "law", POLICIES)
    if not all(hasattr(distribution, method) for method in ("rvs", "support", "ppf", "isf")):
        raise BoundsError(f"{name} must be a distribution of one variable from scipy.stats")
    shapes = tuple((getattr(distribution, "shapes", None) or "").replace(",", " ").split())
    valid = partial(_validity, distribution)
    laws.LAWS[head] = laws.Law(shapes, valid, distribution=distribution)


def _validity(distribution: SciPyDistribution, *parameters: Term) -> Term | None:
    """SciPy states no condition. It only accepts or rejects floats, so try those on each side."""
    if any(parameter.names for parameter in parameters):
        return None
    try:
        sides = [[_rounded(x, towards) for x in parameters] for towards in (-inf, inf)]
    except (Undecided, Undefined, OverflowError):
        return None
    rejected = [isnan(distribution.support(*floats)[0]) for floats in sides]
    return FALSE if all(rejected) else None if any(rejected) else TRUE


def _rounded(term: Term, towards: float) -> float:
    near = approximate(term)
    return near if holds(equal(term, Fraction(near))) else nextafter(near, towards)


def frozen(law: Apply) -> SciPyDistribution | None:
    """The SciPy distribution of a registered law with closed parameters; None for any other."""
    distribution = laws.LAWS[law.head].distribution
    return distribution(*map(approximate, law.args)) if callable(distribution) else distribution


def _is_plain(x: float) -> bool:
    """Whether a float is short enough to be meant exactly, as 0.5 is and 0.1 is not."""
    return abs(x) < LARGEST_COUNT and (x * 1024).is_integer()


@dataclass(frozen=True)
class Registered(Distribution):
    distribution: SciPyDistribution

    def __str__(self) -> str:
        return "a registered law"

    @property
    def discrete(self) -> bool:
        return hasattr(self.distribution, "pmf")

    def end(self, upper: bool) -> Term | None:
        end = float(self.distribution.support()[int(upper)])
        if not isfinite(end):
            return None
        return Number(Fraction(end if _is_plain(end) else nextafter(end, inf if upper else -inf)))

    def probability(self, relation: str, x: Term) -> Real:
        raise Undecided("SciPy's tails are not rigorous")

    def rough_probability(self, relation: str, x: float) -> float:
        if relation == "<=":
            return float(self.distribution.cdf(x))
        atom = self.distribution.pmf(x) if self.discrete else 0  # SciPy's `sf` leaves it out.
        return float(self.distribution.sf(x) + atom)

    def exactly(self, drawn: float) -> Term | None:
        return Number(Fraction(drawn)) if self.discrete and _is_plain(drawn) else None

    def is_faithful(self, tilt: float = 0.0) -> bool:
        """SciPy states no range, so only huge shapes and huge draws are refused."""
        law = self.distribution
        shapes = [*law.args[: law.dist.numargs]] if hasattr(law, "dist") else []
        shapes += [x for key, x in getattr(law, "kwds", {}).items() if key not in ("loc", "scale")]
        return all(np.all(np.abs(shape) <= LARGEST_PARAMETER) for shape in shapes)

    def sample(self, rng: Generator, size: Shape, tilt: float) -> Array:
        draws = self.distribution.rvs(size=size, random_state=rng).astype(float)
        is_huge = abs(draws) >= (LARGEST_COUNT if self.discrete else TINY**-0.5)
        return np.where(is_huge, inf, draws)  # Its integers or its squares may have overflowed.

    def rough_quantile(self, mass: Array, upper: bool) -> Array:
        return self.distribution.isf(mass) if upper else self.distribution.ppf(mass)
