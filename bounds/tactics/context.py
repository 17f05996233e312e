"""The assumptions of one case: floats that meet them, to guess by, and the algebra that proves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from bounds.algebra.refutation.refute import refute, witness
from bounds.algebra.refutation.space import Space
from bounds.logic.failures import Unproved
from bounds.logic.matching import parts
from bounds.logic.routine import by_prover
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import is_closing
from bounds.numerics.floats import array
from bounds.terms import (
    Apply,
    Kind,
    Sort,
    Symbol,
    Term,
    all_of,
    cached,
    call,
    children,
    conjuncts,
    is_a,
    symbols,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS

Floats: TypeAlias = Any  # One for each sample.
DRAWS, SAMPLES = 512, 192
GLANCE = 0.05
ROUNDING = 1e-9
MODERATE = 1e4  # Floats lose too much on values larger than this, or as small as its inverse.

SPECIAL = [head for head, f in FUNCTIONS.items() if f.uses_scipy and not f.integer_valued]

for_floats = cached(displayed)


@cached
def is_plain(term: Term) -> bool:
    """Whether it has no randomness, expectation or quantifier."""
    if isinstance(term, Symbol):
        return term.kind == Kind.FIXED
    return not (is_closing(term) or is_a(term, "forall")) and all(map(is_plain, children(term)))


class Assumptions:
    """`facts` hold in this case. `names` are the symbols that the samples give values to."""

    def __init__(
        self, facts: Sequence[Theorem], names: frozenset[Symbol], outer: Assumptions | None = None
    ) -> None:
        self.outer = outer
        self.facts = tuple(facts)
        self.given = [fact.conclusion for fact in facts]
        self.names = names | symbols(all_of(self.given))
        self._shown: dict[tuple[Term, tuple[Theorem, ...]], Theorem] = {}
        self._failed: dict[tuple[Term, tuple[Theorem, ...]], float] = {}
        self._floats: dict[Term, Floats] = {}

    def assuming(self, *conditions: Term) -> Assumptions:
        return Assumptions([*self.facts, *map(kernel.assume, conditions)], self.names, self)

    @cached_property
    def plain_given(self) -> list[Term]:
        integers = [
            call("integer", x)
            for x in sorted(self.names, key=lambda x: x.name)
            if x.sort == Sort.INT
        ]
        return [for_floats(x) for x in (*integers, *conjuncts(all_of(self.given)))]

    @cached_property
    def samples(self) -> dict[str, Floats]:
        """A column for each name. One more, under "", gives their length if there are no names."""
        names = sorted(x.name for x in self.names)
        space = Space(self.plain_given, names)
        drawn = space.place(space.draw(DRAWS, np.random.default_rng(0), wild=0.1))
        table = np.array([np.broadcast_to(drawn[name], DRAWS) for name in names]).reshape(-1, DRAWS)
        table = table[:, np.broadcast_to(space.shortfall(drawn) == 0, DRAWS)]
        if self.outer and self.outer.names == self.names:  # It may know of a thin case.
            kept = self.outer.holds(all_of(self.given[len(self.outer.given) :]))
            rows = [self.outer.samples[name][kept] for name in names]
            table = np.hstack([np.array(rows).reshape(len(names), kept.sum()), table])
        if not table.shape[1] and (point := witness(self.plain_given, names, effort=0.1)):
            table = np.array([[array(point[name], {})] for name in names])
        moderate = ((abs(table) < MODERATE) & ((table == 0) | (abs(table) > 1 / MODERATE))).all(0)
        if 4 * moderate.sum() > len(moderate):
            table = table[:, moderate]
        table = table[:, : SAMPLES if names else 1]
        return {**dict(zip(names, table, strict=True)), "": np.zeros(table.shape[1])}

    @property
    def everywhere(self) -> Floats:
        return self.samples[""] == 0

    def floats(self, term: Term) -> Floats:
        if term not in self._floats:
            self._floats[term] = array(for_floats(term), self.samples) + self.samples[""]
        return self._floats[term]

    @np.errstate(all="ignore")
    def holds(self, formula: Term, slack: float = 0.0) -> Floats:
        """Where it seems true. With some slack, a near miss or an overflow counts as true."""
        match formula:
            case Apply("<=" | ">=" | "=" as head, sides):
                left, right = map(self.floats, sides[::-1] if head == ">=" else sides)
                room = ROUNDING * np.minimum(abs(left), abs(right)) + slack
                near = (abs(left - right) <= room) | (left == right)
                return (
                    near | ((left < right) & (head != "=")) | (np.isnan(left + right) & (slack > 0))
                )
            case Apply("and", links):
                return np.all([self.everywhere, *(self.holds(x, slack) for x in links)], 0)
        return self.floats(formula) == 1

    def sign(self, term: Term) -> int:
        """1 if it seems always positive, -1 if always negative, and otherwise 0."""
        values = self.floats(term)
        return int((values > 0).all()) - int((values < 0).all())

    def is_broken(self, goal: Term) -> bool:
        """Whether a short search finds a counterexample."""
        return refute(self.plain_given, for_floats(goal), effort=0.05) is not None

    def show(self, goal: Term, cited: Sequence[Theorem] = (), effort: float = GLANCE) -> Theorem:
        """The goal by algebra alone, or `Unproved`."""
        key = (goal, tuple(cited))
        if key not in self._shown and self._failed.get(key, -1) < effort:
            for attempt in self._attempts(goal, cited, effort, self._failed.get(key, 0)):
                with suppress(Refused):
                    self._shown[key] = attempt()
                    break
            self._failed[key] = effort
        if key not in self._shown:
            raise Unproved(goal)
        return self._shown[key]

    def cache(self, theorem: Theorem) -> None:
        self._shown[theorem.conclusion, ()] = theorem

    def _attempts(
        self, goal: Term, cited: Sequence[Theorem], effort: float, tried: float
    ) -> Iterator[partial[Theorem]]:
        facts = [*cited, *self.facts]
        if not tried:
            yield partial(kernel.detach, goal, list(cited or facts))
            yield partial(kernel.smt, goal, facts, Theory.QUICK)
        links = (x for fact in facts for x in conjuncts(fact.conclusion))
        plain = [
            kernel.detach(x, facts) for x in dict.fromkeys(links) if not is_a(x, "L1", "forall")
        ]
        if tried < GLANCE:
            yield partial(by_prover, goal, plain, GLANCE)
            if not any(is_a(part, "exp", "log", "sqrt", *SPECIAL) for part in parts(goal)):
                yield partial(kernel.smt, goal, facts, Theory.POLYNOMIAL)
        if effort > GLANCE:
            yield partial(by_prover, goal, plain, effort)
