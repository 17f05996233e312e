"""Decides a formula about named laws and numbers from enclosures of its quantities."""

from collections.abc import Mapping
from contextlib import suppress

from flint import ctx

from bounds.language.claims import Claim
from bounds.numerics.rigorous import Value, decimal, sides, truth
from bounds.results import Counterexample, Result, Step, Verdict
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.exact.model import PLAYS
from bounds.sampling.exact.values import THOROUGH, abstracted, enclose
from bounds.terms import Apply, Term, all_of, heads, subterms
from bounds.terms.errors import BoundsError
from bounds.vocabulary.laws import LAWS

TRUSTED = "exact values of named laws, in rationals and Arb's balls"


def has_named_laws(claim: Claim) -> bool:
    """Whether it is about i.i.d. variables, with built-in laws that are no classes."""
    laws = [LAWS[head] for head in heads(claim.formula) & LAWS.keys()]
    return claim.is_iid and not any(law.is_class or law.distribution for law in laws)


def decided(formula: Term, variables: Mapping[str, Apply]) -> tuple[bool, dict[str, Value]] | None:
    """Its truth, and the value of each quantity. None if either is undefined or out of reach."""
    plain, quantities = abstracted(formula)
    for precision in (64, 256):
        values: dict[str, Value] = {}
        with suppress(BoundsError), ctx.workprec(precision):
            for name, x in quantities.items():
                is_play = x.head in PLAYS
                found = enclose_play(x, THOROUGH) if is_play else enclose(x, variables, THOROUGH)
                if found is None:
                    return None
                values[name] = found
            return truth(plain, values), values
    return None


def decide_by_values(claim: Claim) -> Result | None:
    """For a claim with no parameters. The caller shows that its plain parts are defined."""
    givens = all_of(claim.assumptions)
    # A random term that only a definition or a law holds would not be shown to be defined.
    aside = [*claim.definitions.values(), *claim.variables.values()]
    is_whole = {x for x in aside if not claim.is_plain(x)} <= set(subterms(givens & claim.goal))
    if claim.parameters or not (has_named_laws(claim) and is_whole):
        return None
    met, found = (decided(formula, claim.variables) for formula in (givens, claim.goal))
    if not (met and met[0] and found):
        return None
    is_true, values = found
    if not is_true:
        left, right = sides(abstracted(claim.goal)[0], values)
        failure = Counterexample({}, claim.show, left, right, "exact values")
        return Result.of(claim, Verdict.REFUTED, counterexample=failure)
    steps = [Step(None, f"{name} is {decimal(x, 10)}, rounded") for name, x in values.items()]
    proof = (*steps, Step(claim.show, "rigorous enclosures of these values"))
    return Result.of(claim, Verdict.PROVED, proof=proof, rests_on=(TRUSTED,))
