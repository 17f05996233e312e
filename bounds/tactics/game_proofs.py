"""A theorem about any number of arms, read for one game whose best arm is known."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce

from bounds.logic.failures import Unproved
from bounds.logic.lemmas import Lemma
from bounds.logic.matching import parts, quantifiers
from bounds.logic.proof import Proof
from bounds.logic.routine import by_algebra
from bounds.logic.trusted import bandits, kernel
from bounds.logic.trusted.games import Game, table
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import ite
from bounds.logic.trusted.syntax import Value, body_at, provided, substitute
from bounds.numerics.simplify import folded
from bounds.tactics.rewards import of_rewards
from bounds.terms import Apply, Binder, Number, Symbol, Term, is_a, symbols

_EFFORT = 0.05  # Side conditions are easy or false.


class GameProof:
    """Assumes the facts of the game and that arm `best` is best. `exported` accounts for both."""

    def __init__(self, proof: Proof, game: Game, best: int) -> None:
        self.outer, self.game, self.best = proof, game, best
        self.gaps = [folded(game.means[best - 1] - mean) for mean in game.means]
        self.values = {**game.values, bandits.b: Number(best), bandits.Delta: table(self.gaps)}
        plain = [fact.conclusion for fact in proof.assumed if not quantifiers(fact.conclusion)]
        self.algebra = Proof([*plain, game.is_best(best)], _EFFORT)
        self.model = Proof([*self.algebra.given, *game.facts], _EFFORT)
        self._shown: dict[Term, Theorem | None] = {}

    def applied(self, general: Lemma, own: Mapping[Symbol, Value]) -> Theorem | None:
        """The lemma for this game. An inequality that it needs may stay as a condition."""
        values = {**own, **self.values}
        needs = [substitute(given, values) for given in general.given]
        for need in sorted(needs, key=lambda need: bool(quantifiers(need))):
            if not (self.shown(need) or self.is_open(need)):
                return None
        theorem = kernel.instantiate(general.proved.theorem, values)
        for need in theorem.hypotheses:
            met = self.shown(need)
            theorem = kernel.cut(met, theorem) if met else kernel.discharge(need, theorem)
        return theorem

    def is_open(self, need: Term) -> bool:
        return is_a(need, "<", "<=", ">", ">=") and not self.algebra.attempt(~need)

    def shown(self, formula: Term) -> Theorem | None:
        """A hypothesis of a general theorem, if it can be shown of this game."""
        if formula not in self._shown:
            self._shown[formula] = None
            with suppress(Unproved):
                self._shown[formula] = self._show(formula)
        return self._shown[formula]

    def _show(self, formula: Term) -> Theorem:
        if formula in self.game.facts:
            return kernel.assume(formula)
        if not isinstance(formula, Binder):
            return self.algebra.show(formula, [self.algebra.show(self.spelled(formula))])
        if self.game.tables[bandits.X] in symbols(formula):
            return of_rewards(self.model, self.game, formula)
        return self.model.show(formula)

    def spelled(self, term: Term) -> Term:
        """With its sums over the arms written out, and what is decided of it simplified."""
        match term:
            case Binder(head="sum", limits=(Number(1), Number(high))):
                terms = (body_at(term, Number(arm + 1)) for arm in range(int(high)))
                return self.spelled(reduce(Term.__add__, terms))
            case Apply("*", (Apply("ite", (test, Number(1), Number(0))), factor)):
                return self.spelled(ite(test, factor, 0))
            case Apply("ite", (Apply("=", (Number() as arm, Number() as number)), yes, no)):
                return self.spelled(yes if arm == number else no)
            case Apply("ite", (test, yes, no)) if self.shown(test) or self.shown(~test):
                return self.spelled(yes if self.shown(test) else no)
            case Apply(head, args) if head not in ("E", "at") and not isinstance(term, Binder):
                return folded(Apply(head, map(self.spelled, args)))
        return term

    def plainly(self, formula: Term, theorem: Theorem) -> Theorem:
        """The formula, which follows from the theorem once that is spelled out."""
        decided = [fact for test, fact in self._shown.items() if fact and is_a(test, ">", "not")]
        return self.follows(formula, theorem, *_unfoldings(theorem.conclusion), *decided)

    def follows(self, formula: Term, *facts: Theorem) -> Theorem:
        return by_algebra(formula, facts, self.algebra.assumed, _EFFORT)

    def exported(self, theorem: Theorem) -> Theorem:
        """The theorem from the hypotheses of the claim, perhaps on condition of the best arm."""
        valid = self.outer.show(self.game.valid)
        for fact in filter(self.game.facts.__contains__, theorem.hypotheses):
            guarded = kernel.assume(provided(self.game.valid, fact))
            theorem = kernel.cut(kernel.detach(fact, [guarded, valid]), theorem)
        if (case := self.game.is_best(self.best)) not in theorem.hypotheses:
            return theorem
        met = self.outer.attempt(case)
        return kernel.cut(met, theorem) if met else kernel.discharge(case, theorem)


def _unfoldings(formula: Term) -> Iterator[Theorem]:
    for fold in parts(formula):
        match fold:
            case Binder(head="sum", limits=(Number(1) as one, Number(high))):
                yield from (kernel.unfold(fold.between(one, Number(k))) for k in range(int(high)))
