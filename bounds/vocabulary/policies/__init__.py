"""The bandit policies, each described once. A field that is left out means "unknown"."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from bounds.terms import ONE, TRUE, ZERO, Apply, Operand, Term, call
from bounds.vocabulary.policies import divergence, steps


@dataclass(frozen=True)
class Rule:
    """Exactly what follows the opening. Round t pulls an arm at random with probability
    min(eps, c/t), and otherwise the first arm with the largest mean + sqrt(weight/pulls).
    """

    commits: bool = False  # The means are those at the end of the opening.
    weight: Term = ZERO
    anytime: bool = False  # The weight is 2*log(t) instead.
    eps: Term = ZERO
    c: Term | None = None

    def weight_at(self, t: Operand) -> Term:
        return 2 * call("log", t) if self.anytime else self.weight

    def exploration(self, t: Operand) -> Term:
        return self.eps if self.c is None else call("min", self.eps, self.c / t)

    def explorations(self, opening: int, horizon: int) -> Term:
        """At most the expected number of rounds that pull an arm at random."""
        if self.c is None:
            return self.eps * (horizon - opening)
        # The integral of a falling probability is below its sum.
        bend = call("min", call("max", self.c / self.eps, opening + 1), horizon + 1)
        return self.eps * (bend - (opening + 1)) + self.c * call("log", (horizon + 1) / bend)


class Selection(Enum):
    """Exactly how an arm is chosen, where no `Rule` can say it."""

    SHRINKING_WIDTH = auto()  # The weight is the constant times log(n/(K*pulls)), or 0.
    DIVERGENCE = auto()
    BETA_DRAWS = auto()
    NORMAL_DRAWS = auto()
    EXPONENTIAL_WEIGHTS = auto()


class FastPath(Enum):
    """The ways to skip rounds, each with the constants that it needs."""

    TOTALS = auto()  # None. The arms' totals in the opening decide.
    LEVELS = auto()  # The weight.
    LEADERS = auto()  # None. The weight is 2*log(t).
    FENCES = auto()  # eps and c.
    TANGENTS = auto()  # None.
    THINNING = auto()  # None.
    STREAKS = auto()  # The learning rate.


@dataclass(frozen=True, kw_only=True, eq=False)
class Policy:
    """The three steps are enough to simulate it. The fields after them only speed that up."""

    parameters: tuple[str, ...] = ()
    valid: Callable[..., Term] = lambda *_: TRUE
    constants: Callable[..., tuple[Term | float, ...]] = lambda *parameters: parameters
    unit_rewards: bool = False  # It is defined only on arms in [0, 1].
    raw_rewards: bool = False  # The steps take the rewards as they are, with no origin or unit.
    memory: int = 1  # The numbers that the steps keep for each arm.
    start: Callable[[steps.History], None] = steps.do_nothing  # The memory starts at 0.
    choose: Callable[[steps.History, float, steps.Random], int]  # The arm of round t, from 0.
    update: Callable[[steps.History, int, float, steps.Random], None]  # That arm gave that reward.

    # It opens with so many pulls of each arm in turn. Takes the horizon, then the parameters.
    turns: Callable[..., Term] | None = None
    rule: Callable[..., Rule] | None = None
    selection: Selection | None = None
    rounds_rewards: bool = False  # So each arm acts as a coin with its mean.
    fast_path: FastPath | None = None

    replaceable: bool = False  # A user may register a law or a policy under its name.
    functions: tuple[Callable[..., object], ...] = ()  # What a user registered.
    registration: str | None = None  # Tells that registration from all others, in any process.


def is_count(n: Term) -> Term:
    return call("integer", n) & (n >= 1)


def rule_of(policy: Apply) -> Rule | None:
    rule = POLICIES[policy.head].rule
    return rule(*policy.args) if rule else None


def once(*_: Term) -> Term:
    return ONE


def _ucb_weight(delta: Term) -> Term:
    return 2 * call("log", 1 / delta)


POLICIES: dict[str, Policy] = {
    "RoundRobin": Policy(
        start=steps.clear_indices,
        choose=steps.next_in_turn,
        update=steps.index_by_mean,
        turns=lambda horizon: horizon,
    ),
    "Greedy": Policy(
        constants=lambda: (0,),
        start=steps.clear_indices,
        choose=steps.largest_index,
        update=steps.index_by_mean,
        turns=once,
        rule=Rule,
        fast_path=FastPath.LEVELS,
    ),
    "EpsilonGreedy": Policy(
        parameters=("eps",),
        valid=lambda eps: (eps >= 0) & (eps <= 1),
        constants=lambda eps: (eps, inf),
        start=steps.clear_indices,
        choose=steps.explore_or_exploit,
        update=steps.index_by_mean,
        turns=once,
        rule=lambda eps: Rule(eps=eps),
        fast_path=FastPath.FENCES,
    ),
    "DecayingGreedy": Policy(
        parameters=("c",),
        valid=lambda c: c > 0,
        constants=lambda c: (1, c),
        start=steps.clear_indices,
        choose=steps.explore_or_exploit,
        update=steps.index_by_mean,
        turns=once,
        rule=lambda c: Rule(eps=ONE, c=c),
        fast_path=FastPath.FENCES,
    ),
    "ETC": Policy(
        parameters=("m",),
        valid=is_count,
        start=steps.clear_indices,
        choose=steps.explore_then_commit,
        update=steps.index_while_exploring,
        turns=lambda horizon, m: m,
        rule=lambda m: Rule(commits=True),
        fast_path=FastPath.TOTALS,
    ),
    "UCB": Policy(
        parameters=("delta",),
        valid=lambda delta: (delta > 0) & (delta <= 1),
        constants=lambda delta: (_ucb_weight(delta),),
        start=steps.clear_indices,
        choose=steps.largest_index,
        update=steps.index_by_upper_bound,
        turns=once,
        rule=lambda delta: Rule(weight=_ucb_weight(delta)),
        fast_path=FastPath.LEVELS,
    ),
    "UCB1": Policy(
        start=steps.clear_indices,
        choose=steps.largest_anytime_bound,
        update=steps.index_by_mean,
        turns=once,
        rule=lambda: Rule(anytime=True),
        fast_path=FastPath.LEADERS,
    ),
    "MOSS": Policy(
        constants=lambda: (4,),
        start=steps.clear_indices,
        choose=steps.largest_index,
        update=steps.index_by_shrinking_bound,
        turns=once,
        selection=Selection.SHRINKING_WIDTH,
        fast_path=FastPath.LEVELS,
        replaceable=True,
    ),
    "KLUCB": Policy(
        unit_rewards=True,
        memory=3,
        choose=divergence.largest_plausible_mean,
        update=divergence.forget_index,
        turns=once,
        selection=Selection.DIVERGENCE,
        fast_path=FastPath.TANGENTS,
        replaceable=True,
    ),
    "Thompson": Policy(
        unit_rewards=True,
        raw_rewards=True,
        memory=2,
        choose=steps.largest_beta_draw,
        update=steps.count_success,
        selection=Selection.BETA_DRAWS,
        rounds_rewards=True,
        fast_path=FastPath.THINNING,
        replaceable=True,
    ),
    "GaussianThompson": Policy(
        start=steps.clear_indices,
        choose=steps.largest_normal_draw,
        update=steps.index_by_mean,
        turns=once,
        selection=Selection.NORMAL_DRAWS,
        fast_path=FastPath.THINNING,
        replaceable=True,
    ),
    "Exp3": Policy(
        parameters=("eta",),
        valid=lambda eta: eta > 0,
        constants=lambda eta: (call("min", eta, 10**100),),  # No float could tell a larger one.
        unit_rewards=True,
        raw_rewards=True,
        memory=2,
        choose=steps.draw_by_weight,
        update=steps.add_loss,
        selection=Selection.EXPONENTIAL_WEIGHTS,
        fast_path=FastPath.STREAKS,
        replaceable=True,
    ),
}
