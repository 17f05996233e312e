"""What a worker is told of a step: no file, no line, so that equal steps share a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bounds.language.claims import Claim
from bounds.language.terms import Term
from bounds.results import Options, Result


@dataclass(frozen=True)
class Reading:
    claim: Claim
    excuse: str  # Why no counterexample would show it to be wrong, if none would.
    regimes: tuple[tuple[Term, ...], ...]  # It is wrong only if it fails within each of these.
    unsaid: tuple[tuple[Term, ...], ...]  # Ever stronger assumptions that may have been meant.


def stages(readings: Sequence[Reading], options: Options) -> Iterator[Result]:
    from bounds.referee.judge import judge  # A run whose verdicts are all cached needs no solver.

    return judge(readings, options)
