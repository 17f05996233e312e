"""Branch and bound: covers the domain with boxes, on each of which intervals settle the goal."""

from __future__ import annotations

from contextlib import suppress

from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.polynomials import Fact, Poly, variable
from bounds.algebra.trusted.problems import Problem, Unsettled, requirements
from bounds.algebra.trusted.ranges import Ranges
from bounds.numerics import intervals
from bounds.numerics.intervals import NOUGHT, Interval
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import Ball

Box = dict[str, Interval]


class _BoxRanges(Ranges):
    def __init__(self, box: Box) -> None:
        super().__init__({variable(name).as_atom: side for name, side in box.items()})

    def shows(self, fact: Fact) -> bool:
        low, high = self.of(fact.poly)
        if fact.relation == "!=":
            return bool(low > NOUGHT or high < NOUGHT)
        return fact.is_inequality and _suffices(low, fact)


def _suffices(low: Ball, fact: Fact) -> bool:
    return bool(low > NOUGHT if fact.relation == ">" else low >= NOUGHT)


def _middle(side: Interval) -> Ball:
    low, high = side
    if not high.is_finite():
        return (max(low * low, low + 1) if low >= 0 else NOUGHT).mid()
    if not low.is_finite():
        return -_middle(intervals.negate(side))
    return ((low * high).sqrt() if low > 0 and high > 8 * low else (low + high) / 2).mid()


class _Cover:
    def __init__(self, problem: Problem) -> None:
        self.goal = problem.goal
        self.names = sorted(self.goal.poly.names)
        self.integers = {x for x in self.names if problem.signs.is_integer(variable(x))}
        self.outside = [
            fact.negation
            for fact in problem.facts
            if fact.is_inequality and fact.poly.names <= set(self.names) and fact.poly.size > 3
        ]
        self.slopes: dict[str, Poly] = {}
        with suppress(Refused):
            self.slopes = {x: derivative(self.goal.poly, x) for x in self.names}
        self.domain = list(dict.fromkeys(requirements(self.goal.poly)))

    def split(self, box: Box) -> list[Box]:
        """Boxes that are left to settle in place of this one."""
        ranges = _BoxRanges(box)
        if ranges.shows(self.goal) or any(map(ranges.shows, self.outside)):
            return []
        loss = {x: (high - low) / (1 + min(abs(low), abs(high))) for x, (low, high) in box.items()}
        if self.is_smooth(ranges) and all(end.is_finite() for side in box.values() for end in side):
            centre, error = {}, Interval(NOUGHT, NOUGHT)
            for x, side in box.items():
                slope = ranges.of(self.slopes[x])
                point = side[0] if slope[0] >= 0 else side[1] if slope[1] <= 0 else _middle(side)
                point = min(max(point, side[0]), side[1])
                change = intervals.multiply(slope, intervals.add(side, intervals.around(-point)))
                centre[x], loss[x] = Interval(point, point), -change.low
                error = intervals.add(error, change)
            value = _BoxRanges(centre).of(self.goal.poly)
            if _suffices(intervals.add(value, error)[0], self.goal):
                return []
        wide = [x for x in self.names if box[x][0] < _middle(box[x]) < box[x][1]]
        if not wide:
            raise Refused("a box is too small to split")
        x = max(wide, key=lambda x: (_size(loss[x]), _size(box[x][1] - box[x][0])))
        halves = [Interval(box[x].low, _middle(box[x])), Interval(_middle(box[x]), box[x].high)]
        if x in self.integers:
            halves = [intervals.integers(half) for half in halves]
        return [{**box, x: half} for half in halves if not half[0] > half[1]]

    def is_smooth(self, ranges: _BoxRanges) -> bool:
        needs = (need.goal.strictly for need in self.domain if need.goal.poly.names)
        return bool(self.slopes) and all(map(ranges.shows, needs))


def _size(x: Ball) -> float:
    return float(x) if x.is_finite() else float("inf")


def cover(problem: Problem, most: int) -> None:
    """Raise `Refused` unless so many boxes show the goal."""
    search = _Cover(problem)
    boxes = [{x: problem.signs.range(variable(x)) for x in search.names}]
    used = 0
    with suppress(Refused):
        while 0 < len(boxes) <= 40 * len(search.names) + 1 and used < most:
            boxes[-1:] = search.split(boxes[-1])  # If that is refused, the box stays.
            used += 1
    if boxes:
        raise Unsettled(used * (1 + len(search.names)) * problem.goal.poly.size / 200)
