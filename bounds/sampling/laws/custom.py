"""Laws that users add from `scipy.stats`."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from math import isfinite, isnan
from typing import Any

from numpy.random import Generator

from bounds.numerics.constants import Real
from bounds.numerics.rigorous import approximate
from bounds.sampling.laws.base import Floats, Law
from bounds.terms import TRUE, Apply, Number, Term
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary import laws
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.policies import POLICIES

_RESERVED = "P E Var mean total maximum regret pulls sum list integer pi e and or not in neg"
_registered: dict[str, Any] = {}


def register_law(name: str, distribution: Any) -> None:
    """Let claims declare `X ~ name(...)`. Such a law is only ever simulated.

    A frozen distribution, such as `lognorm(0.5)`, takes no parameters there. A family, such as
    `lognorm`, takes its shape parameters in SciPy's order.
    """
    taken = {*laws.LAWS, *FUNCTIONS, *POLICIES, *_RESERVED.split()} - _registered.keys()
    if not (name.isascii() and name.isidentifier()) or name in taken:
        raise BoundsError(f"cannot name a law {name!r}: choose a name that is not in the language")
    if not all(hasattr(distribution, method) for method in ("rvs", "support", "ppf", "isf")):
        raise BoundsError(f"{name} must be a distribution of one variable from scipy.stats")
    shapes = getattr(distribution, "shapes", None) or ""
    laws.LAWS[name] = laws.Law(tuple(shapes.replace(",", " ").split()), lambda *_: TRUE)
    _registered[name] = distribution


def frozen(law: Apply) -> Any:
    """The SciPy distribution of a registered law with closed parameters; None for any other."""
    distribution = _registered.get(law.head)
    if callable(distribution):
        distribution = distribution(*map(approximate, law.args))
    if distribution is not None and isnan(distribution.support()[0]):
        raise Undefined(f"the parameters of {law} are not valid")
    return distribution


@dataclass(frozen=True)
class Registered(Law):
    distribution: Any

    @property
    def discrete(self) -> bool:
        return hasattr(self.distribution, "pmf")

    def end(self, upper: bool) -> Term | None:
        end = float(self.distribution.support()[int(upper)])
        return Number(Fraction(end)) if isfinite(end) else None

    def chance(self, relation: str, x: Term) -> Real:
        raise Undecided("SciPy's tails are not rigorous")

    def rough_chance(self, relation: str, x: float) -> float:
        if relation == "<=":
            return float(self.distribution.cdf(x))
        atom = self.distribution.pmf(x) if self.discrete else 0  # SciPy's `sf` leaves it out.
        return float(self.distribution.sf(x) + atom)

    def exactly(self, drawn: float) -> Term | None:
        return Number(Fraction(drawn)) if self.discrete else None

    def draw(self, rng: Generator, size: Any, tilt: float = 0.0) -> Floats:
        return self.distribution.rvs(size=size, random_state=rng).astype(float)

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        return self.distribution.isf(mass) if upper else self.distribution.ppf(mass)
