"""What a run's results add up to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bounds.language.claims import Place
from bounds.results import Result, Role, StepKind, Verdict, described

ALARMS = (Verdict.REFUTED, Verdict.SUSPECT)
_EXPECTED = {Role.CLAIM: Verdict.PROVED, Role.ERRATUM: Verdict.REFUTED}


def _is_acceptable(result: Result) -> bool:
    if result.role is Role.STEP:
        return result.verdict not in ALARMS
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

    def __str__(self) -> str:
        return described(self)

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
        if (steps := self.of(Role.STEP)) or not parts:
            parts.append(_summary_of_steps(steps))
        if unfinished := sum(result.unfinished for result in self):
            parts.append(f"The run did not finish: {plural(unfinished, 'check')} cut short.")
        return " ".join(parts)


def _summary_of_steps(steps: Sequence[Result]) -> str:
    """A statement counts as a claim if it was decided."""
    undecided = Counter(step.kind for step in steps if step.verdict is Verdict.UNKNOWN)
    verdicts = Counter[Verdict](
        step.verdict for step in steps if step.verdict is not Verdict.UNKNOWN
    )
    shown = (v for v in Verdict if verdicts[v] or v in (Verdict.PROVED, Verdict.REFUTED))
    counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in shown)
    text = f"{plural(len(steps), 'step')}: {counts}, {undecided.total()} skipped"
    if not undecided:
        return text + "."
    kinds = ", ".join(plural(undecided[kind], kind) for kind in StepKind if undecided[kind])
    claims = verdicts.total() + undecided[StepKind.CLAIM]
    return f"{text} ({kinds}). Checked {verdicts.total():,} of {plural(claims, 'claim')}."


def without_flagged_premises(results: Iterable[Result]) -> Iterator[Result]:
    """Withdraws each verdict that rests, however indirectly, on a step that raised an alarm."""

    def key(place: Place | None) -> object:
        return place and (place, place.column)

    results = [*results]
    # A lemma may be stated after the proof that cites it.
    flagged = {key(r.place): r for r in results if r.role is Role.STEP and r.verdict in ALARMS}
    for result in results:
        if cause := next(filter(None, map(flagged.get, map(key, result.premises))), None):
            reason = f"it depends on {cause.place}, which is {cause.verdict}"
            unproved = replace(result, proof=(), counterexample=None, repair=None, reason=reason)
            flagged[key(result.place)] = cause
            yield replace(unproved, verdict=Verdict.UNKNOWN)
        else:
            yield result


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
