"""How far a branch of the search may still go."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from bounds.logic.lemmas import Proved
from bounds.tactics.sequences.knowledge import Deduction, Facts
from bounds.tactics.sequences.worlds import Worlds
from bounds.terms import Binder, Symbol, Term, symbols


class OutOfWork(Exception):
    def __init__(self, work: Work) -> None:
        self.work = work


@dataclass
class Work:
    """What is left, in units of about a millisecond. They are counted, not timed."""

    left: float
    whole: Work | None = None

    def spend(self, units: float) -> None:
        if self.whole:
            self.whole.spend(units)
        self.left -= units
        if self.left < 0:
            raise OutOfWork(self)


@dataclass(frozen=True)
class Leeway:
    search: Callable[[Term, Facts, Leeway], Proved | None]
    worlds: Callable[[], Worlds]
    work: Work
    effort: float
    depth: int = 7
    may_induct: bool = True
    focus: Symbol | None = None  # Under a sum, the folds that lack its index are just numbers.

    def attempt(self, method: Callable[[Leeway], Proved | None], share: float) -> Proved | None:
        """With only a share of the work that is left."""
        work = Work(share * self.work.left, self.work)
        try:
            return method(replace(self, work=work))
        except OutOfWork as stop:
            if stop.work is not work:
                raise
        return None

    def prove(self, goal: Term, known: Facts, share: float = 0.9) -> Proved | None:
        deeper = replace(self, depth=self.depth - 1)
        return deeper.attempt(lambda scope: self.search(goal, known, scope), share)

    def guess(self, goal: Term, known: Facts, share: float = 0.9) -> Deduction:
        return Deduction(goal, lambda: self.prove(goal, known, share))

    def doubts(self, formula: Term, known: Facts) -> bool:
        return self._verdict(formula, known) is False

    def believes(self, formula: Term, known: Facts) -> bool:
        return self._verdict(formula, known) is True

    def _verdict(self, formula: Term, known: Facts) -> bool | None:
        worlds = self.worlds()
        verdict = worlds.verdict(formula, known.suppositions)
        spent, worlds.work = worlds.work, 0
        self.work.spend(0.3 + spent)
        return verdict

    def under(self, index: Symbol) -> Leeway:
        return replace(self, focus=index)

    def attends_to(self, fold: Binder) -> bool:
        return self.focus is None or self.focus in symbols(fold)
