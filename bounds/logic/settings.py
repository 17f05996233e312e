"""Hypotheses that have names, and theorems that are stated with them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from bounds.language.claims import Claim
from bounds.logic.lemmas import Script
from bounds.logic.proof import Method, Proof
from bounds.logic.statements import Statement, general_theorem
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import displayed
from bounds.terms import Phrase, Sort, Term, all_of, children, symbols


@dataclass(frozen=True, eq=False)
class Fact(Method):
    """One assertion of a model. A step cites it by name."""

    name: str
    formula: Term

    def facts(self, proof: Proof, goal: Term, cited: Sequence[Theorem]) -> list[Theorem]:
        return [proof.show(self.formula)]


@dataclass(frozen=True)
class Setting:
    """A hypothesis as a reader would say it. Iterating gives the formulas that it stands for."""

    words: Phrase
    facts: tuple[Fact, ...]
    glossary: tuple[Phrase, ...] = ()  # Each explains the table in its first argument.

    def __iter__(self) -> Iterator[Term]:
        return (fact.formula for fact in self.facts)


def theorem_in(
    name: str,
    *,
    settings: Sequence[Setting],
    given: Sequence[Term],
    show: Term,
    instances: Sequence[Claim],
) -> Callable[[Script], Statement]:
    """A `general_theorem` that is printed with the words of its settings, not their formulas."""
    model = {fact.formula: fact.name for setting in settings for fact in setting.facts}
    stated = general_theorem(name, given=given, show=show, model=model, instances=instances)
    words = [setting.words for setting in settings]
    used = symbols(all_of([*words, *given, show]))
    glossary = [x for own in settings for x in own.glossary if children(x.args[0])[0] in used]
    free = symbols(all_of([*given, show]))
    whole = sorted((x for x in free if x.sort == Sort.INT and not x.arity), key=str)
    counts = Phrase(", ".join(["{}"] * len(whole)) + " are integers", whole)
    printed = tuple(map(displayed, (*words, *glossary, counts, *given)))

    def declare(script: Script) -> Statement:
        statement = stated(script)
        return replace(statement, claim=replace(statement.claim, given=printed))

    return declare
