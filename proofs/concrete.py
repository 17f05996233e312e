"""A theorem about any number of arms, read for one list of arms of which the best is known."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce

from bounds.algebra.roots import folded
from bounds.language.laws import LAWS
from bounds.language.terms import Apply, as_term
from bounds.logic import bandits, kernel
from bounds.logic.failures import Unproved
from bounds.logic.games import Game, table
from bounds.logic.matching import is_a, match, parts, quantifiers
from bounds.logic.model import provided
from bounds.logic.routine import by_algebra
from bounds.logic.syntax import Binder, Symbol, Value, children, substitute, symbols, unused
from bounds.logic.writing import *

from .bounded import hoeffding_lemma
from .subgaussian import gaussian_subgaussian, subgaussian_rewritten

(_Y,) = randoms("Y")
(_v,) = reals("v")
_SIDE_EFFORT = 0.05


def variance_proxy(arm: Apply) -> Term | None:
    """A v for which the arm's rewards are sqrt(v)-subgaussian about their mean."""
    law = LAWS[arm.head]
    if arm.head in ("Normal", "SubGaussian"):
        return arm.args[1] ** 2
    if law.low and law.high:
        return (as_term(law.high(*arm.args)) - law.low(*arm.args)) ** 2 / 4
    return None


def is_best(game: Game, arm: int) -> Term:
    own = game.means[arm - 1]
    return all_of(dict.fromkeys(own >= mean for mean in game.means if mean != own))


class Reading:
    """Works under the assumption that arm `best` is best, which `exported` makes a condition."""

    def __init__(self, proof: Proof, game: Game, best: int) -> None:
        self.outer, self.game, self.best = proof, game, best
        self.arms = range(1, len(game.arms) + 1)
        self.gaps = [folded(game.means[best - 1] - mean) for mean in game.means]
        self.values = {**game.values, bandits.b: Number(best), bandits.Delta: table(self.gaps)}
        plain = [fact.conclusion for fact in proof.assumed if not quantifiers(fact.conclusion)]
        self.algebra = Proof([*plain, is_best(game, best)], _SIDE_EFFORT)
        self.model = Proof([*self.algebra.given, *game.facts], _SIDE_EFFORT)
        self._shown: dict[Term, Theorem | None] = {}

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
        if not quantifiers(formula):
            return self.algebra.show(formula, [self.algebra.show(self.spelled(formula))])
        tables = symbols(formula).intersection(self.game.tables.values())
        if tables != {self.game.tables[bandits.X]}:
            return (self.model if tables else self.algebra).show(formula)
        assert isinstance(formula, Binder)
        if not is_a(formula.body, "implies"):
            return self._of_rewards(formula)
        rows = [self._of_rewards(children(formula.at(Number(arm)))[1]) for arm in self.arms]
        arm = unused(formula.index, symbols(all_of([formula, *self.model.given])))
        any_row = kernel.smt(implies(all_of([]), formula.at(arm)), rows)
        return kernel.detach(formula, [kernel.generalize(arm, any_row)])

    def _of_rewards(self, formula: Term) -> Theorem:
        """What holds for every reward of one arm, from the facts of its law."""
        assert isinstance(formula, Binder)
        pull = unused(self.game.pull, symbols(all_of([formula, *self.model.given])))
        body, rewards = formula.at(pull), self.game.tables[bandits.X]
        arm = next((arm for arm in self.arms if rewards(arm, pull) in parts(body)), None)
        if arm is None:
            raise Unproved(formula)
        reward = rewards(arm, pull)
        facts = [
            kernel.detach(fact.at(pull), [kernel.assume(fact), kernel.specialize(fact, pull)])
            for fact in self.game.laws[arm - 1]
        ]
        if match(SubG(_Y, _v), body, {_Y, _v}):
            noise, variance = reward - self.game.means[arm - 1], self._variance(arm, formula)
            light = self.model.show(SubG(noise, variance), self._why_light(arm, reward, facts))
            each_pull = self.model.show(body, [light, subgaussian_rewritten(W=noise, w=variance)])
        else:
            each_pull = self.model.show(body, facts)
        return self.model.show(ForAll(pull, body), [each_pull])

    def _variance(self, arm: int, wanted: Term) -> Term:
        if (variance := variance_proxy(self.game.arms[arm - 1])) is None:
            raise Unproved(wanted)
        return variance

    def _why_light(self, arm: int, reward: Term, facts: list[Theorem]) -> list[Reason]:
        law, noise = self.game.arms[arm - 1], reward - self.game.means[arm - 1]
        if law.head == "SubGaussian":
            return [*facts]
        if law.head == "Normal":
            return [*facts, gaussian_subgaussian]
        support, mean = LAWS[law.head], self.game.means[arm - 1]
        assert support.low and support.high
        low, high = (end(*law.args) - mean for end in (support.low, support.high))
        centred = self.model.show(HasMean(noise, 0), [*facts, linearity])
        bounded = self.model.show(
            SubG(noise, (high - low) ** 2 / 4), [*facts, centred, hoeffding_lemma]
        )
        return [bounded, subgaussian_rewritten(W=noise, w=(high - low) ** 2 / 4)]

    def applied(self, general: Lemma, own: Mapping[Symbol, Value]) -> Theorem | None:
        """The lemma for this game. An inequality that it needs may stay as a condition."""
        values = {**own, **self.values}
        needs = [substitute(given, values) for given in general.given]
        for need in sorted(needs, key=lambda need: bool(quantifiers(need))):
            if not (self.shown(need) or self._may_stay(need)):
                return None
        theorem = kernel.instantiate(general.proved.theorem, values)
        for need in theorem.hypotheses:
            met = self.shown(need)
            theorem = kernel.cut(met, theorem) if met else kernel.discharge(need, theorem)
        return theorem

    def _may_stay(self, need: Term) -> bool:
        return is_a(need, "<", "<=", ">", ">=") and not self.algebra.attempt(~need)

    def spelled(self, term: Term) -> Term:
        """With its sums over the arms written out, and what is decided of it simplified."""
        match term:
            case Binder(head="sum", limits=(Number(low), Number(high))):
                terms = (term.at(Number(arm)) for arm in range(int(low), int(high) + 1))
                return self.spelled(reduce(Term.__add__, terms))
            case Apply("*", (Apply("ite", (test, Number(1), Number(0))), factor)):
                return self.spelled(ite(test, factor, 0))
            case Apply("ite", (Apply("=", (Number() as arm, Number() as number)), yes, no)):
                return self.spelled(yes if arm == number else no)
            case Apply("ite", (test, yes, no)) if self.shown(test) or self.shown(~test):
                return self.spelled(yes if self.shown(test) else no)
            case Apply(head, args) if head not in ("E", "at"):
                return folded(Apply(head, map(self.spelled, args)))
        return term

    def plainly(self, formula: Term, theorem: Theorem) -> Theorem:
        """The formula, which follows from the theorem once that is spelled out."""
        decided = [fact for need, fact in self._shown.items() if fact and is_a(need, ">", "not")]
        return self.follows(formula, theorem, *_unfoldings(theorem.conclusion), *decided)

    def follows(self, formula: Term, *facts: Theorem) -> Theorem:
        return by_algebra(formula, facts, self.algebra.assumed, _SIDE_EFFORT)

    def exported(self, theorem: Theorem) -> Theorem:
        """In terms of the claim's own hypotheses."""
        valid = self.outer.show(self.game.valid)
        for fact in theorem.hypotheses:
            if fact in self.game.facts:
                guarded = kernel.assume(provided(self.game.valid, fact))
                theorem = kernel.cut(kernel.detach(fact, [guarded, valid]), theorem)
        if (case := is_best(self.game, self.best)) not in theorem.hypotheses:
            return theorem
        if met := self.outer.attempt(case):
            return kernel.cut(met, theorem)
        return kernel.discharge(case, theorem)


def _unfoldings(formula: Term) -> Iterator[Theorem]:
    for fold in parts(formula):
        match fold:
            case Binder(head="sum", limits=(Number(low) as start, Number(high))):
                for end in range(int(low) - 1, int(high)):
                    yield kernel.unfold(fold.between(start, Number(end)))
