"""What the bandit theorems say of one `regret(...)` or `pulls(...)` of a claim."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import NamedTuple

from bounds.logic.failures import Unproved
from bounds.logic.lemmas import Lemma
from bounds.logic.matching import routes
from bounds.logic.proof import Proof
from bounds.logic.trusted import bandits
from bounds.logic.trusted.games import Game, table
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import Min, floor, integers, reals
from bounds.logic.trusted.syntax import E, Value, provided, substitute
from bounds.numerics.simplify import folded
from bounds.proofs import contents, counts
from bounds.proofs.decomposition import regret_decomposition
from bounds.tactics.game_proofs import GameProof
from bounds.tactics.rewards import variance_proxy
from bounds.terms import (
    MIRRORED,
    Apply,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    equal,
    is_a,
    symbols,
)

c, d, v, w = reals("c d v w")
h, i, m, n, q, u = integers("h i m n q u")

Values = Mapping[Symbol, Value]


class GameBound(NamedTuple):
    theorem: Theorem
    source: Lemma


def relations(formula: Term) -> Iterator[tuple[list[Term], Apply]]:
    """The comparisons that the formula makes outside any quantifier, each with its conditions."""
    for route in routes(formula):
        if (
            isinstance(end := route.end, Apply)
            and is_a(end, "<=", ">=", "=")
            and not route.variables
        ):
            yield [part for _, gate in route.gates for part in conjuncts(gate)], end


def possible_best(proof: Proof, game: Game) -> list[int]:
    """Arms of which one is best."""
    arms = range(1, len(game.arms) + 1)
    certain = next((arm for arm in arms if proof.attempt(game.is_best(arm))), None)
    return [certain] if certain else [arm for arm in arms if not proof.attempt(~game.is_best(arm))]


def _is_for(rule: bandits.NamedHypothesis, lemma: Lemma) -> bool:
    """Whether the lemma assumes this policy's rule, or none."""
    assumed = [other for other in bandits.RULES.values() if set(other) <= set(lemma.given)]
    return not assumed or rule in assumed


def known_bounds(proof: Proof, model: ClaimModel, quantity: Apply) -> Iterator[GameBound]:
    """What the quantity equals, or is at most or at least, with the most useful first.

    A side condition that the proof's assumptions leave open stands before the relation.
    """
    game = model.game(quantity)
    for best in possible_best(proof, game):
        instance = GameProof(proof, game, best)
        measure = _Measure(instance, model.term(quantity))
        for general in (x for x in contents.BANDIT_BOUNDS if _is_for(game.rule, x)):
            for choice in _choices(general, model, quantity):
                with suppress(Unproved):
                    for bound in measure.bounds(general, choice):
                        yield GameBound(instance.exported(bound), general)
        with suppress(Unproved):
            yield GameBound(instance.exported(measure.identity()), measure.decomposition)


def counts_exist(proof: Proof, model: ClaimModel) -> Iterator[Theorem]:
    """That each count of pulls is integrable, for each game whose pulls the claim speaks of."""
    for game in dict.fromkeys(model.game(x) for x in model.quantities if x.head == "pulls"):
        instance = GameProof(proof, game, best=1)  # The lemma does not ask which arm is best.
        if theorem := instance.applied(counts.counts_are_integrable, {}):
            yield instance.exported(theorem)


def _choices(general: Lemma, model: ClaimModel, quantity: Apply) -> Iterator[Values]:
    """Values for the symbols that the quantity leaves free: UCB's margin, and a later horizon."""
    game = model.game(quantity)
    unrelated = symbols(all_of(model.hypotheses)) - symbols(all_of(game.facts))
    horizons = (other.args[2] for other in model.quantities if model.game(other) is game)
    options = {
        c: [
            Number(Fraction(1, 2)),
            *(x for x in sorted(unrelated, key=lambda x: x.name) if not x.arity),
        ],
        h: [model.count(x) for x in dict.fromkeys(horizons) if x != quantity.args[2]],
    }
    free = [x for x in options if x in general.variables.values() and x not in game.values]
    return (
        dict(zip(free, values, strict=True)) for values in product(*map(options.__getitem__, free))
    )


class _Measure:
    """A regret or a count of pulls. Either is a linear function of the other counts."""

    def __init__(self, instance: GameProof, subject: Term) -> None:
        self.instance, self.subject = instance, subject
        self.is_regret = not is_a(subject, "E")
        *_, self.arm, self.horizon = children(subject if self.is_regret else children(subject)[0])
        self.decomposition = regret_decomposition if self.is_regret else counts.counts_add_up
        self.gaps = {
            Number(arm): gap
            for arm, gap in enumerate(instance.gaps, 1)
            if Number(arm) != self.arm
            and not (self.is_regret and instance.algebra.attempt(equal(gap, 0)))
        }

    def pulls(self, arm: Term) -> Term:
        return E(self.instance.game.tables[bandits.T](arm, self.horizon))

    def given_counts(self, others: Sequence[Term]) -> Term:
        if not self.is_regret:
            return reduce(Term.__sub__, others, self.horizon)
        return folded(sum(map(Term.__mul__, self.gaps.values(), others), Number(0)))

    def identity(self) -> Theorem:
        formula = equal(self.subject, self.given_counts([*map(self.pulls, self.gaps)]))
        if (theorem := self.instance.applied(self.decomposition, {n: self.horizon})) is None:
            raise Unproved(formula)
        return self.instance.plainly(formula, theorem)

    def bounds(self, general: Lemma, choice: Values) -> Iterator[Theorem]:
        if bandits.R in symbols(general.show):
            if self.is_regret:
                other = Number(2 if self.instance.best == 1 else 1)
                yield from self._direct(general, self.subject, other, choice)
            return
        if not self.is_regret:
            yield from self._direct(general, self.subject, self.arm, choice)
        others = [self._direct(general, self.pulls(arm), arm, choice) for arm in self.gaps]
        yield from map(self._combined, zip(*others, strict=False))

    def _direct(self, general: Lemma, subject: Term, arm: Term, own: Values) -> Iterator[Theorem]:
        """What the lemma says of the subject, or of a bound that it has already given."""
        instance = self.instance
        if not (theorem := instance.applied(general, self._values(general, arm, own))):
            return
        reached = {subject}
        for conditions, relation in relations(theorem.conclusion):
            left, right = map(instance.spelled, relation.args)
            unmet = [instance.spelled(part) for part in conditions if not instance.shown(part)]
            is_plain = instance.game.tables[bandits.A] not in symbols(right)
            if left in reached and all(map(instance.is_open, unmet)) and is_plain:
                reached.add(right)
                bound = call(relation.head if left == subject else "<=", subject, right)
                yield instance.plainly(provided(all_of(unmet), bound), theorem)

    def _values(self, general: Lemma, arm: Term, choice: Values) -> Values:
        game = self.instance.game
        proxies = [Number(1) if x is None else folded(x) for x in map(variance_proxy, game.arms)]
        values = {
            **choice,
            i: arm,
            n: self.horizon,
            v: self.instance.spelled(table(proxies)(arm)),
            w: proxies[self.instance.best - 1],
            d: Min(1, *(gap for gap in self.instance.gaps if gap != Number(0))),
            q: floor(self.horizon / len(game.arms)),
            m: self.horizon if bandits.always_in_turn in game.rule.facts else Number(1),  # Laps.
        }
        for given in general.given:
            if is_a(given, "=") and children(given)[0] == u:
                values[u] = substitute(children(given)[1], {**values, **self.instance.values})
        return values

    def _combined(self, bounds: Sequence[Theorem]) -> Theorem:
        """A bound for the subject from one for each of the other counts."""
        needs, found = zip(*(next(relations(bound.conclusion)) for bound in bounds), strict=True)
        condition = all_of(dict.fromkeys(part for need in needs for part in need))
        head = found[0].head if self.is_regret else MIRRORED[found[0].head]
        if self.is_regret:
            bounds = [
                self.instance.follows(
                    provided(condition, call(head, gap * x.args[0], gap * x.args[1])), bound
                )
                for gap, x, bound in zip(self.gaps.values(), found, bounds, strict=True)
            ]
        total = call(head, self.subject, self.given_counts([x.args[1] for x in found]))
        return self.instance.follows(provided(condition, total), self.identity(), *bounds)
