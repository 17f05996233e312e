"""The statements that `bounds check` reports, and the bounds that claims about bandits draw on."""

from bounds.logic.statements import Erratum, Statement

from . import (
    anytime,
    bandit_errata,
    bounded,
    chi_squared,
    classical,
    counts,
    decaying,
    decomposition,
    divergences,
    explore_then_commit,
    exponential_weights,
    gaussian_arms,
    heuristics,
    martingales,
    maxima,
    means,
    moments,
    potential,
    subgaussian,
    tuning,
    upper_confidence,
)

CHAPTERS = (
    *(moments, subgaussian, means, bounded, classical, chi_squared, maxima, martingales),
    *(divergences, potential),
    *(decomposition, heuristics, decaying, explore_then_commit, tuning, upper_confidence, anytime),
    *(exponential_weights, bandit_errata),
)
_entries = [x for chapter in CHAPTERS for x in vars(chapter).values()]
STATEMENTS: dict[str, Statement | Erratum] = {
    **{x.name: x for x in _entries if isinstance(x, Statement)},
    **{x.name: x for x in _entries if isinstance(x, Erratum)},
}

# The path from Markov's inequality to UCB. The other theorems are what a reader meets next.
_core = (
    *(moments, subgaussian, means, bounded, decomposition, heuristics, decaying),
    *(explore_then_commit, tuning, upper_confidence),
)
CORE = {x.name for chapter in _core for x in vars(chapter).values() if isinstance(x, Statement)}

# The most useful first. One that assumes a policy's rule is tried for that policy only.
BANDIT_BOUNDS = (
    heuristics.greedy_linear,
    heuristics.greedy_pulls,
    heuristics.epsilon_greedy_linear,
    heuristics.epsilon_greedy_pulls,
    decaying.decaying_epsilon_regret,
    decaying.decaying_epsilon_pulls,
    tuning.etc_optimal_m,
    tuning.etc_gap_free,
    explore_then_commit.etc_two_arms,
    explore_then_commit.etc_regret,
    explore_then_commit.etc_pulls,
    explore_then_commit.etc_pulls_at_any_horizon,
    gaussian_arms.etc_gaussian_pulls,
    upper_confidence.ucb_regret,
    upper_confidence.ucb_gap_free,
    upper_confidence.ucb_pulls,
    upper_confidence.ucb_pulls_at_any_level,
    anytime.ucb1_regret,
    anytime.ucb1_pulls,
    exponential_weights.exp3_regret,
    counts.pulls_in_turn,
    heuristics.uniform_linear,
    counts.pulls_after_laps,
    counts.expected_count,
    counts.pulls_grow,
)
