"""Measures a claim at one setting: exactly where the laws allow, and else by simulation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import inf, isfinite

from flint import arb, ctx

from bounds.algebra.margins import negation
from bounds.language import terms
from bounds.language.claims import QUANTITIES
from bounds.language.errors import BoundsError, Undecided, Undefined
from bounds.language.exact import Point, Value, ball, truth, value
from bounds.language.terms import RELATIONS, Apply, Chain, Name, Term, call, heads, substitute
from bounds.results import Estimate, Options
from bounds.sampling.adversary.readings import Comparison, Reading
from bounds.sampling.adversary.settings import PLAYS, Setting, closed
from bounds.sampling.bandits.exact import enclose_play
from bounds.sampling.bandits.plays import play_of
from bounds.sampling.estimate import estimate
from bounds.sampling.exact import enclose, outermost, prepare
from bounds.sampling.model import unrolled
from bounds.sampling.outcomes import cost
from bounds.sampling.spans import Span, decide, span

PRECISIONS = (64, 512)  # Sides that still overlap at the last are taken to tie.
OUTCOMES = 300  # The most that an exact value may go through.
SECONDS_A_DRAW = 2e-8
FEWEST_SAMPLES, OVERRUN = 8, 8  # So few may cost that many times the effort.


@dataclass(frozen=True)
class Effort:
    """For each simulated quantity. `seconds` is by a model of the cost, so that seeds repeat."""

    seconds: float
    samples: int  # At most.
    seed: int = 0
    error: float = 0.01  # The chance that any interval of the setting misses.
    simulate: bool = False  # Set exact formulas aside.

    def times(self, factor: float) -> Effort:
        return replace(self, seconds=self.seconds * factor, samples=int(self.samples * factor))


GLANCE, EXACT_ONLY = Effort(seconds=5e-4, samples=1000), Effort(0, 0)


class Meter:
    """Its methods raise `Undefined` only if that is certain, and `Undecided` if out of reach."""

    def __init__(self, setting: Setting, effort: Effort) -> None:
        self.setting, self.effort = setting, effort
        self.estimates: dict[Apply, Estimate] = {}
        self._enclosures: dict[Apply, tuple[int, Value]] = {}  # Each with its precision.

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
                    decides = last.refutes if head == "and" else not last.broken
                    if decides and not isinstance(formula, Chain):
                        break  # It guards the rest.
                if head == "and":
                    return max(readings, key=lambda one: (one.refutes, one.score))
                shown = min(readings, key=lambda one: one.score) if last.broken else last
                return replace(shown, certain=all(one.certain for one in readings))
        for precision in PRECISIONS:
            with ctx.workprec(precision):
                if reading := self._link(formula, last=precision == PRECISIONS[-1]):
                    return reading
        raise Undecided(f"cannot tell whether {formula} holds")

    def _link(self, link: Term, last: bool) -> Reading | None:
        shape, quantities = self._abstracted(link)
        measured = {name: self._quantity(quantity) for name, quantity in quantities.items()}
        point: Point = {**self.setting.point, **measured}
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
        assert isinstance(link, Apply)
        return Reading(link, bool(broken), certain, Comparison(link, left, right))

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

    def interval(self, compared: Comparison, side: int) -> Estimate:
        """One side of a link that was read, with its valid interval."""
        shape, quantities = self._abstracted(compared.link.args[side])
        middle = compared.sides[side]
        found = [self.estimates[q] for q in quantities.values() if q in self.estimates]
        if not found:
            return Estimate(float(ball(middle)), *Span.around(ball(middle)).floats, "exact")
        ends = span(substitute(shape, self.setting.point), self._spans(quantities)).floats
        method = " and ".join(dict.fromkeys(one.method for one in found))
        return Estimate(float(ball(middle)), *ends, method, sum(one.samples for one in found))

    def _abstracted(self, term: Term) -> tuple[Term, Mapping[str, Apply]]:
        if _sums_quantities(term):
            with _within_limits():
                closed_term = substitute(term, self.setting.known)
                term = unrolled(closed_term, frozenset(self.setting.variables))
        return _abstracted(term)

    def _quantity(self, quantity: Apply) -> Value:
        precision, known = self._enclosures.get(quantity, (0, Fraction(0)))
        if precision >= ctx.prec:
            return known
        if quantity not in self.estimates:
            term, variables = concrete(quantity, self.setting)
            try:
                with _within_limits():
                    if (
                        found := None if self.effort.simulate else _enclosed(term, variables)
                    ) is not None:
                        self._enclosures[quantity] = ctx.prec, found
                        return found
                    self.estimates[quantity] = self._simulated(term, variables)
            except Undefined as error:
                raise Undefined(str(error).replace(str(term), str(quantity))) from error
        if not isfinite(middle := self.estimates[quantity].value):
            raise Undecided(f"{quantity} passes the range of floating point")
        return Fraction(middle)

    def _simulated(self, term: Apply, variables: Mapping[str, Apply]) -> Estimate:
        affordable = int(self.effort.seconds / _seconds_a_sample(term, variables))
        if affordable * OVERRUN < FEWEST_SAMPLES:
            raise Undecided(f"{term} is too slow to simulate")
        # The k-th quantity takes 1/(k*(k + 1)) of the error, and those shares add up to under 1.
        k = len(self.estimates) + 1
        options = Options(
            jobs=1,
            seed=self.effort.seed * 2**32 + k,
            samples=max(FEWEST_SAMPLES, min(affordable, self.effort.samples)),
            confidence=1 - max(self.effort.error / (k * (k + 1)), 2e-16),
            simulate=True,
        )
        return estimate(term, variables, options, rigorous=True, budget=OUTCOMES)


def concrete(quantity: Apply, setting: Setting) -> tuple[Apply, dict[str, Apply]]:
    """The quantity at the setting, over named laws alone."""
    term, variables = closed(quantity, setting.known), dict(setting.variables)
    meanings: dict[Term, Term] = {}
    if all(law.head != "+" for law in variables.values()):
        return term, variables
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
    return term.rebuilt(terms.replace(arg, meanings) for arg in term.args), variables


@contextmanager
def _within_limits() -> Iterator[None]:
    """A setting past a limit of the engine is no fault of the claim."""
    try:
        yield
    except (Undefined, Undecided):
        raise
    except BoundsError as error:
        raise Undecided(str(error)) from error


def _enclosed(term: Apply, variables: Mapping[str, Apply]) -> Value | None:
    return enclose_play(term) if term.head in PLAYS else enclose(term, variables, OUTCOMES)


def _seconds_a_sample(term: Apply, variables: Mapping[str, Apply]) -> float:
    if term.head in PLAYS:
        from bounds.sampling.bandits.engines import engine_for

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
    quantities = {str(part): part for part in outermost(term)}
    return terms.replace(term, {part: Name(name) for name, part in quantities.items()}), quantities
