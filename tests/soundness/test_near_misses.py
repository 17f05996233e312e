from collections import Counter

import pytest
from near_misses import FAMILIES, outcomes


@pytest.mark.parametrize("family", FAMILIES)
def test_no_near_miss_gets_a_wrong_verdict(family):
    found = list(outcomes(family, count=30, seed=0))
    assert [entry for entry in found if entry[0].isupper()] == []
    tally = Counter(outcome for outcome, *_ in found)
    assert tally["refuted"] >= 5 and tally["proved"] >= 2
