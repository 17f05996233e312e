"""Each fast path gives the pulls the same law as the plain loop does, ties included."""

import numba
import numpy as np
import pytest
from scipy import stats

from bounds.language.parser import parse
from bounds.sampling.bandits import engines, posteriors
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.plain import play_rounds
from bounds.sampling.bandits.plays import play_of

LEVEL = 1e-4  # For each of a case's comparisons together.

NORMALS = "Normal(0.2, 1), Normal(0.6, 0.5), Normal(0.5, 2)"
CLOSE_NORMALS = "Normal(0, 1), Normal(0.03, 1)"
COINS = "Bernoulli(0.4), Bernoulli(0.7), Bernoulli(0.55)"
EQUAL_COINS = "Bernoulli(0.5), Bernoulli(0.5), Bernoulli(0.5)"
SURE_COINS = "Bernoulli(0), Bernoulli(0.95), Bernoulli(1), Bernoulli(0.02), Bernoulli(1)"
MIXED = "Discrete([0.1, 0.8], [0.5, 0.5]), Normal(0.3, 1), Rademacher(), Discrete([0.4], [1])"
WIDE_COINS = "Bernoulli(0.1), Bernoulli(0.6), Bernoulli(0.95), Bernoulli(0.6)"

STATIC = [engines.by_tournament, engines.by_level, engines.by_lockstep]
UCB1 = [engines.by_leaders, engines.by_windows, engines.by_lockstep]
CASES = [
    *(
        (policy, arms, 1500, STATIC)
        for policy in ("UCB(0.001)", "Greedy()", "MOSS()")
        for arms in (NORMALS, COINS, EQUAL_COINS, SURE_COINS, MIXED)
    ),
    ("UCB(exp(-2))", EQUAL_COINS, 60, STATIC),  # Its indices tie even at unequal pulls.
    ("UCB(0.2)", CLOSE_NORMALS, 10_000, STATIC),
    ("UCB(1e-6)", "Bernoulli(0.5), Bernoulli(0.52)", 20_000, STATIC),
    *(("UCB1()", arms, 2000, UCB1) for arms in (NORMALS, EQUAL_COINS, SURE_COINS, MIXED)),
    ("UCB1()", CLOSE_NORMALS, 10_000, [engines.by_leaders]),
    ("UCB1()", WIDE_COINS, 12_000, UCB1),
    ("UCB1()", "Bernoulli(0.5), Bernoulli(0.51)", 20_000, [engines.by_leaders]),
    *(
        (policy, arms, horizon, [engines.by_fences, engines.by_lockstep])
        for policy in ("EpsilonGreedy(0.2)", "DecayingGreedy(15)")
        for arms, horizon in [(NORMALS, 8000), (COINS, 8000), (EQUAL_COINS, 300), (SURE_COINS, 300)]
    ),
    ("EpsilonGreedy(0.005)", MIXED, 5000, [engines.by_fences]),
    ("MOSS()", "Bernoulli(0.5), Bernoulli(0.52)", 20_001, STATIC),
    *(
        (policy, arms, horizon, [path])
        for policy, path in [
            ("KLUCB()", engines.by_tangents),
            ("Thompson()", engines.by_thinning),
            ("Exp3(0.01)", engines.by_streaks),
        ]
        for arms, horizon in [(COINS, 1000), (EQUAL_COINS, 300), (SURE_COINS, 300)]
    ),
    ("KLUCB()", "Bernoulli(0.05), Bernoulli(0.1)", 10_000, [engines.by_tangents]),
    ("Thompson()", "Bernoulli(0.9), Bernoulli(0.95)", 10_000, [engines.by_thinning]),
    *(("GaussianThompson()", arms, 2000, [engines.by_thinning]) for arms in (NORMALS, MIXED)),
    ("Exp3(30)", COINS, 500, [engines.by_streaks]),  # Weights underflow, and come back.
    *(("ETC(3)", arms, 40, [engines.by_totals]) for arms in (NORMALS, EQUAL_COINS, MIXED)),
    (
        "ETC(4)",
        "Uniform(0, 1), Exponential(2), Poisson(0.5), Binomial(2, 0.2)",
        40,
        [engines.by_totals],
    ),
]


def pulls_by(fill, play, times, runs, seed=0):
    pulls = np.empty((runs, len(times), len(play.arms)))
    fill(play, np.array(times, float), np.random.default_rng(seed), pulls)
    assert (pulls.sum(axis=2) == times).all()
    assert (np.diff(pulls, axis=1) >= 0).all()
    return pulls


def agreement(first, second):
    """The p-value of a chi-squared test that two samples have one law."""
    edges = np.unique(np.quantile([*first, *second], np.linspace(0.02, 0.98, 12), method="lower"))
    table = np.array(
        [np.bincount(np.searchsorted(edges, x), minlength=13) for x in (first, second)]
    )
    return stats.chi2_contingency(table[:, table.any(axis=0)]).pvalue


@pytest.mark.parametrize(("policy", "arms", "horizon", "paths"), CASES)
def test_a_fast_path_agrees_with_the_plain_loop(policy, arms, horizon, paths):
    play = play_of(parse(f"pulls({policy}, [{arms}], {horizon}, 1)"))
    times = [play.opening + 5, horizon // 2 + 1, horizon]
    runs = min(20_000, 6_000_000 // horizon)
    plain = pulls_by(play_rounds, play, times, runs).reshape(runs, -1).T
    for path in paths:
        fast = pulls_by(path, play, times, runs, seed=1).reshape(runs, -1).T
        assert min(map(agreement, plain, fast)) > LEVEL / len(plain), path.__name__


@pytest.mark.parametrize(
    ("policy", "paths"),
    [
        ("UCB(0.3)", STATIC),
        ("UCB(1)", STATIC),
        ("UCB1()", UCB1),
        ("MOSS()", STATIC),
        ("DecayingGreedy(4)", [engines.by_fences]),
    ],
)
def test_ties_go_to_the_first_arm_as_in_exact_arithmetic(policy, paths):
    coin = "Discrete([0.1, 0.4], [0.5, 0.5])"  # Sums of these in floats would miss ties.
    term = parse(f"pulls({policy}, [{coin}, Discrete([0.2], [1]), {coin}], 14, 1)")
    exact = float(enclose_play(term, steps=10**6))
    for path in (play_rounds, *paths):
        first = pulls_by(path, play_of(term), [14], 100_000)[:, 0, 0]
        assert abs(first.mean() - exact) < 4.5 * stats.sem(first), path.__name__


@pytest.mark.parametrize("policy", ["UCB(0.01)", "UCB(exp(-2))", "Greedy()", "UCB1()", "MOSS()"])
def test_constant_arms_are_played_exactly_as_by_the_plain_loop(policy):
    arms = ", ".join(f"Discrete([{x}], [1])" for x in ("1/3", 1, 0, 1, "2/3"))
    play, times = play_of(parse(f"regret({policy}, [{arms}], 50000)")), [*range(6, 60), 777, 50_000]
    plain = pulls_by(play_rounds, play, times, 1)
    for path in UCB1 if policy == "UCB1()" else STATIC:
        assert (pulls_by(path, play, times, 1) == plain).all(), path.__name__


def test_the_two_ways_to_skip_ucb1_agree_where_the_plain_loop_is_too_slow():
    play = play_of(parse(f"regret(UCB1(), [{WIDE_COINS}], 10^8)"))
    first, second = (pulls_by(path, play, [10**8], 2000)[:, 0].T for path in UCB1[:2])
    assert min(map(agreement, first, second)) > LEVEL


@pytest.mark.parametrize(
    ("is_beta", "total", "pulls", "level"),
    [
        (True, 0, 3, 0.6),
        (True, 7, 20, 0.5),
        (True, 30, 30, 0.9),
        (True, 900, 1000, 0.88),
        (False, 3, 9, 1),
    ],
)
def test_thinning_gives_a_posterior_its_exact_tail(is_beta, total, pulls, level):
    laws, mean = posteriors.Posteriors(np.zeros((8, 1)), is_beta, 1.0), total / pulls
    scores = np.empty(400_000)
    rate = tail_scores(laws, float(total), float(pulls), float(level), scores)
    law = stats.beta(1 + total, 1 + pulls - total) if is_beta else stats.norm(mean, pulls**-0.5)
    tail, kept = law.sf if level > mean else law.cdf, scores[~np.isnan(scores)]
    assert stats.binomtest(len(kept), len(scores), tail(level) / rate).pvalue > LEVEL
    assert stats.kstest(tail(kept) / tail(level), "uniform").pvalue > LEVEL


@numba.njit
def tail_scores(laws, total, pulls, level, scores):
    posteriors.record(laws, 0, total, pulls)
    state, rate = np.uint64(1), posteriors.tail_bound(laws, total / pulls, pulls, level)
    for place in range(len(scores)):
        state, scores[place] = posteriors.tail_draw(state, laws, 0, level, rate)
    return rate


@pytest.mark.parametrize("arms", [NORMALS, COINS])
def test_the_times_recorded_do_not_change_a_run_by_level(arms):
    play = play_of(parse(f"regret(UCB(0.01), [{arms}], 10^9)"))
    alone = pulls_by(engines.by_level, play, [10**9], 50)
    among = pulls_by(engines.by_level, play, [10**power for power in range(1, 10)], 50)
    assert (alone[:, -1] == among[:, -1]).all()
