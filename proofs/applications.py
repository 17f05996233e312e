"""What the bandit theorems say of one `regret(...)` or `pulls(...)` of a claim."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import product

from bounds.algebra.roots import folded
from bounds.logic.comparing import Bound, possible_best, relations
from bounds.logic.failures import Unproved
from bounds.logic.matching import is_a
from bounds.logic.trusted import bandits
from bounds.logic.trusted.games import BanditModel, table
from bounds.logic.trusted.model import provided
from bounds.logic.trusted.syntax import Value, substitute
from bounds.logic.writing import *
from bounds.terms import MIRRORED, Apply, Symbol, call, children, symbols

from . import (
    anytime,
    counts,
    explore_then_commit,
    gaussian_arms,
    heuristics,
    tuning,
    upper_confidence,
)
from .concrete import Reading
from .decomposition import regret_decomposition
from .rewards import variance_proxy

_OPENING = (counts.pulls_in_turn, counts.pulls_after_laps)
ANY_POLICY: Sequence[Lemma] = (counts.expected_count, counts.pulls_grow)
THEOREMS: dict[str, Sequence[Lemma]] = {
    "RoundRobin": (counts.pulls_in_turn, heuristics.uniform_linear),
    "Greedy": (heuristics.greedy_linear, heuristics.greedy_pulls, *_OPENING),
    "EpsilonGreedy": (heuristics.epsilon_greedy_linear, heuristics.epsilon_greedy_pulls, *_OPENING),
    "DecayingGreedy": _OPENING,
    "ETC": (
        tuning.etc_optimal_m,
        tuning.etc_gap_free,
        explore_then_commit.etc_two_arms,
        explore_then_commit.etc_regret,
        explore_then_commit.etc_pulls,
        explore_then_commit.etc_pulls_at_any_horizon,
        gaussian_arms.etc_gaussian_pulls,
        *_OPENING,
    ),
    "UCB": (
        upper_confidence.ucb_regret,
        upper_confidence.ucb_gap_free,
        upper_confidence.ucb_pulls,
        upper_confidence.ucb_pulls_at_any_level,
        *_OPENING,
    ),
    "UCB1": (anytime.ucb1_regret, anytime.ucb1_pulls, *_OPENING),
}

c, v, w = reals("c v w")
h, i, m, n, q, u = integers("h i m n q u")

Values = Mapping[Symbol, Value]


def known_bounds(proof: Proof, model: BanditModel, quantity: Apply) -> Iterator[Bound]:
    """What the quantity equals, or is at most or at least, with the most useful first.

    A side condition that the proof's assumptions leave open stands before the relation.
    """
    game = model.game(quantity)
    for best in possible_best(proof, game):
        reading = Reading(proof, game, best)
        measure = _Measure(reading, model.term(quantity))
        for general in (*THEOREMS[game.policy.head], *ANY_POLICY):
            for choice in _choices(general, model, quantity):
                with suppress(Unproved):
                    for bound in measure.bounds(general, choice):
                        yield Bound(reading.exported(bound), general)
        with suppress(Unproved):
            yield Bound(reading.exported(measure.identity()), measure.decomposition)


def counts_exist(proof: Proof, model: BanditModel) -> Iterator[Theorem]:
    """That each count of pulls is integrable, for each game whose pulls the claim speaks of."""
    for game in dict.fromkeys(model.game(x) for x in model.quantities if x.head == "pulls"):
        reading = Reading(proof, game, best=1)  # The lemma does not ask which arm is best.
        if theorem := reading.applied(counts.counts_are_integrable, {}):
            yield reading.exported(theorem)


def _choices(general: Lemma, model: BanditModel, quantity: Apply) -> Iterator[Values]:
    """Values for the symbols that the quantity leaves free: UCB's margin, and a later horizon."""
    game = model.game(quantity)
    unrelated = sorted(symbols(all_of(model.hypotheses)) - symbols(all_of(game.facts)), key=str)
    horizons = (other.args[2] for other in model.quantities if model.game(other) is game)
    options = {
        c: [Number(Fraction(1, 2)), *(x for x in unrelated if not x.arity)],
        h: [model.count(x) for x in dict.fromkeys(horizons) if x != quantity.args[2]],
    }
    free = [symbol for symbol in options if symbol in general.variables.values()]
    return (
        dict(zip(free, values, strict=True)) for values in product(*map(options.__getitem__, free))
    )


class _Measure:
    """A regret or a count of pulls. Either is a linear function of the other counts."""

    def __init__(self, reading: Reading, subject: Term) -> None:
        self.reading, self.subject = reading, subject
        self.is_regret = not is_a(subject, "E")
        *_, self.arm, self.horizon = children(subject if self.is_regret else children(subject)[0])
        self.decomposition = regret_decomposition if self.is_regret else counts.counts_add_up
        self.gaps = {
            Number(arm): gap
            for arm, gap in enumerate(reading.gaps, 1)
            if Number(arm) != self.arm
            and not (self.is_regret and reading.algebra.attempt(equal(gap, 0)))
        }

    def pulls(self, arm: Term) -> Term:
        return E(self.reading.game.tables[bandits.T](arm, self.horizon))

    def given_counts(self, others: Sequence[Term]) -> Term:
        if not self.is_regret:
            return reduce(Term.__sub__, others, self.horizon)
        return folded(sum(map(Term.__mul__, self.gaps.values(), others), Number(0)))

    def identity(self) -> Theorem:
        formula = equal(self.subject, self.given_counts([*map(self.pulls, self.gaps)]))
        if (theorem := self.reading.applied(self.decomposition, {n: self.horizon})) is None:
            raise Unproved(formula)
        return self.reading.plainly(formula, theorem)

    def bounds(self, general: Lemma, choice: Values) -> Iterator[Theorem]:
        if bandits.R in symbols(general.show):
            if self.is_regret:
                other = Number(2 if self.reading.best == 1 else 1)
                yield from self._direct(general, self.subject, other, choice)
            return
        if not self.is_regret:
            yield from self._direct(general, self.subject, self.arm, choice)
        others = [self._direct(general, self.pulls(arm), arm, choice) for arm in self.gaps]
        yield from map(self._combined, zip(*others, strict=False))

    def _direct(self, general: Lemma, subject: Term, arm: Term, own: Values) -> Iterator[Theorem]:
        """What the lemma says of the subject, or of a bound that it has already given."""
        reading = self.reading
        if not (theorem := reading.applied(general, self._values(general, arm, own))):
            return
        reached = {subject}
        for conditions, relation in relations(theorem.conclusion):
            left, right = map(reading.spelled, relation.args)
            unmet = [reading.spelled(part) for part in conditions if not reading.shown(part)]
            is_plain = reading.game.tables[bandits.A] not in symbols(right)
            if left in reached and all(map(reading.is_open, unmet)) and is_plain:
                reached.add(right)
                bound = call(relation.head if left == subject else "<=", subject, right)
                yield reading.plainly(provided(all_of(unmet), bound), theorem)

    def _values(self, general: Lemma, arm: Term, choice: Values) -> Values:
        game = self.reading.game
        proxies = [Number(1) if x is None else folded(x) for x in map(variance_proxy, game.arms)]
        values = {
            **choice,
            i: arm,
            n: self.horizon,
            v: self.reading.spelled(table(proxies)(arm)),
            w: proxies[self.reading.best - 1],
            q: floor(self.horizon / len(game.arms)),
            m: self.horizon if game.policy.head == "RoundRobin" else Number(1),  # Opening laps.
        }
        for given in general.given:
            if is_a(given, "=") and children(given)[0] == u:
                values[u] = substitute(children(given)[1], {**values, **self.reading.values})
        return values

    def _combined(self, bounds: Sequence[Theorem]) -> Theorem:
        """A bound for the subject from one for each of the other counts."""
        needs, found = zip(*(next(relations(bound.conclusion)) for bound in bounds), strict=True)
        condition = all_of(dict.fromkeys(part for need in needs for part in need))
        head = found[0].head if self.is_regret else MIRRORED[found[0].head]
        if self.is_regret:
            bounds = [
                self.reading.follows(
                    provided(condition, call(head, gap * x.args[0], gap * x.args[1])), bound
                )
                for gap, x, bound in zip(self.gaps.values(), found, bounds, strict=True)
            ]
        total = call(head, self.subject, self.given_counts([x.args[1] for x in found]))
        return self.reading.follows(provided(condition, total), self.identity(), *bounds)
