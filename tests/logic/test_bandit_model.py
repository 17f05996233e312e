"""The model of a game is true of the policies as the manual describes them, on every small table.

The oracle plays each policy in plain Python, and evaluates formulas with no help from the logic.
"""

import math
import operator
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

from bounds.logic.trusted import bandits
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.syntax import body_at
from bounds.readers.claims import read_claim
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.terms import Apply, Binder, Number, Symbol
from bounds.terms.errors import Refused

ROUNDS = 5
WINDOW = range(-1, ROUNDS + 1)  # What "every integer" means here.
THIRD = Fraction(1, 3)
OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda x, y: x / y if isinstance(x + y, float) else Fraction(x, y or 1),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": lambda x, y: math.isclose(x, y) if isinstance(x + y, float) else x == y,
    "neg": operator.neg,
    "exp": math.exp,
    "ite": lambda test, yes, no: yes if test else no,
    "sqrt": math.sqrt,
    "log": math.log,
    "min": min,
    "max": max,
}


def greedy(seen, world, width=lambda pulls: 0):
    if [] in seen:
        return seen.index([]) + 1
    return world.first_best([Fraction(sum(row), len(row)) + width(len(row)) for row in seen])


def etc(m):
    def choose(t, seen, world):
        if t <= m * len(seen):
            return (t - 1) % len(seen) + 1
        return world.first_best([sum(row[:m]) for row in seen])

    return choose


def dithering(t, seen, world):
    return world.C(t) or greedy(seen, world)


def peeking(t, seen, world):
    return world.first_best([world.X(arm, len(row) + 1) for arm, row in enumerate(seen, 1)])


POLICIES = {
    "RoundRobin()": lambda t, seen, world: (t - 1) % len(seen) + 1,
    "Greedy()": lambda t, seen, world: greedy(seen, world),
    "ETC(1)": etc(1),
    "ETC(2)": etc(2),
    "UCB(1)": lambda t, seen, world: greedy(seen, world),
    "UCB(1/2)": lambda t, seen, world: greedy(
        seen, world, lambda s: math.sqrt(2 * math.log(2) / s)
    ),
    "UCB1()": lambda t, seen, world: greedy(seen, world, lambda s: math.sqrt(2 * math.log(t) / s)),
    "EpsilonGreedy(1/3)": dithering,
    "DecayingGreedy(7/2)": dithering,
}
RATES = {
    "EpsilonGreedy(1/3)": lambda t: THIRD,
    "DecayingGreedy(7/2)": lambda t: min(Fraction(1), Fraction(7, 2 * t)),
}


class World:
    """One outcome. Past the end of the table every reward is 0, and no round explores."""

    def __init__(self, policy, table, coins, chance):
        self.policy, self.table, self.coins, self.chance = policy, table, coins, chance
        self.played, self.seen = [], [[] for _ in table]
        self.ties = set()

    def first_best(self, scores):
        if scores.count(max(scores)) > 1:
            self.ties.add(len(self.played) + 1)
        return scores.index(max(scores)) + 1

    def X(self, arm, pull):
        is_cell = 1 <= arm <= len(self.table) and 1 <= pull <= len(self.table[0])
        return self.table[arm - 1][pull - 1] if is_cell else 0

    def C(self, t):
        return self.coins.get(t, 0)

    def A(self, t):
        while len(self.played) < t:
            self.played.append(arm := self.policy(len(self.played) + 1, self.seen, self))
            self.seen[arm - 1].append(self.X(arm, len(self.seen[arm - 1]) + 1))
        return self.played[t - 1] if t >= 1 else 1

    def T(self, arm, rounds):
        self.A(rounds)
        return self.played[: max(0, rounds)].count(arm)

    def M(self, arm, pulls):
        return Fraction(sum(self.X(arm, pull) for pull in range(1, pulls + 1)), pulls or 1)


def worlds(policy, means, depth, rate=None, rounds=ROUNDS):
    arms = len(means)
    tossed = range(arms + 1, rounds + 1) if rate else ()
    for table in product(product((0, 1), repeat=depth), repeat=arms):
        odds = (p if x else 1 - p for p, row in zip(means, table, strict=True) for x in row)
        chance = math.prod(odds)
        for faces in product(range(arms + 1), repeat=len(tossed)):
            coins = dict(zip(tossed, faces, strict=True))
            luck = math.prod(rate(t) / arms if face else 1 - rate(t) for t, face in coins.items())
            yield World(policy, table, coins, chance * luck)


class DrawnWorld(World):
    """One outcome of Exp3(1/2), with the arms that its draws happen to give."""

    def __init__(self, table, chance, arms, is_weighted=True):
        super().__init__(lambda t, *_: arms[min(t, len(arms)) - 1], table, {}, chance)
        self.is_weighted = is_weighted
        self.chance *= math.prod(self.Q(arm, t) for t, arm in enumerate(arms))

    def L(self, arm, rounds):
        own = (t for t in range(1, rounds + 1) if self.A(t) == arm)
        return sum(
            (1 - self.X(arm, pull)) / (self.Q(arm, t - 1) if self.is_weighted else 1)
            for pull, t in enumerate(own, 1)
        )

    def Q(self, arm, rounds):
        weights = [math.exp(-self.L(x, rounds) / 2) for x in (1, 2)]
        return weights[arm - 1] / sum(weights)


def evaluator(space, window=WINDOW):
    @cache
    def law(terms, bound):
        chances = Counter()
        for world in space:
            chances[tuple(value(term, world, dict(bound)) for term in terms)] += world.chance
        return chances

    def value(term, world, bound):
        match term:
            case Number(number):
                return int(number) if number.denominator == 1 else number
            case Symbol():
                return bound[term]
            case Binder(head="forall"):
                return all(value(term.body, world, bound | {term.index: x}) for x in window)
            case Binder(head="sum"):
                low, high = (value(limit, world, bound) for limit in term.limits)
                indices = range(low, high + 1)
                return sum(value(term.body, world, bound | {term.index: x}) for x in indices)
            case Apply("at", (table, *indices)):
                return getattr(world, table.name)(*(value(x, world, bound) for x in indices))
            case Apply("and", parts):
                return all(value(part, world, bound) for part in parts)
            case Apply("implies", (condition, consequence)):
                return not value(condition, world, bound) or value(consequence, world, bound)
            case Apply("E", args):
                return sum(x * p for (x,), p in law(args, tuple(bound.items())).items())
            case Apply("Given", args):
                known = value(args[1], world, bound)
                cell = law(args, tuple(bound.items())).items()
                cell = [(x, p) for (x, y), p in cell if math.isclose(y, known)]
                return sum(x * p for x, p in cell) / sum(p for _, p in cell)
            case Apply("Indep", args):
                both, *alone = (law(x, tuple(bound.items())) for x in (args, args[:1], args[1:]))
                pairs = product(*(own.items() for own in alone))
                return all(both[y + z] == p * q for (y, p), (z, q) in pairs)
        return OPERATIONS[term.head](*(value(arg, world, bound) for arg in term.args))

    return lambda term, world=None, **bound: value(term, world, bound)


def model_of(policy, means, rounds=ROUNDS):
    arms = ", ".join(f"Bernoulli({mean})" for mean in means)
    return ClaimModel(read_claim(f"regret({policy}, [{arms}], {rounds}) >= 0", []))


def facts_of(policy, means):
    """Those about play. The laws of the arms are tested with those of other variables."""
    (game,) = model_of(policy, means).games.values()
    about_play = game.facts.keys() - {fact for law in game.laws for fact in law}
    return {fact: name for fact, name in game.facts.items() if fact in about_play}


OF_ALL_OUTCOMES = {"no peeking", "the definition of R", "the law of the coins"}
TWO, THREE = (THIRD, Fraction(3, 4)), (Fraction(1, 2), THIRD, Fraction(1, 2))


@pytest.mark.parametrize(
    ("policy", "means", "depth"),
    [(policy, TWO, 3) for policy in POLICIES]
    + [(policy, THREE, 2) for policy in ("ETC(1)", "UCB(1/2)", "EpsilonGreedy(1/3)")],
)
def test_every_fact_about_play_holds_on_every_table(policy, means, depth):
    rate = RATES.get(policy)
    rounds = len(means) + 2 if rate else ROUNDS
    space = list(worlds(POLICIES[policy], means, depth - bool(rate), rate, rounds))
    value = evaluator(space, range(-1, rounds + 1))
    assert sum(world.chance for world in space) == 1
    for fact, name in facts_of(policy, means).items():
        if name != "the definition of R":
            is_fixed = name == "no peeking"
            assert all(value(fact, world) for world in space[: 1 if is_fixed else None]), name


@pytest.mark.parametrize("is_weighted", [True, False])
def test_the_facts_of_exp3_hold_just_if_it_weighs_its_losses(is_weighted):
    space = [
        DrawnWorld(world.table, world.chance, arms, is_weighted)
        for world in worlds(None, TWO, 3)
        for arms in product((1, 2), repeat=3)
    ]
    value = evaluator(space, range(-1, 3))
    assert sum(world.chance for world in space) == pytest.approx(1)
    facts = {name: fact for fact, name in facts_of("Exp3(1/2)", TWO).items()}
    holds = [all(value(facts[fact.name], world) for world in space) for fact in bandits.EXP3.facts]
    assert holds == [is_weighted, True, True]


def test_a_policy_that_peeks_breaks_no_peeking():
    space = list(worlds(peeking, TWO, 3))
    facts = {name: fact for fact, name in facts_of("Greedy()", TWO).items()}
    assert not evaluator(space)(facts["no peeking"])


@pytest.mark.parametrize("policy", POLICIES)
def test_the_rules_allow_another_play_only_at_a_tie(policy):
    rules = {fact.name for fact in bandits.RULES[policy.partition("(")[0]].facts} - OF_ALL_OUTCOMES
    facts = [fact for fact, name in facts_of(policy, TWO).items() if name in rules]
    for wrong_round in range(1, ROUNDS + 1):

        def deviant(t, seen, world, wrong_round=wrong_round):
            arm = POLICIES[policy](t, seen, world)
            return 3 - arm if t == wrong_round else arm

        value = evaluator([])
        for world in worlds(deviant, TWO, 2, RATES.get(policy), rounds=3):
            is_allowed = all(value(fact, world) for fact in facts)
            assert wrong_round in world.ties or not is_allowed, (wrong_round, world.table)


@pytest.mark.parametrize("policy", POLICIES)
def test_the_regret_of_the_logic_is_the_regret_that_is_computed(policy):
    rounds = 4
    model = model_of(policy, TWO, rounds)
    (quantity,), (game,) = model.quantities, model.games.values()
    (definition,) = (fact for fact, name in game.facts.items() if name == "the definition of R")
    regret, meaning = body_at(definition, Number(rounds)).args
    assert regret == model.term(quantity)
    space = list(worlds(POLICIES[policy], TWO, rounds - 1, RATES.get(policy), rounds))
    assert float(evaluator(space)(meaning)) == pytest.approx(float(enclose_play(quantity)))


def test_games_share_no_table_with_each_other_or_with_the_claim():
    arms = "[Normal(R, 1), Normal(T, 1)]"
    claim = read_claim(
        f"regret(Greedy(), {arms}, 9) + E(X) <= regret(UCB1(), {arms}, 9)", ["X ~ Normal(A, 1)"]
    )
    names = [x.name for game in ClaimModel(claim).games.values() for x in game.tables.values()]
    assert len(set(names)) == len(names) == 16
    assert not set(names) & {"R", "T", "X", "A"}


def test_a_count_that_is_not_declared_whole_is_still_a_count():
    model = ClaimModel(read_claim("regret(ETC(n/2), [Normal(0, 1)], n) = 0", ["n = 4"]))
    (game,) = model.games.values()
    assert game.values[bandits.m].head == "floor"


@pytest.mark.parametrize(
    "show",
    [
        "sum(regret(ETC(m), [Normal(0, 1), Normal(1, 1)], 9), m, 1, 3) >= 0",
        "regret(Greedy(), [Normal(E(1/Y), 1), Normal(1, 1)], 9) >= 0",
    ],
)
def test_a_game_that_is_not_one_fixed_game_is_refused(show):
    with pytest.raises(Refused):
        ClaimModel(read_claim(show, ["Y ~ Normal(0, 1)"])).goal  # noqa: B018
