"""The probability that a walk of two kinds of step ever meets a condition, by counting its paths.

If the condition at time k reads only sums of the first k terms, it depends on just how many of
them took the first value. So the paths are added up on a lattice, one time after another.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

import numpy as np

from bounds.numerics.floats import Array
from bounds.numerics.rigorous import value
from bounds.sampling.paths.evaluation import BoundedPaths, Draws, RoughPaths
from bounds.sampling.paths.horizons import integer
from bounds.terms import ONE, Apply, Binder, Lambda, Symbol, Term, as_term, call, heads, replace
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS

TIME, FIRSTS = Symbol("the time"), Symbol("the count of first values")
LONGEST_WALK = 20_000
CELLS, BLOCK = 2**21, 2**16  # Of the lattice that are looked at, in all and at once.
STEP_ERROR, UNDERFLOW = 2.0**-50, 1e-290  # The rounding of one time, relative and absolute.


@dataclass(frozen=True)
class PathCount:
    """The event that `condition` holds at some time from `first` to `last`, or at none."""

    condition: Term
    first: int
    last: int
    probability: Fraction  # Of the first value.
    is_avoided: bool

    def roughly(self) -> float:
        return self.between(4 * isqrt(self.last) + 4, rigorous=False)[0]

    def enclosure(self) -> tuple[float, float]:
        width = min(max(CELLS // self.last, 8 * isqrt(self.last)), self.last + 1)
        low, high = self.between(width, rigorous=True)
        slack = (self.last + width) * STEP_ERROR
        return max(0, low * (1 - slack) - UNDERFLOW), min(1, high * (1 + slack) + UNDERFLOW)

    def between(self, width: int, *, rigorous: bool) -> tuple[float, float]:
        """A path that leaves a band about the mean, or meets a tie in doubt, counts both ways."""
        width = min(width, self.last + 1)
        p, q = float(self.probability), float(1 - self.probability)
        mass, start, met, lost = np.eye(1, width)[0], 0, 0.0, 0.0
        for time, (new_start, truth, doubt) in enumerate(self._rows(width, rigorous), 1):
            moved = np.append(q * mass, 0)
            moved[1:] += p * mass
            left, mass = (moved[0], moved[1:]) if new_start > start else (moved[-1], moved[:-1])
            start, lost = new_start, lost + left
            if time >= self.first:
                met, lost = met + mass @ (truth & ~doubt), lost + mass @ doubt
                mass = mass * ~(truth | doubt)
        found = float(mass.sum() if self.is_avoided else met)
        return found, found + float(lost)

    def _rows(self, width: int, rigorous: bool) -> Iterator[tuple[int, Array, Array]]:
        """For each time: where the band starts, where the condition holds, and what is in doubt."""
        times = np.arange(1.0, self.last + 1)[:, None]
        centred = np.floor(times * float(self.probability)) - width // 2
        starts = centred.clip(0, self.last + 1 - width)
        if (np.diff(starts, axis=0, prepend=0) > 1).any():
            raise Undecided("the band cannot follow the walk")
        no_draws, rows = Draws({}, np.random.default_rng(0), 1), max(1, BLOCK // width)
        for at in range(0, self.last, rows):
            k = np.maximum(times[at : at + rows], self.first)
            cells = {
                TIME.name: k,
                FIRSTS.name: np.minimum(starts[at : at + rows] + range(width), k),
            }
            with np.errstate(all="ignore"):
                if rigorous:
                    truth, doubt = BoundedPaths(no_draws, cells, {})(self.condition)
                else:
                    truth, doubt = RoughPaths(no_draws, cells, {})(self.condition), 0.0
            if not np.isfinite(truth + doubt).all():
                raise Undecided(f"{self.condition} may be undefined")
            marks = (
                np.broadcast_to(x > 0, (len(k), width)) for x in map(np.asarray, (truth, doubt))
            )
            yield from zip(starts[at : at + rows, 0], *marks, strict=True)


def path_count(event: Term, laws: Mapping[str, Lambda]) -> PathCount | None:
    """None unless it reads one i.i.d. sequence with two values, and only by its running sums."""
    match event:
        case Apply("not", (inner,)) if found := path_count(inner, laws):
            return dataclasses.replace(found, is_avoided=not found.is_avoided)
        case Apply("<" | "<=" | ">" | ">=" as sign, (Binder(head="greatest") as top, level)):
            index, body = top.opened(level.names)
            head = "exists" if ">" in sign else "forall"
            return path_count(call(head, call(sign, body, level), index, *top.limits), laws)
        case Binder(head="exists" | "forall", limits=(low, high)) if len(event.names) == 1:
            [name], first, last = event.names, integer(low), integer(high)
        case _:
            return None
    law = laws[name].body
    listed = LAWS[law.head].outcomes if isinstance(law, Apply) and law.head in LAWS else None
    if not (first and last and 1 <= first <= last <= LONGEST_WALK and listed and not law.names):
        return None
    assert isinstance(law, Apply)
    match [(as_term(x), value(as_term(p))) for x, p in listed(*law.args)]:
        case [(x, Fraction() as p), (y, q)] if 0 < p < 1 and q == 1 - p:
            condition = _on_lattice(event.at(TIME), Symbol(name, arity=1), x, y)
        case _:
            return None
    if name in condition.names or heads(condition) & BINDERS.keys():
        return None
    is_avoided = event.head == "forall"
    return PathCount(~condition if is_avoided else condition, first, last, p, is_avoided)


def _on_lattice(term: Term, sequence: Symbol, x: Term, y: Term) -> Term:
    if isinstance(term, Binder):
        index, body = term.opened()
        at_x, at_y = (replace(body, {sequence(index): step}) for step in (x, y))
        if term.head == "sum" and term.limits == (ONE, TIME) and index.name not in at_x.names:
            return TIME * body if at_x == at_y else FIRSTS * at_x + (TIME - FIRSTS) * at_y
    elif isinstance(term, Apply):
        return term.rebuilt(_on_lattice(arg, sequence, x, y) for arg in term.args)
    return term
