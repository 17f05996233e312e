"""Statements about bandits that are in print and false."""

from bounds.logic.writing import erratum

_ROUNDS = ["n in Integers", "n >= 2"]
_ARMS = "[Normal(Delta, 1), Normal(0, 1)]"

ceiling_with_eight = erratum(
    "ucb-ceiling-with-8",
    given=[*_ROUNDS, "Delta > 0", "c = 1/2", "u = ceil(8*log(n^2)/((1 - c)^2*Delta^2))"],
    show="u + 1 + 1/n <= 3 + 16*log(n)/Delta^2",
    note="The number of samples u has 2 on top, not 8. With 8 it is four times too large.",
    corrected_by="ucb-pulls",
)

constant_remainder = erratum(
    "ucb-remainder-is-constant",
    given=[*_ROUNDS, "Delta > 0"],
    show=f"regret(UCB(1/n^2), {_ARMS}, n) <= 8*sqrt(2*n*log(n)) + 100",
    note="The last term is three times the sum of the gaps. No constant can replace it, since the"
    " opening pulls alone cost that sum.",
    corrected_by="ucb-gap-free",
)

constant_rate = erratum(
    "epsilon-greedy-is-logarithmic",
    given=[*_ROUNDS, "eps = 1/10"],
    show="regret(EpsilonGreedy(eps), [Normal(1, 1), Normal(0, 1)], n) <= 100*log(n)",
    note="At any constant rate the regret is linear. The rate must decay.",
    corrected_by="epsilon-greedy-linear",
)

optimal_exploration = erratum(
    "etc-m-is-optimal",
    given=[
        *_ROUNDS,
        "Delta > 0",
        "m = max(1, ceil(4/Delta^2*log(n*Delta^2/4)))",
        "k in Integers",
        "1 <= k <= n/2",
        "m <= n/2",
    ],
    show="m*Delta + n*Delta*exp(-m*Delta^2/4) <= k*Delta + n*Delta*exp(-k*Delta^2/4)",
    note="This m rounds up the real minimiser of a bound. Rounding down can be better, even for"
    " that bound.",
    corrected_by="etc-optimal-m",
)

unbounded_gap = erratum(
    "etc-gap-free-for-any-gap",
    given=[*_ROUNDS, "Delta > 0", "m = ceil(n^(2/3))"],
    show=f"regret(ETC(m), {_ARMS}, n) <= 100*n^(2/3)",
    note="The rate holds only for bounded gaps, since each round of exploring costs the gap.",
    corrected_by="etc-gap-free",
)
