"""A step is suspect if it fails however it is meant, while a neighbour one edit away is proved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from bounds.referee.attempts import Attempt, attempt
from bounds.referee.congruence import Goal
from bounds.referee.edits import Edit, neighbours
from bounds.referee.examination import Examination, outcome
from bounds.referee.grounds import Grounds, Tier, Unfolding, conclusion
from bounds.referee.matching import sites, sort_or_none, unfolded
from bounds.referee.methods import SEARCH, slacks
from bounds.referee.ranges import is_same
from bounds.referee.signs import is_evident
from bounds.referee.skeletons import spelled
from bounds.results import Repair, Result, Verdict
from bounds.terms import (
    ONE,
    RELATIONS,
    ZERO,
    Apply,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    children,
    subterms,
    symbols,
)
from bounds.terms.errors import BoundsError

NEIGHBOURS_WORK = 5000  # Their number times the step's size.
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 40, 250
MOST_SURVIVORS, MOST_MENDS = 8, 2  # That are looked at closely, and that go to the provers.
# All that was read, and less of it if that has no model to speak of.
RETREAT = (
    (Unfolding.ALL, Tier.FAR),
    (Unfolding.ALL, Tier.NEAR),
    (Unfolding.ALL, Tier.RANGES),
    (Unfolding.NONE, Tier.RANGES),
)


class Suspicion:
    def __init__(self, examination: Examination) -> None:
        self.examination, self.problem = examination, examination.problem
        self.link = self.problem.link

    @cached_property
    def grounds(self) -> Grounds | None:
        """The fullest under which the step is found to fail."""
        examination = self.examination
        for choice in RETREAT:
            grounds = examination.grounds(Goal(self.link), *choice)
            if found := examination.attempt(grounds):
                trial = examination.trial(found.claim)
                if trial.fails(SEARCH):
                    return grounds
                if trial.evidence:
                    break
        return None

    def wary(self, grounds: Grounds) -> Attempt | None:
        """The step under all that the text may mean."""
        doubts = self.examination.grounds(Goal(self.link), Unfolding.ALL, Tier.DOUBTS).given
        given = (*grounds.given, *(x for x in doubts if x.tier is Tier.DOUBTS))
        return self.examination.attempt(grounds._replace(given=given), is_wary=True)

    def result(self, *, needs_a_line: bool) -> Result | None:
        """If it `needs a line`, the neighbour must follow from an earlier step."""
        examination, grounds = self.examination, self.grounds
        if grounds is None or (needs_a_line and all(x.tier < Tier.NEAR for x in grounds.given)):
            return None
        if not (edits := self.edits(grounds)) or (wary := self.wary(grounds)) is None:
            return None
        if not examination.trial(wary.claim).fails(SEARCH):
            return None
        lines = {f"#{fact.origin}" for fact in self.problem.premises}
        for edit in self.mends(edits, grounds)[:MOST_MENDS]:
            if (proved := examination.proof(Goal(edit.whole))) and proved.claim:
                uses = (*dict.fromkeys((*proved.uses, *(o for o in proved.origins if "#" in o))),)
                if needs_a_line and lines.isdisjoint(use.partition(",")[0] for use in uses):
                    continue
                if not (failure := examination.trial(wary.claim).counterexample):
                    return None
                repair = Repair(proved.claim, self.change(edit))
                reason = "it fails under all that was read, and is proved after one edit"
                suspect = outcome(wary, Verdict.SUSPECT, reason)
                return replace(suspect, counterexample=failure, repair=repair, uses=uses)
        return None

    def edits(self, grounds: Grounds) -> list[Edit]:
        """Those that keep every name, tie up the loose ones, and do not just repeat the text."""
        link, goal = self.link, grounds.goal.formula
        if len(loose := self.loose(grounds)) > 2:
            return []
        nearby = [*[x.formula for x in grounds.given if x.tier is Tier.NEAR][:2], goal]
        unread = {x for x in all_of(nearby).names - link.names if self.problem.gloss(x).is_opaque}
        earlier = [fact.formula for fact in self.problem.premises if not fact.is_cited]
        uses = _occurrences(link)
        most = NEIGHBOURS_WORK // len([*subterms(goal)])
        found: list[Edit] = []
        for edit in neighbours(link, [*map(conclusion, nearby)]):
            if link.names <= edit.whole.names and unread.isdisjoint(edit.whole.names) and not any(is_same(x, edit.whole) for x in earlier):
                if not loose or all(_occurrences(edit.whole)[x] > uses[x] for x in loose & {*uses}):
                    found.append(edit)
        return found[: min(max(most, FEWEST_NEIGHBOURS), MOST_NEIGHBOURS)]

    def loose(self, grounds: Grounds) -> set[Symbol]:
        """What the step has just once, and no fact ties to anything else."""
        goal, gloss = grounds.goal.formula, self.problem.gloss
        facts = [symbols(given.formula) for given in grounds.given]
        once = {x for x, count in _occurrences(goal).items() if count == 1 and x in symbols(goal)}
        if self.link.head != "=":  # A parameter may only give some slack.
            once = {
                x for x in once if x.arity or gloss(x.name).is_opaque or gloss(x.name).is_random
            }
        return once.difference(*(names for names in facts if len(names) > 1))

    def mends(self, edits: Sequence[Edit], grounds: Grounds) -> list[Edit]:
        """The neighbours that hold in every small model, the tightest and likeliest first."""
        link = self.link
        slack = self.slacks([edit.whole for edit in edits], grounds)
        order = sorted(slack, key=lambda at: slack[at] + edits[at].cost / 20)
        edits = [edits[at] for at in order[:MOST_SURVIVORS]]
        if not edits or link.head == "=" or sort_or_none(link.args[0]) is not Sort.REAL:
            return [*edits]
        separated = [(edit, claim) for edit in edits for claim in _separations(edit.whole)]
        holding = self.slacks([*(claim for _, claim in separated), _turned(link)], grounds)
        idle = {separated[at][0] for at in holding if at < len(separated)}
        never_holds = len(separated) in holding
        return [
            x for x in edits if x not in idle and (never_holds or not self.is_trite(x, grounds))
        ]

    def slacks(self, rivals: Sequence[Term], grounds: Grounds) -> dict[int, float]:
        with suppress(BoundsError):
            together = attempt(self.problem, grounds, rivals=rivals).claim
            return slacks(together, children(together.show)[1:], self.examination.seed)
        return {}

    def is_trite(self, edit: Edit, grounds: Grounds) -> bool:
        """Whether it holds by signs alone. Then the step may well rest on a size that was unread."""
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

        core = self.examination.reductions(Goal(edit.whole))[-1][0].formula
        for formula in (core, unfolded(core, grounds.definitions)[0]):
            if isinstance(formula, Apply) and formula.head in RELATIONS:
                outlined = formula.rebuilt(map(outline, formula.args))
                if is_evident(outlined, [atom > 0 for atom in atoms.values()]):
                    return True
        return False

    def change(self, edit: Edit) -> str:
        if edit.old == self.link:
            return "holds the other way round"
        return f"holds with {spelled(edit.new)} in place of {spelled(edit.old)}"


def _occurrences(term: Term) -> Counter[Symbol]:
    return Counter(part for part, _ in sites(term) if isinstance(part, Symbol))


def _turned(inequality: Apply) -> Term:
    return Apply(">=" if "<" in inequality.head else "<=", inequality.args)


def _separations(inequality: Term) -> Iterator[Term]:
    """That 0 or 1 lies between its sides. Then it holds whatever ties them, and shows nothing."""
    assert isinstance(inequality, Apply)
    low, high = inequality.args[:: 1 if "<" in inequality.head else -1]
    for level in (ZERO, ONE):
        if level not in (low, high):
            yield (low <= level) & (level <= high)
