"""A model as a reader is shown it: one flat list of exact values."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

import numpy as np

from bounds.algebra.trusted.finite import ExactValue, FiniteModel, Table, written
from bounds.algebra.trusted.models import ModelValues
from bounds.models.search import ModelSearch, tie_prover
from bounds.numerics.rigorous import sides
from bounds.results import Counterexample, Evidence
from bounds.terms import RELATIONS, Apply, Binder, Number, Term, call, conjuncts, is_infinite
from bounds.terms.errors import Undecided, Undefined

MOST_ZEROS = 8  # A table with more entries lists none that is 0.


def _shown(x: ExactValue) -> Term:
    """With a decimal for a fraction that is long, and has one."""
    if isinstance(x, np.ndarray):
        return Apply("list", map(_shown, x))
    if isinstance(x, Fraction) and x.denominator > 20 and Fraction(digits := repr(float(x))) == x:
        return Number(x, digits.replace("e-0", "e-"))
    return written(x)


def flat(model: FiniteModel, *, defaults: bool = True) -> dict[str, Term]:
    """An entry that is not listed is 0, unless the table is also given at the index `k`."""
    values = {}
    for name, x in sorted(model.values.items(), key=lambda item: isinstance(item[1], Table)):
        if not isinstance(x, Table):
            values[name] = _shown(x)
            continue
        is_long = len(x.entries) > MOST_ZEROS and not x.default
        for key in sorted(x.entries, key=lambda key: [getattr(k, "value", 0) for k in key]):
            if not (is_long and isinstance(x.entries[key], Fraction) and x.entries[key] == 0):
                values[_entry(name, key)] = _shown(x.entries[key])
        if x.default and defaults:
            values[_entry(name, x.default.parameters)] = x.default.body
    return values


def _entry(name: str, indices: tuple[Term, ...]) -> str:
    return f"{name}[{', '.join(map(str, indices))}]"


def described(goal: Term, model: FiniteModel, values: dict[str, Term]) -> Counterexample:
    """A confirmed counterexample, with the relation that fails and its two sides."""
    link, left, right = goal, "", ""
    evaluate = ModelValues(model, tie_prover)
    with suppress(Undecided, Undefined):
        link = _failing(goal, evaluate)
        if isinstance(link, Apply) and link.head in RELATIONS:
            a, b = map(evaluate, link.args)
            if not isinstance(a, np.ndarray):
                left, right = sides(call(link.head, a, b))
            elif all(isinstance(x, Fraction) for x in (*a.flat, *b.flat)):
                left, right = str(_shown(a)), str(_shown(b))
    return Counterexample(values, link, left, right, "exact or ball arithmetic")


def _failing(formula: Term, evaluate: ModelValues) -> Term:
    parts = conjuncts(formula)
    match formula:
        case Binder(head="forall") if not any(map(is_infinite, formula.limits)):
            low, high = (evaluate.integer(evaluate(end)) for end in formula.limits)
            parts = [formula.at(k) for k in range(low, high + 1)]
    if parts == [formula]:
        return formula
    return next((_failing(part, evaluate) for part in parts if not evaluate(part)), formula)


def evidence(search: ModelSearch) -> Evidence:
    extents = [x.plan.extent for x in search.populations if x.examples]
    lengths = {name: [x.sizes[name] for x in extents] for name in search.extents.names}
    if search.extents.rank:
        lengths["dim"] = [x.dimension for x in extents]
    ranges = {name: (float(min(xs)), float(max(xs))) for name, xs in lengths.items() if xs}
    return Evidence(search.examples, 0, search.seed, ranges)
