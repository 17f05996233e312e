"""What a worker is told of a step: no file, no line, so that equal steps share a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bounds.language.claims import Claim
from bounds.results import Options, Result
from bounds.terms import Term


@dataclass(frozen=True)
class StepReading:
    claim: Claim
    caveat: str  # Why no counterexample would show it to be wrong, if none would.
    precautions: tuple[Term, ...]  # What the text may mean, and so a counterexample must meet.
    # For the names that the text gives no range: the mildest ranges, the usual ones, and those
    # within each of which the step must fail to be wrong.
    least: tuple[Term, ...]
    usual: tuple[Term, ...]
    regimes: tuple[tuple[Term, ...], ...]
    undefined: tuple[tuple[Term, ...], ...]  # Regions that must be empty, if it is to be right.


def stages(readings: Sequence[StepReading], options: Options) -> Iterator[Result]:
    from bounds.referee.judge import judge  # A run whose verdicts are all cached needs no solver.

    return judge(readings, options)
