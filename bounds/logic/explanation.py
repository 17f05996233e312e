"""A checked proof as a reader wants it: its steps, its lemmas, and what it rests on."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from bounds.language.claims import Claim
from bounds.logic import expectation, sums
from bounds.logic.abbreviations import abbreviated
from bounds.logic.lemmas import Lemma, Proved, place_of, summary_of
from bounds.logic.trusted.axioms import STATEMENTS
from bounds.logic.trusted.bandits import HYPOTHESES
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.statements import as_claim
from bounds.logic.trusted.vectors import FACTS
from bounds.results import Result, Step, Verdict
from bounds.terms import Apply, Number, Symbol, Term, call

_ROUTINE = (sums.__name__, expectation.__name__)  # Their lemmas are only named.


def explained(
    claim: Claim, proved: Proved, model: Mapping[Term, str], suite: Collection[str], own: str = ""
) -> Result:
    """The claim as proved, with the steps in its words. `model` names the facts of its model.

    A lemma of the `suite` is cited by name, and any other comes with its proof. One with the name
    `own` is the general form of the claim.
    """
    suite = set(suite) - {own}

    def renamed(text: str) -> str:
        return re.sub(r"[\w-]+", lambda word: word[0] + "-general" * (word[0] == own), text)

    def steps(found: Proved, reworded: Callable[[Term], Term]) -> tuple[Step, ...]:
        return tuple(
            replace(
                step,
                formula=None if step.formula is None else reworded(step.formula),
                reason=renamed(step.reason),
            )
            for step in found.steps
        )

    def uses(found: Proved) -> tuple[str, ...]:
        names = (lemma.name for lemma in _lemmas(found, suite))
        return tuple(dict.fromkeys(name for name in names if name in suite))

    def result(lemma: Lemma) -> Result:
        printed = as_claim(lemma.given, lemma.show, HYPOTHESES)
        *given, show = map(_in_greek, (*printed.given, printed.show))
        note, place = summary_of(lemma.script), place_of(lemma.script)
        stated = Claim(tuple(given), show, renamed(lemma.name), note, place)
        return Result.of(
            stated, Verdict.PROVED, proof=steps(lemma.proved, _in_greek), uses=uses(lemma.proved)
        )

    theorem = proved.theorem
    axioms = [
        f"axiom {name}: {says}" for name, says in STATEMENTS.items() if name in theorem.axioms
    ]
    axioms += [f"fact of vectors: {name}" for name in FACTS if name in theorem.axioms]
    facts = [
        f"model: {model[fact]}: {displayed(fact)}" for fact in model if fact in theorem.hypotheses
    ]
    lemmas = [lemma for lemma in dict.fromkeys(_lemmas(proved, suite)) if lemma.name not in suite]
    found = Result.of(
        claim,
        Verdict.PROVED,
        proof=steps(proved, lambda term: _in_words(term, claim.variables)),
        lemmas=tuple(map(result, lemmas)),
        rests_on=(*axioms, *facts),
        uses=uses(proved),
    )
    return abbreviated(found)


def _lemmas(proved: Proved, suite: Collection[str]) -> Iterator[Lemma]:
    """Each after those that it uses."""
    for lemma in proved.lemmas:
        if lemma.script.__module__ not in _ROUTINE:
            if lemma.name not in suite:
                yield from _lemmas(lemma.proved, suite)
            yield lemma


def _in_greek(term: Term) -> Term:
    """The library calls the rate `l` only because Python reserves `lambda`."""
    if isinstance(term, Apply):
        return term if "lambda" in term.names else term.rebuilt(map(_in_greek, term.args))
    return Symbol("lambda") if term == Symbol("l") else term


def _in_words(term: Term, variables: Collection[str]) -> Term:
    """Undoes the model's translation of these variables of a claim."""
    if not isinstance(term, Apply):
        return term
    match term:
        case Apply(
            "sum" | "greatest" as head, (Apply("at", (Symbol(name), j)), index, Number(1), n)
        ):
            if name in variables and j == index:
                return call("total" if head == "sum" else "maximum", Symbol(name), n)
    match term := term.rebuilt(_in_words(arg, variables) for arg in term.args):
        case Apply("at", (Symbol(name), Number(1))) if name in variables:
            return Symbol(name)
        case Apply("/", (Apply("total", (variable, n)), count)) if n == count:
            return call("mean", variable, n)
    return term
