"""The chapters whose statements `bounds check` reports, in order."""

CHAPTERS = (
    "moments",
    "subgaussian",
    "means",
    "bounded",
    "classical",
    "chi_squared",
    "maxima",
)
