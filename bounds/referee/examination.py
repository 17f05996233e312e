"""Judges a step under all that was read: proved, supported, suspect or unknown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from bounds.language.sorts import is_number
from bounds.referee.attempts import Attempt, Choice, Grounds
from bounds.referee.edits import Edit, neighbours
from bounds.referee.matching import Fact
from bounds.referee.methods import Trial, survivors
from bounds.referee.readings import Problem
from bounds.referee.skeletons import spelled
from bounds.results import Repair, Result, Verdict
from bounds.terms import ONE, ZERO, Apply, Symbol, Term, children, heads, symbols
from bounds.terms.errors import BoundsError

RUNGS = (0, 2, None)  # How many earlier steps are tried, the likeliest first.
MOST_NEIGHBOURS = 160  # That are tried in models.
MOST_MENDS = 3  # Neighbours that hold in every model, and go to the provers.


class Examination:
    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.seed = problem, seed
        self.premises = (*filter(self.stands, problem.premises),)
        self.trials: dict[Term, Trial] = {}

    def trial(self, attempt: Attempt) -> Trial:
        return self.trials.setdefault(attempt.claim.formula, Trial(attempt.claim, self.seed))

    def stands(self, premise: Fact) -> bool:
        """A lemma or a step that needs nothing more to be true must not fail in a model."""
        if "O" in heads(premise.formula):
            return False
        if not premise.is_testable:
            return True
        assumptions = (*self.problem.assumptions, *map(Fact, premise.conditions))
        alone = replace(self.problem, link=premise.formula, assumptions=assumptions)
        with suppress(BoundsError):
            attempt = Grounds(alone, Choice(unfolds=True)).attempt([alone.link])
            return Trial(attempt.claim, self.seed).counterexample is None
        return False

    @cached_property
    def ladder(self) -> list[Grounds]:
        """From the fewest facts to the most that were found to have a model."""
        choices = [Choice(False), *(Choice(True, self.premises[:count]) for count in RUNGS)]
        distinct: dict[object, Grounds] = {}
        for choice in choices:
            with suppress(BoundsError):
                grounds = Grounds(self.problem, choice)
                distinct.setdefault(grounds.content, grounds)
        rungs = [*distinct.values()]
        while len(rungs) > 1 and not self.has_a_model(rungs[-1]):
            rungs.pop()
        return rungs or [Grounds(self.problem, choices[0])]

    @property
    def fullest(self) -> Grounds:
        return self.ladder[-1]

    def has_a_model(self, grounds: Grounds) -> bool:
        with suppress(BoundsError):
            trial = self.trial(grounds.attempt([self.problem.link]))
            return bool(trial.counterexample) or trial.is_satisfiable
        return False

    def verdict(self, caveat: str) -> Result:
        """With a `caveat`, a failure is not suspect."""
        whole = self.fullest.attempt([self.problem.link])
        if "O" in heads(self.problem.link):
            return _result(whole, Verdict.UNKNOWN, "it is asymptotic")
        if self.trial(whole).counterexample:
            suspect = None if caveat else self.suspicion()
            reason = caveat or "it does not follow from what was read"
            return suspect or _result(whole, Verdict.UNKNOWN, reason)
        if proved := self.proof(self.problem.link):
            return proved
        if evidence := self.trial(whole).evidence:
            reason = "found neither a proof nor a counterexample"
            return replace(_result(whole, Verdict.SUPPORTED, reason), evidence=evidence)
        return _result(whole, Verdict.UNKNOWN, "found no proof, and no model in which to test it")

    def proof(self, link: Term) -> Result | None:
        """With no earlier step that it can do without."""
        for grounds in self.ladder:
            if proved := self.proof_from(grounds, link):
                for idle in grounds.choice.premises[::-1]:
                    rest = (*(other for other in grounds.choice.premises if other is not idle),)
                    fewer = Grounds(self.problem, Choice(True, rest))
                    if shorter := self.proof_from(fewer, link):
                        grounds, proved = fewer, shorter
                return proved
        return None

    def proof_from(self, grounds: Grounds, link: Term) -> Result | None:
        with suppress(BoundsError):
            attempt = grounds.attempt([link])
            if proved := self.trial(attempt).proof:
                return replace(proved, origins=attempt.origins, uses=attempt.uses)
        return None

    def suspicion(self) -> Result | None:
        """The step as suspect, if it fails however it is meant, and a neighbour is proved."""
        if not self.may_be_mended():
            return None
        link = self.problem.link
        wary = self.fullest.attempt([link], is_wary=True)
        if not (failure := self.trial(wary).counterexample):
            return None
        for edit in self.mends()[:MOST_MENDS]:
            if (proved := self.proof(edit.whole)) and proved.claim:
                repair = Repair(proved.claim, self.change(edit))
                reason = "it fails under all that was read, and is proved after one edit"
                suspect = _result(wary, Verdict.SUSPECT, reason)
                uses = (*dict.fromkeys((*proved.uses, *(o for o in proved.origins if "#" in o))),)
                return replace(suspect, counterexample=failure, repair=repair, uses=uses)
        return None

    def mends(self) -> list[Edit]:
        """The neighbours that hold in every small model, and not merely by the signs of their sides."""
        link = self.problem.link
        kept = self.unknowns(link)
        edits = [edit for edit in neighbours(link) if kept <= symbols(edit.whole)][:MOST_NEIGHBOURS]
        edits = [edits[at] for at in self.holding([edit.whole for edit in edits])]
        if link.head == "=" or not is_number(link.args[0]):
            return edits
        separated = [(edit, claim) for edit in edits for claim in _separations(edit.whole)]
        idle = {separated[at][0] for at in self.holding([claim for _, claim in separated])}
        return [edit for edit in edits if edit not in idle]

    def holding(self, formulas: Sequence[Term]) -> list[int]:
        if not formulas:
            return []
        together = self.fullest.attempt([self.problem.link, *formulas]).claim
        return survivors(together, children(together.show)[1:], self.seed)

    def unknowns(self, term: Term) -> set[Symbol]:
        glossary = self.problem.glossary
        return {x for x in symbols(term) if x.arity or glossary[x.name].is_opaque}

    def may_be_mended(self) -> bool:
        """No one edit removes two tables or unknowns that only one side has, and no fact has."""
        goal, facts = self.fullest.content
        left, right = map(self.unknowns, children(goal))
        tied = {x for fact in facts for x in symbols(fact) if len(symbols(fact)) > 1}
        return len((left ^ right) - tied) < 2

    def change(self, edit: Edit) -> str:
        old, new = (spelled(term) for term in (edit.old, edit.new))
        if edit.old == self.problem.link:
            return "holds the other way round"
        return f"holds with {new} in place of {old}"


def _separations(inequality: Term) -> Iterator[Term]:
    """That 0 or 1 lies between its sides. Then it holds whatever ties them, and shows nothing."""
    assert isinstance(inequality, Apply)
    low, high = inequality.args[:: 1 if "<" in inequality.head else -1]
    for level in (ZERO, ONE):
        if level not in (low, high):
            yield (low <= level) & (level <= high)


def _result(attempt: Attempt, verdict: Verdict, reason: str) -> Result:
    return Result.of(
        attempt.claim, verdict, reason=reason, origins=attempt.origins, uses=attempt.uses
    )
