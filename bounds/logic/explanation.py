"""A checked proof as a reader wants it: its steps, its lemmas, and what it rests on."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from bounds.language.claims import Claim
from bounds.logic.lemmas import Lemma, Proved, place_of, summary_of
from bounds.logic.trusted.axioms import STATEMENTS
from bounds.logic.trusted.notation import displayed
from bounds.results import Result, Step, Verdict
from bounds.terms import Apply, Number, Symbol, Term, call

_ROUTINE = ("bounds.logic.sums", "bounds.logic.expectation")  # Their lemmas are only named.


@dataclass(frozen=True)
class Explanation:
    steps: tuple[Step, ...]
    lemmas: tuple[Result, ...]
    rests_on: tuple[str, ...]
    uses: tuple[str, ...]


def explain(
    proved: Proved, model: Mapping[Term, str], famous: Collection[str], claim: Claim | None = None
) -> Explanation:
    """A lemma is cited by name if that is among the famous, and otherwise comes with its proof.

    With the claim, the steps are put in its words, and the lemma of its name is its general form.
    """
    own = claim.name if claim else ""
    famous = set(famous) - {own}

    def renamed(text: str) -> str:
        return re.sub(r"[\w-]+", lambda word: word[0] + "-general" * (word[0] == own), text)

    def steps(found: Proved, reworded: Callable[[Term], Term]) -> tuple[Step, ...]:
        return tuple(
            replace(
                step,
                formula=None if step.formula is None else reworded(step.formula),
                reason=renamed(step.reason),
            )
            for step in found.proof.steps
        )

    def uses(found: Proved) -> tuple[str, ...]:
        names = (lemma.name for lemma in _lemmas(found, famous))
        return tuple(dict.fromkeys(name for name in names if name in famous))

    def result(lemma: Lemma) -> Result:
        given = tuple(_in_greek(displayed(given)) for given in lemma.given if given not in model)
        note, place = summary_of(lemma.script), place_of(lemma.script)
        stated = Claim(given, _in_greek(displayed(lemma.show)), renamed(lemma.name), note, place)
        return Result.of(
            stated, Verdict.PROVED, proof=steps(lemma.proved, _in_greek), uses=uses(lemma.proved)
        )

    theorem = proved.theorem
    axioms = [
        f"axiom {name}: {says}" for name, says in STATEMENTS.items() if name in theorem.axioms
    ]
    facts = [
        f"model: {model[fact]}: {displayed(fact)}" for fact in model if fact in theorem.hypotheses
    ]
    lemmas = [lemma for lemma in dict.fromkeys(_lemmas(proved, famous)) if lemma.name not in famous]
    told = steps(proved, lambda term: _in_words(term, claim.variables if claim else ()))
    return Explanation(told, tuple(map(result, lemmas)), (*axioms, *facts), uses(proved))


def _lemmas(proved: Proved, famous: Collection[str]) -> Iterator[Lemma]:
    """Each after those that it uses."""
    for method in proved.proof.methods:
        if isinstance(method, Lemma) and method.script.__module__ not in _ROUTINE:
            if method.name not in famous:
                yield from _lemmas(method.proved, famous)
            yield method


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
