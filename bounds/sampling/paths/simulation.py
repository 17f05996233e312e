"""Simulates one `P`, `E` or `Var` of a term that reads whole paths."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng

from bounds.language.claims import QUANTITIES
from bounds.language.domains import conditions
from bounds.language.wellformed import STATISTICS
from bounds.numerics.floats import Array
from bounds.numerics.rigorous import holds
from bounds.numerics.rounding import Rounded
from bounds.results import Estimate, Options
from bounds.sampling.montecarlo import confidence as intervals
from bounds.sampling.montecarlo.chunks import gather
from bounds.sampling.montecarlo.confidence import Summary
from bounds.sampling.montecarlo.estimator import frequency_interval, perhaps_undefined, pooled
from bounds.sampling.paths.evaluation import BoundedPaths, Draws, RoughPaths
from bounds.terms import Apply, Binder, Lambda, Term, heads, is_infinite, subterms
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS

CHUNK_DRAWS = 2**16  # Arrays of this size stay in the cache.
FEWEST_PATHS = 16  # In a chunk.


@dataclass(frozen=True)
class PathExperiment:
    """`quantity` reads the sequences by their entries, and has no other free name."""

    quantity: Apply
    laws: Mapping[str, Lambda]

    def __post_init__(self) -> None:
        for part in subterms(self.quantity.args[0]):
            if isinstance(part, Binder) and any(map(is_infinite, part.limits)):
                raise Undecided(f"{part} has no last term: give it a finite end, such as 1000")
            if isinstance(part, Apply) and part.head in {*QUANTITIES, *STATISTICS, "E|"}:
                raise Undecided(f"cannot simulate {part} inside {self.quantity.head}(...)")
        laws = [law.body for name, law in self.laws.items() if name in self.quantity.names]
        heavy = [x for x in laws if any(LAWS[h].moments_below for h in heads(x) & LAWS.keys())]
        if heavy and self.quantity.head != "P":
            raise Undecided(f"cannot tell whether {self.quantity} exists under {heavy[0]}")

    @cached_property
    def cost(self) -> int:
        """About the work of one path, in draws."""
        draws = Draws(self.laws, default_rng(0), 2)
        with np.errstate(all="ignore"):
            (evaluate := RoughPaths.of(draws))(self.quantity.args[0])
        return (
            1
            + sum(len(rows) for rows in evaluate.running.values())
            + sum(len(values) for values, _ in draws.rows.values())
        )

    def roughly(self, rng: Generator, paths: int) -> float:
        """A guess, which is NaN if the term seems undefined somewhere."""
        chunk, found = self._chunk_size, []
        with np.errstate(all="ignore"):
            for size in (min(chunk, paths - start) for start in range(0, paths, chunk)):
                values = RoughPaths.of(Draws(self.laws, rng, size))(self.quantity.args[0])
                found.append(np.broadcast_to(values, (1, size)))
            return float((np.var if self.quantity.head == "Var" else np.mean)(np.hstack(found)))

    def run(self, samples: int, error: float, options: Options, stream: int) -> Estimate:
        gathered = gather(self._chunk, pooled, samples, self._chunk_size, options, stream)
        least, most = gathered.total
        mean = (least.mean + most.mean) / 2
        if self.quantity.head == "P":
            low, high = frequency_interval(least, most, error)
            found = Estimate(mean, low, high, "simulation")
        else:
            low, high = intervals.asymptotic(least, error)[0], intervals.asymptotic(most, error)[1]
            found = Estimate(mean, low, high, "asymptotic simulation", asymptotic=True)
        if not self._is_surely_defined:
            found = perhaps_undefined(found)
        return replace(found, samples=gathered.samples, interrupted=gathered.interrupted)

    @property
    def _is_surely_defined(self) -> bool:
        """Whether being defined is no matter of chance. What is not is checked on every path."""
        needs = conditions(self.quantity.args[0])
        return all(
            need.condition.names.isdisjoint(self.laws) or _is_plainly_true(need.condition)
            for need in needs
        )

    @property
    def _chunk_size(self) -> int:
        return max(FEWEST_PATHS, 3 * CHUNK_DRAWS // self.cost)

    def _chunk(self, seed: SeedSequence, size: int) -> list[Summary]:
        """The least and the most that rounding leaves each score to be."""
        rng = default_rng(seed)
        with np.errstate(all="ignore"):
            x, dx = self._values(rng, size)
            if self.quantity.head == "Var":  # Half the squared gap of two independent copies.
                y, dy = self._values(rng, size)
                ends = [np.maximum(abs(x - y) + side * (dx + dy), 0) ** 2 / 2 for side in (-1, 1)]
            else:
                ends = [x - dx, x + dx]
        is_event = self.quantity.head == "P"
        return [Summary.of(np.clip(end, 0, 1) if is_event else end) for end in ends]

    def _values(self, rng: Generator, size: int) -> Rounded:
        body = self.quantity.args[0]
        found: list[Array] = [*BoundedPaths.of(Draws(self.laws, rng, size))(body)]
        x, dx = (np.broadcast_to(part, (1, size)) for part in found)
        if not np.isfinite(x + dx).all():
            raise Undecided(f"{body} is undefined or too large on a path that was drawn")
        return x, dx


def _is_plainly_true(condition: Term) -> bool:
    """Such as what `2^x` needs, which starts with `2 > 0 or`."""
    match condition:
        case Apply("or", (first, *_)):
            return not first.names and holds(first)
    return False
