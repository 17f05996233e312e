"""What a proof's author is told when a step does not follow."""

from __future__ import annotations

import traceback
from collections.abc import Sequence
from pathlib import Path

from bounds.language.claims import Place
from bounds.language.errors import BoundsError
from bounds.language.terms import Term
from bounds.logic.notation import displayed


class Unproved(BoundsError):
    """`goal` was not derived from `facts`. It is the step, or something that the step needs."""

    def __init__(self, goal: Term, facts: Sequence[Term] = ()) -> None:
        super().__init__(goal, facts)
        self.goal, self.facts = goal, facts

    def __str__(self) -> str:
        return f"cannot show {displayed(self.goal)}"


class WrongStep(BoundsError):
    """A step of a written proof does not follow from the reasons given."""

    def __init__(self, step: Term, cause: BoundsError, place: Place) -> None:
        super().__init__(step, cause, place)
        self.step, self.cause, self.place = step, cause, place

    def __str__(self) -> str:
        lines = [f"{self.place}: this step does not follow", f"  {displayed(self.step)}"]
        if not (isinstance(self.cause, Unproved) and self.cause.goal == self.step):
            lines.append(str(self.cause))
        return "\n".join(lines)


def authors_line() -> Place:
    """The innermost line being run that is not the machinery of steps and chains."""
    machinery = [Path(__file__).with_stem(name) for name in ("failures", "proof", "statements")]
    frames = reversed(traceback.extract_stack())
    frame = next(frame for frame in frames if Path(frame.filename) not in machinery)
    return Place(frame.filename, frame.lineno or 0)
