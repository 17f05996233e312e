"""What a bandit and each policy mean in the logic.

It asserts definitions, the class of the arms, each policy's selection rule, and that no policy
peeks at a reward before it pulls the arm. It asserts no inequality between expectations, and
nothing about ties: every theorem holds however they are broken, if that is done without peeking.

`X(i, s)` is the reward of the s-th pull of arm i, and `A(t)` the arm of round t. Drawing this table
in advance gives the same law of play as drawing a fresh reward each round: that is taken on trust.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bounds.logic.trusted.notation import (
    HasMean,
    Mean,
    Min,
    P,
    SubG,
    Sum,
    each,
    exp,
    indicator,
    integers,
    log,
    randoms,
    reals,
    source,
    sqrt,
    within,
)
from bounds.logic.trusted.syntax import E, ForAll, Given, Indep, implies, substitute
from bounds.terms import TRUE, Kind, Operand, Phrase, Sort, Symbol, Term, all_of, call, equal


@dataclass(frozen=True, eq=False)
class ModelFact:
    """One assertion of a model. A step cites it by name."""

    name: str
    formula: Term


@dataclass(frozen=True)
class NamedHypothesis:
    """A hypothesis as a reader would say it. Iterating gives the formulas that it stands for."""

    words: Phrase
    facts: tuple[ModelFact, ...]
    glossary: Mapping[Symbol, Phrase] = field(default_factory=dict)  # What each table is.
    parameters: tuple[Symbol, ...] = ()  # Of a policy.

    def __iter__(self) -> Iterator[Term]:
        return (fact.formula for fact in self.facts)


X = source("X", arity=2)
C = Symbol("C", Sort.INT, Kind.SOURCE, arity=1)
(A,) = randoms("A", arity=1, sort=Sort.INT)
(T,) = randoms("T", arity=2, sort=Sort.INT)
M, L, Q = randoms("M L Q", arity=2)
mu, Delta, R = reals("mu Delta R", arity=1)
mu_star, c, delta, eps, eta = reals("mu_star c delta eps eta")
K, b, i, j, m, n, p, q, s, t = integers("K b i j m n p q s t")


def each_arm(formula: Term, arm: Symbol = i) -> Term:
    return each(arm, 1, K, formula)


def total_reward(rounds: Operand) -> Term:
    return Sum(X(A(t), T(A(t), t)), t, 1, rounds)


plays_an_arm = ModelFact("each round plays an arm", ForAll(t, within(A(t), 1, K)))
pull_count = ModelFact(
    "the definition of T",
    ForAll(i, ForAll(n, equal(T(i, n), Sum(indicator(equal(A(t), i)), t, 1, n)))),
)
sample_mean = ModelFact(
    "the definition of M", ForAll(i, ForAll(s, equal(M(i, s), Mean(lambda j: X(i, j), s))))
)
gap = ModelFact("the definition of Delta", each_arm(equal(Delta(i), mu_star - mu(i))))
regret = ModelFact("the definition of R", ForAll(n, equal(R(n), n * mu_star - E(total_reward(n)))))
no_peeking = ModelFact(
    "no peeking", each_arm(ForAll(n, ForAll(s, Indep(indicator(T(i, n) >= s), X(i, s)))))
)
best_arm = ModelFact("arm b is best", within(b, 1, K) & equal(mu(b), mu_star))
best_mean = ModelFact("the definition of mu_star", each_arm(mu(i) <= mu_star))
arm_means = ModelFact("the means of the arms", each_arm(ForAll(s, HasMean(X(i, s), mu(i)))))

PLAY = (plays_an_arm, pull_count, sample_mean, regret, no_peeking)
BANDIT = NamedHypothesis(
    Phrase(
        "a bandit has {} arms with means {} and gaps {} to a best arm {}", (K, mu(i), Delta(i), b)
    ),
    (*PLAY, gap, best_arm, best_mean, arm_means),
    {
        R: Phrase("{} is the regret of {} rounds", (R(n), n)),
        A: Phrase("{} is the arm of round {}", (A(t), t)),
        T: Phrase("{} counts the pulls of arm {} in {} rounds", (T(i, n), i, n)),
        X: Phrase("{} is the reward of pull {} of arm {}", (X(i, s), s, i)),
        M: Phrase("{} is the mean of the first {} rewards of arm {}", (M(i, s), s, i)),
        L: Phrase("{} is the estimated loss of arm {} in {} rounds", (L(i, t), i, t)),
        Q: Phrase("{} is the chance of arm {} after {} rounds", (Q(i, t), i, t)),
        C: Phrase("{} is the arm that round {} explores, or 0 for none", (C(t), t)),
    },
)


def SubGaussianArm(arm: Term, variance: Operand) -> Term:
    return ForAll(s, SubG(X(arm, s) - mu(arm), variance))


def _arms(words: str, law: Term) -> NamedHypothesis:
    return NamedHypothesis(Phrase(words), (ModelFact("the class of the arms", each_arm(law)),))


_zero_or_one = equal(X(i, s), 0) | equal(X(i, s), 1)
UNIT_ARMS = _arms("each reward is 1-subgaussian about its mean", SubGaussianArm(i, 1))
BOUNDED_ARMS = _arms("each reward lies in [0, 1]", ForAll(s, within(X(i, s), 0, 1)))
BERNOULLI_ARMS = _arms("each reward is 0 or 1", ForAll(s, _zero_or_one))


def _order(when: Term) -> Term:
    is_turn = all_of([q >= 0, within(p, 1, K), when])
    return ForAll(q, ForAll(p, implies(is_turn, equal(A(q * K + p), p))))


def in_turn(rounds: Term) -> ModelFact:
    """The first rounds play the arms in order: round p of each lap plays arm p."""
    return ModelFact("the order of play", substitute(_order(q * K + p <= n), {n: rounds}))


def _is_best(arm: Term, score: Callable[[Term], Term]) -> Term:
    return each_arm(score(j) <= score(arm), j)


def _leader(score: Callable[[Term], Term], when: Term) -> ModelFact:
    """For those t, the arm of round t + 1 has the largest score."""
    return ModelFact("the selection rule", ForAll(t, implies(when, _is_best(A(t + 1), score))))


RULES: dict[str, NamedHypothesis] = {}  # Nothing is proved of a policy that has none.


def _policy(name: str, parameters: Sequence[Symbol], *facts: ModelFact) -> NamedHypothesis:
    words = Phrase("the policy is {}", [call(name, *parameters)])
    RULES[name] = NamedHypothesis(words, facts, parameters=tuple(parameters))
    return RULES[name]


def _average(arm: Term) -> Term:
    return M(arm, T(arm, t))


def width(samples: Term) -> Term:
    return sqrt(2 * log(1 / delta) / samples)


def ucb1_width(round_: Term, samples: Term) -> Term:
    return sqrt(2 * log(round_) / samples)


def _coins(rate: Term) -> ModelFact:
    uniform = each_arm(equal(P(equal(C(t), i)), rate / K))
    return ModelFact(
        "the law of the coins", ForAll(t, implies(t > K, within(C(t), 0, K) & uniform))
    )


def drawn(arm: Term, rounds: Term) -> Term:
    """Whether the round after these plays the arm."""
    return indicator(equal(A(rounds + 1), arm))


def loss(arm: Term, rounds: Term) -> Term:
    """Of the arm's latest pull, as of the round after these."""
    return 1 - X(arm, T(arm, rounds + 1))


def exp_weight(arm: Term, rounds: Operand) -> Term:
    return exp(-eta * L(arm, rounds))


def _from_the_start(formula: Term) -> Term:
    return each_arm(ForAll(t, implies(t >= 0, formula)))


_seen = drawn(i, t) * loss(i, t)
estimates = ModelFact(
    "the definition of L",
    each_arm(equal(L(i, 0), 0)) & _from_the_start(equal(L(i, t + 1), L(i, t) + _seen / Q(i, t))),
)
chances = ModelFact(
    "the definition of Q",
    _from_the_start(equal(Q(i, t), exp_weight(i, t) / Sum(exp_weight(j, t), j, 1, K))),
)
# Given its chance, an arm is drawn with that chance, and a reward not yet seen has its mean.
draws = ModelFact(
    "the law of the draw",
    _from_the_start(
        equal(Given(drawn(i, t), Q(i, t)), Q(i, t))
        & equal(Given(_seen, Q(i, t)), (1 - mu(i)) * Q(i, t))
    ),
)
always_in_turn = ModelFact("the order of play", _order(TRUE))
each_arm_once = in_turn(K)
exploration = in_turn(m * K)
committed = A(m * K + 1)
commits_for_good = ModelFact("commitment", ForAll(t, implies(t > m * K, equal(A(t), committed))))
etc_rule = ModelFact("the selection rule", _is_best(committed, lambda arm: M(arm, m)))
greedy_rule = _leader(_average, t >= K)
ucb_rule = _leader(lambda arm: _average(arm) + width(T(arm, t)), t >= K)
ucb1_rule = _leader(lambda arm: _average(arm) + ucb1_width(t + 1, T(arm, t)), t >= K)
follows_coin = ModelFact(
    "exploration", ForAll(t, implies((t > K) & (C(t) >= 1), equal(A(t), C(t))))
)
constant_coins, decaying_coins = _coins(eps), _coins(Min(1, c / t))
exploitation = _leader(_average, (t >= K) & equal(C(t + 1), 0))
_dithering = (each_arm_once, follows_coin, exploitation)

ROUND_ROBIN = _policy("RoundRobin", [], always_in_turn)
GREEDY = _policy("Greedy", [], each_arm_once, greedy_rule)
EPSILON_GREEDY = _policy("EpsilonGreedy", [eps], *_dithering, constant_coins)
DECAYING_GREEDY = _policy("DecayingGreedy", [c], *_dithering, decaying_coins)
ETC = _policy("ETC", [m], exploration, commits_for_good, etc_rule)
UCB = _policy("UCB", [delta], each_arm_once, ucb_rule)
UCB1 = _policy("UCB1", [], each_arm_once, ucb1_rule)
EXP3 = _policy("Exp3", [eta], estimates, chances, draws)

HYPOTHESES = (BANDIT, UNIT_ARMS, BOUNDED_ARMS, BERNOULLI_ARMS, *RULES.values())
