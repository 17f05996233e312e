"""Seeks a proof of a step from the facts around it, and failing that, models that support it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from bounds.language.claims import Claim
from bounds.referee.attempts import USUAL, Attempt, attempt
from bounds.referee.congruence import Goal, reductions
from bounds.referee.grounds import FactPool, Grounds, Tier, Unfolding
from bounds.referee.matching import TextFact
from bounds.referee.methods import SEARCH, ClaimTrial
from bounds.referee.readings import StepProblem
from bounds.results import Result, Verdict
from bounds.terms import Sort, Symbol, Term, all_of, subterms
from bounds.terms.errors import BoundsError

# From the fewest facts to the most.
RUNGS = (
    (Unfolding.NONE, Tier.RANGES),
    (Unfolding.UNEVEN, Tier.RANGES),
    (Unfolding.NONE, Tier.NEAR),
    (Unfolding.ALL, Tier.LAWS),
    (Unfolding.UNEVEN, Tier.NEAR),
    (Unfolding.NONE, Tier.FAR),
    (Unfolding.ALL, Tier.NEAR),
    (Unfolding.ALL, Tier.FAR),
)
MOST_PROOFS = 2  # Attempts on one goal.
MOST_REDUCTIONS = 3


class Examination:
    def __init__(self, problem: StepProblem, seed: int) -> None:
        self.problem, self.seed = problem, seed
        self.trials: dict[Term, ClaimTrial] = {}
        self.pool = cache(lambda goal: FactPool(problem, goal))
        self.stands = cache(self._stands)
        self.attempt = cache(self._attempt)

    def trial(self, claim: Claim) -> ClaimTrial:
        return self.trials.setdefault(claim.formula, ClaimTrial(claim, self.seed))

    def _stands(self, premise: TextFact) -> bool:
        """A lemma that needs nothing more to be true must not fail in a model."""
        assumptions = (*self.problem.assumptions, *map(TextFact, premise.conditions))
        alone = replace(self.problem, link=premise.formula, assumptions=assumptions, premises=())
        with suppress(BoundsError):
            grounds = FactPool(alone, Goal(alone.link)).grounds(Unfolding.ALL, Tier.LAWS)
            return not self.trial(attempt(alone, grounds).claim).fails(SEARCH)
        return False

    def grounds(self, goal: Goal, unfolding: Unfolding, tier: Tier) -> Grounds:
        grounds = self.pool(goal).grounds(unfolding, tier)
        fallen = [x.fact for x in grounds.given if x.fact.is_testable and not self.stands(x.fact)]
        return self.pool(goal).grounds(unfolding, tier, fallen) if fallen else grounds

    def _attempt(self, grounds: Grounds, *, is_wary: bool = False) -> Attempt | None:
        with suppress(BoundsError):
            return attempt(self.problem, grounds, is_wary=is_wary)
        return None

    def rung(self, goal: Goal, unfolding: Unfolding, tier: Tier) -> Attempt | None:
        return self.attempt(self.grounds(goal, unfolding, tier))

    def fails(self, found: Attempt | None) -> bool:
        return found is not None and self.trial(found.claim).fails()

    def surviving(self, goal: Goal) -> Iterator[Attempt]:
        """The claims for a goal that have no obvious counterexample, the simplest first."""
        seen = set()
        for at, choice in enumerate(RUNGS):
            if at == 1 and self.fails(self.rung(goal, *RUNGS[-1])):
                return
            found = self.rung(goal, *choice)
            if found and found.claim.formula not in seen and not self.fails(found):
                seen.add(found.claim.formula)
                yield found

    def reductions(self, link: Term) -> list[list[Goal]]:
        """The deepest, and those nearest to the step."""
        problem = self.problem
        facts = (*problem.definitions, *problem.assumptions, *problem.premises, *problem.doubts)
        said = all_of([link, *(x for fact in facts for x in (fact.formula, *fact.conditions))])
        named = [x for x in subterms(said) if isinstance(x, Symbol)]
        arrays = {x.name for x in named if x.sort in (Sort.VECTOR, Sort.MATRIX)}
        found = reductions(link, {*problem.glossary, *(x.name for x in named)}, arrays)
        return found[:1] + found[1:][1 - MOST_REDUCTIONS :]

    def proof(self, link: Term) -> Result | None:
        for goals in self.reductions(link):
            proofs: list[Result] = []
            for goal in goals:
                if (proved := self.proof_of(goal)) is None:
                    break
                proofs.append(proved)
            else:
                return _joined(proofs, is_whole=goals[0].formula == link)
        return None

    def proof_of(self, goal: Goal) -> Result | None:
        for _, found in zip(range(MOST_PROOFS), self.surviving(goal), strict=False):
            if proved := self.proof_from(found):
                return proved
        return None

    def proof_from(self, found: Attempt) -> Result | None:
        """Without the earlier steps and usual ranges that it can do without."""
        if (proof := self.trial(found.claim).proof) is None:
            return None
        (result, used), claim = proof, found.claim
        origins = dict(zip(claim.given, found.origins, strict=True))
        optional = [x for x in claim.given if _is_optional(origins[x]) and claim.assumed(x)]
        needed = _without(claim, [x for x in optional if x not in used])
        if claim.is_scalar:
            for given in optional[::-1]:
                fewer = _without(needed, [given])
                needed = needed if self.trial(fewer).fails() else fewer
            shorter = self.trial(needed).proof
            result, needed = (shorter[0], needed) if shorter else (result, claim)
        elif not self.trial(_without(claim, _earlier(found, used))).is_satisfiable:
            return None
        kept = (*(origins[given] for given in needed.given),)
        return replace(result, claim=needed, origins=kept, uses=found.uses)

    def support(self) -> Result | None:
        """The step as supported, if the models of some choice of its facts all meet it."""
        for goals in self.reductions(self.problem.link)[::-1]:
            for found in self.surviving(goals[0]) if len(goals) == 1 else ():
                if result := self.supported(found):
                    return result
        return None

    def supported(self, found: Attempt) -> Result | None:
        evidence = self.trial(found.claim).evidence
        reason = "found neither a proof nor a counterexample"
        return evidence and replace(outcome(found, Verdict.SUPPORTED, reason), evidence=evidence)


def _is_optional(origin: str) -> bool:
    return origin == USUAL or origin.startswith("#")


def _earlier(found: Attempt, used: Sequence[Term]) -> list[Term]:
    """The long facts that a proof did not use. They need have no model."""
    pairs = zip(found.claim.given, found.origins, strict=True)
    idle = (x for x, origin in pairs if origin.startswith("#") and x not in used)
    return [x for x in idle if len(x.names) > 1 and found.claim.assumed(x)]


def _without(claim: Claim, idle: Sequence[Term]) -> Claim:
    return replace(claim, given=(*(x for x in claim.given if x not in idle),))


def _joined(proofs: Sequence[Result], *, is_whole: bool) -> Result:
    """The proof of the main goal, with what those of the signs rest on."""
    main, *signs = proofs
    uses = [*main.uses, *["what the two sides share is monotone"] * (not is_whole)]
    for sign in signs:
        assert sign.claim is not None
        pairs = zip(sign.claim.given, sign.origins, strict=True)
        uses += [*sign.uses, *(f"{x} ({origin})" for x, origin in pairs if _is_optional(origin))]
    return replace(main, uses=(*dict.fromkeys(uses),))


def outcome(found: Attempt, verdict: Verdict, reason: str) -> Result:
    return Result.of(found.claim, verdict, reason=reason, origins=found.origins, uses=found.uses)
