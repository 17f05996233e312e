"""The finite laws that stand for a declared law at one node of a tree.

They are suggestions, with unknowns for a search to settle: each is later shown to be of its class.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from bounds.numerics.simplify import folded
from bounds.terms import ONE, Apply, Term, as_term, call
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.laws.record import deviation


class Spread(StrEnum):
    CONSTANT = "constant"
    SIGNS = "signs"  # Two equally likely values, as far apart as the class allows.
    ENDS = "ends"  # The two ends of the support.
    SKEWED = "skewed"  # Two values, as far apart as the class allows for their odds.
    SHRUNK = "shrunk"  # The same, drawn towards the mean.
    TRIPLE = "triple"  # The mean, and a value as far on each side.


class Branch(NamedTuple):
    value: Term
    probability: Term


def branches(law: Apply, spread: Spread, unknown: Callable[[str], Term]) -> list[Branch]:
    """The highest value comes first. `unknown` gives the `odds`, or a `share` in [0, 1]."""
    record, args = LAWS[law.head], law.args
    if record.outcomes:
        listed = [Branch(as_term(x), as_term(p)) for x, p in record.outcomes(*args)]
        return [branch for branch in listed[::-1] if folded(branch.probability) != as_term(0)]
    if not (record.is_class and record.mean):
        raise Undecided(f"{law} has no finite list of values")
    mu = as_term(record.mean(*args))
    if spread is Spread.CONSTANT and not record.variance:
        return [Branch(mu, ONE)]
    if spread is Spread.ENDS and record.low and record.high and not record.variance_bound:
        a, b = as_term(record.low(*args)), as_term(record.high(*args))
        return [Branch(b, (mu - a) / (b - a)), Branch(a, (b - mu) / (b - a))]
    is_even = spread in (Spread.CONSTANT, Spread.SIGNS, Spread.ENDS)
    r = ONE if is_even else unknown("odds")
    if spread is Spread.TRIPLE:
        reach, p = _deviation(law, mu, 1 + r, 1 + r) * (1 + r), 1 / (2 * (1 + r) ** 2)
        return [Branch(mu + reach, p), Branch(mu, 1 - 2 * p), Branch(mu - reach, p)]
    s = _deviation(law, mu, r, 1 / r)
    if spread is Spread.SHRUNK and not record.variance:
        s = s * unknown("share")
    half = as_term(Fraction(1, 2))
    p, q = (half, half) if is_even else (1 / (1 + r**2), r**2 / (1 + r**2))
    return [Branch(folded(mu + s * r), p), Branch(folded(mu - s / r), q)]


def _deviation(law: Apply, mu: Term, up: Term, down: Term) -> Term:
    """The largest that the class allows a law whose ends are so many deviations from its mean."""
    record, args = LAWS[law.head], law.args
    if record.variance:
        return deviation(as_term(record.variance(*args)))
    limits = []
    if record.low:
        limits.append((mu - record.low(*args)) / down)
    if record.high:
        limits.append((record.high(*args) - mu) / up)
    if record.variance_bound:
        limits.append(deviation(as_term(record.variance_bound(*args))))
    if record.variance_proxy:  # By Hoeffding's lemma.
        limits.append(2 * deviation(as_term(record.variance_proxy(*args))) / (up + down))
    if record.subexponential:
        limits.append(2 * deviation(record.subexponential(*args)[0]) / (up + down))
    return limits[0] if len(limits) == 1 else call("min", *limits)
