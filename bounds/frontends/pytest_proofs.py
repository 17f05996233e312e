"""Written proofs as pytest sees them: one test for each lemma, theorem or erratum."""

from pathlib import Path
from typing import Any

import pytest

from bounds import suite
from bounds.frontends.pytest_items import options_of
from bounds.logic.failures import WrongStep
from bounds.logic.lemmas import Lemma, place_of
from bounds.logic.statements import Erratum, Statement
from bounds.output.findings import plain
from bounds.results.outcomes import passes


def proof_item(collector: pytest.Module, name: str, entry: object) -> pytest.Item | None:
    """None for one that the module only imports."""
    if not isinstance(entry, Lemma | Erratum):
        return None
    place = entry.claim.place if isinstance(entry, Erratum) else place_of(entry.script)
    if place is None or Path(place.file).resolve() != collector.path.resolve():
        return None
    return ProofItem.from_parent(collector, name=name, entry=entry, line=place.line)


class ProofItem(pytest.Item):
    def __init__(self, *, entry: Lemma | Erratum, line: int, **details: Any) -> None:
        super().__init__(**details)
        self.entry, self.line = entry, line

    def runtest(self) -> None:
        if isinstance(self.entry, Statement | Erratum):
            *_, result = suite.stages(self.entry, options_of(self.config))
            failure = "" if passes(result) else plain(result)
        else:
            try:
                _, failure = self.entry.proved, ""
            except WrongStep as error:
                failure = str(error)
        if failure:
            pytest.fail(failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name
