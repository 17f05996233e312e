"""The named entries of a suite: theorems with their proofs, and errata."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from bounds.language.claims import Claim
from bounds.logic.failures import authors_line
from bounds.logic.lemmas import Lemma, Script, place_of, summary_of
from bounds.logic.trusted.bandits import NamedHypothesis
from bounds.logic.trusted.model import ClaimModel, existence
from bounds.logic.trusted.statements import as_claim
from bounds.readers.claims import read_claim
from bounds.terms import Term, all_of, symbols
from bounds.terms.errors import Refused


@dataclass(frozen=True, eq=False)
class Statement(Lemma):
    """A lemma that the suite reports. `given` and `show` are what `claim` means in the logic."""

    claim: Claim
    model: Mapping[Term, str]  # The hypotheses that the model asserts, each with its name.
    instances: tuple[Claim, ...]  # What is property-tested: the claim itself, if it can be typed.


def theorem(name: str, *, given: Sequence[str], show: str) -> Callable[[Script], Statement]:
    """State a theorem in the claim language; the decorated function proves it."""

    def declare(script: Script) -> Statement:
        claim = _signed(read_claim(show, given, name), script)
        model = ClaimModel(claim)
        return Statement(name, model.hypotheses, model.goal, script, claim, model.facts, (claim,))

    return declare


def general_theorem(
    name: str,
    *,
    given: Sequence[Term],
    show: Term,
    model: Mapping[Term, str] = {},
    instances: Sequence[Claim],
    settings: Sequence[NamedHypothesis] = (),
) -> Callable[[Script], Statement]:
    """State a theorem that the claim language cannot say, such as one for any number of arms.

    The instances are special cases that it can say. They show that the hypotheses can be met.
    The facts of each setting are hypotheses too, and are printed as its words.
    """
    model = {**model, **{x.formula: x.name for setting in settings for x in setting.facts}}
    hypotheses = (*given, *model)
    free = symbols(all_of([*hypotheses, show]))
    if len({symbol.name for symbol in free}) < len(free):
        raise Refused(f"{name} would mislead a reader: two of its symbols have the same name")
    if not instances:
        raise Refused(f"{name} needs an instance, to show that its hypotheses can be met")
    claim = replace(as_claim(hypotheses, show, settings), name=name)
    goal = all_of([show, existence(show)])
    return lambda script: Statement(
        name, hypotheses, goal, script, _signed(claim, script), model, tuple(instances)
    )


def _signed(claim: Claim, script: Script) -> Claim:
    return replace(claim, note=summary_of(script), place=place_of(script))


@dataclass(frozen=True)
class Erratum:
    """A false claim, which the suite refutes as it would refute a user's."""

    claim: Claim
    corrected_by: str

    @property
    def name(self) -> str:
        return self.claim.name


def erratum(name: str, *, given: Sequence[str], show: str, note: str, corrected_by: str) -> Erratum:
    """A concrete form of a published error. The suite passes only if it is refuted."""
    claim = replace(read_claim(show, given, name), note=note, place=authors_line())
    return Erratum(claim, corrected_by)
