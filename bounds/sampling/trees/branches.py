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
from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.laws.record import deviation


class Family(StrEnum):
    CONSTANT = "constant"
    SIGNS = "signs"  # Two equally likely values, as far apart as the class allows.
    ENDS = "ends"  # The two ends of the support.
    SKEWED = "skewed"  # Two values, as far apart as the class allows for their odds.
    RARE = "rare"  # Skewed at the first time, and signs after it.
    SHRUNK = "shrunk"  # The same, drawn towards the mean.
    TRIPLE = "triple"  # The mean, and a value as far on each side.


class Branch(NamedTuple):
    value: Term
    probability: Term


def has_branches(law: Apply) -> bool:
    return LAWS[law.head].is_class or LAWS[law.head].outcomes is not None


def constant_member(law: Apply) -> Term | None:
    """The mean, if a constant is in the class wherever its parameters are valid."""
    record = LAWS[law.head]
    if record.is_class and record.mean and not record.variance:
        return as_term(record.mean(*law.args))
    return None


def branches(law: Apply, family: Family, unknown: Callable[[str], Term]) -> list[Branch]:
    """The highest value comes first. `unknown` gives the `odds`, or a `share` in [0, 1]."""
    record, args = LAWS[law.head], law.args
    if record.outcomes:
        listed = [Branch(as_term(x), as_term(p)) for x, p in record.outcomes(*args)]
        return [branch for branch in listed[::-1] if folded(branch.probability) != as_term(0)]
    assert record.mean
    mu = as_term(record.mean(*args))
    if family is Family.CONSTANT and not record.variance:
        return [Branch(mu, ONE)]
    if family is Family.ENDS and record.low and record.high and not record.variance_bound:
        a, b = as_term(record.low(*args)), as_term(record.high(*args))
        return [Branch(b, (mu - a) / (b - a)), Branch(a, (b - mu) / (b - a))]
    is_even = family in (Family.CONSTANT, Family.SIGNS, Family.ENDS)
    r = ONE if is_even else unknown("odds")
    if family is Family.TRIPLE:
        reach, p = _deviation(law, mu, 1 + r, 1 + r) * (1 + r), 1 / (2 * (1 + r) ** 2)
        return [Branch(mu + reach, p), Branch(mu, 1 - 2 * p), Branch(mu - reach, p)]
    s = _deviation(law, mu, r, 1 / r)
    if family is Family.SHRUNK and not record.variance:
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
