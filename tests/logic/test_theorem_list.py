"""docs/theorems.md lists every statement of the suite, as the suite has it."""

import re
from pathlib import Path

import pytest

from bounds import suite
from bounds.logic.statements import Erratum
from bounds.logic.trusted.bandits import BANDIT
from bounds.logic.trusted.notation import displayed
from bounds.terms import conjuncts

PAGE = Path(__file__).parents[2] / "docs" / "theorems.md"
STANDING = {displayed(phrase) for phrase in (BANDIT.words, *BANDIT.glossary.values())}
IMPLICIT = re.compile("take integer values|are all independent")


def rows():
    found = re.findall(r"^\| `([a-z][\w-]{4,})` \|(.*)\|$", PAGE.read_text("utf-8"), re.MULTILINE)
    return {name: [cell.strip() for cell in cells.split("|")] for name, cells in found}


def cells(entry):
    """The page says once, above its tables, what all bandits share and which names are integers."""
    given = [x for x in entry.claim.given if x not in STANDING and not IMPLICIT.search(str(x))]
    formulas = [
        "<br>".join(f"`{x}`" for x in part) for part in (given, conjuncts(entry.claim.show))
    ]
    return formulas + ([f"`{entry.corrected_by}`"] if isinstance(entry, Erratum) else [])


def test_the_page_lists_each_statement_and_no_other():
    assert rows().keys() == suite.statements().keys()


@pytest.mark.parametrize("name", suite.statements())
def test_a_row_says_what_the_suite_checks(name):
    _, *listed = rows()[name]
    assert listed == cells(suite.statements()[name])
