"""The search for counterexamples. Floats only suggest: every point returned is confirmed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from bounds.algebra.refutation.descent import descend, shrunk_genes
from bounds.algebra.refutation.margins import (
    SCALES,
    SIDES,
    Margins,
    links,
    negation,
    precise_margin,
)
from bounds.algebra.refutation.points import confirm, far_points, fit, meets, seems_true, simplified
from bounds.algebra.refutation.space import Exact, Genes, Space
from bounds.algebra.refutation.ties import recognised, tie_points
from bounds.numerics.floats import Array, Columns, array
from bounds.numerics.quadrature import limits_in
from bounds.numerics.rigorous import sides
from bounds.results import Counterexample
from bounds.terms import FALSE, RELATIONS, Apply, Term, all_of, conjuncts, heads, substitute
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Undecided, Undefined

INFEASIBLE = 1000.0  # More than the score of any row that meets the givens.
CLEARLY = 1e-11  # A smaller violation may vanish when its point is made exact.
SHORT_SUM = 80  # Longer sums are too slow to evaluate in balls on a mere suspicion.


@dataclass(frozen=True)
class Batch:
    """Some rows of genes, and what floats say of the goal there."""

    genes: Genes
    env: Columns
    shortfall: Array
    low: Array
    high: Array

    @property
    def feasible(self) -> Array:
        return self.shortfall == 0

    @property
    def failing(self) -> Array:
        return self.feasible & (self.high < 0)

    @property
    def unsure(self) -> Array:
        return self.feasible & (self.low < 0) & (self.high >= 0)

    @property
    def score(self) -> Array:
        margin = np.arcsinh(np.clip(self.high, -1e300, 1e300))
        return np.where(self.feasible, margin, INFEASIBLE + np.nan_to_num(self.shortfall, nan=99))


class CounterexampleSearch:
    """Looks for a point that meets `given` and fails `goal`, in three rounds of rising cost.

    Each round yields candidates lazily, and the first that is confirmed ends it.
    """

    def __init__(
        self, given: Sequence[Term], goal: Term, names: Iterable[str] = (), seed: int = 0
    ) -> None:
        self.given, self.goal, self.seed = tuple(given), goal, seed
        self.space = Space(given, [*names, *sorted(goal.names)])
        self.has_sums = not heads(all_of([*given, goal])).isdisjoint(BINDERS)
        # Each row of a series or an integral costs hundreds of evaluations.
        self.thinning = 8 if limits_in(all_of([*given, goal])) else 1
        self.rng = np.random.default_rng(seed)
        self.examples = 0  # Rows that met the givens, and where the goal could be evaluated.
        self.batches: list[Batch] = []
        self.rejected: set[tuple[Term, ...]] = set()

    def glance(self) -> Counterexample | None:
        """A few milliseconds: one random sample."""
        batch = self.sample(384 * min(self.thinning, 2))
        if not self.space.axes:
            return self.first([{}])
        return self.first(chain(self.hits(batch), self.suspects(batch, 3)))

    def probe(self) -> Counterexample | None:
        """A few hundredths of a second: landmarks, descent, and exact ties."""
        if not self.space.axes:
            return None
        self.space.mark(self.goal)
        return self.first(self.explore(rows=3000, chains=36, rounds=24, suspects=20))

    def dig(self, effort: float = 1.0) -> Counterexample | None:
        """About a second: all that again at length, then z3, and numbers beyond floats."""
        if not self.space.axes:
            return None
        rounds = int(30 + 60 * min(effort, 1))
        explorations = (
            self.explore(rows=20_000, chains=72, rounds=rounds, suspects=80, precise_rounds=24)
            for _ in range(math.ceil(effort))
        )
        return self.first(
            chain(self.roughly(), self.modelled(effort), *explorations, self.beyond_floats())
        )

    def evaluate(self, genes: Genes, scale: Array = SIDES) -> Batch:
        env, rows = self.space.place(genes), np.zeros(genes.shape[2])
        with np.errstate(all="ignore"):
            low, high = Margins(env, scale).margin(self.goal)
        batch = Batch(genes, env, rows + self.space.shortfall(env), rows + low, rows + high)
        self.examples += int((batch.feasible & (batch.high < np.inf)).sum())
        return batch

    def sample(self, rows: int) -> Batch:
        self.batches.append(
            self.evaluate(
                self.space.draw(rows // self.thinning if self.space.axes else 1, self.rng)
            )
        )
        return self.batches[-1]

    @np.errstate(all="ignore")
    def simplest(self, batch: Batch, wanted: Array) -> list[int]:
        """The wanted rows that are distinct, simplest first."""
        rows = np.flatnonzero(wanted)
        rows = rows[np.argsort(self.space.intricacy(batch.genes, batch.env)[rows])]
        fingerprint = sum((x[rows] * math.e**i for i, x in enumerate(batch.env.values())), rows * 0)
        return list(rows[np.sort(np.unique(fingerprint, return_index=True)[1])])

    def explore(
        self, rows: int, chains: int, rounds: int, suspects: int, precise_rounds: int = 0
    ) -> Iterator[Exact]:
        batch = self.sample(rows)
        yield from self.hits(batch)
        for base in islice(self.seeming_points(), 3):
            yield from self.fitted(tie_points(self.goal, base))
        yield from self.suspects(batch, suspects)
        minima = self.minimise(batch, chains // self.thinning, rounds)
        self.batches.append(minima)
        yield from self.hits(minima)
        yield from self.suspects(minima, suspects)
        for row in self.simplest(minima, minima.feasible & (minima.low < 1e-9))[: suspects // 4]:
            floats = {name: float(column[row]) for name, column in minima.env.items()}
            yield from self.fitted(recognised(floats))
            floats.popitem()  # The last name is then put on its edge.
            yield from self.fitted(recognised(floats))
            yield from self.fitted(tie_points(self.goal, self.space.exact(minima.env, row)))
        if precise_rounds:
            yield from self.minimise_in_balls(minima, precise_rounds, step=1e-7)
            yield from self.minimise_in_balls(batch, precise_rounds, step=1)

    def minimise(self, batch: Batch, chains: int, rounds: int) -> Batch:
        """Descend from the best rows and from random ones, until some chain clearly fails."""
        width = 12
        scores, ranked = np.unique(batch.score.astype(np.float32), return_index=True)
        usable = min(max(int((scores < 1).sum()), chains), len(ranked))
        starts = ranked[(usable * self.rng.random(chains) ** 2).astype(int)]
        scales = np.resize(SCALES, chains)
        spread = np.repeat(scales, width)
        descent = descend(
            self.space,
            batch.genes[:, :, starts],
            lambda g: self.evaluate(g, spread).score,
            width,
            self.rng,
        )
        genes = next(
            g
            for done, (g, scores) in enumerate(descent)
            if done == rounds or scores.min() < -CLEARLY
        )
        return self.evaluate(genes)

    def minimise_in_balls(self, batch: Batch, rounds: int, step: float) -> Iterator[Exact]:
        """Go on descending where floats overflow or cancel."""

        def score(genes: Genes) -> Array:
            moved = self.evaluate(genes)
            usable = moved.feasible & self.affordable(moved)
            return np.array([
                precise_margin(self.goal, self.space.exact(moved.env, row)) if ok else math.inf
                for row, ok in enumerate(usable)
            ])  # fmt: skip

        rows = self.simplest(batch, batch.unsure & self.affordable(batch))
        rows = rows[:10] + rows[10 :: len(rows) // 30 + 1]
        margins = score(batch.genes[:, :, rows]) if rows else []
        rows = [row for margin, row in sorted(zip(margins, rows, strict=True)) if 0 < margin < 2]
        if not rows:
            return
        starts = batch.genes[:, :, [rows[0], rows[len(rows) // 2], rows[-1]]]
        for genes, scores in islice(descend(self.space, starts, score, 5, self.rng, step), rounds):
            if scores.min() < 0:
                yield self.space.exact(self.space.place(genes), scores.argmin())

    def hits(self, batch: Batch) -> Iterator[Exact]:
        """The points that fail in floats, after an effort to make them simple."""

        def cost(genes: Genes) -> Array:
            moved = self.evaluate(genes)
            return np.where(moved.failing, self.space.intricacy(genes, moved.env), np.inf)

        if not (rows := self.simplest(batch, batch.failing)[:8]):
            return
        intricacy = self.space.intricacy(batch.genes, batch.env)[rows[0]]
        if intricacy > 3.5 * len(self.space.axes):
            env = self.space.place(
                shrunk_genes(self.space, batch.genes[:, :, rows], cost, self.rng)
            )
            yield self.space.exact(env, 0)
        yield from (self.space.exact(batch.env, row) for row in rows)

    def suspects(self, batch: Batch, count: int) -> Iterator[Exact]:
        """Points that floats cannot judge: the simplest, and a spread of the rest."""
        rows = self.simplest(batch, batch.unsure & self.affordable(batch))
        spread = rows[count :: len(rows) // count + 1]
        yield from self.screened(self.space.exact(batch.env, row) for row in rows[:count] + spread)
        long = self.simplest(batch, batch.unsure & ~self.affordable(batch))
        for row in long[:: len(long) // count + 1] if count > 3 else ():
            yield from self.hits(self.evaluate(batch.genes[:, :, [row]]))  # Alone, it is summed.

    def affordable(self, batch: Batch) -> Array:
        with np.errstate(all="ignore"):
            longest = Margins(batch.env).longest_sum(all_of([*self.given, self.goal]))
        return np.broadcast_to(longest <= SHORT_SUM, batch.low.shape)

    def roughly(self) -> Iterator[Exact]:
        """Where it fails with closed forms or integrals in place of sums that are too long."""
        from bounds.algebra.search.unbinding import unbound

        if self.has_sums and (rough := unbound(self.goal, self.given, roughly=True)) != self.goal:
            search = CounterexampleSearch(self.given, rough, self.space.names, self.seed)
            batch = search.sample(3000)
            rows = search.simplest(batch, batch.failing)
            for row in rows[:1] + rows[len(rows) // 2 :][:1]:
                yield search.space.exact(batch.env, row)

    def modelled(self, effort: float) -> Iterator[Exact]:
        from bounds.algebra.refutation.models import model  # z3 is slow to load.

        point = model([*self.given, negation(self.goal)], self.space.names, effort)
        yield from self.fitted([point] if point else [])

    def beyond_floats(self) -> Iterator[Exact]:
        for base in islice(self.seeming_points(), 2):
            if precise_margin(self.goal, base) == math.inf:
                yield base  # Too large to evaluate, but the prover may know.
            yield from self.screened(far_points(self.space, base, self.rng))

    def seeming_points(self) -> Iterator[Exact]:
        """Simple points that seem to meet the givens."""
        for batch in self.batches[:3]:
            for row in self.simplest(batch, batch.feasible)[:40:5]:
                yield self.space.exact(batch.env, row)
        if (point := fit(self.space, {})) is not None:
            yield point

    def fitted(self, wishes: Iterable[Exact]) -> Iterator[Exact]:
        moved = (fit(self.space, wish) for wish in wishes)
        return self.screened(point for point in moved if point is not None)

    def screened(self, points: Iterable[Exact]) -> Iterator[Exact]:
        return (point for point in points if self.seems_to_fail(point))

    def seems_to_fail(self, point: Exact) -> bool:
        margin = precise_margin(self.goal, point)
        self.examples += margin < math.inf
        return margin < 0 or (
            margin == 0 and self.fails_on_a_tie and seems_true(negation(self.goal), point)
        )

    @cached_property
    def fails_on_a_tie(self) -> bool:
        return any(link.head in ("<=", ">=", "=") for link in links(negation(self.goal)))

    def refutes(self, point: Exact) -> bool:
        key = tuple(point.values())
        if key not in self.rejected and confirm(~self.goal, point) and meets(self.given, point):
            return True
        self.rejected.add(key)
        return False

    def first(self, candidates: Iterable[Exact]) -> Counterexample | None:
        for point in candidates if self.thinning == 1 else islice(candidates, 3):
            if self.refutes(point):
                if not self.has_sums:  # Each would take long to add up again.
                    point = simplified(
                        self.space, point, lambda p: self.seems_to_fail(p) and self.refutes(p)
                    )
                return described(self.goal, {name: point[name] for name in self.space.names})
        return None

    def witness(self) -> Exact | None:
        """A confirmed point that meets the givens, among those already seen."""
        return next((p for p in self.seeming_points() if meets(self.given, p)), None)


def described(goal: Term, point: Exact) -> Counterexample:
    """A confirmed counterexample, with the link that fails and its two sides."""
    *others, link = conjuncts(goal) or [goal]
    link = next((other for other in others if confirm(~other, point)), link)
    left, right = "", ""
    method = "the prover" if limits_in(link) else "exact or ball arithmetic"
    with suppress(Undecided, Undefined):
        left, right = _estimated_sides(link, point) if limits_in(link) else sides(link, point)
    return Counterexample(point, link, left, right, method)


def _estimated_sides(link: Term, point: Exact) -> tuple[str, str]:
    """The prover has confirmed that it fails, so these are only for the reader."""
    parts = link.args if isinstance(link, Apply) and link.head in RELATIONS else ()
    values = [float(array(substitute(side, point), {})) for side in parts]
    if len(values) != 2 or not np.isfinite(values).all():
        return "", ""
    return f"{values[0]:.6g}", f"{values[1]:.6g}"


def refute(
    given: Sequence[Term], goal: Term, effort: float = 1.0, seed: int = 0, names: Iterable[str] = ()
) -> Counterexample | None:
    """A point where every given is true and `goal` is false, all of them being defined.

    An effort under 0.1 only glances, one under 0.5 also descends, and 1 takes about a second.
    """
    search = CounterexampleSearch(given, goal, names, seed)
    found = search.glance()
    if found is None and effort >= 0.1:
        found = search.probe()
    if found is None and effort >= 0.5:
        found = search.dig(effort)
    return found


def witness(given: Sequence[Term], names: Iterable[str] = (), effort: float = 1.0) -> Exact | None:
    """A simple confirmed point that meets the givens, searched for as hard as a counterexample."""
    found = refute(given, FALSE, effort, names=names)
    return None if found is None else dict(found.values)
