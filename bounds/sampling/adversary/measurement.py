"""Measures a claim at one setting: exactly where the laws allow, and else by simulation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import inf, isclose, isfinite

from flint import arb, ctx

from bounds.algebra.refutation.margins import negation
from bounds.algebra.refutation.points import confirm
from bounds.language.claims import QUANTITIES
from bounds.numerics.intervals import Interval, around, between, enclosure, truth_on
from bounds.numerics.rigorous import Point, Value, ball, truth, value
from bounds.results import Estimate, Options
from bounds.sampling.adversary.assessments import Assessment, Comparison, Extent, bounded_side
from bounds.sampling.adversary.quantities import (
    OUTCOMES,
    concrete,
    exact_value,
    extent_of,
    seconds_a_sample,
)
from bounds.sampling.adversary.settings import Setting, closed
from bounds.sampling.estimate import estimate
from bounds.sampling.exact.model import unrolled
from bounds.sampling.exact.values import abstracted, exact_term
from bounds.terms import (
    RELATIONS,
    Apply,
    Chain,
    Term,
    conjuncts,
    equal,
    heads,
    substitute,
    subterms,
)
from bounds.terms.errors import BoundsError, Undecided, Undefined

PRECISIONS = (64, 512)  # Sides that overlap at the last settle nothing, unless proved equal.
MOST_TIES = 4  # That the prover is asked about, for one claim.
STRICT = ("<", ">", "!=")
ROUNDING = 1e-9  # An estimate this close to the least value possible is taken to be it.
FEWEST_SAMPLES = 8  # They are drawn if the effort pays for one.


@dataclass(frozen=True)
class Effort:
    """For each simulated quantity."""

    seconds: float  # At most, as `seconds_a_sample` has it.
    samples: int  # At most.
    seed: int = 0
    error: float = 0.01  # The probability that any interval of the setting misses.
    simulate: bool = False  # Set exact formulas aside.

    def times(self, factor: float) -> Effort:
        return replace(self, seconds=self.seconds * factor, samples=int(self.samples * factor))


GLANCE, NO_SAMPLES = Effort(seconds=5e-4, samples=1000), Effort(0, 0)


class Measurement:
    """Its methods raise `Undefined` only if that is certain, and `Undecided` if out of reach."""

    def __init__(self, setting: Setting, effort: Effort) -> None:
        self.setting, self.effort = setting, effort
        self.estimates: dict[Apply, Estimate] = {}
        self._is_unsampled = False  # Whether only the range of some quantity is known.
        self._enclosures: dict[Apply, tuple[int, Value]] = {}  # Each with its precision.

    @property
    def samples(self) -> int:
        return sum(found.samples for found in self.estimates.values())

    def assess(self) -> Assessment | None:
        """None if a given about a probability, a moment or a regret seems to fail."""
        space = self.setting.space
        premises = self._formula(negation(space.premises))
        if not premises.broken:
            return None
        try:
            found = self._formula(space.goal)
        except Undefined as error:
            if premises.certain:
                raise
            raise Undecided("undefined where the givens only seem to hold") from error
        if not found.refutes and self._is_unsampled:
            raise Undecided("a quantity is too slow to simulate")
        return found if premises.certain else replace(found, certain=False)

    def comparison_at(self, link: Term) -> Comparison | None:
        """Of one relation of the goal. None if a given seems to fail, or a guard sets it aside."""
        space = self.setting.space
        is_met = self._formula(negation(space.premises)).broken
        for clause in conjuncts(space.goal) if is_met else ():
            if link in map(space.as_written, subterms(clause)) or link in subterms(clause):
                found = self._formula(clause)
                if link in (found.link, space.as_written(found.link)):
                    return found.comparison
        return None

    def is_estimated(self, term: Term) -> bool:
        return any(quantity in self.estimates for quantity in self._abstracted(term)[1].values())

    def interval(self, compared: Comparison, side: int) -> Estimate:
        """One side of a link that was read, with its valid interval."""
        shape, quantities = self._abstracted(compared.link.args[side])
        middle = ball(compared.sides[side])
        found = [self.estimates[q] for q in quantities.values() if q in self.estimates]
        if not found:
            return Estimate(float(middle), *around(middle).floats, "exact")
        ends = enclosure(substitute(shape, self.setting.point), self._box(quantities)).floats
        method = " and ".join(dict.fromkeys(one.method for one in found))
        return Estimate(float(middle), *ends, method, sum(one.samples for one in found))

    def _formula(self, formula: Term) -> Assessment:
        match formula:
            case Apply("not", (Apply(head) as part,)) if head != "integer":
                return self._formula(negation(part))
            case Apply("and" | "or" as head, (_, *_) as parts):
                return self._joined(head == "and", parts, guarded=not isinstance(formula, Chain))
        for precision in PRECISIONS:
            with ctx.workprec(precision):
                if assessment := self._link(formula, last=precision == PRECISIONS[-1]):
                    return assessment
        raise Undecided(f"cannot tell whether {formula} holds")

    def _joined(self, is_and: bool, parts: Sequence[Term], guarded: bool) -> Assessment:
        assessments: list[Assessment] = []
        for part in parts:
            try:
                assessments.append(last := self._formula(part))
            except Undefined as error:
                if guarded and not all(one.certain and one.broken != is_and for one in assessments):
                    raise Undecided("undefined behind a guard that only seems to pass") from error
                raise
            if guarded and (last.refutes if is_and else not last.broken):
                break
        if is_and:
            shown = max(
                assessments, key=lambda x: (x.refutes, x.broken, not x.is_equation, x.score)
            )
        else:
            shown = min(assessments, key=lambda one: one.score) if last.broken else last
        decides = shown.broken == is_and  # The other parts then make no difference.
        return shown if decides else replace(shown, certain=all(one.certain for one in assessments))

    def _link(self, link: Term, last: bool) -> Assessment | None:
        """None if the precision is too low."""
        shape, quantities = self._abstracted(link)
        measured = {name: self._quantity(quantity) for name, quantity in quantities.items()}
        point: Point = {**self.setting.point, **measured}
        estimated = self.is_estimated(link)
        try:
            broken: bool | None = not truth(shape, point)
        except Undecided:
            broken = None
        except Undefined as error:
            if self.estimates:
                raise Undecided("undefined at the simulated values") from error
            raise
        if not (isinstance(link, Apply) and link.head in RELATIONS and quantities):
            return None if broken is None else Assessment(link, broken, not estimated)
        if broken is None and not last:
            return None
        assert isinstance(shape, Apply)
        if broken is None and not estimated and self._is_tie(shape, quantities):
            broken = shape.head in STRICT
        certain = broken is not None
        if estimated:
            certain = self._decided(shape, quantities) == (not broken)
        left, right = (value(side, point) for side in shape.args)
        extent = self._extent(link.args[bounded_side(link)])
        return Assessment(link, bool(broken), certain, Comparison(link, left, right, extent))

    def _is_tie(self, shape: Apply, quantities: Mapping[str, Apply]) -> bool:
        """Whether the sides are proved equal. That is slow, so it is tried only where it counts."""
        space = self.setting.space
        if shape.head not in STRICT and abstracted(space.goal)[0] == shape:
            return False
        try:
            exact = {
                x: exact_term(*concrete(q, self.setting), OUTCOMES) for x, q in quantities.items()
            }
        except Undecided:
            return False
        equation = closed(equal(*shape.args), {**self.setting.point, **exact})
        if equation not in space.ties and len(space.ties) < MOST_TIES:
            space.ties[equation] = confirm(equation, {})
        return space.ties.get(equation, False)

    def _decided(self, shape: Apply, quantities: Mapping[str, Apply]) -> bool | None:
        """The truth of a relation, if it is the same all over the intervals."""
        left, right = (relation := closed(shape, self.setting.point)).args
        if shape.head in ("=", "!="):
            apart = truth_on((left < right) | (left > right), self._box(quantities))
            return None if apart is None else apart == (shape.head == "!=")
        return truth_on(relation, self._box(quantities))

    def _box(self, quantities: Mapping[str, Apply]) -> dict[str, Interval]:
        box = {}
        for name, quantity in quantities.items():
            if (found := self.estimates.get(quantity)) is None:
                box[name] = around(ball(self._quantity(quantity)))
            else:
                ends = (-inf, inf) if found.asymptotic else (found.low, found.high)
                box[name] = between(*map(arb, ends))
        return box

    def _extent(self, term: Term) -> Extent | None:
        if not (isinstance(term, Apply) and term.head in QUANTITIES):
            return None
        return extent_of(term if term.head == "P" else closed(term, self.setting.known))

    def _abstracted(self, term: Term) -> tuple[Term, Mapping[str, Apply]]:
        if _sums_quantities(term):
            with _within_limits():
                random = frozenset(self.setting.variables)
                term = unrolled(substitute(term, self.setting.known), random)
        return abstracted(term)

    def _quantity(self, quantity: Apply) -> Value:
        """Its exact value, or else its point estimate."""
        precision, known = self._enclosures.get(quantity, (0, Fraction(0)))
        if precision >= ctx.prec:
            return known
        if quantity not in self.estimates:
            term, variables = concrete(quantity, self.setting)
            try:
                with _within_limits():
                    exact = None if self.effort.simulate else exact_value(term, variables)
                    if exact is not None:
                        self._enclosures[quantity] = ctx.prec, exact
                        return exact
                    self.estimates[quantity] = self._estimate(term, variables)
            except Undefined as error:
                raise Undefined(str(error).replace(str(term), str(quantity))) from error
        if not isfinite(middle := self.estimates[quantity].value):
            raise Undecided(f"{quantity} passes the range of floating point")
        extent = self._extent(quantity)
        at_floor = extent and isclose(middle, float(ball(extent[0])), rel_tol=ROUNDING)
        return extent[0] if extent and at_floor else Fraction(middle)

    def _estimate(self, term: Apply, variables: Mapping[str, Apply]) -> Estimate:
        if (
            self.effort.samples
            and (paid := self.effort.seconds / seconds_a_sample(term, variables)) >= 1
        ):
            # The k-th quantity takes 1/(k*(k + 1)) of the error. Those shares add up to under 1.
            k = len(self.estimates) + 1
            options = Options(
                jobs=1,
                seed=self.effort.seed * 2**32 + k,
                samples=max(FEWEST_SAMPLES, int(min(paid, self.effort.samples))),
                confidence=1 - max(self.effort.error / (k * (k + 1)), 2e-16),
                simulate=True,
            )
            return estimate(term, variables, options, rigorous=True, budget=OUTCOMES)
        if (extent := extent_of(term)) is None:
            raise Undecided(f"{term} is too slow to simulate")
        low, high = between(*map(ball, extent)).floats
        self._is_unsampled = True
        return Estimate(low, low, high, "the range of the quantity")


@contextmanager
def _within_limits() -> Iterator[None]:
    """A setting past a limit of the engine is no fault of the claim."""
    try:
        yield
    except (Undefined, Undecided):
        raise
    except BoundsError as error:
        raise Undecided(str(error)) from error


@lru_cache(256)
def _sums_quantities(term: Term) -> bool:
    sums = (part for part in subterms(term) if getattr(part, "head", "") == "sum")
    return any(heads(part) & QUANTITIES for part in sums)
