"""A checked proof as a reader wants it: its steps, and what it rests on."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from bounds.language.terms import Term, all_of
from bounds.logic.axioms import STATEMENTS
from bounds.logic.lemmas import Lemma, Proved
from bounds.logic.model import provided
from bounds.logic.notation import displayed
from bounds.results import Step


@dataclass(frozen=True)
class Explanation:
    steps: tuple[Step, ...]
    rests_on: tuple[str, ...]
    uses: tuple[str, ...]


def explain(proved: Proved, model: Mapping[Term, str], famous: Collection[str]) -> Explanation:
    """A lemma is cited by name if that is among the famous; any other is proved first."""
    lemmas = list(dict.fromkeys(_lemmas(proved, famous)))
    steps = []
    for lemma in lemmas:
        if lemma.name not in famous:
            statement = displayed(
                provided(all_of(p for p in lemma.given if p not in model), lemma.show)
            )
            steps.append(Step(statement, f"lemma {lemma.name}"))
            inner = lemma.proved.proof.steps
            steps += [replace(step, depth=step.depth + 1) for step in inner if len(inner) > 1]
    theorem = proved.theorem
    axioms = (
        f"axiom {name}: {text}" for name, text in STATEMENTS.items() if name in theorem.axioms
    )
    facts = (
        f"model: {name}: {displayed(fact)}"
        for fact, name in model.items()
        if fact in theorem.hypotheses
    )
    uses = dict.fromkeys(lemma.name for lemma in lemmas if lemma.name in famous)
    return Explanation((*steps, *proved.proof.steps), (*axioms, *facts), tuple(uses))


def _lemmas(proved: Proved, famous: Collection[str]) -> Iterator[Lemma]:
    """Each after those that it uses. The lemmas of this package are too routine to show."""
    for method in proved.proof.methods:
        if isinstance(method, Lemma) and not method.script.__module__.startswith("bounds.logic"):
            if method.name not in famous:
                yield from _lemmas(method.proved, famous)
            yield method
