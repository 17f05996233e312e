"""What a worker is told of a step: no file, no line, so that equal steps share a verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bounds.language.claims import Claim
from bounds.readers.notation import Gloss
from bounds.referee.matching import TextFact
from bounds.results import Options, Result
from bounds.terms import Apply, Term

DEEP = "a theorem's bound rests on its whole proof"


@dataclass(frozen=True)
class StepProblem:
    """A step with all that the text offers for it."""

    link: Apply
    glossary: Mapping[str, Gloss]
    definitions: tuple[TextFact, ...]  # The particular before the general, and the latest first.
    assumptions: tuple[TextFact, ...]
    premises: tuple[TextFact, ...]  # Earlier steps and lemmas, the likeliest first.
    doubts: tuple[
        TextFact, ...
    ]  # What the text may mean: an example meets it, but no proof uses it.
    unranged: tuple[str, ...]  # The names of whose signs the text says nothing.
    is_tuned: bool = False  # Whether its sentence says that a parameter is chosen for the best.

    def gloss(self, name: str) -> Gloss:
        return self.glossary.get(name) or Gloss(name)

    @property
    def random(self) -> set[str]:
        return {name for name, gloss in self.glossary.items() if gloss.is_random}


@dataclass(frozen=True)
class ScalarReading:
    """A step's skeleton as a claim, which is all that a step can be refuted by."""

    claim: Claim
    caveat: str  # Why no counterexample would show it to be wrong, if none would.
    is_plain: bool  # Whether it has no unknown, and so says all that the step says.
    precautions: tuple[Term, ...]  # What the text may mean, and so a counterexample must meet.
    # For the names that the text gives no range: the mildest ranges, the usual ones, and those
    # within each of which the step must fail to be wrong.
    least: tuple[Term, ...]
    usual: tuple[Term, ...]
    regimes: tuple[tuple[Term, ...], ...]
    undefined: tuple[tuple[Term, ...], ...]  # Regions that must be empty, if it is to be right.


@dataclass(frozen=True)
class StepReading:
    problem: StepProblem
    scalar: ScalarReading | None  # None for a relation between vectors or matrices.
    caveat: str  # Why it is not suspect even if it fails, and a neighbour holds.
    reservation: str  # Why it is not, unless that neighbour follows from an earlier step.


def stages(readings: Sequence[StepReading], options: Options) -> Iterator[Result]:
    from bounds.referee.judge import judge  # A run whose verdicts are all cached needs no solver.

    return judge(readings, options)
