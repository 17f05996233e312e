"""What a run's results add up to."""

from collections import Counter
from collections.abc import Iterable

from bounds.results import Result, Role, Verdict

_EXPECTED = {
    Role.CLAIM: Verdict.PROVED,
    Role.ERRATUM: Verdict.REFUTED,
    Role.SIMULATED: Verdict.SUPPORTED,
}


def _is_acceptable(result: Result) -> bool:
    if result.role is Role.STEP:
        return result.verdict is not Verdict.REFUTED
    return result.verdict is _EXPECTED[result.role]


def passes(result: Result) -> bool:
    return _is_acceptable(result) and not result.unfinished


def exit_status(failures: Iterable[Verdict]) -> int:
    verdicts = set(failures)
    if Verdict.REFUTED in verdicts:
        return 1
    return 2 if Verdict.INVALID in verdicts else 3 if verdicts else 0


class Results(tuple[Result, ...]):
    """The results of one run, in the order of the input."""

    @property
    def status(self) -> int:
        """The command's exit status."""
        status = exit_status(result.verdict for result in self if not _is_acceptable(result))
        return status or (0 if all(map(passes, self)) else 4)

    def named(self, name: str) -> Result:
        return {result.name: result for result in self}[name]

    def of(self, *roles: Role) -> list[Result]:
        return [result for result in self if result.role in roles]

    @property
    def summary(self) -> str:
        parts = []
        if claims := Counter(result.verdict for result in self.of(Role.CLAIM)):
            counts = ", ".join(
                f"{claims[verdict]} {verdict}" for verdict in Verdict if claims[verdict]
            )
            parts.append(f"{plural(claims.total(), 'claim')}: {counts}.")
        if errata := self.of(Role.ERRATUM):
            found = sum(map(passes, errata))
            parts.append(f"{plural(len(errata), 'known error')}: {found} refuted, as expected.")
        if simulated := self.of(Role.SIMULATED):
            parts.append(
                f"By simulation alone: {sum(map(passes, simulated))} of {len(simulated)} supported."
            )
        steps = Counter(result.verdict for result in self.of(Role.STEP))
        if steps or not parts:
            proved, refuted = steps[Verdict.PROVED], steps[Verdict.REFUTED]
            skipped = steps.total() - proved - refuted
            parts.append(
                f"{plural(steps.total(), 'step')}: {proved} proved, {refuted} refuted, "
                f"{skipped} skipped (not checked or not decided)."
            )
        if unfinished := sum(result.unfinished for result in self):
            parts.append(f"The run did not finish: {plural(unfinished, 'check')} cut short.")
        return " ".join(parts)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
