"""Files as pytest sees them: one test for each claim, and one for a whole document."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from bounds.output.findings import plain, printable
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import Job
from bounds.results.outcomes import passes
from bounds.running.collecting import collect
from bounds.running.dispatch import run


def options_of(config: pytest.Config) -> Options:
    return Options(
        timeout=float(config.getini("bounds_timeout") or Options.timeout),
        seed=int(config.getini("bounds_seed") or Options.seed),
    )


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield DocumentItem.from_parent(self, name="steps")


class DocumentItem(pytest.Item):
    """One test, since a step's verdict can rest on those of the steps before it."""

    def runtest(self) -> None:
        results = run(collect([self.path]).jobs, options_of(self.config))
        if results.status:
            failures = (plain(result) for result in results if not passes(result))
            pytest.fail("\n\n".join((*failures, results.summary)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class ClaimFile(pytest.File):
    @cached_property
    def results(self) -> dict[pytest.Item, Result]:
        """Of all its selected claims at once, on every core."""
        items = [x for x in self.session.items if isinstance(x, ClaimItem) and x.parent is self]
        return dict(zip(items, run([x.job for x in items], options_of(self.config)), strict=True))

    def collect(self) -> Iterator[pytest.Item]:
        for job in collect([self.path]).jobs:
            yield ClaimItem.from_parent(self, name=printable(job.first.name), job=job)


class ClaimItem(pytest.Item):
    def __init__(self, *, job: Job, **details: Any) -> None:
        super().__init__(**details)
        self.job = job

    def runtest(self) -> None:
        setting = self.config.getini
        is_shared_out = hasattr(self.config, "workerinput")  # By pytest-xdist.
        together = (
            self.parent.results if isinstance(self.parent, ClaimFile) and not is_shared_out else {}
        )
        result = together.get(self) or run([self.job], options_of(self.config))[0]
        self.user_properties.append(("verdict", str(result.verdict)))
        is_tolerated = result.verdict is Verdict.SUPPORTED and setting("bounds_supported_passes")
        if result.verdict is not Verdict.PROVED and not is_tolerated:
            pytest.fail(plain(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        place = self.job.first.place
        return self.path, place.line - 1 if place else 0, self.name
