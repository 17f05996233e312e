"""What a proof's author is told when a step does not follow."""

from __future__ import annotations

import traceback
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from bounds.language.claims import Place
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.solvers import Abstraction
from bounds.terms import Term
from bounds.terms.errors import BoundsError


class Unproved(BoundsError):
    """`goal` is the step, or something that it needs. `facts` are those that the prover had."""

    def __init__(self, goal: Term, facts: Sequence[Term] | None = None) -> None:
        super().__init__(goal, facts)
        self.goal, self.facts = goal, facts

    def __str__(self) -> str:
        return f"cannot show {displayed(self.goal)}"

    def counterexample(self) -> dict[Term, Term] | None:
        """Values of the goal's names and expectations that meet the facts and break the goal."""
        from bounds.algebra.refutation.refute import refute

        if self.facts is None:
            return None
        plain = Abstraction()
        goal, *facts = map(plain, (self.goal, *self.facts))
        if (found := refute([*facts, *plain.facts], goal, effort=0.2)) is None:
            return None
        values = ((term, found.values.get(name.name)) for term, name in plain.names.items())
        return {displayed(term): value for term, value in values if value is not None}


class WrongStep(BoundsError):
    """A step of a written proof does not follow from the reasons given."""

    def __init__(self, step: Term, cause: BoundsError, place: Place) -> None:
        super().__init__(step, cause, place)
        self.step, self.cause, self.place = step, cause, place

    @cached_property
    def counterexample(self) -> dict[Term, Term] | None:
        return self.cause.counterexample() if isinstance(self.cause, Unproved) else None

    def __str__(self) -> str:
        lines = [f"{self.place}: this step does not follow", f"  {displayed(self.step)}"]
        if not (isinstance(self.cause, Unproved) and self.cause.goal == self.step):
            lines.append(str(self.cause))
        if self.counterexample:
            values = ", ".join(f"{term} = {value}" for term, value in self.counterexample.items())
            lines.append(f"It fails at {values}, which its reasons allow.")
        return "\n".join(lines)


def authors_line() -> Place:
    """The innermost line being run that is not the machinery of steps and chains."""
    machinery = [
        Path(__file__).with_stem(name) for name in ("failures", "proof", "chains", "statements")
    ]
    frames = reversed(traceback.extract_stack())
    frame = next(frame for frame in frames if Path(frame.filename) not in machinery)
    return Place(frame.filename, frame.lineno or 0)
