"""Makes a claim of a goal and its grounds."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence, Set
from sys import maxsize
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.language.domains import condition, in_range
from bounds.language.sorts import NUMBERS
from bounds.readers.entries import is_an_extreme
from bounds.readers.notation import Gloss
from bounds.readers.posing import pose
from bounds.referee import unstated
from bounds.referee.congruence import MEANS, evident_ranges
from bounds.referee.givens import DEFINED, factored
from bounds.referee.grounds import NOTATION, Grounds, Tier
from bounds.referee.matching import gist, quantified, sites, sort_or_none, unfolded
from bounds.referee.outcomes import on_a_finite_space
from bounds.referee.ranges import bounds_in, bounds_on
from bounds.referee.readings import StepProblem
from bounds.referee.signs import is_evident
from bounds.referee.skeletons import spelled
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    any_of,
    call,
    children,
    conjuncts,
    heads,
    is_formula,
    symbols,
)
from bounds.terms.errors import Unreadable

_WHOLES = {*MEANS, "norm", "norm_1", "norm_inf", "norm_by", "dot", "trace", "det"}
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
    guarded = _guarded(facts, children(show)[0] if rivals else show)
    lines = sorted({definition.origin for definition in grounds.used})
    uses = (*(f"the definition at #{n}" for n in lines), *assumptions)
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


class Hiding:
    """Gives a name to each part that no method can read, so that the rest can be judged."""

    def __init__(self, glossary: Mapping[str, Gloss], whole: Term) -> None:
        self.glossary, self.names = dict(glossary), dict[Term, str]()
        self.is_scalar = heads(whole).isdisjoint({"apply", "forall", *MEANS})
        self.is_safe = "with" not in heads(whole)  # A name would not change with the draw.

    def __call__(self, term: Term, bound: tuple[Symbol, ...] = ()) -> Term:
        if is_an_extreme(term):  # It is no function of its body's value at one point.
            if not self.is_safe:
                raise Unreadable("it has a limit or a supremum beside a draw")
            return self.named(term, bound)
        if not isinstance(term, Apply) or not self.is_hard(term):
            return term
        inner = (*bound, term.index) if isinstance(term, Binder) else bound
        is_an_integral = term.head == "integral" and not self.is_scalar
        part = term if is_an_integral else term.rebuilt(self(arg, inner) for arg in term.args)
        if not self.is_safe or is_formula(part) or (sort_or_none(part) and not is_an_integral):
            return part
        if part.head not in ("integral", *MEANS, "dot", "norm", "norm_by", "trace", "det"):
            return part  # It may be no number.
        return self.named(term, bound)

    def named(self, term: Term, bound: tuple[Symbol, ...]) -> Term:
        indices = [index for index in bound if index in symbols(term)]
        name = self.names.setdefault(Apply("list", [term, *indices]), f"Part:{len(self.names)}")
        is_random = any(self.glossary[x].is_random for x in term.names & self.glossary.keys())
        self.glossary[name] = Gloss(spelled(term), is_opaque=True, is_random=is_random)
        symbol = Symbol(name, arity=len(indices))
        return call("apply", symbol, *indices) if indices else symbol

    def is_hard(self, term: Term) -> bool:
        has_an_extreme = any(map(is_an_extreme, symbols(term)))
        return has_an_extreme or "integral" in heads(term) or sort_or_none(term) is None


class Outlining(Hiding):
    """Gives a name to each outermost sum and mean, the same for those that are only rearranged."""

    def __init__(self, glossary: Mapping[str, Gloss], whole: Term) -> None:
        super().__init__(glossary, whole)
        self.parts: dict[Hashable, tuple[Symbol, Term]] = {}

    def __call__(self, term: Term, bound: tuple[Symbol, ...] = ()) -> Term:
        if not is_a_whole(term):
            return term.rebuilt(map(self, term.args)) if isinstance(term, Apply) else term
        name = Symbol(f"Part:{len(self.parts)}")
        name, first = self.parts.setdefault(gist(term) if _commutes(term) else term, (name, term))
        self.glossary[name.name] = Gloss(spelled(first), is_opaque=True)
        return name

    def reads(self, fact: Term) -> bool:
        return heads(fact).isdisjoint(("forall", "exists")) and _commutes(self(fact))


def _commutes(term: Term) -> bool:
    return all(symbol.sort in NUMBERS for symbol in symbols(term))


def is_a_whole(term: Term) -> bool:
    """Whether it is a number that is made of many."""
    is_made = isinstance(term, Binder) or (isinstance(term, Apply) and term.head in _WHOLES)
    return (is_made or is_an_extreme(term)) and sort_or_none(term) is Sort.REAL


def _guarded(facts: Sequence[tuple[Term, str]], goal: Term) -> dict[Term, str]:
    """Each fact after what makes it defined, and without the conditions that are plainly met."""
    integers = {name for x, _ in facts if _is_a_declaration(x) for name in x.names}
    plain = [(x, origin) for x, origin in facts if not _is_conditional(x)]
    guarded: dict[Term, str] = {}
    for formula, origin in plain:
        for needed in _domain(formula, integers):
            guarded.setdefault(needed, DEFINED)
        guarded[formula] = origin
    for needed in _domain(goal, integers):
        guarded.setdefault(needed, DEFINED)
    known = [*guarded]
    for formula, origin in facts:
        if _is_conditional(formula) and (simple := _conditional(formula, known, integers)) != TRUE:
            guarded.setdefault(simple, origin)
    return guarded


def _is_conditional(formula: Term) -> bool:
    if isinstance(formula, Binder) and formula.head == "forall":
        return _is_conditional(formula.body)
    return isinstance(formula, Apply) and formula.head == "or"


def _conditional(formula: Term, known: Sequence[Term], integers: Set[str]) -> Term:
    """It says nothing where it is undefined."""
    if isinstance(formula, Binder):
        index = formula.index
        ends = [x for end in formula.limits for x in _domain(end, integers)]
        alike = (x.at(index) for x in known if _has_the_range(x, formula) and isinstance(x, Binder))
        outer = (x for x in known if index not in symbols(x))
        inner = [*outer, call("integer", index), *in_range(formula, index), *alike]
        body = _conditional(formula.body, inner, {*integers, index.name})
        needs = [call("integer", end) for end in formula.limits if not _is_whole(end, integers)]
        unless = [~x for x in (*ends, *needs) if x not in known]
        return TRUE if body == TRUE else any_of([*unless, formula.over(body)])
    parts: dict[Term, None] = {}
    simple = [
        x for x in known if heads(x).isdisjoint(("forall", "or", "in", "at", "apply", "norm"))
    ]
    for part in children(formula):
        for each in (*(~needed for needed in _domain(part, integers)), part):
            match each:
                case Apply("not", (Apply("integer", (whole,)),)) if _is_whole(whole, integers):
                    continue
                case Apply("not", (met,)) if met in known or is_evident(met, simple):
                    continue
            parts[each] = None
    return any_of(parts)


def _has_the_range(fact: Term, binder: Binder) -> bool:
    return isinstance(fact, Binder) and (fact.head, fact.limits) == ("forall", binder.limits)


def _is_a_declaration(formula: Term) -> bool:
    return heads(formula) == {"integer"}


def _is_whole(term: Term, integers: Set[str]) -> bool:
    match term:
        case Apply("+" | "-" | "*" | "neg", parts):
            return all(_is_whole(part, integers) for part in parts)
        case Apply("at", (table, *_)):
            return table.names <= integers
        case Apply(head):
            return head in ("inf", "ceil", "floor")
    return term.names <= integers if term.names else "/" not in str(term) and "." not in str(term)


def _domain(formula: Term, integers: Set[str]) -> Iterator[Term]:
    """What makes a formula defined, the innermost first."""
    for part, around in sites(formula):
        if not isinstance(part, Apply) or part.head in ("in", "converges"):
            continue
        whole = {*integers, *(x.index.name for x in around if x.head != "integral")}
        needs = condition(part)
        if part.head == "^" and "or" in heads(needs):  # The simplest case that is not a loss.
            base, exponent = part.args
            needs = call("!=", base, 0) if _is_whole(exponent, whole) else base > 0
        for needed in (x for each in conjuncts(needs) for x in factored(each)):
            match needed:
                case Apply("integer", (x,)) if _is_whole(x, whole):
                    continue
                case Apply("converges") if "at" not in heads(needed):
                    continue  # The prover decides that.
            if needed.names and (everywhere := quantified(needed, around)) is not None:
                yield everywhere
