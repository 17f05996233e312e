"""The value of an expression of probabilities, expectations and regrets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import count
from math import inf, isnan
from time import perf_counter

from flint import arb, ctx

from bounds.language import terms
from bounds.language.arrays import array
from bounds.language.errors import BoundsError, Undecided
from bounds.language.exact import Value, ball, decimal, value
from bounds.language.terms import Apply, Name, Number, Term, is_formula
from bounds.results import Estimate, Options
from bounds.sampling.chunks import INTERRUPTED
from bounds.sampling.exact import ACCURATE, enclose, outermost, prepare
from bounds.sampling.model import unrolled
from bounds.sampling.montecarlo import Experiment, experiment
from bounds.sampling.outcomes import cost
from bounds.sampling.spans import Span, span

PLAYS = ("regret", "pulls")
THOROUGH = 60_000  # Outcomes that an exact value may go through.
TARGET = 0.04  # Of the value, on each side: that keeps the interval within 5% of the truth.
FIRST_SAMPLES, MOST_SAMPLES = 2**13, 2**24  # In one stage.
MOST_DRAWS = 2**28  # Raw draws in one stage.


def estimate(
    expression: Term,
    variables: Mapping[str, Apply],
    options: Options = Options(),  # noqa: B008
    *,
    rigorous: bool = False,
    budget: float = THOROUGH,
) -> Estimate:
    """An exact value if there is one within `budget`, and else a simulated one.

    With `rigorous`, an end that only asymptotics could give falls back to the range of the
    quantity. Ctrl-C returns what is finished, and `method` then ends in `INTERRUPTED`.
    """
    if not 0 < options.confidence < 1:
        raise BoundsError("the confidence must be between 0 and 1")
    if is_formula(expression):
        raise BoundsError(f"{expression} is an event: write P({expression})")
    expression = unrolled(expression, frozenset(variables))
    quantities = {f"quantity {k}": part for k, part in enumerate(outermost(expression))}
    formula = terms.replace(expression, {part: Name(name) for name, part in quantities.items()})
    for name in sorted(formula.names - quantities.keys()):
        random = f"{name} is random: put it inside P, E or Var"
        raise BoundsError(random if name in variables else f"a value is needed for {name}")
    _load(quantities, options)
    start = perf_counter()
    known, found = _exact(formula, quantities, variables, options, budget)
    if found is None:
        unknown = {name: part for name, part in quantities.items() if name not in known}
        with ctx.workprec(96):
            found = _simulated(formula, known, unknown, variables, options, rigorous, budget)
    return replace(found, seconds=perf_counter() - start)


def _exact(
    formula: Term,
    quantities: Mapping[str, Apply],
    variables: Mapping[str, Apply],
    options: Options,
    budget: float,
) -> tuple[dict[str, Value], Estimate | None]:
    """The quantities that have exact values, and the result if they all do."""
    for precision in (96, 512, 4096):
        with ctx.workprec(precision):
            wanted = {} if options.simulate else quantities
            values = {name: _enclosed(part, variables, budget) for name, part in wanted.items()}
            known = {name: x for name, x in values.items() if x is not None}
            if len(known) < len(quantities):
                return known, None
            try:
                result = value(formula, known)
            except Undecided:
                if precision == 4096:
                    raise
                continue
            inputs = all(map(_is_accurate, known.values()))
            if _is_accurate(result) or not inputs or precision == 4096:
                break
    return known, _rounded(result)


def _is_accurate(x: Value) -> bool:
    return isinstance(x, Fraction) or bool(x.rel_accuracy_bits() >= ACCURATE)


def _enclosed(quantity: Apply, variables: Mapping[str, Apply], budget: float) -> Value | None:
    if quantity.head in PLAYS:
        from bounds.sampling.bandits.exact import enclose_play

        return enclose_play(quantity)
    found = enclose(quantity, variables, budget)
    vague = isinstance(found, arb) and found.rel_accuracy_bits() < 10 and found.rad() > 1e-12
    return None if vague else found


def _rounded(x: Value) -> Estimate:
    with ctx.workprec(96):
        enclosure = ball(x)
        low, high = Span.around(enclosure).floats
        middle = 0.0 if enclosure.contains(0) else float(enclosure)
        lost = abs(middle) in (0, inf) and not enclosure.contains(0)
        return Estimate(middle, low, high, f"exact: {decimal(x)}" if lost else "exact")


def _simulated(
    formula: Term,
    known: Mapping[str, Value],
    unknown: Mapping[str, Apply],
    variables: Mapping[str, Apply],
    options: Options,
    rigorous: bool,
    budget: float,
) -> Estimate:
    """Stages of ever more fresh samples. Their errors add up to the one allowed, so any may be last."""
    error = (1 - options.confidence) / len(unknown)
    parts: dict[str, Estimate] = {}
    experiments: dict[str, Experiment] = {}
    plugged: list[Apply] = []

    def plug_in(inner: Apply) -> Term:
        plugged.append(inner)
        return Number(Fraction(estimate(inner, variables, replace(options, simulate=False)).value))

    for name, quantity in unknown.items():
        if quantity.head in PLAYS:
            parts[name] = _played(quantity, replace(options, confidence=1 - error), rigorous)
        else:
            experiments[name] = experiment(prepare(quantity, variables, budget, plug_in), rigorous)
    draws = sum(cost(one.model) for one in experiments.values())
    most = max(2, min(MOST_SAMPLES, MOST_DRAWS // max(1, draws)))
    samples = min(FIRST_SAMPLES, most) if options.samples is None else options.samples
    spent, best = sum(part.samples for part in parts.values()), None
    for stage in count(1):
        share = 1 if options.samples else 1 / (stage * (stage + 1))
        try:
            for index, (name, one) in enumerate(experiments.items()):
                parts[name] = one.run(samples, error * share, options, stage * len(unknown) + index)
                spent += parts[name].samples
                if best is not None and parts[name].method.endswith(INTERRUPTED):
                    break
        except KeyboardInterrupt:
            if best is None:
                raise
            best = replace(best, method=best.method + INTERRUPTED)
            break
        found = _combined(formula, known, parts)
        if best is not None and best.high - best.low < found.high - found.low:
            found = replace(best, method=found.method)
        best, excess = found, _excess_width(found)
        finished = options.samples or not experiments or samples >= most or excess <= 1
        if finished or found.method.endswith(INTERRUPTED):
            break
        samples = min(most, int(samples * min(32, max(2, 1.4 * excess * excess))))
    if isnan(best.value):
        raise Undecided("the expression is undefined at the simulated values")
    if plugged:
        best = replace(best, method=f"asymptotic, with {plugged[0]} plugged in: {best.method}")
    return replace(best, samples=spent, asymptotic=best.asymptotic or bool(plugged))


def _excess_width(found: Estimate) -> float:
    """How many times wider than the target the interval is."""
    radius = max(found.high - found.value, found.value - found.low)
    if radius <= 1e-320:
        return 0.0
    return min(1e6, radius / TARGET / abs(found.value)) if abs(found.value) > 0 else 1e6


def _combined(formula: Term, known: Mapping[str, Value], parts: Mapping[str, Estimate]) -> Estimate:
    spans = {name: Span.around(ball(x)) for name, x in known.items()}
    spans |= {name: Span(arb(part.low), arb(part.high)) for name, part in parts.items()}
    values = {name: float(ball(x)) for name, x in known.items()}
    values |= {name: part.value for name, part in parts.items()}
    methods = dict.fromkeys(part.method.removesuffix(INTERRUPTED) for part in parts.values())
    interrupted = any(part.method.endswith(INTERRUPTED) for part in parts.values())
    return Estimate(
        float(array(formula, values)),
        *span(formula, spans).floats,
        method=" and ".join(methods) + INTERRUPTED * interrupted,
        asymptotic=any(part.asymptotic for part in parts.values()),
    )


def _played(quantity: Apply, options: Options, rigorous: bool) -> Estimate:
    from bounds.sampling.bandits.estimate import estimate_play

    return estimate_play(quantity, options)


def _load(quantities: Mapping[str, Apply], options: Options) -> None:
    pass
