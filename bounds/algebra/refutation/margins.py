"""How close a formula is to failing, so that a search can tell truth from rounding noise."""

from __future__ import annotations

import math
from collections import Counter
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from bounds.numerics.floats import Array, Columns, FloatArrays, array
from bounds.numerics.quadrature import is_limit
from bounds.numerics.rigorous import Point, TooLarge, ball, refine, truth, value
from bounds.numerics.rounding import ROUNDING, UNDERFLOW, RoundedFloats
from bounds.terms import (
    OPPOSITE,
    RELATIONS,
    ZERO,
    Apply,
    Binder,
    Term,
    all_of,
    any_of,
    heads,
    is_a,
    is_infinite,
    subterms,
)
from bounds.terms.errors import Undecided, Undefined

SEARCH_PRECISIONS = (192, 1792)
# What a gap is measured against. Each leads a descent to different places.
SIDES, SUMMANDS, NOTHING = SCALES = range(3)


class Margin(NamedTuple):
    """The formula surely holds where `low >= 0`, and surely fails where `high < 0`."""

    low: Array
    high: Array


@lru_cache(maxsize=1024)
def negation(formula: Term) -> Term:
    match formula:
        case Apply("not", (part,)):
            return part
        case Apply("and", parts):
            return any_of(map(negation, parts))
        case Apply("or", parts):
            return all_of(map(negation, parts))
        case Apply("implies", (premise, conclusion)):
            return premise & negation(conclusion)
        case Apply(head, args) if head in RELATIONS:
            return Apply(OPPOSITE[head], args)
    return ~formula


def links(formula: Term) -> list[Apply]:
    """The relations inside a formula that speak only of its free names."""
    return [
        part
        for part in subterms(formula)
        if isinstance(part, Apply) and part.head in RELATIONS and part.names <= formula.names
    ]


def _signed_summands(term: Term, sign: int = 1) -> list[tuple[Term, int]]:
    match term:
        case Apply("+" | "-" as head, (a, b)):
            return _signed_summands(a, sign) + _signed_summands(b, sign if head == "+" else -sign)
        case Apply("neg", (a,)):
            return _signed_summands(a, -sign)
    return [] if term == ZERO else [(term, sign)]


@lru_cache(maxsize=1024)
def _cancelled(small: Term, large: Term) -> tuple[list[tuple[Term, int]], ...]:
    """The summands of each side, less those that the sides share."""
    first, second = Counter(_signed_summands(small)), Counter(_signed_summands(large))
    return list((first - second).elements()), list((second - first).elements())


class Margins(RoundedFloats):
    """Bounds the margins of formulas, on arrays of floats."""

    def __init__(self, env: Columns, scale: Array = SIDES) -> None:
        super().__init__(env)
        self.scale = scale

    def gap(self, small: Term, large: Term) -> Margin:
        """Bounds on `large - small`, relative to the scale."""
        sides, error, bulk = [], np.float64(0), np.float64(0)
        both = _cancelled(small, large)
        for summands in both:
            total = np.float64(0)
            for summand, sign in summands:
                x, slack = self(summand)
                total, bulk = total + sign * x, bulk + abs(x)
                error = error + slack + (ROUNDING * abs(x) if len(summands) > 1 else 0)
            sides.append(total)
        size = abs(sides[0]) + abs(sides[1]) if all(both) else bulk
        scale = np.choose(self.scale, (size, bulk, 1.0)) + UNDERFLOW
        gap = sides[1] - sides[0]
        return Margin(
            np.fmax((gap - error) / scale, -np.inf), np.fmin((gap + error) / scale, np.inf)
        )

    def margin(self, formula: Term) -> Margin:
        """Where the formula is undefined or overflows, nothing is sure."""
        match formula:
            case Apply("<=", (a, b)) | Apply(">=", (b, a)):
                return self.gap(a, b)
            case Apply("<", (a, b)) | Apply(">", (b, a)):
                return Margin(*(bound - UNDERFLOW for bound in self.gap(a, b)))
            case Apply("=", (a, b)):
                low, high = self.gap(a, b)
                return Margin(np.minimum(low, -high), np.minimum(high, -low).clip(max=0))
            case Apply("!=", (a, b)):
                return self.margin((a < b) | (a > b))
            case Apply("integer", (inner,)):
                x, error = self(inner)
                distance = abs(x - np.round(x))
                return Margin(np.fmax(-distance - error, -1), np.fmin(error - distance, 0))
            case Apply("not", (Apply("integer") as part,)):
                low, high = self.margin(part)
                return Margin(-high - UNDERFLOW, -low - UNDERFLOW)
            case Apply("not", (part,)) if (opposite := negation(part)) != formula:
                return self.margin(opposite)
            case Apply("implies", (premise, conclusion)):
                return self.margin(negation(premise) | conclusion)
            case Apply("and" | "or" as head, parts):
                join, unit = (np.minimum, np.inf) if head == "and" else (np.maximum, -np.inf)
                margins = [self.margin(part) for part in parts]
                return Margin(*(reduce(join, (m[end] for m in margins), unit) for end in (0, 1)))
            case Binder() | Apply("not", (Binder(),)):
                holds = FloatArrays(self.point)(formula)
                return Margin(*(np.nan_to_num(2 * holds - 1, nan=x) for x in (-np.inf, np.inf)))
        return Margin(-np.inf, np.inf)

    def shortfall(self, condition: Term) -> Array:
        """From 0, where the condition holds or is on its very edge, to 1."""
        low, high = self.margin(condition)
        sides = (
            condition.args if isinstance(condition, Apply) and condition.head in RELATIONS else ()
        )
        if any(not side.names and np.isinf(self(side)[0]) for side in sides):
            return 1.0 - array(
                condition, self.point
            )  # A limit beyond floats still compares rightly.
        if is_a(condition, "<", ">", "!="):
            return np.where(low >= 0, 0, np.clip(-low, 1e-15, 1))
        return np.where((high >= 0) & (low > -1e-11), 0, np.clip(-low, 0, 1))

    def longest_sum(self, formula: Term) -> Array:
        lengths = [
            self(part.limits[1] - part.limits[0])[0]
            for part in subterms(formula)
            if isinstance(part, Binder) and part.limits and part.names <= formula.names
            if not (is_limit(part) or any(map(is_infinite, part.limits)))
        ]
        return reduce(np.fmax, lengths, 0)


def precise_margin(formula: Term, point: Point) -> float:
    """The relative margin at one point, in balls: 0 for a tie, and infinite if out of reach."""
    try:
        return refine(lambda: _precise_margin(formula, point), SEARCH_PRECISIONS)
    except _Tie:
        return 0.0
    except (TooLarge, Undefined):
        return math.inf
    except Undecided:  # A rounding that cannot be decided is a tie too.
        return 0.0 if heads(formula) & {"ceil", "floor"} else math.inf


class _Tie(Undecided):
    """The two sides agree to every digit computed."""


def _precise_margin(formula: Term, point: Point) -> float:
    match formula:
        case Apply("and" | "or" as head, parts) if parts:
            return (min if head == "and" else max)(precise_margin(part, point) for part in parts)
        case Apply(head, args) if head in RELATIONS:
            a, b = (value(side, point) for side in args)
            if a == b:
                return 0.0
            gap = ball(b) - ball(a)
            if gap.rel_accuracy_bits() < 40:
                raise _Tie("too close to call")
            size = max(float(abs(gap) / (abs(ball(a)) + abs(ball(b)))), UNDERFLOW)
            return size if truth(formula, point) else -size
    return 1.0 if truth(formula, point) else -1.0
