"""Claims about sequences and dependence get the verdicts of their labels."""

import tomllib
from pathlib import Path

import pytest

from bounds.checking.claims import stages
from bounds.readers.claims import read_claim
from bounds.results import Options
from bounds.terms.errors import BoundsError

CORPUS = Path(__file__).parents[1] / "corpus"
OPEN = ("ucrl-epoch-sum", "hedge-regret", "khintchine-b", "kolmogorov-b")
VERDICTS = {"true": "proved", "false": "refuted", "invalid": "invalid"}
CLAIMS = [
    claim
    for name in ("sequences.toml", "dependence.toml")
    for claim in tomllib.loads((CORPUS / name).read_text("utf-8"))["claim"]
    if claim["name"] not in OPEN
]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim["name"])
def test_a_claim_gets_the_verdict_of_its_label(claim):
    try:
        read = read_claim(claim["show"], claim.get("given", []))
    except BoundsError:
        assert claim["expect"] == "invalid"
        return
    *_, result = stages(read, Options(repair=False, jobs=1))
    assert result.verdict == VERDICTS[claim["expect"]]
