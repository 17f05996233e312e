"""What a search tried, for a reader who is asked to trust it."""

from __future__ import annotations

import numpy as np

from bounds.algebra.refutation.refute import CounterexampleSearch
from bounds.algebra.refutation.space import decimal_number
from bounds.numerics.floats import array
from bounds.results import Estimate, Evidence, Trial
from bounds.terms import Apply, conjuncts

TRIALS_PER_BATCH = 60


def evidence(search: CounterexampleSearch) -> Evidence:
    ranges = {}
    for name in search.space.names:
        tried = np.concatenate([batch.env[name][batch.feasible] for batch in search.batches])
        if len(tried):
            ranges[name] = (float(tried.min()), float(tried.max()))
    return Evidence(search.examples, 0, search.seed, ranges, tuple(_trials(search)))


def _trials(search: CounterexampleSearch) -> list[Trial]:
    """A spread of settings, and the tightest. Only those that floats can be trusted on."""
    trials = []
    for link in conjuncts(search.goal):
        match link:
            case Apply("<" | "<=" | "=", (small, large)) | Apply(">" | ">=", (large, small)):
                upper = link.head not in (">", ">=")
            case _:
                continue
        for batch in search.batches:
            low, high = (
                array(side, batch.env) + np.zeros(batch.low.shape) for side in (small, large)
            )
            with np.errstate(all="ignore"):
                size = np.maximum(abs(low), abs(high))
                tightness = np.clip(1 - np.nan_to_num((high - low) / size), 0, 1)
                sound = batch.feasible & (batch.high - batch.low < 1e-6) & (batch.high >= 0)
            if not len(rows := np.flatnonzero(sound & np.isfinite(size))):
                continue
            for row in {*rows[:TRIALS_PER_BATCH], rows[tightness[rows].argmax()]}:
                values = {
                    name: decimal_number(float(batch.env[name][row])) for name in search.space.names
                }
                quantity, bound = (float(side[row]) for side in (low, high)[:: 1 if upper else -1])
                estimate = Estimate(quantity, quantity, quantity, "floating point")
                trials.append(Trial(values, bound, estimate, float(tightness[row]), link))
    return trials
