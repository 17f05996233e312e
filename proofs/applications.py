"""What the bandit theorems say of one `regret(...)` or `pulls(...)` of a claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from bounds.algebra.roots import folded
from bounds.language.terms import MIRRORED, TRUE, Apply, call, conjuncts
from bounds.logic import bandits
from bounds.logic.failures import Unproved
from bounds.logic.games import BanditModel
from bounds.logic.matching import is_a, is_atom, parts
from bounds.logic.model import provided
from bounds.logic.syntax import Symbol, Value, children, substitute, symbols
from bounds.logic.writing import *

from .anytime import ucb1_pulls, ucb1_regret
from .concrete import Reading, is_best, variance_proxy
from .counts import (
    counts_add_up,
    counts_are_integrable,
    expected_count,
    pulls_after_laps,
    pulls_in_turn,
)
from .decomposition import regret_decomposition
from .explore_then_commit import etc_pulls, etc_pulls_at_any_horizon, etc_regret, etc_two_arms
from .heuristics import (
    epsilon_greedy_linear,
    epsilon_greedy_pulls,
    greedy_linear,
    greedy_pulls,
    uniform_linear,
)
from .tuning import etc_gap_free, etc_optimal_m
from .upper_confidence import ucb_gap_free, ucb_pulls, ucb_pulls_at_any_level, ucb_regret

_OPENING = (pulls_after_laps, pulls_in_turn, expected_count)
THEOREMS: dict[str, Sequence[Lemma]] = {
    "RoundRobin": (pulls_in_turn, uniform_linear),
    "Greedy": (greedy_linear, greedy_pulls, *_OPENING),
    "EpsilonGreedy": (epsilon_greedy_linear, epsilon_greedy_pulls, *_OPENING),
    "DecayingGreedy": _OPENING,
    "ETC": (
        *(etc_optimal_m, etc_gap_free, etc_two_arms, etc_regret, etc_pulls),
        *(etc_pulls_at_any_horizon, *_OPENING),
    ),
    "UCB": (ucb_regret, ucb_gap_free, ucb_pulls, ucb_pulls_at_any_level, *_OPENING),
    "UCB1": (ucb1_regret, ucb1_pulls, *_OPENING),
}

c, v, w = reals("c v w")
i, m, n, q, u = integers("i m n q u")


def possible_best(proof: Proof, model: BanditModel, quantity: Apply) -> list[int]:
    """The arms of which one is best."""
    game = model.game(quantity)
    cases = {arm: is_best(game, arm) for arm in range(1, len(game.arms) + 1)}
    certain = next((arm for arm, case in cases.items() if proof.attempt(case)), None)
    return [certain] if certain else [arm for arm in cases if not proof.attempt(~cases[arm])]


def cases(proof: Proof, model: BanditModel, quantity: Apply) -> tuple[Term, ...]:
    return tuple(
        is_best(model.game(quantity), arm) for arm in possible_best(proof, model, quantity)
    )


def integrable(proof: Proof, model: BanditModel, goal: Term) -> Theorem:
    """A goal that says that counts of pulls are integrable."""
    facts = []
    for game in model.games.values():
        if game.tables[bandits.T] in symbols(goal):
            reading = Reading(proof, game, 1)
            facts.append(reading.exported(reading.applied(counts_are_integrable, {})))
    return proof.show(goal, facts)


def known_bounds(
    proof: Proof, model: BanditModel, quantity: Apply
) -> Iterator[tuple[Theorem, Lemma]]:
    """Relations between the quantity and plain expressions, each with the theorem that gives it.

    A side condition that the proof's assumptions leave open stands before the relation.
    """
    game, subject = model.game(quantity), model.term(quantity)
    free = sorted(symbols(all_of(model.hypotheses)) - symbols(all_of(game.facts)), key=str)
    margins = [Number(Fraction(1, 2)), *(x for x in free if x.sort == Sort.REAL and not x.arity)]
    for best in possible_best(proof, model, quantity):
        reading = Reading(proof, game, best)
        measure = _Measure(reading, subject, model.count(quantity.args[2]))
        for general in THEOREMS[game.policy.head]:
            for margin in margins if c in general.variables.values() else margins[:1]:
                with suppress(Unproved):
                    for bound in measure.bounds(general, margin):
                        yield reading.exported(bound), general
        yield reading.exported(measure.identity()), measure.decomposition


class _Measure:
    """A regret or a count of pulls. Either is a linear function of the other counts."""

    def __init__(self, reading: Reading, subject: Term, horizon: Term) -> None:
        self.reading, self.subject, self.horizon = reading, subject, horizon
        counts = reading.game.tables[bandits.T]
        self.pulls = {arm: E(counts(arm, horizon)) for arm in reading.arms}
        self.is_regret = not is_a(subject, "E")
        self.decomposition = regret_decomposition if self.is_regret else counts_add_up
        weights = reading.gaps if self.is_regret else [Number(-1)] * len(reading.gaps)
        self.weights = {
            arm: weight
            for arm, weight in zip(reading.arms, weights, strict=True)
            if self.pulls[arm] != subject and not reading.algebra.attempt(equal(weight, 0))
        }

    def in_terms_of(self, pulls: dict[int, Term]) -> Term:
        if not self.is_regret:
            return reduce(Term.__sub__, (pulls[arm] for arm in self.weights), self.horizon)
        return folded(sum((self.weights[arm] * pulls[arm] for arm in self.weights), Number(0)))

    def identity(self) -> Theorem:
        theorem = self.reading.applied(self.decomposition, {n: self.horizon})
        formula = equal(self.subject, self.in_terms_of(self.pulls))
        if theorem is None:
            raise Unproved(formula)
        return self.reading.plainly(formula, theorem)

    def bounds(self, general: Lemma, margin: Term) -> Iterator[Theorem]:
        if bandits.R in symbols(general.show):
            other = 1 if self.reading.best != 1 else 2
            yield from self._direct(general, self.subject, other, margin) if self.is_regret else ()
            return
        for arm, pulls in self.pulls.items():
            if pulls == self.subject:
                yield from self._direct(general, pulls, arm, margin)
        others = [self._direct(general, self.pulls[arm], arm, margin) for arm in self.weights]
        for bounds in zip(*others, strict=False):
            yield self._combined(dict(zip(self.weights, bounds, strict=True)))

    def _direct(self, general: Lemma, subject: Term, arm: int, margin: Term) -> Iterator[Theorem]:
        """What the lemma says of the subject, and of each bound for it in turn."""
        reading = self.reading
        if (own := self._values(general, arm, margin)) is None:
            return
        if not (theorem := reading.applied(general, own)):
            return
        for condition, relation in _relations(theorem.conclusion):
            left, right = map(reading.spelled, relation.args)
            if any(map(is_atom, parts(right))):
                continue
            head = relation.head if left == subject else "<="
            condition = TRUE if reading.shown(condition) else reading.spelled(condition)
            with suppress(Unproved):
                yield reading.plainly(provided(condition, call(head, subject, right)), theorem)

    def _values(self, general: Lemma, arm: int, margin: Term) -> dict[Symbol, Value] | None:
        game = self.reading.game
        if arm not in self.reading.arms:
            return None
        laps = self.horizon if game.policy.head == "RoundRobin" else Number(1)
        values: dict[Symbol, Value] = {i: Number(arm), n: self.horizon, c: margin, m: laps}
        values[q] = floor(self.horizon / len(game.arms))
        for name, own in (v, arm), (w, self.reading.best):
            values[name] = (
                Number(1)
                if (proxy := variance_proxy(game.arms[own - 1])) is None
                else folded(proxy)
            )
        for given in general.given:
            if is_a(given, "=") and children(given)[0] == u:
                values[u] = substitute(children(given)[1], {**values, **self.reading.values})
        return values

    def _combined(self, bounds: dict[int, Theorem]) -> Theorem:
        found = {arm: next(_relations(bound.conclusion)) for arm, bound in bounds.items()}
        condition = all_of(dict.fromkeys(c for c, _ in found.values()))
        facts = [self.identity()]
        for arm, (_, relation) in found.items():
            scaled = Apply(relation.head, (self.weights[arm] * side for side in relation.args))
            facts.append(
                self.reading.follows(provided(condition, scaled), bounds[arm])
                if self.is_regret
                else bounds[arm]
            )
        head = relation.head if self.is_regret else MIRRORED[relation.head]
        total = self.in_terms_of({arm: relation.args[1] for arm, (_, relation) in found.items()})
        return self.reading.follows(provided(condition, call(head, self.subject, total)), *facts)


def _relations(formula: Term, condition: Term = TRUE) -> Iterator[tuple[Term, Apply]]:
    for part in conjuncts(formula):
        match part:
            case Apply("implies", (more, consequence)):
                yield from _relations(consequence, all_of([condition, more]))
            case Apply("<=" | ">=" | "="):
                yield condition, part
