"""A step is suspect if it fails however it is meant, while a neighbour one edit away is proved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice, product

from bounds.numerics.floats import Array
from bounds.numerics.simplify import folded
from bounds.readers.names import base
from bounds.readers.witnesses import is_a_witness
from bounds.referee.attempts import attempt
from bounds.referee.coincidences import is_a_coincidence, is_beyond_suspicion
from bounds.referee.congruence import MEANS, Goal
from bounds.referee.edits import Edit, neighbours, turned
from bounds.referee.examination import Examination, outcome
from bounds.referee.grounds import JUST_THE_LINES, Grounds, Tier, Unfolding, conclusion
from bounds.referee.instantiation import triggers
from bounds.referee.matching import Tie, sites, sort_or_none, unfolded
from bounds.referee.methods import SEARCH, Slack, bulk, differences, slacks
from bounds.referee.refits import refits
from bounds.referee.signs import is_evident
from bounds.referee.skeletons import spelled
from bounds.results import Repair, Result, Verdict
from bounds.terms import (
    ONE,
    RELATIONS,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    children,
    equal,
    heads,
    is_a,
    subterms,
    symbols,
)
from bounds.terms.errors import BoundsError

SUSPECT = "it fails under all that was read, and is proved after one edit"
NEIGHBOURS_WORK = 10_000  # Their number times the step's size.
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 60, 300
MOST_SEARCHES = 4  # For neighbours, each under other facts.
FEWEST_PROOFS = 2  # For neighbours, however many were lost on the step itself.
MOST_MENDS = 8  # That are looked at closely.
LOOSEST = 0.1  # The least gap between the sides of a neighbour, in proportion to them.
_BRANCHING = ("sqrt", "abs", "min", "max")
WITH_THE_LAWS = ((Unfolding.ALL, Tier.LAWS), (Unfolding.UNEVEN, Tier.NEAR))
SEARCHED = (
    (Unfolding.NONE, Tier.NONE),
    (Unfolding.UNEVEN, Tier.RANGES),
    JUST_THE_LINES,
    *WITH_THE_LAWS,
    (Unfolding.ALL, Tier.FAR),
)
# All that was read, and less of it if that has no model to speak of.
RETREAT = (
    (Unfolding.ALL, Tier.FAR),
    (Unfolding.ALL, Tier.NEAR),
    (Unfolding.ALL, Tier.RANGES),
    (Unfolding.UNEVEN, Tier.RANGES),
    (Unfolding.NONE, Tier.NONE),
)


class Suspicion:
    def __init__(self, examination: Examination) -> None:
        self.examination, self.problem = examination, examination.problem
        self.link = self.problem.link

    def failing(self) -> Iterator[Grounds]:
        """Those under which the step is found to fail, the fullest first."""
        for choice in RETREAT:
            grounds = self.examination.grounds(Goal(self.link), *choice)
            if found := self.examination.attempt(grounds):
                trial = self.examination.trial(found.claim)
                if trial.fails(SEARCH):
                    yield grounds
                elif trial.evidence or _leans_on_independence(grounds):
                    return

    @cached_property
    def fullest_failing(self) -> Grounds | None:
        return next(self.failing(), None)

    def failure(self) -> Result | None:
        """A model in which the step fails, and that meets all that the text may mean."""
        examination = self.examination
        doubts = examination.grounds(Goal(self.link), Unfolding.ALL, Tier.DOUBTS).given
        for grounds in self.failing():
            given = (*grounds.given, *(x for x in doubts if x.tier is Tier.DOUBTS))
            if wary := examination.attempt(grounds._replace(given=given), is_wary=True):
                trial = examination.trial(wary.claim)
                if trial.fails(SEARCH) and (example := trial.counterexample):
                    return replace(outcome(wary, Verdict.SUSPECT, SUSPECT), counterexample=example)
                if trial.evidence:
                    break
        return None

    def result(self, *, needs_a_line: bool) -> Result | None:
        """If it `needs a line`, the neighbour must follow from an earlier step."""
        if is_beyond_suspicion(self.link):
            return None
        lines = {f"#{fact.origin}" for fact in self.problem.premises}
        tried: list[Edit] = []
        self.examination.proofs_left = max(self.examination.proofs_left, FEWEST_PROOFS)
        for choice, grounds in islice(self.searched(needs_a_line=needs_a_line), MOST_SEARCHES):
            if not self.examination.proofs_left or self.fullest_failing is None:
                return None
            for edit in self.mends(self.edits(grounds), grounds):
                if len(tried) == MOST_MENDS or not self.examination.proofs_left:
                    return None
                if edit in tried or is_a_coincidence(edit, self.problem):
                    continue
                if self.overshoots(edit, *choice):
                    continue
                if not self.examination.may_hold(Goal(edit.whole)):
                    continue
                tried.append(edit)
                if (proved := self.examination.proof(Goal(edit.whole))) and proved.claim:
                    uses = (
                        *dict.fromkeys((*proved.uses, *(x for x in proved.origins if "#" in x))),
                    )
                    if not needs_a_line or any(use.partition(",")[0] in lines for use in uses):
                        failure, repair = self.failure(), Repair(proved.claim, self.change(edit))
                        return failure and replace(failure, repair=repair, uses=uses)
        return None

    def refitted(self) -> Result | None:
        """An identity that needs no fact of the text, and holds after two edits."""
        examination = self.examination
        grounds = examination.grounds(Goal(self.link), Unfolding.NONE, Tier.RANGES)
        is_opaque = any(self.problem.gloss(name).is_opaque for name in self.link.names)
        if self.link.head != "=" or is_opaque or self.loose(grounds) or not self.fullest_failing:
            return None

        def values_of(terms: Sequence[Term]) -> Array:
            rivals = [equal(term, ZERO) for term in terms]
            return differences(
                attempt(self.problem, grounds, rivals=rivals).claim, examination.seed
            )

        with suppress(BoundsError):
            for changes, whole in islice(refits(self.link, values_of), 1):
                if (proved := examination.proof(Goal(whole))) and proved.claim:
                    said = ", and ".join(_in_place(old, new) for old, new in changes)
                    failure, repair = self.failure(), Repair(proved.claim, f"holds with {said}")
                    reason = SUSPECT.replace("one edit", "two edits") if changes[1:] else SUSPECT
                    return failure and replace(failure, repair=repair, reason=reason)
        return None

    def overshoots(self, edit: Edit, unfolding: Unfolding, tier: Tier) -> bool:
        """Whether half of the edit would do. Any bound follows once it is loose enough."""
        link = self.link
        if link.head == "=" or edit.old == link or sort_or_none(link.args[0]) is not Sort.REAL:
            return False
        sides = (old + new for old, new in zip(link.args, children(edit.whole), strict=True))
        halfway = self.examination.rung(Goal(link.rebuilt(sides)), unfolding, tier)
        return halfway is not None and not self.examination.trial(halfway.claim).fails(SEARCH)

    def searched(self, *, needs_a_line: bool) -> Iterator[tuple[tuple[Unfolding, Tier], Grounds]]:
        """Where to seek a neighbour: under the notation, then under the facts of the text."""
        seen, whole = [], Goal(self.link)
        core = self.examination.reductions(whole)[-1][0]  # What the sides share draws idle facts.
        near, far = SEARCHED[:3], SEARCHED[3:]
        for goal, choice in (
            *product([whole], near),
            (core, WITH_THE_LAWS[0]),
            *product([whole], far),
            (core, WITH_THE_LAWS[1]),
        ):
            grounds = self.examination.grounds(goal, *choice)
            has_a_line = any(given.tier >= Tier.NEAR for given in grounds.given)
            facts = {x.formula for x in grounds.given}
            if self.link.head == "=":  # Only an equation can mend one, or a sign.
                has_branches = not heads(self.link).isdisjoint(_BRANCHING)
                facts = {
                    x for x in facts if "=" in heads(x) or (has_branches and ZERO in children(x))
                }
            if (content := (grounds.goal, facts)) not in seen and (has_a_line or not needs_a_line):
                seen.append(content)
                is_tied = len(self.loose(grounds)) <= (self.link.head == "=")
                if is_tied and self.examination.fails(self.examination.attempt(grounds)):
                    yield choice, grounds

    def edits(self, grounds: Grounds) -> list[Edit]:
        """Those that keep every name, and tie up a loose one."""
        link, goal = self.link, grounds.goal.formula
        nearby = [*[x.formula for x in grounds.given if x.tier is Tier.NEAR][:2], goal]
        unread = {x for x in all_of(nearby).names - link.names if self.problem.gloss(x).is_opaque}
        loose, averaged = self.loose(grounds), self.averaged(link)

        def may_mend(edit: Edit) -> bool:
            names = edit.whole.names
            is_tied = all(_occurrences(edit.new)[x] > _occurrences(edit.old)[x] for x in loose)
            return (
                link.names <= names
                and unread.isdisjoint(names)
                and is_tied
                and not (edit.old == link and any(map(is_a_witness, symbols(link))))
                and self.averaged(edit.whole) <= averaged
            )

        most = min(
            max(NEIGHBOURS_WORK // len([*subterms(goal)]), FEWEST_NEIGHBOURS), MOST_NEIGHBOURS
        )
        return [*islice(filter(may_mend, neighbours(link, [*map(conclusion, nearby)])), most)]

    def averaged(self, term: Term) -> set[bool | frozenset[str]]:
        """True for a mean of what is known to be random. In another, any name may be."""
        means = (x for x, _ in triggers(term) if isinstance(x, Apply) and x.head in MEANS)
        return {
            any(self.problem.gloss(name).is_random for name in x.names) or x.names for x in means
        }

    def loose(self, grounds: Grounds) -> set[Symbol]:
        """What the step has just once, not as an index, and no fact ties to anything else."""
        goal = grounds.goal.formula
        once = {x for x, count in _occurrences(goal).items() if count == 1} & symbols(goal)
        tables = {base(x.name) for x in symbols(goal) if x.arity}  # `x_i` is a part of `x`.
        once -= {x for x in once if x.sort is Sort.VECTOR and not x.arity and x.name in tables}
        once -= {x for x in once if self.problem.gloss(x.name).variables}  # A joint law ties it.
        indices = (x for part, _ in sites(goal) for x in _indices(part) if isinstance(x, Symbol))
        facts = [symbols(given.formula) for given in grounds.given]
        if self.link.head != "=":  # Nor can a table cancel that only one side has.
            left, right = map(symbols, children(goal))
            once |= {x for x in left ^ right if x.arity}.difference(*facts)
        return once.difference(indices, *(names for names in facts if len(names) > 1))

    def mends(self, edits: Sequence[Edit], grounds: Grounds) -> list[Edit]:
        """The neighbours that hold in every small model, the tightest and likeliest first."""
        link = self.link
        slack = self.slacks([edit.whole for edit in edits], grounds) if edits else {}
        tight = [at for at in slack if slack[at].least < LOOSEST]
        order = sorted(
            tight, key=lambda at: slack[at].usual + edits[at].cost / 5 + bulk(edits[at].old) / 1000
        )
        if link.head != "=":  # Those with the same slack say the same.
            order = [*{round(slack[at].usual, 9) or at: at for at in order[::-1]}.values()][::-1]
        edits = [edits[at] for at in order[:MOST_MENDS]]
        if not edits or link.head == "=" or sort_or_none(link.args[0]) is not Sort.REAL:
            return [*edits]
        separated = [(edit, claim) for edit in edits for claim in _separations(edit.whole)]
        holding = self.slacks([*(claim for _, claim in separated), turned(link)], grounds)
        idle = {separated[at][0] for at in holding if at < len(separated)}
        never_holds = len(separated) in holding
        return [
            x for x in edits if x not in idle and (never_holds or not self.is_trite(x, grounds))
        ]

    def slacks(self, rivals: Sequence[Term], grounds: Grounds) -> dict[int, Slack]:
        with suppress(BoundsError):
            together = attempt(self.problem, grounds, rivals=rivals).claim
            return slacks(together, self.examination.seed)
        return {}

    def is_trite(self, edit: Edit, grounds: Grounds) -> bool:
        """Whether it holds by signs alone. Then the step may rest on a size that was unread."""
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
        if not core.names:
            return True
        for formula in (core, unfolded(core, grounds.definitions)[0]):
            if isinstance(formula, Apply) and formula.head in RELATIONS:
                outlined = formula.rebuilt(map(outline, formula.args))
                if is_evident(outlined, [atom > 0 for atom in atoms.values()]):
                    return True
        return False

    def change(self, edit: Edit) -> str:
        if edit.old == self.link:
            return "holds the other way round"
        return f"holds with {_in_place(edit.old, edit.new)}"


def _in_place(old: Term, new: Term) -> str:
    return f"{spelled(folded(new))} in place of {spelled(old)}"


def _leans_on_independence(grounds: Grounds) -> bool:
    """A sum of independent terms has few small models, and one without that fact shows nothing."""
    return "sum" in heads(grounds.goal.formula) and any(
        x.fact.tie in (Tie.INDEPENDENT, Tie.UNCORRELATED) for x in grounds.given
    )


def _occurrences(term: Term) -> Counter[Symbol]:
    return Counter(part for part, _ in sites(term) if isinstance(part, Symbol))


def _indices(term: Term) -> Sequence[Term]:
    if isinstance(term, Binder):
        return term.limits
    return term.args[1:] if is_a(term, "apply") else ()


def _separations(inequality: Term) -> Iterator[Term]:
    """That 0 or 1 lies between its sides. Then it holds whatever ties them, and shows nothing."""
    assert isinstance(inequality, Apply)
    low, high = inequality.args[:: 1 if "<" in inequality.head else -1]
    for level in (ZERO, ONE):
        if level not in (low, high):
            yield (low <= level) & (level <= high)
