"""Claims about concrete games are proved from the general theorems, and false ones never are."""

import pytest

from bounds.logic.proof import Proof
from bounds.logic.trusted.model import ClaimModel
from bounds.readers.claims import read_claim
from bounds.tactics.game_bounds import known_bounds
from bounds.tactics.games import prove_games
from bounds.terms.errors import BoundsError

COUNTS = ["n in Integers", "n >= 2", "m in Integers", "m >= 1"]


def arms(*means, sigma=1):
    return "[" + ", ".join(f"SubGaussian({mean}, {sigma})" for mean in means) + "]"


def is_proved(given, show):
    model = ClaimModel(read_claim(show, [*COUNTS, *filter(None, given.split("; "))]))
    try:
        return bool(prove_games(model))
    except BoundsError:
        return False


PAIR = arms("d", 0)
TRUE = {
    "four arms, the third best": (
        "a > 0; b > 0; c > 0; n >= 4*m",
        f"regret(ETC(m), {arms('-a', '-b', 0, '-c')}, n) <= m*(a + b + c)"
        " + n*(a*exp(-m*a^2/4) + b*exp(-m*b^2/4) + c*exp(-m*c^2/4))",
    ),
    "a scale for each arm, any horizon": (
        "d > 0; s > 0; t > 0",
        "regret(ETC(m), [Normal(d, s), Normal(0, t)], n) <= m*d + n*d*exp(-m*d^2/(2*(s^2 + t^2)))",
    ),
    "coins are lighter than unit arms": (
        "0 <= q < p <= 1",
        "pulls(ETC(m), [Bernoulli(p), Bernoulli(q)], n, 2) <= m + n*exp(-m*(p - q)^2)",
    ),
    "two Gaussian arms exactly, the second best": (
        "d > 0; s > 0; n >= 2*m",
        "pulls(ETC(m), [Normal(0, s), Normal(d, s)], n, 1) = m + (n - 2*m)*Phi(-d*sqrt(m/2)/s)",
    ),
    "the pulls of the best arm": (
        "d > 0; n >= 2*m",
        f"pulls(ETC(m), {PAIR}, n, 1) >= n - m - n*exp(-m*d^2/4)",
    ),
    "a tuned m written another way": (
        "0 < d <= 1; k = max(1, ceil(4*log(n*d^2/4)/d^2))",
        f"regret(ETC(k), {arms(0, 'd')}, n) <= 1 + 3*sqrt(n)",
    ),
    "the best arm is not known": (
        "a != b",
        f"regret(UCB(1/n^2), {arms('a', 'b')}, n) <= 3*abs(a - b) + 16*log(n)/abs(a - b)",
    ),
    "the arms may tie": (
        "d >= 0",
        f"regret(UCB(n^(-2)), {PAIR}, n) <= 12*sqrt(n*log(n)) + 3*d",
    ),
    "any delta": (
        "d > 0; 0 < delta < 1",
        f"pulls(UCB(delta), {PAIR}, n, 2) <= 1 + 8*log(1/delta)/d^2 + n*(n + 1)*delta",
    ),
    "a horizon that may be 1": (
        "d > 0",
        f"regret(UCB(1/m^2), {PAIR}, m) <= 3*d + 16*log(m)/d",
    ),
    "named laws": (
        "",
        "regret(UCB1(), [Beta(2, 1), Beta(1, 2), Uniform(0, 1)], n) <= 72*log(n) + 3",
    ),
    "any horizon in turn": (
        "a > 0; b > 0",
        f"regret(RoundRobin(), {arms(0, '-a', '-b')}, n) = a*floor((n + 1)/3) + b*floor(n/3)",
    ),
    "any arm": ("i in Integers; 1 <= i <= 2", f"pulls(Greedy(), {arms(0, 1)}, n, i) >= 1"),
    "two games": (
        "n >= 2000",
        f"regret(UCB(1/n^2), {arms(1, 0)}, n) < regret(EpsilonGreedy(0.5), {arms(1, 0)}, n)",
    ),
    "two horizons": (
        "d > 0; c > 0",
        f"regret(DecayingGreedy(c), {PAIR}, n) <= regret(DecayingGreedy(c), {PAIR}, n + 1)",
    ),
    "heavy tails with a mean": (
        "d > 0",
        "0 <= regret(Greedy(), [Laplace(d, 1), StudentT(3)], n) <= n*d",
    ),
    "names that the model also uses": (
        "i > 0; s in Integers; s >= 1; t in Integers; t >= 2*s; K > 0",
        f"regret(ETC(s), {arms('i + arm', 'arm')}, t) <= s*i + t*i*exp(-s*i^2/4) + K",
    ),
}
FALSE = {
    "arms too wide": (
        "d > 0",
        f"regret(UCB(1/n^2), {arms('d', 0, sigma=9)}, n) <= 3*d + 16*log(n)/d",
    ),
    "heavy tails": (
        "d > 0",
        "pulls(ETC(m), [Laplace(d, 1), Laplace(0, 1)], n, 2) <= m + n*exp(-m*d^2/4)",
    ),
    "a class is not Gaussian": (
        "d > 0; n >= 2*m",
        f"pulls(ETC(m), {PAIR}, n, 2) = m + (n - 2*m)*Phi(-d*sqrt(m/2))",
    ),
    "the wrong arm": ("d > 0", f"pulls(UCB(1/n^2), {PAIR}, n, 1) <= 3 + 16*log(n)/d^2"),
    "a gap that may be negative": ("", f"regret(RoundRobin(), {PAIR}, n) = d*floor(n/2)"),
    "greedy on arms that are not coins": (
        "0 < q < p < 1",
        "regret(Greedy(), [Bounded(0, 1, p), Bounded(0, 1, q)], n) >= (p - q)*(1 - p)*q*(n - 2)",
    ),
    "an arm with no mean": ("", "regret(RoundRobin(), [StudentT(1), Normal(1, 1)], n) >= 0"),
    "two games are not one": (
        "",
        f"regret(RoundRobin(), {arms(1, 0)}, n) = regret(RoundRobin(), {arms(2, 0)}, n)",
    ),
    "a game that may be invalid proves nothing": (
        "p >= 0",
        "p <= 1 and regret(RoundRobin(), [Bernoulli(p), Bernoulli(0)], n) >= 0",
    ),
}


@pytest.mark.parametrize("case", TRUE)
def test_a_true_claim_is_proved(case):
    assert is_proved(*TRUE[case])


@pytest.mark.parametrize("case", FALSE)
def test_a_false_claim_is_not_proved(case):
    assert not is_proved(*FALSE[case])


def test_a_known_bound_is_in_the_names_of_the_claim_with_its_open_conditions():
    model = ClaimModel(read_claim(f"regret(ETC(m), {PAIR}, n) >= 0", [*COUNTS, "d > 0"]))
    first = next(known_bounds(Proof(model.hypotheses), model, *model.quantities))
    assert first.source.name == "etc-two-arms"
    assert str(first.theorem.conclusion) == (
        "n >= 2*m implies R[n] <= m*d + (n - 2*m)*d*exp(-m*d^2/4)"
    )
    assert set(first.theorem.hypotheses) <= set(model.hypotheses)
