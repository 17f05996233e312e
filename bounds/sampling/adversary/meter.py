"""Measures a claim at one setting: exactly where the laws allow, and else by simulation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import inf, isfinite, isnan, nan

from flint import arb, ctx

from bounds.algebra.margins import negation
from bounds.language import terms
from bounds.language.claims import QUANTITIES
from bounds.language.errors import BoundsError, Undecided, Undefined
from bounds.language.exact import Value, ball, truth, value
from bounds.language.terms import RELATIONS, Apply, Chain, Name, Term, call, heads, substitute
from bounds.results import Estimate, Options
from bounds.sampling.adversary.settings import PLAYS, Setting, closed
from bounds.sampling.estimate import estimate
from bounds.sampling.exact import enclose, outermost, prepare
from bounds.sampling.model import unrolled
from bounds.sampling.outcomes import cost
from bounds.sampling.spans import Span, decide, span

PRECISIONS = (64, 512)  # Sides that still overlap at the last are taken to tie.
OUTCOMES = 300  # The most that an exact value may go through.
SECONDS_A_DRAW = 2e-8
FEWEST_SAMPLES, OVERRUN = 8, 8  # So few may cost that many times the effort.
FAR_APART = 50.0  # No score is larger in size.


@dataclass(frozen=True)
class Effort:
    """For each simulated quantity. `seconds` is by a model of the cost, so that seeds repeat."""

    seconds: float
    samples: int  # At most.
    seed: int = 0
    error: float = 0.01  # The chance that any interval of the setting misses.
    simulate: bool = False  # Set exact formulas aside.


GLANCE = Effort(seconds=5e-4, samples=1000)


@dataclass(frozen=True)
class Reading:
    """The link that decides a claim at a setting. A simulated side is at its point estimate."""

    link: Term
    broken: bool
    certain: bool  # Whether `broken` stands anywhere in the intervals.
    left: Value = Fraction(0)
    right: Value = Fraction(0)
    score: float = -FAR_APART  # Rises to 0 as the link gets tight, and past 0 as it breaks.
    size: float = 0.0  # The log or the logit of the bound.
    is_measured: bool = False  # Whether the link is a relation with a quantity in it.


class Meter:
    """Its methods raise `Undefined` only if that is certain, and `Undecided` if out of reach."""

    def __init__(self, setting: Setting, effort: Effort) -> None:
        self.setting, self.effort = setting, effort
        self.estimates: dict[Apply, Estimate] = {}
        self._enclosures: dict[tuple[Apply, int], Value | None] = {}

    @property
    def samples(self) -> int:
        return sum(found.samples for found in self.estimates.values())

    def read(self) -> Reading | None:
        """None if a given about a probability, a moment or a regret seems to fail."""
        if self.setting.arena.premises == terms.TRUE:
            return self._formula(self.setting.arena.goal)
        premises = self._formula(negation(self.setting.arena.premises))
        if not premises.broken:
            return None
        found = self._formula(self.setting.arena.goal)
        return replace(found, certain=found.certain and premises.certain)

    def _formula(self, formula: Term) -> Reading:
        match formula:
            case Apply("not", (Apply(head) as part,)) if head != "integer":
                return self._formula(negation(part))
            case Apply("and" | "or" as head, (_, *_) as parts):
                readings: list[Reading] = []
                for part in parts:
                    readings.append(last := self._formula(part))
                    if last.broken == (head == "and") and not isinstance(formula, Chain):
                        break  # It guards the rest.
                if head == "and":
                    return max(readings, key=lambda one: (one.broken and one.certain, one.score))
                measured = [one for one in readings if one.is_measured]
                shown = (
                    min(measured, key=lambda one: one.score) if last.broken and measured else last
                )
                return replace(shown, certain=all(one.certain for one in readings))
        for precision in PRECISIONS:
            with ctx.workprec(precision):
                if reading := self._link(formula, last=precision == PRECISIONS[-1]):
                    return reading
        raise Undecided(f"cannot tell whether {formula} holds")

    def _link(self, link: Term, last: bool) -> Reading | None:
        shape, quantities = self._abstracted(link)
        point = {
            **self.setting.point,
            **{name: self._quantity(q) for name, q in quantities.items()},
        }
        simulated = any(quantity in self.estimates for quantity in quantities.values())
        try:
            broken: bool | None = not truth(shape, point)
        except Undecided:
            broken = None
        except Undefined as error:
            if self.estimates:
                raise Undecided("undefined at the simulated values") from error
            raise
        if broken is None and not last:
            return None
        if not (isinstance(shape, Apply) and shape.head in RELATIONS and quantities):
            return None if broken is None else Reading(link, broken, not simulated)
        certain = self._is_certain(shape, quantities) if simulated and broken else bool(broken)
        left, right = (value(side, point) for side in shape.args)
        score, size = _score(link, left, right, broken)
        return Reading(link, bool(broken), certain, left, right, score, size, is_measured=True)

    def _is_certain(self, shape: Apply, quantities: Mapping[str, Apply]) -> bool:
        left, right = (substitute(side, self.setting.point) for side in shape.args)
        failure = (left < right) | (left > right)
        if shape.head != "=":
            failure = call(terms.OPPOSITE[shape.head], left, right)
        return decide(failure, self._spans(quantities)) is True

    def _spans(self, quantities: Mapping[str, Apply]) -> dict[str, Span]:
        spans = {}
        for name, quantity in quantities.items():
            if (found := self.estimates.get(quantity)) is None:
                spans[name] = Span.around(ball(self._quantity(quantity)))
            else:
                ends = (-inf, inf) if found.asymptotic else (found.low, found.high)
                spans[name] = Span(*map(arb, ends))
        return spans

    def interval(self, side: Term, middle: Value) -> Estimate:
        """One side of a link that was read, with its valid interval."""
        shape, quantities = self._abstracted(side)
        found = [self.estimates[q] for q in quantities.values() if q in self.estimates]
        if not found:
            return Estimate(float(ball(middle)), *Span.around(ball(middle)).floats, "exact")
        ends = span(substitute(shape, self.setting.point), self._spans(quantities)).floats
        method = " and ".join(dict.fromkeys(one.method for one in found))
        return Estimate(float(ball(middle)), *ends, method, sum(one.samples for one in found))

    def _abstracted(self, term: Term) -> tuple[Term, Mapping[str, Apply]]:
        if _sums_quantities(term):
            try:
                term = unrolled(
                    substitute(term, self.setting.known), frozenset(self.setting.variables)
                )
            except Undefined:
                raise
            except BoundsError as error:
                raise Undecided(str(error)) from error
        return _abstracted(term)

    def _quantity(self, quantity: Apply) -> Value:
        if quantity not in self.estimates:
            try:
                if (found := self._enclosed(quantity)) is not None:
                    return found
                self.estimates[quantity] = self._simulated(quantity)
            except (Undefined, Undecided):
                raise
            except BoundsError as error:  # It is past some limit of the engine.
                raise Undecided(str(error)) from error
        if not isfinite(middle := self.estimates[quantity].value):
            raise Undecided(f"{quantity} passes the range of floating point")
        return Fraction(middle)

    def _enclosed(self, quantity: Apply) -> Value | None:
        if self.effort.simulate:
            return None
        if (key := (quantity, ctx.prec)) not in self._enclosures:
            term, variables = concrete(quantity, self.setting)
            if term.head in PLAYS:
                from bounds.sampling.bandits.exact import enclose_play

                self._enclosures[key] = enclose_play(term)
            else:
                self._enclosures[key] = enclose(term, variables, OUTCOMES)
        return self._enclosures[key]

    def _simulated(self, quantity: Apply) -> Estimate:
        term, variables = concrete(quantity, self.setting)
        affordable = int(self.effort.seconds / _seconds_a_sample(term, variables))
        if affordable * OVERRUN < FEWEST_SAMPLES:
            raise Undecided(f"{term} is too slow to simulate")
        # The k-th quantity takes 1/(k*(k + 1)) of the error, and those shares add up to under 1.
        k = len(self.estimates) + 1
        options = Options(
            jobs=1,
            seed=self.effort.seed * 1000 + k,
            samples=max(FEWEST_SAMPLES, min(affordable, self.effort.samples)),
            confidence=1 - max(self.effort.error / (k * (k + 1)), 2e-16),
            simulate=True,
        )
        return estimate(term, variables, options, rigorous=True, budget=OUTCOMES)


def concrete(quantity: Apply, setting: Setting) -> tuple[Apply, dict[str, Apply]]:
    """The quantity at the setting, over named laws alone."""
    term, variables = closed(quantity, setting.known), dict(setting.variables)
    meanings: dict[Term, Term] = {}
    for name, law in setting.variables.items():
        match law:
            case Apply("+", (shift, Apply("*", (scale, Apply() as base)))):
                variables[name] = base
                meanings[Name(name)] = shift + scale * Name(name)
                for part in terms.subterms(term):
                    match part:
                        case Apply("mean" | "total" | "maximum", (Name(x), n)) if x == name:
                            copies = n if part.head == "total" else 1
                            meanings[part] = copies * shift + scale * part
    return term.rebuilt(
        terms.replace(arg, meanings) for arg in term.args
    ) if meanings else term, variables


def _seconds_a_sample(term: Apply, variables: Mapping[str, Apply]) -> float:
    if term.head in PLAYS:
        from bounds.sampling.bandits.engines import engine_for
        from bounds.sampling.bandits.plays import play_of

        return engine_for(play_of(term)).seconds
    model = prepare(term, variables, OUTCOMES, approximate=lambda inner: terms.Number(1)).model
    return SECONDS_A_DRAW * (cost(model) + 5)


@lru_cache(256)
def _sums_quantities(term: Term) -> bool:
    sums = (part for part in terms.subterms(term) if getattr(part, "head", "") == "sum")
    return any(heads(part) & QUANTITIES for part in sums)


@lru_cache(256)
def _abstracted(term: Term) -> tuple[Term, dict[str, Apply]]:
    """The term with a name in place of each quantity, and those quantities."""
    quantities = {f"quantity {k}": part for k, part in enumerate(outermost(term))}
    return terms.replace(term, {part: Name(name) for name, part in quantities.items()}), quantities


@lru_cache(256)
def bound_is_right(link: Apply) -> bool:
    """Whether the right side is the bound, and the left the quantity that it bounds."""
    return bool(heads(link.args[0]) & QUANTITIES)


def _score(link: Term, left: Value, right: Value, broken: bool | None) -> tuple[float, float]:
    """A probability is compared by logits, relative to the bound's, so that all tails look alike."""
    assert isinstance(link, Apply)
    a, b = ball(left), ball(right)
    chance = any(getattr(side, "head", "") == "P" for side in link.args)
    if chance:
        x, y = _logit(left), _logit(right)
    else:
        x, y = (-_log(-a), -_log(-b)) if a < 0 and b < 0 else (_log(a), _log(b))
    size = y if bound_is_right(link) else x
    gap = (x - y) / (1 + abs(size) if chance and isfinite(size) else 1)
    gap = {"<": gap, ">": -gap, "=": abs(gap), "!": -abs(gap)}[link.head[0]]
    if isnan(gap):
        gap = FAR_APART if broken else -FAR_APART
    gap = max(0.0, gap) if broken else min(0.0, gap)
    return max(-FAR_APART, min(gap, FAR_APART)), size


def _log(x: Value) -> float:
    return float(ball(x).log()) if x > 0 else -inf if x <= 0 else nan


def _logit(x: Value) -> float:
    return _log(x) - _log(1 - x)


def tightness(reading: Reading) -> float:
    """The smaller side over the larger. For a likely event it compares the chances of failure."""
    link, small, large = reading.link, ball(reading.left), ball(reading.right)
    assert isinstance(link, Apply)
    if reading.left == reading.right:
        return 1.0
    if link.head[0] == ">" or (link.head[0] in "=!" and small > large):
        small, large = large, small
    likely = link.args[link.head[0] == "<"]
    if getattr(likely, "head", "") == "P" and 0.5 <= small < 1:
        small, large = 1 - large, 1 - small
    if small < 0 and large < 0:
        small, large = large, small
    ratio = float(small / large)
    return max(0.0, ratio) if isfinite(ratio) else float(reading.broken)
