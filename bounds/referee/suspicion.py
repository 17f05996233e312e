"""A step is suspect if it fails however it is meant, while a neighbour one edit away is proved."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bounds.referee.attempts import Attempt, attempt
from bounds.referee.congruence import Goal
from bounds.referee.edits import Edit, neighbours
from bounds.referee.examination import Examination, outcome
from bounds.referee.grounds import Grounds, Tier, Unfolding, conclusion
from bounds.referee.matching import sort_or_none, unfolded
from bounds.referee.methods import survivors
from bounds.referee.ranges import is_same
from bounds.referee.signs import is_evident
from bounds.referee.skeletons import spelled
from bounds.results import Repair, Result, Verdict
from bounds.terms import ONE, RELATIONS, ZERO, Apply, Number, Sort, Symbol, Term, children, symbols
from bounds.terms.errors import BoundsError

MOST_NEIGHBOURS = 300  # That are tried in models.
MOST_MENDS = 3  # Neighbours that hold in every model, and go to the provers.


class Suspicion:
    def __init__(self, examination: Examination) -> None:
        self.examination, self.problem = examination, examination.problem
        self.link = self.problem.link
        self.grounds = self.fullest(Tier.FAR)

    def fullest(self, tier: Tier) -> Grounds:
        return self.examination.grounds(Goal(self.link), Unfolding.ALL, tier)

    @property
    def wary(self) -> Attempt | None:
        """The step under all that the text may mean."""
        return self.examination.attempt(self.fullest(Tier.DOUBTS), is_wary=True)

    def result(self, *, needs_a_line: bool) -> Result | None:
        """If it `needs a line`, the neighbour must follow from a definition or an earlier step."""
        if not self.may_be_mended() or (wary := self.wary) is None:
            return None
        if not (failure := self.examination.trial(wary.claim).counterexample):
            return None
        for edit in self.mends()[:MOST_MENDS]:
            if (proved := self.examination.proof(edit.whole)) and proved.claim:
                uses = (*dict.fromkeys((*proved.uses, *(o for o in proved.origins if "#" in o))),)
                if needs_a_line and not self.has_a_line(uses):
                    continue
                repair = Repair(proved.claim, self.change(edit))
                reason = "it fails under all that was read, and is proved after one edit"
                suspect = outcome(wary, Verdict.SUSPECT, reason)
                return replace(suspect, counterexample=failure, repair=repair, uses=uses)
        return None

    def has_a_line(self, uses: Sequence[str]) -> bool:
        lines = {f"#{fact.origin}" for fact in self.problem.premises}
        return any(use.partition(",")[0] in lines for use in uses)

    def mends(self) -> list[Edit]:
        """The neighbours that hold in every small model, and that a slip would explain."""
        link, given = self.link, self.grounds.given
        nearby = [x.formula for x in given if x.tier is Tier.NEAR][:2] + [self.grounds.goal.formula]
        earlier = [fact.formula for fact in self.problem.premises if not fact.is_cited]
        edits = [
            edit
            for edit in neighbours(link, [*map(conclusion, nearby)])
            if link.names <= edit.whole.names and not any(is_same(x, edit.whole) for x in earlier)
        ][:MOST_NEIGHBOURS]
        edits = [edits[at] for at in self.holding([edit.whole for edit in edits])]
        if not edits or link.head == "=" or sort_or_none(link.args[0]) is not Sort.REAL:
            return edits
        separated = [(edit, claim) for edit in edits for claim in _separations(edit.whole)]
        holding = self.holding([*(claim for _, claim in separated), ~link])
        idle = {separated[at][0] for at in holding if at < len(separated)}
        never_holds = len(separated) in holding
        return [x for x in edits if x not in idle and (never_holds or not self.is_trite(x.whole))]

    def is_trite(self, neighbour: Term) -> bool:
        """Whether it holds by signs alone. Then the step may well rest on a size that was not read."""
        atoms: dict[Term, Term] = {}

        def outline(term: Term) -> Term:
            match term:
                case Apply("sum" | "E" | "E|" | "greatest" | "least" | "integral", (body, *_)):
                    return outline(body)
                case Apply("+" | "-" | "*" | "/" | "neg" | "^" | "sqrt" | "exp", args):
                    return term.rebuilt(map(outline, args))
                case Number():
                    return term
            return atoms.setdefault(term, Symbol(f"atom_{len(atoms)}"))

        core = self.examination.reductions(neighbour)[0][0].formula
        for formula in (core, unfolded(core, self.grounds.definitions)[0]):
            if isinstance(formula, Apply) and formula.head in RELATIONS:
                outlined = formula.rebuilt(map(outline, formula.args))
                if is_evident(outlined, [atom > 0 for atom in atoms.values()]):
                    return True
        return False

    def holding(self, rivals: Sequence[Term]) -> list[int]:
        with suppress(BoundsError):
            if rivals:
                together = attempt(self.problem, self.grounds, rivals=rivals).claim
                return survivors(together, children(together.show)[1:], self.examination.seed)
        return []

    def unknowns(self, term: Term) -> set[Symbol]:
        glossary = self.problem.glossary
        return {x for x in symbols(term) if x.arity or glossary[x.name].is_opaque}

    def may_be_mended(self) -> bool:
        """No one edit removes two tables or unknowns that only one side has, and no fact has."""
        left, right = map(self.unknowns, children(self.grounds.goal.formula))
        facts = [symbols(given.formula) for given in self.grounds.given]
        return len((left ^ right).difference(*(x for x in facts if len(x) > 1))) < 2

    def change(self, edit: Edit) -> str:
        if edit.old == self.link:
            return "holds the other way round"
        return f"holds with {spelled(edit.new)} in place of {spelled(edit.old)}"


def _separations(inequality: Term) -> Iterator[Term]:
    """That 0 or 1 lies between its sides. Then it holds whatever ties them, and shows nothing."""
    assert isinstance(inequality, Apply)
    low, high = inequality.args[:: 1 if "<" in inequality.head else -1]
    for level in (ZERO, ONE):
        if level not in (low, high):
            yield (low <= level) & (level <= high)
