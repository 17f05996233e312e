"""Makes a claim of a goal and its grounds."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from sys import maxsize
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.readers.posing import pose
from bounds.referee import unstated
from bounds.referee.congruence import MEANS
from bounds.referee.givens import DEFINED
from bounds.referee.grounds import NOTATION, Grounds, Tier
from bounds.referee.guards import with_guards
from bounds.referee.hiding import Hiding, Outlining
from bounds.referee.matching import unfolded
from bounds.referee.outcomes import on_a_finite_space
from bounds.referee.ranges import bounds_in, bounds_on
from bounds.referee.readings import StepProblem
from bounds.referee.signs import evident_ranges
from bounds.referee.skeletons import spelled
from bounds.terms import Apply, Term, all_of, children, heads

USUAL, MEANT, STRIPPED = "not stated, but usual", "may be meant", "in the part that was compared"


class Attempt(NamedTuple):
    claim: Claim
    origins: tuple[str, ...]  # Of each given.
    uses: tuple[str, ...]  # The definitions that were written out, and what the reading assumes.


def attempt(
    problem: StepProblem,
    grounds: Grounds,
    *,
    is_wary: bool = False,
    in_outline: bool = False,
    keeps_laws: bool = False,
    rivals: Sequence[Term] = (),
) -> Attempt:
    """A wary attempt assumes all that the text may mean. Any `rivals` join the goal in an `and`.

    In outline, each sum and mean is only a number, and no fact is quantified. Unless it
    keeps its laws, each mean becomes a sum over a finite space.
    """
    goal = grounds.goal
    stated = {x.formula: MEANT if x.tier is Tier.DOUBTS else x.origin for x in grounds.given}
    whole = all_of([goal.formula, *goal.ranges, *stated])
    given = dict.fromkeys(goal.ranges, STRIPPED)
    given |= dict.fromkeys((x for x in goal.defined if x.names <= whole.names), DEFINED)
    given |= dict.fromkeys(unstated.usual(whole, problem), USUAL)
    given |= {x: USUAL for each in grounds.given for x in each.ranges if _is_open(x, stated)}
    if is_wary:
        given = dict.fromkeys(unstated.wary(goal.formula, problem), MEANT) | given
    given = dict(sorted((given | stated).items(), key=lambda pair: _turn(pair[0])))
    others = children(unfolded(Apply("and", rivals), grounds.definitions, maxsize)[0])
    show = Apply("and", [goal.formula, *others]) if rivals else goal.formula

    hiding = (Outlining if in_outline else Hiding)(problem.glossary, all_of([*given, show]))
    if isinstance(hiding, Outlining):
        hiding(show)
        given = {x: origin for x, origin in given.items() if hiding.reads(x)}
        given |= dict.fromkeys(evident_ranges([x for _, x in hiding.parts.values()]), NOTATION)
    posed = pose([*map(hiding, given)], hiding(show), hiding.glossary)
    claim, assumptions = posed.claim, [*posed.assumptions]
    hidden = {gloss.latex for name, gloss in hiding.glossary.items() if name.startswith("Part:")}
    assumptions += (f"`{name}` stands for `{x}`" for name, x in posed.names.items() if x in hidden)
    origins = [*[NOTATION] * (len(claim.given) - len(given)), *given.values()]
    pairs: list[tuple[Term | None, str]] = [*zip(claim.given, origins, strict=True)]
    show = claim.show
    if not keeps_laws and (claim.random_names or heads(claim.formula) & MEANS):
        space = on_a_finite_space(claim, is_pointwise=goal.is_pointwise)
        pairs = [*((x, NOTATION) for x in space.facts), *zip(space.given, origins, strict=True)]
        pairs += ((x, USUAL) for x in space.usual)
        show = space.goal
        assumptions += (f"the means are given {x}" for x in sorted(map(spelled, space.known)))
    facts = [(formula, origin) for formula, origin in pairs if formula is not None]
    guarded = with_guards(facts, children(show)[0] if rivals else show)
    uses = (*grounds.lines, *goal.uses, *assumptions)
    return Attempt(Claim((*guarded,), show), (*guarded.values(),), uses)


def _turn(formula: Term) -> int:
    """Declarations, then ranges, which may keep the rest defined."""
    if heads(formula) & {"integer", "in"} and not heads(formula) - {"integer", "in"}:
        return 0
    return 1 if heads(formula) <= {"<", "<=", ">", ">="} else 2


def _is_open(bound: Term, stated: Collection[Term]) -> bool:
    """Whether the text has not given its name another constant bound on that side."""
    constant = [x for x in bounds_in(bound) if x.number is not None]
    others = [old for x in constant for old in bounds_on(x.name, stated) if old.number is not None]
    return not any(old.is_lower == x.is_lower for x in constant for old in others)
