from collections import Counter

import pytest
from near_misses import FAMILIES, judged, outcomes

from bounds.readers.claims import read_claim


@pytest.mark.parametrize("family", FAMILIES)
def test_no_near_miss_gets_a_wrong_verdict(family):
    found = list(outcomes(family, count=30, seed=0))
    assert [entry for entry in found if entry[0].isupper()] == []
    tally = Counter(outcome for outcome, *_ in found)
    assert tally["refuted"] >= 5 and tally["proved"] >= 2


@pytest.mark.parametrize(
    ("given", "show", "allowed"),
    [
        (
            ["T in Integers", "T >= 0", "forall(1 <= x[t] <= 1, t, 1, T)"],
            "prod(1 - x[t], t, 1, T) < exp(-sum(x[t], t, 1, T))",
            {"refuted"},
        ),
        (
            ["H in PositiveDefinite", "x in Vectors", "0 < mu <= L", "H = L*identity()"],
            "norm(x - H*x/L) <= (1 + mu/L)*norm(x)",
            {"proved", "open"},
        ),
    ],
    ids=["no free entry", "a vector that vanishes"],
)
def test_a_degenerate_claim_breaks_no_method(given, show, allowed):
    assert judged(given, show, read_claim(show, given), filtered=True) in allowed
