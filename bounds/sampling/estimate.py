"""The value of an expression of probabilities, expectations and regrets."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf, isnan
from time import perf_counter
from typing import TypeAlias

from flint import arb, ctx

from bounds.language.claims import QUANTITIES
from bounds.numerics.floats import array
from bounds.numerics.intervals import around, between, enclosure
from bounds.numerics.rigorous import Value, ball, decimal, holds, value
from bounds.results import Estimate, Options
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.regrets import estimate_play
from bounds.sampling.exact.model import LONGEST_SUM, PLAYS, unrolled
from bounds.sampling.exact.values import (
    THOROUGH,
    abstracted,
    enclose,
    is_accurate,
    outermost,
    prepare,
)
from bounds.sampling.laws.special import scipy
from bounds.sampling.montecarlo.estimator import Experiment, experiment
from bounds.sampling.paths import horizons
from bounds.sampling.paths.counting import path_count
from bounds.sampling.paths.simulation import PathExperiment
from bounds.terms import Apply, Binder, Lambda, Number, Symbol, Term, children, heads, is_formula
from bounds.terms import replace as replace_terms
from bounds.terms.binders import BINDERS
from bounds.terms.errors import BoundsError, Undecided

PRECISIONS = (96, 512, 4096)
TARGET = 0.04  # Of the value, on each side: that keeps the interval within 5% of the truth.
FIRST_SAMPLES, MOST_SAMPLES = 2**13, 2**24  # In one stage.
MOST_DRAWS = 2**28  # Raw draws in one stage.
SHORT_PATH = 10  # The most times at which an exact value looks at a path.

Experiments: TypeAlias = Mapping[str, Experiment | PathExperiment]


def estimate(
    expression: Term,
    variables: Mapping[str, Apply],
    options: Options,
    *,
    rigorous: bool = False,
    budget: float = THOROUGH,
    sequences: Mapping[str, Lambda] = {},
) -> Estimate:
    """An exact value if there is one within `budget`, and else a simulated one.

    With `rigorous`, an end that only asymptotics could give falls back to the range of the
    quantity. Ctrl-C returns what is finished, marked as `interrupted`. `sequences` have
    independent terms, with a law at each index.
    """
    if not 0 < options.confidence < 1:
        raise BoundsError("the confidence must be between 0 and 1")
    if is_formula(expression):
        raise BoundsError(f"{expression} is an event: write P({expression})")
    laws = {**{name: Lambda((Symbol("i"),), law) for name, law in variables.items()}, **sequences}
    if not _reads_paths(expression):
        expression = unrolled(expression, frozenset(variables))
    elif heads(abstracted(expression)[0]) & BINDERS.keys():  # Such as a sum of probabilities.
        expression = _outer_folds_unrolled(expression)
    formula, quantities = abstracted(expression)
    if loose := sorted(formula.names & laws.keys()):
        raise BoundsError(f"{loose[0]} is random: put it inside P, E or Var")
    if free := sorted(expression.names - laws.keys()):
        raise BoundsError(f"a value is needed for {', '.join(free)}")
    task = _Task(formula, quantities, variables, laws, options, rigorous, budget)
    with ctx.workprec(PRECISIONS[0]):
        start = perf_counter()
        exact = task.exact()
        seconds = perf_counter() - start
        found = exact or task.simulated()
    return replace(found, seconds=found.seconds + seconds)


def _reads_paths(term: Term) -> bool:
    """Whether it needs more of a sequence than a few of its totals and maxima."""
    used = heads(term)
    return (
        bool(used & {"at", "indicator", "E|", *BINDERS} - {"sum", "integral"}) and not used & PLAYS
    )


def _outer_folds_unrolled(term: Term) -> Term:
    if isinstance(term, Binder) and heads(term) & QUANTITIES:
        if (written := horizons.written_out(term, 0, LONGEST_SUM)) is term:
            raise BoundsError(f"{term} needs fixed ends, and at most {LONGEST_SUM} terms")
        return _outer_folds_unrolled(written)
    if isinstance(term, Apply) and term.head not in QUANTITIES:
        return term.rebuilt(map(_outer_folds_unrolled, term.args))
    return term


@dataclass
class _Task:
    formula: Term  # The expression, with a name for each quantity.
    quantities: Mapping[str, Apply]
    variables: Mapping[str, Apply]
    laws: Mapping[str, Lambda]  # Of each term of every sequence, the variables' among them.
    options: Options
    rigorous: bool
    budget: float
    known: dict[str, Value] = field(default_factory=dict)
    parts: dict[str, Estimate] = field(default_factory=dict)  # The latest of each other quantity.
    plugged: list[Apply] = field(default_factory=list)

    def exact(self) -> Estimate | None:
        wanted = {} if self.options.simulate else self.quantities
        for precision in PRECISIONS:
            last = precision == PRECISIONS[-1]
            with ctx.workprec(precision):
                values = {name: self._enclosed(part) for name, part in wanted.items()}
                self.known = {name: x for name, x in values.items() if x is not None}
                if len(self.known) < len(self.quantities):
                    break
                try:
                    result = value(self.formula, self.known)
                except Undecided:
                    if last:
                        raise
                    continue
            if last or is_accurate(result) or not all(map(is_accurate, self.known.values())):
                return _rounded(result)
        return None

    def _enclosed(self, quantity: Apply) -> Value | None:
        if quantity.head in PLAYS:
            found = enclose_play(quantity)
        elif _reads_paths(quantity):
            found = self._term_by_term(quantity)
            found = self._counted(quantity) if found is None else found
        else:
            found = enclose(quantity, self.variables, self.budget)
        vague = isinstance(found, arb) and found.rel_accuracy_bits() < 10 and found.rad() > 1e-12
        return None if vague else found

    def _term_by_term(self, quantity: Apply) -> Value | None:
        """With each term that is read as a variable of its own."""
        written = horizons.with_entries(quantity, self.laws.keys())
        is_linear = heads(written).isdisjoint(BINDERS.keys() - {"sum", "prod"})
        written = horizons.unrolled(written, longest=LONGEST_SUM if is_linear else SHORT_PATH)
        variables = {}
        for entry, name in (named := horizons.entries(written)).items():
            table, index = children(entry)
            if not holds(index >= 1):
                return None
            law = self.laws[min(table.names)](index)
            assert isinstance(law, Apply)
            variables[name.name] = law
        written = replace_terms(written, named)
        return None if _reads_paths(written) else enclose(written, variables, self.budget)

    def _counted(self, quantity: Apply) -> Value | None:
        event = horizons.with_entries(quantity.args[0], self.laws.keys())
        with suppress(Undecided):
            if quantity.head == "P" and (count := path_count(event, self.laws)):
                low, high = count.enclosure()
                return arb(low).union(arb(high))
        return None

    def _experiment(self, quantity: Apply) -> Experiment | PathExperiment:
        if not _reads_paths(quantity):
            prepared = prepare(quantity, self.variables, self.budget, self._plug_in)
            return experiment(prepared, self.rigorous)
        [body] = quantity.args
        inner = {part: self._plug_in(part) for part in outermost(body) if part.names <= body.names}
        body = horizons.with_entries(replace_terms(body, inner), self.laws.keys())
        return PathExperiment(quantity.rebuilt([body]), self.laws)

    def simulated(self) -> Estimate:
        unknown = {name: part for name, part in self.quantities.items() if name not in self.known}
        error = (1 - self.options.confidence) / len(unknown)
        options = replace(self.options, confidence=1 - error)
        for name, quantity in unknown.items():
            if quantity.head in PLAYS:
                self.parts[name] = estimate_play(quantity, options, self.rigorous)
                if self.parts[name].interrupted and len(self.parts) < len(unknown):
                    raise KeyboardInterrupt
        plays = list(self.parts.values())
        scipy()  # Loading it is start-up, which `seconds` leaves out.
        start = perf_counter()
        experiments = {
            name: self._experiment(quantity)
            for name, quantity in unknown.items()
            if quantity.head not in PLAYS
        }
        found = self._staged(experiments, error) if experiments else self._combined()
        if isnan(found.value):
            raise Undecided("the expression is undefined at the simulated values")
        if self.plugged:
            method = f"asymptotic, with {self.plugged[0]} plugged in: {found.method}"
            found = replace(found, method=method, asymptotic=True)
        samples = found.samples + sum(play.samples for play in plays)
        seconds = perf_counter() - start + sum(play.seconds for play in plays)
        return replace(found, samples=samples, seconds=seconds)

    def _plug_in(self, inner: Apply) -> Term:
        options = replace(self.options, simulate=False)
        found = estimate(inner, self.variables, options, sequences=self.laws)
        self.plugged.append(inner)
        return Number(Fraction(found.value))

    def _staged(self, experiments: Experiments, error: float) -> Estimate:
        """Stages of ever more fresh samples. Their errors add up to `error`, so any may be last."""
        fixed = self.options.samples is not None
        most = min(MOST_SAMPLES, max(2, MOST_DRAWS // sum(e.cost for e in experiments.values())))
        samples = min(FIRST_SAMPLES, most) if self.options.samples is None else self.options.samples
        best = self._stage(experiments, samples, error if fixed else error / 2, 1)
        spent, stage = best.samples, 1
        while not (fixed or best.interrupted or samples >= most or _excess(best) <= 1):
            stage += 1
            samples = min(most, int(samples * min(32, max(2, 1.4 * _excess(best) ** 2))))
            try:
                found = self._stage(experiments, samples, error / (stage * (stage + 1)), stage)
            except KeyboardInterrupt:
                found = replace(best, interrupted=True, samples=0)
            spent += found.samples
            narrower = min(found, best, key=lambda one: one.high - one.low)
            best = replace(narrower, method=found.method, interrupted=found.interrupted)
        return replace(best, samples=spent)

    def _stage(self, experiments: Experiments, samples: int, error: float, stage: int) -> Estimate:
        for index, (name, one) in enumerate(experiments.items(), 1):
            stream = stage * len(experiments) + index
            self.parts[name] = one.run(samples, error, self.options, stream)
            if self.parts[name].interrupted and index < len(experiments):
                raise KeyboardInterrupt
        return replace(self._combined(), samples=sum(self.parts[x].samples for x in experiments))

    def _combined(self) -> Estimate:
        box = {name: around(ball(x)) for name, x in self.known.items()}
        values = {name: float(ball(x)) for name, x in self.known.items()}
        for name, part in self.parts.items():
            box[name], values[name] = between(arb(part.low), arb(part.high)), part.value
        parts = self.parts.values()
        methods = dict.fromkeys(part.method for part in parts)
        return Estimate(
            float(array(self.formula, values)),
            *enclosure(self.formula, box).floats,
            method=" and ".join(methods),
            interrupted=any(part.interrupted for part in parts),
            asymptotic=any(part.asymptotic for part in parts),
        )


def _excess(found: Estimate) -> float:
    """How many times wider than the target the interval is."""
    radius = max(found.high - found.value, found.value - found.low)
    if radius <= 1e-320:  # It is below the range of floats.
        return 0.0
    return min(1e6, radius / TARGET / abs(found.value)) if abs(found.value) > 0 else 1e6


def _rounded(x: Value) -> Estimate:
    bounding_ball = ball(x)
    middle = 0.0 if bounding_ball.contains(0) else float(bounding_ball)
    past_floats = abs(middle) in (0, inf) and not bounding_ball.contains(0)
    method = f"exact: {decimal(x)}" if past_floats else "exact"
    return Estimate(middle, *around(bounding_ball).floats, method)
