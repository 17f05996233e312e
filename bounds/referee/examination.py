"""Seeks a proof of a step from the facts around it, and failing that, models that support it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain, islice, takewhile

from bounds.language.claims import Claim
from bounds.readers.entries import all_names
from bounds.readers.notation import Gloss
from bounds.referee.attempts import STRIPPED, USUAL, Attempt, attempt
from bounds.referee.congruence import VARIABLE, Goal, reductions
from bounds.referee.extremes import comparisons
from bounds.referee.grounds import (
    JUST_THE_LINES,
    NOTATION,
    UNWRITTEN,
    FactPool,
    Grounds,
    Tier,
    Unfolding,
)
from bounds.referee.hiding import is_a_whole
from bounds.referee.matching import TextFact
from bounds.referee.methods import SEARCH, ClaimTrial
from bounds.referee.ranges import is_same
from bounds.referee.readings import StepProblem
from bounds.results import Result, Verdict
from bounds.terms import Apply, Sort, Symbol, Term, all_of, heads, subterms
from bounds.terms.errors import BoundsError

# From the fewest facts to the most.
RUNGS = (
    (Unfolding.NONE, Tier.NONE),  # Facts that it has no use for may leave it without a model.
    (Unfolding.NONE, Tier.RANGES),
    (Unfolding.UNEVEN, Tier.RANGES),
    JUST_THE_LINES,
    (Unfolding.ALL, Tier.LAWS),
    (Unfolding.UNEVEN, Tier.NEAR),
    (Unfolding.NONE, Tier.FAR),
    (Unfolding.ALL, Tier.NEAR),
    (Unfolding.ALL, Tier.FAR),
)
SHARED = "what the two sides share is monotone"
COMPARED = "each optimum is compared with its value at another point"
MOST_PROOFS = 2  # Attempts on one goal.
MOST_REDUCTIONS = 3
MOST_FAILURES, MOST_PARINGS = 4, 14  # For one step: of the provers, and of searches to drop facts.


class Examination:
    def __init__(self, problem: StepProblem, seed: int) -> None:
        glossary = {**problem.glossary, VARIABLE.name: Gloss("Z", is_random=True)}
        self.problem, self.seed = replace(problem, glossary=glossary), seed
        self.obstacle = ""  # Why the last claim could not be made.
        self.trials: dict[Term, ClaimTrial] = {}
        self.pool = cache(lambda goal: FactPool(self.problem, goal))
        self.stands = cache(self._stands)
        self.attempt = cache(self._attempt)
        self.proof_of, self.pared = cache(self._proof_of), cache(self._pared)
        self.proofs_left, self.parings_left = MOST_FAILURES, MOST_PARINGS

    def trial(self, claim: Claim) -> ClaimTrial:
        return self.trials.setdefault(claim.formula, ClaimTrial(claim, self.seed))

    def _stands(self, premise: TextFact) -> bool:
        """A lemma that needs nothing more to be true must not fail in a model."""
        assert isinstance(premise.formula, Apply)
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

    def _attempt(
        self, grounds: Grounds, *, is_wary: bool = False, in_outline: bool = False
    ) -> Attempt | None:
        try:
            return attempt(self.problem, grounds, is_wary=is_wary, in_outline=in_outline)
        except BoundsError as error:
            self.obstacle = str(error)
            return None

    def rung(self, goal: Goal, unfolding: Unfolding, tier: Tier) -> Attempt | None:
        return self.attempt(self.grounds(goal, unfolding, tier))

    def fails(self, found: Attempt | None) -> bool:
        return found is not None and self.trial(found.claim).fails()

    def surviving(self, goal: Goal) -> Iterator[Attempt]:
        """The claims for a goal that have no obvious counterexample, the simplest first."""
        seen = set()
        for at, choice in enumerate(RUNGS):
            if at == 2 and self.fails(self.rung(goal, *RUNGS[-1])):
                return
            found = self.rung(goal, *choice)
            if found and found.claim.formula not in seen and not self.fails(found):
                seen.add(found.claim.formula)
                yield found

    @cached_property
    def taken(self) -> set[str]:
        problem = self.problem
        facts = (*problem.definitions, *problem.assumptions, *problem.premises, *problem.doubts)
        said = [x for fact in facts for x in (fact.formula, *fact.conditions)]
        return {*problem.glossary, *all_names([problem.link, *said])}

    def reductions(self, goal: Goal) -> list[list[Goal]]:
        """The deepest, and those nearest to the goal."""
        own = (x for x in subterms(goal.formula) if isinstance(x, Symbol))
        arrays = {x.name for x in own if x.sort in (Sort.VECTOR, Sort.MATRIX)}
        found = reductions(goal, self.taken, arrays, self.problem.random)
        return found[:1] + found[1:][1 - MOST_REDUCTIONS :]

    def proof(self, goal: Goal) -> Result | None:
        ways = (
            self.proof_in_outline,
            self.proof_by_comparison,
            self.full_proof,
            self.proof_of_series,
        )
        return next(filter(None, (way(goal) for way in ways)), None)

    def proof_in_outline(self, goal: Goal) -> Result | None:
        """From earlier lines, with each sum and mean taken for a number."""
        if goal.is_pointwise or not any(map(is_a_whole, subterms(goal.formula))):
            return None
        for unfolding in (Unfolding.NONE, Unfolding.UNEVEN):
            grounds = self.grounds(goal, unfolding, Tier.FAR)
            if any(x.tier >= Tier.NEAR for x in grounds.given):
                found = self.attempt(grounds, in_outline=True)
                if found and not self.fails(found) and self.trial(found.claim).has_models:
                    return self.proof_from(found)
        return None

    def proof_by_comparison(self, goal: Goal) -> Result | None:
        for main, *sides in self.reductions(goal)[::-1]:
            ways = [*comparisons(main, self.problem.glossary, self.taken)]
            for goals in ([*way, *sides] for way in ways):
                if all(map(self.may_hold, goals)):
                    found = [*takewhile(bool, map(self.proof, goals))]
                    is_proved = len(found) == len(goals)
                    return _joined([*filter(None, found)], COMPARED) if is_proved else None
            if ways:
                break
        return None

    def full_proof(self, goal: Goal) -> Result | None:
        for main, *sides in self.reductions(goal):
            if next(self.surviving(main), None) and all(map(self.may_hold, sides)):
                proofs = chain(map(self.proof_of, [main]), map(self.proof, sides))
                if len(found := [*takewhile(bool, proofs)]) > len(sides):
                    return _joined([*filter(None, found)], SHARED * (main != goal))
        return None

    def proof_of_series(self, goal: Goal) -> Result | None:
        """Those that definitions hide, which no reduction of the goal as written can reach."""
        grounds = self.grounds(goal, Unfolding.ALL, Tier.NONE)
        if "inf" in heads(goal.formula) or "inf" not in heads(grounds.goal.formula):
            return None
        main, *sides = self.reductions(grounds.goal)[0]
        self.proofs_left = max(self.proofs_left, 1)
        found = None if sides or "inf" in heads(main.formula) else self.proof_of(main)
        return found and replace(found, uses=(*dict.fromkeys((*grounds.lines, *found.uses)),))

    def may_hold(self, goal: Goal) -> bool:
        return any(self.surviving(self.reductions(goal)[-1][0]))

    def _proof_of(self, goal: Goal) -> Result | None:
        """From the fewest facts that survive, and failing that from more."""
        tried: list[Claim] = []
        for found in self.surviving(goal):
            found = self.pared(found)
            if found.claim not in tried and self.trial(found.claim).has_models:
                if self.proofs_left and (proved := self.proof_from(found)):
                    return proved
                tried.append(found.claim)
            if len(tried) == MOST_PROOFS or not self.proofs_left:
                break
        # It may hold without the lines before it, and yet be far easier with them.
        near = self.rung(goal, *JUST_THE_LINES) if tried and self.proofs_left else None
        is_new = near is not None and near.claim not in tried and not self.fails(near)
        return self.proof_from(near) if near and is_new else None

    def _pared(self, found: Attempt) -> Attempt:
        """Without the long facts that it survives without, which would only slow the provers."""
        claim = found.claim
        origins = dict(zip(claim.given, found.origins, strict=True))
        long = [x for x in claim.given if _is_long(x, origins[x]) and claim.assumed(x)]
        long.sort(key=lambda x: not is_same(x, claim.show))  # What says it outright is kept.
        chunks = [long[len(long) // 2 :], long[: len(long) // 2]] if len(long) > 1 else []
        while chunks and self.parings_left:
            self.parings_left -= 1
            chunk = chunks.pop(0)
            if not self.trial(fewer := _without(claim, chunk, origins)).fails():
                claim = fewer
            elif len(chunk) > 1:
                chunks += (chunk[len(chunk) // 2 :], chunk[: len(chunk) // 2])
        return found._replace(claim=claim, origins=(*map(origins.__getitem__, claim.given),))

    def proof_from(self, found: Attempt) -> Result | None:
        """Without the earlier steps and usual ranges that it can do without."""
        trial = self.trial(found.claim)
        if (proof := trial.proof) is None:
            is_promising = found.claim.is_scalar or trial.search.has_rich_models
            self.proofs_left = max(self.proofs_left - (1 if is_promising else 2), 0)
            return None
        (result, used), claim = proof, found.claim
        origins = dict(zip(claim.given, found.origins, strict=True))
        optional = [x for x in claim.given if _is_optional(origins[x]) and claim.assumed(x)]
        needed = _without(claim, [x for x in optional if x not in used], origins)
        if claim.is_scalar:
            for given in optional[::-1]:
                fewer = _without(needed, [given], origins)
                needed = needed if self.trial(fewer).fails() else fewer
            shorter = self.trial(needed).proof
            result, needed = (shorter[0], needed) if shorter else (result, claim)
        elif not self.trial(claim).is_satisfiable:
            return None
        else:
            needed = replace(
                claim, given=(*(x for x in claim.given if x in (*needed.given, *used)),)
            )
        kept = (*(origins[given] for given in needed.given),)
        return replace(result, claim=needed, origins=kept, uses=found.uses)

    def support(self) -> Result | None:
        """The step as supported, if the models of some choice of its facts all meet it."""
        goal = self.reductions(Goal(self.problem.link))[-1][0]
        found = map(self.pared, islice(self.surviving(goal), MOST_PROOFS))
        return next(filter(None, map(self.supported, found)), None)

    def supported(self, found: Attempt) -> Result | None:
        if not (evidence := self.trial(found.claim).evidence):
            return None
        reason = "found neither a proof nor a counterexample"
        return replace(outcome(found, Verdict.SUPPORTED, reason), evidence=evidence)


def _is_said(origin: str) -> bool:
    return origin.startswith("#") or origin in UNWRITTEN.values()


def _is_optional(origin: str) -> bool:
    return origin == USUAL or _is_said(origin)


def _is_long(given: Term, origin: str) -> bool:
    """Whether it is a fact of the text, and more than a range."""
    is_a_range = heads(given) <= {"<", "<=", ">", ">=", "integer", "in", "neg", "forall", "at"}
    return _is_said(origin) and not is_a_range and not heads(given) & {"in", "integer"}


def _without(claim: Claim, idle: Sequence[Term], origins: Mapping[Term, str]) -> Claim:
    """And without what was only there for their sake."""
    left = [x for x in claim.given if x not in idle]
    said = [x for x in left if _is_said(origins[x]) or origins[x] in (NOTATION, STRIPPED)]
    names = all_of([claim.show, *(x for x in said if len(x.names) > 1)]).names
    return replace(claim, given=(*(x for x in left if x.names <= names),))


def _joined(proofs: Sequence[Result], reason: str) -> Result:
    """The proof of the main goal, with what those of the others rest on."""
    main, *signs = proofs
    uses = [*main.uses, *[reason] * bool(reason)]
    for sign in signs:
        assert sign.claim is not None
        pairs = zip(sign.claim.given, sign.origins, strict=True)
        uses += [*sign.uses, *(f"{x} ({origin})" for x, origin in pairs if _is_optional(origin))]
    return replace(main, uses=(*dict.fromkeys(uses),))


def outcome(found: Attempt, verdict: Verdict, reason: str) -> Result:
    return Result.of(found.claim, verdict, reason=reason, origins=found.origins, uses=found.uses)
