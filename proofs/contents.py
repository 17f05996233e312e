"""The chapters whose statements `bounds check` reports, in order."""

CHAPTERS = (
    "moments",
    "subgaussian",
    "means",
    "bounded",
    "classical",
    "chi_squared",
    "maxima",
    "decomposition",
    "heuristics",
    "explore_then_commit",
    "tuning",
    "upper_confidence",
    "anytime",
    "bandit_errata",
)
