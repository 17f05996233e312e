"""A claim file as pytest sees it: one test for each claim."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from bounds.output.findings import plain, printable
from bounds.results import Options, Verdict
from bounds.results.jobs import Job
from bounds.running.collecting import collect
from bounds.running.dispatch import run


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        for job in collect([self.path]).jobs:
            yield ClaimItem.from_parent(self, name=printable(job.first.name), job=job)


class ClaimItem(pytest.Item):
    def __init__(self, *, job: Job, **details: Any) -> None:
        super().__init__(**details)
        self.job = job

    def runtest(self) -> None:
        setting = self.config.getini
        options = Options(
            timeout=float(setting("bounds_timeout") or Options.timeout),
            seed=int(setting("bounds_seed") or Options.seed),
        )
        [result] = run([self.job], options)
        self.user_properties.append(("verdict", str(result.verdict)))
        is_tolerated = result.verdict is Verdict.SUPPORTED and setting("bounds_supported_passes")
        if result.verdict is not Verdict.PROVED and not is_tolerated:
            pytest.fail(plain(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        place = self.job.first.place
        return self.path, place.line - 1 if place else 0, self.name
